"""Reads the CSV that `export` writes, for an audit.

Its cells are not interpreted. The ledger's rows are spelt as the export spells them, and the two
are compared as text, so that no cell can be taken for anything else.
"""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby, islice
from pathlib import Path

import numpy as np

from sigmote.audit import export
from sigmote.audit.file_side import File
from sigmote.audit.history import Span
from sigmote.audit.loops import Part, fixed, lay_out
from sigmote.audit.scratch import Scratch
from sigmote.blocks import Block, Column, Spool, Words, block_rows
from sigmote.errors import InputError
from sigmote.rows import format_time

ORIGIN = ("stream", "sequence", "ledger_time", "transaction")
"""The columns that are compared, and are no channels."""

_START = re.compile(
    rb'(?:\xef\xbb\xbf)?"?device"?,"?stream"?,"?sequence"?,"?time"?,.*ledger_time"?,"?transaction"?,'
    rb'"?proof'
)
_TIME = re.compile(r"(?:(?:1[6-9]|2[0-2])\d\d-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d{1,9})?Z)?")
_MAX_HEADING = 1 << 20
_OWN = ("device", "time", "proof", *ORIGIN)


def is_export(path: Path) -> bool:
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            return _START.match(file.readline(_MAX_HEADING)) is not None
    except OSError:
        return False  # The reader of files says why.


def _column(name: str, cells: Iterable[str]) -> Column:
    return Column(name, text=Words.of(cell.encode(errors="backslashreplace") for cell in cells))


def _spelt(words: Words | None, size: int) -> list[str]:
    if not words:
        return [""] * size
    known = [export.inert(word) for word in words.strings()]
    return [known[code] for code in words.codes]


def _numbers(column: Column, size: int) -> list[str]:
    if column.present is None:
        return [""] * size
    return "".join(lay_out([Part(column), fixed("\n")], size)).splitlines()


@dataclass
class Export:
    """The rows of each device, by its name as the file has it."""

    headings: list[str]
    files: dict[str, File]

    @property
    def remarks(self) -> list[str]:
        """The columns with what an earlier audit found."""
        return self.headings[self.headings.index("proof") :]

    def _block(self, times: object, cells: dict[str, Sequence[str]], lines: object = None) -> Block:
        """A value is left out where it only repeats its channel's cell."""
        columns = []
        for name, own in cells.items():
            if (channel := re.sub(" value_*$", "", name)) != name and channel in cells:
                own = [a if a != b else "" for a, b in zip(own, cells[channel], strict=True)]
            columns.append(_column(name, own))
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
        parts = (
            [span.stream.id.hex()] * size,
            [*map(str, range(span.first, span.first + size))],
            *([export.inert(each or "")] * size for each in origin),
        )
        cells: dict[str, Sequence[str]] = dict(zip(ORIGIN, parts, strict=True))
        for column in span.block.columns:
            heading = self._heading(column.name, names)
            cells[heading] = values = _numbers(column, size)
            beside = self._beside(heading, f"{column.name} value", names)
            if column.text:
                pairs = zip(_spelt(column.text, size), values, strict=True)
                cells[heading] = [text or value for text, value in pairs]
                if beside not in self.headings and period:  # No row of the period needed it.
                    inside = period.mask(np.asarray(span.block.times))
                    values = [value * bool(has) for value, has in zip(values, inside, strict=True)]
                cells[beside] = values
            if column.units:
                beside = self._beside(heading, f"{column.name} unit", names)
                cells[beside] = _spelt(column.units, size)
        return self._block(span.block.times, cells)

    def _rows(self, path: Path, records: Sequence[tuple[int, list[str]]]) -> Block:
        for line, cells in records:
            if len(cells) != len(self.headings) or not _TIME.fullmatch(cells[3]):
                raise _not_as_written(path, line)
        columns = dict(zip(self.headings, zip(*(c for _, c in records), strict=True), strict=True))
        try:
            times = np.array([each[:-1] for each in columns["time"]], "datetime64[ns]").view(int)
        except ValueError as error:
            raise InputError(f"{path}: {error}", "correct that time") from None
        unsigned = {"device", "time", *self.remarks}
        kept: dict[str, Sequence[str]] = {n: c for n, c in columns.items() if n not in unsigned}
        return self._block(times, kept, np.array([line for line, _ in records]))


def _not_as_written(path: Path, line: int) -> InputError:
    return InputError(
        f"{path}, line {line}: is not as an export of the ledger has it",
        "audit the export as it was written, or export the rows again",
    )


def _blocks(kept: Spool, places: list[int]) -> Iterator[Block]:
    return map(kept.__getitem__, places)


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
            records = ((reader.line_num, cells) for cells in reader if any(cells))
            while some := list(islice(records, block_rows(len(found.headings)) // 4 + 1)):
                some.sort(key=lambda record: record[1][0])
                for device, own in groupby(some, lambda record: record[1][0]):
                    kept.add(found._rows(path, [*own]))
                    places.setdefault(device, []).append(count)
                    count += 1
        except csv.Error:
            raise _not_as_written(path, reader.line_num) from None
    scratch = Scratch()
    for device, own_places in places.items():
        blocks, spell = partial(_blocks, kept, own_places), partial(found.spell, device)
        found.files[device] = File(scratch, blocks, None, as_exported=spell)
    return found
