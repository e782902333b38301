"""The forms that loggers and services write. The contents are invented."""

import gzip
import io
import json
import zipfile
from datetime import datetime

import openpyxl
import pytest

from sigmote.errors import InputError
from sigmote.readings import json_walk, source

NOON = "2025-07-19T12:00:00Z"
EPOCH = 1752926400

AT_NOON = {
    "abbreviation in the heading": "Date-Time (ADT),v\n07/19/2025 09:00,1.5\n",
    "pair in the heading": "Time (CST/CDT),v\n2025-07-19 07:00,1.5\n",
    "zone in the units": "time,v\nUTC+2,°C\n2025-07-19 14:00,1.5\n",
    "place in the heading": 'ts;"Timezone : Europe/Paris";v\n1752926400;2025/07/19 14:00:00;1.5\n',
    "label of Windows": "(UTC-07:00) Arizona\ntime,v\n2025-07-19 05:00,1.5\n",
    "offset in a setting": "Instrument = UTC-8\ntime,v\n2025-07-19 04:00,1.5\n",
    "hours in a setting": "Time zone,5.5\nSite,roof\ntime,v\n2025-07-19 17:30,1.5\n",
    "under a heading": "lat,lon,utc_offset_seconds,x\n52.5,13.4,7200,y\n\ntime,v\n"
    + "2025-07-19T14:00,1.5\n" * 3,
    "in a sentence": "# All times are in CEST\ntime,v\n2025-07-19 14:00,1.5\n",
    "in the footer": "time,v\n" + "2025-07-19 14:00,1.5\n" * 400 + "Time zone: Europe/Berlin\n",
    "not that of the export": "# retrieved: 2025-08-01 16:54 EST\ntime,v\n2025-07-19 12:00,1.5\n",
    "column of zones": "time\ttz_cd\tv\n20d\t6s\t14n\n2025-07-19 08:00\tEDT\t1.5\n",
    "column of places": "time,timezone,v\n2025-07-19 21:00,Asia/Tokyo,1.5\n",
    "column of offsets": "Year,Month,Day,Hour,UTC offset,v\n2025,7,19,7,-5,1.5\n",
    "place in the cell": "time,v\n2025-07-19T14:00:00+02:00[Europe/Paris],1.5\n",
    "short names of parts": "#YY  MM DD hh mm v\n#yr  mo dy hr mn m/s\n2025 07 19 12 00 1.5\n",
    "a minimum is no minute": "YEAR,MO,DY,HR,v,min\n2025,7,19,12,1.5,7\n",
    "day of the year": "Year,DOY,MST,v\n2025,200,500,1.5\n",
    "parts and a clock": "Day,Month,Year,Time,v\n19,7,2025,12:00:00,1.5\n",
    "date and hour": "# STN,YYYYMMDD,HH,v\n260,20250719,12,1.5\n",
    "date and hhmm": "Date,Hour (PST),v\n7/19/2025,0400,1.5\n",
    "date and dotted clock": "Date;Time;v\n19.07.2025;12.00.00;1,5\n",
    "compact with an hour": "STATIONS_ID;MESS_DATUM;v;eor\n44;2025071912;1.5;eor\n",
    "compact with a colon": "time(UTC),v\n20250719:1200,1.5\n",
    "start and end": "TIMESTAMP_START,TIMESTAMP_END,v\n202507191200,202507191230,1.5\n",
    "one letter for noon": "Date\tTime\tv\n7/19/25\t12:00 p\t1.5\n",
    "hours alone": "time,v\n7/19/2025 12 PM,1.5\n",
    "order in the heading": "Time(DD/MM/YY H:mm),v\n19/07/25 12:00,1.5\n",
    "local time and UTC": "local,Time (UTC),v\n2025-07-19 14:00,2025-07-19 12:00,1.5\n",
    "time since a start": "time,v\nhours since 2025-07-19 00:00,m\n12,1.5\n",
    "count under a short name": f"id,dt,v\n7,{EPOCH},1.5\n",
    "settings between": ",Time,v\nS/N,,100200\nType,,XY\n1,2025-07-19 12:00,1.5\n",
    "calibration above": "ch,a,b\nCH 1,1,59.8\n\ntime,v,w\n2025-07-19 12:00,1.5,2\n",
    "wide settings above": "Source,ID,Lat,Lon,Height\nX,30,64.8,-147.7,13\nYear,Month,Day,Hour,v\n"
    + "2025,7,19,12,1.5\n" * 2,
    "spaces in a heading": "Interval: 5 minutes\n\nTime\tv\tw x\n7/19/2025 12:00\t1.5\t2\n",
    "cnv": "* Sea-Bird SBE 19\n"
    + "* <Setting>1</Setting>\n" * 400
    + "# name 0 = timeS: Time, Elapsed [seconds]\n# name 1 = v: Pressure [db]\n"
    "# start_time = Jul 19 2025 11:59:00 [header]\n*END*\n  60.000  1.5\n",
    "btl": "* Sea-Bird SBE 9\n    Bottle        Date          v\n  Position        Time\n"
    "      1    Jul 19 2025        1.5 (avg)\n              12:00:00      0.418 (sdev)\n",
    "line protocol": f'# DML\nair,site=a\\ b v=1.5,n=3i,s="x, y" {EPOCH}000000000\n',
    "senml": json.dumps([{"bt": EPOCH - 5, "bv": 1}, {"n": "v", "u": "m", "t": 5, "v": 0.5}]),
    "nested": json.dumps(
        {"a": {"tz": "Europe/Paris", "b": [{"time": "2025-07-19 14:00", "v": 1.5}]}}
    ),
    "lists of columns": json.dumps({"hourly": {"time": ["2025-07-19T12:00"], "v": [1.5]}}),
    "lists of rows": json.dumps(
        {
            "results": [
                {"series": [{"name": "a", "columns": ["time", "v"], "values": [[NOON, 1.5]]}]}
            ]
        }
    ),
    "gateways are no rows": json.dumps(
        {"time": NOON, "v": 1.5, "up": {"rxInfo": [{"time": NOON}]}}
    ),
    "messages among objects": f'booting\n{{"ts": {EPOCH}, "v": 1}}\nlink lost\n'
    f'{{"ts": {EPOCH}, "v": 1.5}}\n',
    "count beside local time": f"local,epoch,v\n2025-07-19 14:00,{EPOCH},1.5\n",
    "count beside a date": f"date,timestamp,v\n2025-07-19,{EPOCH},1.5\n",
    "no zone in a title": "WEST\nShift times 08:00-12:00\ntime,v\n2025-07-19 12:00,1.5\n",
    "gzip": gzip.compress(b"time,v\n") + gzip.compress(b"2025-07-19 12:00,1.5\n"),
}


@pytest.mark.parametrize("name", AT_NOON)
def test_times_are_right(read, name):
    time, values = read(AT_NOON[name])[-1]
    assert (time, values["v"]) == (NOON, "1.5")


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        ("Time (CST),v\n2025-07-19 07:00,1\n", "timezone="),
        ("Time (WIB/BRT),Time (BRT)\n1,2025-07-19 07:00\n", "timezone="),
        ("(UTC-05:00) Eastern Time (US & Canada)\ntime,v\n2025-07-19 07:00,1\n", "timezone="),
        ("Time zone: Mars\ntime,v\n2025-07-19 07:00,1\n", "timezone="),
        ("Time zone: CET\nTime zone: EST\ntime,v\n2025-07-19 07:00,1\n", "several zones"),
        ("time,tz,v\n2025-07-19 07:00,Asia/Tokyo,1\n2025-07-19 07:00,Asia/Nowhere,1\n", "line 3"),
        ("DOY,Hour,v\n200,12,1\n", "time_column="),
        ("Date,Time,v\n2025-07-19,10.50,1\n", "time_column="),
        ("date,v\n250719,1\n", "time_format="),
        ("at,v\nJul 19 12:00:00,1\n", "time_format="),
        ("Date [DD-MM-YYYY],v\n5/11/2025,1\n", "date_order="),
    ],
)
def test_or_refused(read, content, advice):
    with pytest.raises(InputError, match=advice):
        read(content)


@pytest.mark.parametrize("form", ["%H:%M", "%Y-%m-%d %I:%M", "%Y-%m-%d %H:%M %p"])
def test_a_pattern_that_would_give_wrong_times(read, form):
    with pytest.raises(InputError, match="time_format=` has"):
        read("time,v\n2025-07-19 03:00 PM,1\n", time_format=form)


@pytest.mark.parametrize("content", ["time,v\n0.5,1\n", "25,200,12,1.5\n", f"x1,v\n{EPOCH},1\n"])
def test_rows_that_may_have_times_do_not_lose_them_in_silence(read, content):
    assert read(content)[0][0] is None
    assert "no times" in read.warnings[0]


@pytest.mark.parametrize(
    "top",
    [
        "##\tAxis\t0\tDepth(m)\n",
        "Site\troof\n",
        "Range\t=100\tm\n",
        "[Channel 3 from header]\n[Data]\n1\n",
        "Time zone\tUTC\n",
    ],
)
def test_settings_are_no_headings(read, top):
    row = "2025-07-19 12:00\t1.5\t2" + "\t3" * top.startswith("#")
    assert next(iter(read(f"{top}{row}\n")[0][1])) == "column_2"
    assert read.note.above


def test_several_tables_of_influxdb(read):
    top = "#group,false,false,false,false,true\n,result,table,_time,_value,{}\n"
    read(f"{top.format('site')},,0,{NOON},1.5,roof\n\n{top.format('room')},,1,{NOON},open,hall\n")
    assert [row["text"] for row in read.rows] == [
        {"site": "roof"},
        {"_value": "open", "room": "hall"},
    ]


def test_several_lists_are_told_apart(read):
    rows = [{"ts": EPOCH, "value": 1}]
    read(json.dumps([{"id": "a", "data": rows}, {"id": "b", "data": rows}], indent=1))
    assert [row["text"] for row in read.rows] == [{"id": "a"}, {"id": "b"}]
    read(json.dumps({"t": rows, "rh": rows, "count": 2}))
    assert [row["text"] for row in read.rows] == [{"series": "t"}, {"series": "rh"}]
    assert read.note.above == ("count: 2",)


@pytest.mark.parametrize("indent", [None, 1])
def test_a_long_json_document(read, indent):
    rows = [{"ts": EPOCH + n, "v": n, "s": "é" * (n % 3)} for n in range(9000)]
    found = read(json.dumps({"site": "roof", "a": {"rows": rows}, "end": 1}, indent=indent))
    assert [int(values["v"]) for _, values in found] == list(range(9000))
    assert (read.note.above[0], read.note.below) == ("site: roof", ("end: 1",))


def workbook():
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Logger", "XY-45"])
    sheet = book.create_sheet("Data")
    for row in (
        ["Time (CEST)", "v", "state"],
        [datetime(2025, 7, 19, 14), 1.5, "a\nb"],
        [None, 2.0, None],
    ):
        sheet.append(row)
    book.save(saved)
    return saved.getvalue()


def test_a_workbook(read):
    assert read(workbook()) == [(NOON, {"v": "1.5"}), (None, {"v": "2"})]
    assert read.rows[0]["text"] == {"state": "a\nb"}
    assert read.note.below == ("Sheet: Logger, XY-45",)


def test_limits_of_packed_files(read, monkeypatch):
    monkeypatch.setattr(source, "MIN_UNPACKED", 1 << 20)
    with pytest.raises(InputError, match="unpacks to over 1 MiB"):
        read(gzip.compress(b"a\n" + b"1\n" * 600_000))
    packed = io.BytesIO(workbook())
    with zipfile.ZipFile(packed, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet9.xml", bytes(4 << 20))
    with pytest.raises(InputError, match="unpacks to too much"):
        read(packed.getvalue())
    with pytest.raises(InputError, match="cut short"):
        read(gzip.compress(b"a\n1\n2\n")[:-9])


@pytest.mark.parametrize("columns", [1100, 60_000])
@pytest.mark.parametrize("separator", [",", "\t", " ", "json"])
def test_too_many_columns(read, columns, separator):
    names = [f"c{n}" for n in range(columns)]
    table = f"{separator.join(names)}\n{separator.join('1' * columns)}\n"
    with pytest.raises(InputError, match="over 1024"):
        read(json.dumps(dict.fromkeys(names, 1)) if separator == "json" else table)


def test_escapes_in_json(read):
    words = ["a", "Tür", "Вода", "温度", 'a "b" \\', "😀", "x" * 5000 + "é", "a\tb"]
    read("".join(json.dumps({"n": 1, "s": word}) + "\n" for word in words))
    assert [row["text"]["s"] for row in read.rows] == words


def test_limits_of_json(read, monkeypatch):
    monkeypatch.setattr(json_walk, "MAX_VALUE", 1 << 18)
    with pytest.raises(InputError, match="a value is over"):
        read(json.dumps({"a": "x" * (1 << 19)}))
    with pytest.raises(InputError, match="nested over"):
        read("[{}," + "[" * 100_000)
