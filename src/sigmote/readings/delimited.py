"""CSV and its relatives: a title, headings, units, rows, comments and a footer."""

import re
from collections.abc import Iterator
from itertools import dropwhile

from sigmote.readings import header, separators
from sigmote.readings.cells import Kind, are_row_numbers, kind, names_a_time, usual_kind
from sigmote.readings.options import Options
from sigmote.readings.report import NoRowsError, Report, quote
from sigmote.readings.source import Lines, Source
from sigmote.readings.table import Record, Table

MAX_FOOTER_LINES = 50

_SUMMARY = re.compile(
    r"\W*(?:(?:grand |sub)?totals?|sum|summe|summary|mean|average|avg|median|min(?:imum)?"
    r"|max(?:imum)?|std|count|rows|records|end|exported|generated|created|printed|source|notes?)\b"
    r"|.*:\s*$",
    re.IGNORECASE,
)
_BROKEN_VALUE = re.compile(r"\s*\d+[-/.:]")
_STARTS_AS_A_VALUE = frozenset("0123456789")


class Delimited(Table):
    def __init__(
        self, sample: list[tuple[int, str]], source: Source, options: Options, report: Report
    ) -> None:
        self._source, self._report = source, report
        hint = separators.hinted(sample[0][1])
        sample = sample[1:] if hint else sample
        if options.separator is not None:
            self._separator = separators.named(options.separator)
        else:
            self._separator = hint or separators.detect(sample, options.header_line)
        records = list(separators.records(sample, self._separator))
        if header.stands_alone(records, options.header_line, self._separator):
            raise report.no_rows(empty=True)
        found = header.find(records, options.header_line)
        if not found and options.header_line:
            raise NoRowsError(f"{report.name} has no readings below --header-line; check that flag")
        if not found:
            raise report.no_rows()
        if options.header_line and not found.names:
            raise report.error("is blank; give --header-line the line of the headings", found.line)
        self._header = found
        full = [cells for _, cells in found.data if len(cells) == found.width]
        self._columns = list(zip(*full, strict=True))
        self._kinds = [usual_kind(column) for column in self._columns]
        self._text_columns = {i for i, usual in enumerate(self._kinds) if usual is Kind.TEXT}
        self._split_time: int | None = None
        """Where a space, being the separator, has split a date from its time of day."""
        self._short_rows_seen = False
        self._above = [r for r in records if r[0] < found.data[0][0] and r[0] != found.line]
        self.names = self._align_names(quoted=dict(sample)[found.data[0][0]].startswith('"'))
        self.units = found.units
        self.preamble = [
            text for line, text in sample if line < found.data[0][0] and line != found.line
        ]
        self.point_is_usual = self._separator != ";"
        name = separators.NAMES.get(self._separator, quote(self._separator))
        report.facts["Format"] = f"delimited text, separator: {name}"
        report.facts["Headings"] = f"line {found.line}" if found.line else "none"

    def _align_names(self, quoted: bool) -> list[str]:
        """R leaves its first column, the row names, without a heading."""
        names, width = self._header.names, self._header.width
        if not names:
            return [""] * width
        if len(names) != width - 1:
            return names
        columns, kinds = self._columns, self._kinds
        dated = kinds.index(Kind.DATE) if Kind.DATE in kinds else None
        if self._separator == " " and dated is not None and Kind.CLOCK in kinds[dated:][:2]:
            self._split_time = dated
            return names
        if dated == 0:
            unnamed_first = not names_a_time(names[0]) and kinds[-1] is not Kind.EMPTY
        elif dated is not None and any(map(names_a_time, names)):
            unnamed_first = names_a_time(names[dated - 1])
        else:
            whole = [c for c in columns[0] if kind(c) is Kind.NUMBER]
            unnamed_first = kinds[-1] is not Kind.EMPTY and are_row_numbers(whole)
        # Without a point anywhere, the extra cell may be the second half of 21,5.
        pointless = not any("." in "".join(column) for column in columns)
        if self._separator == "," and pointless and not dated and not quoted:
            unnamed_first = unnamed_first and not all(c.isdigit() for c in columns[-1])
        return ["", *names] if unnamed_first else names

    def records(self, lines: Lines) -> Iterator[Record]:
        self._report_skipped(self._above, "above the readings")
        first, width = self._header.data[0][0], len(self.names)
        footer: list[Record] = []
        self._short_rows_seen = False
        rest = dropwhile(lambda numbered: numbered[0] < first, lines)
        for line, cells in separators.records(rest, self._separator):
            if cells[0][:1] not in _STARTS_AS_A_VALUE or len(cells) < width:
                if header.is_comment(cells) or self._repeats_the_top(cells):
                    continue
                if self._may_be_footer(cells, bool(footer)) and len(footer) < MAX_FOOTER_LINES:
                    footer.append((line, cells))
                    continue
            for text_line, text in footer:
                self._report.bad_row(
                    f"{self._show(text)} stands among the readings but is not one; remove it, or"
                    " put # before it",
                    text_line,
                )
            footer.clear()
            if (at := self._split_time) is not None and len(cells) > width:
                cells[at : at + 2] = [" ".join(cells[at : at + 2])]
            if len(cells) == width or self._fit_width(line, cells):
                yield line, cells
        self._report_skipped(footer, "below the readings")

    def _repeats_the_top(self, cells: list[str]) -> bool:
        """As in files that were joined, or the output of a sensor that restarted."""
        return cells == self._header.names or any(cells == above for _, above in self._above)

    def _may_be_footer(self, cells: list[str], in_footer: bool) -> bool:
        column, label = next((i, cell) for i, cell in enumerate(cells) if cell.strip())
        if kind(label) is not Kind.TEXT or _BROKEN_VALUE.match(label):
            return False
        short = len(cells) < len(self.names)
        if column in self._text_columns and not short and all(map(str.strip, cells[1:2])):
            return False
        if _SUMMARY.match(label):
            return True
        if header.has_values(cells):
            return in_footer and short
        return len(self.names) > 1 or " " in label.strip()

    def _fit_width(self, line: int, cells: list[str]) -> bool:
        """Pad or trim `cells` where that is safe."""
        width = len(self.names)
        counts = f"has {len(cells)} cells where {width} are expected"
        if len(cells) > width:
            if not any(map(str.strip, cells[width:])):
                del cells[width:]
                return True
            commas = "quote numbers with a decimal comma, " if self._separator == "," else ""
            problem = f"{counts}; {commas}give each column a heading, or correct the line"
        elif self._separator.isspace() and self._separator != "\t":
            problem = f"{counts}; write NA for each missing value"
        elif line == self._source.cut_line and not self._short_rows_seen:
            problem = f"{counts}, and no line end, so the file seems cut short; complete the line"
        else:
            if not self._short_rows_seen:
                self._report.warn(f"line {line} {counts}; the last cells of such rows are empty")
            self._short_rows_seen = True
            cells += [""] * (width - len(cells))
            return True
        self._report.bad_row(problem, line, f"column {min(len(cells), width) + 1}")
        return False

    def _show(self, cells: list[str]) -> str:
        return quote((self._separator or " ").join(cells).strip(self._separator))

    def _report_skipped(self, records: list[Record], where: str) -> None:
        records = [record for record in records if not header.is_comment(record[1])]
        if records:
            more = f" and {len(records) - 1} more" if len(records) > 1 else ""
            line, cells = records[0]
            self._report.warn(f"passed over line {line}{more}, {where}: {self._show(cells)}")
