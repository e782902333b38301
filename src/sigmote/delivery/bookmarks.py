"""The files that an outbox took in before it had a memory, as its note lists them.

Where their rows cannot be read from the ledger, nothing else shows that they were sent. The list
is only read.
"""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, islice

from sigmote.blocks import Block
from sigmote.coding import Digest
from sigmote.delivery import note
from sigmote.delivery.inputs import Whole
from sigmote.delivery.memory import Memory
from sigmote.errors import InputError
from sigmote.notes import Note

_DIGEST_DIGITS = 32


@dataclass(frozen=True)
class _Bookmark:
    """docs/reference/formats/outbox.md describes each field."""

    rows: int
    digest: str
    opening: str | None
    skip: int
    start: int
    lost: int
    stop: int | None = None
    text: bool | None = None
    note: str | None = None
    numbers: str | None = None
    ignored: str | None = None

    @property
    def stored(self) -> int:
        return min(self.rows, self.skip + (self.stop or 0) - self.start)


@dataclass(frozen=True)
class Found:
    rows: int = 0
    """So many of the input's first rows were stored."""
    text: bool = False
    note: str | None = None
    """The digest of their file's last note. Version 0.1.0 signed none."""
    changed: bool = False
    """The input begins with the timed row that another did, and goes on otherwise."""

    def has_note(self, whole: Whole, signed: Note) -> bool:
        digest = _short(replace(signed, channels=(), digits="", series=(), sensors=()).encode())
        return self.rows == whole.count and self.note in (None, digest)


def _digests(blocks: Iterable[Block], lengths: set[int], text: bool) -> dict[int, str]:
    """Of the first so many rows, for each of `lengths` that there are."""
    running, found, count = Digest(), {}, 0
    for whole in blocks if lengths else ():
        block, start = whole if text else whole.without_text(), 0
        for length in sorted(n for n in lengths if count < n <= count + len(block)):
            running.update(block.slice(start, length - count))
            found[length], start = running.hex()[:_DIGEST_DIGITS], length - count
        if (count := count + len(block)) >= max(lengths):
            break
        running.update(block.slice(start) if start else block)
    return found


def _short(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:_DIGEST_DIGITS]


def _of_blocks(known: list[_Bookmark], whole: Whole) -> Found:
    (first,) = next(whole.blocks()).slice(0, 1)
    only_text = all(value is None for value in first.values.values())
    opening = None if first.time_ns is None else _digests([Block.of([first])], {1}, only_text)[1]
    ignored = _short(ascii(whole.ignored).encode())[:8] if whole.ignored else None
    likely = [b for b in known if b.opening == opening]
    worded = [b for b in likely if b.text and b.ignored == ignored]
    full = _digests(whole.blocks(), {b.rows for b in worded}, text=True)
    numbers = _digests(whole.blocks(), {b.rows for b in likely if b not in worded}, text=False)
    same = [
        Found(b.stored, b in worded, b.note)
        for b in likely
        if (full.get(b.rows) == b.digest and b in worded)
        or numbers.get(b.rows) == (b.numbers or b.digest)
    ]
    return _furthest(same, bool(opening and likely))


def _as_released(whole: Whole) -> Iterator[tuple[int, bytes]]:
    """The rows that version 0.1.0 could read, as it printed them, each with its line."""
    rows = (row for block in whole.blocks() for row in block)
    with suppress(InputError):
        for line, row in whole.file.as_released().numbered() if whole.file else enumerate(rows, 1):
            values = {n: v for n, v in row.values.items() if v is not None or n not in row.text}
            yield line, f"{row.time_ns} {values!a} {row.attachment.hex()}\n".encode()


def _of_release(known: list[_Bookmark], whole: Whole) -> Found:
    rows = _as_released(whole)
    if (first := next(rows, None)) is None:
        return Found()
    opening = None if first[1].startswith(b"None ") else _short(first[1])
    likely = [b for b in known if b.opening == opening]
    wanted = {n for b in likely for n in (b.rows, b.stored)}
    running, digests, lines = hashlib.sha256(), {}, {}
    for count, (line, row) in enumerate(islice(chain([first], rows), max(wanted, default=0)), 1):
        running.update(row)
        if count in wanted:
            digests[count], lines[count] = running.hexdigest()[:_DIGEST_DIGITS], line
    # That version may have skipped rows that are read now.
    ends = [lines[b.stored] for b in likely if digests.get(b.rows) == b.digest]
    return _furthest([Found(whole.rows_up_to(end)) for end in ends], bool(opening and likely))


def _furthest(same: list[Found], alike: bool) -> Found:
    return max(reversed(same), key=lambda each: each.rows, default=Found(changed=alike))


def find(memory: Memory, whole: Whole) -> Found:
    if (kept := note.read(memory.outbox)).state == "foreign":
        raise note.not_ours(memory.outbox)
    try:
        listed = [_Bookmark(**entry) for entry in kept.files]
    except TypeError:
        raise note.not_ours(memory.outbox) from None
    closed = (replace(b, stop=memory.state.first) if b.stop is None else b for b in listed)
    known = [b for b in closed if b.stored > 0]
    found = []
    if later := [b for b in known if b.text is not None]:
        found.append(_of_blocks(later, whole))
    if released := [b for b in known if b.text is None]:
        found.append(_of_release(released, whole))
    # Without a time or a place in a file, an equal row is just another reading.
    same = [each for each in found if each.rows and (whole.file or whole.period)]
    return _furthest(same, any(each.changed for each in found))
