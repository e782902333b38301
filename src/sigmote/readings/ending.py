"""A last line without a line end. Its writer may not have finished it."""

import json
import re
from collections.abc import Callable

from sigmote.readings import header, separators
from sigmote.readings.cells import Kind, kind

_COMPARED_LINES = 300
_MARK = re.compile(r"[.,]")
_STARTS_AS_A_ROW = re.compile(r'\s*"?[-+]?\d')


class Ending:
    """Decides once whether that line is read. Until `settle`, it is not, and so cannot mislead
    whoever works out the layout."""

    def __init__(self, hold_back: bool, grows: Callable[[], bool]) -> None:
        self._hold_back, self._grows = hold_back, grows
        self._settled, self._judged = not hold_back, False
        self._separator: str | None = None
        self.line: str | None = None
        """Once it has been reached."""
        self.doubt = ""
        """Why it is held back."""

    def settle(self, separator: str | None) -> None:
        """Given the separator of the table's cells, if there is such a table."""
        self._settled, self._separator = True, separator

    def admits(self, before: bytes, line: bytes) -> bool:
        """`before` is text that leads up to it, from within some earlier line."""
        self.line = line.decode()
        if self._hold_back and self._settled and not self._judged:
            earlier = before.decode(errors="replace").split("\n")[1:-1][-_COMPARED_LINES:]
            self._judged, self.doubt = True, self._doubt(self.line, earlier)
        return self._settled and not self.doubt

    def _doubt(self, line: str, earlier: list[str]) -> str:
        if line.lstrip().startswith("{"):
            alone = not earlier or earlier[-1].rstrip().endswith("}")
            return "its object is not closed" if alone and _is_open(line) else ""
        if line.strip()[:1] in "[]}":
            return ""
        separator = self._separator
        if separator is None and earlier:  # Only headings come before it.
            separator = max(",;\t|", key=earlier[-1].count)
        if separator is not None and (doubt := _shortfall(line, earlier, separator)):
            return doubt
        return "the file is still growing" if self._grows() else ""


def _is_open(line: str) -> bool:
    try:
        json.JSONDecoder().raw_decode(line.lstrip())
    except json.JSONDecodeError as error:
        return error.msg.startswith("Unterminated") or len(line.strip()) - error.pos < 6
    except (ValueError, RecursionError):
        pass
    return False


def _shortfall(line: str, earlier: list[str], separator: str) -> str:
    if header.COMMENT.match(line):
        return ""
    if (cells := separators.split(line, separator)) is None:
        return "a quote is still open"
    split = (
        separators.split(each, separator) for each in earlier if not header.COMMENT.match(each)
    )
    lines = [each for each in split if each]
    rows = [each for each in lines if header.has_values(each)]
    worded = bool(rows) and kind(rows[-1][0]) is Kind.TEXT
    if kind(cells[0]) is Kind.TEXT and not (worded or _STARTS_AS_A_ROW.match(line)):
        return ""  # A footer.
    # The top of a file may have settings, which have values too.
    usual = rows[len(rows) // 2 :] or lines[-1:]
    if len(cells) < (width := min(map(len, usual), default=0)):
        return "it has fewer cells than the lines before it"
    column = [row[len(cells) - 1].strip() for row in rows if len(row) >= max(width, len(cells))]
    short = not line.endswith('"') and _is_short(cells[-1].strip(), column)
    return "its last cell is shorter than the others of its column" if short else ""


def _is_short(cell: str, column: list[str]) -> bool:
    if not column or cell in column or (kind(cell) is Kind.EMPTY and cell[:1].isalpha()):
        return False
    if kind(cell) is Kind.TEXT and any(other.startswith(cell) for other in column):
        return True
    filled = [other for other in column if kind(other) is not Kind.EMPTY] or column
    if kind(cell) is Kind.NUMBER and (numbers := [c for c in filled if kind(c) is Kind.NUMBER]):
        # 9.8 is whole among the likes of 21.5, and 100.2 is not among those of 9.85.
        fewest, own = min(map(_after_mark, numbers)), _after_mark(cell)
        return own < fewest if fewest else len(cell) < min(map(len, numbers))
    return len(cell) < min(map(len, filled))


def _after_mark(number: str) -> int:
    """How many characters follow its decimal mark."""
    marks = list(_MARK.finditer(number))
    return len(number) - marks[-1].end() if marks else 0
