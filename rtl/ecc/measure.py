"""`sigmote hw run ecc` and `small`: each job once, on random input, checked against OpenSSL."""

import random

import cocotb
from ecc_driver import Driver

from sigmote.hw import bench
from sigmote.hw.ecc import cases
from sigmote.hw.ecc.curves import CURVES
from sigmote.hw.ecc.isa import Job


@cocotb.test()
async def jobs(dut):
    driver = await Driver(dut).start()
    for job in Job.SIGN, Job.VERIFY, Job.PUBLIC_KEY, Job.MULTIPLY:
        for index, curve in enumerate(CURVES):
            cycles = await driver.run(cases.random_case(job, index, random))
            bench.record(f"{curve.name}_{job.name.lower()}", cycles)
            if "--trace" in cocotb.argv:  # The waveforms of every job would fill gigabytes.
                return
    bench.record("point_multiply", await driver.run(cases.random_case(Job.MULTIPLY_ANY, 0, random)))
