"""Finds the columns that make up a row's time, and the form that they have."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from sigmote.errors import InputError
from sigmote.readings import dates, labels, zones
from sigmote.readings.cells import Kind, judge, names_a_time, usual_kind, words
from sigmote.readings.options import Options
from sigmote.readings.report import Report, quote
from sigmote.readings.table import Table

SERIAL = "serial"
UNITS = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1, SERIAL: dates.DAY_S * 10**9}
USUAL = {
    form: range(631152000 * 10**9 // ns, 4102444800 * 10**9 // ns) for form, ns in UNITS.items()
}
USUAL[SERIAL] = range(32874, 73051)
"""The counts of the years 1990 to 2100."""
SINCE = re.compile(r"(?i)\b(millisecond|second|minute|hour|day)s? since (\d[^()\[\]]*)")

_DURATION = re.compile(r"\b(?:[mun]?s|secs?|seconds|millis|min|minutes|h|hours|elapsed|up|run)\b")
_PLAIN = ("time", "date", "timestamp", "datetime", "date time")
_SHORT = re.compile(r"|t|dt|tst|x|.* at|last (?:changed|updated|seen)|created|received|sampled")
_OTHER_MOMENT = re.compile(
    r"\b(?:start|stop|end|from|to|until|export|download|upload|insert|ingest|receiv|updat|modif"
    r"|calibrat|install|expir|deploy|creat|boot|server|arriv|import|sync|empfang|erstellt|reçu"
    r"|recib)"
)
_PARTS = {
    "%Y": r"year|yr|yy|yyyy|jahr|ann[ée]e|a[ñn]n?o|jaar",
    "%m": r"month|mon?|mm|monat|mois|m[eê]s|mese|maand",
    "%d": r"day|dy|dd|day of month|tag|jour|d[ií]a|giorno|dag",
    "%j": r"doy|day ?(?:of (?:the )?)?y(?:ea)?r|dayofyear|y(?:ea)?r ?day|[jy] ?day|jd|day"
    r"|jul(?:ian)?(?: ?da(?:y|te))?|tag (?:des jahres|im jahr)|jour (?:julien|de l.année)"
    r"|d[ií]a (?:juliano|del año)",
    "%H": r"hour|hr|hh|stunde|heure|h?ora|uur",
    "%-M": r"minut[eo]|minuut|min?|mn|mm",
    "%-S": r"second[eos]?|sekunde|segundo|sec|ss",
    "%K": r"hh ?mm|hour ?minute|hr ?mi?n|time|hour|hr|[aceilmp]st|utc|gmt",
}
_CALENDAR = ("year", "month", "day", "hour", "minute", "second")
_CALENDAR_FIELDS = ("%Y", "%m", "%d", "%H", "%-M", "%-S")
_COMPACT = r"(?:19|20)\d\d(?:0\d|1[012])[0-3]\d(?:[012]\d|\d{4}|\d{6})?"
_YEAR = r"19[7-9]\d|20[0-4]\d"
# An end with a zone needs a start with one.
_INTERVAL = (
    r"\d{4}-?\d\d-?\d\d(?:[T ][\d:.]+)?"
    r"(?:(?:Z|[+-][\d:]+)/\d[\dTZ :.+-]+|(?:Z|[+-][\d:]+)?/P[\dYMWDTHS.]+"
    r"|/(?:[\d-]+|(?:[\d-]+[T ])?[\d:.]+))"
)
_OF_THE_DAY = re.compile(
    r"(?:(?:local|utc|clock) )?(?:time(?: of day)?|hour|uhrzeit|zeit|heure|hora)"
)


@dataclass(frozen=True)
class Stamp:
    columns: tuple[int, ...] = ()
    form: str = ""
    """A key of UNITS, a pattern, or words such as "days since 2020-01-01". Empty for a date."""
    fields: tuple[str, ...] = ()
    """The patterns of the last so many columns, each of which holds one part of the time."""
    zone_column: int | None = None
    intervals: bool = False
    """Whether the one column holds ISO 8601 intervals, each of which stands for its start."""


def count_form(cells: list[str]) -> str:
    """The one way in which most of these numbers are times from 1990 to 2100, if there is one."""
    judged = [judge(cell.replace(",", ".")) for cell in cells]
    counts = sorted(j.value.mantissa * 10.0**j.value.exponent for j in judged if j.has_value)
    if not counts or re.fullmatch(_COMPACT, cells[0].strip()):
        return ""
    return next(
        (form for form, usual in USUAL.items() if int(counts[len(counts) // 2]) in usual), ""
    )


class Finder:
    """`values` gives the cells of a column in the sample that are not empty."""

    def __init__(
        self, table: Table, values: Callable[[int], list[str]], options: Options, report: Report
    ) -> None:
        self._table, self._values, self._options, self._report = table, values, options, report
        self._new = not options.released
        taken = table.left_out.keys() | table.companions.keys()
        self._names = {c: name for c, name in enumerate(table.names) if c not in taken}
        self._kinds = {column: usual_kind(values(column)) for column in self._names}
        self._timely = [column for column, name in self._names.items() if names_a_time(name)]

    def find(self, chosen: list[int]) -> Stamp:
        """`chosen` are the columns that the user has named."""
        form, table = self._options.time_format or "", self._table
        if not chosen and table.time_column is not None:
            chosen, form = [table.time_column], form or table.time_unit
        if self._options.sparse and not chosen:
            unnamed = form and any(table.names) and not self._timely
            if unnamed or self._options.time_column:
                return Stamp()
        if len(chosen) > len(_CALENDAR) + 2:
            raise self._report.error("has no time of so many parts; give `time_column=` fewer")
        if form:
            stamp = Stamp(tuple(chosen or self._for_pattern(form)), form)
        elif len(chosen) == 1:
            stamp = self._count(chosen[0]) or self._intervals(chosen) or Stamp((chosen[0],))
        elif chosen:
            stamp = self._chosen_parts(chosen)
        else:
            dated, counted = self._dated(), self._counted()
            if dated and counted and self._new and self._is_truer(counted, dated):
                dated = counted
            found = dated or self._calendar() or counted
            stamp = found or self._intervals(list(self._names)) or self._unread()
        if not self._new:
            return stamp
        stamp = self._with_half_of_day(stamp)
        return replace(stamp, zone_column=self._zone_column(stamp))

    def _intervals(self, columns: list[int]) -> Stamp | None:
        for column in columns if self._new else ():
            if re.fullmatch(_INTERVAL, "".join(self._values(column)[:1]).strip()):
                return Stamp((column,), intervals=True)
        return None

    def _with_half_of_day(self, stamp: Stamp) -> Stamp:
        """AM or PM may have a column of its own."""
        after = max(stamp.columns, default=-2) + 1
        if stamp.form or after not in self._names or not self._all(after, r"(?i)[ap]\.? ?m\.?"):
            return stamp
        if stamp.fields:
            raise self._refusal(after, "belongs to the time")
        return replace(stamp, columns=(*stamp.columns, after))

    def _is_truer(self, counted: Stamp, dated: Stamp) -> bool:
        """Whether a count since 1970 gives the time of day, or the zone, that the dates lack."""
        name, cells = self._names[dated.columns[0]], [self._values(c)[0] for c in dated.columns]
        shape, count = dates.shape(" ".join(cells)), judge(self._values(counted.columns[0])[0])
        if (
            not shape
            or counted.form not in ("s", "ms", "us", "ns")
            or counted.columns[0] in dated.columns
        ):
            return False
        if not shape.has_clock:
            return not dated.fields
        seconds = count.value.mantissa * 10.0**count.value.exponent * UNITS[counted.form] / 10**9
        gaps = [abs(seconds - local) + 60 for local in shape.seconds().values()]
        stated = shape.zone or self._options.timezone or zones.within(name)
        return not stated and any(900 <= gap < 15 * 3600 and gap % 900 < 120 for gap in gaps)

    def _all(self, column: int, form: str) -> bool:
        values = self._values(column)
        return bool(values) and all(re.fullmatch(form, cell.strip()) for cell in values)

    def _of_kind(self, wanted: Kind) -> list[int]:
        return [column for column, each in self._kinds.items() if each is wanted]

    def _for_pattern(self, form: str) -> list[int]:
        first = (self._timely or (self._new and self._of_kind(Kind.DATE)) or list(self._names))[:1]
        apart = self._new and re.search("%[HI]", form) and first and not self._has_clock(first[0])
        return first + [c for c in self._of_kind(Kind.CLOCK) if apart and c not in first][:1]

    def _chosen_parts(self, chosen: list[int]) -> Stamp:
        if self._kinds.get(chosen[0]) is Kind.DATE or self._all(chosen[0], _COMPACT):
            parts = self._time_of_day(chosen[:1])
            return Stamp(tuple(chosen), fields=tuple(parts.values()) * (list(parts) == chosen[1:]))
        found = self._calendar()
        if found and set(found.columns) == set(chosen):
            return found
        if self._new and any(
            int(cell) > 12 for cell in self._values(chosen[1]) if cell.strip().isdecimal()
        ):
            raise self._refusal(chosen[1], "stands where the month is expected")
        return Stamp(
            tuple(chosen), fields=_CALENDAR_FIELDS[: len(chosen)] * (3 <= len(chosen) <= 6)
        )

    def _has_clock(self, column: int) -> bool:
        """A spreadsheet adds midnight to a bare date."""
        shapes = filter(None, map(dates.shape, self._values(column)))
        return any(s.has_clock and not re.search(r"[ T]0?0:00(?::00)?$", s.text) for s in shapes)

    def _dated(self) -> Stamp | None:
        dated = self._of_kind(Kind.DATE) or [
            column
            for column, name in self._names.items()
            if any(re.fullmatch(_COMPACT, cell.strip()) for cell in self._values(column)[:1])
            and (column in self._timely or (self._new and self._may_be_compact(column, name)))
        ]
        if not dated:
            return None
        clocks = self._of_kind(Kind.CLOCK)
        if not self._new:
            del dated[1:]
        best = max(dated, key=lambda column: self._merit(column, bool(clocks)))
        if self._has_clock(best):
            return Stamp((best,))
        if self._all(best, r"\d{8}"):
            clocks += [column for column in self._timely if self._all(column, r"\d{4}|\d{6}")]
        if clocks:
            return Stamp(
                (best, min(clocks, key=lambda column: (column < best, abs(column - best))))
            )
        return self._apart(best) if self._new else Stamp((best,))

    def _may_be_compact(self, column: int, name: str) -> bool:
        return re.fullmatch("|yyyymmdd.*|day", words(name)) is not None and self._all(
            column, _COMPACT
        )

    def _apart(self, dated: int) -> Stamp:
        """A column of bare dates, with what gives the time of day."""
        day = self._values(dated)[0]
        if parts := self._time_of_day([dated]):
            return Stamp((dated, *parts), fields=tuple(parts.values()))
        if (
            self._names.get(dated + 1) == ""
            and self._all(dated, r"\d{8}")
            and self._all(dated + 1, r"\d{4}")
        ):
            return Stamp((dated, dated + 1))
        for column in self._names:
            if (
                column != dated
                and self._values(column)
                and _OF_THE_DAY.fullmatch(self._word(column))
            ):
                # 10.30 is a time of day, but 10.50 may be half past ten.
                cell = self._values(column)[0]
                if self._kinds[column] is Kind.NUMBER or not dates.shape(f"{day} {cell}"):
                    raise self._refusal(
                        column, "seems to be a time of day, in a form that is not known"
                    )
                return Stamp((dated, column))
        return Stamp((dated,))

    def _word(self, column: int) -> str:
        return re.sub(r"^#|\s*[(\[].*| (?:utc|gmt|lst)$", "", words(self._names[column]))

    def _refusal(self, column: int, problem: str) -> InputError:
        return self._report.error(
            f"{quote(self._values(column)[0].strip())} {problem}; name the columns of the whole"
            " time with `time_column=` and their form with `time_format=`, or pass"
            " `time_column=none` for rows without times",
            column=self._table.place(column),
        )

    def _merit(self, column: int, clocks: bool) -> tuple[bool, ...]:
        """Among several times, that of the reading. Later rows never change the choice."""
        name, first = self._names[column], dates.shape(self._values(column)[0])
        return (
            not _OTHER_MOMENT.search(words(name)),
            clocks or bool(first and first.has_clock),
            zones.is_known(zones.within(name) or (first.zone if first else "")),
            words(name) in _PLAIN,
            column in self._timely,
        )

    def _part(self, field: str, taken: list[int]) -> int | None:
        for column in self._names:
            word = self._word(column)
            # "min" and "mm" are a minute only beside the hour.
            near = field not in ("%-M", "%-S") or word in _CALENDAR or column == taken[-1] + 1
            if column not in taken and near and re.fullmatch(_PARTS[field], word):
                return column
        return None

    def _time_of_day(self, taken: list[int]) -> dict[int, str]:
        joint = self._part("%K", taken)
        if joint is not None and self._all(joint, r"\d{1,4}"):
            surely = self._word(joint) not in ("time", "hour", "hr")
            if surely or any(len(cell.strip()) > 2 for cell in self._values(joint)):
                return {joint: "%K"}
        parts: dict[int, str] = {}
        for field in ("%H", "%-M", "%-S"):
            column = self._part(field, [*taken, *parts])
            if column is None or self._kinds[column] is not Kind.NUMBER:
                break
            parts[column] = field
        return parts

    def _calendar(self) -> Stamp | None:
        if not self._new:
            by_word = {words(name): column for column, name in self._names.items()}
            count = next((i for i, part in enumerate(_CALENDAR) if part not in by_word), 6)
            columns = tuple(by_word[part] for part in _CALENDAR[:count])
            return Stamp(columns, fields=_CALENDAR_FIELDS[:count]) if count >= 3 else None
        for fields in (("%Y", "%m", "%d"), ("%Y", "%j")):
            taken: list[int] = []
            for field in fields:
                taken += [column] if (column := self._part(field, taken)) is not None else []
            if len(taken) == len(fields):
                rest = dict.fromkeys(self._of_kind(Kind.CLOCK)[:1], "%H:%M") or self._time_of_day(
                    taken
                )
                return Stamp((*taken, *rest), fields=(*fields, *rest.values()))
        return None

    def _count(self, column: int) -> Stamp | None:
        unit = self._table.units[column] if column < len(self._table.units) else ""
        since = self._new and SINCE.search(f"{self._table.names[column]} ({unit})")
        form = since[0] if since else count_form(self._values(column))
        return Stamp((column,), form) if form else None

    def _counted(self) -> Stamp | None:
        first = [c for c in list(self._names)[:1] if words(self._names[c]) in ("", "t")]
        short = [c for c, name in self._names.items() if name and _SHORT.fullmatch(words(name))]
        for column in self._timely + first + (short if self._new else []):
            stamp = self._count(column)
            if stamp and stamp.form != SERIAL:
                return stamp
            if stamp and column in self._timely + first and self._may_be_serial(column):
                days = self._all(column, r"\d+")
                parts = [c for c in self._timely if days and self._all(c, r"0(?:[.,]\d+)?")]
                return Stamp((column, *parts[:1]), SERIAL)
        return None

    def _may_be_serial(self, column: int) -> bool:
        """40000 may as well be the milliseconds since a board started."""
        name = words(self._names[column])
        fractions = any(re.search(r"[.,]\d{4}", cell) for cell in self._values(column))
        return bool(name) and not _DURATION.search(name) and ("dat" in name or fractions)

    def _unread(self) -> Stamp:
        """A column that is headed as the time gets the errors of one, though nothing in it fits."""
        for column in self._timely:
            unread = self._kinds[column] in (Kind.TEXT, Kind.EMPTY)
            if unread and words(self._names[column]) in _PLAIN:
                return Stamp((column,))
        for column in self._names if self._new else ():
            if problem := self._seems_a_time(column):
                raise self._refusal(column, problem)
        return Stamp()

    def _seems_a_time(self, column: int) -> str:
        name = words(self._names[column])
        if self._kinds[column] is Kind.CLOCK:
            return "is a time of day without a date"
        year, month, day = (self._part(field, []) for field in ("%Y", "%m", "%j"))
        if self._values(column) and (
            (column == day and name != "day") or (column == month and year is not None)
        ):
            return "is only a part of a date"
        if self._is_bare_year(column):
            return "seems to be the year of a date in parts, such as '%Y %j' or '%Y %m %d'"
        days = not name and column == 0 and count_form(self._values(column)) == SERIAL
        if days and any(re.search(r"[.,]\d{4}", cell) for cell in self._values(column)):
            return "seems to be a spreadsheet's day number, whose form is serial"
        dated = column in self._timely and (self._kinds[column] is Kind.TEXT or "dat" in name)
        if (dated and self._all(column, r".*\d.*\d.*")) or self._all(
            column, r".+[ T]\d\d?:\d\d(?:[^:].*|:\d\d(?:[^:].*)?)?"
        ):
            return "seems to be a time, in a form that is not known"
        return ""

    def _is_bare_year(self, column: int) -> bool:
        """Beside what may be a day or a month; under a heading that is not known, beside both."""
        if not self._all(column, _YEAR):
            return False
        if (name := self._names[column]).strip() and not (
            self._all(column + 1, r"0?[1-9]|1[012]")
            and self._all(column + 2, r"[012]?\d|3[01]")
            and (name == "Y" or not labels.names_a_quantity(name))
        ):
            return False
        years = [int(cell) for cell in self._values(column)]
        return years in (sorted(years), sorted(years, reverse=True)) and any(
            self._all(
                other,
                r"0*(?:[1-9]\d?|[12]\d\d|3[0-6]\d)(?:\.\d+)?" if other > column else r"[0-3]?\d",
            )
            for other in (column + 1, column - 1)
            if other in self._names
        )

    def _zone_column(self, stamp: Stamp) -> int | None:
        for column, name in self._names.items() if stamp.columns else ():
            first = "".join(self._values(column)[:1]).strip()
            labelled = zones.LABEL.search(words(name)) and self._kinds[column] is not Kind.DATE
            plain = words(name) in ("zone", "offset") and len(first) > 2 and zones.within(first)
            if first and column not in stamp.columns and (labelled or plain):
                return column
        return None
