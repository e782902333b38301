"""Drives the native scanner over a table, and takes its rows out in blocks."""

from collections.abc import Iterator

from sigmote._core.native import CData, ffi, lib
from sigmote.blocks import Block, Column, Words, block_rows
from sigmote.readings.clock import Clock
from sigmote.readings.cursor import Cursor
from sigmote.readings.layout import Layout
from sigmote.readings.numbers import ambiguous
from sigmote.readings.report import CellError, Report, quote
from sigmote.rows import MAX_TEXT_BYTES


def _made(succeeded: object) -> None:
    if not succeeded:
        raise MemoryError


def _copy(pointer: CData, count: int) -> bytes:
    return bytes(ffi.buffer(pointer[0:count]))


def _words(words: CData, rows: int) -> Words | None:
    if not words.count:
        return None
    data = _copy(words.data, words.offsets[words.count + 1])
    return Words(_copy(words.codes, rows), _copy(words.offsets, words.count + 2), data)


class Scanner:
    """One pass over all rows."""

    def __init__(self, layout: Layout, report: Report) -> None:
        self._table, self._columns, self._report = layout.table, layout.columns, report
        self._released = layout.options.released
        self.native = scan = ffi.gc(lib.sigmote_scan_new(), lib.sigmote_scan_free)
        _made(scan)
        scan.rules, scan.max_text = layout.numbers.rules[0], MAX_TEXT_BYTES
        scan.numbers_only = self._released and layout.options.skip_bad_rows
        scan.counts_rows, scan.row_number = not self._released, self._columns.first_row_number
        stamp = self._columns.stamp
        self._clock = Clock(scan.clock, stamp, layout.zone, layout.orders, layout.options)
        self._mixed: set[str] = set()
        self._shape()

    def _shape(self) -> None:
        """Describe the channels as they are now."""
        scan, columns, table = self.native, self._columns, self._table
        self._names = list(columns.channels.values())
        _made(lib.sigmote_scan_reshape(scan, len(self._names), block_rows(len(self._names))))
        companions = {of: column for column, of in table.companions.items()}
        units = [*table.units, *[""] * len(table.names)]
        self._units = [ffi.from_buffer(units[column].encode()) for column in columns.channels]
        for index, column in enumerate(columns.channels):
            channel = scan.channels[index]
            channel.source = column
            channel.skips_row_numbers = self._released and column == columns.row_numbers
            channel.text_source = companions.get(("text", column), -1)
            channel.unit_source = companions.get(("unit", column), -1)
            channel.unit = (self._units[index], len(self._units[index]))
        spares = [(column, column == columns.row_numbers) for column in columns.spare]
        self._spares = scan.spares = ffi.new("sigmote_scan_spare[]", spares)
        scan.spare_count = len(spares)

    def blocks(self, cursor: Cursor, live: bool) -> Iterator[Block]:
        """For a live input, a block comes before each wait, even one of no rows."""
        scan, passed_over = self.native, self._report.passed_over
        for line, cells in self._table.records(cursor):
            scan.row_number += self._report.passed_over - passed_over
            passed_over = self._report.passed_over
            if len(cells) > self._columns.width:
                yield from self._take()
                self._columns.extend()
                self._shape()
            try:
                yield from self._add(line, cells)
            except CellError as error:
                self._report.bad_row(str(error), line, self._table.place(scan.culprit))
                scan.row_number, passed_over = scan.row_number + 1, passed_over + 1
            scan.clock.given = False
            self._table.hurry(scan, cursor)
            if live:
                yield from self._take() if scan.rows else [Block(b"")]
        yield from self._take()

    def _add(self, line: int, cells: list[str]) -> Iterator[Block]:
        scan = self.native
        raw = b"\xff".join([cell.encode(errors="backslashreplace") for cell in cells]) + b"\xff"
        while status := lib.sigmote_scan_add(scan, line, raw, len(raw)):
            _made(status != lib.SIGMOTE_SCAN_MEMORY)
            if status == lib.SIGMOTE_SCAN_FULL:
                yield from self._take()
            elif status == lib.SIGMOTE_SCAN_UNEXPECTED:
                yield from self._take()
                self._columns.add_channel(scan.culprit)
                self._shape()
            elif status < lib.SIGMOTE_SCAN_AMBIGUOUS:
                scan.culprit = self._columns.stamp.columns[0]
                self._clock.mend(status, cells)
            else:
                raise CellError(_problem(status, cells[scan.culprit].strip()))

    def _take(self) -> Iterator[Block]:
        scan, rows = self.native, self.native.rows
        if not rows:
            return
        columns = [
            Column(
                name,
                _copy(own.mantissas, rows),
                _copy(own.exponents, rows),
                _copy(own.present, rows),
                _words(own.text, rows),
                _words(own.units, rows),
            )
            for name, own in zip(self._names, scan.channels[0 : len(self._names)], strict=True)
        ]
        block = Block(_copy(scan.times, rows), columns, lines=_copy(scan.lines, rows))
        lib.sigmote_scan_drop_rows(scan)
        for index, column in enumerate(columns):
            line = scan.channels[index].word_line
            if line and column.name not in self._mixed and b"\1" in bytes(column.present):
                self._mixed.add(column.name)
                self._report.warn(
                    f"{quote(column.name)} has text among its numbers, first on line {line}"
                )
        yield block.without_text() if self._released else block


def _problem(status: int, cell: str) -> str:
    if status == lib.SIGMOTE_SCAN_LONG:
        return (
            f"brings the row to over {MAX_TEXT_BYTES} bytes of text; shorten it, or pass `ignore=`"
        )
    if status == lib.SIGMOTE_SCAN_NO_NUMBER:
        return f"{quote(cell)} is not a number; correct it"
    return ambiguous(cell)
