"""Edits that leave every row's key as it was, and flags that could hide one."""

import io

import pytest

import sigmote
from sigmote.cli.wording import spoken
from sigmote.session import Listener

LOG = "Truck B\nsampled at,t,alarm\n2026-01-13 08:00,4.1,\n2026-01-13 08:01,4.2,\nAverage,4.15\n"


@pytest.fixture
def session(site, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, value in site.env.items():
        monkeypatch.setenv(name, value)
    key, listener = site.device("a").key, Listener(wording=spoken)
    with sigmote.connect(key=key, outbox="outbox", listener=listener) as opened:
        yield opened


def test_the_times_heading_and_zone_are_held_against_the_note(session, saved):
    session.send(saved(LOG), timezone="Europe/Berlin")
    assert session.audit(saved(LOG), timezone="+01:00")
    assert not session.audit(saved(LOG.replace(" 08:", " 07:")))
    assert not session.audit(saved(LOG.replace(" 08:", " 09:")), timezone="+02:00")
    assert not session.audit(saved(LOG.replace("sampled", "exported")), timezone="+01:00")
    converted = session.audit(saved(LOG.replace("sampled at", "time")), timezone="+01:00")
    assert (converted.passed, list(converted.unchecked)) == (True, ["time"])


def test_a_column_without_cells_cannot_be_removed(session, saved):
    session.send(saved(LOG))
    assert "lacks it" in str(session.audit(saved(LOG.replace(",alarm", "").replace(",\n", "\n"))))


def test_rows_do_not_pass_under_another_files_title(session, saved):
    other = LOG.replace("Truck B", "Truck C").replace(" 08:", " 09:")
    session.send(saved(LOG))
    session.send(saved(other))
    joined = other.replace("alarm\n", "alarm\n" + "".join(LOG.splitlines(keepends=True)[2:4]))
    verdict = session.audit(saved(joined))
    assert not verdict
    assert 'signed with the line "Truck B"' in str(verdict)


def test_a_footer_may_have_the_cell_of_an_ignored_column(session, saved):
    session.send(saved(LOG), ignore="t")
    verdict = session.audit(saved(LOG))
    assert (verdict.passed, set(verdict.unchecked)) == (True, {"t", "Average, 4.15"})
    assert not session.audit(saved(LOG.replace("Average", "Maximum")))


def test_what_a_flag_passes_over_is_listed(session, saved):
    session.send(saved(LOG))
    edited = saved(LOG.replace("4.1,", "4.14,HOT"))
    verdict = session.audit(edited, digits=2, missing="HOT")
    assert set(verdict.unchecked) == {"digits after the first 2", "HOT"}
    row = {"time": "2026-01-14T00:00Z", "t": 1, "who": "Ann"}
    session.send([row], ignore="who")
    assert "who" in session.audit([row], ignore="who").unchecked


def test_the_page_shows_text_as_it_was_signed(session):
    session.send([{"s": "`rpc=URL`"}, {"s": "\u202eKO"}])
    session.audit(html=(page := io.StringIO()))
    assert "<td>`rpc=URL`</td>" in page.getvalue()
    assert "<td>\\u202eKO</td>" in page.getvalue()


def table(order, under="Avg", total="8.3"):
    lines = [
        ["TIMESTAMP", "t", "rh", "lat"],
        ["TS", "C", "%", "deg"],
        ["", under, "Smp" if under == "Avg" else "Avg", "Max"],
        ["2026-01-13 08:00", "4.1", "70", "52.1"],
        ["2026-01-13 08:01", "4.2", "71", "52.2"],
        ["Total", total, "141" if total == "8.3" else "8.3", "104.3"],
    ]
    return "".join(",".join(cells[at] for at in order) + "\n" for cells in lines)


@pytest.mark.parametrize("ignore", [(), ("lat",)])
@pytest.mark.parametrize("order", [(0, 1, 2, 3), (0, 3, 2, 1), (3, 2, 1, 0), (2, 0, 3, 1)])
def test_lines_may_follow_their_columns(session, saved, ignore, order):
    session.send(saved(table(range(4))), ignore=ignore)
    assert session.audit(saved(table(order)))
    assert session.audit(saved(table(order)), ignore=ignore)
    assert not session.audit(saved(table(order, under="Smp")))
    assert not session.audit(saved(table(order, total="141")))


@pytest.mark.parametrize("numbers", ["4711 4712 4713", "1 2 9"])
def test_an_identifier_in_the_first_column_is_signed(session, saved, numbers):
    rows = [f"{n},2026-01-13 08:0{at},4.1\n" for at, n in enumerate(numbers.split())]
    session.send(saved(text := "No.,time,t\n" + "".join(rows)))
    assert session.audit(saved(text))
    assert not session.audit(saved(text.replace(rows[2], f"5{rows[2]}")))
