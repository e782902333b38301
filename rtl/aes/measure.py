"""Cycles of the AES unit, from the command to `done_o`, in the slower direction."""

import cocotb
from aes_jobs import MODES, fresh

from sigmote.hw import bench
from sigmote.hw.streams import Unit


@cocotb.test()
async def cycles(dut):
    unit = await Unit(dut).start()
    for bits in 128, 256:
        for mode in MODES:
            name = f"aes{bits}_{mode}"
            bench.record(f"{name}_160", max(await fresh(mode, bits, 160).check(unit)))
            long = max(await fresh(mode, bits, 4096).check(unit))
            bench.record(f"{name}_4096", long)
            bench.record(name, round(long / 4096, 3), "cycles_per_byte")
