import json
import os
import random
from dataclasses import replace
from pathlib import Path
from random import randbytes

import cocotb
from aes_jobs import BAD_LENGTH, BAD_MODE, BAD_TAG, MODES, TAGGED, Job, fresh
from cocotb.triggers import ClockCycles
from Crypto.Cipher import AES

from sigmote.hw import bench
from sigmote.hw.streams import Unit

WIPED = "in_q", "iv_q", "mac_q", "mask_q", "after_q", "auth_q", "result", "hash", "out_o"
TAG_SIZES = {"cmac": range(4, 17), "ccm": range(4, 17, 2), "gcm": (4, 8, *range(12, 17))}


def any_job(mode=None):
    mode = mode or random.choice(MODES)
    size = random.choice([random.randrange(70), 16 * random.randrange(5)])
    if mode in ("ecb", "cbc", "xts"):
        size += 16 - (0 if mode == "xts" else size % 16)
    job = fresh(mode, random.choice([128, 256]), size)
    if mode in TAGGED:
        job.tag_bytes = random.choice(TAG_SIZES[mode])
    if mode in ("ccm", "gcm"):
        job.aad = randbytes(random.choice([0, random.randrange(50)]))
        sizes = range(7, 14) if mode == "ccm" else (1, 12, 12, 16, 28, random.randint(1, 50))
        job.iv = randbytes(random.choice(sizes))
    return job


@cocotb.test()
async def random_jobs(dut):
    unit = await Unit(dut).start()
    for _ in range(int(os.environ.get("CASES", 100))):
        unit.stall = random.choice([0, 0, 0.5, 0.95])
        await any_job().check(unit)


@cocotb.test()
async def every_length_of_a_last_block(dut):
    unit = await Unit(dut).start()
    for size in range(18):
        await fresh("xts", 128, 16 + size).check(unit)
        await fresh("cmac", 128, size).check(unit)
        await fresh("ccm", 128, size, aad=randbytes(size)).check(unit)


@cocotb.test()
async def counters_carry(dut):
    unit = await Unit(dut).start()
    for ones in 4, 8, 12, 16:
        await fresh("ctr", 128, 48, iv=randbytes(16 - ones) + b"\xff" * ones).check(unit)
    # GCM's counter wraps at 32 bits. Find the 16-byte IV whose hash is a counter about to.
    job = fresh("gcm", 128, 48)
    h = int.from_bytes(AES.new(job.key, AES.MODE_ECB).encrypt(bytes(16)), "big")
    inverse = 1 << 127
    for _ in range(127):
        h = gcm_product(h, h)
        inverse = gcm_product(inverse, h)
    counter = random.getrandbits(96) << 32 | 0xFFFFFFFE
    iv = gcm_product(gcm_product(counter, inverse) ^ 128, inverse)
    await replace(job, iv=iv.to_bytes(16, "big")).check(unit)


def gcm_product(x, y):
    product = 0
    for bit in reversed(range(128)):
        product ^= y * (x >> bit & 1)
        y = y >> 1 ^ (0xE1 << 120) * (y & 1)
    return product


@cocotb.test()
async def ccm_with_a_long_prefix(dut):
    """From 65,280 bytes on, the length of the associated data takes six bytes."""
    unit = await Unit(dut).start()
    for size in (0xFEFF, 0xFF00, 0xFF0A, 0xFF0B)[0 if "CASES" in os.environ else 3 :]:
        job = fresh("ccm", 128, 5, aad=randbytes(size))
        assert (await job.encrypt(unit)).packets == job.sealed()


@cocotb.test()
async def a_forgery_fails_and_no_tag_leaves(dut):
    unit = await Unit(dut).start()
    for mode in TAGGED * 8:
        job = any_job(mode)
        sealed = job.sealed()
        part = random.choice([index for index, each in enumerate(sealed) if each])
        flip = int.from_bytes(sealed[part], "big") ^ 1 << random.randrange(8 * len(sealed[part]))
        sealed[part] = flip.to_bytes(len(sealed[part]), "big")
        outcome = await job.decrypt(unit, sealed)
        assert outcome.status == BAD_TAG
        assert [len(each) for each in outcome.packets] == [len(each) for each in sealed[:-1]]
    for mode in TAGGED:
        job = fresh(mode, 128, 20)
        *text, tag = job.sealed()
        for wrong in b"", tag[:-1], tag + b"\0":
            assert (await job.decrypt(unit, [*text, wrong])).status == BAD_LENGTH


@cocotb.test()
async def refusals(dut):
    unit = await Unit(dut).start()
    assert (await unit.run(7, [bytes(16)])).status == BAD_MODE
    wrong = [fresh(mode, 128, size) for mode in ("ecb", "cbc") for size in (0, 15, 17)]
    wrong += [fresh("xts", 128, size) for size in (0, 15)]
    wrong += [
        fresh(mode, 128, 16, key=bytes(n)) for mode in ("ecb", "xts") for n in (0, 15, 24, 48)
    ]
    wrong += [fresh(mode, 128, 16, iv=bytes(n)) for mode in ("ctr", "xts") for n in (0, 15, 17)]
    wrong += [fresh("ccm", 128, 16, iv=bytes(size)) for size in (0, 6, 14, 23)]
    wrong += [fresh("gcm", 128, 16, iv=b""), fresh("ccm", 128, 1 << 16, iv=bytes(13))]
    for mode, good in TAG_SIZES.items():
        wrong += [fresh(mode, 128, 16, tag_bytes=size) for size in range(32) if size not in good]
    for job in wrong:
        outcome = await job.encrypt(unit)
        assert (outcome.status, outcome.packets) == (BAD_LENGTH, []), job
    job = fresh("ccm", 128, 20, aad=b"header")
    for other in replace(job, aad=b"head"), replace(job, aad=b""), replace(job, plain=bytes(21)):
        for told, given in (job, other), (other, job):
            outcome = await unit.run(told.command(), given.packets(given.plain))
            assert (outcome.status, outcome.packets) == (BAD_LENGTH, [])
    unit.empty_tails = True
    assert (await fresh("ctr", 128, 16).encrypt(unit)).status == BAD_LENGTH
    unit.empty_tails = False
    await job.check(unit)


@cocotb.test()
async def interrupted(dut):
    unit = await Unit(dut).start()
    for round in range(40):
        job = any_job()
        await unit.run(job.command(), job.packets(job.plain), random.randrange(100))
        await (bench.reset(dut) if round % 2 else unit.clear())
        job = any_job()
        assert (await job.encrypt(unit)).packets == job.sealed()


@cocotb.test()
async def nothing_stays_after_a_job(dut):
    unit = await Unit(dut).start()
    for mode in MODES:
        await any_job(mode).check(unit)
        await ClockCycles(dut.clk_i, 20)
        assert dut.idle_o.value
        for name in WIPED:
            assert int(dut[name].value) == 0, name


@cocotb.test(skip="VECTORS" not in os.environ)
async def vectors(dut):
    unit = await Unit(dut).start()
    for case in json.loads(Path(os.environ["VECTORS"]).read_text()):
        sealed = [bytes.fromhex(each) for each in case["sealed"]]
        fields = {name: bytes.fromhex(case.get(name, "")) for name in ("key", "plain", "iv", "aad")}
        job = Job(case["mode"], tag_bytes=len(sealed[-1]) * (case["mode"] in TAGGED), **fields)
        if case.get("forged"):
            assert (await job.decrypt(unit, sealed)).status == BAD_TAG, case
        else:
            await job.check(unit, sealed)
