"""Finds out what became of the rows of each time that was sent more than once.

`sigmote.moments` decides, for one time and in Python. Times whose rows are equal and unequal in
the same pattern fare alike, so it is asked once for each pattern.
"""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby, pairwise

import numpy as np

from sigmote import moments
from sigmote.audit import cells, timeline
from sigmote.audit.file_side import by_value
from sigmote.audit.ledger_side import SUPERSEDED, History, Parcel, Standing
from sigmote.audit.loops import Array, Digester, salt, weighted
from sigmote.audit.results import Finding, Tally
from sigmote.audit.timeline import Times
from sigmote.blocks import Block
from sigmote.moments import Ruling, Said
from sigmote.notes import Note
from sigmote.rows import format_time

_CELLS = 1 << 19
_MAX_PATTERNS = 1 << 14
_KINDS = ("", "conflict", "corrects", "completes", "respelt")
_EARLIER = {
    "widens": Standing.WIDENED,
    "completes": Standing.CUT,
    "corrects": Standing.CORRECTED,
}
_LATER = {"repeat": Standing.REPEAT, "doubled": Standing.DOUBLED, "conflict": Standing.RIVAL}
_OUTCOME = np.dtype([("standing", "u1"), ("kind", "u1"), ("earlier", "i8")])


@dataclass
class Rulings:
    tally: Tally = field(default_factory=Tally)
    superseded: int = 0
    respelt: list[tuple[Array, Array]] = field(default_factory=list)
    """Rows that repeat others with other digits, and those others. A file may have either."""

    def count_in(self, tally: Tally) -> None:
        """For a tally of all the rows that were judged."""
        tally.counts.subtract(dict.fromkeys(("rows", "committed", "verified"), self.superseded))
        tally.counts["repeats"] += self.superseded
        tally.merge(self.tally)


def _numbered(items: Iterable[Hashable]) -> Array:
    known: dict[Hashable, int] = {}
    return np.array([known.setdefault(item, len(known)) for item in items], np.uint64)


def _is_marked(parcel: Parcel) -> bool:
    return bool(parcel.note and parcel.note.how)


def _source(parcel: Parcel) -> Hashable:
    """As far as can be told, the file of a sender that does not mark its rows."""
    since = parcel.note and parcel.note.since_ns
    return parcel.stream if since is None else since


def _mixed(one: Array, other: Array) -> Array:
    mixed = (one ^ one >> 32) * (salt("pattern") | np.uint64(1)) + other.astype(np.uint64)
    found: Array = mixed ^ mixed >> 29
    return found


def _digests(block: Block) -> Iterator[tuple[Hashable, Array]]:
    """Of each part of a cell that can be equal to another's by itself; 0 where there is none."""
    digesters = {"digits": Digester(block).add_values(), "": Digester(block).add_attachments()}
    for column in block.columns:
        alone = Block(block.times, [by_value(column)])
        digesters[f"value {column.name}"] = Digester(alone).add_values()
        if column.text or column.units:
            digesters[f"words {column.name}"] = Digester(alone).add_text()
    nothing = weighted(np.asarray(block.times))
    return ((name, each.keys() - nothing) for name, each in digesters.items())


class _Judge:
    def __init__(self, history: History, device: str) -> None:
        self._history, self._device, self.rulings = history, device, Rulings()
        parcels, notes = history.parcels, [each.note or Note() for each in history.parcels]
        self._sendings = _numbered(id(p.sending if _is_marked(p) else p) for p in parcels)
        self._turns = np.argsort(sorted(range(len(parcels)), key=lambda at: parcels[at].order))
        self._sources = _numbered(map(_source, parcels))
        self._ends = np.array([parcel.times or Times() for parcel in parcels])
        self._marks = _numbered(
            (n.how, bool(n.correction), n.series, n.ignored, n.text, n.since_ns is None)
            for n in notes
        )
        self._texts = history.where(lambda trait: trait.view.text)
        self._known: dict[int, Array] = {}

    def add(self, positions: Array) -> None:
        """All the rows of some times, in order."""
        history = self._history
        times = history.scratch.take(history.times, positions)
        if not (times[1:] == times[:-1]).any():
            return
        positions = positions[~history.is_doubted(positions)]
        starts = timeline.starts(history.times[positions])
        sendings = self._sendings[history.parcel_at(positions)]
        contested = np.minimum.reduceat(sendings, starts) != np.maximum.reduceat(sendings, starts)
        sizes = np.diff(starts, append=len(positions))
        positions, sizes = positions[np.repeat(contested, sizes)], sizes[contested]
        turns = self._turns[history.parcel_at(positions)]
        positions = positions[np.lexsort((turns, history.times[positions]))]
        starts = sizes.cumsum() - sizes
        shares = timeline.starts(starts // (_CELLS // (len(history.channels) + 1) + 1))
        for start, stop in pairwise([*starts[shares], len(positions)]):
            self._settle(positions[start:stop])

    def complete_untimed(self, times: Times) -> None:
        """No time ties such a row to the line that was cut, so its note names that one."""
        history = self._history
        stubs = {
            (history.trait(at).stream, history.sequence(at)): at
            for at in history.unended
            if history.time(at) is None
        }
        for later, sending in history.sendings if stubs else ():
            stub = stubs.pop((sending.stream, sending.note.completes), None)  # type: ignore[arg-type]
            if stub is None or not stub < later < len(history) or history.time(later) is not None:
                continue
            both = np.array([stub, later])
            if history.is_doubted(both).any() or history.trait(later).stream != sending.stream:
                continue
            if self._replay(both)["kind"][1] == _KINDS.index("completes"):
                history.standing[stub] = Standing.CUT
                self.rulings.tally.counts["completed"] += 1
                is_counted = times.low > times.high or times.mask(history.when(both))[0]
                self.rulings.superseded += int(is_counted)

    def _settle(self, positions: Array) -> None:
        history = self._history
        starts = timeline.starts(history.times[positions])
        sizes = np.diff(starts, append=len(positions))
        firsts = np.repeat(starts, sizes)
        patterns = np.add.reduceat(self._patterns(positions, firsts), starts)
        distinct, examples, which = np.unique(patterns, return_index=True, return_inverse=True)
        if len(self._known) > _MAX_PATTERNS:
            self._known.clear()
        for example in np.sort(examples).tolist():
            if (pattern := int(patterns[example])) not in self._known:
                self._known[pattern] = self._replay(positions[starts[example] :][: sizes[example]])
        table = np.concatenate([self._known[pattern] for pattern in distinct.tolist()])
        places = np.repeat((sizes[examples].cumsum() - sizes[examples])[which], sizes)
        outcomes = table[places + np.arange(len(positions)) - firsts]
        history.standing[positions] = outcomes["standing"]
        self.rulings.superseded += int(np.isin(outcomes["standing"], SUPERSEDED).sum())
        earlier = positions[firsts + outcomes["earlier"]]
        for code, kind in enumerate(_KINDS):
            some = (outcomes["kind"] == code) & history.is_kin(positions)
            if code and some.any():
                self._report(kind, positions[some], earlier[some])

    def _patterns(self, positions: Array, firsts: Array) -> Array:
        """For each row: its marks, and which row of its time is the first to share each part."""
        history, parcels = self._history, self._history.parcel_at(positions)
        parts: dict[Hashable, Array] = {1: self._sendings[parcels], 2: self._sources[parcels]}
        parts = {name: items + np.uint64(1) for name, items in parts.items()}
        for some, block, rows in history.gather(positions):
            for name, digests in _digests(block):
                if name not in parts:
                    parts[name] = np.zeros(len(positions), np.uint64)
                parts[name][some] = digests[rows]
        stubs = np.where(np.isin(positions, history.unended), positions + 1, 0)
        at_ends = history.times[positions] == self._ends[parcels].T
        found = np.zeros(len(positions), np.uint64)
        ranks = np.arange(len(positions)) - firsts
        for items in (ranks, self._marks[parcels], self._texts(positions), *at_ends, stubs):
            found = _mixed(found + np.uint64(1), items)
        for name, items in parts.items():
            keys = _mixed(items, np.zeros(1)) + weighted(firsts)
            _, first, which = np.unique(keys, return_index=True, return_inverse=True)
            alike = _mixed((first[which] - firsts).astype(np.uint64) + salt(name), ranks)
            found += np.where(items == 0, np.uint64(0), _mixed(alike, ranks))
        return _mixed(_mixed(found, ranks), ranks)

    def _replay(self, positions: Array) -> Array:
        history = self._history
        parcels = [history.parcels[at] for at in history.parcel_at(positions)]
        rows = [
            Said.of(history.row(at), parcel.note, rank, at in history.unended, bool(text))
            for rank, (at, parcel, text) in enumerate(
                zip(positions.tolist(), parcels, self._texts(positions), strict=True)
            )
        ]
        names = self._sendings[history.parcel_at(positions)].tolist()
        sendings = []
        for _, group in groupby(rows, lambda said: names[said.ref]):
            parcel = parcels[(some := [*group])[0].ref]
            sendings.append((parcel.note if _is_marked(parcel) else Note(how="again"), some))
        outcomes = np.zeros(len(rows), _OUTCOME)
        for ruling in moments.replay(sendings):
            if ruling.earlier:
                _record(outcomes, ruling, parcels, rows)
        return outcomes

    def _report(self, kind: str, positions: Array, earlier: Array) -> None:
        history, tally = self._history, self.rulings.tally
        if kind == "respelt":
            self.rulings.respelt.append((positions, earlier))
            return
        if kind == "completes":
            tally.counts["completed"] += len(positions)
            return
        kind = "corrected" if kind == "corrects" else kind
        for done, (later, first) in enumerate(zip(positions, earlier, strict=True)):
            if tally.full:
                tally.omit(kind, len(positions) - done)
                return
            reason = cells.replaced(history.row(first), history.row(later))
            if note := kind == "corrected" and history.parcels[history.parcel_at(later)].note:
                reason += f", because {cells.quoted(note.correction)}"
            place = history.trait(later).stream.hex(), history.sequence(later)
            time = format_time(history.time(later))
            tally.add(Finding(kind, reason, 1, None, None, self._device, *place, time))


def _record(outcomes: Array, ruling: Ruling, parcels: list[Parcel], rows: list[Said]) -> None:
    later, kind, earlier = ruling
    assert earlier and earlier.row and later.row
    new, old, standing = parcels[later.ref], parcels[earlier.ref], outcomes["standing"]
    marked = _is_marked(new)
    if not marked and kind != "doubled" and _is_one_file(old, new, later.row.time_ns):
        return
    if kind in ("repeat", "doubled"):
        fuller = later.text and not earlier.text
        spare = _LATER[kind] if marked and not fuller else Standing.SPARE
        standing[(earlier if fuller else later).ref] = spare
        digits = [{n: str(v) for n, v in each.row.values.items()} for each in (earlier, later)]  # type: ignore[union-attr]
        if not fuller and any(digits[0].get(name) != digits[1].get(name) for name in later.cells):
            outcomes[later.ref] = Standing.SPARE, _KINDS.index("respelt"), earlier.ref
        return
    if kind in _KINDS:
        outcomes[later.ref] = _LATER.get(kind, Standing.STANDS), _KINDS.index(kind), earlier.ref
    if kind in _EARLIER:
        standing[earlier.ref] = _EARLIER[kind] if marked else Standing.SPARE
    # A row that joins the channels of two files takes the place of a row of each.
    taken = [earlier]
    for other in rows[: later.ref] if kind == "widens" else ():
        within = other.cells and other.cells.items() < later.cells.items()
        if within and not standing[other.ref] and all(_are_apart(other, each) for each in taken):
            standing[other.ref] = standing[earlier.ref]
            taken.append(other)


def _are_apart(one: Said, other: Said) -> bool:
    return not (one.cells.keys() <= other.cells.keys() or other.cells.keys() <= one.cells.keys())


def _is_one_file(earlier: Parcel, later: Parcel, time_ns: int | None) -> bool:
    """A long table's time may be split between two batches, or where one sending of a file ends."""
    if _is_marked(earlier):
        return False
    if earlier.note and later.note and earlier.note.until_ns == later.note.since_ns == time_ns:
        return earlier.note.since_ns != time_ns != later.note.until_ns
    ends_here = not earlier.note or earlier.note.until_ns in (None, time_ns)
    return ends_here and _source(earlier) == _source(later)


def judge(history: History, device: str, times: Times) -> Rulings:
    """Sets `history.standing` for the rows of these times."""
    if len(history.parcels) < 2:
        return Rulings()
    found = _Judge(history, device)
    found.complete_untimed(times)
    for positions in history.timeline.rows(times):
        found.add(positions)
    return found.rulings
