"""The rules for a file's numbers: its decimal mark, and what stands for no value."""

import re
from collections import Counter
from collections.abc import Iterable

from sigmote._core.native import ffi
from sigmote.readings.cells import MISSING, PERHAPS_MISSING, judge, word_list
from sigmote.readings.options import Options
from sigmote.readings.report import Report, quote
from sigmote.readings.table import SAMPLE_LINES, Record
from sigmote.rows import join_value

_SMALL = re.compile(r"°[CF]|%|\bpH\b")
"""Units in which no reading reaches a thousand, so that 12,413 has a decimal mark."""
_NAMES = {b".": "point", b",": "comma"}


def ambiguous(cell: str) -> str:
    swapped = cell.translate(str.maketrans(".,", ",."))
    point, comma = _value(cell), _value(swapped)
    return (
        f"{quote(cell)} is ambiguous; pass `decimal=point` if it means {point}, or"
        f" `decimal=comma` if {comma}"
    )


def _value(cell: str) -> object:
    judged = judge(cell)
    return join_value(judged.value.mantissa, judged.value.exponent)


class Numbers:
    def __init__(self, options: Options, point_is_usual: bool) -> None:
        self._released = options.released
        judged = {mark.strip(): judge(mark) for mark in options.missing}
        numbers = {m: j for m, j in judged.items() if j.has_value and not m.isalpha()}
        words = {mark.encode(errors="replace").lower().decode() for mark in judged}
        self._words = word_list(MISSING | words | (PERHAPS_MISSING if options.released else set()))
        self._values = ffi.new("sigmote_scan_value[]", [each.value for each in numbers.values()])
        self.rules = rules = ffi.new("sigmote_scan_rules *")
        rules.missing_words, rules.missing_values = self._words, self._values
        rules.missing_count, rules.digits = len(numbers), options.digits or 0
        rules.lists_are_numbers, rules.point_is_usual = options.released, point_is_usual
        self.description = "decimal point"
        if options.decimal:
            self._settle(b"." if options.decimal == "point" else b",", "`decimal=` says")

    def _settle(self, mark: bytes, reason: str) -> None:
        self.rules.mark, self.description = mark, f"decimal {_NAMES[mark]}, as {reason}"

    def find_mark(self, records: Iterable[Record], columns: dict[int, str], report: Report) -> None:
        """The first row that shows a mark settles it. Beyond the sample, the scanner does that.

        `columns` has each channel's heading and unit.
        """
        small = [c for c, name in columns.items() if _SMALL.search(name) and not self._released]
        doubt: tuple[int, str] | None = None
        for count, (line, cells) in enumerate(records):
            settled = self.rules.point_is_usual and doubt and "," not in doubt[1]
            if self.rules.mark != b"\0" or (count > SAMPLE_LINES and (settled or not doubt)):
                return
            marked = [cells[c].strip() for c in columns if "." in cells[c] or "," in cells[c]]
            judged = {cell: judge(cell, self.rules) for cell in marked}
            shown = {c: j.shows for c, j in judged.items() if j.shows != b"\0" and not j.ambiguous}
            sure = [
                c for c in (cells[c].strip() for c in small) if c in judged and judged[c].ambiguous
            ]
            shown = shown or {cell: b"," if "," in cell else b"." for cell in sure}
            if shown:
                votes = Counter(shown.values())
                usual = b"." if self.rules.point_is_usual else b","
                mark = max(votes, key=lambda each: (votes[each], each == usual))
                # Those rows were read with a point while the file was shorter.
                if doubt and settled and mark == b"," and not self._released:
                    raise report.error(ambiguous(doubt[1]), doubt[0])
                example = next(cell for cell in shown if shown[cell] == mark)
                self._settle(mark, f"{quote(example)} on line {line} shows")
            doubt = doubt or next(((line, c) for c, j in judged.items() if j.ambiguous), None)
