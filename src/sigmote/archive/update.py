"""Brings an archive up to the ledger's newest block. It is saved now and then on the way."""

import time
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext, suppress
from dataclasses import dataclass, replace

from sigmote import batch
from sigmote.archive import footing, manifest, outline, shelves
from sigmote.archive.manifest import Manifest, Shelf
from sigmote.archive.shelves import Entry
from sigmote.archive.store import Damage, Store, Unusable
from sigmote.archive.views import Slice
from sigmote.errors import SigmoteError
from sigmote.ledgers.base import Basis, Block, DeviceKey, Held, Readable, Stream
from sigmote.ledgers.reader import Incomplete, Passing, Place, Reader, Snapshot, undone
from sigmote.ledgers.roots import is_root
from sigmote.transport.web import Unreachable

Choose = Callable[[Readable], Iterable[bytes]]
"""Given the registry's keys and streams, it names the devices that are wanted."""
Keys = Mapping[bytes, DeviceKey]
Progress = Callable[[str, int | None], AbstractContextManager[Callable[[int], None]]]

SAVE_EVERY_S = 2.0
_TAIL = 256


def silent(label: str, total: int | None) -> AbstractContextManager[Callable[[int], None]]:
    return nullcontext(lambda done: None)


def is_sound(
    place: Place, head: batch.Head, entry: Entry, header: batch.Header, keys: Keys
) -> bool:
    """Whether a batch continues `head`, under a key that its device had then."""
    key = keys.get(entry.signer or b"")
    signed = key is not None and key.device == place[0] and key.in_force(entry.at)
    return signed and (header.stream, header.previous) == (place[1], head)


@dataclass
class Update:
    ledger: Reader
    store: Store
    state: Manifest
    secret: bytes
    name: str
    choose: Choose | None
    progress: Progress
    spare: Store | None = None
    """A file that this one replaces. It may have rows that no relay has any more."""

    def run(self, pin: ExitStack) -> Basis:
        """Leaves the ledger pinned, until `pin` is closed."""
        state, ledger = self.state, self.ledger
        base = footing.find(ledger, state, self.name)
        old, before = state.block, state.snapshot
        start = base.block if base.block and old and base.block.number < old.number else old
        start = start if base.block else None
        interrupted = any(shelf.sound < shelf.head.next for shelf in state.shelves.values())
        known = (before.as_of(start.number), start) if start else None
        with self.progress("Reading the registry", None):
            basis = self._pinned(pin, known, gather=not (self.choose or interrupted))
            snapshot = replace(ledger.snapshot(), complete=basis.complete)
        if base.block and basis.block.number < base.block.number:
            raise footing.behind(base.block, self.name)
        if base.block and ledger.block(base.block.number) != base.block:
            raise undone(base.block)
        if old and base.shorter and start != old and before.differs(snapshot):
            raise footing.behind(old, self.name)
        if base.undone:
            self._rewind(base.block, start)
        if (final := ledger.final(basis.block)) and final.number > _number(state.final):
            state.final = final
        self._seen = {block.number: block for block in [*state.tail, basis.block]}
        self._saved_at = time.monotonic()
        is_same = (basis.block, basis.complete, snapshot.differs(before)) == (
            old,
            before.complete,
            None,
        )
        self._changed = base.undone or interrupted or not (is_same and state.settled)
        shown = Slice(ledger.settings, ledger.curve, snapshot.keys, snapshot.streams, {})
        devices = set(self.choose(shown) if self.choose else (k.device for k in snapshot.keys))
        streams = [stream for stream in snapshot.streams if stream.device in devices]
        self._fill_roots(streams)
        self._fetch(streams, snapshot)
        self._fetch_changes(snapshot, devices)
        if self._changed:
            self._settle(basis.block, snapshot)
        return replace(basis, vouched=state.vouched)

    def _pinned(self, pin: ExitStack, known: tuple[Snapshot, Block] | None, gather: bool) -> Basis:
        """Keys and streams that may lack some are read again, or one node's omission would last."""
        if known and not known[0].complete:
            with suppress(Incomplete):
                self.ledger.resume(None)
                return pin.enter_context(self.ledger.pinned())
        self.ledger.resume(known, gather)
        return pin.enter_context(self.ledger.pinned())

    def _rewind(self, block: Block | None, start: Block | None) -> None:
        state, last = self.state, _number(block)
        for place, shelf in state.shelves.items():
            if shelf.last and shelf.last.block > last:
                shelves.cut(self.store, place, shelf, self._end_at(place, shelf, last))
            shelf.start = min(shelf.start, last + 1)
        for table in ("transactions", "evidence"):
            self.store.write(f"DELETE FROM {table} WHERE block > ?", last)
        state.changes = {at: digest for at, digest in state.changes.items() if at[0] <= last}
        state.tail = [each for each in state.tail if each.number <= last]
        if start != state.block:
            state.block, state.settled = start, False
            state.snapshot = state.snapshot.as_of(_number(start))

    def _end_at(self, place: Place, shelf: Shelf, block: int) -> int:
        for page in reversed(shelf.pages):
            for entry in reversed(shelves.entries(self.store, place, page)):
                if entry.at.block <= block:
                    return entry.outline.end
        return 0

    def _held(self, place: Place, root_batch: bytes) -> Held | None:
        spare = self.spare and shelves.spare_rows(self.spare, place, root_batch)
        return spare or self.ledger.relays.held(root_batch)

    def _fill_roots(self, streams: Sequence[Stream]) -> None:
        """A relay may have now what none had before."""
        for stream in streams if self.ledger.settings.relay else ():
            shelf, place = self.state.shelves.get(stream.place, Shelf()), stream.place
            for at, page in enumerate(shelf.pages):
                if page.outline.flags & outline.WITHHELD:
                    filled = Shelf()
                    for entry in shelves.entries(self.store, place, page):
                        shelves.extend(filled, self._filled(place, entry))
                    (shelf.pages[at],) = filled.pages

    def _filled(self, place: Place, entry: Entry) -> Entry:
        if entry.outline.flags & outline.WITHHELD:
            found = shelves.committed(self.store, place, entry)
            if (held := self._held(place, found.batch)) != found.held:
                found, self._changed = replace(found, held=held), True
                carrier = shelves.transaction(self.store, entry.at, entry.carrier)
                entry = Entry.of(found, entry.carrier)
                shelves.put(self.store, place, entry, found, carrier)
        return entry

    def _fetch(self, streams: Sequence[Stream], snapshot: Snapshot) -> None:
        wanted = {}
        for stream in streams:
            shelf = self.state.shelves.setdefault(stream.place, Shelf())
            if shelf.doubted or shelf.head.next > stream.head.next:
                self._check_head(stream, shelf)
                if shelf.head.next > stream.head.next or self._is_told_otherwise(stream, shelf):
                    shelves.cut(self.store, stream.place, shelf, shelf.sound)
            start = max(stream.start, shelf.start, shelf.last.block if shelf.last else 0)
            wanted[replace(stream, start=start)] = shelf.head.next
        keys = {key.public_key: key for key in snapshot.keys}
        total = sum(stream.head.next - first for stream, first in wanted.items())
        with self.progress("Fetching new rows", total) if total else silent("", 0) as advance:
            done, last, digest = 0, None, b""
            for place, found, carrier in self.ledger.batches(wanted):
                if carrier != last:
                    last, digest = carrier, shelves.put_transaction(self.store, carrier)
                    self._seen.setdefault(carrier.block, Block(carrier.block, carrier.block_hash))
                if is_root(found.batch):
                    found = replace(found, held=self._held(place, found.batch))
                shelves.put(self.store, place, entry := Entry.of(found, digest), found, carrier)
                self._shelve(place, entry, batch.read_header(found.batch), keys)
                advance(done := done + entry.outline.end - entry.outline.first)
                if time.monotonic() > self._saved_at + SAVE_EVERY_S:
                    self._save()

    def _is_told_otherwise(self, stream: Stream, shelf: Shelf) -> bool:
        """Whether the node now shows the batches in doubt in another way. If it has them no more,
        the archive's stay, unproven."""
        pages = (page for page in shelf.pages if page.outline.end > shelf.sound)
        kept = (
            entry for page in pages for entry in shelves.entries(self.store, stream.place, page)
        )
        doubted = (entry for entry in kept if entry.outline.first >= shelf.sound)
        again = replace(stream, start=max(stream.start, shelf.start))
        try:
            for entry, (_, found, carrier) in zip(
                doubted, self.ledger.batches({again: shelf.sound}), strict=False
            ):
                if not entry.is_of(found, carrier):
                    return True
        except (Damage, Unreachable, Unusable, Passing):
            raise
        except SigmoteError:  # Each kind of node has its own way to say that it is pruned.
            return False
        return False

    def _shelve(self, place: Place, entry: Entry, header: batch.Header, keys: Keys) -> None:
        shelf, self._changed = self.state.shelves[place], True
        shelf.doubted |= not is_sound(place, shelf.head, entry, header, keys)
        shelves.extend(shelf, entry)

    def _check_head(self, stream: Stream, shelf: Shelf) -> None:
        """A stream only grows."""
        is_other = shelf.sound == shelf.head.next == stream.head.next and shelf.head != stream.head
        if is_other or stream.head.next < shelf.sound:
            raise SigmoteError(
                f"the node has rolled back stream {stream.id.hex()[:8]}, or shows another: its "
                f"head, at {stream.head.next:,} rows, does not follow from the {shelf.sound:,} in "
                f"the archive {self.name}",
                "use another node, or if the chain was rewound on purpose, remove the archive",
            )

    def _fetch_changes(self, snapshot: Snapshot, devices: Collection[bytes]) -> None:
        moments = (at for key in snapshot.keys if key.device in devices for at in key.changes)
        places = {(at.block, at.index): at for at in moments}
        lacking = [at for place, at in places.items() if place not in self.state.changes]
        for carrier in self.ledger.transactions(lacking) if lacking else ():
            digest, self._changed = shelves.put_transaction(self.store, carrier), True
            self.state.changes[carrier.block, carrier.index] = digest

    def _settle(self, block: Block, snapshot: Snapshot) -> None:
        state = self.state
        if self.ledger.block(block.number) != block:
            raise undone(block)
        for stream in snapshot.streams:
            shelf = state.shelves.get(stream.place, Shelf())
            self._check_head(stream, shelf)
            if shelf.head.next >= stream.head.next:
                shelf.doubted |= shelf.head != stream.head
                if not shelf.doubted:
                    shelf.sound, shelf.start = shelf.head.next, block.number + 1
        if lost := {s.place for s in state.snapshot.streams} - {s.place for s in snapshot.streams}:
            raise SigmoteError(
                f"the node lacks stream {min(lost)[1].hex()[:8]} of the archive {self.name}",
                "use another node",
            )
        state.block, state.snapshot, state.settled = block, snapshot, True
        self._save()

    def _save(self) -> None:
        state = self.state
        later = sorted(number for number in self._seen if number > _number(state.final))
        self._seen = {number: self._seen[number] for number in later[-_TAIL:]}
        state.tail = list(self._seen.values())
        manifest.save(self.store, state, self.secret)
        self._saved_at = time.monotonic()


def _number(block: Block | None) -> int:
    return block.number if block else -1
