"""Each sending of a file signs a note, which is no row."""

import hashlib
import json
from decimal import Decimal

import pytest

from delivery.test_fails_closed import SEAL
from delivery.test_text import batches
from sigmote import batch, readings
from sigmote.errors import InputError
from sigmote.readings import Options
from sigmote.rows import Row

TABLE = "time,t,state\n2025-01-01T00:00:00Z,1.5,OK\n2025-01-01T00:01:00Z,1.6,OK\n"
MORE = "2025-01-01T00:02:00Z,1.7,ALARM\n"
BAD = "2025-13-45T00:03:00Z,1.8,OK\n"
START_NS = 1735689600 * 10**9


def send(desk, content, how="send", **options):
    (path := desk.folder / "a.csv").write_text(content)
    with readings.open(path, Options(**options)) as file:
        return getattr(desk, how)("box", file)


def signed(desk):
    """The notes on the ledger, and the rows."""
    notes, rows, names = [], [], None
    for data in batches(desk):
        for block in batch.blocks(data, names):
            notes, rows, names = (
                notes + [block.note] * bool(block.note),
                rows + list(block),
                block.names,
            )
    return notes, rows


def test_each_sending_signs_one_and_an_unchanged_file_adds_nothing(desk):
    for content in (TABLE, TABLE, TABLE + MORE, TABLE + MORE):
        report = send(desk, "# Cold room 4\n" + content, ignore=("state",))
    assert (report.rows, report.committed, report.transactions) == (3, 3, 0)
    notes, rows = signed(desk)
    assert [(note.rows, note.until_ns - START_NS) for note in notes] == [(2, 60e9), (1, 120e9)]
    assert (notes[1].above, notes[1].ignored, len(rows)) == (("# Cold room 4",), ("state",), 3)
    assert b"ALARM" not in b"".join(batches(desk))


def test_a_note_without_a_row_counts_in_no_report(desk, cli):
    def summary():
        found = json.loads(cli("outbox", desk.folder / "box.outbox", "--json").stdout)
        return [found[name] for name in ("rows", "committed", "pending")]

    send(desk, TABLE)
    report = send(desk, TABLE + BAD, "offline", skip_bad_rows=True)
    assert (report.rows, report.pending, summary()) == (2, 0, [2, 2, 0])
    report = desk.send("box", None)
    assert (report.rows, report.committed, report.transactions, report.ok) == (0, 0, 1, True)
    assert send(desk, TABLE + BAD, skip_bad_rows=True).transactions == 0
    report = send(desk, TABLE + BAD + MORE, skip_bad_rows=True)
    assert (report.committed, report.sent_before, summary()) == (3, 2, [3, 3, 0])
    notes, rows = signed(desk)
    assert ([note.skipped_lines for note in notes], len(rows)) == ([(), (4,), (4,)], 3)


def test_a_stream_marks_the_rows_that_it_skips(device):
    report = device.run("send", "-", "--skip-bad-rows", stdin=TABLE + BAD + MORE + BAD)
    assert (report["rows"], report["committed"]) == (3, 3)
    assert 'the text of "state"' in device.errors
    notes, rows = signed(device)
    assert [line for note in notes for line in note.skipped_lines] == [4, 6]
    assert [row.text for row in rows] == [{"state": "OK"}] * 2 + [{"state": "ALARM"}]


def as_the_release_left_it(desk, count):
    """Its bookmark for the first rows of TABLE, whose column of text it did not send."""
    values = [{"t": Decimal(value)} for value in ("1.5", "1.6")][:count]
    lines = [f"{START_NS + 60 * 10**9 * n} {each!a} \n".encode() for n, each in enumerate(values)]
    digest, opening = (hashlib.sha256(b"".join(x)).hexdigest()[:32] for x in (lines, lines[:1]))
    with desk.outbox("box") as outbox:
        for n, each in enumerate(values):
            outbox.append(Row(START_NS + 60 * 10**9 * n, each))
        entry = {"rows": count, "digest": digest, "opening": opening, "skip": 0, "start": 0}
        outbox.write_note(json.dumps({"version": 1, "files": [entry | {"lost": 0}]}).encode())


def test_a_bookmark_of_the_release_still_knows_its_file(desk):
    as_the_release_left_it(desk, 2)
    assert send(desk, "# Cold room 4\n" + TABLE).sent_before == 2
    assert signed(desk)[0] == []
    with pytest.raises(InputError, match=r"line 3.* in conflict"):
        send(desk, TABLE.replace("1.6", "9.9"))
    assert send(desk, "# Cold room 4\n" + TABLE + MORE).sent_before == 2
    assert send(desk, "# Cold room 4\n" + TABLE + MORE).sent_before == 3
    (note,), rows = signed(desk)
    assert (note.text, note.above, note.rows) == (False, (), 1)
    assert [list(row.values) for row in rows] == [["t"]] * 3


def test_it_does_so_when_the_release_skipped_a_row_that_is_read_now(desk):
    as_the_release_left_it(desk, 2)
    odd = TABLE.replace("OK\n", "OK\n2025-01-01T00:00:30Z,sensor fault,OK\n", 1)
    assert send(desk, odd + MORE, skip_bad_rows=True).sent_before == 3
    assert [row.values["t"] for row in signed(desk)[1]] == [Decimal(f"1.{n}") for n in (5, 6, 7)]


def test_a_file_is_still_known_once_its_text_is_ignored(desk):
    send(desk, TABLE)
    assert send(desk, TABLE + MORE, ignore=("state",)).sent_before == 2
    assert [row.text for row in signed(desk)[1]] == [{"state": "OK"}] * 2 + [{}]


def test_the_bookmarks_of_a_sealed_outbox_speak_for_rows_that_cannot_be_read(desk):
    def log(start, stop):
        lines = (f"2025-01-01 00:{n:02},{n}.5,OK\n" for n in range(start, stop))
        return "time,t,state\n" + "".join(lines)

    # As the version before the memory wrote it for the first five rows.
    entry = {"rows": 5, "digest": "5daaa4ab283b5736ecfb87ee4478e44a", "skip": 0, "start": 0}
    entry |= {"opening": "a67a4e54edcda67eea3d153b7fdbb202", "lost": 0, "stop": None, "text": True}
    entry |= {"note": "4de62df9d20a769975160cd211e13f6c"}
    (path := desk.folder / "a.csv").write_text(log(0, 5))
    with desk.outbox("box") as outbox:
        for row in readings.read(path):
            outbox.append(row)
    desk.send("box", None, **SEAL)
    with desk.outbox("box") as outbox:
        outbox.write_note(json.dumps(json.loads(outbox.read_note()) | {"files": [entry]}).encode())
    with pytest.raises(InputError, match="has changed"):
        send(desk, log(0, 5).replace("3.5", "9"))
    assert send(desk, log(0, 5)).transactions == 0
    assert send(desk, log(2, 9)).sent_before == 3
