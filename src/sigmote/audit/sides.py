"""The two things that are compared: a file's rows, and one device's rows on the ledger."""

from array import array
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sigmote.audit import loops
from sigmote.audit.history import Sending, Span
from sigmote.audit.loops import Array, Digester
from sigmote.audit.scratch import Scratch
from sigmote.blocks import NO_TIME, Block, Spool
from sigmote.notes import Note
from sigmote.rows import ATTACHMENT_CHANNEL, Row


class View(NamedTuple):
    """How much of a file's row its sender signed, and so how much of it is compared."""

    text: bool = True
    ignored: frozenset[str] = frozenset()
    noted: bool = True

    @property
    def old(self) -> bool:
        """Such rows may be the first release's."""
        return not (self.noted or self.text)

    @property
    def salt(self) -> np.uint64:
        return loops.salt(self.text, tuple(sorted(self.ignored)), self.noted)


BARE = View(text=False)


def _keys(block: Block, view: View) -> Array:
    digester = Digester(block).add_values(view.ignored)
    return (digester.add_text(view.ignored) if view.text else digester).keys() + view.salt


def _row(block: Block, at: int) -> Row:
    return next(iter(block.slice(at, at + 1)))


class File:
    def __init__(
        self,
        scratch: Scratch,
        blocks: Callable[[], Iterable[Block]],
        note: Note | None,
        read_as_old: int = 0,
    ) -> None:
        """`note` is None for rows that come without their file. The rows before the line
        `read_as_old` were read as the first release did, and equal only rows that it may have sent.
        """
        self.scratch, self.blocks, self.note = scratch, blocks, note
        self.channels: dict[str, None] = {}
        self.text_channels: dict[str, None] = {}
        """Those with text or units."""
        self._keys: dict[View, Array] = {}
        self._sorted: dict[View | None, Array] = {}
        self._cursor: tuple[int, Block, Iterator[Block]] | None = None
        times, lines = scratch.tape("i8"), scratch.tape("i8")
        for block in blocks():
            times.add(block.times)
            lines.add(block.lines)
            self.channels |= dict.fromkeys(block.names)
            self.text_channels |= {c.name: None for c in block.columns if c.text or c.units}
        self.times, self.lines = times.done(), lines.done()
        self._old_rows = int(np.searchsorted(self.lines, read_as_old))

    def __len__(self) -> int:
        return len(self.times)

    def keys(self, view: View) -> Array:
        """A row's key stands for its time and for what `view` takes of its cells."""
        if view not in self._keys:
            tape, unfit = self.scratch.tape("u8"), 0 if view.old else self._old_rows
            for block in self.blocks():
                keys = _keys(block, view)
                keys[:unfit] += loops.salt("unfit")
                tape.add(keys)
                unfit = max(unfit - len(block), 0)
            self._keys[view] = tape.done()
        return self._keys[view]

    def has(self, rows: slice, view: View | None, wanted: Array) -> Array:
        """Whether a window of the rows has each of these keys, or without a view, times."""
        if view not in self._sorted:
            items = self.keys(view) if view else self.times
            tape = self.scratch.tape(items.dtype.str)
            for window in self.scratch.windows(range(len(self))):
                tape.add(np.sort(items[window]))
            self._sorted[view] = tape.done()
        known = self._sorted[view][rows]
        found: Array = known.take(known.searchsorted(wanted), mode="clip") == wanted
        return found

    @cached_property
    def periods(self) -> list[tuple[slice, int, int]]:
        return _periods(self.scratch, self.times)

    @cached_property
    def period(self) -> tuple[int, int] | None:
        """Its earliest and its latest time."""
        ends = []
        for rows, low, high in self.periods:
            if high != NO_TIME:
                times = self.times[rows]
                ends += [int(times[times != NO_TIME].min()) if low == NO_TIME else low, high]
        return (min(ends), max(ends)) if ends else None

    def row(self, position: int) -> Row:
        """Quick for positions that rise."""
        if not self._cursor or position < self._cursor[0]:
            self._cursor = 0, Block(b""), iter(self.blocks())
        start, block, rest = self._cursor
        while position >= start + len(block):
            start, block = start + len(block), next(rest)
        self._cursor = start, block, rest
        return _row(block, position - start)


def _periods(scratch: Scratch, times: Array) -> list[tuple[slice, int, int]]:
    """Each window, with its least and its greatest time."""
    windows = scratch.windows(range(len(times)))
    return [(rows, int(times[rows].min()), int(times[rows].max())) for rows in windows]


class Trait(NamedTuple):
    """What many spans have in common."""

    view: View
    stream: bytes
    doubt: str
    """Why its rows are unproven, if they are."""
    names: tuple[str, ...]


class History:
    """A device's rows, numbered by their positions from 0. Add its spans, and then `finish`."""

    def __init__(self, file: File) -> None:
        self.file, scratch = file, file.scratch
        self._size = 0
        self._tapes = [scratch.tape(dtype) for dtype in ("u8", "u8", "i8", "u4")]
        self._blocks = Spool()
        self._latest: tuple[int, Block] | None = None
        self._traits: dict[Trait, int] = {}
        # These have an item for each span with rows.
        self._starts, self._firsts = array("q"), array("Q")
        self._trait_of, self._sending_of = array("i"), array("i")
        self._cuts = array("q")
        self.stream_starts: dict[bytes, int] = {}
        self.sendings: list[tuple[int, Sending]] = []
        """Each with the position at which it starts."""
        self.holes: list[tuple[int, Span]] = []
        """The spans that stand for rows but have none, at their positions."""
        self.unlinked: list[tuple[int, Span]] = []

    def __len__(self) -> int:
        return self._size

    def close(self) -> None:
        self._blocks.close()

    def add(self, span: Span) -> None:
        if span.sending and span.block and span.block.note is span.sending.note:
            self.sendings.append((self._size, span.sending))
            self._cuts.append(self._size)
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

    def _add_rows(self, span: Span, block: Block, sending: Sending | None) -> None:
        names = tuple(block.names)
        ignored = set(span.sending.note.ignored if span.sending else ()).difference(names)
        view = View(span.with_text, frozenset(ignored & self.file.channels.keys()), bool(sending))
        doubt = span.reason if span.state == "unproven" else ""
        trait = Trait(view, span.stream.id, doubt, names)
        digester = Digester(block).add_values()
        bare = digester.keys()
        keys = (digester.add_text().keys() if view.text else bare) + view.salt
        index = np.full(len(block), len(self._starts), "u4")
        for tape, items in zip(self._tapes, (keys, bare, block.times, index), strict=True):
            tape.add(items)
        self._blocks.add(block)
        self._starts.append(self._size)
        self._firsts.append(span.first)
        self._trait_of.append(self._traits.setdefault(trait, len(self._traits)))
        # Another family's sendings may have come between.
        places = reversed(range(len(self.sendings) if sending else 0))
        self._sending_of.append(next((n for n in places if self.sendings[n][1] is sending), -1))
        self.stream_starts.setdefault(span.stream.id, self._size)
        self._size += len(block)

    def finish(self) -> None:
        self.keys, self.bare_keys, self.times, self.spans = (each.done() for each in self._tapes)
        self.traits = list(self._traits)
        self.trait_of, self.sending_of = np.asarray(self._trait_of), np.asarray(self._sending_of)
        self.cuts = np.unique([0, *self._cuts, self._size])
        """Where a sending starts or ends, or a batch that is part of none or of a live one."""
        views = {trait.view: None for trait in self.traits}
        self.views = list(views)
        self._view_of = self._by_span(lambda trait: self.views.index(trait.view))
        self._periods = _periods(self.file.scratch, self.times)

    def _by_span(self, of: Callable[[Trait], int]) -> Array:
        return np.array([of(trait) for trait in self.traits], int).take(self.trait_of)

    def where(self, test: Callable[[Trait], bool]) -> Callable[[Array], Array]:
        """Tells of some positions whether their rows have such a trait."""
        chosen = self._by_span(test).astype(bool)
        return lambda positions: chosen.take(self.spans[positions])

    @cached_property
    def is_attachment(self) -> Callable[[Array], Array]:
        return self.where(lambda trait: trait.names == (ATTACHMENT_CHANNEL,))

    def by_view(self, positions: Array) -> Iterator[tuple[View, Array | slice]]:
        """Each view among these rows, and what selects its rows."""
        if len(self.views) == 1:
            yield self.views[0], slice(None)
            return
        codes = self._view_of[self.spans[positions]]
        yield from ((self.views[code], codes == code) for code in np.unique(codes))

    def expected(self, rows: Array, positions: Array) -> Array:
        """The keys that the rows at `positions` would have, were they these `rows` of the file."""
        keys = np.empty(len(rows), np.uint64)
        for view, some in self.by_view(positions):
            keys[some] = self.file.keys(view)[rows[some]]
        return keys

    def equal(self, rows: Array, positions: Array) -> Array:
        same: Array = self.expected(rows, positions) == self.keys[positions]
        return same

    def meetings(self) -> Iterator[tuple[slice, slice]]:
        """Each window of the file with each window of the ledger whose period it touches."""
        scratch = self.file.scratch
        for rows, low, high in self.file.periods:
            for positions, since, until in self._periods:
                if since <= high and low <= until:
                    yield from ((rows, each) for each in scratch.windows(_range(positions)))

    def stop(self, span: int) -> int:
        """The position after a span's last row."""
        return self._starts[span + 1] if span + 1 < len(self._starts) else self._size

    def trait(self, position: int) -> Trait:
        return self.traits[int(self.trait_of[self.spans[position]])]

    def sequence(self, position: int) -> int:
        span = int(self.spans[position])
        return self._firsts[span] + position - self._starts[span]

    def row(self, position: int) -> Row:
        span = int(self.spans[position])
        if not self._latest or self._latest[0] != span:
            self._latest = span, self._blocks[span]
        return _row(self._latest[1], position - self._starts[span])


def _range(rows: slice) -> range:
    return range(rows.start, rows.stop)
