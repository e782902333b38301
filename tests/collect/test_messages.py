"""From a broker to the ledger."""

import itertools
import json
import shutil
import threading
from contextlib import closing

import pytest

from sigmote import keystore, ledgers
from sigmote._core.mqtt import Message
from sigmote.collect import dispatch, journal
from sigmote.collect.journal import Journal
from sigmote.collect.keys import Keys
from sigmote.collect.messages import Messages
from sigmote.collect.unread import Unread
from sigmote.delivery.intake import Intake
from sigmote.errors import InputError, SigmoteError
from sigmote.keystore import Key
from sigmote.outbox import Outbox
from support import relay
from support.chains import eventually, system
from support.gateway import Gateway, cells, figure, route
from support.registry import Site

T, NS = "2026-01-01T00:00:00Z", 1_767_225_600 * 10**9
ROUTE = {"topic": "s/{device}/#"}


def timed(**values):
    return json.dumps({"time": T, **values})


def deliver(collector, broker, *messages):
    """Each is a payload for s/hall/a, or a topic and a payload. Returns once all is committed."""
    before, (publisher, _) = figure(collector, "messages_total"), broker.client()
    for each in messages:
        topic, payload = ("s/hall/a", each) if isinstance(each, str) else each
        assert publisher.publish(topic, payload, qos=1)
    eventually(lambda: figure(collector, "messages_total") == before + len(messages))
    eventually(lambda: not figure(collector, "oldest_pending_seconds"))


@pytest.fixture
def gateway(site, tmp_path):
    return Gateway(site, tmp_path, "hall", "roof")


class Desk:
    """Takes messages with no broker and no ledger."""

    def __init__(self, folder):
        keystore.save(folder / "keys/hall.json", Key.generate(), "")
        self.folder, self.acknowledged, self._numbers = folder, [], itertools.count(1)
        self.journal = Journal(folder / "journal.db")

    def take(self, payload, number=None, retained=False, redelivered=False, **table):
        (stop := threading.Event()).set()
        unread = Unread(self.folder / "unread.jsonl", print, str)
        parts = Keys(self.folder / "keys"), self.journal, unread
        messages = Messages([route(**ROUTE, **table)], *parts, len, stop)

        def acknowledge():
            with closing(Journal(self.journal.path)) as other:
                self.acknowledged.append(other.backlog())

        marks = retained, redelivered, acknowledge, number or next(self._numbers)
        messages.receive(Message("s/hall/a", payload.encode(), *marks))
        messages.run()
        return messages

    @property
    def rows(self):
        return [entry.row for entry in self.journal.waiting("hall", 100)]


@pytest.fixture
def desk(tmp_path):
    with closing((desk := Desk(tmp_path)).journal):
        yield desk


def test_a_message_is_acknowledged_only_once_its_row_is_stored(desk):
    desk.take("1")
    assert desk.acknowledged == [1]
    desk.journal._all("PRAGMA query_only = ON")
    assert "stay with the broker" in desk.take("2").fault
    assert desk.acknowledged == [1]


def test_equal_readings_all_count_but_not_a_redelivery(desk):
    desk.take("ON", number=1)
    desk.take("ON", number=1, redelivered=True)
    assert len(desk.rows) == 1
    desk.take("ON", number=2, redelivered=True)  # Its first delivery was never stored.
    assert len(desk.rows) == 2
    desk.take("ON", number=1)  # The broker has lost the session.
    desk.take("ON", number=2, redelivered=True)
    assert len(desk.rows) == 4


@pytest.mark.parametrize(
    ("payload", "table", "rows"),
    [
        (timed(t=1), {}, 1),
        ('{"msg_id":"a","t":1}', {"stamp": True}, 1),
        ('{"id":7,"t":1}', {"id_column": "id"}, 1),
        ('{"id":7,"t":1}', {}, 2),
    ],
)
def test_a_message_that_is_published_twice_is_known_by_its_time_or_id(desk, payload, table, rows):
    desk.take(payload, **table)
    desk.take(payload, **table)
    assert len(desk.rows) == rows


def test_a_retained_message_counts_once_and_is_never_stamped(desk, monkeypatch):
    desk.take("1", retained=True, stamp=True)
    desk.take("2", stamp=True)
    monkeypatch.setattr(journal, "REMEMBER_S", 0)
    with desk.journal.writing():
        desk.journal.forget_old()
    assert desk.journal._all("SELECT count(*) FROM seen") == [(1,)]
    desk.take("2", retained=True, stamp=True)
    assert [(row.time_ns is None, cells(row)) for row in desk.rows] == [
        (True, {"a": "1"}),
        (False, {"a": "2"}),
    ]


def test_messages_of_one_time_are_all_kept_and_pass_an_audit(gateway, mosquitto):
    each = [timed(t=4), timed(t=4, alarm="door"), timed(t=9), timed(alarm="door"), "smoke"]
    with gateway.running(ROUTE, broker=mosquitto) as collector:
        for payload in each:
            deliver(collector, mosquitto, payload)
        deliver(collector, mosquitto, timed(t=4.0), ("s/hall/b", timed(t=4)), "smoke")
        assert figure(collector, "repeats_total") == 1
        assert list(figure(collector, "last_seen_timestamp_seconds")) == ["hall"]
        assert eventually(lambda: figure(collector, "funds_wei"))["roof"] == 10**18
        assert collector.faults() == []
    assert [cells(row) for row in gateway.rows("hall")] == [
        *({"t": "4"}, {"t": "4", "alarm": "door"}, {"t": "9"}, {"alarm": "door"}),
        *({"a": "smoke"}, {"t": "4"}, {"a": "smoke"}),
    ]
    gateway.audit()


def test_a_column_routes_and_what_is_not_read_is_recorded(gateway, mosquitto):
    table = ROUTE | {"topic": "s/#", "device_column": "dev", "devices": {"7": "roof"}}
    listed = json.dumps({"dev": "hall", "readings": [{"time": T, "t": 3}]})
    with gateway.running(table | {"stamp": True}, broker=mosquitto) as collector:
        bad = ['{"dev":"../keys/hall","t":1}', '{"t":1}', ("s/x", b"\xff\0")]
        deliver(collector, mosquitto, *bad, '{"dev":7,"t":2}', listed, "")
    (row,) = gateway.rows("roof")
    assert row.time_ns > NS
    assert [(each.time_ns, cells(each)["t"]) for each in gateway.rows("hall")] == [(NS, "3")]
    first, second, third = gateway.unread()
    assert (first["topic"], first["payload"]) == ("s/hall/a", bad[0])
    assert "no key for the device" in first["reason"]
    assert "names no device" in second["reason"]
    assert third["payload_base64"] == "/wA="
    gateway.audit()


@pytest.mark.parametrize("staged", [0, 1, 2])
def test_a_hand_over_that_breaks_off_neither_loses_nor_doubles(
    gateway, mosquitto, monkeypatch, staged
):
    stage = Intake._stage

    def fail(intake, block, pack):
        monkeypatch.setattr(Intake, "_stage", stage)
        if staged:
            stage(intake, block.slice(0, staged), pack)
        raise SigmoteError("the disk is full")

    monkeypatch.setattr(Intake, "_stage", fail)
    monkeypatch.setattr(dispatch, "_RETRY_S", 0)
    with gateway.running(ROUTE, broker=mosquitto) as collector:
        deliver(collector, mosquitto, "1\n2\n")
    assert Intake._stage is stage
    assert [list(cells(row).values()) for row in gateway.rows("hall")] == [["1"], ["2"]]


def test_with_its_state_lost_it_learns_from_the_ledger(gateway, mosquitto):
    for values in ([1], [1, 2]):
        with gateway.running(ROUTE, broker=mosquitto) as collector:
            deliver(collector, mosquitto, *(timed(t=each) for each in values))
        shutil.rmtree(gateway.folder / "collect")
    assert [cells(row) for row in gateway.rows("hall")] == [{"t": "1"}, {"t": "2"}]
    gateway.audit()


def test_a_backup_is_restored_after_later_rows(gateway, mosquitto):
    state, backup = gateway.folder / "collect", gateway.folder / "backup"
    for values in ([1], [2], [2, 3]):
        with gateway.running(ROUTE, broker=mosquitto) as collector:
            deliver(collector, mosquitto, *(timed(t=each) for each in values))
        if values == [1]:
            shutil.copytree(state, backup)
        elif values == [2]:
            shutil.rmtree(state)
            backup.rename(state)
    assert [cells(row)["t"] for row in gateway.rows("hall")] == ["1", "2", "3"]
    gateway.audit()


def test_more_devices_than_are_open_take_turns(gateway, mosquitto, monkeypatch):
    monkeypatch.setattr(dispatch, "MAX_OPEN", 1)
    with gateway.running(ROUTE, broker=mosquitto) as collector:
        deliver(collector, mosquitto, "1", ("s/roof/a", "2"))
        deliver(collector, mosquitto, "3")
    assert [len(gateway.rows(name)) for name in ("hall", "roof")] == [2, 1]


def test_a_device_in_trouble_is_named_and_holds_up_no_other(gateway, mosquitto):
    with gateway.running(ROUTE, broker=mosquitto) as collector:
        keystore.save(gateway.folder / "keys/new.json", key := Key.generate(), "")
        publisher, _ = mosquitto.client()
        for device in ("new", "hall"):
            publisher.publish(f"s/{device}/a", b"1", qos=1)
        assert eventually(collector.faults)[0].startswith("new: ")
        eventually(lambda: gateway.rows("hall"))
        eventually(lambda: figure(collector, "backlog_rows") == 1)
        with (
            pytest.raises(InputError, match="another process"),
            gateway.running({"folder": ".", "device": "hall"}),
        ):
            pass
        new = ledgers.base.NewKey(b"new".ljust(16, b"\0"), key.public_key)
        gateway.site.ledger.add(gateway.site.chain.admin, [new], 10**18)
        eventually(lambda: not (collector.faults() or figure(collector, "oldest_pending_seconds")))
    assert len(gateway.rows("new")) == 1


def test_sealed_rows_go_through_a_relay_without_funds_or_a_node(site, tmp_path, mosquitto):
    gateway, reader = Gateway(site, tmp_path, "hall", funds=0), Key.generate("p256")
    with relay.started(site, tmp_path) as started, relay.running(started):
        way = {"relay": (started.url,), "rpc": ()}
        for value, sealing in ((1, {"encrypt_to": reader.public_key}), (2, {})):
            with gateway.running(ROUTE, broker=mosquitto, settings=way, **sealing) as collector:
                deliver(collector, mosquitto, timed(secret=value))
        relay.drain(started)
    assert [cells(row) for row in gateway.rows("hall", decrypt_with=reader)] == [
        {"secret": "1"},
        {"secret": "2"},
    ]
    with Outbox(tmp_path / "collect/devices/hall/rows.outbox") as outbox:
        assert outbox.facts.sealed


@pytest.mark.parametrize("kind", ["sawtooth_chain", system("fabric")])
def test_on_the_other_ledgers(request, kind, tmp_path, mosquitto):
    chain = request.getfixturevalue(kind)
    with ledgers.connect(ledgers.Settings(chain.ledger, (chain.url,))) as ledger:
        gateway = Gateway(Site(chain, ledger), tmp_path, "hall", "roof")
        with gateway.running(ROUTE, broker=mosquitto) as collector:
            deliver(collector, mosquitto, timed(t=1), ("s/roof/a", "2"))
            deliver(collector, mosquitto, timed(t=3))
        assert [len(gateway.rows(name)) for name in ("hall", "roof")] == [2, 1]
        gateway.audit()
