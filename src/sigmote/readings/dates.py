"""The spellings of a date and a time of day, and the evidence for the order of day and month."""

import re
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from sigmote.readings.numbers import unwrap
from sigmote.readings.options import DateOrder

SECOND = 10**9
HOUR = 3600 * SECOND
DAY = 24 * HOUR
ORDERS: tuple[DateOrder, ...] = ("dmy", "mdy", "ymd")

_MAX_LENGTH = 80
_EPOCH = date(1970, 1, 1).toordinal()
# English, then German, French, Spanish, Italian, Portuguese and Dutch where they differ.
_MONTH_NAMES = (
    "january januar jänner janvier enero gennaio janeiro januari",
    "february februar février fevrier febrero febbraio fevereiro februari",
    "march märz mrz mars marzo março maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août aout agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre diciembre dicembre dezembro",
)
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? *")
_FILLER = re.compile(r"(?<=\d)(?:st|nd|rd|th|er)\b|\b(?:of|de|at)\b")
_DATE_GAP = re.compile(r"[-/., 年月日]+")
_COMPACT_DATE = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)", re.ASCII)
_COMPACT_TIME = re.compile(r"^((?:19|20)\d{6})[T_ -]?(\d\d)(\d\d)(\d\d)?(?!\d)", re.ASCII)
_DOTTED_TIME = re.compile(r"(?<=[\d,][ T_])(\d\d?)([.h-])(\d\d)(?:\2(\d\d))?(?=$|[ Z+.])", re.ASCII)
_ISO = re.compile(r"(\d{4}-\d\d-\d\d)[T ]([01]\d|2[0-3]):([0-5]\d):([0-5]\d)(Z?)", re.ASCII)
_CLOCK = re.compile(
    r"(?<![\d:])(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?(?: ?([ap])\.? ?m\b\.?)?", re.A | re.I
)
_ZONE = re.compile(r"[A-Z]{1,5}|(?:UTC|GMT)? ?[+-]\d\d?(?::?\d\d)?(?: \(?[A-Z][\w ]*\)?)?")
_YEAR_LAST = re.compile(r"(.*?) ?(\b(?<![+-])\d{4})")


class Written(NamedTuple):
    """A time as it stands in a file, before the order of its date and its zone are applied."""

    date: str
    clock_ns: int
    zone: str


def _month(word: str) -> int | None:
    found = [
        number
        for number, names in enumerate(_MONTH_NAMES, 1)
        if len(word) >= 3 and any(name.startswith(word) for name in names.split())
    ]
    return found[0] if len(found) == 1 else None


def _day_number(year: str, month: str, day: str) -> int | None:
    if len(year) not in (2, 4) or len(month) > 2 or len(day) > 2:
        return None
    century = 0 if len(year) == 4 else 2000 if int(year) < 69 else 1900
    try:
        return date(century + int(year), int(month), int(day)).toordinal() - _EPOCH
    except ValueError:
        return None


def _fields(text: str) -> list[str]:
    if compact := _COMPACT_DATE.fullmatch(text):
        return list(compact.groups())
    bare = _FILLER.sub(" ", _WEEKDAY.sub("", text.lower()))
    spaced = re.sub(r"(?<=\d)(?=[a-z])|(?<=[a-z])(?=\d)", " ", bare)
    return [field for field in _DATE_GAP.split(spaced) if field]


def _is_digits(field: str) -> bool:
    return field.isascii() and field.isdigit()


@lru_cache(maxsize=1024)
def days_by_order(text: str) -> dict[DateOrder, int] | None:
    """Days since 1970 under each order that gives a real date; None if it has no date's shape.

    A date that shows its own order, by a leading year or a month's name, is the same under all.
    """
    fields = _fields(text)
    words = [field for field in fields if not _is_digits(field)]
    if len(fields) != 3 or len(words) > 1:
        return None
    first, second, third = fields
    days: dict[DateOrder, int | None]
    if words:
        if not (month := _month(words[0])):
            return None
        day, year = (field for field in fields if _is_digits(field))
        if len(day) == 4:
            day, year = year, day
        days = dict.fromkeys(ORDERS, _day_number(year, str(month), day))
    elif len(second) > 2 or len(third) == 3 or len(first) == 3 or not _one_gap(text):
        return None
    elif len(first) == 4:
        days = dict.fromkeys(ORDERS, _day_number(first, second, third))
    else:
        days = {
            "dmy": _day_number(third, second, first),
            "mdy": _day_number(third, first, second),
            "ymd": _day_number(first, second, third),
        }
    return {order: day for order, day in days.items() if day is not None}


def _one_gap(text: str) -> bool:
    """Three numbers are a date only with the same mark between them, unlike 1,20.5 or 1 2 20."""
    shape = r"(?:[A-Za-z]+\.?,? )?(?:\d+([-/.]) ?\d+\1 ?\d+\.?|\d{8}|\d+年\d+月\d+日)"
    return re.fullmatch(shape, text) is not None


def _clock_ns(clock: re.Match[str]) -> int | None:
    hour, minute, second = int(clock[1]), int(clock[2]), int(clock[3] or 0)
    fraction = (clock[4] or "").rstrip("0")
    if clock[5]:
        if hour > 12:
            return None
        hour = hour % 12 + (12 if clock[5] in "pP" else 0)
    if minute > 59 or second > 60 or len(fraction) > 9:
        return None
    if hour > 23 and (hour, minute, second, fraction) != (24, 0, 0, ""):
        return None
    return (hour * 3600 + minute * 60 + second) * SECOND + int(fraction.ljust(9, "0"))


def _with_colons(text: str) -> str:
    text = re.sub(r"(?<=\d{4}):(?=\d\d:\d\d)", " ", text)  # As SAS and web servers write it.
    text = _COMPACT_TIME.sub(lambda t: f"{t[1]} {t[2]}:{t[3]}:{t[4] or '00'}", text)
    return _DOTTED_TIME.sub(lambda t: f"{t[1]}:{t[3]}:{t[4] or '00'}", text)


def split(cell: str) -> Written | None:
    """The parts of a date, a time of day, or both; None if the cell is none of these."""
    if iso := _ISO.fullmatch(cell):
        day, hour, minute, second, zone = iso.groups()
        return Written(day, (int(hour) * 3600 + int(minute) * 60 + int(second)) * SECOND, zone)
    if len(cell) > _MAX_LENGTH:
        return None
    text = " ".join(unwrap(cell).split())
    if not (clock := _CLOCK.search(text)):
        if days_by_order(text) is not None:
            return Written(text, 0, "")
        clock = _CLOCK.search(text := _with_colons(text))
    if not clock or (clock_ns := _clock_ns(clock)) is None:
        return None
    day, zone = (
        text[: clock.start()].removesuffix(" at ").rstrip(" ,Tt_-:@"),
        text[clock.end() :].strip(" ,"),
    )
    if not day and days_by_order(zone) is not None:
        day, zone = zone, ""
    elif day and zone and (year_last := _YEAR_LAST.fullmatch(zone)):  # As C's ctime() writes it.
        day, zone = f"{day} {year_last[2]}", year_last[1]
    zone = "Z" if zone == "z" else zone
    if (zone and not _ZONE.fullmatch(zone)) or (day and days_by_order(day) is None):
        return None
    return Written(day, clock_ns, zone)


@dataclass
class _Pace:
    """The steps from row to row, under one order."""

    last: int | None = None
    steps: int = 0
    shortest: int = 2**80
    longest: int = -(2**80)
    shortest_between_dates: int = 2**80

    def add(self, time_ns: int, new_date: bool) -> None:
        if self.last is not None and (step := time_ns - self.last):
            self.steps += 1
            self.shortest, self.longest = min(self.shortest, step), max(self.longest, step)
            if new_date:
                self.shortest_between_dates = min(self.shortest_between_dates, abs(step))
        self.last = time_ns

    def is_even(self) -> bool:
        """Even enough for months of 28 to 31 days."""
        return self.steps >= 3 and self.longest - self.shortest <= abs(self.longest) / 8


class OrderEvidence:
    """Weighs the three orders against the dates of a file, in constant memory."""

    def __init__(self) -> None:
        self.paces = {order: _Pace() for order in ORDERS}
        self.example: tuple[int, str] | None = None
        """The line and text of the first date on which the remaining orders disagree."""
        self.reason = ""
        self._last: Written | None = None
        self._longest_within_a_day = 0

    def add(self, written: Written, line: int) -> None:
        days = days_by_order(written.date) or {}
        if not any(order in days for order in self.paces):
            return  # The check of the rows reports it.
        new_date = self._last is not None and self._last.date != written.date
        if self._last and not new_date:
            step = abs(written.clock_ns - self._last.clock_ns)
            self._longest_within_a_day = max(self._longest_within_a_day, step)
        if new_date or not self._last:
            self._rule_out(days, written.date, line)
        for order, pace in self.paces.items():
            pace.add(days[order] * DAY + written.clock_ns, new_date)
        self._last = written

    def _rule_out(self, days: dict[DateOrder, int], text: str, line: int) -> None:
        if not self.paces.keys() <= days.keys():
            self.paces = {order: pace for order, pace in self.paces.items() if order in days}
            self.reason = f'"{text}" on line {line} allows no other'
        if not (self.example and self._disagree(self.example[1])):
            self.example = (line, text) if self._disagree(text) else None

    def _disagree(self, text: str) -> bool:
        days = days_by_order(text) or {}
        return len({days[order] for order in self.paces}) > 1

    def verdict(self) -> DateOrder | None:
        """The order, if the dates so far leave no doubt; `reason` then says why."""
        if len(self.paces) == 1:
            return next(iter(self.paces))
        if not self.example:
            return None
        usual = min(2 * self._longest_within_a_day, 12 * HOUR)
        overnight = [o for o, pace in self.paces.items() if pace.shortest_between_dates <= usual]
        steady = overnight or [order for order, pace in self.paces.items() if pace.is_even()]
        if len(steady) == 1:
            self.reason = "only then do the times advance steadily"
            return steady[0]
        if "dmy" in self.paces and re.fullmatch(r"\d+\. ?\d+\. ?\d{4}\.?", self.example[1]):
            self.reason = "dates with dots are written so"
            return "dmy"
        return None
