"""Limits and intervals, as people type them."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal

from sigmote.errors import InputError
from sigmote.readings.cells import is_unit

_NUMBER = r"[-+]? ?(?:\d+(?:[.,]\d+)?|\.\d+)(?:[eE][-+]?\d{1,3})?"
_END = rf"(?:({_NUMBER}) ?([^\d\s.,:=<>+-][^\s.,:=<>]*?)?|[-+]?inf)?"
_RANGE = re.compile(rf"{_END} ?(?:\.{{2,3}}|:|\bto\b|(?<=\d) ?-) ?{_END}", re.IGNORECASE)
_BETWEEN = re.compile(r"([^<=]+)<=([^<=]+)<=([^<=]+)")
_GROUPED = re.compile(r"[-+]? ?[1-9]\d{0,2},\d{3}")
_BRACKETED = re.compile(r" ?[(\[]([^()\[\]]*)[)\]]$")
_MAX_TYPED = 400

_UNITS = {
    "w(?:eeks?|k)?": 7 * 86400 * 10**9,
    "d(?:ays?)?": 86400 * 10**9,
    "h(?:ours?|rs?)?": 3600 * 10**9,
    "m(?:in(?:ute)?s?)?": 60 * 10**9,
    "s(?:ec(?:ond)?s?)?": 10**9,
    "ms(?:ecs?)?|milliseconds?": 10**6,
}
_AMOUNT = re.compile(r"(\d+(?:[.,]\d+)?|\.\d+) ?([a-z]*) ?")
_SPELT = ("d", 86400), ("h", 3600), ("min", 60)


def _plain(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).replace("\u2212", "-").replace("\u2013", "-")
    return " ".join(text.split())


def _bare_unit(unit: str) -> str:
    return re.sub(r"^(?:°|deg(?:rees?)?_?) ?", "", _plain(unit).casefold())


@dataclass(frozen=True)
class Limit:
    """The values that a channel should keep to. Both ends are allowed values."""

    channel: str
    low: Decimal | None = None
    high: Decimal | None = None
    unit: str = ""

    @classmethod
    def parse(cls, typed: str) -> "Limit":
        text = typed[:_MAX_TYPED].strip(" '\"").replace("≤", "<=").replace("≥", ">=")
        if between := _BETWEEN.fullmatch(text):
            text = f"{between[2]}={between[1]}..{between[3]}"
        name, _, allowed = text.rpartition("=") if "=" in text else text.partition(":")
        name, allowed = " ".join(name.split()), _plain(allowed)
        if name.endswith(("<", ">")):
            name, allowed = name[:-1].strip(), f"..{allowed}" if name[-1] == "<" else f"{allowed}.."
        found = _RANGE.fullmatch(allowed) if name and len(typed) < _MAX_TYPED else None
        if not found or not (found[1] or found[3]):
            raise InputError(
                f"{typed[:60]!r} is no limit",
                "give `limit=` a channel and its allowed values, as in 'temp=2..8', "
                "'temp=-25..-15' or 'rh=..60'",
            )
        low, high = (_number(found[at]) for at in (1, 3))
        if low is not None and high is not None and low > high:
            raise InputError(
                f"the limit {typed!r} allows no value", f"write it as '{name}={high}..{low}'"
            )
        if len({_bare_unit(unit) for unit in (found[2], found[4]) if unit}) > 1:
            raise InputError(f"the limit {typed!r} has two units", "give both ends in one")
        return cls(name, low, high, found[4] or found[2] or "")

    def __str__(self) -> str:
        low, high = ("" if end is None else f"{end:f}" for end in (self.low, self.high))
        return f"{self.channel}={low}..{high}{self.unit}"

    def channels(self, names: list[str]) -> list[str]:
        """Those of `names` that it means: exactly, or in any case, or without a unit's brackets."""
        for fold in (str, _folded, lambda name: _BRACKETED.sub("", _folded(name))):
            if found := [name for name in names if fold(name) == fold(self.channel)]:
                return found
        return []

    def check_name(self, name: str) -> None:
        if (found := _BRACKETED.search(name)) and is_unit(found[1]):
            self.check_unit(found[1])

    def check_unit(self, unit: str) -> None:
        if self.unit and unit and _bare_unit(unit) != _bare_unit(self.unit):
            raise InputError(
                f"the limit {str(self)!r} is in {self.unit!r}, and the ledger's values in {unit!r}",
                "give it in the ledger's unit",
            )


def _folded(name: str) -> str:
    return _plain(name).casefold()


def _number(text: str | None) -> Decimal | None:
    if text and _GROUPED.fullmatch(text):
        raise InputError(
            f"{text!r} in `limit=` may be thousands or a fraction",
            "write it without the comma, or with a point",
        )
    return Decimal(text.replace(" ", "").replace(",", ".")) if text else None


def interval(typed: str | timedelta) -> int:
    """In nanoseconds, from 10m, 1h 30min, 0:10:00, PT10M, or a number of seconds."""
    if isinstance(typed, timedelta):
        typed = f"{typed.total_seconds():f}"
    text = _plain(typed[:_MAX_TYPED]).lower()
    text = {"hourly": "1h", "daily": "1d", "weekly": "1w"}.get(text, text)
    text = re.sub(r"^(\d+):(\d\d):(\d\d)$", r"\1h\2m\3s", text)
    text = re.sub(r"^p(\d+[wd])?(?:t|$)", r"\1", text)
    amounts, total = _AMOUNT.findall(text), Decimal()
    for number, unit in amounts if not _AMOUNT.sub("", text) else ():
        unit = unit or "s" * (len(amounts) == 1)
        sizes = [size for spelt, size in _UNITS.items() if re.fullmatch(spelt, unit)]
        total += Decimal(number.replace(",", ".")) * (sizes[0] if sizes else Decimal("NaN"))
    if total.is_nan() or not 1 <= total < 2**62:
        raise InputError(
            f"{typed[:60]!r} is no interval", "give `expect_every=` one such as 30s, 10m, 2h or 1d"
        )
    return int(total)


def spell(length_ns: int) -> str:
    """Such as "1 h 30 min"."""
    parts = []
    for unit, seconds in _SPELT:
        count, length_ns = divmod(length_ns, seconds * 10**9)
        parts += [f"{count:,} {unit}"] * bool(count)
    if length_ns or not parts:
        parts.append(f"{Decimal(length_ns).scaleb(-9).normalize():f} s")
    return " ".join(parts)
