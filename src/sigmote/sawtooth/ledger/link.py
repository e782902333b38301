"""The C client's link to the readings family, and what the common settings mean on Sawtooth."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from sigmote import ecdsa, keystore
from sigmote._core.native import check, ffi, lib
from sigmote.errors import InputError
from sigmote.keystore import Key
from sigmote.ledgers.base import Settings
from sigmote.ledgers.link import HTTP_BUFFER_SIZE, NativeLink, connections
from sigmote.sawtooth.batches import CURVE


def registry_of(settings: Settings) -> bytes:
    if not settings.contract:
        raise InputError(
            "no registry is set; give `contract=` the id that `Ledger.deploy()` printed"
        )
    if not (digits := re.fullmatch(r"(?:0x)?([0-9a-f]{16})", settings.contract.strip().lower())):
        raise InputError(
            "`contract=` is not 16 hex digits; give the id that `Ledger.deploy()` printed"
        )
    return bytes.fromhex(digits[1])


def secret_of(key: Key) -> bytes:
    if key.curve != CURVE:
        raise InputError(f"this ledger takes secp256k1 keys, not {key.curve}; make a new key")
    return key.secret


def batcher_of(settings: Settings) -> Key | None:
    if unknown := set(settings.options) - {"batcher_key"}:
        raise InputError(f"Sawtooth has no option {min(unknown)!r}; it has batcher_key")
    path = settings.options.get("batcher_key")
    return keystore.load(path) if path else None


@contextmanager
def open_link(settings: Settings, key: Key) -> Iterator[NativeLink]:
    registry, batcher = registry_of(settings), batcher_of(settings) or key
    with connections(settings, settings.rpc) as nodes:
        signers = [ecdsa.software_key(CURVE, secret_of(each)) for each in (key, batcher)]
        endpoints = ffi.new("sigmote_endpoint[]", [node.endpoint[0] for node in nodes])
        buffer = ffi.new("uint8_t[]", HTTP_BUFFER_SIZE)
        config = {
            "key": ffi.addressof(signers[0], "key"),
            "batcher": ffi.addressof(signers[1], "key"),
            "registry": registry,
            "endpoints": endpoints,
            "endpoint_count": len(nodes),
            "buffer": buffer,
            "buffer_size": len(buffer),
        }
        link = ffi.new("sigmote_sawtooth_link *")
        status = lib.sigmote_sawtooth_link_init(
            link, ffi.new("sigmote_sawtooth_link_config *", config)
        )
        check(status, "cannot set up the link to the ledger")
        yield NativeLink(ffi.addressof(link, "link"), nodes, (signers, endpoints, buffer, link))
