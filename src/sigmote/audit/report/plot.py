"""One channel of a device's history as an SVG plot."""

import math
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from itertools import groupby, pairwise
from typing import NamedTuple

from sigmote.audit.trace import Bucket, Point, Trace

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
        starts = [bucket.start_ns or 0 for bucket in trace.buckets]
        end = max(bucket.end_ns or 0 for bucket in trace.buckets)
        forward = all(a <= b for a, b in pairwise(starts))
        self.timed = not trace.untimed and forward and end > starts[0]
        self.low, self.high = (starts[0], end) if self.timed else (0, max(trace.rows - 1, 1))

    def x(self, value: float) -> float:
        return LEFT + (RIGHT - LEFT) * (value - self.low) / (self.high - self.low)

    def at(self, point: Point) -> float:
        return self.x(point.time_ns or 0 if self.timed else point.position)

    def extent(self, bucket: Bucket) -> tuple[float, float]:
        if self.timed:
            return self.x(bucket.start_ns or 0), self.x(bucket.end_ns or 0)
        return self.x(bucket.first), self.x(bucket.last)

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
    def __init__(self, points: Sequence[Point]) -> None:
        low, high = (float(pick(points).value) for pick in (min, max))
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


def marks(trace: Trace, axis: Axis) -> Iterator[str]:
    for kind in ("revoked", "late", "altered"):
        for marked, group in groupby(trace.buckets, lambda bucket: kind in bucket.marks):  # noqa: B023
            if marked:
                edges = [edge for bucket in group for edge in axis.extent(bucket)]
                yield _band(kind, min(edges), max(edges))
    edge = float(LEFT)
    for bucket in trace.buckets:
        stop = axis.extent(bucket)[1]
        if "gap" in bucket.marks:
            yield _band("gap", edge, stop)
        edge = stop
    if trace.open_gap:
        yield _band("gap", RIGHT, RIGHT)


def _line(trace: Trace, channel: str, axis: Axis, scale: _Scale) -> str:
    """The pen lifts at a gap. Each stroke opens with a dot, so that a lone value shows."""
    path, last, resumes = [], -1, [0]
    for bucket in trace.buckets:
        if bucket.resumes is not None:
            resumes.append(bucket.resumes)
        for point in sorted(set(bucket.extremes.get(channel, ())), key=lambda p: p.position):
            place = f"{axis.at(point):.1f} {scale.y(float(point.value)):.1f}"
            lifted = any(last < position <= point.position for position in resumes[-2:])
            path.append(f"M{place}h0" if lifted else f"L{place}")
            last = point.position
    return f'<path class="line" d="{"".join(path)}"/>'


class Drawing(NamedTuple):
    extremes: str
    shapes: str
    """SVG, made of numbers and our own words alone, so the page takes it unescaped."""


def drawing(trace: Trace, channel: str, axis: Axis) -> Drawing | None:
    points = [point for bucket in trace.buckets for point in bucket.extremes.get(channel, ())]
    if not points:
        return None
    scale = _Scale(points)
    shapes = [*_grid(axis, scale), *marks(trace, axis), _line(trace, channel, axis, scale)]
    return Drawing(f"{min(points).value:f} to {max(points).value:f}", "".join(shapes))
