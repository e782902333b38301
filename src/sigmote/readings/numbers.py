"""Numbers as people write them, read as exact decimals."""

import re
import unicodedata
from decimal import Context, Decimal

from sigmote.readings.options import Options
from sigmote.readings.report import CellError, quote
from sigmote.rows import EXPONENTS, MANTISSAS

MISSING = frozenset(
    {"", "na", "n/a", "n.a.", "#n/a", "#na", "#nv", "<na>", "nan", "-nan", "nat", "null", "none"}
    | {"nil", "missing", "no data", "\\n", "?", ".", "-", "--", "---", "\u2013", "\u2014"}
)
# "Logged" is how a HOBO logger marks an event.
STATES = {"true": 1, "yes": 1, "on": 1, "logged": 1, "false": 0, "no": 0, "off": 0}
UNIT = (
    r"(?:[°º] ?[CF]?|deg ?[CF]?|[CFK]|% ?(?:RH)?|pp[mbt]|lux|lx|[hkM]?Pa|m?bar|psi|dB[mA]?|rpm"
    r"|[mk]?[VAW]h?|k?Hz|[mck]?m|[µμumk]?g|m?[lL]|m?s|min|h)(?:/[a-zA-Z]{1,3}[23²³]?)?"
)

_MARKS = {"point": ".", "comma": ","}
_NAMES = {".": "point", ",": "comma"}
_MAX_LENGTH = 300
_WITH_UNIT = re.compile(rf"(.*\d) ?({UNIT})")
_ACCOUNTING_NEGATIVE = re.compile(r"\((.+)\)|(.+)-")
_HUGE_POWER = re.compile(r"[+-]?(?:\d+[.,]?\d*|[.,]\d+)[eE][+-]?0*[1-9]\d{4,}", re.ASCII)
_SPELLINGS = str.maketrans({"\u2212": "-", "\u2013": "-", "\u2019": "'"})


def _grammar(mark: str, other: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?P<group>[{other} '])(?:\d{{2,3}}(?P=group))*\d{{3}}"
    digits = rf"(?:\d+|{grouped})(?:[{mark}]\d*)?|[{mark}]\d+"
    return re.compile(rf"[+-]?(?:{digits})(?:[eE][+-]?\d{{1,4}})?", re.ASCII)


_GRAMMARS = {".": _grammar(".", ","), ",": _grammar(",", ".")}
# Cells, each ended by a line feed, that are empty or need no care: short enough to be within the
# limits whatever their digits, and no negative zero.
_PLAIN = {
    mark: re.compile(
        rf"(?:(?:(?:-(?=[0{mark}]*+[1-9]))?(?=.{{1,19}}+\n)\d{{1,18}}+(?:[{mark}]\d++)?+)?\n)*+",
        re.ASCII,
    )
    for mark in ".,"
}
_WHOLE = re.compile(r"(?:(?:-(?!0)\d)?\d{0,17}+\n)*+", re.ASCII)


def unwrap(cell: str) -> str:
    """Without the spaces and the marks that keep a spreadsheet from reformatting a cell."""
    text = cell.strip()
    if text.startswith('="') and text.endswith('"'):
        return text[2:-1].strip()
    return text.strip("'") if text.startswith("'") else text


def _split(cell: str) -> tuple[str, str]:
    """The number in ASCII, and its unit."""
    text = unwrap(cell)
    if len(text) > _MAX_LENGTH:
        return "", ""
    with_unit = _WITH_UNIT.fullmatch(text.replace("\xa0", " ").replace("\u202f", " "))
    number, unit = with_unit.groups() if with_unit else (text, "")
    if not number.isascii() and not any(unicodedata.category(c) == "No" for c in number):
        number = unicodedata.normalize("NFKC", number).translate(_SPELLINGS)
    if negative := _ACCOUNTING_NEGATIVE.fullmatch(number):
        number = f"-{negative[1] or negative[2]}"
    return number, unit


def possible_marks(cell: str) -> str:
    """The decimal marks under which the cell is a number: none, one or both."""
    number = _split(cell)[0]
    return "".join(mark for mark, grammar in _GRAMMARS.items() if grammar.fullmatch(number))


def _decimal(number: str, mark: str) -> Decimal:
    grouping = ", '" if mark == "." else ". '"
    return Decimal("".join(c for c in number if c not in grouping).replace(",", "."))


class Numbers:
    """Reads the values of one file, which has one decimal mark, and one unit a column."""

    def __init__(self, options: Options) -> None:
        self.mark: str | None = None
        self.reason = ""
        self._plain = _WHOLE.fullmatch
        self._missing = MISSING | {mark.strip().lower() for mark in options.missing}
        self._missing_numbers = {
            _decimal(_split(text)[0], possible_marks(text)[0])
            for text in options.missing
            if possible_marks(text)
        }
        self._rounding = Context(options.digits) if options.digits else None
        self._adjusts = bool(self._missing_numbers or self._rounding)
        self._units: dict[int, str] = {}
        self.usual_mark: str | None = "."
        """How to read 1.234 when nothing else in the file shows the mark."""
        if options.decimal:
            self._settle(_MARKS[options.decimal], "--decimal says")

    def describe(self) -> str:
        return f"decimal {_NAMES[self.mark]}, as {self.reason}" if self.mark else "decimal point"

    def is_missing(self, cell: str) -> bool:
        return unwrap(cell).lower() in self._missing

    def observe(self, cell: str, line: int) -> None:
        """Learn the file's decimal mark from a cell that can be read in one way only."""
        if self.mark is None and ("." in cell or "," in cell):
            marks = possible_marks(cell)
            if len(marks) == 1:
                self._settle(marks, f"{quote(cell.strip())} on line {line} shows")

    def _settle(self, mark: str, reason: str) -> None:
        self.mark, self.reason, self._plain = mark, reason, _PLAIN[mark].fullmatch

    def are_plain(self, cells: list[str]) -> bool:
        """Whether a row's cells are all surely valid. One match a row is what makes files quick."""
        return self._plain("\n".join(cells) + "\n") is not None

    def read_plain(self, cells: list[str]) -> list[Decimal | None]:
        if self.mark == ",":
            cells = [cell.replace(",", ".") for cell in cells]
        values = [Decimal(cell) if cell else None for cell in cells]
        return list(map(self._adjust, values)) if self._adjusts else values

    def read(self, cell: str, line: int, column: int) -> Decimal | None:
        if self.are_plain([cell.strip()]):
            return self.read_plain([cell.strip()])[0]
        if self.is_missing(cell):
            return None
        return self._adjust(self._read_unusual(cell, line, column))

    def _adjust(self, value: Decimal | None) -> Decimal | None:
        if value is None or value in self._missing_numbers:
            return None
        return self._rounding.plus(value) if self._rounding else value

    def _read_unusual(self, cell: str, line: int, column: int) -> Decimal:
        if (state := STATES.get(unwrap(cell).lower())) is not None:
            return Decimal(state)
        self.observe(cell, line)
        number, unit = _split(cell)
        value = _decimal(number, self._mark_of(cell))
        if unit and self._units.setdefault(column, unit) != unit:
            raise CellError(
                f"{quote(cell)} is in {unit}, but earlier values are in {self._units[column]};"
                " convert the column to one unit"
            )
        return _within_limits(self._rounding.plus(value) if self._rounding else value, cell)

    def _mark_of(self, cell: str) -> str:
        marks = possible_marks(cell)
        if not marks and _HUGE_POWER.fullmatch(_split(cell)[0]):
            raise _power_error(cell)
        if not marks:
            raise CellError(
                f"{quote(cell)} is not a number; correct it, pass --missing {quote(cell.strip())}"
                " if it means no value, or leave the column out with --ignore"
            )
        if self.mark and self.mark not in marks:
            raise CellError(
                f"{quote(cell)} does not fit a {self.describe()}; write all numbers in one way,"
                " or pass the right --decimal"
            )
        if self.mark:
            return self.mark
        if "," in cell or ("." in cell and not self.usual_mark):
            number = _split(cell)[0]
            raise CellError(
                f"{quote(cell)} is ambiguous: pass --decimal point if it means"
                f" {_decimal(number, '.')}, or --decimal comma if {_decimal(number, ',')}"
            )
        if "." in cell:
            self._settle(".", f"{quote(cell.strip())} was taken to show")
        return "."


def _power_error(cell: str) -> CellError:
    return CellError(
        f"{quote(cell)} needs a power of ten outside {EXPONENTS[0]} to {EXPONENTS[-1]};"
        f" correct it, or pass --missing {quote(cell.strip())} if it means no value"
    )


def _within_limits(value: Decimal, cell: str) -> Decimal:
    sign, digits, exponent = value.as_tuple()
    if int(Decimal((sign, digits, 0))) not in MANTISSAS:
        raise CellError(
            f"{quote(cell)} has more digits than a value can hold; --digits 18 rounds such values"
        )
    if exponent not in EXPONENTS:
        raise _power_error(cell)
    return value if value else value.copy_abs()
