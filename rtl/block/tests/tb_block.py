"""The block machine between cocotbext-axi's source and sink, which pause at random."""

import itertools
import logging
import random
from dataclasses import replace

import cocotb
from cocotb.triggers import ClockCycles, with_timeout
from cocotbext.axi import AxiStreamBus, AxiStreamSink, AxiStreamSource

from sigmote.hw import bench
from sigmote.hw.block import packets, samples
from sigmote.hw.block.packets import BEAT, Verdict
from sigmote.hw.verifier.jobs import Signer


def pauses(share):
    return itertools.cycle([random.random() < share for _ in range(97)])


async def start(dut):
    ends = []
    for kind, prefix in (AxiStreamSource, "s_axis"), (AxiStreamSink, "m_axis"):
        end = kind(AxiStreamBus.from_prefix(dut, prefix), dut.clk_i, dut.rst_ni, False)
        end.log.setLevel(logging.ERROR)
        ends.append(end)
    await bench.start(dut)
    return *ends, Signer(random.Random(random.getrandbits(64)))


async def check(source, sink, cases):
    """The source pauses only while it has work: that costs time in Python each cycle."""
    source.set_pause_generator(pauses(0.3))
    for packet, _ in cases:
        source.send_nowait(packet)
    sink.pause = True
    await source.wait()
    source.clear_pause_generator()
    source.pause = False
    for index, (_, expected) in enumerate(cases):
        sink.pause = False
        frame = await with_timeout(sink.recv(), 500_000 * bench.PERIOD_NS, "ns")
        assert Verdict.unpack(bytes(frame.tdata)) == expected, index
        sink.pause = True
        await ClockCycles(source.clock, random.choice([1, 9]))
    assert sink.empty()


def case(tag, signatures, valid, policy=lambda mask: mask == 1, **options):
    packet = packets.transaction(tag, signatures, policy, **options)
    return packet, Verdict(tag, valid, policy(valid))


def refused(signed):
    """Out of range, so that it costs few cycles."""
    return replace(signed, signature=bytes(64))


@cocotb.test()
async def verdicts_come_in_order_under_back_pressure(dut):
    source, sink, key = await start(dut)
    sizes = 0, 1, 16, 55, 56, 64, 9000
    good = [samples.signed(key, random.randbytes(size)) for size in sizes]
    high = samples.signed(key, b"high", high_s=True)
    altered = replace(good[1], message=b"other")
    mixed = [good[0], refused(good[1]), altered, good[2], *[refused(good[2])] * 7, good[3]]
    await check(
        source,
        sink,
        [
            case(0xFFFFFFFF, good[4:], 0b111, lambda mask: mask == 0b111, known_keys=False),
            case(1, [refused(good[0])], 0),
            case(2, mixed, 0x809, lambda mask: mask == 0x809, known_keys=False),
            case(3, [good[1]], 1, lambda mask: False),
            case(4, [high], 0),
            case(5, [high], 1, low_s=False),
            case(6, [refused(good[0])] * 8, 0, lambda mask: mask != 0),
        ],
    )


@cocotb.test()
async def a_malformed_packet_spoils_only_itself(dut):
    source, sink, key = await start(dut)
    signed = samples.signed(key, random.randbytes(40))
    whole, fine = case(7, [refused(signed)] * 2, 0, lambda mask: True)
    bad = [whole[:size] for size in range(BEAT, len(whole), BEAT)]
    bad += [whole + bytes(BEAT), whole + whole]
    bad += [
        whole[:at] + bytes([x]) + whole[at + 1 :] for at, x in [(0, 2), (1, 0), (1, 13), (2, 4)]
    ]
    bad += [whole[:BEAT] + b"\xff" * 4 + whole[BEAT + 4 :], whole[:15] + b"\1" + whole[16:]]
    malformed = Verdict(7, 0, accepted=False, malformed=True)
    for packet in bad:
        await check(source, sink, [(packet, malformed), (whole, fine)])


@cocotb.test()
async def reset_in_mid_operation(dut):
    source, sink, key = await start(dut)
    signatures = [samples.signed(key, random.randbytes(500)) for _ in range(3)]
    for cycles in 5, 60, 400, 2500:
        source.send_nowait(case(8, signatures, 0b111)[0])
        await ClockCycles(dut.clk_i, cycles)
        await bench.reset(dut)
        assert not dut.m_axis_tvalid.value
    await check(source, sink, [case(9, signatures[:1], 1, known_keys=False)])
