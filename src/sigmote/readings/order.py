"""The evidence for the order of day and month."""

import re
from dataclasses import dataclass
from datetime import date, timedelta

from sigmote.readings.dates import DAY_S, ORDERS, Shape
from sigmote.readings.options import DateOrder
from sigmote.readings.report import quote

_STATED = re.compile(r"(?i)\b(?:dd?\W(?:mm?)\Wyy|mm?\Wdd?\Wyy|yy\Wmm\Wdd\b|tt\.mm\.jj)")


def stated(lines: list[str], date: str) -> DateOrder | None:
    """The order of a heading or a setting such as "dd-mm-yyyy", if `date` has the same marks."""
    by_letter: dict[str, DateOrder] = {"d": "dmy", "t": "dmy", "m": "mdy", "y": "ymd"}
    found = {
        by_letter[each[0].lower()]
        for line in lines
        for each in _STATED.findall(line)
        if each.strip("dmytjDMYTJ")[0] in date
    }
    return found.pop() if len(found) == 1 else None


def ambiguous(shape: Shape, orders: tuple[DateOrder, ...]) -> str:
    choices = [
        f"`date_order={order}` if it means {date(1970, 1, 1) + timedelta(0, seconds):%d %B %Y}"
        for order, seconds in shape.seconds().items()
        if order in orders
    ]
    return f"the date {quote(shape.date)} is ambiguous; pass {', or '.join(choices)}"


@dataclass
class _Pace:
    """The steps from row to row, under one order."""

    last: int | None = None
    steps: int = 0
    shortest: int = 2**80
    longest: int = -(2**80)
    shortest_between_dates: int = 2**80
    longest_within_a_day: int = 0

    def add(self, seconds: int, new_date: bool) -> None:
        if self.last is not None and (step := seconds - self.last):
            self.steps += 1
            self.shortest, self.longest = min(self.shortest, step), max(self.longest, step)
            if new_date:
                self.shortest_between_dates = min(self.shortest_between_dates, abs(step))
            else:
                self.longest_within_a_day = max(self.longest_within_a_day, abs(step))
        self.last = seconds

    def runs_through_midnight(self) -> bool:
        return self.shortest_between_dates <= min(2 * self.longest_within_a_day, DAY_S / 2)

    def is_even(self) -> bool:
        """Even enough for months of 28 to 31 days."""
        return self.steps >= 3 and self.longest - self.shortest <= abs(self.longest) / 8


class Evidence:
    """Weighs the three orders against the dates of a file, in constant memory."""

    def __init__(self) -> None:
        self.paces = {order: _Pace() for order in ORDERS}
        self.example: tuple[int, Shape] | None = None
        """The first date on which the remaining orders disagree, with its line."""
        self.reason = ""
        self._date = ""

    def add(self, shape: Shape, line: int) -> None:
        seconds = shape.seconds()
        if not any(order in seconds for order in self.paces):
            return  # The check of the rows reports it.
        if not self.paces.keys() <= seconds.keys():
            self.paces = {order: pace for order, pace in self.paces.items() if order in seconds}
            self.reason = f"{quote(shape.date)} on line {line} allows no other"
            if self.example and not self._disagree(self.example[1].seconds()):
                self.example = None
        if not self.example and self._disagree(seconds):
            self.example = (line, shape)
        for order, pace in self.paces.items():
            pace.add(seconds[order], shape.date != self._date)
        self._date = shape.date

    def jump(self) -> None:
        """Rows have been passed over, so the next step is none of the logger's."""
        for pace in self.paces.values():
            pace.last = None

    def _disagree(self, seconds: dict[DateOrder, int]) -> bool:
        return len({seconds[order] for order in self.paces}) > 1

    def verdict(self, said: DateOrder | None) -> DateOrder | None:
        """The order, if the dates so far leave no doubt; `reason` then says why."""
        if len(self.paces) == 1:
            return next(iter(self.paces))
        if not self.example:
            return None
        overnight = [order for order, pace in self.paces.items() if pace.runs_through_midnight()]
        steady = overnight or [order for order, pace in self.paces.items() if pace.is_even()]
        if len(steady) == 1 and (overnight or said not in self.paces):
            self.reason = "only then do the times advance steadily"
            return steady[0]
        if said in self.paces:
            self.reason = "the file says"
            return said
        if "dmy" in self.paces and re.fullmatch(r"\d+\. ?\d+\. ?\d{4}\.?", self.example[1].date):
            self.reason = "dates with dots are written so"
            return "dmy"
        return None
