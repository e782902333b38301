"""Stores the rows of an input that its device does not have yet. It needs no ledger.

memory = Memory(outbox)
Intake(memory, publisher).take(Whole(rows, spool))
outbox.sync()
"""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import compress, islice
from typing import Any

from sigmote import summaries
from sigmote.blocks import NO_TIME, Block, Buffer
from sigmote.delivery import bookmarks, note, timeless
from sigmote.delivery.inputs import Whole
from sigmote.delivery.memory import Heading, Memory
from sigmote.delivery.prints import span, take_rows
from sigmote.delivery.publishing import Publisher
from sigmote.delivery.sieve import AMENDS, CORRECTS, CUT, HELD, NEW, OwnRows, Sieve, Sifted, only
from sigmote.errors import InputError
from sigmote.moments import Stub
from sigmote.notes import MAX_MARK_BYTES, Note
from sigmote.outbox import OutboxFullError
from sigmote.rows import format_time

# An input of so many cells is stored in runs. A smaller one keeps a record, and a checksum, a row.
_PACK_CELLS = 100_000
_DAY_NS = 86_400 * 10**9
# Where the notes of inputs without times are kept.
_NO_PERIOD = (NO_TIME + 1, NO_TIME + 1)


class ConflictError(InputError):
    """A row has other values than the device has for its time."""


@dataclass(frozen=True)
class Wishes:
    again: bool = False
    correct: str | None = None
    """The reason why values replace earlier ones."""
    series: tuple[str, ...] = ()
    unattended: bool = False
    """A conflict stops no other row. It is left out, and listed in `Sieve.disputed`."""

    def __post_init__(self) -> None:
        if self.correct is not None and self.again:
            raise InputError("`correct=` and `again=True` exclude each other; leave one out")
        if self.correct is not None and not self.correct.strip():
            raise InputError(
                "`correct=` needs a reason, which is signed; say why the values change"
            )
        for name, mark in ("correct", self.correct), ("series", self.series):
            if len(json.dumps(mark, ensure_ascii=False).encode(errors="replace")) > MAX_MARK_BYTES:
                raise InputError(f"`{name}=` has over {MAX_MARK_BYTES} bytes; shorten it")


def note_fact(signed: Note) -> tuple[Heading, tuple[int, int]]:
    """How a memory keeps that a file's note has been signed."""
    digest = hashlib.sha256(signed.of_file().encode()).hexdigest()[:32]
    if signed.since_ns is None or signed.until_ns is None:
        return Heading(note=digest), _NO_PERIOD
    return Heading(note=digest), (signed.since_ns, signed.since_ns)


def record(
    memory: Memory, block: Block, heading: Heading, replaces: Buffer, unended: str | None
) -> None:
    """`unended` is as in a note, for the block's last row."""
    start, last = memory.outbox.next, len(block) - 1
    (row,) = block.slice(last) if unended else (None,)
    stub = Stub.of(row, unended, str(row.time_ns)) if row and unended else None
    memory.add(block.slice(0, last) if stub else block, heading, replaces, start)
    if stub:
        heading = replace(heading, stub=tuple(stub))
        memory.add(block.slice(last), heading, replaces and replaces[last:], start + last)


def _is_full() -> None:
    raise OutboxFullError("the outbox is full; deliver its rows with `delivery.send()`")


class Intake:
    """For one input. When the outbox is full it calls `make_room`, which frees rows or raises."""

    def __init__(
        self,
        memory: Memory,
        publisher: Publisher,
        wishes: Wishes | None = None,
        make_room: Callable[[], None] = _is_full,
        notify: Callable[[str], None] = lambda message: None,
    ) -> None:
        self.memory, self.outbox, self.publisher = memory, memory.outbox, publisher
        self.wishes, self._make_room, self._notify = wishes or Wishes(), make_room, notify
        self.rows = self.sent_before = self.corrected = self.held_back = 0
        self.stored: list[range] = []
        """The numbers that the input's rows have been given."""
        self._by_place: list[OwnRows] = []
        self._cut: int | None = None
        self._lost = self.outbox.lost
        self.sieve = self._new_sieve()

    def _new_sieve(self) -> Sieve:
        wishes, text = self.wishes, self.publisher.signs_text
        sieve = Sieve(self.memory, text, wishes.series, bool(wishes.correct))
        sieve.disputed = {} if wishes.unattended else None
        return sieve

    def own_rows(self) -> list[OwnRows]:
        """The outbox's rows that are the input's, whenever they were stored."""
        now = (OwnRows(each.start, self._lost, b"\1" * len(each)) for each in self.stored)
        return [*now, *self._by_place, *self.sieve.own_rows()]

    def take(self, whole: Whole, on_damage: Callable[[], object] = lambda: None) -> None:
        """Raises before it stores any row, if it refuses one. `on_damage` may mend the memory."""
        if not whole.count:
            self.held_back = int(bool(whole.file and whole.file.held_back))
            return
        self.check_series(list(whole.names))
        bookmark, damaged = bookmarks.find(self.memory, whole), self.memory.damaged
        plan = self._pair(whole)
        if self.memory.damaged > damaged:
            on_damage()
            self.sieve = self._new_sieve()
            plan = self._pair(whole)
        mark = self._pass_by_place(whole, plan, bookmark)
        if not self.wishes.again:
            self._judge(whole, plan)
        if whole.file:
            self.sieve.end_lines(but=None if whole.unended is None else whole.last_time)
        self.count(plan)
        signed = self._note(whole, plan)
        if any(each.fates.count(HELD) < len(each.fates) for each in plan):
            blocks = zip(whole.blocks(), plan, strict=True)
            fresh = (block for block, each in blocks if each.fates.count(HELD) < len(block))
            self.publisher.announce(fresh if whole.has_words else (), whole.note)
        elif self.sieve.disputed:
            return  # Nothing is signed for a file that has only been edited.
        elif signed and not (self.has_signed(signed) or bookmark.has_note(whole, signed)):
            self.publisher.announce([], whole.note)
            self.sign_alone(signed)
        for fate in (AMENDS, CORRECTS, NEW):
            self.store(self._blocks(whole), plan, fate, signed, whole.unended, mark)
        if not signed and whole.period:
            self.know_ends(self.period_note(*whole.period, whole.digits))

    def _blocks(self, whole: Whole) -> Iterator[Block]:
        return map(self.publisher.block, whole.blocks())

    def check_series(self, names: Sequence[str]) -> None:
        if unknown := [name for name in self.wishes.series if name not in names]:
            known = ", ".join(f'"{name}"' for name in names[:20])
            raise InputError(
                f'`series=` names "{unknown[0]}", which is no channel; choose of {known}'
            )
        if self.wishes.series and not self.publisher.signs_text:
            raise InputError(
                "`series=` needs the text that this device leaves out; give `text=True`"
            )

    def _meets(self, whole: Whole, margin: int = 0) -> bool:
        """Whether the memory may have rows of its period."""
        runs = (
            self.memory.during(whole.period[0] - margin, whole.period[1] + margin)
            if whole.period
            else ()
        )
        return any(run.pieces or run.shut for run in runs)

    def _pair(self, whole: Whole) -> list[Sifted]:
        if self.wishes.again or not self._meets(whole, _DAY_NS if whole.file else 0):
            return [Sifted(bytearray(size)) for size in whole.sizes]
        plan = [self.sieve.pair(block) for block in self._blocks(whole)]
        if whole.file and whole.period and any(NEW in each.fates for each in plan):
            since, until = whole.period
            if self.sieve.has_bare(since - _DAY_NS, until + _DAY_NS):
                self._pair_as_released(whole, plan)
        return plan

    def _pair_as_released(self, whole: Whole, plan: list[Sifted]) -> None:
        """Version 0.1.0 read some times, names and cells in another way."""
        assert whole.file
        last = max(block.lines[-1] for block in whole.blocks())
        held = bytearray(last + 1)
        with suppress(InputError):
            for block in whole.file.as_released().blocks():
                found = self.sieve.pair(block, bare=True).fates
                for line in compress(block.lines, found):
                    held[min(line, last)] |= line <= last
        for block, each in zip(whole.blocks(), plan, strict=True) if 1 in held else ():
            each.fates[:] = map(max, each.fates, map(held.__getitem__, block.lines))

    def _pass_by_place(
        self, whole: Whole, plan: list[Sifted], bookmark: bookmarks.Found
    ) -> timeless.Mark | None:
        """Passes over the rows that are known by their file, and not by their time."""
        again, mark, by_mark = self.wishes.again, None, 0
        if again or whole.timeless:
            mark, runs, other, self._cut = timeless.recall(
                self.memory, whole, self.publisher.signs_text, again
            )
            self._by_place = [OwnRows(r.start, r.heading.lost, timeless.counted(r)) for r in runs]
            by_mark = mark.before
            if other:
                self._notify(
                    f"{by_mark:,} rows have no time, and were sent in a file of another name that "
                    "is the same up to there; `again=True` sends them as new rows."
                )
        leading = 0 if again else bookmark.rows
        if bookmark.changed and not again and plan[0].fates[0] == NEW:
            raise InputError(
                "the file starts like one that an earlier version sent, but is shorter or has "
                "changed, and the ledger's rows cannot be read to compare; give `rpc=` or "
                "`decrypt_with=`, or send all of it as new rows with `again=True`"
            )
        if mark and leading:
            mark = replace(mark, before=max(mark.before, whole.without_time(leading)))
        for block, each in (
            zip(self._blocks(whole), plan, strict=True) if leading or by_mark else ()
        ):
            counted = (at for at, time in enumerate(block.times) if again or time == NO_TIME)
            for at in islice(counted, by_mark):
                each.fates[at], by_mark = HELD, by_mark - 1
            if first := min(leading, len(block)):
                # From now on these too are known by their times, in whatever file they come.
                unknown = take_rows(block.slice(0, first), only(NEW, each.fates[:first]))
                if (since := span(unknown.times))[0] <= since[1]:
                    heading = Heading(bookmark.text, whole.ignored)
                    self.memory.add(unknown if bookmark.text else unknown.without_text(), heading)
                each.fates[:first], leading = bytes([HELD]) * first, leading - first
        return mark

    def _judge(self, whole: Whole, plan: list[Sifted]) -> None:
        if not (any(NEW in each.fates for each in plan) and self._meets(whole)):
            return
        self.sieve.opening = whole.period[0] if whole.period else None
        for block, each in zip(self._blocks(whole), plan, strict=True):
            self.sieve.judge(block, each, whole.unended if each is plan[-1] else None)
            self.check(block, each, whole.file.name if whole.file else "")
        for block, each in zip(whole.blocks(), plan, strict=True) if self.sieve.restated else ():
            self.sieve.restate(block, each)

    def check(self, block: Block, sifted: Sifted, name: str) -> None:
        """Refuses the block's first conflict, and names a row that is held back."""

        def where(row: int) -> str:
            line = f"line {block.lines[row]}" if block.lines is not None else ""
            return ", ".join(
                filter(None, (name, line, f"the row of {format_time(block.times[row])}"))
            )

        if CUT in sifted.fates:
            self._notify(
                f"{where(len(block) - 1)}: it has no line end and its last cell is not the one "
                "that was sent, so it may be cut and is held back."
            )
        if sifted.conflicts and not self.wishes.correct:
            row = min(sifted.conflicts)
            names = ", ".join(f'"{each}"' for each in sifted.conflicts[row])
            raise ConflictError(
                f"{where(row)}: it is in conflict with a row that this device has sent for that "
                f"time, in {names}",
                "if they are of different sensors, name the column that tells them apart with "
                "`series=`; if the clocks went back, give `timezone=`; to replace the earlier "
                "values, give the reason with `correct=`; `again=True` sends every row regardless",
            )

    def count(self, plan: Iterable[Sifted]) -> None:
        for each in plan:
            cut = each.fates.count(CUT)
            restated = sum(map(each.fates.count, (AMENDS, CORRECTS))) - len(each.replaces)
            self.rows += len(each.fates) - cut
            self.held_back += cut
            self.sent_before += each.fates.count(HELD) + restated
            self.corrected += len(each.conflicts)
            each.fates[:] = each.fates.replace(bytes([CUT]), bytes([HELD]))

    def _note(self, whole: Whole, plan: list[Sifted]) -> Note | None:
        """A list needs one only to say what its rows cannot."""
        self.held_back += bool(whole.file and whole.file.held_back)
        series = self.wishes.series
        marks: dict[str, Any] = {"digits": whole.digits, "series": series}
        marks["sensors"] = summaries.sensors(whole.blocks, series)
        if whole.note:
            names = (
                name for name, plain in whole.names.items() if plain or self.publisher.signs_text
            )
            signed = replace(whole.note, channels=tuple(sorted(names)), **marks)
            return self.publisher.note(replace(signed, held_back=bool(self.held_back)))
        plain = all(each.fates.count(NEW) == len(each.fates) and not each.beside for each in plan)
        # Without a note, two equal rows would look like one that was sent twice.
        if self.wishes.again or series or (whole.period and (not plain or whole.shares_times())):
            return replace(self.period_note(*whole.period or (None, None)), **marks)
        return None

    def period_note(self, since: int | None, until: int | None, digits: str = "") -> Note:
        return Note(since, until, text=self.publisher.signs_text, digits=digits)

    def has_signed(self, signed: Note) -> bool:
        # Earlier versions named no channels or digits.
        facts = map(note_fact, (signed, replace(signed, channels=(), digits="")))
        return any(self.memory.has_note(heading.note, period) for heading, period in facts)

    def know_ends(self, ends: Note) -> None:
        """All rows of an input without a period went, so they show its ends themselves."""
        heading, period = note_fact(ends)
        last = range(self.outbox.next)[-1:]
        self.memory.add_fact(self.memory.own(heading), period, last)

    def _know(self, signed: Note) -> None:
        heading, period = note_fact(signed)
        first = range(self.outbox.next, self.outbox.next + 1)
        self.memory.add_fact(self.memory.own(heading), period, first)

    def sign_alone(self, signed: Note) -> None:
        """One that is marked already is a live input's. Any other is for no rows."""
        self._know(signed)
        number = range(self.outbox.next, self.outbox.next + 1)
        self.memory.add_fact(self.memory.own(Heading()), numbers=number)
        self._stage(Block(b"", note=signed if signed.how else replace(signed, rows=0)), False)
        self.outbox.sync()
        note.count_lone(self.outbox)

    def marked(self, signed: Note, fate: int, beside: bool) -> Note:
        how = "again" if self.wishes.again else "beside" if beside else "new"
        return replace(
            signed,
            how=how if fate == NEW else "amend",
            correction=self.wishes.correct or "" if fate == CORRECTS else "",
            series=self.wishes.series,
        )

    def store(
        self,
        blocks: Iterable[Block],
        plan: list[Sifted],
        fate: int,
        signed: Note | None,
        unended: str | None = None,
        mark: timeless.Mark | None = None,
    ) -> None:
        """The rows that have this fate, as one sending."""
        if not (rows := sum(each.fates.count(fate) for each in plan)):
            return
        unended = unended if plan[-1].fates[-1] == fate else None
        file = timeless.heading_of(mark, self.outbox.next + rows) if fate == NEW else None
        if signed:
            self._know(signed)
            signed = self.marked(signed, fate, any(each.beside for each in plan))
            cut = self._cut if fate == NEW else None
            signed = replace(signed, rows=rows, unended=unended, completes=cut)
        heading = Heading(self.publisher.signs_text, signed.ignored if signed else (), file=file)
        for block, each in zip(blocks, plan, strict=True):
            if fate in each.fates:
                part = replace(take_rows(block, only(fate, each.fates)), note=signed)
                last = unended if each is plan[-1] else None
                self.add(part, heading, rows, each.replaced_by(fate), last)
                signed = None

    def add(
        self,
        block: Block,
        heading: Heading,
        total: int,
        replaces: Buffer = None,
        unended: str | None = None,
    ) -> None:
        """Records and stages the rows. `total` is the size of the input, as far as it is known."""
        start = self.outbox.next
        try:
            record(self.memory, block, self.memory.own(heading), replaces, unended)
            self._stage(block, len(block) > 1 and total * len(block.columns) >= _PACK_CELLS)
        finally:
            first = (
                self.stored.pop().start if self.stored and self.stored[-1].stop == start else start
            )
            self.stored.append(range(first, self.outbox.next))

    def _stage(self, block: Block, pack: bool) -> None:
        outbox = self.outbox
        try:
            while True:
                start = outbox.next
                try:
                    return outbox.stage_block(block, pack)
                except OutboxFullError:
                    block = block.slice(outbox.next - start)
                self._make_room()
        except BaseException:
            self.memory.settle()
            raise
