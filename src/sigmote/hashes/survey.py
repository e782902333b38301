"""What a target reports about the hashes, and the list of targets."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module

from sigmote.errors import InputError

TARGETS = {
    "host": "sigmote.hashes.host",
    "host-portable": "sigmote.hashes.host",
    "cortex-m4": "sigmote.hashes.simulated",
    "cortex-m0": "sigmote.hashes.simulated",
    "xtensa": "sigmote.hashes.simulated",
    "rv32": "sigmote.hashes.simulated",
    "arm-linux": "sigmote.hashes.simulated",
    "aarch64": "sigmote.hashes.simulated",
    "aarch64-sha": "sigmote.hashes.simulated",
}
"""Each is a module with `survey(target, sizes, advance) -> Survey`."""

Advance = Callable[[int], None]
"""Takes the percentage done."""


@dataclass(frozen=True)
class Cost:
    nanoseconds: dict[int, float]
    """For one message, by its size."""
    code_bytes: int | None
    ram_bytes: int
    """The context and the deepest stack, at the first size."""


@dataclass(frozen=True)
class Survey:
    machine: str
    hertz: float
    basis: str
    """How the figures were had, in a sentence."""
    costs: dict[str, Cost]

    def cycles(self, name: str, size: int) -> int:
        return round(self.costs[name].nanoseconds[size] * self.hertz / 1e9)


def take(target: str, sizes: Sequence[int], advance: Advance) -> Survey:
    if target not in TARGETS:
        raise InputError(f"there is no target named {target!r}; use {', '.join(TARGETS)}")
    found: Survey = import_module(TARGETS[target]).survey(target, sizes, advance)
    return found
