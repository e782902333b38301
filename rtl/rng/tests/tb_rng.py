import itertools
import json
import os
import random
from pathlib import Path

import cocotb
from cocotb.triggers import RisingEdge
from rng_jobs import BAD_LENGTH, OK, RESEED, START_UP, STARVED, UNHEALTHY, Generator, biased

from sigmote.hw import bench


async def restart(generator, source, reset=False):
    """Begin again, with the first sample of `source` as the first that the unit sees."""
    await (bench.reset(generator.dut) if reset else generator.unit.clear())
    await RisingEdge(generator.dut.clk_i)
    generator.change(itertools.chain(source, biased()))
    generator.forget()


@cocotb.test()
async def requests_and_reseeds(dut):
    generator = await Generator(dut).start()
    for round in range(14):
        generator.unit.stall, generator.gaps = random.choice([0, 0.95]), random.choice([0, 0.5])
        await generator.check(random.randint(1, 5), reseed=round in (0, 3))
    for beats in 0, 4097, 8191:
        outcome = await generator.unit.run(beats)
        assert (outcome.status, outcome.packets) == (BAD_LENGTH, [])
    await generator.check(1)


async def verdict(generator, samples):
    await restart(generator, samples)
    outcome = await generator.unit.run(1)
    assert bool(outcome.packets) == (outcome.status == OK) != bool(generator.dut.alarm_o.value)
    return outcome.status


def varied(count):
    return [index % 100 for index in range(count)]


@cocotb.test()
async def health_tests_fail_at_their_cutoffs(dut):
    generator = await Generator(dut).start()
    repeats, share = int(dut.RepetitionCutoff.value), int(dut.ProportionCutoff.value)
    assert await verdict(generator, varied(9) + [200] * (repeats - 1) + [1]) == OK
    assert await verdict(generator, varied(9) + [200] * repeats) == UNHEALTHY
    # Up to the last sample of the seed.
    assert await verdict(generator, varied(START_UP + 384 - repeats) + [200] * repeats) == UNHEALTHY
    assert await verdict(generator, varied(512) + [200, 1] * (share - 1) + varied(200)) == OK
    assert await verdict(generator, varied(512) + [200, 1] * share) == UNHEALTHY
    for _ in range(2):  # The alarm stays, though the source has recovered.
        outcome = await generator.unit.run(RESEED + 1)
        assert (outcome.status, outcome.packets) == (UNHEALTHY, [])
    await restart(generator, [])
    await generator.check(1)


@cocotb.test()
async def a_silent_source(dut):
    generator = await Generator(dut).start()
    await generator.check(1)
    generator.change(iter(range(40)))
    outcome = await generator.unit.run(RESEED + 1)
    assert (outcome.status, outcome.packets) == (STARVED, [])
    generator.change(biased())
    generator.forget()
    generator.used = 0  # The start-up test has passed already.
    await generator.check(2)


@cocotb.test()
async def interrupted(dut):
    generator = await Generator(dut).start()
    for round, cycles in enumerate([30, 40, 300, 90]):
        await generator.unit.run(RESEED * (round > 1) + 9, abandon_after=cycles)
        await restart(generator, [], reset=round % 2)
        await generator.check(2)


@cocotb.test(skip="VECTORS" not in os.environ)
async def vectors(dut):
    generator = await Generator(dut).start()
    for seeds, reseeds, expected in json.loads(Path(os.environ["VECTORS"]).read_text()):
        await restart(generator, varied(START_UP) + list(bytes.fromhex(seeds)))
        for reseed in reseeds:
            outcome = await generator.check(len(expected) // 32, reseed)
        assert outcome.packets[0].hex() == expected
