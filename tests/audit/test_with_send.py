"""The audit of what `send` really signs."""

import csv
import os
from pathlib import Path

import pytest

import sigmote

HEAD = "time,temp,door\n"
LINES = [f"2026-01-13T08:{n:02d}:00Z,{9 if 12 <= n < 15 else 4}.{n:02d},shut\n" for n in range(30)]


@pytest.fixture
def session(site, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, value in site.env.items():
        monkeypatch.setenv(name, value)
    with sigmote.connect(key=site.device("a").key, outbox="outbox") as opened:
        yield opened


@pytest.fixture
def saved(tmp_path):
    def save(lines, head=HEAD):
        (path := tmp_path / "log.csv").write_text(head + "".join(lines))
        return path

    return save


def test_overlapping_exports_with_their_own_titles(session, saved):
    files = {"B": LINES[10:25][::-1], "A": LINES[:15], "C": LINES[20:], "inner": LINES[5:8]}
    for name, lines in files.items():
        session.send(saved(lines, f"Export {name}\n{HEAD}"))
    for name, lines in files.items():
        assert session.audit(saved(lines, f"Export {name}\n{HEAD}"))
        assert not session.audit(saved(lines, f"Export Z\n{HEAD}"))
        assert not session.audit(saved(lines[:-1], f"Export {name}\n{HEAD}"))
    assert not session.audit(saved(files["A"], f"Export B\n{HEAD}"))
    assert 'which said "Export B"' in str(session.audit(saved(files["A"], f"Export A\n{HEAD}")))
    top = f"Export A\n{HEAD}"
    assert session.audit(saved(LINES[:15], top), since="2026-01-13 08:11", until="2026-01-13 08:13")
    assert session.audit(since="2026-01", until=" 2026-02").to_json()["rows"] == 30
    assert session.audit(saved(LINES[8:13], top), extent="excerpt")
    assert session.audit(saved(LINES[2:9]), since="2026-01-13 08:02", until="2026-01-13 08:09")


def test_a_correction_leaves_the_excursion(session, saved):
    clean = [line.replace(",9.", ",4.") for line in LINES]
    session.send(saved(LINES))
    session.send(saved(clean), correct="the probe was out")
    assert session.audit().to_json()["kinds"] == {"corrected": 3}
    assert not session.audit(saved(clean))
    read = session.read(csv="back.csv")
    assert [row.values["temp"] > 9 for row in read if row.proof == "corrected"] == [True] * 3
    assert (len(read), list(read.to_pandas(corrected=True)["proof"]).count("corrected")) == (33, 3)
    frame = read.to_pandas()
    assert (len(frame), frame["temp"].max() < 8, "proof" in frame) == (30, True, False)
    assert frame["time"].is_monotonic_increasing
    for source in None, saved(clean), "back.csv", read:
        verdict = session.audit(source, accept_corrections=True, limit="temp=2..8")
        assert verdict
        assert "was above 8 for 3 min (3 rows) from 2026-01-13T08:12:00Z" in str(verdict)


def test_the_audits_export_marks_first_values_and_lacks_narrower_rows(session, saved):
    session.send(saved([line.replace(",shut", "") for line in LINES], "time,temp\n"), text=True)
    session.send(saved(LINES))
    session.send(saved([line.replace(",9.", ",4.") for line in LINES]), correct="the probe")
    for source in None, "log.csv":
        assert session.audit(source, accept_corrections=True, csv="out.csv")
        rows = [*csv.DictReader(Path("out.csv").read_text().splitlines())]
        firsts = [row["temp"] for row in rows if row["proof"] == "corrected"]
        assert (len(rows), firsts) == (33, ["9.12", "9.13", "9.14"])
        assert not source or all((r["file"] == "same") == (r["proof"] == "verified") for r in rows)
        assert session.audit("out.csv", accept_corrections=True)


def piped(path):
    reading, writing = os.pipe()
    with os.fdopen(writing, "wb") as out:
        out.write(Path(path).read_bytes())
    return os.fdopen(reading, "rb")


def test_a_file_and_an_export_through_a_pipe(session, saved):
    session.send(saved(LINES))
    session.read(since="2026-01-13 08:05", until="2026-01-13 08:20", csv="back.csv")
    for name, rows in ("log.csv", 30), ("back.csv", 15):
        with piped(name) as pipe:
            assert (verdict := session.audit(f"/dev/fd/{pipe.fileno()}"))
        assert verdict.to_json()["verified"] == rows


@pytest.mark.parametrize("live", [False, True])
def test_other_digits_pass_once_their_file_was_sent(session, saved, live):
    longer = [line.replace(",shut", "0,shut") for line in LINES]
    session.send(saved(LINES))
    assert session.audit(saved(longer)).to_json()["kinds"] == {"changed": 30}
    heads = []
    for _ in range(2):
        with piped(saved(longer)) as pipe:
            assert session.send(f"/dev/fd/{pipe.fileno()}" if live else "log.csv").sent_before == 30
        heads.append(session.audit().devices[0].subject.size)
    assert heads == [31, 31]
    assert (verdict := session.audit(saved(longer)))
    assert "other trailing zeros" in str(verdict)
    assert session.audit(saved(LINES))
    assert not session.audit(saved([*longer[:29], LINES[29]]))
    clean = [line.replace(",9.", ",4.") for line in longer]
    assert session.audit(saved(clean)).to_json()["kinds"] == {"changed": 3}


@pytest.mark.parametrize("names", [("north", "south"), ("1", "2")])
def test_each_sensors_file_passes_by_itself(session, saved, names):
    one, other = ([line.replace("shut", name) for line in LINES] for name in names)
    head = "time,temp,sensor\n"
    session.send(saved(one, f"One\n{head}"), series="sensor")
    session.send(saved(other[:20], f"Other\n{head}"), series="sensor")
    assert (verdict := session.audit(saved(one, f"One\n{head}"), limit="temp=2..8"))
    assert ([*verdict.unchecked], len(verdict.excursions)) == ([names[1]], 2)
    assert session.audit(saved(other[:20], f"Other\n{head}"))
    assert not session.audit("log.csv", extent="all")
    assert not session.audit(saved(one[:20], f"Other\n{head}"))
    assert not session.audit(saved([*one[:12], *one[15:]], f"One\n{head}"))


@pytest.mark.parametrize("series", ["temp", "door"])
@pytest.mark.parametrize("order", [1, -1])
def test_no_series_hides_an_excursion(session, saved, series, order):
    true = [line.replace("shut", "open") if ",9." in line else line for line in LINES]
    clean = [line.replace(",9.", ",4.") for line in LINES]
    for lines in [true, clean][::order]:
        session.send(saved(lines), series=series)
    assert session.audit(saved(clean)).to_json()["kinds"] == {"removed": 3}


def test_equal_rows_of_a_list_count_each_across_batches(session):
    rows = [sigmote.Row(10**18 + n * 10**9, {"t": n}) for n in (0, 1, 1, 2)]
    session.send(rows, rows_per_tx=2)
    assert session.audit(rows)
    assert session.audit([rows[0], *rows[2:]]).to_json()["kinds"] == {"removed": 1}


def test_again_makes_a_conflict(session, saved):
    session.send(saved(LINES))
    session.send(saved([line.replace(",9.", ",4.") for line in LINES]), again=True)
    for source in None, saved(LINES):
        assert session.audit(source).to_json()["kinds"]["conflict"] == 3


def test_a_new_column_and_a_completed_line(session, saved):
    wide = [line.replace("\n", ",51.5\n") for line in LINES]
    session.send(saved([*LINES[:9], LINES[9][:-1]]))
    session.send(saved([*LINES[:9], LINES[9].replace("shut", "shutting")]))
    assert "completed later: 1 row" in str(verdict := session.audit("log.csv"))
    assert verdict
    session.send(saved(LINES[10:]))
    session.send(saved(wide[10:], HEAD.replace("\n", ",rh\n")))
    assert session.audit("log.csv")
    assert session.audit(saved(LINES[10:])).unchecked.keys() == {"rh"}
    read = session.read(csv="back.csv")
    assert (len(read), read[9].text, "rh" in read[10].values) == (30, {"door": "shutting"}, True)
    assert session.audit().to_json()["rows"] == 30
    assert session.audit("back.csv")


@pytest.mark.parametrize(
    ("rest", "completes"), [("5\n", True), ("5\n3,41\n", True), ("\n3,415\n", False)]
)
def test_a_cut_line_without_a_time_is_completed(session, saved, rest, completes):
    start, head = "1,20\n2,30\n3,41", "rpm,load\n"
    session.send(saved(start, head))
    for _ in range(2):
        session.send(saved(start + rest, head))
    rows = (start + rest).count("\n")
    assert (verdict := session.audit("log.csv"))
    assert ("completed later" in str(verdict)) == completes
    assert len(session.read(csv="back.csv")) == session.audit().to_json()["rows"] == rows
    assert session.audit("back.csv")
    assert not session.audit(saved("1,20\n3,415\n", head))
    assert completes or not session.audit(saved("1,20\n2,30\n3,415\n", head))


def test_another_line_completes_none_without_a_time(session, saved):
    session.send(saved("1,20\n2,30\n3,91", "rpm,load\n"))
    session.send(saved("1,20\n2,30\n3,40\n", "rpm,load\n"))
    assert session.audit("log.csv").to_json()["kinds"] == {"removed": 1}
