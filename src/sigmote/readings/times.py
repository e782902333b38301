"""Reads the time of each row, from a date, a count since 1970 or a spreadsheet's day number."""

import re
from datetime import UTC, date, datetime, timedelta
from fractions import Fraction

from sigmote.errors import InputError
from sigmote.readings import dates, zones
from sigmote.readings.dates import DAY, SECOND
from sigmote.readings.numbers import unwrap
from sigmote.readings.options import DateOrder, Options
from sigmote.readings.report import CellError, quote
from sigmote.rows import TIMES_NS

UNITS = {"s": SECOND, "ms": 10**6, "us": 10**3, "ns": 1}
SERIAL = "serial"

_COUNT = re.compile(r"-?\d{1,19}(?:[.,](\d{1,20}))?(?:[eE]\+?(\d\d?))?", re.ASCII)
_MAX_CLOCKS = 4096
_SERIAL_OF_1970 = 25569
_SERIALS = (32874, 73051)  # 1990 to 2100.
_SECONDS = (631152000, 4102444800)  # The same years.


def count(cell: str) -> Fraction | int | None:
    text = unwrap(cell)
    if not _COUNT.fullmatch(text):
        return None
    return int(text) if text.isdigit() else Fraction(text.replace(",", "."))


def format_of_count(value: Fraction | int) -> str | None:
    """The one way in which a number is a time between 1990 and 2100, if there is one."""
    whole = int(value)
    for name, unit in UNITS.items():
        if _SECONDS[0] <= whole * unit // SECOND < _SECONDS[1]:
            return name
    return SERIAL if _SERIALS[0] <= whole < _SERIALS[1] else None


def ambiguous_date(text: str, orders: tuple[DateOrder, ...] = dates.ORDERS) -> str:
    days = dates.days_by_order(text) or {}
    choices = [
        f"--date-order {order} if it means {date(1970, 1, 1) + timedelta(days[order]):%d %B %Y}"
        for order in orders
        if order in days
    ]
    return f"the date {quote(text)} is ambiguous: pass {', or '.join(choices)}"


def _serial_ns(value: Fraction | int, cell: str) -> int:
    """A day's fraction is inexact: take the whole second if it prints so, else the millisecond."""
    exact = Fraction(value - _SERIAL_OF_1970) * DAY
    decimals = len(re.split("[.,]", unwrap(cell) + ".")[1])
    second = round(exact / SECOND) * SECOND
    return second if abs(second - exact) <= DAY / 10**decimals / 2 else round(exact / 10**6) * 10**6


class Times:
    """One pass over the time column."""

    def __init__(
        self, options: Options, form: str | None, zone: str | None, orders: tuple[DateOrder, ...]
    ) -> None:
        if form and form not in UNITS and form != SERIAL and "%" not in form:
            raise InputError(
                f"--time-format {form} is unknown; give s, ms, us, ns, serial,"
                " or a pattern such as '%d.%m.%Y %H:%M'"
            )
        self._form, self._options, self._orders = form, options, orders
        self._clock = zones.LocalClock(zones.named(zone) if zone else UTC, options.fold)
        self._date, self._day_ns = "", 0
        self._clocks: dict[str, dates.Written] = {}

    def read(self, cell: str) -> int:
        if not self._form:
            time_ns = self._from_text(cell)
        elif "%" in self._form:
            time_ns = self._from_pattern(cell, self._form)
        else:
            time_ns = self._from_count(cell, self._form)
        return _within_limits(time_ns, cell)

    def _from_text(self, cell: str) -> int:
        written = self._split(cell)
        if not written or not written.date:
            raise CellError(
                f"{quote(cell)} is not a date and time; correct it, or describe it with"
                " --time-format"
            )
        if written.date != self._date:
            self._date, self._day_ns = written.date, self._day(written.date) * DAY
        local_ns = _within_limits(self._day_ns + written.clock_ns, cell)
        if not written.zone:
            return self._clock.to_utc(local_ns)
        if (offset := zones.offset_seconds(written.zone)) is not None:
            return local_ns - offset * SECOND
        if self._options.timezone and written.zone.isalpha():
            return self._clock.to_utc(local_ns)
        raise CellError(
            f"the zone {quote(written.zone)} is unknown or has several meanings;"
            " say which with --timezone, such as --timezone America/Chicago"
        )

    def _split(self, cell: str) -> dates.Written | None:
        """Most rows have the date of the row before, and a time of day that earlier days had."""
        rest = cell.removeprefix(self._date)
        same_date = len(rest) < len(cell)
        if same_date and (known := self._clocks.get(rest)):
            return dates.Written(self._date, known.clock_ns, known.zone)
        written = dates.split(cell)
        if same_date and written and written.date == self._date and len(self._clocks) < _MAX_CLOCKS:
            self._clocks[rest] = written
        return written

    def _day(self, text: str) -> int:
        by_order = dates.days_by_order(text) or {}
        days = {by_order[order] for order in self._orders if order in by_order}
        if len(days) > 1:
            raise CellError(ambiguous_date(text, self._orders))
        if days:
            return days.pop()
        if by_order:
            raise CellError(
                f"{quote(text)} is no date in the order {' or '.join(self._orders)}; write all"
                " dates in one order, or pass the right --date-order"
            )
        raise CellError(f"{quote(text)} is not a day of the calendar; correct it")

    def _from_pattern(self, cell: str, pattern: str) -> int:
        try:
            moment = datetime.strptime(unwrap(cell), pattern)
        except (ValueError, re.error):
            raise CellError(
                f"{quote(cell)} does not fit --time-format {quote(pattern)}; correct one of them"
            ) from None
        since_1970 = moment.replace(tzinfo=None) - datetime(1970, 1, 1)
        offset = moment.utcoffset()
        time_ns = (since_1970 - (offset or timedelta())) // timedelta(microseconds=1) * 1000
        return self._clock.to_utc(_within_limits(time_ns, cell)) if offset is None else time_ns

    def _from_count(self, cell: str, form: str) -> int:
        value = count(cell)
        if value is None:
            raise CellError(f"{quote(cell)} is not a number, as the other times are; correct it")
        if not self._options.time_format and format_of_count(value) != form:
            raise CellError(
                f"{quote(cell)} is far from the other times; correct it, or pass"
                f" --time-format {form} if it is right"
            )
        if form == SERIAL:
            return self._clock.to_utc(_within_limits(_serial_ns(value, cell), cell))
        return round(value * UNITS[form])


def _within_limits(time_ns: int, cell: str) -> int:
    if time_ns not in TIMES_NS:
        raise CellError(f"{quote(cell)} is outside the years 1678 to 2261; correct it")
    return time_ns
