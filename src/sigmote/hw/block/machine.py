"""A simulated block machine in a process of its own. Its key caches last from call to call."""

import struct
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

from sigmote.errors import InputError, SigmoteError
from sigmote.hw import simulate
from sigmote.hw.block.packets import BEAT, Verdict
from sigmote.hw.design import Design

CLOCK_HZ = 88_000_000  # The machine with one engine, routed for an XC7A200T
MAX_ENGINES = 32
MAX_KEYS = 256


class Machine:
    def __init__(self, design: Design, trace: Path | None = None) -> None:
        if not 1 <= design.parameters.get("Engines", 1) <= MAX_ENGINES:
            raise InputError(f"choose from 1 to {MAX_ENGINES} engines")
        keys = design.parameters.get("Keys", 16)
        if keys and (not 8 <= keys <= MAX_KEYS or keys & keys - 1):
            raise InputError(f"choose a power of two from 8 to {MAX_KEYS} for Keys, or 0")
        program = simulate.harness(design, design.folder / "harness.cpp", trace=trace is not None)
        self._process = subprocess.Popen(
            [program, *([trace] if trace else [])], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self.cycles = 0
        """Of all runs so far, each from its first beat to its last result."""

    def run(self, packets: Sequence[bytes]) -> list[Verdict]:
        if not all(packet and len(packet) % BEAT == 0 for packet in packets):
            raise InputError(f"a packet is one or more beats of {BEAT} bytes")
        requests, replies = self._process.stdin, self._process.stdout
        assert requests and replies
        with suppress(BrokenPipeError):
            for packet in [*packets, b""]:
                requests.write(struct.pack("<I", len(packet) // BEAT) + packet)
            requests.flush()
        size = 8 * len(packets)
        reply = replies.read(size + 8)
        if len(reply) != size + 8:
            raise SigmoteError("the simulated block machine stopped before its last result")
        self.cycles += int.from_bytes(reply[size:], "little")
        return [Verdict.unpack(reply[at : at + 8]) for at in range(0, size, 8)]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: object, *_: object) -> None:
        if error:
            self._process.kill()
        self._process.communicate()
