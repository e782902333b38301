"""The arithmetic units against Python's integers."""

import random

import cocotb
from cocotb.triggers import FallingEdge, RisingEdge

from sigmote.hw import bench
from sigmote.hw.ecc.curves import CURVES

MODULI = [m for curve in CURVES for m in (curve.p, curve.n)] + [2**255 - 19, 2**127 - 1, 5]


def awkward():
    """Words of all ones and all zeros make the longest carries."""
    words = (0, 0, 1, 2**32 - 1, 2**32 - 1, 2**32 - 2, random.getrandbits(32))
    style = random.randrange(4)
    if style == 0:
        return random.getrandbits(256)
    if style == 1:
        return (random.choice([0, *MODULI]) + random.randrange(-2, 3)) % 2**256
    return sum(random.choice(words) << 32 * i for i in range(8))


async def stream(dut, unit, latency, cases):
    """One case a cycle, with gaps; each is (a, b, modulus, mode, {output: value})."""
    dut.valid_i.value = 0
    await bench.start(dut)
    slots = [x for case in cases for x in [case] + [None] * (random.random() < 0.1)]
    for sent, due in zip(slots + [None] * latency, [None] * latency + slots, strict=True):
        await FallingEdge(dut.clk_i)
        assert int(dut.valid_o.value) >> unit & 1 == (due is not None)
        for name, value in due[4].items() if due else ():
            assert int(getattr(dut, name).value) == value, (name, [hex(x) for x in due[:4]])
        dut.valid_i.value = sent is not None
        if sent:
            dut.a_i.value, dut.b_i.value, dut.modulus_i.value, dut.mode_i.value = sent[:4]


@cocotb.test()
async def products(dut):
    pairs = [(2**256 - 1, 2**256 - 1)] + [(awkward(), awkward()) for _ in range(3000)]
    await stream(dut, 0, 6, [(a, b, 0, 0, {"product_o": a * b}) for a, b in pairs])


@cocotb.test()
async def serial_products(dut):
    cases = []
    for a, b in [(2**256 - 1, 2**256 - 1)] + [(awkward(), awkward()) for _ in range(100)]:
        cases += [(a, b, 0, 0, {"serial_o": a * b})] + [None] * 17
    await stream(dut, 1, 18, cases)


@cocotb.test()
async def folds(dut):
    cases = []
    for _ in range(4000):
        mode = random.randrange(2)
        p = CURVES[mode].p
        wide = awkward() << 256 | awkward()
        if random.random() < 0.3:
            wide = (wide - wide % p + random.randrange(-2, 3)) % 2**512
        cases.append((*divmod(wide, 2**256), 0, mode, {"fold_o": wide % p}))
    await stream(dut, 2, 4, cases)


@cocotb.test()
async def sums(dut):
    cases = []
    for _ in range(2000):
        m = random.choice([*MODULI, 2**256])
        a = awkward() % m
        b = random.choice([awkward(), awkward(), a, -a, -a - 1]) % m
        cases.append((a, b, m % 2**256, 0, {"sum_o": (a + b) % m}))
        cases.append((a, b, m % 2**256, 1, {"sum_o": (a - b) % m, "borrow_o": a < b}))
    await stream(dut, 3, 2, cases)


@cocotb.test()
async def quotients(dut):
    dut.valid_i.value = 0
    await bench.start(dut)
    for _ in range(200):
        m = random.choice(MODULI)
        a, b = awkward() % (2 * m), awkward() % m
        await FallingEdge(dut.clk_i)
        dut.a_i.value, dut.b_i.value, dut.modulus_i.value, dut.valid_i.value = a, b, m, 1
        began = bench.cycle()
        await FallingEdge(dut.clk_i)
        dut.valid_i.value = 0
        await RisingEdge(dut.ready_o)
        assert int(dut.quotient_o.value) == (a * pow(b, -1, m) % m if b else 0), (a, b, m)
        assert bench.cycle() - began == 648, bench.cycle() - began
