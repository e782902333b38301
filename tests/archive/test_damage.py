"""A damaged or edited archive gives the true rows, or none."""

import json
import random
import shutil
import sqlite3
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from decimal import Decimal
from hashlib import sha256

import pytest

from sigmote import batch, merkle
from sigmote.archive import cache, manifest, shelves
from sigmote.archive.outline import NEVER
from sigmote.archive.store import Store
from sigmote.errors import SigmoteError
from sigmote.rows import Row
from support.archives import connect, counting, pruned, read, read_offline
from support.registry import make_rows, site_on
from support.relay import running, send, started, unfunded

ROWS = make_rows(12)
FALSE = [Row(row.time_ns, {**row.values, "t": Decimal(5)}) for row in ROWS]


@pytest.fixture(scope="module")
def filled(embedded):
    for site in site_on(embedded):
        site.sender = site.device("a")
        site.sender.send(ROWS, per_batch=4)
        yield site


@pytest.fixture
def kept(filled, tmp_path):
    read(filled, archive=tmp_path / "kept")
    return tmp_path / "kept"


def edit(path, statement):
    with closing(sqlite3.connect(path)) as sql, sql:
        sql.execute(statement)


def test_no_flipped_bit_or_cut_changes_a_row(filled, kept):
    whole, chance, refused = kept.read_bytes(), random.Random(1), 0
    used = [at for at, byte in enumerate(whole) if byte]
    for turn in range(300):
        data = bytearray(whole)
        data[chance.choice(used)] ^= 1 << chance.randrange(8)
        kept.write_bytes(data if turn % 10 else whole[: chance.randrange(len(whole))])
        try:
            assert read_offline(kept) == ROWS
        except SigmoteError as error:
            assert "damaged" in str(error) or "is new" in str(error)
            refused += 1
            if turn % 15 == 0 and "first bytes" not in str(error):
                assert read(filled, archive=kept) == read_offline(kept) == ROWS
    assert refused > 60  # A flip in what only a proof needs harms no reading.


EDITS = {
    "UPDATE batches SET start = start + 1 WHERE first = 4": 2,
    "UPDATE batches SET batch = 7 WHERE first = 8": 1,
    "DELETE FROM batches WHERE first = 8": 1,
    "DELETE FROM entries WHERE first = 8": 3,
    "UPDATE transactions SET id = '' WHERE block = (SELECT max(block) FROM transactions)": 1,
    "DELETE FROM manifest": 4,
    "UPDATE manifest SET seal = substr(seal, 1, 32)": 4,
    "CREATE VIEW more AS SELECT 1": 4,
}


@pytest.mark.parametrize("statement", EDITS)
def test_a_kept_one_is_mended_from_the_node_or_refused(filled, kept, statement, caplog):
    edit(kept, statement)
    damaged = kept.read_bytes()
    with pytest.raises(SigmoteError, match="is damaged: "):
        read_offline(kept)
    with (
        pruned(filled.chain, filled.ledger.rpc.height()) as node,
        pytest.raises(SigmoteError, match=r"is damaged .* and cannot be mended"),
    ):
        read(filled, archive=kept, rpc=node.url)
    assert kept.read_bytes() == damaged
    with counting(filled.chain) as node:
        assert read(filled, archive=kept, rpc=node.url) == read_offline(kept) == ROWS
    assert node.calls["eth_getTransactionByBlockHashAndIndex"] == EDITS[statement]
    assert "is mended" in caplog.text
    assert sorted(path.name for path in kept.parent.iterdir()) == ["kept", "kept.damaged"]


def test_the_cache_is_rebuilt(filled):
    read(filled)
    (path,) = cache.at_address(filled.settings)
    for data in b"", b"rubbish" * 1000, path.read_bytes()[:5000]:
        path.write_bytes(data)
        assert read(filled) == read(filled, offline=True) == ROWS


@contextmanager
def forging(path):
    """As one does who knows the format, and has all but the user's secret."""
    with closing(Store(path, create=False)) as store:
        state, _ = manifest.load(store, b"")
        ((place, shelf),) = state.shelves.items()
        entries = shelves.entries(store, place, shelf.pages[0])
        pairs = [(entry, shelves.committed(store, place, entry)) for entry in entries]
        yield state, pairs
        shelves.cut(store, place, shelf, 0)
        for entry, found in pairs:
            shelves.put(
                store, place, entry, found, shelves.transaction(store, entry.at, entry.carrier)
            )
            shelves.extend(shelf, entry)
        shelf.sound = shelf.head.next
        state.snapshot.streams[0] = replace(state.snapshot.streams[0], head=shelf.head)
        manifest.save(store, state, b"another's secret")


def other_rows(state, pairs):
    header = batch.read_header(pairs[-1][1].batch)
    found = replace(pairs[-1][1], batch=batch.encode(header.stream, header.previous, FALSE[8:]))
    pairs[-1] = shelves.Entry.of(found, pairs[-1][0].carrier), found


def hidden_from_the_index(state, pairs):
    entry, found = pairs[1]
    pairs[1] = entry._replace(outline=entry.outline._replace(times=NEVER)), found


def left_out(state, pairs):
    del pairs[1]


@pytest.mark.parametrize("forge", [other_rows, hidden_from_the_index, left_out])
def test_a_forgery_with_every_hash_in_order_is_found(filled, kept, forge):
    with forging(kept) as parts:
        forge(*parts)
    with pytest.raises(SigmoteError, match="is damaged: "):
        read_offline(kept, since=ROWS[4].time_ns // 10**9)
    with connect(filled, archive=kept) as session:
        assert not session.audit(ROWS[:8] + FALSE[8:])
        assert session.audit(ROWS).basis.vouched


def test_no_manifest_ends_in_a_traceback_or_in_false_rows(kept):
    with closing(sqlite3.connect(kept)) as sql:
        (body,) = sql.execute("SELECT body FROM manifest").fetchone()
    chance = random.Random(3)
    odd = [None, -1, 0, 5, 2**70, 1.5, "", "zz", "00" * 16, [], [[]], {}, True]
    for _ in range(400):
        node = tree = json.loads(body)
        while True:
            key = chance.choice(list(node) if isinstance(node, dict) else range(len(node)))
            if not (isinstance(node[key], dict | list) and node[key]) or chance.random() < 0.2:
                break
            node = node[key]
        node[key] = chance.choice(odd)
        data = json.dumps(tree).encode()
        with closing(sqlite3.connect(kept)) as sql, sql:
            sql.execute("PRAGMA synchronous = OFF")
            sql.execute(
                "UPDATE manifest SET body = ?, digest = ?, seal = x''",
                (data, sha256(data).digest()),
            )
        with suppress(SigmoteError):
            found = read_offline(kept)
            assert (found in (ROWS, []), found.verdict.basis.vouched) == (True, False)
            assert found.verdict.words()


def test_what_only_a_node_can_confirm_is_not_vouched_for(filled, kept):
    assert read_offline(kept).verdict.basis.vouched
    with forging(kept) as (_, pairs):
        del pairs[-1]
    assert not read_offline(kept).verdict.basis.vouched
    assert read(filled, archive=kept) == ROWS


def test_another_users_archive_serves_beside_a_pruned_node(filled, kept, monkeypatch, tmp_path):
    monkeypatch.setenv("SIGMOTE_ARCHIVE_CACHE", str(tmp_path / "another user"))
    with pruned(filled.chain, filled.ledger.rpc.height()) as node:
        found = read(filled, archive=kept, rpc=node.url)
    assert (found, found.verdict.basis.vouched) == (ROWS, False)


def test_rows_behind_roots_outlive_the_relay_and_a_repair(site, tmp_path, monkeypatch):
    (sender,) = unfunded(site, "a")
    path = tmp_path / "kept"
    with started(site, tmp_path) as relay, running(relay), merkle.wrapper() as wrapper:
        assert send(sender, relay.url, tmp_path, ROWS, rows_per_tx=4, wrapper=wrapper).ok
        with connect(site, archive=path) as session:
            assert session.audit().tally.counts["missing"] == 12
            assert session.read(relay=relay.url) == ROWS
    assert read_offline(path) == read(site, archive=path, relay=relay.url) == ROWS
    edit(path, "DELETE FROM entries WHERE first = 0")
    assert read(site, archive=path) == ROWS
    monkeypatch.setenv("SIGMOTE_ARCHIVE_CACHE", str(tmp_path / "another user"))
    assert read_offline(shutil.copy(path, tmp_path / "copy")) == ROWS
    edit(path, "UPDATE batches SET rows = (SELECT rows FROM batches WHERE first = 0)")
    with pytest.raises(SigmoteError, match="is damaged"):
        read_offline(path)
