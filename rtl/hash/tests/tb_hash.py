import hashlib
import json
import os
import random
from pathlib import Path
from random import randbytes

import cocotb
from cocotb.triggers import ClockCycles
from hash_jobs import BAD_ALG, BAD_LENGTH, BLOCKS, HMAC, OK, check, code, expected, present, run

from sigmote.hw import bench
from sigmote.hw.streams import Unit


def edges(block):
    """Lengths at which the padding, the length field or a beat changes."""
    return [0, 1, 4, 7, 8, 15, 16, *(block + x for x in (-17, -16, -9, -8, -1, 0, 1)), 2 * block]


@cocotb.test()
async def digests(dut):
    unit = await Unit(dut).start()
    for name in present(dut):
        for size in edges(BLOCKS[name]):
            await check(unit, name, randbytes(size))


@cocotb.test()
async def keys_of_any_length(dut):
    unit = await Unit(dut).start()
    for name in present(dut):
        block = BLOCKS[name]
        for size in 2 * block + 3, 0, block + 8, 5, block + 1, block, block - 1:
            await check(unit, name, randbytes(random.randrange(40)), randbytes(size))


async def in_pieces(unit, name, key):
    """Hash a message in several jobs, with another job between them."""
    state, message = None, b""
    for _ in range(random.randint(1, 2)):
        piece = randbytes(BLOCKS[name] * random.randrange(3))
        outcome = await run(unit, name, piece, key, state, save=True)
        assert outcome.status == OK
        [state], message = outcome.packets, message + piece
        await check(unit, "sha224", b"between")
    tail = randbytes(random.randrange(200))
    outcome = await run(unit, name, tail, key, state)
    assert outcome.packets == [expected(name, message + tail, key)], name


@cocotb.test()
async def saved_states(dut):
    unit = await Unit(dut).start()
    for name in present(dut):
        await in_pieces(unit, name, None)
        await in_pieces(unit, name, randbytes(random.choice([20, 200])))


@cocotb.test()
async def the_format_of_a_state(dut):
    """A block that is already padded leaves the digest as the state."""
    unit = await Unit(dut).start()
    block = b"abc\x80".ljust(63, b"\0") + b"\x18"
    [state] = (await run(unit, "sha256", block, save=True)).packets
    assert state == hashlib.sha256(b"abc").digest() + (64).to_bytes(16, "little")
    if "sha3_256" in present(dut):
        block = b"abc\x1f".ljust(135, b"\0") + b"\x80"
        [state] = (await run(unit, "sha3_256", block, save=True)).packets
        assert len(state) == 200 and state[:136] == hashlib.shake_256(b"abc").digest(136)


@cocotb.test()
async def refusals(dut):
    unit = await Unit(dut).start()
    for number in set(range(16)) - {code(name) for name in present(dut)}:
        outcome = await unit.run(number + HMAC * (number % 2), [b"key", b"message"])
        assert (outcome.status, outcome.packets) == (BAD_ALG, [])
    for name in present(dut)[1::2]:
        [state] = (await run(unit, name, b"", save=True)).packets
        for wrong in b"", state[:-8], state[:-1], state + b"\0", state + bytes(300):
            outcome = await run(unit, name, b"message", state=wrong)
            assert (outcome.status, outcome.packets) == (BAD_LENGTH, [])
        for size in 1, 8, BLOCKS[name] - 8, BLOCKS[name] + 4:
            outcome = await run(unit, name, randbytes(size), save=True)
            assert (outcome.status, outcome.packets) == (BAD_LENGTH, [])
        await check(unit, name, b"after")


@cocotb.test()
async def interrupted(dut):
    unit = await Unit(dut).start()
    for round in range(24):
        name = random.choice(present(dut))
        await unit.run(code(name) + HMAC, [randbytes(40), randbytes(100)], random.randrange(250))
        await (bench.reset(dut) if round % 2 else unit.clear())
        await check(unit, name, randbytes(20), randbytes(3) if round % 4 < 2 else None)


@cocotb.test()
async def nothing_of_a_key_stays_in_the_scratch_memory(dut):
    unit = await Unit(dut).start()
    for name in present(dut):
        for size in 32, 300:
            await check(unit, name, randbytes(20), randbytes(size))
            await ClockCycles(dut.clk_i, 2)
            assert dut.idle_o.value and int(dut.out_o.value) == 0
            assert not any(int(word.value) for word in dut.u_scratch.words)


@cocotb.test()
async def random_jobs(dut):
    unit = await Unit(dut).start()
    for _ in range(int(os.environ.get("CASES", 40))):
        unit.stall, unit.empty_tails = random.choice([0, 0.3, 0.9]), random.random() < 0.5
        name = random.choice(present(dut))
        key = random.choice([None, randbytes(random.randrange(160))])
        if random.random() < 0.2:
            await in_pieces(unit, name, key)
        else:
            size = random.choice([random.randrange(400), 16 * random.randrange(20)])
            await check(unit, name, randbytes(size), key)


@cocotb.test(skip="VECTORS" not in os.environ)
async def vectors(dut):
    unit = await Unit(dut).start()
    for name, key, message, digest in json.loads(Path(os.environ["VECTORS"]).read_text()):
        key = None if key is None else bytes.fromhex(key)
        [found] = (await run(unit, name, bytes.fromhex(message), key)).packets
        assert found.hex().startswith(digest.lower()), (name, message)
