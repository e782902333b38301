"""The package as users get it: built, installed in a new environment, and run elsewhere."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from sigmote._core.toolchain import run
from sigmote.cli import COMMANDS

UV = Path(sys.executable).with_name("uv")


def command_in(environment, folder):
    def sigmote(*words):
        env = {k: v for k, v in os.environ.items() if k not in ("PYTHONPATH", "VIRTUAL_ENV")}
        command = [environment / "bin/sigmote", *words]
        result = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
        assert "Traceback" not in result.stderr, result.stderr
        return result

    return sigmote


def assert_the_demo_runs(sigmote):
    counts = json.loads(sigmote("demo", "--json").stdout)
    assert counts["rows"] == counts["verified"] > 0


@pytest.mark.system
def test_a_wheel_works_outside_the_checkout(root, tmp_path):
    run([UV, "build", "--wheel", "--python", sys.executable, "--out-dir", tmp_path, root])
    run([UV, "venv", "--python", sys.executable, tmp_path / "env"])
    wheel = next(tmp_path.glob("*.whl"))
    install = [UV, "pip", "install", "--python", tmp_path / "env/bin/python"]
    install += ["--constraints", root / "constraints.txt"]
    run([*install, wheel])
    sigmote = command_in(tmp_path / "env", tmp_path)
    assert_the_demo_runs(sigmote)
    for name in COMMANDS:
        assert "Example" in sigmote(name, "--help").stdout, name
    assert ".[hardware]" in sigmote("hw", "run", "sha256").stderr
    run([*install, f"{wheel}[hardware]"])
    assert json.loads(sigmote("hw", "run", "sha256", "--json").stdout)["cycles"]
    assert json.loads(sigmote("platform", "run", "rv32", "--json").stdout)["virtual_ns"] > 0


@pytest.mark.long
def test_pip_installs_from_a_git_url(root, tmp_path):
    run([sys.executable, "-m", "venv", tmp_path / "env"])
    run([tmp_path / "env/bin/pip", "install", "--no-compile", f"git+{root.as_uri()}"])
    assert_the_demo_runs(command_in(tmp_path / "env", tmp_path))
