"""Tables whose rows name their own cells, so that any row may bring a new column."""

from abc import abstractmethod
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from sigmote._core.native import CData, ffi, lib
from sigmote.readings.cursor import Cursor
from sigmote.readings.report import Report, quote
from sigmote.readings.table import MAX_COLUMNS, SAMPLE_LINES, Record, Table

_MAX_TEMPLATES = 32

Key = tuple[str, str]
"""A part and a name. The part is "value", "time", "text", "unit", "beside" or "left out"."""


class Item(NamedTuple):
    line: int
    cells: dict[Key, str]
    written: str = ""
    """The row's own text, if that holds all its cells, in this order."""


class Keyed(Table):
    def __init__(self, cursor: Cursor, report: Report, whole: bool = False) -> None:
        """The columns are in the order of the sample, or of the `whole` file."""
        super().__init__()
        self._report = report
        self._index: dict[Key, int] = {}
        self._templates: dict[str, tuple[CData, CData]] = {}
        self._last = Item(0, {})
        keys: list[Key] = []
        for item in islice(self._items(cursor), None if whole else SAMPLE_LINES):
            self._last = item
            _merge(keys, list(item.cells))
            self._check_width(len(keys))
        if not self._last.line:
            raise report.no_rows(empty=cursor.whole and not report.skipped)
        for key in sorted(keys, key=lambda key: {"time": 0, "value": 1}.get(key[0], 2)):
            self._column(key)

    @abstractmethod
    def _items(self, cursor: Cursor) -> Iterator[Item]: ...

    def _template(self, written: str) -> str:
        """For `sigmote_scan_template`; empty if there is none."""
        return ""

    def _check_width(self, width: int) -> None:
        if width > MAX_COLUMNS:
            raise self._report.error(
                f"brings the file to over {MAX_COLUMNS} keys; use the same keys in each row",
                self._last.line,
            )

    def _column(self, key: Key) -> int:
        if key not in self._index:
            part, name = key
            of = self._column(("value", name)) if part in ("text", "unit") else None
            self._index[key] = column = len(self.names)
            self._check_width(column + 1)
            self.names.append(name if of is None else "")
            if of is not None:
                self.companions[column] = (part, of)
            elif part == "time":
                self.time_column = column
            elif part == "left out":
                self.left_out[column] = "which a ledger adds"
        return self._index[key]

    def records(self, cursor: Cursor) -> Iterator[Record]:
        for item in self._items(cursor):
            self._last = item
            placed = {self._column(key): cell for key, cell in item.cells.items()}
            yield item.line, [placed.get(column, "") for column in range(len(self.names))]

    def hurry(self, scan: CData, cursor: Cursor) -> None:
        if not self._last.written:
            return
        template = self._template(self._last.written) * (len(self._templates) < _MAX_TEMPLATES)
        slots = sum(map(template.count, "\1\2\3"))
        if template and template not in self._templates and slots == len(self._last.cells):
            columns = ffi.new("int[]", [self._index[key] for key in self._last.cells])
            self._templates[template] = (ffi.new("char[]", template.encode()), columns)
            self._native = ffi.new("sigmote_scan_template[]", list(self._templates.values()))
        if self._templates:
            lib.sigmote_scan_alike(
                scan, cursor.input, len(self.names), self._native, len(self._native)
            )

    def place(self, column: int) -> str:
        return f"key {quote(self.names[column])}"


def _merge(known: list[Key], keys: list[Key]) -> None:
    """A key that earlier rows left out goes before the key that follows it here."""
    position = len(known)
    for key in reversed(keys[: MAX_COLUMNS + 1]) if keys != known else ():
        if key in known:
            position = known.index(key)
        else:
            known.insert(position, key)
