"""Batches and transactions into the file and out again. All that is read is held to its hash."""

import hashlib
import struct
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sigmote import batch
from sigmote.archive import outline
from sigmote.archive.manifest import Page, Shelf
from sigmote.archive.outline import Outline
from sigmote.archive.store import Damage, Store
from sigmote.batch import Head
from sigmote.blocks import NO_TIME
from sigmote.errors import InputError
from sigmote.ledgers import roots
from sigmote.ledgers.base import Block, Committed, Held, Moment, Transaction
from sigmote.ledgers.reader import Place

PAGE_BATCHES = 256
PAGE_ROWS = 50_000

_LAYOUT = struct.Struct(">32s32s32s65s16sqQQ")
_NO_ROWS, _FALSE_ROWS = bytes(32), b"\xff" * 32
_BATCH = """
SELECT coalesce(batch, substr(raw, start + 1, size)), rows FROM batches JOIN transactions
WHERE shelf = ? AND first = ? AND block = ? AND position = ?
"""


def _digest(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()


def _join(parts: Sequence[bytes]) -> bytes:
    return b"".join(len(part).to_bytes(4) + part for part in parts)


def _split(data: bytes) -> Iterator[bytes]:
    at = 0
    while at < len(data):
        end = at + 4 + int.from_bytes(data[at : at + 4])
        yield data[at + 4 : end]
        at = end


def digest_of(carrier: Transaction) -> bytes:
    words = f"{carrier.block} {carrier.index} {carrier.block_hash} {carrier.id}"
    return _digest(_join([words.encode(), carrier.raw]))


class Entry(NamedTuple):
    """What was found of a batch when it was checked."""

    outline: Outline
    batch: bytes
    rows: bytes
    carrier: bytes
    """The digests of the batch, of the rows behind it if it is a root, and of its transaction."""
    signer: bytes | None
    at: Moment
    transaction: str

    @classmethod
    def of(cls, committed: Committed, carrier: bytes) -> "Entry":
        held = committed.held
        rows = _NO_ROWS if not held else _FALSE_ROWS if held.fault else _digest(_join(held.served))
        found = committed.signer, committed.at, committed.transaction
        return cls(outline.of(committed, {}), _digest(committed.batch), rows, carrier, *found)

    def is_of(self, committed: Committed, carrier: Transaction) -> bool:
        told = _digest(committed.batch), digest_of(carrier), committed.signer, committed.at
        return (self.batch, self.carrier, self.signer, self.at) == told

    @property
    def head(self) -> Head:
        return Head(self.outline.end, self.batch[: len(Head().hash)])

    def pack(self) -> bytes:
        at, time_ns = self.at, NO_TIME if self.at.time_ns is None else self.at.time_ns
        moment = at.order.to_bytes(16), time_ns, at.block, at.index
        fixed = _LAYOUT.pack(self.batch, self.rows, self.carrier, self.signer or b"", *moment)
        return self.outline.pack() + fixed + self.transaction.encode()

    @classmethod
    def unpack(cls, record: bytes) -> "Entry":
        data, rows, carrier, signer, order, time_ns, *place = _LAYOUT.unpack_from(
            record, outline.SIZE
        )
        at = Moment(int.from_bytes(order), None if time_ns == NO_TIME else time_ns, *place)
        name = record[outline.SIZE + _LAYOUT.size :].decode()
        signer = signer if signer[0] else None
        return cls(Outline.unpack(record), data, rows, carrier, signer, at, name)


def extend(shelf: Shelf, entry: Entry) -> None:
    """A page grows only at its end, so one who read the manifest earlier can still check it."""
    last = shelf.pages[-1] if shelf.pages else None
    if last and last.size < PAGE_BATCHES and last.outline.end - last.outline.first < PAGE_ROWS:
        digest = _digest(last.digest + entry.pack())
        shelf.pages[-1] = Page(last.outline.join(entry.outline), last.size + 1, digest)
    else:
        shelf.pages.append(Page(entry.outline, 1, _digest(entry.pack())))
    shelf.head, shelf.last = entry.head, entry.at


def _named(place: Place, first: int) -> str:
    return f"at sequence number {first} of stream {place[1].hex()[:8]}"


def entries(store: Store, place: Place, page: Page) -> list[Entry]:
    rows = store.query(
        "SELECT record FROM entries WHERE shelf = ? AND first >= ? AND first < ? ORDER BY first",
        *(b"".join(place), page.outline.first, page.outline.end),
    )
    digest = b""
    try:
        for (record,) in rows:
            digest = _digest(digest + record)
        if digest == page.digest:
            return [Entry.unpack(record) for (record,) in rows]
    except (TypeError, ValueError, struct.error):
        pass
    raise Damage(f"its index {_named(place, page.outline.first)} does not match its hash")


def committed(store: Store, place: Place, entry: Entry) -> Committed:
    keys = b"".join(place), entry.outline.first, entry.at.block, entry.at.index
    data, rows = store.one([bytes] * 2, _BATCH, *keys)
    held = roots.FALSE if entry.rows == _FALSE_ROWS else None
    has_rows = entry.rows not in (_NO_ROWS, _FALSE_ROWS)
    if _digest(data) != entry.batch or (has_rows and _digest(rows) != entry.rows):
        raise Damage(f"its batch {_named(place, entry.outline.first)} does not match its hash")
    try:
        batch.read_header(data)
        held = roots.held_of(data, tuple(_split(rows))) if has_rows else held
    except ValueError:
        raise Damage(f"its batch {_named(place, entry.outline.first)} makes no sense") from None
    return Committed(data, entry.at, entry.transaction, entry.signer, held)


def spare_rows(store: Store, place: Place, root_batch: bytes) -> Held | None:
    """From a file that is not believed, since they prove themselves against the root."""
    query = "SELECT rows FROM batches WHERE shelf = ? AND first = ?"
    try:
        (rows,) = store.one([bytes], query, b"".join(place), batch.read_header(root_batch).first)
        held = roots.held_of(root_batch, tuple(_split(rows))) if rows else None
    except (Damage, InputError):
        return None
    return held if held and roots.proves(held, root_batch) else None


def put(store: Store, place: Place, entry: Entry, found: Committed, carrier: Transaction) -> None:
    """A batch is stored only as a part of its transaction, unless a contract made it up."""
    key = b"".join(place), entry.outline.first
    rows = _join(found.held.served) if found.held else b""
    store.write("REPLACE INTO entries VALUES (?, ?, ?)", *key, entry.pack())
    start = carrier.raw.find(found.batch)
    where = start, len(found.batch), found.batch if start < 0 else None
    store.write("REPLACE INTO batches VALUES (?, ?, ?, ?, ?, ?)", *key, *where, rows)


def cut(store: Store, place: Place, shelf: Shelf, end: int) -> None:
    """Drop the batches from the sequence number `end` on."""
    pages = [page for page in shelf.pages if page.outline.first < end]
    kept = entries(store, place, pages.pop()) if pages else []
    shelf.pages, shelf.head, shelf.last = [], Head(), None
    for entry in kept:
        if entry.outline.end <= end:
            extend(shelf, entry)
    shelf.pages[:0] = pages
    shelf.sound = min(shelf.sound, end)
    shelf.doubted &= shelf.sound < end
    for table in ("entries", "batches", "sealed"):
        store.write(f"DELETE FROM {table} WHERE shelf = ? AND first >= ?", b"".join(place), end)


def transaction(store: Store, at: Moment, digest: bytes) -> Transaction:
    query = "SELECT block_hash, id, raw FROM transactions WHERE block = ? AND position = ?"
    block_hash, name, raw = store.one([str, str, bytes], query, at.block, at.index)
    if digest_of(found := Transaction(at.block, block_hash, at.index, name, raw)) != digest:
        raise Damage(f"its transaction {at.index} of block {at.block:,} does not match its hash")
    return found


def put_transaction(store: Store, carrier: Transaction) -> bytes:
    values = carrier.block, carrier.index, carrier.block_hash, carrier.id, carrier.raw
    store.write("REPLACE INTO transactions VALUES (?, ?, ?, ?, ?)", *values)
    return digest_of(carrier)


def evidence(store: Store, block: int, kind: str) -> bytes | None:
    """What is damaged counts as absent, and so is fetched again."""
    query = "SELECT data, digest FROM evidence WHERE block = ? AND kind = ?"
    for data, digest in store.query(query, block, kind):
        if isinstance(data, bytes) and digest == _digest(f"{block} {kind} ".encode() + data):
            return data
    return None


def blocks_without(store: Store, kind: str) -> list[Block]:
    query = """SELECT DISTINCT block, block_hash FROM transactions
    WHERE block NOT IN (SELECT block FROM evidence WHERE instr(kind, ?) = 1) ORDER BY block"""
    return [Block(*row) for row in store.query(query, kind) if [*map(type, row)] == [int, str]]


def evidence_row(block: int, kind: str, data: bytes) -> tuple[str, int, str, bytes, bytes]:
    digest = _digest(f"{block} {kind} ".encode() + data)
    return "REPLACE INTO evidence VALUES (?, ?, ?, ?)", block, kind, data, digest
