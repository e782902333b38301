"""What the readings family allows: the rules of contracts/Registry.sol, on Sawtooth's state."""

import hashlib
import struct
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from sigmote import ecdsa
from sigmote._core.forms import key_address
from sigmote.errors import InputError
from sigmote.sawtooth.batches import CURVE
from sigmote.sawtooth.family import (
    ACTIVE,
    NOBODY,
    RETIRED,
    Call,
    DeviceRecord,
    HeadRecord,
    KeyRecord,
    Record,
    RegistryRecord,
    key_name,
)

_BATCH_HEADER = struct.Struct(">BB16sQI24s")
_BATCH_VERSION = 1

R = TypeVar("R", bound=Record)


class Refused(Exception):
    """The transaction is invalid. The text names the reason as the contract's errors do."""


def apply(payload: bytes, signer: bytes, read: Callable[[str], bytes | None]) -> dict[str, bytes]:
    """The changes that a transaction makes. `signer` is a public key, in either form."""
    call = Call.parse(payload)
    if call is None:
        raise Refused("BadCall()")
    registry = _Registry(call.registry, _checked_key(signer), read)
    match call.verb, call.args:
        case "submit", [batch]:
            registry.submit(batch)
        case "deploy", []:
            registry.deploy()
        case "add" | "rotate", args if len(args) % 2 == 0:
            registry.as_admin()
            change = registry.add if call.verb == "add" else registry.rotate
            for device, key in zip(args[::2], args[1::2], strict=True):
                change(device, key)
        case "revoke", devices:
            registry.as_admin()
            for device in devices:
                registry.retire(device)
        case "offerAdmin", [successor] if len(successor) == len(NOBODY):
            registry.put(replace(registry.as_admin(), next_admin=successor))
        case "acceptAdmin", []:
            registry.accept_admin()
        case _:
            raise Refused("BadCall()")
    return registry.changes


def _require(holds: object, reason: str) -> None:
    if not holds:
        raise Refused(reason)


def _checked_key(key: bytes) -> bytes:
    try:
        return ecdsa.convert_public_key(CURVE, key, compressed=True)
    except InputError:
        raise Refused("BadKey()") from None


class _Registry:
    def __init__(self, name: bytes, signer: bytes, read: Callable[[str], bytes | None]) -> None:
        self._name, self._signer, self._read = name, signer, read
        self.changes: dict[str, bytes] = {}

    def get(self, kind: type[R], name: bytes = b"") -> R | None:
        address = kind.address(self._name, name)
        data = self.changes.get(address) or self._read(address)
        return kind.unpack(data) if data else None

    def put(self, record: Record, name: bytes = b"") -> None:
        self.changes[record.address(self._name, name)] = record.pack()

    def deploy(self) -> None:
        _require(self.get(RegistryRecord) is None, "RegistryTaken()")
        self.put(RegistryRecord(self._sender()))

    def as_admin(self) -> RegistryRecord:
        record = self._record()
        _require(record.admin == self._sender(), "NotAdmin()")
        return record

    def accept_admin(self) -> None:
        record = self._record()
        _require(record.next_admin == self._sender(), "NotAdmin()")
        self.put(replace(record, admin=record.next_admin, next_admin=NOBODY))

    def add(self, device: bytes, key: bytes) -> None:
        fresh = len(device) == 16 and any(device) and self.get(DeviceRecord, device) is None
        _require(fresh, f"BadDevice({device[:16].hex()})")
        record = self._record()
        self.put(replace(record, devices=record.devices + 1))
        self._activate(device, record.devices.to_bytes(7), key)

    def rotate(self, device: bytes, key: bytes) -> None:
        self._activate(device, self.retire(device).number, key)

    def retire(self, device: bytes) -> DeviceRecord:
        known = self.get(DeviceRecord, device) if len(device) == 16 else None
        if known is None:
            raise Refused(f"BadDevice({device[:16].hex()})")
        self.put(KeyRecord(RETIRED, device, known.number, known.key), key_name(known.key))
        return known

    def submit(self, batch: bytes) -> None:
        key = self.get(KeyRecord, key_name(self._signer))
        if key is None or key.key != self._signer:
            raise Refused("NotRegistered()")
        _require(key.state == ACTIVE, "Revoked()")
        _require(len(batch) >= _BATCH_HEADER.size, "BadBatch()")
        version, _, stream, first, count, previous = _BATCH_HEADER.unpack_from(batch)
        _require(version == _BATCH_VERSION and count and first + count < 2**64, "BadBatch()")
        name = stream + key.number
        head = self.get(HeadRecord, name) or HeadRecord(key.device)
        follows = (first, previous) == (head.next, head.hash)
        _require(follows, f"OutOfOrder({head.next}, {head.hash.hex()})")
        self.put(HeadRecord(key.device, first + count, hashlib.sha256(batch).digest()[:24]), name)

    def _activate(self, device: bytes, number: bytes, key: bytes) -> None:
        """A key is never used twice, so a signature names one device for ever."""
        key = _checked_key(key)
        _require(self.get(KeyRecord, key_name(key)) is None, f"KeyTaken({key.hex()})")
        self.put(KeyRecord(ACTIVE, device, number, key), key_name(key))
        self.put(DeviceRecord(number, key), device)

    def _record(self) -> RegistryRecord:
        record = self.get(RegistryRecord)
        if record is None:
            raise Refused("NoRegistry()")
        return record

    def _sender(self) -> bytes:
        """Admins go by the address that `sigmote key show` prints."""
        return key_address(ecdsa.convert_public_key(CURVE, self._signer))
