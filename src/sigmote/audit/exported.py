"""Reads the CSV that `export` writes, for an audit.

Its cells are not interpreted. The ledger's rows are spelt as the export spells them, and the two
are compared as text, so that no cell can be taken for anything else.
"""

import csv
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np

from sigmote.archive import Period
from sigmote.audit import export
from sigmote.audit.file_side import File
from sigmote.audit.history import Span
from sigmote.audit.loops import Array, Part, fixed, lay_out
from sigmote.audit.scratch import Scratch
from sigmote.blocks import Block, Buffer, Column, Spool, Words, block_rows
from sigmote.errors import InputError
from sigmote.rows import format_time

ORIGIN = ("stream", "sequence", "ledger_time", "transaction")
"""The columns that are compared, and are no channels."""

START = re.compile(
    rb'(?:\xef\xbb\xbf)?"?device"?,"?stream"?,"?sequence"?,"?time"?,.*ledger_time"?,"?transaction"?,'
    rb'"?proof'
)
_TIME = re.compile(r"(?:(?:1[6-9]|2[0-2])\d\d-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d{1,9})?Z)?")
_TIMES = re.compile(rf"(?:{_TIME.pattern}\n)*+")
MAX_HEADING = 1 << 20
_OWN = ("device", "time", "proof", *ORIGIN)


def _words(data: bytes, sizes: Array) -> Words | None:
    """From each row's bytes, one after another."""
    codes = np.arange(1, len(sizes) + 1, dtype="i4") * (sizes > 0)
    return Words(codes, np.r_[0, 0, sizes.cumsum()].astype("i4"), data) if data else None


def _same(cell: str, size: int) -> Words | None:
    return Words.same(cell, size) if cell else None


def _of_cells(cells: Sequence[str]) -> Words | None:
    if cells[0] == cells[-1] and cells.count(cells[0]) == len(cells):
        return _same(cells[0], len(cells))
    if not (joined := "".join(cells)).isascii():
        return Words.of(cell.encode(errors="backslashreplace") for cell in cells)
    return _words(joined.encode(), np.fromiter(map(len, cells), int, len(cells)))


def _laid_out(cells: Column | int, size: int) -> Words | None:
    """Values, or sequence numbers from this one on."""
    if isinstance(cells, Column) and cells.present is None:
        return None
    data = "".join(lay_out([Part(cells), fixed("\n")], size)).encode()
    ends = np.flatnonzero(np.frombuffer(data, "u1") == ord("\n"))
    return _words(data.replace(b"\n", b""), np.diff(ends, prepend=-1) - 1)


def _inert(words: Words | None) -> Words | None:
    if not words:
        return None
    known = [export.inert(word).encode() for word in words.strings()]
    return Words(words.codes, np.cumsum([0, *map(len, known)], dtype="i4"), b"".join(known))


def _cells(words: Words | None, size: int) -> list[str]:
    return [*map(words.strings().__getitem__, words.codes)] if words else [""] * size


def _time(cell: str) -> int | None:
    return None if cell == ".." else int(np.datetime64(cell.removesuffix("Z"), "ns").view(int))


@dataclass
class Export:
    """The rows of each device, by its name as the file has it."""

    headings: list[str]
    files: dict[str, File]
    _periods: set[str] = field(default_factory=set)

    @property
    def period(self) -> Period:
        """The one that every row states and lies in, if there is one."""
        ends = "/".join(self._periods).split("/")
        if len(ends) != 2 or not all(end == ".." or (end and _TIME.fullmatch(end)) for end in ends):
            return Period()
        try:
            stated = Period(_time(ends[0]), _time(ends[1]))
        except ValueError:
            return Period()
        times = (end for file in self.files.values() for end in file.period or ())
        fits = stated.first_ns <= stated.last_ns and all(end in stated for end in times)
        return stated if fits else Period()

    @property
    def remarks(self) -> list[str]:
        """The columns with what an earlier audit found, and what it was asked."""
        return self.headings[self.headings.index("proof") :]

    def _block(self, times: Buffer, cells: dict[str, Words | None], lines: Buffer = None) -> Block:
        """A value is left out where it only repeats its channel's cell."""
        columns, size = [], len(times)
        for name, own in cells.items():
            if own and (channel := re.sub(" value_*$", "", name)) != name and channel in cells:
                pairs = zip(_cells(own, size), _cells(cells[channel], size), strict=True)
                own = _of_cells([a if a != b else "" for a, b in pairs])
            columns.append(Column(name, text=own))
        return Block(times, columns, lines=lines)

    def _heading(self, name: str, others: Sequence[str]) -> str:
        own = name
        while name in (*_OWN, *self.remarks) or (name != own and name in others):
            name += "_"
        return export.inert(name)

    def _beside(self, heading: str, name: str, others: Sequence[str]) -> str:
        """The heading of a channel's values or units, which follows the channel's own."""
        at = self.headings.index(heading) + 1 if heading in self.headings else len(self.headings)
        while name in others:
            name += "_"
        name = export.inert(name)
        following = self.headings[at : at + 2]
        return next(
            (each for each in following if re.fullmatch(f"{re.escape(name)}_*", each)), name
        )

    def spell(self, device: str, span: Span) -> Block:
        assert span.block
        size, names, period = len(span.block), span.block.names, self.files[device].period
        origin = format_time(span.ledger_time_ns), span.source and span.source.transaction
        stream, *others = (
            _same(export.inert(each or ""), size) for each in (span.stream.id.hex(), *origin)
        )
        cells = dict(zip(ORIGIN, (stream, _laid_out(span.first, size), *others), strict=True))
        for column in span.block.columns:
            heading = self._heading(column.name, names)
            cells[heading] = numbers = _laid_out(column, size)
            if column.text and numbers:
                values = _cells(numbers, size)
                pairs = zip(_cells(_inert(column.text), size), values, strict=True)
                cells[heading] = _of_cells([text or value for text, value in pairs])
                beside = self._beside(heading, f"{column.name} value", names)
                if beside not in self.headings and period:  # No row of the period needed it.
                    inside = period.mask(np.asarray(span.block.times))
                    numbers = replace(numbers, codes=np.asarray(numbers.codes) * inside)
                cells[beside] = numbers
            elif column.text:
                cells[heading] = _inert(column.text)
            if column.units:
                cells[self._beside(heading, f"{column.name} unit", names)] = _inert(column.units)
        return self._block(span.block.times, cells)

    def _rows(self, path: Path, records: Sequence[list[str]], lines: Array) -> Block:
        width = len(self.headings)
        flat = [*chain.from_iterable(records)]
        times = "\n".join(flat[3::width]) + "\n"
        if (
            {*map(len, records)} != {width}
            or not _TIMES.fullmatch(times)
            or times.count("\n") > len(lines)
        ):
            fits = (len(cells) == width and _TIME.fullmatch(cells[3]) for cells in records)
            raise _not_as_written(
                path, next(n for n, ok in zip(lines, fits, strict=True) if not ok)
            )
        try:
            read = np.array(times.replace("Z", "").split("\n")[:-1], "datetime64[ns]").view(int)
        except ValueError as error:
            raise InputError(f"{path}: {error}", "correct that time") from None
        columns = {name: flat[at::width] for at, name in enumerate(self.headings)}
        if "period" in self.remarks and len(self._periods) < 2:
            self._periods.update(columns["period"])
        unsigned = {"device", "time", *self.remarks}
        kept = {name: _of_cells(cells) for name, cells in columns.items() if name not in unsigned}
        return self._block(read, kept, lines)


def _not_as_written(path: Path, line: int) -> InputError:
    return InputError(
        f"{path}, line {line}: is not as an export of the ledger has it",
        "audit the export as it was written, or export the rows again",
    )


def _blocks(kept: Spool, places: list[int]) -> Iterator[Block]:
    return map(kept.__getitem__, places)


def _by_device(reader: Any, width: int) -> Iterator[tuple[str, list[list[str]], Array]]:
    """Some records at a time, with their lines."""
    while True:
        before, some = (
            reader.line_num,
            defaultdict[str, tuple[list[list[str]], list[int]]](lambda: ([], [])),
        )
        for cells in filter(any, islice(reader, block_rows(width) // 4 + 1)):
            records, lines = some[cells[0]]
            records.append(cells)
            lines.append(reader.line_num)
        if reader.line_num == before:
            return
        yield from ((device, records, np.array(lines)) for device, (records, lines) in some.items())


def read(path: Path, kept: Spool) -> Export:
    """Its files work for as long as `kept` is open."""
    places: dict[str, list[int]] = {}
    count = 0
    with path.open(encoding="utf-8-sig", errors="backslashreplace", newline="") as text:
        reader = csv.reader(text)
        try:
            found = Export(next(reader), {})
            if len({*found.headings}) < len(found.headings) or not {*_OWN} <= {*found.headings}:
                raise _not_as_written(path, 1)
            for device, records, lines in _by_device(reader, len(found.headings)):
                kept.add(found._rows(path, records, lines))
                places.setdefault(device, []).append(count)
                count += 1
        except csv.Error:
            raise _not_as_written(path, reader.line_num) from None
    scratch = Scratch()
    for device, own_places in places.items():
        blocks, spell = partial(_blocks, kept, own_places), partial(found.spell, device)
        found.files[device] = File(scratch, blocks, None, as_exported=spell)
    return found
