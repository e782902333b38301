"""CSV and its relatives: a title, headings, units, rows, comments and a footer."""

import re
from collections.abc import Iterator
from functools import cache

from sigmote._core.native import CData, ffi, lib
from sigmote.readings import header, seabird, separators
from sigmote.readings.cells import Kind, are_row_numbers, kind, names_a_time, usual_kind
from sigmote.readings.cursor import Cursor
from sigmote.readings.options import Options
from sigmote.readings.report import Aligned, NoRowsError, Report, quote
from sigmote.readings.table import MAX_COLUMNS, MAX_LINE, TOO_WIDE, Record, Table

_SUMMARY = re.compile(
    r"\W*(?:(?:grand |sub)?totals?|sum|summe|summary|mean|average|avg|median|min(?:imum)?"
    r"|max(?:imum)?|std|count|rows|records|end|exported|generated|created|printed|source|notes?)\b"
    r"|.*:\s*$",
    re.IGNORECASE,
)
_BROKEN_VALUE = re.compile(r"\s*\d+[-/.:]")
_STARTS_AS_A_VALUE = frozenset("0123456789")
_INFLUX = {"table", "_time"}


def _records(sample: list[tuple[int, str]], separator: str, report: Report) -> list[Record]:
    gaps = zip([(0, ""), *sample], sample, strict=False)
    text = "".join("\n" * (line - before - 1) + f"{text}\n" for (before, _), (line, text) in gaps)
    return list(separators.records(Cursor(iter([text.encode()]), True, report), separator))


class Delimited(Table):
    separator: str

    def __init__(self, sample: list[tuple[int, str]], options: Options, report: Report) -> None:
        super().__init__()
        self._report, self._released = report, options.released
        for line, text in sample:
            if max(map(text.strip(",;\t| ").count, ",;\t|")) >= MAX_COLUMNS:
                raise report.error(TOO_WIDE, line)
        hint = separators.hinted(sample[0][1])
        self._start = sample[0][0] + 1 if hint else 0
        sample = sample[1:] if hint else sample
        self._header = found = self._find_header(sample, hint, options)
        full = [cells for _, cells in found.data if len(cells) == found.width]
        self._columns = list(zip(*full, strict=True))
        self._kinds = [usual_kind(column) for column in self._columns]
        self._split_time: int | None = None
        """Where a space, being the separator, has split a date from its time of day."""
        self.names = self._align_names(quoted=dict(sample)[found.data[0][0]].startswith('"'))
        while len(self.names) > MAX_COLUMNS and not self.names[-1].strip():
            self.names.pop()
        if len(self.names) > MAX_COLUMNS:
            raise report.error(TOO_WIDE, found.data[0][0])
        self._width = len(self.names)
        self.has_row_names = len(self.names) > len(found.names) > 0
        shifted = len(self.names) > len(found.names) >= len(found.units)
        self.units = [""] * shifted + found.units
        self.point_is_usual = self.separator != ";"
        name = separators.NAMES.get(self.separator, quote(self.separator))
        report.facts["Format"] = f"delimited text, separator: {name}"
        report.facts["Headings"] = f"line {found.line}" if found.line else "none"

    def _find_header(
        self, sample: list[tuple[int, str]], hint: str | None, options: Options
    ) -> header.Header:
        report = self._report
        if options.header_line is None and (cast := seabird.find(sample)):
            self.separator, (found, self.time_column, self.time_unit) = " ", cast
            return found
        records = cache(lambda separator: _records(sample, separator, report))
        find = cache(lambda separator: header.find(records(separator), options))
        if options.separator is not None:
            self.separator = separators.named(options.separator)
        else:
            self.separator = hint or separators.detect(sample, find, options.released)
        if header.stands_alone(records(self.separator), options.header_line, self.separator):
            raise report.no_rows(empty=True)
        table = find(self.separator)
        if (
            table
            and options.header_line is None
            and header.ends_with_headings([t for _, t in sample], table)
        ):
            raise report.no_rows(empty=True)
        if not table and options.header_line:
            raise NoRowsError(f"{report.name} has no readings below `header_line=`; check it")
        if not table:
            raise report.no_rows()
        if table.in_doubt:
            raise report.error(
                f"{quote(self._text(table.names))} may be the headings or a setting; pass"
                f" `header_line={table.line}` if it is the headings, and else `header_line=0`",
                table.line,
            )
        if options.header_line and not table.names:
            raise report.error("is blank; give `header_line=` the line of the headings", table.line)
        return table

    def _align_names(self, quoted: bool) -> list[str]:
        """R leaves its first column, the row names, without a heading."""
        names, width = self._header.names, self._header.width
        if not names:
            return [""] * width
        if len(names) != width - 1:
            return names
        columns, kinds = self._columns, self._kinds
        dated = kinds.index(Kind.DATE) if Kind.DATE in kinds else None
        if self.separator == " " and dated is not None and Kind.CLOCK in kinds[dated:][:2]:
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
        if self.separator == "," and pointless and not dated and not quoted:
            unnamed_first = unnamed_first and not all(c.isdigit() for c in columns[-1])
        return ["", *names] if unnamed_first else names

    def records(self, cursor: Cursor) -> Iterator[Record]:
        self._short_rows_seen = False
        self._order: list[int] = []
        """The columns of a later table, where an export of InfluxDB has several."""
        self._prepare()
        top: set[tuple[str, ...]] = set()
        headings: Record | None = None
        after_aside, asides = False, 0
        for line, cells in separators.records(cursor, self.separator):
            if line < self._header.data[0][0]:
                top.add(tuple(cells))
                if line != self._header.line and line >= self._start:
                    self._set_aside(line, cells)
                continue
            odd = cells[0][:1] not in _STARTS_AS_A_VALUE or len(cells) < self._width
            if odd or self._has_total_for_date(cells):
                # Joined files repeat their top, and so does a sensor that restarts.
                if self._starts_a_table(cells) or tuple(cells) in top:
                    continue
                if header.is_comment(cells) or self._is_aside(cells, after_aside):
                    self._set_aside(line, cells)
                    if not header.is_comment(cells):
                        after_aside, asides = True, asides + 1
                        headings = headings or (
                            (line, cells) if self._are_headings(cells) else None
                        )
                        if asides == 1:
                            self._report.warn(f"line {line} is no row: {quote(self._text(cells))}")
                    continue
            if headings:
                self._report.bad_row(
                    f"{quote(self._text(headings[1]))} stands among the readings like new headings;"
                    " give each table a file of its own, or put # before the line",
                    headings[0],
                )
            headings, after_aside = None, False
            if (at := self._split_time) is not None and len(cells) > self._width:
                cells[at : at + 2] = [" ".join(cells[at : at + 2])]
            if self._order and len(cells) == len(self._order):
                placed = dict(zip(self._order, cells, strict=True))
                yield line, [placed.get(column, "") for column in range(len(self.names))]
            elif len(cells) == len(self.names) or self._fit_width(
                line, cells, line == cursor.cut_line
            ):
                yield line, cells

    def _prepare(self) -> None:
        separator, joined = self.separator, self._split_time
        first = next((each for each in self._kinds if each is not Kind.EMPTY), None)
        self._dialect = ffi.new("sigmote_scan_dialect *", {"max_line": MAX_LINE})
        self._dialect.separator = separator.encode()[:1] or b"\0"
        self._dialect.gaps = separator == separators.GAPS
        self._dialect.may_start_with_word = first in (Kind.TEXT, Kind.DATE)
        self._dialect.joined = -1 if joined is None else joined

    def hurry(self, scan: CData, cursor: Cursor) -> None:
        if self.separator.isascii() and not self._order:
            self._dialect.width, self._dialect.may_be_short = len(self.names), self._short_rows_seen
            lib.sigmote_scan_lines(scan, cursor.input, self._dialect)

    def last_column(self, line: str) -> int | None:
        cells = separators.split(line, self.separator) or line.split(self.separator)
        column = len(cells) - 1 - (self._split_time is not None)
        return self._order[column] if column < len(self._order) else column

    def _starts_a_table(self, cells: list[str]) -> bool:
        if not set(cells) & set(self.names) >= _INFLUX:
            return False
        self.names = [*self.names, *(name for name in cells if name not in self.names)]
        if len(self.names) > MAX_COLUMNS:
            raise self._report.error(TOO_WIDE)
        self._order = [] if cells == self.names else [self.names.index(name) for name in cells]
        return True

    def _has_total_for_date(self, cells: list[str]) -> bool:
        at = self._kinds.index(Kind.DATE) if Kind.DATE in self._kinds else len(cells)
        return at < len(cells) and _SUMMARY.match(cells[at]) is not None

    def _is_aside(self, cells: list[str], after_aside: bool) -> bool:
        """Whether a line is a total, a footer or a message."""
        if self._has_total_for_date(cells):
            return True
        column, label = next((i, cell) for i, cell in enumerate(cells) if cell.strip())
        if kind(label) is not Kind.TEXT or _BROKEN_VALUE.match(label):
            return False
        short = len(cells) < self._width
        if self._kinds[column : column + 1] == [Kind.TEXT]:
            dated = (Kind.DATE, Kind.DATE) in zip(self._kinds, map(kind, cells), strict=False)
            if dated or (not short and all(map(str.strip, cells[1:2]))):
                return False
        if _SUMMARY.match(label):
            return True
        if header.has_values(cells):
            return after_aside and short
        if self._width == 1:
            return " " in label.strip()
        # Without times, nothing tells a row of words from any other line that is as wide.
        timed = self._released or Kind.DATE in self._kinds or any(map(names_a_time, self.names))
        return timed or not all(map(str.strip, cells[1:2] or [""])) or self._shares_names(cells)

    def _shares_names(self, cells: list[str]) -> bool:
        return any(cell.strip() and (cell in self.names or names_a_time(cell)) for cell in cells)

    def _are_headings(self, cells: list[str]) -> bool:
        filled = [cell for cell in cells if cell.strip()]
        wide = len(filled) >= self._width and self.separator != " "
        if any(self.units) and not self._released and len(cells) == self._width:
            wide |= header.only_units(cells)  # The rows below would keep the old units.
            filled = cells
        return (
            len(filled) > 1 and not header.has_values(cells) and (wide or self._shares_names(cells))
        )

    def _text(self, cells: list[str]) -> str:
        """The same with any separator, quotes, padding or decimal mark."""
        pointed = [c.replace(",", ".") if re.fullmatch(r" *-?\d+,\d+ *", c) else c for c in cells]
        text = (" " if self.separator in (" ", separators.GAPS) else ",").join(pointed)
        parts = re.split(r"[,;\t|]", text.replace('"', ""))
        return ", ".join(" ".join(part.split()) for part in parts).strip(", ")

    def _set_aside(self, line: int, cells: list[str]) -> None:
        above = line < self._header.data[0][0]
        within = (line > self._header.line > 0 or not above) and len(cells) > 1
        cells = self._without_ignored(cells) if within else cells
        text = self._text(cells)
        if within and not any(map(str.strip, cells[len(self.names) :])):
            text = Aligned(text)
            text.cells = [
                (self.name(column), part)
                for column, cell in enumerate(cells)
                for part in self._text([cell]).split(", ")
                if part
            ]
        if text and not text.startswith("```"):
            (self._report.above if above else self._report.below).add(text)

    def _without_ignored(self, cells: list[str]) -> list[str]:
        """Of a short line only the values go, as its words are no cells of the table."""
        # With spaces between the cells, a comment's mark and a time of day each make one more.
        shift = len(cells) - self._width
        shift = shift if self.separator == " " and 0 < shift <= 2 else 0
        hidden = {column + more for column in self.left_out for more in range(shift + 1)}
        wide = len(cells) >= self._width - 1
        return [
            "" if column in hidden and (wide or header.has_values([cell])) else cell
            for column, cell in enumerate(cells)
        ]

    def _fit_width(self, line: int, cells: list[str], cut: bool) -> bool:
        """Pad or trim `cells` where that is safe."""
        width = len(self.names)
        counts = f"has {len(cells)} cells where {width} are expected"
        if len(cells) > width:
            if not any(map(str.strip, cells[width:])):
                del cells[width:]
                return True
            commas = "quote numbers with a decimal comma, " if self.separator == "," else ""
            problem = f"{counts}; {commas}give each column a heading, or correct the line"
        elif self.separator.isspace() and self.separator != "\t":
            problem = f"{counts}; write NA for each missing value"
        elif cut and not self._short_rows_seen:
            problem = f"{counts}, and no line end, so the file seems cut short; complete the line"
        else:
            if not self._short_rows_seen:
                self._report.warn(f"line {line} {counts}; the last cells of such rows are empty")
            self._short_rows_seen = True
            cells += [""] * (width - len(cells))
            return True
        self._report.bad_row(problem, line, f"column {min(len(cells), width) + 1}")
        return False
