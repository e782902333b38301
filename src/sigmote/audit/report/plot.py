"""One channel of a device's history as an SVG plot.

Places across are in per cent, so a plot takes any width while its text keeps its size.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

import numpy as np

from sigmote.archive import Period
from sigmote.audit.excursions import Watch
from sigmote.audit.loops import POINT, Array
from sigmote.audit.trace import Lane

HEIGHT, STRIP_HEIGHT = 170, 62
TOP, UNDER = 12, 34

Stretch = tuple[int | None, int | None]
"""An end that is None is that of the plot."""

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_SECONDS = (1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 10800, 21600, 43200)
_DAY = 86400
_TICKS = 7
_THINNEST, _JOINED = 0.35, 250
_USUAL_STEPS, _USUAL_QUANTILE = 3, 0.8


def _step(span: float, ticks: int) -> float:
    """1, 2 or 5 times a power of ten, giving at most `ticks` intervals."""
    power = 10.0 ** math.floor(math.log10(span / ticks))
    return next(n * power for n in (1, 2, 5, 10) if n * power * ticks >= span)


def _multiples(low: float, high: float, step: float) -> list[float]:
    return [n * step for n in range(math.ceil(low / step), math.floor(high / step) + 1)]


@dataclass
class Axis:
    """Along the device's time, or for rows without one along their numbers."""

    lane: Lane
    timed: bool
    period: Period = field(default_factory=Period)
    silences: Sequence[Stretch] = ()
    disputes: Sequence[tuple[str, int]] = ()
    """The kind and the time of each conflict and correction."""

    def __post_init__(self) -> None:
        since, until = self.period.since_ns, self.period.until_ns
        self.low = self.lane.low if since is None else since
        self.high = max(self.lane.high if until is None else until, self.low + 1)

    def x(self, place: float) -> float:
        return min(max(100 * (place - self.low) / (self.high - self.low), 0), 100)

    def ticks(self) -> Iterator[tuple[float, str]]:
        if not self.timed:
            rows = _multiples(
                self.low + 1, self.high + 1, max(_step(self.high - self.low, _TICKS), 1)
            )
            yield from ((self.x(row - 1), f"row {row:,.0f}") for row in rows)
            return
        span = (self.high - self.low) / 1e9
        step = next((s for s in _SECONDS if s * _TICKS >= span), 0.0)
        step = step or _DAY * max(_step(span / _DAY, _TICKS), 1)
        for seconds in _multiples(self.low / 1e9, self.high / 1e9, step):
            shape = "%Y-%m-%d" if seconds % _DAY == 0 else "%H:%M" if step >= 60 else "%H:%M:%S"
            yield self.x(seconds * 1e9), f"{_EPOCH + timedelta(seconds=seconds):{shape}}"

    def runs(self, marked: Array) -> Iterator[Stretch]:
        """Of the lane's buckets. Those that the eye could not tell apart are one."""
        lane, starts = self.lane, self.lane.extents()
        edges = np.flatnonzero(np.diff(marked[lane.buckets(starts)], prepend=False, append=False))
        runs = edges.reshape(-1, 2)
        apart = np.flatnonzero(runs[1:, 0] - runs[:-1, 1] > len(starts) // _JOINED) + 1
        for some in np.split(runs, apart) if len(runs) else ():
            yield int(starts[some[0, 0]]), int(starts[some[-1, 1] - 1]) + (1 << lane.shift) - 1

    def bands(self) -> Iterator[tuple[str, Stretch]]:
        yield from (("silence", each) for each in self.silences)
        yield from (("gap", each) for each in self.lane.gaps)
        for kind in ("revoked", "late", "altered"):
            yield from ((kind, each) for each in self.runs(self.lane.marks[kind]))
        yield from ((kind, (time_ns, time_ns)) for kind, time_ns in self.disputes)


class _Scale:
    def __init__(self, low: float, high: float) -> None:
        margin = max((high - low) * 0.06, abs(high) * 1e-9) if high > low else abs(high) * 0.1 or 1
        self.low, self.high = low - margin, high + margin

    def y(self, value: float) -> float:
        return TOP + (HEIGHT - UNDER - TOP) * (self.high - value) / (self.high - self.low)

    def ticks(self) -> list[float]:
        return _multiples(self.low, self.high, _step(self.high - self.low, 5))


def _rule(kind: str, y: float) -> str:
    return f'<line class="{kind}" x2="100%" y1="{y:.1f}" y2="{y:.1f}"/>'


def _grid(axis: Axis, scale: _Scale | None, bottom: int) -> Iterator[str]:
    for value, y in [(each, scale.y(each)) for each in scale.ticks()] if scale else ():
        yield _rule("grid", y)
        label = f"{value + 0:.9g}" if len(f"{value:.9g}") <= 9 else f"{value:.3g}"
        yield f'<text x="-6" y="{y + 4:.1f}" text-anchor="end">{label}</text>'
    for count, (x, label) in enumerate(axis.ticks()):
        yield f'<line class="grid" x1="{x:.2f}%" x2="{x:.2f}%" y1="{TOP}" y2="{bottom}"/>'
        anchor, wide = "end" if x > 96 else "middle", ' class="wide"' * bool(count % 3)
        yield f'<text{wide} x="{x:.2f}%" y="{bottom + 27}" text-anchor="{anchor}">{label}</text>'


def _band(axis: Axis, kind: str, stretch: Stretch, bottom: int) -> str:
    """A mark is never thinner than the eye can see."""
    ends = [edge if at is None else axis.x(at) for at, edge in zip(stretch, (0, 100), strict=True)]
    width = max(abs(ends[1] - ends[0]), _THINNEST)
    strips = {"late": (bottom + 5, 7), "text": (2, 7)}
    y, height = strips.get(kind, (TOP, bottom - TOP))
    place = f'x="{(sum(ends) - width) / 2:.2f}%" y="{y}" width="{width:.2f}%" height="{height}"'
    return f'<rect class="{kind}" {place}><title>{kind}</title></rect>'


def _line(points: Array, axis: Axis, scale: _Scale) -> str:
    """The pen lifts at a gap, at a silence, and where this channel alone is silent. Each stroke
    opens with a dot, so that a lone value shows."""
    places = points["place"]
    resumes = sorted(end for _, end in (*axis.lane.gaps, *axis.silences) if end is not None)
    lifts = np.diff(np.searchsorted(np.array(resumes, int), places, "right"), prepend=-1) > 0
    if axis.timed and (steps := np.diff(places.astype(float))).any():
        usual = max(
            np.quantile(steps[steps > 0], _USUAL_QUANTILE, method="lower"), 1 << axis.lane.shift
        )
        lifts[1:] |= steps >= _USUAL_STEPS * usual
    spots = zip(
        lifts.tolist(),
        map(axis.x, places.tolist()),
        map(scale.y, points["value"].tolist()),
        strict=True,
    )
    path = (f"M{x:.2f} {y:.1f}h0" if lifted else f"L{x:.2f} {y:.1f}" for lifted, x, y in spots)
    stretched = f'viewBox="0 0 100 {HEIGHT}" preserveAspectRatio="none"'
    return f'<svg {stretched}><path class="line" d="{"".join(path)}"/></svg>'


def points_of(lane: Lane, name: str) -> Array:
    """In order of place."""
    found = lane.extremes.get(name, np.zeros(0, POINT))
    found = np.unique(found[found["present"]])
    ordered: Array = found[found["place"].argsort(kind="stable")]
    return ordered


@dataclass(frozen=True)
class Drawing:
    height: int
    shapes: str
    """SVG, made of numbers and our own words alone, so the page takes it unescaped."""
    kinds: set[str]
    """Of its marks."""


def drawing(axis: Axis, name: str, watches: Sequence[Watch]) -> Drawing | None:
    points, worded = points_of(axis.lane, name), axis.lane.worded.get(name)
    bands = [
        *axis.bands(),
        *(("text", each) for each in (() if worded is None else axis.runs(worded))),
    ]
    if not len(points) and all(kind != "text" for kind, _ in bands):
        return None
    own = [watch for watch in watches if watch.channel == name]
    for each in (
        e for watch in own for e in watch.excursions if axis.timed and e.since_ns is not None
    ):
        bands.append(("excursion", (each.since_ns, each.until_ns)))
    limits = [float(end) for w in own for end in (w.limit.low, w.limit.high) if end is not None]
    values = [*points["value"].tolist(), *(end for end in limits if math.isfinite(end))]
    scale = _Scale(min(values), max(values)) if len(points) else None
    height = HEIGHT if scale else STRIP_HEIGHT
    shapes = [
        *_grid(axis, scale, height - UNDER),
        *(_band(axis, *each, height - UNDER) for each in bands),
    ]
    kinds = {kind for kind, _ in bands}
    if scale:
        shapes += (_rule("limit", scale.y(end)) for end in limits if math.isfinite(end))
        shapes.append(_line(points, axis, scale))
        kinds |= {"limit"} if limits else set()
    return Drawing(height, "".join(shapes), kinds)
