"""For cocotb test benches: drives a unit that takes a command and packets, and gives packets."""

import random
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from cocotb.triggers import RisingEdge

from sigmote.hw import bench

PATIENCE = 20_000  # cycles without progress that count as a hang


def beats(packet: bytes, empty_tail: bool = False) -> list[int]:
    """A packet as values of `beat_t`, with noise wherever a unit must not look."""
    parts = [packet[start : start + 16] for start in range(0, len(packet), 16)]
    if not parts or (empty_tail and len(packet) % 16 == 0):
        parts.append(b"")
    *full, tail = parts
    values = [random.getrandbits(5) << 128 | int.from_bytes(part, "little") for part in full]
    data = int.from_bytes(tail + random.randbytes(16 - len(tail)), "little")
    return [*values, (32 + len(tail)) << 128 | data]


@dataclass
class Outcome:
    status: int
    packets: list[bytes]  # only those that were finished
    cycles: int  # from the command to `done_o`


class Unit:
    def __init__(self, dut: Any) -> None:
        self.dut = dut
        self.stall = 0.0  # the chance that either side holds back in a cycle
        self.empty_tails = False
        self._has_input = hasattr(dut, "in_i")

    async def start(self) -> "Unit":
        self._rest()
        self.dut.clear_i.value = 0
        await bench.start(self.dut)
        return self

    def _rest(self) -> None:
        self.dut.cmd_valid_i.value = self.dut.out_ready_i.value = 0
        if self._has_input:
            self.dut.in_valid_i.value = 0

    async def clear(self) -> None:
        self.dut.clear_i.value = 1
        await RisingEdge(self.dut.clk_i)
        self.dut.clear_i.value = 0

    async def _command(self, command: int) -> None:
        dut = self.dut
        dut.cmd_i.value, dut.cmd_valid_i.value = command, 1
        for _ in range(PATIENCE):
            await RisingEdge(dut.clk_i)
            assert not dut.done_o.value, "done_o outside a job"
            if dut.cmd_ready_o.value:
                dut.cmd_i.value, dut.cmd_valid_i.value = random.getrandbits(len(dut.cmd_i)), 0
                return
        raise AssertionError("the unit takes no command")

    async def run(
        self, command: int, packets: Iterable[bytes] = (), abandon_after: int | None = None
    ) -> Outcome:
        """One job. With `abandon_after`, leave it after that many cycles, with status -1."""
        dut, edge, stall = self.dut, RisingEdge(self.dut.clk_i), self.stall
        waiting = [beat for each in packets for beat in beats(each, self.empty_tails)][::-1]
        await self._command(command)
        outcome, partial = Outcome(-1, [], 0), b""
        offered, ready, held, deadline = False, False, None, PATIENCE
        while outcome.cycles != abandon_after:
            if self._has_input and not offered:
                offered = bool(waiting) and random.random() >= stall
                dut.in_valid_i.value = offered
                if waiting:
                    dut.in_i.value = waiting[-1] if offered else random.getrandbits(134)
            if ready != (random.random() >= stall):
                dut.out_ready_i.value = ready = not ready
            await edge
            outcome.cycles += 1
            if dut.done_o.value:
                outcome.status = int(dut.status_o.value)
                assert outcome.status or not (waiting or partial), "done_o came early"
                break
            if offered and dut.in_ready_o.value:
                waiting.pop()
                offered, deadline = False, outcome.cycles + PATIENCE
            beat = int(dut.out_o.value) if dut.out_valid_o.value else None
            assert held in (None, beat), "the output changed while it was held back"
            held = None if ready else beat
            if ready and beat is not None:
                size = beat >> 128 & 31 if beat >> 133 else 16
                partial += (beat % 2**128).to_bytes(size, "little")  # Unused bytes must be zero.
                deadline = outcome.cycles + PATIENCE
                if beat >> 133:
                    outcome.packets.append(partial)
                    partial = b""
            assert outcome.cycles < deadline, "the unit hangs"
        self._rest()
        return outcome
