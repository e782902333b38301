"""Python's rows, and the tables of pandas and Arrow, as `Row`s. Neither library is imported."""

import re
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, date, datetime, timedelta
from decimal import Context, Decimal
from typing import Any

from sigmote import batch
from sigmote.errors import InputError, InputTypeError
from sigmote.readings import Options, clock, zones
from sigmote.readings.stamp import UNITS, USUAL
from sigmote.rows import Row

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)

_UNITS = ("s", "ms", "us", "ns")
_COUNT = re.compile(r"-?\d+(\.\d*)?(e\+?\d\d?)?")
_NANOSECONDS = re.compile(r":\d\d[.,]\d{6}(\d{1,3})")
_TIME_NAMES = ("time", "timestamp", "datetime", "date", "time_ns", "ts")
_EMPTY = ("None", "nan", "NaT", "<NA>")  # As Python, NumPy and pandas print their empty cells.


class _Instant(str):
    """A time from a table's column of times, in ISO 8601."""


def _is_time(cell: object) -> bool:
    return isinstance(cell, date | _Instant) or type(cell).__name__ == "datetime64"


def time_ns(cell: object, name: str, options: Options) -> int | None:
    """By way of its text, which keeps the nanoseconds of NumPy and pandas."""
    text = str(cell).strip()
    if text in (*_EMPTY, ""):
        return None
    form = None if _is_time(cell) else "ns" if name == "time_ns" else options.time_format
    # Python takes such a time for the local one, and files and tables take it for UTC.
    naive = type(cell) is datetime and cell.utcoffset() is None
    if naive and not options.timezone and (time.timezone or time.altzone):
        raise InputError(
            f"the time {text} of {name!r} has no zone",
            "give it one, as datetime.now(UTC) does, or pass `timezone=`",
        )
    if form:
        clock.check_format(form)
    if _COUNT.fullmatch(text) and "%" not in (form or ""):
        count = Decimal(text)
        if (unit := form or next((u for u in _UNITS if int(count) in USUAL[u]), "")) in _UNITS:
            return round(count * UNITS[unit])
    else:
        try:
            moment = datetime.strptime(text, form) if form else datetime.fromisoformat(text)
        except (ValueError, re.error):
            pass
        else:
            beyond = _NANOSECONDS.search(text)
            return _since_1970(moment, options) + int(beyond[1].ljust(3, "0") if beyond else 0)
    raise InputError(
        f"{text[:40]!r} in {name!r} is no time",
        "give a datetime or ISO 8601, or describe it with `time_format=`, such as s or %d.%m.%Y",
    )


def _since_1970(moment: datetime, options: Options) -> int:
    if moment.tzinfo is None:
        zone = zones.named(options.timezone) if options.timezone else UTC
        before, after = (moment.replace(tzinfo=zone, fold=fold) for fold in (0, 1))
        later_by = after.timestamp() - before.timestamp()
        if later_by < 0 or (later_by and not options.fold):
            raise InputError(
                f"clocks in {zone} showed {moment} twice or never",
                "give the time with its offset, or pass `fold=` for an hour that came twice",
            )
        moment = after if options.fold == "later" else before
    return (moment - EPOCH) // timedelta(microseconds=1) * 1000


class _Converter:
    def __init__(self, options: Options) -> None:
        self._options = options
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
                f"{type(record).__name__} is no kind of row",
                'give a dict, such as {"t": 21.5}, or a Row',
            )
        cells = {str(name): cell for name, cell in record.items()}
        names = self._time_names(cells)
        parts = [cells.pop(name) for name in names]
        moment = " ".join(map(str, parts)) if len(parts) > 1 else next(iter(parts), None)
        if cells.keys() == {"values"} and isinstance(cells["values"], Mapping):
            cells = dict(cells["values"])
        return Row(time_ns(moment, " ".join(names), self._options), self._values(cells))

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
