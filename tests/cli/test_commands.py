"""The operator's commands, as a user types them."""

import csv
import json
import socket
import subprocess
import sys
import tomllib
from decimal import Decimal

import pytest
from typer.testing import CliRunner

from sigmote import keystore
from sigmote._core.native import lib
from sigmote.cli import app, wording
from sigmote.errors import SigmoteError
from sigmote.keystore import Key
from sigmote.ledgers.base import clock_check
from support.chains import eventually
from support.registry import make_rows, write_csv


@pytest.fixture
def run(site, tmp_path, monkeypatch):
    """A command against `site`, in this process, which is much quicker than `cli`."""
    monkeypatch.chdir(tmp_path)

    def invoke(line, status=0, env=None):
        result = CliRunner().invoke(app, line.split(), env=site.env | (env or {}))
        if isinstance(result.exception, SigmoteError):
            assert result.exception.exit_status == status, result.exception
            return wording.spoken(str(result.exception))
        if not isinstance(result.exception, SystemExit | None):
            raise result.exception
        assert result.exit_code == status, result.output
        return json.loads(result.stdout) if "--json" in line.split() else result.stdout

    return invoke


def new_key(name):
    keystore.save(name, key := Key.generate(), "")
    return key


def results(reply):
    return [(each["device"], each["result"]) for each in reply["devices"]]


def test_the_first_run(cli, tmp_path):
    env, path = {"SIGMOTE_PASSWORD": ""}, write_csv(tmp_path / "office.csv", make_rows(30))
    (tmp_path / "sigmote.toml").write_text(
        '# mine\nrpc = "localhost:1" # old\n[send]\nwindow = 2\n'
    )
    command = [sys.executable, "-m", "sigmote", "chain"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL) as chain:
        try:
            record = tmp_path / ".sigmote-chain.json"
            eventually(lambda: record.exists() and record.read_text())
            cli("key", "new", "device.json", env=env)
            assert "Next: sigmote send" in cli("deploy", "--key", "device.json").stdout
            cli("send", path, env=env)
            assert "Passed" in cli("audit", path).stdout
            path.write_text(path.read_text().replace("20.07", "20.08"))
            named = "row 2 (line 3): changed: t is 20.08 in the file, 20.07 on the ledger"
            assert named in cli("audit", path, status=1).stdout
        finally:
            chain.terminate()
    text = (tmp_path / "sigmote.toml").read_text()
    assert text.startswith("# mine\n")
    assert '# old # was "localhost:1"' in text
    written = tomllib.loads(text)
    assert (written["send"], written["chain_id"]) == ({"window": 2}, 1337)


def test_demo_leaves_nothing_and_ignores_the_folders_ledger(cli, tmp_path):
    (tmp_path / "sigmote.toml").write_text('rpc = "localhost:1"\nchain_id = 9\nkey = "absent"\n')
    (scratch := tmp_path / "tmp").mkdir()
    result = json.loads(
        cli("demo", "--rows-per-tx", 50, "--json", env={"TMPDIR": str(scratch)}).stdout
    )
    counts = [result[name] for name in ("rows", "committed", "verified", "lost", "duplicates")]
    assert (counts, result["transactions"]) == ([120, 120, 120, 0, 0], 3)
    assert 21_000 * 3 / 120 < result["gas_per_row"] < 2000
    assert {path.name for path in tmp_path.rglob("*")} == {"sigmote.toml", "tmp"}


def test_deploy_keeps_a_working_registry_unless_told(run, site, tmp_path):
    assert run("deploy --json")["contract"] == site.settings.contract
    assert run("deploy --new --json")["contract"] != site.settings.contract
    assert run("deploy --json", env={"SIGMOTE_CONTRACT": Key.generate().address})["deployed"]
    run("deploy", env={"SIGMOTE_RPC": site.chain.url.replace("//", "//me:secret@")})
    assert "secret" not in (tmp_path / "sigmote.toml").read_text()


def test_a_devices_life(run, site, tmp_path):
    old, new = new_key("old.json"), new_key("new.json")
    assert results(run("device add old.json --id hall --fund 0.5 --json")) == [("hall", "added")]
    assert results(run("device add old.json --fund 0.75 --json")) == [("hall", "unchanged")]
    assert site.ledger.balances([old.public_key]) == [75 * 10**16]
    assert "device rotate" in run("device add new.json --id hall", 2)
    assert "belongs to device hall" in run("device add old.json --id roof", 2)

    for result in "rotated", "unchanged":
        assert results(run("device rotate old.json new.json --json")) == [("hall", result)]
    assert results(run("device revoke old.json --json")) == [("hall", "unchanged")]
    assert "never serves again" in run("device add old.json", 1)
    assert run("device fund --to 6 --json") == {"devices": 1, "sent": "1"}
    for result in "revoked", "unchanged":
        assert results(run("device revoke hall --json")) == [("hall", result)]
    assert "no device roof" in run("device revoke roof", 2)

    (listed,) = run("device list --json")["devices"]
    assert (listed["address"], listed["funds"]) == (new.address, "6")
    assert [key["state"] for key in listed["keys"]] == ["replaced", "revoked"]
    assert run("device list").startswith("hall: revoked since")


def test_a_list_is_checked_whole_before_any_of_it_is_added(run, site, tmp_path):
    for name in "ab":
        new_key(f"{name}.json")
    records = [run(f"key enrol {name}.json --id {name}") for name in "ab"]
    (tmp_path / "fleet.txt").write_text(records[0] + records[1].replace(":62", ":63", 1))
    assert "line 2: the enrolment record's signature is wrong" in run("device add fleet.txt", 2)
    (tmp_path / "fleet.txt").write_text("a,a.json\na,b.json\n")
    assert "line 2 has the same id as fleet.txt, line 1" in run("device add fleet.txt", 2)
    assert site.ledger.keys() == []
    (tmp_path / "fleet.txt").write_text("".join(records * 2))
    assert results(run("device add fleet.txt --json")) == [("a", "added"), ("b", "added")]


@pytest.mark.parametrize("amount", ["-1", "1,5", "nan", "1e-19", "lots"])
def test_a_bad_amount(run, amount):
    assert "no amount" in run(f"device fund --to {amount}", 2)


def test_the_admin_is_handed_over(run, site):
    successor = site.client.fund(new_key("next.json"))
    accept = "device admin --accept --admin-key next.json --json"
    assert "not on offer" in run(accept, 1)
    assert run(f"device admin --offer {successor.address} --json")["offered"] == successor.address
    assert run(accept) == {"admin": successor.address, "offered": None}
    assert "check --admin-key" in run("device add next.json", 1)
    assert results(run("device add next.json --id x --admin-key next.json --json"))


def test_doctor_names_each_fault_and_its_fix(run, site):
    def failures(flags="", **env):
        report = run(f"doctor --key device.json --json {flags}", 1, env)
        return {check["name"]: check["remedy"] for check in report["checks"] if not check["ok"]}

    assert "key new" in failures()["key"]
    new_key("device.json")
    found = failures()
    assert found.keys() == {"funds", "registration"}
    assert found["registration"] == "sigmote device add device.json"
    run("device add device.json --id hall")
    names = [check["name"] for check in run("doctor --key device.json --json")["checks"]]
    assert names == ["node", "chain id", "clock", "funds", "contract", "registration"]
    assert "--chain-id" in failures("--chain-id 5")["chain id"]
    assert "sigmote deploy" in failures(SIGMOTE_CONTRACT=site.chain.admin.address)["contract"]
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        spare = f"--rpc 127.0.0.1:{closed.getsockname()[1]} --rpc {site.chain.url}"
        assert failures(spare).keys() == {"node"}
    run("device revoke hall")
    assert "device rotate hall" in failures()["registration"]


def test_a_clock_that_is_behind_the_chain():
    assert [clock_check(0, minutes * 60 * 10**9).ok for minutes in (-999, 14, 16)] == [1, 1, 0]


def test_read(run, site, tmp_path):
    hall, roof = site.device("hall"), site.device("roof")
    hall.send(make_rows(3))
    hall.give_up(2, lib.SIGMOTE_ERR_FULL)
    roof.send(make_rows(1, timed=False))
    result = run("read --json")
    assert [result[name] for name in ("rows", "committed", "verified", "lost")] == [6, 4, 4, 2]
    assert result["readings"][1]["values"] == {"t": "20.07", "rh": "41"}
    lines = run("read --device roof --jsonl").splitlines()
    assert [json.loads(line) for line in lines] == result["readings"][3:]
    assert run("read").startswith("hall     0 2023-11-14T22:13:20Z t=20.00 rh=40\n")
    run("read --csv back.csv")
    back = list(csv.DictReader((tmp_path / "back.csv").open()))
    assert [row["t"] for row in back] == ["20.00", "20.07", "20.14", "20.00"]


def test_rows_from_before_a_rotation_and_a_revocation_verify(run, site, tmp_path):
    rows, hall = make_rows(10), site.device("hall")
    hall.send(rows[:4])
    site.rotate(hall)
    hall.send(rows[4:])
    run("device revoke hall")
    write_csv(tmp_path / "in.csv", rows)
    assert run("audit in.csv --json")["verified"] == run("audit --json")["verified"] == 10
    rows[5].values["t"] = Decimal(1)
    write_csv(tmp_path / "in.csv", rows[:7] + rows[8:])
    run("audit in.csv --csv out.csv", 1)
    fates = [row["file"] for row in csv.DictReader((tmp_path / "out.csv").open())]
    assert fates == [*["same"] * 5, "changed", "same", "removed", "same", "same"]
    assert "different files" in run("audit in.csv --csv in.csv", 2)


def test_a_key_that_is_rotated_while_the_audit_starts(run, site, monkeypatch):
    hall, streams = site.device("hall"), type(site.ledger).streams

    def after_a_rotation(ledger, device):
        site.rotate(hall)
        hall.send(make_rows(2))
        return streams(ledger, device)

    monkeypatch.setattr(type(site.ledger), "streams", after_a_rotation)
    result = run("audit --json")
    assert (result["passed"], result["rows"]) == (True, 0)  # As of the block before


def fill_fleet(site):
    for number in range(3):
        (sender := site.device(f"d{number}")).send(make_rows(number + 1))
    sender.give_up(4, lib.SIGMOTE_ERR_FULL)


def test_a_fleet(run, site):
    fill_fleet(site)
    result = run("audit --json", 1)
    assert [(each["verified"], each["lost"]) for each in result["devices"]] == [
        (1, 0),
        (2, 0),
        (3, 4),
    ]
    assert run("audit --device d1 --json")["rows"] == 2


@pytest.mark.system
def test_a_fleet_on_a_dask_cluster_and_in_local_processes(run, site):
    from distributed import LocalCluster

    fill_fleet(site)
    closed = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **closed) as cluster:
        remote = run(f"audit --scheduler {cluster.scheduler_address} --json", 1)
        assert cluster.scheduler.n_tasks == 3
    assert remote == run("audit --json", 1) == run("audit --workers 2 --json", 1)
