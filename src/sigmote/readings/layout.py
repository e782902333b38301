"""Works out how a file is written, from its first lines."""

import re
import time
from collections.abc import Iterator, Sequence
from itertools import islice

from sigmote.notes import Note
from sigmote.readings import clock, dates, line_protocol, order, seabird, zones
from sigmote.readings.cells import names_a_time
from sigmote.readings.columns import Columns
from sigmote.readings.cursor import Cursor
from sigmote.readings.delimited import Delimited
from sigmote.readings.header import COMMENT
from sigmote.readings.json_rows import JsonRows
from sigmote.readings.numbers import Numbers
from sigmote.readings.options import DateOrder, Options
from sigmote.readings.report import Report, quote
from sigmote.readings.source import Source
from sigmote.readings.stamp import SERIAL, UNITS, count_form
from sigmote.readings.table import SAMPLE_LINES, Record, Table

_MAX_COMMENTS = 5000
_MAX_BYTES = 1 << 21
_SAMPLE_BYTES = 1 << 15
_LEAST_LINES = 40
_ELAPSED = re.compile(r"(?i)(?:millis|sec(?:ond)?s?|minutes?|hours?|days?|year|elapsed|uptime)\b")
_FORMATS = {
    "s": "seconds since 1970",
    "ms": "milliseconds since 1970",
    "us": "microseconds since 1970",
    "ns": "nanoseconds since 1970",
    SERIAL: "a spreadsheet's day numbers",
}
_ORDERS = {"dmy": "day, month, year", "mdy": "month, day, year", "ymd": "year, month, day"}


def _first_lines(cursor: Cursor, options: Options) -> list[tuple[int, str]]:
    """Of very wide rows, fewer are enough."""
    found, count, size, total = [], 0, 0, 0
    for line, text in cursor.lines():
        found.append((line, text))
        if line > (options.header_line or 0) and not COMMENT.match(text) and text[0] != "*":
            count, size = count + 1, size + len(text)
        wide = size > _SAMPLE_BYTES and count >= _LEAST_LINES and not options.released
        total += len(text)
        if (
            count == SAMPLE_LINES
            or wide
            or len(found) - count > _MAX_COMMENTS
            or total > _MAX_BYTES
        ):
            break
    return found


def _table(source: Source, options: Options, report: Report) -> Table:
    if JsonRows.fits(source.cursor()):
        return JsonRows(source.cursor(), options.released, report)
    sample = _first_lines(source.cursor(), options)
    first = next((text for _, text in sample if not COMMENT.match(text)), None)
    if first is None:
        raise report.no_rows(
            empty=len(list(islice(source.cursor().lines(), len(sample) + 1))) == len(sample)
        )
    if line_protocol.fits(sample) and options.separator is None:
        return line_protocol.LineProtocol(source.cursor(), report)
    if seabird.has_bottles(sample):
        return seabird.Bottles(source.cursor(), report)
    return Delimited(sample, options, report)


class Layout:
    """Raises InputError if the lines known so far leave the meaning of the file in doubt.

    `below` are lines under the table that an earlier pass has found.
    """

    def __init__(
        self, source: Source, options: Options, report: Report, below: tuple[str, ...] = ()
    ) -> None:
        self._source, self.options, self._report, self.below = source, options, report, below
        if options.time_format and not options.released:
            clock.check_format(options.time_format)
        self.table = table = _table(source, options, report)
        self.numbers = Numbers(options, table.point_is_usual)
        rows = SAMPLE_LINES if options.released else max(10, 3000 // max(10, len(table.names)))
        self._sample = list(islice(self._records(source.cursor()), rows))
        if not self._sample:
            raise report.no_rows()
        self.columns = Columns(table, self._sample, self.numbers.rules, options, report)
        self._stamp = self.columns.stamp
        report.ignored = {table.names[column] for column in table.left_out} - {""}
        report.ignored.update(options.ignore if options.sparse else ())
        next(self._records(source.cursor()))  # Again, now without the cells of ignored columns.
        self.above = report.above.lines()
        headed = (table.names, table.units)
        self._headings = [row[c] for c in self._stamp.columns for row in headed if c < len(row)]
        self.zone = self._find_zone([*self.above, *below, *source.beside])
        self.orders = self._find_date_order()
        units = dict(enumerate(table.units))
        headings = {c: f"{name} {units.get(c, '')}" for c, name in self.columns.channels.items()}
        self.numbers.find_mark(self._records(source.cursor()), headings, report)
        self._times = self._describe()

    def _records(self, cursor: Cursor) -> Iterator[Record]:
        self._report.begin()
        return self.table.records(cursor)

    def _shape(self, cells: list[str]) -> dates.Shape | None:
        dated = self._stamp.columns[: len(self._stamp.columns) - len(self._stamp.fields)]
        text = " ".join(cells[column] for column in dated)
        return dates.shape(text.partition("/")[0] if self._stamp.intervals else text)

    def _own_zone(self) -> str:
        """The zone that the first row gives its own time."""
        stamp = self._stamp
        if stamp.form in UNITS and stamp.form != SERIAL:
            return "UTC"
        shape = next(filter(None, (self._shape(cells) for _, cells in self._sample)), None)
        beside = "" if stamp.zone_column is None else self.columns.values(stamp.zone_column)[0]
        return (shape and shape.zone) or ("UTC" if "%z" in stamp.form else beside.strip())

    def _stated(self, around: Sequence[str]) -> list[str]:
        heading = " ".join(self._headings)
        if zone := zones.in_heading(heading):
            return [zone]
        return zones.stated(around)

    def check_zone(self, note: Note) -> None:
        """`timezone=` may correct what a file states, but never without a word."""
        given = self.options.timezone
        if not given or self.options.released or not self._stamp.columns or self._own_zone():
            return
        since, until = ((ns or time.time_ns()) // 10**9 for ns in (note.since_ns, note.until_ns))
        for zone in filter(zones.is_known, self._stated([*note.above, *note.below])):
            if zones.differ(zone, given, since, until):
                self._report.facts["Zone"] = f"read as {given}, though the file states {zone}"
                self._report.warn(
                    f"the file states the zone {zone}, but its times are read as {given}, as"
                    " `timezone=` says; leave that out unless the file is wrong"
                )
                return

    def _find_zone(self, around: list[str]) -> str | None:
        options, heading = self.options, " ".join(self._headings)
        if options.timezone:
            zones.named(options.timezone)
            return options.timezone
        if options.released:
            return zones.stated_as_released(heading, around)
        own = self._own_zone()
        if own and zones.within(own) == own and own[-1].islower():
            return own
        found = self._stated(around)
        if not found or not self._stamp.columns:
            return None
        if len(found) > 1 and not own:
            raise self._report.error(
                f"states several zones, {' and '.join(map(quote, found))}; pass `timezone=` with"
                " that of all rows, or give each zone's rows a file of their own"
            )
        if not zones.is_known(found[0]) and not own:
            raise self._report.error(zones.unknown(found[0]))
        return found[0] if zones.is_known(found[0]) else None

    def _find_date_order(self) -> tuple[DateOrder, ...]:
        if self.options.date_order:
            return (self.options.date_order,)
        first = next(filter(None, (self._shape(cells) for _, cells in self._sample)), None)
        if self._stamp.form or (first and len(set(map(first.pattern, dates.ORDERS))) == 1):
            return dates.ORDERS
        evidence, cursor = order.Evidence(), self._source.cursor()
        for count, (line, cells) in enumerate(self._records(cursor)):
            if shape := self._shape(cells):
                evidence.add(shape, line)
            if len(evidence.paces) == 1 or (count > SAMPLE_LINES and not first):
                break
            # From here on, only the rows on each side of a midnight have anything to tell.
            one_line = cursor.line <= line + 1
            if shape and count > SAMPLE_LINES and one_line and cursor.skip_to_last(shape.date):
                evidence.jump()
        said = order.stated([*self._headings, *self.above], first.date if first else "")
        if found := evidence.verdict(said):
            self._report.facts["Dates"] = f"{_ORDERS[found]}, as {evidence.reason}"
            return (found,)
        if evidence.example:
            line, example = evidence.example
            problem = order.ambiguous(example, tuple(evidence.paces))
            raise self._report.error(problem, line, self.table.place(self._stamp.columns[0]))
        return tuple(evidence.paces)

    def _describe(self) -> str:
        """Fills in the report's facts. The result is how the note says that times were read."""
        facts, stamp, table = self._report.facts, self._stamp, self.table
        facts["Time"] = " and ".join(map(table.place, stamp.columns)) or (
            "none found (`time_column=` and `time_format=` name one)"
        )
        if stamp.form:
            facts["Time"] += f", as {_FORMATS.get(stamp.form, stamp.form)}"
        if self._own_zone():
            zone = "zone stated in the rows"
        elif self.options.timezone:
            zone = f"read as {self.zone}"
        else:
            zone = f"zone stated as {self.zone}" if self.zone else "no zone stated"
        if stamp.columns:
            facts["Zone"] = zone.removeprefix("zone ") + (
                "" if self.zone or "rows" in zone else ", so UTC (see `timezone=`)"
            )
        if "Sheet" in facts:  # It is text only on its way here.
            facts["Format"] = "workbook"
        facts["Numbers"] = self.numbers.description
        if left_out := self.columns.left_out():
            facts["Left out"] = ", ".join(f"{table.place(c)}, {why}" for c, why in left_out.items())
        headings = ", ".join(map(self.table.name, stamp.columns))
        return f"{zone}, under {headings}" if headings else "no times"

    def note(self) -> Note:
        """As far as the top of the file tells."""
        ignored = tuple(map(self.table.name, self.columns.left_out()))
        return Note(above=self.above, times=self._times, ignored=ignored)

    def warn(self) -> None:
        """Of what may be a time, in a file that is read without any, and of local times."""
        if not (self.zone or self._own_zone()) and zones.are_local(self._headings):
            self._report.warn("its local times are read as UTC; pass `timezone=` with their zone")
        if self._stamp.columns or self.options.time_column:
            return
        for column, name in self.columns.channels.items():
            counts = count_form(self.columns.values(column)) not in ("", SERIAL)
            if counts or names_a_time(name) or _ELAPSED.match(name) or not any(self.table.names):
                self._report.warn(
                    "the rows have no times; if columns hold them, pass those as `time_column=`,"
                    " and their form as `time_format=`, such as '%Y %j %H' or 'seconds since"
                    " 2025-01-31 08:00'"
                )
                return
