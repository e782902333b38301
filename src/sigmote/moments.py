"""What one time of one device holds, and what further rows do to it.

`send` and `audit` both decide by this module. See "What a time holds" in
docs/reference/formats/batch.md.
"""

import hashlib
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from sigmote.notes import Note
from sigmote.rows import Row

Kind = Literal["new", "beside", "repeat", "doubled", "widens", "completes", "corrects", "conflict"]
Cell = tuple[Hashable, Hashable]
"""Its value and its words, or digests of them. None for what it lacks."""

ATTACHMENT = ""
"""An attachment counts as the value of a cell, under this name that no channel has."""
REPLACING = ("widens", "completes", "corrects")
_MAX_TRIED = 64
"""So many rows of a time are tried as a row's partner, which keeps a crowded time linear."""


class Stub(NamedTuple):
    """Where a line without an end stopped. It tells whether a row extends that line."""

    channel: str
    size: int
    digest: str
    salt: str = ""

    @classmethod
    def of(cls, row: Row, channel: str, salt: str = "") -> "Stub | None":
        """None unless the row can have stopped in that channel."""
        names = list(row.values)
        if channel not in names or any(_spelt(row, n) for n in names[names.index(channel) + 1 :]):
            return None
        spelling = _spelt(row, channel)
        return cls(channel, len(spelling), _digest(salt, spelling), salt)

    def leads_to(self, row: Row) -> bool:
        whole = _spelt(row, self.channel)
        # "-0" was read as 0.
        unsigned = whole[1:] if whole.startswith("-0") else whole
        starts = whole[: self.size], unsigned[: self.size].rstrip("123456789")
        return self.digest in (_digest(self.salt, start) for start in starts)


def _spelt(row: Row, channel: str) -> str:
    value = row.values.get(channel)
    number = "" if value is None else f"{value:f}"
    return (row.text.get(channel) or number).replace(",", ".")


def _digest(salt: str, text: str) -> str:
    return hashlib.sha256(f"{salt}{text!a}".encode()).hexdigest()[:16]


@dataclass(eq=False, slots=True)
class Said:
    """One row, as far as its sender signed it."""

    cells: Mapping[str, Cell]
    """Those that are not empty."""
    text: bool = True
    """False if its words were left out, so that they may have been anything."""
    ignored: Sequence[str] = ()
    stub: Stub | None = None
    row: Row | None = None
    """Only a row that is known in full can complete another."""
    ref: Any = None
    """The caller's."""
    stands: bool = True
    """False once another row has taken its place."""

    @classmethod
    def of(
        cls, row: Row, note: Note | None, ref: Any = None, unended: bool = False, text: bool = True
    ) -> "Said":
        """`unended` says that this is the row of which the note's `unended` would speak."""
        cells: dict[str, Cell] = {ATTACHMENT: (row.attachment, None)} if row.attachment else {}
        for name, value in row.values.items():
            if value is not None or name in row.text:
                words = row.text.get(name), row.units.get(name)
                cells[name] = value, words if any(words) else None
        note = note or Note()
        stub = Stub.of(row, note.unended) if unended and note.unended else None
        return cls(cells, text and note.text, note.ignored, stub, row, ref)


class Ruling(NamedTuple):
    said: Said
    kind: Kind
    earlier: Said | None = None
    """The row that it repeats, replaces or contradicts."""


class _Likeness(NamedTuple):
    equal: int
    unequal: list[str]
    gained: int
    """Cells that only the later row has."""
    lacking: int


def _liken(earlier: Said, later: Said) -> _Likeness:
    words = earlier.text and later.text
    old, new = (
        {
            name: cell if words else cell[0]
            for name, cell in one.cells.items()
            if (words or cell[0] is not None) and (name in other.cells or name not in other.ignored)
        }
        for one, other in ((earlier, later), (later, earlier))
    )
    shared = [name for name in new if name in old]
    unequal = [name for name in shared if old[name] != new[name]]
    return _Likeness(
        len(shared) - len(unequal), unequal, len(new) - len(shared), len(old) - len(shared)
    )


def differing(earlier: Said, later: Said) -> list[str]:
    """The channels in which the two contradict each other."""
    return _liken(earlier, later).unequal


def _repeats(earlier: Said, later: Said) -> bool:
    like = _liken(earlier, later)
    return not (like.unequal or like.gained) and bool(like.equal or not like.lacking)


def _completes(earlier: Said, later: Said) -> bool:
    if not (earlier.stub and later.row and earlier.stub.leads_to(later.row)):
        return False
    like = _liken(earlier, later)
    return not like.lacking and like.unequal in ([], [earlier.stub.channel])


def _widens(earlier: Said, later: Said) -> bool:
    like = _liken(earlier, later)
    return bool(like.equal) and not (like.unequal or like.lacking)


def _apart(earlier: Said, later: Said, series: Sequence[str]) -> bool:
    """Whether the two are of different sensors, or attach different files."""
    return any(name == ATTACHMENT or name in series for name in differing(earlier, later))


def _near(
    rows: Iterable[Said], series: Sequence[str]
) -> Callable[[Said], Iterable[dict[Said, None]]]:
    """Finds the rows that may be of a row's series, as sets to take partners from."""

    def key(said: Said) -> Hashable:
        known = series and said.text and all(name in said.cells for name in series)
        return tuple(said.cells[name] for name in series) if known else None

    groups: dict[Hashable, dict[Said, None]] = defaultdict(dict)
    for said in rows:
        groups[key(said)][said] = None
    return lambda said: [groups[own], groups[None]] if (own := key(said)) else groups.values()


def _tried(groups: Iterable[dict[Said, None]]) -> Iterable[tuple[Said, dict[Said, None]]]:
    pairs = ((said, group) for group in groups for said in group)
    return [pair for _, pair in zip(range(_MAX_TRIED), pairs, strict=False)]


def judge(
    held: Sequence[Said], offered: Sequence[Said], series: Sequence[str] = ()
) -> list[Ruling]:
    """What each row of one input would do to a time that holds `held`. Nothing is changed.

    A held row answers for one offered row at most, so equal rows of one input are all kept.
    """
    found: dict[Said, Ruling] = {}
    standing = [said for said in held if said.stands]
    equals: dict[Hashable, deque[Said]] = defaultdict(deque)
    for earlier in standing:
        equals[frozenset(earlier.cells.items())].append(earlier)
    for said in offered:
        if same := equals.get(frozenset(said.cells.items())):
            found[said] = Ruling(said, "repeat", same.popleft())
    taken = {ruling.earlier for ruling in found.values()}
    free = _near((said for said in standing if said not in taken), series)
    tests: dict[Kind, Callable[[Said, Said], bool]] = {
        "repeat": _repeats,
        "completes": _completes,
        "widens": _widens,
    }
    for kind, test in tests.items():
        for said in (each for each in offered if each not in found):
            for earlier, group in _tried(free(said)):
                if test(earlier, said):
                    found[said] = Ruling(said, kind, earlier)
                    del group[earlier]
                    break
    every = _near(standing, series)
    for said in (each for each in offered if each not in found):
        rivals = [
            (like.equal, earlier, group)
            for earlier, group in _tried(free(said))
            if (like := _liken(earlier, said)).unequal and not _apart(earlier, said, series)
        ]
        if rivals:
            _, earlier, group = max(rivals, key=lambda rival: rival[0])
            found[said] = Ruling(said, "conflict", earlier)
            del group[earlier]
        else:
            touches = any(_touches(earlier, said, series) for earlier, _ in _tried(every(said)))
            found[said] = Ruling(said, "beside" if touches else "new")
    return [found[said] for said in offered]


def _touches(earlier: Said, later: Said, series: Sequence[str]) -> bool:
    like = _liken(earlier, later)
    shares = bool(like.equal or like.unequal) or not (like.gained or like.lacking)
    return shares and not _apart(earlier, later, series)


def replay(sendings: Iterable[tuple[Note | None, Sequence[Said]]]) -> list[Ruling]:
    """What became of each row of a time, from its sendings in the ledger's order. Sets `stands`.

    No mark of a note hides a row. One stops standing only for a row that is checked to hold all
    that it said, or for a correction, which an audit reports.
    """
    held: list[Said] = []
    rulings = []
    for note, rows in sendings:
        note = note or Note()
        for said, kind, earlier in judge(held, rows, note.series):
            kind = _as_marked(kind, note)
            if kind == "repeat":
                said.stands = False
            elif earlier and kind in REPLACING:
                earlier.stands = False
            rulings.append(Ruling(said, kind, None if kind == "beside" else earlier))
        held = [said for said in (*held, *rows) if said.stands]
    return rulings


def _as_marked(kind: Kind, note: Note) -> Kind:
    if kind == "new":
        return kind
    if note.how == "beside" or (kind == "repeat" and not note.how):
        return "beside"
    if kind == "repeat" and note.how == "again":
        return "doubled"
    return "corrects" if kind == "conflict" and note.how == "amend" and note.correction else kind
