"""One run of `send`: store the rows, deliver them, and say what became of them."""

from __future__ import annotations

import queue
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from itertools import chain
from typing import TYPE_CHECKING

from sigmote import sealed
from sigmote.blocks import Block, Spool
from sigmote.delivery import bookmarks, inputs, note, owner, privacy
from sigmote.delivery.client import Client, DeliveryError, Policy
from sigmote.delivery.gate import Gate
from sigmote.errors import InputError
from sigmote.outbox import Outbox, OutboxFullError
from sigmote.readings import Readings
from sigmote.rows import Row

if TYPE_CHECKING:
    from sigmote.keystore import Key
    from sigmote.ledgers import Ledger

_BURST_ROWS = 4096
_BURST_BLOCKS = 16
# An input of so many cells is stored in runs. A smaller one keeps a record, and a checksum, a row.
_PACK_CELLS = 100_000
_LIVE_POLL_MS = 20

_Arrival = Row | Block | Exception | None


@dataclass(frozen=True)
class Report:
    rows: int
    """Of the input; without one, those that were pending."""
    committed: int
    verified: int
    """Committed rows under a running hash that this run found equal on the ledger."""
    lost: int
    """Dropped from a full outbox, found damaged or discarded, since these rows went in."""
    duplicates: int
    """Rows that the ledger's stream has beyond those that the outbox numbered."""
    pending: int
    set_aside: int
    sent_before: int
    transactions: int
    stream: str
    problem: str | None
    """Why delivery stopped short."""

    @property
    def ok(self) -> bool:
        return self.verified == self.rows and not (self.problem or self.lost or self.duplicates)


class _Run:
    def __init__(self, gate: Gate, client: Client, progress: Callable[[int], None]) -> None:
        outbox = gate.outbox
        self.outbox, self.client, self._gate, self._progress = outbox, client, gate, progress
        self._lost_before = outbox.lost
        self.rows = self.sent_before = 0
        self._of_pending = self._interrupted = False
        self._publisher = gate.publisher
        # The input's rows from `_skip` on have the sequence numbers from `_start` on.
        self._skip, self._start = 0, outbox.next

    def _stored_end(self) -> int:
        return min(self.outbox.next, self._start + self.rows - self._skip)

    def _settled(self) -> int:
        return max(
            0, self._skip + min(self.outbox.confirmed.next, self._stored_end()) - self._start
        )

    def _poll(self, patient: bool = False, sleep_ms: int = 1000, final: bool = False) -> bool:
        if self._interrupted:
            raise KeyboardInterrupt
        if not self._gate.allows(self.client, patient, sleep_ms):
            return False
        done = self.client.poll(patient=patient, sleep_ms=sleep_ms, final=final)
        if self._of_pending and (undone := self._start - self.outbox.confirmed.next) > 0:
            self._start -= undone
            self.rows = self.sent_before = self.rows + undone
        self._progress(self._settled())
        return done

    def _store(self, rows: Row | Block, pack: bool = False, patient: bool = False) -> None:
        """Delivers meanwhile if the outbox is full."""
        drained, outbox = False, self.outbox
        while True:
            start = outbox.next
            try:
                return (
                    outbox.stage(rows) if isinstance(rows, Row) else outbox.stage_block(rows, pack)
                )
            except OutboxFullError:
                if isinstance(rows, Block) and outbox.next > start:
                    rows = rows.slice(outbox.next - start)
                elif drained:
                    raise OutboxFullError(
                        f"{outbox.path} is full of set-aside rows; see `Outbox.set_aside()`"
                    ) from None
            drained = False
            final = outbox.final
            while not drained and outbox.final == final:
                drained = self._poll(patient, final=True)

    def _store_block(self, block: Block, rows: int, patient: bool = False) -> None:
        """`rows` is the size of the input, as far as it is known."""
        pack = len(block) > 1 and rows * len(block.columns) >= _PACK_CELLS
        self._store(self._publisher.block(block), pack, patient)
        if not len(block):
            self.outbox.sync()
            note.count_lone(self.outbox)

    def drain(self) -> None:
        self.outbox.sync()
        self.client.flush()
        while not self._poll():
            pass

    def take_pending(self) -> None:
        self._start, self._lost_before = (
            self.outbox.confirmed.next,
            self.outbox.facts.lost_confirmed,
        )
        self.rows = self.sent_before = self.outbox.next - self._start
        self._of_pending = True

    def take_whole(self, whole: inputs.Whole, again: bool) -> None:
        publisher = self._publisher
        bookmark = bookmarks.begin(self.outbox, whole, publisher.signs_text, again)
        self.rows, self._skip, self._start = bookmark.rows, bookmark.skip, bookmark.start
        self.sent_before, self._lost_before = bookmark.stored(self.outbox), bookmark.lost
        new, signed = self.rows - self.sent_before, publisher.note(whole.note)
        if not (new or (signed and bookmarks.lacks(bookmark, signed))):
            return
        publisher.announce(whole.blocks(self.sent_before), whole.note)
        first = signed and replace(signed, rows=new)
        for block in whole.blocks(self.sent_before) if new else [Block(b"")]:
            self._store_block(replace(block, note=first), new)
            first = None
        if signed:
            bookmarks.record(self.outbox, bookmark, signed)

    def _take(self, arrival: Row | Block) -> None:
        if isinstance(arrival, Row) and not (arrival.text or arrival.units):
            self._store(arrival, patient=True)
            self.rows += 1
            return
        block = Block.of([arrival]) if isinstance(arrival, Row) else arrival
        self._publisher.announce([block], block.note)
        self._store_block(block, self.rows + len(block), patient=True)
        self.rows += len(block)

    def take_live(self, rows: Iterable[Row]) -> None:
        """Never gives up on the ledger while the input lasts."""
        bookmarks.close(self.outbox)
        if isinstance(rows, Readings):
            arrivals: queue.Queue[_Arrival] = queue.Queue(_BURST_BLOCKS)
            source = _ending(inputs.noted(rows))
            threading.Thread(target=_read_into, args=(arrivals, source), daemon=True).start()
            self._take_arrivals(arrivals)
        else:
            self._take_generated(rows)

    def _take_generated(self, rows: Iterable[Row]) -> None:
        """A program's iterator may be bound to its thread, as a SQLite cursor is. So it runs here,
        and delivery in another."""
        arrivals: queue.Queue[_Arrival] = queue.Queue(_BURST_ROWS)
        with ThreadPoolExecutor(1) as pool:
            taking = pool.submit(self._take_arrivals, arrivals)
            try:
                for arrival in _ending(rows):
                    _hand_over(arrivals, arrival, taking)
                taking.result()
            finally:
                self._interrupted = not taking.done()
                with suppress(queue.Full):
                    arrivals.put_nowait(None)

    def _take_arrivals(self, arrivals: queue.Queue[_Arrival]) -> None:
        idle = False
        while True:
            burst = _take_waiting(arrivals, self.client.idle_s if idle else 0)
            for item in burst:
                if item is None:
                    return
                if isinstance(item, Exception):
                    self.outbox.sync()
                    raise item
                self._take(item)
            if burst:
                self.outbox.sync()
            idle = self._poll(patient=True, sleep_ms=0 if burst else _LIVE_POLL_MS)

    def report(self, problem: str | None) -> Report:
        outbox = self.outbox
        own = range(self._start - self._skip, self._stored_end())
        aside = sum(span.start in own for span, _ in outbox.spans(aside=True))
        lost = max(0, outbox.lost - self._lost_before)
        kept = note.read(outbox) if self._of_pending else note.Note()
        lone = kept.lone_within(self._start, outbox.next)
        settled = self._settled() - kept.lone_within(self._start, outbox.confirmed.next)
        committed = max(0, settled - aside - lost)
        return Report(
            rows=self.rows - lone,
            committed=committed,
            verified=committed if self.client.checked else 0,
            lost=lost,
            duplicates=max(0, self.client.latest - outbox.next),
            pending=max(0, self.rows - lone - committed - aside - lost),
            set_aside=aside,
            sent_before=self.sent_before - lone,
            transactions=self.client.batches,
            stream=outbox.current_stream.hex(),
            problem=problem,
        )


def _ending(rows: Iterable[Row | Block]) -> Iterator[_Arrival]:
    """The rows, and then None or what they raised."""
    try:
        yield from chain(rows, [None])
    except Exception as error:
        yield error


def _read_into(arrivals: queue.Queue[_Arrival], source: Iterable[_Arrival]) -> None:
    for arrival in source:
        arrivals.put(arrival)


def _hand_over(arrivals: queue.Queue[_Arrival], arrival: _Arrival, taking: Future[None]) -> None:
    """Raises what has ended the taker, if anything has."""
    while not taking.done():
        with suppress(queue.Full):
            return arrivals.put(arrival, timeout=_LIVE_POLL_MS / 1000)
    return taking.result()


def _take_waiting(arrivals: queue.Queue[_Arrival], wait_s: float | None) -> list[_Arrival]:
    burst = []
    with suppress(queue.Empty):
        burst.append(arrivals.get(timeout=wait_s))
    return burst + [arrivals.get() for _ in range(arrivals.qsize())]


def send(
    ledger: Ledger,
    key: Key,
    outbox: Outbox,
    rows: Iterable[Row] | None = None,
    policy: Policy | None = None,
    *,
    live: bool = False,
    again: bool = False,
    progress: Callable[[int], None] = lambda settled: None,
    notify: Callable[[str], None] = lambda message: None,
) -> Report:
    """Deliver what `outbox` holds, and `rows`. A held-up delivery is reported, not raised.

    Unless `live`, `rows` may be read more than once, and those that this outbox took in before are
    skipped. Rows without a time are known again only if they come from `readings.open`.

    `InputError` says that the outbox is another device's, or that the device has sealed rows
    before and the policy has neither `encrypt_to` nor `in_clear`.
    """
    if isinstance(rows, Iterator) and not live:
        raise InputError("these rows can be read only once; pass a list, or set live=True")
    policy = policy or Policy()
    if rows is not None and not (live or again) and note.read(outbox).state == "damaged":
        raise InputError(
            f"{outbox.path} is damaged, and no longer knows which files it has sent; deliver its "
            "rows without naming a file, and send those that `audit.of_file()` finds absent "
            "with `again=True`"
        )
    owner.check(ledger, key, outbox, policy.confirmations)
    if reader := privacy.recipient(outbox, policy):
        if policy.wrapper:
            raise InputError("sealed batches take no other wrapper; use another outbox")
        sealer = sealed.Sealer(reader)
        policy = replace(policy, wrapper=sealer.wrapper, encrypt_to=reader)
        privacy.commit_to(outbox, reader, notify)  # Even if the ledger turns out to be away.
    with (
        closing(Spool()) as spool,
        ledger.link(key, policy.confirmations) as link,
        closing(Client(outbox, link, policy, notify)) as client,
    ):
        whole = None if rows is None or live else inputs.Whole(rows, spool)
        gate = Gate(ledger, key, outbox, link, policy, notify)
        gate.try_early(client, whole, live=live, again=again)
        owner.claim(outbox, key)
        if rows is not None or policy.text:
            gate.publisher.remember()
        run = _Run(gate, client, progress)
        try:
            if rows is None:
                run.take_pending()
            elif whole:
                run.take_whole(whole, again)
            else:
                run.take_live(rows)
            run.drain()
        except DeliveryError as error:
            outbox.sync()
            return run.report(str(error))
        return run.report(None)
