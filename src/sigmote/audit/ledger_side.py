"""One device's rows on the ledger, put aside to be gone through by time or by place."""

from array import array
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sigmote import summaries
from sigmote.audit import timeline
from sigmote.audit.file_side import File, View, row_at
from sigmote.audit.history import Sending, Span
from sigmote.audit.loops import Array
from sigmote.audit.scratch import Scratch
from sigmote.audit.timeline import Timeline, Times
from sigmote.blocks import NO_TIME, Block, Column, Spool
from sigmote.notes import Note
from sigmote.rows import ATTACHMENT_CHANNEL, TIMES_NS, Row


class Standing(IntEnum):
    """What later rows of its time have made of a row on the ledger."""

    STANDS = 0
    SPARE = 1
    """Another row says the same, unless its sender, who could not tell us, meant both."""
    RIVAL = 2
    """It contradicts an earlier row."""
    DOUBLED = 3
    REPEAT = 4
    WIDENED = 5
    CUT = 6
    CORRECTED = 7


SUPERSEDED = Standing.REPEAT, Standing.WIDENED, Standing.CUT
"""Another row says all that these do, and is counted in their place."""


class Trait(NamedTuple):
    """What many spans have in common."""

    view: View
    stream: bytes
    doubt: str
    """Why its rows are unproven, if they are."""
    names: tuple[str, ...]
    foreign: frozenset[str]
    """The channels in which it has cells, and which the file lacks."""
    apart: bool
    """Whether its rows are of other sensors than the file's."""


@dataclass(eq=False, slots=True)
class Parcel:
    """Rows that went together: a sending of a file, or else one batch."""

    stream: bytes
    sending: Sending | None
    order: tuple[int, int]
    """Among the device's parcels, as they were committed, whichever stream they are in."""
    times: Times | None = None
    """By its note, or else by its rows."""
    names: frozenset[str] = frozenset()
    cells: frozenset[str] = frozenset()
    """Those of the names that its own rows have."""
    rows: int = 0
    apart: bool = False
    """Whether its file was of other sensors than the one under audit."""

    @property
    def note(self) -> Note | None:
        return self.sending.note if self.sending else None


def _period(note: Note) -> Times | None:
    since, until = note.since_ns, note.until_ns
    if since is None or until is None or since not in TIMES_NS or until not in TIMES_NS:
        return None
    return Times(since, until)


def _has_cells(column: Column) -> bool:
    parts = column.present, *(each.codes for each in (column.text, column.units) if each)
    return any(each is not None and (each[0] or np.any(each)) for each in parts)


class History:
    """A device's rows, numbered by their positions from 0. Add its spans, and then `finish`.

    With a file, each row gets a key for its time and its cells in the file's channels.
    """

    def __init__(self, file: File | None = None) -> None:
        self._file, self.scratch = file, file.scratch if file is not None else Scratch()
        self._size = 0
        self._tapes = [self.scratch.tape(dtype) for dtype in ("i8", "u4", "u8")]
        self._blocks = Spool()
        self._block = lru_cache(4)(self._blocks.__getitem__)
        self._traits: dict[Trait, int] = {}
        # These have an item for each span with rows.
        self._starts, self._firsts, self._committed = array("q"), array("Q"), array("q")
        self._trait_of, self._parcel_of = array("i"), array("i")
        self._origins: list[Span] = []
        self._cuts = array("q")
        self._noted: dict[Sending, int] = {}
        self._batch: int | None = None
        self.parcels: list[Parcel] = []
        self.channels: dict[str, None] = {}
        self.stream_starts: dict[bytes, int] = {}
        self.sendings: list[tuple[int, Sending]] = []
        """Each with the position at which it starts, but for those of other sensors."""
        self.holes: list[tuple[int, Span]] = []
        """The spans that stand for rows but have none, at their positions."""
        self.unlinked: list[tuple[int, Span]] = []
        self.unended: list[int] = []
        """The rows that came from a line without an end."""
        self.untimed = self.outside = 0
        """Rows without a time, and rows that a view of a period left out."""

    def __len__(self) -> int:
        return self._size

    @property
    def file(self) -> File:
        assert self._file is not None
        return self._file

    def close(self) -> None:
        self._blocks.close()
        self._block.cache_clear()

    def add(self, span: Span) -> None:
        if span.sending and span.block and span.block.note is span.sending.note:
            if not self.parcels[self._parcel(span, span.sending)].apart:
                self.sendings.append((self._size, span.sending))
            self._cuts.append(self._size)
        self.outside += span.count if span.state == "outside" else 0
        self._batch = None if span.starts_batch or span.block is None else self._batch
        if not span.counts:
            return
        sending = span.sending if span.covered else None
        if span.starts_batch and not (sending and sending.note.rows):
            self._cuts.append(self._size)
        if not span.linked:
            self.unlinked.append((self._size, replace(span, block=None, source=None)))
        if span.block and span.size:
            self._add_rows(span, span.block, sending)
        elif span.state != "duplicate":
            self._add_hole(replace(span, block=None, source=None))

    def _add_hole(self, span: Span) -> None:
        position, last = self.holes[-1] if self.holes else (None, span)
        alike = (last.state, last.reason, last.stream) == ("sealed", span.reason, span.stream)
        if alike and position == self._size and last.first + last.count == span.first:
            self.holes[-1] = self._size, replace(last, count=last.count + span.count)
        else:
            self.holes.append((self._size, span))

    def _order(self, span: Span) -> tuple[int, int]:
        return span.source.at.order if span.source else 0, len(self.parcels)

    def _parcel(self, span: Span, sending: Sending) -> int:
        if sending not in self._noted:
            self._noted[sending], self._batch = len(self.parcels), None
            said = _period(sending.note), frozenset(sending.note.channels)
            parcel = Parcel(sending.stream, sending, self._order(span), *said)
            parcel.apart = self._is_apart(sending.note)
            self.parcels.append(parcel)
        return self._noted[sending]

    def _is_apart(self, note: Note) -> bool:
        """Only a file that was itself sent as other sensors' is excused, and only if it had none
        of this file's. Else a `series` of "state" would part an alarm from the rest of its file."""
        file = self._file
        if file is None or file.as_exported or not (note.sensors and file.period):
            return False
        ours = file.sensors(note.series)
        return bool(ours) and {*ours}.isdisjoint(note.sensors)

    def _are_apart(self, block: Block, sending: Sending | None) -> bool:
        """The note is not taken at its word."""
        if not (sending and self._is_apart(sending.note)):
            return False
        named = summaries.names(block, sending.note.series)
        return bool(named) and named <= {*sending.note.sensors}

    def _join(self, span: Span, block: Block, sending: Sending | None) -> int:
        """Put the rows in their parcel."""
        if sending and sending.note.rows:
            index = self._parcel(span, sending)
        elif (index := -1 if self._batch is None else self._batch) < 0:
            index = self._batch = len(self.parcels)
            self.parcels.append(Parcel(span.stream.id, sending, self._order(span)))
        parcel, times = self.parcels[index], np.asarray(block.times)
        parcel.cells = _shared(parcel.cells.union(block.names))
        parcel.names = _shared(parcel.names | parcel.cells)
        parcel.rows += len(block)
        times = times[times != NO_TIME] if times.min() == NO_TIME else times
        self.untimed += len(block) - len(times)
        if len(times) and not (sending and sending.note.rows and _period(sending.note)):
            ends = int(times.min()), int(times.max()), *(parcel.times or ())
            parcel.times = Times(min(ends), max(ends))
        if sending and sending.note.unended:
            reached = parcel.rows, span.first + span.count - sending.sequence
            self.unended += [self._size + len(block) - 1] * (sending.note.rows in reached)
        return index

    def _add_rows(self, span: Span, block: Block, sending: Sending | None) -> None:
        file, view, foreign = self._file, View(span.with_text, noted=bool(sending)), set[str]()
        shown = block
        if file is not None:
            if file.as_exported:
                shown, view = file.as_exported(span), View()
                self._origins.append(replace(span, block=None))
            elif span.sending:
                ignored = set(span.sending.note.ignored).difference(block.names)
                view = view._replace(ignored=frozenset(ignored & file.channels.keys()))
            others = {c.name: c for c in shown.columns if c.name not in file.channels}
            foreign = {name for name, column in others.items() if _has_cells(column)}
            keys = file.keys_of(shown, view._replace(ignored=frozenset(others)))
            self._tapes[2].add(keys + view.salt)
        doubt = span.reason if span.state == "unproven" else ""
        apart = not doubt and self._are_apart(block, sending)
        trait = Trait(view, span.stream.id, doubt, tuple(shown.names), frozenset(foreign), apart)
        self._tapes[0].add(block.times)
        self._tapes[1].add(np.full(len(block), len(self._starts), "u4"))
        columns = [each if _has_cells(each) else Column(each.name) for each in block.columns]
        self._blocks.add(replace(block, columns=columns))
        self._starts.append(self._size)
        self._firsts.append(span.first)
        self._committed.append(NO_TIME if span.ledger_time_ns is None else span.ledger_time_ns)
        self._trait_of.append(self._traits.setdefault(trait, len(self._traits)))
        self._parcel_of.append(self._join(span, block, sending))
        self.channels |= dict.fromkeys(block.names)
        self.stream_starts.setdefault(span.stream.id, self._size)
        self._size += len(block)

    def finish(self) -> None:
        self.times, self.spans, self.keys = (each.done() for each in self._tapes)
        self.standing = self.scratch.zeros(self._size, "u1")
        self.timeline = Timeline(self.scratch, self.times)
        self.traits = list(self._traits)
        self.trait_of, self.parcel_of = np.asarray(self._trait_of), np.asarray(self._parcel_of)
        self.cuts = np.unique([0, *self._cuts, self._size])
        """Where a sending starts or ends, or a batch that is part of none or of a live one."""
        self.views = list({trait.view: None for trait in self.traits})
        self._view_of = self._by_span(lambda trait: self.views.index(trait.view))
        self.is_doubted = self.where(lambda trait: bool(trait.doubt))
        self.is_attachment = self.where(lambda trait: trait.names == (ATTACHMENT_CHANNEL,))
        self.is_kin = self.where(self.is_akin)

    def is_akin(self, rows: Trait | Parcel) -> bool:
        return not rows.apart and self.shares_a_channel(rows.names)

    def shares_a_channel(self, names: Collection[str]) -> bool:
        """With the file. Without one, or where either has no channel, any row is its business."""
        file = self._file
        if file is None or file.as_exported or not (file.channels and names):
            return True
        return not file.channels.keys().isdisjoint(names)

    def _by_span(self, of: Callable[[Trait], int]) -> Array:
        return np.array([of(trait) for trait in self.traits], int).take(self.trait_of)

    def where(self, test: Callable[[Trait], bool]) -> Callable[[Array], Array]:
        """Tells of some positions whether their rows have such a trait."""
        chosen = self._by_span(test).astype(bool)
        if chosen.all() or not chosen.any():
            return lambda positions: np.full(len(positions), chosen.any())
        return lambda positions: chosen.take(self.spans[positions])

    def windows(self) -> Iterator[Array]:
        return (np.arange(w.start, w.stop) for w in self.scratch.windows(range(self._size)))

    def by_view(self, positions: Array) -> Iterator[tuple[View, Array | slice]]:
        """Each view among these rows, and what selects its rows. The fullest comes first."""
        if len(self.views) == 1:
            yield self.views[0], slice(None)
            return
        codes = self._view_of[self.spans[positions]]
        for code in sorted(np.unique(codes), key=lambda code: not self.views[code].text):
            yield self.views[code], codes == code

    def expected(self, rows: Array, positions: Array) -> Array:
        """The keys that the rows at `positions` would have, were they these `rows` of the file."""
        keys = np.empty(len(rows), np.uint64)
        for view, some in self.by_view(positions):
            keys[some] = self.scratch.take(self.file.keys(view), rows[some])
        return keys

    def equal(self, rows: Array, positions: Array) -> Array:
        same: Array = self.expected(rows, positions) == self.scratch.take(self.keys, positions)
        return same

    def when(self, positions: Array) -> Array:
        """A row without a time counts at the time of its commit."""
        times: Array = self.times[positions]
        if not self.untimed:
            return times
        return np.where(times == NO_TIME, np.asarray(self._committed)[self.spans[positions]], times)

    def around(self, position: int) -> tuple[int | None, int | None]:
        """The times of the rows before and after a hole."""
        before, after = (
            self.time(at) if 0 <= at < self._size else None for at in (position - 1, position)
        )
        return before, after

    def time(self, position: int) -> int | None:
        return None if (time := int(self.times[position])) == NO_TIME else time

    def parcel_at(self, positions: Array) -> Array:
        found: Array = self.parcel_of[self.spans[positions]]
        return found

    def start(self, span: int) -> int:
        """The position of a span's first row."""
        return self._starts[span] if span < len(self._starts) else self._size

    def trait(self, position: int) -> Trait:
        return self.traits[int(self.trait_of[self.spans[position]])]

    def sequence(self, position: int) -> int:
        span = int(self.spans[position])
        return self._firsts[span] + int(position) - self._starts[span]

    def row(self, position: int) -> Row:
        span = int(self.spans[position])
        return row_at(self._block(span), int(position) - self._starts[span])

    def partner(self, position: int) -> Row:
        """The row in the file's terms."""
        span = int(self.spans[position])
        at = position - self._starts[span]
        block = self._block(span).slice(at, at + 1)
        if self.file.as_exported:
            origin = self._origins[span]
            block = self.file.as_exported(replace(origin, first=origin.first + at, block=block))
        kept = [column for column in block.columns if column.name in self.file.channels]
        return row_at(replace(block, columns=kept), 0)

    def blocks(self) -> Iterator[Block]:
        return iter(self._blocks)

    def gather(self, positions: Array) -> Iterator[tuple[Array, Block, Array]]:
        """Some indices into `positions`, a block that has their rows, and their places in it."""
        order = positions.argsort()
        spans = self.spans[positions[order]]
        for start, stop in pairwise([*timeline.starts(spans), len(order)]):
            span, some = int(spans[start]), order[start:stop]
            rows = positions[some] - self._starts[span]
            yield some, self._block(span).slice(rows[0], rows[-1] + 1), rows - rows[0]


@lru_cache(256)
def _shared(names: frozenset[str]) -> frozenset[str]:
    """One copy for the many batches that have them."""
    return names
