"""The runs of rows in which a channel is beyond a limit."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from functools import cache
from heapq import nlargest

import numpy as np

from sigmote.audit import results, timeline
from sigmote.audit.asked import Limit
from sigmote.audit.ledger_side import History, Standing
from sigmote.audit.loops import Array, Digester, weighted
from sigmote.blocks import NO_TIME, Block, Column
from sigmote.rows import EXPONENTS, MANTISSAS, format_time

_BELOW, _WITHIN, _ABOVE, _NO_VALUE, _WORDED = -1, 0, 1, 2, 3
_COUNTED = Standing.STANDS, Standing.CORRECTED, Standing.RIVAL


@dataclass(frozen=True)
class Excursion:
    device: str
    channel: str
    limit: Limit
    above: bool
    series: dict[str, str]
    """In a long table, which sensor's it is."""
    since_ns: int | None
    until_ns: int | None
    """The first row back within the limit or, unless it has `ended`, the last row beyond."""
    ended: bool
    rows: int
    extreme: Decimal
    extreme_ns: int | None
    unit: str
    corrected: bool
    """Whether it has first values that a correction has since replaced."""

    @property
    def length_ns(self) -> int | None:
        since, until = self.since_ns, self.until_ns
        return None if since is None or until is None else until - since

    def to_json(self) -> dict[str, object]:
        return {
            "device": self.device,
            "channel": self.channel,
            "limit": str(self.limit),
            "side": "above" if self.above else "below",
            "series": self.series,
            "since": format_time(self.since_ns),
            "until": format_time(self.until_ns),
            "ended": self.ended,
            "seconds": results.seconds(self.length_ns),
            "rows": self.rows,
            "extreme": f"{self.extreme:f}",
            "extreme_time": format_time(self.extreme_ns),
            "unit": self.unit or None,
            "corrected": self.corrected,
        }


@dataclass
class Watch:
    """One channel of one device, held against one limit."""

    limit: Limit
    channel: str
    values: int = 0
    worded: int = 0
    """Cells with text and no value, of which a limit can say nothing."""
    excursions: list[Excursion] = field(default_factory=list)
    """The longest and the most extreme ones."""
    omitted: int = 0


@cache
def _bounds(end: Decimal) -> Array:
    """For each exponent, the greatest mantissa of a value that is not above `end`."""
    exact = (math.floor(Fraction(end) / Fraction(10) ** exponent) for exponent in EXPONENTS)
    return np.array([min(max(each, MANTISSAS[0]), MANTISSAS[-1]) for each in exact])


def _sides(column: Column, limit: Limit, size: int) -> tuple[Array, Array]:
    """Where each cell stands, exactly, and its value, roughly."""
    worded = np.asarray(column.text.codes) != 0 if column.text else np.zeros(size, bool)
    sides = np.where(worded, _WORDED, _NO_VALUE)
    if column.present is None:
        return sides, np.zeros(size)
    for unit in column.units.strings() if column.units else ():
        limit.check_unit(unit)
    mantissas, exponents = np.asarray(column.mantissas), np.asarray(column.exponents, int)
    found = np.full(size, _WITHIN)
    if limit.high is not None:
        found[mantissas > _bounds(limit.high)[exponents - EXPONENTS[0]]] = _ABOVE
    if limit.low is not None:
        found[~mantissas >= _bounds(limit.low.copy_negate())[exponents - EXPONENTS[0]]] = _BELOW
    return np.where(column.present, found, sides), mantissas * 10.0**exponents


@dataclass(slots=True)
class _Run:
    side: int
    first: int
    last: int
    peak: int
    """These are positions."""
    height: float = -math.inf
    rows: int = 0
    corrected: bool = False
    ended: bool = False


class _Search:
    def __init__(self, history: History, watch: Watch, series: Sequence[str]) -> None:
        self._history, self._watch = history, watch
        tapes = [history.scratch.tape(dtype) for dtype in ("i1", "f8", "u8")]
        for block in history.blocks():
            column = next((c for c in block.columns if c.name == watch.channel), Column(""))
            named = Block(block.times, [each for each in block.columns if each.name in series])
            sensors = Digester(named).add_values().add_text().keys()
            sensors -= weighted(np.asarray(block.times))
            for tape, items in zip(
                tapes, (*_sides(column, watch.limit, len(block)), sensors), strict=True
            ):
                tape.add(items)
        self._sides, self._values, self._sensors = (tape.done() for tape in tapes)
        self._open: dict[tuple[int, int], _Run] = {}
        self.runs: list[_Run] = []

    def add(self, positions: Array) -> None:
        """In order. A time is beyond the limit if any of its rows is, so no later row hides one."""
        history, watch = self._history, self._watch
        positions = positions[np.isin(history.standing[positions], _COUNTED)]
        watch.worded += int(np.count_nonzero(self._sides[positions] == _WORDED))
        positions = positions[self._sides[positions] < _NO_VALUE]
        watch.values += len(positions)
        positions = positions[self._sensors[positions].argsort(kind="stable")]
        times, sensors = history.times[positions], self._sensors[positions]
        moments = timeline.starts(sensors, np.where(times == NO_TIME, positions, times))
        for side in (_BELOW, _ABOVE) if len(positions) else ():
            beyond = self._sides[positions] == side
            during = np.logical_or.reduceat(beyond, moments)
            starts = moments[timeline.starts(sensors[moments], during)]
            heights = np.where(beyond, side * self._values[positions], -math.inf)
            peaks = np.maximum.reduceat(heights, starts)
            sizes = np.diff(starts, append=len(positions))
            at_peak = np.flatnonzero(heights == np.repeat(peaks, sizes))
            corrected = beyond & (history.standing[positions] == Standing.CORRECTED)
            facts = (
                sensors[starts],
                positions[starts],
                positions[starts + sizes - 1],
                positions[at_peak[at_peak.searchsorted(starts)]],
                peaks,
                np.add.reduceat(beyond, starts, dtype=int),
                np.logical_or.reduceat(corrected, starts),
            )
            for sensor, *run in zip(*(each.tolist() for each in facts), strict=True):
                self._take(sensor, _Run(side, *run))

    def _take(self, sensor: int, run: _Run) -> None:
        key = sensor, run.side
        if not run.rows:
            if ended := self._open.pop(key, None):
                ended.last, ended.ended = run.first, True
                self._keep(ended)
        elif (going := self._open.setdefault(key, run)) is not run:
            going.last, going.rows = run.last, going.rows + run.rows
            going.corrected |= run.corrected
            if run.height > going.height:
                going.peak, going.height = run.peak, run.height

    def _keep(self, run: _Run) -> None:
        self.runs.append(run)
        if len(self.runs) > 8 * results.MAX_FINDINGS:
            self._thin()

    def _thin(self) -> None:
        runs, most = self.runs, results.MAX_FINDINGS
        by_side = ([run for run in runs if run.side == side] for side in (_BELOW, _ABOVE))
        worst = [run for some in by_side for run in nlargest(most // 4, some, lambda r: r.height)]
        kept = {id(run): run for run in (*worst, *nlargest(most, runs, lambda r: r.rows))}
        self.runs = [*kept.values()][:most]
        self._watch.omitted += len(runs) - len(self.runs)

    def close(self) -> None:
        self.runs += self._open.values()
        self._open.clear()
        self._thin()


def find(
    history: History, device: str, watch: Watch, sequences: Iterable[Iterable[Array]]
) -> Watch:
    """Each of `sequences` gives positions in order. No excursion spans two of them."""
    watch.limit.check_name(watch.channel)
    series = sorted({name for each in history.parcels if each.note for name in each.note.series})
    search = _Search(history, watch, series)
    for sequence in sequences:
        for positions in sequence:
            search.add(positions)
        search.close()
    for run in sorted(search.runs, key=lambda run: run.peak):
        row = history.row(run.peak)
        sensor = {name: row.text.get(name) or row.values.get(name) for name in series}
        watch.excursions.append(
            Excursion(
                device,
                watch.channel,
                watch.limit,
                run.side == _ABOVE,
                {name: str(cell) for name, cell in sensor.items() if cell is not None},
                history.time(run.first),
                history.time(run.last),
                run.ended,
                run.rows,
                row.values[watch.channel] or Decimal(),
                row.time_ns,
                row.units.get(watch.channel, ""),
                run.corrected,
            )
        )
    watch.excursions.sort(key=lambda each: each.since_ns or 0)
    return watch
