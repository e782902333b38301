"""Teaches the scanner a file's times, and settles or refuses those that it cannot."""

import re
from datetime import UTC, datetime, timedelta, tzinfo
from itertools import product

from sigmote._core.native import CData, ffi, lib, text
from sigmote.errors import InputError
from sigmote.readings import dates, order, zones
from sigmote.readings.dates import DAY_S, SECOND, Pattern
from sigmote.readings.options import DateOrder, Options
from sigmote.readings.report import CellError, quote
from sigmote.readings.stamp import SERIAL, SINCE, UNITS, USUAL, Stamp
from sigmote.rows import TIMES_NS

_EPOCH = datetime(1970, 1, 1)
_HOUR = 3600 * SECOND
_NS = {"millisecond": 10**6, "second": SECOND, "minute": 60 * SECOND, "hour": _HOUR}
_NS["day"] = 24 * _HOUR
_ALSO = {"%Y": ("%y",), "%-S": ("%-S.%f", "%-S,%f"), "%H:%M": ("%H:%M:%S", "%H:%M:%S.%f")}


def check_format(form: str) -> None:
    """A pattern that lacks a part would give wrong times without a word."""
    if form in UNITS or SINCE.match(form):
        return
    if "%" not in form:
        raise InputError(
            f"`time_format={form}` is unknown; give s, ms, us, ns, serial, a pattern such as"
            " '%d.%m.%Y %H:%M', or a start such as 'seconds since 2025-01-31 08:00'"
        )
    if not re.search("%[YyGcx]", form):
        raise InputError(
            "`time_format=` has no year, so the times would be in 1900; name every column of the"
            " time with `time_column=`, or pass `time_column=none` for rows without times"
        )
    if "%I" in form and "%p" not in form:
        raise InputError("`time_format=` has %I but no %p, so no hour would be after noon; add it")
    if "%H" in form and "%p" in form:
        raise InputError("`time_format=` has %p, which %H takes no notice of; write %I for %H")


class Clock:
    """One pass over the times. `native` is the scanner's `sigmote_scan_clock`."""

    def __init__(
        self,
        native: CData,
        stamp: Stamp,
        zone: str | None,
        orders: tuple[DateOrder, ...],
        options: Options,
    ) -> None:
        self._native, self._stamp, self._orders, self._options = native, stamp, orders, options
        self._zone_name, self._zone = zone, zones.named(zone) if zone else UTC
        self._years: dict[int, list[tuple[int, int, int]]] = {}
        self._learnt = 0
        # In a column of its own, 100 is one o'clock, which strptime would take for ten.
        apart = len(stamp.columns) > 1 and not options.released
        self._form = re.sub(" %H%M$", " %K", stamp.form) if apart else stamp.form
        native.parts, native.part_count = stamp.columns, len(stamp.columns)
        native.intervals = stamp.intervals
        if (fixed := self._zone.utcoffset(None)) is not None:
            self._set_spans([(-(2**62), 2**62, int(fixed.total_seconds()))])
        native.least, native.most = -(2**63), 2**63 - 1
        if since := SINCE.match(stamp.form):
            self._count_since(_NS[since[1].lower()], since[2])
        elif stamp.form in UNITS:
            native.unit_ns, native.counts_are_local = UNITS[stamp.form], stamp.form == SERIAL
            native.origin_s = -25569 * DAY_S if stamp.form == SERIAL else 0
            if not options.time_format:
                native.least, native.most = USUAL[stamp.form][0], USUAL[stamp.form][-1]
        elif stamp.zone_column is not None:
            native.zone_part = stamp.zone_column

    def _count_since(self, unit_ns: int, start: str) -> None:
        shape = dates.shape(start)
        seconds = set(shape.seconds().values()) if shape and shape.date else set()
        if not shape or len(seconds) != 1:
            raise InputError(
                f"the times count from {quote(start)}, which is not one moment; pass"
                " `time_format=` with a start such as 'seconds since 2025-01-31 08:00'"
            )
        origin, offset = seconds.pop(), zones.offset_seconds(shape.zone)
        if offset is None:  # Time that has passed takes no notice of summer time.
            zone = zones.named(shape.zone) if shape.zone and not self._zone_name else self._zone
            offset = int(
                (zone.utcoffset(_EPOCH + timedelta(0, origin)) or timedelta()).total_seconds()
            )
        self._native.unit_ns, self._native.origin_s = unit_ns, origin - offset * (origin != 0)

    def _set_spans(self, spans: list[tuple[int, int, int]]) -> None:
        self._spans = self._native.spans = ffi.new("sigmote_scan_span[]", spans)
        self._native.span_count, self._native.last_span = len(spans), 0

    def mend(self, status: int, cells: list[str]) -> None:
        """Make the scanner take the row at its next try, or raise CellError."""
        cell = text(self._native.text)
        if status == lib.SIGMOTE_SCAN_NO_SPAN:
            self._from_local(self._native.local_s * SECOND + self._native.fraction_ns)
        elif status == lib.SIGMOTE_SCAN_RANGE:
            raise CellError(f"{quote(cell)} is outside the years 1678 to 2261; correct it")
        elif status == lib.SIGMOTE_SCAN_FAR:
            raise CellError(f"{quote(cell)} is far from the other times; correct it")
        elif self._native.unit_ns:
            raise CellError(f"{quote(cell)} is not a number, as the other times are; correct it")
        else:
            zone = cells[self._native.zone_part].strip() if self._native.zone_part >= 0 else ""
            self._learn(cell, zone if cell.endswith(f" {zone}") else "")

    def _learn(self, cell: str, beside: str) -> None:
        """`beside` is what a column of zones has added to the cell."""
        own, stamp = cell.removesuffix(f" {beside}"), self._stamp
        base, zone = Pattern(""), "Z" * (stamp.form.endswith("SZ") and not self._options.released)
        if not stamp.form and len(stamp.fields) < len(stamp.columns):
            base, zone = self._recognise(own.rsplit(" ", len(stamp.fields))[0])
        for fields in product(*((f, *_ALSO.get(f, ())) for f in stamp.fields)):
            form = self._form or " ".join(filter(None, (base.text, *fields)))
            pattern = base._replace(text=form + cell[len(own) :].replace("%", "%%"))
            status, local_ns = pattern.read_ns(cell)
            if not status:
                return self._add(pattern, zone or zones.of_number(beside), local_ns)
        if stamp.form:
            return self._from_strptime(own, zones.of_number(beside))
        raise CellError(_no_time(cell))

    def _recognise(self, cell: str) -> tuple[Pattern, str]:
        shape = dates.shape(cell)
        if not shape or not shape.date:
            raise CellError(_no_time(cell))
        real = shape.seconds()
        fitting = [each for each in self._orders if each in real]
        if len({real[each] for each in fitting}) > 1:
            raise CellError(order.ambiguous(shape, self._orders))
        if not fitting:
            raise CellError(
                f"{quote(shape.date)} is no date in the order {' or '.join(self._orders)}; write"
                " all dates in one order, or pass the right `date_order=`"
                if real
                else f"{quote(shape.date)} is not a day of the calendar; correct it"
            )
        if len({shape.pattern(each) for each in self._orders}) == 1:
            return shape.pattern(fitting[0]), shape.zone
        # The order is still open, so the pattern is for this day alone.
        day, form = _EPOCH + timedelta(0, real[fitting[0]]), shape.around.text
        form = form.replace("\0", shape.date)
        day -= timedelta(1 if " 24:" in shape.text else 0)
        return Pattern(form, day.year, day.month, day.day, shape.around.half), shape.zone

    def _offset(self, zone: str) -> int | None:
        """None for the file's own zone."""
        offset = zones.offset_seconds(zone)
        named = zone == self._zone_name or (self._options.timezone and zone.isalpha())
        if zone and offset is None and not named:
            raise CellError(
                f"the zone {quote(zone)} is not the file's, {self._zone}; give each zone's rows a"
                " file of their own, and leave `timezone=` out"
                if zones.is_known(zone)
                else zones.unknown(zone)
            )
        return offset

    def _place(self, zone: str) -> tzinfo | None:
        """That of a row which names another place than the file's."""
        name = zones.within(zone) or zone
        other = "/" in zone and zone != self._zone_name and not self._options.released
        known = other and zones.offset_seconds(zone) is None and zones.is_known(name)
        return zones.named(name) if known else None

    def _add(self, pattern: Pattern, zone: str, local_ns: int) -> None:
        native, span, local_s = self._native, (0, 0), local_ns // SECOND
        if place := self._place(zone):
            self._give(local_ns)  # Only to check its range.
            spans = zones.spans(place, (_EPOCH + timedelta(0, local_s)).year)
            if not (found := [each for each in spans if each[0] <= local_s < each[1]]):
                return self._in_zone(place, local_ns)
            native.given, span = False, found[0][:2]
        offset = found[0][2] if place else self._offset(zone)
        native.last_pattern = self._learnt % len(native.patterns)
        zoned = (offset is not None, offset or 0, *span)
        native.patterns[native.last_pattern] = (*pattern.native(), *zoned)
        self._learnt += 1
        native.pattern_count = min(self._learnt, len(native.patterns))
        return None

    def _from_strptime(self, cell: str, zone: str) -> None:
        """For the directives that the scanner lacks."""
        try:
            moment = datetime.strptime(cell, self._stamp.form)
        except (ValueError, re.error):
            raise CellError(
                f"{quote(cell)} does not fit `time_format=` {quote(self._stamp.form)}; correct one"
                " of them"
            ) from None
        local_ns = (moment.replace(tzinfo=None) - _EPOCH) // timedelta(microseconds=1) * 1000
        own = moment.utcoffset()
        if own is None and (place := self._place(zone)):
            self._in_zone(place, local_ns)
            return
        offset = self._offset(zone) if own is None else int(own.total_seconds())
        if offset is None:
            self._from_local(local_ns)
        else:
            self._give(local_ns - offset * SECOND)

    def _give(self, time_ns: int) -> None:
        if time_ns not in TIMES_NS:
            self.mend(lib.SIGMOTE_SCAN_RANGE, [])
        self._native.given, self._native.given_ns = True, time_ns

    def _from_local(self, local_ns: int) -> None:
        self._give(local_ns)
        moment = _EPOCH + timedelta(0, local_ns // SECOND)
        if moment.year not in self._years:
            self._years[moment.year] = zones.spans(self._zone, moment.year)
            self._set_spans([span for spans in self._years.values() for span in spans])
        self._in_zone(self._zone, local_ns)

    def _in_zone(self, zone: tzinfo, local_ns: int) -> None:
        moment = _EPOCH + timedelta(0, local_ns // SECOND)
        before, after = (zone.utcoffset(moment.replace(fold=f)) or timedelta() for f in (0, 1))
        if before < after:
            raise CellError(
                f"clocks in {zone} skipped {moment}; if the logger ignores summer time, pass"
                " the offset that its clock was set to, which in winter is"
                f" `timezone={zones.of_number(str(before.total_seconds()), 1)}`"
            )
        earlier, later = (local_ns - int(each.total_seconds()) * SECOND for each in (before, after))
        self._give(earlier if earlier == later else self._choose(earlier, later, moment, zone))

    def _choose(self, earlier: int, later: int, moment: datetime, zone: tzinfo) -> int:
        """Follows a clock that is put back, by the pace of the rows before."""
        last: int = self._native.last_ns
        pace: int = self._native.step_ns
        if last in TIMES_NS:
            steps = [t - last for t in (earlier, later) if (t - last) * (pace or 1) >= 0]
            best = min(steps, key=lambda step: abs(step - pace), default=None)
            if best is not None and (
                len(steps) == 1 or abs(best - pace) < _HOUR / 4 or abs(best) < _HOUR / 2
            ):
                return last + best
        if self._options.fold:
            return earlier if self._options.fold == "earlier" else later
        raise CellError(
            f"{moment} is ambiguous, as clocks in {zone} showed it twice and the rows before"
            " do not tell which is meant; pass `fold=earlier` or `fold=later`"
        )


def _no_time(cell: str) -> str:
    return f"{quote(cell)} is not a date and time; correct it, or describe it with `time_format=`"
