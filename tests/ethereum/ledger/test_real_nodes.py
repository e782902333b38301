"""A real file through `send` and `audit`, on real nodes."""

import json

import pytest

from sigmote import chains, keystore
from sigmote.keystore import Key
from support.registry import make_rows, write_csv

pytestmark = pytest.mark.system

CLEAN = {
    "rows": 2665,
    "committed": 2665,
    "verified": 2665,
    "lost": 0,
    "duplicates": 0,
    "altered": 0,
}


@pytest.fixture
def run(cli, tmp_path):
    for name in "device.json", "new.json":
        keystore.save(tmp_path / name, Key.generate(), "")

    def invoke(*arguments, status=0):
        result = cli(*arguments, "--json", status=status, env={"SIGMOTE_PASSWORD": ""})
        return json.loads(result.stdout)

    return invoke


def counts(result):
    return {name: result[name] for name in CLEAN}


def test_geth_proves_a_file_and_names_a_changed_digit(run, geth, shared, tmp_path):
    file = shared / "readings/datatest.txt"
    run("deploy", "--rpc", geth.url, "--key", "device.json")
    assert run("doctor")["passed"]
    run("send", file)
    assert counts(run("audit", file)) == counts(run("audit")) == CLEAN

    lines = file.read_text().splitlines()
    lines[1234] = lines[1234][:-1] + "7"
    (tmp_path / "changed.txt").write_text("\n".join(lines))
    result = run("audit", "changed.txt", status=1)
    assert counts(result) == CLEAN | {"verified": 2664, "altered": 1}
    (finding,) = result["findings"]
    assert (finding["row"], finding["line"]) == (1234, 1235)
    assert [each["channel"] for each in finding["differences"]] == ["Occupancy"]


def test_geth_refuses_a_revoked_key_and_a_new_one_carries_on(run, geth, tmp_path):
    file, outbox = tmp_path / "log.csv", ("--outbox", "outbox")
    run("deploy", "--rpc", geth.url, "--key", "device.json", "--id", "hall")
    run("send", write_csv(file, make_rows(20)), *outbox)
    run("device", "revoke", "hall")
    assert "revoked" in run("send", write_csv(file, make_rows(50)), *outbox, status=1)["problem"]
    result = run("audit", file, status=1)
    assert (result["verified"], result["lost"]) == (20, 30)

    run("device", "rotate", "hall", "new.json")
    run("send", file, "--key", "new.json", *outbox)
    result = run("audit", file)
    assert (result["verified"], result["duplicates"]) == (50, 0)
    (device,) = result["devices"]
    assert ([key["state"] for key in device["keys"]], len(device["streams"])) == (
        ["revoked", "active"],
        1,
    )


def test_goquorum_with_one_of_four_validators_stopped(run, shared):
    file = shared / "readings/datatest.txt"
    with chains.start("quorum", nodes=4) as chain:
        nodes = [word for url in chain.urls for word in ("--rpc", url)]
        run("deploy", "--ledger", "quorum", *nodes, "--key", "device.json")
        chain.processes[0].stop()  # The first choice, so every command must also fail over.
        run("send", file, "--rows-per-tx", 500)
        assert counts(run("audit", file)) == CLEAN
        assert run("device", "list")["devices"][0]["funds"] == "0"


def test_demo_on_a_real_file(run, shared):
    assert counts(run("demo", shared / "readings/datatest.txt")) == CLEAN
