"""The readings family's payloads, addresses and records. See docs/reference/formats/sawtooth.md."""

import hashlib
import struct
from dataclasses import astuple, dataclass
from typing import ClassVar, Self

from sigmote import cbor
from sigmote.errors import InputError, SigmoteError
from sigmote.sawtooth.batches import Transaction

NAME = "sigmote"
VERSION = "1"
NAMESPACE = hashlib.sha512(NAME.encode()).hexdigest()[:6]
REGISTRY_SIZE = 8
MAX_PAYLOAD = 1 << 20
ACTIVE, RETIRED = 1, 2
NOBODY = bytes(20)

_RECORD_VERSION = 1
_NAME_SIZE = 23


@dataclass(frozen=True)
class Call:
    verb: str
    registry: bytes
    args: list[bytes]

    @classmethod
    def parse(cls, payload: bytes) -> Self | None:
        try:
            items = cbor.decode(payload) if len(payload) <= MAX_PAYLOAD else None
        except InputError:
            return None
        match items:
            case [str(verb), bytes(registry), *args] if len(registry) == REGISTRY_SIZE:
                return cls(verb, registry, args) if all(type(a) is bytes for a in args) else None
        return None

    def transaction(self) -> Transaction:
        """It claims the whole registry. A device's `submit` claims less, to run in parallel."""
        payload = cbor.encode([self.verb, self.registry, *self.args])
        everything = [NAMESPACE + self.registry.hex()]
        return Transaction(NAME, VERSION, payload, everything, everything)


class Record:
    KIND: ClassVar[int]
    LAYOUT: ClassVar[str]

    @classmethod
    def prefix(cls, registry: bytes) -> str:
        return f"{NAMESPACE}{registry.hex()}{cls.KIND:02x}"

    @classmethod
    def address(cls, registry: bytes, name: bytes = b"") -> str:
        return cls.prefix(registry) + name.ljust(_NAME_SIZE, b"\0").hex()

    @classmethod
    def unpack(cls, data: bytes) -> Self:
        if len(data) != 1 + struct.calcsize(cls.LAYOUT) or data[0] != _RECORD_VERSION:
            raise SigmoteError("the registry is not version 1 of sigmote's; use a newer sigmote")
        return cls(*struct.unpack(cls.LAYOUT, data[1:]))

    def pack(self) -> bytes:
        fields = astuple(self)  # type: ignore[call-overload]
        return bytes([_RECORD_VERSION]) + struct.pack(self.LAYOUT, *fields)


@dataclass(frozen=True)
class RegistryRecord(Record):
    KIND = 0
    LAYOUT = ">20s20sQ"
    admin: bytes
    next_admin: bytes = NOBODY
    devices: int = 0


@dataclass(frozen=True)
class KeyRecord(Record):
    """Named by `key_name`."""

    KIND = 1
    LAYOUT = ">B16s7s33s"
    state: int
    device: bytes
    number: bytes
    key: bytes


@dataclass(frozen=True)
class DeviceRecord(Record):
    """Named by the device's id."""

    KIND = 2
    LAYOUT = ">7s33s"
    number: bytes
    key: bytes


@dataclass(frozen=True)
class HeadRecord(Record):
    """Named by the stream's id and the device's number."""

    KIND = 3
    LAYOUT = ">16sQ24s"
    device: bytes
    next: int = 0
    hash: bytes = bytes(24)


def key_name(compressed_key: bytes) -> bytes:
    return hashlib.sha256(compressed_key).digest()[:_NAME_SIZE]
