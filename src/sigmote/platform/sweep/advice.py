"""The recommendation, in words."""

import math
from collections.abc import Iterator, Sequence

from sigmote.platform.results import duration, energy, lifetime
from sigmote.platform.schema import Goal
from sigmote.platform.sweep import analysis
from sigmote.platform.sweep.analysis import WORTHWHILE, Measured


def question(goal: Goal, any_one: Measured) -> str:
    design = any_one.point.boot.design
    limits = [f"The objective is {goal.objective}, with one job every {_every(design.period_s)}"]
    if "period_s" not in design.table:
        limits[0] += " (assumed, since the design has no period_s)"
    if goal.deadline_ms is not None:
        limits.append(f"a deadline of {duration(goal.deadline_ms * 1e6)}")
    if goal.area_budget_kge is not None:
        limits.append(f"up to {goal.area_budget_kge:,g} kGE")
    spent = f" Area is spent only to save over {WORTHWHILE:.0%}." * (goal.objective != "area")
    return f"{', '.join(limits)}.{spent}"


def answer(
    opening: str, goal: Goal, candidates: Sequence[Measured], choice: Measured | None
) -> Iterator[str]:
    if choice is None:
        quickest = min(candidates, key=lambda each: each.period.latency_ns)
        smallest = min(candidates, key=lambda each: (each.area_kge, each.period.latency_ns))
        yield f"{opening}, no candidate keeps within the limits."
        for word, each in (("quickest", quickest), ("smallest", smallest)):
            yield f"The {word}, {each.point.name}, is {' and '.join(each.misses)}: {_cost(each)}."
        return
    if choice.accelerators:
        ours, software = choice.period, choice.software_period
        yield (
            f"{opening}, build {choice.point.name}: {_cost(choice)}. Against software alone it is "
            f"{_ratio(ours.latency_ns, software.latency_ns, 'faster', 'slower')}, and its energy "
            f"in a period is {_ratio(ours.energy_uj, software.energy_uj, 'less', 'more')}."
        )
    else:
        yield (
            f"Build nothing. {opening}, build no accelerator, and keep {choice.point.name}: "
            f"{_cost(choice)}."
        )
    peers = [each for each in candidates if each.point.baseline is choice.point.baseline]
    for name in analysis.units(peers):
        yield _verdict(name, goal.objective, peers, choice)
    for other in ("energy", "time"):
        best = analysis.choose(candidates, other)
        if best and best.cost(other) < choice.cost(other) * (1 - WORTHWHILE):
            yield f"With {other} as the objective, take {best.point.name}: {_cost(best)}."
    worst = min(candidates, key=lambda each: each.speedup)
    if worst.speedup < 1 - WORTHWHILE and choice.accelerators:
        yield (
            f"Avoid {worst.point.name}: it is {1 / worst.speedup:,.3g} times slower than "
            "software alone."
        )


def _every(seconds: float) -> str:
    return duration(seconds * 1e9) if seconds < 1000 else f"{seconds:,.0f} s"


def _cost(each: Measured) -> str:
    period = each.period
    parts = [f"done in {duration(period.latency_ns)}", f"{energy(period.energy_uj)} a period"]
    if period.battery_days is not None:
        parts.append(f"{lifetime(period.battery_days)} on its battery")
    if each.accelerators:
        parts.append(f"{each.area_kge:,.0f} kGE")
    return ", ".join(parts)


def _ratio(ours: float, theirs: float, less: str, more: str) -> str:
    if ours <= 0 or theirs <= 0 or abs(ours / theirs - 1) < 0.005:
        return "about the same"
    ratio, word = max(ours / theirs, theirs / ours), less if ours < theirs else more
    return f"{ratio:,.3g} times {word}" if ratio < 1000 else f"{ratio:,.0f} times {word}"


def _verdict(name: str, objective: str, peers: Sequence[Measured], choice: Measured) -> str:
    """The best design with this unit against the best without, on the chosen CPU."""
    by = "energy" if objective == "energy" else "time"
    with_it, without = (
        min(
            (each for each in peers if (name in each.accelerators) == wanted),
            key=lambda each: (bool(each.misses), each.cost(by)),
        )
        for wanted in (True, False)
    )

    def figure(each: Measured) -> str:
        shown = f"{energy(each.cost(by))} a period" if by == "energy" else duration(each.cost(by))
        return f"{shown} ({', '.join(each.misses)})" if each.misses else shown

    verdict = "pays" if name in choice.accelerators else "does not pay"
    words = (
        f"The {name} unit {verdict}: at best {figure(with_it)} with it, and "
        f"{figure(without)} without."
    )
    saved = 1 - with_it.cost(by) / (without.cost(by) or math.inf)
    if 0 < saved <= WORTHWHILE and name not in choice.accelerators and not with_it.misses:
        words += f" A saving of {saved:.1%} is too small."
    if (even_s := analysis.break_even_period(with_it, without)) is not None:
        words += f" It saves energy only with a job more often than every {_every(even_s)}"
        if (paying_s := analysis.break_even_period(with_it, without, WORTHWHILE)) is not None:
            words += f", and over {WORTHWHILE:.0%} only more often than every {_every(paying_s)}"
        words += "."
    return words
