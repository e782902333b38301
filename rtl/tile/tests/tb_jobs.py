"""What the tile does when all goes well. The bus stalls at random unless cycles are counted."""

import random

import cocotb
import tile_jobs as jobs
import tile_names as names
from cocotb.triggers import RisingEdge, with_timeout
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.ciphers.aead import AESCCM, AESGCM
from tile_host import PATIENCE_NS, Host, Job
from tile_names import Code, Flag, Hash, Mode, Op

from sigmote.hw import bench

PATHS = cocotb.parametrize(pio=[False, True])
noise = random.randbytes


def encrypted(key, mode, data):
    return Cipher(algorithms.AES(key), mode).encryptor().update(data)


@cocotb.test()
@PATHS
async def every_hash(dut, pio):
    queue = await (await Host(dut).start()).queue(pio=pio)
    for algorithm in Hash:
        message = noise(random.choice((0, 1, 17, 137, 300)))
        outcome = await queue.succeed(jobs.hashing(algorithm, message))
        assert outcome.result == jobs.digest(algorithm, message)


@cocotb.test()
async def a_message_in_parts(dut):
    queue = await (await Host(dut).start()).queue()
    for algorithm in Hash.SHA224, Hash.SHA512, Hash.SHA3_384:
        for key in None, noise(random.choice((0, 20, 255))):
            block = jobs.block_size(algorithm)
            parts, state = [noise(block), noise(2 * block), noise(random.randrange(50))], b""
            for part in parts:
                job = jobs.hashing(algorithm, part, key, state, save=part is not parts[-1])
                state = (await queue.succeed(job)).result
            whole = b"".join(parts)
            assert state == (
                jobs.digest(algorithm, whole) if key is None else jobs.mac(algorithm, key, whole)
            )


@cocotb.test()
async def a_state_can_be_set(dut):
    """SHA-224 is SHA-256 from other initial words."""
    queue = await (await Host(dut).start()).queue()
    words = bytes.fromhex("c1059ed8367cd5073070dd17f70e5939ffc00b316858151164f98fa7befa4fa4")
    outcome = await queue.succeed(jobs.hashing(Hash.SHA256, b"abc", state=words + bytes(16)))
    assert outcome.result[:28] == jobs.digest(Hash.SHA224, b"abc")


@cocotb.test()
@PATHS
async def authenticated_encryption(dut, pio):
    queue = await (await Host(dut).start()).queue(pio=pio)
    for mode, peer in (Mode.GCM, AESGCM), (Mode.CCM, AESCCM):
        for size in 0, 33, 261:
            key, plain = noise(random.choice((16, 32))), noise(size)
            more = {"iv": noise(12), "aad": noise(random.choice((0, 5, 40)))}
            sealed = await queue.succeed(jobs.cipher(mode, key, plain, answers=16, **more))
            assert sealed.data + sealed.result == peer(key).encrypt(more["iv"], plain, more["aad"])
            job = jobs.cipher(mode, key, sealed.data, tag=sealed.result, **more)
            assert (await queue.succeed(job)).data == plain
            job.tag = bytes([job.tag[0] ^ 1]) + job.tag[1:]
            assert (await queue.run(job)).code == Code.TAG


@cocotb.test()
async def chained_ivs(dut):
    queue = await (await Host(dut).start()).queue()
    key, plain = noise(16), noise(112)
    for mode, peer in (Mode.CBC, modes.CBC), (Mode.CTR, modes.CTR):
        for first in noise(16), b"\xff" * 15 + b"\xfe":
            cipher = encrypted(key, peer(first), plain)
            for flags, source, expected in (0, plain, cipher), (Flag.DECRYPT, cipher, plain):
                iv, made = first, b""
                for part in source[:48], source[48:]:
                    job = jobs.cipher(mode, key, part, iv=iv, answers=16, flags=flags | Flag.SAVE)
                    outcome = await queue.succeed(job)
                    iv, made = outcome.result, made + outcome.data
                assert made == expected


@cocotb.test()
async def in_place_at_every_alignment(dut):
    host = await Host(dut).start()
    queue = await host.queue()
    for offset in range(16):
        key, iv, plain = noise(16), noise(16), noise(random.randrange(1, 200))
        start = host.memory.reserve(400, 128).start + 112 + offset
        span = range(start, start + len(plain))
        host.memory.put(start, plain)
        host.memory.writable.update(span)
        fields = {"source": start, "destination": start}
        await queue.succeed(jobs.cipher(Mode.CTR, key, plain, iv=iv, fields=fields))
        assert host.memory[span] == encrypted(key, modes.CTR(iv), plain)


@cocotb.test()
async def random_bytes(dut):
    host = await Host(dut).start()
    made = b""
    for queue in await host.queue(0), await host.queue(1, pio=True):
        for size in 1, 16, 300:
            made += (await queue.succeed(Job(Op.RANDOM, gives=size))).data
    assert len({made[i : i + 6] for i in range(len(made) - 5)}) == len(made) - 5
    assert abs(int.from_bytes(made).bit_count() - 4 * len(made)) < 200


@cocotb.test()
async def one_doorbell_and_one_interrupt_for_a_ring_of_jobs(dut):
    host = await Host(dut).start()
    queue = await host.queue()
    await host.write(names.IRQ_ENABLE, 1)
    await host.write(names.COALESCE, 8)
    for _ in range(2):
        messages = [noise(random.randrange(100)) for _ in range(8)]
        batch = [jobs.hashing(Hash.SHA256, message) for message in messages]
        for job in batch:
            job.flags |= Flag.INTERRUPT
        placed = [queue.place(job) for job in batch]
        await queue.ring_bell()
        await with_timeout(RisingEdge(dut.irq_o), PATIENCE_NS, "ns")
        assert all(each.ended.is_set() for each in placed)
        for each, message in zip(placed, messages, strict=True):
            assert (await queue.outcome(each)).result == jobs.digest(Hash.SHA256, message)
        assert await host.read(names.QUEUE_HEAD[0]) == queue.tail
        await host.write(names.IRQ_STATUS, 1)
        assert not dut.irq_o.value


@cocotb.test()
async def the_timer_ends_coalescing_and_keeps_the_clock_running(dut):
    host = await Host(dut).start(stalls=False)
    queue = await host.queue()
    await host.write(names.IRQ_ENABLE, 1)
    await host.write(names.COALESCE, 8 | 500 << names.COALESCE_CYCLES_SHIFT)
    job = jobs.hashing(Hash.SHA256, b"")
    await queue.succeed(job)
    await host.cycles(600)
    assert not dut.irq_o.value and dut.idle_o.value
    job.flags |= Flag.INTERRUPT
    await queue.succeed(job)
    ended = bench.cycle()
    await host.cycles(400)
    assert not dut.idle_o.value
    await with_timeout(RisingEdge(dut.irq_o), PATIENCE_NS, "ns")
    assert 500 <= bench.cycle() - ended < 520
    await host.write(names.IRQ_ENABLE, 0)
    assert not dut.irq_o.value and await host.read(names.IRQ_STATUS) == 1


@cocotb.test()
async def units_work_at_once_and_are_counted(dut):
    host = await Host(dut).start(stalls=False)
    host.tidy = True
    queues = await host.queue(0), await host.queue(1)
    key, data = noise(16), noise(2048)
    work = jobs.hashing(Hash.SHA256, data), jobs.cipher(Mode.ECB, key, data)
    tasks = [cocotb.start_soon(queue.succeed(job)) for queue, job in zip(queues, work, strict=True)]
    hashed, ciphered = [await task for task in tasks]
    assert hashed.result == jobs.digest(Hash.SHA256, data)
    assert ciphered.data == encrypted(key, modes.ECB(), data)
    await host.cycles(100)
    assert dut.idle_o.value and await host.read(names.STATUS) & names.STATUS_IDLE
    busy = await host.read(names.BUSY_CYCLES)
    assert hashed.cycles < busy < hashed.cycles + 50 < hashed.cycles + ciphered.cycles
    assert 33 * 64 < await host.read(names.HASH_CYCLES) < hashed.cycles
    assert 128 * 10 < await host.read(names.AES_CYCLES) < ciphered.cycles
    assert await host.read(names.READ_BEATS) == 2 * (3 + 128) + 1
    assert await host.read(names.WRITE_BEATS) == 2 + 2 + 128
    assert await host.read(names.BUSY_CYCLES) == busy


@cocotb.test()
async def queues_share_the_units(dut):
    host = await Host(dut).start()

    async def work(queue):
        for _ in range(6):
            key, data = noise(16), noise(16 * random.randrange(1, 12))
            outcome = await queue.succeed(jobs.hashing(Hash.SHA3_256, data, key))
            assert outcome.result == jobs.mac(Hash.SHA3_256, key, data)
            outcome = await queue.succeed(jobs.cipher(Mode.ECB, key, data))
            assert outcome.data == encrypted(key, modes.ECB(), data)

    for task in [cocotb.start_soon(work(await host.queue(index))) for index in range(2)]:
        await task


@cocotb.test()
async def random_stalls_change_the_time_and_nothing_else(dut):
    host = await Host(dut).start(stalls=False)
    host.tidy = True
    queue = await host.queue()
    await queue.succeed(Job(Op.RANDOM, gives=1))
    key, times = noise(16), []
    for control in 0, names.CONTROL_STALLS:
        await host.write(names.CONTROL, control)
        outcomes = [await queue.succeed(jobs.cipher(Mode.ECB, key, key)) for _ in range(8)]
        assert {outcome.data for outcome in outcomes} == {encrypted(key, modes.ECB(), key)}
        times.append({outcome.cycles for outcome in outcomes})
    assert len(times[0]) == 1 and len(times[1]) > 3
