"""What a cell or a heading looks like, for working out the layout of a file."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from enum import Enum, auto
from functools import lru_cache

from sigmote._core.native import CData, ffi, lib
from sigmote.readings import dates

MISSING = frozenset(
    {"", "na", "n/a", "n.a.", "#n/a", "#na", "#nv", "<na>", "nan", "-nan", "nat", "null"}
    | {"\\n", "?", ".", "-", "--", "---", "\u2014"}
)
PERHAPS_MISSING = frozenset({"none", "nil", "missing", "no data"})
"""These have no value either, but they may be a state, so they are kept as text."""

_TIME_WORDS = re.compile(
    r"(?<![a-z])(?:date|time|datetime|timestamp|stamp|ts|epoch|unix|unixtime|utc|when"
    r"|(?:created|measured|recorded) at|datum|zeit|uhrzeit|zeitstempel|zeitpunkt|fecha|hora"
    r"|heure|horodatage|tijd|tarih|saat|zaman)(?![a-z])"
)
_HUGE = re.compile(r"\s*[+-]?[\d.,]+[eE][+-]?\d+\s*")  # No value holds it, so it is sent as text.
_INVISIBLE = re.compile("[\u200b\ufeff]")


class Kind(Enum):
    EMPTY = auto()
    NUMBER = auto()
    DATE = auto()
    """With or without a time of day."""
    CLOCK = auto()
    TEXT = auto()


VALUES = (Kind.NUMBER, Kind.DATE, Kind.CLOCK)


def word_list(missing: Iterable[str]) -> CData:
    return ffi.new("char[]", "".join(f"{word}\n" for word in missing).encode(errors="replace"))


_ALL_MISSING = word_list(MISSING | PERHAPS_MISSING)
_ANY_NUMBER = ffi.new(
    "sigmote_scan_rules *", {"lists_are_numbers": True, "digits": 18, "missing_words": _ALL_MISSING}
)


def judge(cell: str, rules: CData = _ANY_NUMBER) -> CData:
    """The scanner's `sigmote_scan_cell`. Of its text and its unit, only the sizes can be used."""
    judged, raw = ffi.new("sigmote_scan_cell *"), cell.encode(errors="replace")
    lib.sigmote_scan_judge(judged, rules, raw, len(raw))
    return judged


def is_empty(cell: str, rules: CData) -> bool:
    judged = judge(cell, rules)
    return not (judged.has_value or judged.text.size)


def is_unit(text: str) -> bool:
    return not text[:1].isdigit() and judge(f"1.0 {text}").unit.size > 0


@lru_cache(maxsize=16384)
def kind(cell: str) -> Kind:
    judged = judge(cell)
    if judged.has_value or not judged.text.size:
        return Kind.NUMBER if judged.has_value else Kind.EMPTY
    if _HUGE.fullmatch(cell):
        return Kind.NUMBER
    if shape := dates.shape(cell):
        return Kind.DATE if shape.date else Kind.CLOCK
    return Kind.TEXT


def usual_kind(cells: Iterable[str]) -> Kind:
    """The kind of most of the cells that are not empty; a value wins a tie with text."""
    counts = Counter(map(kind, cells))
    best = max((*VALUES, Kind.TEXT), key=lambda each: counts[each])
    return best if counts[best] else Kind.EMPTY


@lru_cache(maxsize=2048)
def tidy(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", name)).split())


def words(heading: str) -> str:
    """In lower case with spaces, whether it was written in camelCase or snake_case."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", heading).lower().strip()


def names_a_time(heading: str) -> bool:
    return _TIME_WORDS.search(words(heading)) is not None


def are_row_numbers(cells: list[str]) -> bool:
    """Whole numbers without a repeat: a sorted or filtered table keeps its old row numbers."""
    whole = all(re.fullmatch(r"\d{1,8}(?:[.,]0)?", cell.strip()) for cell in cells)
    return whole and len(set(cells)) == len(cells)
