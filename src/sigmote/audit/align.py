"""Lines up two long sequences of row digests, without holding either in memory."""

from collections.abc import Iterator, Sequence
from mmap import mmap
from typing import NamedTuple

DIGEST_SIZE = 16

# After a difference, this many equal rows show where the two sides are in step again. Short runs
# occur by chance among rows without a time, so they are sought only between longer ones.
_RUNS = (16, 4, 1)
_REMEMBERED = 8192  # Places on each side, while looking for a run.


class Digests:
    def __init__(self, data: mmap | bytes) -> None:
        self._data = data

    def __len__(self) -> int:
        return len(self._data) // DIGEST_SIZE

    def run(self, start: int, count: int) -> bytes:
        return self._data[start * DIGEST_SIZE : (start + count) * DIGEST_SIZE]

    def find(self, other: "Digests") -> int | None:
        """Where all of `other` first occurs."""
        offset = self._data.find(other._data, 0)
        return None if offset < 0 else offset // DIGEST_SIZE


class Block(NamedTuple):
    """Rows of the file and rows of the ledger that lie in the same place."""

    file: range
    ledger: range
    equal: bool = False


def common(file: Digests, ledger: Digests, i: int, j: int, limit: int) -> int:
    """How many rows are equal from file[i] and ledger[j] on."""
    done, step = 0, 1
    while step := min(step, limit - done):
        if file.run(i + done, step) == ledger.run(j + done, step):
            done, step = done + step, min(step * 2, 4096)
        else:
            step //= 2
    return done


def blocks(file: Digests, ledger: Digests) -> Iterator[Block]:
    """Equal and unequal blocks, in order, that cover both sides."""
    return _split(file, ledger, Block(range(len(file)), range(len(ledger))), _RUNS)


def _split(file: Digests, ledger: Digests, block: Block, runs: Sequence[int]) -> Iterator[Block]:
    if not (block.file or block.ledger):
        return
    if not (runs and block.file and block.ledger):
        yield block
        return
    i, j = block.file.start, block.ledger.start
    while found := _next_run(file, ledger, _rest(block, i, j), runs[0]):
        a, b = found
        while a > i and b > j and file.run(a - 1, 1) == ledger.run(b - 1, 1):
            a, b = a - 1, b - 1
        yield from _split(file, ledger, Block(range(i, a), range(j, b)), runs[1:])
        size = common(file, ledger, a, b, min(block.file.stop - a, block.ledger.stop - b))
        i, j = a + size, b + size
        yield Block(range(a, i), range(b, j), equal=True)
    yield from _split(file, ledger, _rest(block, i, j), runs[1:])


def _rest(block: Block, i: int, j: int) -> Block:
    return Block(range(i, block.file.stop), range(j, block.ledger.stop))


def _next_run(file: Digests, ledger: Digests, block: Block, size: int) -> tuple[int, int] | None:
    """The nearest place where `size` rows are equal. Far out, it remembers only some places, and
    may find a run some way in."""
    starts = [range(side.start, side.stop - size + 1) for side in (block.file, block.ledger)]
    if not all(starts):
        return None
    seen: tuple[dict[bytes, int], dict[bytes, int]] = ({}, {})
    stride = 1
    for distance in range(max(map(len, starts))):
        here = [
            (rows.run(side[distance], size), side[distance]) if distance < len(side) else None
            for rows, side in zip((file, ledger), starts, strict=True)
        ]
        ours, theirs = here
        if ours and theirs and ours[0] == theirs[0]:
            return ours[1], theirs[1]
        if ours and ours[0] in seen[1]:
            return ours[1], seen[1][ours[0]]
        if theirs and theirs[0] in seen[0]:
            return seen[0][theirs[0]], theirs[1]
        if distance % stride == 0:
            for places, place in zip(seen, here, strict=True):
                if place:
                    places.setdefault(*place)
        if distance == _REMEMBERED * stride:
            stride *= 8
    return None
