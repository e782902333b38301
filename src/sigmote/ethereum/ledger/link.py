"""The C client's link to the registry contract."""

from collections.abc import Iterator
from contextlib import contextmanager

from sigmote._core.forms import to_address
from sigmote._core.native import lib
from sigmote.errors import InputError
from sigmote.keystore import Key
from sigmote.ledgers.base import Settings
from sigmote.ledgers.link import NativeLink, over_http
from sigmote.ledgers.nodes import connections


def destination(settings: Settings, key: Key) -> dict[str, object]:
    """The fields of a link's configuration that say where its signatures count."""
    if not settings.contract:
        raise InputError("no contract is set; run `Ledger.deploy()`, or give `contract=`")
    if not settings.chain_id or not 0 < settings.chain_id < 2**64:
        raise InputError(
            "no chain id is set, and a signer never takes one from a node; give `chain_id=N` "
            "(`Ledger.deploy()` records it, and `doctor.checks()` shows the node's)"
        )
    if key.curve != "secp256k1":
        raise InputError(f"this ledger takes secp256k1 keys, not {key.curve}; make a new key")
    address = to_address(settings.contract.strip(), "`contract=`")
    return {"chain_id": settings.chain_id, "contract": address}


@contextmanager
def open_link(settings: Settings, key: Key, confirmations: int | None) -> Iterator[NativeLink]:
    place = destination(settings, key)
    with connections(settings, settings.rpc) as nodes:
        depth = lib.SIGMOTE_DEPTH_NONE if confirmations == 0 else confirmations or 0
        yield over_http("eth", {"key": key}, nodes, place | {"depth": depth})
