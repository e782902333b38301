"""Gathers blocks into runs, and hashes those ahead on other threads."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

from sigmote.errors import SigmoteError
from sigmote.fabric.verify.native import Run
from sigmote.fabric.verify.sources import Block

RUN_BYTES = 2 << 20
RUN_TRANSACTIONS = 4096
MAX_AHEAD = 8
AHEAD_BYTES = 32 << 20


def hashed(source: Iterable[Block], threads: int) -> Iterator[Run]:
    """A run is filled again once the next is asked for. If the source fails, the blocks before the
    failure still come first."""
    blocks, more, failure = iter(source), True, None
    ahead: deque[tuple[Run, Future[None] | None]] = deque()
    spare: list[Run] = []
    depth = min(threads, MAX_AHEAD)
    with ThreadPoolExecutor(depth) as pool:
        while more or ahead:
            while more and len(ahead) < depth and sum(r.size for r, _ in ahead) < AHEAD_BYTES:
                run = spare.pop() if spare else Run()
                try:
                    more = run.fill(blocks, RUN_BYTES, RUN_TRANSACTIONS)
                except SigmoteError as error:
                    more, failure = False, error
                ahead.append((run, pool.submit(run.hash) if threads > 1 else None))
            run, hashing = ahead.popleft()
            if hashing:
                hashing.result()
            else:
                run.hash()
            yield run
            spare.append(run)
    if failure:
        raise failure
