"""The voltage that a clock needs, and the refusal of one that no chip could run on."""

from typing import TYPE_CHECKING

from sigmote.errors import InputError

if TYPE_CHECKING:
    from sigmote.platform.accelerators import Accelerator
    from sigmote.platform.schema import Cpu, Power

_OVERDRIVE = 1.2
_ROUNDING = 0.005  # A message gives hundredths, and what it suggests must be taken.


def most(power: "Power") -> float:
    return power.max_volts or power.nominal_volts * _OVERDRIVE


def least(power: "Power", part: "Cpu | Accelerator") -> float:
    """For its clock, taking speed to grow in step with the overdrive."""
    overdrive = (power.nominal_volts - power.threshold_volts) * part.mhz / part.rated_mhz
    return max(power.min_volts, power.threshold_volts + overdrive)


def volts(power: "Power", part: "Cpu | Accelerator") -> float:
    return part.volts or least(power, part)


def check(power: "Power", path: str, part: "Cpu | Accelerator") -> None:
    needed, limit = least(power, part), most(power)
    if needed > limit + _ROUNDING:
        share = (limit - power.threshold_volts) / (power.nominal_volts - power.threshold_volts)
        raise InputError(
            f"{path}.mhz = {part.mhz:g} needs {needed:.2f} V, and the process stands {limit:.2f}; "
            f"give up to {int(share * part.rated_mhz * 10) / 10:g} MHz, or set "
            f"{path}.rated_mhz = {part.mhz:g} if it is built for that clock"
        )
    if not needed - _ROUNDING <= volts(power, part) <= limit + _ROUNDING:
        raise InputError(
            f"{path}.volts = {part.volts:g} is impossible at {part.mhz:g} MHz; give from "
            f"{needed:.2f} to {limit:.2f}, or leave it out so that it follows the clock"
        )
