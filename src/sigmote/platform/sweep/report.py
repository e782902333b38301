"""A sweep's findings as words, tables and plots."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from sigmote.platform.jobs import Job
from sigmote.platform.page import Curves, Heading, Paragraph, Part, Report, Table
from sigmote.platform.results import Result, amount, duration, energy
from sigmote.platform.sweep import analysis
from sigmote.platform.sweep.analysis import Measured
from sigmote.platform.sweep.plan import Plan

_MAX_CURVES = 7
_TERMINAL_ROWS = 16
_BASIS = (
    "Times are simulated by counting instructions, so they leave out caches and pipelines. "
    "Energy is estimated from the design file's power model. Area is the accelerators' alone, in "
    "thousands of gates (kGE), as the design file gives it."
)


def make(plan: Plan, results: Mapping[str, Sequence[Result]]) -> Report:
    parts: list[Part] = []
    findings = []
    groups = analysis.by_workload(plan, results)
    for job, measured in groups.items():
        section = _Section(_title(job), measured, plan.target_payload)
        parts += section.parts()
        findings.append(section.to_json())
    data = {
        "design": plan.design.name,
        "recommendation": " ".join(each["recommendation"] for each in findings),
        "workloads": findings,
        "points": [_point(each) for measured in groups.values() for each in measured],
    }
    title = f"Which accelerator pays in {plan.design.name}"
    return Report(title, [*parts, Paragraph(_BASIS)], data)


def _title(job: Job) -> str:
    name = Path(job.program).name or job.workload
    notes = [job.algorithm, "" if job.software == "tuned" else f"{job.software} software"]
    notes.append(f"{job.repeat} times" if job.repeat > 1 else "")
    return f"{name} ({', '.join(filter(None, notes))})" if any(notes) else name


def _point(each: Measured) -> dict[str, Any]:
    figures = each.result.to_json()
    del figures["output"], figures["profile"]
    return {
        "candidate": each.point.name,
        "settings": each.point.settings,
        "area_kge": each.costs[2],
        "speedup": each.speedup,
        **figures,
    }


def _ratio(ours: float, theirs: float, less: str, more: str) -> str:
    if ours <= 0 or theirs <= 0 or abs(ours / theirs - 1) < 0.005:
        return "about the same"
    ratio, word = max(ours / theirs, theirs / ours), less if ours < theirs else more
    return f"{ratio:,.3g} times {word}" if ratio < 1000 else f"{ratio:,.0f} times {word}"


class _Section:
    """One workload."""

    def __init__(self, title: str, measured: Sequence[Measured], target: int) -> None:
        self.title, self.measured, self.target = title, measured, target
        self.sizes = sorted({each.point.job.payload for each in measured})
        self.candidates = sorted(self._at(target), key=lambda each: each.costs)
        self.ranks = {each.point.name: n for n, each in enumerate(self.candidates, 1)}
        self.break_evens = analysis.break_evens(measured)
        self.front = analysis.front(self.candidates)
        self.choice = analysis.choose(self.candidates)
        self.words = list(self._recommend())

    def _at(self, size: int) -> list[Measured]:
        return [each for each in self.measured if each.point.job.payload == size]

    def to_json(self) -> dict[str, Any]:
        return {
            "workload": self.title,
            "target_payload": self.target,
            "choice": self.choice.point.name,
            "pays": {name: name in self.choice.accelerators for name in self._accelerators()},
            "recommendation": " ".join(self.words),
            "break_even_bytes": self.break_evens,
            "front": [each.point.name for each in self.front],
        }

    def _accelerators(self) -> list[str]:
        return list(dict.fromkeys(name for each in self.candidates for name in each.accelerators))

    def _from_size(self, name: str) -> str:
        size = self.break_evens[name]
        if size is None:
            return f"not up to {amount(self.sizes[-1])}"
        return f"{amount(size)} or less" if size == self.sizes[0] else f"about {amount(size)}"

    def _recommend(self) -> Iterator[str]:
        choice = self.choice
        ours, software = choice.result, choice.software
        opening = f"For {self.title} with {amount(self.target)} of payload"
        cost = f"{duration(ours.virtual_ns)} and {energy(ours.energy_uj)}"
        if choice.accelerators:
            yield (
                f"{opening}, build {choice.point.name}. It takes {cost}, for "
                f"{choice.costs[2]:,.0f} kGE. Against software alone it is "
                f"{_ratio(ours.virtual_ns, software.virtual_ns, 'faster', 'slower')}, and its "
                f"energy is {_ratio(ours.energy_uj, software.energy_uj, 'less', 'more')}. "
                f"Break-even: {self._from_size(choice.point.name)}."
            )
        else:
            yield f"{opening}, build no accelerator: {choice.point.name} takes {cost}."
        yield " ".join(map(self._verdict, self._accelerators()))
        frugal = min(self.front, key=lambda each: each.result.energy_uj)
        if frugal.result.energy_uj < ours.energy_uj * (1 - analysis.WORTHWHILE):
            yield (
                f"If energy matters most, take {frugal.point.name}: "
                f"{energy(frugal.result.energy_uj)} in {duration(frugal.result.virtual_ns)}."
            )
        worst = min(self.candidates, key=lambda each: each.speedup)
        if worst.speedup < 1 - analysis.WORTHWHILE and choice.accelerators:
            yield (
                f"Avoid {worst.point.name}: it is {1 / worst.speedup:,.3g} times slower than "
                "software alone."
            )

    def _verdict(self, name: str) -> str:
        """The best design with this accelerator against the best without, on the chosen CPU."""
        baseline = self.choice.point.baseline
        peers = [each for each in self.candidates if each.point.baseline is baseline]
        with_it, without = (
            [each.result.virtual_ns for each in peers if (name in each.accelerators) == wanted]
            for wanted in (True, False)
        )
        if not with_it:
            return ""
        verdict = "pays" if name in self.choice.accelerators else "does not pay"
        return (
            f"The {name} unit {verdict}: at best {duration(min(with_it))} with it, and "
            f"{duration(min(without))} without."
        )

    def parts(self) -> Iterator[Part]:
        yield Heading(self.title)
        yield from (Paragraph(text) for text in self.words if text)
        at_target = f"at {amount(self.target)}"
        yield self._table(
            f"The front {at_target}: nothing else is as fast, frugal and small", self.front
        )
        yield self._front_plot(at_target, 1, "energy", "µJ")
        yield self._front_plot(at_target, 2, "area", "kGE")
        yield self._table(f"Every candidate {at_target}", self.candidates)
        if len(self.sizes) > 1:
            yield self._curves()
            yield Table(
                "The design to build, by payload",
                ("payload", "candidate", "time", "speed-up", "energy"),
                [
                    (amount(size), best.point.name, *self._figures(best))
                    for size in self.sizes
                    for best in [analysis.choose(self._at(size))]
                ],
            )

    @staticmethod
    def _figures(each: Measured) -> tuple[str, str, str]:
        ours = each.result
        return duration(ours.virtual_ns), f"{each.speedup:,.2f}", energy(ours.energy_uj)

    def _table(self, caption: str, rows: Sequence[Measured]) -> Table:
        return Table(
            caption,
            ("#", "candidate", "time", "speed-up", "energy", "kGE", "interrupts", "break-even"),
            [
                (
                    self._rank(each),
                    each.point.name,
                    *self._figures(each),
                    f"{each.costs[2]:,.0f}",
                    f"{each.result.interrupts:,g}",
                    self._from_size(each.point.name) if each.accelerators else "",
                )
                for each in rows
            ],
            page_only=len(rows) > _TERMINAL_ROWS,
        )

    def _front_plot(self, at_target: str, cost: int, name: str, unit: str) -> Curves:
        def place(each: Measured) -> tuple[float, float]:
            return each.result.virtual_ns / 1000, each.costs[cost]

        series = {
            "behind the front": [place(each) for each in self.candidates if each not in self.front],
            "on the front": [place(each) for each in self.front],
            "recommended": [place(self.choice)],
        }
        return Curves(
            f"Time and {name} {at_target}",
            "time (µs)",
            f"{name} ({unit})",
            {name: points for name, points in series.items() if points},
            joined=False,
            labels=[(*place(each), f"#{self._rank(each)}") for each in (self.choice, *self.front)],
        )

    def _rank(self, each: Measured) -> int:
        return self.ranks[each.point.name]

    def _curves(self) -> Curves:
        """Of the choice, its baseline, and others spread from the fastest to the slowest."""
        step = max(len(self.candidates) / (_MAX_CURVES - 3), 1)
        spread = [self.candidates[int(n * step)] for n in range(int(len(self.candidates) / step))]
        names = [self.choice.point.name, self.choice.point.baseline.label]
        names += [each.point.name for each in (*spread, self.candidates[-1])]
        series = {
            name: sorted(
                (each.point.job.payload, each.result.virtual_ns / 1000)
                for each in self.measured
                if each.point.name == name
            )
            for name in names
        }
        return Curves("Time by payload", "payload (bytes)", "time (µs)", series)
