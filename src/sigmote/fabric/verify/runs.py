"""Gathers blocks into runs, and hashes those ahead on other threads."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

from sigmote._core.native import CData, check, ffi, lib
from sigmote.errors import InputError, SigmoteError
from sigmote.fabric.verify.sources import Block

RUN_BYTES = 2 << 20
RUN_TRANSACTIONS = 4096
MAX_AHEAD = 8
AHEAD_BYTES = 32 << 20


class Run:
    def __init__(self) -> None:
        self.c: CData = ffi.gc(ffi.new("sigmote_block_run *"), lib.sigmote_block_run_free)
        self.sources: list[Block] = []
        self.size = 0

    def add(self, block: Block) -> None:
        status = lib.sigmote_block_run_add(self.c, block.data, len(block.data), block.format)
        if status == lib.SIGMOTE_ERR_LIMIT:
            raise InputError(
                f"{block.place}: the block is oversized, with over {lib.SIGMOTE_BLOCK_MAX_SIGNERS} "
                f"orderers' signatures or {lib.SIGMOTE_BLOCK_MAX_PARTS:,} transactions, signatures "
                "and written chaincodes together; is the file damaged?"
            )
        if status == lib.SIGMOTE_ERR_MALFORMED:
            raise InputError(
                f"{block.place}: the block is truncated or damaged, or is no Fabric block; "
                "copy or fetch it again"
            )
        check(status, f"cannot read {block.place}")
        self.sources.append(block)
        self.size += len(block.data)

    def fill(self, blocks: Iterator[Block]) -> bool:
        """False once there are no more."""
        lib.sigmote_block_run_clear(self.c)
        self.sources, self.size = [], 0
        for block in blocks:
            self.add(block)
            if self.size >= RUN_BYTES or self.c.transaction_count >= RUN_TRANSACTIONS:
                return True
        return False

    def hash(self) -> None:
        status = lib.sigmote_block_run_hash(self.c, lib.sigmote_cpu_detect())
        check(status, "cannot hash the blocks")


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
                    more = run.fill(blocks)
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
