"""A whole period of a device: it wakes, powers its gated units, does one job, sends, and sleeps."""

import math
import tempfile
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from sigmote.errors import InputError
from sigmote.platform import bare_metal, power, simulator
from sigmote.platform.design import IDLE, Design
from sigmote.platform.jobs import Schedule
from sigmote.platform.results import Result, duration

_DAY_S = 86_400
_YEAR_S = 365.25 * _DAY_S
# The output of these is only a checksum or a verdict.
_CARRY_THEIR_PAYLOAD = ("aes", "sensor", "firmware")


@dataclass(frozen=True)
class Period:
    period_s: float
    sleep: str
    """The CPU's state between jobs."""
    schedule: Schedule
    latency_ns: float
    """From the alarm to the end of the job."""
    misses: list[str]
    """The design's own limits that it breaks."""
    energy_uj: float
    energy_breakdown_uj: dict[str, float]
    average_uw: float
    asleep_uw: float
    peak_mw: float
    battery_ma: float | None
    """At the peak."""
    battery_days: float | None

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"schedule": self.schedule._asdict()}


def _radio_ns(design: Design, result: Result) -> float:
    if (radio := design.radio) is None:
        return 0
    own = result.job.payload if result.job.workload in _CARRY_THEIR_PAYLOAD else len(result.output)
    size = (own if radio.bytes is None else radio.bytes) + radio.overhead_bytes
    return 1000 * radio.wake_us + 8e6 * size / radio.kbps


def estimate(design: Design, result: Result, deadline_ns: float = math.inf) -> Period:
    """Around a simulated job, in the cheapest sleep state from which it is done in time."""
    gated = [each for each in design.accelerators if each.gated]
    powering_ns = max((1000 * (x.wake_us + x.wake_cycles / x.mhz) for x in gated), default=0)
    radio_ns, job_uj = _radio_ns(design, result), result.energy_breakdown_uj

    def sleeping_in(state: str) -> Period:
        waking_ns = 0 if state == IDLE else 1000 * design.sleep[state].wake_us
        awake_ns = waking_ns + powering_ns + result.virtual_ns + radio_ns
        asleep_ns = max(design.period_s * 1e9 - awake_ns, 0)
        schedule = Schedule(waking_ns, powering_ns, radio_ns, asleep_ns)
        return _account(design, state, schedule, result, result.virtual_ns, job_uj)

    states = [sleeping_in(state) for state in (IDLE, *design.sleep)]
    fitting = [each for each in states if each.schedule.asleep_ns] or states[:1]
    # One that is late anyway still sleeps, or it would make its rivals look frugal.
    in_time = [each for each in fitting if each.latency_ns <= deadline_ns] or fitting
    return min(in_time, key=lambda each: each.energy_uj)


def simulate(design: Design, result: Result, timeout: float = simulator.TIMEOUT_S) -> Period:
    """Boots again, and the firmware lives through the period on its timer. Every time here is
    then the simulator's."""
    planned = estimate(design, result)
    if not planned.schedule.asleep_ns:
        raise InputError(
            f"the device is awake for longer than its period of {duration(design.period_s * 1e9)}; "
            "raise period_s"
        )
    with tempfile.TemporaryDirectory(prefix="sigmote-") as folder:
        guest = bare_metal.prepare(design, [result.job], Path(folder), planned.schedule)
        (whole,) = simulator.simulate(design, [result.job], guest=guest, timeout=timeout)
    stages = dict(whole.breakdown)
    schedule = Schedule(*(stages.pop(name, 0) for name in bare_metal.PERIOD_STAGES))
    job_ns, running_ns = sum(stages.values()), whole.instructions * design.instruction_ns
    activity = power.Activity(job_ns, running_ns, whole.stall_ns, whole.bus_bytes, whole.busy_ns)
    return _account(
        design, planned.sleep, schedule, whole, job_ns, power.energy_uj(design, activity)
    )


def _account(
    design: Design,
    state: str,
    schedule: Schedule,
    result: Result,
    job_ns: float,
    job_uj: Mapping[str, float],
) -> Period:
    waking_ns, powering_ns, radio_ns, asleep_ns = schedule
    total_ns = sum(schedule) + job_ns
    idle_mw, sleep = power.idle_mw(design), design.sleep.get(state)
    asleep_mw = idle_mw if sleep is None else sleep.uw / 1000
    spent = {"cpu": 0.0, **job_uj, "sleep": asleep_mw * asleep_ns / 1e6}
    spent["cpu"] += idle_mw * (waking_ns + powering_ns + radio_ns) / 1e6
    spent["cpu"] += sleep.wake_uj if sleep else 0
    cpu = power.of_cpu(design)
    working_mw, sending_mw = cpu.active_mw * design.cpu.cores + cpu.leakage_mw, idle_mw

    for unit in design.accelerators:
        draw, key = power.of_unit(design, unit), f"accelerator.{unit.name}"
        resting_mw = draw.leakage_mw * (design.power.gated_share if unit.gated else 1)
        starting_uj = (draw.leakage_mw + draw.active_mw * unit.gated) * powering_ns / 1e6
        spent[key] = spent.get(key, 0) + starting_uj + power.wake_uj(design, unit) * unit.gated
        spent[f"leakage.{unit.name}"] = resting_mw * (waking_ns + radio_ns + asleep_ns) / 1e6
        working_mw += draw.leakage_mw + draw.active_mw * bool(result.busy_ns.get(unit.name))
        sending_mw += resting_mw
        asleep_mw += resting_mw
    if radio := design.radio:
        spent["radio"] = (radio.mw * radio_ns + radio.sleep_uw / 1000 * (total_ns - radio_ns)) / 1e6
        sending_mw += radio.mw
        asleep_mw += radio.sleep_uw / 1000

    energy_uj, peak_mw = sum(spent.values()), max(working_mw, sending_mw)
    average_uw = energy_uj / max(total_ns, 1) * 1e9
    battery_ma = battery_days = None
    # A period that was only assumed stretches to hold a long job.
    misses = ["longer than the period"] if not asleep_ns and "period_s" in design.table else []
    if battery := design.battery:
        held_uj = battery.mah * 3.6e6 * battery.volts
        drain_uw = average_uw / battery.efficiency + held_uj * battery.loss_per_year / _YEAR_S
        battery_days = held_uj * battery.usable_share / drain_uw / _DAY_S
        battery_ma = peak_mw / battery.efficiency / battery.volts
        if battery_ma > (battery.max_ma or math.inf):
            misses.append("over the battery's current")
    return Period(
        period_s=round(total_ns) / 1e9,
        sleep=state,
        schedule=schedule,
        latency_ns=waking_ns + powering_ns + job_ns,
        misses=misses,
        energy_uj=energy_uj,
        energy_breakdown_uj=spent,
        average_uw=average_uw,
        asleep_uw=asleep_mw * 1000,
        peak_mw=peak_mw,
        battery_ma=battery_ma,
        battery_days=battery_days,
    )
