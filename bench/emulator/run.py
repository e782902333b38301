"""What an engine that runs an image gives back, and the memory that it lays out."""

import bisect
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

from emulator.build import Image

FLASH, RAM, REGION = 0x10000, 0x20000000, 0x200000
STACK_TOP = RAM + REGION - 0x100

Cost = tuple[int, int, int]
"""An address, and the instructions and the cycles that were spent from there."""


@dataclass(frozen=True)
class Log:
    """One call's value, and its figures, which are worked out when they are asked for."""

    value: int
    costs: Callable[[], Iterable[Cost]]
    trace: Callable[[], str]


class Engine(Protocol):
    def read(self, address: int, size: int) -> bytes: ...
    def write(self, address: int, data: bytes) -> None: ...
    def execute(self, function: str, words: Sequence[int]) -> Log: ...


@dataclass(frozen=True)
class Run:
    """One call."""

    value: int
    stack: int
    """Bytes below the caller's stack pointer that were written."""
    _image: Image
    _log: Log

    @cached_property
    def _costs(self) -> list[Cost]:
        return list(self._log.costs())

    @property
    def instructions(self) -> int:
        return sum(count for _, count, _ in self._costs)

    @property
    def cycles(self) -> int | None:
        """By the models of cycles.py, on the targets that they describe."""
        return sum(count for _, _, count in self._costs) if self._image.target.timing else None

    @property
    def cost(self) -> int:
        """Cycles where there is a model, and otherwise instructions."""
        return self.cycles or self.instructions

    @property
    def trace(self) -> str:
        """A digest of the address of every instruction, load and store, in order."""
        return self._log.trace()

    def by_function(self) -> Counter[str]:
        """Where `cost` went. qemu-user gives all of it to the function that was called."""
        symbols = self._image.symbols.items()
        starts = sorted((at & ~1, name) for name, at in symbols if name[:1] not in "$.")
        spent: Counter[str] = Counter()
        for address, instructions, modelled in self._costs:
            _, name = starts[bisect.bisect(starts, address, key=lambda start: start[0]) - 1]
            spent[name] += modelled or instructions
        return spent
