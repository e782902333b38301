"""The C client's link to the registry contract, through nodes or through relays."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from sigmote._core.forms import to_address
from sigmote.errors import InputError
from sigmote.keystore import Key
from sigmote.ledgers.base import Settings
from sigmote.ledgers.link import DEPTH_NONE, NativeLink, over_http
from sigmote.ledgers.nodes import connections

MAX_REQUEST = 32 << 10  # To a relay.


def _destination(settings: Settings, key: Key) -> dict[str, object]:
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
    if settings.relay and confirmations:
        raise InputError("a relay counts the confirmations; give `confirmations=` to it instead")
    keys, place = {"key": key}, _destination(settings, key)
    if settings.relay:
        # The authorization is the node's secret. A relay's goes in its URL.
        with connections(replace(settings, authorization=None), settings.relay) as relays:
            yield replace(over_http("relay", keys, relays, place), max_transaction=MAX_REQUEST)
    else:
        with connections(settings, settings.rpc) as nodes:
            depth = DEPTH_NONE if confirmations == 0 else confirmations or 0
            yield over_http("eth", keys, nodes, place | {"depth": depth})
