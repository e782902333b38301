import json
from pathlib import Path

import pytest

from sigmote.hw import design, formal, simulate

HERE = Path(__file__).parent


@pytest.mark.parametrize("engines", [1, 3])
def test_lint(engines):
    simulate.lint(design.load("block", Engines=engines))


@pytest.mark.parametrize("name", ["dispatcher", "collector"])
def test_proof(name):
    formal.prove(design.load("block").wrapped(f"{name}_proof", HERE / f"{name}_proof.sv"))


def test_streams():
    simulate.cocotb(design.load("block", Engines=2), HERE / "tb_block.py")


def test_hw_run(cli):
    found = json.loads(cli("hw", "run", "block", "-p", "Engines=2", "--json").stdout)["cycles"]
    assert 0 < found["transaction_known"] < found["transaction_known_cold"]
    assert found["transaction_known_cold"] < found["transaction_generic"] < 3 * 5000 / 2
