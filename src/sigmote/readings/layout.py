"""Works out how a file is written, and turns its records into rows."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import islice

from sigmote.readings import dates, times, zones
from sigmote.readings.columns import Columns
from sigmote.readings.delimited import Delimited
from sigmote.readings.header import COMMENT
from sigmote.readings.json_lines import JsonLines
from sigmote.readings.numbers import Numbers
from sigmote.readings.options import DateOrder, Options
from sigmote.readings.report import CellError, Report
from sigmote.readings.source import Lines, Source
from sigmote.readings.table import SAMPLE_LINES, Record, Table
from sigmote.rows import Row

Values = list[Decimal | None]

_FORMATS = {
    "s": "seconds since 1970",
    "ms": "milliseconds since 1970",
    "us": "microseconds since 1970",
    "ns": "nanoseconds since 1970",
    times.SERIAL: "a spreadsheet's day numbers",
}
_ORDERS = {"dmy": "day, month, year", "mdy": "month, day, year", "ymd": "year, month, day"}


def _table(source: Source, options: Options, report: Report) -> Table:
    filled = ((line, text) for line, text in source.known_lines() if text.strip())
    sample = list(islice(filled, SAMPLE_LINES + max(0, options.header_line or 0)))
    first = next((text for _, text in sample if not COMMENT.match(text)), None)
    if first is None:
        raise report.no_rows(empty=len(sample) < SAMPLE_LINES)
    if "".join(first[:200].split()).startswith(("{", "[{")) or first.strip() == "[":
        return JsonLines(source.known_lines(), report)
    return Delimited(sample, source, options, report)


class Layout:
    """Raises InputError if the lines known so far leave the meaning of the file in doubt."""

    def __init__(self, source: Source, options: Options, report: Report) -> None:
        self._source, self._options, self._report = source, options, report
        self._table = _table(source, options, report)
        self._numbers = Numbers(options)
        self._numbers.usual_mark = "." if self._table.point_is_usual else None
        sample = list(islice(self._records(), SAMPLE_LINES))
        if not sample:
            raise report.no_rows()
        self.columns = Columns(self._table, sample, self._numbers, options, report)
        self._zone = self._find_zone()
        self._orders = self._find_date_order()
        self._find_decimal_mark()
        self._describe()

    def _records(self) -> Iterator[Record]:
        return self._table.records(self._source.known_lines())

    def _find_zone(self) -> str | None:
        above = [*self._table.names, *self._table.units]
        places = [c + shift for c in self.columns.time for shift in (0, len(self._table.names))]
        stated = zones.in_heading(" ".join(above[c] for c in places if c < len(above)))
        zone = self._options.timezone or stated or zones.in_preamble(self._table.preamble)
        if zone:
            zones.named(zone)
        if self.columns.time and self.columns.time_format not in times.UNITS:
            origin = "--timezone" if self._options.timezone else "the top of the file"
            self._report.facts["Zone"] = (
                f"{zone}, from {origin}" if zone else "UTC (--timezone names another)"
            ) + ", for times that state none"
        return zone

    def _find_date_order(self) -> tuple[DateOrder, ...]:
        if self._options.date_order:
            return (self._options.date_order,)
        if not self.columns.time or self.columns.time_format:
            return dates.ORDERS
        evidence = dates.OrderEvidence()
        for count, (line, cells) in enumerate(self._records()):
            if written := dates.split(self.columns.time_text(cells)):
                evidence.add(written, line)
            order_is_shown = count == SAMPLE_LINES and not evidence.reason and not evidence.example
            if len(evidence.paces) == 1 or order_is_shown:
                break
        if order := evidence.verdict():
            self._report.facts["Dates"] = f"{_ORDERS[order]}, as {evidence.reason}"
            return (order,)
        if evidence.example:
            line, text = evidence.example
            problem = times.ambiguous_date(text, tuple(evidence.paces))
            raise self._report.error(problem, line, self._table.place(self.columns.time[0]))
        return tuple(evidence.paces)

    def _find_decimal_mark(self) -> None:
        for line, cells in self._records():
            if self._numbers.mark:
                return
            own = [cells[column] for column in self.columns.channels]
            for cell in () if self._numbers.are_plain(own) else own:
                self._numbers.observe(cell, line)

    def _describe(self) -> None:
        facts, columns = self._report.facts, self.columns
        facts["Time"] = " and ".join(map(self._table.place, columns.time)) or (
            "none found (--time-column and --time-format name one)"
        )
        if columns.time and columns.time_format:
            facts["Time"] += f", as {_FORMATS.get(columns.time_format, columns.time_format)}"
        facts["Numbers"] = self._numbers.describe()
        if left_out := columns.describe_left_out():
            facts["Left out"] = left_out

    def rows(self, lines: Lines) -> Iterator[tuple[int, Row]]:
        for line, time_ns, plain, values in self.checked(lines):
            pairs = zip(
                self.columns.channels.values(),
                values or self._numbers.read_plain(plain),
                strict=True,
            )
            yield line, Row(time_ns, dict(pairs))

    def checked(self, lines: Lines) -> Iterator[tuple[int, int | None, list[str], Values]]:
        """Line, time, and the channels' cells; their values too, unless the cells are plain."""
        columns, numbers = self.columns, self._numbers
        clock = times.Times(self._options, columns.time_format, self._zone, self._orders)
        for column in [*columns.remarks, *columns.labels]:
            self._report.warn(f"left out {self._table.place(column)}, which holds text")
        for line, cells in self._table.records(lines):
            if columns.blank or len(cells) > columns.width:
                self._take_in_new_columns(cells)
            own = [cells[column] for column in columns.channels]
            time_ns, values = None, []
            try:
                if columns.time:
                    column, text = columns.time[0], columns.time_text(cells)
                    time_ns = None if numbers.is_missing(text) else clock.read(text)
                for column in () if numbers.are_plain(own) else columns.channels:
                    values.append(numbers.read(cells[column], line, column))
                for column, label in columns.labels.items():
                    if cells[column] != label and not numbers.is_missing(cells[column]):
                        raise CellError(columns.why_not_a_channel(column, cells[column]))
            except CellError as error:
                self._report.bad_row(str(error), line, self._table.place(column))
            else:
                yield line, time_ns, own, values

    def _take_in_new_columns(self, cells: list[str]) -> None:
        self.columns.extend()
        for column in list(self.columns.blank):
            if not self._numbers.is_missing(cells[column]):
                self.columns.add_channel(column)
