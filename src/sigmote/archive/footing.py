"""How much of an archive still stands on the chain that the nodes show."""

import time
from bisect import bisect_left
from typing import NamedTuple

from sigmote.archive.manifest import Manifest
from sigmote.errors import SigmoteError
from sigmote.ledgers import reader
from sigmote.ledgers.base import Block
from sigmote.ledgers.reader import Passing, Reader


class Footing(NamedTuple):
    block: Block | None
    """The newest that the archive has read and the chain still has."""
    undone: bool = False
    """Whether the archive has read later ones."""
    shorter: bool = False
    """The chain has no others in their place, so the node may merely be behind."""


def find(ledger: Reader, manifest: Manifest, name: str) -> Footing:
    known = [*filter(None, [manifest.final]), *manifest.tail]
    if not known:
        return Footing(None)
    due = time.monotonic() + reader.LAG_S  # One address may lead to several nodes.
    while (top := ledger.block(known[-1].number)) is None and time.monotonic() < due:
        time.sleep(0.2)
    if top == known[-1]:
        return Footing(top)
    count = bisect_left(known, True, key=lambda each: ledger.block(each.number) != each)
    if count == len(known):  # It has caught up meanwhile.
        return Footing(known[-1])
    other = ledger.block(known[count].number)
    if count == 0 and manifest.final and other:
        raise SigmoteError(
            f"the node has rolled back final blocks: the archive {name} has {manifest.final}, and "
            f"the node has {other.hash} in its place",
            "use another node; `offline=` reads what the archive has, and if the chain was "
            "rewound on purpose, remove the archive",
        )
    if count == 0 and manifest.final:
        raise behind(manifest.final, name)
    return Footing(known[count - 1] if count else None, True, other is None)


def behind(block: Block, name: str) -> Passing:
    return Passing(
        f"the node is behind, or its chain was rolled back: it lacks {block}, which the archive "
        f"{name} has",
        "use a node that is in step; `offline=` reads what the archive has, and if the chain was "
        "rewound on purpose, remove the archive",
    )
