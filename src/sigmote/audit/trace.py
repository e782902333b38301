"""A device's history, thinned for the report as it passes, in memory that does not grow."""

from collections import Counter, deque
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass, field

import numpy as np

from sigmote.audit import loops
from sigmote.audit.history import Span
from sigmote.audit.loops import POINT, Array
from sigmote.blocks import NO_TIME, Block, Words
from sigmote.ledgers.base import Moment

MAX_BUCKETS = 1024  # About one for each pixel.
MAX_CHANNELS = 255
MAX_WORDS = 20
MAX_GAPS = 1000
ENDS = 5
"""So many of the first batches are named, and so many of the last."""

_MARKS = np.dtype([(mark, "?") for mark in ("revoked", "late", "altered")])


@dataclass
class Vocabulary:
    """The first few words of a channel, and in how many rows each stands."""

    rows: Counter[str] = field(default_factory=Counter)
    first_ns: dict[str, int] = field(default_factory=dict)
    others: int = 0
    """Rows with any other word."""

    def add(self, words: Words, times: Array) -> None:
        codes = np.asarray(words.codes)
        counts = np.bincount(codes, minlength=len(words.offsets) - 1)
        offsets, data = np.asarray(words.offsets), bytes(words.data)
        counts[offsets[1:] == offsets[:-1]] = 0
        for code in np.flatnonzero(counts)[: 2 * MAX_WORDS]:
            word = data[offsets[code] : offsets[code + 1]].decode(errors="backslashreplace")
            if word in self.rows or len(self.rows) < MAX_WORDS:
                self.rows[word] += int(counts[code])
                counts[code] = 0
                if len(known := times[(codes == code) & (times != NO_TIME)]):
                    self.first_ns[word] = min(int(known.min()), self.first_ns.get(word, 2**63))
        self.others += int(counts.sum())


@dataclass
class Channel:
    text: Vocabulary = field(default_factory=Vocabulary)
    units: Vocabulary = field(default_factory=Vocabulary)


def _beyond(earlier: Array, later: Array) -> Array:
    further = later["value"] * (-1, 1) > earlier["value"] * (-1, 1)
    found: Array = np.where(later["present"] & (further | ~earlier["present"]), later, earlier)
    return found


def _either(earlier: Array, later: Array) -> Array:
    either: Array = (earlier.view("u1") | later.view("u1")).view(earlier.dtype)
    return either


class Lane:
    """Rows by their place, which is their time or their number, in whatever order they come.

    A bucket spans a power of two of places. The buckets form a ring, which is wide enough for all.
    """

    def __init__(self, size: int) -> None:
        self.low, self.high = 2**63, -(2**63)
        self.shift = 0
        self.marks = np.zeros(size, _MARKS)
        self.extremes: dict[str, Array] = {}
        """The lowest and the highest point of each bucket, so that no spike is thinned away."""
        self.worded: dict[str, Array] = {}
        self.gaps: list[tuple[int | None, int | None]] = []
        """The places of the rows on the two sides of those that are lost."""

    def __bool__(self) -> bool:
        return self.low <= self.high

    def buckets(self, places: Array) -> Array:
        found: Array = (places >> self.shift) % len(self.marks)
        return found

    def extents(self) -> Array:
        """The first place of each bucket, in order."""
        keys = np.array(range(self.low >> self.shift, (self.high >> self.shift) + 1))
        starts: Array = keys << self.shift
        return starts

    def reach(self, low: int, high: int) -> None:
        low, high = min(low, self.low), max(high, self.high)
        while (high >> self.shift) - (low >> self.shift) >= len(self.marks):
            if self:
                self._halve()
            self.shift += 1
        self.low, self.high = low, high

    def _halve(self) -> None:
        keys, size = self.extents() >> self.shift, len(self.marks)

        def halved(ring: Array, join: Callable[[Array, Array], Array]) -> Array:
            out = np.zeros_like(ring)
            for some in (keys[keys % 2 == 0], keys[keys % 2 == 1]):
                out[(some >> 1) % size] = join(out[(some >> 1) % size], ring[some % size])
            return out

        self.marks = halved(self.marks, _either)
        self.extremes = {name: halved(each, _beyond) for name, each in self.extremes.items()}
        self.worded = {name: halved(each, _either) for name, each in self.worded.items()}

    def add(self, block: Block, places: Array, rows: Array, names: Container[str]) -> None:
        """`rows` says which of the block's are this lane's."""
        size, buckets = len(self.marks), np.where(rows, self.buckets(places), -1)
        for column in (each for each in block.columns if each.name in names):
            if column.present is not None:
                if column.name not in self.extremes:
                    self.extremes[column.name] = np.zeros((size, 2), POINT)
                loops.widen(self.extremes[column.name], buckets, places, column)
            if column.text:
                spelt = np.diff(column.text.offsets)[np.asarray(column.text.codes)] > 0
                self.worded.setdefault(column.name, np.zeros(size, bool))[buckets[rows & spelt]] = (
                    True
                )


class Trace:
    def __init__(self, most_rows: int) -> None:
        size = min(8 * most_rows + 2, MAX_BUCKETS)
        self.timed, self.untimed = Lane(size), Lane(size)
        self.rows = 0
        self.channels: dict[str, Channel] = {}
        self.first: list[Moment] = []
        self.last: deque[Moment] = deque(maxlen=ENDS)
        """Where its batches were committed."""
        self._latest: tuple[Lane, int] | None = None
        self._after_gap = False

    def _lanes(self, numbers: Array, times: Array) -> Iterator[tuple[Lane, Array, Array]]:
        """Each lane that has some of these rows, with their places there and which they are."""
        is_timed = times != NO_TIME
        for each in ((self.timed, times, is_timed), (self.untimed, numbers, ~is_timed)):
            if each[2].any():
                yield each

    def add(self, span: Span, late: Array) -> None:
        if span.source and span.starts_batch:
            (self.first if len(self.first) < ENDS else self.last).append(span.source.at)
        if span.state in ("gap", "missing", "undone") and not self._after_gap:
            self._after_gap = True
            if self._latest and len((lane := self._latest[0]).gaps) < MAX_GAPS:
                lane.gaps.append((self._latest[1], None))
        if not (span.block and span.size):
            return
        times, before = np.asarray(span.block.times), self._latest
        self._add_words(span.block, times)
        for lane, places, rows in self._lanes(self.rows + np.arange(span.size), times):
            lane.reach(int((own := places[rows]).min()), int(own.max()))
            lane.add(span.block, places, rows, self.channels)
            buckets = lane.buckets(own)
            lane.marks["late"][buckets[late[rows]]] = True
            if span.state == "unproven":
                lane.marks["altered"][buckets] = True
            if span.key and span.key.state == "revoked":
                lane.marks["revoked"][buckets] = True
            if self._after_gap and not before:
                lane.gaps.append((None, int(own[0])))
            elif self._after_gap and before == (lane, lane.gaps and lane.gaps[-1][0]):
                lane.gaps[-1] = lane.gaps[-1][0], int(own[0])
            self._latest = (lane, int(own[-1])) if rows[-1] else self._latest
        self.rows += span.size
        self._after_gap = False

    def _add_words(self, block: Block, times: Array) -> None:
        for column in block.columns:
            if column.name not in self.channels and len(self.channels) < MAX_CHANNELS:
                self.channels[column.name] = Channel()
            if (channel := self.channels.get(column.name)) and column.text:
                channel.text.add(column.text, times)
            if channel and column.units:
                channel.units.add(column.units, times)

    def mark_altered(self, numbers: Array, times: Array) -> None:
        for lane, places, rows in self._lanes(numbers, times):
            lane.marks["altered"][lane.buckets(places[rows])] = True
