"""A device's streams, with each sequel joined to its family.

See docs/reference/formats/batch.md.
"""

import hashlib
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain, groupby

from sigmote.audit import spool
from sigmote.audit.history import Span
from sigmote.batch import Head, Sequel
from sigmote.ledgers.base import Stream
from sigmote.rows import Row

Walk = Callable[[Stream], Iterator[Span]]

_UNDONE = "the device had freed them, but no stream has them: the ledger undid their block"
# `rank` orders the streams by their first batches. `original` is the same for a row and its
# repeats, and `spent` says which of those have accounted for a repeat in which stream.
# A number is 9 big-endian bytes, because SQLite's integers have only 63 bits.
_SCHEMA = """
CREATE TABLE seen (digest, number, rank, original, PRIMARY KEY (digest, number, rank))
    WITHOUT ROWID;
CREATE TABLE spent (original, rank, PRIMARY KEY (original, rank)) WITHOUT ROWID;
"""
_UNSPENT = """
SELECT original FROM seen WHERE digest = :digest AND {}
AND NOT EXISTS (SELECT * FROM spent WHERE spent.original = seen.original AND spent.rank = :rank)
LIMIT 1
"""
_SAME_NUMBER = _UNSPENT.format("number = :number")
_ANY_NUMBER = _UNSPENT.format("(number >= :origin OR rank > :rank)")


def spans(streams: Sequence[Stream], walk: Walk) -> Iterator[Span]:
    """Of all `streams`, which are one device's and oldest first.

    Nothing is remembered or read twice until a sequel turns up, as most devices have none.
    """
    ahead = {stream.id: stream for stream in streams}
    ranks = {name: rank for rank, name in enumerate(ahead)}
    marker = cache(lambda stream: next((span.sequel for span in walk(stream)), None))
    for stream in streams:
        if not ahead.pop(stream.id, None):
            continue
        rest = walk(stream)
        opening = next(rest, None)
        if not (opening and opening.sequel):
            yield from chain([opening] if opening else [], rest)
            continue
        name = opening.sequel.stream
        first = streams[ranks[name]] if name in ranks else Stream(stream.device, name, Head())
        if ahead.pop(name, None):
            yield from walk(first)  # Its first batch landed late.
        sequels = [(stream, opening.sequel)]
        for other in list(ahead.values()):
            if (sequel := marker(other)) and sequel.stream == name:
                sequels.append((ahead.pop(other.id), sequel))
        yield from _sequels(first, sequels, walk)


def _sequels(first: Stream, sequels: list[tuple[Stream, Sequel]], walk: Walk) -> Iterator[Span]:
    """By their origins, so that rows come in the order in which they were taken."""
    ranked = sorted(enumerate(sequels, 1), key=lambda each: each[1][1].origin)
    covered, lowest = first.head.next, min(sequel.origin for _, sequel in sequels)
    with spool.scratch() as database:
        seen = _Seen(database)
        for span in walk(first) if covered > lowest else ():
            if span.state == "verified" and span.first + span.count > lowest:
                for number, row in enumerate(span.rows, span.first):
                    seen.add(row, number, 0, None)
        for rank, (stream, sequel) in ranked:
            if sequel.origin > covered:
                yield Span(first, covered, sequel.origin - covered, "undone", _UNDONE)
            covered = max(covered, sequel.origin + stream.head.next - 1)
            for span in walk(stream):
                if span.state != "verified":
                    yield span
                    continue
                numbered = enumerate(span.rows, sequel.origin + span.first - 1)
                yield from _split(span, [seen.add(r, n, rank, sequel.origin) for n, r in numbered])


def _split(span: Span, repeats: list[bool]) -> Iterator[Span]:
    start = 0
    for repeat, run in groupby(repeats):
        count = len(list(run))
        part = replace(span, first=span.first + start, count=count, starts_batch=start == 0)
        rows = span.rows[start : start + count]
        yield replace(part, state="repeat", rows=[]) if repeat else replace(part, rows=rows)
        start += count


class _Seen:
    """The proven rows of one family, on disk."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._sql, self._count = database, 0
        database.executescript(_SCHEMA)

    def add(self, row: Row, number: int, rank: int, origin: int | None) -> bool:
        """Whether the row is a repeat. The family's first stream has no `origin`, and none."""
        digest = hashlib.blake2b(spool.columns(row)[0] + row.attachment, digest_size=16).digest()
        place = {"digest": digest, "number": number.to_bytes(9), "rank": rank}
        found = None
        if origin is not None:
            found = self._sql.execute(_SAME_NUMBER, place).fetchone()
            if not found and row.time_ns is not None:
                near = place | {"origin": origin.to_bytes(9)}
                found = self._sql.execute(_ANY_NUMBER, near).fetchone()
        self._count += 1
        original = found[0] if found else self._count
        self._sql.execute("INSERT INTO seen VALUES (?, ?, ?, ?)", (*place.values(), original))
        self._sql.execute("INSERT INTO spent VALUES (?, ?)", (original, rank))
        return found is not None
