"""One program in RTL and on the virtual platform, from the same compiled library."""

from dataclasses import dataclass
from pathlib import Path

from sigmote.keystore import Key
from sigmote.platform import design, simulator
from sigmote.platform.jobs import Job
from sigmote.soc import firmware, image, simulation
from sigmote.soc.chip import Chip

DESIGN = "picorv32"


@dataclass(frozen=True)
class Comparison:
    rtl_cycles: int
    rtl_instructions: int
    rtl_cpi: float  # while awake
    platform_cycles: int
    platform_instructions: int
    platform_cpi: float
    error_percent: float
    same_output: bool


def compare(program: Path) -> Comparison:
    key, code = Key.generate(), firmware.program(program)
    rtl = simulation.run(image.sign(code, key, 0), Chip.trusting(key.public_key), seed=1)
    rtl.check()
    twin = design.load(DESIGN)
    [model] = simulator.simulate(twin, [Job("program", 0, program=str(program))])
    cycles = round(model.virtual_ns * twin.cpu.mhz / 1000)
    return Comparison(
        rtl.program_cycles,
        rtl.instructions,
        round((rtl.program_cycles - rtl.asleep_cycles) / max(rtl.instructions, 1), 2),
        cycles,
        round(model.instructions),
        twin.cpu.cpi,
        round(100 * (cycles / max(rtl.program_cycles, 1) - 1), 1) or 0.0,  # never -0.0
        "".join(rtl.console.split()) == "".join(model.console.split()) + model.output.hex(),
    )
