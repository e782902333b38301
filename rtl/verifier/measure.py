"""Cycles from a job's first word to its result. A stream's figure includes filling and draining."""

import random

import cocotb
import driver

from sigmote.hw import bench
from sigmote.hw.ecc.curves import CURVES
from sigmote.hw.verifier.jobs import ORDER, Job, Op, Signer

STREAM = 128
STREAM_KEYS = 2


@cocotb.test()
async def measure(dut):
    source = random.Random(random.getrandbits(64))

    async def time(name, jobs):
        times = await driver.run(dut, jobs)
        bench.record(name, -(-times[-1] // len(jobs)))

    def signed(signers, op):
        return [signer.sign(source.getrandbits(256), op) for signer in signers]

    await driver.start(dut)
    await time("p256_verify", signed([Signer(source)], Op.GENERIC))
    if "--trace" in cocotb.argv:  # The waveforms of a stream would fill gigabytes.
        return
    await time("p256_verify_stream", signed([Signer(source) for _ in range(STREAM)], Op.GENERIC))
    if not int(dut.Keys.value):  # Without a key cache, every key is fresh.
        return
    known = [Signer(source) for _ in range(STREAM_KEYS)]
    await time("p256_precompute", signed(known[:1], Op.PRECOMPUTE))
    await driver.run(dut, signed(known[1:], Op.PRECOMPUTE))
    await time("p256_known", signed(known[:1], Op.KNOWN))
    await time("p256_known_stream", signed(source.choices(known, k=STREAM), Op.KNOWN))
    # With the generator as the key and r as the digest, the first addition meets equal points.
    r, s = (source.randrange(1, ORDER) for _ in range(2))
    await time("p256_exceptional", [Job(*CURVES[1].g, r, s, digest=r)])
