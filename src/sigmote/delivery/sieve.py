"""Holds the rows of one input against an outbox's memory. `sigmote.moments` has the rules."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import NamedTuple

from sigmote import moments
from sigmote.blocks import Block
from sigmote.delivery import locks
from sigmote.delivery.memory import ITSELF, Heading, Memory, Run, place
from sigmote.delivery.prints import Index, Prints, span
from sigmote.moments import Ruling, Said, Stub

NEW, HELD, AMENDS, CORRECTS, CUT = range(5)
"""What becomes of a row. The last is for one from a line without an end that seems to be the start
of a row that is held."""
_PAIRED, _REPLACED = 1, 2


def only(fate: int, fates: bytes | bytearray) -> bytes:
    """1 for each row with that fate."""
    return bytes(fates).translate((bytes(fate) + b"\1").ljust(256, b"\0"))


class OwnRows(NamedTuple):
    """Some of an outbox's rows."""

    start: int
    lost: int
    """`Outbox.lost` when they were stored."""
    marks: bytes
    """For each number from `start` on, 1 if it is one of them."""

    def has(self, number: int) -> bool:
        return 0 <= number - self.start < len(self.marks) and bool(self.marks[number - self.start])


@dataclass
class Sifted:
    """Of one block."""

    fates: bytearray
    replaces: dict[int, int] = field(default_factory=dict)
    """For each row that amends or corrects, the id of the one that it replaces."""
    conflicts: dict[int, list[str]] = field(default_factory=dict)
    """For each row that corrects, in which channels."""
    beside: bool = False

    def replaced_by(self, fate: int) -> memoryview | None:
        if fate not in (AMENDS, CORRECTS):
            return None
        rows = compress(range(len(self.fates)), only(fate, self.fates))
        return memoryview(array("Q", (self.replaces.get(row, ITSELF) for row in rows)))


class Sieve:
    """Rows that are recorded after it was made do not count. So it never holds the rows of one
    input against each other. Call `pair` on every block before `judge` on any."""

    def __init__(
        self,
        memory: Memory,
        text: bool,
        series: Sequence[str] = (),
        correcting: bool = False,
    ) -> None:
        self._memory, self._text, self._series = memory, text, series
        self._correcting = correcting
        self.disputed: dict[int, list[str]] | None = None
        """If it is given one, it leaves conflicts out, and lists there their times and channels."""
        self.opening: int | None = None
        """With that, the input's first time. If the device has no later row, a log was rotated amid
        the rows of that time, which are then no conflict."""
        self._horizon, self._until = memory.begin(), memory.until
        self._marks: dict[int, bytearray] = {}
        self._amending: set[int] = set()
        self._ended: set[int] = set()
        self._stubs: dict[int, int] = {}
        self._own: dict[int, tuple[int, int]] = {}
        self.restated: dict[int, int] = {}
        """Times whose held rows must be sent again for an audit to pair the others rightly, and
        with which fate."""

    def _runs(self, block: Block) -> Iterator[Run]:
        since, until, _ = span(block.times)
        if since > self._until:
            return
        for run in self._memory.during(since, until, amending=True):
            if run.id < self._horizon and run.id not in self._amending:
                self._amending.add(run.id)
                self._ended.add(run.heading.ended)
                for name, row in map(place, run.replaced):
                    marks = self._marks.setdefault(name, bytearray())
                    marks += bytes(max(0, row + 1 - len(marks)))
                    marks[row] = _REPLACED
        for run in self._memory.during(since, until):
            if run.shut:
                raise locks.refusal(self._memory.outbox.path, "the rows of this period")
            if run.id < self._horizon and run.pieces:
                yield run

    def marks(self, run: Run) -> bytearray:
        """For each of its rows, 0 until one of the input has been found to be the same."""
        marks = self._marks.setdefault(run.id, bytearray())
        if lacking := len(run.prints) - len(marks):
            marks += bytes(lacking)
        if run.heading.stub:
            self._stubs[run.id] = run.since
        if run.heading.stream:
            self._own[run.id] = run.start, run.heading.lost
        return marks

    def own_rows(self) -> Iterator[OwnRows]:
        """Those that the input has been found to have."""
        for name, (start, lost) in self._own.items():
            if _PAIRED in (marks := self._marks[name]):
                yield OwnRows(start, lost, only(_PAIRED, marks))

    def end_lines(self, but: int | None) -> None:
        """Lines that were sent without an end and have come again, other than at that time, were
        whole. No longer one may complete them from now on."""
        for name, time in self._stubs.items():
            if self._marks[name][0] == _PAIRED and time != but and name not in self._ended:
                self._memory.add_fact(Heading(ended=name), (time, time))

    def pair(self, block: Block, bare: bool = False) -> Sifted:
        """Finds the rows that are held just as they are. With `bare`, among bare ones only."""
        fates, ours = bytearray(len(block)), None
        indexes: dict[tuple[frozenset[str], bool], Index] = {}
        for run in self._runs(block):
            ours, theirs = ours or Prints.of(block), run.prints
            if bare > run.heading.bare or _are_apart(ours, theirs):
                continue
            names = ours.names - (set(run.heading.ignored) - theirs.names)
            view = names, self._text and run.heading.text
            if view not in indexes:
                indexes[view] = Index(block.times, ours.keys(*view), fates)
            indexes[view].pair(theirs.times, theirs.keys(*view), self.marks(run))
            if NEW not in fates:
                break
        return Sifted(fates)

    def has_bare(self, since: int, until: int) -> bool:
        """Whether bare rows of about that period are left over."""
        runs = self._memory.during(since, until)
        return any(run.heading.bare and run.pieces and 0 in self.marks(run) for run in runs)

    def in_doubt(self, block: Block, sifted: Sifted) -> bool:
        """Whether a row that has no pair is of a time that holds others."""
        return bool(self._held(block, sifted))

    def _held(self, block: Block, sifted: Sifted) -> dict[int, list[Said]]:
        found: dict[int, list[Said]] = defaultdict(list)
        times = ours = None
        for run in self._runs(block) if NEW in sifted.fates else ():
            ours, theirs, heading = ours or Prints.of(block), run.prints, run.heading
            if _are_apart(ours, theirs):
                continue
            times = times or Index(block.times, block.times, bytearray(sifted.fates))
            if 1 not in (met := times.meet(theirs.times)):
                continue
            is_open = heading.stub and run.id not in self._ended
            marks, stub = self.marks(run), Stub(*heading.stub) if is_open else None
            for row in compress(range(len(met)), met):
                said = Said(theirs.cells(row), heading.text, heading.ignored, stub)
                said.ref, said.stands = run.id + row, marks[row] != _REPLACED
                found[theirs.times[row]].append(said)
        return found

    def judge(self, block: Block, sifted: Sifted, unended: str | None = None) -> None:
        """Decides on the rows that have no pair. `unended` is as in a note, for the last row."""
        if not (held := self._held(block, sifted)):
            return
        ours = Prints.of(block)
        offered: dict[int, list[Said]] = defaultdict(list)
        for row in compress(range(len(block)), only(NEW, sifted.fates)):
            if others := held.get(block.times[row]):
                said = Said(ours.cells(row), self._text, ref=row)
                if any(each.stub for each in others):
                    (said.row,) = block.slice(row, row + 1)
                offered[block.times[row]].append(said)
        for time, rows in offered.items():
            amending = []
            for ruling in self._rulings(held[time], rows):
                said, kind, earlier = ruling
                sifted.beside |= kind == "beside"
                if not earlier:
                    sifted.fates[said.ref] = HELD if kind == "repeat" else NEW
                    continue
                differing = moments.differing(earlier, said) if kind == "conflict" else []
                if unended and said.ref == len(block) - 1 and differing == [unended]:
                    sifted.fates[said.ref] = CUT
                    continue
                if differing and self.disputed is not None:
                    if time == self.opening == self._until:
                        sifted.beside = True
                    else:
                        sifted.fates[said.ref], self.disputed[time] = HELD, differing
                    continue
                name, row = place(earlier.ref)
                self._marks[name][row] = _PAIRED if kind == "repeat" else _REPLACED
                sifted.fates[said.ref] = HELD if kind == "repeat" else AMENDS
                if kind != "repeat":
                    amending.append(ruling)
                    sifted.replaces[said.ref] = earlier.ref
                if differing:
                    sifted.conflicts[said.ref] = differing
            self._keep_together(time, held[time], amending, sifted)

    def _rulings(self, held: list[Said], offered: list[Said]) -> list[Ruling]:
        # A held row that has its pair is offered again, so that it answers for no other.
        paired = [replace(each) for each in held if self._is_paired(each)]
        rulings = moments.judge(held, [*paired, *offered], self._series)[len(paired) :]
        # Values that were corrected since have been sent too, unless they are to hold again.
        former = [replace(each, stands=True) for each in held if not each.stands]
        if not former or self._correcting:
            return rulings
        rest = [ruling.said for ruling in rulings if ruling.kind != "repeat"]
        had = {r.said for r in moments.judge(former, rest, self._series) if r.kind == "repeat"}
        return [Ruling(r.said, "repeat") if r.said in had else r for r in rulings]

    def _is_paired(self, said: Said) -> bool:
        name, row = place(said.ref)
        return self._marks[name][row] == _PAIRED

    def _keep_together(
        self, time: int, held: list[Said], amending: list[Ruling], sifted: Sifted
    ) -> None:
        """An audit sees only the rows that are sent, and must pair them as was done here."""
        rows = [ruling.said for ruling in amending]
        fate = CORRECTS if any(said.ref in sifted.conflicts for said in rows) else AMENDS
        for said in rows:
            sifted.fates[said.ref] = fate
        if rows and len(held) > 1 and moments.judge(held, rows, self._series) != amending:
            self.restated[time] = fate

    def restate(self, block: Block, sifted: Sifted) -> None:
        """Call it once every block is judged."""
        times: Iterable[int] = block.times if self.restated else ()
        for row, time in enumerate(times):
            if sifted.fates[row] == HELD and time not in (self.disputed or ()):
                sifted.fates[row] = self.restated.get(time, HELD)


def _are_apart(ours: Prints, theirs: Prints) -> bool:
    return bool(ours.names and theirs.names) and ours.names.isdisjoint(theirs.names)
