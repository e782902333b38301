"""What the index knows of a batch, or of a run of batches, without decoding it again."""

import struct
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from sigmote import batch, coding, merkle, sealed
from sigmote.blocks import NO_TIME, Block
from sigmote.errors import InputError
from sigmote.keystore import Key
from sigmote.ledgers.base import Committed

NAMES = 1
"""Later batches take their channels' names from it, or from one after it."""
NOTE = 2
"""It begins a sending."""
WORDED = 4
UNTIMED = 8
TIMELESS = 16
"""It may bear on any period."""
GAP = 32
SEQUEL = 64
SEALED = 128
WITHHELD = 256
"""A root, without the rows behind it."""
AMENDS = 512
"""It begins a sending whose rows replace earlier ones."""

Range = tuple[int, int]
"""The least and the greatest."""

NEVER: Range = (2**63 - 1, NO_TIME)
_LAYOUT = struct.Struct(">QQQH8q")
SIZE = _LAYOUT.size


def meet(one: Range, other: Range) -> bool:
    return max(one[0], other[0]) <= min(one[1], other[1])


def hull(ranges: Iterable[Range]) -> Range:
    lows, highs = zip(NEVER, *ranges, strict=True)
    return min(lows), max(highs)


def _point(time_ns: int | None) -> Range:
    return NEVER if time_ns is None or abs(time_ns) >= 2**63 else (time_ns, time_ns)


class Outline(NamedTuple):
    first: int
    end: int
    """Its sequence numbers, as in `range`."""
    unread: int = 0
    """How many rows are sealed, or behind a root alone."""
    flags: int = 0
    times: Range = NEVER
    commits: Range = NEVER
    """Of its rows without a time."""
    sinces: Range = NEVER
    untils: Range = NEVER
    """The ends of the periods that its notes state."""

    def pack(self) -> bytes:
        return _LAYOUT.pack(*self[:4], *self.times, *self.commits, *self.sinces, *self.untils)

    @classmethod
    def unpack(cls, data: bytes, at: int = 0) -> "Outline":
        n = _LAYOUT.unpack_from(data, at)
        return cls(n[0], n[1], n[2], n[3], n[4:6], n[6:8], n[8:10], n[10:12])

    def join(self, later: "Outline") -> "Outline":
        ranges = (
            (min(a[0], b[0]), max(a[1], b[1])) for a, b in zip(self[4:], later[4:], strict=True)
        )
        unread, flags = self.unread + later.unread, self.flags | later.flags
        return Outline(self.first, later.end, unread, flags, *ranges)


def of(committed: Committed, readers: Mapping[str, Key]) -> Outline:
    """`readers` are by their ids."""
    data, held = committed.batch, committed.held
    header = batch.read_header(data)
    bare = Outline(header.first, header.first + header.count)
    closed = bare._replace(unread=header.count)
    with suppress(InputError):
        if header.kind in batch.ROW_KINDS:
            return _of_rows(bare, [data], committed.at.time_ns)
        if header.kind == batch.SEALED:
            if key := readers.get(sealed.recipient_id(data)):
                return _of_rows(bare, [sealed.unseal(key.secret, data)], committed.at.time_ns)
            return closed._replace(flags=TIMELESS | NAMES | NOTE | SEALED)
        if header.kind == merkle.KIND:
            if held and not held.fault:
                return _of_rows(bare, held.batches, committed.at.time_ns)
            return closed._replace(flags=TIMELESS | NAMES | NOTE | WITHHELD)
        if header.kind in (batch.GAP, batch.SEQUEL):
            return bare._replace(flags=TIMELESS | (GAP if header.kind == batch.GAP else SEQUEL))
    return bare._replace(flags=TIMELESS | NAMES)


def _of_rows(bare: Outline, batches: list[bytes], committed_ns: int | None) -> Outline:
    whole = bare._replace(flags=NAMES * any(map(batch.has_names, batches[:1])))
    for block in _blocks(batches):
        import numpy as np  # `send` opens an archive too, and mostly outlines nothing.

        times = np.asarray(block.times)
        timed = times[times != NO_TIME]
        untimed = len(timed) < len(times)
        flags = UNTIMED * untimed | WORDED * any(c.text or c.units for c in block.columns)
        ends = NEVER, NEVER
        if note := block.note:
            ends = _point(note.since_ns), _point(note.until_ns)
            # A live input adds to its note later on, and that holds for its earlier rows too.
            flags |= TIMELESS if note.rows is None and (note.below or note.skipped) else NOTE
            flags |= AMENDS * (note.how == "amend" or note.completes is not None)
        rows = (int(timed.min()), int(timed.max())) if len(timed) else NEVER
        commits = _point(committed_ns if untimed else None)
        whole = whole.join(Outline(*bare[:2], 0, flags, rows, commits, *ends))
    return whole


def _blocks(batches: list[bytes]) -> Iterator[Block]:
    """Without the channels' names, which may be in an earlier batch. Only text needs columns."""
    for each in batches:
        reader = coding.Reader(each)
        yield from reader.blocks([""] * reader.channels * (each[1] == batch.TEXT))
