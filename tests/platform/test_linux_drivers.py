"""The kernel's drivers, inside Linux on both processors. A boot serves several tests."""

import json
import re
from dataclasses import replace
from pathlib import Path

import pytest

from sigmote.platform import design, linux, simulator, sources
from sigmote.platform.jobs import HASHES, Job
from sigmote.readings import sample
from support import crypto_api

PROGRAMS = Path(__file__).with_name("programs")
ALL_FUNCTIONS = [*HASHES, "aes-ecb", "aes-cbc", "aes-ctr", "ecpm"]
LONGEST_S = 4 * 3600
HOURS = [pytest.mark.long, pytest.mark.timeout(LONGEST_S)]


def chosen(soc, driver):
    """The tile, or one block accelerator that has every function."""
    block = {"model": "block", "functions": ALL_FUNCTIONS, "mhz": 200, "cycles": 80}
    block |= {"buffer_blocks": 3, "area_kge": 1}
    tile = {"preset": "tile", "model": driver}
    accelerator = {"one": block if driver == "block" else tile}
    return design.parse({"version": 1, "soc": soc, "accelerator": accelerator})


def job(name, *arguments, **options):
    program = sources() / "linux" / name if name.endswith(".sh") else PROGRAMS / name
    return Job("program", program=str(program), arguments=arguments, **options)


def boot(built, jobs, folder, given=b""):
    guest = replace(linux.prepare(built, jobs, folder), job=given)
    results = simulator.simulate(built, jobs, guest=guest, timeout=LONGEST_S)
    assert not re.search("WARNING|BUG|Oops|halted", results[0].console)
    return results


def served(vectors, driver):
    on_block = r"(sha|keccak).*|(ecb|cbc|ctr)\(aes\)"
    return [v for v in vectors if driver != "block" or re.fullmatch(on_block, v.name)]


@pytest.fixture(
    scope="module",
    params=[
        pytest.param(("cortex-a9", "tile"), marks=pytest.mark.system),
        pytest.param(("rv64", "block"), marks=pytest.mark.system),
        pytest.param(("rv64", "tile"), marks=pytest.mark.long),
        pytest.param(("cortex-a9", "block"), marks=pytest.mark.long),
        pytest.param(("rv64", "tile-rtl"), marks=HOURS),
    ],
    ids="-".join,
)
def run(request, tmp_path_factory):
    soc, driver = request.param
    vectors = served(crypto_api.made_by_openssl(), driver)
    given, requests = crypto_api.pack(vectors, driver.removesuffix("-rtl"), thorough=11)
    long_job = {"tile": 1 << 20, "tile-rtl": 1 << 15, "block": 1 << 13}[driver]
    jobs = {
        "vectors": job("crypto_api.c"),
        "provider": job("provider.c"),
        "crowd": job("crowd.c", str(long_job), wait="interrupt"),
        "polling crowd": job("crowd.c", "8192", wait="poll"),
        "self-tests": job("self_test.sh"),
    }
    results = boot(chosen(soc, driver), [*jobs.values()], tmp_path_factory.mktemp("boot"), given)
    counts = f"{len(vectors)} {requests}\n".encode()
    return {"driver": driver, "counts": counts, **dict(zip(jobs, results, strict=True))}


def test_the_crypto_api_agrees_with_openssl(run):
    assert run["vectors"].output == run["counts"]


def test_the_provider_agrees_with_software_and_bad_requests_are_refused(run):
    assert int(run["provider"].output) == (13 if run["driver"] == "block" else 14)


def test_processes_share_it_and_some_are_killed_in_mid_job(run):
    assert run["crowd"].output == run["polling crowd"].output == b"30 9\n"
    assert run["crowd"].interrupts > 10
    assert run["polling crowd"].interrupts == 0


def test_the_kernels_own_tests_pass(run):
    verdicts = dict(line.split() for line in run["self-tests"].output.decode().splitlines())
    untested = {name for name, verdict in verdicts.items() if verdict != "passed"}
    assert len(verdicts) == (12 if run["driver"] == "block" else 24)
    assert untested == {name for name in verdicts if "keccak" in name}
    assert {verdicts[name] for name in untested} == {"untested"}


@pytest.mark.parametrize(
    ("soc", "driver", "thorough", "every"),
    [
        pytest.param("cortex-a9", "tile", 97, 3, marks=pytest.mark.system),
        pytest.param("rv64", "tile", 1, 1, marks=HOURS),
        pytest.param("cortex-a9", "block", 1, 1, marks=HOURS),
        pytest.param("cortex-a9", "tile-rtl", 97, 1, marks=HOURS),
    ],
)
def test_nist_vectors_at_every_split_and_alignment(shared, tmp_path, soc, driver, thorough, every):
    vectors = list(crypto_api.nist(shared))
    assert len({v.name for v in vectors}) == 19
    vectors = served(vectors, driver)[::every]
    given, requests = crypto_api.pack(vectors, driver.removesuffix("-rtl"), thorough)
    (result,) = boot(chosen(soc, driver), [job("crypto_api.c")], tmp_path, given)
    assert result.output == f"{len(vectors)} {requests}\n".encode()


@pytest.mark.system
def test_a_key_sealed_in_the_rtl_signs_rows_that_pass_the_audit(cli, tmp_path):
    file = sample.write(tmp_path / "rows.csv", rows=30)
    words = ("--target", "linux", "--node", "geth", "--rows-per-tx", 10)
    result = json.loads(cli("demo", file, *words, "--json").stdout)
    assert result["rows"] == result["committed"] == result["verified"] == 30
    assert (result["model"], result["transactions"]) == ("tile-rtl", 3)
    assert result["tile_busy_ns"] > 3 * 5000 * 4  # Three signatures, in cycles of 4 ns
