"""What all kinds of file have in common: named columns, and a record of cells for each row."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import TYPE_CHECKING

from sigmote._core.native import CData, lib
from sigmote.readings.cells import tidy

if TYPE_CHECKING:
    from sigmote.readings.cursor import Cursor

MAX_LINE = 1 << 17
MAX_COLUMNS: int = lib.SIGMOTE_SCAN_MAX_COLUMNS
TOO_WIDE = f"has over {MAX_COLUMNS} columns; split the file, or give each reading a row of its own"
SAMPLE_LINES = 300
"""The layout of a file is worked out from this many lines, not counting blank ones and comments."""

Record = tuple[int, list[str]]
"""A line's number and its cells."""


class Table(ABC):
    def __init__(self) -> None:
        self.names: list[str] = []
        """The headings as written; empty for a column that has none. Later rows may add some."""
        self.units: list[str] = []
        """Of the first so many columns, where the file states them."""
        self.time_column: int | None = None
        """Set where the format itself says which column is the time."""
        self.time_unit = ""
        """Set where it says what that column counts, as in "seconds since 2000-01-01"."""
        self.has_row_names = False
        """Whether the headings leave out the first column, as R's do."""
        self.point_is_usual = True
        """Whether 1.234 can be taken as a decimal without further evidence."""
        self.companions: dict[int, tuple[str, int]] = {}
        """Columns that hold the "text" or the "unit" of another column."""
        self.separator: str | None = None
        """Of a line's cells, unless it is JSON."""
        self.left_out: dict[int, str] = {}
        """Columns that are never sent, and why."""

    @abstractmethod
    def records(self, cursor: "Cursor") -> Iterator[Record]:
        """The rows, each with a cell for every name. Other lines go to the report."""

    @abstractmethod
    def hurry(self, scan: CData, cursor: "Cursor") -> None:
        """Between two records, let the scanner add the rows that follow and need no care."""

    def last_column(self, line: str) -> int | None:
        """In which a row's line stops, if a longer line could be the same row."""
        return None

    def name(self, column: int) -> str:
        return tidy(self.names[column]) or f"column_{column + 1}"

    def place(self, column: int) -> str:
        name = self.names[column].strip()
        return f'column {column + 1} ("{name}")' if name else f"column {column + 1}"
