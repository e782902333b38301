"""Stores the rows of an input that comes as it is measured, and cannot be read twice."""

from dataclasses import replace

from sigmote.blocks import Block
from sigmote.delivery.inputs import joined
from sigmote.delivery.intake import Intake
from sigmote.delivery.memory import Heading
from sigmote.delivery.prints import span, take_rows
from sigmote.delivery.sieve import AMENDS, CORRECTS, NEW, Sifted, only
from sigmote.notes import Note
from sigmote.summaries import Digits


class Live:
    def __init__(self, intake: Intake, name: str = "") -> None:
        self._intake, self._name = intake, name
        self._waiting: list[tuple[Block, Sifted, str | None]] = []
        """Rows of one time that holds others. What they are depends on those still to come."""
        self._note: Note | None = None
        """What the input says of itself, without any news."""
        self._news: Note | None = None
        """The same with its lines and marks, until that has been signed."""
        self._first = intake.period_note(None, None)
        self._in_force: Note | None = None
        self._beside, self._digits = False, Digits()
        self._since, self._until, _ = span(b"")

    def take(self, arrival: Block) -> None:
        """Its note may have news, and may say that its last row is from a line without an end."""
        intake, unended = self._intake, arrival.note.unended if arrival.note else None
        intake.publisher.announce([arrival], arrival.note)
        block = intake.publisher.block(arrival)
        if block.note:
            signed = replace(block.note, unended=None)
            self._first = self._first if self._note else signed
            self._note = replace(signed, above=(), below=(), skipped=0, skipped_lines=())
            self._news = joined([self._news, signed]) if self._news else signed
        if not len(block):
            return
        if not intake.rows:
            intake.check_series(arrival.names)
        self._digits.add(block)
        since, until, _ = span(block.times)
        self._since, self._until = min(self._since, since), max(self._until, until)
        again = intake.wishes.again
        sifted = Sifted(bytearray(len(block))) if again else intake.sieve.pair(block)
        last, tail = block.times[-1], len(block) - 1
        while tail and block.times[tail - 1] == last:
            tail -= 1
        if self._waiting and (tail or self._waiting[0][0].times[0] != last):
            self._decide_waiting()
        ending = block.slice(tail), Sifted(sifted.fates[tail:]), unended
        if again or not (self._waiting or intake.sieve.in_doubt(*ending[:2])):
            self._decide([(block, sifted, unended)])
            return
        if tail:
            self._decide([(block.slice(0, tail), Sifted(sifted.fates[:tail]), None)])
        self._waiting.append(ending)

    def _decide_waiting(self) -> None:
        waiting, self._waiting = self._waiting, []
        self._decide(waiting)

    def _decide(self, pieces: list[tuple[Block, Sifted, str | None]]) -> None:
        intake = self._intake
        for block, sifted, unended in () if intake.wishes.again else pieces:
            intake.sieve.judge(block, sifted, unended)
            if sifted.conflicts and not intake.wishes.correct and (first := min(sifted.conflicts)):
                self._store(
                    [block.slice(0, first)], [Sifted(sifted.fates[:first], {}, {}, True)], NEW
                )
            intake.check(block, sifted, self._name)
        for block, sifted, _ in pieces:
            intake.sieve.restate(block, sifted)
        blocks, plan = [each[0] for each in pieces], [each[1] for each in pieces]
        intake.count(plan)
        for fate in (AMENDS, CORRECTS, NEW):
            self._store(blocks, plan, fate, pieces[-1][2])

    def _store(
        self, blocks: list[Block], plan: list[Sifted], fate: int, unended: str | None = None
    ) -> None:
        intake = self._intake
        if not any(fate in each.fates for each in plan):
            return
        # Rows under a later note may share a time with those under an earlier one.
        self._beside |= any(each.beside for each in plan)
        if fate != NEW or unended is not None:
            if self._in_force:
                plan = [replace(each, beside=True) for each in plan]
            signed = self._next_note() or intake.period_note(None, None)
            intake.store(blocks, plan, fate, signed, unended)
            self._in_force, self._beside = None, True
            return
        for block, each in zip(blocks, plan, strict=True):
            if NEW in each.fates:
                heading = Heading(
                    intake.publisher.signs_text, self._note.ignored if self._note else ()
                )
                part = replace(take_rows(block, only(NEW, each.fates)), note=self._due())
                intake.add(part, heading, intake.rows)

    def _next_note(self) -> Note | None:
        """With all the news since the last."""
        news, self._news = self._news, None
        return news or self._note

    def _due(self) -> Note | None:
        """The note that must stand before the next row, if any must."""
        intake, has_news = self._intake, bool(self._news)
        plain = not (self._beside or intake.wishes.again or intake.wishes.series)
        if not (signed := self._next_note() or (None if plain else intake.period_note(None, None))):
            return None
        marks = intake.marked(Note(), NEW, self._beside)
        if marks == self._in_force and not has_news:
            return None
        self._in_force = marks
        return intake.marked(signed, NEW, self._beside)

    def end(self) -> None:
        """Call it also when the input has failed."""
        intake = self._intake
        if self._waiting:
            self._decide_waiting()
        timed = self._since <= self._until
        ends = intake.period_note(self._since, self._until, self._digits.digest())
        if timed and intake.sent_before and not intake.has_signed(ends):
            base = joined([self._first, self._news or Note()]) if intake.stored else self._news
            whole = replace(base or ends, since_ns=self._since, until_ns=self._until)
            intake.sign_alone(replace(whole, digits=ends.digits))
        elif self._news and (intake.stored or not intake.sent_before) and (last := self._due()):
            intake.sign_alone(last)
        if timed and not intake.has_signed(ends):
            intake.know_ends(ends)
