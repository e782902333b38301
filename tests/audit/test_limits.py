"""Silences and excursions, and how they are asked for."""

from dataclasses import replace
from datetime import timedelta
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sigmote import audit
from sigmote.archive import Period
from sigmote.audit import asked, results, timeline
from sigmote.audit.asked import Limit
from sigmote.errors import InputError
from sigmote.ledgers.base import Basis, Block
from sigmote.rows import Row
from support.memory_ledger import ROWS, B, Memory
from support.registry import START_NS

MINUTE = 60 * 10**9


def series(values, **more):
    return [Row(START_NS + n * MINUTE, {"T (°C)": v}, **more) for n, v in enumerate(values.split())]


def excursions(ledger, limit="t=2..8", rows=None):
    result = ledger.audit(rows, wishes=audit.Wishes(limits=(Limit.parse(limit),)))
    result.check_limits()
    return [(e["seconds"], e["rows"], e["extreme"]) for e in result.to_json()["excursions"]]


def silences(result):
    return [(each["device"], each["seconds"]) for each in result.to_json()["silences"]]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("temp=2..8", "temp=2..8"),
        (" Air temp = -25 .. -15 ", "Air temp=-25..-15"),
        ("t=..8", "t=..8"),
        ("t=-.5..", "t=-0.5.."),
        ("t=2.5...8,5", "t=2.5..8.5"),
        ("t=\u22122°C\u20268 °C", "t=-2..8°C"),
        ("t=2 to 8 degC", "t=2..8degC"),
        ("t=2-8", "t=2..8"),
        ("t=-inf..1e3", "t=..1000"),
        ("rh<=60%", "rh=..60%"),
        ("-25 <= t ≤ -15", "t=-25..-15"),
        ("t: 2:8", "t=2..8"),
        ("a=b=+1:2m/s", "a=b=1..2m/s"),
    ],
)
def test_limits_as_they_are_typed(typed, meant):
    assert str(Limit.parse(typed)) == meant


@pytest.mark.parametrize(
    "typed",
    ["t", "t=", "t=..", "t=8", "t=-8", "=1..2", "t=8..2", "t=nan..", "t=1C..2F", "t=..1,000"],
)
def test_what_is_no_limit(typed):
    with pytest.raises(InputError):
        Limit.parse(typed)


@pytest.mark.parametrize(
    "typed",
    ["90m", "90 MIN", "1h30m", "1,5 hours", "PT1H30M", "1:30:00", "5400", timedelta(0, 5400)],
)
def test_intervals_as_they_are_typed(typed):
    assert asked.spell(asked.interval(typed)) == "1 h 30 min"


@pytest.mark.parametrize("typed", ["", "0", "-5m", "m", "5 moons", "1h30", "P1M", "9" * 30])
def test_what_is_no_interval(typed):
    with pytest.raises(InputError):
        asked.interval(typed)


@given(st.text("t=.-+,0159e: mhC<", max_size=14))
def test_any_text_is_read_or_refused(text):
    for read in Limit.parse, asked.interval:
        try:
            assert read(text)
        except InputError as error:
            assert error.remedy


@pytest.mark.parametrize("marks", [1, 2, 96])
def test_excursions_with_their_length_and_extreme(monkeypatch, marks):
    monkeypatch.setattr(timeline, "_MARKED", 1)
    monkeypatch.setattr(timeline, "_SLAB_MARKS", marks)
    rows = series("8.00 8.01 11.5 nan 9 2.0 1.99999999999999999 -3 9 9")
    ledger = Memory().send(rows[5:]).send(rows[4::-1])
    expected = [(240, 3, "11.5"), (120, 2, "-3"), (60, 2, "9")]
    assert excursions(ledger) == excursions(ledger, rows=rows) == expected
    assert excursions(ledger, "T=-3..11.5") == []


def test_a_correction_erases_no_excursion():
    first, mended = series("5 12 13 5"), series("5 5 5 5")
    ledger = Memory().send_noted(first).send_noted(mended[1:3], mended, "amend", correction="why")
    assert excursions(ledger) == excursions(ledger, rows=mended) == [(120, 2, "13")]


@pytest.mark.parametrize(("names", "count"), [((), 1), (("s",), 2)])
def test_each_sensor_of_a_long_table_has_its_own(names, count):
    rows = series("5 9 9 5 5", text={"s": "a"}) + series("5 5 9 9 5", text={"s": "b"})
    assert len(excursions(Memory().send_noted(rows, series=names))) == count


def test_many_small_excursions_hide_no_large_one(monkeypatch):
    monkeypatch.setattr(results, "MAX_FINDINGS", 8)
    found = excursions(Memory().send(series("9 9 5 " * 90 + "40 5 9 9 9 5"), 100))
    assert (len(found), found[-2:]) == (8, [(60, 1, "40"), (180, 3, "9")])


@pytest.mark.parametrize("limit", ["temp=2..8", "s=2..8", "t=35..46°F"])
def test_a_limit_that_checks_nothing_is_an_error(limit):
    ledger = Memory().send(series("5 9", text={"s": "OK"}, units={"T (°C)": "degC"}))
    assert excursions(ledger, "t=2..8°c") == [(0, 1, "9")]
    with pytest.raises(InputError):
        excursions(ledger, limit)


def test_a_unit_in_the_heading_counts_too():
    with pytest.raises(InputError, match="in '°C'"):
        excursions(Memory().send(series("5 9")), "t=35..46F")


def test_excursions_of_rows_without_times():
    rows = [Row(None, {"t": Decimal(each)}) for each in (5, 9, 10, 5, 9)]
    assert excursions(Memory().send(rows), rows=rows) == [(None, 2, "10"), (None, 1, "9")]


def test_silences_are_listed_and_fail_only_if_rows_are_expected():
    ledger = Memory().send(rows := [*ROWS[:30], *ROWS[40:]])
    result = ledger.audit()
    assert (result.passed, silences(result)) == (True, [("a", 660), ("b", None)])
    for minutes, passed in (10, False), (11, True):
        result = ledger.audit(rows, wishes=audit.Wishes(expect_every_ns=minutes * MINUTE))
        assert (result.passed, silences(result)) == (passed, [("a", 660)] * (not passed))


def test_silences_at_the_ends():
    ledger = Memory().send(ROWS).send(ROWS[20:80], device=B)
    assert silences(ledger.audit()) == [("b", 1200)]
    wishes = audit.Wishes(period=Period(START_NS, START_NS + 100 * MINUTE), expect_every_ns=MINUTE)
    assert silences(ledger.audit(wishes=wishes)) == [("b", 1200), ("b", 1260)]
    result = ledger.audit(wishes=replace(wishes, period=Period(START_NS + 90 * MINUTE)))
    result.basis = Basis(Block(1, "", START_NS + 110 * MINUTE))
    assert (result.passed, silences(result)) == (False, [("a", 660), ("b", 1200)])
    ledger.registered[1] = replace(ledger.registered[1], state="revoked")
    assert silences(ledger.audit()) == []
