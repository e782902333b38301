"""The running hashes that a registry keeps of its keys and its streams, from its events."""

from collections.abc import Iterable

from sigmote import hashes
from sigmote._core.forms import key_address
from sigmote.ledgers.base import DeviceKey, Stream

_CHANGES = {"active": b"\0", "replaced": b"\1", "revoked": b"\2"}


def _running(entries: Iterable[bytes]) -> bytes:
    value = (1).to_bytes(32)
    for entry in entries:
        value = hashes.keccak256(value + entry).digest()
    return value


def of(keys: Iterable[DeviceKey], streams: Iterable[Stream]) -> tuple[bytes, bytes]:
    """What `census()` returns if these are all, and the streams are oldest first."""
    changes = []
    for key in keys:
        for at, state in zip(key.changes, ("active", key.state), strict=False):
            changes.append((at.order, key.device + key_address(key.public_key) + _CHANGES[state]))
    opened = (stream.device + stream.id for stream in streams)
    return _running(entry for _, entry in sorted(changes)), _running(opened)
