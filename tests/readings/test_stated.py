"""What a file states is used or refused, and what is ignored stays out of its note."""

import pytest

from sigmote.errors import InputError

ROWS = "2026-07-13 08:00,4.1,70\n2026-07-13 08:10,4.2,71\n"


@pytest.mark.parametrize(
    ("top", "hour"),
    [
        ("Time zone: Etc/GMT+5\ntime", 13),
        ("Time (Etc/GMT-2)", 6),
        ("Time (US/Pacific)", 15),
        ("time_cet", 7),
        ("datetime_utc+2", 6),
        ("est_time", 8),
        ("Time base: local time (CEST)\ntime", 6),
        ("Logger clock: PST\ntime", 16),
        ("Offset from UTC: +2 h\ntime", 6),
        ("Mission Start: Mon Jul 13 08:00:00 PDT 2026\ntime", 15),
        ("Time zone: UTC+01:00\nDST: off\ntime", 7),
    ],
)
def test_a_stated_zone_is_used(read, top, hour):
    assert read(f"{top},t,h\n{ROWS}")[0][0] == f"2026-07-13T{hour:02}:00:00Z"


@pytest.mark.parametrize(
    "top",
    [
        "All times in Central European Time\ntime",
        "Timestamps: Mountain Time\ntime",
        "Time (Eastern)",
        "time_cst",
        "Time zone: UTC+01:00 (DST on)\ntime",
    ],
)
def test_a_zone_with_several_meanings_is_refused(read, top):
    with pytest.raises(InputError, match="timezone="):
        read(f"{top},t,h\n{ROWS}")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (f"Time zone: UTC+1\ntime,t,h\n{ROWS}Time zone: UTC+2\n{ROWS}", "several zones"),
        (f"time,t,h\n,°C,%\n{ROWS},°F,%\n{ROWS}", "file of its own"),
        (f"time,t,h\n,°C,\n{ROWS}time,t,h\n,°F,\n{ROWS}", "file of its own"),
        ("year,month,day,hour,half,t\n2026,7,13,3,PM,1\n", "belongs to the time"),
    ],
)
def test_what_would_be_misread_is_refused(read, text, words):
    with pytest.raises(InputError, match=words):
        read(text)


@pytest.mark.parametrize(
    "text",
    [
        "Date,Time,AM/PM,t\n7/13/2026,11:00,AM,4.1\n7/13/2026,03:00,PM,4.2\n",
        "Time,Half,t\n7/13/2026 11:00,am,4.1\n7/13/2026 03:00,pm,4.2\n",
        '{"2026-07-13T11:00:00Z":{"t":4.1},"2026-07-13T15:00:00Z":{"t":4.2}}',
        '{"time":{"0":1783940400000,"1":1783954800000},"t":{"0":4.1,"1":4.2}}',
        '{"t":{"1783940400000":4.1,"1783954800000":4.2}}',
    ],
)
def test_these_equal_a_clean_file(read, text):
    assert read(text) == read("time,t\n2026-07-13 11:00,4.1\n2026-07-13 15:00,4.2\n")


def test_headings_may_have_an_equals_sign(read):
    assert list(read(f"time,T (z=2m),T (z=9m)\n{ROWS}")[0][1]) == ["T (z=2m)", "T (z=9m)"]


@pytest.mark.parametrize(
    ("text", "column"),
    [
        ("time,lat,a,b,c\n2026-07-13 08:00,52.9,1,2,3\nMax,52.9\n", "lat"),
        ("2026-07-13 08:00,52.9,1\n# 2026-07-13 08:01,52.9,1\n", "2"),
        ("time t lat\n2026-07-13T08:00 1 52.9\n# 2026-07-13T08:01 1 52.9\n", "lat"),
        ('{"lat":52.9,"rows":[{"time":"2026-07-13 08:00","t":1,"lat":52.9}]}', "lat"),
        ('{"time":"2026-07-13 08:00","t":1,"lat":52.9}\n# {"t":1,"lat":52.9}\n', "lat"),
    ],
)
def test_no_line_keeps_an_ignored_cell(read, text, column):
    assert len(read(text, ignore=(column,))) == 1
    assert "52.9" not in str(read.rows) + str(read.note)
