"""The relay's SQLite database. docs/formats/relay.md describes it."""

import fcntl
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sigmote import batch
from sigmote.errors import InputError, SigmoteError
from sigmote.relay.wire import Signed

VERSION = 1
APPLICATION_ID = int.from_bytes(b"SGRL")

_SCHEMA = f"""
CREATE TABLE registry (chain_id TEXT NOT NULL, contract TEXT NOT NULL);
CREATE TABLE queue (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    device BLOB NOT NULL, hash BLOB NOT NULL, signer BLOB NOT NULL,
    header BLOB NOT NULL, size INTEGER NOT NULL, entry BLOB NOT NULL,
    UNIQUE (device, hash));
CREATE TABLE kept (hash BLOB PRIMARY KEY, batch BLOB NOT NULL, rows BLOB NOT NULL);
CREATE TABLE flight (payer TEXT PRIMARY KEY, raw BLOB);
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {VERSION};
"""


@dataclass(frozen=True)
class Queued:
    id: int
    signer: bytes
    header: batch.Header
    after: batch.Head
    """The head once it is committed."""
    size: int


class Store:
    """A change is on disk when its method returns. Any thread may call."""

    def __init__(self, path: Path, chain_id: int, contract: str) -> None:
        self.path = path
        self._lock = threading.Lock()
        with ExitStack() as stack:
            self._claim(stack)
            try:
                self._sql = sqlite3.connect(path, check_same_thread=False)
                stack.callback(self._sql.close)
                self._prepare(chain_id, contract)
            except sqlite3.Error as error:
                raise InputError(f"cannot open {path}: {error}; check --database") from None
            self._open = stack.pop_all()

    def _claim(self, stack: ExitStack) -> None:
        """A file of its own, so that a backup can read the database meanwhile."""
        lock = stack.enter_context(Path(f"{self.path}.lock").open("a"))  # noqa: SIM115
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(
                f"another relay is using {self.path}; stop it, or give another --database"
            ) from None

    def _prepare(self, chain_id: int, contract: str) -> None:
        sql, own = self._sql, (str(chain_id), contract)
        if not self._one("SELECT count(*) FROM sqlite_master"):
            sql.executescript(f"BEGIN; {_SCHEMA}")
            sql.execute("INSERT INTO registry VALUES (?, ?)", own)
            sql.commit()
        if self._one("PRAGMA application_id") != APPLICATION_ID:
            raise InputError(f"{self.path} is not a relay's database; give another --database")
        if self._one("PRAGMA user_version") != VERSION:
            raise InputError(f"{self.path} is not of version {VERSION}; use a newer sigmote")
        if (found := sql.execute("SELECT * FROM registry").fetchone()) != own:
            raise InputError(
                f"{self.path} belongs to the registry {found[1]} on chain {found[0]}; "
                "give another --database"
            )
        sql.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL")

    def close(self) -> None:
        with self._lock:
            self._open.close()

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._lock, self._sql:
                yield self._sql
        except sqlite3.Error as error:
            raise SigmoteError(f"{self.path}: {error}; check its disk") from None

    def _one(self, query: str, *values: object) -> Any:
        found = self._sql.execute(query, values).fetchone()
        return found and found[0]

    def has(self, signer: bytes, device: bytes, head: batch.Head) -> bool:
        """Whether the batch that leads to `head` is queued, as signed by `signer`."""
        with self._transaction():
            query = "SELECT signer FROM queue WHERE device = ? AND hash = ?"
            return bool(self._one(query, device, head.hash) == signer)

    def add(self, device: bytes, signed: Signed, max_queued: int, max_bytes: int) -> str | None:
        """Says why not, if a limit is reached."""
        after, entry = batch.head_after(signed.batch), signed.batch + signed.signature
        with self._transaction() as sql:
            if self._one("SELECT count(*) FROM queue WHERE device = ?", device) >= max_queued:
                return f"{max_queued} batches of this device are waiting already"
            pages = self._one("PRAGMA page_count") - self._one("PRAGMA freelist_count")
            size = len(entry) + len(signed.rows or b"")
            if pages * self._one("PRAGMA page_size") + size > max_bytes:
                return "the relay's database is full; its operator must raise --max-store"
            sql.execute(
                "INSERT OR REPLACE INTO queue VALUES (NULL, ?, ?, ?, ?, ?, ?)",
                (device, after.hash, signed.signer, entry[: batch.HEADER_SIZE], len(entry), entry),
            )
            if signed.rows is not None:
                kept = (after.hash, signed.batch, signed.rows)
                sql.execute("INSERT OR REPLACE INTO kept VALUES (?, ?, ?)", kept)
        return None

    def queued(self) -> list[Queued]:
        """Oldest first."""
        with self._transaction() as sql:
            query = "SELECT id, signer, header, hash, size FROM queue ORDER BY id"
            found = sql.execute(query).fetchall()
        return [_queued(*each) for each in found]

    def entries(self, batches: Sequence[Queued]) -> list[bytes]:
        """As `submitSigned` takes them, less any that were replaced meanwhile."""
        with self._transaction():
            found = [self._one("SELECT entry FROM queue WHERE id = ?", each.id) for each in batches]
        return [entry for entry in found if entry]

    def remove(self, batches: Sequence[Queued]) -> None:
        """The rows behind a root stay, since there is no telling that it will never land."""
        with self._transaction() as sql:
            sql.executemany("DELETE FROM queue WHERE id = ?", [(each.id,) for each in batches])

    def kept(self, batch_hash: bytes) -> tuple[bytes, bytes] | None:
        """A root batch, and the rows behind it."""
        with self._transaction() as sql:
            query = "SELECT batch, rows FROM kept WHERE hash = ?"
            found: tuple[bytes, bytes] | None = sql.execute(query, (batch_hash,)).fetchone()
            return found

    def flight(self, payer: str) -> bytes | None:
        """The last transaction that `payer` signed, unless a node refused it."""
        with self._transaction():
            raw: bytes | None = self._one("SELECT raw FROM flight WHERE payer = ?", payer)
            return raw

    def set_flight(self, payer: str, raw: bytes | None) -> None:
        with self._transaction() as sql:
            sql.execute("INSERT OR REPLACE INTO flight VALUES (?, ?)", (payer, raw))


def _queued(id_: int, signer: bytes, start: bytes, hash_: bytes, size: int) -> Queued:
    header = batch.read_header(start)
    return Queued(id_, signer, header, batch.Head(header.first + header.count, hash_), size)
