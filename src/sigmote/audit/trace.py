"""A device's history, thinned for the report as it passes, in memory that does not grow."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from sigmote.audit import loops
from sigmote.audit.history import Span
from sigmote.audit.loops import POINT, Array
from sigmote.blocks import NO_TIME, Block, Words

MAX_BUCKETS = 800  # About one for each pixel.
MAX_CHANNELS = 255
MAX_WORDS = 20
MARKS = ("revoked", "late", "altered", "gap")

_NEVER = 2**63 - 1
# Consecutive rows. "gap" marks one before any of them, and `resumes` is the first row after one.
_BUCKET = np.dtype(
    [("start_ns", "i8"), ("end_ns", "i8"), ("resumes", "i8"), *((mark, "?") for mark in MARKS)]
)
_EMPTY = np.array((_NEVER, NO_TIME, _NEVER, *(False for _ in MARKS)), _BUCKET)


@dataclass
class Vocabulary:
    """The first few words of a channel, and in how many rows each stands."""

    rows: Counter[str] = field(default_factory=Counter)
    others: int = 0
    """Rows with any other word."""

    def add(self, words: Words) -> None:
        counts = np.bincount(words.codes, minlength=len(words.offsets) - 1)
        offsets, data = np.asarray(words.offsets), bytes(words.data)
        counts[offsets[1:] == offsets[:-1]] = 0
        for code in np.flatnonzero(counts)[: 2 * MAX_WORDS]:
            word = data[offsets[code] : offsets[code + 1]].decode(errors="backslashreplace")
            if word in self.rows or len(self.rows) < MAX_WORDS:
                self.rows[word] += int(counts[code])
                counts[code] = 0
        self.others += int(counts.sum())


@dataclass
class Channel:
    extremes: Array
    """The lowest and the highest point of each bucket, so that no spike is thinned away."""
    text: Vocabulary = field(default_factory=Vocabulary)
    units: Vocabulary = field(default_factory=Vocabulary)


class Trace:
    def __init__(self, most_rows: int) -> None:
        self._buckets = np.full(min(most_rows + most_rows % 2, MAX_BUCKETS), _EMPTY)
        self.width = 1
        """Rows in a full bucket."""
        self.rows = self.untimed = 0
        self.channels: dict[str, Channel] = {}
        self.open_gap = False
        """No row has come since the last gap."""

    @property
    def buckets(self) -> Array:
        return self._buckets[: -(-self.rows // self.width)]

    def add(self, span: Span, late: Array) -> None:
        self.open_gap |= span.state in ("gap", "missing", "undone")
        if not (span.block and span.size):
            return
        while self.rows + span.size > len(self._buckets) * self.width:
            self._halve()
        self._add_cells(span.block)
        first, times = self.rows // self.width, np.asarray(span.block.times)
        starts = np.arange(first * self.width - self.rows, span.size, self.width).clip(0)
        some = self._buckets[first : first + len(starts)]
        untimed = times == NO_TIME
        earliest = np.minimum.reduceat(np.where(untimed, _NEVER, times), starts)
        some["start_ns"] = np.minimum(some["start_ns"], earliest)
        some["end_ns"] = np.maximum(some["end_ns"], np.maximum.reduceat(times, starts))
        some["late"] |= np.logical_or.reduceat(late, starts)
        some["altered"] |= span.state == "unproven"
        some["revoked"] |= bool(span.key and span.key.state == "revoked")
        if self.open_gap:
            some["gap"][0], self.open_gap = True, False
            some["resumes"][0] = min(some["resumes"][0], self.rows)
        self.untimed += int(untimed.sum())
        self.rows += span.size

    def _add_cells(self, block: Block) -> None:
        for column in block.columns:
            if column.name not in self.channels and len(self.channels) < MAX_CHANNELS:
                self.channels[column.name] = Channel(np.zeros((len(self._buckets), 2), POINT))
            if channel := self.channels.get(column.name):
                if column.present is not None:
                    loops.widen(channel.extremes, self.width, self.rows, block, column)
                if column.text:
                    channel.text.add(column.text)
                if column.units:
                    channel.units.add(column.units)

    def _halve(self) -> None:
        earlier, later = self._buckets[::2], self._buckets[1::2]
        self._buckets = np.full_like(self._buckets, _EMPTY)
        for name in _BUCKET.names or ():
            join = np.minimum if name in ("start_ns", "resumes") else np.maximum
            self._buckets[name][: len(later)] = join(earlier[name], later[name])
        for channel in self.channels.values():
            earlier, later = channel.extremes[::2], channel.extremes[1::2]
            beyond = later["value"] * (-1, 1) > earlier["value"] * (-1, 1)
            taken = (later["row"] > 0) & (beyond | (earlier["row"] == 0))
            channel.extremes = np.zeros_like(channel.extremes)
            channel.extremes[: len(later)] = np.where(taken, later, earlier)
        self.width *= 2

    def mark(self, positions: Array, mark: str) -> None:
        if len(buckets := self.buckets):
            buckets[mark][np.minimum(positions // self.width, len(buckets) - 1)] = True
