import json
from dataclasses import replace
from pathlib import Path

import pytest

from sigmote.hw import design, formal, simulate

HERE = Path(__file__).parent
LIMITS = {
    "p256_verify": 30_000,
    "p256_verify_stream": 5_000,
    "p256_known": 4_500,
    "p256_known_stream": 1_800,
    "p256_precompute": 30_000,
}
# Modules whose outputs a proof lets take any value.
PROOFS = {
    "results": (),
    "keys": (),
    "context": ("verifier_program",),
    "intake": ("ecc_divide", "verifier_below", "verifier_recoder"),
}


def run(tests, seed=1, keys=16, **env):
    settings = {name: str(value) for name, value in env.items()}
    core = design.load("verifier", Keys=keys)
    simulate.cocotb(core, HERE / "tb_verifier.py", tests, settings, seed=seed)


@pytest.mark.parametrize("parameters", [{"Contexts": 3, "Keys": 4}, {"Keys": 0}])
def test_lint_with_other_parameters(parameters):
    simulate.lint(design.load("verifier", **parameters))


@pytest.mark.parametrize("name", PROOFS)
def test_proof(name):
    wrapped = design.load("verifier").wrapped(f"{name}_proof", HERE / f"{name}_proof.sv")
    formal.prove(wrapped, blackboxes=PROOFS[name])


def test_a_cache_that_replaces_a_table_in_use_is_refuted(tmp_path):
    proof = design.load("verifier").wrapped("keys_proof", HERE / "keys_proof.sv")
    source, broken = proof.folder / "verifier_keys.sv", tmp_path / "verifier_keys.sv"
    broken.write_text(source.read_text().replace("!pinned_i[slot_q]", "1'b1"))
    with pytest.raises(formal.Refuted):
        formal.prove(replace(proof, files=tuple(broken if x == source else x for x in proof.files)))


def test_cycles(cli):
    cycles = json.loads(cli("hw", "run", "verifier", "--json").stdout)["cycles"]
    assert all(0 < cycles[name] <= limit for name, limit in LIMITS.items()), cycles
    assert cycles["p256_exceptional"] > 2 * cycles["p256_verify"]


def test_exceptions_edges_back_pressure_the_cache_and_reset():
    run(r"\.(?!seeded|nist|ring)")


def test_without_a_key_cache():
    run("ring|seeded", keys=0, CASES=40)


@pytest.mark.long
def test_nist_and_more_seeded_cases_without_a_key_cache(shared):
    run("nist|seeded", keys=0, VECTORS=shared / "vectors/nist/ecdsa", SHARE=4, CASES=500)


@pytest.mark.parametrize("share", [4, pytest.param(1, marks=pytest.mark.long)])
def test_nist(shared, share):
    run("nist", VECTORS=shared / "vectors/nist/ecdsa", SHARE=share)


def test_seeded_cases_against_openssl():
    run("seeded", CASES=150)


@pytest.mark.long
@pytest.mark.timeout(3600)
@pytest.mark.parametrize("seed", range(2, 6))
def test_a_quarter_of_10000_seeded_cases_against_openssl(seed):
    run("seeded", seed, CASES=2500)


@pytest.mark.long
@pytest.mark.timeout(7200)
def test_area(cli):
    found = json.loads(cli("hw", "synth", "verifier", "--only", "fpga", "--json").stdout)
    assert 0 < found["dsp"] <= 137
    assert 0 < found["lut"] <= 45_000


@pytest.mark.long
@pytest.mark.timeout(7200)
def test_without_a_key_cache_it_is_routed_within_agrawals_area(cli):
    core = "verifier", "-p", "Keys=0", "--json"
    routed = json.loads(cli("hw", "route", *core, "--part", "XC7A200T").stdout)
    assert routed["lut"] <= 24_394 and routed["dsp"] <= 137 and routed["bram"] <= 15
    cycles = json.loads(cli("hw", "run", *core).stdout)["cycles"]
    assert cycles["p256_verify_stream"] / routed["mhz"] <= 76
