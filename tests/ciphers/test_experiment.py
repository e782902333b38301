"""Kösemen's experiment, as examples/conditioning runs it."""

import json
import subprocess

import pytest

pytestmark = pytest.mark.system


@pytest.fixture
def assess(program, cli, tmp_path):
    def run(mode, status):
        data = subprocess.check_output([program("examples/conditioning/conditioning"), mode])
        (tmp_path / "bits.bin").write_bytes(data)
        shape = "--bits", 500_000, "--streams", 32
        result = cli("rng", "test", "bits.bin", *shape, "--json", status=status)
        return {test["name"]: test for test in json.loads(result.stdout)["tests"]}

    return run


def test_the_raw_source_fails_the_rank_test_alone(assess):
    tests = assess("raw", status=1)
    assert [name for name, test in tests.items() if test["verdict"] == "fail"] == ["rank"]
    assert 0.5 < tests["rank"]["proportion"] < 0.9  # The paper: 0.72.


def test_the_conditioned_source_passes_every_test(assess):
    tests = assess("conditioned", status=0)
    assert [test["verdict"] for test in tests.values()] == ["pass"] * 15
