"""Pairs a file's rows with a device's by their times. The order of neither side counts."""

from collections.abc import Iterator

import numpy as np

from sigmote.audit import shift
from sigmote.audit.ends import Owed
from sigmote.audit.file_side import View
from sigmote.audit.ledger_side import History, Parcel, Standing, Trait
from sigmote.audit.loops import Array, weighted
from sigmote.audit.pairing import Extent, Fate, Pairing, is_paired, match
from sigmote.audit.scratch import WINDOW
from sigmote.audit.timeline import Times
from sigmote.blocks import NO_TIME

_MAX_PARTS = 16


def _table(*chosen: Standing) -> Array:
    return np.isin(list(Standing), chosen)


_COPIES = _table(Standing.SPARE, Standing.DOUBLED)
_OWED = _table(Standing.STANDS)
_ALLOWED = _table(Standing.STANDS, Standing.SPARE, Standing.RIVAL)
_OWED_BY_EXPORT = _table(Standing.STANDS, Standing.RIVAL, Standing.CORRECTED)


class ByTime(Pairing):
    def __init__(
        self,
        history: History,
        asked: Times,
        owed: Owed,
        extent: Extent,
        respelt: list[tuple[Array, Array]],
    ) -> None:
        """The file's rows outside the `asked` times are set aside."""
        super().__init__(history)
        self._asked, self._owed, self._extent = asked, owed, extent
        self._is_foreign = history.where(lambda trait: bool(trait.foreign))
        self._begin(owed.times)
        self._by_content()
        if self._ends_are_free() and (found := shift.find(history)):
            self._begin(
                owed.times.shifted(-found) if owed.times == self.file.period else owed.times
            )
            self.shift_ns, self.shifted = found, self._by_content(found)
            self._by_content()
        self._untimed()
        if len(history.parcels) > 1 and not self.file.as_exported:
            self._weigh_copies()
        for later, earlier in respelt:
            taken = earlier[is_paired(self.ledger_fates[later])]
            self.ledger_fates[taken[self.ledger_fates[taken] == Fate.REMOVED]] = Fate.DUPLICATE
            self.twice -= len(taken)
        if self._any(self.fates, Fate.FREE) or self._any(self.ledger_fates, Fate.REMOVED):
            for ours, theirs in self._slabs():
                self._by_parts(ours, theirs[self.ledger_fates[theirs] == Fate.REMOVED])
                self._by_time_alone(ours, theirs)
                # Rows that were read back have a correction's first values beside it.
                self._pair_any(ours, theirs[history.standing[theirs] == Standing.CORRECTED])
            self._by_cells_alone()
            self._excuse()
            self._give_up()

    def _begin(self, times: Times) -> None:
        """Until it has a partner, each row that the file owes counts as removed."""
        history, windows = self.history, self.scratch.windows
        for window in windows(range(len(self.file))):
            own = self.file.times[window]
            self.fates[window] = ~self._asked.mask(own) & (own != NO_TIME)
        owed = _OWED_BY_EXPORT if self.file.as_exported else _OWED
        fates = np.select([owed, _COPIES], [Fate.REMOVED, Fate.DUPLICATE], Fate.ASIDE).astype("u1")
        for positions in history.windows():
            window = slice(positions[0], positions[-1] + 1)
            due = times.mask(history.times[window]) & self._concerns(positions)
            for side, time, parcel in self._owed.closed:
                at_end = np.flatnonzero(history.times[window] == time)
                due[at_end] &= ~self._continue(positions[at_end], side, time, parcel)
            self.ledger_fates[window] = fates[history.standing[window]] * due

    def _concerns(self, positions: Array) -> Array:
        history = self.history
        found = history.is_kin(positions)
        if self._extent == "all" or not self.file.channels:
            return found | ~history.is_attachment(positions)
        if len(wide := positions[foreign := self._is_foreign(positions)]):
            cells = history.keys[wide] - weighted(history.times[wide])
            found[foreign] &= ~np.isin(cells, [view.salt for view in history.views])
        return found

    def _continue(self, positions: Array, side: int, time: int, ending: Parcel) -> Array:
        """A long table may end amid the rows of a time, if a later file went on from there."""
        parcels = self.history.parcels
        owners, which = np.unique(self.history.parcel_at(positions), return_inverse=True)
        own = (parcels[at] for at in owners)
        later = [p.order > ending.order and (p.times or Times())[side] != time for p in own]
        found: Array = np.array(later, bool)[which]
        return found

    def _slabs(self, by: int = 0) -> Iterator[tuple[Array, Array]]:
        """Rows of the file, and the ledger's whose times are `by` earlier."""
        file, history = self.file.timeline, self.history.timeline
        for slab in file.slabs(self._asked, history):
            if len(ours := file.between(slab)):
                for theirs in history.rows(slab.shifted(-by)) if by else [history.between(slab)]:
                    yield ours, theirs

    def _by_content(self, by: int = 0) -> int:
        return sum(self._pair_equal(ours, theirs, by) for ours, theirs in self._slabs(by))

    def _pair_equal(self, ours: Array, theirs: Array, by: int = 0) -> int:
        """First with the rows that the file owes, and then with those that it may have."""
        history = self.history
        ours, fates = ours[self.fates[ours] == 0], self.ledger_fates[theirs]
        owed = theirs[fates == Fate.REMOVED.value]
        in_step = not by and len(ours) == len(owed) and history.equal(ours, owed).all()
        if in_step:
            self.pair(ours, owed, Fate.SAME)
            return len(ours)
        allowed = _ALLOWED[history.standing[theirs]] | bool(self.file.as_exported)
        allowed &= (fates != Fate.REMOVED.value) & history.is_kin(theirs)
        return self._pair_any(ours, owed, by) + self._pair_any(ours, theirs[allowed], by)

    def _pair_any(self, ours: Array, theirs: Array, by: int = 0) -> int:
        history, count = self.history, 0
        theirs = theirs[~is_paired(self.ledger_fates[theirs])]
        for view, chosen in history.by_view(theirs) if len(theirs) else ():
            ours = ours[self.fates[ours] == 0]
            keys = self.scratch.take(self.file.keys(view), ours) - weighted(np.array([by]))
            a, b = match(keys, self.scratch.take(history.keys, theirs[chosen]))
            self.pair(ours[a], theirs[chosen][b], Fate.CHANGED if by else Fate.SAME)
            count += len(a)
        return count

    def _weigh_copies(self) -> None:
        """A batch that only repeats others is of a file that was sent again. A file may have those
        rows twice by being joined from both, but not just a few of them."""
        history, size = self.history, len(self.history.parcels)
        spare, used, left = np.zeros((3, size), int)
        for window in self.scratch.windows(range(len(history))):
            some = np.flatnonzero(history.standing[window] == Standing.SPARE.value) + window.start
            owners, fates = history.parcel_at(some), self.ledger_fates[some]
            spare += np.bincount(owners, minlength=size)
            used += np.bincount(owners[fates == Fate.SAME], minlength=size)
            left += np.bincount(owners[fates == Fate.DUPLICATE], minlength=size)
        copies = (spare == [parcel.rows for parcel in history.parcels]) & (2 * used < left)
        self.twice = int(used[~copies].sum())
        for window in self.scratch.windows(range(len(self.file) * bool(used[copies].any()))):
            ours = np.flatnonzero(self.fates[window] == Fate.SAME.value) + window.start
            ours = ours[copies[history.parcel_at(self.partners[ours])]]
            self.fates[ours], self.ledger_fates[self.partners[ours]] = Fate.FREE, Fate.DUPLICATE

    def _ends_are_free(self) -> bool:
        ends = (self.file.timeline.between(Times(t, t)) for t in self.file.period or ())
        return any((self.fates[rows] == 0).any() for rows in ends)

    def _untimed(self) -> None:
        """Amid rows with times, those without belong to the period of what was sent with them."""
        history, file, (low, high) = self.history, self.file, self._owed.times
        if not history.untimed:
            return
        spans = [parcel.times for parcel in history.parcels]
        within = np.array([bool(t and low <= t.low and t.high <= high) for t in spans])
        within |= self._extent == "all"
        windows = self.scratch.windows(range(len(file)))
        found = (np.flatnonzero(file.times[w] == NO_TIME) + w.start for w in windows)
        ours = np.concatenate([np.empty(0, int), *found])
        for positions in history.windows():
            theirs = positions[(history.times[positions] == NO_TIME) & self._concerns(positions)]
            theirs = theirs[history.standing[theirs] != Standing.CUT]
            self.ledger_fates[theirs[within[history.parcel_at(theirs)]]] = Fate.REMOVED
            self._pair_equal(ours, theirs)
        # Where files overlap, each sends such rows again.
        for positions in history.windows() if len(ours) else ():
            theirs = positions[history.times[positions] == NO_TIME]
            owners = history.parcel_at(theirs)
            for owner in np.unique(owners[self.ledger_fates[theirs] == Fate.REMOVED]):
                own = theirs[owners == owner]
                own = own[self.ledger_fates[own].argsort(kind="stable")]
                keys = file.keys(history.trait(own[0]).view)[ours]
                again = own[match(keys, history.keys[own])[1]]
                self.ledger_fates[again[self.ledger_fates[again] == Fate.REMOVED]] = Fate.DUPLICATE

    def _parts(self, theirs: Array) -> Iterator[tuple[Trait, View, Array]]:
        """Rows that have only some of the file's channels, and a view of just those."""
        history = self.history
        traits = history.trait_of[history.spans[theirs]]
        for index in np.unique(traits):
            trait = history.traits[index]
            lacking = frozenset(self.file.channels.keys() - trait.names)
            view = trait.view._replace(ignored=lacking)
            if lacking and history.shares_a_channel(trait.names) and self._may_use(view):
                yield trait, view, theirs[traits == index]

    def _may_use(self, view: View) -> bool:
        """Each view costs a pass over the file."""
        return (
            view in self.file.views or len(self.file.views) < len(self.history.views) + _MAX_PARTS
        )

    def _by_parts(self, ours: Array, theirs: Array) -> None:
        """Other channels of a time may have come in other rows. The file may join them, or not."""
        file, history = self.file, self.history
        lacks = {name: np.ones(len(ours), bool) for name in file.channels if len(theirs)}
        found = []
        for trait, view, some in self._parts(theirs):
            keys = history.keys[some] - trait.view.salt + view.salt
            a, b = match(file.keys(view)[ours], keys)
            if trait.foreign:
                self.ledger_fates[some[b][self.fates[ours[a]] == Fate.SAME]] = Fate.FREE
            found.append((a, some[b]))
            for name in file.channels.keys() - (view.ignored - trait.view.ignored):
                lacks[name][a] = False
        if found:
            whole = ~np.any([*lacks.values()], 0) & (self.fates[ours] == 0)
            for a, positions in found:
                self.pair(ours[a[whole[a]]], positions[whole[a]], Fate.SAME)

    def _by_time_alone(self, ours: Array, theirs: Array) -> None:
        history = self.history
        ours = ours[self.fates[ours] == 0]
        theirs = theirs[(self.ledger_fates[theirs] == Fate.REMOVED) & history.is_kin(theirs)]
        a, b = match(self.file.times[ours], history.times[theirs])
        self.pair(ours[a], theirs[b], Fate.CHANGED)

    def _by_cells_alone(self) -> None:
        """Rows whose times were changed. Beyond a window of them, each counts as two."""
        file, history = self.file, self.history
        ours = self.first(self.fates, range(len(file)), WINDOW)
        theirs = self.first(self.ledger_fates, range(len(history)), WINDOW, Fate.REMOVED)
        for view, some in history.by_view(theirs) if len(ours) else ():
            cells = history.keys[theirs[some]] - weighted(history.times[theirs[some]])
            a, b = match(file.keys(view)[ours] - weighted(file.times[ours]), cells)
            self.pair(ours[a], theirs[some][b], Fate.CHANGED)
            ours = np.delete(ours, a)

    def _any(self, fates: Array, fate: Fate) -> bool:
        windows = self.scratch.windows(range(len(fates)))
        return any((fates[window] == fate.value).any() for window in windows)

    def _excuse(self) -> None:
        """A hole has no times. It first takes the rows between its neighbours, and then any."""
        holes, loose = self.history.holes, []
        for index, (position, span) in enumerate(holes):
            before, after = self.history.around(position)
            ends = (
                Times().low if before is None else before,
                Times().high if after is None else after,
            )
            left = span.count
            for some in self.file.timeline.rows(Times(*sorted(ends))):
                self.excuse(ours := some[self.fates[some] == 0][: min(left, len(some))], index)
                if not (left := left - len(ours)):
                    break
            if left and (span.state in ("sealed", "missing") or None in (before, after)):
                loose.append((index, left))
        rows = range(len(self.file))
        for index, left in loose:
            while left and len(ours := self.first(self.fates, rows, min(left, WINDOW))):
                self.excuse(ours, index)
                rows, left = range(ours[-1] + 1, rows.stop), left - len(ours)
            if left:
                return

    def _give_up(self) -> None:
        windows, first, last = self.scratch.windows, len(self.file), -1
        for window in windows(range(len(self.file))):
            if len(paired := np.flatnonzero(is_paired(self.fates[window])) + window.start):
                first, last = min(first, paired[0]), paired[-1]
        for window in windows(range(len(self.file))):
            ours = np.flatnonzero(self.fates[window] == 0) + window.start
            amid = (first < ours) & (ours < last)
            self.fates[ours] = np.where(amid, Fate.INSERTED, Fate.ABSENT)
            after = ours[amid][is_paired(self.fates[ours[amid] + 1])] + 1
            self.insertions += self.partners[after[: WINDOW - len(self.insertions)]].tolist()
