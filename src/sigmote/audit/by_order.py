"""Pairs the rows of a file without times with a device's by their order.

`align` finds the runs that are in step. Only the rows outside them need the work here.
"""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import chain
from operator import itemgetter

import numpy as np

from sigmote.audit import align, cells
from sigmote.audit.align import Run
from sigmote.audit.ledger_side import History, Standing
from sigmote.audit.loops import Array, salt
from sigmote.audit.pairing import Extent, Fate, Pairing, match
from sigmote.audit.scratch import WINDOW
from sigmote.audit.timeline import Times


def chosen(items: Array, rows: slice, wanted: int) -> Array:
    """The places in a window at which `items` has this."""
    places: Array = np.flatnonzero(items[rows] == int(wanted)) + rows.start
    return places


class ByOrder(Pairing):
    def __init__(self, history: History, asked: Times, extent: Extent) -> None:
        """With `asked` times, the file must have the rows that were committed then."""
        super().__init__(history)
        self._asked, self._extent = asked, extent
        for stub in history.unended:  # One that was completed stands for no row.
            if history.standing[stub] == Standing.CUT:
                history.keys[stub] = salt("cut")
        self.copies = align.whole_copies(history)
        """Where the ledger has the whole file."""
        self._runs = array("q"), array("q"), array("q")
        self._stream_starts = np.array([*history.stream_starts.values()], int)
        # The first and the last position of the file's rows in each stream.
        self._firsts = np.full(len(self._stream_starts), len(history))
        self._lasts = np.full(len(self._stream_starts), -1)
        self._align(self.copies)
        self._by_content()
        self._by_place()
        self._excuse()
        self._settle_spare()

    def _align(self, copies: list[int]) -> None:
        history, size = self.history, len(self.file)
        # Of several copies, the one that has the most to compare.
        traits = {at: history.trait(at) for at in copies}
        best = max(
            copies, key=lambda at: (not traits[at].foreign, traits[at].view.text), default=None
        )
        start = align.first_copy(history) if best is None else best
        runs: Iterable[Run] = align.runs(history) if start is None else [Run(0, start, size)]
        for run in runs:
            for kept, item in zip(self._runs, run, strict=True):
                kept.append(item)
            for rows in self.scratch.steps(range(run.row, run.row + run.size)):
                self.pair(rows, rows + (run.position - run.row), Fate.SAME)
            edges = self._stream_starts[1:]
            edges = edges[(edges > run.position) & (edges < run.position + run.size)]
            self._claim(np.r_[run.position, edges - 1, edges, run.position + run.size - 1])
        for other in set(copies) - {best}:
            for window in self.scratch.windows(range(other, other + size)):
                self.ledger_fates[window] = Fate.DUPLICATE

    def _claim(self, positions: Array) -> None:
        """These rows are the file's, which widens its reach in their streams."""
        streams = self._stream_starts.searchsorted(positions, "right") - 1
        np.minimum.at(self._firsts, streams, positions)
        np.maximum.at(self._lasts, streams, positions)

    def _reach(self) -> tuple[Array, Array]:
        """For each stream, where the rows start and stop that the file ought to have."""
        if self._extent == "excerpt":
            return self._firsts, self._lasts + 1
        cuts, claimed = self.history.cuts, self._lasts >= 0
        starts = cuts[cuts.searchsorted(self._firsts, "right") - 1]
        stops = cuts[cuts.searchsorted(self._lasts, "right")]
        return np.where(claimed, starts, 0), np.where(claimed, stops, 0)

    def _inside(self, positions: Array) -> Array:
        if self._asked != Times():
            return self._asked.mask(self.history.when(positions))
        streams = self._stream_starts.searchsorted(positions, "right") - 1
        starts, stops = self._reach()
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

    def where_missing(self, position: int) -> str:
        rows, positions, sizes = self._runs
        if (index := bisect_left(positions, position) - 1) < 0:
            return " before its first row"
        row = rows[index] + min(position - positions[index], sizes[index]) - 1
        return f" after line {self.file.lines[row]}"

    def _holes(self, positions: range, sealed: bool = False) -> list[int]:
        """The gaps and missing batches at a stretch's place, and if asked the sealed ones."""
        holes, place = self.history.holes, itemgetter(0)
        start = bisect_left(holes, positions.start, key=place)
        found = range(start, bisect_right(holes, positions.stop, key=place))
        return [index for index in found if sealed or holes[index][1].state != "sealed"]

    def _by_content(self) -> None:
        """Beyond a window of them, rows that were moved count as changed."""
        history, theirs = self.history, np.empty(0, int)
        ours = self.first(self.fates, range(len(self.file)), WINDOW)
        for places in history.windows() if len(ours) else ():
            # Rows are often equal by chance, to rows of some other file.
            free = (self.ledger_fates[places] == 0) & self._inside(places)
            theirs = np.append(theirs, places[free])[:WINDOW]
        for view, some in history.by_view(theirs):
            a, b = match(self.file.keys(view)[ours], history.keys[theirs[some]])
            self.pair(ours[a], theirs[some][b], Fate.MOVED)
            ours = np.delete(ours, a)
        for rows, positions in self._stretches():
            # A row that was set aside leaves a gap, and arrives later if it is queued again.
            requeued = bool(self._holes(positions))
            for window in self.scratch.windows(rows):
                if not len(moved := chosen(self.fates, window, Fate.MOVED)):
                    continue
                if requeued:
                    self.pair(moved, self.partners[moved], Fate.SAME)
                else:
                    self._claim(self.partners[moved])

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
        while len(theirs := self.first(self.ledger_fates, positions, count)):
            if not len(ours := self.first(self.fates, rows, len(theirs))):
                return
            theirs = theirs[: len(ours)]
            fits = certain & self._inside(theirs)
            row, position = int(ours[0]), int(theirs[0])
            if not fits[0]:
                view = history.trait(position).view
                fits[0] = cells.resemble(file.row(row), history.partner(position), view)
            if not (taken := len(fits) if fits.all() else int(fits.argmin())):
                return
            self.pair(ours[:taken], theirs[:taken], Fate.CHANGED)
            self._claim(theirs[:taken])
            rows, positions = _after(rows, ours[taken - 1]), _after(positions, theirs[taken - 1])
            count = min(2 * taken, WINDOW)

    def _excuse(self) -> None:
        for rows, positions in self._stretches():
            amid = rows.start > 0 and rows.stop < len(self.file)
            for index in self._holes(positions, sealed=True):
                left = self.history.holes[index][1].count
                while left and len(ours := self.first(self.fates, rows, min(left, WINDOW))):
                    self.excuse(ours, index)
                    rows, left = _after(rows, ours[-1]), left - len(ours)
            for window in self.scratch.windows(rows):
                ours = chosen(self.fates, window, Fate.FREE)
                self.fates[ours] = Fate.INSERTED if amid else Fate.ABSENT
                if amid and len(ours):
                    self.insertions.append(positions.start)

    def _settle_spare(self) -> None:
        history = self.history
        for positions in self.scratch.windows(range(len(history))):
            theirs = chosen(self.ledger_fates, positions, Fate.FREE)
            theirs = theirs[self._inside(theirs)]
            # Attachments have rows of their own among a growing file's.
            aside = history.is_attachment(theirs) | (history.standing[theirs] == Standing.CUT)
            fates = np.where(aside, Fate.ASIDE, Fate.REMOVED)
            self.ledger_fates[theirs] = fates


def _after(among: range, item: int) -> range:
    return among[among.index(int(item)) + 1 :]
