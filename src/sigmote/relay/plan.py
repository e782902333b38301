"""Which queued batches to submit next, and which are done with."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

from sigmote import merkle
from sigmote._core.native import Status
from sigmote.batch import Head
from sigmote.relay.chain import Standing, Tip
from sigmote.relay.store import Queued

_ABI_OVERHEAD = 96


def due(batches: Sequence[Queued], standing: Standing) -> list[Queued]:
    """Of one key's batches for one stream, oldest first: those that extend the head, in order.

    Where two start at one head, one that was committed goes again. Otherwise the device has
    abandoned the older.
    """
    if standing.status != Status.OK:
        return []
    ranked = sorted(batches, key=lambda each: each.committed and not each.damaged)
    by_start = {each.header.previous: each for each in ranked}
    run, head = [], standing.latest
    while head in by_start:
        run.append(by_start[head])
        head = run[-1].after
    return run


def committed(batches: Sequence[Queued], latest: Head) -> list[Queued]:
    """Those behind the head, but for any whose place another batch is known to have."""
    by_end, head = {each.after: each for each in batches}, latest
    path = set()
    while head in by_end:
        path.add(by_end[head])
        head = by_end[head].header.previous
    return [each for each in batches if each in path or each.after.next < head.next]


def finished(batches: Sequence[Queued], standing: Standing, alive: set[Queued]) -> list[Queued]:
    """Those whose place is final, or that cannot land. If that changes, the device sends them.

    `alive` are those that are due or committed.
    """
    if standing.revoked_for_good:
        return list(batches)
    # An undone batch may wait for one before it, which went another way, or for its key.
    alive.update(b for b in batches if b.committed and b.header.first >= standing.latest.next)
    return [
        each for each in batches if each not in alive or each.header.first < standing.final.next
    ]


def may_be_final(batches: Sequence[Queued], tip: Tip) -> bool:
    return any(each.committed and each.seen_at <= tip.final_height for each in batches)


def next_look(batches: Sequence[Queued], tip: Tip) -> int | None:
    """Of committed batches that are not final: the height that may make the first of them so."""
    for each in batches:
        if each.seen_at <= tip.final_height:
            each.seen_at = tip.block.number
    return min([each.seen_at for each in batches], default=None)


def rough_gas(size: int, kind: int) -> int:
    """To size a transaction, and to count a device's spending.

    The node's estimate sets a transaction's limit.
    """
    return 40_000 + 45 * size + 25_000 * (kind == merkle.KIND)


def load(runs: Iterable[Sequence[Queued]], gas: int, room: int) -> Iterator[Queued]:
    """One transaction's worth, at least one batch, taken from each run in turn. `room` is in
    bytes."""
    first = True
    for turn in zip_longest(*runs):
        for batch in filter(None, turn):
            gas -= rough_gas(batch.size, batch.header.kind)
            room -= batch.size + _ABI_OVERHEAD
            if min(gas, room) < 0 and not first:
                return
            first = False
            yield batch
