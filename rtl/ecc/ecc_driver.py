"""Gives jobs to `ecc` or `ecc_small` under cocotb. It sleeps while the engine works."""

import random

from cocotb.triggers import FallingEdge, RisingEdge, Timer, with_timeout

from sigmote.hw import bench

MOST_CYCLES = 600_000


class Driver:
    def __init__(self, dut):
        self.dut = dut
        self.width = len(dut.in_data_i)
        self.stalls = 0.0  # the chance of a pause before each beat

    async def start(self):
        self.release()
        await bench.start(self.dut)
        return self

    def release(self):
        dut = self.dut
        for port in dut.in_valid_i, dut.out_ready_i, dut.in_op_i, dut.in_curve_i, dut.in_data_i:
            port.value = 0

    def beats(self, words):
        shifts = range(256 - self.width, -1, -self.width)
        return [word >> shift & (1 << self.width) - 1 for word in words for shift in shifts]

    async def high(self, signal):
        """Returns at a falling edge of the clock, with `signal` high."""
        await FallingEdge(self.dut.clk_i)
        while not signal.value:
            await with_timeout(RisingEdge(signal), MOST_CYCLES * bench.PERIOD_NS, "ns")
            await FallingEdge(self.dut.clk_i)

    async def pause(self):
        if random.random() < self.stalls:
            await Timer(random.choice([1, 2, 3, 40]) * bench.PERIOD_NS + 1, "ns")

    async def send(self, case, count=None):
        """Returns the cycle of the first beat. Only that one carries the right job and curve."""
        dut, began = self.dut, None
        for beat in self.beats(case.words)[:count]:
            await self.pause()
            await self.high(dut.in_ready_o)
            dut.in_op_i.value = case.job if began is None else random.getrandbits(3)
            dut.in_curve_i.value = case.curve if began is None else random.getrandbits(1)
            dut.in_data_i.value, dut.in_valid_i.value = beat, 1
            await RisingEdge(dut.clk_i)
            began = bench.cycle() if began is None else began
            self.release()
        return began

    def shown(self):
        dut = self.dut
        ports = dut.out_data_o, dut.out_last_o, dut.out_status_o, dut.out_recovery_o
        return tuple(int(port.value) for port in ports)

    async def run(self, case):
        """Checks the answer, and returns the cycles from the first beat in to the last beat out."""
        dut = self.dut
        began = await self.send(case)
        beats = self.beats(case.answer)
        for count, beat in enumerate(beats, 1):
            expected = beat, count == len(beats), case.status, case.recovery
            await self.high(dut.out_valid_o)
            assert self.shown() == expected, case
            if self.stalls:
                await self.pause()
                await FallingEdge(dut.clk_i)
                assert dut.out_valid_o.value and self.shown() == expected, case
            dut.out_ready_i.value = 1
            await RisingEdge(dut.clk_i)
            dut.out_ready_i.value = 0
        return bench.cycle() - began
