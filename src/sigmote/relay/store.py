"""The relay's batches and rows. docs/reference/formats/relay.md describes their database.

Nothing that is read from it is believed before it has been checked against a hash or a signature.
"""

import fcntl
import hashlib
import sqlite3
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from sigmote import batch, ethereum, merkle
from sigmote.errors import InputError, SigmoteError
from sigmote.relay import database, signers, wire
from sigmote.relay.salvage import FAILURES
from sigmote.relay.wire import Question, Signed

_COMMITTED, _RELEASED = 1, 2
MAX_UNRIPE = 4096
"""Batches of a device that are not final. Each request about the device goes through them all."""
_ROW_BYTES = 256  # About what a row of `queue` takes beside its entry.
_UNSOUND = (InputError, TypeError, IndexError)  # Damage can change a column's type, too.


@dataclass(eq=False, slots=True)
class Queued:
    id: int
    signer: bytes
    header: batch.Header
    after: batch.Head
    """The head once it is committed."""
    size: int
    device: bytes = b""
    digest: bytes = b""
    """Of the batch and its signature."""
    committed: bool = False
    """It was seen behind the head, though it may have been undone since."""
    released: bool = False
    """Its device was told that it may free the rows."""
    final: bool = False
    """It stays only so that its rows are checked when they are released."""
    damaged: bool = False
    oversized: bool = False
    since: float = field(default_factory=time.time)
    seen_at: int = -1
    """The height of a block in which it was behind the head."""

    @property
    def sendable(self) -> bool:
        return not (self.damaged or self.oversized)

    @property
    def guards_rows(self) -> bool:
        """Whether the device can still replace the rows behind it."""
        return self.header.kind == merkle.KIND and not self.released


class Store:
    """A change is on disk when its method returns, or `together` ends. Any thread may call."""

    def __init__(
        self,
        path: Path,
        chain_id: int,
        contract: str,
        notify: Callable[[str], None] = lambda message: None,
    ) -> None:
        self.path, self._notify = path, notify
        self._chain_id, self._contract = chain_id, contract
        self._lock = threading.RLock()
        self._undo: list[Callable[[], object]] | None = None
        """While a transaction is open: what takes its changes out of memory again."""
        self._is_cache_dropped = self.fails = False
        self._touched: dict[Question, bytes] = {}
        self._suspect = False
        """SQLite met damage, so the file is checked and rebuilt before its next use."""
        self._devices: dict[bytes, dict[bytes, Queued]] = defaultdict(dict)
        with ExitStack() as stack:
            self._claim(stack)
            try:
                self._connect()
                stack.callback(lambda: self._sql.close())
                self._load()
            except (*FAILURES, OSError) as error:
                raise InputError(f"cannot open {path}: {error}; check `database=`") from None
            self._open = stack.pop_all()

    def _claim(self, stack: ExitStack) -> None:
        """A file of its own, so that a backup can read the database meanwhile."""
        lock = stack.enter_context(Path(f"{self.path}.lock").open("a"))  # noqa: SIM115
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(
                f"another relay is using {self.path}; stop it, or give another `database=`"
            ) from None

    def _connect(self) -> None:
        own = (str(self._chain_id), self._contract)
        self._sql = database.open_file(self.path, own, self._notify)

    def _load(self) -> None:
        marks, unsound = dict(self._sql.execute("SELECT * FROM marks")), []
        for id_, device, hash_, signer, _, _, entry in self._sql.execute("SELECT * FROM queue"):
            with suppress(*_UNSOUND):
                at, domain = -wire.SIGNATURE_SIZE, wire.domain(self._chain_id, self._contract)
                found = signers.recover(wire.offer(entry[at:], entry[:at]), domain)
                queued = _queued(id_, device, found)
                if (signer, hash_, type(device)) == (found.signer, queued.after.hash, bytes):
                    flags = marks[id_] if isinstance(marks.get(id_), int) else 0
                    queued.committed, queued.released = bool(flags), bool(flags & _RELEASED)
                    self._place(queued)
                    continue
            unsound.append(id_)
        with self._sql:
            self._delete(unsound)
            self._sql.execute("DELETE FROM marks WHERE id NOT IN (SELECT id FROM queue)")
        # Counted here, since a rebuild may lose the newest rows while they are still in memory.
        self._last_id: int = self._one("SELECT max(id) FROM queue") or 0
        self._measure()
        if unsound:
            self._notify(f"{self.path}: dropped {len(unsound)} damaged of the queued batches")

    def close(self) -> None:
        with self._lock:
            self._suspect = False
            self._open.close()

    @contextmanager
    def _outermost(self) -> Iterator[sqlite3.Connection]:
        undo: list[Callable[[], object]] = []
        try:
            if self._suspect:
                self._sql.close()
                self._connect()
                self._suspect = False
            self._undo, self._is_cache_dropped = undo, False
            changes = self._sql.total_changes
            with self._sql:
                yield self._sql
            undo.clear()
            if self._sql.total_changes != changes:
                self.fails = False
                self._measure()
        except (*FAILURES, OSError) as error:
            self._suspect, self.fails = self._suspect or database.is_damage(error), True
            raise SigmoteError(f"{self.path}: {error}; check its disk") from None
        finally:
            self._undo = None
            for step in reversed(undo):
                step()

    @contextmanager
    def together(self) -> Iterator[sqlite3.Connection]:
        """The changes within reach the disk with one write at the end, or not at all."""
        with self._lock:
            if self._undo is not None:
                yield self._sql
            else:
                with self._outermost() as sql:
                    yield sql

    def _on_failure(self, step: Callable[..., object], *arguments: object) -> None:
        assert self._undo is not None
        self._undo.append(partial(step, *arguments))

    def _one(self, query: str, *values: object) -> Any:
        found = self._sql.execute(query, values).fetchone()
        return found and found[0]

    def _delete(self, ids: Collection[int]) -> None:
        for table in ("queue", "marks"):
            self._sql.executemany(f"DELETE FROM {table} WHERE id = ?", [(each,) for each in ids])

    def _write_marks(self, batches: Collection[Queued], flags: int) -> None:
        rows = [(each.id, flags) for each in batches]
        self._sql.executemany("INSERT OR REPLACE INTO marks VALUES (?, ?)", rows)

    def _holds(self, queued: Queued) -> bool:
        """It may have been replaced or removed since the caller saw it."""
        return self._devices.get(queued.device, {}).get(queued.after.hash) is queued

    def _place(self, queued: Queued) -> None:
        self._devices[queued.device][queued.after.hash] = queued
        self._touched[Question(queued.signer, queued.header.stream)] = queued.device

    def _record(
        self, committed: Collection[Queued], released: Collection[Queued], gone: Collection[Queued]
    ) -> None:
        """On disk and in memory."""
        self._write_marks(committed, _COMMITTED)
        self._write_marks(released, _COMMITTED | _RELEASED)
        self._delete([each.id for each in gone])
        for each in committed:
            each.committed = True
        for each in released:
            each.released = True
            self._on_failure(setattr, each, "released", False)
        for each in gone:
            del self._devices[each.device][each.after.hash]
            self._on_failure(self._place, each)

    def add(self, device: bytes, signed: Signed, max_queued: int, max_bytes: int) -> str | None:
        """Says why not, if a limit is reached. None bars a batch that replaces itself."""
        after, entry = signed.after, signed.batch + signed.signature
        size = len(entry) + len(signed.rows or b"")
        with self.together() as sql:
            held = self._devices[device]
            if old := held.get(after.hash):
                self._record((), (), [old])
            elif len(held) >= max_queued <= sum(not each.committed for each in held.values()):
                return f"{max_queued} batches of this device are waiting already"
            elif len(held) >= (most := max(MAX_UNRIPE, max_queued)) and (
                sum(not each.final for each in held.values()) >= most
            ):
                return f"{most} batches of this device are not final yet"
            elif self.size + size > max_bytes:
                return "the relay's database is full; its operator must raise `max_store=`"
            self._last_id += 1
            row = (device, after.hash, signed.signer, entry[: batch.HEADER_SIZE], len(entry), entry)
            sql.execute(
                "INSERT OR REPLACE INTO queue VALUES (?, ?, ?, ?, ?, ?, ?)", (self._last_id, *row)
            )
            new = _queued(self._last_id, device, signed)
            if old and old.committed:
                self._record([new], [new] * old.released, ())
            if signed.rows is not None:
                kept = (after.hash, signed.batch, signed.rows)
                sql.execute("INSERT OR REPLACE INTO kept VALUES (?, ?, ?)", kept)
            self._place(new)
            self.size += size + _ROW_BYTES
            self._on_failure(self._unplace, new, size + _ROW_BYTES)
        return None

    def _unplace(self, queued: Queued, size: int) -> None:
        del self._devices[queued.device][queued.after.hash]
        self.size -= size

    def _measure(self) -> None:
        pages = self._one("PRAGMA page_count") - self._one("PRAGMA freelist_count")
        self.size = int(pages * self._one("PRAGMA page_size"))

    def touched(self) -> dict[Question, bytes]:
        """The streams that have gained a batch since the last call, each with its device."""
        with self._lock:
            found, self._touched = self._touched, {}
        return found

    def queued(self) -> list[Queued]:
        """Those that are not final, oldest first."""
        with self._lock:
            found = [b for held in self._devices.values() for b in held.values() if not b.final]
        return sorted(found, key=lambda each: each.id)

    def _of(self, device: bytes) -> list[Queued]:
        with self._lock:
            return list(self._devices.get(device, {}).values())

    def stream(self, device: bytes, stream: bytes) -> list[Queued]:
        return [each for each in self._of(device) if each.header.stream == stream]

    def has_sealed(self, device: bytes) -> bool:
        return any(each.header.kind == batch.SEALED for each in self._of(device))

    def entries(self, batches: Sequence[Queued]) -> dict[Queued, bytes]:
        """As `submitSigned` takes them, up to the first that is damaged or was replaced."""
        found = {}
        with self.together() as sql:
            if any(each.guards_rows for each in batches):
                # One bad frame of the log would take every later one with it, in silence.
                sql.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
            for each in batches:
                if not (self._holds(each) and (entry := self._checked(each))):
                    break
                found[each] = entry
        return found

    def _checked(self, queued: Queued) -> bytes | None:
        """Its entry. If that or its rows are damaged, the batch is marked so."""
        if not self._is_cache_dropped:  # So that what is checked is what the file holds.
            self._sql.execute("PRAGMA shrink_memory")
            self._is_cache_dropped = True
        entry: bytes = self._one("SELECT entry FROM queue WHERE id = ?", queued.id)
        if _digest(entry) == queued.digest and self._has_rows(queued):
            return entry
        queued.damaged = True
        self._notify(
            f"{self.path}: the batch from row {queued.header.first} of stream "
            f"{queued.header.stream.hex()} is damaged, and waits for its device; check the disk"
        )
        return None

    def _has_rows(self, queued: Queued) -> bool:
        if not queued.guards_rows:
            return True
        with suppress(*_UNSOUND):
            root_batch, rows = self._kept(queued.after.hash) or (b"", b"")
            wire.check_rows(root_batch, rows)
            return batch.head_after(root_batch) == queued.after
        return False

    def advance(self, committed: Collection[Queued], finished: Collection[Queued]) -> None:
        """The rows behind a root stay, since there is no telling that it will never land."""
        with self.together():
            done = {each for each in finished if self._holds(each)}
            resting = {each for each in done if each in committed and each.guards_rows}
            gone = done - resting
            new = [b for b in committed if not b.committed and b not in gone and self._holds(b)]
            self._record(new, (), gone)
            for each in resting:
                each.final = True

    def acknowledge(
        self, committed: Collection[Queued], end: int, final: bool = False
    ) -> Queued | None:
        """Before a device hears that these are committed, and that it may free rows before `end`.

        Returns the first that is damaged. The device must hear of none from there on. One that
        frees only `final` rows can make any batch anew, so only the rows behind roots count then.
        """
        if not committed:
            return None
        with self.together():
            news = [each for each in committed if not each.released and self._holds(each)]
            freed, damaged = [], None
            for each in sorted(news, key=lambda each: each.header.first):
                needed = each.guards_rows or not final
                if needed and (
                    each.damaged or (each.after.next <= end and not self._checked(each))
                ):
                    damaged = each
                    break
                if each.after.next <= end:
                    freed.append(each)
            gone = [each for each in freed if each.final]
            self._record([each for each in news if not each.committed], freed, gone)
        return damaged

    def _kept(self, batch_hash: bytes) -> tuple[bytes, bytes] | None:
        query = "SELECT CAST(batch AS BLOB), CAST(rows AS BLOB) FROM kept WHERE hash = ?"
        found = self._sql.execute(query, (batch_hash,)).fetchone()
        return (found[0] or b"", found[1] or b"") if found else None

    def kept(self, batch_hash: bytes) -> tuple[bytes, bytes] | None:
        """A root batch, and the rows behind it. Whoever reads them checks their proofs."""
        with self.together():
            return self._kept(batch_hash)

    def flight(self, payer: str) -> bytes | None:
        """The last transaction that `payer` signed, unless a node refused it or it is damaged."""
        with self.together():
            raw: bytes = self._one("SELECT raw FROM flight WHERE payer = ?", payer)
        with suppress(*_UNSOUND):
            if isinstance(raw, bytes) and ethereum.recover_transaction(raw) == payer:
                return raw
        return None

    def set_flight(self, payer: str, raw: bytes | None) -> None:
        with self.together() as sql:
            sql.execute("INSERT OR REPLACE INTO flight VALUES (?, ?)", (payer, raw))

    def fact(self, name: str) -> bytes | None:
        with self.together() as sql:
            return database.fact(sql, name)

    def facts(self, prefix: str) -> dict[str, bytes]:
        """The sound ones whose names start so."""
        with self.together() as sql:
            names = sql.execute("SELECT name FROM facts WHERE instr(name, ?) = 1", (prefix,))
            found = {name: database.fact(sql, name) for (name,) in names.fetchall()}
        return {name: value for name, value in found.items() if value is not None}

    def set_fact(self, name: str, value: bytes) -> None:
        with self.together() as sql:
            database.set_fact(sql, name, value)


def _digest(entry: object) -> bytes:
    return hashlib.sha256(entry).digest() if isinstance(entry, bytes) else b""


def _queued(id_: int, device: bytes, signed: Signed) -> Queued:
    after, entry = signed.after, signed.batch + signed.signature
    return Queued(id_, signed.signer, signed.header, after, len(entry), device, _digest(entry))
