"""A view by time or by sequence number gives what the whole history gives, from fewer batches."""

import random
from dataclasses import replace

import pytest

from sigmote import archive, audit, batch, sealed
from sigmote.archive import Period, shelves
from sigmote.audit import history
from sigmote.devices import Roster
from sigmote.keystore import Key
from sigmote.notes import Note
from sigmote.rows import Row
from support.archives import connect
from support.registry import START_NS, Sender, make_rows, site_on

READER = Key.generate("p256")
MINUTE = 60 * 10**9


def tangle(sender, chance):
    """Sendings in any order, some sealed, with names and notes only in their first batches."""
    starts = chance.sample(range(0, 200, 20), 7)
    for number, start in enumerate(starts):
        rows = make_rows(9, start, timed=number != 4)
        rows = [Row(row.time_ns, {f"c{number}": row.values["t"]}) for row in rows]
        note = Note(
            rows[0].time_ns, rows[-1].time_ns, (f"file {number}",), rows=chance.choice([7, 9])
        )
        for at in 0, 3, 6:
            opening = not at
            data = batch.encode(
                sender.stream, sender.head, rows[at : at + 3], opening, note if opening else None
            )
            assert sender.submit(
                sealed.Sealer(READER.public_key).seal(data) if number % 3 == 1 else data
            )
        if number == 2:
            sender.give_up(5, 1)


@pytest.fixture(scope="module")
def filled(embedded):
    for site in site_on(embedded):
        tangle(site.device("tangled"), random.Random(1))
        forked = site.device("forked")
        forked.send(make_rows(24), per_batch=4)
        sequel = Sender(site, forked.id, forked.key)
        assert sequel.submit(batch.encode_sequel(sequel.stream, batch.Sequel(forked.stream, 14)))
        sequel.send(make_rows(20, 14), per_batch=5)
        yield site


@pytest.fixture
def held(filled, monkeypatch):
    monkeypatch.setattr(shelves, "PAGE_BATCHES", 4)
    with archive.opened(filled.ledger) as found:
        yield found


def subjects(held, readers=(READER,)):
    found = audit.subjects(held, [*Roster(held).devices.values()])
    return [replace(subject, readers=readers) for subject in found]


def facts(spans):
    return [
        (span.stream.id, span.first + n, span.state, row, span.sending and span.sending.note)
        for span in spans
        if span.counts
        for n, row in enumerate(span.block or [None])
    ]


@pytest.mark.parametrize("readers", [(READER,), ()])
def test_any_period_has_the_rows_of_the_whole_and_its_neighbours(held, readers):
    chance, left_out = random.Random(2), 0
    for subject in subjects(held, readers):
        whole = list(subject.spans(held))
        for _ in range(25):
            since = START_NS + chance.randrange(-5, 200) * MINUTE
            period = Period(since, since + chance.choice([1, MINUTE, 12 * MINUTE, 2**60]))
            some = list(subject.spans(held.during(period, readers)))
            assert facts(history.within(some, period)) == facts(history.within(whole, period))
            assert neighbours(some, period) == neighbours(whole, period)
            left_out += sum(span.count for span in some if span.state == "outside")
    assert left_out > 1000


def neighbours(spans, period):
    times = [row.time_ns for span in spans for row in span.rows if row.time_ns is not None]
    return (
        max((each for each in times if each < period.since_ns), default=None),
        min((each for each in times if each >= period.until_ns), default=None),
    )


def test_any_range_of_numbers_has_the_rows_of_the_whole(held):
    for subject in subjects(held):
        whole = facts(subject.spans(held))
        for stream in subject.streams:
            for first in range(0, stream.head.next, 2):
                numbers = range(first, first + 3)
                some = facts(subject.spans(held.between({stream.id: numbers}, [READER])))
                inside = [
                    [f for f in each if f[0] == stream.id and f[1] in numbers]
                    for each in (some, whole)
                ]
                assert inside[0] == inside[1]
                assert len(some) < len(whole)


def test_a_note_is_found_by_its_ends_and_counts_rows_that_are_left_out(site):
    sender, rows = site.device("a"), make_rows(40)
    notes = {0: Note(rows=10), 36: Note(rows[8].time_ns, rows[-1].time_ns, rows=4)}
    for at in range(0, 40, 4):
        assert sender.submit(
            batch.encode(sender.stream, sender.head, rows[at : at + 4], note=notes.get(at))
        )
    with archive.opened(site.ledger) as held:
        (subject,) = subjects(held)
        for at, firsts in (9, [0, 8]), (8, [0, 4, 8, 36]), (21, [0, 20]):
            period = Period(rows[at].time_ns, rows[at].time_ns + 1)
            spans = [span for span in subject.spans(held.during(period)) if span.counts]
            assert [span.first for span in spans] == firsts
            assert spans[1].covered == (at < 10)


def test_sealed_rows_and_their_times_are_never_stored_in_clear(site, tmp_path, monkeypatch):
    sender, opened, unseal = site.device("a"), [], sealed.unseal
    rows = [replace(row, text={"state": "DOOR OPEN"}) for row in make_rows(40)]
    for at in range(0, 40, 4):
        data = batch.encode(sender.stream, sender.head, rows[at : at + 4])
        assert sender.submit(sealed.Sealer(READER.public_key).seal(data))
    monkeypatch.setattr(sealed, "unseal", lambda *a: opened.append(a) or unseal(*a))
    ends = {"since": rows[21].time_ns // 10**9, "until": rows[23].time_ns // 10**9}
    with connect(site, archive=tmp_path / "kept", decrypt_with=READER) as session:
        assert session.read(**ends) == session.read(**ends) == rows[21:23]
    assert len(opened) == 10 + 2 * 2  # For the index; then the batch and the one before it, twice.
    stored = (tmp_path / "kept").read_bytes()
    assert b"DOOR OPEN" not in stored
    assert not any(
        row.time_ns.to_bytes(8).hex() in stored.hex() + stored.decode("latin-1") for row in rows
    )
    with archive.opened(site.ledger, tmp_path / "kept") as held:
        assert held.extent(sender.id).unread == 40
        found = held.extent(sender.id, [READER])
    assert (found.first_ns, found.last_ns, found.unread) == (rows[0].time_ns, rows[-1].time_ns, 0)
