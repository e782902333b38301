"""The same three readings, saved in many ways."""

import json

import pytest

from sigmote.errors import InputError

HEAD = "time,temp,co2\n"
BODY = (
    "2024-01-31 23:50:00,21.50,1200\n2024-02-01 00:00:00,-0.25,980\n2024-02-01 00:10:00,3.0,1005\n"
)
CLEAN = HEAD + BODY
ROWS = [
    ("2024-01-31T23:50:00Z", {"temp": "21.50", "co2": "1200"}),
    ("2024-02-01T00:00:00Z", {"temp": "-0.25", "co2": "980"}),
    ("2024-02-01T00:10:00Z", {"temp": "3.0", "co2": "1005"}),
]
LINES = BODY.splitlines(keepends=True)
OBJECTS = [{"time": time, "values": values} for time, values in ROWS]


def numbered(head, form, first=1):
    return head + "".join(form.format(i) + line for i, line in enumerate(LINES, first))


SAME = {
    "clean": CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "dos end of file": CLEAN + "\x1a",
    "unwritten flash": CLEAN + "\0" * 100,
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "utf-16 without a mark": CLEAN.encode("utf-16-be"),
    "utf-32": CLEAN.encode("utf-32"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": CLEAN.replace("21.50", '"21,50"')
    .replace("-0.25", '"-0,25"')
    .replace("3.0", '"3,0"'),
    "thousands": CLEAN.replace("1200", '"1,200"').replace("1005", "1 005"),
    "thousands with points": CLEAN.replace(",", ";").replace(".", ",").replace("1200", "1.200"),
    "bars": CLEAN.replace(",", " | "),
    "padded": CLEAN.replace(",", " ,  "),
    "spaces": CLEAN.replace(",", " "),
    "aligned": CLEAN.replace(",", "    "),
    "sep line": "sep=^\n" + CLEAN.replace(",", "^"),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator in rows": HEAD + BODY.replace("\n", ",\n"),
    "leading empty column": "".join("," + line for line in CLEAN.splitlines(keepends=True)),
    "title": "Office, second floor\n\n" + CLEAN,
    "padded title": "Office,,\n2024-02-02,,\n,,\n" + CLEAN,
    "preamble": "Serial,12345\nStart,2024-01-31 23:50\nInterval,600\nSite,roof\n" + CLEAN,
    "units": HEAD + "UTC,°C,ppm\n" + BODY,
    "unknown units": HEAD + ",Kelvinish,parts\n" + BODY,
    "dashes for units": HEAD + ",-,-\n" + BODY,
    "campbell": '"TOA5","site","CR1000"\n' + HEAD + '"TS","degC","ppm"\n"","Avg","Smp"\n' + BODY,
    "comments": '# a "logger\n' + HEAD + LINES[0] + "# restarted, 1, 2\n" + "".join(LINES[1:]),
    "commented headings": "# made by a logger\n# " + CLEAN,
    "blank lines": "\n" + CLEAN.replace("\n", "\n\n,,\n"),
    "footer": CLEAN + "\nAverage,8.08,1061\nEnd of report\n",
    "counting footer": CLEAN + "3 rows\n",
    "psql footer": CLEAN + "(3 rows)\n",
    "joined files": HEAD + LINES[0] + "\ufeff" + HEAD + "".join(LINES[1:]),
    "r": numbered(HEAD, '"{}",', 7),
    "pandas": numbered("," + HEAD, "{},"),
    "hobo": numbered("#," + HEAD, "{},"),
    "date and time apart": "date," + CLEAN.replace(" ", ","),
    "units in cells": CLEAN.replace("21.50", "21.50 °C").replace("980", "980ppm"),
    "minus sign": CLEAN.replace("-0.25", "\u22120.25"),
    "brackets": CLEAN.replace("-0.25", "(0.25)"),
    "formula quoting": CLEAN.replace("1200", '="1200"'),
    "exponent": CLEAN.replace("21.50", "2.150E+01"),
    "remarks": "time,temp,co2,Notes\n"
    + BODY.replace("\n", ",\n").replace("980,", '980,"door\nopen, 5 min"'),
    "label": "time,temp,co2,site\n" + BODY.replace("\n", ",roof\n"),
    "json lines": "".join(json.dumps(item) + "\n" for item in OBJECTS),
    "json with more keys": "".join(json.dumps({"sequence": 4} | o) + "\n" for o in OBJECTS),
    "read --json": '{"readings": [\n' + ",\n".join(map(json.dumps, OBJECTS)) + '\n], "rows": 3}\n',
    "wrapped json": json.dumps({"site": "roof", "data": OBJECTS}, indent=1),
    "json array": json.dumps(OBJECTS),
    "indented json": json.dumps(OBJECTS, indent=2),
    "flat json": "".join(
        '{{"ts": "{}", "temp": {}, "co2": {}}}\n'.format(*line.strip().split(",")) for line in LINES
    ),
}


@pytest.mark.parametrize("name", SAME)
def test_same_as_a_clean_file(read, name):
    assert read(SAME[name]) == ROWS


@pytest.mark.parametrize(
    ("content", "values"),
    [
        ("a,a,,a_2\n1,2,3,4\n", [{"a": "1", "a_3": "2", "column_3": "3", "a_2": "4"}]),
        (
            "1.5,2\n3,4\n",
            [{"column_1": "1.5", "column_2": "2"}, {"column_1": "3", "column_2": "4"}],
        ),
        ("temp\n21,5\n22,0\n", [{"temp": "21.5"}, {"temp": "22.0"}]),
        ("a;b\n1,5;2,5\n", [{"a": "1.5", "b": "2.5"}]),
        ("a,b\nNA,NA\n#N/A,2\n1,null\n", [{}, {"b": "2"}, {"a": "1"}]),
        ("a,event\n1,\n2,Logged\n", [{"a": "1"}, {"a": "2", "event": "1"}]),
        ('"a","b"\n"1",5,6\n', [{"a": "5", "b": "6"}]),
        ("a,b\nwait,wait\n1,2\n", [{"a": "1", "b": "2"}]),
        ("a,b\ntrue,OFF\n", [{"a": "1", "b": "0"}]),
        ("time,a\n0,5\n40000,6\n", [{"time": "0", "a": "5"}, {"time": "40000", "a": "6"}]),
        ("Temp °C,b\n1,-0.0\n".encode("cp1252"), [{"Temp °C": "1", "b": "0.0"}]),
        ('"Temp\n(C)",b\n1,2\n', [{"Temp (C)": "1", "b": "2"}]),
        ("a,b\n1,2\n3\n", [{"a": "1", "b": "2"}, {"a": "3"}]),
        ('{"a": {"x": 0.10, "y": [1, null]}}', [{"a.x": "0.10", "a.y.0": "1"}]),
        ('{"a": 0.1234567890123456789}', [{"a": "0.1234567890123456789"}]),
    ],
)
def test_files_without_a_time(read, content, values):
    assert read(content) == [(None, each) for each in values]


def test_numbers_as_headings(read):
    assert read("date,5,25\n2024-01-01,1,2\n") == [("2024-01-01T00:00:00Z", {"5": "1", "25": "2"})]


def test_what_appears_after_the_sample_is_not_lost(read):
    assert read("a,\n" + "1,\n" * 400 + "1,2\n")[-1][1] == {"a": "1", "column_2": "2"}
    assert read('{"a": 1}\n' * 400 + '{"b": 2}\n')[-1][1] == {"b": "2"}
    assert read("a;b\n" + "1,234;1\n" * 400 + "0,5;1\n")[0][1]["a"] == "1.234"
    read("a,site\n" + "1,roof\n" * 400 + "1,cellar\n")
    assert read.rows[-1]["text"] == {"site": "cellar"}
    read("#,a\n" + "".join(f"{n},1\n" for n in range(400)) + "7b,1\n401,1\n")
    assert [row.get("text") for row in read.rows[-3:]] == [None, {"#": "7b"}, None]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Dear all,\nthe logger is away for repair.\n", "has no readings"),
        (b"PK\x03\x04\x14\0", "save the sheet as CSV"),
        (CLEAN.replace("2024-01-31 23:50:00", "yesterday"), "line 2, column 1"),
        (CLEAN.replace("2024-02-01 00:10:00", "today"), "line 4, column 1"),
        (CLEAN.replace("01-31", "02-30"), "line 2, column 1.*not a day"),
        (CLEAN.replace("-0.25", "-0,25"), "line 3, column 4: has 4 cells"),
        (CLEAN.replace(".", ","), "line 2, column 4: has 4 cells"),
        ("id,temp\n1,21,5\n2,22,0\n", "line 2, column 3: has 3 cells"),
        (CLEAN[:-13], "line 4.*cut short"),
        (CLEAN[:-8], "line 4.*cut short"),
        (CLEAN + "time,co2,temp\n" + BODY, "line 5.*among the readings"),
        ("a;b\n1,234;5\n", "ambiguous; pass `decimal=point` if it means 1234, or .* 1.234"),
        ("a;b\n1.234;5\n", "ambiguous"),
        ("time,a\n10:00,1\n10:01,2\n", "without a date"),
        ("x" * 256 + "\n1\n", "at most 255 bytes"),
        (",".join(["1"] * 256), "over 255 channels"),
        ("1" * 200_000, "line 1: is over 131072 characters"),
        ('{"a": 1}\n{"a": }\n', "line 2, column 7"),
        ('{"a": 1, "a": 2}\n', "twice"),
        ('{"a":' * 9 + "1" + "}" * 9, "nested over 8"),
        ('{"a":' * 9000 + "1" + "}" * 9000, "nested over 8"),
    ],
    ids=lambda value: repr(value)[-30:],
)
def test_faults_are_named(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


@pytest.mark.parametrize(
    ("content", "options", "values"),
    [
        ("a;b\n1,234;5\n", {"decimal": "comma"}, {"a": "1.234", "b": "5"}),
        ("a;b\n1,234;5\n", {"decimal": "point"}, {"a": "1234", "b": "5"}),
        ("a,b,c\n-999.0,ERR,1\n", {"missing": ("-999", "err")}, {"c": "1"}),
        ("Room,t,u\nhall,1,2\n", {"ignore": ("room", "3")}, {"t": "1"}),
        ("a\n9.500000000000000111e-01\n", {"digits": 3}, {"a": "0.950"}),
        ("5,25\n1,2\n", {"header_line": 1}, {"5": "1", "25": "2"}),
        ("21,5\n", {"separator": "none"}, {"column_1": "21.5"}),
        ("a:b\n1:2\n", {"separator": ":"}, {"a": "1", "b": "2"}),
        ("ż\n1\n".encode("cp1250"), {"encoding": "cp1250"}, {"ż": "1"}),
        ("ts\n1700000000\n", {"time_column": ("none",)}, {"ts": "1700000000"}),
    ],
)
def test_flags_settle_it(read, content, options, values):
    assert read(content, **options) == [(None, values)]


def test_bad_rows_can_be_skipped_aloud(read):
    assert read(CLEAN.replace("00:00:00", "00:0x:00"), skip_bad_rows=True) == [ROWS[0], ROWS[2]]
    assert ["skipped line 3, column 1" in each for each in read.warnings] == [True]
    assert (read.note.skipped, read.note.skipped_lines) == (1, (3,))


@pytest.mark.parametrize(
    "options",
    [
        {"encoding": "hex"},
        {"separator": "ab"},
        {"timezone": "Mars/Olympus"},
        {"timezone": "../etc"},
        {"time_format": "weeks"},
        {"ignore": ("nope",)},
        {"ignore": ("temp,co2",)},
        {"header_line": 50},
    ],
    ids=str,
)
def test_bad_flags(read, options):
    with pytest.raises(InputError, match=r"=`|`[a-z_]+="):
        read(CLEAN, **options)
