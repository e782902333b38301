"""The audit of what `send` really signs."""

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
    assert (len(read), "proof" in read.to_pandas()) == (33, True)
    for source in None, saved(clean), "back.csv", read:
        verdict = session.audit(source, accept_corrections=True, limit="temp=2..8")
        assert verdict
        assert "was above 8 for 3 min (3 rows) from 2026-01-13T08:12:00Z" in str(verdict)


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
