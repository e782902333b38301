"""Measure every hash under emulation, for `sigmote hash choose --target`.

Usage: PYTHONPATH=bench python scripts/hash_costs.py
"""

import json
from dataclasses import asdict
from functools import cache
from pathlib import Path

from emulator import TARGETS, Machine, Run, compile_files, link, sdk
from emulator.targets import CORTEX_A9
from sigmote import hashes
from sigmote._core.native import lib
from sigmote.errors import SigmoteError
from sigmote.hashes.simulated import MACHINES, TABLE, Entry
from suites.mcu._measure import PROGRAMS

FORMAT_VERSION = 1
TOLERANCE = 0.01
EMULATED = {name: CORTEX_A9 if name == "arm-linux" else TARGETS[name] for name in MACHINES}

_ODD_RATES = {"photon-80": 5, "photon-160": 9}  # The bytes in two blocks of 20 and 36 bits


@cache
def _objects(target: str) -> list[Path]:
    objects = sdk(EMULATED[target], "balanced", layers=("base", "crypto/hash"))
    if target == "arm-linux":
        flags = ["-O2", "-ffreestanding"]
        objects += compile_files(CORTEX_A9.compiler, [PROGRAMS / "thumb_memcpy.c"], flags)
    return objects


class Probe:
    """One hash alone in an image. Each digest is checked against the host's."""

    def __init__(self, target: str, name: str) -> None:
        self._name, self._symbol = name, f"sigmote_hash_{name.replace('-', '_')}"
        kept = ["sigmote_hash_digest", self._symbol]
        self.image = link(EMULATED[target], kept, _objects(target))
        self._machine = Machine(self.image)

    def run(self, size: int) -> Run:
        message = bytes(i % 251 for i in range(size))
        expected = hashes.new(self._name, message).digest()
        digest, algorithm = bytearray(len(expected)), self.image.symbols[self._symbol]
        run = self._machine.call("sigmote_hash_digest", algorithm, digest, message, size)
        if digest != expected:
            raise SigmoteError(
                f"{self._name} is wrong for {size} bytes on {self.image.target.name}"
            )
        return run

    def ram(self, period: int) -> int:
        """The stack holds a context for any hash; what this one leaves unused is not counted."""
        states = {name: lib.sigmote_hash_find(name.encode()).state_size for name in hashes.NAMES}
        return int(self.run(3 * period).stack - max(states.values()) + states[self._name])

    def knots(self, known: dict[int, int], low: int, high: int) -> None:
        """Add sizes between those two until straight lines join them; padding makes steps."""
        if high - low > 1:
            middle = (low + high) // 2
            cost = self.run(middle).cost
            line = known[low] + (known[high] - known[low]) * (middle - low) / (high - low)
            if abs(cost - line) > TOLERANCE * cost:
                known[middle] = cost
                self.knots(known, low, middle)
                self.knots(known, middle, high)


def measure(target: str, name: str) -> Entry:
    probe, algorithm = Probe(target, name), lib.sigmote_hash_find(name.encode())
    period = _ODD_RATES.get(name, algorithm.block_size)
    known = {size: probe.run(size).cost for size in (0, period - 1, period)}
    probe.knots(known, 0, period - 1)
    longer, sizes = probe.run(3 * period), sorted(known)
    return Entry(
        code=probe.image.flash,
        ram=probe.ram(period),
        period=period,
        per_period=(longer.cost - known[period]) // 2,
        sizes=sizes,
        cycles=[known[size] for size in sizes],
    )


def _lines(target: str) -> str:
    rows = (f'  "{name}": {json.dumps(asdict(measure(target, name)))}' for name in hashes.NAMES)
    return f' "{target}": {{\n' + ",\n".join(rows) + "\n }"


if __name__ == "__main__":
    targets = ",\n".join(map(_lines, EMULATED))
    TABLE.write_text(f'{{"version": {FORMAT_VERSION}, "targets": {{\n{targets}\n}}}}\n')
