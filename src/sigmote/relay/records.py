"""Reads what the registry holds for many keys and streams, in as few calls as the node allows."""

import struct
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from sigmote import abi, contracts
from sigmote._core.native import Status
from sigmote.batch import Head
from sigmote.ethereum.ledger import contract
from sigmote.ethereum.ledger.rpc import Rpc, data
from sigmote.ledgers.base import Block
from sigmote.relay.wire import Question
from sigmote.transport.web import TooMuch

FEW = 8
_IN_A_CALL = 480  # The answers pass for code, of which there may be 24,576 bytes.
_RETRY_S = 600
_STATUSES = (Status.NOT_REGISTERED, Status.OK, Status.REVOKED)
_NO_HEAD = Head()
_STANDING = "0x" + contract.encode("standing", bytes(20), bytes(16))[:16].hex()
_WORDS, _PACKED = struct.Struct(">16s47xB24xQ24s8x"), struct.Struct(">16sBQ24s")

_Fields = tuple[bytes, int, int, bytes]


class Record(NamedTuple):
    """Of a key and a stream, in one block."""

    device: bytes = bytes(16)
    status: int = Status.NOT_REGISTERED
    head: Head = _NO_HEAD

    @property
    def is_blank(self) -> bool:
        return self.head.next == 0 and self.status != Status.REVOKED


class Records:
    def __init__(self, rpc: Rpc, registry: str) -> None:
        self._rpc, self._registry = rpc, registry
        self._code = contracts.load("Standings").bytecode
        self._singly_until = 0.0
        rpc.try_batches_of(_IN_A_CALL)

    def read(self, questions: Sequence[Question], block: Block) -> list[Record]:
        """By the block's hash, since its height may come to name another."""
        at, found = {"blockHash": block.hash}, []
        for start in range(0, len(questions), _IN_A_CALL):
            some = questions[start : start + _IN_A_CALL]
            if len(some) < FEW or time.monotonic() < self._singly_until:
                found += self._singly(some, at)
            elif fields := self._together(some, at):
                found += fields
            else:
                found += self._singly(some, at)
                # So it was the manner that the node refused, and not the block.
                self._singly_until = time.monotonic() + _RETRY_S
        return [Record(device, _STATUSES[state], Head(n, h)) for device, state, n, h in found]

    def _together(self, questions: Sequence[Question], at: object) -> list[_Fields] | None:
        """By contracts/Standings.sol."""
        packed = b"".join([key + stream for key, stream in questions])
        call = self._code + abi.encode(["address", "bytes"], [self._registry, packed])
        with suppress(TooMuch):
            reply = data(self._rpc.optional("eth_call", {"data": "0x" + call.hex()}, at) or "")
            if len(reply) == 1 + len(questions) * _PACKED.size:
                return list(_PACKED.iter_unpack(reply[1:]))
        return None

    def _singly(self, questions: Sequence[Question], at: object) -> list[_Fields]:
        calls = (f"{_STANDING}{each.key.hex()}{each.stream.hex():0<64}" for each in questions)
        requests = [({"to": self._registry, "data": call}, at) for call in calls]
        # A block that is older than the registry gives nothing.
        replies = [
            data(each) or bytes(_WORDS.size) for each in self._rpc.each("eth_call", requests)
        ]
        if any(len(each) != _WORDS.size for each in replies):
            raise ValueError("a standing has four words")
        return [_WORDS.unpack(each) for each in replies]
