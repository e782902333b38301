"""From watched folders to the ledger."""

import gzip
import shutil
from pathlib import Path

import pytest

from sigmote import keystore
from sigmote.collect.files import Files
from sigmote.devices import ids
from sigmote.keystore import Key
from sigmote.ledgers.base import NewKey
from support.chains import eventually
from support.gateway import Gateway, cells, figure

BY_NAME = {"folder": "in", "file": "{device}.csv"}


def line(minute, rest):
    return f"2026-01-01T00:{minute:02}:00Z,{rest}"


def append(name, text):
    with Path("in", name).open("a") as file:
        file.write(text)


@pytest.fixture
def gateway(site, tmp_path):
    (tmp_path / "in").mkdir()
    return Gateway(site, tmp_path, "hall", "roof")


@pytest.fixture
def settled(monkeypatch):
    """Waits until the files have been read as they are now, and all is committed."""
    read, take = set(), Files.take

    def noting(files, change):
        done = take(files, change)
        read.add((change.path.name, change.version))
        return done

    def wait(collector, *names):
        for name in names:
            status = Path("in", name).stat()
            eventually(lambda: (name, f"{status.st_size} {status.st_mtime_ns}") in read)  # noqa: B023
        eventually(lambda: not figure(collector, "oldest_pending_seconds"))

    monkeypatch.setattr(Files, "take", noting)
    return wait


def values(gateway, device="hall"):
    return [cells(row)["t"] for row in gateway.rows(device)]


def test_a_file_that_is_being_written_and_then_rotated(gateway, settled):
    append("hall.csv", f"Cellar\ntime,t\n{line(0, '10.25')}\n{line(1, '11.2')}")
    append("roof.csv.tmp", f"time,t\n{line(0, '1')}\n")
    with gateway.running(BY_NAME) as collector:
        settled(collector, "hall.csv")
        assert values(gateway) == ["10.25"]
        assert values(gateway, "roof") == []
        append("hall.csv", f"5\n{line(2, '12.25')}\n")
        Path("in/hall.csv").rename("in/old")
        Path("in/roof.csv.tmp").rename("in/roof.csv")
        settled(collector, "old", "roof.csv")
        gateway.audit("in/old", device="hall")
        append("hall.csv", f"time,t\n{line(2, '13.25')}\n{line(3, '14.25')}\n")
        settled(collector, "hall.csv")
    assert values(gateway) == ["10.25", "11.25", "12.25", "13.25", "14.25"]
    assert values(gateway, "roof") == ["1"]
    assert gateway.unread() == []
    gateway.audit()


@pytest.mark.parametrize("stamp", [False, True])
def test_rows_without_times_are_followed_through_renames(gateway, settled, stamp):
    table = BY_NAME | {"stamp": stamp}
    append("hall.csv", "t\n1\n1\n")
    with gateway.running(table) as collector:
        settled(collector, "hall.csv")
    append("hall.csv", "2\n")
    Path("in/hall.csv").rename("in/hall.csv.1")
    append("hall.csv", "t\n1\n1\n3\n")
    with gateway.running(table) as collector:
        settled(collector, "hall.csv.1", "hall.csv")
        append("hall.csv", "4\n")
        shutil.copy("in/hall.csv", "in/.copy")
        Path("in/.copy").rename("in/hall.csv")
        Path("packed").write_bytes(gzip.compress(Path("in/hall.csv.1").read_bytes()))
        Path("packed").rename("in/hall.csv.2.gz")
        settled(collector, "hall.csv", "hall.csv.2.gz")
    assert sorted(values(gateway)) == ["1", "1", "1", "1", "2", "3", "4"]
    assert {row.time_ns is not None for row in gateway.rows("hall")} == {stamp}
    gateway.audit()


def test_a_column_divides_a_file_and_bad_lines_are_recorded_once(gateway, settled):
    rows = [line(0, "hall,1"), line(0, "roof,2"), line(0, "shed,3"), line(1, "hall,4,5,6")]
    append("all.csv", "\n".join(["time,sensor,t", *rows, line(2, "hall,7"), ""]))
    Path("in/scan.pdf").write_bytes(b"%PDF-1.4")
    with gateway.running({"folder": "in", "device_column": "sensor"}) as collector:
        settled(collector, "all.csv", "scan.pdf")
        append("all.csv", line(3, "roof,8\n"))
        settled(collector, "all.csv")
        assert collector.faults() == []
    assert (values(gateway), values(gateway, "roof")) == (["1", "7"], ["2", "8"])
    reasons = [each["reason"] for each in gateway.unread()]
    assert len(reasons) == 3
    assert all(word in str(reasons) for word in ('"shed"', "line 5", "is a PDF"))
    gateway.audit()


@pytest.mark.parametrize("minute", [0, 1, 2])
def test_an_edited_row_is_left_out_until_it_is_signed_as_a_correction(gateway, settled, minute):
    path, rows = Path("in/hall.csv"), [line(n, f"{n}.5\n") for n in range(4)]
    path.write_text("".join(["time,t\n", *rows[:3]]))
    with gateway.running(BY_NAME) as collector:
        settled(collector, "hall.csv")
        rows[minute] = line(minute, "9.75\n")
        for count in 3, 4:
            Path("draft").write_text("".join(["time,t\n", *rows[:count]]))
            Path("draft").replace(path)
            settled(collector, "hall.csv")
    assert values(gateway) == ["0.5", "1.5", "2.5", "3.5"]
    (record,) = gateway.unread()
    assert f"the row of 2026-01-01T00:0{minute}:00Z is left out" in record["reason"]
    with gateway.session() as session:
        assert session.audit(path).to_json()["kinds"] == {"changed": 1}
        assert session.send(path, key="keys/hall.json", correct="a slip").corrected == 1
    gateway.audit(path, accept_corrections=True)


def test_a_series_tells_two_files_of_one_device_apart(gateway, settled):
    for probe, value in ("top", 1), ("low", 2):
        append(probe, "".join(["time,probe,t\n", *(line(n, f"{probe},{value}\n") for n in (0, 1))]))
    with gateway.running({"folder": "in", "device": "hall", "series": "probe"}) as collector:
        settled(collector, "top", "low")
    assert (sorted(values(gateway)), gateway.unread()) == (["1", "1", "2", "2"], [])
    gateway.audit("in/top")


def test_a_sealed_file_goes_on_under_a_new_key(gateway, settled, site):
    reader, old = Key.generate("p256"), Path("keys/hall.json")
    for minute in 0, 1:
        append("hall.csv", "time,t\n" * (not minute) + line(minute, f"{minute}.5\n"))
        with gateway.running(BY_NAME, encrypt_to=reader.public_key) as collector:
            settled(collector, "hall.csv")
            assert collector.faults() == []
        old.rename(f"{old}.{minute}")
        keystore.save(old, key := Key.generate(site.ledger.curve), "", light=True)
        site.ledger.rotate(site.chain.admin, [NewKey(ids.parse("hall"), key.public_key)], 10**18)
    gateway.audit("in/hall.csv", decrypt_with=[reader])


def test_a_file_is_stored_while_the_node_is_away(gateway, settled, mosquitto):
    mosquitto.stop()  # Its port is ours, and now has no listener.
    append("hall.csv", f"time,t\n{line(0, '1')}\n")
    with gateway.running(
        BY_NAME, settings={"rpc": (f"http://127.0.0.1:{mosquitto.port}",)}
    ) as collector:
        eventually(lambda: figure(collector, "backlog_rows") == 1 and collector.faults())
    Path("in/hall.csv").unlink()
    with gateway.running(BY_NAME) as collector:
        settled(collector)
    assert values(gateway) == ["1"]
