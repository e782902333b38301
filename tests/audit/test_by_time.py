"""An honest file passes however its rows came, and a falsified one never does."""

import random
from dataclasses import replace
from decimal import Decimal
from itertools import pairwise

import pytest

from sigmote import audit, moments
from sigmote.archive import Period
from sigmote.audit import report, timeline
from sigmote.rows import Row
from support.memory_ledger import ROWS, B, Memory, changed, counts
from support.registry import START_NS, make_rows

MINUTE = 60 * 10**9
ACCEPTING = audit.Wishes(accept_corrections=True)


def during(first=None, stop=None, **more):
    ends = (None if each is None else START_NS + each * MINUTE for each in (first, stop))
    return audit.Wishes(period=Period(*ends), **more)


def words(result):
    return "\n".join(report.conclusion(result))


def kinds(result):
    assert not result.passed
    return result.to_json()["kinds"]


def only(rows, *names):
    return [Row(row.time_ns, {name: row.values[name] for name in names}) for row in rows]


def long_table(count, sensors="abc"):
    return [
        Row(row.time_ns, {"t": row.values["t"] + n}, text={"sensor": sensor})
        for row in make_rows(count)
        for n, sensor in enumerate(sensors)
    ]


@pytest.mark.parametrize("seed", range(12))
def test_a_history_cut_into_overlapping_files(monkeypatch, seed):
    monkeypatch.setattr(timeline, "_MARKED", 2)
    monkeypatch.setattr(timeline, "_SLAB_MARKS", 9)
    chance, ledger, sent = random.Random(seed), Memory(), set()
    true = long_table(20) if seed % 2 else make_rows(60)
    cuts = [0, *sorted(chance.sample(range(3, 60, 3), 4)), 60]
    pieces = [range(max(a - 6, 0), b) for a, b in pairwise(cuts)]
    for piece in chance.sample(pieces, len(pieces)):
        new = [true[at] for at in piece if at not in sent][:: chance.choice([1, -1])]
        ledger.send_noted(new, [true[at] for at in piece])
        sent.update(piece)
    for rows in true, chance.sample(true, 60), *([true[at] for at in piece] for piece in pieces):
        assert (result := ledger.audit(rows)).passed, words(result)
    for at in 0, 59, chance.randrange(60):
        assert kinds(ledger.audit(changed(true, at, t="99"))) == {"changed": 1}
        assert kinds(ledger.audit([*true[:at], *true[at + 1 :]])) == {"removed": 1}
        assert ledger.audit([*true, true[at]]).tally.counts["lost"] == 1


def test_a_clean_file_sent_over_a_true_one():
    clean = [*ROWS[:40], *ROWS[45:]]
    for ledger in (
        Memory().send_noted(ROWS).send_noted([], clean),
        Memory().send_noted(clean).send_noted(ROWS[40:45], ROWS),
        Memory().send(ROWS).send(clean, stream=2),
    ):
        assert ledger.audit(ROWS).passed
        assert kinds(ledger.audit(clean))["removed"] == 5


@pytest.mark.parametrize("part", [slice(None, 70), slice(30, None), slice(14, 70)])
def test_a_file_cut_short_fails_unless_its_period_is_given(part):
    ledger, rows = Memory().send_noted(ROWS), ROWS[part]
    assert kinds(result := ledger.audit(rows)) == {"removed": 100 - len(rows)}
    assert "cut short" in words(result)
    assert ledger.audit(rows, "excerpt").passed
    result = ledger.audit(rows, wishes=during(part.start, part.stop))
    assert (result.passed, "straight on" in words(result)) == (True, True)
    assert kinds(ledger.audit(rows[1:-1], wishes=during(part.start or 0, part.stop or 100))) == {
        "removed": 2
    }


def test_a_file_is_cut_short_even_if_the_rest_has_not_landed():
    result = Memory().send_noted(ROWS[:50], ROWS).audit(ROWS[:50])
    assert kinds(result) == {"note": 1}


def test_rows_of_the_file_outside_the_period_are_not_checked():
    ledger = Memory().send_noted(ROWS)
    result = ledger.audit(changed(ROWS, 5, t="1"), wishes=during(10, 30))
    assert (result.passed, counts(result)[0]) == (True, 20)
    assert list(result.unchecked) == ["80 of the file's rows"]
    assert result.to_json()["period"]["until"] == "2023-11-14T22:43:20Z"
    assert kinds(ledger.audit(ROWS[:10], wishes=during(50))) == {"removed": 50}
    assert kinds(ledger.audit([], wishes=during(50))) == {"removed": 50}


def test_an_old_gap_does_not_fail_a_later_period():
    ledger = Memory().send(ROWS[:20]).give_up(15).send(ROWS[35:])
    assert counts(ledger.audit(wishes=during(40))) == (60, 60, 60, 0, 0, 0)
    assert kinds(ledger.audit(wishes=during(25, 30))) == {"gap": 15}


def test_a_long_table_may_end_amid_a_time():
    rows = long_table(10)
    ledger = Memory().send_noted(rows[:14]).send_noted(rows[14:], rows, "beside")
    assert [ledger.audit(each).passed for each in (rows[:14], rows, None)] == [True] * 3
    assert kinds(ledger.audit(rows[:13])) == {"removed": 1}


def test_a_long_table_that_went_in_batches_has_no_conflict():
    ledger = Memory().send(rows := long_table(20), 2)
    assert ledger.audit(rows).passed
    assert ledger.audit().passed


def test_equal_rows_count_each():
    rows = [*ROWS[:9], ROWS[8], *ROWS[9:20]]
    ledger = Memory().send_noted(rows[:9]).send_noted(rows[9:], rows, "beside")
    assert ledger.audit(rows).passed
    assert kinds(ledger.audit(ROWS[:20])) == {"removed": 1}


@pytest.mark.parametrize("joined", [False, True])
def test_other_channels_of_the_same_times(joined):
    t, rh = only(ROWS, "t"), only(ROWS, "rh")
    ledger = Memory().send_noted(t).send_noted(rh)
    if joined:
        ledger.send_noted(ROWS, how="amend")
    for rows, unchecked in (t, ["rh"]), (rh, ["t"]), (ROWS, []), (None, []):
        result = ledger.audit(rows)
        assert (result.passed, list(result.unchecked)) == (True, unchecked)
    assert not ledger.audit(changed(ROWS, 3, rh=None)).passed
    assert not ledger.audit([*t, t[5]]).passed


def test_two_files_that_share_a_column():
    t, rh = ([replace(r, text={"site": "hall"}) for r in only(ROWS, n)] for n in ("t", "rh"))
    ledger = Memory().send_noted(t).send_noted(rh, how="beside")
    assert ledger.audit(t).passed
    assert not ledger.audit([*t[:5], *t[6:]]).passed


def test_a_column_left_out_fails_unless_such_a_file_was_sent():
    ledger, narrow = Memory().send_noted(ROWS), only(ROWS, "t")
    assert kinds(ledger.audit(narrow)) == {"column": 1}
    result = ledger.send_noted([], narrow).audit(narrow)
    assert (result.passed, list(result.unchecked)) == (True, ["rh"])


def test_rows_without_a_time_among_others():
    rows = [*ROWS[:10], *make_rows(1, 7, timed=False), *ROWS[10:20]]
    ledger = Memory().send_noted(rows)
    assert ledger.audit(rows[::-1]).passed
    assert kinds(ledger.audit(ROWS[:20])) == {"removed": 1}
    assert not ledger.audit(changed(rows, 10, t="1")).passed
    assert ledger.send_noted([rows[10]], rows[5:15]).audit(rows).passed


def test_a_conflict_fails_with_or_without_a_file():
    clean = changed(ROWS, 40, t="5")
    ledger = Memory().send_noted(ROWS).send_noted(clean, how="again")
    for rows in None, ROWS, clean:
        result = ledger.audit(rows, wishes=ACCEPTING)
        assert kinds(result)["conflict"] == 1
        assert "t was 20.10, and was then signed as 5" in str(result.tally.findings[0])
    assert ledger.audit(wishes=during(41)).passed


def test_conflicts_cost_one_ruling_for_each_pattern(monkeypatch):
    calls, replay = [], moments.replay
    monkeypatch.setattr(moments, "replay", lambda each: calls.append(1) or replay(each))
    rows = make_rows(3000)
    other = [changed([row], 0, t="1")[0] if n % 2 else row for n, row in enumerate(rows)]
    result = Memory().send(rows, 1000).send(other, 1000, stream=2).audit()
    assert (kinds(result), len(calls) < 9) == ({"conflict": 1500}, True)


def test_a_correction_fails_until_it_is_accepted():
    mended = changed(ROWS, 40, t="5")
    ledger = Memory().send_noted(ROWS)
    ledger.send_noted(mended[40:41], mended, "amend", correction="probe fell out")
    for rows in None, mended:
        assert kinds(ledger.audit(rows)) == {"corrected": 1}
        result = ledger.audit(rows, wishes=ACCEPTING)
        assert result.passed
        assert result.tally.findings[0].detail.endswith('as 5, because "probe fell out"')
    assert kinds(ledger.audit(ROWS, wishes=ACCEPTING))["changed"] == 1


def test_a_correction_through_an_older_stream():
    mended = changed(ROWS, 40, t="5")
    ledger = Memory().send_noted(ROWS[:9]).send_noted(ROWS[9:], stream=2)
    ledger.send_noted(mended[40:41], mended, "amend", correction="why")
    assert ledger.audit(mended, wishes=ACCEPTING).passed


def test_rows_that_are_not_proven_contradict_none():
    ledger = Memory().send(long_table(2), 2)
    ledger.first_stream[:] = [replace(each, signer=None) for each in ledger.first_stream]
    assert kinds(ledger.audit()) == {"unproven": 6}


@pytest.mark.parametrize(("whole", "good"), [("49.5", True), ("59.5", False)])
def test_a_cut_line_is_completed_only_by_what_extends_it(whole, good):
    cut, true = (changed(ROWS[:20], 9, rh=each) for each in ("4", whole))
    ledger = Memory().send_noted(cut[:10], unended="rh")
    ledger.send_noted(true[9:10], true, "amend").send_noted(true[10:], true)
    assert [ledger.audit(rows).passed for rows in (true, None, cut)] == [good, good, False]


def test_either_spelling_of_a_number_that_was_sent_in_both():
    short = [Row(r.time_ns, {n: v.normalize() for n, v in r.values.items()}) for r in ROWS]
    ledger = Memory().send_noted(ROWS)
    assert not ledger.audit(short).passed
    ledger.send_noted(short, how="again")
    assert [ledger.audit(rows).passed for rows in (ROWS, short, None)] == [True] * 3


@pytest.mark.parametrize("flat", [False, True])
@pytest.mark.parametrize(
    ("by", "said"), [(60 * MINUTE, "1 h later"), (-330 * MINUTE, "5 h 30 min earlier")]
)
def test_times_that_are_all_off(flat, by, said):
    rows = [Row(row.time_ns, {"door": Decimal(0)}) for row in ROWS] if flat else ROWS
    ledger = Memory().send(make_rows(50, 2000)).send_noted(rows, device=B)
    result = ledger.audit([replace(row, time_ns=row.time_ns + by) for row in rows])
    assert kinds(result) == {"changed": 100}
    assert result.to_json()["times_off_by"] == {"seconds": by // 10**9, "rows": 100}
    assert f"All times are off by the same amount: the file's are {said}" in words(result)


def test_the_verdict_tells_of_late_future_and_revoked_rows():
    ledger = Memory().send(make_rows(150))
    ledger.registered[0] = replace(ledger.registered[0], state="revoked")
    said = words(ledger.audit())
    for part in "60 rows came late", "14 rows lay in the future", "since been revoked: 150 rows":
        assert part in said


def test_a_file_that_was_sent_twice_may_not_have_one_row_twice():
    ledger = Memory().send(ROWS).send(ROWS)
    assert (result := ledger.audit(ROWS)).passed
    assert not result.unchecked
    assert kinds(ledger.audit([*ROWS[:41], *ROWS[40:]]))["inserted"] == 1
    assert (result := ledger.audit([*ROWS, *ROWS])).passed
    assert [*result.unchecked] == ["how often 100 rows occurred"]


def test_a_note_that_misnames_its_sensors_excuses_nothing():
    a, b = long_table(10, "a"), long_table(10, "b")
    for rows, passes in (b, True), (changed(a, 3, t="99"), False):
        ledger = Memory().send_noted(a).send_noted(rows, series=("sensor",), sensors=("b",))
        assert ledger.audit(a).passed == passes
