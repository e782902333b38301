"""Gives each row of a file a partner among one device's rows on the ledger, if one fits.

`align` finds the runs that are in step. Only the rows outside them need the work here.
"""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from enum import IntEnum
from itertools import chain
from operator import itemgetter
from typing import Literal

import numpy as np

from sigmote.audit import align, cells, loops
from sigmote.audit.align import Run
from sigmote.audit.loops import Array
from sigmote.audit.scratch import WINDOW
from sigmote.audit.sides import BARE, History
from sigmote.blocks import NO_TIME

# How much of the device's history the file must account for: nothing outside itself, the sendings
# and batches that it touches, or all of it.
Extent = Literal["excerpt", "batches", "all"]


class Fate(IntEnum):
    """Of a row on either side. The names from MOVED on are kinds of finding."""

    FREE = 0
    ATTACHED = 1
    SAME = 2
    MOVED = 3
    CHANGED = 4
    UNPROVEN = 5
    INSERTED = 6
    ABSENT = 7
    GAP = 8
    UNDONE = 9
    UNCOMPARED = 10
    MISSING = 11
    DUPLICATE = 12
    REMOVED = 13


_EXCUSES = {"gap": Fate.GAP, "undone": Fate.UNDONE, "sealed": Fate.UNCOMPARED}


def chosen(items: Array, rows: slice, wanted: int) -> Array:
    """The places in a window at which `items` has this."""
    places: Array = np.flatnonzero(items[rows] == int(wanted)) + rows.start
    return places


class Pairing:
    def __init__(self, history: History, copies: list[int], extent: Extent) -> None:
        """`copies` are from `align.whole_copies`."""
        self.history, self.file, self._extent = history, history.file, extent
        self._scratch = scratch = self.file.scratch
        self.fates = scratch.zeros(len(self.file), "u1")
        self.partners = scratch.zeros(len(self.file), "i8")
        """For each row of the file: a position, or the index of the hole that excuses it."""
        self.ledger_fates = scratch.zeros(len(history), "u1")
        self.insertions: list[int] = []
        self._runs = array("q"), array("q"), array("q")
        self._stream_starts = np.array([*history.stream_starts.values()], int)
        # The first and the last position of the file's rows in each stream.
        self._firsts = np.full(len(self._stream_starts), len(history))
        self._lasts = np.full(len(self._stream_starts), -1)
        self._align(copies)
        # The surest sign first: the same content, the same time, and then the same place.
        self._by_content()
        self._by_time()
        self._by_place()
        self._excuse()
        self._settle_spare()

    def _align(self, copies: list[int]) -> None:
        history, size = self.history, len(self.file)
        # Of several copies, the one that has the most to compare.
        best = max(copies, key=lambda at: history.trait(at).view.text, default=None)
        start = align.first_copy(history) if best is None else best
        runs: Iterable[Run] = align.runs(history) if start is None else [Run(0, start, size)]
        for run in runs:
            for kept, item in zip(self._runs, run, strict=True):
                kept.append(item)
            for rows in self._scratch.steps(range(run.row, run.row + run.size)):
                positions = rows + (run.position - run.row)
                same = start is not None or history.equal(rows, positions)
                self._pair(rows, positions, np.where(same, Fate.SAME, Fate.CHANGED))
            edges = self._stream_starts[1:]
            edges = edges[(edges > run.position) & (edges < run.position + run.size)]
            self._claim(np.r_[run.position, edges - 1, edges, run.position + run.size - 1])
        for other in set(copies) - {best}:
            for window in self._scratch.windows(range(other, other + size)):
                self.ledger_fates[window] = Fate.DUPLICATE

    def _pair(self, rows: Array, positions: Array, fate: Fate | Array) -> None:
        self.fates[rows] = self.ledger_fates[positions] = fate
        self.partners[rows] = positions

    def _claim(self, positions: Array) -> None:
        """These rows are the file's, which widens its reach in their streams."""
        streams = self._stream_starts.searchsorted(positions, "right") - 1
        np.minimum.at(self._firsts, streams, positions)
        np.maximum.at(self._lasts, streams, positions)

    def reach(self) -> tuple[Array, Array]:
        """For each stream, where the rows start and stop that the file ought to have."""
        if self._extent == "excerpt":
            return self._firsts, self._lasts + 1
        cuts, claimed = self.history.cuts, self._lasts >= 0
        starts = cuts[cuts.searchsorted(self._firsts, "right") - 1]
        stops = cuts[cuts.searchsorted(self._lasts, "right")]
        return np.where(claimed, starts, 0), np.where(claimed, stops, 0)

    def _inside(self, positions: Array) -> Array:
        streams = self._stream_starts.searchsorted(positions, "right") - 1
        starts, stops = self.reach()
        within: Array = (starts[streams] <= positions) & (positions < stops[streams])
        return within | (self._extent == "all")

    def _stretches(self) -> Iterator[tuple[range, range]]:
        """The rows of the file that lie between two runs, with the ledger's."""
        row = position = 0
        end = len(self.file), len(self.history), 0
        for run in map(Run._make, chain(zip(*self._runs, strict=True), [end])):
            if run.row > row:
                yield range(row, run.row), range(position, run.position)
            row, position = run.row + run.size, run.position + run.size

    def row_before(self, position: int) -> int | None:
        """The last row of the file that is in step with one before this position."""
        rows, positions, sizes = self._runs
        if not (index := bisect_left(positions, position)):
            return None
        return rows[index - 1] + min(position - positions[index - 1], sizes[index - 1]) - 1

    def _holes(self, positions: range, sealed: bool = False) -> list[int]:
        """The gaps and missing batches at a stretch's place, and if asked the sealed ones."""
        holes, place = self.history.holes, itemgetter(0)
        start = bisect_left(holes, positions.start, key=place)
        found = range(start, bisect_right(holes, positions.stop, key=place))
        return [index for index in found if sealed or holes[index][1].state != "sealed"]

    def _meetings(self) -> Iterator[tuple[Array, Array]]:
        """Free rows of both sides that may have the same times."""
        for rows, positions in self.history.meetings():
            if len(ours := chosen(self.fates, rows, Fate.FREE)):
                yield ours, chosen(self.ledger_fates, positions, Fate.FREE)

    def _by_content(self) -> None:
        history = self.history
        for ours, theirs in self._meetings():
            # Rows without a time are often equal by chance, to rows of some other file.
            theirs = theirs[(history.times[theirs] != NO_TIME) | self._inside(theirs)]
            for view, some in history.by_view(theirs):
                a, b = _match(self.file.keys(view)[ours], history.keys[theirs[some]])
                self._pair(ours[a], theirs[some][b], Fate.MOVED)
                ours = np.delete(ours, a)
        for rows, positions in self._stretches():
            # A row that was set aside leaves a gap, and arrives later if it is queued again.
            requeued = bool(self._holes(positions))
            for window in self._scratch.windows(rows):
                if not len(moved := chosen(self.fates, window, Fate.MOVED)):
                    continue
                if requeued:
                    self._pair(moved, self.partners[moved], Fate.SAME)
                else:
                    self._claim(self.partners[moved])

    def _by_time(self) -> None:
        history = self.history
        is_kin = history.where(lambda trait: not self.file.channels.keys().isdisjoint(trait.names))
        for ours, theirs in self._meetings():
            theirs = theirs[(history.times[theirs] != NO_TIME) & is_kin(theirs)]
            a, b = _match(self.file.times[ours], history.times[theirs])
            self._pair(ours[a], theirs[b], Fate.CHANGED)
            self._claim(theirs[b])

    def _by_place(self) -> None:
        for rows, positions in self._stretches():
            certain, closes = not self._holes(positions), rows.stop == len(self.file)
            if rows.start or closes:
                self._pair_along(rows, positions, certain)
            if not closes:
                self._pair_along(rows[::-1], positions[::-1], certain)

    def _pair_along(self, rows: range, positions: range, certain: bool) -> None:
        """From one end of a stretch, while the rows look alike or, if `certain`, must be."""
        file, history, count = self.file, self.history, 1
        while len(theirs := self._free(self.ledger_fates, positions, count)):
            if not len(ours := self._free(self.fates, rows, len(theirs))):
                return
            theirs = theirs[: len(ours)]
            retimed = loops.weighted(history.times[theirs] - file.times[ours])
            fits = history.expected(ours, theirs) + retimed == history.keys[theirs]
            fits &= file.times[ours] != history.times[theirs]
            fits |= certain & self._inside(theirs)
            row, position = int(ours[0]), int(theirs[0])
            if not fits[0]:
                view = history.trait(position).view
                fits[0] = cells.resemble(file.row(row), history.row(position), view)
            if not (taken := len(fits) if fits.all() else int(fits.argmin())):
                return
            self._pair(ours[:taken], theirs[:taken], Fate.CHANGED)
            self._claim(theirs[:taken])
            rows, positions = _after(rows, ours[taken - 1]), _after(positions, theirs[taken - 1])
            count = min(2 * taken, WINDOW)

    def _free(self, fates: Array, among: range, count: int) -> Array:
        """The first `count` that have no fate."""
        found = np.empty(0, int)
        for some in self._scratch.steps(among):
            found = np.append(found, some[fates[some] == 0])
            if len(found) >= count:
                break
        return found[:count]

    def _excuse(self) -> None:
        for rows, positions in self._stretches():
            amid = rows.start > 0 and rows.stop < len(self.file)
            for index in self._holes(positions, sealed=True):
                span = self.history.holes[index][1]
                left = span.count
                while left and len(ours := self._free(self.fates, rows, min(left, WINDOW))):
                    self.fates[ours] = _EXCUSES.get(span.state, Fate.MISSING)
                    self.partners[ours] = index
                    rows, left = _after(rows, ours[-1]), left - len(ours)
            for window in self._scratch.windows(rows):
                ours = chosen(self.fates, window, Fate.FREE)
                self.fates[ours] = Fate.INSERTED if amid else Fate.ABSENT
                if amid and len(ours):
                    self.insertions.append(positions.start)

    def _settle_spare(self) -> None:
        history = self.history
        for rows, positions in history.meetings():
            theirs = chosen(self.ledger_fates, positions, Fate.FREE)
            theirs = theirs[history.times[theirs] != NO_TIME]
            for view, some in history.by_view(theirs) if len(theirs) else ():
                again = self.file.has(rows, view, history.keys[theirs[some]])
                self.ledger_fates[theirs[some][again]] = Fate.DUPLICATE
        if len({view.text for view in history.views}) > 1:
            self._prefer_text(history.where(lambda trait: trait.view.text))
        for positions in self._scratch.windows(range(len(history))):
            theirs = chosen(self.ledger_fates, positions, Fate.FREE)
            theirs = theirs[self._inside(theirs)]
            # Attachments have rows of their own among a growing file's.
            fates = np.where(history.is_attachment(theirs), Fate.ATTACHED, Fate.REMOVED)
            self.ledger_fates[theirs] = fates

    def _prefer_text(self, has_text: Callable[[Array], Array]) -> None:
        """A row that went once without its text and once with other text is changed."""
        history = self.history
        for rows, positions in history.meetings():
            ours = chosen(self.fates, rows, Fate.SAME)
            theirs = chosen(self.ledger_fates, positions, Fate.FREE)
            ours = ours[~has_text(self.partners[ours])]
            theirs = theirs[has_text(theirs) & (history.times[theirs] != NO_TIME)]
            if len(ours) and len(theirs):
                a, b = _match(self.file.keys(BARE)[ours], history.bare_keys[theirs] + BARE.salt)
                self._pair(ours[a], theirs[b], Fate.CHANGED)


def _after(among: range, item: int) -> range:
    return among[among.index(int(item)) + 1 :]


def _match(ours: Array, theirs: Array) -> tuple[Array, Array]:
    """Indices of equal items, each used once: the first with the first, and so on."""
    a, b = ours.argsort(kind="stable"), theirs.argsort(kind="stable")
    x, y = ours[a], theirs[b]
    at = y.searchsorted(x) + np.arange(len(x)) - x.searchsorted(x)
    found = at < y.searchsorted(x, "right")
    return a[found], b[at[found]]
