"""The audit's verdicts, over a ledger in memory that holds real batches and can be made to lie."""

import csv
import io
import random
from dataclasses import replace
from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sigmote import audit, batch
from sigmote.audit import align, export, results, trace
from sigmote.ledgers.base import Moment
from sigmote.rows import Row
from support.memory_ledger import ROWS, B, Memory, changed, counts, found
from support.registry import START_NS, make_rows


def test_a_clean_file():
    result = Memory().send(ROWS).audit(ROWS)
    assert result.passed
    assert " ".join(result.tally.totals()) == "rows committed verified lost duplicates altered"
    assert counts(result) == (100, 100, 100, 0, 0, 0)


@pytest.mark.parametrize("timed", [True, False])
@pytest.mark.parametrize("index", [0, 1, 50, 98, 99])
class TestOneEdit:
    def test_a_digit(self, timed, index):
        rows = make_rows(100, timed=timed)
        result = Memory().send(rows).audit(changed(rows, index, rh="99"))
        assert (counts(result), result.passed) == ((100, 100, 99, 0, 0, 1), False)
        (finding,) = result.tally.findings
        assert str(finding) == (
            f"row {index + 1} (line {index + 2}): changed: rh is 99 in the file, "
            f"{40 + index % 13} on the ledger"
        )

    def test_a_removed_row(self, timed, index):
        rows = make_rows(100, timed=timed)
        result = Memory().send(rows).audit(rows[:index] + rows[index + 1 :])
        assert (found(result), counts(result)) == ([("removed", index, 1)], (99, 99, 99, 0, 0, 1))

    def test_an_inserted_row(self, timed, index):
        rows = make_rows(100, timed=timed)
        result = (
            Memory().send(rows).audit([*rows[:index], *make_rows(1, 555, timed), *rows[index:]])
        )
        assert found(result) == [("inserted" if index else "absent", index + 1, 1)]
        assert counts(result) == (101, 100, 100, 1, 0, 0)

    def test_a_moved_row(self, timed, index):
        rows = make_rows(100, timed=timed)
        edited = rows[:index] + rows[index + 1 :]
        edited.insert(30, rows[index])
        result = Memory().send(rows).audit(edited)
        assert (result.passed, result.tally.counts["verified"]) == (timed, 99 + timed)
        assert timed or found(result) == [("moved", 31, 1)]


def test_digits_count_but_the_order_of_channels_and_the_sign_of_zero_do_not():
    def row(**values):
        return Row(START_NS, {name: value and Decimal(value) for name, value in values.items()})

    ledger = Memory().send([row(a="2.50", b="-0.0", c=None)])
    assert ledger.audit([row(b="-0.0", a="2.50")]).passed
    for wrong in row(a="2.5", b="0.0"), row(a="2.50", b="0"), row(a="2.50", b="0.0", c="0"):
        assert found(ledger.audit([wrong])) == [("changed", 1, 1)]


def test_a_changed_time():
    edited = [*ROWS[:40], replace(ROWS[40], time_ns=ROWS[40].time_ns + 1), *ROWS[41:]]
    (finding,) = Memory().send(ROWS).audit(edited).tally.findings
    assert (finding.row, [each.channel for each in finding.differences]) == (41, [None])


def test_a_file_over_two_streams_with_another_between():
    ledger = Memory().send(ROWS[:30]).send(make_rows(5, 900), stream=2).send(ROWS[30:], stream=3)
    result = ledger.audit(ROWS)
    assert (result.passed, result.comparison.others) == (True, 5)


@pytest.mark.parametrize("timed", [True, False])
def test_one_of_several_files_on_a_stream(timed):
    files = [make_rows(25, first, timed) for first in (0, 25, 50)]
    ledger = Memory().send(files[0]).send(files[1]).send(files[2])
    assert all(ledger.audit(rows).passed for rows in files)
    for index in 0, 24:
        assert found(ledger.audit(changed(files[1], index, t="1"))) == [("changed", index + 1, 1)]
    assert found(ledger.audit(files[1][:-2])) == [("removed", 48, 2)]
    assert ledger.audit(files[1][3:-2], "excerpt").passed
    assert found(ledger.audit(files[1], "all")) == [("removed", 0, 25), ("removed", 50, 25)]


def test_a_file_whose_rows_all_look_alike():
    def flat(count):
        return [Row(None, {"door": Decimal(0)})] * count

    ledger = Memory().send(flat(47), 100).send(flat(30), 100)
    assert counts(ledger.audit(flat(30))) == (30, 30, 30, 0, 0, 0)
    assert found(Memory().send(flat(47)).audit(changed(flat(47), 20, door="1"))) == [
        ("changed", 21, 1)
    ]


@pytest.mark.parametrize("stream", [1, 2])
def test_a_file_that_was_sent_twice(stream):
    ledger = Memory().send(ROWS).send(ROWS, stream=stream)
    result = ledger.audit(ROWS)
    assert (result.passed, counts(result)) == (True, (100, 100, 100, 0, 100, 0))
    for index in 0, 50, 99:
        result = ledger.audit(changed(ROWS, index, t="1"))
        assert (result.passed, found(result)[0]) == (False, ("changed", index + 1, 1))
        assert result.tally.counts["altered"] == 1


def test_rows_that_were_sent_again_are_counted():
    result = Memory().send(ROWS[:60]).send(ROWS[55:]).audit(ROWS)
    assert (result.passed, counts(result)) == (True, (100, 100, 100, 0, 5, 0))


def test_rows_that_are_not_on_the_ledger():
    assert found(Memory().send(ROWS[:60]).audit(ROWS)) == [("absent", 61, 40)]
    assert found(Memory().audit(ROWS)) == [("absent", 1, 100)]
    assert found(Memory().send(make_rows(50, 500)).audit(ROWS)) == [("absent", 1, 100)]


def test_a_gap_has_its_reason():
    ledger = Memory().send(ROWS[:20]).give_up(15).send(ROWS[35:])
    for result, place in (ledger.audit(ROWS), 21), (ledger.audit(), 20):
        assert (found(result), counts(result)) == ([("gap", place, 15)], (100, 85, 85, 15, 0, 0))
        assert result.tally.findings[0].reason.endswith("full")
    assert ledger.send(ROWS[20:35]).audit(ROWS).passed  # They were queued again.


def test_one_device_must_account_for_the_file():
    ledger = Memory().send(ROWS[:30]).send(ROWS[30:], device=B)
    result = ledger.audit(ROWS)
    assert (found(result), result.devices[0].subject.device.name) == ([("absent", 1, 30)], "b")
    assert ledger.audit(changed(ROWS[:30], 3, t="1")).devices[0].subject.device.name == "a"


@pytest.mark.parametrize(
    ("lie", "words"),
    [
        (lambda c: replace(c, signer=None), "no signature"),
        (lambda c: replace(c, signer=B), "not this device's"),
        (lambda c: replace(c, at=Moment(-1, None)), "not in force"),
        (lambda c: replace(c, batch=c.batch[:-1] + bytes([c.batch[-1] ^ 2])), "ledger's head"),
    ],
)
def test_a_batch_that_is_not_proven(lie, words):
    ledger = Memory().send(ROWS)
    ledger.first_stream[9] = lie(ledger.first_stream[9])
    result = ledger.audit()
    assert (found(result), counts(result)) == ([("unproven", 90, 10)], (100, 100, 90, 0, 0, 10))
    assert words in result.tally.findings[0].reason
    assert ledger.audit(ROWS).tally.counts["verified"] == 90


def test_a_node_that_withholds_repeats_or_rewrites():
    ledger = Memory().send(ROWS)
    batches = ledger.first_stream
    batches[7] = replace(batches[7], batch=batches[7].batch[:-1] + b"\x7e")
    del batches[9], batches[2]
    batches.insert(1, batches[0])
    expected = [
        ("duplicate", 0, 10),
        ("missing", 20, 10),
        ("unproven", 80, 10),
        ("missing", 90, 10),
    ]
    assert found(ledger.audit()) == expected
    assert found(ledger.audit(ROWS[30:40])) == [("unlinked", 80, 1), ("unlinked", 90, 1)]


def test_a_body_that_cannot_be_read_spoils_only_itself():
    ledger = Memory().send(ROWS[:10])
    ledger.commit(lambda stream, head: batch.Header(0, stream, head, 3).encode() + b"\xff")
    ledger.commit(lambda stream, head: batch.Header(200, stream, head, 2).encode())
    result = ledger.send(ROWS[10:]).audit()
    assert found(result) == [("unproven", 10, 3), ("unproven", 13, 2)]
    assert "newer sigmote" in result.tally.findings[1].reason


def test_a_retired_keys_rows_verify_only_from_before_it_was_retired():
    ledger = Memory().send(ROWS)
    ledger.registered[0] = replace(ledger.registered[0], state="revoked", retired=Moment(9, None))
    assert found(ledger.audit()) == [("unproven", 90, 10)]


def test_findings_are_bounded_and_counts_are_not(monkeypatch):
    monkeypatch.setattr(results, "MAX_FINDINGS", 5)
    edited = [changed(ROWS, n, t="1")[n] if n % 2 else ROWS[n] for n in range(100)]
    tally = Memory().send(ROWS).audit(edited).tally
    assert (tally.counts["changed"], tally.counts["verified"]) == (50, 50)
    assert (len(tally.findings), tally.omitted) == (5, 45)


def test_a_file_far_into_a_long_history(monkeypatch):
    monkeypatch.setattr(align, "_REMEMBERED", 4)
    rows = make_rows(900)
    assert found(Memory().send(rows).audit(changed(rows[700:800], 0, t="1"))) == [("changed", 1, 1)]


@given(st.lists(st.integers(0, 2), min_size=1, max_size=40), st.data())
def test_it_passes_exactly_the_files_that_were_sent(values, data):
    def rows(numbers):
        return [Row(None, {"x": Decimal(n)}) for n in numbers]

    edited, chance = list(values), random.Random(data.draw(st.integers(0, 999)))
    for _ in range(data.draw(st.integers(0, 3))):
        at = chance.randrange(len(edited) + 1)
        edited[at : at + chance.randrange(2)] = chance.choices(range(3), k=chance.randrange(2))
    if edited:
        result = Memory().send(rows(values), 100).audit(rows(edited))
        assert result.passed == (edited == values)
        kinds = result.tally.counts
        assert len(edited) == kinds["committed"] + kinds["lost"]
        assert len(values) == kinds["committed"] + kinds["removed"] + result.comparison.others


def test_a_trace_stays_small_and_keeps_spikes_and_marks():
    rows = changed(make_rows(5000), 4321, t="99")
    ledger = Memory().send(rows[:3000], 500).give_up(10).send(rows[3010:], 500)
    device = ledger.audit(changed(rows, 7, t="1"), wishes=audit.Wishes(trace=True)).devices[0]
    lane, times = device.trace.timed, [row.time_ns for row in rows]
    assert trace.MAX_BUCKETS / 2 <= len(lane.extents()) <= trace.MAX_BUCKETS
    assert max(lane.extremes["t"][["value", "place"]][:, 1].tolist()) == (99, times[4321])
    assert lane.gaps == [(times[2999], times[3010])]
    for mark, some in {"altered": times[7:8], "late": times[:60]}.items():
        assert set(lane.marks[mark].nonzero()[0]) == set(lane.buckets(np.array(some)))
    assert device.late == 60


def test_csv_is_safe_in_a_spreadsheet():
    names = ["=1+1", "+a", " -b", "@c", "d;=2", "time", "plain"]
    ledger = Memory().send([Row(None, dict.fromkeys(names, Decimal("-1.50")))])
    with export.table(out := io.StringIO()) as table:
        audit.audit_device(ledger, ledger.subjects()[0], audit.Wishes(), table.add)
    heading, row = csv.reader(io.StringIO(out.getvalue()))
    assert heading[4:11] == ["'=1+1", "'+a", "' -b", "'@c", "d;'=2", "time_", "plain"]
    assert row[4:11] == ["-1.50"] * 7
