"""The C client's link to the readings family, and what the common settings mean on Sawtooth."""

from collections.abc import Iterator
from contextlib import contextmanager

from sigmote import keystore
from sigmote.errors import InputError
from sigmote.keystore import Key
from sigmote.ledgers.base import Settings, registry_id
from sigmote.ledgers.link import NativeLink, over_http
from sigmote.ledgers.nodes import connections
from sigmote.sawtooth.batches import CURVE


def registry_of(settings: Settings) -> bytes:
    return registry_id(settings, 8)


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
    keys = {"key": Key(CURVE, secret_of(key)), "batcher": Key(CURVE, secret_of(batcher))}
    with connections(settings, settings.rpc) as nodes:
        yield over_http("sawtooth", keys, nodes, {"registry": registry})
