"""An open archive, as of one block."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from typing import TypeVar

from sigmote import batch
from sigmote.archive import outline, search, shelves
from sigmote.archive.keeper import Keeper
from sigmote.archive.manifest import Manifest, Page, Shelf
from sigmote.archive.outline import Outline
from sigmote.archive.period import Period
from sigmote.archive.sealed import Opener
from sigmote.archive.shelves import Entry
from sigmote.archive.store import Damage
from sigmote.archive.views import View
from sigmote.errors import SigmoteError
from sigmote.keystore import Key
from sigmote.ledgers.base import (
    Basis,
    Block,
    Committed,
    DeviceKey,
    Moment,
    Readable,
    Settings,
    Skipped,
    Stream,
    Transaction,
)
from sigmote.ledgers.reader import Place, undone

T = TypeVar("T")

_PAGES_AT_HAND = 16


@dataclass(frozen=True)
class Extent:
    """Of a device's rows. One without a time counts at the time of its commit."""

    first_ns: int | None
    last_ns: int | None
    committed_ns: int | None
    """When its newest batch was committed."""
    unread: int
    """How many rows are not in these times, being sealed or behind a root alone."""


class Archive:
    """Made by `opened` and `offline`. Like each of its views, it is `Readable`."""

    def __init__(self, keeper: Keeper, settings: Settings, state: Manifest, basis: Basis) -> None:
        self.settings, self.curve, self.deployment = settings, state.curve, state.deployment
        self.path, self.ledger = keeper.store.path, keeper.ledger
        self._keeper = keeper
        self._entries = lru_cache(_PAGES_AT_HAND)(partial(self._sound, shelves.entries))
        self._show(state, basis)

    def _show(self, state: Manifest, basis: Basis) -> None:
        self._state, self.basis, self.final = state, basis, state.final
        self._streams: dict[bytes, list[Stream]] = {}
        for stream in state.snapshot.streams:
            self._streams.setdefault(stream.device, []).append(stream)
        self._carriers = dict(state.changes)
        self._checked: set[bytes] = set()

    def is_stale(self) -> bool:
        """Whether the ledger has gone on from `basis.block`, or undone it."""
        block, ledger = self.basis.block, self.ledger
        return bool(
            ledger and (ledger.block(block.number + 1) or ledger.block(block.number) != block)
        )

    def update(self) -> None:
        """Go on to the ledger's newest block."""
        self._show(*self._keeper.update())

    def _sound(self, read: Callable[..., T], *arguments: object) -> T:
        """What is damaged is fetched again, and the reading goes on."""
        keeper = self._keeper
        try:
            return read(keeper.store, *arguments)
        except Damage as damage:
            if not keeper.ledger:
                raise keeper.damaged(damage) from None
            keeper.update(damage)
            if keeper.ledger.block(self.basis.block.number) != self.basis.block:
                raise undone(self.basis.block) from None
        try:
            return read(keeper.store, *arguments)
        except Damage as damage:
            raise SigmoteError(
                f"the archive {self.path} changed meanwhile: {damage}", "run the command again"
            ) from None

    def keys(self) -> list[DeviceKey]:
        return list(self._state.snapshot.keys)

    def streams(self, device: bytes | None = None) -> list[Stream]:
        whole = self._state.snapshot.streams
        return list(whole if device is None else self._streams.get(device, ()))

    def _shelf(self, stream: Stream) -> Shelf:
        shelf = self._state.shelves.get(stream.place, Shelf())
        if shelf.head.next < stream.head.next:
            raise SigmoteError(
                f"the archive {self.path} has {shelf.head.next:,} of the {stream.head.next:,} rows "
                f"of stream {stream.id.hex()[:8]}, since only other devices were read lately",
                "choose those with `device=`, or run the command once without `offline=`",
            )
        return shelf

    def _committed(self, place: Place, entry: Entry) -> Committed:
        self._carriers[entry.at.block, entry.at.index] = entry.carrier
        return self._sound(shelves.committed, place, entry)

    def history(self, stream: Stream) -> Iterator[Committed]:
        """All of it. Damage to its transactions is found too, though they are not needed."""
        for page in list(self._shelf(stream).pages):
            for entry in self._entries(stream.place, page):
                if entry.outline.first >= stream.head.next:
                    return
                if entry.carrier not in self._checked:
                    self._sound(shelves.transaction, entry.at, entry.carrier)
                    self._checked.add(entry.carrier)
                yield self._committed(stream.place, entry)

    def _some(self, stream: Stream, chosen: set[int]) -> Iterator[Committed | Skipped]:
        reached, firsts = 0, sorted(first for first in chosen if first < stream.head.next)
        for page in list(self._shelf(stream).pages):
            if bisect_left(firsts, page.outline.first) == bisect_left(firsts, page.outline.end):
                continue
            for entry in self._entries(stream.place, page):
                if entry.outline.first in chosen and entry.outline.first < stream.head.next:
                    found = self._committed(stream.place, entry)
                    if entry.outline.first > reached:
                        yield Skipped(self._head_at(stream, entry.outline.first))
                    yield found
                    reached = entry.outline.end
        if reached < stream.head.next:
            yield Skipped(self._head_at(stream, stream.head.next))

    def _head_at(self, stream: Stream, end: int) -> batch.Head:
        """By the index, so that the next batch must still be seen to continue it."""
        page = next(each for each in self._shelf(stream).pages if each.outline.end >= end)
        heads = (each.head for each in self._entries(stream.place, page))
        return next(head for head in heads if head.next >= end)

    def _index(self, stream: Stream, opener: Opener | None) -> search.Index:
        shelf, place = self._shelf(stream), stream.place
        pages = [page for page in shelf.pages if page.outline.first < stream.head.next]

        @cache
        def opened(page: Page) -> bytes | None:
            if not (opener and page.outline.flags & outline.SEALED):
                return None
            return self._sound(opener.recall, place, page) or opener.learn(
                self._keeper.store,
                *(place, page, self._entries(place, page), partial(self._committed, place)),
            )

        def batches(number: int) -> list[Outline]:
            if packed := opened(pages[number]):
                places = range(outline.SIZE, len(packed), outline.SIZE)
                return [Outline.unpack(packed, at) for at in places]
            return [entry.outline for entry in self._entries(place, pages[number])]

        others = (self._shelf(each).pages[:1] for each in self.streams(stream.device))
        related = any(page.outline.flags & outline.SEQUEL for some in others for page in some)
        outlines = [Outline.unpack(p) if (p := opened(each)) else each.outline for each in pages]
        return search.Index(outlines, batches, shelf.sound, related)

    def _opener(self, readers: Sequence[Key]) -> Opener | None:
        return Opener(readers, self._keeper.secret) if readers else None

    def during(self, period: Period, readers: Sequence[Key] = ()) -> Readable:
        """The batches that bear on a period, whenever they were committed, and those with the
        nearest rows on its two sides. `readers` open sealed batches, so that most can be left out.
        """
        opener = self._opener(readers)

        def history(stream: Stream) -> Iterator[Committed | Skipped]:
            index = self._index(stream, opener)
            return self._some(stream, index.select(search.during(index, period)))

        return View(self, history) if period else self

    def between(self, numbers: Mapping[bytes, range], readers: Sequence[Key] = ()) -> Readable:
        """The batches with these sequence numbers, which are given by the streams' ids."""
        opener = self._opener(readers)

        def test_of(stream: Stream) -> search.Test:
            return search.overlapping(numbers.get(stream.id, range(0)))

        def history(stream: Stream) -> Iterator[Committed | Skipped]:
            index, own = self._index(stream, opener), test_of(stream)
            family = self.streams(stream.device) if index.related else []
            alike = search.alike(
                [o for s in family for o in self._index(s, opener).where(test_of(s))]
            )
            return self._some(stream, index.select(lambda each: own(each) or alike(each)))

        return View(self, history)

    def extent(self, device: bytes, readers: Sequence[Key] = ()) -> Extent:
        streams, opener = self.streams(device), self._opener(readers)
        pages = [page for stream in streams for page in self._index(stream, opener).pages]
        times = outline.hull(each for page in pages for each in (page.times, page.commits))
        newest = filter(None, (self._shelf(stream).last for stream in streams))
        last = max(newest, key=lambda at: at.order, default=None)
        first_ns, last_ns = (None, None) if times == outline.NEVER else times
        unread = sum(page.unread for page in pages)
        return Extent(first_ns, last_ns, last.time_ns if last else None, unread)

    def amended(self, device: bytes, readers: Sequence[Key] = ()) -> outline.Range:
        """The times within which some of a device's rows may replace others."""
        indices = (self._index(stream, self._opener(readers)) for stream in self.streams(device))
        found = (o for each in indices for o in each.where(lambda o: o.flags & outline.AMENDS > 0))
        ever = Period().first_ns, Period().last_ns  # What has no time may replace a row of any.
        return outline.hull(
            times
            for o in found
            for times in ([ever] if o.flags & outline.UNTIMED else (o.times, o.sinces, o.untils))
        )

    def has(self, stream: Stream, head: batch.Head) -> bool:
        """Whether the stream once stood at `head`."""
        return not head.next or (
            head.next <= stream.head.next and self._head_at(stream, head.next) == head
        )

    def transaction(self, at: Moment) -> Transaction:
        """Of a key's `added` or `retired`, or of a batch that was read from this archive."""
        if (digest := self._carriers.get((at.block, at.index))) is None:
            raise SigmoteError(
                f"the archive {self.path} lacks transaction {at.index} of block {at.block:,}",
                "run the command once without `offline=`",
            )
        return self._sound(shelves.transaction, at, digest)

    def evidence(self, block: int, kind: str) -> bytes | None:
        """What `keep_evidence` was given. It is the caller's to check."""
        return self._sound(shelves.evidence, block, kind)

    def blocks_without(self, kind: str) -> list[Block]:
        """Those that have transactions here, and no evidence whose kind starts so."""
        found = self._sound(shelves.blocks_without, kind)
        return [each for each in found if each.number <= self.basis.block.number]

    def keep_evidence(self, block: int, kind: str, data: bytes) -> None:
        """Of a block up to `basis.block`. It is dropped if that block is undone."""
        self._keeper.store.remember(*shelves.evidence_row(block, kind, data))
