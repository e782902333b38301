"""What the registry held at the final block, if the node no longer has that state."""

from collections import deque
from collections.abc import Callable
from typing import Generic, TypeVar

from sigmote.ledgers.base import Block

_MAX_SIGHTINGS = 256

T = TypeVar("T")


class Sightings(Generic[T]):
    """Values read at the newest block, each of which counts once that very block is final."""

    def __init__(self, final: T) -> None:
        self.final = final
        self._waiting: deque[tuple[Block, T]] = deque()

    def ripen(self, final_height: int, is_on_chain: Callable[[Block], bool]) -> None:
        ripe = [each for each in self._waiting if each[0].number <= final_height]
        self.final = next((v for block, v in reversed(ripe) if is_on_chain(block)), self.final)
        self._waiting = deque(each for each in self._waiting if each[0].number > final_height)

    def note(self, block: Block, value: T) -> None:
        last = self._waiting[-1][1] if self._waiting else self.final
        if value != last and len(self._waiting) < _MAX_SIGHTINGS:
            self._waiting.append((block, value))
