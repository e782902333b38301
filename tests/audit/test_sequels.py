"""Streams that continue another: every row counts once, and none goes missing unseen."""

import csv
import io
from dataclasses import replace
from functools import partial

import pytest

from sigmote import audit, batch, merkle
from sigmote.audit import export
from sigmote.ledgers.base import Held
from support.memory_ledger import ROWS, A, Memory, changed, counts, found
from support.registry import make_rows


def sequel(ledger, stream, origin, rows, per_batch=7, first=1):
    marker = batch.Sequel(bytes([first]) * 16, origin)
    ledger.commit(lambda name, _: batch.encode_sequel(name, marker), stream=stream)
    return ledger.send(rows, per_batch, stream=stream)


def listed(ledger):
    return [row for span in ledger.subjects()[0].spans(ledger) for row in span.rows]


def test_the_marker_is_as_specified():
    marker = batch.Sequel(b"f" * 16, 258)
    data = batch.encode_sequel(b"s" * 16, marker)
    header = b"\1\4" + b"s" * 16 + bytes(8) + b"\0\0\0\1" + bytes(24)
    assert data == header + b"f" * 16 + bytes(6) + b"\1\2"
    assert batch.read_sequel(data) == marker


@pytest.mark.parametrize("timed", [True, False])
@pytest.mark.parametrize(
    ("landed", "sequels"),
    [
        (60, [(40, 100)]),
        (60, [(60, 100)]),
        (100, [(0, 100)]),
        (100, [(100, 100)]),
        (0, [(0, 100)]),
        (50, [(30, 70), (20, 100)]),
        (40, [(60, 100), (30, 70)]),
    ],
)
def test_each_row_counts_once(timed, landed, sequels):
    rows = make_rows(100, timed=timed)
    ledger = Memory().send(rows[:landed])
    for stream, (origin, end) in enumerate(sequels, 2):
        sequel(ledger, stream, origin, rows[origin:end])
    assert listed(ledger) == rows
    repeats = landed + sum(end - origin for origin, end in sequels) - 100
    whole = ledger.audit()
    assert whole.tally.counts["repeats"] == repeats
    assert whole.devices[0].batches == sum(map(len, ledger.batches.values()))
    for result in whole, ledger.audit(rows), ledger.audit(rows, "all"):
        assert (result.passed, counts(result)[:6]) == (True, (100, 100, 100, 0, 0, 0))
    assert found(ledger.audit(changed(rows, 45, rh="99"))) == [("changed", 46, 1)]


def test_a_first_stream_that_lands_after_its_sequel():
    ledger = sequel(Memory(), 2, 0, ROWS).send(ROWS[:10])
    assert listed(ledger) == ROWS


def test_rows_with_a_time_repeat_under_other_numbers():
    ledger = sequel(Memory().send(ROWS[:60]), 2, 40, [*ROWS[45:], ROWS[50], ROWS[39]])
    assert listed(ledger) == [*ROWS, ROWS[50], ROWS[39]]


def test_rows_without_a_time_repeat_only_under_their_number():
    rows = make_rows(20, timed=False)
    assert listed(sequel(Memory().send(rows), 2, 10, rows[11:])) == rows + rows[11:]


def test_new_rows_under_old_numbers_are_kept():
    other = [replace(ROWS[10], attachment=b"\1\x55"), *ROWS[50:55]]
    ledger = sequel(Memory().send(ROWS[:20]), 2, 10, [*other, *ROWS[16:20]])
    assert listed(ledger) == ROWS[:20] + other
    out = io.StringIO()
    with export.table(out) as table:
        audit.audit_device(ledger, ledger.subjects()[0], audit.Wishes(), table.add)
    written = list(csv.DictReader(io.StringIO(out.getvalue())))
    assert [int(each["sequence"]) for each in written] == [*range(20), *range(1, 7)]


def test_another_family_or_device_repeats_nothing():
    assert len(listed(sequel(Memory().send(ROWS), 2, 0, ROWS, first=9))) == 200


@pytest.mark.parametrize("landed", [0, 30])
def test_numbers_that_no_stream_covers_are_lost(landed):
    ledger = sequel(Memory().send(ROWS[:landed]), 2, 40, ROWS[40:])
    assert found(ledger.audit()) == [("undone", landed, 40 - landed)]
    assert counts(ledger.audit()) == (100, 60 + landed, 60 + landed, 40 - landed, 0, 0)
    assert found(ledger.audit(ROWS)) == [("undone", landed + 1, 40 - landed)]


def test_the_largest_origin():
    ledger = sequel(Memory(), 2, 2**64 - 1, ROWS)
    assert found(ledger.audit()) == [("undone", 0, 2**64 - 1)]


def test_a_gap_stays_reported():
    ledger = sequel(Memory().send(ROWS[:10]).give_up(5).send(ROWS[15:30]), 2, 5, ROWS[5:])
    assert found(ledger.audit()) == [("gap", 10, 5)]
    assert ledger.audit().tally.counts["verified"] == 100


@pytest.mark.parametrize("place", [0, 1])
def test_what_is_not_proven_is_neither_marker_nor_repeat(place):
    ledger = sequel(Memory().send(ROWS[:10]), 2, 0, ROWS[:10], per_batch=10)
    held = list(ledger.batches.values())[1]
    held[place] = replace(held[place], signer=None)
    assert [kind for kind, *_ in found(ledger.audit())] == ["unproven"]
    assert len(listed(ledger)) == 20


@pytest.mark.parametrize(
    "make",
    [
        lambda stream, head: batch.Header(batch.SEQUEL, stream, head, 1).encode() + bytes(23),
        lambda stream, head: batch.Header(batch.SEQUEL, stream, head, 2).encode() + bytes(24),
        lambda stream, _: batch.encode_sequel(stream, batch.Sequel(stream, 0)),
    ],
)
def test_a_malformed_marker_is_unproven(make):
    assert [kind for kind, *_ in found(Memory().commit(make).audit())] == ["unproven"]


def test_rows_behind_a_merkle_root_repeat_too():
    ledger = sequel(Memory().send(ROWS[:60]), 2, 40, [])
    stream = bytes([2]) * 16
    rows = batch.encode(stream, ledger.heads[A, stream], ROWS[40:])
    header = replace(batch.read_header(rows), kind=merkle.KIND)
    tree = merkle.Tree(header, rows[batch.HEADER_SIZE :])
    ledger.commit(lambda *_: header.encode() + tree.root, stream=2)
    held = ledger.batches[A, stream]
    held[1] = replace(held[1], held=Held([tree.proof(n).as_batch() for n in range(1, 61)]))
    assert listed(ledger) == ROWS
    assert ledger.audit(ROWS, "all").passed


@pytest.mark.parametrize("grown", [0, 3])
@pytest.mark.parametrize("text_first", [True, False])
def test_rows_repeat_with_or_without_their_text(tmp_path, text_first, grown):
    lines = ["time,t,door\n", *(f"2026-01-13 08:0{n},4.{n},open {n}\n" for n in range(6 + grown))]
    (path := tmp_path / "log.csv").write_text("".join(lines[:7]))
    ledger = sequel(Memory().send_file(path, text=text_first), 2, 0, [])
    path.write_text("".join(lines))
    ledger.commit = partial(ledger.commit, stream=2)
    ledger.send_file(path, text=not text_first)
    result = ledger.audit_file(path, "all")
    assert (result.passed, counts(result)[:6]) == (True, (6 + grown,) * 3 + (0, 0, 0))
    assert ledger.audit().tally.counts["repeats"] == 6
    path.write_text("".join(lines).replace("open 2", "shut"))
    assert ledger.audit_file(path, "all").passed != text_first


def test_rows_with_other_text_are_no_repeats():
    one, other = ([replace(ROWS[0], text={"rh": word})] for word in ("a", "b"))
    assert listed(sequel(Memory().send(one), 2, 0, other)) == one + other
