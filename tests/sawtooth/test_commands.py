"""The command line on the stand-in, through the real readings processor."""

import json
import subprocess
import sys

import pytest

from sigmote.readings import sample
from support.chains import eventually

CLEAN = {"lost": 0, "duplicates": 0, "altered": 0}


@pytest.fixture
def device(cli, sawtooth_chain, monkeypatch):
    """A folder with a key, a registry that knows it, and their sigmote.toml."""
    monkeypatch.setenv("SIGMOTE_PASSWORD", "secret")
    cli("key", "new", "device.json", "--light")
    cli("deploy", "--ledger", "sawtooth", "--rpc", sawtooth_chain.url, "--key", "device.json")


def audited(cli, file, rows):
    found = json.loads(cli("audit", file, "--json").stdout)
    return found.items() >= (CLEAN | {"rows": rows, "verified": rows}).items()


def test_the_demo_over_several_pages_of_transactions(cli, sawtooth_chain):
    flags = ("--ledger", "sawtooth", "--rpc", sawtooth_chain.url, "--rows-per-tx", 2, "--json")
    shown = json.loads(cli("demo", *flags).stdout)
    assert shown.items() >= (CLEAN | {"verified": 120, "transactions": 60}).items()


@pytest.mark.system
def test_the_office_readings_are_sent_and_audited(cli, device, shared):
    file = shared / "readings" / "datatest.txt"
    cli("send", file, "--rows-per-tx", 200)
    assert audited(cli, file, 2665)


@pytest.mark.system
def test_a_batcher_the_doctor_and_a_revoked_key(cli, device, tmp_path):
    file = sample.write(tmp_path / "sample.csv", rows=30)
    cli("key", "new", "batcher.json", "--light")
    cli("send", file, "--option", "batcher_key=batcher.json")
    assert audited(cli, file, 30)
    assert cli("read").stdout.count("\n") == 30
    checks = json.loads(cli("doctor", "--json").stdout)["checks"]
    assert [check["name"] for check in checks] == ["node", "contract", "registration"]
    assert "--confirmations" in cli("send", file, "--confirmations", 2, status=2).stderr

    cli("device", "revoke", "device.json")
    more = sample.write(tmp_path / "more.csv", rows=40)
    refused = cli("send", more, status=1)
    assert "revoked" in refused.stdout + refused.stderr


@pytest.mark.system
def test_a_queue_that_is_lost_is_sent_again(cli, device, sawtooth_chain, tmp_path):
    file = sample.write(tmp_path / "sample.csv", rows=60)
    node, processor = sawtooth_chain.processes
    flags = ["--rows-per-tx", "20", "--wait", "300", "--patience", "1"]
    command, log = [sys.executable, "-m", "sigmote", "send", file, *flags], tmp_path / "log"
    processor.kill()
    node.kill()
    with log.open("w") as errors, subprocess.Popen(command, cwd=tmp_path, stderr=errors) as sender:
        try:
            eventually(lambda: "Trying again" in log.read_text())
            node.start()
            assert not cli("read").stdout  # Without a processor they only queue.
        finally:
            node.kill()
            node.start()
            processor.start()
    assert sender.returncode == 0, log.read_text()
    assert audited(cli, file, 60)
