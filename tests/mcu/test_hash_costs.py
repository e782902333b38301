"""The table behind `sigmote hash choose --target` is current, and predicts other sizes."""

import json
import runpy

import pytest

from sigmote import hashes
from sigmote.hashes import simulated

TARGETS = list(simulated.MACHINES)
STALE = "stale: run PYTHONPATH=bench python scripts/hash_costs.py"


@pytest.mark.system
@pytest.mark.parametrize("target", TARGETS)
def test_the_table_is_current(root, target):
    """Within 5%, which leaves room for another release of the compiler."""
    generator, table = runpy.run_path(root / "scripts/hash_costs.py"), simulated.entries(target)
    assert tuple(table) == hashes.NAMES, STALE
    for name, stored in table.items():
        probe = generator["Probe"](target, name)
        runs = {size: probe.run(size) for size in (8, 56, 5 * stored.period - 1)}
        found = [probe.image.flash, probe.ram(stored.period), *(r.cost for r in runs.values())]
        expected = [stored.code, stored.ram, *map(stored.cycles_for, runs)]
        assert found == pytest.approx(expected, rel=0.05), f"{name} is {STALE}"


@pytest.mark.parametrize("target", TARGETS)
def test_choose_says_that_it_is_simulated(cli, target):
    printed = cli("hash", "choose", "--target", target, "--size", "1M", "--no-plot", "--json")
    result = json.loads(printed.stdout)
    assert "simulated" in result["machine"]
    assert result["basis"].startswith("Simulated")
    assert {each["name"] for each in result["ranking"]} == hashes.algorithms_available
    fastest = "shake128" if target == "aarch64" else "sha256"  # Keccak's lanes fill its registers.
    assert result["ranking"][0]["name"] == result["choice"] == fastest
    cycles = {each["name"]: each["cycles"] for each in result["ranking"]}
    stored = simulated.entries(target)["sha256"]
    assert cycles["sha256"] == stored.cycles[0] + 2**20 // 64 * stored.per_period
