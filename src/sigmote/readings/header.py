"""Finds, in the first lines of a delimited file, the headings and the first row of data."""

import re
from collections import Counter
from dataclasses import dataclass

from sigmote.readings import labels
from sigmote.readings.cells import VALUES, Kind, is_unit, kind, names_a_time, usual_kind, words
from sigmote.readings.options import Options
from sigmote.readings.stamp import SERIAL, count_form
from sigmote.readings.table import SAMPLE_LINES, Record

# Not a spreadsheet's #N/A, #DIV/0! or ####, which are cells of a row.
COMMENT = re.compile(r'\s*"?(?:#(?!N/?[AV]\b|[A-Z/0]+[!?]|#{3,}\s*[,;\t|]\s*[\d-])|//|```)')

_UNIT_CELL = re.compile(
    r"[\[(].*[\])]|TS|RN|Avg|Smp|-+"
    r"|(?i:.*(?:yy\W|\Wyy|hh:mm).*|units?|degrees?.*|celsius|fahrenheit|percent|volts?|seconds)"
)
_MAX_UNDER = 16
"""Lines between the headings and the first row."""
_FORMAT_CELL = re.compile(r"\d*[sdn]")  # The widths and types under the headings of an RDB file.
_A_DATE = "2000-01-01"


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
    in_doubt: bool = False
    """Whether the headings may as well be a line of settings."""


def is_comment(cells: list[str]) -> bool:
    return COMMENT.match(",".join(cells[:2])) is not None


def has_values(cells: list[str]) -> bool:
    return any(kind(cell) in VALUES for cell in cells)


def is_row(cells: list[str], separators: int) -> bool:
    """Whether a line in an open quote is rather a row of its own."""
    return len(cells) > separators and has_values(cells[:1])


def _is_unit(cell: str) -> bool:
    return bool(_UNIT_CELL.fullmatch(cell)) or (cell not in ("Min", "Max") and is_unit(cell))


def _is_labelled(cells: list[str], kinds: list[Kind]) -> bool:
    """Whether the line says something about each column, as "S/N,,1001,1002" does."""
    if all(_FORMAT_CELL.fullmatch(cell.strip()) for cell in cells):
        return len(cells) > 1
    if len(cells) == 1 and len(kinds) > 2 and Kind.DATE in kinds:
        return kind(cells[0]) is not Kind.DATE  # Such as a count of the rows.
    if kind(cells[0]) is not Kind.TEXT or kinds[0] is Kind.TEXT:
        return False
    dated = kinds.index(Kind.DATE) if Kind.DATE in kinds else 0
    if kinds[0] is Kind.DATE and len(cells) > 1 and labels.is_label(cells[0]):
        return True
    if dated == 0:
        return labels.is_setting(cells[0]) or words(cells[0]) in ("id", "height", "depth")
    return Kind.DATE not in map(kind, cells[dated : dated + 1])


def _is_setting(cells: list[str], kinds: list[Kind]) -> bool:
    """Such as "Site,roof", "Range = 100 m" or "## Axis 0 Depth"."""
    filled = [cell.strip() for cell in cells if cell.strip()]
    if is_comment(cells) and cells[0].strip() != "#" and has_values(cells):
        return True
    if re.fullmatch(r"\[[^\]]*\]", " ".join(filled)):  # The title of a section.
        return True
    over_times = "".join(cells[kinds.index(Kind.DATE) :][:1]) if Kind.DATE in kinds else ""
    # Headings such as "T (z=2m)" have the sign too.
    headed = names_a_time(over_times) and "=" not in over_times and len(filled) == len(kinds)
    assigns = 2 * sum("=" in cell for cell in filled) >= len(filled) and not headed
    if assigns or {"=", ":"} & {cell[0] for cell in filled}:
        return True
    if names_a_time(over_times):
        return (
            len(filled) == 2
            and re.search(r"\b(?:(?:time)?zone|format|interval)\b|:$", words(filled[0])) is not None
        )
    labelled = labels.is_setting(filled[0])
    if len(filled) < len(kinds) and any(map(names_a_time, filled[1:])):
        return False  # R leaves the first column without a heading.
    if labelled and Kind.DATE in kinds[1:] and cells[0].strip() and not over_times.strip():
        return True  # Such as "Type,,XY-45", which has nothing to say of the times.
    pair = len(filled) == 2 and Kind.DATE in kinds
    return labelled and (
        (pair and len(kinds) > 2) or (kinds[0] is Kind.DATE and len(filled) != len(kinds) - 1)
    )


def _column_kinds(records: list[Record], released: bool = False) -> list[Kind]:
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
    # Nor may the lines under the headings outvote the dates of one.
    dated = [Kind.DATE in map(kind, cells[:2]) for cells in usual]
    if any(dated[:_MAX_UNDER]) and all(dated[dated.index(True) :]) and not released:
        usual = usual[dated.index(True) :]
    return [usual_kind(column) for column in zip(*usual, strict=True)]


def _fit(cells: list[str], kinds: list[Kind]) -> int:
    """How many cells are the values that their columns hold; 0 if the line is not data."""
    pairs = [(cell, usual) for cell, usual in zip(cells, kinds, strict=False) if usual in VALUES]
    headed = any(kind(cell) is Kind.TEXT and names_a_time(cell) for cell, _ in pairs)
    if headed or is_comment(cells) or _is_labelled(cells, kinds):
        return 0
    fitting = sum(kind(cell) is usual for cell, usual in pairs)
    texts = sum(kind(cell) is Kind.TEXT for cell, _ in pairs)
    dated = bool(pairs) and kind(pairs[0][0]) is pairs[0][1] is Kind.DATE
    return fitting if fitting > texts or dated else 0


def _first_data(records: list[Record], kinds: list[Kind]) -> int | None:
    fits = [_fit(cells, kinds) for _, cells in records]
    # A lone value may be a title's date, so start from a fuller row where there is one.
    wanted = max(1, min(2, max(fits)))
    full = [index for index, fit in enumerate(fits) if fit >= wanted]
    # Settings hold numbers too, so go up from a sure row only as far as the table seems to reach.
    first = next((i for i in full if _is_sure(records[i][1], kinds)), full[0] if full else None)
    for earlier in reversed([index for index in full if first and index < first]):
        width, parting = len(records[earlier][1]), records[earlier + 1 : first]
        headed = any(_merit(cells, kinds) and not is_comment(cells) for _, cells in parting)
        if headed or (width != len(kinds) and (parting or 2 * width < len(kinds))):
            break
        first = earlier
    return first


def _is_sure(cells: list[str], kinds: list[Kind]) -> bool:
    pairs = list(zip(kinds, map(kind, cells), strict=False))
    if Kind.DATE in kinds:
        return (Kind.DATE, Kind.DATE) in pairs
    return len(cells) == len(kinds) and all(a is b or Kind.EMPTY in (a, b) for a, b in pairs)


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
        2 * sum(map(_is_unit, filled)) < len(filled),
        len(filled) >= min(2, needed),
        timed and Kind.DATE in kinds,
        len(filled) >= needed,
        not commented,
        texts == len(filled),
        len(set(filled)) > 1,
    )


def _best_heading(records: list[Record], kinds: list[Kind], released: bool) -> int | None:
    merits = {
        index: merit
        for index, (_, cells) in enumerate(records)
        if (merit := _merit(cells, kinds)) and (released or not _is_setting(cells, kinds))
    }
    near = [index for index, (_, cells) in enumerate(records) if not is_comment(cells)][
        :-_MAX_UNDER
    ]
    if not released and near:
        merits = {index: merit for index, merit in merits.items() if index > near[-1]}
    if not merits:
        return None
    best = max(merits, key=lambda index: (merits[index], index))
    # Of two full lines in a wide table the lower is units; in a narrow one the upper is a title.
    while len(kinds) > 2 and merits.get(best - 1) == merits[best]:
        if not released and Kind.DATE in kinds:
            upper, lower = (
                _may_be_a_setting(cells, kinds, kinds.index(Kind.DATE), alone=True)
                for _, cells in records[best - 1 : best + 1]
            )
            if upper and not lower and not only_units(records[best][1]):
                break
        best -= 1
    return best


def _is_units(cells: list[str]) -> bool:
    """Such as "°C, %, 1" or "-, -": no date, and more words than numbers."""
    kinds = Counter(kind(cell) for cell in cells)
    texts = kinds[Kind.TEXT]
    if not has_values(cells):
        return texts > 0 or any(cell.strip().startswith("-") for cell in cells)
    return texts > kinds[Kind.NUMBER] and not kinds[Kind.DATE] and not kinds[Kind.CLOCK]


def only_units(cells: list[str]) -> bool:
    filled = [cell.strip() for cell in cells if cell.strip()]
    return not has_values(cells) and 2 * sum(map(_is_unit, filled)) >= len(filled)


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
    while len(lines) > 1 and lines[-1][0] != header_line and only_units(lines[-1][1]):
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


def ends_with_headings(lines: list[str], table: Header) -> bool:
    """Whether what passes for `table` is only the title and the settings of a log without rows."""
    *above, last = [text for text in lines if not COMMENT.match(text)] or [""]
    names = [name.strip('" ') for name in re.split(r"[,;\t|]", last)]
    timed = len(names) > 1 and any(
        re.fullmatch(r"(?:date|time)\S*(?: time)?(?: ?[(\[].*)?", words(name)) for name in names[:2]
    )
    unlike = not table.names or len(names) != table.width
    worded = len(above) < _MAX_UNDER and all(text.lstrip('" ')[:1].isalpha() for text in above)
    return timed and unlike and worded and not has_values(names)


def _units(lines: list[list[str]], kinds: list[Kind]) -> list[str]:
    """Of the lines under the headings, the one with most units; or the only one, if it is words."""

    def known(cells: list[str]) -> int:
        return sum(_is_unit(c.strip()) and c.strip() not in ("Avg", "Smp") for c in cells)

    best = max(lines, key=known, default=[])
    plain = len(lines) == 1 and not _is_labelled(best, kinds) and len(best) >= len(kinds) - 1
    over_times = "".join(best[kinds.index(Kind.DATE) :][:1]) if Kind.DATE in kinds else ""
    if not known(best) and not (
        plain and (over_times.islower() or labels.may_head_times(over_times))
    ):
        return []
    bare = [re.sub(r"^\[(.*)\]$|^\((.*)\)$", r"\1\2", " ".join(cell.split())) for cell in best]
    return ["" if kind(unit) is Kind.EMPTY else unit for unit in bare]


def _may_be_a_setting(names: list[str], kinds: list[Kind], at: int | None, alone: bool) -> bool:
    """Such as "Ward,North,Berlin": no word of it is one that headings have. The times are in the
    column `at`. Programs write headings in lower case, but only one line of them."""
    if any(names_a_time(name) or labels.names_a_quantity(name) for name in names if name.strip()):
        return False
    label = "".join(names[at or 0 :][:1]).strip()
    if alone and label.islower():
        return False
    if at is not None:
        return not labels.may_head_times(label)
    return kinds[0] is Kind.NUMBER and labels.is_setting(label)


def _counts_as_dates(records: list[Record], kinds: list[Kind]) -> list[Record]:
    """Day numbers and the like, under a heading that names a time, mark rows just as dates do."""
    rows = [cells for _, cells in records if len(cells) == len(kinds)]
    for at in range(min(2, len(kinds))) if Kind.DATE not in kinds else ():
        headed = any(kind(cells[at]) is Kind.TEXT and names_a_time(cells[at]) for cells in rows)
        if headed and kinds[at] is Kind.NUMBER and count_form([cells[at] for cells in rows[-3:]]):
            return [
                (line, [*cells[:at], _A_DATE, *cells[at + 1 :]])
                if count_form(cells[at : at + 1])
                else (line, cells)
                for line, cells in records
            ]
    return records


def _under(
    between: list[Record], names: list[str], commented: bool, kinds: list[Kind], released: bool
) -> tuple[list[list[str]], list[Record]]:
    """Of the lines between the headings and the first sure row: the cells of those that belong to
    the headings, and those that are rows."""
    # Under headings that are a comment, the units are one too.
    under = [_uncommented(c, len(kinds)) for _, c in between[:1] if commented and is_comment(c)]
    under = [cells for cells in under if len(cells) == len(names)]
    between = [record for record in between if not is_comment(record[1])]
    if not (names or released):  # No row stands above a line about each column.
        about = [i for i, (_, cells) in enumerate(between) if _is_labelled(cells, kinds)]
        between = between[max(about, default=0) :]
    while between and (
        _is_units(between[0][1]) or _is_labelled(between[0][1], kinds)
        if names
        else not _fit(between[0][1], kinds) or 2 * len(between[0][1]) < len(kinds)
    ):
        under.append(between.pop(0)[1])
    return under, between


def find(records: list[Record], options: Options) -> Header | None:
    """None if there is no data."""
    header_line = options.header_line
    below = [record for record in records if record[0] > (header_line or 0)]
    kinds = _column_kinds(below, options.released)
    dated = below if options.released else _counts_as_dates(below, kinds)
    kinds = kinds if dated is below else _column_kinds(dated)
    first = _first_data(dated, kinds) if kinds else None
    if first is None:
        return None
    if header_line is None:
        best = _best_heading(below[:first], kinds, options.released)
        header_line = 0 if best is None else below[best][0]
    written = next((cells for line, cells in records if line == header_line), [])
    names = written and _uncommented(written, len(kinds))
    between = [record for record in below[:first] if record[0] > header_line]
    under, between = _under(between, names, names != written, kinds, options.released)
    data = between + [record for record in below[first:] if not is_comment(record[1])]
    units = _units(under, kinds) if names else []
    sure = (
        options.header_line is not None or options.released or any(_is_unit(u) for u in units if u)
    )
    counted = count_form(data[0][1][:1]) not in ("", SERIAL)
    at = kinds.index(Kind.DATE) if Kind.DATE in kinds else 0 if counted else None
    wide = len(names) == len(kinds) > 1
    in_doubt = wide and not sure and _may_be_a_setting(names, kinds, at, alone=not under)
    return Header(header_line, names, units, data, len(kinds), in_doubt)
