"""The command line on a real Fabric network."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from sigmote.fabric import profile
from sigmote.fabric.authority import Authority
from sigmote.readings import sample
from support.chains import eventually
from support.fabric import CONSENSUS

pytestmark = pytest.mark.system

CLEAN = {"lost": 0, "duplicates": 0, "altered": 0}


@pytest.fixture
def device(cli, fabric, monkeypatch):
    """A folder with a key, a registry that knows it, and their sigmote.toml."""
    monkeypatch.setenv("SIGMOTE_PASSWORD", "secret")
    cli("key", "new", "device.json", "--curve", "p256", "--light")
    cli("deploy", "--ledger", "fabric", "--rpc", fabric.url, "--key", "device.json")


def audited(cli, file, rows):
    found = json.loads(cli("audit", file, "--json").stdout)
    return found.items() >= (CLEAN | {"rows": rows, "verified": rows}).items()


def test_the_office_readings_are_sent_and_audited(cli, device, shared, tmp_path):
    file = shared / "readings" / "datatest.txt"
    cli("send", file, "--rows-per-tx", 200)
    (tmp_path / "device.outbox").unlink()
    assert json.loads(cli("send", file, "--json").stdout)["sent_before"] == 2665
    assert audited(cli, file, 2665)


def test_the_demo_and_the_doctor(cli, device, fabric):
    shown = json.loads(cli("demo", "--ledger", "fabric", "--rpc", fabric.url, "--json").stdout)
    assert shown.items() >= (CLEAN | {"verified": shown["rows"]}).items() and shown["rows"] > 0
    checks = json.loads(cli("doctor", "--json").stdout)["checks"]
    assert {"peer 2", "orderer 1", "clock", "certificate", "registration"} <= {
        c["name"] for c in checks
    }


@pytest.mark.parametrize("down", [1, 2, -1], ids=["a peer", "an orderer", "a chaincode"])
def test_a_part_of_the_network_that_is_down_means_waiting(cli, device, fabric, tmp_path, down):
    if down == 2 and CONSENSUS == "bft":
        pytest.skip("the other three go on, as test_deployments.py shows")
    file = sample.write(tmp_path / "sample.csv", rows=60)
    command = [
        sys.executable,
        "-m",
        "sigmote",
        "send",
        file,
        "--rows-per-tx",
        "25",
        "--wait",
        "300",
    ]
    log = tmp_path / "log"
    fabric.processes[down].kill()
    with (
        log.open("w") as errors,
        subprocess.Popen([*command, "--timeout", "10"], cwd=tmp_path, stderr=errors) as sender,
    ):
        try:
            eventually(lambda: "Trying again" in log.read_text())
            assert cli("read").stdout.count("\n") <= 1
        finally:
            fabric.processes[down].start()
    assert sender.returncode == 0, log.read_text()
    network = profile.load(fabric.url)
    if down != -1:
        assert (*network.peers, *network.orderers)[down].url in log.read_text()
    assert audited(cli, file, 60)


def test_a_device_is_certified_from_its_signing_request(cli, device, fabric, tmp_path):
    network = profile.load(fabric.url)
    folder = network.certificates.parent
    text = (
        (folder / "fabric.toml")
        .read_text()
        .replace("authority =", "#")
        .replace("reader_key =", "#")
    )
    text = text.replace('tls_ca = "', f'tls_ca = "{folder}/').replace('"certificates"', '"."')
    (tmp_path / "own.toml").write_text(text)
    file = sample.write(tmp_path / "sample.csv", rows=5)
    assert "sigmote key request" in cli("send", file, "--rpc", "own.toml", status=2).stderr

    request = cli("key", "request", "device.json", "--name", "sensor-7").stdout
    Path(tmp_path, "device.pem").write_bytes(
        Authority.load(network.authority).enrol(request.encode())
    )
    cli("send", file, "--rpc", "own.toml")
    assert json.loads(cli("audit", file, "--rpc", "own.toml", "--json").stdout)["verified"] == 5
