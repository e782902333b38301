"""What a cell or a heading looks like, for working out the layout of a file."""

import re
from collections import Counter
from collections.abc import Iterable
from enum import Enum, auto
from functools import lru_cache

from sigmote.readings import dates, numbers

_TIME_WORDS = re.compile(
    r"(?<![a-z])(?:date|time|datetime|timestamp|stamp|ts|epoch|unix|unixtime|utc|when"
    r"|(?:created|measured|recorded) at|datum|zeit|uhrzeit|zeitstempel|zeitpunkt|fecha|hora"
    r"|heure|horodatage|tijd|tarih|saat|zaman)(?![a-z])"
)


class Kind(Enum):
    EMPTY = auto()
    NUMBER = auto()
    DATE = auto()
    """With or without a time of day."""
    CLOCK = auto()
    TEXT = auto()


VALUES = (Kind.NUMBER, Kind.DATE, Kind.CLOCK)


@lru_cache(maxsize=4096)
def kind(cell: str) -> Kind:
    word = numbers.unwrap(cell).lower()
    if word in numbers.MISSING:
        return Kind.EMPTY
    if word in numbers.STATES or numbers.possible_marks(cell):
        return Kind.NUMBER
    if written := dates.split(cell):
        return Kind.DATE if written.date else Kind.CLOCK
    return Kind.TEXT


def usual_kind(cells: Iterable[str]) -> Kind:
    """The kind of most of the cells that are not empty; a value wins a tie with text."""
    counts = Counter(kind(cell) for cell in cells)
    best = max((*VALUES, Kind.TEXT), key=lambda each: counts[each])
    return best if counts[best] else Kind.EMPTY


def words(heading: str) -> str:
    """In lower case with spaces, whether it was written in camelCase or snake_case."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", heading).lower().strip()


def names_a_time(heading: str) -> bool:
    return _TIME_WORDS.search(words(heading)) is not None


def are_row_numbers(cells: list[str]) -> bool:
    """Whole numbers without a repeat: a sorted or filtered table keeps its old row numbers."""
    whole = all(re.fullmatch(r"\d{1,8}(?:[.,]0)?", cell.strip()) for cell in cells)
    return whole and len(set(cells)) == len(cells)
