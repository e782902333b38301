"""A file's rows, as keys that can be compared with the ledger's."""

from bisect import bisect_right
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from sigmote import summaries
from sigmote.audit import loops
from sigmote.audit.history import Span
from sigmote.audit.loops import Array, Digester
from sigmote.audit.scratch import Scratch
from sigmote.audit.timeline import Timeline, Times
from sigmote.blocks import NO_TIME, Block, Column
from sigmote.notes import Note
from sigmote.rows import Row


class View(NamedTuple):
    """How much of a file's row its sender signed, and so how much of it is compared."""

    text: bool = True
    ignored: frozenset[str] = frozenset()
    noted: bool = True

    @property
    def old(self) -> bool:
        """Such rows may be the first release's."""
        return not (self.noted or self.text)

    @property
    def salt(self) -> np.uint64:
        return loops.salt(self.text, tuple(sorted(self.ignored)), self.noted)


BARE = View(text=False)


def by_value(column: Column) -> Column:
    """Without trailing zeros."""
    if column.present is None:
        return column
    mantissas, exponents = np.array(column.mantissas), np.array(column.exponents)
    exponents[mantissas == 0] = 0
    some = np.flatnonzero(mantissas)
    while len(some := some[(mantissas[some] % 10 == 0) & (exponents[some] < 127)]):
        mantissas[some] //= 10
        exponents[some] += 1
    return replace(column, mantissas=mantissas, exponents=exponents)


def row_at(block: Block, at: int) -> Row:
    return next(iter(block.slice(at, at + 1)))


class File:
    def __init__(
        self,
        scratch: Scratch,
        blocks: Callable[[], Iterable[Block]],
        note: Note | None,
        read_as_old: int = 0,
        as_exported: Callable[[Span], Block] | None = None,
        respelt: bool = False,
    ) -> None:
        """`note` is None for rows that come without their file. The rows before the line
        `read_as_old` were read as the first release did, and equal only rows that it may have sent.
        An export has `as_exported`, which gives the ledger's rows the form that they have in it.
        The numbers of a `respelt` file are compared by their values, and not by their digits.
        """
        self.scratch, self.blocks, self.note = scratch, blocks, note
        self.as_exported, self.respelt = as_exported, respelt
        self.sensors = cache(lambda series: summaries.sensors(blocks, series))
        self.channels: dict[str, None] = {}
        self.untimed = 0
        self.text_channels: dict[str, None] = {}
        """Those with text or units."""
        self._keys: dict[View, Array] = {}
        self._cursor: tuple[int, Block, Iterator[Block]] | None = None
        times, lines = scratch.tape("i8"), scratch.tape("i8")
        self._starts = [0]
        for block in blocks():
            self._starts.append(self._starts[-1] + len(block))
            times.add(block.times)
            lines.add(block.lines)
            self.untimed += int(np.count_nonzero(np.asarray(block.times) == NO_TIME))
            self.channels |= dict.fromkeys(block.names)
            self.text_channels |= {c.name: None for c in block.columns if c.text or c.units}
        self.times, self.lines = times.done(), lines.done()
        self._old_rows = int(np.searchsorted(self.lines, read_as_old))

    def __len__(self) -> int:
        return len(self.times)

    @property
    def views(self) -> Collection[View]:
        """Those whose keys have been made."""
        return self._keys.keys()

    def keys_of(self, block: Block, view: View) -> Array:
        """For rows of either side."""
        if self.respelt:
            block = replace(block, columns=[*map(by_value, block.columns)])
        digester = Digester(block).add_values(view.ignored)
        return (digester.add_text(view.ignored) if view.text else digester).keys()

    def keys(self, view: View) -> Array:
        """A row's key stands for its time and for what `view` takes of its cells."""
        if view not in self._keys:
            tape, unfit = self.scratch.tape("u8"), 0 if view.old else self._old_rows
            for block in self.blocks():
                keys = self.keys_of(block, view) + view.salt
                keys[:unfit] += loops.salt("unfit")
                tape.add(keys)
                unfit = max(unfit - len(block), 0)
            self._keys[view] = tape.done()
        return self._keys[view]

    @cached_property
    def timeline(self) -> Timeline:
        return Timeline(self.scratch, self.times)

    @property
    def period(self) -> Times | None:
        """Its earliest and its latest time."""
        return self.timeline.ends

    def row(self, position: int) -> Row:
        index = bisect_right(self._starts, position) - 1
        return row_at(self._block(index), position - self._starts[index])

    def _block(self, index: int) -> Block:
        """Quick for indices that rise."""
        if not self._cursor or index < self._cursor[0]:
            self._cursor = -1, Block(b""), iter(self.blocks())
        at, block, rest = self._cursor
        for _ in range(index - at):
            block = next(rest)
        self._cursor = index, block, rest
        return block
