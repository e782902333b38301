"""`sigmote.connect()`, as a program uses it."""

import os
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from datetime import UTC, datetime, timedelta
from importlib.metadata import version

import pandas
import pytest

import sigmote
from sigmote import batch, keystore
from sigmote.chains.process import free_ports
from sigmote.keystore import Key
from support.registry import START_NS, make_rows, site, write_csv  # noqa: F401


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def sender(site, folder, monkeypatch):  # noqa: F811
    for name, value in site.env.items():
        monkeypatch.setenv(name, value)
    device = site.device("sensor")
    keystore.save("device.json", device.key, "", light=True)
    return device


@pytest.fixture
def session(sender):
    with sigmote.connect(key="device.json") as opened:
        yield opened


def test_the_first_reading_in_ten_lines(root, tmp_path):
    example = root / "examples/first_reading.py"
    (tmp_path / "sigmote.toml").write_text('rpc = "127.0.0.1:1"\nkey = "absent.json"')
    shown = subprocess.check_output([sys.executable, example], cwd=tmp_path, text=True)
    assert "+00:00 21.5\n" in shown
    assert "Passed: the ledger has every row" in shown
    assert len(example.read_text().splitlines()) <= 10
    assert os.listdir(tmp_path) == ["sigmote.toml"]  # noqa: PTH208


def test_importing_loads_nothing():
    script = "import sys, sigmote; print(*(m for m in sys.modules if m.startswith('sigmote.')))"
    assert subprocess.check_output([sys.executable, "-c", script]).split() == []
    assert sigmote.__version__ == version("sigmote")
    assert all(getattr(sigmote, name) for name in sigmote.__all__)


def test_a_file_and_its_rows_are_one(session, folder):
    rows = make_rows(5)
    file = write_csv(folder / "a.csv", rows)
    assert session.send(file, rows_per_tx=2).transactions == 3
    assert session.send("a.csv").sent_before == session.send(rows).sent_before == 5
    assert session.audit("a.csv", html="report.html").passed
    assert "Audit of a.csv" in (folder / "report.html").read_text()
    assert session.read() == rows
    assert session.audit(rows)
    verdict = session.audit([*rows[:4], sigmote.Row(rows[4].time_ns, {"t": 1, "rh": 44})])
    assert not verdict
    assert "t is 1 in the file" in str(verdict)


def test_a_period_as_rows_and_as_tables(session, sender):
    rows = make_rows(5)
    session.send(rows)
    sender.site.device("other").send(make_rows(1, 2))
    start = datetime.fromtimestamp(START_NS // 10**9, UTC)
    found = session.read(since=start + timedelta(minutes=1), until=rows[3].time_ns)
    assert found == rows[1:3] == session.read("2023-11-14T23:14+01:00", "2023-11-14T22:16Z")
    assert session.read(until="2023-11-14 23:14", timezone="Europe/Berlin") == rows[:1]
    assert (found[0].time, found[0].device) == (start + timedelta(minutes=1), "sensor")
    frame, table = found.to_pandas(), found.to_arrow(exact=True)
    assert list(frame) == table.column_names == ["time", "device", "t", "rh"]
    assert (frame["time"][0], list(frame["t"])) == (found[0].time, [20.07, 20.14])
    assert session.audit(table, ignore="device", extent="excerpt")
    assert len(session.read(device=[])) == 6
    assert len(session.read(until="2020-01-01").to_pandas()) == 0


def test_a_generator_is_delivered_while_it_runs(session):
    committed = threading.Event()

    def sensor():
        yield {"t": 1}
        while not session.read():
            committed.wait(0.1)
        yield {"t": 2}

    assert session.send(sensor()).committed == 2


def test_a_generator_may_be_bound_to_its_thread(session):
    with closing(sqlite3.connect(":memory:")) as database:
        cursor = database.execute("select 1.5 union select 2.5")
        assert session.send({"t": t} for (t,) in cursor).committed == 2


@pytest.mark.parametrize("error", [KeyboardInterrupt, ZeroDivisionError])
def test_a_generator_that_raises_ends_delivery(session, error):
    def sensor():
        yield {"t": 1}
        while not session.read():
            threading.Event().wait(0.1)
        raise error

    with pytest.raises(error):
        session.send(sensor())
    session.send([{"t": 2}])
    assert len(session.read()) == 2


def test_a_failed_delivery_raises_and_resumes(session):
    with pytest.raises(sigmote.Undelivered) as caught:
        session.send(make_rows(3), rpc=f"127.0.0.1:{free_ports(1)[0]}", wait=0)
    assert (caught.value.report.pending, session.send().committed) == (3, 3)


def test_unproven_rows_come_only_on_request(session, sender):
    session.send(make_rows(2))
    unreadable = batch.encode(sender.stream, sender.head, make_rows(3, 2))[:-1]
    assert sender.submit(unreadable)
    with pytest.raises(sigmote.Unproven) as caught:
        session.read()
    assert caught.value.verdict.tally.counts["unproven"] == 3
    assert list(session.read(check=False).to_pandas()["proof"]) == ["verified"] * 2


def test_a_commands_table_in_the_file_holds(sender, folder, caplog):
    reader = Key.generate("p256")
    toml = f'key = "device.json"\n[send]\nencrypt_to = "{reader.public_key.hex()}"'
    (folder / "sigmote.toml").write_text(toml)
    with sigmote.connect() as session:
        session.send(make_rows(2))
        assert session.read() == []
        assert "2 rows are sealed" in caplog.text
        assert session.read(decrypt_with=reader) == make_rows(2)
    with pytest.raises(sigmote.InputError, match="closed"):
        session.read()


def test_a_keyword_beats_the_environment_and_that_the_file(sender, folder, monkeypatch):
    (folder / "sigmote.toml").write_text('key = "device.json"\nrows_per_tx = 1')
    monkeypatch.setenv("SIGMOTE_ROWS_PER_TX", "2")
    assert sigmote.connect().send(make_rows(6)).transactions == 3
    assert sigmote.connect(rows_per_tx=3).send(make_rows(6, 6)).transactions == 2


@pytest.mark.parametrize(
    ("keywords", "toml", "variable", "words"),
    [
        ({"encrypt_too": "a"}, "", None, "nearest is `encrypt_to`"),
        ({"window": 0}, "", None, "a whole number from 1"),
        ({"wait": float("nan")}, "", None, "a number from 0"),
        ({"extent": "most"}, "", None, "excerpt or batches or all"),
        ({"key": b"\1" * 32}, "", None, "a path"),
        ({}, "[sned]", None, r"nearest is \[send\]"),
        ({}, "", "SIGMOTE_ENCRYPT_TOO", "SIGMOTE_ENCRYPT_TO$"),
    ],
)
def test_a_wrong_setting_is_refused_at_once(folder, monkeypatch, keywords, toml, variable, words):
    (folder / "sigmote.toml").write_text(toml)
    if variable:
        monkeypatch.setenv(variable, "a")
    with pytest.raises(sigmote.InputError, match=words):
        sigmote.connect(**keywords)


def test_a_frame_with_text_goes_there_and_back(session):
    times = pandas.to_datetime([START_NS, START_NS + 10**9], utc=True)
    frame = pandas.DataFrame({"time": times, "t": [4.5, 9.25], "state": ["OK", "ALARM"]})
    session.send(frame)
    assert session.audit(frame).passed
    assert not session.audit(frame.assign(state="OK")).passed
    assert session.read().to_pandas().drop(columns="device").equals(frame)
