"""What `send` is given, as blocks."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from sigmote import batch
from sigmote.blocks import NO_TIME, Block, Spool, from_rows
from sigmote.errors import InputError
from sigmote.notes import Note
from sigmote.readings import Readings
from sigmote.rows import Row


class Whole:
    """A file or a list. All of it is known and checked before any row is stored."""

    def __init__(self, rows: Iterable[Row], spool: Spool) -> None:
        self._rows, self._spool = rows, spool
        self.file = rows if isinstance(rows, Readings) else None
        self.count = (self.file.count or 0) if self.file else 0
        for block in () if self.file else from_rows(rows):
            batch.encode_names(block.names)
            spool.add(block)
            self.count += len(block)

    def blocks(self, start: int = 0) -> Iterator[Block]:
        """From that row on."""
        for block in self.file.blocks() if self.file else self._spool:
            if start < len(block):
                yield block.slice(start) if start else block
            start = max(0, start - len(block))

    @cached_property
    def first(self) -> Row | None:
        return next((row for block in self.blocks() for row in block.slice(0, 1)), None)

    @property
    def note(self) -> Note | None:
        return self.file.note if self.file else None

    def has_words(self) -> bool:
        return any(c.text or c.units for block in self.blocks() for c in block.columns)

    def timeless(self) -> int:
        """How many rows come before the first that has a time."""
        times = (time for block in self.blocks() for time in block.times)
        return next((at for at, time in enumerate(times) if time != NO_TIME), self.count)

    def as_released(self) -> Iterator[tuple[int, Row]]:
        """The rows that version 0.1.0 could read, as it had them, each with its line."""
        if not self.file:
            yield from enumerate(map(without_labels, self._rows))
            return
        with suppress(InputError):
            yield from self.file.as_released().numbered()

    def rows_up_to(self, line: int) -> int:
        """How many rows there are up to that line of `as_released`."""
        if not self.file:
            return line + 1
        return sum(bisect_right(block.lines, line) for block in self.blocks())


def without_labels(row: Row) -> Row:
    """Without its text and units, and without the channels that have only text."""
    values = {n: v for n, v in row.values.items() if v is not None or n not in row.text}
    return Row(row.time_ns, values, row.attachment)


def noted(file: Readings) -> Iterator[Block]:
    """The blocks of a live input. A note waits for the next row, and goes alone only at the end."""
    waiting: Note | None = None
    begun = False
    try:
        for block in file.blocks():
            if block.note or not begun:
                plain = replace(file.note, above=(), below=(), skipped=0, skipped_lines=())
                before = waiting or (plain if begun else file.note)
                waiting, begun = _joined(before, block.note or Note()), True
            if len(block):
                yield replace(block, note=waiting)
                waiting = None
    except InputError:
        if waiting:
            yield Block(b"", note=waiting)
        raise
    if waiting:
        yield Block(b"", note=waiting)


def _joined(note: Note, later: Note) -> Note:
    return replace(
        note,
        below=note.below + later.below,
        skipped=note.skipped + later.skipped,
        skipped_lines=note.skipped_lines + later.skipped_lines,
    ).fitted()
