from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from sigmote.errors import InputError


@pytest.fixture
def times(read):
    def run(*cells, heading="time", **options):
        content = f"{heading};a\n" + "".join(f"{cell};1\n" for cell in cells)
        return [time for time, _ in read(content, **options)]

    return run


def iso(moments):
    return [f"{moment.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}" for moment in moments]


@pytest.mark.parametrize(
    "cell",
    [
        "2024-03-25T14:05:00Z",
        "2024-03-25t14:05:00z",
        "2024-03-25 14:05",
        "2024/3/25 14:05:00.000",
        "2024-03-25T15:05:00+01:00",
        "2024-03-25 08:35:00 -0530",
        "2024-03-25 15:05:00+01",
        "2024-03-25 15:05 CET",
        "2024-03-25 16:05 GMT+2",
        "2024-03-25_14-05-00",
        "25.03.2024 14:05",
        "25.03.2024, 14.05.00",
        "25/03/2024 14h05",
        "3/25/2024 2:05 PM",
        "3/25/24 2:05:00\u202fp.m.",
        "14:05 25/03/2024",
        "25-Mar-24 14:05",
        "25MAR2024:14:05:00",
        "March 25th, 2024 at 2:05pm",
        "25. März 2024 14:05",
        "Mon, 25 Mar 2024 14:05:00 GMT",
        "Mon Mar 25 14:05:00 2024",
        "Mon Mar 25 14:05:00 UTC 2024",
        "Mon Mar 25 2024 15:05:00 GMT+0100 (Central European Standard Time)",
        "2024年3月25日 14:05",
        "20240325T140500Z",
        "20240325140500",
        "1711375500",
        "1711375500.0",
        "1.7113755e9",
        "1711375500000",
        "1711375500000000",
        "1711375500000000000",
        "45376.5868055556",
        "45376,58681",
    ],
)
def test_spellings(times, cell):
    assert times(cell) == ["2024-03-25T14:05:00Z"]


def test_edges_of_the_clock(times):
    assert times("2024-01-01 12:00 AM", "2024-01-01 12:00 PM", "2024-01-01 24:00", "") == [
        "2024-01-01T00:00:00Z",
        "2024-01-01T12:00:00Z",
        "2024-01-02T00:00:00Z",
        None,
    ]
    assert times("1969-12-31 23:59:59.123456789") == ["1969-12-31T23:59:59.123456789Z"]
    assert times("1711375500.000000001") == ["2024-03-25T14:05:00.000000001Z"]


@pytest.mark.parametrize(
    "cells",
    ["25/03/2024;2:05 PM", "2024-03-25 00:00:00;14:05:00", "20240325;140500", "45376;0,586806"],
)
def test_date_and_time_apart(read, cells):
    assert read(f"Date;Time;a\n{cells};1\n") == [("2024-03-25T14:05:00Z", {"a": "1"})]


def test_a_zone_above_the_headings(read):
    assert read("# Time zone: UTC+2\ntime,a\n2024-01-01 10:00,1\n")[0][0] == "2024-01-01T08:00:00Z"


def test_calendar_columns(read):
    assert read("Year,Month,Day,Hour,a\n2024,3,5,7,1\n") == [("2024-03-05T07:00:00Z", {"a": "1"})]


@pytest.mark.parametrize("pattern", ["%d/%m/%y", "%m/%d/%y", "%y/%m/%d", "%m/%d/%Y", "%d/%m/%Y"])
def test_one_midnight_settles_the_order(times, pattern):
    moments = [datetime(2011, 3, 4, 22, tzinfo=UTC) + timedelta(minutes=30 * i) for i in range(6)]
    assert times(*(f"{moment:{pattern} %H:%M}" for moment in moments)) == iso(moments)


def test_evidence_far_down_the_file_counts(times):
    cells = ["01/02/2024 10:00"] * 1000
    assert times(*cells, "01/13/2024 10:00")[0] == "2024-01-02T10:00:00Z"
    assert times(*["01/01/2024 10:00"] * 1000, "02/01/2024 10:00", "13/01/2024 10:00")[-2] == (
        "2024-01-02T10:00:00Z"
    )


def test_even_days_settle_the_order(times):
    assert times("01/02/2024", "02/02/2024", "03/02/2024", "04/02/2024", "13/02/2024")[0] == (
        "2024-02-01T00:00:00Z"
    )
    assert times("01/11/2023", "01/12/2023", "01/01/2024", "01/02/2024")[0] == (
        "2023-11-01T00:00:00Z"
    )


@pytest.mark.parametrize(
    "cells",
    [
        ["01/02/2024 10:00", "01/02/2024 10:30"],
        ["01/02/2024", "01/03/2024", "01/04/2024", "01/05/2024"],  # Days, or months?
        ["01/02/2024 10:00", "01/02/2024 11:00", "01/03/2024 10:00"],
    ],
)
def test_an_ambiguous_date_names_the_flag(times, cells):
    with pytest.raises(InputError, match=r"line 2, column 1.*date_order=dmy` .*01 February 2024"):
        times(*cells)
    assert times(*cells, date_order="mdy")[0].startswith("2024-01-02")


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["13/01/2024", "01/14/2024"], "line 3.*one order"),
        (["2024-01-01 25:00"], "line 2.*not a date"),
        (["2024-01-01 10:00 CST"], "timezone="),
        (["2300-01-01"], "outside the years"),
        (["1711375500", "1711375501", "1711375502000"], "line 4.*far from"),
    ],
)
def test_bad_times(times, cells, message):
    with pytest.raises(InputError, match=message):
        times(*cells)


def test_zones(times):
    noon = "2024-07-01 12:00"
    assert times(noon, heading="Date Time, GMT-07:00") == ["2024-07-01T19:00:00Z"]
    assert times(noon, heading="time (Europe/Berlin)") == ["2024-07-01T10:00:00Z"]
    assert times(noon, heading="time GMT-07:00", timezone="+01:00") == ["2024-07-01T11:00:00Z"]
    assert times(noon + "Z", timezone="Asia/Tokyo") == ["2024-07-01T12:00:00Z"]
    assert times("1719835200", timezone="Asia/Tokyo") == ["2024-07-01T12:00:00Z"]
    assert times(noon + " CDT", timezone="America/Chicago") == ["2024-07-01T17:00:00Z"]


@pytest.mark.parametrize("minutes", [1, 10, 60, 120, -10, -60])
@pytest.mark.parametrize("change", [datetime(2024, 10, 27, 1), datetime(2024, 3, 31, 1)])
def test_rows_are_followed_through_a_change_of_the_clocks(times, minutes, change):
    steps = range(-240 // abs(minutes), 240 // abs(minutes))
    moments = [change.replace(tzinfo=UTC) + timedelta(minutes=minutes * i) for i in steps]
    cells = [f"{moment.astimezone(ZoneInfo('Europe/Berlin')):%F %R}" for moment in moments]
    assert times(*cells, timezone="Europe/Berlin") == iso(moments)


def test_local_times_that_are_not_one_moment(times):
    with pytest.raises(InputError, match="fold="):
        times("2024-10-27 02:30", timezone="Europe/Berlin")
    assert times("2024-10-27 02:30", timezone="Europe/Berlin", fold="later") == [
        "2024-10-27T01:30:00Z"
    ]
    with pytest.raises(InputError, match="skipped"):
        times("2024-03-31 02:30", timezone="Europe/Berlin")


def test_time_format(times):
    assert times("2024-085 14", time_format="%Y-%j %H") == ["2024-03-25T14:00:00Z"]
    assert times("1500", time_format="ms") == ["1970-01-01T00:00:01.500Z"]
