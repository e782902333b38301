"""Cycles of the hash unit, from the command to `done_o`."""

from random import randbytes

import cocotb
from hash_jobs import check, present

from sigmote.hw import bench
from sigmote.hw.streams import Unit


@cocotb.test()
async def cycles(dut):
    unit = await Unit(dut).start()
    for name in present(dut):
        bench.record(f"{name}_32", await check(unit, name, randbytes(32)))
        long = await check(unit, name, randbytes(4096))
        bench.record(f"{name}_4096", long)
        bench.record(name, round(long / 4096, 3), "cycles_per_byte")
    for size in 32, 97:  # the sizes in RFC 6979
        cycles = await check(unit, "sha256", randbytes(size), randbytes(32))
        bench.record(f"hmac_sha256_{size}", cycles)
