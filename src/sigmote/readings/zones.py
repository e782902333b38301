"""The zone that a file states, and the offsets that a zone has."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import lru_cache
from itertools import pairwise
from zoneinfo import ZoneInfo

from sigmote.errors import InputError
from sigmote.readings.dates import DAY_S
from sigmote.readings.report import quote

# Only abbreviations with one meaning: CST, AST, IST and BST have several.
_HOURS = {"Z": 0, "UT": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "MEZ": 1}
_HOURS |= {"MESZ": 2, "EET": 2, "EEST": 3, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11, "AWST": 8}
_HOURS |= {"NZST": 12, "NZDT": 13, "EST": -5, "EDT": -4, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_HOURS |= {"ADT": -3, "AKST": -9, "AKDT": -8, "HST": -10, "SGT": 8, "HKT": 8, "SAST": 2}
# A clock that follows summer time is named by both its abbreviations.
_PAIRS = {
    "America/St_Johns": "NST/NDT",
    "America/Halifax": "AST/ADT",
    "America/New_York": "EST/EDT",
    "America/Chicago": "CST/CDT",
    "America/Denver": "MST/MDT",
    "America/Los_Angeles": "PST/PDT",
    "America/Anchorage": "AKST/AKDT",
    "Europe/London": "GMT/BST",
    "Europe/Lisbon": "WET/WEST",
    "Europe/Berlin": "CET/CEST",
    "Europe/Vienna": "MEZ/MESZ",
    "Europe/Helsinki": "EET/EEST",
    "Australia/Sydney": "AEST/AEDT",
    "Australia/Adelaide": "ACST/ACDT",
    "Pacific/Auckland": "NZST/NZDT",
}
_BY_PAIR = {frozenset(pair.split("/")): name for name, pair in _PAIRS.items()}
_OFFSET = re.compile(r"(?:UTC|GMT)? ?([+-])(\d\d?)(?::?([0-5]\d))?(?:[ \[].*)?", re.ASCII)

_SHIFT = r"(?:UTC|GMT) ?[+-] ?\d\d?(?::?\d\d)?"
_CITY = r"(?:Africa|America|Asia|Atlantic|Australia|Europe|Indian|Pacific)/[\w/-]+"
# Etc/GMT+5 is five hours behind GMT.
_PLACE = rf"{_CITY}|Etc/GMT[+-]\d\d?|\b(?:US|Canada|Brazil|Antarctica)/[A-Z][a-z][\w-]+"
_KNOWN = "|".join(name for name in _HOURS if name != "Z")
_SHORT = rf"(?:{_KNOWN}|(?:[ACILN]|AC)[SD]T|BST|MSK)"
_REGION = r"(?:Eastern|Central|Western|Mountain|Pacific|Atlantic)"
_IN_WORDS = (
    rf"(?:[A-Z][a-z]+ )+(?:Standard|Daylight|Summer) Time|{_REGION}(?: [A-Z][a-z]+an)? Time"
    rf"|(?<=\(){_REGION}(?=\))"
)
_ZONE = re.compile(
    rf"(?P<label>\({_SHIFT}\) ?[A-Z][a-z].*)|{_SHIFT}|{_IN_WORDS}"
    r"|(?<![ (]\d\d:\d\d)(?<![ (]\d:\d\d)[+-][01]\d:[034][05]"  # Not 08:00-12:00.
    rf"|(?<![A-Za-z])(?:{_SHORT} ?/ ?{_SHORT}|{_SHORT}|(?<=\()[A-Z]{{2,3}}T(?=\)))(?![A-Za-z])"
)
_OTHER_PAIR = re.compile(rf"\b({_SHORT})(?:-?\d\d?| ?[-,&] ?| (?:or|and|oder|bzw\.) )({_SHORT})\b")
_MINUTES = {"5": "30", "50": "30", "30": "30", "75": "45", "45": "45"}
_PART_OF_AN_HOUR = re.compile(rf"((?:UTC|GMT) ?[+-] ?\d\d?)\.({'|'.join(_MINUTES)})\b")
_CONTINENTS = ("Europe", "America", "Asia", "Australia", "Africa", "Pacific")
# Windows labels a zone with its offset in winter. These places have no other.
_NO_SUMMER_TIME = re.compile(
    r"Arizona|Hawaii|Saskatchewan|Brisbane|Darwin|Coordinated|Bogota|Reykjavik|\+0[3-8]:|\+09:00"
)
LABEL = re.compile(
    r"(?i)time[ _-]?zone|\btz(?:\b|_)|zeitzone|(?:utc|gmt)[ _-]?offset"
    r"|offset (?:from|to) (?:utc|gmt)|fuseau|zona horaria|[fh]uso (?:h?or[aá]rio)|tijdzone"
)
_OF_THE_TIMES = re.compile(
    r"(?i)\b(?:time(?:stamp)?s|dates|(?:date|time|clock|data) (?:is|are|in))\b"
    r"|\b(?:zeitangaben|(?:uhr)?zeit(?:en)? in|heures? en|horas? en|tijden)\b|^\W*zone ?[:=,]"
    r"|\b(?:time ?(?:base|basis|reference|standard)|zeitbasis|clock) ?[:=,]"
    r"|^\W*(?:(?:mission|log|logger|logging|trip|recording|measurement) )?(?:start|first)"
)
_SUMMER_TIME_IS_ON = re.compile(
    r"(?i)\b(?:dst|daylight[ a-z]*?|summer ?time)\W+(?:on|yes|true|enabled|active|auto\w*)\b"
)
_IS_LOCAL = re.compile(
    r"(?i)\blocal[ _-]?(?:standard |date[ _/-]?)?time|\b(?:time|timestamp|date)s?\b[\W_]*"
    r"(?:(?:are|is|in|shown|given) )*local\b|time(?:stamp)?_local|ortszeit|lokalzeit"
    r"|lokale (?:zeit|tijd)|heures? locales?|horas? local|ora locale"
)
_A_MOMENT = re.compile(r"(?<![+\d:-])\d\d?:\d\d")
_NUMBER_AFTER = re.compile(r"(?i)([a-z_ ()]*)[:=, ]+([+-]?\d+(?:\.\d+)?)(?:$|[ ,])")


def offset_seconds(text: str) -> int | None:
    if text in _HOURS:
        return _HOURS[text] * 3600
    found = _OFFSET.fullmatch(text)
    if not found or int(found[2]) > 18:
        return None
    return (int(found[2]) * 3600 + int(found[3] or 0) * 60) * (-1 if found[1] == "-" else 1)


def of_number(text: str, unit_s: int = 3600) -> str:
    """An offset that is written as -5, 5.5 or 3600, in the usual form. Other text stays."""
    if not re.fullmatch(r"[+-]?\d+(?:\.\d+)?", text) or re.fullmatch(r"[+-][01]\d[034][05]", text):
        return text
    size = abs(float(text))
    minutes = round(size * (1 if size >= 1800 else unit_s) / 60)
    return f"{'-' if text[0] == '-' else '+'}{minutes // 60:02}:{minutes % 60:02}"


def _as_pair(found: re.Match[str]) -> str:
    return "/".join(found.groups()) if frozenset(found.groups()) in _BY_PAIR else found[0]


def within(text: str) -> str | None:
    """The zone that `text` names. `named` refuses one that may mean several things."""
    text = _OTHER_PAIR.sub(_as_pair, text.replace("\u2212", "-"))
    text = _PART_OF_AN_HOUR.sub(lambda shift: f"{shift[1]}:{_MINUTES[shift[2]]}", text)
    found = re.search(_PLACE, text) or _ZONE.search(text)
    if not found:
        return None
    if label := found.groupdict().get("label"):
        return label[1:].partition(")")[0] if _NO_SUMMER_TIME.search(label) else label
    zone = found[0] if found[0].endswith("Time") else found[0].replace(" ", "")
    return _BY_PAIR.get(frozenset(zone.split("/")), zone)


def in_heading(heading: str) -> str | None:
    """A program's heading may end with its zone in lower case, as time_cet does."""
    last = re.search(rf"(?i)[_ (\[]({_SHIFT}|{_SHORT})[)\] ]*$", heading)
    return within(heading) or (within(last[1].upper()) if last else _in_brackets(heading))


def _in_brackets(heading: str) -> str | None:
    """Such as (Berlin), (heure de Paris) or (ET)."""
    if short := re.search(r"[(\[]([ECMP]T|WIB|WITA)[)\]]", heading):
        return f"({short[1]})"
    city = re.search(
        r"[(\[](?:h\w+ de )?([A-Z][a-z]+(?: [A-Z][a-z]+)??)(?: [Tt]ime)?[)\]]", heading
    )
    places = [f"{each}/{city[1].replace(' ', '_')}" for each in _CONTINENTS] if city else []
    return next(filter(is_known, places), None)


def _labelled(lines: Sequence[str]) -> Iterator[str | None]:
    """The zones on lines such as "Time zone: Europe/Berlin", or under such a heading."""
    for line, below in pairwise([*lines, ""]):
        if not (label := LABEL.search(line)):
            continue
        rest, cells = line[label.end() :], below.split(", ")
        if zone := within(rest):
            yield zone
        elif number := _NUMBER_AFTER.match(rest):
            unit = 1 if "sec" in number[1].lower() else 60 if "min" in number[1].lower() else 3600
            yield of_number(number[2], unit)
        elif len(cells) == line.count(", ") + 1 > 2:
            yield of_number(cells[line.count(", ", 0, label.start())]) or None
        elif value := re.match(r" ?[:=,] ?(\w[^,]*)", rest):
            yield within(line) or value[1]
        else:
            yield within(line)


def _mentioned(lines: Iterable[str]) -> Iterator[str | None]:
    """The zone of some other moment, such as that of the export, says nothing of the rows."""
    for line in lines:
        sure = re.search(f"{_SHIFT}|{_PLACE}", line) or re.fullmatch(rf"\({_SHORT}\)", line)
        if _OF_THE_TIMES.search(line) or (sure and not _A_MOMENT.search(line)):
            zone = within(line) or ""
            yield None if re.fullmatch(_PLACE, zone) and not is_known(zone) else zone  # A path.


def stated(lines: Sequence[str]) -> list[str]:
    """The zones that the lines around a table give to its times."""
    lines = [line[:2000] for line in lines]
    found = list(filter(None, _labelled(lines))) or list(filter(None, _mentioned(lines)))
    found = found or ["local time"] * are_local(lines)
    # A place says more than the offset or the abbreviation that it has at some time.
    found = [zone for zone in found if re.fullmatch(_PLACE, zone)] or found
    if any(map(_SUMMER_TIME_IS_ON.search, lines)):  # The offset may or may not include it.
        found = [f"summer time and {z}" if _OFFSET.fullmatch(z) else z for z in found]
    return list({z if (s := offset_seconds(z)) is None else s: z for z in found}.values())


def are_local(lines: Iterable[str]) -> bool:
    """Whether a line says that the times are local. That of another moment does not count."""
    return any(
        _IS_LOCAL.search(line[:2000]) and not _A_MOMENT.search(line[:2000]) for line in lines
    )


def differ(one: str, other: str, since_s: int, until_s: int) -> bool:
    """Whether two zones show different times in a period."""
    steps = [*range(since_s, until_s, max(DAY_S, (until_s - since_s) // 50)), until_s]
    moments = [datetime(1970, 1, 1, tzinfo=UTC) + timedelta(0, step) for step in steps]
    first, second = named(one), named(other)
    return any(m.astimezone(first).utcoffset() != m.astimezone(second).utcoffset() for m in moments)


def stated_as_released(headings: str, lines: Iterable[str]) -> str | None:
    """Version 0.1 took the first offset or abbreviation, and knew fewer of them."""
    known = "UTC?|GMT|[WCE]ES?T|MES?Z|[JK]ST|(?:AE|NZ|[EMP])[SD]T"
    zone = re.compile(rf"{_SHIFT}|[+-]\d\d:\d\d|{_CITY}|(?<![A-Za-z])(?:{known})(?![A-Za-z])")
    places = [headings, *(line for line in lines if re.search(r"(?i)time[ _]?zone|\btz\b", line))]
    found = next(filter(None, map(zone.search, places)), None)
    return found[0].replace(" ", "") if found else None


def named(name: str) -> tzinfo:
    if (offset := offset_seconds(name.upper())) is not None:
        return timezone(timedelta(seconds=offset))
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise InputError(unknown(name)) from None


def is_known(name: str) -> bool:
    try:
        return bool(named(name))
    except InputError:
        return False


def unknown(name: str) -> str:
    return (
        f"the time zone {quote(name)} is unknown or has several meanings; pass `timezone=` with"
        " the logger's place, as Continent/City, if its clock follows summer time, and else with"
        " its offset from UTC, as +HH:MM"
    )


@lru_cache(maxsize=256)
def spans(zone: tzinfo, year: int) -> list[tuple[int, int, int]]:
    """The stretches of a year's local time that have one offset: from, until, offset."""

    def offset(at: int) -> int:
        moment = datetime(1970, 1, 1, tzinfo=UTC) + timedelta(0, at)
        return (moment.astimezone(zone).utcoffset() or timedelta()) // timedelta(seconds=1)

    first = int(datetime(year, 1, 1, tzinfo=UTC).timestamp())
    found, start = [], first
    for low, high in pairwise(range(first - 3 * DAY_S, first + 374 * DAY_S, 3 * DAY_S)):
        before, after = offset(low), offset(high)
        if before != after:
            while high - low > 1:
                middle = (low + high) // 2
                low, high = (middle, high) if offset(middle) == before else (low, middle)
            found.append((start, high + min(before, after), before))
            start = high + max(before, after)
    return [*found, (start, first + 366 * DAY_S, after)]
