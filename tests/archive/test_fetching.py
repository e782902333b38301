"""What an archive asks of nodes, and what it makes of one that has changed its story."""

import os
import signal
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from sigmote import archive, batch, chains, ledgers, merkle
from sigmote.archive import cache
from sigmote.devices import Roster
from sigmote.errors import InputError, SigmoteError
from sigmote.ethereum.ledger import signatures
from sigmote.keystore import Key
from sigmote.ledgers import reader
from sigmote.ledgers.base import NewKey
from support.archives import connect, counting, pruned, read, read_offline
from support.every_ledger import DEVICE
from support.node_proxy import Error, each_call, proxy, rewriting
from support.registry import make_rows, released_site_on, site_on
from support.relay import signature, submit_signed, unfunded

ROWS = make_rows(12)
TRANSACTION = "eth_getTransactionByBlockHashAndIndex"


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(reader, "LAG_S", 0)


@pytest.fixture(params=[site_on, released_site_on])
def either(request, embedded):
    yield from request.param(embedded)


def test_each_batch_is_fetched_and_checked_once(site, monkeypatch, archives):
    sender, checks, recover = site.device("a"), [], signatures.recover
    monkeypatch.setattr(signatures, "recover", lambda *a: checks.append(a) or recover(*a))
    sender.send(ROWS[:8], per_batch=2)
    with counting(site.chain) as node:
        assert read(site, rpc=node.url) == ROWS[:8]
        assert (node.calls[TRANSACTION], len(checks)) == (5, 4)  # One added the key.
        sender.send(ROWS[8:])
        assert read(site, rpc=node.url) == ROWS
        node.calls.pop("eth_getLogs")
        assert read(site, rpc=node.url) == ROWS
    assert (node.calls[TRANSACTION], len(checks), node.calls["eth_getLogs"]) == (6, 5, 0)
    assert [stat.S_IMODE(path.stat().st_mode) for path in archives.iterdir()] == [0o600] * 2


def test_a_fleets_logs_are_scanned_once_and_a_shared_transaction_fetched_once(site):
    senders, scanned = unfunded(site, *(f"d{n}" for n in range(30))), []
    batches = [batch.encode(each.stream, batch.Head(), ROWS) for each in senders]
    entries = [data + signature(each, data) for each, data in zip(senders, batches, strict=True)]
    assert submit_signed(site, entries)["status"] == "0x1"

    def check(method, params):
        if method == "eth_getLogs" and isinstance(params[0]["topics"][0], list):
            scanned.extend(
                range(int(params[0]["fromBlock"], 16), int(params[0]["toBlock"], 16) + 1)
            )

    with counting(site.chain, check) as node, connect(site, rpc=node.url) as session:
        assert session.audit().tally.counts["verified"] == 30 * len(ROWS)
    assert len(scanned) == len(set(scanned)) == 3
    # The other query finds the registry's creation, and the other transaction added the keys.
    assert (node.calls["eth_getLogs"], node.calls[TRANSACTION]) == (2, 2)


def test_the_cache_fetches_only_the_devices_asked_for(site, tmp_path):
    one, other = site.device("a"), site.device("b")
    one.send(ROWS[:2])
    other.send(ROWS[2:], per_batch=2)
    with counting(site.chain) as node:
        assert read(site, rpc=node.url, device="a") == ROWS[:2]
    assert node.calls[TRANSACTION] == 2
    assert read(site, device="a", offline=True) == ROWS[:2]
    with pytest.raises(SigmoteError, match="has 0 of the 10 rows"):
        read(site, offline=True)
    one.send(ROWS[:1])
    assert read(site) == read(site, offline=True) == [*ROWS[:2], ROWS[0], *ROWS[2:]]
    read(site, device="a", archive=tmp_path / "kept")
    assert len(read_offline(tmp_path / "kept")) == 13


def test_every_ledger_goes_on_where_it_was_and_serves_offline(place, tmp_path, monkeypatch):
    ledger, submit = place
    admin, path = chains.DEVELOPMENT_KEY, tmp_path / "kept"
    head = submit(batch.encode(b"1" * 16, batch.Head(), ROWS[:4]))
    for kept in path, None:
        with archive.opened(ledger, kept, lambda source: []):
            pass
    submit(batch.encode(b"1" * 16, head, ROWS[4:8]))
    submit(batch.encode(b"2" * 16, batch.Head(), ROWS[8:]))
    ledger.rotate(
        Key(ledger.curve, admin.secret), [NewKey(DEVICE, Key.generate(ledger.curve).public_key)]
    )
    expected = ledger.keys(), [c for s in ledger.streams() for c in ledger.history(s)]
    for kept in path, None:
        with archive.opened(ledger, kept) as held:
            assert (held.keys(), [c for s in held.streams() for c in held.history(s)]) == expected
    monkeypatch.setenv("SIGMOTE_ARCHIVE_CACHE", str(tmp_path / "another user"))
    assert read_offline(path) == ROWS
    with archive.offline(ledgers.Settings(), path) as held:
        old, new = held.keys()
        for each in (c for s in held.streams() for c in held.history(s)):
            raw = held.transaction(each.at).raw
            assert [*ledgers.signers(held.deployment, each.batch, raw)] == [old.public_key]
            assert not [*ledgers.signers(held.deployment, each.batch[:-1] + b"\xff", raw)]
            other = replace(held.deployment, contract=held.deployment.contract[:-8] + "0" * 8)
            assert not [*ledgers.signers(other, each.batch, raw)]
        assert held.transaction(old.retired) == held.transaction(new.added)
        assert held.transaction(old.added).block < held.transaction(new.added).block


@pytest.mark.system
@pytest.mark.parametrize("node", ["geth", "quorum"])
@pytest.mark.parametrize("deployed", [site_on, released_site_on])
def test_on_real_nodes(request, node, deployed, tmp_path, monkeypatch):
    for site in deployed(request.getfixturevalue(node)):
        sender, kept = site.device("a"), {"archive": tmp_path / "kept", "ledger": site.chain.ledger}
        sender.send(ROWS[:4])
        assert read(site, **kept) == ROWS[:4]
        site.rotate(sender)
        sender.send(ROWS[4:])
        found = read(site, **kept)
        assert (found, found.verdict.basis.complete) == (ROWS, True)
    monkeypatch.setenv("SIGMOTE_ARCHIVE_CACHE", str(tmp_path / "another user"))
    assert read_offline(tmp_path / "kept") == ROWS


def test_a_pruned_node_is_fine_for_what_the_archive_has(either):
    sender = either.device("a")
    sender.send(ROWS[:8], per_batch=4)
    assert read(either) == ROWS[:8]
    last = either.ledger.rpc.height()
    sender.send(ROWS[8:])
    with pruned(either.chain, last) as node:
        assert read(either, rpc=node.url) == ROWS
    either.device("b").send(ROWS)
    with (
        pruned(either.chain, either.ledger.rpc.height()) as node,
        pytest.raises(SigmoteError, match="cannot show the registry's history"),
    ):
        read(either, rpc=node.url)
    assert read(either, offline=True) == ROWS


def test_so_is_one_that_has_dropped_whole_blocks(site, tmp_path):
    sender = site.device("a")
    sender.send(ROWS[:8])
    last = site.ledger.rpc.height() - 1

    def check(method, params):
        first = params[0]["fromBlock"] if method == "eth_getLogs" else str(params[:1])[2:-2]
        is_old = first[:2] == "0x" and 0 < int(first, 16) <= last
        if method in ("eth_getLogs", "eth_getBlockByNumber") and is_old:
            raise Error("pruned history unavailable", 4444)

    for kept in None, tmp_path / "kept":
        read(site, archive=kept)
    sender.send(ROWS[8:])
    with counting(site.chain, check) as node:
        assert read(site, rpc=node.url) == read(site, rpc=node.url, archive=kept) == ROWS


def test_an_old_registry_needs_no_old_logs_for_its_roots_and_no_proofs_to_miss_new_ones(embedded):
    for site in released_site_on(embedded):
        sender = site.device("a")
        root = batch.Header(merkle.KIND, sender.stream, sender.head, 3).encode() + b"r" * 32
        assert sender.submit(root)
        with connect(site) as session:
            assert session.audit().basis.complete
            with pruned(embedded, site.ledger.rpc.height()) as node:
                assert session.audit(rpc=node.url).basis.complete
        site.device("b")

        def answer(method, params, forward):
            if method == "eth_getProof":
                raise Error("no such method")
            return [] if method == "eth_getLogs" else forward()

        with (
            proxy(embedded, each_call(answer)) as node,
            pytest.raises(SigmoteError, match="dropped the logs of block"),
        ):
            read(site, rpc=node.url)


def test_what_one_node_left_out_unnoticed_does_not_stay_out(embedded):
    for site in released_site_on(embedded):
        site.device("a").send(ROWS[:4])
        last = site.ledger.rpc.height()
        site.device("b").send(ROWS[4:])

        def answer(method, params, forward, last=last):
            if method == "eth_getProof":
                raise Error("no such method")
            found = forward()
            if method == "eth_getLogs":
                return [log for log in found if int(log["blockNumber"], 16) <= last]
            return found

        with proxy(embedded, each_call(answer)) as node:
            found = read(site, rpc=node.url)
        assert (found, found.verdict.basis.complete) == (ROWS[:4], False)
        assert read(site) == ROWS


def test_a_node_that_is_behind_or_has_rolled_back_final_blocks_is_refused(site):
    sender = site.device("a")
    early = site.ledger.rpc.height()
    sender.send(ROWS)
    read(site)

    def stopped(method, params, forward):
        if method != "eth_getBlockByNumber" or (
            params[0][0] == "0" and int(params[0], 16) <= early
        ):
            return forward()
        return None if params[0][0] == "0" else forward(hex(early), False)

    def other(block):
        return block | {"hash": "0x" + "11" * 32} if int(block["number"], 16) > early else block

    for answer, words in [
        (each_call(stopped), "is behind"),
        (rewriting("eth_getBlockByNumber", other), "has rolled back final blocks"),
    ]:
        with proxy(site.chain, answer) as node, pytest.raises(SigmoteError, match=words):
            read(site, rpc=node.url)
    assert read(site, offline=True) == read(site) == ROWS


def test_what_a_node_garbled_is_fetched_again_from_the_next(site):
    site.device("a").send(ROWS, per_batch=4)
    garbled = rewriting(TRANSACTION, lambda found: found | {"nonce": "0x63"})
    with proxy(site.chain, garbled) as node, connect(site, rpc=node.url) as session:
        assert session.audit().tally.counts["unproven"] == 12
        assert not session.audit(offline=True)
    assert read(site) == ROWS


def test_what_stays_unproven_need_not_be_on_the_node(site):
    sender = site.device("a")
    sender.send(ROWS[:8], per_batch=4)
    garbled = rewriting(TRANSACTION, lambda found: found | {"nonce": "0x63"})
    with proxy(site.chain, garbled) as node, connect(site, rpc=node.url) as session:
        last = session.audit().basis.block.number
    sender.send(ROWS[8:])
    with pruned(site.chain, last) as node, connect(site, rpc=node.url) as session:
        counts = session.audit().tally.counts
        assert (counts["unproven"], counts["verified"]) == (8, 4)
    assert read(site) == ROWS


@pytest.mark.system
def test_a_tail_that_is_undone_is_replaced(anvil):
    for site in site_on(anvil):
        sender = site.device("a")
        sender.send(ROWS[:4])
        before, head = site.client.evm_snapshot(), sender.head
        sender.send(ROWS[4:8])
        site.device("b").send(ROWS)
        site.ledger.revoke(anvil.admin, [sender.id])
        assert len(read(site)) == 20
        with archive.opened(site.ledger) as held:
            heights = held.basis.block.number - 4, held.basis.block.number
            for height in heights:
                held.keep_evidence(height, "header", b"kept")
        site.client.evm_revert(before)
        with pytest.raises(SigmoteError, match="behind, or its chain was rolled back"):
            read(site)
        sender.head = head
        sender.send(ROWS[8:])
        with counting(anvil) as node:
            assert read(site, rpc=node.url) == read(site, offline=True) == ROWS[:4] + ROWS[8:]
        assert node.calls[TRANSACTION] == 1
        with archive.opened(site.ledger) as held:
            assert [key.state for key in Roster(held).keys.values()] == ["active"]
            assert [held.evidence(height, "header") for height in heights] == [b"kept", None]


def test_a_chain_that_starts_afresh_gets_a_new_archive(tmp_path):
    addresses = set()
    for rows in ROWS, ROWS[:3]:
        with chains.start() as chain:
            for site in site_on(chain):
                site.device("a").send(rows)
                addresses.add(site.settings.contract)
                assert read(site) == rows
                if rows is ROWS:
                    read(site, archive=tmp_path / "kept")
                    continue
                with pytest.raises(SigmoteError, match="started afresh"):
                    read(site, archive=tmp_path / "kept")
        assert read(site, offline=True) == rows
    assert (len(addresses), len(cache.at_address(site.settings))) == (1, 2)
    assert read_offline(tmp_path / "kept") == ROWS


def test_a_file_that_is_not_this_registrys_archive_is_left_alone(site, tmp_path):
    (key := tmp_path / "device.json").write_text("{}")
    read(site, archive=tmp_path / "kept")
    newer = bytearray((tmp_path / "kept").read_bytes())
    newer[63] = 2
    (tmp_path / "newer").write_bytes(newer)
    for other in site_on(site.chain):
        for name, words in [
            ("device.json", "is no archive"),
            ("kept", "not of the ethereum registry"),
            ("newer", "not of version 1"),
            (".", "not a regular file"),
        ]:
            with pytest.raises(InputError, match=words):
                read(other, archive=tmp_path / name)
        with pytest.raises(InputError, match="is of the registry"):
            read(other, archive=tmp_path / "kept", offline=True)
        with pytest.raises(InputError, match="the cache has no archive"):
            read(other, offline=True)
    with pytest.raises(InputError, match="there is no archive"):
        read_offline(tmp_path / "absent")
    assert key.read_text() == "{}"


def test_a_cache_that_cannot_be_made_stops_nothing(site, tmp_path, monkeypatch):
    site.device("a").send(ROWS)
    (tmp_path / "file").touch()
    monkeypatch.setenv("SIGMOTE_ARCHIVE_CACHE", str(tmp_path / "file/archives"))
    assert read(site) == ROWS


def test_several_at_once(site, tmp_path):
    sender = site.device("a")
    sender.send(ROWS[:6], per_batch=1)
    with ThreadPoolExecutor(4) as pool:
        readings = [pool.submit(read, site, archive=tmp_path / "kept") for _ in range(8)]
        sender.send(ROWS[6:], per_batch=1)
    for found in (each.result() for each in readings):
        assert found == ROWS[: max(len(found), 6)]
    assert read(site, archive=tmp_path / "kept") == ROWS
    assert os.listdir(tmp_path) == ["kept"]  # noqa: PTH208


KILLED = """
import os, sys, sigmote
from sigmote.archive import shelves, update
update.SAVE_EVERY_S, put, left = 0, shelves.put, [None] * 3
shelves.put = lambda *a: put(*a) or (left.pop() if left else os.kill(os.getpid(), 9))
sigmote.connect(archive=sys.argv[1]).read()
"""


def test_a_kill_loses_only_the_last_moments(site, tmp_path):
    sender, path = site.device("a"), tmp_path / "kept"
    sender.send(ROWS[:2])
    read(site, archive=path)
    sender.send(ROWS[2:], per_batch=2)
    ended = subprocess.run([sys.executable, "-c", KILLED, path], env=os.environ | site.env)
    assert ended.returncode == -signal.SIGKILL
    assert read_offline(path) == ROWS[:2]
    with counting(site.chain) as node:
        assert read(site, archive=path, rpc=node.url) == ROWS
    assert node.calls[TRANSACTION] == 2
