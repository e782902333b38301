"""An xlsx workbook as the CSV that its sheet of readings would be saved as."""

import csv
import io
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, time
from itertools import islice
from typing import IO, Any

import openpyxl

from sigmote.errors import InputError
from sigmote.readings.report import Asides, Report

_MAX_ROWS = 1 << 20  # As in Excel.
MAX_SHARED_BYTES = 32 << 20
"""Of all parts but the sheets, which are read a row at a time."""


def _text(value: object) -> str:
    if isinstance(value, date | time):
        return value.isoformat().replace("T", " ")
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return "" if value is None else str(value)


class Workbook:
    def __init__(self, file: IO[bytes], limit: int, report: Report) -> None:
        self._report, self._limit, self._cells = report, limit, 0
        with self._reading():
            parts = zipfile.ZipFile(file).infolist()
            shared = sum(part.file_size for part in parts if "/worksheets/" not in part.filename)
            if shared > MAX_SHARED_BYTES or sum(part.file_size for part in parts) > limit:
                raise self._too_large()
            self._sheets = openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets
            self._chosen = max(self._sheets, key=self._merit)
        report.facts["Sheet"] = self._chosen.title

    def _too_large(self) -> InputError:
        return self._report.error("is a workbook that unpacks to too much; save the sheet as CSV")

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            with warnings.catch_warnings(action="ignore"):  # Of styles, which are not read.
                yield
        except InputError:
            raise
        except Exception:  # The library has no one class for a file that it cannot read.
            raise self._report.error(
                "is a zip archive, but no sound xlsx workbook; unpack it, or save the sheet as CSV"
            ) from None

    def _rows(self, sheet: Any) -> Iterator[list[str]]:
        sheet.reset_dimensions()  # Loggers state them wrongly.
        for count, row in enumerate(sheet.iter_rows(values_only=True)):
            self._cells += len(row)
            if count == _MAX_ROWS or self._cells > self._limit:
                raise self._too_large()
            last = max((i for i, value in enumerate(row, 1) if value is not None), default=0)
            yield [_text(value) for value in row[:last]]

    def _merit(self, sheet: Any) -> int:
        """Readings are rows of several values. Beyond a few of those, the first sheet wins."""
        rows = islice(self._rows(sheet), 300)
        return min(10, sum(sum(c.lstrip("-")[:1].isdigit() for c in row) > 1 for row in rows))

    def table(self) -> Iterator[bytes]:
        """Rows are padded to the widest of the first, since a sheet stores no empty cells."""
        with self._reading():
            width = max(map(len, islice(self._rows(self._chosen), 600)), default=0)
            for row in self._rows(self._chosen):
                line = io.StringIO()
                csv.writer(line).writerow(row and row + [""] * (width - len(row)))
                self._cells += line.tell()
                yield line.getvalue().encode()

    def other_sheets(self) -> tuple[str, ...]:
        found = Asides()
        with self._reading():
            for sheet in self._sheets:
                for row in () if sheet is self._chosen else filter(None, self._rows(sheet)):
                    found.add(f"{sheet.title}: {', '.join(row).lstrip(', ')}")
        return found.lines()
