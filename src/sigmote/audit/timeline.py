"""Goes through rows in the order of their times, a slab at a time, whatever order they are in."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sigmote.archive import Period
from sigmote.audit.loops import Array
from sigmote.audit.scratch import Scratch
from sigmote.blocks import NO_TIME

_MARKED = 1024
"""Of the sorted times, one in so many is kept in memory."""
_SLAB_MARKS = 96
_RUNS_MAPPED = 8
_FIRST, _LAST = NO_TIME + 1, 2**63 - 1


class Times(NamedTuple):
    """From `low` to `high`, both included. A row without a time is in none."""

    low: int = _FIRST
    high: int = _LAST

    @classmethod
    def of(cls, period: Period) -> "Times":
        since, until = period.since_ns, period.until_ns
        return cls(_FIRST if since is None else since, _LAST if until is None else until - 1)

    def period(self) -> Period:
        low, high = self
        return Period(low if low > _FIRST else None, high + 1 if high < _LAST else None)

    def shifted(self, by: int) -> "Times":
        return Times(*(min(max(end + by, _FIRST), _LAST) for end in self))

    def mask(self, times: Array) -> Array:
        inside: Array = (self.low <= times) & (times <= self.high)
        return inside


class _Run(NamedTuple):
    rows: slice
    times: Times
    sorted_at: int | None
    """Where its sorted copy starts, unless it was in order."""


class Timeline:
    """Each window of rows is sorted by itself, and a slab is merged from the windows."""

    def __init__(self, scratch: Scratch, times: Array) -> None:
        self.scratch, self._times = scratch, times
        self._runs: list[_Run] = []
        tapes, marks, size = (scratch.tape("i8"), scratch.tape("u4")), [np.empty(0, int)], 0
        for rows in scratch.windows(range(len(times))):
            own, at = times[rows], None
            if (own[1:] < own[:-1]).any():
                order = own.argsort(kind="stable")
                own, at, size = own[order], size, size + len(own)
                tapes[0].add(own)
                tapes[1].add(order)
            if len(own := own[own.searchsorted(_FIRST) :]):
                self._runs.append(_Run(rows, Times(int(own[0]), int(own[-1])), at))
                marks.append(own[::_MARKED].copy())
        self._sorted, self._order = (tape.done() for tape in tapes)
        self.marks = np.sort(np.concatenate(marks))
        lows, highs = ([run.times[end] for run in self._runs] for end in (0, 1))
        self.ends = Times(min(lows), max(highs)) if lows else None
        """The earliest and the latest time."""

    def between(self, slab: Times) -> Array:
        """The rows with such times, by time and then by place."""
        parts, times, ordered, latest = [np.empty(0, int)], list[Array](), True, NO_TIME
        for rows, (low, high), at in self._runs:
            if low > slab.high or high < slab.low:
                continue
            size = rows.stop - rows.start
            own = self._times[rows] if at is None else self._sorted[at : at + size]
            start, stop = own.searchsorted(slab.low), own.searchsorted(slab.high, "right")
            places = np.arange(start, stop) if at is None else self._order[at + start : at + stop]
            parts.append(places.astype(int, copy=False) + rows.start)
            times.append(own[start:stop].copy())
            ordered, latest = ordered and low >= latest, high
            if len(times) % _RUNS_MAPPED == 0:
                self.scratch.release()
        found = np.concatenate(parts)
        return found if ordered else found[np.concatenate(times).argsort(kind="stable")]

    def slabs(self, times: Times, *others: "Timeline") -> Iterator[Times]:
        """Parts of `times` in which this and the `others` have few rows. No time is split."""
        marks = [
            each.marks[slice(*each.marks.searchsorted(times, "right"))] for each in (self, *others)
        ]
        low = times.low
        for cut in np.unique(np.sort(np.concatenate(marks))[_SLAB_MARKS::_SLAB_MARKS]).tolist():
            yield Times(low, cut - 1)
            self.scratch.release()
            low = cut
        if low <= times.high:
            yield Times(low, times.high)

    def rows(self, times: Times) -> Iterator[Array]:
        return filter(len, map(self.between, self.slabs(times)))


def starts(*keys: Array) -> Array:
    """Where each run begins in which none of these arrays changes."""
    changes = np.zeros(len(keys[0]), bool)
    changes[:1] = True
    for each in keys:
        changes[1:] |= each[1:] != each[:-1]
    return np.flatnonzero(changes)
