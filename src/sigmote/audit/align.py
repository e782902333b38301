"""Lines up the rows of a file without times with a device's, holding neither in memory."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from sigmote.audit.ledger_side import History
from sigmote.audit.loops import Array

# After a difference, this many equal rows show where the two sides are in step again. Short runs
# occur by chance, so they are sought only between longer ones.
_RUNS = (16, 4, 1)
_REMEMBERED = 1 << 15  # Places on each side, while looking for a run.


class Run(NamedTuple):
    """Rows that are equal and in step."""

    row: int
    position: int
    size: int


def whole_copies(history: History) -> list[int]:
    """Where the ledger has exactly the file, from one of its cuts to another."""
    cuts = history.cuts
    return list(_copies(history, cuts[np.isin(cuts + len(history.file), cuts)]))


def first_copy(history: History) -> int | None:
    starts = history.file.scratch.steps(range(len(history) - len(history.file) + 1))
    return next((found for some in starts for found in _copies(history, some)), None)


def _copies(history: History, starts: Array) -> Iterator[int]:
    """Those of `starts` from which the file follows, without overlap."""
    size = len(history.file)
    while size and len(starts):
        start = int(starts[0])
        same = _leading(history, range(size), range(start, start + size))
        if same == size:
            yield start
            starts = starts[starts >= start + size]
        else:  # The row that ruled this one out does so for most others.
            starts = starts[history.equal(np.full(len(starts), same), starts + same)]


def _leading(history: History, rows: range, positions: range) -> int:
    """How many are equal, from the start of both ranges on."""
    limit = min(len(rows), len(positions))
    for steps in history.file.scratch.steps(range(limit)):
        ours, theirs = (each.start + each.step * steps for each in (rows, positions))
        passed = history.equal(ours, theirs)
        if not passed.all():
            return int(steps[passed.argmin()])
    return limit


def runs(history: History) -> Iterator[Run]:
    """In order on both sides."""
    return _split(history, range(len(history.file)), range(len(history)), _RUNS)


def _split(history: History, rows: range, positions: range, sizes: Sequence[int]) -> Iterator[Run]:
    if not (sizes and rows and positions):
        return
    while found := _next_run(history, rows, positions, sizes[0]):
        a, b = found
        back = _leading(history, rows[:a][::-1], positions[:b][::-1])
        a, b = a - back, b - back
        yield from _split(history, rows[:a], positions[:b], sizes[1:])
        size = max(_leading(history, rows[a:], positions[b:]), 1)
        yield Run(rows[a], positions[b], size)
        rows, positions = rows[a + size :], positions[b + size :]
    yield from _split(history, rows, positions, sizes[1:])


class _Places:
    """Where each run of rows starts on one side. Far out, it remembers only some."""

    def __init__(self) -> None:
        self.keys, self.offsets = np.empty(0, np.uint64), np.empty(0, np.int64)
        self._stride = 1

    def add(self, found: Sequence[Array], offsets: Array) -> None:
        """`found` has the keys of the runs at these offsets, under each view."""
        while len(self.keys) > _REMEMBERED * len(found):
            kept = self.offsets % self._stride == 0
            self.keys, self.offsets = self.keys[kept], self.offsets[kept]
            self._stride *= 2 if len(self.keys) > _REMEMBERED * len(found) else 1
        self.keys = np.concatenate([self.keys, *found])
        self.offsets = np.concatenate([self.offsets, *(offsets[: len(each)] for each in found)])


def _run_keys(keys: Array, side: range, offsets: Array, size: int) -> Array:
    """A key for each run of `size` rows, which is a power of two, from these offsets."""
    some = side[offsets[0] : offsets[-1] + size]
    keys, width = keys[some.start : some.stop], 1
    while width < size:
        mixed = keys[:-width] * np.uint64(0x9E3779B97F4A7C15)
        keys, width = (mixed ^ mixed >> 32) + keys[width:], width * 2
    return keys


def _next_run(history: History, rows: range, positions: range, size: int) -> tuple[int, int] | None:
    """The nearest offsets at which `size` rows are equal. Far out, they may be inside a run."""
    if min(len(rows), len(positions)) < size:
        return None
    file, ours, theirs = history.file, _Places(), _Places()
    for offsets in file.scratch.steps(range(max(len(rows), len(positions)) - size + 1)):
        here = [_run_keys(file.keys(view), rows, offsets, size) for view in history.views]
        there = _run_keys(history.keys, positions, offsets, size)
        ours.add(here, offsets)
        theirs.add([there], offsets)
        _, a, b = np.intersect1d(ours.keys, theirs.keys, return_indices=True)
        if not len(a):
            continue
        # Of equally near ones, the one that keeps the sides in step comes first.
        shared = min(len(here[0]), len(there))
        level = offsets[:shared][np.any([each[:shared] == there[:shared] for each in here], 0)]
        a, b = np.append(level, ours.offsets[a]), np.append(level, theirs.offsets[b])
        nearest = np.maximum(a, b).argmin()
        return int(a[nearest]), int(b[nearest])
    return None
