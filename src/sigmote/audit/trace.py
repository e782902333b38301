"""A device's history, thinned for plotting as it passes, in memory that does not grow."""

from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple

from sigmote.audit.history import Span

MAX_BUCKETS = 800  # About one for each pixel.
MAX_CHANNELS = 255


class Point(NamedTuple):
    value: Decimal
    position: int
    """Among the device's rows on the ledger, from 0."""
    time_ns: int | None


@dataclass(slots=True)
class Bucket:
    """Consecutive rows. Keeping each channel's extremes means that no spike is thinned away."""

    first: int
    last: int
    start_ns: int | None = None
    end_ns: int | None = None
    extremes: dict[str, tuple[Point, Point]] = field(default_factory=dict)
    marks: set[str] = field(default_factory=set)
    """Any of "late", "revoked", "altered", and "gap" for one before any of these rows."""
    resumes: int | None = None
    """The position of the first row that follows a gap."""

    def widen(self, name: str, low: Point, high: Point) -> None:
        known = self.extremes.get(name)
        if known is None:
            self.extremes[name] = low, high
        elif low.value < known[0].value or high.value > known[1].value:
            self.extremes[name] = min(known[0], low), max(known[1], high)

    def cover(self, time_ns: int | None) -> None:
        if time_ns is not None:
            self.start_ns = time_ns if self.start_ns is None else min(self.start_ns, time_ns)
            self.end_ns = time_ns if self.end_ns is None else max(self.end_ns, time_ns)

    def absorb(self, later: "Bucket") -> None:
        self.last = later.last
        self.marks |= later.marks
        self.resumes = later.resumes if self.resumes is None else self.resumes
        self.cover(later.start_ns)
        self.cover(later.end_ns)
        for name, (low, high) in later.extremes.items():
            self.widen(name, low, high)


@dataclass
class Trace:
    buckets: list[Bucket] = field(default_factory=list)
    width: int = 1
    """Rows in a full bucket."""
    rows: int = 0
    untimed: int = 0
    channels: dict[str, None] = field(default_factory=dict)
    open_gap: bool = False
    """No row has come since the last gap."""

    def add(self, span: Span, late: list[bool]) -> None:
        self.open_gap |= span.state in ("gap", "missing", "undone")
        marks = {"altered"} if span.state == "unproven" else set()
        if span.key and span.key.state == "revoked":
            marks.add("revoked")
        for name in span.rows[0].values if span.rows else ():
            if len(self.channels) < MAX_CHANNELS:
                self.channels[name] = None
        for row, row_is_late in zip(span.rows, late, strict=True):
            bucket = self._next_bucket()
            bucket.cover(row.time_ns)
            bucket.marks |= marks
            if row_is_late:
                bucket.marks.add("late")
            for name, value in row.values.items():
                if value is not None and name in self.channels:
                    point = Point(value, self.rows, row.time_ns)
                    bucket.widen(name, point, point)
            self.untimed += row.time_ns is None
            self.rows += 1

    def _next_bucket(self) -> Bucket:
        if self.rows == MAX_BUCKETS * self.width:
            for earlier, later in zip(self.buckets[::2], self.buckets[1::2], strict=True):
                earlier.absorb(later)
            self.buckets, self.width = self.buckets[::2], self.width * 2
        if self.rows % self.width == 0:
            self.buckets.append(Bucket(self.rows, self.rows))
        bucket = self.buckets[-1]
        bucket.last = self.rows
        if self.open_gap:
            bucket.marks.add("gap")
            bucket.resumes = self.rows if bucket.resumes is None else bucket.resumes
            self.open_gap = False
        return bucket

    def mark(self, position: int, mark: str) -> None:
        if self.buckets:
            self.buckets[min(position // self.width, len(self.buckets) - 1)].marks.add(mark)
