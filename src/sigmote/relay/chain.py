"""What the registry says of keys and streams, asked once a block however many devices poll."""

import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from sigmote.batch import Head
from sigmote.errors import SigmoteError
from sigmote.ledgers.ethereum import Ethereum, contract
from sigmote.ledgers.ethereum.rpc import number, well_formed
from sigmote.native import lib
from sigmote.relay.wire import Question

_FRESH_S = 0.1
_WAIT_S = 20
_MAX_CACHED = 100_000
_STATUSES = (lib.SIGMOTE_ERR_NOT_REGISTERED, lib.SIGMOTE_OK, lib.SIGMOTE_ERR_REVOKED)


@dataclass(frozen=True)
class Standing:
    device: bytes
    status: int
    """SIGMOTE_OK, or why the key's batches are refused."""
    height: int
    latest: Head
    settled: Head
    """At the depth of the relay's confirmations."""


@dataclass(frozen=True)
class Tip:
    hash: str
    height: int
    gas_limit: int


class Chain:
    """Any thread may call."""

    def __init__(self, ledger: Ethereum, confirmations: int) -> None:
        self.contract, self.id = ledger.address, ledger.rpc.chain_id
        self._rpc, self._confirmations = ledger.rpc, confirmations
        self._lock = threading.RLock()
        self._tip, self._tip_until = Tip("", 0, 0), 0.0
        self._cache: dict[Question, Standing] = {}

    @contextmanager
    def held(self) -> Iterator[Tip]:
        """Sole use of the node. Every answer meanwhile is as of this block."""
        if not self._lock.acquire(timeout=_WAIT_S):
            raise SigmoteError("the node is slow to answer; check its load")
        try:
            with well_formed(passing=()):
                self._refresh()
                yield self._tip
        finally:
            self._lock.release()

    def _refresh(self) -> None:
        if time.monotonic() < self._tip_until:
            return
        block = self._rpc.call("eth_getBlockByNumber", "latest", False)
        if block["hash"] != self._tip.hash or len(self._cache) > _MAX_CACHED:
            self._cache.clear()
        self._tip = Tip(block["hash"], number(block["number"]), number(block["gasLimit"]))
        self._tip_until = time.monotonic() + _FRESH_S

    def standing(self, question: Question) -> Standing:
        with self.held():
            return self.standings([question])[0]

    def standings(self, questions: Sequence[Question]) -> list[Standing]:
        """Only while `held`."""
        new = [each for each in questions if each not in self._cache]
        height, depth = self._tip.height, self._confirmations
        latest = self._ask(new, height)
        settled = self._ask(new, max(height - depth, 0)) if depth else latest
        for question, (device, state, *head), earlier in zip(new, latest, settled, strict=True):
            heads = Head(*head), Head(*earlier[2:])
            self._cache[question] = Standing(device, _STATUSES[state], height, *heads)
        return [self._cache[each] for each in questions]

    def _ask(self, questions: Sequence[Question], height: int) -> list[tuple[Any, ...]]:
        calls = (contract.encode("standing", each.key, each.stream) for each in questions)
        requests = [({"to": self.contract, "data": "0x" + c.hex()}, hex(height)) for c in calls]
        before_registry = "0x" + "00" * 128
        return [
            contract.result("standing", before_registry if reply == "0x" else reply)
            for reply in self._rpc.each("eth_call", requests)
        ]
