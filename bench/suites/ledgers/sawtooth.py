"""A signed IntKey batch of one transaction, from nothing to the body of its request."""

import subprocess
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

import peers
from harness import Row, interleave, one_core
from sigmote.errors import SigmoteError
from sigmote.sawtooth import official

HERE = Path(__file__).parent
BATCHES_A_ROUND = 100


class _Side:
    def __init__(self, command: Sequence[str | Path], stack: ExitStack) -> None:
        pipe = subprocess.PIPE
        self._child = stack.enter_context(
            subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True)
        )
        self.batch = ""

    def __call__(self) -> float:
        assert self._child.stdin and self._child.stdout
        print(BATCHES_A_ROUND, file=self._child.stdin, flush=True)
        nanoseconds, self.batch = self._child.stdout.readline().split()
        return int(nanoseconds) / BATCHES_A_ROUND / 1000


def rows() -> list[Row]:
    official.install()
    ours = peers.program("sawtooth_batch", [HERE / "sawtooth_ours.c"], [peers.sdk()])
    peer: list[str | Path] = [sys.executable, HERE / "sawtooth_peer" / "main.py"]
    with ExitStack() as stack, one_core():
        sides = {"ours": _Side([ours], stack)}
        sides |= {mode: _Side([*peer, mode], stack) for mode in ("upb", "python")}
        best = interleave(sides, rounds=60)
    if len({side.batch for side in sides.values()}) != 1:
        raise SigmoteError("the sides made different batches, so their times do not compare")
    name = f"sawtooth-sdk {official.VERSION}"
    return [
        Row("sawtooth_batch", "us", best["ours"], best["upb"], f"{name}, native protobuf"),
        Row("sawtooth_batch_as_shipped", "us", best["ours"], best["python"], f"{name}, as shipped"),
    ]
