"""What the two kinds of file, delimited text and JSON Lines, have in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence

from sigmote.readings.source import Lines

SAMPLE_LINES = 300
"""The layout of a file is worked out from this many lines, not counting blank ones."""

Record = tuple[int, list[str]]
"""A line's number and its cells, none of which holds a line feed."""


class Table(ABC):
    names: list[str]
    """The headings as written; empty for a column that has none. A live input may add some."""
    units: list[str]
    """What stands below the headings, where a file has that."""
    preamble: Sequence[str] = ()
    """The other lines above the data."""
    fixed_time_column: int | None = None
    """Set where the format itself says which column is the time."""
    point_is_usual = True
    """Whether 1.234 can be taken as a decimal without further evidence."""

    @abstractmethod
    def records(self, lines: Lines) -> Iterator[Record]:
        """The rows of data, each with a cell for every name."""

    def place(self, column: int) -> str:
        name = self.names[column].strip()
        return f'column {column + 1} ("{name}")' if name else f"column {column + 1}"
