"""Splits lines into cells, and works out what separates them."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cache

from sigmote.errors import InputError
from sigmote.readings import header
from sigmote.readings.cells import Kind, kind
from sigmote.readings.source import MAX_LINE
from sigmote.readings.table import Record

GAPS = "  "
"""Two spaces or more, as in an aligned table whose cells hold single spaces."""
NONE = ""
NAMES = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar", NONE: "none"}
NAMES |= {GAPS: "gaps", " ": "space"}

_MAX_LINES_IN_A_CELL = 20
_VOTING_LINES = 60
_HINT = re.compile(r'"?sep=(.)"?[,;\t]*', re.IGNORECASE)


def named(name: str) -> str:
    by_name = {word: separator for separator, word in NAMES.items()} | {"\\t": "\t"}
    separator = by_name.get(name.lower(), name)
    if separator not in NAMES and (len(separator) != 1 or separator in '"\r\n'):
        raise InputError(
            f"--separator must be one character, or one of {', '.join(NAMES.values())}"
        )
    return separator


@cache
def _only_simple_quotes(separator: str) -> Callable[[str], object]:
    """Matches a line whose quotes can just be dropped, which is quicker than a CSV reader."""
    mark = re.escape(separator)
    cell = f'(?:"[^"{mark}]*+"|[^"{mark}]{"++" if separator == " " else "*+"})'
    return re.compile(f"{cell}(?:{mark}{cell})*+").fullmatch


def _split(text: str, separator: str) -> list[str] | None:
    """None if a quoted cell is still open at the end."""
    if separator == GAPS:
        return [cell.strip('"') for cell in re.split(r"\s{2,}|\t", text.strip())]
    if separator == NONE:
        return [text.strip().strip('"')]
    if '"' not in text:
        return text.split() if separator == " " else text.split(separator)
    if _only_simple_quotes(separator)(text):
        return text.replace('"', "").split(separator)
    text = text.strip() if separator == " " else text
    reader = csv.reader((text, ""), delimiter=separator, skipinitialspace=True)
    try:
        cells = next(reader)
    except csv.Error:
        return None
    return cells if reader.line_num == 1 else None


def records(lines: Iterable[tuple[int, str]], separator: str) -> Iterator[Record]:
    """Every line that is not blank. A quoted cell may run over a few lines."""
    held: list[tuple[int, str]] = []
    for line, text in lines:
        if held:
            held.append((line, text))
            joined = " ".join(part for _, part in held)
            if len(joined) <= MAX_LINE and (cells := _split(joined, separator)) is not None:
                if not any(header.has_values(part.split(separator)[:1]) for _, part in held[1:]):
                    if any(map(str.strip, cells)):
                        yield held[0][0], cells
                    held = []
                    continue
            elif len(held) < _MAX_LINES_IN_A_CELL:
                continue
            yield from _with_stray_quote(held, separator)
            held = []
        elif (cells := _split(text, separator)) is None and not header.COMMENT.match(text):
            held = [(line, text)]
        elif cells is None:
            yield line, [text]
        elif any(map(str.strip, cells)):
            yield line, cells
    yield from _with_stray_quote(held, separator)


def _with_stray_quote(lines: list[tuple[int, str]], separator: str) -> Iterator[Record]:
    """A quote that never closes must not swallow rows: it stays in its cell, to be reported."""
    for line, text in lines:
        cells = _split(text, separator) or text.split(separator)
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
        cells = _split(text, separator) or []
        if header.has_values(cells):
            unexplained[separator] = sum(len(c.strip()) for c in cells if kind(c) is Kind.TEXT)
    least = min(unexplained.values(), default=0)
    return [separator for separator, size in unexplained.items() if size == least]


def detect(lines: list[tuple[int, str]], header_line: int | None) -> str:
    plain = [text for _, text in lines if not header.COMMENT.match(text)]
    votes = Counter(separator for text in plain[-_VOTING_LINES:] for separator in _vote(text))
    most = max(votes.values(), default=0)
    # Spaces explain parts of an unreadable date, so a mark that is in the data always competes.
    marks = {mark for mark in ",;\t|" if plain and mark in plain[-1]}
    voted = {separator for separator in NAMES if votes[separator] >= 0.6 * most}
    leaders = [separator for separator in NAMES if separator in voted | marks]

    def merit(separator: str) -> tuple[bool, bool, int]:
        found = header.find(list(records(lines, separator)), header_line)
        if not found:
            return False, False, 0
        fits = len(found.names) == found.width
        return fits, bool(found.names) and separator in voted, votes[separator]

    return leaders[0] if len(leaders) == 1 else max(leaders, key=merit)
