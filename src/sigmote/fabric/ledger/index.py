"""What a registry's transactions amount to. The admin's calls are replayed as they were signed."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

from sigmote.batch import Head
from sigmote.fabric.blocks import Transaction
from sigmote.ledgers.base import DeviceKey, Moment

# In a batch. Nothing more is read here, since any device may send any body.
_STREAM, _FIRST, _COUNT = slice(2, 18), slice(18, 26), slice(26, 30)


def moment(transaction: Transaction) -> Moment:
    return Moment(transaction.block << 32 | transaction.index, transaction.time_ns)


def _head_after(batch: bytes) -> Head:
    end = int.from_bytes(batch[_FIRST]) + int.from_bytes(batch[_COUNT])
    return Head(end, hashlib.sha256(batch).digest()[: len(Head().hash)])


def _unhex(argument: bytes) -> bytes:
    return bytes.fromhex(argument.removeprefix(b"0x").decode())


class Index:
    """Takes valid transactions in order, which the chaincode has therefore accepted."""

    def __init__(self, chaincode: str, registry: bytes, first_block: int) -> None:
        self.next_block = first_block
        self.keys: dict[bytes, DeviceKey] = {}
        """By public key, oldest first."""
        self.latest: dict[bytes, bytes] = {}
        """Each device's newest public key."""
        self.blocks: dict[tuple[bytes, bytes], list[int]] = {}
        """Where each (device, stream) has batches, oldest first."""
        self.heads: dict[tuple[bytes, bytes], Head] = {}
        self._chaincode = chaincode
        self._registry = registry

    def take(self, transaction: Transaction) -> None:
        function = self._function(transaction)
        if place := self.stream_of(transaction):
            self.blocks.setdefault(place, []).append(transaction.block)
            self.heads[place] = _head_after(transaction.args[2])
        elif function == b"revoke":
            for device in map(_unhex, transaction.args[2:]):
                self._retire(device, "revoked", transaction)
        elif function in (b"add", b"rotate"):
            for device, key in _pairs(transaction.args[2:]):
                self._retire(device, "replaced", transaction)
                self.keys[key] = DeviceKey(device, key, "active", moment(transaction))
                self.latest[device] = key

    def stream_of(self, transaction: Transaction) -> tuple[bytes, bytes] | None:
        """The device and the stream, if it submits a batch to this registry."""
        if self._function(transaction) != b"submit":
            return None
        known = self.keys.get(transaction.sender() or b"")
        return (known.device, transaction.args[2][_STREAM]) if known else None

    def _function(self, transaction: Transaction) -> bytes | None:
        if transaction.chaincode != self._chaincode or len(transaction.args) < 3:
            return None
        named = transaction.args[1].removeprefix(b"0x").lower()
        return transaction.args[0] if named == self._registry.hex().encode() else None

    def _retire(
        self, device: bytes, state: Literal["replaced", "revoked"], transaction: Transaction
    ) -> None:
        known = self.keys.get(self.latest.get(device, b""))
        if known and known.state == "active":
            self.keys[known.public_key] = replace(known, state=state, retired=moment(transaction))


def _pairs(arguments: list[bytes]) -> Iterator[tuple[bytes, bytes]]:
    return zip(map(_unhex, arguments[::2]), map(_unhex, arguments[1::2]), strict=True)
