"""Cycles of the generator, from the command to `done_o`, with a sample at hand in every cycle."""

import cocotb
from rng_jobs import Generator

from sigmote.hw import bench


@cocotb.test()
async def cycles(dut):
    generator = await Generator(dut).start()
    bench.record("first_32", (await generator.check(2)).cycles)
    bench.record("reseeded_32", (await generator.check(2, reseed=True)).cycles)
    bench.record("random_32", (await generator.check(2)).cycles)
    long = (await generator.check(256)).cycles
    bench.record("random_4096", long)
    bench.record("random", round(long / 4096, 3), "cycles_per_byte")
