"""Gives each column its part: the time, a channel, or none as long as it holds nothing."""

import re
from functools import cache

from sigmote._core.native import CData
from sigmote.readings import stamp
from sigmote.readings.cells import (
    Kind,
    are_row_numbers,
    is_empty,
    kind,
    tidy,
    usual_kind,
    words,
)
from sigmote.readings.options import Options
from sigmote.readings.report import Report, quote
from sigmote.readings.table import Record, Table
from sigmote.rows import MAX_CHANNELS, MAX_NAME_BYTES

_ROW_NUMBER = re.compile(r"|#|no\.|unnamed: 0|\.\.\.1", re.IGNORECASE)
_REMARKS = re.compile(r"(?:remarks?|comments?|notes?|description|bemerkung(?:en)?|kommentar)")


class Columns:
    def __init__(
        self, table: Table, sample: list[Record], rules: CData, options: Options, report: Report
    ) -> None:
        self._table, self._sample, self._rules = table, sample, rules
        self._released, self._report = options.released, report
        self._sparse = options.sparse
        self.values = cache(self._values)
        for name in options.ignore:
            table.left_out |= dict.fromkeys(self.find(name, "`ignore=`"), "as `ignore=` says")
        self.stamp = stamp.Stamp()
        if options.time_column != ("none",):
            named = [c for name in options.time_column for c in self.find(name, "`time_column=`")]
            self.stamp = stamp.Finder(table, self.values, options, report).find(named)
        self.channels: dict[int, str] = {}
        self.spare: list[int] = []
        """Columns that become channels with their first cell, as a trailing separator makes."""
        self.row_numbers: int | None = None
        """A column that is left out for as long as it only counts the rows."""
        self.first_row_number = 0
        self.width = 0
        self.extend()
        if not self.channels and table.time_column is None:
            raise report.error(
                "has no column of values; check `separator=`, `ignore=`, `missing=` and"
                " `time_column=`"
            )

    def _values(self, column: int) -> list[str]:
        cells = (cells[column] for _, cells in self._sample if column < len(cells))
        return [cell for cell in cells if not is_empty(cell, self._rules)]

    def find(self, wanted: str, flag: str) -> list[int]:
        """The columns that a flag names, by heading or by number."""
        names = [tidy(name) for name in self._table.names]
        for fold in (str, str.casefold):
            if found := [i for i, name in enumerate(names) if fold(name) == fold(tidy(wanted))]:
                return found
        numbered = {str(i + 1): i for i in range(len(names))}
        parts = [part.strip().removeprefix("column_") for part in wanted.split(",")]
        if len(parts) > 1:
            return [column for part in parts for column in self.find(part, flag)]
        if parts[0] in numbered:
            return [numbered[parts[0]]]
        if self._sparse:  # No refusal will show that the name is an object's.
            within = f"{wanted}.".casefold()
            return [i for i, name in enumerate(names) if name.casefold().startswith(within)]
        raise self._report.error(
            f"has no column {quote(wanted)}; give {flag} a number from 1 to {len(names)} or one of"
            f" the headings: {', '.join(quote(name) for name in names if name) or 'there are none'}"
        )

    def extend(self) -> None:
        """Take in the columns that the table has and that have no part yet."""
        table = self._table
        for column in range(self.width, len(table.names)):
            # An interval says more than its start, so it is text too.
            timed = column in self.stamp.columns and not self.stamp.intervals
            if timed or column in table.left_out | table.companions:
                continue
            name, values = tidy(table.names[column]), self.values(column)
            if not name and not values:
                self.spare.append(column)
            elif self._is_row_number(column, name, values):
                self.spare.append(column)
                self.row_numbers = column
                self.first_row_number = _whole(values[0]) if values else 1
            elif self._released and _was_text(name, values):
                table.left_out[column] = "text"
            else:
                self.add_channel(column)
        self.width = len(table.names)

    def _is_row_number(self, column: int, name: str, values: list[str]) -> bool:
        headed = any(self._table.names) and len(self._table.names) > 1
        if column or not (headed and _ROW_NUMBER.fullmatch(name) and are_row_numbers(values)):
            return False
        if self._released or not values:
            return True
        # Where a count breaks off later, the scanner finds it, so that earlier rows stay the same.
        first = _whole(values[0])
        starts = first <= 1 or self._table.has_row_names  # Part of a frame keeps its numbers.
        return starts and all(_whole(cell) == first + 1 for cell in values[1:2])

    def add_channel(self, column: int) -> None:
        wanted = name = self._table.name(column)
        later = set(map(tidy, self._table.names[column + 1 :])) - {wanted}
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
                f"has over {MAX_CHANNELS} channels; leave some out with `ignore=`, or split it"
            )
        self.channels = dict(sorted({**self.channels, column: name}.items()))
        if column in self.spare:
            self.spare.remove(column)

    def left_out(self) -> dict[int, str]:
        numbers = {} if self.row_numbers is None else {self.row_numbers: "row numbers"}
        found = numbers | self._table.left_out
        return {c: why for c, why in sorted(found.items()) if c not in self._table.companions}


def _whole(cell: str) -> int:
    return int(re.split("[.,]", cell)[0])


def _was_text(name: str, values: list[str]) -> bool:
    """Whether version 0.1 left the column out."""
    if _REMARKS.fullmatch(words(name)):
        return usual_kind(values) is not Kind.NUMBER
    return bool(values) and all(kind(cell) is not Kind.NUMBER for cell in values)
