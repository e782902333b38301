"""The kit for integrators."""

import json
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest

from sigmote._core import toolchain
from sigmote.hw import cores, design, tools
from sigmote.hw.ecc import cases, isa
from sigmote.hw.signer.host import Host
from sigmote.hw.signer.isa import Job


def exported(cli, core):
    made = json.loads(cli("hw", "export", core, "--output", "kit", "--mhz", 25, "--json").stdout)
    plain = ["--lint-only", "-Wno-fatal", "--default-language", "1364-2001"]
    toolchain.run([tools.verilator(), *plain, made["verilog"]])
    assert "initial" not in Path(made["verilog"]).read_text().split()
    return made


def test_the_plain_verilog_signs(cli):
    made = exported(cli, "signer")
    assert sorted((x["words"], x["bits"]) for x in made["memories"]) == [(8, 33), (104, 33)]
    constraints = Path(made["constraints"]).read_text()
    assert "set period 40.000" in constraints and " paddr_i*" in constraints
    case = cases.random_case(isa.Job.SIGN, 1, Random(1))
    with Host(replace(design.load("signer"), files=(Path(made["verilog"]),))) as host:
        answer = host.run(Job.SIGN_KNOWN, *case.words[1:], case.words[0], curve=1)
    assert answer.numbers[:2] == case.answer


def test_a_bad_clock_or_folder_is_refused(cli, tmp_path):
    (tmp_path / "file").touch()
    assert "is no clock" in cli("hw", "export", "signer", "--mhz", "nan", status=2).stderr
    assert "another folder" in cli("hw", "export", "signer", "--output", "file", status=2).stderr


@pytest.mark.long
@pytest.mark.timeout(3600)
@pytest.mark.parametrize("core", cores.CORES)
def test_every_core_is_exported(cli, core):
    made = exported(cli, core)
    if core not in ("verifier", "block"):
        wrappers = {each["module"].partition("__")[0] for each in made["memories"]}
        assert wrappers <= {"ram", "register_file", "ecc_registers"}


@pytest.mark.long
@pytest.mark.timeout(3600)
def test_the_signer_is_small(cli):
    assert json.loads(cli("hw", "synth", "signer", "--only", "asic", "--json").stdout)["kge"] <= 80
