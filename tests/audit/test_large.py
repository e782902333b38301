"""Windows, files on disk, and work that must not grow too fast."""

import random
import tracemalloc
from dataclasses import replace

import pytest

from sigmote import audit, batch, merkle
from sigmote.audit import by_order, by_time, scratch, timeline
from sigmote.audit.ledger_side import History
from sigmote.ledgers.base import Held
from sigmote.notes import Note
from sigmote.rows import Row
from support.memory_ledger import A, Memory, changed, counts, found
from support.registry import make_rows


@pytest.mark.parametrize("timed", [True, False])
@pytest.mark.parametrize("seed", range(8))
def test_the_size_of_a_window_changes_no_verdict(monkeypatch, seed, timed):
    chance, rows = random.Random(seed), make_rows(400, timed=timed)
    ledger = Memory().send(rows[:200], 30).give_up(7).send(rows[207:], 30)
    edited = changed(rows, chance.randrange(150), t="1")[: chance.randrange(350, 401)]
    edited.insert(chance.randrange(150), edited.pop(chance.randrange(250, 340)))
    del edited[160 : 160 + seed]
    whole = ledger.audit(edited).to_json()
    for module in scratch, by_order, by_time:
        monkeypatch.setattr(module, "WINDOW", 32)
    monkeypatch.setattr(scratch, "_NEAR", 64)
    monkeypatch.setattr(timeline, "_MARKED", 4)
    monkeypatch.setattr(timeline, "_SLAB_MARKS", 5)
    monkeypatch.setattr(scratch, "_RESIDENT", 0)
    assert ledger.audit(edited).to_json() == whole
    assert whole["kinds"].items() >= {"changed": 1, "gap": 7}.items()
    assert ("moved" in whole["kinds"]) != timed


@pytest.fixture
def looks(monkeypatch):
    """Counts how often the two sides are held against each other."""
    calls, expected = [], History.expected
    monkeypatch.setattr(History, "expected", lambda *a: calls.append(len(a[1])) or expected(*a))
    return calls


def test_a_file_whose_times_all_differ_is_compared_in_few_steps(looks):
    rows = make_rows(20_000)
    shifted = [replace(row, time_ns=row.time_ns + 7) for row in rows]
    result = Memory().send(rows, 5000).audit(shifted)
    assert counts(result) == (20_000, 20_000, 0, 0, 0, 20_000)
    assert result.tally.findings[0].differences[0].channel is None
    assert (len(looks) < 50, sum(looks) < 3 * len(rows)) == (True, True)


def test_many_scattered_changes_are_compared_in_few_steps(looks):
    rows = make_rows(20_000)
    edited = [Row(r.time_ns, {**r.values, "t": 1}) if n % 3 == 1 else r for n, r in enumerate(rows)]
    assert Memory().send(rows, 5000).audit(edited).tally.counts["changed"] == 6667
    assert len(looks) < 100


def test_a_small_batch_of_very_many_cells_takes_little_memory():
    empty = Row(None, dict.fromkeys(map(str, range(255))))

    def many(stream, head):
        one, two = (batch.encode(stream, head, [empty] * n)[batch.HEADER_SIZE :] for n in (1, 2))
        return batch.Header(0, stream, head, 30_000).encode() + one + two[len(one) :] * 29_999

    ledger = Memory().commit(many)
    tracemalloc.start()
    try:
        result, peak = ledger.audit(), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert (result.tally.counts["verified"], result.devices[0].batches) == (30_000, 1)
    assert peak < 20 << 20  # Its cells would take 76 MB.


@pytest.mark.parametrize("whole", [True, False])
def test_rows_behind_a_root_come_whole_or_one_by_one(whole):
    rows, stream = [replace(r, text={"s": "ALARM"}) for r in make_rows(9)], bytes([1]) * 16
    data = batch.encode(stream, batch.Head(), rows, note=Note(above=("Title",), rows=9))
    header = replace(batch.read_header(data), kind=merkle.KIND)
    tree = merkle.Tree(header, data[batch.HEADER_SIZE :])
    ledger = Memory().commit(lambda *_: header.encode() + tree.root)
    held = Held([data] if whole else [tree.proof(n).as_batch() for n in range(9)])
    ledger.batches[A, stream][0] = replace(ledger.first_stream[0], held=held)
    (span,) = audit.Subject.spans(ledger.subjects()[0], ledger)
    assert (span.rows, span.sending.note.above) == (rows, ("Title",))
    assert found(ledger.audit([*rows[:8], replace(rows[8], text={})])) == [("changed", 9, 1)]
