"""Python's rows as `Row`s, and the tables of pandas and Arrow as blocks."""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import date, datetime
from decimal import Context, Decimal
from typing import Any

import numpy as np

from sigmote import batch, coding
from sigmote.audit.loops import Array
from sigmote.blocks import NO_TIME, Block, Column, Table, Words, block_rows
from sigmote.errors import InputError, InputTypeError
from sigmote.readings import Options, clock, single, stamp
from sigmote.readings.report import CellError
from sigmote.rows import Row, split_value
from sigmote.session import frames
from sigmote.session.frames import Series

_TIME_NAMES = ("time", "timestamp", "datetime", "date", "time_ns", "ts")
_EMPTY = ("None", "nan", "NaT", "<NA>", "")  # As Python, NumPy and pandas print their empty cells.

Cell = tuple[Decimal | None, str, str]
"""A value, text and a unit."""


def _is_time(cell: object) -> bool:
    return isinstance(cell, date | np.datetime64)


class Clock:
    """Reads times by way of their text, so by the same rules as a file's."""

    def __init__(self, options: Options) -> None:
        self._options = options
        self._readers: dict[str, single.Times] = {}
        if options.time_format:
            clock.check_format(options.time_format)

    def read(self, cell: object, name: str) -> int | None:
        options, text = self._options, str(cell)
        if text in _EMPTY:
            return None
        form = "" if _is_time(cell) else "ns" if name == "time_ns" else options.time_format
        form = form or stamp.count_form([text])
        # Python takes such a time for the local one, and files and tables take it for UTC.
        naive = type(cell) is datetime and cell.utcoffset() is None
        if naive and not options.timezone and (time.timezone or time.altzone):
            raise InputError(
                f"the time {text} of {name!r} has no zone",
                "give it one, as datetime.now(UTC) does, or pass `timezone=`",
            )
        if form not in self._readers:
            self._readers[form] = single.Times(replace(options, time_format=form), form)
        try:
            time_ns = self._readers[form].read(text)
        except CellError as error:
            raise InputError(f"in {name!r}, {error}") from None
        return None if time_ns == NO_TIME else time_ns


@contextmanager
def _in_row(number: int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise type(error)(f"row {number}: {error.cause}", error.remedy) from None


class _Converter:
    def __init__(self, options: Options) -> None:
        self._options, self._clock, self._cells = options, Clock(options), single.Cells(options)
        self._rounding = Context(options.digits) if options.digits else None
        self._missing = [mark.strip() for mark in options.missing]
        self._unseen = set(options.ignore)

    def row(self, number: int, record: object) -> Row:
        with _in_row(number):
            row = self._row(record)
            batch.encode(bytes(16), batch.Head(), [row])  # Refuses what no batch can hold.
        return row

    def check_ignored(self) -> None:
        """A slip in a name would publish the column."""
        if self._unseen:
            raise InputError(f"there is no column {min(self._unseen)!r}", "correct `ignore=`")

    def _row(self, record: Any) -> Row:
        if isinstance(record, Row):
            parts = {"values": record.values, "text": record.text, "units": record.units}
            return self._of_parts(record.time_ns, parts, record.attachment)
        record = record._asdict() if hasattr(record, "_asdict") else record
        if not isinstance(record, Mapping):
            raise InputTypeError(
                f"{type(record).__name__} is no kind of row",
                'give a dict, such as {"t": 21.5}, or a Row',
            )
        cells = {str(name): cell for name, cell in record.items()}
        names = self._time_names({name: _is_time(cell) for name, cell in cells.items()})
        time_ns = self._time([cells.pop(name) for name in names], names)
        nested = all(isinstance(each, Mapping) for each in cells.values())
        if nested and "values" in cells and cells.keys() <= {"values", "text", "units"}:
            return self._of_parts(time_ns, cells)
        return self._of_parts(time_ns, {"values": cells})

    def _of_parts(self, time_ns: int | None, parts: Mapping[str, Any], cid: bytes = b"") -> Row:
        """`parts` are as `Row.to_json` has them."""
        given = [parts.get(key, {}) for key in ("values", "text", "units")]
        names = self._kept(dict.fromkeys(name for part in given for name in part))
        cells = {name: self._cell(name, given[0].get(name)) for name in names}
        text = {name: given[1].get(name) or cell[1] for name, cell in cells.items()}
        units = {name: given[2].get(name) or cell[2] for name, cell in cells.items()}
        return Row(time_ns, {name: cell[0] for name, cell in cells.items()}, cid, text, units)

    def _time_names(self, is_time: Mapping[str, bool]) -> Sequence[str]:
        if (asked := self._options.time_column) == ("none",):
            return ()
        if absent := [name for name in asked if name not in is_time]:
            raise InputError(f"there is no column {absent[0]!r}", "correct `time_column=`")
        kept = [name for name in is_time if name not in self._options.ignore]
        typed = [name for name in kept if is_time[name]]
        return asked or (typed or [name for name in kept if name.lower() in _TIME_NAMES])[:1]

    def _time(self, parts: Sequence[object], names: Sequence[str]) -> int | None:
        moment = " ".join(map(str, parts)) if len(parts) > 1 else next(iter(parts), None)
        return self._clock.read(moment, " ".join(names))

    def _kept(self, names: Mapping[str, object]) -> list[str]:
        self._unseen.difference_update(names)
        if kept := [name for name in names if name not in self._options.ignore]:
            return kept
        raise InputError("it has no values", "give it one, or check `ignore=`")

    def _cell(self, name: str, cell: Any) -> Cell:
        """A string is judged as a file's cell is."""
        if isinstance(cell, str):
            try:
                return self._cells.read(cell)
            except CellError as error:
                raise InputError(f"in {name!r}, {error}") from None
        if str(cell) in (*_EMPTY, *self._missing):
            return None, "", ""
        if _is_time(cell):
            return None, str(cell), ""
        value = Row(None, {name: cell}).values[name]
        if value is None or (self._missing and f"{value.normalize():f}" in self._missing):
            return None, "", ""
        return self._rounding.plus(value) if self._rounding else value, "", ""

    def blocks(self, table: dict[str, Series]) -> Iterator[Block]:
        size = len(next(iter(table.values())).cells) if table else 0
        if not size:
            return
        names = self._time_names({name: _has_times(each) for name, each in table.items()})
        stamps = [table.pop(name) for name in names]
        batch.encode_names(kept := self._kept(table))
        self.check_ignored()
        for start in range(0, size, step := block_rows(len(kept))):
            rows = slice(start, min(start + step, size))
            columns = [self._column(name, table[name], rows) for name in kept]
            block = Block(self._times(stamps, names, rows), columns)
            if any(column.text for column in columns):
                coding.write(block)  # Refuses a row with too much text.
            yield block

    def _times(self, stamps: Sequence[Series], names: Sequence[str], rows: slice) -> Array:
        if not stamps:
            return np.full(rows.stop - rows.start, NO_TIME)
        in_utc = stamps[0].zoned or not self._options.timezone
        if len(stamps) == 1 and stamps[0].is_time and in_utc:
            cells = stamps[0].cells[rows]
            times: Array = cells.astype("M8[ns]")
            if np.array_equal(times.astype(cells.dtype), cells, equal_nan=True):
                return times.view("i8")
        found = []
        each_row = zip(*(each.cells[rows] for each in stamps), strict=True)
        for number, parts in enumerate(each_row, rows.start + 1):
            with _in_row(number):
                found.append(self._time(parts, names))
        return np.array([NO_TIME if each is None else each for each in found], "i8")

    def _column(self, name: str, series: Series, rows: slice) -> Column:
        """Each cell is read once, however many rows have it."""
        distinct, codes = series.distinct(rows)
        cells: list[Cell] = []
        numbers = []
        try:
            for each in distinct:
                cell = self._cell(name, each)
                numbers.append((0, 0, 0) if cell[0] is None else (*split_value(cell[0]), 1))
                cells.append(cell)
        except InputError:
            with _in_row(rows.start + 1 + int(np.argmax(codes == len(cells)))):
                raise
        fields = zip(zip(*numbers, strict=True), ("i8", "i1", "u1"), strict=True)
        mantissas, exponents, present = (np.array(f, dtype)[codes] for f, dtype in fields)
        text, units = (_words([cell[at] for cell in cells], codes) for at in (1, 2))
        return Column(name, mantissas, exponents, present, text, units)


def _words(distinct: Sequence[Any], codes: Array) -> Words | None:
    words = Words.of(each.encode() for each in distinct)
    return words and Words(np.asarray(words.codes)[codes], words.offsets, words.data)


def _has_times(series: Series) -> bool:
    if getattr(getattr(series.cells, "dtype", None), "kind", "O") != "O":
        return series.is_time
    return _is_time(next((cell for cell in series.cells if str(cell) not in _EMPTY), None))


def rows(source: Any, options: Options) -> Table | list[Row] | Iterator[Row]:
    """All are checked before any is used, but those of an iterator only as they come."""
    converter = _Converter(options)
    if (table := frames.columns(source)) is not None:
        return Table(list(converter.blocks(table)))
    one = isinstance(source, Mapping | bytes) or hasattr(source, "_asdict")
    records = [source] if one or not isinstance(source, Iterable) else source

    def live() -> Iterator[Row]:
        for number, record in enumerate(records, 1):
            row = converter.row(number, record)
            converter.check_ignored()
            yield row

    if isinstance(records, Iterator):
        return live()
    if found := [converter.row(number, record) for number, record in enumerate(records, 1)]:
        converter.check_ignored()
    return found
