"""A tile that lacks some units says so, and runs the rest."""

import os

import cocotb
import tile_jobs as jobs
import tile_names as names
from tile_host import Host, Job
from tile_names import Code, Curve, Hash, Mode, Op


@cocotb.test()
async def only_absent_units_are_refused(dut):
    host = await Host(dut).start()
    features = await host.read(names.FEATURES)
    assert features == int(os.environ["FEATURES"])
    queues = (features & names.FEATURES_QUEUES_MASK) >> names.FEATURES_QUEUES_SHIFT
    queue = await host.queue(queues - 1)
    for unit, job in (
        (names.FEATURES_HASH, jobs.hashing(Hash.SHA256, b"abc")),
        (names.FEATURES_AES, jobs.cipher(Mode.ECB, bytes(16), bytes(16))),
        (names.FEATURES_RNG, Job(Op.RANDOM, gives=16)),
        (names.FEATURES_ECC, jobs.deriving(Curve.P256, b"\1" * 32)),
    ):
        outcome = await queue.run(job)
        assert outcome.code == (Code.OK if features & unit else Code.UNSUPPORTED)
        assert any(outcome.data + outcome.result) == bool(features & unit)
    slots = (features & names.FEATURES_SLOTS_MASK) >> names.FEATURES_SLOTS_SHIFT
    await queue.succeed(jobs.loading(slots - 1, Op.AES, Mode.ECB, bytes(16)))
    assert (await queue.run(jobs.erasing(slots))).code == Code.BAD_DESCRIPTOR
