"""The SQLite file of a check: every id, each key's version and policy, and how far it has come.

docs/operate/verification.md has the format.
"""

import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sigmote.errors import InputError, SigmoteError

VERSION = 2
MAGIC = b"SQLite format 3\0"

_APPLICATION = int.from_bytes(b"smfv")
_TABLES = (
    "progress (one INTEGER PRIMARY KEY, sha256 TEXT, state TEXT)",
    "ids (id BLOB PRIMARY KEY) WITHOUT ROWID",
    "keys (name BLOB PRIMARY KEY, block, tx, policy, flags) WITHOUT ROWID",
    "policies (number INTEGER PRIMARY KEY, policy BLOB UNIQUE)",
)


def damaged(path: Path | None) -> InputError:
    return InputError(f"{path} is damaged, or is no state file; name another to start again")


def too_new(path: Path | None) -> InputError:
    return InputError(f"{path} is not a state file of version {VERSION}; use a newer sigmote")


class Database:
    """Always within a transaction, so the file is as it was at the last `commit`. Without a path it
    is a temporary file, which SQLite makes only once its cache is full, and removes itself."""

    def __init__(self, path: Path | None = None, replaces: bool = False) -> None:
        """If it `replaces` the file, that stays as it is until the first commit."""
        self.path = path
        self._draft: Path | None = None
        if path and replaces:
            self._draft = path.with_name(f".{path.name[:100]}.{secrets.token_hex(4)}")
        self._connection: sqlite3.Connection | None = None

    @contextmanager
    def faults(self) -> Iterator[None]:
        """Puts SQLite's errors in words."""
        try:
            yield
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise InputError(f"another check is using {self.path}; wait for it") from None
            if error.sqlite_errorcode == sqlite3.SQLITE_ERROR:
                raise damaged(self.path) from None
            place = self.path or "the temporary folder (TMPDIR)"
            raise SigmoteError(
                f"cannot keep the ledger's state in {place}: {error}; check its room and rights"
            ) from None
        except sqlite3.DatabaseError:
            raise damaged(self.path) from None

    @property
    def sql(self) -> sqlite3.Connection:
        return self._connection or self._open()

    def _open(self) -> sqlite3.Connection:
        place = self._draft or self.path
        self._connection = sql = sqlite3.connect(
            place.absolute() if place else "", 0, isolation_level=None, check_same_thread=False
        )
        sql.execute("PRAGMA locking_mode = EXCLUSIVE")
        sql.execute("PRAGMA cache_size = -4096")
        if not place:
            sql.execute("PRAGMA temp_store = FILE")
            sql.execute("PRAGMA journal_mode = OFF")
        sql.execute("BEGIN EXCLUSIVE")
        self._prepare(sql)
        return sql

    def _prepare(self, sql: sqlite3.Connection) -> None:
        if sql.execute("SELECT 1 FROM sqlite_master").fetchone() is None:
            sql.execute(f"PRAGMA application_id = {_APPLICATION}")
            sql.execute(f"PRAGMA user_version = {VERSION}")
            for table in _TABLES:
                sql.execute(f"CREATE TABLE {table}")
        elif sql.execute("PRAGMA application_id").fetchone() != (_APPLICATION,):
            raise damaged(self.path)
        elif sql.execute("PRAGMA user_version").fetchone() != (VERSION,):
            raise too_new(self.path)

    def commit(self) -> None:
        self.sql.execute("COMMIT")
        if self._draft and self.path:
            draft, self._draft = self._draft, None
            self.close()
            draft.replace(self.path)
            self._open()
        else:
            self.sql.execute("BEGIN EXCLUSIVE")

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None
        if self._draft:
            self._draft.unlink(missing_ok=True)
