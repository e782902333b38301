"""The power model: activity from the simulation, times coefficients from the design file."""

from collections.abc import Mapping
from dataclasses import dataclass

from sigmote.platform import supply
from sigmote.platform.accelerators import Accelerator
from sigmote.platform.design import Design


@dataclass(frozen=True)
class Activity:
    total_ns: float
    running_ns: float
    stall_ns: float
    bus_bytes: float
    busy_ns: Mapping[str, float]
    """By accelerator."""


@dataclass(frozen=True)
class Draw:
    """Of one part, at its own clock and supply. Switching goes with f V², leakage with V."""

    active_mw: float
    leakage_mw: float


def of_cpu(design: Design) -> Draw:
    """One core switching, and all of them leaking."""
    cpu = design.cpu
    level = supply.volts(design.power, cpu) / design.power.nominal_volts
    return Draw(cpu.uw_per_mhz / 1000 * cpu.mhz * level**2, cpu.leakage_mw * cpu.cores * level)


def idle_mw(design: Design) -> float:
    """The CPU waiting for an interrupt."""
    cpu = of_cpu(design)
    return cpu.active_mw * design.cpu.cores * design.power.idle_share + cpu.leakage_mw


def of_unit(design: Design, unit: Accelerator) -> Draw:
    power, active_mw, leakage_mw = design.power, unit.active_mw, unit.leakage_mw
    level = supply.volts(power, unit) / power.nominal_volts
    if active_mw is None:
        active_mw = power.uw_per_mhz_kge / 1000 * unit.rated_mhz * unit.area_kge
    if leakage_mw is None:
        leakage_mw = power.leakage_uw_per_kge / 1000 * unit.area_kge
    return Draw(active_mw * unit.mhz / unit.rated_mhz * level**2, leakage_mw * level)


def wake_uj(design: Design, unit: Accelerator) -> float:
    """To charge a gated unit's supply."""
    if unit.wake_uj is None:
        return design.power.wake_pj_per_kge * unit.area_kge / 1e6
    return unit.wake_uj


def energy_uj(design: Design, activity: Activity) -> dict[str, float]:
    """Of a job, by consumer. A mW for a ns is a pJ."""
    power, cpu = design.power, of_cpu(design)
    idle_ns = activity.total_ns * design.cpu.cores - activity.running_ns - activity.stall_ns
    switching_ns = (
        activity.running_ns + activity.stall_ns * power.stall_share + idle_ns * power.idle_share
    )
    picojoules = {
        "cpu": cpu.active_mw * switching_ns + cpu.leakage_mw * activity.total_ns,
        "bus": power.bus_pj_per_byte * activity.bus_bytes,
    }
    for each in design.accelerators:
        draw = of_unit(design, each)
        picojoules[f"accelerator.{each.name}"] = (
            draw.active_mw * activity.busy_ns[each.name] + draw.leakage_mw * activity.total_ns
        )
    return {name: value / 1e6 for name, value in picojoules.items()}
