"""One channel of a device's history as an SVG plot."""

import math
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from itertools import groupby, pairwise
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from sigmote.audit.loops import Array
from sigmote.audit.trace import Channel, Trace
from sigmote.rows import join_value

WIDTH, HEIGHT = 960, 190
LEFT, RIGHT, TOP, BOTTOM = 76, WIDTH - 56, 12, HEIGHT - 38

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_SECONDS = (1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 10800, 21600, 43200)
_DAY = 86400
_TICKS = 6


def _step(span: float, ticks: int) -> float:
    """1, 2 or 5 times a power of ten, giving at most `ticks` intervals."""
    power = 10.0 ** math.floor(math.log10(span / ticks))
    return next(n * power for n in (1, 2, 5, 10) if n * power * ticks >= span)


def _multiples(low: float, high: float, step: float) -> list[float]:
    return [n * step for n in range(math.ceil(low / step), math.floor(high / step) + 1)]


class Axis:
    """Along the device's time if every row has one and it runs forward; else along the rows."""

    def __init__(self, trace: Trace) -> None:
        starts, ends = trace.buckets["start_ns"].tolist(), trace.buckets["end_ns"].tolist()
        forward = all(a <= b for a, b in pairwise(starts))
        self.timed = not trace.untimed and forward and max(ends) > starts[0]
        if not self.timed:
            starts = list(range(0, trace.rows, trace.width))
            ends = [min(start + trace.width, trace.rows) - 1 for start in starts]
        self.low, self.high = int(starts[0]), int(max(*ends, starts[0] + 1))
        self.extents = [(self.x(a), self.x(b)) for a, b in zip(starts, ends, strict=True)]
        """Of each bucket."""
        self.marks = "".join(_marks(trace, self.extents))

    def x(self, value: float) -> float:
        return LEFT + (RIGHT - LEFT) * (value - self.low) / (self.high - self.low)

    def at(self, points: Array) -> Iterator[float]:
        return map(self.x, (points["time"] if self.timed else points["row"] - 1).tolist())

    def ticks(self) -> Iterator[tuple[float, str]]:
        if not self.timed:
            step = max(_step(self.high, _TICKS), 1)
            rows = _multiples(1, self.high + 1, step)
            yield from ((self.x(row - 1), f"row {row:,.0f}") for row in rows)
            return
        low, high = self.low / 1e9, self.high / 1e9
        span = (self.high - self.low) / 1e9
        step = next((s for s in _SECONDS if s * _TICKS >= span), 0.0)
        step = step or _DAY * max(_step(span / _DAY, _TICKS), 1)
        shape = "%Y-%m-%d" + ("" if step >= _DAY else " %H:%M" if step >= 60 else " %H:%M:%S")
        for seconds in _multiples(low, high, step):
            yield self.x(seconds * 1e9), f"{_EPOCH + timedelta(seconds=seconds):{shape}}"


class _Scale:
    def __init__(self, low: float, high: float) -> None:
        margin = max((high - low) * 0.06, abs(high) * 1e-9) if high > low else abs(high) * 0.1 or 1
        self.low, self.high = low - margin, high + margin

    def y(self, value: float) -> float:
        return BOTTOM - (BOTTOM - TOP) * (value - self.low) / (self.high - self.low)

    def ticks(self) -> list[float]:
        return _multiples(self.low, self.high, _step(self.high - self.low, 5))


def _grid(axis: Axis, scale: _Scale) -> Iterator[str]:
    for value in scale.ticks():
        y = scale.y(value)
        yield f'<path class="grid" d="M{LEFT} {y:.1f}H{RIGHT}"/>'
        yield f'<text x="{LEFT - 6}" y="{y + 4:.1f}" text-anchor="end">{value + 0:.11g}</text>'
    for x, label in axis.ticks():
        yield f'<path class="grid" d="M{x:.1f} {TOP}V{BOTTOM}"/>'
        yield f'<text x="{x:.1f}" y="{HEIGHT - 8}" text-anchor="middle">{label}</text>'


def _band(kind: str, start: float, stop: float) -> str:
    """A mark is never thinner than the eye can see."""
    start, stop = min(start, stop), max(start, stop)
    width = max(stop - start, 3)
    y, height = (BOTTOM + 5, 7) if kind == "late" else (TOP, BOTTOM - TOP)
    place = f'x="{(start + stop - width) / 2:.1f}" y="{y}" width="{width:.1f}" height="{height}"'
    return f'<rect class="{kind}" {place}><title>{kind}</title></rect>'


def _marks(trace: Trace, extents: Sequence[tuple[float, float]]) -> Iterator[str]:
    for kind in ("revoked", "late", "altered"):
        for marked, group in groupby(zip(trace.buckets[kind], extents, strict=True), itemgetter(0)):
            if marked:
                edges = [edge for _, extent in group for edge in extent]
                yield _band(kind, min(edges), max(edges))
    for index in np.flatnonzero(trace.buckets["gap"]).tolist():
        yield _band("gap", extents[index - 1][1] if index else LEFT, extents[index][1])
    if trace.open_gap:
        yield _band("gap", RIGHT, RIGHT)


def _line(trace: Trace, points: Array, axis: Axis, scale: _Scale) -> str:
    """The pen lifts at a gap. Each stroke opens with a dot, so that a lone value shows."""
    resumes = trace.buckets["resumes"][trace.buckets["gap"]]
    lifts = np.diff(resumes.searchsorted(points["row"]), prepend=-1).tolist()
    places = zip(lifts, axis.at(points), map(scale.y, points["value"].tolist()), strict=True)
    path = (f"M{x:.1f} {y:.1f}h0" if lifted else f"L{x:.1f} {y:.1f}" for lifted, x, y in places)
    return f'<path class="line" d="{"".join(path)}"/>'


class Drawing(NamedTuple):
    extremes: str
    shapes: str
    """SVG, made of numbers and our own words alone, so the page takes it unescaped."""


def drawing(trace: Trace, channel: Channel, axis: Axis) -> Drawing | None:
    found = channel.extremes[channel.extremes["row"] > 0]
    if not len(found):
        return None
    points = found[np.unique(found["row"], return_index=True)[1]]
    ends = points[np.lexsort((points["mantissa"], points["value"]))[[0, -1]]]
    scale = _Scale(*ends["value"].tolist())
    shapes = [*_grid(axis, scale), axis.marks, _line(trace, points, axis, scale)]
    low, high = (join_value(*end) for end in ends[["mantissa", "exponent"]].tolist())
    return Drawing(f"{low:f} to {high:f}", "".join(shapes))
