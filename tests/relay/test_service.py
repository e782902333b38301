"""A relay in this process, driven a step at a time or by the C client."""

import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from sigmote import batch, ethereum, merkle
from sigmote._core.native import lib
from sigmote.errors import InputError, SigmoteError
from sigmote.ethereum.ledger.link import MAX_REQUEST
from sigmote.keystore import Key
from sigmote.relay import plan
from sigmote.relay.limits import Limits
from sigmote.relay.store import Queued, Store
from sigmote.relay.submitter import Terms
from support.chains import eventually
from support.registry import make_rows
from support.relay import (
    as_root,
    chain_of,
    drain,
    offer,
    post,
    question,
    request,
    running,
    send,
    started,
    unfunded,
    view,
)


def sent_by(site, payer):
    return int(site.client.eth_getTransactionCount(payer.address, "latest"), 16)


def test_a_device_without_funds_delivers(ethereum_chain, site, tmp_path):
    (sender,) = unfunded(site, "a")
    with started(site, tmp_path) as relay, running(relay):
        assert send(sender, relay.url, tmp_path, make_rows(50), rows_per_tx=10).ok
    (stream,) = site.ledger.streams()
    history = list(site.ledger.history(stream))
    assert {each.signer for each in history} == {sender.key.public_key}
    assert [r for each in history for r in batch.decode(each.batch, ["t", "rh"])] == make_rows(50)
    assert site.ledger.balances([sender.key.public_key]) == [0]


def test_devices_share_a_transaction_and_a_revoked_one_does_no_harm(site, tmp_path):
    senders, payer = unfunded(site, "a", "b", "c"), site.client.fund(Key.generate())
    with started(site, tmp_path, payer) as relay:
        for sender in senders:
            assert [offer(relay, sender, data) for data in chain_of(sender, 2)] == ["ok", "ok"]
        assert view(relay, senders[0]) == (0, 0)
        site.ledger.revoke(site.chain.admin, [senders[1].id])
        drain(relay)
        assert [view(relay, sender) for sender in senders] == [(2, 2), (0, 0), (2, 2)]
        assert offer(relay, senders[1], chain_of(senders[1], 1)[0]) == "revoked"
    assert sent_by(site, payer) == 1


def test_it_acknowledges_only_at_its_confirmations(site, tmp_path):
    (sender,) = unfunded(site, "a")
    with started(site, tmp_path, confirmations=2) as relay:
        offer(relay, sender, chain_of(sender, 1)[0])
        relay.submitter.step()
        for _ in range(2):
            height = site.ledger.rpc.height()
            eventually(lambda at=height: relay.chain.standing(question(sender)).height == at)
            assert view(relay, sender) == (1, 0)
            assert relay.submitter.step() and relay.store.queued()
            site.client.fund(Key.generate(), 1)
        drain(relay)
        assert view(relay, sender) == (1, 1)


def test_refusals(site, tmp_path):
    (sender,) = unfunded(site, "a")
    one, two, three = chain_of(sender, 3, rows=2)
    root_batch, rows = as_root(one)
    with started(site, tmp_path, limits=Limits(queued=2)) as relay:
        assert offer(relay, replace(sender, key=Key.generate()), one) == "not_registered"
        assert offer(relay, sender, two) == "stale"
        assert offer(relay, sender, root_batch, rows[:-1] + b"\x7e") == "refused"
        assert offer(relay, sender, root_batch) == "refused"
        good = request(sender, one)
        assert post(relay, b"\2" + good[1:])[1][1] == lib.SIGMOTE_ERR_VERSION
        assert post(relay, good[:2] + b"else" + good[6:])[1][1] == lib.SIGMOTE_ERR_CHAIN_ID
        assert post(relay, good.ljust(MAX_REQUEST + 1))[0] == 413
        assert post(relay, None, **{"Content-Length": str(10**15)})[0] == 413
        assert post(relay, None, **{"Content-Length": "-1"})[0] == 411
        assert post(relay, good, "/other")[0] == 404
        assert post(relay, None, "/rows/" + "0" * 48, "GET")[0] == 404
        assert relay.store.queued() == []
        answers = [offer(relay, sender, data) for data in (one, two, one, three)]
        assert answers == ["ok", "ok", "ok", "pool_full"]


def test_the_database_is_bounded(site, tmp_path):
    (sender,) = unfunded(site, "a")
    with started(site, tmp_path, limits=Limits(store_bytes=64 << 10)) as relay:
        answers = [offer(relay, sender, data) for data in chain_of(sender, 4, rows=4000)]
        assert answers[0] == "ok" and "pool_full" in answers


def test_of_two_batches_for_one_place_the_newer_lands(site, tmp_path):
    (sender,) = unfunded(site, "a")
    with started(site, tmp_path) as relay:
        for data in (*chain_of(sender, 2, rows=5), *chain_of(sender, 1, rows=3)):
            assert offer(relay, sender, data) == "ok"
        drain(relay)
        assert view(relay, sender) == (3, 3)


def test_without_funds_it_keeps_the_batches_across_a_restart(site, tmp_path):
    (sender,), payer = unfunded(site, "a"), Key.generate()
    with started(site, tmp_path, payer) as relay:
        offer(relay, sender, chain_of(sender, 1)[0])
        with pytest.raises(SigmoteError, match=f"{payer.address} has funds"):
            relay.submitter.step()
    site.client.fund(payer)
    with started(site, tmp_path, payer) as relay:
        drain(relay)
        assert view(relay, sender) == (1, 1)
    assert sent_by(site, payer) == 1


def test_it_does_not_pay_above_its_cap(site, tmp_path):
    (sender,) = unfunded(site, "a")
    with started(site, tmp_path, terms=Terms(fee_cap=0)) as relay, running(relay):
        report = send(sender, relay.url, tmp_path, make_rows(1), wait_s=0, patience_s=0.1)
    assert report.pending == 1 and "the relay cannot submit" in report.problem


@pytest.mark.system
def test_a_stuck_transaction_is_resumed_then_outbid(anvil, site, tmp_path):
    (sender,), payer = unfunded(site, "a"), site.client.fund(Key.generate())
    site.client.evm_setAutomine(False)
    try:
        offers = []
        for patience_s in (3600, 3600, 0):
            with started(site, tmp_path, payer, terms=Terms(patience_s=patience_s)) as relay:
                offer(relay, sender, chain_of(sender, 1)[0])
                assert relay.submitter.step() and relay.submitter.step()
                offers.append(relay.store.flight(payer.address))
        site.client.evm_mine()
    finally:
        site.client.evm_setAutomine(True)
    assert offers[0] == offers[1] != offers[2]
    landed = site.client.receipt("0x" + ethereum.transaction_hash(offers[2]).hex())
    assert landed["status"] == "0x1" and sent_by(site, payer) == 1


@pytest.mark.system
def test_a_batch_that_a_reorganisation_undoes_goes_again(anvil, site, tmp_path):
    (sender,) = unfunded(site, "a")
    with started(site, tmp_path, confirmations=3) as relay:
        before = site.client.evm_snapshot()
        offer(relay, sender, chain_of(sender, 1)[0])
        eventually(lambda: relay.submitter.step() and view(relay, sender) == (1, 0))
        site.client.evm_revert(before)
        eventually(lambda: view(relay, sender) == (0, 0))
    with started(site, tmp_path) as relay:
        drain(relay)
        assert view(relay, sender) == (1, 1)


@pytest.mark.system
def test_more_new_storage_than_a_transaction_holds(geth, site, tmp_path):
    """geth charges far more for it than the relay's first guess."""
    (sender,) = unfunded(site, "a")
    streams = [replace(sender, stream=bytes([n]) * 16) for n in range(60)]
    with started(site, tmp_path) as relay:
        for each in streams:
            assert offer(relay, each, *as_root(chain_of(each, 1)[0])) == "ok"
        drain(relay)
        assert {view(relay, each) for each in streams} == {(1, 1)}


@pytest.mark.system
def test_roots_on_goquorum_at_no_price(quorum, site, tmp_path):
    (sender,) = unfunded(site, "a")
    relay = started(site, tmp_path, Key.generate())
    with relay as relay, running(relay), merkle.wrapper() as wrapper:
        assert send(sender, relay.url, tmp_path, make_rows(20), wrapper=wrapper).ok


def test_a_device_changes_between_the_relay_and_a_node(site, tmp_path):
    sender = site.device("a")
    with started(site, tmp_path) as relay, running(relay):
        for count, url in ((3, relay.url), (6, None), (9, relay.url)):
            assert send(sender, url, tmp_path, make_rows(count)).ok
    assert [stream.head.next for stream in site.ledger.streams()] == [9]


def test_sealed_batches_go_on_under_a_new_key(site, tmp_path):
    (sender,), reader = unfunded(site, "a"), Key.generate("p256").public_key
    with started(site, tmp_path, terms=Terms(fee_cap=0)) as relay, running(relay):
        stuck = {"wait_s": 0, "patience_s": 0.1, "encrypt_to": reader}
        assert send(sender, relay.url, tmp_path, make_rows(4), **stuck).pending == 4
    site.rotate(sender)
    with started(site, tmp_path) as relay, running(relay):
        assert send(sender, relay.url, tmp_path, None).ok
    (committed,) = site.ledger.history(*site.ledger.streams())
    assert (committed.batch[1], committed.signer) == (batch.SEALED, sender.key.public_key)


def test_a_load_takes_turns_and_fits():
    header = batch.Header(batch.ROWS, bytes(16), batch.Head(), 1)
    runs = [
        [Queued(10 * n + i, b"", header, batch.Head(), 15_000) for i in range(3)] for n in (1, 2)
    ]
    assert [each.id for each in plan.load(runs, 10**9, 60_000)] == [10, 20, 11]
    assert [each.id for each in plan.load(runs, 1, 60_000)] == [10]


def test_a_database_serves_one_relay_one_registry_and_one_version(tmp_path):
    path = tmp_path / "r.db"
    with closing(Store(path, 1, "0xA")), pytest.raises(InputError, match="another relay"):
        Store(path, 1, "0xA")
    with pytest.raises(InputError, match="belongs to the registry 0xA on chain 1"):
        Store(path, 2, "0xA")
    for pragma, words in (("user_version", "newer sigmote"), ("application_id", "not a relay's")):
        with closing(sqlite3.connect(path)) as sql:
            sql.execute(f"PRAGMA {pragma} = 2")
        with pytest.raises(InputError, match=words):
            Store(path, 1, "0xA")
    path.write_text("time,t\n" * 100)
    with pytest.raises(InputError, match="not a database"):
        Store(path, 1, "0xA")
    assert path.read_text() == "time,t\n" * 100
