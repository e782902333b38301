"""Whatever goes wrong, a job ends with a status, and the next one works."""

import os
import random
import struct

import cocotb
import tile_jobs as jobs
import tile_names as names
from cocotbext.axi import AxiProt, AxiResp
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from tile_host import ORDER, RAM, Host, Job
from tile_names import Code, Curve, Flag, Hash, Mode, Op

from sigmote.hw import bench

noise = random.randbytes
K1 = Curve.SECP256K1
STRIDE = int(os.environ.get("STRIDE", 17))  # Cycles between the moments at which a job is stopped


async def still_works(queue):
    key, iv, data = noise(16), noise(12), noise(40)
    outcome = await queue.succeed(jobs.cipher(Mode.GCM, key, data, iv=iv, answers=16))
    assert outcome.data + outcome.result == AESGCM(key).encrypt(iv, data, None)
    outcome = await queue.succeed(jobs.hashing(Hash.SHA256, data))
    assert outcome.result == jobs.digest(Hash.SHA256, data)


def changed(job, **fields):
    job.fields |= fields
    return job


def bad_descriptors():
    key, block = noise(16), noise(16)
    yield from (Job(op) for op in (0, 14, 0x11, 255))
    yield from (Job(Op.HASH, algorithm) for algorithm in (0, 10, 0x12))
    for field in {"size": 1 << 24}, {"reserved": 1}, {"aad_size": 1}, {"flags": 0x8000}:
        yield Job(Op.HASH, Hash.SHA256, fields=field)
    yield Job(Op.HMAC, Hash.SHA256, Flag.DECRYPT)
    yield jobs.hashing(Hash.SHA256, noise(65), save=True)
    yield jobs.cipher(8, key, block)
    yield from (jobs.cipher(Mode.ECB, noise(size), block) for size in (0, 24, 64))
    yield from (jobs.cipher(Mode.ECB, key, noise(size)) for size in (0, 15, 40))
    yield jobs.cipher(Mode.CBC, key, block, iv=noise(15))
    yield jobs.cipher(Mode.XTS, noise(32), noise(15), iv=block)
    yield jobs.cipher(Mode.GCM, key, block, answers=16)
    yield jobs.cipher(Mode.CCM, key, block, iv=noise(14), answers=16)
    yield from (jobs.cipher(Mode.GCM, key, block, iv=block, answers=n) for n in (0, 5, 17, 48))
    yield from (Job(Op.RANDOM, fields={"size": size}) for size in (0, 65537))
    yield jobs.signing(K1, noise(32), noise(31))
    yield jobs.signing(K1, noise(32), block, Hash.SHA512)
    yield jobs.signing(Curve.CUSTOM, noise(32), noise(32))
    yield jobs.multiplying(K1, noise(32), noise(160))
    yield jobs.loading(0, Op.HASH, Hash.SHA256, key)
    yield jobs.loading(0, Op.HMAC, Hash.SHA256, noise(65))
    yield jobs.generating(0, Op.HMAC, Hash.SHA256, 20)
    yield jobs.unwrapping(0, noise(111))


@cocotb.test()
@cocotb.parametrize(pio=[False, True])
async def a_bad_descriptor(dut, pio):
    queue = await (await Host(dut).start()).queue(pio=pio)
    for job in list(bad_descriptors())[:: 3 if pio else 1]:
        assert (await queue.run(job)).code == Code.BAD_DESCRIPTOR, job
    await still_works(queue)


@cocotb.test()
async def a_bad_list(dut):
    host = await Host(dut).start()
    queue = await host.queue()
    table = host.memory.reserve(32, 8).start
    host.memory.writable.update(range(table + 16, table + 32))
    for name, flag in ("source", Flag.SOURCE_LIST), ("destination", Flag.DESTINATION_LIST):
        for offset, size in (4, 16), (0, 0), (0, 1 << 24):
            host.memory.put(table, struct.pack("<4I", table + 16, 16, table + 16, size))
            job = jobs.cipher(Mode.ECB, noise(16), noise(32), flags=flag)
            outcome = await queue.run(changed(job, **{name: table + offset}))
            assert outcome.code == Code.BAD_DESCRIPTOR
    await still_works(queue)


@cocotb.test()
async def descriptors_of_noise(dut):
    """One field of a sound job at a time, as a stray write would leave it."""
    host = await Host(dut).start()
    queue = await host.queue()
    host.memory.writable = Everywhere()
    host.memory.gap = 256  # An input that has grown must not run into the next.
    codes = set()
    for _ in range(60):
        job = random.choice(
            [
                jobs.hashing(Hash.SHA256, noise(64), noise(9)),
                jobs.cipher(Mode.GCM, noise(16), noise(32), iv=noise(16), answers=16),
                jobs.loading(random.randrange(8), Op.AES, Mode.CBC, noise(16)),
            ]
        )
        name = random.choice(
            ["op", "algorithm", "flags", "key_size", "iv_size", "tag_size", "size", "aad_size"]
        )
        value = random.choice((random.randrange(16), 1 << random.randrange(8)))
        codes.add((await queue.run(changed(job, **{name: value}))).code)
    assert {Code.OK, Code.BAD_DESCRIPTOR} <= codes
    await still_works(queue)


class Everywhere(set):
    def issuperset(self, _):
        return True


@cocotb.test()
async def a_bus_error_in_any_part(dut):
    host = await Host(dut).start()
    queue, neighbour = await host.queue(0), await host.queue(1)
    for name in "key", "iv", "aad", "source", "destination", "result":
        bystander = cocotb.start_soon(still_works(neighbour))
        job = jobs.cipher(Mode.GCM, noise(32), noise(500), iv=noise(12), aad=noise(70), answers=16)
        placed = queue.place(job)
        host.memory.faulty = {random.choice(random.choice(placed.parts[name])) & ~15}
        await queue.ring_bell()
        outcome = await queue.outcome(placed)
        assert outcome.code == Code.BUS_ERROR
        assert name == "result" or not any(outcome.result)
        await bystander
    placed = queue.place(jobs.loading(0, Op.AES, Mode.XTS, noise(64)))
    host.memory.faulty = {placed.parts["key"][0][40] & ~15}
    await queue.ring_bell()
    assert (await queue.outcome(placed)).code == Code.BUS_ERROR
    assert await host.read(names.SLOT[0]) == 0
    await still_works(queue)


@cocotb.test()
async def a_failing_ring_halts_its_queue(dut):
    host = await Host(dut).start()
    queue = await host.queue()
    await host.write(names.IRQ_ENABLE, 1)

    async def halts(code):
        queue.place(jobs.hashing(Hash.SHA256, b""))
        await queue.ring_bell()
        assert await queue.settled() == code
        assert await host.read(names.QUEUE_HEAD[0]) == 0
        assert dut.irq_o.value
        await host.write(names.IRQ_STATUS, 1)
        await queue.restart()

    for offset in 16, 48:  # The request, then the status
        host.memory.faulty = {queue.ring + offset}
        await halts(Code.BUS_ERROR)
    host.memory.faulty = set()
    await host.window(0, RAM, access=0)
    await halts(Code.WINDOW)
    await host.window(0, RAM)
    queue.tail = 1 << ORDER
    await halts(Code.BAD_DESCRIPTOR)
    await still_works(queue)


def long_jobs():
    return [
        jobs.hashing(Hash.SHA512, noise(2000), noise(20)),
        jobs.cipher(Mode.GCM, noise(16), noise(2000), iv=noise(12), answers=16),
        Job(Op.RANDOM, gives=2000),
    ]


@cocotb.test()
async def a_reset_of_the_queue_mid_job(dut):
    host = await Host(dut).start()
    queue = await host.queue()
    for job in long_jobs() * 5:
        queue.place(job)
        await queue.ring_bell()
        await host.cycles(random.randrange(1, random.choice((60, 300, 1000))))
        await queue.restart()
        assert await queue.settled() == Code.RESET | names.QUEUE_STATUS_RUNNING
        host.memory.writable.clear()
        await still_works(queue)
    assert len(set((await queue.succeed(Job(Op.RANDOM, gives=64))).data)) > 32


@cocotb.test()
async def a_reset_of_the_queue_mid_signature(dut):
    host = await Host(dut).start()
    queue = await host.queue()
    secret, hashed = noise(32), noise(32)
    for delay in 150, random.randrange(300, 1800), random.randrange(2000, 5500):
        placed = queue.place(jobs.signing(K1, secret, hashed))
        await queue.ring_bell()
        await host.cycles(delay)
        await queue.restart()
        assert await queue.settled() & names.QUEUE_STATUS_CODE_MASK == Code.RESET
        assert not any(host.memory[placed.parts["result"][0]])
        outcome = await queue.succeed(jobs.signing(K1, secret, hashed))
        assert outcome.result[:64] == jobs.signature(K1, secret, hashed)


@cocotb.test()
async def a_stopped_job_leaves_a_whole_key_or_none(dut):
    host = await Host(dut).start(stalls=False)
    host.tidy = True
    queue = await host.queue()
    key = noise(64)
    load, erase = jobs.loading(0, Op.HMAC, Hash.SHA256, key), jobs.erasing(0)
    await queue.succeed(load)
    unwrap = jobs.unwrapping(0, (await queue.succeed(jobs.wrapping(0))).result)
    for before, job in (erase, load), (erase, unwrap), (load, erase):
        await queue.run(before)
        cycles, codes = (await queue.succeed(job)).cycles, set()
        for delay in [*range(1, cycles, STRIDE), cycles + 50]:
            await queue.run(before)
            await host.cycles(64)
            queue.place(job)
            await queue.ring_bell()
            await host.cycles(delay)
            await queue.restart()
            await queue.settled()
            outcome = await queue.run(jobs.hashing(Hash.SHA256, b"", 0))
            whole = outcome.result == jobs.mac(Hash.SHA256, key, b"")
            assert outcome.code == (Code.OK if whole else Code.SLOT_EMPTY)
            codes.add(outcome.code)
        assert len(codes) == 2


@cocotb.test()
async def a_reset_of_the_tile_mid_job(dut):
    host = await Host(dut).start()
    for job in *long_jobs(), jobs.deriving(K1, noise(32)):
        queue = await host.queue()
        queue.place(job)
        await queue.ring_bell()
        await host.cycles(random.randrange(100, 1000))
        await bench.reset(dut)
        assert await queue.status() == Code.RESET
        await host.window(0, RAM)
    await still_works(await host.queue())


@cocotb.test()
async def programmed_io_that_is_abandoned_or_misused(dut):
    host = await Host(dut).start()
    queue = await host.queue(pio=True)
    for _ in range(20):
        await host.write(names.QUEUE_DATA_IN[0], 0xFFFFFFFF)
    assert await host.read(names.QUEUE_DATA_OUT[0]) == 0
    await host.write(names.QUEUE_TAIL[0], 1)
    for (word,) in struct.iter_unpack("<I", Job(Op.RANDOM, gives=500).request()):
        await host.write(names.QUEUE_DATA_IN[0], word)
    while not await queue.status() & names.QUEUE_STATUS_READY_MASK:
        await host.cycles(100)
    queue = await host.queue(pio=True, privileged=False)
    assert await host.read(names.QUEUE_DATA_OUT[0], privileged=False) == 0
    await queue.settled()
    job = Job(Op.HASH, Hash.SHA256, Flag.SOURCE_LIST)
    assert (await queue.run(job)).code == Code.BAD_DESCRIPTOR
    await still_works(queue)
    assert (await host.cpu.write(names.CONTROL, b"\1", AxiProt.PRIVILEGED)).resp == AxiResp.SLVERR


@cocotb.test()
async def a_stuck_entropy_source_makes_no_key(dut):
    host = await Host(dut).start()
    queue = await host.queue()
    healthy, host.entropy = host.entropy, lambda: 0x5A
    assert (await queue.run(jobs.generating(0, Op.AES, Mode.GCM))).code == Code.ENTROPY
    assert await host.read(names.SLOT[0]) == 0
    host.entropy = healthy
    await queue.restart()
    assert (await queue.run(Job(Op.RANDOM, gives=16))).code == Code.ENTROPY
    assert await host.read(names.STATUS) & names.STATUS_ENTROPY_FAULT
    await host.write(names.CONTROL, names.CONTROL_RESTART_RNG)
    await queue.succeed(jobs.generating(0, Op.AES, Mode.GCM))
