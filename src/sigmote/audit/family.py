"""A device's streams, with each sequel joined to its family.

See docs/reference/formats/batch.md.
"""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import cache
from itertools import chain, pairwise

import numpy as np

from sigmote.audit import sendings
from sigmote.audit.history import Span, part_of
from sigmote.audit.loops import Array, Digester
from sigmote.audit.scratch import no_room
from sigmote.batch import Head, Sequel
from sigmote.blocks import NO_TIME, Block
from sigmote.ledgers.base import Stream

Walk = Callable[[Stream], Iterator[Span]]

_UNDONE = "the device had freed them, but no stream has them: the ledger undid their block"
# `rank` orders the streams by their first batches. `original` is the same for a row and its
# repeats, and `spent` says which of those have accounted for a repeat in which stream.
# `digest` leaves text and units out. `whole` has them, or is NULL if the sender left them out.
# A number is 9 big-endian bytes, because SQLite's integers have only 63 bits.
_SCHEMA = """
CREATE TABLE seen (digest, number, rank, whole, original, PRIMARY KEY (digest, number, rank))
    WITHOUT ROWID;
CREATE TABLE spent (original, rank, PRIMARY KEY (original, rank)) WITHOUT ROWID;
"""
_UNSPENT = """
SELECT original FROM seen WHERE digest = :digest AND {} AND coalesce(whole = :whole, TRUE)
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
    with _seen() as seen:
        for span in sendings.follow(walk(first)) if covered > lowest else ():
            if span.state == "verified" and span.block and span.first + span.count > lowest:
                seen.add(span.block, span.with_text, span.first, 0, None, keep=True)
        for place, (rank, (stream, sequel)) in enumerate(ranked, 1):
            if sequel.origin > covered:
                yield Span(first, covered, sequel.origin - covered, "undone", _UNDONE)
            covered = max(covered, sequel.origin + stream.head.next - 1)
            seen.next_stream()
            # A row is kept only if a sequel yet to come may repeat it.
            needed = min((s.origin * (r > rank) for r, (_, s) in ranked[place:]), default=None)
            for span in sendings.follow(walk(stream)):
                if span.state != "verified" or not span.block:
                    yield span
                    continue
                number = sequel.origin + span.first - 1
                keep = needed is not None and number + span.count > needed
                repeats = seen.add(span.block, span.with_text, number, rank, sequel.origin, keep)
                yield from _split(span, span.block, repeats)


def _split(span: Span, block: Block, repeats: Array) -> Iterator[Span]:
    edges = (np.flatnonzero(repeats[1:] != repeats[:-1]) + 1).tolist()
    for start, stop in pairwise([0, *edges, len(block)]):
        part = part_of(span, start, stop, opens=not start)
        yield replace(part, state="repeat", block=None) if repeats[start] else part


class _Seen:
    """The proven rows of one family, on disk."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._sql, self._count = database, 0
        # The last number and the latest time among those kept, and as they were before this stream.
        self._limits = self._earlier = -1, NO_TIME
        database.executescript(_SCHEMA)

    def next_stream(self) -> None:
        self._earlier = self._limits

    def add(
        self, block: Block, with_text: bool, first: int, rank: int, origin: int | None, keep: bool
    ) -> Array:
        """Whether each row is a repeat. The family's first stream has no `origin`, and none."""
        times, repeats = np.asarray(block.times), np.zeros(len(block), bool)
        last, latest = self._earlier
        doubtful = (times <= latest) & (times != NO_TIME)
        doubtful[: max(last + 1 - first, 0)] = True
        if not (keep or doubtful.any()):
            return repeats
        digester = Digester(block).add_values().add_attachments()
        digests, wholes = digester.keys().view(np.int64), digester.add_text().keys().view(np.int64)
        for at in range(len(block)) if keep else np.flatnonzero(doubtful).tolist():
            number = (first + at).to_bytes(9)
            place: dict[str, object] = {"digest": int(digests[at]), "number": number, "rank": rank}
            place["whole"] = int(wholes[at]) if with_text else None
            found = None
            if origin is not None and doubtful[at]:
                found = self._sql.execute(_SAME_NUMBER, place).fetchone()
                if not found and times[at] != NO_TIME:
                    near = place | {"origin": origin.to_bytes(9)}
                    found = self._sql.execute(_ANY_NUMBER, near).fetchone()
            self._count += 1
            original, repeats[at] = found[0] if found else self._count, bool(found)
            self._sql.execute(
                "INSERT INTO seen VALUES (?, ?, ?, ?, ?)", (*place.values(), original)
            )
            self._sql.execute("INSERT INTO spent VALUES (?, ?)", (original, rank))
        last, latest = self._limits
        self._limits = max(last, first + len(block) - 1), max(latest, int(times.max()))
        return repeats


@contextmanager
def _seen() -> Iterator[_Seen]:
    # Without a name, SQLite keeps a database in a temporary file that no exit leaves behind.
    with closing(sqlite3.connect("")) as database:
        database.execute("PRAGMA journal_mode = OFF")
        try:
            yield _Seen(database)
        except sqlite3.OperationalError as error:
            raise no_room(error) from None
