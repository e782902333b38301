"""No row goes in clear, twice or under another device's name because an outbox was mixed up."""

from contextlib import suppress
from dataclasses import replace
from decimal import Decimal

import numpy as np
import pytest

from cli.test_commands import run  # noqa: F401
from sigmote import batch, keystore, ledgers, merkle
from sigmote.delivery import note, past
from sigmote.errors import InputError, SigmoteError
from sigmote.keystore import Key
from sigmote.outbox import Outbox
from sigmote.readings import sample
from sigmote.rows import Row
from support import relay
from support.chains import eventually
from support.desk import on_ledger, socket_that_refuses
from support.registry import make_rows, write_csv

READER = Key("p256", b"\1" * 32)
SEAL = {"encrypt_to": READER.public_key}
ROWS, LATER = make_rows(5), make_rows(3, first=50)


def test_a_grown_file_stays_private_after_a_rotation(desk, run, tmp_path):  # noqa: F811
    keystore.save(tmp_path / "old.json", desk.device.key, "")
    write_csv(tmp_path / "a.csv", ROWS)
    run(f"send a.csv --key old.json --encrypt-to {READER.public_key.hex()}")
    desk.site.rotate(desk.device)
    keystore.save(tmp_path / "new.json", desk.device.key, "")
    write_csv(tmp_path / "a.csv", make_rows(8))
    assert "old.outbox" in run("send a.csv --key new.json", 2)
    assert "are sealed" in run("send --key new.json --attach a.csv --ipfs http://127.0.0.1:1", 2)
    assert "--again" in run(f"send a.csv --key new.json --encrypt-to {READER.public_key.hex()}", 2)
    assert desk.stored("new") == 0
    run("send a.csv --key new.json --outbox old.outbox")
    assert (desk.kinds(), on_ledger(desk.site)) == ({batch.SEALED}, 8)


@pytest.mark.parametrize("live", [False, True])
def test_the_ledger_speaks_for_an_outbox_that_is_lost(desk, live):
    desk.send("far/private", ROWS, **SEAL)
    with pytest.raises(InputError, match="in_clear="):
        desk.send("new", LATER, live=live)
    assert desk.stored("new") == 0
    assert desk.send("new", LATER, in_clear=True).ok
    with pytest.raises(InputError, match="in_clear="):
        desk.send("new", make_rows(1, first=99))


def test_rows_that_were_stored_offline_are_checked_before_they_leave(desk):
    desk.send("far/private", ROWS, **SEAL)
    assert desk.offline("new", LATER).pending == 3
    with pytest.raises(InputError, match="are sealed"):
        desk.send("new", None)
    with pytest.raises(InputError, match="cannot account"):
        desk.send("new", None, **SEAL)
    assert desk.send("new", None, readers=lambda: [READER], **SEAL).ok
    assert desk.kinds() == {batch.SEALED}


def test_nothing_leaves_while_the_history_cannot_be_read(desk, monkeypatch):
    desk.send("far/private", ROWS, **SEAL)
    with monkeypatch.context() as patch:
        patch.setattr(type(desk.site.ledger), "keys", lambda *arguments: [])
        report = desk.send("new", LATER)
    assert (report.pending, desk.kinds()) == (3, {batch.SEALED})
    assert "in_clear=" in report.problem


def test_sealed_rows_that_still_wait_count_too(desk):
    desk.offline("private", ROWS, **SEAL)
    for send in desk.offline, desk.send:
        with pytest.raises(InputError, match=r"private\.outbox"):
            send("new", ROWS)
    assert desk.send("other", ROWS, desk.site.device("other").key).ok


def test_a_clear_outbox_asks_once_until_its_device_turns_private(desk, monkeypatch):
    desk.send("clear", ROWS)
    with monkeypatch.context() as patch:
        patch.setattr(type(desk.site.ledger), "keys", None)
        assert desk.send("clear", make_rows(6)).ok
    desk.send("private", LATER, **SEAL)
    with pytest.raises(InputError, match="are sealed"):
        desk.send("clear", LATER)


@pytest.mark.parametrize("kept", [b"", b"the firmware's own"])
def test_an_outbox_that_does_not_know_its_reader_is_not_drained_in_clear(desk, kept):
    desk.send("device", ROWS, **SEAL)
    with desk.outbox("device") as outbox:
        outbox.write_note(kept)
        outbox.append(LATER[0])
    with pytest.raises(InputError, match="has made sealed batches"):
        desk.send("device", None)
    with pytest.raises(InputError, match="contradicts"):
        desk.send("device", None, in_clear=True, **SEAL)


def test_a_note_that_cannot_be_read_may_have_named_a_reader(desk, monkeypatch):
    def damaged(outbox):
        raise SigmoteError("corrupt")

    desk.offline("device", ROWS, **SEAL)
    monkeypatch.setattr(Outbox, "read_note", damaged)
    with pytest.raises(InputError, match="is damaged"):
        desk.send("device", None)


def test_a_grown_clear_file_does_not_go_twice_after_a_rotation(desk):
    desk.send("far/old", ROWS)
    desk.site.rotate(desk.device)
    assert desk.send("new", make_rows(8)).sent_before == 5
    assert desk.send("new", LATER).ok
    assert desk.send("newer", ROWS, again=True).ok
    assert on_ledger(desk.site) == 16


def await_key(desk, url, key):
    """A relay learns of a key with its next look at the chain."""

    def known():
        with suppress(past.Unregistered):
            return past.ask(ledger, key)

    with ledgers.connect(replace(desk.site.settings, relay=(url,), rpc=())) as ledger:
        eventually(known)


@pytest.mark.parametrize("rpc", [True, False])
def test_through_a_relay(desk, tmp_path, rpc):
    with (
        relay.started(desk.site, tmp_path) as service,
        relay.running(service),
        merkle.wrapper() as roots,
        socket_that_refuses() as nobody,
    ):
        via = {"relay": (service.url,)} | ({} if rpc else {"rpc": (nobody,)})
        assert desk.send("far/private", ROWS, via=via, **SEAL).ok
        desk.site.rotate(desk.device)
        await_key(desk, service.url, desk.device.key)
        for policy in {}, {"wrapper": roots}:
            with pytest.raises(InputError, match="are sealed"):
                desk.send("new", LATER, via=via, **policy)
        other = desk.site.device("other").key
        await_key(desk, service.url, other)
        with pytest.raises(InputError, match="another device"):
            desk.send("far/private", LATER, other, via)
        assert desk.send("far/private", LATER, via=via).ok
        assert desk.send("other", LATER, other, via).ok


@pytest.mark.parametrize("released", [False, True])
@pytest.mark.parametrize("confirmed", [False, True])
def test_an_outbox_takes_only_its_devices_keys(desk, released, confirmed):
    (desk.send if confirmed else desk.offline)("a", ROWS)
    if released:
        desk.as_released("a")
    stranger = desk.site.device("b")
    for send, key in (desk.send, stranger.key), (desk.offline, stranger.key), (desk.send, READER):
        with pytest.raises(InputError, match=r"another (key|device)|secp256k1"):
            send("a", LATER, key, **SEAL)
    with desk.outbox("a") as outbox:
        assert (outbox.next, note.read(outbox).recipient) == (5, None)
    desk.site.rotate(desk.device)
    assert desk.send("a", LATER).ok
    assert [(s.device, s.head.next) for s in desk.site.ledger.streams()] == [(desk.device.id, 8)]


def test_the_key_beside_a_released_outbox_names_its_device(desk, tmp_path):
    keystore.save(tmp_path / "a.json", desk.device.key, "")
    desk.offline("a", ROWS)
    desk.as_released("a")
    stranger = desk.site.device("b")
    desk.site.rotate(stranger)
    with pytest.raises(InputError, match="another device"):
        desk.send("a", LATER, stranger.key)


@pytest.mark.parametrize(
    "line",
    ["send a.csv --encrypt-to A --encrypt-to=B", "key new k.json --curve p256 --curve secp256k1"],
)
def test_a_flag_is_not_given_two_values(run, line):  # noqa: F811
    assert "takes one value" in run(line, 2)


def test_a_flag_may_repeat_its_value(run):  # noqa: F811
    run("key new k.json --curve p256 --curve p256")


@pytest.mark.parametrize("counts", [(1, 1, 1), (2, 2), (1, 2, 3)])
def test_equal_rows_without_a_time_are_separate_readings(desk, counts):
    for count in counts:
        assert desk.send("a", [Row(None, {"t": 4.5})] * count).committed == count
    assert on_ledger(desk.site) == sum(counts)


@pytest.mark.parametrize(
    ("value", "text"),
    [
        *[(4.5, "4.5"), (7, "7"), ("21.50", "21.50"), (True, "1"), (1e-7, "1E-7")],
        *[(np.float32(21.57), "21.57"), (np.int16(-3), "-3"), (np.False_, "0")],
        *[(float("nan"), "None"), (np.float32("nan"), "None"), (Decimal("NaN"), "None")],
    ],
)
def test_a_row_takes_any_number(value, text):
    row = Row(np.int64(5), {"t": value})
    assert str(row.values["t"]) == text
    assert batch.decode(batch.encode(bytes(16), batch.Head(), [row])) == [row]


@pytest.mark.parametrize(
    ("time", "value"), [(1, "warm"), (1, float("inf")), (1, [1]), (1, b"1"), (1.5, 1)]
)
def test_a_row_refuses_what_is_none(time, value):
    with pytest.raises(InputError):
        Row(time, {"t": value})


def test_a_path_may_be_text(tmp_path):
    assert sample.write(str(tmp_path / "x.csv")).exists()
    with pytest.raises(InputError, match="never overwritten"):
        keystore.refuse_existing(str(tmp_path / "x.csv"))
    assert ledgers.Settings(tls_ca=str(tmp_path)).tls_ca == tmp_path
