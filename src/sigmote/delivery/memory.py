"""What an outbox remembers of its device's rows: its own, and those that it found on the ledger.

See "The memory" in docs/reference/formats/outbox.md.
"""

import json
import struct
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any

from sigmote import pages
from sigmote.blocks import Block, Buffer
from sigmote.delivery import note
from sigmote.delivery.locks import UNLOCKED, Finder, Lock
from sigmote.delivery.prints import Prints, span
from sigmote.outbox import Outbox

_HEAD = struct.Struct("<QIIqq4s12s")
"""The first row's number, the rows, the size of the heading, the earliest and latest time, and the
name and nonce of its lock."""
_LOCK_AT = _HEAD.size - 16
_PUBLIC = ("stream", "offset", "lost", "covers", "amends", "ended")
_VEILED = {"note": "?", "file": {}}
_NEVER = (2**63 - 1, -(2**63))
_PAGES_AT_HAND = 6
_LEAST_ROWS = 64
_MAX_OPENINGS = 200
_ROW_BITS = 20
ITSELF = 2**64 - 1
"""As what a row replaces: it only restates a row that stands."""


@dataclass(frozen=True)
class Heading:
    """What the rows of a run have in common."""

    text: bool = True
    ignored: tuple[str, ...] = ()
    bare: bool = False
    """They have no note and no text, so version 0.1.0 may have sent them."""
    stub: tuple[Any, ...] = ()
    """A `moments.Stub`, for a run of one row from a line without an end."""
    ended: int = 0
    """The id of such a run, whose line has since come unchanged with its end."""
    file: dict[str, Any] | None = None
    """A `timeless.Mark`."""
    note: str = ""
    """The digest of a note that was signed. Such a run has that note's period, and no rows."""
    covers: tuple[Any, ...] = ()
    """A stream and a range of its sequence numbers that need not be read again."""
    stream: str = ""
    """For the outbox's own rows, with `Outbox.offset` and `Outbox.lost` as they were."""
    offset: int = 0
    lost: int = 0
    parts: tuple[Any, ...] = ()
    amends: bool = False

    def encode(self) -> bytes:
        """Two lines, of which a lock covers the second."""
        given = {k: v for k, v in vars(self).items() if v != getattr(Heading, k)}
        public = {k: given.pop(k) for k in _PUBLIC if k in given}
        public |= {k: v for k, v in _VEILED.items() if k in given}
        return f"{json.dumps(public)}\n{json.dumps(given)}".encode()


@dataclass(eq=False)
class Run:
    """The rows of consecutive records with one heading."""

    id: int
    """Adding a row's place gives that row's. Later runs have higher ones."""
    heading: Heading
    start: int
    stop: int
    """Own rows have the numbers between these."""
    since: int = _NEVER[0]
    until: int = _NEVER[1]
    pieces: list[tuple[memoryview, int, int]] = field(default_factory=list)
    """Each record's columns, its rows, and how many of those were stored."""
    shut: bool = False
    """Its lock is another key's. It then has no pieces, and only the public part of its heading."""

    def _column(self, before: int, code: Any) -> Buffer:
        """The one after so many bytes a row."""
        size = struct.calcsize(code)
        cut = (data[before * rows :][: size * kept] for data, rows, kept in self.pieces)
        return memoryview(b"".join(cut)).cast(code)

    @cached_property
    def prints(self) -> Prints:
        parts = enumerate(self.heading.parts)
        columns = {(name, words): self._column(8 + 4 * at, "I") for at, (name, words) in parts}
        return Prints(self._column(0, "q"), columns)

    @cached_property
    def replaced(self) -> list[int]:
        """The rows that its own have taken the place of."""
        ids = self._column(8 + 4 * len(self.heading.parts), "Q") if self.heading.amends else ()
        return [self.id + at if each == ITSELF else each for at, each in enumerate(ids)]


def place(row_id: int) -> tuple[int, int]:
    """The id of a row's run, and its place there."""
    return row_id >> _ROW_BITS << _ROW_BITS, row_id % (1 << _ROW_BITS)


@dataclass
class _Summary:
    since: int = _NEVER[0]
    until: int = _NEVER[1]
    own: list[Any] = field(default_factory=list)
    """Each a stream, its offset, and a range of numbers."""
    covers: list[Any] = field(default_factory=list)
    openings: list[str] | None = field(default_factory=list)
    """Of the marks of its runs; None if they are many, or locked."""
    amends: bool = False
    end: int = 0
    records: int = 0
    damaged: bool = False
    locks: list[str] = field(default_factory=list)

    def count(self, lock: str) -> None:
        self.records += 1
        self.locks += [lock] * (lock not in self.locks)

    def add(self, heading: Heading, start: int, stop: int, since: int, until: int) -> None:
        self.since, self.until = min(self.since, since), max(self.until, until)
        self.amends |= heading.amends or bool(heading.ended)
        self.end = max(self.end, stop) if heading.stream else self.end
        if heading.stream and stop > start and not heading.note:
            _extend(self.own, [heading.stream, heading.offset, start, stop])
        if heading.covers:
            _extend(self.covers, list(heading.covers))
        if heading.file is not None and self.locks != [UNLOCKED]:
            self.openings = None
        elif heading.file and self.openings is not None:
            known = list({*self.openings, heading.file["opening"]})
            self.openings = known if len(known) <= _MAX_OPENINGS else None


def _extend(ranges: list[Any], new: list[Any]) -> None:
    if ranges and ranges[-1][:-2] == new[:-2] and ranges[-1][-2] <= new[-2] <= ranges[-1][-1]:
        ranges[-1][-1] = max(ranges[-1][-1], new[-1])
    else:
        ranges.append(new)


def _holes(whole: range, covered: Iterable[tuple[int, int]]) -> list[range]:
    found, at = [], whole.start
    for start, stop in (*sorted(covered), (whole.stop, whole.stop)):
        if at < min(start, whole.stop):
            found.append(range(at, min(start, whole.stop)))
        at = max(at, stop)
    return found


def _lock_of(payload: Buffer) -> str:
    return str(payload[_LOCK_AT : _LOCK_AT + 4].hex())


def _private_at(payload: Buffer) -> int:
    label = bytes(payload[_HEAD.size :][: _HEAD.unpack_from(payload)[2]])
    return _HEAD.size + label.find(b"\n") + 1


def _relocked(payload: Buffer, old: Lock | None, new: Lock | None) -> memoryview:
    if not (old or new):
        return memoryview(payload)
    at, (*head, _, nonce) = _private_at(payload), _HEAD.unpack_from(payload)
    clear = old.open(nonce, bytes(payload[at:])) if old else bytes(payload[at:])
    nonce, private = new.close(clear) if new else (b"", clear)
    name = bytes.fromhex(new.name if new else UNLOCKED)
    return memoryview(_HEAD.pack(*head, name, nonce) + payload[_HEAD.size : at] + private)


def _absorb(runs: list[Run], page: int, record: pages.Record, lock: Lock | None) -> Run:
    opens = lock and lock.name == _lock_of(record.payload)
    payload = _relocked(record.payload, lock if opens else None, None)
    start, rows, size, since, until, _, _ = _HEAD.unpack_from(payload)
    columns, shut = payload[_HEAD.size + size :], _lock_of(payload) != UNLOCKED
    if size:
        public, private = bytes(payload[_HEAD.size :][:size]).split(b"\n", 1)
        heading = Heading(**json.loads(public) | ({} if shut else json.loads(private)))
        runs.append(Run((page * pages.SIZE + record.offset) << _ROW_BITS, heading, start, start))
    run = runs[-1]
    run.shut |= shut
    if run.heading.stream:
        run.stop = max(run.stop, record.end) if record.end > start else run.stop
    kept = max(0, min(rows, record.end - start)) if run.heading.stream else rows
    run.pieces += [(columns, rows, kept)] * bool(kept)
    if run.shut:
        run.pieces.clear()
    run.since, run.until = min(run.since, since), max(run.until, until)
    vars(run).pop("prints", None)
    vars(run).pop("replaced", None)
    return run


class Memory:
    """It holds only a summary of each page, and the few pages that were last asked for.

    A row is recorded before it is staged. After a crash or a failure to stage, what was recorded
    in vain is taken back, and what the outbox has without a record is recorded from there.
    """

    def __init__(self, outbox: Outbox, lock: Lock | None = None) -> None:
        self.outbox, self._pages, self.lock = outbox, outbox.pages, lock
        kept = note.read(outbox)
        old = kept.state != "damaged" and not len(self._pages)
        self.state = kept.memory or note.Memory(outbox.next if old else 0, lost=outbox.lost)
        self.settle()

    def keep(self, **changes: Any) -> None:
        """Call it before the first row is recorded."""
        self.state = replace(self.state, **changes)
        note.write(self.outbox, memory=self.state)

    def settle(self) -> None:
        """Takes back the rows that were recorded and not staged."""
        self._at_hand: dict[int, list[Run]] = {}
        self._last: tuple[Heading, int] | None = None
        self._summaries: dict[int, _Summary] = {}
        with self.outbox.writing():
            self._pages.rewind(self.outbox.next)
            for page in range(len(self._pages)):
                if found := self._pages.summary(page):
                    self._summaries[page] = _Summary(**json.loads(bytes(found.payload)))
                else:
                    self._runs(page)

    def lock_all(self, find: Finder | None) -> None:
        """Puts under its lock what was recorded without one, or under a key that `find` gives."""
        if not self.lock:
            return
        olds: dict[str, Lock | None] = {UNLOCKED: None}
        olds |= {name: Lock(key) for name in self.other_locks if find and (key := find(name))}
        stale = [page for page, each in self._summaries.items() if olds.keys() & each.locks]
        with self.outbox.writing():
            for page in stale:
                changed = [
                    each._replace(payload=_relocked(each.payload, olds[name], self.lock))
                    for each in self._pages.records(page)
                    if (name := _lock_of(each.payload)) in olds
                ]
                self._pages.rewrite(page, changed)
        if stale:
            self.settle()

    @property
    def other_locks(self) -> set[str]:
        """The names of those that it cannot open."""
        names = {name for _, summary in self._current() for name in summary.locks}
        return names - {UNLOCKED, self.lock.name if self.lock else UNLOCKED}

    @property
    def has_shut_marks(self) -> bool:
        others = self.other_locks
        return any(each.openings is None and others & {*each.locks} for _, each in self._current())

    def release(self) -> None:
        """Frees the pages at hand."""
        self._at_hand.clear()

    def _runs(self, page: int) -> list[Run]:
        if (runs := self._at_hand.pop(page, None)) is None:
            with self.outbox.writing():
                runs = self._load(page)
        self._at_hand[page] = runs
        if len(self._at_hand) > _PAGES_AT_HAND:
            del self._at_hand[next(iter(self._at_hand))]
        return runs

    def _load(self, page: int) -> list[Run]:
        runs: list[Run] = []
        summary, expected = _Summary(), self._pages.FIRST
        for record in self._pages.records(page):
            summary.damaged |= record.offset != expected
            # One without a heading is of no use once the record before it is lost.
            if record.offset == expected or _HEAD.unpack_from(record.payload)[2]:
                _absorb(runs, page, record, self.lock)
                summary.count(_lock_of(record.payload))
                expected = record.stop
        for run in runs:
            summary.add(run.heading, run.start, run.stop, run.since, run.until)
        former = self._summaries.get(page)
        summary.damaged |= bool(former and (former.damaged or former.records != summary.records))
        self._summaries[page] = summary
        if page < len(self._pages) - 1 and (not former or summary.damaged > former.damaged):
            self._summarise(page)
        return runs

    def _summarise(self, page: int) -> None:
        summary = self._summaries[page]
        self._pages.summarise(page, summary.end, json.dumps(asdict(summary)).encode())

    def _current(self) -> list[tuple[int, _Summary]]:
        return [each for each in self._summaries.items() if each[0] >= self.state.page]

    @property
    def damaged(self) -> int:
        """How many pages are known to have lost a record. That shows when one is read."""
        return sum(summary.damaged for _, summary in self._current())

    def during(self, since: int, until: int, amending: bool = False) -> Iterator[Run]:
        """The runs that may have something of those times."""
        for page, summary in self._current():
            if summary.since <= until and since <= summary.until and summary.amends >= amending:
                yield from (r for r in self._runs(page) if r.since <= until and since <= r.until)

    @property
    def until(self) -> int:
        return max((summary.until for _, summary in self._current()), default=_NEVER[1])

    def marked(self, opening: str = "") -> Iterator[Run]:
        """The runs from inputs that have rows without a time, and this first row or any."""
        for page, summary in list(self._summaries.items()):
            if summary.openings is None or any(o.startswith(opening) for o in summary.openings):
                for run in self._runs(page):
                    if run.heading.file and run.heading.file["opening"].startswith(opening):
                        yield run

    def own_runs(self, stream: bytes, numbers: range) -> Iterator[Run]:
        """Those that it stored for that stream, and that have some of those numbers."""

        def meets(name: str, start: int, stop: int) -> bool:
            return name == stream.hex() and start < numbers.stop and numbers.start < stop

        for page, summary in self._current():
            if any(meets(name, start, stop) for name, _, start, stop in summary.own):
                yield from (r for r in self._runs(page) if meets(r.heading.stream, r.start, r.stop))

    def has_note(self, digest: str, period: tuple[int, int]) -> bool:
        signed = (run for run in self.during(*period) if run.heading.note == digest)
        return any(run.stop > run.start or not run.heading.stream for run in signed)

    def begin(self) -> int:
        """Returns an id that is above those of all rows so far, and of none to come."""
        self._last = None
        with self.outbox.writing():
            return self._pages.written << _ROW_BITS

    def own(self, heading: Heading) -> Heading:
        """For rows that are about to be staged."""
        outbox = self.outbox
        stream = outbox.current_stream.hex()
        return replace(heading, stream=stream, offset=outbox.offset, lost=outbox.lost)

    def add(
        self, block: Block, heading: Heading, replaces: Buffer = None, start: int | None = None
    ) -> None:
        """`replaces` has the id of a row for each of the block's."""
        self.add_prints(Prints.of(block), heading, replaces, start)

    def add_prints(
        self, prints: Prints, heading: Heading, replaces: Buffer = None, start: int | None = None
    ) -> None:
        heading = replace(heading, parts=tuple(prints.parts), amends=replaces is not None)
        columns = [prints.times, *prints.parts.values(), *([replaces] * heading.amends)]
        width, done = sum(column.itemsize for column in columns), 0
        start = self.outbox.next if start is None else start
        while left := len(prints) - done:
            label = self._label(heading, start + done, width * min(left, _LEAST_ROWS))
            rows = min(left, (self._pages.room - _HEAD.size - len(label)) // width)
            cut = [column[done : done + rows] for column in columns]
            period = span(cut[0])[:2]
            self._append(heading, label, range(start + done, start + done + rows), period, cut)
            done += rows

    def add_fact(
        self, heading: Heading, period: tuple[int, int] = _NEVER, numbers: range = range(0)
    ) -> None:
        """A record without rows. An own one holds only if the outbox has had those `numbers`."""
        self._last = None
        self._append(heading, self._label(heading, 0, 0), numbers, period, [])
        self._last = None

    def _label(self, heading: Heading, start: int, size: int) -> bytes:
        """The heading as the next record must have it. Makes room for that and `size` bytes."""
        label = b"" if self._last == (heading, start) else heading.encode()
        with self.outbox.writing():
            if self._pages.room < _HEAD.size + len(label) + size:
                self._turn_page()
                label = heading.encode()
        return label

    def _turn_page(self) -> None:
        if last := len(self._pages):
            self._summarise(last - 1)
        self.outbox.add_page()
        self._summaries[last], self._last = _Summary(), None

    def _append(
        self,
        heading: Heading,
        label: bytes,
        numbers: range,
        period: tuple[int, int],
        columns: list[Buffer],
    ) -> None:
        rows = len(numbers) if columns else 0
        head = _HEAD.pack(numbers.start, rows, len(label), *period, bytes(4), b"")
        payload = _relocked(b"".join([head, label, *columns]), None, self.lock)
        with self.outbox.writing():
            end = numbers.stop if heading.stream else 0
            record = self._pages.append(end, payload)
        summary = self._summaries[page := len(self._pages) - 1]
        summary.count(_lock_of(payload))
        summary.add(heading, numbers.start, numbers.stop, *period)
        if page in self._at_hand:
            _absorb(self._at_hand[page], page, record, self.lock)
        self._last = heading, numbers.stop

    def _own(self) -> list[Any]:
        return [each for _, summary in self._current() for each in summary.own]

    def covers(self, stream: bytes) -> list[tuple[int, int]]:
        """The ranges that were read from the ledger, or written off."""
        every = (each for _, summary in self._current() for each in summary.covers)
        return [(start, stop) for name, start, stop in every if name == stream.hex()]

    def read_up_to(self) -> dict[bytes, int]:
        ranges = sorted(each for _, summary in self._current() for each in summary.covers)
        return {bytes.fromhex(name): stop for name, _, stop in ranges}

    def unaccounted(self, stream: bytes, head: int) -> list[range]:
        """The sequence numbers of one of the device's streams that it knows nothing of."""
        current, offset = stream == self.outbox.current_stream, self.outbox.offset
        covered = self.covers(stream) + [(0, 1)] * (current and stream != self.outbox.stream)
        for name, then, start, stop in self._own():
            if current or name == stream.hex():
                shift = offset if current else then
                covered.append((start - shift, stop - shift))
        return _holes(range(head), covered)

    def is_old(self, stream: bytes, sequences: range) -> bool:
        """Whether the outbox sent these before it had a memory. Its bookmarks speak for them."""
        outbox = self.outbox
        if stream == outbox.current_stream:
            return sequences.stop + outbox.offset <= self.state.first
        return stream == outbox.stream and sequences.stop <= self.state.first

    def catch_up(self, text: bool) -> None:
        """Records the pending rows that came by another way, or whose records were lost."""
        outbox = self.outbox
        known = [(start, stop) for *_, start, stop in self._own()]
        for hole in _holes(range(outbox.confirmed.next, outbox.next), known):
            for block in outbox.pending_blocks():
                first = block.first or 0
                part = block.slice(max(0, hole.start - first), max(0, hole.stop - first))
                worded = text or any(each.text or each.units for each in block.columns)
                self.add(part, self.own(Heading(worded, bare=not worded)), start=part.first)
            self.add_fact(self.own(Heading()), numbers=hole)

    def forget(self) -> None:
        """For when it may be wrong, and the ledger can say what is right."""
        with self.outbox.writing():
            self._turn_page()
        self.keep(page=len(self._pages) - 1, lost=self.outbox.lost)
