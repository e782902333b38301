"""Recognises how a date and a time of day are spelt, as a pattern that the scanner can read."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from sigmote._core.native import ffi, lib
from sigmote.readings.options import DateOrder

SECOND = 10**9
DAY_S = 86400
ORDERS: tuple[DateOrder, ...] = ("dmy", "mdy", "ymd")

_MAX_LENGTH = 100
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
_FIELD = re.compile(
    r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(?:st|nd|rd|th|er)\b|\b(?:of|de|at)\b"
    r"|([0-9]+|[^-/., 年月日0-9]+)",
    re.IGNORECASE,
)
# Three numbers are a date only with the same mark between them, unlike 1,20.5 or 1 2 20.
_NUMERIC_DATE = re.compile(r"(?:[A-Za-z]+\.?,? )?(?:\d+([-/.]) ?\d+\1 ?\d+\.?|\d+年\d+月\d+日)")
_COMPACT_DATE = re.compile(r"(?:19|20)\d{6}", re.ASCII)
_CLOCKS = [
    re.compile(form, re.ASCII)
    for form in (
        # A spreadsheet adds midnight to a bare date. SAS and web servers put a colon after it.
        r"(?:(?<![\d:])|(?<=\d{4}:))(?!0?0:00(?::00)? \d\d?:)(?P<H>\d\d?):(?P<M>\d\d)"
        r"(?::(?P<S>\d\d)(?:[.,](?P<f>\d+))?)?(?: ?(?P<half>[apAP])(?:\.? ?[mM]\b\.?|\b))?",
        r"(?:(?<=^\d{8})|(?<=^\d{8}[T_ :-])|(?<=^\d{4}-\d\d-\d\d[T_ ]))"
        r"(?P<H>\d\d)(?:(?P<M>\d\d)(?:(?P<S>\d\d)(?:\.(?P<f>\d+))?)?(?!\d)|$)",
        r"(?<=[\d,][ T_])(?P<H>\d\d?)([.h-])(?P<M>\d\d)(?:\2(?P<S>\d\d))?(?=$|[ Z+.])",
        r"(?<=[\d,] )(?P<H>\d\d?) ?(?P<half>[apAP])\.?[mM]\b\.?",
    )
]
_HALVES = dict.fromkeys(("上午", "午前", "오전"), "a") | dict.fromkeys(
    ("下午", "午後", "오후"), "p"
)
_BEFORE_CLOCK = re.compile(
    rf"(?:[ T]0?0:00(?::00)?)?(?: at| ?(?:{'|'.join(_HALVES)}))?[ ,Tt_:@-]*$"
)
_PLACE = r"[A-Z][a-z]+/[\w/+-]+"
_ZONE = re.compile(
    rf"z|[A-Z]{{1,5}}|{_PLACE}"
    rf"|(?:UTC|GMT)? ?[+-]\d\d?(?::?\d\d)?(?: \(?[A-Z][\w ]*\)?|\[{_PLACE}\])?"
)
_YEAR_LAST = re.compile(r"(.*?) ?\b(?<![+-])(\d{4})")


class Pattern(NamedTuple):
    """The first members of a `sigmote_scan_pattern`."""

    text: str
    year: int = 1970
    month: int = 1
    day: int = 1
    half: str = "\0"

    def native(self) -> tuple[object, ...]:
        return (self.text.encode(errors="replace") + b"\0", *self[1:4], self.half.encode())

    def read(self, cell: str) -> tuple[int, int]:
        """The scanner's status, and the seconds since 1970 on the cell's own clock."""
        status, local_ns = self.read_ns(cell)
        return status, local_ns // SECOND

    def read_ns(self, cell: str) -> tuple[int, int]:
        if len(self.text.encode(errors="replace")) >= lib.SIGMOTE_SCAN_MAX_FOLDED:
            return lib.SIGMOTE_SCAN_NO_PATTERN, 0
        found, pattern = ffi.new("int64_t[2]"), ffi.new("sigmote_scan_pattern *", self.native())
        status = lib.sigmote_scan_match(found, found + 1, pattern, cell.encode(errors="replace"))
        return status, found[0] * SECOND + found[1]


class Shape(NamedTuple):
    """A time as it stands in a file, before the order of its date and its zone are applied."""

    text: str
    date: str
    """Empty for a time of day alone."""
    zone: str
    around: Pattern
    """With a NUL where the date stands."""

    @property
    def has_clock(self) -> bool:
        return "%H" in self.around.text

    def pattern(self, order: DateOrder) -> Pattern:
        forms, month = _date_forms(self.date) or ({order: ""}, 1)
        return self.around._replace(text=self.around.text.replace("\0", forms[order]), month=month)

    def seconds(self) -> dict[DateOrder, int]:
        """Under each order that gives a real date."""
        found = {order: self.pattern(order).read(self.text) for order in ORDERS}
        return {order: seconds for order, (status, seconds) in found.items() if not status}


def _month(word: str) -> int | None:
    found = [
        number
        for number, names in enumerate(_MONTH_NAMES, 1)
        if len(word) >= 3 and any(name.startswith(word.lower()) for name in names.split())
    ]
    return found[0] if len(found) == 1 else None


def _with_fields(text: str, spans: list[tuple[int, int]], fields: str) -> str:
    for (start, end), field in sorted(zip(spans, fields, strict=True), reverse=True):
        text = f"{text[:start]}%{'Y' if field == 'y' and end - start == 4 else field}{text[end:]}"
    return text


@lru_cache(maxsize=1024)
def _date_forms(text: str) -> tuple[dict[DateOrder, str], int] | None:
    """The pattern under each order, and the month if it is named; None if `text` is no date.

    A date that shows its own order, by a leading year or a month's name, has one pattern for all.
    """
    if _COMPACT_DATE.fullmatch(text):
        return dict.fromkeys(ORDERS, "%Y%m%d"), 1
    fields = [found for found in _FIELD.finditer(text) if found[1]]
    spans = [found.span() for found in fields if found[1][0] in "0123456789"]
    sizes = [end - start for start, end in spans]
    if len(fields) != 3 or len(spans) < 2 or 3 in sizes or max(sizes) > 4:
        return None
    if len(spans) == 2:
        month = _month(next(found[1] for found in fields if found.span() not in spans))
        form = _with_fields(text, spans, "yd" if sizes[0] == 4 else "dy")
        return (dict.fromkeys(ORDERS, form), month) if month else None
    if sizes[1] > 2 or not _NUMERIC_DATE.fullmatch(text):
        return None
    return {o: _with_fields(text, spans, "ymd" if sizes[0] == 4 else o) for o in ORDERS}, 1


def _plain(cell: str) -> str:
    text = unicodedata.normalize("NFKC", cell).replace("\u2212", "-").replace("\u2013", "-").strip()
    return " ".join((text[2:-1] if text.startswith('="') else text.strip("'")).split())


def shape(cell: str) -> Shape | None:
    """None if the cell is neither a date, nor a time of day, nor both."""
    if len(cell) > _MAX_LENGTH or "%" in cell or "\0" in cell:
        return None
    text = _plain(cell)
    if not (clock := _CLOCKS[0].search(text)):
        if _date_forms(text):
            return Shape(text, text, "", Pattern("\0"))
        if not (clock := next(filter(None, (each.search(text) for each in _CLOCKS)), None)):
            return None
    fields = "".join(name for name in "HMSf" if clock.groupdict().get(name))
    form = _with_fields(text[: clock.end()], [clock.span(name) for name in fields], fields)
    date, after = _BEFORE_CLOCK.sub("", text[: clock.start()], 1), text[clock.end() :]
    zone, form = after.strip(" ,"), "\0" + form[len(date) :]
    known = date
    if not date and _date_forms(zone):
        date = known = zone
        zone, form, after = "", form[1:], after.replace(date, "\0")
    elif date and (last := _YEAR_LAST.fullmatch(zone)):  # As C's ctime() writes it.
        zone, known = last[1], f"{date} {last[2]}"
        forms = _date_forms(known)
        form = (forms[0]["dmy"].removesuffix(" %Y") if forms else "") + form[1:]
        after = after.replace(last[2], "%Y")
    if (zone and not _ZONE.fullmatch(zone)) or (date and not _date_forms(known)):
        return None
    before = _HALVES.get(text[: clock.start()].rstrip()[-2:], "\0")
    half = (clock.groupdict().get("half") or before).lower()
    found = Shape(text, known, "Z" if zone == "z" else zone, Pattern(form + after, half=half))
    tried = (found.pattern(order).read(text)[0] for order in ORDERS)
    return found if any(status != lib.SIGMOTE_SCAN_NO_PATTERN for status in tried) else None
