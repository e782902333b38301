"""Drives the verifier's ports from cocotb. Python wakes only when a handshake is near."""

import random

import cocotb
from cocotb.triggers import ReadOnly, RisingEdge, Timer, with_timeout

from sigmote.hw import bench
from sigmote.hw.verifier.jobs import Status

PATIENCE = 1_000_000  # cycles to wait for one result


async def start(dut):
    dut.in_valid_i.value = 0
    dut.out_ready_i.value = 0
    await bench.start(dut)


async def pause(dut, cycles):
    if cycles:
        await Timer(cycles * bench.PERIOD_NS - 1, "ns")
        await RisingEdge(dut.clk_i)


async def _until(signal):
    await ReadOnly()
    while not signal.value:
        await RisingEdge(signal)
        await ReadOnly()


async def send(dut, jobs, gaps=(0,)):
    for job in jobs:
        for index, word in enumerate(job.words()):
            await pause(dut, random.choice(gaps))
            dut.in_valid_i.value = 1
            dut.in_data_i.value = word
            dut.in_op_i.value = random.randrange(3) if index else int(job.op)
            dut.in_low_s_i.value = random.randrange(2) if index else job.low_s
            await _until(dut.in_ready_o)
            await RisingEdge(dut.clk_i)
            dut.in_valid_i.value = 0


async def _receive(dut, stall):
    await _until(dut.out_valid_o)
    status = Status(int(dut.out_status_o.value))
    if stall:
        await pause(dut, stall)
        assert dut.out_valid_o.value, "a result was withdrawn"
        assert dut.out_status_o.value == status, "a result changed while it waited"
        dut.out_ready_i.value = 1
    await RisingEdge(dut.clk_i)
    return status


async def run(dut, jobs, gaps=(0,), stalls=(0,)):
    """Check each job's status against OpenSSL's. Returns the cycles until each result."""
    began, times = bench.cycle(), []
    sender = cocotb.start_soon(send(dut, jobs, gaps))
    for index, job in enumerate(jobs):
        stall = stalls[index % len(stalls)]
        dut.out_ready_i.value = not stall
        status = await with_timeout(_receive(dut, stall), PATIENCE * bench.PERIOD_NS, "ns")
        assert status in job.right(), f"job {index}, {job}: {status!r}"
        times.append(bench.cycle() - began)
    await sender
    dut.out_ready_i.value = 0
    return times
