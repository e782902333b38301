"""Turns a design's [sweep] table into boots, with a software baseline for every candidate."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any

from sigmote._core.amounts import parse_size
from sigmote.errors import InputError
from sigmote.platform import fields, schema
from sigmote.platform.design import Design
from sigmote.platform.jobs import Boot, Job

MAX_DESIGNS = 10_000
MAX_JOBS = 1000
_JOB_KEYS = ("workload", "algorithm", "software", "program", "repeat", "payload", "offload", "wait")
_DESIGN_ROOTS = (
    "soc",
    "cpu",
    "bus",
    "power",
    "accelerator",
    "period_s",
    "sleep",
    "radio",
    "battery",
)
# A loss must show, so a sweep offloads whatever it can unless it is told otherwise.
_DEFAULTS: dict[str, list[Any]] = {
    "workload": ["ethereum"],
    "payload": [32, 256, 1024, 4096, 32768],
    "offload": ["always"],
}


@dataclass(frozen=True)
class Point:
    """One job on one design, and where to find its result and that of software alone."""

    name: str
    """Of the candidate: a design and its way of driving the accelerators."""
    settings: Mapping[str, Any]
    boot: Boot
    job: Job
    baseline: Boot

    @property
    def baseline_job(self) -> Job:
        return _in_software(self.job)


@dataclass(frozen=True)
class Plan:
    design: Design
    boots: Sequence[Boot]
    points: Sequence[Point]
    target_payload: int
    goal: schema.Goal


def make(
    design: Design, overrides: Mapping[str, list[Any]], fixed: Mapping[str, object] | None = None
) -> Plan:
    """`overrides` replace axes of the design's [sweep] table, or add to them. `fixed` has values
    that the design was changed to, which that table then no longer varies."""
    given = dict(_flatten(design.table.get("sweep", {})))
    given |= {key: [value] for key, value in (fixed or {}).items() if key in given}
    if "program" in given:
        given["program"] = [str(design.folder / str(each)) for each in given["program"]]
    given |= overrides
    if "program" in given:
        given["program"] = [str(Path(str(each)).absolute()) for each in given["program"]]
        given.setdefault("workload", ["program"])
    wanted = {key: given.pop(key) for key in schema.Goal.model_fields if key in given}
    for key, values in wanted.items():
        if len(values) != 1:
            raise InputError(f"a sweep has one {key}; give one value, and sweep again for another")
    goal = schema.Goal.read("sweep.", {key: values[0] for key, values in wanted.items()})
    axes = {**_DEFAULTS, **given}
    for key, values in axes.items():
        if key.partition(".")[0] not in _DESIGN_ROOTS:
            others = ("target_payload", "cpu.mhz", "period_s", *schema.Goal.model_fields)
            fields.choice("the sweep's key", key, (*_JOB_KEYS, *others))
        if not values:
            raise InputError(f"the sweep's {key} has no values; give at least one")
    payloads = sorted({parse_size("the payload", each) for each in axes["payload"]})
    targets = axes.pop("target_payload", [payloads[len(payloads) // 2]])
    if len(targets) != 1:
        raise InputError("target_payload is the one size to recommend a design for; give one")
    target = parse_size("target_payload", targets[0])
    axes["payload"] = sorted({*payloads, target})

    job_axes = {key: axes.pop(key) for key in _JOB_KEYS if key in axes}
    if not axes:
        axes = {f"accelerator.{each.name}.enabled": [True, False] for each in design.accelerators}
    jobs = [Job(**each) for each in _combinations(job_axes, MAX_JOBS, "jobs")]
    jobs = list(dict.fromkeys(jobs))
    ways = [key for key in ("offload", "wait") if len(job_axes.get(key, ())) > 1]
    return Plan(design, *_lay_out(design, axes, jobs, ways), target, goal)


def _flatten(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, list[Any]]]:
    """A dotted key means the same with and without quotes, and one value is a list of one."""
    for key, value in table.items():
        if isinstance(value, Mapping):
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value if isinstance(value, list) else [value]


def _combinations(axes: Mapping[str, list[Any]], limit: int, what: str) -> list[dict[str, Any]]:
    if (count := math.prod(map(len, axes.values()))) > limit:
        raise InputError(f"the sweep has {count:,} {what}, over {limit:,}; give fewer values")
    return [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]


def _in_software(job: Job) -> Job:
    return replace(job, offload="never", wait="adaptive")


def _lay_out(
    design: Design, axes: Mapping[str, list[Any]], jobs: Sequence[Job], ways: Sequence[str]
) -> tuple[list[Boot], list[Point]]:
    boots: dict[str, Boot] = {}
    points: list[Point] = []
    software_jobs = list(dict.fromkeys(map(_in_software, jobs)))
    varied = [key for key, values in axes.items() if len(values) > 1]
    for settings in _combinations(axes, MAX_DESIGNS, "designs"):
        try:
            changed = design.changed(settings)
        except InputError as error:
            raise InputError(f"in the sweep, {error}") from None
        # The bus and the wake-up time matter only to accelerators.
        cpu = changed.cpu.model_copy(update={"wake_us": 0})
        bare = replace(changed, accelerators=(), bus=design.bus, cpu=cpu)
        if repr(bare) not in boots:
            label = _name(bare, settings, varied)
            base = boots[repr(bare)] = Boot(label, bare, software_jobs)
            points += [Point(label, _shown(bare, settings), base, job, base) for job in base.jobs]
        if changed.accelerators and repr(changed) not in boots:
            boot = boots[repr(changed)] = Boot(_name(changed, settings, varied), changed, jobs)
            for job in jobs:
                whole = settings | {key: getattr(job, key) for key in ways}
                name = _name(changed, whole, [*varied, *ways])
                points.append(Point(name, _shown(changed, whole), boot, job, boots[repr(bare)]))
    return list(boots.values()), points


def _shown(design: Design, settings: Mapping[str, Any]) -> dict[str, Any]:
    """Those settings that make a difference to this design."""
    present = tuple(f"accelerator.{each.name}." for each in design.accelerators)
    return {
        key: value
        for key, value in settings.items()
        if (key.startswith(present) or not key.startswith("accelerator."))
        and (present or not key.startswith(("bus.", "cpu.wake_us")))
        and not key.endswith(".enabled")
    }


def _name(design: Design, settings: Mapping[str, Any], varied: Sequence[str]) -> str:
    """Such as "ecpm + sha (sha.buffer_blocks=10, wait=poll)"."""
    units = " + ".join(each.name for each in design.accelerators)
    details = ", ".join(
        f"{key.removeprefix(f'accelerator.{units}.').removeprefix('accelerator.')}="
        + (str(value).lower() if isinstance(value, bool) else str(value))
        for key, value in _shown(design, settings).items()
        if key in varied
    )
    return (units or "software alone") + (f" ({details})" if details else "")
