"""Seeded: what Python's own writers save is read back exactly, and damage never crashes."""

import csv
import io
import json
from contextlib import suppress
from datetime import UTC, datetime
from decimal import Decimal
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sigmote import readings
from sigmote.errors import InputError
from sigmote.readings.delimited import Delimited
from sigmote.readings.keyed import Keyed
from sigmote.rows import EXPONENTS, MANTISSAS, TIMES_NS, Row

NAMES = ["temp", "Temp, °C", 'gap 5"', "a;b", "CO2 (ppm)"]
values = st.none() | st.builds(
    lambda mantissa, exponent: Decimal(f"{mantissa}e{exponent}"),
    st.integers(MANTISSAS[0], MANTISSAS[-1]) | st.integers(-99999, 99999),
    st.integers(-20, 0),
)
moments = st.datetimes(datetime(1700, 1, 1), datetime(2200, 1, 1), timezones=st.just(UTC))
tables = st.integers(1, len(NAMES)).flatmap(
    lambda width: st.lists(
        st.tuples(moments, st.lists(values, min_size=width, max_size=width)), min_size=1, max_size=6
    )
)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("readings") / "file"


@given(
    table=tables,
    separator=st.sampled_from(",;\t|"),
    mark=st.sampled_from(["point", "comma"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    pattern=st.sampled_from(["%Y-%m-%dT%H:%M:%S.%f%z", "%d %b %Y %I:%M:%S.%f %p"]),
    empty=st.sampled_from(["", "NA"]),
)
def test_csv_is_read_back(path, table, separator, mark, encoding, quoting, pattern, empty):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, quoting=quoting)
    writer.writerow(["time", *NAMES[: len(table[0][1])]])
    for moment, row in table:
        cells = [empty if value is None else f"{value:f}" for value in row]
        cells = [cell.replace(".", ",") if mark == "comma" else cell for cell in cells]
        writer.writerow([f"{moment:{pattern}}", *cells])
    path.write_bytes(text.getvalue().encode(encoding))
    try:
        rows = list(readings.read(path))
    except InputError as error:
        assert "is ambiguous; pass `decimal=" in str(error)
        rows = list(readings.read(path, readings.Options(decimal=mark)))
    assert [datetime.fromisoformat(row.to_json()["time"]) for row in rows] == [m for m, _ in table]
    assert [repr(row.values) for row in rows] == [
        repr(dict(zip(NAMES, row, strict=False))) for _, row in table
    ]


@given(
    st.lists(
        st.builds(
            Row,
            st.none() | st.integers(TIMES_NS[0], TIMES_NS[-1]),
            st.dictionaries(st.sampled_from([*NAMES, "time", "#", "notes"]), values),
            text=st.dictionaries(st.sampled_from(NAMES), st.sampled_from(["NA", "12", " é\n"])),
            units=st.dictionaries(st.sampled_from(NAMES), st.sampled_from(["°C", "m"])),
        ),
        min_size=1,
        max_size=5,
    )
)
def test_our_own_json_is_read_back(path, rows):
    path.write_text("".join(json.dumps(row.to_json()) + "\n" for row in rows))
    assert [row.to_json() for row in readings.read(path)] == [row.to_json() for row in rows]


PIECES = [
    *(bytes([byte]) for byte in b',;\t|"\n\r -.:/#{}[]09e\0\xff'),
    *(b"time", b"date", b"NA", b"1e999", b"01/02/03", b"12:30", b"1700000000", b"\xff\xfe"),
    *(b'"values":', b"\\ud800", "²".encode(), "٣".encode(), b"sep=", b"9" * 30, b"Total"),
]
SEEDS = [
    b"",
    b"Title\ntime,a,b\n,C,%\n2024-01-31 10:00,1.5,2\n2024-01-31 11:00,-3,\n",
    b"date;time;a\n31.01.24;10:00;1,5\n01.02.24;10:00;2\n",
    b'{"time": 1700000000, "values": {"a": "1.5"}}\n{"time": null, "values": {"b": 2}}\n',
    b'{"ts": "2024-01-31", "a": [1, 2]}\n',
    b"a b\n1 2024-01-01 3\n",
    b'{"a": {"unit": "W", "b": [{"ts": 1700000000, "value": 1}, {"ts": 1700000001, "value": 2}]}}',
    b'[{"bn": "a", "bt": 1700000000, "v": 1, "t": 2}, {"n": "b", "u": "m", "vs": "x"}]',
    b'{"columns": ["time", "a"], "values": [[1700000000, 1], [1700000001, 2]]}',
    b'm,a=b v=1i,s="x" 1700000000\nm,a=c v=2i,s="y" 1700000001\n',
    b"Time zone: Europe/Paris\nYear,DOY,Hour,tz,a\n2025,89,2,CET,1\n2025,299,2,,2\n",
]
damage = st.lists(
    st.tuples(st.integers(0, 90), st.integers(0, 4), st.sampled_from(PIECES)), max_size=8
)


def survive(path, content, edits, skip):
    for at, removed, piece in edits:
        content = content[:at] + piece + content[at + removed :]
    path.write_bytes(content)
    with suppress(InputError), readings.open(path, readings.Options(skip_bad_rows=skip)) as file:
        rows = list(file)
        assert len(rows) == file.count
        for row in rows:
            assert row.time_ns is None or row.time_ns in TIMES_NS
            for name, value in row.values.items():
                assert 0 < len(name.encode()) <= 255
                assert value is None or value.as_tuple().exponent in EXPONENTS


@settings(max_examples=400)
@given(st.sampled_from(SEEDS), damage, st.booleans())
def test_damage_gives_rows_or_a_clear_error(path, content, edits, skip):
    survive(path, content, edits, skip)


def test_a_quoted_line_break_alone_is_a_blank_line(path):
    path.write_bytes(b'a,b\n1,3\n"\n"')
    assert len(list(readings.read(path))) == 1


@pytest.mark.long
@settings(max_examples=30_000)
@given(st.sampled_from(SEEDS), damage, st.booleans())
def test_much_damage_gives_rows_or_a_clear_error(path, content, edits, skip):
    survive(path, content, edits, skip)


CELLS = ["", "NA", "1.5", "-0.25", "007", "12E3", "3 °C", "4.5 °F", "OK", "a b", 'say "a"', "Tür"]
CELLS += ["x;y", "x,y", "on", "#N/A", "# 5", "Total", "line\nbreak", "µ/\\"]
logs = st.lists(st.lists(st.sampled_from(CELLS), min_size=3, max_size=3), max_size=12)


def save(path, rows, form=",", quoting=csv.QUOTE_MINIMAL, encoding="utf-8", end="\n", pad=0):
    timed = [[f"2025-01-31 10:{n:02}", *row] for n, row in enumerate([["0.5", "1", "a"], *rows])]
    lines = [["Cellar, north"], [], ["time", "a", "b", "c"], ["", "°C", "%", ""], *timed, ["End"]]
    text = io.StringIO()
    if form == "json":
        text.writelines(json.dumps(dict(zip(lines[2], r, strict=True))) + end for r in timed)
    else:
        writer = csv.writer(text, delimiter=form, quoting=quoting, lineterminator=end)
        writer.writerows(line + [""] * (pad - len(line)) for line in lines)
    path.write_bytes(text.getvalue().encode(encoding))
    with readings.open(path) as file:
        return list(file), file.note


@given(
    logs,
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["utf-8-sig", "utf-16", "cp1252"]),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from([0, 4, 6]),
)
def test_another_way_of_saving_changes_neither_rows_nor_note(
    path, rows, separator, quoting, encoding, end, pad
):
    assert save(path, rows, separator, quoting, encoding, end, pad) == save(path, rows)


@given(logs, st.integers(0, 12), st.sampled_from([",", "\t", "json"]))
def test_a_growing_file_keeps_its_earlier_rows(path, rows, count, form):
    earlier, _ = save(path, rows[:count], form)
    assert save(path, rows, form)[0][: len(earlier)] == earlier


@given(logs, st.sampled_from([",", "\t", "json"]))
def test_the_quick_path_reads_as_the_libraries_do(path, rows, form):
    quick = save(path, rows, form)
    with patch.object(Delimited, "hurry"), patch.object(Keyed, "hurry"):
        assert save(path, rows, form) == quick
