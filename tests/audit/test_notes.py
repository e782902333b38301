"""Text, units, the lines around a table, what was left out, and rows that went without text."""

import csv
import io
import json
import os
import threading

import pytest

from sigmote import audit, batch, readings
from sigmote.audit import export, report
from sigmote.delivery import inputs
from sigmote.ledgers import Settings
from sigmote.rows import Row, format_time
from support.memory_ledger import Memory, counts, found
from support.registry import START_NS


def log(count, above="Cold room B\n", below="End of log\n", zone="Z"):
    rows = (
        f"2026-01-13T08:{n:02d}:00{zone},{n}.5,{'ALARM' if n % 4 == 1 else 'OK'}\n"
        for n in range(count)
    )
    return f"{above}time,temp,state\n,degC,\n{''.join(rows)}{below}"


def details(result):
    assert not result.passed
    return [finding.detail for finding in result.tally.findings]


def test_a_pass_says_what_it_covers(saved):
    result = Memory().send_file(saved(log(8))).audit_file(saved(log(8)))
    assert (counts(result), result.to_json()["unchecked"]) == ((8, 8, 8, 0, 0, 0), [])
    assert list(report.conclusion(result))[1] == (
        "That covers the values, text and units of 2 channels in 8 rows, from "
        "2026-01-13T08:00:00Z to 2026-01-13T08:07:00Z, and 2 lines around the table."
    )


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("5.5,ALARM", "5.5,OK", "state is OK in the file, ALARM on the ledger"),
        ("5.5,ALARM", "5.5,", "state is empty in the file, ALARM on the ledger"),
        ("5.5,ALARM", "05.5,ALARM", 'temp is 5.5 "05.5" in the file, 5.5 on the ledger'),
        ("degC", "degF", "temp is 0.5 degF in the file, 0.5 degC on the ledger"),
        ("room B", "room C", 'signed above the table, and the file has "Cold room C" instead'),
        ("End of log\n", "", '"End of log" was signed below the table, and the file lacks it'),
    ],
)
def test_a_finding_names_both_sides(saved, old, new, words):
    result = Memory().send_file(saved(log(8))).audit_file(saved(log(8).replace(old, new)))
    assert details(result)[0].endswith(words)


def test_a_line_is_no_row_in_any_count(saved):
    ledger = Memory().send_file(saved(log(8))).send_file(saved(log(8, below="Checked\n")), 8)
    assert counts(ledger.audit()) == (8, 8, 8, 0, 0, 0)
    assert ledger.audit_file(saved(log(8, below="Checked\n")), "all").passed
    assert ledger.audit_file(saved(log(8))).passed  # As it once was.
    assert not ledger.audit_file(saved(log(8)), "all").passed
    result = ledger.audit_file(saved(log(8, below="Forged\n")))
    assert (counts(result), result.to_json()["kinds"]) == ((8, 8, 8, 0, 0, 0), {"note": 1})


@pytest.mark.parametrize("lines", [1, 600])
def test_a_title_that_was_only_added_is_unchecked(saved, lines):
    above = "".join(f"# setting {n} is as it should be\n" for n in range(lines))
    ledger = Memory().send_file(saved(log(8, above)))
    result = ledger.audit_file(saved(log(8, "# Approved\n" + above)))
    assert (result.passed, list(result.unchecked)) == (True, ["# Approved"])
    assert not ledger.audit_file(saved(log(8, above[:-3] + "\n"))).passed


def test_a_file_must_be_whole_even_between_batches(saved):
    ledger = Memory().send_file(saved(log(8, "", ""))).send_file(saved(log(16, "", "")), 8)
    assert ledger.audit_file(saved(log(8, "", ""))).passed
    assert found(ledger.audit_file(saved(log(12, "", "")))) == [("removed", 12, 4)]
    lines = log(16, "", "").splitlines(keepends=True)
    tail = saved("".join(lines[:2] + lines[10:]))
    assert found(ledger.audit_file(tail)) == [("removed", 0, 8)]
    assert ledger.audit_file(tail, "excerpt").passed


def test_ignored_columns(saved):
    ledger = Memory().send_file(saved(log(8)), ignore=("state",))
    for ignore in (), ("state",):
        result = ledger.audit_file(saved(log(8).replace("ALARM", "OK")), ignore=ignore)
        assert (result.passed, list(result.unchecked)) == (True, ["state"])
    assert list(ledger.audit().unchecked) == ["state"]
    result = Memory().send_file(saved(log(8))).audit_file(saved(log(8)), ignore=("state",))
    assert not result.passed
    assert 'The device signed "state"' in "".join(report.conclusion(result))


def test_bad_rows_are_reported_from_their_marks(saved):
    bad, skip = log(8).replace("2026-01-13T08:03", "2026-13-45T08:03"), {"skip_bad_rows": True}
    ledger = Memory().send_file(saved(bad), **skip)
    without = "".join(line for line in bad.splitlines(keepends=True) if "13-45" not in line)
    for result in ledger.audit(), *(ledger.audit_file(saved(t), **skip) for t in (bad, without)):
        assert (result.passed, list(result.unchecked)) == (True, ["line 7"])
        assert (result.to_json()["rows"], result.to_json()["skipped"]) == (7, 1)
    more = bad.replace(",4.5,OK\n", ",4.5,OK\n2026-13-46T08:04:30Z,9.5,OK\n")
    assert details(ledger.audit_file(saved(more), **skip)) == [
        "2 of the file's rows are bad, and 1 were when sent"
    ]


@pytest.mark.parametrize("way", [{"old": True}, {"text": False}])
def test_rows_that_went_without_text(saved, way):
    ledger = Memory().send_file(saved(log(8)), **way)
    result = ledger.audit_file(saved(log(8).replace("ALARM", "OK")))
    assert result.passed
    assert set(result.unchecked) == {"state", "temp", "Cold room B", "End of log"}
    assert found(ledger.audit_file(saved(log(8).replace("5.5", "5.6")))) == [("changed", 6, 1)]
    ledger.send_file(saved(log(16)), 8)
    result = ledger.audit_file(saved(log(16)))
    assert (result.passed, set(result.unchecked)) == (True, {"state", "temp"})
    edited = log(16).replace("13.5,ALARM", "13.5,OK")
    assert found(ledger.audit_file(saved(edited))) == [("changed", 14, 1)]


@pytest.mark.parametrize("first", [0, 8])
def test_what_was_signed_later_counts(saved, first):
    ledger = Memory().send_file(saved(log(8)), old=True).send_file(saved(log(8)), first)
    assert ledger.audit_file(saved(log(8))).passed
    assert not ledger.audit_file(saved(log(8, "Cold room C\n"))).passed
    assert ledger.audit_file(saved(log(8).replace("5.5,ALARM", "5.5,OK"))).passed == bool(first)


def test_old_rows_are_compared_as_their_version_read_them(saved):
    def zoned(count):
        return log(count, "# Times are in UTC+02:00\n", "", zone="")

    with readings.open(saved(zoned(8))) as file:
        assert next(iter(file)).time_ns != next(iter(file.as_released())).time_ns
    ledger = Memory().send_file(saved(zoned(8)), old=True)
    result = ledger.audit_file(saved(zoned(8)))
    assert (result.passed, "state" in result.unchecked) == (True, True)
    assert found(ledger.audit_file(saved(zoned(8).replace("5.5", "5.6")))) == [("changed", 6, 1)]
    inserted = zoned(8).replace(",4.5,OK\n", ",4.5,OK\n2026-01-13T08:04:30,ERR,OK\n")
    assert not ledger.audit_file(saved(inserted)).passed
    assert ledger.send_file(saved(zoned(16)), 8).audit_file(saved(zoned(16))).passed


def test_new_rows_are_never_compared_as_old_ones(saved):
    ledger = Memory().send([Row(START_NS, {"temp": 1})]).send_file(saved(log(8, "", "", "")))
    shifted = log(8, "# Times are in UTC+02:00\n", "", "").replace(",degC,\n", "")
    assert ledger.audit_file(saved(shifted)).tally.counts["verified"] == 0


def test_a_live_inputs_notes_add_up(saved, tmp_path):
    text = log(8, below="").replace(",4.5,OK\n", ",4.5,OK\n# reboot\n") + "# stop\n"
    os.mkfifo(pipe := tmp_path / "pipe")

    def feed():
        threading.Thread(target=pipe.write_text, args=(text,), daemon=True).start()
        return pipe

    ledger = Memory()
    with readings.open(feed()) as live:
        for block in inputs.noted(live):
            ledger.commit(lambda s, h, b=block: batch.encode(s, h, list(b), note=b.note))
    for result in ledger.audit_file(saved(text)), ledger.audit_file(feed()):
        assert (result.passed, result.unchecked, counts(result)[0]) == (True, {}, 8)
    for line in "# reboot\n", "# stop\n", "Cold room B\n":
        assert not ledger.audit_file(saved(text.replace(line, ""))).passed


WORDS = ["=1+1", "-2", " @x", 'a "b", c', "d;=2", "<script>", "é\n\x1b[2J", "\\", "plain-1"]


@pytest.fixture
def worded():
    values = ["0", "-0.05", "1e3", "0e2", "-9223372036854775808", "9e127", "1e-128", None, "7"]
    times = [None, -1, 0, 10**6, 2**63 - 1, -(2**63) + 1, 951_782_400_000_001_000, START_NS, 1]
    rows = [
        Row(time, {"t": value, "s": None}, text={"s": word, "t": word * (n > 6)}, units={"t": word})
        for n, (time, value, word) in enumerate(zip(times, values, WORDS, strict=True))
    ]
    rows += [Row(None, {"t": None, "s": None})] * 2
    return Memory().send(rows, 11), rows


def exported(ledger, way):
    spans = ledger.subjects()[0].spans(ledger)
    return "".join(text for span in spans for text in way(span))


def test_json_is_what_each_row_says(worded):
    ledger, rows = worded
    lines = exported(ledger, export.json_objects).splitlines()
    for number, (line, row) in enumerate(zip(lines, rows, strict=True)):
        place = {"device": "a", "stream": "01" * 16, "sequence": number}
        origin = {"ledger_time": "2023-11-15T00:13:20Z", "transaction": "tx", "proof": "verified"}
        assert json.loads(line) == place | row.to_json() | origin


def test_every_day_is_written_as_python_writes_it():
    times = range(-(2**63) + 1, 2**63, 86_399_999_999_937 * 13)
    lines = exported(Memory().send([Row(t, {}) for t in times], 9000), export.lines).splitlines()
    assert lines == [f"a {n:>5} {format_time(time)}" for n, time in enumerate(times)]


def test_lines_stay_lines(worded):
    lines = exported(worded[0], export.lines).splitlines()
    assert (len(lines), all(map(str.isprintable, lines))) == (11, True)
    assert lines[0] == 'a     0 - t=0 =1+1 s="=1+1"'
    assert lines[8].endswith('t=7 "plain-1" plain-1 s="plain-1"')


def test_csv_has_text_that_no_spreadsheet_runs(worded):
    ledger, rows = worded
    with export.table(out := io.StringIO(newline="")) as table:
        audit.audit_device(ledger, ledger.subjects()[0], audit.Wishes(), table.add)
    written = list(csv.DictReader(io.StringIO(out.getvalue(), newline="")))
    safe = ["'=1+1", "'-2", "' @x", WORDS[3], "d;'=2", *WORDS[5:], "", ""]
    assert [each["s"] for each in written] == [each["t unit"] for each in written] == safe
    assert [each["t value"] for each in written] == [
        r.to_json()["values"].get("t", "") for r in rows
    ]
    assert [each["t"] for each in written[:2] + written[7:9]] == ["0", "-0.05", *WORDS[7:]]


def test_the_report_shows_text_as_text(saved):
    text = log(8, "<b>Cold</b> room\n").replace("ALARM", "<script>")
    ledger, wishes = Memory().send_file(saved(text)), audit.Wishes(trace=True)
    page = "".join(report.page(ledger.audit(wishes=wishes), Settings(), wishes, None))
    assert "<script>" not in page
    for piece in "&lt;script&gt;</td><td>2<", "0.5 degC to 7.5 degC", "&lt;b&gt;Cold":
        assert piece in page
