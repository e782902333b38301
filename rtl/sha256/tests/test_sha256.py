from pathlib import Path

from sigmote.hw import design, simulate


def test_it_agrees_with_hashlib():
    simulate.cocotb(design.load("sha256"), Path(__file__).with_name("tb_sha256.py"))


def test_a_block_takes_65_cycles():
    cycles = simulate.measure("sha256")["cycles"]
    assert cycles["sha256_4096"] - cycles["sha256_200"] == 65 * (65 - 4)
