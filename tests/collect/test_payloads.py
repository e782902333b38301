"""What sensors send, and the routes that take it."""

import gzip
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import settings as examples
from hypothesis import strategies as st

from sigmote.collect import payloads, routes
from sigmote.errors import InputError
from sigmote.settings import known
from support.gateway import cells, route

T, NS = "2026-01-01T00:00:00Z", 1_767_225_600 * 10**9


def read(payload, topic="s/hall/temp", **table):
    payload = payload.encode() if isinstance(payload, str) else payload
    return payloads.read(route(topic="s/{device}/#", **table), topic, payload)


@pytest.mark.parametrize(
    ("payload", "table", "expected"),
    [
        ("21.50", {}, [(None, {"temp": "21.50"})]),
        (b"\xef\xbb\xbf -3\r\n\0", {}, [(None, {"temp": "-3"})]),
        ("1767225600", {}, [(None, {"temp": "1767225600"})]),
        ("21,5", {"decimal": "comma"}, [(None, {"temp": "21.5"})]),
        ("21.5 °C", {"channel": "air"}, [(None, {"air": "21.5"})]),
        ("ON", {}, [(None, {"temp": "ON"})]),
        ("door open, zone 3", {}, [(None, {"temp": "door open, zone 3"})]),
        ('"a,b=c"', {}, [(None, {"temp": "a,b=c"})]),
        ("ALARM: level=high;pump off", {}, [(None, {"temp": "ALARM: level=high;pump off"})]),
        ("[1,2]", {}, [(None, {"temp.0": "1", "temp.1": "2"})]),
        (f'{{"time":"{T}","air":{{"t":4}}}}', {}, [(NS, {"air.t": "4"})]),
        ('{"ts":1767225600000,"value":4}', {"channel": "rh"}, [(NS, {"rh": "4"})]),
        (
            '{"Time":"2026-01-01T01:00:00","t":4}',
            {"timezone": "Europe/Berlin"},
            [(NS, {"t": "4"})],
        ),
        (
            '{"alarm":"door"}',
            {"time_column": "at", "time_format": "ms", "ignore": "rssi"},
            [(None, {"alarm": "door"})],
        ),
        ('{"count":5}', {"time_format": "s"}, [(None, {"count": "5"})]),
        ('{"t":4,"gps":{"lat":1,"lon":2}}', {"ignore": "gps"}, [(None, {"t": "4"})]),
        (
            '[{"bt":1767225600,"n":"a","u":"Cel","v":1},{"n":"b","t":1,"vs":"open"}]',
            {},
            [(NS, {"a": "1"}), (NS + 10**9, {"b": "open"})],
        ),
        ('[{"n":"a","v":1},{"n":"b","v":2}]', {}, [(None, {"a": "1"}), (None, {"b": "2"})]),
        (f"{T},4,OK", {}, [(NS, {"column_2": "4", "column_3": "OK"})]),
        (f"{T};4,5;OK", {"columns": ["time", "t", "s"]}, [(NS, {"t": "4.5", "s": "OK"})]),
        ("21,40", {"columns": ["t", "rh"]}, [(None, {"t": "21", "rh": "40"})]),
        ("door open", {"columns": ["t", "rh"]}, [(None, {"temp": "door open"})]),
        (f"time,t\r\n{T},4", {}, [(NS, {"t": "4"})]),
        (gzip.compress(b'{"t":4}', mtime=0), {}, [(None, {"t": "4"})]),
        (f"air t=4 {NS}", {}, [(NS, {"_measurement": "air", "t": "4"})]),
    ],
)
def test_a_payload_gives_its_rows(payload, table, expected):
    assert [(row.time_ns, cells(row)) for row in read(payload, **table)[0]] == expected


def test_a_number_under_the_devices_own_topic_is_its_value():
    (row,), _ = payloads.read(route(topic="s/{device}"), "s/hall", b"4")
    assert cells(row) == {"value": "4"}


def test_what_stands_around_the_rows_is_kept_unless_it_is_ignored():
    text = f'{{"site":"north","token":"secret","readings":[{{"time":"{T}","t":4}}]}}'
    rows, note = read(text, ignore="token")
    assert "north" in str((rows, note))
    assert "secret" not in str((rows, note))


@pytest.mark.parametrize(
    ("payload", "cause"),
    [
        ('{"t":', "not a row of JSON"),
        ('{"time":"soon","t":1}', "not a date"),
        ("21,5", "one number or two"),
        ("NaN", "no value"),
        (b"\0\1\xff", "no reading"),
        ("x" * 20_000, "bytes of text"),
        ("1\n" * 10_001, "over 10,000 rows"),
        ("1" * (payloads.MAX_BYTES + 1), "over 1,048,576 bytes"),
        ("[" * 100_000, "the message"),
        (gzip.compress(b"1\n" * (16 << 20), mtime=0), "over 10,000 rows"),
    ],
    ids=lambda each: each[:20] if isinstance(each, str) else "bytes",
)
def test_a_bad_payload_is_refused_with_its_cause(payload, cause):
    with pytest.raises(InputError, match=cause):
        read(payload)


@examples(max_examples=150)
@given(st.binary(max_size=40) | st.text('{}[]",:;=1.e-\n tvn\\ud8', max_size=30))
def test_any_payload_gives_rows_or_a_refusal(payload):
    with suppress(InputError):
        assert read(payload)[0]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ({"topic": "a/{device}", "stmap": True}, "nearest is `stamp`"),
        ({"topic": "a/{device}", "stamp": "maybe"}, "wrong type"),
        ({"topic": "a/{device}", "folder": "."}, "one source"),
        ({"topic": "a/+"}, "one way to tell the device"),
        ({"topic": "a/{device}", "device": "x"}, "one way to tell the device"),
        ({"topic": "a/{device}/{kind}"}, "{kind} is not understood"),
        ({"topic": "a/#/{device}"}, "not an MQTT topic"),
        ({"topic": "a/{device}", "timezone": "Mars"}, "Mars"),
        ({"folder": "nowhere", "device": "x"}, "is no folder"),
        ({"folder": ".", "device": "x", "columns": ["a"]}, "other kind"),
    ],
)
def test_a_wrong_route_is_refused(table, cause):
    with pytest.raises(InputError, match=cause):
        route(**table)


def test_any_command_refuses_a_misspelt_route():
    with pytest.raises(InputError, match="`ignor` in route 1"):
        known.check_table({"collect": {"route": [{"ignor": "x"}]}})


def test_names_and_topics_give_devices():
    files = route(folder=".", file="{device}.csv", devices={"A4": "hall"})
    names = ["A4.csv", "x-1.CSV", "x.csv.1", "x.csv-20260101.gz", "x.csv.tmp", ".x.csv", "x.txt"]
    assert [files.device_named(name) for name in names] == ["hall", "x-1", "x", "x", "", "", ""]
    assert route(topic="tele/esp_{device}/+").device_named("tele/esp_7/SENSOR") == "7"


def test_a_filter_that_another_covers_is_not_subscribed_to():
    topics = ["a/{device}/x", "a/{device}/#", "a/{device}/+", "b/{device}", "b/{device}"]
    assert routes.filters([route(topic=each) for each in topics]) == ["a/+/#", "b/+"]
