"""Whether a range query would give the same keys and versions now as when it was endorsed."""

import hashlib
from collections.abc import Iterator
from itertools import islice, pairwise, zip_longest

from sigmote.fabric import messages_pb2 as pb

Read = tuple[bytes, int, int]
"""A key, and the block and transaction that last wrote it."""

_MAX_LEVEL = 64


def _digest(parts: list[bytes]) -> bytes:
    return hashlib.sha256(b"".join(parts)).digest()


def _leaf(reads: list[Read]) -> bytes:
    each = [{"key": key, "version": {"block_num": b, "tx_num": t}} for key, b, t in reads]
    return _digest([pb.QueryReads(kv_reads=each).SerializeToString()])


def _summary(found: Iterator[Read], degree: int) -> tuple[int, list[bytes]] | None:
    """The top level of Fabric's tree, in which a node is full at one more than the degree."""
    levels: list[list[bytes]] = [[]]
    while reads := list(islice(found, degree + 1)):
        if levels == [[]] and len(reads) <= degree:
            break
        levels[0].append(_leaf(reads))
        for height, level in enumerate(levels):
            if len(level) <= degree:
                break
            if level is levels[-1]:
                levels.append([])
            levels[height + 1].append(_digest(level))
            level.clear()
    for level, above in pairwise(levels):
        above += [_digest(level)] if len(level) > 1 else level
    if len(levels[-1]) > degree:
        levels.append([_digest(levels[-1])])
    return (len(levels), levels[-1]) if levels[-1] else None


def holds(query: pb.RangeQueryInfo, found: Iterator[Read]) -> bool:
    """`found` is read no further than the query itself could account for."""
    if not query.HasField("reads_merkle_hashes"):
        reads = query.raw_reads.kv_reads
        then = ((each.key, each.version.block_num, each.version.tx_num) for each in reads)
        return all(a == b for a, b in zip_longest(then, found))
    tree = query.reads_merkle_hashes
    if tree.max_degree < 2 or tree.max_level > _MAX_LEVEL:
        return False
    most = (tree.max_degree + 1) ** tree.max_level * (len(tree.max_level_hashes) + 1)
    summary = _summary(islice(found, min(most, 2**62)), tree.max_degree)
    return summary == (tree.max_level, list(tree.max_level_hashes))
