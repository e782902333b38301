"""Gives each column its part: the time, a channel, a row number, or nothing."""

import re
import shlex
import unicodedata

from sigmote.readings import times
from sigmote.readings.cells import Kind, are_row_numbers, kind, names_a_time, usual_kind, words
from sigmote.readings.numbers import Numbers
from sigmote.readings.options import Options
from sigmote.readings.report import Report, quote
from sigmote.readings.table import Record, Table
from sigmote.rows import MAX_CHANNELS, MAX_NAME_BYTES

_ROW_NUMBER = re.compile(r"|#|no\.|unnamed: 0|\.\.\.1", re.IGNORECASE)
_CALENDAR = ("year", "month", "day", "hour", "minute", "second")
_DURATION = re.compile(r"\b(?:[mun]?s|secs?|seconds|millis|min|minutes|h|hours|elapsed|up|run)\b")
_REMARKS = re.compile(r"(?:remarks?|comments?|notes?|description|bemerkung(?:en)?|kommentar)")
_MIDNIGHT = re.compile(r"[ T]0?0:00(?::00)?\s*$")  # A spreadsheet adds it to a bare date.
_DAY_FRACTION = r"0(?:[.,]\d+)?"
_INVISIBLE = re.compile("[\u200b\ufeff]")


def _tidy(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", name)).split())


def _is_label(cell: str) -> bool:
    return kind(cell) is Kind.TEXT and cell.strip()[:1].isalpha()


class Columns:
    def __init__(
        self, table: Table, sample: list[Record], numbers: Numbers, options: Options, report: Report
    ) -> None:
        self._table, self._sample, self._numbers = table, sample, numbers
        self._options, self._report = options, report
        self._left_out = {
            column: "--ignore" for name in options.ignore for column in self._find(name, "--ignore")
        }
        self.time_format = options.time_format
        self._calendar = False
        self.time = self._time_columns()
        self.channels: dict[int, str] = {}
        self.blank: list[int] = []
        """Columns with no heading and, so far, no value, as a trailing separator makes."""
        self.labels: dict[int, str] = {}
        """Columns that hold the same text in every row, such as a logger's name."""
        self.remarks: list[int] = []
        self.width = 0
        self.extend()
        if not self.channels and table.fixed_time_column is None:
            raise report.error(
                "has no column of values; check --separator, --ignore, --missing and --time-column"
            )

    def _values(self, column: int) -> list[str]:
        cells = (cells[column] for _, cells in self._sample if column < len(cells))
        return [cell for cell in cells if not self._numbers.is_missing(cell)]

    def _find(self, wanted: str, flag: str) -> list[int]:
        """The columns that a flag names, by heading or by number."""
        names = [_tidy(name) for name in self._table.names]
        for fold in (str, str.casefold):
            if found := [i for i, name in enumerate(names) if fold(name) == fold(_tidy(wanted))]:
                return found
        numbered = {str(i + 1): i for i in range(len(names))}
        parts = [part.strip().removeprefix("column_") for part in wanted.split(",")]
        if len(parts) > 1:
            return [column for part in parts for column in self._find(part, flag)]
        if parts[0] in numbered:
            return [numbered[parts[0]]]
        raise self._report.error(
            f"has no column {quote(wanted)}; give {flag} a number from 1 to {len(names)} or one of"
            f" the headings: {', '.join(quote(name) for name in names if name) or 'there are none'}"
        )

    def _time_columns(self) -> list[int]:
        named = self._options.time_column
        if named == ("none",):
            return []
        if not named and self._table.fixed_time_column is None:
            return self._detect_time()
        chosen = [self._find(name, "--time-column") for name in named] or [[0]]
        columns = [column for found in chosen for column in found]
        self._calendar = len(columns) >= 3 and not self.time_format
        if len(columns) == 1 and not self.time_format:
            self.time_format = self._count_format(columns[0])
        return columns

    def _detect_time(self) -> list[int]:
        names = self._table.names
        free = [column for column in range(len(names)) if column not in self._left_out]
        kinds = {column: usual_kind(self._values(column)) for column in free}
        timely = [column for column in free if names_a_time(names[column])]
        if self.time_format:
            return (timely or free)[:1]
        dated = [c for c in free if kinds[c] is Kind.DATE] or list(filter(self._compact, timely))
        clocks = [column for column in free if kinds[column] is Kind.CLOCK]
        if dated:
            return dated[:1] + self._clock_beside(dated[0], clocks, timely)
        by_word = {words(names[column]): column for column in free}
        if all(part in by_word for part in _CALENDAR[:3]):
            self._calendar = True
            count = next((i for i, part in enumerate(_CALENDAR) if part not in by_word), 6)
            return [by_word[part] for part in _CALENDAR[:count]]
        untitled = [c for c in free[:1] if words(names[c]) in ("", "t")]
        for column in timely + untitled:
            form = self._count_format(column)
            if form and (form != times.SERIAL or self._may_be_serial(column)):
                self.time_format = form
                whole_days = form == times.SERIAL and self._all(column, r"\d+")
                fractions = [c for c in timely if whole_days and self._all(c, _DAY_FRACTION)]
                return [column, *fractions[:1]]
        # Unreadable or empty, but headed as the time: its cells get the errors of a time.
        plain = ("time", "date", "timestamp", "datetime", "date time")
        unread = [column for column in timely if kinds[column] in (Kind.TEXT, Kind.EMPTY)]
        return [column for column in unread if words(names[column]) in plain][:1]

    def _all(self, column: int, shape: str) -> bool:
        values = self._values(column)
        return bool(values) and all(re.fullmatch(shape, cell.strip()) for cell in values)

    def _clock_beside(self, dated: int, clocks: list[int], timely: list[int]) -> list[int]:
        """The column with the time of day, if the column of dates lacks it."""
        if any(":" in _MIDNIGHT.sub("", cell) for cell in self._values(dated)):
            return []
        if self._all(dated, r"\d{8}"):
            clocks = clocks + [column for column in timely if self._all(column, r"\d{4}|\d{6}")]
        return clocks[:1]

    def _compact(self, column: int) -> bool:
        """Such as 20240131 or 20240131235900."""
        shape = r"(?:19|20)\d\d(?:0\d|1[012])[0-3]\d(?:\d{4}|\d{6})?"
        values = self._values(column)
        return bool(values) and bool(re.fullmatch(shape, values[0].strip()))

    def _count_format(self, column: int) -> str | None:
        counts = sorted(n for n in map(times.count, self._values(column)) if n is not None)
        if not counts or self._compact(column):
            return None
        return times.format_of_count(counts[len(counts) // 2])

    def _may_be_serial(self, column: int) -> bool:
        """40000 may as well be the milliseconds since a board started."""
        name = words(self._table.names[column])
        fractions = any(re.search(r"[.,]\d{4}", cell) for cell in self._values(column))
        return bool(name) and not _DURATION.search(name) and ("dat" in name or fractions)

    def time_text(self, cells: list[str]) -> str:
        """The row's time as one text; empty if it has none."""
        if len(self.time) == 1:
            return cells[self.time[0]]
        parts = [cells[column].strip() for column in self.time]
        if all(map(self._numbers.is_missing, parts)):
            return ""
        if self.time_format == times.SERIAL:
            return parts[0] + (parts[1].removeprefix("0") if parts[1][:1] == "0" else "?")
        if not self._calendar:
            day = parts[0] if self.time_format else _MIDNIGHT.sub("", parts[0])
            return " ".join(part or "?" for part in (day, *parts[1:]))
        clock = [part.zfill(2) if part else "?" for part in parts[3:]] + ["00"] * (6 - len(parts))
        return f"{'-'.join(parts[:3])} {':'.join(clock)}"

    def extend(self) -> None:
        """Take in the columns that the table has and that have no part yet."""
        for column in range(self.width, len(self._table.names)):
            name, values = _tidy(self._table.names[column]), self._values(column)
            if column in self.time or column in self._left_out:
                continue
            if not name and not values:
                self.blank.append(column)
            elif self._is_row_number(column, name, values):
                self._left_out[column] = "row numbers"
            elif _REMARKS.fullmatch(words(name)) and usual_kind(values) is not Kind.NUMBER:
                self._left_out[column] = "remarks"
                self.remarks.append(column)
            elif values and all(kind(cell) is not Kind.NUMBER for cell in values):
                self._take_text(column, values)
            else:
                self.add_channel(column)
        self.width = len(self._table.names)

    def _is_row_number(self, column: int, name: str, values: list[str]) -> bool:
        headed = any(self._table.names) and len(self._table.names) > 1
        return (
            column == 0 and headed and bool(_ROW_NUMBER.fullmatch(name)) and are_row_numbers(values)
        )

    def _take_text(self, column: int, values: list[str]) -> None:
        """Text that differs from row to row may say what a value means, so the user decides."""
        if len(set(values)) == 1 and _is_label(values[0]) and len(values) == len(self._sample):
            self._left_out[column] = "the same text in every row"
            self.labels[column] = values[0]
        elif len(values) == 1 and kind(values[0]) is Kind.TEXT:
            self.add_channel(column)  # More likely one bad value than a column of text.
        else:
            line = next(line for line, cells in self._sample if cells[column:][:1] == values[:1])
            problem = self.why_not_a_channel(column, values[0])
            raise self._report.error(problem, line, self._table.place(column))

    def why_not_a_channel(self, column: int, cell: str) -> str:
        flag = f"--ignore {shlex.quote(_tidy(self._table.names[column]) or str(column + 1))}"
        remedy = {
            Kind.DATE: f"a second time; leave it out with {flag}, or choose it with --time-column",
            Kind.CLOCK: f"a time of day without a date; add the date, or leave it out with {flag}",
            Kind.NUMBER: "a number below text; name that text with --missing",
        }.get(kind(cell), f"text, and a channel holds numbers; leave the column out with {flag}")
        return f"{quote(cell)} is {remedy}"

    def add_channel(self, column: int) -> None:
        wanted = name = _tidy(self._table.names[column]) or f"column_{column + 1}"
        later = {_tidy(other) for other in self._table.names[column + 1 :]} - {wanted}
        copy = 1
        while name in self.channels.values() or name in later:
            copy += 1
            name = f"{wanted}_{copy}"
        if len(name.encode(errors="replace")) > MAX_NAME_BYTES or not name.isprintable():
            raise self._report.error(
                f"a heading must be printable and at most {MAX_NAME_BYTES} bytes; rename it",
                column=f"column {column + 1}",
            )
        if len(self.channels) == MAX_CHANNELS:
            raise self._report.error(
                f"has over {MAX_CHANNELS} channels; leave some out with --ignore, or split the file"
            )
        self.channels = dict(sorted({**self.channels, column: name}.items()))
        if column in self.blank:
            self.blank.remove(column)

    def describe_left_out(self) -> str:
        return ", ".join(f"{self._table.place(c)}: {why}" for c, why in self._left_out.items())
