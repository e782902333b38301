"""What holds for every core, and the commands from end to end."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from sigmote.errors import SigmoteError
from sigmote.hw import cores, design, simulate, synthesis, tools

PROBE = Path(__file__).with_name("timing_probe.sv")


@pytest.mark.parametrize("name", cores.CORES)
def test_lint_is_clean(name):
    simulate.lint(cores.find(name).load())


@pytest.mark.parametrize("parameters", [{"Sha512": 0}, {"Sha3": 0, "BufferDepth": 1}])
def test_lint_is_clean_without_an_engine(parameters):
    simulate.lint(design.load("hash", **parameters))


def test_lint_reports_a_warning(tmp_path):
    (tmp_path / "idle.sv").write_text("module idle (input logic a_i);\nendmodule\n")
    with pytest.raises(SigmoteError, match="UNUSEDSIGNAL"):
        simulate.lint(design.load("common").wrapped("idle", tmp_path / "idle.sv"))


def fusesoc(folder, *arguments):
    path = f"{tools.verilator().parent}{os.pathsep}{os.environ['PATH']}"
    (folder / "fusesoc.conf").write_text(f"[main]\ncache_root = {folder}\n")
    command = [Path(sys.executable).with_name("fusesoc"), "--config", "fusesoc.conf"]
    command += ["--cores-root", design.root(), "run", "--target", "lint", *arguments]
    ended = subprocess.run(
        command, cwd=folder, env=os.environ | {"PATH": path}, capture_output=True, text=True
    )
    assert ended.returncode == 0, ended.stdout + ended.stderr


@pytest.mark.parametrize("name", sorted({core.source for core in cores.CORES.values()}))
def test_fusesoc_finds_the_same_files(name, tmp_path):
    fusesoc(tmp_path, *([] if name == "sha256" else ["--setup"]), f"sigmote:rtl:{name}")
    [description] = tmp_path.rglob("*.eda.yml")
    theirs, ours = yaml.safe_load(description.read_text()), design.load(name)
    assert theirs["toplevel"] == ours.top
    names = sorted(Path(file["name"]).name for file in theirs["files"])
    assert names == sorted(file.name for file in ours.files + ours.headers)


def test_a_seed_repeats_a_run_and_a_trace_holds_it(cli, tmp_path):
    first = json.loads(cli("hw", "run", "sha256", "--json").stdout)
    again = cli("hw", "run", "sha256", "--json", "--trace", "--seed", first["seed"])
    assert json.loads(again.stdout) == first | {"trace": str(tmp_path / "sha256.vcd")}
    waves = (tmp_path / "sha256.vcd").read_text()
    assert "u_core" in waves and waves.count("\n#") > 2 * first["cycles"]["sha256_4096"]


def test_a_core_refuses_a_parameter_out_of_range(cli):
    said = cli("hw", "run", "hash", "-p", "BufferDepth=0", status=1).stderr
    assert "BufferDepth must be from 1 to 4096" in said


@pytest.mark.long
@pytest.mark.parametrize("start", ["RAM32M", "FDCE"])
def test_a_path_is_timed_across_a_units_border(monkeypatch, start):
    monkeypatch.setitem(cores.CORES, "fifo", cores.Core("common", ""))
    probe = design.load("common").wrapped("timing_probe", PROBE, FromMemory=int(start != "FDCE"))
    result = synthesis.report("probe", probe, ["fifo"], "fpga")
    fifo, rest = result["units"]["fifo"], result["units"]["rest"]
    assert (fifo["instances"], fifo["ff"], rest["ff"]) == (2, 11, 16)
    assert result["ff"] == 38 and result["lut"] == 2 * fifo["lut"] + rest["lut"]
    cells = [step["cell"].partition(".")[0] for step in result["path"]]
    assert cells[:2] == ["BUFG", start] and "CARRY4" in cells
    assert result["path_ns"] > fifo["path_ns"]


@pytest.mark.long
@pytest.mark.parametrize("name", ["sha256", "hash", "aes", "rng"])
def test_a_unit_has_shallow_logic(cli, name):
    result = json.loads(cli("hw", "synth", name, "--json").stdout)
    assert 2.0 < result["path_ns"] <= 4.0
    assert result["lut"] > 500 and result["ff"] > 500 and result["dsp"] == 0
