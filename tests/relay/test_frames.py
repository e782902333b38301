"""The SDK's sender against the relay's receiver, with the air between them in the test's hands."""

import random
import shutil
from contextlib import contextmanager

import pytest

from sigmote import batch
from sigmote.errors import InputError
from sigmote.keystore import Key
from sigmote.ledgers.base import NewKey
from sigmote.relay.frames import erasure, pieces, sessions, wire
from support import relay as support
from support.chains import eventually
from support.frames import Device, give
from support.registry import make_rows

CHANNELS = ("t", "rh")


@contextmanager
def started(site, folder):
    with support.started(site, folder, confirmations=0) as relay:
        yield relay


@pytest.fixture
def relay(site, tmp_path):
    with started(site, tmp_path) as relay:
        yield relay


def device_for(site, relay, key=None, **settings):
    key = key or support.unfunded(site, "sensor")[0].key
    where = relay.public_key, site.chain.chain_id, site.settings.contract
    return Device(key, *where, CHANNELS, **settings)


def commit(relay):
    def step():
        relay.chain._tip_until = 0  # Or it would answer from the block before for a moment.
        return not relay.submitter.step() or all(b.committed for b in relay.store.queued())

    eventually(step)


def answer(relay, frames):
    ask = give(relay.frames, frames)
    commit(relay)
    return relay.frames.answer(ask).frame


def settle(relay, device, frames, rounds=3):
    for _ in range(rounds):
        frames = device.hear(answer(relay, frames))
        if device.status == "ok":
            return
        give(relay.frames, frames)
        frames = frames if any(frame[0] & 0x20 for frame in frames) else device.ask()
    raise AssertionError(f"{device.status}, with {device.final} rows final")


def on_ledger(site):
    """Each stream's rows."""
    return [
        [
            row
            for entry in site.ledger.history(stream)
            if batch.read_header(entry.batch).kind == batch.ROWS
            for row in batch.decode(entry.batch, CHANNELS)
        ]
        for stream in site.ledger.streams()
    ]


def day(device, rows, each):
    frames = []
    for at in range(0, len(rows), each):
        device.store(rows[at : at + each])
        frames += device.poll()
        device.boot()
    return frames


def test_a_day_goes_out_unanswered_and_one_downlink_frees_it(site, relay):
    device, rows = device_for(site, relay), make_rows(24 * 30)
    frames = day(device, rows, 30)
    assert max(map(len, frames)) <= 51
    ack = answer(relay, frames)
    assert (len(ack) <= 51, device.final, on_ledger(site)) == (True, 0, [rows])
    assert (device.hear(ack), device.status, device.final) == ([], "ok", len(rows))


@pytest.mark.parametrize("each", [1, 40])
def test_loss_repeats_and_reordering_lose_nothing(site, relay, each):
    device, rows, air = device_for(site, relay), make_rows(12 * each), random.Random(each)
    frames = day(device, rows, each)
    for _ in range(20):
        arrived = [frame for frame in frames if air.random() > 0.4]
        arrived += air.sample(arrived, len(arrived) // 4)
        air.shuffle(arrived)
        ask = give(relay.frames, arrived)
        commit(relay)
        frames = device.hear(relay.frames.answer(ask).frame) if ask else []
        if device.status == "ok":
            break
        frames += device.ask()
    assert (device.final, on_ledger(site)) == (len(rows), [rows])


def test_rows_are_freed_only_once_they_are_final(site, tmp_path):
    with support.started(site, tmp_path, confirmations=2) as relay:
        device = device_for(site, relay)
        device.store(make_rows(3))
        assert (device.hear(answer(relay, device.poll())), device.final) == ([], 0)
        assert on_ledger(site) == [make_rows(3)]
        support.unfunded(site, "one block")
        support.unfunded(site, "and another")
        settle(relay, device, device.ask(), rounds=1)


def test_an_altered_acknowledgement_frees_nothing(site, relay):
    device = device_for(site, relay)
    device.store(make_rows(3))
    ack = answer(relay, device.poll())
    for bit in range(8 * len(ack)):
        device.hear((int.from_bytes(ack) ^ 1 << bit).to_bytes(len(ack)))
    device.hear(ack[:-1], ack + b"\0", b"")
    assert device.final == 0
    device.hear(ack)
    assert device.final == 3


def test_a_replayed_acknowledgement_does_nothing_even_after_a_reset(site, relay):
    device = device_for(site, relay)
    device.store(make_rows(30))
    hello, *_, last = device.poll()
    ack = answer(relay, [hello, last])
    assert device.hear(ack), "it asks for repairs"
    device.boot()
    before = bytes(device.flash)
    assert (device.hear(ack), device.flash) == ([], before)
    for _ in range(255):  # Until the low byte of its number comes round again.
        device.ask()
    device.ask()
    assert device.hear(ack) == []


def test_the_acknowledgement_of_another_device_or_relay_frees_nothing(site, relay, tmp_path):
    device = device_for(site, relay)
    twin = device_for(site, relay, device.key)
    for each in (device, twin):
        each.store(make_rows(3))
    frames = device.poll()
    device.hear(answer(relay, twin.poll()))
    assert device.final == 0
    (tmp_path / "other").mkdir()
    with started(site, tmp_path / "other") as other:
        assert give(other.frames, frames) is None


def test_forged_frames_spoil_nothing(site, relay):
    device, noise = device_for(site, relay), random.Random(1)
    device.store(make_rows(30))
    frames = device.poll()
    forged = [frame[:7] + noise.randbytes(len(frame) - 7) for frame in frames * 20]
    settle(relay, device, [frames[0], *forged, *frames[1:]], rounds=1)


def test_a_false_piece_whose_tag_was_guessed_costs_one_round(site, relay):
    device = device_for(site, relay)
    device.store(make_rows(30))
    hello, first, *rest = device.poll()
    give(relay.frames, [hello])
    false = first[:10] + bytes([first[10] ^ 1]) + first[11:-3]
    false += relay.frames.sessions.find(first[1:3], first).tagger.tag(false)[:3]
    settle(relay, device, [false, *rest], rounds=2)
    assert on_ledger(site) == [make_rows(30)]


def test_strangers_take_bounded_memory_and_displace_no_member(site, relay, monkeypatch):
    monkeypatch.setattr(sessions, "MAX_GUESTS", 4)
    device, noise = device_for(site, relay), random.Random(2)
    device.store(make_rows(30))
    frames = device.poll()
    give(relay.frames, frames[:3])
    held = relay.frames.sessions.held_bytes
    for _ in range(8):
        stranger = device_for(site, relay, Key.generate())
        stranger.store(make_rows(30))
        stranger.hear(answer(relay, stranger.poll()))
        assert stranger.status == "not_registered"
    for _ in range(5000):
        relay.frames.receive(frames[3][:-4] + noise.randbytes(4))
    kept = relay.frames.sessions
    assert (kept.held_bytes, len(kept._guests), len(kept._parked)) == (held, 4, sessions.MAX_PARKED)
    settle(relay, device, frames[3:], rounds=1)


def test_a_device_that_is_registered_late_delivers(site, relay):
    device = device_for(site, relay, Key.generate())
    device.store(make_rows(5))
    device.hear(answer(relay, device.poll()))
    assert device.status == "not_registered"
    site.ledger.add(site.chain.admin, [NewKey(b"late" * 4, device.key.public_key)])
    commit(relay)
    settle(relay, device, device.ask())


def test_a_restarted_relay_knows_its_devices_and_a_new_one_is_greeted(site, tmp_path):
    rows = make_rows(90)
    with started(site, tmp_path) as relay:
        device = device_for(site, relay)
        settle(relay, device, day(device, rows[:30], 30))
        frames = day(device, rows[30:60], 30)
        give(relay.frames, frames[:2])
    with started(site, tmp_path) as relay:
        settle(relay, device, frames[-1:])
    (tmp_path / "new").mkdir()
    shutil.move(tmp_path / "r.db.key", tmp_path / "new")
    with pytest.raises(InputError, match="restore it from a backup"), started(site, tmp_path):
        pass
    with started(site, tmp_path / "new") as relay:
        assert give(relay.frames, day(device, rows[60:], 30)) is None
        settle(relay, device, [frame for _ in range(4) for frame in device.ask()])
    assert on_ledger(site) == [rows]


def test_a_restored_copy_goes_on_in_a_sequel(site, relay):
    device, rows = device_for(site, relay), make_rows(30)
    settle(relay, device, day(device, rows[:10], 10))
    copy = device.flash[:]
    settle(relay, device, day(device, rows[10:20], 10))
    device.flash = copy
    device.boot()
    settle(relay, device, day(device, rows[20:], 10))
    assert on_ledger(site) == [rows[:20], rows[20:]]


def test_a_new_key_goes_on_and_another_devices_key_is_refused(site, relay):
    (sender, other), rows = support.unfunded(site, "one", "other"), make_rows(20)
    device = device_for(site, relay, sender.key)
    settle(relay, device, day(device, rows[:10], 10))
    site.rotate(sender)
    commit(relay)
    device.hear(answer(relay, day(device, rows[10:], 10)))
    assert device.status == "revoked"
    device.key = other.key
    device.boot()
    device.poll()
    for _ in range(10):
        assert device.hear(answer(relay, device.ask())) == []
    assert device.status == "forked"
    device.key = sender.key
    device.boot()
    device.poll()
    settle(relay, device, device.ask())
    assert on_ledger(site) == [rows]


def test_more_batches_than_the_trail_holds_wait_for_an_answer(site, relay):
    device, rows = device_for(site, relay), make_rows(70)
    frames = day(device, rows, 1)
    assert len({wire.parse(frame).piece.name for frame in frames if frame[0] & 0x10}) == 57
    settle(relay, device, frames)
    assert on_ledger(site) == [rows]


@pytest.mark.parametrize("frame_size", [51, 115, 242])
def test_any_pieces_that_are_enough_give_back_the_message(frame_size):
    device = Device(Key.generate(), Key.generate().public_key, 1, "0x" + "11" * 20, CHANNELS)
    device.boot(frame_size)
    device.store(make_rows(200))
    frames = device.poll()
    assert max(map(len, frames)) <= frame_size
    sent = [wire.parse(frame).piece for frame in frames if frame[0] & 0x10]
    count, choice = sent[0].name.pieces, random.Random(frame_size)
    for _ in range(30):
        some = {piece.number: piece.data for piece in choice.sample(sent, count)}
        message = wire.read_message(erasure.decode(count, some))
        assert batch.decode(message.batch(bytes(16), batch.Head())) == make_rows(200)


def test_any_bytes_parse_or_are_passed_over_and_pieces_stay_bounded():
    noise, held = random.Random(3), pieces.Pieces(pieces.Loss())
    for _ in range(10_000):
        opening = bytes(
            [0x40 | noise.getrandbits(6), 0, 0, 0, *noise.choices([0, 1, 2, 64, 128], k=3)]
        )
        parsed = wire.parse(
            (opening + noise.randbytes(1100))[: noise.choice([3, 12, 51, 200, 1025])]
        )
        if isinstance(parsed, wire.Frame) and parsed.piece:
            held.add(parsed.piece)
    assert 0 < held.size <= pieces.MAX_BYTES
    assert sum(run.rows for run in held.lacks(0, 300)) == 300


def test_lacks_that_do_not_fit_ask_for_more_and_never_for_less():
    noise = random.Random(4)
    for _ in range(100):
        runs = [wire.Run(noise.randint(1, 70), noise.choice([0, 0, 1, 3, 15])) for _ in range(25)]
        written, told, value = wire.write_lacks(runs), [], 0
        for byte in written:
            value = value << 7 | byte & 0x7F
            if byte < 0x80:
                told, value = told + [value & 15] * (value >> 4), 0
        wanted = [run.lack for run in runs for _ in range(run.rows)]
        assert len(written) <= 12
        assert all(a >= b for a, b in zip(told + [0] * len(wanted), wanted, strict=False))
