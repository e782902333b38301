"""Which files an outbox has taken in, so that sending one again adds only what is new.

The list is in the outbox's note.
"""

import hashlib
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from itertools import takewhile

from sigmote.delivery import note
from sigmote.errors import InputError
from sigmote.outbox import Outbox
from sigmote.readings import Readings
from sigmote.rows import Row

MAX_FILES = 256
_DIGEST_DIGITS = 32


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
    if not note.write(outbox, files=[asdict(bookmark) for bookmark in bookmarks[-MAX_FILES:]]):
        raise note.not_ours(outbox)


def _closed(outbox: Outbox, bookmarks: list[Bookmark]) -> list[Bookmark]:
    return [replace(bookmark, stop=bookmark.end(outbox)) for bookmark in bookmarks]


def close(outbox: Outbox) -> None:
    """Call it before adding rows that are of no file, or they would count as the last file's."""
    bookmarks = _load(outbox)
    if bookmarks and bookmarks[-1].stop is None:
        _save(outbox, _closed(outbox, bookmarks))


def _digests(rows: Iterable[Row], lengths: set[int]) -> tuple[int, dict[int, str], str | None]:
    """The row count, the digests of the whole and of each prefix in `lengths`, and `opening`."""
    running, found, count, opening = hashlib.sha256(), {}, 0, None
    for count, row in enumerate(rows, 1):
        running.update(f"{row.time_ns} {row.values!a} {row.attachment.hex()}\n".encode())
        if count in lengths:
            found[count] = running.hexdigest()[:_DIGEST_DIGITS]
        if count == 1 and row.time_ns is not None:
            opening = running.hexdigest()[:_DIGEST_DIGITS]
    found[count] = running.hexdigest()[:_DIGEST_DIGITS]
    return count, found, opening


def opens_with(kept: note.Note, row: Row) -> bool:
    """Whether that note's outbox has taken in a file whose first row is this timed one."""
    _, _, opening = _digests([row], set())
    return opening is not None and any(entry.get("opening") == opening for entry in kept.files)


def begin(outbox: Outbox, rows: Iterable[Row], again: bool) -> Bookmark:
    """Note that the rows from the result's `stored` on are about to be appended."""
    known = _load(outbox)
    count, digests, opening = _digests(rows, {bookmark.rows for bookmark in known})
    if not count:  # It needs no bookmark, which would push out another.
        return Bookmark(0, digests[0], None, 0, outbox.next, outbox.lost, outbox.next)
    same = [b for b in known if digests.get(b.rows) == b.digest]
    # Without a time or a place in a file, an equal row is just another reading.
    if again:
        anonymous = count
    elif isinstance(rows, Readings):
        anonymous = 0
    else:
        anonymous = sum(1 for _ in takewhile(lambda row: row.time_ns is None, rows))
    # Even so, a run that was cut short is resumed and not repeated.
    same = [b for b in same if b.rows > anonymous or (b.rows == count and b.unfinished(outbox))]
    latest = max(reversed(same), key=lambda b: b.stored(outbox), default=None)
    if latest and latest.rows == count and (latest.stop is None or latest.stored(outbox) == count):
        return latest
    like = [b for b in known if opening and b.opening == opening and b.stored(outbox)]
    if like and like[-1] not in same and not again:
        raise InputError(
            "the file starts like one that was sent before, but is shorter or has changed; "
            "`audit.of_file()` shows where, and `again=True` sends all of it as new rows"
        )
    skip = latest.stored(outbox) if latest else 0
    lost = latest.lost if latest else outbox.lost
    bookmark = Bookmark(count, digests[count], opening, skip, outbox.next, lost)
    _save(outbox, [*_closed(outbox, [b for b in known if b not in same]), bookmark])
    return bookmark
