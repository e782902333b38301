import random

import cocotb
from cocotb.triggers import ClockCycles
from measure import check, start

from sigmote.hw import bench, streams


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def every_length(dut):
    await start(dut)
    await check(dut, [random.randbytes(size) for size in range(131)])


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def stalls(dut):
    await start(dut)
    for stall in 0.3, 0.9:
        sizes = [0, 55, 56, 64, 128, *(random.randrange(300) for _ in range(10))]
        await check(dut, [random.randbytes(size) for size in sizes], stall)


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def reset_in_a_message(dut):
    await start(dut)
    for cycles in range(1, 160, 13):
        dut.in_i.value, dut.in_valid_i.value = random.choice(streams.beats(bytes(20))), 1
        await ClockCycles(dut.clk_i, cycles)
        dut.in_valid_i.value = 0
        await bench.reset(dut)
        await check(dut, [random.randbytes(70)])
