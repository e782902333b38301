"""Reads a cell or a time that is in no file, by the same rules as a file's."""

from decimal import Decimal

from sigmote._core.native import ffi, lib
from sigmote.readings import dates
from sigmote.readings.clock import Clock
from sigmote.readings.numbers import Numbers, ambiguous
from sigmote.readings.options import Options
from sigmote.readings.report import CellError
from sigmote.readings.stamp import Stamp
from sigmote.rows import join_value


class Cells:
    def __init__(self, options: Options) -> None:
        self._numbers = Numbers(options, point_is_usual=True)

    def read(self, cell: str) -> tuple[Decimal | None, str, str]:
        """Its value, its text and its unit."""
        judged, raw = ffi.new("sigmote_scan_cell *"), cell.encode(errors="backslashreplace")
        lib.sigmote_scan_judge(judged, self._numbers.rules, raw, len(raw))
        if judged.ambiguous and "," in cell:
            raise CellError(ambiguous(cell))
        text, unit = (
            ffi.buffer(each.at, each.size)[:].decode() if each.size else ""
            for each in (judged.text, judged.unit)
        )
        value = join_value(judged.value.mantissa, judged.value.exponent)
        return value if judged.has_value else None, text, unit


class Times:
    """Those of one column, in order. `form` is as for `Stamp`."""

    def __init__(self, options: Options, form: str) -> None:
        self._scan = scan = ffi.gc(lib.sigmote_scan_new(), lib.sigmote_scan_free)
        if not (scan and lib.sigmote_scan_reshape(scan, 0, 1)):
            raise MemoryError
        self._numbers = Numbers(options, point_is_usual=True)
        scan.rules = self._numbers.rules[0]
        orders = (options.date_order,) if options.date_order else dates.ORDERS
        self._clock = Clock(scan.clock, Stamp((0,), form), options.timezone, orders, options)

    def read(self, cell: str) -> int:
        scan, raw = self._scan, cell.encode(errors="backslashreplace") + b"\xff"
        lib.sigmote_scan_drop_rows(scan)
        scan.clock.given = False
        while status := lib.sigmote_scan_add(scan, 1, raw, len(raw)):
            self._clock.mend(status, [cell])
        return int(scan.times[0])
