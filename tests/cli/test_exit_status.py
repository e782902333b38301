"""Closed pipes, full disks and Ctrl-C."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from fabric_ledger import Ledger, transaction
from support.registry import make_rows, site, write_csv  # noqa: F401

COMMAND = [sys.executable, "-m", "sigmote"]


@pytest.fixture
def unheard(tmp_path):
    """The exit status of a command whose reader has left."""

    def run(line, env=None, errors_too=False, **more):
        reader, writer = os.pipe()
        os.close(reader)
        with os.fdopen(writer) as pipe:
            ended = subprocess.run(
                [*COMMAND, *line.split()],
                cwd=tmp_path,
                env=os.environ | (env or {}),
                stdout=pipe,
                stderr=pipe if errors_too else subprocess.PIPE,
                **more,
            )
        assert b"pipe" not in (ended.stderr or b"").lower()
        return ended.returncode

    return run


def test_audit_and_read_keep_their_verdict(site, unheard, tmp_path):  # noqa: F811
    site.device("d").send(make_rows(400))
    write_csv(tmp_path / "bad.csv", make_rows(402))
    assert unheard("audit bad.csv", site.env) == 1
    assert unheard("audit bad.csv --csv -", site.env, errors_too=True) == 1
    assert unheard("read", site.env) == 0


@pytest.mark.parametrize("flags", ["", "--json"])
def test_a_bad_generator_fails_unheard(unheard, tmp_path, flags):
    (tmp_path / "zeros").write_bytes(bytes(200))
    assert unheard(f"rng test zeros {flags}") == 1


@pytest.mark.parametrize("flags", ["", "--json"])
def test_a_bad_block_fails_unheard(unheard, tmp_path, flags):
    made = Ledger()
    made.order([transaction(made.creator, made.peers[:1])])
    made.write(tmp_path / "blockfile")
    assert unheard(f"verify block blockfile {flags}") == 1


def test_an_error_keeps_its_status(unheard):
    assert unheard("readings absent.csv", errors_too=True) == 2


@pytest.mark.parametrize("flags", ["", "--json"])
def test_an_endless_input_is_left(unheard, flags):
    with subprocess.Popen(["yes", "1,2"], stdout=subprocess.PIPE) as source:
        assert unheard(f"readings - {flags}", stdin=source.stdout) == 141


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("line", ["readings -", "hash digest sha256 - --json"])
def test_a_full_disk_says_so(line):
    with Path("/dev/full").open("w") as full:
        ended = subprocess.run(
            [*COMMAND, *line.split()], input=b"t\n1\n", stdout=full, stderr=subprocess.PIPE
        )
    assert (ended.returncode, ended.stderr.count(b"\n")) == (2, 1)
    assert b"the disk is full" in ended.stderr


@pytest.mark.parametrize("module", ["typer", "sigmote.cli.readings"])
def test_an_interrupt_during_start_up_is_quiet(module):
    script = f"""
import runpy, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
class Interrupt:
    def find_spec(self, name, *rest):
        if name == {module!r}:
            signal.raise_signal(signal.SIGINT)
sys.meta_path.insert(0, Interrupt())
runpy.run_module("sigmote", run_name="__main__")
"""
    ended = subprocess.run([sys.executable, "-c", script, "readings", "a"], capture_output=True)
    assert (ended.returncode, ended.stderr) == (130, b"")
