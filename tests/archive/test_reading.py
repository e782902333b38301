"""`read` by period, as rows come and as Parquet, and `device list`."""

import json
import os
import signal
import subprocess
import sys
from dataclasses import replace
from datetime import UTC, date, datetime
from decimal import Decimal
from types import SimpleNamespace

import pyarrow.parquet
import pytest

from sigmote import batch
from sigmote.errors import InputError
from sigmote.rows import Row
from sigmote.session import archives, parquet, scanning
from support.archives import connect
from support.registry import Sender, make_rows, site_on

ROWS = make_rows(120)  # From 2023-11-14T22:13:20Z, a minute apart.


@pytest.fixture(scope="module")
def filled(embedded):
    for site in site_on(embedded):
        site.device("a").send(ROWS, per_batch=25)
        site.device("mute")
        yield site


@pytest.mark.parametrize(
    ("ends", "rows"),
    [
        ({"since": "2023-11-15"}, ROWS[107:]),
        ({"until": date(2023, 11, 15)}, ROWS[:107]),
        ({"until": "20231115", "timezone": "Europe/Berlin"}, ROWS[:47]),
        ({"since": "2023-11-14T23:14:20+01:00", "until": " 2023-11-14 22:16:20"}, ROWS[1:3]),
        ({"since": datetime(2023, 11, 15, tzinfo=UTC), "timezone": "Asia/Tokyo"}, ROWS[107:]),
        ({"since": "1700000060", "until": 1700000060.5}, ROWS[1:2]),
        ({"since": "2024-01-01"}, []),
        ({"since": "Yesterday", "until": "today"}, ROWS[:107]),
        ({"since": "yesterday", "until": "today", "timezone": "Pacific/Honolulu"}, []),
    ],
)
def test_a_period_is_read_as_people_write_it(filled, ends, rows, monkeypatch):
    now = datetime(2023, 11, 15, 3, tzinfo=UTC)
    monkeypatch.setattr(archives, "datetime", SimpleNamespace(now=now.astimezone))
    with connect(filled) as session:
        found = session.read(**ends)
    assert (found, found.verdict.tally.counts["rows"]) == (rows, len(rows))


@pytest.mark.parametrize(
    ("ends", "words"),
    [
        ({"since": "last week"}, "not in ISO 8601"),
        ({"since": "01/02/2023"}, "not in ISO 8601"),
        ({"until": "2023"}, "not in ISO 8601"),
        ({"until": "2023-02-30"}, "until"),
        ({"since": "2023-11-15", "until": "2023-11-14"}, "swap them"),
        ({"since": "2023-11-15", "until": "2023-11-15"}, "the next day"),
        ({"follow": True}, "never ends"),
    ],
)
def test_a_period_that_is_unclear_is_refused(filled, ends, words):
    with connect(filled) as session, pytest.raises(InputError, match=words):
        session.read(**ends)


def test_the_commands_need_nothing_but_the_file(filled, cli, tmp_path):
    cli("read", "--archive", "kept", "--csv", "a.csv", env=filled.env)
    (tmp_path / "sigmote.toml").write_text(f'contract = "0x{"11" * 20}"')
    alone = "--archive", "kept", "--offline", "--json"
    found = json.loads(cli("read", *alone, "--since", "2023-11-15").stdout)
    assert (len(found["readings"]), found["rows"]) == (13, 13)
    assert json.loads(cli("audit", *alone, "--workers", 2).stdout)["verified"] == 120


def test_device_list_says_when_each_last_reported(filled, cli):
    shown = cli("device", "list", env=filled.env).stdout
    assert "last reported 2023-11-15T00:12:20Z, committed 20" in shown
    assert "has never reported" in shown
    found = json.loads(cli("device", "list", "--json", env=filled.env).stdout)["devices"]
    assert [each["last_reported"] for each in found] == ["2023-11-15T00:12:20Z", None]


def test_parquet_has_one_schema_for_rows_that_differ(site, tmp_path, monkeypatch):
    sender, path = site.device("a"), tmp_path / "rows.parquet"
    sender.send([Row(None, {"n": 2**60 + 1, "t": 4})])
    sender.send([replace(ROWS[0], values={"t": Decimal("4.5")}, text={"door": "=open"})])
    sender.send([Row(5, {"t": None}, text={"t": "ERR"}, units={"t": "°C"})])
    monkeypatch.setattr(parquet, "_GROUP_CELLS", 0)
    with connect(site) as session:
        session.read(since="2100-01-01", parquet=path)
        assert pyarrow.parquet.read_table(path).num_rows == 0
        expected = session.read(parquet=path).to_arrow()
        found = pyarrow.parquet.read_table(path).take([0, 2, 1])  # In order of time.
        assert found.drop(["proof"]).to_pydict().keys() == expected.to_pydict().keys()
        assert found.drop(["proof", "time"]).to_pydict() == expected.drop(["time"]).to_pydict()
        assert found["time"].equals(expected["time"])
        assert (found["n"][0].as_py(), found["proof"][2].as_py()) == (2**60 + 1, "verified")
        pyarrow.parquet.write_table(expected, path)
        with pytest.raises(InputError, match="no earlier output"):
            session.read(parquet=path)


class Enough(Exception):
    pass


def follow(site, monkeypatch, *steps):
    """Takes a step each time that it waits. Returns the rows shown."""
    shown, left = [], list(steps)

    def wait(seconds):
        if not left:
            raise Enough
        left.pop(0)()

    monkeypatch.setattr(scanning, "time", type("Time", (), {"sleep": wait}))
    with connect(site) as session, pytest.raises(Enough):
        session.scan(lambda span: shown.extend(span.rows), follow=True)
    return shown


def test_follow_shows_each_row_once(site, monkeypatch):
    sender = site.device("a")
    sender.send(ROWS[:4])
    sequel = Sender(site, sender.id, sender.key)

    def unnamed():
        assert sender.submit(batch.encode(sender.stream, sender.head, ROWS[4:8], False))

    def forked():
        assert sequel.submit(batch.encode_sequel(sequel.stream, batch.Sequel(sender.stream, 2)))
        sequel.send(ROWS[2:10])

    steps = unnamed, lambda: None, forked, lambda: site.device("b").send(ROWS[10:12])
    assert follow(site, monkeypatch, *steps) == ROWS[:12]


@pytest.mark.system
def test_follow_says_what_was_undone(anvil, monkeypatch, caplog):
    for site in site_on(anvil):
        sender = site.device("a")
        sender.send(ROWS[:2])
        before, head = site.client.evm_snapshot(), sender.head
        sender.send(ROWS[2:4])

        def reorganise(site=site, sender=sender, before=before, head=head):
            site.client.evm_revert(before)
            sender.head = head
            sender.send(ROWS[2:6])

        assert follow(site, monkeypatch, reorganise) == ROWS[:4] + ROWS[2:6]
        assert "undid sequence numbers 2 to 3" in caplog.text


def test_follow_prints_at_once_and_ends_quietly(site):
    sender = site.device("a")
    sender.send(ROWS[:1])
    command = [sys.executable, "-m", "sigmote", "read", "--follow", "--jsonl"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, env=os.environ | site.env, **pipes) as process:
        try:
            assert json.loads(process.stdout.readline())["sequence"] == 0
            sender.send(ROWS[1:2])
            assert json.loads(process.stdout.readline())["sequence"] == 1
        finally:
            process.send_signal(signal.SIGINT)
        assert b"Traceback" not in process.stderr.read()
