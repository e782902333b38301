"""The hashes' costs on other processors, from a table that was measured under emulation.

scripts/hash_costs.py writes the table, and docs/device/primitives.md describes it.
"""

import bisect
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from sigmote.hashes.survey import Advance, Cost, Survey

TABLE = Path(__file__).with_name("simulated.json")

_BY_INSTRUCTIONS = "instructions are counted, and each is taken as one cycle"
MACHINES = {
    "cortex-m4": ("a Cortex-M4", 64, "cycles are from a model without wait states"),
    "cortex-m0": ("a Cortex-M0+", 133, "cycles are from a model without wait states"),
    "xtensa": ("an ESP32 without its SHA engine", 240, _BY_INSTRUCTIONS),
    "rv32": ("an RV32IMC", 160, _BY_INSTRUCTIONS),
    "arm-linux": ("a 32-bit Arm Cortex-A", 1500, _BY_INSTRUCTIONS),
    "aarch64": ("a 64-bit Arm without the SHA-2 instructions", 1500, _BY_INSTRUCTIONS),
    "aarch64-sha": ("a 64-bit Arm with the SHA-2 instructions", 2400, _BY_INSTRUCTIONS),
}
"""A name, the megahertz of a common part, and where its cycles come from."""


@dataclass(frozen=True)
class Entry:
    """One hash on one target."""

    code: int
    ram: int
    period: int
    """The fewest bytes that fill whole blocks."""
    per_period: int
    sizes: list[int]
    """From 0 to `period`. Between two of them the cycles rise in a straight line."""
    cycles: list[int]

    def cycles_for(self, size: int) -> float:
        periods, rest = divmod(size, self.period)
        at = bisect.bisect(self.sizes, rest) - 1
        slope = (self.cycles[at + 1] - self.cycles[at]) / (self.sizes[at + 1] - self.sizes[at])
        return periods * self.per_period + self.cycles[at] + slope * (rest - self.sizes[at])


def entries(target: str) -> dict[str, Entry]:
    stored = json.loads(TABLE.read_text())["targets"][target]
    return {name: Entry(**entry) for name, entry in stored.items()}


def survey(target: str, sizes: Sequence[int], advance: Advance) -> Survey:
    machine, megahertz, counting = MACHINES[target]
    costs = {
        name: Cost(
            {s: entry.cycles_for(s) * 1000 / megahertz for s in sizes}, entry.code, entry.ram
        )
        for name, entry in entries(target).items()
    }
    advance(100)
    basis = (
        f"Simulated, not timed on a board: {counting}. Code and RAM (context and stack) are of the "
        "balanced profile, at -O2 with memcpy and memset; the tiny profile can be smaller."
    )
    return Survey(f"{machine} at {megahertz:,} MHz, simulated", megahertz * 1e6, basis, costs)
