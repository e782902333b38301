"""The power model: activity from the simulation, times coefficients from the design file."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from sigmote.platform.design import Design

if TYPE_CHECKING:
    from sigmote.platform.schema import Power


@dataclass(frozen=True)
class Activity:
    total_ns: float
    running_ns: float
    stall_ns: float
    bus_bytes: float
    busy_ns: Mapping[str, float]
    """By accelerator."""


def volts(power: "Power", mhz: float, rated_mhz: float) -> float:
    """The least supply for a clock, taking speed to grow in step with the overdrive."""
    overdrive = (power.nominal_volts - power.threshold_volts) * mhz / rated_mhz
    return max(power.min_volts, power.threshold_volts + overdrive)


def energy_uj(design: Design, activity: Activity) -> dict[str, float]:
    """By consumer. Switching goes with f V², leakage with V. A mW for a ns is a pJ."""
    power, cpu = design.power, design.cpu

    def supply(fixed: float | None, mhz: float, rated_mhz: float) -> float:
        return (fixed or volts(power, mhz, rated_mhz)) / power.nominal_volts

    level = supply(cpu.volts, cpu.mhz, cpu.rated_mhz)
    idle_ns = activity.total_ns * cpu.cores - activity.running_ns - activity.stall_ns
    switching_ns = (
        activity.running_ns + activity.stall_ns * power.stall_share + idle_ns * power.idle_share
    )
    picojoules = {
        "cpu": cpu.uw_per_mhz / 1000 * cpu.mhz * level**2 * switching_ns
        + cpu.leakage_mw * cpu.cores * level * activity.total_ns,
        "bus": power.bus_pj_per_byte * activity.bus_bytes,
    }
    for each in design.accelerators:
        level = supply(each.volts, each.mhz, each.rated_mhz)
        active_mw, leakage_mw = each.active_mw, each.leakage_mw
        if active_mw is None:
            active_mw = power.uw_per_mhz_kge / 1000 * each.rated_mhz * each.area_kge
        if leakage_mw is None:
            leakage_mw = power.leakage_uw_per_kge / 1000 * each.area_kge
        picojoules[f"accelerator.{each.name}"] = (
            active_mw * each.mhz / each.rated_mhz * level**2 * activity.busy_ns[each.name]
            + leakage_mw * level * activity.total_ns
        )
    return {name: value / 1e6 for name, value in picojoules.items()}
