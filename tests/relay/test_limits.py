"""Neither a device nor a stranger starves the others."""

import sqlite3
import threading
from dataclasses import replace

import pytest

from sigmote._core.native import status_name
from sigmote.keystore import Key
from sigmote.relay import agenda, limits, turns
from sigmote.relay.limits import Allowances, Limits
from support.chains import eventually
from support.frames import Device, give
from support.node_proxy import each_call, proxy
from support.registry import make_rows
from support.relay import (
    as_root,
    chain_of,
    drain,
    offer,
    post,
    request,
    running,
    send,
    started,
    unfunded,
    view,
)


def test_a_fast_device_waits_and_no_other_does(site, tmp_path):
    hog, other = unfunded(site, "hog", "other")
    with started(site, tmp_path, limits=Limits(rate=0.001)) as relay:
        one, two = chain_of(hog, 2)
        assert [offer(relay, hog, data) for data in (one, two, one)] == ["ok", "pool_full", "ok"]
        device = Device(
            hog.key, relay.public_key, relay.chain.id, relay.chain.contract, ["t", "rh"]
        )
        device.store(make_rows(1))
        device.hear(relay.frames.answer(give(relay.frames, device.poll())).frame)
        assert device.status == "pool_full"  # The limit is the device's, by any way and stream.
        assert offer(relay, other, *chain_of(other, 1)) == "ok"


def test_a_backlog_drains_at_the_limit(site, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "_BURST_S", 0)
    (sender,) = unfunded(site, "a")
    with started(site, tmp_path, limits=Limits(rate=5)) as relay, running(relay):
        assert send(sender, relay.url, tmp_path, make_rows(4), rows_per_tx=1).ok


def test_a_device_cannot_spend_the_funds_of_all(site, tmp_path):
    hog, other = unfunded(site, "hog", "other")
    payer = site.client.fund(Key.generate(), 600_000 * int(site.client.eth_gasPrice(), 16))
    with started(site, tmp_path, payer) as relay:
        relay.watch.look()
        answers = [offer(relay, hog, data) for data in chain_of(hog, 5)]
        assert answers == ["ok"] * 4 + ["pool_full"]
        assert offer(relay, other, *chain_of(other, 1)) == "ok"


@pytest.mark.parametrize(
    ("used", "words"),
    [({"gas": 10**8}, "max_gas"), ({"kept": 10**6}, "max_store"), ({"batches": 1}, "max_rate")],
)
def test_an_allowance_runs_out_and_comes_back(monkeypatch, used, words):
    now = [1e6]
    monkeypatch.setattr(limits, "time", type("Clock", (), {"monotonic": lambda: now[0]}))
    allowances = Allowances(Limits())
    for _ in range(2000):
        if reason := allowances.bar(b"a", 10**8):
            break
        allowances.charge(b"a", **used)
    assert words in reason and allowances.bar(b"b", 10**8) is None
    now[0] += limits.DAY_S / 10
    assert allowances.bar(b"a", 10**8) is None


def test_rows_that_miss_their_root_count_against_the_rate(site, tmp_path):
    (sender,) = unfunded(site, "a")
    root_batch, rows = as_root(*chain_of(sender, 1, rows=2))
    with started(site, tmp_path, limits=Limits(rate=0.001)) as relay:
        answers = [offer(relay, sender, root_batch, rows[:-1] + b"\x7e") for _ in range(2)]
    assert answers == ["refused", "pool_full"]


def test_the_batch_verifier_passes_only_what_the_registry_would(site, tmp_path):
    sender, other = unfunded(site, "a", "b")
    one, two = chain_of(sender, 2)
    good, order = (
        request(sender, two),
        0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFEBAAEDCE6AF48A03BBFD25E8CD0364141,
    )
    other_v = bytes([55 - good[70]])
    high_s = (order - int.from_bytes(good[38:70])).to_bytes(32)
    with started(site, tmp_path) as relay:
        assert offer(relay, sender, one) == "ok"
        bodies = (
            good[:70] + other_v + good[71:],
            good[:38] + high_s + other_v + good[71:],
            good[:-1] + bytes([good[-1] ^ 1]),
            request(replace(other, stream=sender.stream), two),
        )
        answers = [status_name(post(relay, body)[1][1]) for body in bodies]
        assert answers == ["not_registered", "refused", "not_registered", "stale"]
        assert offer(relay, sender, one) == "ok"
        signers = relay.watch._desk.signers
        recovered = signers.recovered
        assert (offer(relay, sender, two), signers.recovered) == ("ok", recovered)
        drain(relay)
        assert view(relay, sender) == (2, 2)


def test_a_request_has_a_deadline_while_the_node_hangs(site, tmp_path):
    (sender,), awake = unfunded(site, "a"), threading.Event()
    awake.set()

    def hang(method, params, forward):
        awake.wait()
        return forward()

    with (
        proxy(site.chain, each_call(hang)) as node,
        started(site, tmp_path, node=node, limits=Limits(deadline_s=0.2)) as relay,
    ):
        awake.clear()
        try:
            assert post(relay, request(sender, *chain_of(sender, 1)))[0] == 503
            assert post(relay, None, "/healthz", "GET")[1].startswith(b'{"healthy"')
        finally:
            awake.set()


def test_a_round_that_cannot_be_written_takes_nothing(site, tmp_path):
    senders = unfunded(site, "a", "b")
    requests = [request(each, *chain_of(each, 1)) for each in senders]
    with started(site, tmp_path) as relay:
        desk = relay.watch._desk
        relay.store._sql.set_authorizer(
            lambda action, what, *_: sqlite3.SQLITE_DENY if what == "COMMIT" else sqlite3.SQLITE_OK
        )
        assert [status_name(reply[1]) for reply in desk.answer(requests)] == ["busy", "busy"]
        assert relay.store.queued() == []
        assert relay.watch.faults() == ["the database cannot be written"]
        relay.store._sql.set_authorizer(None)
        assert [status_name(reply[1]) for reply in desk.answer(requests)] == ["ok", "ok"]
        with sqlite3.connect(relay.store.path) as sql:
            assert sql.execute("SELECT count(*) FROM queue").fetchone() == (2,)
        assert relay.watch.faults() == []


def test_streams_take_turns_in_transactions(site, tmp_path, monkeypatch):
    monkeypatch.setattr(agenda, "_FRONT", 1)
    senders = unfunded(site, "a", "b", "c")
    with started(site, tmp_path) as relay:
        for sender in senders:
            assert {offer(relay, sender, data) for data in chain_of(sender, 2)} == {"ok"}
        eventually(lambda: not (relay.submitter.step() or relay.store.queued()))
        assert [view(relay, sender) for sender in senders] == [(2, 2)] * 3
        assert relay.submitter.transactions == 3


def test_a_flood_costs_others_one_round_and_only_it_is_shed():
    rounds, shed, held = [], [], threading.Event()

    def work(items):
        rounds.append(items)
        held.wait()

    queue = turns.Turns(work, shed.append, print)
    queue.put("first", "first")
    eventually(lambda: rounds)
    for number in range(turns.MAX_WAITING):
        queue.put("hog", "hog", is_known=True)
        queue.put(number % 5, "stranger")
    queue.put("honest", "honest", is_known=True)
    queue.put("newcomer", "newcomer")
    held.set()
    eventually(lambda: len(rounds) > 1)
    assert {"honest", "newcomer"} <= set(rounds[1])
    assert rounds[1].count("stranger") < turns.STRANGERS_A_ROUND
    queue.close()
    assert set(shed) == {"hog", "stranger"}
    assert len(shed) + sum(map(len, rounds)) == 2 * turns.MAX_WAITING + 3


def test_a_round_that_fails_does_not_end_the_work():
    said, done = [], []
    queue = turns.Turns(lambda items: done.append(1 / items[0]), print, said.append)
    queue.put("a", 0)
    eventually(lambda: said)
    queue.put("a", 1)
    eventually(lambda: done)
    queue.close()
