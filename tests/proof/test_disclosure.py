"""What a proof holds, what it leaves out, and what it says of that."""

import json
from decimal import Decimal

import pytest

from sigmote import batch
from sigmote.errors import InputError
from sigmote.keystore import Key
from sigmote.rows import Row
from support import relay, stranger
from support.proofs import Truck, checked, minutes, opened, truck
from support.registry import make_rows


@pytest.fixture
def device(site, tmp_path):
    return truck(site, tmp_path)


def by_hand(site, tmp_path, name="truck"):
    sender = site.device(name)
    return sender, Truck(site, tmp_path, name, sender.key, [])


def relay_together(site, *pairs):
    entries = []
    for sender, rows in pairs:
        data = batch.encode(sender.stream, sender.head, rows)
        entries.append(data + relay.signature(sender, data))
        sender.head = batch.head_after(data)
    relay.submit_signed(site, entries)
    return entries


@pytest.mark.parametrize("whose", ["another device", "another trip"])
def test_a_shared_transaction_goes_without_its_path_unless_it_is_asked_for(site, tmp_path, whose):
    sender, device = by_hand(site, tmp_path)
    other = site.device("other") if whose == "another device" else sender
    _, foreign = relay_together(site, (sender, make_rows(5)), (other, make_rows(5, 100)))
    secret = foreign[batch.HEADER_SIZE : -65].hex()

    verdict, rows = checked(path := device.export(**minutes(0, 5)))
    assert secret not in json.dumps(opened(path))
    assert (verdict.passed, rows, verdict.claims.accepted) == (True, make_rows(5), 0)
    assert "does not show that the ledger accepted" in verdict.words()
    assert any("include_shared" in note for note in device.notes)

    verdict, _ = checked(path := device.export(**minutes(0, 5), include_shared=True))
    assert secret in json.dumps(opened(path))
    assert verdict.claims.accepted == 1


def test_a_later_batch_with_a_path_vouches_for_those_before(site, tmp_path):
    sender, device = by_hand(site, tmp_path)
    relay_together(site, (sender, make_rows(5)), (site.device("other"), make_rows(5)))
    relay_together(site, (sender, make_rows(5, 5)))
    said = checked(device.export())[0].to_json()
    assert [each["tied"] for each in said["transactions"]] == [False, True]
    assert said["batches_accepted"] == 2


def test_names_that_a_firmware_sent_long_before_are_stated_or_asked_for(site, tmp_path):
    sender, device = by_hand(site, tmp_path)
    sender.send(make_rows(3))
    for first in (3, 6):
        assert sender.submit(batch.encode(sender.stream, sender.head, make_rows(3, first), False))

    verdict, rows = checked(path := device.export(**minutes(6, 9)))
    assert (verdict.passed, rows, verdict.outside) == (True, make_rows(3, 6), 0)
    assert "names are the maker's word" in verdict.words()
    assert len(stranger.check(path.read_bytes())[0]) == 3

    verdict, rows = checked(device.export(**minutes(3, 9), include_names=True))
    assert (rows, verdict.outside, verdict.to_json()["names_proven"]) == (make_rows(6, 3), 3, True)

    verdict, rows = checked(device.export(**minutes(6, 9), include_names=True))
    assert (rows, verdict.outside, verdict.whole) == (make_rows(3, 6), 3, True)
    assert not verdict.to_json()["names_proven"]


def test_a_period_that_was_sent_in_two_goes_says_that_it_is_not_whole(device):
    for first in (0, 500, 10):
        device.send(make_rows(10, first))
    verdict, rows = checked(device.export(**minutes(0, 20)))
    assert (verdict.passed, verdict.whole, rows, verdict.outside) == (True, False, make_rows(20), 0)
    assert verdict.words().startswith("Passed, but NOT WHOLE")
    assert "What is in the 10 rows that the device signed after" in verdict.words()


def test_rows_without_a_time_stay_when_their_path_is_taken_away(device):
    alarm = Row(None, {"t": Decimal(99), "rh": Decimal(1)})
    device.send([*make_rows(3), alarm, *make_rows(3, 3)])
    content = opened(device.export(**minutes(0, 6)))
    assert alarm in checked(content)[1]
    assert alarm in checked(content | {"blocks": []})[1]


def test_a_correction_fails_the_proof_and_keeps_the_first_value(device, cli):
    device.send(rows := make_rows(4))
    mended = Row(rows[1].time_ns, {**rows[1].values, "t": Decimal(5)})
    device.send([rows[0], mended, *rows[2:]], correct="probe fell out")
    verdict, shown = checked(path := device.export())
    assert not verdict.passed
    assert "probe fell out" in verdict.words()
    assert {rows[1].values["t"], Decimal(5)} <= {row.values["t"] for row in shown}
    cli("proof", "check", path, "--accept-corrections")


def test_rows_that_a_device_gave_up_fail_a_proof_of_their_period_alone(site, tmp_path):
    sender, device = by_hand(site, tmp_path)
    sender.send(make_rows(3))
    sender.give_up(2, 51)
    sender.send(make_rows(6, 5), 3)
    assert "given up" in checked(device.export(**minutes(0, 8)))[0].faults[0]
    assert checked(device.export(**minutes(5, 11)))[0].passed


def test_a_sequel_passes_without_the_stream_that_it_continues(site, tmp_path):
    sender, device = by_hand(site, tmp_path)
    sender.send(make_rows(6))
    first, sender.stream, sender.head = sender.stream, b"n" * 16, batch.Head()
    assert sender.submit(
        batch.Header(batch.SEQUEL, sender.stream, batch.Head(), 1).encode()
        + first
        + (4).to_bytes(8)
    )
    sender.send(make_rows(8, 4), 4)
    assert checked(device.export())[1] == make_rows(12)
    verdict, rows = checked(device.export(**minutes(8, 12)))
    assert (verdict.passed, verdict.whole, rows) == (True, True, make_rows(4, 8))


def test_what_cannot_be_exported_says_why(device, tmp_path):
    device.send(make_rows(3), encrypt_to=Key.generate("p256").public_key)
    with pytest.raises(InputError, match=r"3 rows of the device are sealed.*decrypt_with"):
        device.export()
    clear = truck(device.site, tmp_path, "clear")
    clear.send(make_rows(3))
    with pytest.raises(InputError, match="no rows in this period"):
        clear.export(**minutes(50, 60))
    (tmp_path / "key.json").write_text("{}")
    with pytest.raises(InputError, match="no earlier output"):
        clear.export("key.json")
    assert not (tmp_path / "trip.proof").exists()


def test_a_kept_archive_gives_the_same_proof_offline(device, tmp_path):
    device.send(make_rows(10), rows_per_tx=4)
    with device.connect(archive=tmp_path / "kept.db") as session:
        assert session.audit()
    offline = device.export("a.proof", archive=tmp_path / "kept.db", offline=True)
    assert offline.read_bytes() == device.export("b.proof").read_bytes()


def test_a_day_of_readings_sent_hourly_is_small(device):
    device.send(make_rows(3 * 1440)[1380:2940], rows_per_tx=60)
    path = device.export(**minutes(1440, 2880))
    assert checked(path)[0].to_json()["batches"] == 24
    assert path.stat().st_size < 200_000
