"""Drives the simulated RTL through its APB port, as firmware would. See rtl/signer/harness.cpp."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Self

from sigmote.errors import SigmoteError
from sigmote.hw import simulate
from sigmote.hw.design import Design
from sigmote.hw.signer.constants import limbs
from sigmote.hw.signer.isa import Job, Status

COMMAND, STATUS, WINDOW = 0x04, 0x08, 0x80
BUSY, DONE, INTERRUPT = 1, 2, 0x100
MOST_CYCLES = 400_000


@dataclass(frozen=True)
class Answer:
    status: Status
    numbers: tuple[int, ...]
    recovery: int
    cycles: int  # from the command to the interrupt


class Host:
    def __init__(self, design: Design, seed: int = 1, trace: Path | None = None):
        probed = design.wrapped(design.top, design.folder / "probes.vlt", **design.parameters)
        program = simulate.harness(probed, design.folder / "harness.cpp", trace=trace is not None)
        self.root = Random(seed).getrandbits(256)
        command = [program, seed, *limbs(self.root), *([trace] if trace else [])]
        self._process = subprocess.Popen(
            list(map(str, command)), stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        self.cut_power()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.communicate()

    def ask(self, *words: object) -> list[str]:
        assert self._process.stdin and self._process.stdout
        print(*words, file=self._process.stdin, flush=True)
        if not (line := self._process.stdout.readline()):
            raise SigmoteError(
                "the signer's simulation stopped early; run it again with `trace=True`"
            )
        return line.split()

    @contextmanager
    def fork(self) -> Iterator[None]:
        """What happens inside is undone at the end."""
        self.ask("fork")
        try:
            yield
        finally:
            self.ask("exit")

    def read(self, address: int) -> int:
        return int(self.ask("read", address)[0])

    def wait(self, most: int = MOST_CYCLES) -> int:
        return int(self.ask("wait", most)[0])

    def cut_power(self) -> None:
        self.ask("reset")
        self.wait()

    def start(self, job: Job, *numbers: int, curve: int = 0) -> None:
        for at, word in enumerate(limb for number in numbers for limb in limbs(number)):
            self.ask("write", WINDOW + 4 * at, word)
        self.ask("write", COMMAND, job | curve << 4 | INTERRUPT)

    def finish(self) -> Answer:
        """The status is read last: a fault may show only as the result is read."""
        cycles = self.wait()
        words = [self.read(WINDOW + 4 * at) << at % 8 * 32 for at in range(24)]
        self.wait()
        status = self.read(STATUS)
        if status & (BUSY | DONE) != DONE:
            raise SigmoteError("the signer did not finish its job; run it again with `trace=True`")
        numbers = tuple(sum(words[at : at + 8]) for at in (0, 8, 16))
        return Answer(Status(status >> 4 & 7), numbers, status >> 8 & 3, cycles)

    def run(self, job: Job, *numbers: int, curve: int = 0) -> Answer:
        self.start(job, *numbers, curve=curve)
        return self.finish()
