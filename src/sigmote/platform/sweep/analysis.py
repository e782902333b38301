"""What a sweep's results say: break-even sizes, the front, and which design to build."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from operator import le

from sigmote.platform import period
from sigmote.platform.jobs import Job
from sigmote.platform.period import Period
from sigmote.platform.results import Result
from sigmote.platform.schema import Goal
from sigmote.platform.sweep.plan import Plan, Point

# Area is not spent on less than this share of the objective.
WORTHWHILE = 0.1
_COSTS = ("time", "energy", "area")


@dataclass(frozen=True, eq=False)
class Measured:
    point: Point
    goal: Goal
    result: Result
    software: Result
    """The same job on the same CPU, without accelerators."""

    @property
    def _deadline_ns(self) -> float:
        return (self.goal.deadline_ms or math.inf) * 1e6

    @cached_property
    def period(self) -> Period:
        return period.estimate(self.point.boot.design, self.result, self._deadline_ns)

    @property
    def software_period(self) -> Period:
        return period.estimate(self.point.baseline.design, self.software, self._deadline_ns)

    @property
    def area_kge(self) -> float:
        return self.point.boot.design.area_kge

    @cached_property
    def costs(self) -> tuple[float, float, float]:
        return self.period.latency_ns, self.period.energy_uj, self.area_kge

    def cost(self, objective: str) -> float:
        return self.costs[_COSTS.index(objective)]

    @cached_property
    def misses(self) -> list[str]:
        """The limits that rule it out."""
        budget = self.goal.area_budget_kge
        broken = {
            "past the deadline": self.period.latency_ns > self._deadline_ns,
            "over the area budget": budget is not None and self.area_kge > budget,
        }
        return [words for words, it_is in broken.items() if it_is] + self.period.misses

    @property
    def speedup(self) -> float:
        return self.software.virtual_ns / max(self.result.virtual_ns, 1)

    @property
    def accelerators(self) -> list[str]:
        return [each.name for each in self.point.boot.design.accelerators]


def units(measured: Iterable[Measured]) -> list[str]:
    return list(dict.fromkeys(name for each in measured for name in each.accelerators))


def by_question(
    plan: Plan, results: Mapping[str, Sequence[Result]]
) -> dict[tuple[Job, float], list[Measured]]:
    """The key is a job without its payload, offload and wait, and the period: neither is the
    architect's to choose."""
    found = {(label, each.job): each for label, some in results.items() for each in some}
    groups = defaultdict(list)
    for point in plan.points:
        ours = found[point.boot.label, point.job]
        software = found[point.baseline.label, point.baseline_job]
        question = replace(point.baseline_job, payload=0), point.boot.design.period_s
        groups[question].append(Measured(point, plan.goal, ours, software))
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


def break_even_period(with_it: Measured, without: Measured, saving: float = 0) -> float | None:
    """The period in seconds past which a unit saves less than that share of the energy, if there is
    one."""
    ours, theirs = with_it.period, without.period
    leak_uw = ours.asleep_uw - (1 - saving) * theirs.asleep_uw
    if leak_uw <= 0 or not (ours.schedule.asleep_ns and theirs.schedule.asleep_ns):
        return None
    gained_s = ((1 - saving) * theirs.energy_uj - ours.energy_uj) / leak_uw
    slack_s = min(ours.schedule.asleep_ns, theirs.schedule.asleep_ns) / 1e9
    return ours.period_s + gained_s if gained_s > -slack_s else None


def choose(measured: Sequence[Measured], objective: str) -> Measured | None:
    """Of those within the limits, the smallest that is close to the best, and then the most
    frugal."""
    allowed = [each for each in measured if not each.misses]
    if not allowed:
        return None
    limit = min(each.cost(objective) for each in allowed) / (1 - WORTHWHILE)
    close = (each for each in allowed if each.cost(objective) <= limit)
    return min(close, key=lambda each: (each.area_kge, each.cost("energy"), each.cost("time")))
