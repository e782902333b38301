"""Each side of a comparison is a program of its own, since the libraries' symbols collide."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import peers
from harness import Row, interleave, one_core
from sigmote import toolchain
from sigmote.errors import SigmoteError

PROGRAMS = Path(__file__).parent / "programs"


def build(name: str, libraries: Sequence[peers.Library], label: str = "") -> Path:
    """Join programs/NAME.c, which lists its operations, to the timer."""
    sources = [PROGRAMS / "timer.c", PROGRAMS / f"{name}.c"]
    return peers.program(f"hashes_{label or name}", sources, libraries)


def message(size: int) -> bytes:
    """What the timer passes to every operation."""
    return bytes(i % 251 for i in range(size))


@dataclass(frozen=True)
class Side:
    program: Path
    operation: str
    expected: bytes
    """How the operation's output must start."""

    def nanoseconds(self, size: int) -> float:
        time, output = toolchain.run([self.program, self.operation, str(size)]).split()
        if not bytes.fromhex(output).startswith(self.expected):
            raise SigmoteError(f"{self.operation} of {self.program.name} gave a wrong result")
        return float(time)


def compare(name: str, size: int, ours: Side, others: Mapping[str, Side]) -> Row:
    """Ours beside the fastest of the others."""
    sides = {"sigmote": ours, **others}
    with one_core():
        timers = {who: partial(side.nanoseconds, size) for who, side in sides.items()}
        best = interleave(timers, rounds=60)
    fastest = min(others, key=best.__getitem__)
    details = {"bytes": size, "all": best}
    return Row(name, "ns", best["sigmote"], best[fastest], fastest, details=details)
