"""What has been taken and is not yet committed, in SQLite. A commit is on the disk when it ends."""

import hashlib
import json
import secrets
import sqlite3
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple

from sigmote.errors import InputError, SigmoteError
from sigmote.notes import Note
from sigmote.rows import Row

VERSION = 1
REMEMBER_S = 7 * 86_400
# More than a broker may have unacknowledged, and far fewer than it has numbers.
_PACKETS = 8192

_TABLES = f"""
BEGIN;
-- A row has a number once it is being handed to its outbox. One entry without a row stands for
-- all that a file has put there, under the last number.
CREATE TABLE queue (id INTEGER PRIMARY KEY, device TEXT NOT NULL, arrived REAL NOT NULL,
    row TEXT, note BLOB, copies INTEGER, number INTEGER);
CREATE INDEX queue_of_device ON queue (device, number);
CREATE TABLE seen (what BLOB, origin BLOB, at INTEGER, PRIMARY KEY (what, origin)) WITHOUT ROWID;
CREATE TABLE packets (id INTEGER PRIMARY KEY, number INTEGER UNIQUE, digest BLOB);
CREATE TABLE devices (name TEXT PRIMARY KEY, last_seen REAL, stream BLOB) WITHOUT ROWID;
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID;
PRAGMA user_version = {VERSION};
COMMIT;
"""


class Entry(NamedTuple):
    id: int
    row: Row
    note: Note
    copies: int | None
    """How many equal rows came before it. None if its time is not its own, or it has none."""


def digest(*parts: object) -> bytes:
    return hashlib.blake2b(ascii(parts).encode(), digest_size=12).digest()


class Journal:
    """Any thread may call."""

    def __init__(self, path: Path) -> None:
        self.path, self._lock = path, threading.RLock()
        try:
            self._db = sqlite3.connect(path, check_same_thread=False)
            for pragma in "journal_mode = WAL", "synchronous = FULL", "secure_delete = ON":
                self._db.execute(f"PRAGMA {pragma}").fetchall()
            if not (version := self._all("PRAGMA user_version")[0][0]):
                self._db.executescript(_TABLES)
        except sqlite3.Error as error:
            raise InputError(f"cannot open {path}: {error}", "restore it from a backup") from None
        if version > VERSION:
            self._db.close()
            raise InputError(f"{path} is of version {version}", "use a newer sigmote")

    def close(self) -> None:
        with self._lock:
            self._db.close()

    @contextmanager
    def writing(self) -> Iterator[None]:
        """All or nothing. The methods that change something need it around them."""
        try:
            with self._lock, self._db:
                yield
        except sqlite3.Error as error:
            raise SigmoteError(f"cannot write {self.path}: {error}", "check the disk") from None

    def _all(self, query: str, *values: object) -> list[Any]:
        with self._lock:
            return self._db.execute(query, values).fetchall()

    def facts(self, prefix: str) -> dict[str, Any]:
        found = self._all("SELECT * FROM facts WHERE substr(name, 1, ?) = ?", len(prefix), prefix)
        return {name.removeprefix(prefix): json.loads(value) for name, value in found}

    def set_fact(self, name: str, value: object) -> None:
        if value is None:
            self._all("DELETE FROM facts WHERE name = ?", name)
        else:
            self._all("REPLACE INTO facts VALUES (?, ?)", name, json.dumps(value))

    def client_id(self) -> str:
        """The broker keeps our session under it, so it must last, and be no other gateway's."""
        with self.writing():
            name = self.facts("client ").get("id") or f"sigmote{secrets.token_hex(8)}"
            self.set_fact("client id", name)
        return str(name)

    def is_redelivery(self, number: int, content: bytes, marked: bool) -> bool:
        """Whether the broker sends again a message that was taken. It counts as taken from now."""
        known = self._all("SELECT digest FROM packets WHERE number = ?", number)
        if known and marked and known[0][0] == content:
            return True
        if known:  # The broker has begun to count anew.
            self._all("DELETE FROM packets")
        self._all("INSERT INTO packets (number, digest) VALUES (?, ?)", number, content)
        self._all("DELETE FROM packets WHERE id <= last_insert_rowid() - ?", _PACKETS)
        return False

    def see(self, what: bytes, origin: bytes) -> tuple[bool, int]:
        """Whether it has come from there before, and from how many other origins."""
        origins = [each for (each,) in self._all("SELECT origin FROM seen WHERE what = ?", what)]
        self._all("REPLACE INTO seen VALUES (?, ?, ?)", what, origin, time.time_ns())
        return origin in origins, len(origins) - (origin in origins)

    def forget_old(self) -> None:
        """An origin's last stays for good, since a broker may have retained it."""
        self._all(
            "DELETE FROM seen WHERE at < ? AND (origin, at) NOT IN "
            "(SELECT origin, max(at) FROM seen GROUP BY origin)",
            time.time_ns() - REMEMBER_S * 10**9,
        )

    def add(self, device: str, row: Row, note: Note, copies: int | None) -> None:
        values = {name: each if each is None else str(each) for name, each in row.values.items()}
        text = json.dumps([row.time_ns, values, row.text, row.units])
        self._enqueue(device, text, None if note == Note() else note.encode(), copies, None)

    def add_stored(self, device: str, last: int) -> None:
        """For rows that went straight to the outbox."""
        self._enqueue(device, None, None, None, last)

    def _enqueue(self, device: str, *rest: object) -> None:
        self._all("INSERT INTO queue VALUES (NULL, ?, ?, ?, ?, ?, ?)", device, time.time(), *rest)
        self._note_device(device, "last_seen", time.time())

    def _note_device(self, device: str, column: str, value: object) -> None:
        self._all(
            f"INSERT INTO devices (name, {column}) VALUES (?1, ?2) "
            f"ON CONFLICT DO UPDATE SET {column} = ?2",
            device,
            value,
        )

    def waiting(self, device: str, limit: int) -> list[Entry]:
        """Those that no outbox has yet, in the order of their arrival."""
        query = "SELECT id, row, note, copies FROM queue WHERE device = ? AND number IS NULL"
        entries = []
        for name, text, note, copies in self._all(f"{query} ORDER BY id LIMIT ?", device, limit):
            time_ns, values, words, units = json.loads(text)
            exact = {key: each and Decimal(each) for key, each in values.items()}
            row = Row(time_ns, exact, text=words, units=units)
            entries.append(Entry(name, row, Note.decode(note) if note else Note(), copies))
        return entries

    def promise(self, entries: Sequence[Entry], first: int) -> None:
        """Commit it before staging them. The outbox's count then tells which of them it has."""
        for number, entry in enumerate(entries, first):
            self._all("UPDATE queue SET number = ? WHERE id = ?", number, entry.id)

    def drop(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            self._all("DELETE FROM queue WHERE id = ?", entry.id)

    def reconcile(self, device: str, stream: bytes, stored: int) -> None:
        """Takes back the promises that an outbox with `stored` rows has not kept."""
        if self._all("SELECT stream FROM devices WHERE name = ?", device) != [(stream,)]:
            self._note_device(device, "stream", stream)
            stored = 0
        unkept = "WHERE device = ? AND number >= ?"
        self._all(f"DELETE FROM queue {unkept} AND row IS NULL", device, stored)
        self._all(f"UPDATE queue SET number = NULL {unkept}", device, stored)

    def release(self, device: str, committed: int) -> None:
        self._all("DELETE FROM queue WHERE device = ? AND number < ?", device, committed)

    def devices(self) -> dict[str, float | None]:
        """When each last brought a row."""
        return dict(self._all("SELECT name, last_seen FROM devices"))

    def backlog(self) -> int:
        return int(self._all("SELECT count(*) FROM queue WHERE number IS NULL")[0][0])

    def oldest(self) -> float | None:
        """When the row arrived that has waited longest."""
        return next(
            (t for (t,) in self._all("SELECT arrived FROM queue ORDER BY id LIMIT 1")), None
        )
