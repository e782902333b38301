from pathlib import Path

from sigmote.hw import design, simulate

HERE = Path(__file__).parent


def test_arithmetic_units_agree_with_integers():
    units = design.load("ecc_math").wrapped("math_units", HERE / "math_units.sv")
    simulate.lint(units)
    simulate.cocotb(units, HERE / "tb_math.py")
