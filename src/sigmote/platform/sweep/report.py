"""A sweep's findings as words, tables and plots."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from sigmote.platform.jobs import Job
from sigmote.platform.page import Curves, Heading, Paragraph, Part, Report, Table
from sigmote.platform.results import Result, amount, consumer, duration, energy, lifetime
from sigmote.platform.sweep import advice, analysis
from sigmote.platform.sweep.analysis import Measured
from sigmote.platform.sweep.plan import Plan

_MAX_CURVES = 7
_TERMINAL_ROWS = 16
_BASIS = (
    "Times are simulated, from the alarm to the end of the job; a speed-up is of the job alone. "
    "Energy is for a whole period, and it and the battery's life are estimated from the "
    "assumptions that end the page. Area is the accelerators' alone, in thousands of gates (kGE)."
)


def make(plan: Plan, results: Mapping[str, Sequence[Result]]) -> Report:
    parts: list[Part] = []
    findings = []
    groups = analysis.by_question(plan, results)
    several = len({period_s for _, period_s in groups}) > 1
    for (job, period_s), measured in groups.items():
        section = _Section(_title(job) + f" every {period_s:g} s" * several, measured, plan)
        parts += section.parts()
        findings.append(section.to_json())
    data = {
        "design": plan.design.name,
        "goal": plan.goal.model_dump(),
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
        "area_kge": each.area_kge,
        "speedup": each.speedup,
        "period": each.period.to_json(),
        "misses": each.misses,
        **figures,
    }


def _without_blanks(caption: str, rows: Sequence[Mapping[str, object]], page_only: bool) -> Table:
    """A column that is empty in every row is left out."""
    keys = dict.fromkeys(key for row in rows for key in row)
    headings = [key for key in keys if any(row.get(key) for row in rows)]
    cells = [[row.get(key, "") for key in headings] for row in rows]
    return Table(caption, headings, cells, page_only or len(rows) > _TERMINAL_ROWS)


class _Section:
    """One workload at one period."""

    def __init__(self, title: str, measured: Sequence[Measured], plan: Plan) -> None:
        self.title, self.measured, self.target = title, measured, plan.target_payload
        self.objective = plan.goal.objective
        self.sizes = sorted({each.point.job.payload for each in measured})
        self.candidates = sorted(
            self._at(self.target), key=lambda each: (each.cost(self.objective), each.costs)
        )
        self.ranks = {each.point.name: n for n, each in enumerate(self.candidates, 1)}
        self.break_evens = analysis.break_evens(measured)
        self.front = sorted(analysis.front(self.candidates), key=self._rank)
        self.choice = analysis.choose(self.candidates, self.objective)
        self.chosen = [self.choice] if self.choice else []
        opening = f"For {title} with {amount(self.target)} of payload"
        self.words = [
            advice.question(plan.goal, measured[0]),
            *advice.answer(opening, plan.goal, self.candidates, self.choice),
        ]

    def _at(self, size: int) -> list[Measured]:
        return [each for each in self.measured if each.point.job.payload == size]

    def to_json(self) -> dict[str, Any]:
        built = analysis.units(self.chosen)
        return {
            "workload": self.title,
            "target_payload": self.target,
            "period_s": self.measured[0].point.boot.design.period_s,
            "choice": self.choice.point.name if self.choice else None,
            "pays": {name: name in built for name in analysis.units(self.candidates)},
            "recommendation": " ".join(self.words),
            "break_even_bytes": self.break_evens,
            "front": [each.point.name for each in self.front],
        }

    def _from_size(self, name: str) -> str:
        size = self.break_evens[name]
        if size is None:
            return f"not up to {amount(self.sizes[-1])}"
        return f"{amount(size)} or less" if size == self.sizes[0] else f"about {amount(size)}"

    def parts(self) -> Iterator[Part]:
        yield Heading(self.title)
        yield from map(Paragraph, self.words)
        at_target = f"at {amount(self.target)}"
        yield self._table(f"Every candidate {at_target}, by {self.objective}", self.candidates)
        if len(self.front) < len(self.candidates):
            caption = f"The front {at_target}: nothing else is as fast, frugal and small"
            yield self._table(caption, self.front, repeats=len(self.candidates) <= _TERMINAL_ROWS)
        yield self._consumers()
        yield self._front_plot(at_target, 1, "energy in a period", "µJ")
        yield self._front_plot(at_target, 2, "area", "kGE")
        if len(self.sizes) > 1:
            yield self._curves()
            yield Table(
                "The design to build, by payload",
                ("payload", "candidate", "time", "speed-up", "energy"),
                [
                    (amount(size), best.point.name, *self._figures(best))
                    if (best := analysis.choose(self._at(size), self.objective))
                    else (amount(size), "none keeps within the limits", "", "", "")
                    for size in self.sizes
                ],
            )

    @staticmethod
    def _figures(each: Measured) -> tuple[str, str, str]:
        ours = each.period
        return duration(ours.latency_ns), f"{each.speedup:,.2f}", energy(ours.energy_uj)

    def _cells(self, each: Measured) -> dict[str, object]:
        days, sized = each.period.battery_days, each.accelerators and len(self.sizes) > 1
        return {
            "#": self._rank(each),
            "candidate": each.point.name,
            **dict(zip(("time", "speed-up", "energy"), self._figures(each), strict=True)),
            "battery": "" if days is None else lifetime(days),
            "kGE": f"{each.area_kge:,.0f}",
            "interrupts": f"{each.result.interrupts:,g}",
            "break-even": self._from_size(each.point.name) if sized else "",
            "ruled out": ", ".join(each.misses),
        }

    def _table(self, caption: str, rows: Sequence[Measured], repeats: bool = False) -> Table:
        return _without_blanks(caption, list(map(self._cells, rows)), repeats)

    def _consumers(self) -> Table:
        shown = dict.fromkeys([*self.chosen, *self.candidates])
        rows = []
        for each in sorted(list(shown)[:_TERMINAL_ROWS], key=self._rank):
            period = each.period
            row = {"#": self._rank(each), "candidate": each.point.name, "sleeps in": period.sleep}
            row["peak"] = f"{period.peak_mw:.3g} mW"
            spent = period.energy_breakdown_uj.items()
            rows.append(row | {consumer(key): energy(uj) for key, uj in spent})
        return _without_blanks("Where a period's energy goes (estimated)", rows, page_only=True)

    def _front_plot(self, at_target: str, cost: int, name: str, unit: str) -> Curves:
        def place(each: Measured) -> tuple[float, float]:
            return each.period.latency_ns / 1000, each.costs[cost]

        allowed = [each for each in self.candidates if not each.misses]
        labelled = self.candidates if len(self.candidates) <= _TERMINAL_ROWS else self.front
        series = {
            "ruled out": [place(each) for each in self.candidates if each.misses],
            "behind the front": [place(each) for each in allowed if each not in self.front],
            "on the front": [place(each) for each in self.front if not each.misses],
            "recommended": list(map(place, self.chosen)),
        }
        return Curves(
            f"Time and {name} {at_target}",
            "time (µs)",
            f"{name} ({unit})",
            {name: points for name, points in series.items() if points},
            joined=False,
            labels=[(*place(each), f"#{self._rank(each)}") for each in (*self.chosen, *labelled)],
        )

    def _rank(self, each: Measured) -> int:
        return self.ranks[each.point.name]

    def _curves(self) -> Curves:
        """Of the choice, its baseline, and others spread from the fastest to the slowest."""
        step = max(len(self.candidates) / (_MAX_CURVES - 3), 1)
        spread = [self.candidates[int(n * step)] for n in range(int(len(self.candidates) / step))]
        first = (self.choice or self.candidates[0]).point
        names = [first.name, first.baseline.label]
        names += [each.point.name for each in (*spread, self.candidates[-1])]
        series = {
            name: sorted(
                (each.point.job.payload, each.result.virtual_ns / 1000)
                for each in self.measured
                if each.point.name == name
            )
            for name in names
        }
        return Curves("The job's time by payload", "payload (bytes)", "time (µs)", series)
