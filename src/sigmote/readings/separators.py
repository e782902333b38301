"""Splits lines into cells, and works out what separates them."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from sigmote.errors import InputError
from sigmote.readings import header
from sigmote.readings.cells import Kind, kind
from sigmote.readings.cursor import Cursor
from sigmote.readings.table import MAX_LINE, Record

GAPS = "  "
"""Two spaces or more, as in an aligned table whose cells hold single spaces."""
NONE = ""
NAMES = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar", NONE: "none"}
NAMES |= {GAPS: "gaps", " ": "space"}

_MAX_LINES_IN_A_CELL = 20
_VOTING_LINES = 60
_VOTING_BYTES = 4096
_HINT = re.compile(r'"?sep=(.)"?[,;\t]*', re.IGNORECASE)


def named(name: str) -> str:
    by_name = {word: separator for separator, word in NAMES.items()} | {"\\t": "\t"}
    separator = by_name.get(name.lower(), name)
    if separator not in NAMES and (len(separator) != 1 or separator in '"\r\n'):
        raise InputError(
            f"`separator=` must be one character, or one of {', '.join(NAMES.values())}"
        )
    return separator


def split(text: str, separator: str) -> list[str] | None:
    """None if a quoted cell is still open at the end."""
    if separator == GAPS:
        return [cell.strip('"') for cell in re.split(r"[ \t]{2,}|\t", text.strip(" \t"))]
    if separator == NONE:
        return [text.strip().strip('"')]
    text = text.replace("\t", " ").strip(" ") if separator == " " else text
    reader = csv.reader((text, ""), delimiter=separator, skipinitialspace=True)
    try:
        cells = next(reader)
    except csv.Error:
        return None
    return cells if reader.line_num == 1 else None


def _run_on(text: str, ahead: Iterable[str], separator: str) -> tuple[list[str], int]:
    """The cells of a line whose quote is still open, and how many more lines they take."""
    joined = text
    for count, more in enumerate(islice(ahead, _MAX_LINES_IN_A_CELL), 1):
        joined += f"\n{more}"
        if len(joined) > MAX_LINE or header.is_row(more.split(separator), text.count(separator)):
            break
        if (cells := split(joined, separator)) is not None:
            return cells, count
    # A quote that never closes must not swallow rows: it stays in its cell.
    return text.split(separator), 0


def records(cursor: Cursor, separator: str) -> Iterator[Record]:
    """Every line that has a cell. A quoted cell may run over a few lines."""
    for line, text in cursor.lines():
        cells = split(text, separator)
        if cells is None and header.COMMENT.match(text):
            cells = [text]
        elif cells is None:
            ahead = (raw.decode().removesuffix("\n") for raw in cursor.ahead())
            cells, count = _run_on(text, ahead, separator)
            cursor.advance(sum(map(len, list(islice(cursor.ahead(), count)))))
        if any(map(str.strip, cells)):
            yield line, cells


def hinted(first_line: str) -> str | None:
    """The separator of Excel's `sep=;` line."""
    found = _HINT.fullmatch(first_line.strip(" "))
    return found[1] if found and found[1] != '"' else None


def _vote(text: str) -> list[str]:
    """The separators that leave least of the line unexplained, if any finds a value in it."""
    unexplained = {}
    for separator in NAMES:
        cells = split(text, separator) or []
        if header.has_values(cells):
            unexplained[separator] = sum(len(c.strip()) for c in cells if kind(c) is Kind.TEXT)
    least = min(unexplained.values(), default=0)
    return [separator for separator, size in unexplained.items() if size == least]


def detect(
    lines: list[tuple[int, str]], find: Callable[[str], header.Header | None], released: bool
) -> str:
    """`find` looks for the table under a separator."""
    plain = [text for _, text in lines if not header.COMMENT.match(text)]
    voters = min(_VOTING_LINES, 3 + _VOTING_BYTES // max(map(len, plain[-3:]), default=1))
    votes = Counter(separator for text in plain[-voters:] for separator in _vote(text))
    most = max(votes.values(), default=0)
    # Spaces explain parts of an unreadable date, so a mark that is in the data always competes.
    marks = {mark for mark in ",;\t|" if any(mark in text for text in plain[-5:])}
    voted = {separator for separator in NAMES if votes[separator] >= 0.6 * most}
    leaders = [separator for separator in NAMES if separator in voted | marks]

    def merit(separator: str) -> tuple[int, ...]:
        found = find(separator)
        if not found:
            return ()
        fits = len(found.names) == found.width
        # Spaces in a heading may fit those in a time by chance. A mark does not.
        explains = fits or (not found.names and separator in voted)
        marked = explains and found.width > 1 and separator in marks and not released
        return fits, marked, bool(found.names) and separator in voted, votes[separator]

    return leaders[0] if len(leaders) == 1 else max(leaders, key=merit)
