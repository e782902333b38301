"""`sigmote hw run tile`: jobs by DMA, from the start of the doorbell write to the interrupt.

`cycles` is for each byte of 4 KiB, or for a whole signature; `job_cycles` is for a whole job.
"""

import random
from typing import Any

import cocotb
import tile_jobs as jobs
import tile_names as names
from cocotb.triggers import RisingEdge, with_timeout
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from tile_host import PATIENCE_NS, Host, Job, Outcome, Queue
from tile_names import Code, Curve, Flag, Hash, Mode, Op

from sigmote.hw import bench

SIZE = 4096
TRANSACTION = 200


async def timed(queue: Queue, job: Job) -> tuple[Outcome, int]:
    job.flags |= Flag.INTERRUPT
    placed = queue.place(job)
    await queue.host.cycles(64)  # Until the last job has been wiped away
    start = bench.cycle()
    await queue.ring_bell()
    await with_timeout(RisingEdge(queue.host.dut.irq_o), PATIENCE_NS, "ns")
    cycles = bench.cycle() - start
    await queue.host.write(names.IRQ_STATUS, 1)
    outcome = await queue.outcome(placed)
    assert outcome.code == Code.OK, outcome.code
    return outcome, cycles


async def encrypting(queue: Queue, bits: int, data: bytes) -> int:
    key, iv = random.randbytes(bits // 8), random.randbytes(12)
    outcome, cycles = await timed(queue, jobs.cipher(Mode.GCM, key, data, iv=iv, answers=16))
    assert outcome.data + outcome.result == AESGCM(key).encrypt(iv, data, None)
    return cycles


def record_rate(name: str, cycles: int) -> None:
    bench.record(name, round(cycles / SIZE, 4))
    bench.record(name, cycles, section="job_cycles")


@cocotb.test()
async def whole_jobs(dut: Any) -> None:
    host = await Host(dut).start(stalls=False)
    host.tidy = True
    queue = await host.queue()
    await host.write(names.IRQ_ENABLE, 1)
    features = await host.read(names.FEATURES)
    data = random.randbytes(SIZE)

    if features & names.FEATURES_HASH:
        for algorithm in Hash.SHA256, Hash.SHA512, Hash.KECCAK256:
            outcome, cycles = await timed(queue, jobs.hashing(algorithm, data))
            assert outcome.result == jobs.digest(algorithm, data)
            record_rate(algorithm.name.lower(), cycles)
        outcome, cycles = await timed(queue, jobs.hashing(Hash.SHA256, data[:128]))
        assert outcome.result == jobs.digest(Hash.SHA256, data[:128])
        bench.record("sha256_128", cycles, section="job_cycles")

    if features & names.FEATURES_AES:
        for bits in 128, 256:
            record_rate(f"aes{bits}_gcm", await encrypting(queue, bits, data))
        cycles = await encrypting(queue, 128, data[:160])
        bench.record("aes128_gcm_160", cycles, section="job_cycles")

    if features & names.FEATURES_HASH and features & names.FEATURES_ECC:
        for name, curve, algorithm in (
            ("sign_transaction", Curve.SECP256K1, Hash.KECCAK256),
            ("sign_p256", Curve.P256, Hash.SHA256),
        ):
            secret, message = random.randbytes(31).rjust(32, b"\1"), data[:TRANSACTION]
            await queue.succeed(jobs.loading(0, Op.SIGN, curve, secret))
            outcome, cycles = await timed(queue, jobs.signing(curve, 0, message, algorithm))
            expected = jobs.signature(curve, secret, jobs.digest(algorithm, message))
            assert outcome.result[:64] == expected
            bench.record(name, cycles)
            await queue.succeed(jobs.erasing(0))

    if features & names.FEATURES_HASH:
        queue = await host.queue(pio=True)
        start = bench.cycle()
        outcome = await queue.succeed(jobs.hashing(Hash.SHA256, data))
        assert outcome.result == jobs.digest(Hash.SHA256, data)
        record_rate("sha256_pio", bench.cycle() - start)
