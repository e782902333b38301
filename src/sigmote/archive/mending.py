"""Goes through a whole archive: to check one that is not ours, or to save what is sound of one."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from sigmote import batch, ledgers
from sigmote.archive import shelves
from sigmote.archive.manifest import Manifest, Shelf
from sigmote.archive.shelves import Entry
from sigmote.archive.store import Damage, Store
from sigmote.archive.update import Progress, is_sound
from sigmote.ledgers import roots
from sigmote.ledgers.base import Committed, Moment, Transaction
from sigmote.ledgers.reader import Place


def _batches(
    store: Store, place: Place, shelf: Shelf
) -> Iterator[tuple[Entry, Committed, Transaction]]:
    for page in shelf.pages:
        for entry in shelves.entries(store, place, page):
            carrier = shelves.transaction(store, entry.at, entry.carrier)
            yield entry, shelves.committed(store, place, entry), carrier


def _change(store: Store, place: tuple[int, int], digest: bytes) -> Transaction:
    return shelves.transaction(store, Moment(0, None, *place), digest)


def check_hashes(store: Store, state: Manifest) -> None:
    if store.query("PRAGMA quick_check(1)") != [("ok",)]:
        raise Damage("SQLite finds its pages unsound")
    for place, shelf in state.shelves.items():
        for _ in _batches(store, place, shelf):
            pass
    for change in state.changes.items():
        _change(store, *change)


def check_batches(store: Store, state: Manifest, progress: Progress) -> None:
    """Works out again all that the index says, from the signed bytes alone."""
    keys, done = {key.public_key: key for key in state.snapshot.keys}, 0
    total = sum(shelf.head.next for shelf in state.shelves.values())
    with progress("Checking the archive", total) as advance:
        for place, shelf in state.shelves.items():
            again = replace(shelf, pages=[], head=batch.Head(), last=None)
            for entry, found, carrier in _batches(store, place, shelf):
                header, held = batch.read_header(found.batch), found.held
                signers = ledgers.signers(state.deployment, found.batch, carrier.raw)
                fits = is_sound(place, again.head, entry, header, keys)
                has_rows = held and not held.fault
                if (
                    (found.signer and found.signer not in signers)
                    or (header.first < shelf.sound and not fits)
                    or (held and not roots.is_root(found.batch))
                    or (held and has_rows and not roots.proves(held, found.batch))
                ):
                    where = f"sequence number {header.first} of stream {place[1].hex()[:8]}"
                    raise Damage(f"its batch at {where} is not what the device signed")
                shelves.extend(again, Entry.of(found, entry.carrier))
                advance(done := done + header.count)
            if again != shelf:
                raise Damage(f"its index of stream {place[1].hex()[:8]} does not fit the batches")
    for change in state.changes.items():
        _change(store, *change)


def salvage(old: Store, new: Store, state: Manifest) -> Manifest:
    """Each stream up to its first damage."""
    saved = replace(state, shelves={}, changes={})
    for place, shelf in state.shelves.items():
        kept = saved.shelves[place] = Shelf()
        with suppress(Damage):
            for entry, found, carrier in _batches(old, place, shelf):
                if entry.outline.end <= shelf.sound:
                    shelves.put_transaction(new, carrier)
                    shelves.put(new, place, entry, found, carrier)
                    shelves.extend(kept, entry)
        kept.sound = kept.head.next
        kept.start = shelf.start if kept.sound == shelf.sound else 0
    for change in state.changes.items():
        with suppress(Damage):
            saved.changes[change[0]] = shelves.put_transaction(new, _change(old, *change))
    return saved


def copy_evidence(old: Store, new: Store, last_block: int) -> None:
    with suppress(Damage):
        for block, kind in old.query(
            "SELECT block, kind FROM evidence WHERE block <= ?", last_block
        ):
            if data := shelves.evidence(old, block, kind):
                new.write(*shelves.evidence_row(block, kind, data))
