"""What a sweep's results say: break-even sizes, the front, and which design to build."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from operator import le

from sigmote.platform.jobs import Job
from sigmote.platform.results import Result
from sigmote.platform.sweep.plan import Plan, Point

# Area is not spent on less than this share of the time.
WORTHWHILE = 0.1


@dataclass(frozen=True, eq=False)
class Measured:
    point: Point
    result: Result
    software: Result
    """The same job on the same CPU, without accelerators."""

    @property
    def costs(self) -> tuple[float, float, float]:
        return self.result.virtual_ns, self.result.energy_uj, self.point.boot.design.area_kge

    @property
    def speedup(self) -> float:
        return self.software.virtual_ns / max(self.result.virtual_ns, 1)

    @property
    def accelerators(self) -> list[str]:
        return [each.name for each in self.point.boot.design.accelerators]


def by_workload(plan: Plan, results: Mapping[str, Sequence[Result]]) -> dict[Job, list[Measured]]:
    """The key is a job without its payload, offload and wait."""
    found = {(label, each.job): each for label, some in results.items() for each in some}
    groups = defaultdict(list)
    for point in plan.points:
        ours = found[point.boot.label, point.job]
        software = found[point.baseline.label, point.baseline_job]
        groups[replace(point.baseline_job, payload=0)].append(Measured(point, ours, software))
    return groups


def break_even(curve: Iterable[tuple[float, float, float]]) -> float | None:
    """From (size, software's time, hardware's time): the size from which hardware stays ahead.

    Time is close to linear in size, so the crossing is interpolated on a straight line. It is the
    least size given if hardware always wins, and None if it loses at the greatest.
    """
    gains = sorted((size, software - hardware) for size, software, hardware in curve)
    if not gains or gains[-1][1] <= 0:
        return None
    for (large, won), (small, lost) in pairwise(reversed(gains)):
        if lost <= 0:
            return small + (large - small) * -lost / (won - lost)
    return gains[0][0]


def break_evens(measured: Iterable[Measured]) -> dict[str, float | None]:
    curves = defaultdict(list)
    for each in measured:
        if each.accelerators:
            times = each.software.virtual_ns, each.result.virtual_ns
            curves[each.point.name].append((each.point.job.payload, *times))
    return {name: break_even(curve) for name, curve in curves.items()}


def front(measured: Iterable[Measured]) -> list[Measured]:
    """Those that no other matches or beats in time, energy and area at once; fastest first."""
    kept: list[Measured] = []
    for each in sorted(measured, key=lambda each: each.costs):
        if not any(all(map(le, other.costs, each.costs)) for other in kept):
            kept.append(each)
    return kept


def choose(measured: Sequence[Measured]) -> Measured:
    """The smallest design whose time is close to the best."""
    limit = min(each.result.virtual_ns for each in measured) / (1 - WORTHWHILE)
    close = (each for each in measured if each.result.virtual_ns <= limit)
    return min(close, key=lambda each: (each.costs[2], *each.costs))
