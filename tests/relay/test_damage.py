"""Flipped bits and damaged pages in the relay's database."""

import random
import sqlite3
import stat
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest

from sigmote import batch, ethereum, merkle
from sigmote.errors import InputError, SigmoteError
from sigmote.keystore import Key
from sigmote.relay import signers, wire
from sigmote.relay.store import Store
from support.chains import eventually
from support.node_proxy import each_call, proxy
from support.registry import Sender, make_rows
from support.relay import (
    as_root,
    chain_of,
    drain,
    final_view,
    offer,
    question,
    request,
    running,
    send,
    started,
    unfunded,
    view,
)

CONTRACT, PAGE = "0x" + "11" * 20, 4096
COLUMNS = {
    "kept": ("hash", "batch", "rows"),
    "queue": ("id", "device", "hash", "signer", "header", "size", "entry"),
}


def flip(path, table, column):
    with closing(sqlite3.connect(path)) as sql, sql:
        rowid, value = sql.execute(f"SELECT rowid, {column} FROM {table} ORDER BY rowid").fetchone()
        if isinstance(value, bytes):
            value = value[:-2] + bytes([value[-2] ^ 1]) + value[-1:]
        else:
            value = value ^ 64 if isinstance(value, int) else value[:-1] + chr(ord(value[-1]) ^ 1)
        sql.execute(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", (value, rowid))


def holds_rows(store, root_batch, rows):
    return store.kept(batch.head_after(root_batch).hash) == (root_batch, rows)


@pytest.mark.parametrize("restart", [False, True])
@pytest.mark.parametrize(("table", "column"), [(t, c) for t in COLUMNS for c in COLUMNS[t]])
def test_no_root_is_committed_without_its_rows_and_others_go_on(
    site, tmp_path, table, column, restart
):
    hit, other = unfunded(site, "a", "b")
    root = as_root(*chain_of(hit, 1, rows=5))

    def recover(relay):
        drain(relay)
        assert view(relay, other) == (1, 1)
        if view(relay, hit) == (0, 0):
            assert offer(relay, hit, *root) == "ok"
            drain(relay)
        assert view(relay, hit) == (5, 5) and holds_rows(relay.store, *root)

    with started(site, tmp_path) as relay:
        offer(relay, hit, *root)
        offer(relay, other, *chain_of(other, 1))
        flip(relay.store.path, table, column)
        if not restart:
            recover(relay)
    if restart:
        with started(site, tmp_path) as relay:
            recover(relay)


def test_a_batch_that_could_not_go_again_is_not_acknowledged(site, tmp_path):
    (sender,) = unfunded(site, "a")
    (data,) = chain_of(sender, 1)
    with started(site, tmp_path) as relay:
        offer(relay, sender, data)
        relay.submitter.step()
        flip(relay.store.path, "queue", "entry")
        eventually(lambda: relay.chain.standing(question(sender)).latest.next)
        assert view(relay, sender) == (0, 0)
        assert (offer(relay, sender, data), view(relay, sender)) == ("ok", (1, 1))


@pytest.mark.parametrize("look", [view, final_view])
def test_rows_damaged_after_their_root_landed_are_not_acknowledged(site, tmp_path, look):
    (sender,) = unfunded(site, "a")
    root = as_root(*chain_of(sender, 1, rows=5))
    with started(site, tmp_path) as relay:
        offer(relay, sender, *root)
        drain(relay)
    flip(tmp_path / "r.db", "kept", "rows")
    with started(site, tmp_path) as relay:
        drain(relay)
        assert set(look(relay, sender)) == {0}
        assert offer(relay, sender, *root) == "ok"
        assert set(look(relay, sender)) == {5} and holds_rows(relay.store, *root)


def test_the_client_replaces_rows_that_were_damaged_as_their_root_landed(site, tmp_path):
    (sender,) = unfunded(site, "a")

    def answer(method, params, forward):
        if method == "eth_estimateGas":
            flip(tmp_path / "r.db", "kept", "rows")
        return forward()

    with (
        proxy(site.chain, each_call(answer)) as node,
        started(site, tmp_path, node=node) as relay,
        running(relay),
        merkle.wrapper() as wrapper,
    ):
        assert send(sender, relay.url, tmp_path, make_rows(8), wrapper=wrapper, patience_s=0.2).ok
        (committed,) = site.ledger.history(*site.ledger.streams())
        wire.check_rows(*relay.store.kept(batch.head_after(committed.batch).hash))


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    """A closed database's bytes, with a root batch of each of several devices."""
    path, key = tmp_path_factory.mktemp("stored") / "r.db", Key.generate()
    site = SimpleNamespace(
        chain=SimpleNamespace(chain_id=1), settings=SimpleNamespace(contract=CONTRACT)
    )
    fields = {"chainId": 1, "nonce": 0, "gas": 21000, "gasPrice": 1, "to": CONTRACT}
    roots, flight = [], ethereum.sign_transaction(fields, key.secret)
    with closing(Store(path, 1, CONTRACT)) as store:
        for number in range(1, 9):
            sender = Sender(site, bytes([number]) * 16, key)
            roots.append(as_root(*chain_of(sender, 1, rows=300)))
            domain = wire.domain(1, CONTRACT)
            signed = signers.recover(wire.parse(request(sender, *roots[-1]), domain), domain)
            store.add(sender.id, signed, 1, 1 << 30)
        store.set_flight(key.address, flight)
    return SimpleNamespace(data=path.read_bytes(), roots=roots, payer=key.address, flight=flight)


def survivors(stored, path, data):
    """How many batches the relay would still submit. Whatever it would submit is sound."""
    for old in path.parent.iterdir():
        old.unlink()
    path.write_bytes(data)
    with closing(Store(path, 1, CONTRACT)) as store:
        assert store.flight(stored.payer) in (stored.flight, None)
        entries = [entry for each in store.queued() for entry in store.entries([each]).values()]
        whole = {root for root in stored.roots if holds_rows(store, *root)}
        assert {entry[: merkle.SIZE] for entry in entries} <= {root for root, _ in whole}
        store.set_flight(stored.payer, None)
    return len(entries)


@pytest.mark.parametrize("flips", [60, pytest.param(5000, marks=pytest.mark.long)])
def test_any_flipped_bit_costs_at_most_one_batch_or_one_page(stored, tmp_path, flips):
    used = [at for at, byte in enumerate(stored.data) if byte or at % PAGE < 100]
    draw = random.Random(1)
    for _ in range(flips):
        data, at = bytearray(stored.data), draw.choice(draw.choice([used, used[:1000]]))
        data[at] ^= 1 << (bit := draw.randrange(8))
        is_layout = at > PAGE and at % PAGE < 100
        assert survivors(stored, tmp_path / "r.db", data) >= (0 if is_layout else 6), (at, bit)


def test_the_relay_starts_whichever_page_is_lost(stored, tmp_path):
    pages = range(PAGE, len(stored.data), PAGE)
    spoilt = (stored.data[:at] + b"\xff" * PAGE + stored.data[at + PAGE :] for at in pages)
    counts = [survivors(stored, tmp_path / "r.db", data) for data in spoilt]
    # Only the queue's one page holds something of every batch.
    assert sorted(counts)[1] >= 5


def test_a_flipped_bit_at_the_top_of_a_table_loses_nothing(stored, tmp_path):
    queue_count = 2 * PAGE + 3
    for at in (*range(0, 7 * PAGE, PAGE), queue_count):
        data = bytearray(stored.data)
        data[at] ^= 0x40
        assert survivors(stored, tmp_path / "r.db", data) == 8
        assert (tmp_path / "r.db.damaged-1").read_bytes()[at] == data[at]


def test_a_page_that_is_lost_while_it_runs_is_mended(stored, tmp_path):
    (path := tmp_path / "r.db").write_bytes(stored.data)
    with closing(Store(path, 1, CONTRACT)) as store:
        store.entries(store.queued())
        with path.open("r+b") as file:
            file.seek(6 * PAGE)  # The index of `kept`.
            file.write(b"\xff" * PAGE)
        with pytest.raises(SigmoteError, match="check its disk"):
            store.entries(store.queued())
        assert len(eventually(lambda: store.entries(store.queued()))) == 8


@pytest.mark.parametrize("column", ["chain_id", "contract"])
def test_a_flipped_bit_does_not_change_whose_database_it_is(stored, tmp_path, column):
    (path := tmp_path / "r.db").write_bytes(stored.data)
    flip(path, "registry", column)
    with pytest.raises(InputError, match="belongs to"):
        Store(path, 0, CONTRACT)
    assert survivors(stored, path, path.read_bytes()) == 8


@pytest.mark.parametrize("exists", [False, True])
def test_only_its_owner_can_read_the_database(stored, tmp_path, exists):
    path = tmp_path / "r.db"
    files = [Path(f"{path}{suffix}") for suffix in ("", "-wal", "-shm")]
    for file in files * exists:
        file.write_bytes(stored.data if file == path else b"")
        file.chmod(0o644)
    with closing(Store(path, 1, CONTRACT)) as store:
        store.set_flight("anyone", None)
        assert [stat.S_IMODE(file.stat().st_mode) for file in files] == [0o600] * 3
