"""What a user can say about a file. Whatever is left unsaid is worked out from the file."""

from dataclasses import dataclass
from typing import Literal

DateOrder = Literal["dmy", "mdy", "ymd"]
DecimalMark = Literal["point", "comma"]
Fold = Literal["earlier", "later"]


@dataclass(frozen=True, slots=True)
class Options:
    """Each field is the flag of that name; docs/operate/readings.md describes them."""

    encoding: str | None = None
    separator: str | None = None
    header_line: int | None = None
    ignore: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    decimal: DecimalMark | None = None
    digits: int | None = None
    time_column: tuple[str, ...] = ()
    time_format: str | None = None
    date_order: DateOrder | None = None
    timezone: str | None = None
    fold: Fold | None = None
    skip_bad_rows: bool = False
    hold_back: bool = False
    """No flag: leave out a last line that may be cut, as `send` does."""
    sparse: bool = False
    """No flag: it is one message of many, and may lack a column that a flag names."""
    released: bool = False
    """No flag: read as version 0.1 did, to compare with the rows that it sent."""
