import os
import random
from dataclasses import replace
from pathlib import Path

import cocotb
import driver

from sigmote.hw import bench
from sigmote.hw.verifier.jobs import Op, Signer, Status
from support import verifier_cases as cases

GAPS = (0, 0, 0, 1, 5, 300)
STALLS = (0, 0, 1, 3, 0, 2000, 0)
FAST = {Op.GENERIC: 30_000, Op.KNOWN: 4_500}
SHARE = int(os.environ.get("SHARE", "1"))  # take one in so many of the larger sets


def with_tables(jobs):
    """Each job of the known-key mode follows an order for its key's table."""
    last = None
    for job in jobs:
        if job.op == Op.KNOWN and (job.x, job.y) != last:
            last = job.x, job.y
            yield job.under(Op.PRECOMPUTE)
        yield job


def signer():
    return Signer(random.Random(random.getrandbits(64)))


async def takes_the_table(dut, key):
    [cycles] = await driver.run(dut, [key.sign(random.getrandbits(256), Op.KNOWN)])
    return cycles <= FAST[Op.KNOWN]


@cocotb.test()
async def seeded(dut):
    await driver.start(dut)
    jobs = list(cases.seeded(random.getrandbits(64), int(os.environ["CASES"])))
    assert {Status.OK, Status.BAD_SIGNATURE, Status.BAD_KEY} <= {min(x.right()) for x in jobs}
    await driver.run(dut, jobs, GAPS, STALLS)


@cocotb.test()
async def nist(dut):
    await driver.start(dut)
    vectors = list(cases.nist(Path(os.environ["VECTORS"])))
    assert len(vectors) > 150
    for job, valid in vectors:
        assert (job.right() == {Status.OK}) == valid
    jobs = [job for job, _ in vectors]
    known = [job.under(Op.KNOWN) for job in jobs if job.op == Op.GENERIC]
    await driver.run(dut, [*jobs, *with_tables(known[:: SHARE**2])])


@cocotb.test()
async def equal_and_opposite_points(dut):
    await driver.start(dut)
    for op in FAST:
        jobs = [job for _, job in cases.exceptional(op)]
        assert sum(job.right() == {Status.OK} for job in jobs) == len(jobs) - 1  # one is infinity
        await driver.run(dut, [job.under(Op.PRECOMPUTE) for job in jobs if op == Op.KNOWN])
        [cycles] = await driver.run(dut, jobs[:1])
        assert cycles > FAST[op], "the complete formulas were not needed"
        await driver.run(dut, jobs[1:])


@cocotb.test()
async def edges(dut):
    await driver.start(dut)
    for op in FAST:
        await driver.run(dut, list(with_tables(job for _, job, _ in cases.edges(op))), GAPS)


@cocotb.test()
async def a_reader_that_stalls_stops_the_input_and_loses_nothing(dut):
    await driver.start(dut)
    good = signer().sign(1)
    jobs = [
        good,
        *(random.choice([replace(good, r=0), replace(good, x=cases.P)]) for _ in range(80)),
    ]
    running = cocotb.start_soon(driver.run(dut, jobs, stalls=(15_000, *[0, 2] * 40)))
    await driver.pause(dut, FAST[Op.GENERIC])
    assert dut.out_valid_o.value and dut.in_valid_i.value and not dut.in_ready_o.value
    await running


@cocotb.test()
async def a_key_earns_a_table_and_keeps_it_through_a_flood(dut):
    await driver.start(dut)
    busy = signer()
    await driver.run(dut, [busy.sign(digest, Op.KNOWN) for digest in range(2)])
    await driver.pause(dut, 3000)
    assert await takes_the_table(dut, busy)
    for _ in range(3):
        await driver.run(dut, [signer().sign(1, Op.KNOWN) for _ in range(12)])
        assert await takes_the_table(dut, busy)
    await driver.run(dut, [signer().sign(1, Op.KNOWN) for _ in range(32)])
    assert not await takes_the_table(dut, busy), "an idle key is never replaced"


@cocotb.test()
async def a_key_off_the_curve_never_gets_a_table(dut):
    await driver.start(dut)
    good = signer().sign(1, Op.KNOWN)
    bad = replace(good, y=good.y ^ 2)
    await driver.run(dut, [bad.under(Op.PRECOMPUTE), *[bad] * 5, good, bad.under(Op.PRECOMPUTE)])


@cocotb.test()
async def reset_in_mid_operation(dut):
    await driver.start(dut)
    key = signer()
    jobs = [key.sign(1), *(key.sign(digest, Op.KNOWN) for digest in range(11))]
    for cycles in 3, 7, 300, 690, random.randrange(1500, 9000), random.randrange(1500, 9000):
        sender = cocotb.start_soon(driver.send(dut, jobs))
        await driver.pause(dut, cycles)
        sender.cancel()
        dut.in_valid_i.value = 0
        await bench.reset(dut)
        assert dut.in_ready_o.value and not dut.out_valid_o.value
        if cycles < 1500:
            await driver.run(dut, [replace(jobs[0], s=0)])
    # The half-built table must be forgotten.
    await driver.run(dut, [*jobs[:3], replace(jobs[3], digest=9)])
    await driver.pause(dut, 3000)
    assert not dut.out_valid_o.value
    assert await takes_the_table(dut, key)


@cocotb.test()
async def ring_exceptions_edges_and_reset(dut):
    """For Keys = 0, where a known key is a fresh one and an order for a table checks the key."""
    await driver.start(dut)
    good = signer().sign(1, Op.KNOWN)
    bad = replace(good, y=good.y ^ 2)
    for cycles in 3, 690, random.randrange(1500, 5000):
        sender = cocotb.start_soon(driver.send(dut, [good] * 9))
        await driver.pause(dut, cycles)
        sender.cancel()
        dut.in_valid_i.value = 0
        await bench.reset(dut)
        assert dut.in_ready_o.value and not dut.out_valid_o.value
    jobs = [job for _, job in cases.exceptional(Op.GENERIC)]
    jobs += [job for _, job, _ in cases.edges(Op.GENERIC)]
    await driver.run(dut, [*with_tables([good, bad]), *jobs], GAPS, STALLS)
