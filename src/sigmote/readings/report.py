"""What the reader has to say: how it understood a file, what stands around it, what is wrong."""

import hashlib
from collections.abc import Callable
from dataclasses import replace

from sigmote.errors import InputError
from sigmote.notes import MAX_SKIPPED_LINES, Note

_MAX_KEPT = 1 << 18


class CellError(ValueError):
    """One cell cannot be read. Whoever knows its line and column adds them."""


class NoRowsError(InputError):
    """There is no reading in the input, or none yet."""


class EmptyError(NoRowsError):
    """Nor is there anything else but headings, as in a log that was just rotated."""


def quote(text: str) -> str:
    return f'"{text}"' if len(text) <= 60 else f'"{text[:57]}..."'


class Aligned(str):
    """A line that is no row but has cells in the table's columns, as a line of totals has."""

    cells: list[tuple[str, str]]
    """Those that are filled, each after the name of its column."""


class Asides:
    """Lines that are no rows. A digest stands for those that there is no room for."""

    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        self._kept: list[str] = []
        self._size = self._more = 0
        self._digest = hashlib.sha256()

    def add(self, text: str) -> None:
        self._size += len(text) + 1
        if self._size <= _MAX_KEPT:
            self._kept.append(text)
        else:
            self._more += 1
            self._digest.update(f"{text!a}".encode())

    def lines(self) -> tuple[str, ...]:
        rest = f"({self._more} more, with the SHA-256 {self._digest.hexdigest()})"
        return (*self._kept, rest) if self._more else tuple(self._kept)


class Report:
    def __init__(self, name: str, skip_bad_rows: bool, warn: Callable[[str], None]) -> None:
        self.name = name
        self.facts: dict[str, str] = {}
        self.quiet = True
        """Set during the passes over a file whose findings another pass reports."""
        self.ignored: set[str] = set()
        """Keys whose cells stay out of the lines around the table too."""
        self.passed_over = 0
        """Bad rows in all passes, whether or not they have been reported."""
        self._skip_bad_rows = skip_bad_rows
        self._warn = warn
        self.begin()

    def begin(self) -> None:
        """Forget what an earlier pass has found."""
        self.above, self.below = Asides(), Asides()
        self.skipped = 0
        self.skipped_lines: list[int] = []

    def take_news(self) -> Note | None:
        """What has been no row since the last call, for a live input."""
        news = Note(below=self.below.lines(), skipped=self.skipped)
        lines, self.skipped, self.skipped_lines = tuple(self.skipped_lines), 0, []
        self.below.clear()
        return replace(news, skipped_lines=lines) if news != Note() else None

    def warn(self, message: str) -> None:
        if not self.quiet:
            self._warn(f"{self.name}: {message}")

    def error(self, message: str, line: int | None = None, column: str = "") -> InputError:
        place = [self.name, f"line {line}" if line else "", column]
        return InputError(f"{', '.join(filter(None, place))}: {message}")

    def no_rows(self, empty: bool = False) -> NoRowsError:
        return (EmptyError if empty else NoRowsError)(
            f"{self.name} has no readings; it should hold a line with a time or a number for each"
            " reading, as CSV, JSON or a workbook"
        )

    def bad_row(self, message: str, line: int, column: str = "") -> None:
        """Raise, unless the user chose to go on without such rows."""
        if not self._skip_bad_rows:
            raise self.error(f"{message} (`skip_bad_rows=True` leaves such rows out)", line, column)
        self.skipped, self.passed_over = self.skipped + 1, self.passed_over + 1
        self.skipped_lines += [line] * (self.skipped <= MAX_SKIPPED_LINES)
        self.warn(f"skipped line {line}{', ' if column else ''}{column}: {message}")
