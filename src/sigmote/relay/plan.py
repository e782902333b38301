"""Which queued batches to submit next, and which are done with."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

from sigmote import merkle
from sigmote.native import lib
from sigmote.relay.chain import Standing
from sigmote.relay.store import Queued

MAX_CALL_DATA = 60_000  # GoQuorum takes transactions of 64 KB.
_ABI_OVERHEAD = 96


def due(batches: Sequence[Queued], standing: Standing) -> list[Queued]:
    """Of one key's batches for one stream, oldest first: those that extend the head, in order.

    Where two start at one head, the device has abandoned the older.
    """
    if standing.status != lib.SIGMOTE_OK:
        return []
    by_start = {each.header.previous: each for each in batches}
    run, head = [], standing.latest
    while head in by_start:
        run.append(by_start[head])
        head = run[-1].after
    return run


def finished(batches: Sequence[Queued], standing: Standing) -> list[Queued]:
    """Those that are settled, or that cannot land. If that changes, the device sends them again."""
    if standing.latest != standing.settled and standing.status == lib.SIGMOTE_OK:
        return [each for each in batches if each.header.first < standing.settled.next]
    waiting = set(due(batches, standing))
    return [each for each in batches if each not in waiting]


def _gas(batch: Queued) -> int:
    """Roughly, to size a transaction. The node's estimate sets its limit."""
    return 40_000 + 45 * batch.size + 25_000 * (batch.header.kind == merkle.KIND)


def load(runs: Iterable[Sequence[Queued]], gas: int) -> Iterator[Queued]:
    """One transaction's worth, at least one batch, taken from each run in turn."""
    room, first = MAX_CALL_DATA, True
    for turn in zip_longest(*runs):
        for batch in filter(None, turn):
            gas, room = gas - _gas(batch), room - batch.size - _ABI_OVERHEAD
            if min(gas, room) < 0 and not first:
                return
            first = False
            yield batch
