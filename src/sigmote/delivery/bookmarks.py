"""Which files an outbox has taken in, so that sending one again adds only what is new.

The list is in the outbox's note.
"""

import hashlib
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from itertools import chain, islice

from sigmote.blocks import Block
from sigmote.coding import Digest
from sigmote.delivery import note
from sigmote.delivery.inputs import Whole, without_labels
from sigmote.errors import InputError
from sigmote.notes import Note
from sigmote.outbox import Outbox
from sigmote.rows import Row

MAX_FILES = 256
_DIGEST_DIGITS = 32
_ALWAYS = ("opening", "stop")


@dataclass(frozen=True)
class Bookmark:
    """A file of `rows` rows. Those from `skip` on were given sequence numbers from `start`."""

    rows: int
    digest: str
    opening: str | None
    """The digest of its first row, if that has a time."""
    skip: int
    start: int
    lost: int
    """The outbox's count of lost rows when the first of this file's rows went in."""
    stop: int | None = None
    """Where its sequence numbers end; None while the outbox has taken nothing else since."""
    text: bool | None = None
    """Whether `digest` covers text and units. None in one of version 0.1.0, which is of the rows as
    that version read and printed them."""
    note: str | None = None
    """The digest of the last note that was signed for it."""
    numbers: str | None = None
    ignored: str | None = None
    """If it has text, the digest without it; and a digest of the names of its ignored columns. By
    these a file is still known once a column of text is ignored, or no longer."""

    def end(self, outbox: Outbox) -> int:
        stop = outbox.next if self.stop is None else self.stop
        return min(stop, self.start + self.rows - self.skip)

    def stored(self, outbox: Outbox) -> int:
        return self.skip + self.end(outbox) - self.start

    def unfinished(self, outbox: Outbox) -> bool:
        return self.stop is None and outbox.confirmed.next < self.start + self.rows - self.skip


def _load(outbox: Outbox) -> list[Bookmark]:
    try:
        return [Bookmark(**entry) for entry in note.read(outbox).files]
    except TypeError:
        raise note.not_ours(outbox) from None


def _save(outbox: Outbox, bookmarks: list[Bookmark]) -> None:
    entries = [asdict(bookmark) for bookmark in bookmarks[-MAX_FILES:]]
    files = [{k: v for k, v in each.items() if v is not None or k in _ALWAYS} for each in entries]
    if not note.write(outbox, files=files):
        raise note.not_ours(outbox)


def _closed(outbox: Outbox, bookmarks: list[Bookmark]) -> list[Bookmark]:
    return [replace(bookmark, stop=bookmark.end(outbox)) for bookmark in bookmarks]


def close(outbox: Outbox) -> None:
    """Call it before adding rows that are of no file, or they would count as the last file's."""
    bookmarks = _load(outbox)
    if bookmarks and bookmarks[-1].stop is None:
        _save(outbox, _closed(outbox, bookmarks))


def _digests(blocks: Iterable[Block], lengths: set[int], text: bool) -> dict[int, str]:
    """Of the first so many rows, for each of `lengths` that there are."""
    running, found, count = Digest(), {}, 0
    for whole in blocks:
        block, start = whole if text else whole.without_text(), 0
        for length in sorted(n for n in lengths if count < n <= count + len(block)):
            running.update(block.slice(start, length - count))
            found[length], start = running.hex()[:_DIGEST_DIGITS], length - count
        if (count := count + len(block)) >= max(lengths):
            break
        running.update(block.slice(start) if start else block)
    return found


def _opening(row: Row | None) -> str | None:
    if row is None or row.time_ns is None:
        return None
    only_text = all(value is None for value in row.values.values())
    return _digests([Block.of([row])], {1}, only_text)[1]


def _printed(row: Row) -> bytes:
    return f"{row.time_ns} {row.values!a} {row.attachment.hex()}\n".encode()


def _short(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:_DIGEST_DIGITS]


def opens_with(kept: note.Note, row: Row) -> bool:
    """Whether that note's outbox has taken in a file whose first row is this timed one."""
    openings = _opening(row), _short(_printed(row)), _short(_printed(without_labels(row)))
    return row.time_ns is not None and any(each.get("opening") in openings for each in kept.files)


def _matching(known: list[Bookmark], whole: Whole, text: bool) -> tuple[Bookmark, list[Bookmark]]:
    """A bookmark for the input, as yet without a place, and those of this version that it begins
    with."""
    opening, count = _opening(whole.first), whole.count
    names = whole.note.ignored if whole.note else ()
    ignored = _short(ascii(names).encode())[:8] if names else None
    likely = [b for b in known if b.text is not None and b.opening == opening]
    lengths = {count, *(b.rows for b in likely)}
    numbers = _digests(whole.blocks(), lengths, text=False)
    full = _digests(whole.blocks(), lengths, text=True) if whole.has_words() else numbers

    def begins_with(b: Bookmark) -> bool:
        if b.text and b.ignored == ignored:
            return full.get(b.rows) == b.digest
        return numbers.get(b.rows) == (b.numbers or b.digest)

    digest = (full if text else numbers)[count]
    plain = None if digest == numbers[count] else numbers[count]
    fresh = Bookmark(count, digest, opening, 0, 0, 0, text=text, numbers=plain, ignored=ignored)
    return fresh, list(filter(begins_with, likely))


def _matching_released(
    outbox: Outbox, old: list[Bookmark], whole: Whole
) -> tuple[str | None, dict[Bookmark, Bookmark]]:
    """The input's opening in version 0.1.0, and each bookmark of that version that it begins with,
    beside the same in today's rows: that version may have skipped rows that are read now."""
    rows = whole.as_released()
    if (first := next(rows, None)) is None:
        return None, {}
    opening = None if first[1].time_ns is None else _short(_printed(first[1]))
    likely = [b for b in old if b.opening == opening]
    wanted = {n for b in likely for n in (b.rows, b.stored(outbox))}
    running, digests, lines = hashlib.sha256(), {}, {0: -1}
    for count, (line, row) in enumerate(islice(chain([first], rows), max(wanted, default=0)), 1):
        running.update(_printed(row))
        if count in wanted:
            digests[count], lines[count] = running.hexdigest()[:_DIGEST_DIGITS], line
    today = {}
    for b in likely:
        if digests.get(b.rows) == b.digest:
            more = whole.rows_up_to(lines[b.stored(outbox)]) - b.stored(outbox)
            today[b] = replace(b, rows=b.rows + more, skip=b.skip + more)
    return opening, today


def begin(outbox: Outbox, whole: Whole, text: bool, again: bool) -> Bookmark:
    """Note that the rows from the result's `stored` on are about to be appended."""
    known, count = _load(outbox), whole.count
    if not count:  # It needs no bookmark, which would push out another.
        return Bookmark(0, "", None, 0, outbox.next, outbox.lost, outbox.next)
    fresh, found = _matching(known, whole, text)
    same, openings = {b: b for b in found}, [fresh.opening]
    if not same and (old := [b for b in known if b.text is None]):
        old_opening, same = _matching_released(outbox, old, whole)
        openings.append(old_opening)
    # Without a time or a place in a file, an equal row is just another reading.
    anonymous = count if again else 0 if whole.file else whole.timeless()
    # Even so, a run that was cut short is resumed and not repeated.
    same = {
        kept: b
        for kept, b in same.items()
        if b.rows > anonymous or (b.rows == count and b.unfinished(outbox))
    }
    latest = max(reversed(same.values()), key=lambda b: b.stored(outbox), default=None)
    if latest and latest.rows == count:
        resumed = latest.stop is None and (latest.text, latest.ignored) == (text, fresh.ignored)
        if resumed or latest.stored(outbox) == count:
            return latest
    like = [b for b in known if b.opening and b.opening in openings and b.stored(outbox)]
    if like and like[-1] not in same and not again:
        raise InputError(
            "the file starts like one that was sent before, but is shorter or has changed; "
            "`audit.of_file()` shows where, and `again=True` sends all of it as new rows"
        )
    skip = latest.stored(outbox) if latest else 0
    lost = latest.lost if latest else outbox.lost
    bookmark = replace(fresh, skip=skip, start=outbox.next, lost=lost)
    _save(outbox, [*_closed(outbox, [b for b in known if b not in same]), bookmark])
    return bookmark


def lacks(bookmark: Bookmark, signed: Note) -> bool:
    """Whether the file says something new around its rows, such as a footer or a bad row."""
    return bookmark.text == signed.text and bookmark.note != _short(signed.encode())


def record(outbox: Outbox, bookmark: Bookmark, signed: Note) -> None:
    """Call it once the note is stored."""
    noted = replace(bookmark, note=_short(signed.encode()))
    _save(outbox, [noted if each == bookmark else each for each in _load(outbox)])
