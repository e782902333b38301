"""The hashes' costs on the machine that runs this: tuned, or as `host-portable` in plain C."""

import json
import math
import platform
from collections.abc import Sequence
from pathlib import Path

from sigmote import _sdk, hashes
from sigmote._core.native import lib
from sigmote.errors import SigmoteError
from sigmote.hashes.survey import Advance, Cost, Survey

_ROUNDS = 40
_ROUND_NS = 100_000
_ENOUGH_NS = 30_000_000
"""A hash that has had this long at one size is not timed again."""


class _Timer:
    """The best of many short rounds, which a busy machine spoils least."""

    def __init__(self, name: str, cpu: int, size: int) -> None:
        self._algorithm = lib.sigmote_hash_find(name.encode())
        self._cpu = cpu
        self._message = bytes(size)
        self._spent = 0.0
        self.best = math.inf

    def round(self) -> None:
        if self._spent < _ENOUGH_NS:
            calls = 1 + int(_ROUND_NS / self.best)
            message, size = self._message, len(self._message)
            time = lib.sigmote_measure_hash_time(self._algorithm, self._cpu, message, size, calls)
            self._spent += time
            if time > 0:  # A coarse clock may not have moved.
                self.best = min(self.best, time / calls)


def _code_sizes(target: str) -> dict[str, int]:
    """As the build of this package measured them."""
    stored = json.loads(Path(_sdk.__file__).with_name("hash_sizes.json").read_text())
    return {name.replace("_", "-"): size for name, size in stored["bytes"][target].items()}


def _ram(name: str, cpu: int, size: int) -> int:
    algorithm = lib.sigmote_hash_find(name.encode())
    # Two blocks of any hash reach every function that a longer message would.
    message = bytes(min(size, 2 * lib.SIGMOTE_HASH_MAX_BLOCK))
    stack = lib.sigmote_measure_hash_stack(algorithm, cpu, message, len(message))
    if stack == 0:
        raise SigmoteError("cannot start a thread to measure the stack; free some memory")
    return int(algorithm.state_size + stack)


def survey(target: str, sizes: Sequence[int], advance: Advance) -> Survey:
    tuned = target == "host"
    cpu = lib.sigmote_cpu_detect() if tuned else 0
    timers = {(name, size): _Timer(name, cpu, size) for name in hashes.NAMES for size in sizes}
    cycle = math.inf
    for done in range(_ROUNDS):
        cycle = min(cycle, lib.sigmote_measure_cycle_time() or math.inf)
        for timer in timers.values():
            timer.round()
        advance(100 * (done + 1) // _ROUNDS)
    code = _code_sizes(target)
    costs = {
        name: Cost(
            {s: timers[name, s].best for s in sizes}, code.get(name), _ram(name, cpu, sizes[0])
        )
        for name in hashes.NAMES
    }
    basis = (
        "Time and RAM (context and stack) are measured now, and code when the package was built. "
        "Cycles are estimated from time."
    )
    if tuned:
        basis += " Code holds every back end for this CPU family; `target=host-portable` has none."
    return Survey(f"{target}, {platform.machine()}", 1e9 / cycle, basis, costs)
