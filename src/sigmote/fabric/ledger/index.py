"""What a registry's transactions amount to. The admin's calls are replayed as they were signed."""

import hashlib
from collections.abc import Iterator

from sigmote.batch import Head
from sigmote.fabric.blocks import Transaction
from sigmote.ledgers.base import Moment, Stream
from sigmote.ledgers.reader import Snapshot
from sigmote.ledgers.replay import Keys
from sigmote.ledgers.ties import Deed, deeds_of

# In a batch. Nothing more is read here, since any device may send any body.
_STREAM, _FIRST, _COUNT = slice(2, 18), slice(18, 26), slice(26, 30)


def moment(transaction: Transaction) -> Moment:
    block, index = transaction.block, transaction.index
    return Moment(block << 32 | index, transaction.time_ns, block, index)


def function_of(transaction: Transaction, registry: bytes) -> bytes | None:
    """What it calls, if it names this registry."""
    if len(transaction.args) < 3:
        return None
    named = transaction.args[1].removeprefix(b"0x").lower()
    return transaction.args[0] if named == registry.hex().encode() else None


def _head_after(batch: bytes) -> Head:
    end = int.from_bytes(batch[_FIRST]) + int.from_bytes(batch[_COUNT])
    return Head(end, hashlib.sha256(batch).digest()[: len(Head().hash)])


def _unhex(argument: bytes) -> bytes:
    return bytes.fromhex(argument.removeprefix(b"0x").decode())


def deeds(transaction: Transaction, registry: bytes) -> Iterator[Deed]:
    verb, args = (function_of(transaction, registry) or b"").decode("latin-1"), transaction.args[2:]
    return deeds_of(verb, [*map(_unhex, args)] if verb in ("add", "rotate", "revoke") else args)


class Index:
    """Takes valid transactions in order, which the chaincode has therefore accepted."""

    def __init__(self, chaincode: str, registry: bytes, first_block: int, known: Snapshot) -> None:
        """`known` is what the blocks before `first_block` amount to."""
        self.first_block = self.next_block = first_block
        self.keys = Keys(known.keys)
        self.blocks: dict[tuple[bytes, bytes], list[int]] = {}
        """Where each (device, stream) has batches since `first_block`, oldest first."""
        self.streams = {stream.place: stream for stream in known.streams}
        self._chaincode = chaincode
        self._registry = registry

    def take(self, transaction: Transaction) -> None:
        if place := self.stream_of(transaction):
            self.blocks.setdefault(place, []).append(transaction.block)
            start = self.streams[place].start if place in self.streams else transaction.block
            self.streams[place] = Stream(*place, _head_after(transaction.args[2]), start)
        elif self._function(transaction):
            for deed in deeds(transaction, self._registry):
                self.keys.take(deed, moment(transaction))

    def stream_of(self, transaction: Transaction) -> tuple[bytes, bytes] | None:
        """The device and the stream, if it submits a batch to this registry."""
        if self._function(transaction) != b"submit":
            return None
        known = self.keys.get(transaction.sender() or b"")
        return (known.device, transaction.args[2][_STREAM]) if known else None

    def _function(self, transaction: Transaction) -> bytes | None:
        is_ours = transaction.chaincode == self._chaincode
        return function_of(transaction, self._registry) if is_ours else None
