"""Rows put aside on disk for comparison: a file's, and a device's from the ledger."""

import hashlib
import json
import mmap
import sqlite3
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import count

from sigmote.audit.align import DIGEST_SIZE, Digests
from sigmote.audit.history import Span
from sigmote.errors import SigmoteError
from sigmote.rows import Row

# `position` counts a table's rows from 0. A span covers the positions from `start` to `stop`;
# its `first` and `count` are text, because SQLite's integers have only 63 bits.
_SCHEMA = """
CREATE TABLE file (position INTEGER PRIMARY KEY, digest, time, cells, line);
CREATE TABLE ledger (position INTEGER PRIMARY KEY, digest, time, cells, span);
CREATE TABLE spans (span INTEGER PRIMARY KEY, stream, first, count, start, stop, state, reason,
                    linked);
"""


def columns(row: Row) -> tuple[bytes, int | None, str]:
    """Digest, time and cells: equal exactly when the rows are, digit for digit.

    The order of channels, empty channels and the sign of a zero do not count.
    """
    cells = json.dumps(
        {name: str(v or v.copy_abs()) for name, v in sorted(row.values.items()) if v is not None}
    )
    digest = hashlib.blake2b(f"{row.time_ns}{cells}".encode(), digest_size=DIGEST_SIZE).digest()
    return digest, row.time_ns, cells


class Spool:
    def __init__(self, database: sqlite3.Connection) -> None:
        self.sql = database
        self._position = 0
        self.sql.executescript(_SCHEMA)
        self.sql.row_factory = sqlite3.Row

    def add_file(self, rows: Iterable[tuple[int, Row]]) -> None:
        self.sql.executemany(
            "INSERT INTO file VALUES (?, ?, ?, ?, ?)",
            ((position, *columns(row), line) for position, (line, row) in enumerate(rows)),
        )
        self.sql.execute("CREATE INDEX file_digest ON file (digest)")

    def add_span(self, span: Span) -> None:
        if not span.counts:
            return
        start = self._position
        self._position += len(span.rows)
        place = (span.stream.id.hex(), str(span.first), str(span.count), start, self._position)
        number = self.sql.execute(
            "INSERT INTO spans VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
            (*place, span.state, span.reason, span.linked),
        ).lastrowid
        self.sql.executemany(
            "INSERT INTO ledger VALUES (?, ?, ?, ?, ?)",
            ((at, *columns(row), number) for at, row in zip(count(start), span.rows)),
        )

    def clear_ledger(self) -> None:
        self.sql.executescript("DELETE FROM ledger; DELETE FROM spans;")
        self._position = 0

    def scalar(self, query: str, *parameters: object) -> int:
        return int(self.sql.execute(query, parameters).fetchone()[0] or 0)

    @contextmanager
    def digests(self, table: str) -> Iterator[Digests]:
        with tempfile.TemporaryFile() as file:
            rows = self.sql.execute(f"SELECT digest FROM {table} ORDER BY position")
            file.writelines(row[0] for row in rows)
            file.flush()
            if not file.tell():
                yield Digests(b"")
                return
            with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as mapped:
                yield Digests(mapped)


@contextmanager
def scratch() -> Iterator[sqlite3.Connection]:
    # Without a name, SQLite keeps a database in a temporary file that no exit leaves behind.
    with closing(sqlite3.connect("")) as database:
        database.execute("PRAGMA journal_mode = OFF")
        try:
            yield database
        except sqlite3.OperationalError as error:
            raise SigmoteError(
                f"cannot put the rows aside: {error}; set TMPDIR to a folder with free space"
            ) from None


@contextmanager
def spool() -> Iterator[Spool]:
    with scratch() as database:
        yield Spool(database)
