"""Python's rows, and the tables of pandas and Arrow, as `Row`s. Neither library is imported."""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date, datetime
from decimal import Context, Decimal
from typing import Any

from sigmote import batch
from sigmote.errors import InputError, InputTypeError
from sigmote.readings import Options, dates, times
from sigmote.readings.report import CellError
from sigmote.rows import Row

_TIME_NAMES = ("time", "timestamp", "datetime", "date", "time_ns", "ts")
_EMPTY = ("None", "nan", "NaT", "<NA>")  # As Python, NumPy and pandas print their empty cells.


class _Instant(str):
    """A time from a table's column of times, in ISO 8601."""


def _is_time(cell: object) -> bool:
    return isinstance(cell, date | _Instant) or type(cell).__name__ == "datetime64"


class Clock:
    """Reads times by way of their text, so by the same rules as a file's."""

    def __init__(self, options: Options) -> None:
        self._options = options
        self._readers: dict[str | None, times.Times] = {}

    def read(self, cell: object, name: str) -> int | None:
        options, text = self._options, str(cell)
        if text in (*_EMPTY, ""):
            return None
        form = None if _is_time(cell) else "ns" if name == "time_ns" else options.time_format
        if not form and (count := times.count(text)) is not None:
            form = times.format_of_count(count)
        # Python takes such a time for the local one, and files and tables take it for UTC.
        naive = type(cell) is datetime and cell.utcoffset() is None
        if naive and not options.timezone and (time.timezone or time.altzone):
            raise InputError(
                f"the time {text} of {name!r} has no zone",
                "give it one, as datetime.now(UTC) does, or pass `timezone=`",
            )
        if form not in self._readers:
            orders = (options.date_order,) if options.date_order else dates.ORDERS
            told = replace(options, time_format=form)
            zone = options.timezone
            self._readers[form] = times.Times(told, form, zone, ("ymd", *orders))
        try:
            return self._readers[form].read(text)
        except CellError as error:
            raise InputError(f"in {name!r}, {error}") from None


class _Converter:
    def __init__(self, options: Options) -> None:
        self._options, self._clock = options, Clock(options)
        self._rounding = Context(options.digits) if options.digits else None
        self._missing = [mark.strip() for mark in options.missing]
        self._unseen = set(options.ignore)

    def row(self, number: int, record: object) -> Row:
        try:
            row = self._row(record)
            batch.encode(bytes(16), batch.Head(), [row])  # Refuses what no batch can hold.
        except InputError as error:
            raise type(error)(f"row {number}: {error.cause}", error.remedy) from None
        return row

    def check_ignored(self) -> None:
        """A slip in a name would publish the column."""
        if self._unseen:
            raise InputError(f"there is no column {min(self._unseen)!r}", "correct `ignore=`")

    def _row(self, record: Any) -> Row:
        if isinstance(record, Row):
            values = self._values(record.values)
            text, units = (
                {name: word for name, word in words.items() if name in values}
                for words in (record.text, record.units)
            )
            return Row(record.time_ns, values, record.attachment, text, units)
        record = record._asdict() if hasattr(record, "_asdict") else record
        if not isinstance(record, Mapping):
            raise InputTypeError(
                f"a {type(record).__name__} is no row", 'give a dict, such as {"t": 21.5}, or a Row'
            )
        cells = {str(name): cell for name, cell in record.items()}
        names = self._time_names(cells)
        parts = [cells.pop(name) for name in names]
        moment = " ".join(map(str, parts)) if len(parts) > 1 else next(iter(parts), None)
        if cells.keys() == {"values"} and isinstance(cells["values"], Mapping):
            cells = dict(cells["values"])
        return Row(self._clock.read(moment, " ".join(names)), self._values(cells))

    def _time_names(self, cells: Mapping[str, object]) -> Sequence[str]:
        if (asked := self._options.time_column) == ("none",):
            return ()
        if absent := [name for name in asked if name not in cells]:
            raise InputError(f"there is no column {absent[0]!r}", "correct `time_column=`")
        kept = [name for name in cells if name not in self._options.ignore]
        typed = [name for name in kept if _is_time(cells[name])]
        return asked or (typed or [name for name in kept if name.lower() in _TIME_NAMES])[:1]

    def _values(self, cells: Mapping[str, Any]) -> dict[str, Any]:
        self._unseen.difference_update(cells)
        kept = {name: cell for name, cell in cells.items() if name not in self._options.ignore}
        if not kept:
            raise InputError("it has no values", "give it one, or check `ignore=`")
        empty = (*_EMPTY, "", *self._missing)
        values = Row(None, {k: None if str(v) in empty else v for k, v in kept.items()}).values
        return {name: self._adjusted(value) for name, value in values.items()}

    def _adjusted(self, value: Decimal | None) -> Decimal | None:
        if value is None or (self._missing and f"{value.normalize():f}" in self._missing):
            return None
        return self._rounding.plus(value) if self._rounding else value


def _of_arrow(column: Any) -> Iterable[object]:
    kind = str(column.type)
    if kind.startswith("timestamp"):  # Python's datetime has no nanoseconds.
        zone = "Z" if column.type.tz else ""
        moments = map(str, column.to_numpy(zero_copy_only=False))
        return (_Instant(each if each == "NaT" else each + zone) for each in moments)
    # Python's float would show digits that a narrower one never had.
    narrow = kind in ("float", "halffloat")
    cells: Iterable[object] = (
        column.to_numpy(zero_copy_only=False) if narrow else column.to_pylist()
    )
    return cells


def _of_pandas(frame: Any) -> Iterator[tuple[object, Iterable[object]]]:
    """An index is a column too, unless it only numbers the rows."""
    levels = [frame.index.get_level_values(at) for at in range(frame.index.nlevels)]
    columns = [
        ("time" if each.name is None else each.name, each)
        for each in levels
        if each.name is not None or each.inferred_type not in ("integer", "empty")
    ]
    for name, column in (*columns, *frame.items()):
        arrow = hasattr(column.dtype, "pyarrow_dtype")
        yield name, _of_arrow(column.array.__arrow_array__()) if arrow else column.array


def _records(source: Any) -> Iterable[object]:
    if hasattr(source, "iloc"):
        columns = list(_of_pandas(source.to_frame() if source.ndim == 1 else source))
    elif hasattr(source, "column_names"):
        columns = list(zip(source.column_names, map(_of_arrow, source.columns), strict=True))
    elif hasattr(source, "to_arrow") and not isinstance(source, list):
        return _records(source.to_arrow())
    elif hasattr(source, "read_next_batch"):
        return _records(source.read_all())
    else:
        one = isinstance(source, Mapping | bytes) or hasattr(source, "_asdict")
        return [source] if one or not isinstance(source, Iterable) else source
    names = [str(name) for name, _ in columns]
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"two columns are named {twice[0]!r}", "rename one, or drop the index")
    lines = zip(*(cells for _, cells in columns), strict=True)
    return [dict(zip(names, line, strict=True)) for line in lines]


def rows(source: object, options: Options) -> list[Row] | Iterator[Row]:
    """All are checked before any is used, but those of an iterator only as they come."""
    records, converter = _records(source), _Converter(options)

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
