import json
from importlib import import_module
from pathlib import Path

import pytest

from sigmote.hw import design, formal, simulate
from sigmote.hw.block.machine import CLOCK_HZ

HERE = Path(__file__).parent


def test_lint_with_one_engine():
    simulate.lint(design.load("block", Engines=1))


@pytest.mark.parametrize("name", ["dispatcher", "lane", "collector"])
def test_proof(name):
    wrapped = design.load("block").wrapped(f"{name}_proof", HERE / f"{name}_proof.sv")
    formal.prove(wrapped, blackboxes=("sha256",) if name == "lane" else ())


def test_streams():
    simulate.cocotb(design.load("block", Engines=2), HERE / "tb_block.py")


def test_hw_run(cli):
    found = json.loads(cli("hw", "run", "block", "-p", "Engines=2", "--json").stdout)["cycles"]
    assert 0 < found["transaction_known"] < found["transaction_known_cold"]
    assert found["transaction_known_cold"] < found["transaction_generic"] < 3 * 5000 / 2


@pytest.mark.long
@pytest.mark.timeout(3600)
def test_ten_times_agrawals_transactions_a_second():
    rows = import_module("suites.block_machine").run(["paper"]).rows
    assert len(rows) == 9
    # The paper's tables for known keys are made beforehand, so it has nothing like our cold rows.
    assert all(row.peer >= 10 * row.ours for row in rows if "cold" not in row.name), rows


@pytest.mark.long
@pytest.mark.timeout(3600)
def test_with_one_engine_it_is_routed_near_the_clock_of_its_figures(cli):
    words = "block", "-p", "Engines=1", "--part", "XC7A200T", "--json"
    # The tools' versions move the rate a little.
    assert json.loads(cli("hw", "route", *words).stdout)["mhz"] >= 0.9 * CLOCK_HZ / 1e6
