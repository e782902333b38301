"""From the time on a local clock to UTC."""

import re
from collections.abc import Iterable
from datetime import datetime, timedelta, timezone, tzinfo
from functools import lru_cache
from zoneinfo import ZoneInfo

from sigmote.errors import InputError
from sigmote.readings.dates import HOUR, SECOND
from sigmote.readings.options import Fold
from sigmote.readings.report import CellError, quote

# Only abbreviations with one meaning: CST, IST and BST have several.
_HOURS = {"Z": 0, "UT": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "CET": 1, "CEST": 2}
_HOURS |= {"MEZ": 1, "MESZ": 2, "EET": 2, "EEST": 3, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11}
_HOURS |= {"NZST": 12, "NZDT": 13, "EST": -5, "EDT": -4, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_OFFSET = re.compile(r"(?:UTC|GMT)? ?([+-])(\d\d?)(?::?([0-5]\d))?(?: .*)?", re.ASCII)
_IN_HEADING = re.compile(
    r"(?:UTC|GMT) ?[+-] ?\d\d?(?::?\d\d)?|[+-]\d\d:\d\d"
    r"|(?:Africa|America|Asia|Atlantic|Australia|Europe|Indian|Pacific)/[\w/-]+"
    rf"|(?<![A-Za-z])(?:{'|'.join(name for name in _HOURS if name != 'Z')}|[CIB][SD]T)(?![A-Za-z])"
)
_EPOCH = datetime(1970, 1, 1)
_ONE_SECOND = timedelta(seconds=1)


@lru_cache(maxsize=64)
def offset_seconds(text: str) -> int | None:
    if text in _HOURS:
        return _HOURS[text] * 3600
    found = _OFFSET.fullmatch(text)
    if not found or int(found[2]) > 18:
        return None
    return (int(found[2]) * 3600 + int(found[3] or 0) * 60) * (-1 if found[1] == "-" else 1)


def in_heading(heading: str) -> str | None:
    """The zone that a column's heading states, such as GMT+01:00."""
    found = _IN_HEADING.search(heading.replace("\u2212", "-"))
    return found[0].replace(" ", "") if found else None


def in_preamble(lines: Iterable[str]) -> str | None:
    """The zone on a line such as "Time zone: Europe/Berlin"."""
    stated = (in_heading(line) for line in lines if re.search("(?i)time[ _]?zone|\\btz\\b", line))
    return next(filter(None, stated), None)


def named(name: str) -> tzinfo:
    if (offset := offset_seconds(name.upper())) is not None:
        return timezone(timedelta(seconds=offset))
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise InputError(
            f"the time zone {quote(name)} is unknown or has several meanings; pass --timezone"
            " with a name such as Europe/Berlin or an offset such as +01:00"
        ) from None


class LocalClock:
    """Converts the times of successive rows, so that it can follow a clock that is put back."""

    def __init__(self, zone: tzinfo, fold: Fold | None) -> None:
        fixed = zone.utcoffset(None)
        self._fixed_ns = None if fixed is None else fixed // _ONE_SECOND * SECOND
        self._zone, self._fold = zone, fold
        self._last: int | None = None
        self._step = 0

    def to_utc(self, local_ns: int) -> int:
        if self._fixed_ns is not None:
            return local_ns - self._fixed_ns
        moment = _EPOCH + timedelta(seconds=local_ns // SECOND)
        earlier, later = (local_ns - self._offset_ns(moment.replace(fold=f)) for f in (0, 1))
        if earlier > later:
            raise CellError(
                f"clocks in {self._zone} skipped {moment}; if the logger ignores summer time,"
                " pass its fixed offset, such as --timezone +01:00"
            )
        time_ns = earlier if earlier == later else self._choose(earlier, later, moment)
        if self._last is not None and time_ns != self._last:
            self._step = time_ns - self._last
        self._last = time_ns
        return time_ns

    def _offset_ns(self, moment: datetime) -> int:
        return (self._zone.utcoffset(moment) or timedelta()) // _ONE_SECOND * SECOND

    def _choose(self, earlier: int, later: int, moment: datetime) -> int:
        if self._last is not None:
            direction = -1 if self._step < 0 else 1
            steps = [t - self._last for t in (earlier, later) if (t - self._last) * direction >= 0]
            best = min(steps, key=lambda step: abs(step - self._step), default=None)
            steady = best is not None and abs(best - self._step) < HOUR / 4
            if best is not None and (len(steps) == 1 or steady or abs(best) < HOUR / 2):
                return self._last + best
        if self._fold:
            return earlier if self._fold == "earlier" else later
        raise CellError(
            f"{moment} is ambiguous, as clocks in {self._zone} showed it twice and the rows before"
            " do not tell which is meant; pass --fold earlier or --fold later"
        )
