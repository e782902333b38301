"""The relay's SQLite file: its schema, its owner, and its rescue.

See docs/reference/formats/relay.md.
"""

import hashlib
import os
import shutil
import sqlite3
import tempfile
from collections.abc import Callable
from contextlib import closing, suppress
from itertools import count
from pathlib import Path
from typing import Any

from sigmote import batch, merkle
from sigmote.errors import InputError
from sigmote.relay import salvage
from sigmote.relay.salvage import FAILURES, PAGE_SIZE

VERSION = 1
APPLICATION_ID = int.from_bytes(b"SGRL")

_SCHEMA = f"""
PRAGMA page_size = {PAGE_SIZE};
BEGIN;
CREATE TABLE IF NOT EXISTS registry (chain_id TEXT NOT NULL, contract TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS queue (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    device BLOB NOT NULL, hash BLOB NOT NULL, signer BLOB NOT NULL,
    header BLOB NOT NULL, size INTEGER NOT NULL, entry BLOB NOT NULL,
    UNIQUE (device, hash));
CREATE TABLE IF NOT EXISTS kept (hash BLOB PRIMARY KEY, batch BLOB NOT NULL, rows BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS flight (payer TEXT PRIMARY KEY, raw BLOB);
CREATE TABLE IF NOT EXISTS marks (id INTEGER PRIMARY KEY, flags INTEGER);
CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value BLOB, checksum BLOB);
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {VERSION};
"""
_FIRST_TABLES = {"registry", "queue", "kept", "flight"}
_LAYOUT = "SELECT type, name, tbl_name, sql FROM sqlite_master"
_SIDE_FILES = ("-wal", "-shm")
_AT_VERSION, _AT_APPLICATION = 60, 68
_HASH_SIZE = len(batch.Head().hash)
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)

Registry = tuple[str, str]
"""A chain id and a contract."""


def is_damage(error: Exception) -> bool:
    """As opposed to a disk that is full or gone."""
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return code in _DAMAGE or isinstance(error, UnicodeDecodeError | MemoryError)


def fact(sql: sqlite3.Connection, name: str) -> bytes | None:
    """None if it is missing or damaged."""
    found = sql.execute("SELECT value, checksum FROM facts WHERE name = ?", (name,)).fetchone()
    sound = found and isinstance(found[0], bytes) and hashlib.sha256(found[0]).digest() == found[1]
    return bytes(found[0]) if sound else None


def set_fact(sql: sqlite3.Connection, name: str, value: bytes) -> None:
    row = (name, value, hashlib.sha256(value).digest())
    sql.execute("INSERT OR REPLACE INTO facts VALUES (?, ?, ?)", row)


def open_file(path: Path, own: Registry, notify: Callable[[str], None]) -> sqlite3.Connection:
    """Makes it, or checks it and rebuilds it if it is damaged."""
    path.touch(0o600)
    if path.stat().st_size:
        _check_kind(path)
    for file in (path, *(Path(f"{path}{suffix}") for suffix in _SIDE_FILES)):
        with suppress(FileNotFoundError):
            file.chmod(0o600)
    if path.stat().st_size and not _is_sound(path, own):
        _rebuild(path, own, notify)
    sql = _connect(path)
    try:
        _furnish(sql, own)
        sql.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL")
        sql.execute("PRAGMA secure_delete = ON")  # Or a rescue would bring deleted rows back.
    except BaseException:
        sql.close()
        raise
    return sql


def _connect(path: Path | str) -> sqlite3.Connection:
    sql = sqlite3.connect(path, timeout=1, check_same_thread=False)
    sql.text_factory = lambda text: text.decode(errors="replace")
    return sql


def _furnish(sql: sqlite3.Connection, own: Registry) -> None:
    sql.executescript(_SCHEMA)
    with sql:
        sql.execute("DELETE FROM registry")
        sql.execute("INSERT INTO registry VALUES (?, ?)", own)
        set_fact(sql, "registry", " ".join(own).encode())


def _check_kind(path: Path) -> None:
    """From the raw bytes, since SQLite may be unable to read them. One wrong bit is damage."""
    with path.open("rb") as file:
        page = file.read(PAGE_SIZE)

    def is_near(offset: int, wanted: int) -> bool:
        return (int.from_bytes(page[offset : offset + 4]) ^ wanted).bit_count() <= 1

    if len(page) == PAGE_SIZE and is_near(_AT_APPLICATION, APPLICATION_ID):
        if not is_near(_AT_VERSION, VERSION):
            raise InputError(f"{path} is not of version {VERSION}; use a newer sigmote")
    elif page.startswith(b"SQLite format 3"):
        raise InputError(f"{path} is not a relay's database; give another `database=`")
    else:
        raise InputError(f"{path} is not a database; give another `database=`, or restore a backup")


def _is_sound(path: Path, own: Registry) -> bool:
    try:
        with closing(_connect(path)) as sql, closing(_connect(":memory:")) as model:
            _furnish(model, own)
            layout, known = sql.execute(_LAYOUT).fetchall(), model.execute(_LAYOUT).fetchall()
            tables = {name for _, name, _, _ in layout}
            if not (set(layout) <= set(known) and tables >= _FIRST_TABLES):
                return False
            if sql.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
                return False
            _check_owner(sql, path, own)
            sql.execute(f"PRAGMA user_version = {VERSION}")  # A damaged header can forbid writes.
            return True
    except FAILURES as error:
        read_only = getattr(error, "sqlite_errorcode", 0) == sqlite3.SQLITE_READONLY
        if is_damage(error) or (read_only and os.access(path, os.W_OK)):
            return False
        raise


def _check_owner(sql: sqlite3.Connection, path: Path, own: Registry) -> None:
    """The fact has a checksum, so it overrules the table."""
    found = sql.execute("SELECT * FROM registry").fetchone() or own
    with suppress(sqlite3.OperationalError):  # An older relay kept no facts.
        if named := fact(sql, "registry"):
            found = tuple(named.decode().split())
    if found != own:
        raise InputError(
            f"{path} belongs to the registry {found[1]} on chain {found[0]}; "
            "give another `database=`"
        )


def _rebuild(path: Path, own: Registry, notify: Callable[[str], None]) -> None:
    """The damaged file keeps its name until a whole new one takes it, so a kill does no harm."""
    with tempfile.TemporaryDirectory(prefix=f"{path.name}.rescue-", dir=path.parent) as folder:
        copy, fresh = Path(folder, "copy"), Path(folder, "fresh")
        _copy(path, copy)
        fresh.touch(0o600)
        with closing(_connect(fresh)) as sql:
            sql.executescript(_SCHEMA)
            with sql:
                for row in salvage.rows(copy):
                    _restore(sql, row)
            _check_owner(sql, path, own)
        names = (Path(f"{path}.damaged-{number}") for number in count(1))
        _copy(path, aside := next(name for name in names if not name.exists()))
        for suffix in _SIDE_FILES:
            Path(f"{path}{suffix}").unlink(missing_ok=True)
        fresh.replace(path)
    notify(f"{path} was damaged, and is rebuilt from what could be read; the old file is {aside}")


def _copy(path: Path, target: Path) -> None:
    shutil.copy(path, target)
    with suppress(FileNotFoundError):
        shutil.copy(f"{path}-wal", f"{target}-wal")


def _restore(sql: sqlite3.Connection, row: tuple[Any, ...]) -> None:
    """A row's shape tells its table."""
    values: tuple[object, ...]
    match row:
        case (_, bytes(), bytes(root), bytes(rows), None, *_) if len(root) == merkle.SIZE:
            table, values = "kept", (hashlib.sha256(root).digest()[:_HASH_SIZE], root, rows)
        case (id_, None, bytes(), *_):
            table, values = "queue", (id_, *row[2:])
        case (id_, None, int(flags), None, *_):
            table, values = "marks", (id_, flags)
        case (_, str(), str(), None, *_):
            table, values = "registry", row[1:3]
        case (_, str(), bytes(), None, *_):
            table, values = "flight", row[1:3]
        case (_, str(), bytes(), bytes(), *_):
            table, values = "facts", row[1:4]
        case _:
            return
    sql.execute(f"INSERT OR IGNORE INTO {table} VALUES ({', '.join('?' * len(values))})", values)
