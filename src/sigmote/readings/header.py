"""Finds, in the first lines of a delimited file, the headings and the first row of data."""

import re
from collections import Counter
from dataclasses import dataclass

from sigmote.readings.cells import VALUES, Kind, kind, names_a_time, usual_kind
from sigmote.readings.numbers import UNIT
from sigmote.readings.table import SAMPLE_LINES, Record

# Not a spreadsheet's #N/A, #DIV/0! or ####, which are cells of a row.
COMMENT = re.compile(r'\s*"?(?:#(?!N/?[AV]\b|[A-Z/0]+[!?]|#{3,}\s*[,;\t|]\s*[\d-])|//|```)')

_UNIT_CELL = re.compile(
    rf"[\[(].*[\])]|{UNIT}|TS|RN|Avg|Smp|-+"
    r"|(?i:.*(?:yy|hh:mm).*|units?|degrees?.*|celsius|fahrenheit|percent|volts?|seconds)"
)


@dataclass
class Header:
    line: int
    """0 if the file has no headings."""
    names: list[str]
    units: list[str]
    data: list[Record]
    """The rows of the sample."""
    width: int
    """How many cells most rows have."""


def is_comment(cells: list[str]) -> bool:
    return COMMENT.match(",".join(cells[:2])) is not None


def has_values(cells: list[str]) -> bool:
    return any(kind(cell) in VALUES for cell in cells)


def _column_kinds(records: list[Record]) -> list[Kind]:
    rows = [cells for _, cells in records if has_values(cells) and not is_comment(cells)]
    if not rows:
        return []
    # Counting values, not rows, keeps a long preamble from outvoting a short table.
    weights: Counter[int] = Counter()
    for cells in reversed(rows):
        weights[len(cells)] += sum(kind(cell) in VALUES for cell in cells) ** 2
    width = weights.most_common(1)[0][0]
    usual = [cells for cells in rows if len(cells) == width]
    most = max(sum(kind(cell) in VALUES for cell in cells) for cells in usual)
    usual = [cells for cells in usual if 2 * sum(kind(c) in VALUES for c in cells) > most]
    return [usual_kind(column) for column in zip(*usual, strict=True)]


def _fit(cells: list[str], kinds: list[Kind]) -> int:
    """How many cells are the values that their columns hold; 0 if the line is not data."""
    pairs = [(cell, usual) for cell, usual in zip(cells, kinds, strict=False) if usual in VALUES]
    if is_comment(cells) or any(
        kind(cell) is Kind.TEXT and names_a_time(cell) for cell, _ in pairs
    ):
        return 0
    fitting = sum(kind(cell) is usual for cell, usual in pairs)
    texts = sum(kind(cell) is Kind.TEXT for cell, _ in pairs)
    dated = bool(pairs) and kind(pairs[0][0]) is pairs[0][1] is Kind.DATE
    return fitting if fitting > texts or dated else 0


def _first_data(records: list[Record], kinds: list[Kind]) -> int | None:
    fits = [_fit(cells, kinds) for _, cells in records]
    # A lone value may be a title's date, so start from a fuller row where there is one.
    wanted = max(1, min(2, max(fits)))
    return next((index for index, fit in enumerate(fits) if fit >= wanted), None)


def _uncommented(cells: list[str], width: int) -> list[str]:
    if not is_comment(cells):
        return cells
    if cells[0].strip() == "#":
        return cells[1:] if len(cells) > width else cells
    return [cells[0].lstrip("#/ "), *cells[1:]]


def _merit(cells: list[str], kinds: list[Kind]) -> tuple[bool, ...] | None:
    """The signs that a line is the headings, weightiest first; None if it cannot be them."""
    names = _uncommented(cells, len(kinds))
    filled = [name.strip() for name in names if name.strip()]
    needed = sum(usual is not Kind.EMPTY for usual in kinds)
    texts = sum(kind(name) is Kind.TEXT for name in filled)
    timed = any(names_a_time(name) for name in filled)
    if not texts or 2 * len(filled) < needed or (len(names) == 1 and len(kinds) > 2):
        return None
    if any(kind(name) is Kind.DATE for name in filled) or (2 * texts <= len(filled) and not timed):
        return None
    commented = names != cells
    if commented and (len(names) != len(kinds) or any(name.count(" ") > 2 for name in filled)):
        return None
    return (
        len(names) >= len(kinds) - 1 and len(filled) >= needed - 1,
        2 * sum(_UNIT_CELL.fullmatch(name) is not None for name in filled) < len(filled),
        len(filled) >= min(2, needed),
        timed and Kind.DATE in kinds,
        len(filled) >= needed,
        not commented,
        texts == len(filled),
        len(set(filled)) > 1,
    )


def _best_heading(records: list[Record], kinds: list[Kind]) -> int | None:
    merits = {i: m for i, (_, cells) in enumerate(records) if (m := _merit(cells, kinds))}
    if not merits:
        return None
    best = max(merits, key=lambda index: (merits[index], index))
    # Of two full lines in a wide table the lower is units; in a narrow one the upper is a title.
    while len(kinds) > 2 and merits.get(best - 1) == merits[best]:
        best -= 1
    return best


def _is_units(cells: list[str]) -> bool:
    """Such as "°C, %, 1" or "-, -": no date, and more words than numbers."""
    kinds = Counter(kind(cell) for cell in cells)
    words = kinds[Kind.TEXT]
    if not has_values(cells):
        return words > 0 or any(cell.strip().startswith("-") for cell in cells)
    return words > kinds[Kind.NUMBER] and not kinds[Kind.DATE] and not kinds[Kind.CLOCK]


def _only_units(cells: list[str]) -> bool:
    filled = [cell.strip() for cell in cells if cell.strip()]
    units = sum(_UNIT_CELL.fullmatch(cell) is not None for cell in filled)
    return not has_values(cells) and 2 * units >= len(filled)


def stands_alone(records: list[Record], header_line: int | None, separator: str) -> bool:
    """Whether the file ends with its headings, or with their units. Prose has no headings."""
    # Without values to go by, the separator may have been missed.
    lines = [
        (line, re.split(r"[\t;|]", cells[0]) if len(cells) == 1 else cells)
        for line, cells in records
        if not is_comment(cells)
    ]
    if len(records) >= SAMPLE_LINES // 2 or header_line == 0:
        return False
    while len(lines) > 1 and lines[-1][0] != header_line and _only_units(lines[-1][1]):
        lines.pop()
    if not lines or header_line:
        return not lines or lines[-1][0] == header_line
    *above, (_, names) = lines
    # A title may hold a date or a serial number. Any other line with a value may be a reading.
    titled = bool(above) and kind(above[0][1][0]) is Kind.TEXT
    if any(has_values(cells) for _, cells in lines[titled:]):
        return False
    if len(names) > 1 and any(map(names_a_time, names)):
        return True
    return not above and separator != " " and all(name.strip().count(" ") < 3 for name in names)


def find(records: list[Record], header_line: int | None) -> Header | None:
    """None if there is no data. `header_line` is the user's word, 0 for no headings."""
    below = [record for record in records if record[0] > (header_line or 0)]
    kinds = _column_kinds(below)
    first = _first_data(below, kinds) if kinds else None
    if first is None:
        return None
    if header_line is None:
        best = _best_heading(below[:first], kinds)
        header_line = 0 if best is None else below[best][0]
    names = next((_uncommented(c, len(kinds)) for line, c in records if line == header_line), [])
    between = [r for r in below[:first] if r[0] > header_line and not is_comment(r[1])]
    units: list[str] = []
    while between and (_is_units(between[0][1]) if names else not _fit(between[0][1], kinds)):
        cells = between.pop(0)[1]
        units = units or (cells if names else [])
    data = between + [record for record in below[first:] if not is_comment(record[1])]
    return Header(header_line, names, units, data, len(kinds))
