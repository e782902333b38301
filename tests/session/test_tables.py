"""Python's rows and tables become exactly the rows that they show."""

import time
from collections import namedtuple
from datetime import UTC, date, datetime
from decimal import Decimal
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from sigmote import InputError, Row, blocks
from sigmote.readings import Options
from sigmote.session import frames, tables

NOON = datetime(2026, 3, 1, 12, tzinfo=UTC)
NS = 1_772_366_400 * 10**9


def shown(source, **options):
    return [
        (
            row.time_ns,
            {name: each if each is None else str(each) for name, each in row.values.items()},
        )
        for row in tables.rows(source, Options(**options))
    ]


@pytest.mark.parametrize(
    "moment",
    [
        *(NOON, NOON.astimezone(ZoneInfo("Asia/Kolkata")), pd.Timestamp(NOON)),
        *(np.datetime64("2026-03-01T12:00"), "2026-03-01T13:00:00+01:00"),
        *(NS, NS // 10**6, NS // 10**9, NS / 10**9, np.int64(NS)),
    ],
)
def test_every_spelling_of_a_time(moment):
    assert shown([{"time": moment, "t": 0.1}]) == [(NS, {"t": "0.1"})]


def test_kinds_of_row():
    point = namedtuple("point", "when t")
    rows = [Row(NS, {"t": 1}), point(NOON, True), {"time": NOON, "values": {"t": "1"}}]
    assert shown(rows) == shown(iter(rows)) == [(NS, {"t": "1"})] * 3
    assert shown({"date": date(2026, 3, 1), 7: 2}) == [(NS - 12 * 3600 * 10**9, {"7": "2"})]
    assert shown([{"time_ns": 5, "t": None}, {"t": 2}]) == [(5, {"t": None}), (None, {"t": "2"})]


@pytest.fixture
def frame():
    times = pd.to_datetime([NS + 1, None], utc=True).tz_convert("Europe/Berlin")
    return pd.DataFrame(
        {
            "at": times,
            "narrow": np.array([0.1, np.nan], "float32"),
            "masked": pd.array([20.1, None], "Float32"),
            "count": pd.array([2**62 + 1, None], "Int64"),
            "price": [Decimal("1.50"), None],
            "open": pd.array([True, None], "boolean"),
        }
    )


@pytest.mark.parametrize(
    "form",
    [
        lambda frame: frame,
        lambda frame: frame.set_index("at"),
        lambda frame: frame.set_index("at").rename_axis(None),
        lambda frame: frame.set_index(["at", "narrow"]),
        lambda frame: pa.table(frame),
        lambda frame: pa.table(frame).to_batches()[0],
        lambda frame: pa.table(frame).to_reader(),
        lambda frame: pa.table(frame).to_pandas(types_mapper=pd.ArrowDtype),
    ],
)
def test_a_table_keeps_its_digits_and_its_gaps(frame, form):
    full = {
        "narrow": "0.1",
        "masked": "20.1",
        "count": str(2**62 + 1),
        "price": "1.50",
        "open": "1",
    }
    assert shown(form(frame)) == [(NS + 1, full), (None, dict.fromkeys(full))]


def test_a_series_and_a_filtered_frame():
    assert shown(pd.Series([1.5], [NOON], name="t")) == [(NS, {"t": "1.5"})]
    assert shown(pd.DataFrame({"t": [1, 2, 3]}).iloc[[2, 0]]) == shown([{"t": 3}, {"t": 1}])


def test_the_settings_of_files_apply():
    rows = [{"at": "01.03.2026 13:00", "t": 1 / 3, "rh": -999.0, "secret": "x"}]
    options = {"time_column": ("at",), "timezone": "Europe/Berlin", "time_format": "%d.%m.%Y %H:%M"}
    options |= {"digits": 3, "missing": ("-999",), "ignore": ("secret",)}
    assert shown(rows, **options) == [(NS, {"t": "0.333", "rh": None})]
    row = Row(NS, {"t": 1}, text={"secret": "x"}, units={"secret": "y"})
    assert tables.rows([row], Options(ignore=("secret",))) == [Row(NS, {"t": 1})]


def test_a_datetime_without_a_zone_is_not_guessed_at(monkeypatch):
    monkeypatch.setattr(time, "timezone", -3600)
    rows = [{"time": datetime(2026, 3, 1, 13), "t": 1}]
    with pytest.raises(InputError, match="has no zone"):
        shown(rows)
    assert shown(rows, timezone="Europe/Berlin")[0][0] == NS
    as_a_file = [(NS + 3600 * 10**9, {"t": "1"})]
    assert shown(pd.DataFrame(rows)) == shown(pa.Table.from_pylist(rows)) == as_a_file


@pytest.mark.parametrize(
    ("source", "options", "words"),
    [
        ([{"t": 1}, {"t": float("inf")}], {}, "row 2: .* no finite number"),
        ([{"t": 1}, {"t": Decimal(10**30 + 1)}], {}, "row 2"),
        ([21.5], {}, "float is no kind of row"),
        ([{"time": NOON}], {}, "no values"),
        ([{"time": 12, "t": 1}], {}, "in 'time'"),
        ([{"time": "01/02/2026", "t": 1}], {}, "ambiguous"),
        ([{"time": "2026-10-25 02:30", "t": 1}], {"timezone": "Europe/Berlin"}, "showed it twice"),
        ([{"time": "2026-03-29 02:30", "t": 1}], {"timezone": "Europe/Berlin"}, "skipped"),
        ([{"t": 1}], {"ignore": ("secert",)}, "no column 'secert'"),
        (iter([{"t": 1}]), {"ignore": ("secert",)}, "no column 'secert'"),
        ([{"t": 1}], {"time_column": ("at",)}, "no column 'at'"),
        (pd.DataFrame([[1, 2]], columns=["t", "t"]), {}, "two columns"),
    ],
)
def test_refusals(source, options, words):
    with pytest.raises(InputError, match=words):
        shown(source, **options)


def test_text_is_judged_as_a_files_and_kept_in_every_form():
    cells = {"state": ["OK", "ALARM", None], "lot": ["0091", "91", "A7"], "t": ["21.5 °C", "", 3]}
    wanted = [
        Row(
            None,
            {"state": None, "lot": 91, "t": "21.5"},
            b"",
            {"state": "OK", "lot": "0091"},
            {"t": "°C"},
        ),
        Row(None, {"state": None, "lot": 91, "t": None}, text={"state": "ALARM"}),
        Row(None, {"state": None, "lot": None, "t": 3}, text={"lot": "A7"}),
    ]
    frame = pd.DataFrame(cells)
    arrow = pa.table(frame.astype({"t": str, "state": "category"}))
    for source in frame, arrow, frame.to_dict("records"), wanted:
        assert list(tables.rows(source, Options())) == wanted
    assert [row.to_json() for row in tables.rows([wanted[0].to_json()], Options())] == [
        wanted[0].to_json()
    ]


def test_a_table_names_its_bad_row_and_keeps_equal_numbers_apart():
    assert shown(pd.DataFrame({"t": [Decimal("2.5"), Decimal("2.50")]}))[1][1] == {"t": "2.50"}
    with pytest.raises(InputError, match=r"row 3: .* no finite number"):
        shown(pd.DataFrame({"t": [1.0, 2.0, np.inf]}))
    with pytest.raises(InputError, match="over a limit"):
        shown(pd.DataFrame({"t": ["x" * 20_000]}))


def test_a_history_has_text_and_units_in_columns():
    rows = [
        Row(NS, {"t": "0.3", "n": 2**62 + 1}, text={"state": "OK"}, units={"t": "°C"}),
        Row(None, {"t": None, "n": None}, text={"t": "ERR"}),
        Row(NS, {"t": "1e-30", "t text": 1}),
    ]
    table = frames.gathered(list(blocks.from_rows(rows)), {}, exact=False)
    wanted = {
        "t": [0.3, None, 1e-30],
        "t text_": [None, "ERR", None],
        "t unit": ["°C", None, None],
        "n": [2**62 + 1, None, None],
        "state": ["OK", None, None],
        "t text": [None, None, 1],
    }
    for made in frames.to_arrow(table), pa.table(frames.to_pandas(table)):
        assert made.to_pydict() == {"time": [NOON, None, NOON], **wanted}
