"""Cycles of the SHA-256 core, from the first beat to the last digest."""

import hashlib
import random

import cocotb
from cocotb.triggers import RisingEdge

from sigmote.hw import bench, streams


async def start(dut):
    dut.in_valid_i.value = dut.out_ready_i.value = 0
    await bench.start(dut)


async def check(dut, messages, stall=0.0):
    """Hash the messages back to back, compare with hashlib, and return the cycles."""
    waiting = [x for each in messages for x in streams.beats(each, random.random() < stall)][::-1]
    began, offered, digests = bench.cycle(), False, []
    while len(digests) < len(messages):
        if not offered:
            dut.in_valid_i.value = offered = bool(waiting) and random.random() >= stall
            dut.in_i.value = waiting[-1] if offered else 0
        dut.out_ready_i.value = ready = random.random() >= stall
        await RisingEdge(dut.clk_i)
        if offered and dut.in_ready_o.value:
            waiting.pop()
            offered = False
        if ready and dut.out_valid_o.value:
            digests.append(int(dut.out_digest_o.value).to_bytes(32, "big"))
    assert digests == [hashlib.sha256(each).digest() for each in messages]
    return bench.cycle() - began


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def cycles(dut):
    await start(dut)
    for size in 32, 200, 4096:
        bench.record(f"sha256_{size}", await check(dut, [random.randbytes(size)]))
    stream = [random.randbytes(32) for _ in range(20)]
    bench.record("sha256_32_stream", await check(dut, stream) / len(stream))
