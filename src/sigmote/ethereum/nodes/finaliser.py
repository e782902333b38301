"""Adds empty blocks to a chain that makes none by itself, so that its transactions become final.

Devices keep their rows until then. A wait comes first, in which a test can still undo a block.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Protocol

from sigmote.chains import probe
from sigmote.errors import SigmoteError

QUIET_S = 10
LONGEST_S = 30
"""Under steady traffic, no transaction waits much longer."""
_POLL_S = 1


class Miner(Protocol):
    lag: int
    """The most blocks that can follow the final one."""

    def finalise(self, height: int, newest: int) -> None:
        """Mines until the block at `height` is final, unless now is a bad time."""


@dataclass(frozen=True)
class _Seen:
    parent: str
    height: int
    has_transactions: bool
    at: float


class Finaliser:
    def __init__(self, port: int, miner: Miner) -> None:
        self._port, self._miner = port, miner
        self._blocks: dict[str, _Seen] = {}

    def step(self, now: float) -> None:
        newest = probe.call(self._port, "eth_getBlockByNumber", "latest", False)
        height = int(newest["number"], 16)
        self._blocks = dict(self._above(self._final_height(height), newest["hash"], now))
        waiting = [block for block in self._blocks.values() if block.has_transactions]
        ripe = [block for block in waiting if now - block.at >= QUIET_S]
        if ripe and (ripe == waiting or now - ripe[-1].at >= LONGEST_S):
            self._miner.finalise(ripe[0].height, height)

    def _final_height(self, newest: int) -> int:
        try:
            final = probe.call(self._port, "eth_getBlockByNumber", "finalized", False)
        except SigmoteError:
            final = None
        return max(int(final["number"], 16) if final else 0, newest - self._miner.lag)

    def _above(self, final: int, name: str, now: float) -> Iterator[tuple[str, _Seen]]:
        """From the block called `name` down."""
        while block := self._blocks.get(name) or self._fetch(name, now):
            if block.height <= final:
                return
            yield name, block
            if block.height == final + 1:
                return
            name = block.parent

    def _fetch(self, name: str, now: float) -> _Seen | None:
        if block := probe.call(self._port, "eth_getBlockByHash", name, False):
            return _Seen(
                block["parentHash"], int(block["number"], 16), bool(block["transactions"]), now
            )
        return None


@contextmanager
def running(port: int, miner: Miner) -> Iterator[None]:
    finaliser, stop = Finaliser(port, miner), threading.Event()

    def run() -> None:
        while not stop.wait(_POLL_S):
            with suppress(OSError, SigmoteError):  # The node may be stopped and started again.
                finaliser.step(time.monotonic())

    thread = threading.Thread(target=run, name="finaliser", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
