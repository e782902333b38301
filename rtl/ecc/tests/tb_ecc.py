"""The jobs in the file ECC_JOBS, on `ecc` or `ecc_small`."""

import json
import os
import random
from pathlib import Path

import cocotb
from cocotb.triggers import Timer
from ecc_driver import Driver

from sigmote.hw import bench
from sigmote.hw.ecc.cases import Case
from sigmote.hw.ecc.isa import Job

JOBS = [Case(*each) for each in json.loads(Path(os.environ["ECC_JOBS"]).read_text())]


@cocotb.test()
async def steady(dut):
    """Records each job's time, which must not depend on its input, good or bad."""
    driver, times = await Driver(dut).start(), {}
    for case in JOBS:
        cycles = await driver.run(case)
        assert (
            times.setdefault((case.job, case.job == Job.MULTIPLY and case.curve), cycles) == cycles
        ), case
    for (job, _), cycles in times.items():
        bench.record(str(job), cycles)


@cocotb.test()
async def back_pressure(dut):
    driver = await Driver(dut).start()
    driver.stalls = 0.5
    for case in JOBS:
        await driver.run(case)


@cocotb.test()
async def resets(dut):
    """Each job is cut short, in turn while it is read, while it runs and while its answer waits."""
    driver = await Driver(dut).start()
    for count, case in enumerate(JOBS):
        victim = random.choice(JOBS)
        beats = len(driver.beats(victim.words))
        await driver.send(victim, random.randint(1, beats) if count % 3 == 0 else None)
        if count % 3 == 1:
            await Timer(random.randrange(1, 2 ** random.randint(4, 12)) * bench.PERIOD_NS, "ns")
        elif count % 3 == 2:
            await driver.high(dut.out_valid_o)
        await bench.reset(dut)
        assert not dut.out_valid_o.value and not dut.idle_o.value and dut.out_data_o.value == 0
        began = bench.cycle()
        await driver.high(dut.idle_o)
        assert bench.cycle() - began < 100
        await driver.run(case)
