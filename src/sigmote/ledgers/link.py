"""What a ledger hands the client: its `sigmote_link`, with the connections under it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from sigmote import ecdsa
from sigmote._core.native import CData, check, ffi, lib
from sigmote.keystore import Key
from sigmote.transport import Connection

DEPTH_NONE: int = lib.SIGMOTE_DEPTH_NONE
_BUFFER_SIZE = 16 << 10


@dataclass(frozen=True)
class NativeLink:
    pointer: CData
    """A `sigmote_link *`."""
    connections: Sequence[Connection]
    """All that it may wait on. Those of its nodes come first, in their order."""
    keep: object
    """Whatever `pointer` points into, so that it stays alive."""
    max_transaction: int = 32 << 10
    wrapper: CData | None = None
    """A `sigmote_wrapper *` that this ledger needs around each batch of rows."""
    failed: Callable[[], int] | None = None
    """Which of `connections` failed last, where one operation uses several."""


def started(kind: str, *arguments: object) -> tuple[CData, CData]:
    """A `sigmote_KIND_link *` that its `init` has set up, and the `sigmote_link *` in it."""
    link = ffi.new(f"sigmote_{kind}_link *")
    check(getattr(lib, f"sigmote_{kind}_link_init")(link, *arguments), "cannot set up the link")
    return link, ffi.addressof(link, "link")


def over_http(
    kind: str, keys: Mapping[str, Key], servers: Sequence[Connection], own: Mapping[str, object]
) -> NativeLink:
    """The SDK's `sigmote_KIND_link`. `keys` and `own` are fields of its config."""
    signers = {name: ecdsa.software_key(key.curve, key.secret) for name, key in keys.items()}
    endpoints = ffi.new("sigmote_endpoint[]", [server.endpoint[0] for server in servers])
    buffer = ffi.new("uint8_t[]", _BUFFER_SIZE)
    config = {
        **own,
        **{name: ffi.addressof(signer, "key") for name, signer in signers.items()},
        "endpoints": endpoints,
        "endpoint_count": len(servers),
        "buffer": buffer,
        "buffer_size": len(buffer),
    }
    link, pointer = started(kind, ffi.new(f"sigmote_{kind}_link_config *", config))
    return NativeLink(pointer, servers, (signers, endpoints, buffer, link))
