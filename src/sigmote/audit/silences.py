"""The stretches of time in which a device has no row."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from heapq import nlargest

import numpy as np

from sigmote.archive import Period
from sigmote.audit import results
from sigmote.audit.loops import Array
from sigmote.rows import format_time

_USUAL_STEPS = 3
_USUAL_QUANTILE = 0.8  # Sensors that report in turn make many short steps for each long one.
_SAMPLED = 512


@dataclass(frozen=True)
class Silence:
    device: str
    since_ns: int | None
    until_ns: int | None
    """The rows on its two sides, or else the period's ends, if it has any."""
    never: bool = False
    """Whether the device has no row at all."""

    @property
    def length_ns(self) -> int | None:
        since, until = self.since_ns, self.until_ns
        return None if since is None or until is None else until - since

    def to_json(self) -> dict[str, object]:
        return {
            "device": self.device,
            "since": format_time(self.since_ns),
            "until": format_time(self.until_ns),
            "seconds": results.seconds(self.length_ns),
            "never_reported": self.never,
        }


@dataclass
class Pace:
    """How often a device reported in a period."""

    first_ns: int | None = None
    last_ns: int | None = None
    least_silence_ns: int | None = None
    """A step of this length is a silence. None if there is nothing to tell it by."""
    silences: list[Silence] = field(default_factory=list)
    """The longest ones."""
    omitted: int = 0

    def is_straight_on(self, step_ns: int) -> bool:
        return step_ns < (self.least_silence_ns or 0)

    def within(self, device: str, period: Period) -> list[Silence]:
        """With those between the period's ends and its rows."""
        ends = (period.since_ns, self.first_ns), (self.last_ns, period.until_ns)
        opening, closing = (
            [] if each.length_ns is None or self.is_straight_on(each.length_ns) else [each]
            for each in (Silence(device, *pair) for pair in ends)
        )
        return [*opening, *self.silences, *closing] if self.least_silence_ns else []


def _steps(slabs: Iterable[Array]) -> Iterator[tuple[Array, Array]]:
    """Each time, and how long it is to the next."""
    last = np.empty(0, int)
    for times in slabs:
        times = np.concatenate([last, times])
        last = times[-1:]
        yield times, np.diff(times).view(np.uint64)


def _usual(slabs: Iterable[Array]) -> int | None:
    sample = [np.empty(0, np.uint64)]
    for _, steps in _steps(slabs):
        steps = np.sort(steps[steps > 0])
        sample.append(steps[:: len(steps) // _SAMPLED + 1].copy())
    steps = np.sort(np.concatenate(sample))
    return int(steps[int(_USUAL_QUANTILE * (len(steps) - 1))]) if len(steps) else None


def find(device: str, slabs: Callable[[], Iterable[Array]], expected_ns: int | None) -> Pace:
    """`slabs` gives the times in rising order. A row may be a tenth later than expected."""
    usual = None if expected_ns else _usual(slabs())
    least = expected_ns + -(-expected_ns // 10) if expected_ns else usual and usual * _USUAL_STEPS
    pace, gaps, count = Pace(least_silence_ns=least), list[tuple[int, int]](), 0
    for times, steps in _steps(slabs()):
        if len(times):
            pace.first_ns = int(times[0]) if pace.first_ns is None else pace.first_ns
            pace.last_ns = int(times[-1])
        long = np.flatnonzero(steps >= min(least or 2**64, 2**64 - 1))
        count += len(long)
        found = zip(steps[long].tolist(), times[long].tolist(), strict=True)
        gaps = nlargest(results.MAX_FINDINGS, [*gaps, *found])
    pace.silences = [Silence(device, at, at + step) for at, step in sorted(g[::-1] for g in gaps)]
    pace.omitted = count - len(gaps)
    return pace
