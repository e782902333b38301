import json
import subprocess
from dataclasses import astuple
from pathlib import Path

import pytest

from sigmote.hw import design, formal, simulate
from sigmote.hw.ecc import model, programs
from sigmote.hw.ecc.curves import CURVES
from sigmote.hw.ecc.isa import FULL, SMALL, Job
from support import ecc_jobs

HERE = Path(__file__).parent
# The proof holds whatever these give.
OPEN = ("ecc_program", "ecc_constants", "ecc_product", "ecc_fold", "ecc_add", "ecc_divide")


@pytest.fixture
def run(tmp_path):
    def simulated(core, test, jobs):
        file = tmp_path / "jobs.json"
        file.write_text(json.dumps([astuple(case) for case in jobs]))
        settings = {"ECC_JOBS": str(file)}
        return simulate.cocotb(design.load(core), HERE / "tb_ecc.py", test, settings).get("cycles")

    return simulated


def modelled(machine, case):
    return model.Engine(programs.assemble(machine), case.job, case.curve, case.words).run().cycles


def test_the_command_meets_the_targets_and_agrees_with_the_model(cli):
    cycles = json.loads(cli("hw", "run", "ecc", "--json").stdout)["cycles"]
    assert max(cycles["secp256k1_sign"], cycles["p256_sign"]) <= 5000
    assert cycles["secp256k1_multiply"] <= 8200
    assert cycles["point_multiply"] <= 32_300
    for case in ecc_jobs.seeded(len(Job), seed=1):
        name = f"{CURVES[case.curve].name}_{case.job.name.lower()}"
        name = "point_multiply" if case.job == Job.MULTIPLY_ANY else name
        assert cycles[name] == modelled(FULL, case)


def test_edges_and_refusals_are_right_and_take_the_usual_time(run):
    run("ecc", "steady", ecc_jobs.edges())


def test_back_pressure(run):
    run("ecc", "back_pressure", ecc_jobs.seeded(30, seed=2))


def test_reset_in_the_middle_of_a_job(run):
    run("ecc", "resets", ecc_jobs.seeded(18, seed=3))


def test_a_share_of_the_vectors(run, shared):
    run("ecc", "steady", ecc_jobs.nist(shared)[::4] + ecc_jobs.secp256k1(shared, every=101)[::2])


def test_small_under_back_pressure_and_reset(run):
    sign, verify, public_key, _, any_curve = ecc_jobs.seeded(len(Job), seed=4)
    run("ecc_small", "back_pressure", [verify, any_curve, ecc_jobs.refusals(0)[-1]])
    run("ecc_small", "resets", [sign, public_key])


@pytest.mark.parametrize(
    "parameters",
    [{}, *(pytest.param({name: 1}, marks=pytest.mark.long) for name in ("Small", "Defended"))],
    ids=["full", "small", "defended"],
)
def test_nothing_of_a_job_stays_behind(parameters):
    program = simulate.harness(design.load("ecc", **parameters), HERE / "residue.cpp")
    finished = [(job, 0) for job in Job]
    for job, cycles in finished + [(Job.SIGN, at) for at in (20, 60, 400, 690, 3500, 4000)]:
        said = subprocess.check_output([program, f"{job:d}", str(cycles)], timeout=300)
        assert said.split() == [b"wiped", b"seen"], (job, cycles)


def prove(mode, depth, **parameters):
    proof = design.load("ecc").wrapped("handshake_proof", HERE / "handshake_proof.sv", **parameters)
    formal.prove(proof, depth, mode, engine="smtbmc z3", blackboxes=OPEN)


def test_the_handshakes_are_proved():
    prove("prove", 4)


def test_a_wrong_promise_is_refuted():
    with pytest.raises(formal.Refuted):
        prove("bmc", 8, Broken=1)


@pytest.mark.long
@pytest.mark.timeout(3600)
def test_all_the_vectors(run, shared):
    run("ecc", "steady", ecc_jobs.nist(shared) + ecc_jobs.secp256k1(shared))


@pytest.mark.long
@pytest.mark.timeout(3600)
@pytest.mark.parametrize("part", range(10))
def test_a_thousand_seeded_cases(run, part):
    run("ecc", "back_pressure" if part % 2 else "steady", ecc_jobs.seeded(1000, seed=100 + part))


@pytest.mark.long
@pytest.mark.timeout(3600)
def test_small_on_edges_and_vectors(run, shared):
    jobs = ecc_jobs.edges()[::5] + ecc_jobs.nist(shared)[::25] + ecc_jobs.seeded(len(Job), seed=5)
    cycles = run("ecc_small", "steady", jobs + ecc_jobs.secp256k1(shared, every=505)[:5])
    for case in jobs[-len(Job) :]:
        # The narrow ports take seven more beats for each word.
        beats = 7 * (len(case.words) + len(case.answer))
        assert cycles[f"{case.job:d}"] == modelled(SMALL, case) + beats


@pytest.mark.long
@pytest.mark.timeout(3600)
@pytest.mark.parametrize(("core", "dsp"), [("ecc", 137), ("small", 16)])
def test_area(cli, core, dsp):
    report = json.loads(cli("hw", "synth", core, "--only", "fpga", "--json").stdout)
    assert 0 < report["dsp"] <= dsp
    assert report["lut"] <= 45_000


@pytest.mark.long
@pytest.mark.timeout(3600)
def test_routed_for_a_zynq_it_multiplies_in_half_of_awaludins_time(cli):
    routed = json.loads(cli("hw", "route", "ecc", "--part", "XC7Z020", "--json").stdout)
    cycles = json.loads(cli("hw", "run", "ecc", "--json").stdout)["cycles"]
    assert cycles["secp256k1_multiply"] / routed["mhz"] <= 103


@pytest.mark.long
@pytest.mark.timeout(3600)
def test_small_is_routed_for_an_ecp5(cli):
    report = json.loads(cli("hw", "route", "small", "--json").stdout)
    assert 0 < report["dsp"] <= 16
    assert report["mhz"] >= 25
