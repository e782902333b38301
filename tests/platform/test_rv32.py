"""The bare-metal SoC. Each run checks its own output against other people's code."""

import json
import zlib
from dataclasses import replace

import pytest

from sigmote.errors import InputError, SigmoteError
from sigmote.platform import checks, design, sources
from sigmote.platform.jobs import CIPHERS, HASHES, Job
from sigmote.platform.simulator import simulate
from support.remote import rv32

WORKLOADS = ("ethereum", "sawtooth", "fabric", "hash", "aes", "sensor", "firmware")
PAPERS = rv32(
    ecpm={"preset": "kromes-ecpm-2"},
    keccak={"preset": "kromes-keccak-4"},
    sha={"preset": "leonardi-sha", "buffer_blocks": 3},
    aes={"preset": "leonardi-aes", "buffer_blocks": 5},
)


@pytest.mark.parametrize("workload", WORKLOADS)
def test_a_wrong_output_is_caught(workload):
    with pytest.raises(SigmoteError, match="wrong result"):
        checks.verify(Job(workload), bytes(33))


@pytest.mark.system
@pytest.mark.parametrize("chosen", [PAPERS, design.load("rv32")], ids=["papers", "tile"])
def test_every_workload_gains_from_offload_and_two_runs_agree(chosen):
    ways = [("never", "poll"), ("always", "poll"), ("always", "interrupt"), ("auto", "adaptive")]
    jobs = [Job(name, 400, offload=how, wait=wait) for name in WORKLOADS for how, wait in ways]
    results = simulate(chosen, jobs)
    assert results == simulate(chosen, jobs)
    for at in range(0, len(jobs), len(ways)):
        software, polled, interrupted, auto = results[at : at + len(ways)]
        assert software.output == polled.output == interrupted.output == auto.output
        assert software.bus_bytes == software.interrupts == polled.interrupts == 0
        assert interrupted.interrupts > 0
        assert max(polled.virtual_ns, auto.virtual_ns) < software.virtual_ns
        assert sum(polled.breakdown.values()) == polled.virtual_ns


@pytest.mark.system
@pytest.mark.parametrize("chosen", [PAPERS, design.load("rv32")], ids=["papers", "tile"])
def test_every_algorithm_around_its_padding(chosen):
    sizes = (0, 55, 56, 71, 111, 112, 135, 136, 144, 700)
    jobs = [Job("hash", size, name, offload="always") for name in HASHES for size in sizes]
    jobs += [Job("aes", 176, name, offload="always") for name in CIPHERS]
    jobs.append(Job("aes", 21, "aes-ctr", offload="always"))
    assert all(each.details["checked"] for each in simulate(chosen, jobs))


@pytest.mark.system
def test_an_interrupt_for_each_block_is_a_loss_that_a_wide_buffer_lessens():
    job = Job("hash", 1024, offload="always", wait="interrupt")
    narrow = design.load("tutorial")
    software, one, auto = simulate(
        narrow, [replace(job, offload="never"), job, replace(job, offload="auto")]
    )
    (ten,) = simulate(narrow.changed({"accelerator.sha.buffer_blocks": 10}), [job])
    assert (one.interrupts, ten.interrupts, auto.interrupts) == (17, 2, 0)
    assert ten.virtual_ns < software.virtual_ns < one.virtual_ns


@pytest.mark.system
def test_the_rtl_signs_what_the_fast_model_signs_in_the_same_time(cli):
    command = ("platform", "run", "rv32", "--workload", "sawtooth", "--offload", "always", "--json")
    fast, rtl = (json.loads(cli(*command, *more).stdout) for more in ((), ("--rtl",)))
    assert fast["output"] == rtl["output"]
    assert fast["breakdown"]["sign"] == pytest.approx(rtl["breakdown"]["sign"], rel=0.05)
    assert fast["energy_uj"] == pytest.approx(rtl["energy_uj"], rel=0.05)


@pytest.mark.system
def test_the_profile_agrees_with_the_stages(cli):
    command = ("platform", "run", "rv32", "--offload", "never", "--profile", "--json")
    result = json.loads(cli(*command).stdout)
    assert sum(each["own"] for each in result["profile"]) == pytest.approx(1)
    ours = {
        (each["table"], each["function"]): each["our_percent"] for each in result["paper_profile"]
    }
    signing = 100 * result["breakdown"]["sign"] / result["virtual_ns"]
    assert ours[1, "ecdsa_sign_digest"] == pytest.approx(signing, abs=0.5)
    assert 95 < sum(percent for (table, _), percent in ours.items() if table == 2) < 100


@pytest.mark.system
def test_the_worked_example_of_a_model():
    examples = sources() / "examples"
    chosen = design.load(examples / "crc32.toml")
    job = Job("program", 4096, program=str(examples / "crc32.c"))
    (unit,), (software,) = (
        simulate(chosen.changed({"accelerator.crc.enabled": on}), [job]) for on in (True, False)
    )
    expected = zlib.crc32(checks.payload(4096)).to_bytes(4, "little")
    assert unit.output == software.output == expected
    assert (unit.dma_bytes, unit.interrupts) == (4096, 1)
    assert unit.busy_ns == {"crc": 10 * (4096 // 16 + 4096 // 4)}
    with pytest.raises(SigmoteError, match=r"add bytes_per_cycle to \[accelerator.crc.parameters"):
        simulate(chosen.changed({"accelerator.crc.parameters": {}}), [job])


@pytest.mark.system
def test_a_model_or_a_program_that_does_not_compile_is_the_users_to_mend(tmp_path):
    for name in ("wrong.cpp", "wrong.c"):
        (tmp_path / name).write_text("#error unfinished\n")
    with pytest.raises(InputError, match="unfinished"):
        simulate(rv32(), [Job("program", program=str(tmp_path / "wrong.c"))])
    with pytest.raises(InputError, match="unfinished"):
        simulate(
            rv32(x={"model": str(tmp_path / "wrong.cpp"), "mhz": 1, "area_kge": 1}), [Job("hash")]
        )
