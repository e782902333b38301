"""The ids and keys that the blocks so far have left: a cache in C, in front of the database."""

import struct
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, chain

from sigmote._core.messages import parse
from sigmote._core.native import CData, Guard, check, ffi, lib
from sigmote.fabric import messages_pb2 as pb
from sigmote.fabric.verify import ranges
from sigmote.fabric.verify.database import Database, damaged
from sigmote.fabric.verify.native import Verdict, raw

CACHE_BYTES = 16 << 20

_KEY = struct.Struct("=QIIII")  # A sigmote_block_key
_ADD_IDS = """
    WITH RECURSIVE places (at) AS (
        SELECT 1 UNION ALL SELECT at + 32 FROM places WHERE at + 32 < :size
    ) INSERT OR IGNORE INTO ids SELECT substr(:ids, at, 32) FROM places"""
_IDS_AT_ONCE = 64  # SQLite copies the blob for each row.
_KEYS = "SELECT name, block, tx, flags FROM keys WHERE name "


class _Unsure(Exception):
    pass


class World:
    def __init__(self, database: Database) -> None:
        self.database, self._guard = database, Guard()
        self.c = store = ffi.new("sigmote_block_store *")
        store.cache_bytes, store.is_whole = CACHE_BYTES, True
        self._numbered = lru_cache(1024)(self._number)
        self._guard.fill(
            store,
            has_id=self._has_id,
            add_ids=self._add_ids,
            get_key=self._get_key,
            put_keys=self._put_keys,
            range_holds=self._range_holds,
            number_policy=lambda _, policy: self._numbered(raw(policy)),
        )
        self.handle = lib.sigmote_block_state_new(store)
        if not self.handle:
            raise MemoryError

    def resume(self, height: int, last_hash: bytes, is_whole: bool, has_key_policies: bool) -> None:
        store = self.c
        store.is_resumed, store.height, store.last_hash = True, height % 2**64, last_hash
        store.is_whole, store.has_key_policies = is_whole, has_key_policies

    def reraise(self) -> None:
        with self.database.faults():
            self._guard.reraise()

    def flush(self) -> None:
        status = lib.sigmote_block_state_flush(self.handle)
        self.reraise()
        check(status, "cannot save the ledger's state")

    def close(self) -> None:
        lib.sigmote_block_state_free(self.handle)
        self.handle = ffi.NULL
        self.database.close()

    def _has_id(self, _: CData, digest: CData) -> bool:
        found = self.database.sql.execute(
            "SELECT 1 FROM ids WHERE id = ?", [ffi.buffer(digest, 32)]
        )
        return found.fetchone() is not None

    def _add_ids(self, _: CData, digests: CData, count: int) -> None:
        whole, step = ffi.buffer(digests, 32 * count), 32 * _IDS_AT_ONCE
        pieces = (whole[at : at + step] for at in range(0, len(whole), step))
        self.database.sql.executemany(_ADD_IDS, ({"ids": p, "size": len(p)} for p in pieces))

    def _get_key(self, _: CData, out: CData, name: CData) -> None:
        asked = "SELECT block, tx, policy, flags FROM keys WHERE name = ?"
        if row := self.database.sql.execute(asked, [raw(name)]).fetchone():
            out.block, out.transaction, out.policy, out.flags = row

    def _put_keys(self, _: CData, keys: CData, names: CData, count: int) -> None:
        sql, fields = self.database.sql, ffi.buffer(keys, count * _KEY.size)
        whole = ffi.buffer(names, sum(each[-1] for each in _KEY.iter_unpack(fields)))

        def rows(exist: bool) -> Iterator[tuple[object, ...]]:
            ends = accumulate(each[-1] for each in _KEY.iter_unpack(fields))
            for (*kept, size), end in zip(_KEY.iter_unpack(fields), ends, strict=True):
                if bool(kept[-1]) == exist:
                    yield whole[end - size : end], *(kept if exist else ())

        sql.executemany("REPLACE INTO keys VALUES (?, ?, ?, ?, ?)", rows(True))
        sql.executemany("DELETE FROM keys WHERE name = ?", rows(False))

    def _within(self, prefix: bytes, query: pb.RangeQueryInfo) -> Iterator[ranges.Read]:
        """A query that was not read to its end names the last key that it did read."""
        sql, start, end = self.database.sql, prefix + query.start_key, prefix + query.end_key
        limit = end if query.end_key else prefix + b"\xff"  # Above all UTF-8
        rows = sql.execute(_KEYS + ">= ? AND name < ? ORDER BY name", [start, limit])
        last = () if query.itr_exhausted else sql.execute(_KEYS + "= ?", [end])
        for name, block, tx, flags in chain(rows, last):
            if flags & lib.SIGMOTE_BLOCK_KEY_UNSURE:
                raise _Unsure
            yield name[len(prefix) :], block, tx

    def _range_holds(self, _: CData, prefix: CData, data: CData) -> Verdict:
        query = parse(pb.RangeQueryInfo, raw(data))
        try:
            holds = ranges.holds(query, self._within(raw(prefix), query))
        except _Unsure:
            return Verdict.UNSURE
        return Verdict.MET if holds else Verdict.UNMET

    def _number(self, policy: bytes) -> int:
        sql = self.database.sql
        sql.execute("INSERT OR IGNORE INTO policies (policy) VALUES (?)", [policy])
        (number,) = sql.execute("SELECT number FROM policies WHERE policy = ?", [policy]).fetchone()
        return int(number)

    def policy(self, number: int) -> bytes:
        """A `common.SignaturePolicyEnvelope`."""
        with self.database.faults():
            asked = "SELECT policy FROM policies WHERE number = ?"
            if not (row := self.database.sql.execute(asked, [number]).fetchone()):
                raise damaged(self.database.path)
        return bytes(row[0])
