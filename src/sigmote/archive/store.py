"""The SQLite file. Nothing that it returns is believed yet.

See docs/reference/formats/archive.md.
"""

import fcntl
import os
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

from sigmote.errors import InputError, SigmoteError

VERSION = 1
APPLICATION_ID = int.from_bytes(b"SGAR")

_MAGIC = b"SQLite format 3\0"
_AT_VERSION, _AT_APPLICATION = slice(60, 64), slice(68, 72)
_BUSY_S, _BRIEFLY_MS = 600, 200
_SCHEMA = {
    "CREATE TABLE manifest (id INTEGER PRIMARY KEY, body BLOB, digest BLOB, seal BLOB)",
    "CREATE TABLE entries (shelf BLOB, first INT, record BLOB, PRIMARY KEY (shelf, first))"
    " WITHOUT ROWID",
    "CREATE TABLE batches (shelf BLOB, first INT, start INT, size INT, batch BLOB, rows BLOB,"
    " UNIQUE (shelf, first))",
    "CREATE TABLE transactions (block INT, position INT, block_hash TEXT, id TEXT, raw BLOB,"
    " UNIQUE (block, position))",
    "CREATE TABLE evidence (block INT, kind TEXT, data BLOB, digest BLOB, UNIQUE (block, kind))",
    "CREATE TABLE sealed (shelf BLOB, first INT, reader BLOB, data BLOB,"
    " UNIQUE (shelf, first, reader))",
}
_SURROUNDINGS = ("BUSY", "LOCKED", "FULL", "IOERR", "READONLY", "CANTOPEN", "PERM", "NOMEM")


class Damage(Exception):
    """The file does not hold what it should. Whoever catches this mends it or names the file."""


class Unusable(SigmoteError):
    """The fault lies with the disk, or with the file's permissions."""

    def __init__(self, path: Path, error: Exception) -> None:
        super().__init__(
            f"cannot use the archive {path}: {getattr(error, 'strerror', None) or error}",
            "check its folder's permissions and free space, or name another with `archive=FILE`",
        )


def check_kind(path: Path) -> None:
    """A slip in a name must never cost a key or a file of readings."""
    if not path.exists():
        return
    if not path.is_file():
        raise InputError(f"{path} is not a regular file", "give `archive=` a file's name")
    try:
        with path.open("rb") as file:
            start = file.read(100)
    except OSError as error:
        raise Unusable(path, error) from None
    is_ours = start.startswith(_MAGIC) and start[_AT_APPLICATION] == APPLICATION_ID.to_bytes(4)
    if start and not is_ours:
        raise InputError(
            f"{path} is no archive, or its first bytes are damaged",
            "choose another name, or remove it first",
        )
    if start and start[_AT_VERSION] != VERSION.to_bytes(4):
        raise InputError(
            f"the archive {path} is not of version {VERSION}, or its first bytes are damaged",
            "use a newer sigmote",
        )


@contextmanager
def locked(
    path: Path, waiting: Callable[[], AbstractContextManager[object]] = nullcontext
) -> Iterator[None]:
    """Only one process at a time brings an archive up to date. A kill frees the lock."""
    name = path.with_name(f".{path.name[:200]}.lock")
    while True:
        try:
            descriptor = os.open(name, os.O_RDWR | os.O_CREAT, 0o600)
        except OSError as error:
            raise Unusable(path, error) from None
        try:
            _lock(descriptor, waiting)
            if os.fstat(descriptor).st_nlink:  # Else its last holder has removed it.
                try:
                    yield
                finally:
                    name.unlink(missing_ok=True)
                return
        finally:
            os.close(descriptor)


def _lock(descriptor: int, waiting: Callable[[], AbstractContextManager[object]]) -> None:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        with waiting():
            fcntl.flock(descriptor, fcntl.LOCK_EX)


class Store:
    def __init__(self, path: Path, create: bool, durable: bool = True) -> None:
        """One that is not `durable` still survives a kill, but maybe not a power cut."""
        self.path, self._durable = path, durable
        self._sql: sqlite3.Connection | None = None
        try:
            if create and not path.exists():
                os.close(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600))
        except OSError as error:
            raise Unusable(path, error) from None

    def close(self) -> None:
        """What was not committed is dropped. The next use opens the file anew."""
        if self._sql:
            self._sql.close()
        self._sql = None

    def _connect(self) -> sqlite3.Connection:
        address = f"{self.path.absolute().as_uri()}?mode=rw"
        sql = self._sql = sqlite3.connect(address, _BUSY_S, isolation_level=None, uri=True)
        try:
            sql.execute(f"PRAGMA synchronous = {'FULL' if self._durable else 'OFF'}")
            found = {text for (text,) in sql.execute("SELECT sql FROM sqlite_master") if text}
            if found and found != _SCHEMA:  # A view or a trigger could run for ever.
                raise Damage("its tables are not an archive's")
        except BaseException:
            self.close()
            raise
        return sql

    def query(self, text: str, *values: object) -> list[Any]:
        try:
            return (self._sql or self._connect()).execute(text, values).fetchall()
        except (sqlite3.Error, UnicodeError, OverflowError, MemoryError) as error:
            if any(word in getattr(error, "sqlite_errorname", "") for word in _SURROUNDINGS):
                raise Unusable(self.path, error) from None
            raise Damage(str(error)[:200]) from None

    def one(self, kinds: Sequence[type], text: str, *values: object) -> Any:
        """The row that must be there, with these types."""
        rows = self.query(text, *values)
        if not rows or tuple(map(type, rows[0])) != tuple(kinds):
            raise Damage(f"a row of its {text.partition(' FROM ')[2].split()[0]} is lost")
        return rows[0]

    def is_empty(self) -> bool:
        return not self.query("SELECT 1 FROM sqlite_master LIMIT 1")

    def write(self, text: str, *values: object) -> None:
        """It counts from the next `commit`."""
        if not (self._sql and self._sql.in_transaction):
            self.query("BEGIN IMMEDIATE")
            if self.is_empty():
                self.query(f"PRAGMA application_id = {APPLICATION_ID}")
                self.query(f"PRAGMA user_version = {VERSION}")
                for table in sorted(_SCHEMA):
                    self.query(table)
        self.query(text, *values)

    def commit(self) -> None:
        if self._sql and self._sql.in_transaction:
            self.query("COMMIT")

    def remember(self, text: str, *values: object) -> None:
        """Commits what only saves time later, if the file can be written."""
        with suppress(Unusable, Damage):
            self.query(f"PRAGMA busy_timeout = {_BRIEFLY_MS}")
            self.write(text, *values)
            self.commit()
            self.query(f"PRAGMA busy_timeout = {_BUSY_S * 1000}")
            return
        self.close()
