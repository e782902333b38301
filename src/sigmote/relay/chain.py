"""What the registry says of keys and streams, asked once a block however many devices poll."""

import functools
import threading
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

from sigmote._core.native import Status
from sigmote.batch import Head
from sigmote.errors import SigmoteError
from sigmote.ethereum.ledger import Ethereum
from sigmote.ethereum.ledger.finality import Finality, block_at, block_of
from sigmote.ethereum.ledger.rpc import Refused, number, well_formed
from sigmote.ledgers.base import Block
from sigmote.relay.finality import Sightings
from sigmote.relay.records import Record, Records
from sigmote.relay.wire import Question

_FRESH_S, _FINAL_FRESH_S = 0.1, 5
_WAIT_S = 20
_MAX_CACHED = 100_000
_BLANK = Record()


class Standing(NamedTuple):
    device: bytes
    status: int
    """SIGMOTE_OK, or why the key's batches are refused."""
    height: int
    latest: Head
    settled: Head
    """What counts as delivered: `final` at an explicit depth, and else `latest`."""
    final: Head
    revoked_for_good: bool


@dataclass(frozen=True)
class Tip:
    block: Block
    gas_limit: int
    final: Block | None
    parent: str = ""

    @property
    def final_height(self) -> int:
        return self.final.number if self.final else -1


class Chain:
    """Any thread may call."""

    def __init__(self, ledger: Ethereum, confirmations: int | None) -> None:
        self.contract, self.id = ledger.address, ledger.rpc.chain_id
        self._rpc, self.has_depth = ledger.rpc, confirmations is not None
        self._records = Records(ledger.rpc, ledger.address)
        self._finality = Finality(ledger.rpc, confirmations)
        self._lock = threading.Lock()
        self._tip, self._tip_until, self._final_until = Tip(Block(0, ""), 0, None), 0.0, 0.0
        self._latest: dict[Question, Record] = {}
        self._final: dict[Question, Record] = {}
        self._lacks_final_state = False
        self._standings: dict[Question, Standing] = {}
        self._sightings: dict[Question, Sightings[Record]] = {}
        self._block_at = functools.cache(functools.partial(block_at, ledger.rpc))

    @contextmanager
    def held(self, questions: Sequence[Question] = ()) -> Iterator[Tip]:
        """Sole use of the node. Every answer meanwhile is as of this block.

        It may be a moment old, but not if a key of `questions` would then be turned away.
        """
        if not self._lock.acquire(timeout=_WAIT_S):
            raise SigmoteError("the node is slow to answer; check its load")
        try:
            with well_formed(passing=()):
                if time.monotonic() >= self._tip_until or self._has_stranger(questions):
                    self._refresh()
                yield self._tip
        finally:
            self._standings.clear()
            self._lock.release()

    def _has_stranger(self, questions: Sequence[Question]) -> bool:
        self._read(self._latest, questions, self._tip.block)
        return any(self._latest[each].status == Status.NOT_REGISTERED for each in questions)

    def _refresh(self) -> None:
        newest = self._rpc.call("eth_getBlockByNumber", "latest", False)
        block, final = block_of(newest), self._tip.final
        # A rollup finalises while it makes no blocks.
        if block != self._tip.block or (final != block and time.monotonic() > self._final_until):
            final = self._finality.final_block(newest)
            self._final_until = time.monotonic() + _FINAL_FRESH_S
        if block != self._tip.block or len(self._latest) > _MAX_CACHED:
            self._latest.clear()
        if final != self._tip.final or len(self._final) > _MAX_CACHED:
            self._final.clear()
            self._block_at.cache_clear()
            self._lacks_final_state = False
        self._tip = Tip(block, number(newest["gasLimit"]), final, newest.get("parentHash", ""))
        self._tip_until = time.monotonic() + _FRESH_S

    def standing(self, question: Question) -> Standing:
        with self.held([question]):
            return self.known(question)

    def known(self, question: Question) -> Standing:
        """Only while `held`. It costs nothing if `standings` has had the question meanwhile."""
        return self._standings.get(question) or self.standings([question])[0]

    def is_on_chain(self, block: Block) -> bool:
        """Only while `held`."""
        return block.hash == self._tip.parent or block_at(self._rpc, block.number) == block

    def standings(
        self, questions: Sequence[Question], in_haste: Collection[Question] = ()
    ) -> list[Standing]:
        """Only while `held`. Those `in_haste` may hear that nothing is final, to spare a call."""
        self._read(self._latest, questions, self._tip.block)
        # So a new stream, or a stranger's question, takes no second call and no sightings.
        begun = [each for each in questions if not self._latest[each].is_blank]
        # Without a sign that the node has the final state, each head must be noted as it is seen.
        is_costly = self._final and not self._lacks_final_state
        if in_haste and is_costly and not self.has_depth:
            begun = [q for q in begun if q not in in_haste or self._latest[q].status != Status.OK]
        finals, found = dict(zip(begun, self._final_records(begun), strict=True)), []
        for question in questions:
            latest, final = self._latest[question], finals.get(question, _BLANK)
            heads = latest.head, final.head if self.has_depth else latest.head, final.head
            revoked = final.status == Status.REVOKED
            height = self._tip.block.number
            found.append(Standing(latest.device, latest.status, height, *heads, revoked))
        self._standings.update(zip(questions, found, strict=True))
        return found

    def _final_records(self, questions: Sequence[Question]) -> list[Record]:
        if self._tip.final == self._tip.block or not questions:
            return [self._latest[each] for each in questions]
        if self._tip.final and not self._lacks_final_state:
            try:
                if not self._final:  # One first: a refused batch would be taken for too large.
                    self._read(self._final, questions[:1], self._tip.final)
                self._read(self._final, questions, self._tip.final)
                return [self._final[each] for each in questions]
            except Refused:
                self._lacks_final_state = True
        return [self._sighted(each) for each in questions]

    def _sighted(self, question: Question) -> Record:
        latest = self._latest[question]
        if question not in self._sightings and len(self._sightings) >= _MAX_CACHED:
            del self._sightings[next(iter(self._sightings))]
        sightings = self._sightings.setdefault(question, Sightings(_BLANK))
        if final := self._tip.final:
            sightings.ripen(final.number, lambda block: self._block_at(block.number) == block)
        sightings.note(self._tip.block, latest)
        return sightings.final if sightings.final.head.next <= latest.head.next else _BLANK

    def _read(
        self, records: dict[Question, Record], questions: Sequence[Question], block: Block
    ) -> None:
        if new := [each for each in dict.fromkeys(questions) if each not in records]:
            records.update(zip(new, self._records.read(new, block), strict=True))
