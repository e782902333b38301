"""Reads the rows of a damaged SQLite file, without trusting its header, schema or trees."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import takewhile
from pathlib import Path
from typing import Any, BinaryIO

PAGE_SIZE = 4096
FAILURES = (sqlite3.Error, UnicodeDecodeError, MemoryError)
"""Damage can garble SQLite's own message, or ask for a vast buffer."""

_LEAF, _OTHER_KINDS = 0x0D, (0x02, 0x05, 0x0A)
_AT_CELLS, _AT_POINTERS, _AT_PAGE_COUNT = slice(3, 5), 8, slice(28, 32)
_MAX_CELLS = PAGE_SIZE // 6


def rows(copy: Path) -> Iterator[tuple[Any, ...]]:
    """Of every table: the rowid and seven columns, padded with None. It spoils `copy`, which
    needs a folder of its own.

    The file gets the first page of a database with one table. Each leaf in turn is then put where
    that table starts, for SQLite to read.
    """
    model = copy.with_name("model")
    with closing(sqlite3.connect(model)) as sql:
        sql.executescript(f"PRAGMA page_size = {PAGE_SIZE}; CREATE TABLE leaf (a,b,c,d,e,f,g)")
        sql.execute("PRAGMA journal_mode = WAL")
    first_page = bytearray(model.read_bytes()[:PAGE_SIZE])
    with copy.open("r+b", buffering=0) as file:
        _graft(file, first_page)
    with closing(sqlite3.connect(copy)) as sql, suppress(*FAILURES):
        sql.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    with copy.open("r+b", buffering=0) as file:
        for number in range(1, _graft(file, first_page)):
            file.seek(number * PAGE_SIZE)
            page = file.read(PAGE_SIZE)
            if page[0] not in _OTHER_KINDS and (page[0] ^ _LEAF).bit_count() <= 1:
                for count in _cell_counts(page):
                    file.seek(PAGE_SIZE)
                    file.write(bytes([_LEAF]) + page[1:3] + count.to_bytes(2) + page[5:])
                    yield from _leaf_rows(copy, count)


def _cell_counts(page: bytes) -> set[int]:
    """As the leaf states it and, if one flipped bit would explain that, as its pointers show."""
    stated, pointers = int.from_bytes(page[_AT_CELLS]), range(_AT_POINTERS, PAGE_SIZE, 2)
    shown = len(
        list(takewhile(lambda at: at < int.from_bytes(page[at : at + 2]) < PAGE_SIZE, pointers))
    )
    return {min(stated, _MAX_CELLS), shown if (shown ^ stated).bit_count() == 1 else 0}


def _graft(file: BinaryIO, first_page: bytearray) -> int:
    pages = file.seek(0, 2) // PAGE_SIZE
    first_page[_AT_PAGE_COUNT] = pages.to_bytes(4)
    file.seek(0)
    file.write(first_page)
    return pages


def _leaf_rows(path: Path, count: int) -> Iterator[tuple[Any, ...]]:
    with closing(sqlite3.connect(f"{path.absolute().as_uri()}?immutable=1", uri=True)) as sql:
        for index in range(count):  # One at a time, so that a damaged row hides no other.
            with suppress(*FAILURES):
                yield from sql.execute("SELECT rowid, * FROM leaf LIMIT 1 OFFSET ?", (index,))
