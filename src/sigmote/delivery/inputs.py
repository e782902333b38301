"""What `send` is given, as blocks."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import replace

from sigmote import batch
from sigmote.blocks import NO_TIME, Block, Spool, from_rows
from sigmote.delivery.prints import span
from sigmote.notes import Note
from sigmote.readings import Readings
from sigmote.rows import Row
from sigmote.summaries import Digits


class Whole:
    """A file or a list. All of it is known and checked before any row is stored."""

    def __init__(self, rows: Iterable[Row], spool: Spool) -> None:
        self._spool = spool
        self.file = file = rows if isinstance(rows, Readings) else None
        self.note = file.note if file else None
        self.ignored = file.note.ignored if file else ()
        self.unended = file.unended if file else None
        for block in () if file else from_rows(rows):
            batch.encode_names(block.names)
            spool.add(block)
        self.count = self.timeless = self.last_time = 0
        self.period: tuple[int, int] | None = None
        """Its earliest and its latest time."""
        self.names: dict[str, bool] = {}
        """Its channels, and whether each has anything but text."""
        self.sizes: list[int] = []
        """Of its blocks."""
        self.has_words, digits = False, Digits()
        for block in self.blocks():
            digits.add(block)
            self.sizes.append(len(block))
            self.has_words |= any(each.text or each.units for each in block.columns)
            since, until, timeless = span(block.times)
            self.count, self.timeless = self.count + len(block), self.timeless + timeless
            self.last_time = block.times[-1]
            if since <= until:
                earlier = self.period or (since, until)
                self.period = min(earlier[0], since), max(earlier[1], until)
            for each in block.columns:
                plain = not each.text or 1 in bytes(each.present or b"")
                self.names[each.name] = plain or self.names.get(each.name, False)
        self.digits = digits.digest() if self.period else ""

    def shares_times(self) -> bool:
        """Whether two rows that are near each other have one time."""
        last: list[int] = []
        for block in self.blocks():
            times = [*last, *block.times]
            if len({*times} - {NO_TIME}) < len(times) - (self.timeless and times.count(NO_TIME)):
                return True
            last = times[-1:]
        return False

    def blocks(self) -> Iterator[Block]:
        return (block for block in (self.file.blocks() if self.file else self._spool) if len(block))

    def without_time(self, rows: int) -> int:
        """How many of the first so many rows have none."""
        found = 0
        for block in self.blocks() if self.timeless else ():
            found, rows = found + span(block.times[:rows])[2], max(0, rows - len(block))
        return found

    def rows_up_to(self, line: int) -> int:
        """The rows of a list count as lines, from 1."""
        return (
            sum(bisect_right(block.lines, line) for block in self.blocks()) if self.file else line
        )


def noted(file: Readings) -> Iterator[Block]:
    """The blocks of a live input. The first has its note, and later ones that note's marks with
    any news, or with the mark of a last line without an end."""
    begun = False
    for block in file.blocks():
        news = block.note or Note()
        unended = file.unended if len(block) else None
        if block.note or unended is not None or not begun:
            base = replace(file.note, above=(), below=()) if begun else file.note
            marks = replace(base, skipped=0, skipped_lines=(), unended=unended)
            block.note, begun = joined([marks, news]), True
        yield block


def joined(notes: list[Note]) -> Note:
    """The first, with the news of the others."""
    return replace(
        notes[0],
        below=tuple(line for each in notes for line in each.below),
        skipped=sum(each.skipped for each in notes),
        skipped_lines=tuple(line for each in notes for line in each.skipped_lines),
    ).fitted()
