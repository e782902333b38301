"""What a sound proof shows, and what is left for its reader to trust or compare."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from sigmote.errors import InputError
from sigmote.ledgers.base import Block
from sigmote.ledgers.ties import require
from sigmote.proof.evidence import Evidence, Link


def pin(typed: str) -> str:
    """A block's hash or a public key, as plain lower-case hex."""
    digits = re.sub(r"[\s:]", "", typed).lower().removeprefix("0x")
    if not re.fullmatch(r"[0-9a-f]+", digits) or len(digits) not in (64, 66, 128, 130):
        raise InputError(
            "`trust=` is neither a public key nor a block's hash",
            "give it in hex, as `keystore.load()` or an explorer shows it",
        )
    return digits


def _digits(block: Block | None) -> str:
    return block.hash.removeprefix("0x") if block else ""


def _spellings(key: bytes) -> set[str]:
    return {key.hex(), key[1:].hex(), bytes([2 + key[-1] % 2]).hex() + key[1:33].hex()}


@dataclass(frozen=True)
class Stretch:
    """Rows that follow one another in a stream."""

    stream: bytes
    first: int
    count: int
    rows: int = 0
    """Those in the period."""
    first_ns: int | None = None
    last_ns: int | None = None


def breaks(stretches: Sequence[Stretch]) -> Iterator[tuple[Stretch, Stretch]]:
    """Where a stream has rows that the proof leaves out, between two that it shows."""
    shown = (each for each in stretches if each.rows)
    return ((one, other) for one, other in pairwise(shown) if one.stream == other.stream)


class Claims:
    def __init__(self, evidence: Evidence, pins: Sequence[str]) -> None:
        """Raises `Untrue` unless `pins`, if there are any, vouch for every batch."""
        self.evidence, self.pins = evidence, set(pins)
        self.links = [link for run in evidence.runs for link in run]
        self.signers = list(dict.fromkeys(link.signer for link in self.links))
        blocks = evidence.blocks.values()
        self._pinned = {
            each.block.number
            for each in blocks
            if self.pins & {_digits(each.block), _digits(each.rules)}
        }
        keys = {key.public_key: _spellings(key.public_key) for key in evidence.keys}
        self.pinned_keys = {key for key, spelt in keys.items() if spelt & self.pins}
        known = {_digits(block) for each in blocks for block in (each.block, each.rules)}
        for unknown in sorted(self.pins - known.union(*keys.values())):
            require(False, f"`trust=` names 0x{unknown}, which is no key or block of this proof")
        if pins:
            vouched = self.pinned_keys | self._registered(self._pinned) | self._used_in_pinned()
            ends = (run[-1] for run in evidence.runs)
            stray = next((link.signer for link in ends if link.signer not in vouched), b"")
            require(
                not stray,
                f"`trust=` does not show that the key 0x{stray.hex()}, which signed rows, is this "
                "device's. That takes the key itself, or the block that registers it",
            )

    def _used_in_pinned(self) -> set[bytes]:
        """Keys whose batch a pinned block has, and whose registration the same signers signed."""
        blocks, found = self.evidence.blocks, set()
        added = self._additions()
        for link in self.links:
            if link.is_tied and link.act.block in self._pinned and link.signer in added:
                one, other = blocks[link.act.block], blocks[added[link.signer]]
                if (one.signers, one.rules) == (other.signers, other.rules):
                    found.add(link.signer)
        return found

    def _additions(self) -> dict[bytes, int]:
        """The block of each registration that is tied."""
        return {
            key.public_key: key.added.block
            for key in self.evidence.proof.keys
            if key.added and self.evidence.deeds(key.added) is not None
        }

    def _registered(self, blocks: set[int]) -> set[bytes]:
        """The keys that those blocks show to be the device's."""
        used = {e.signer for e in self.links if e.names_device and e.act.block in blocks}
        return used | {key for key, block in self._additions().items() if block in blocks}

    @property
    def unregistered(self) -> list[bytes]:
        shown = self._registered(set(self.evidence.blocks))
        return [key for key in self.signers if key not in shown]

    def _anchors(self) -> Iterator[tuple[int, Link]]:
        """The last tied batch of each run, and how many it vouches for."""
        for run in self.evidence.runs:
            yield from [(count, link) for count, link in enumerate(run, 1) if link.is_tied][-1:]

    @property
    def accepted(self) -> int:
        """How many batches are shown to be on the ledger."""
        return sum(count for count, _ in self._anchors())

    @property
    def last_block(self) -> Block:
        """Of those with batches. There must be one."""
        return self.evidence.blocks[max(link.act.block for _, link in self._anchors())].block

    @property
    def to_compare(self) -> list[Block]:
        """The fewest blocks that, if they are the ledger's, put those batches on it."""
        numbers = {link.act.block for _, link in self._anchors()}
        open_keys = {*self.signers} - self._registered(numbers)
        numbers |= {block for key, block in self._additions().items() if key in open_keys}
        return [self.evidence.blocks[number].block for number in sorted(numbers - self._pinned)]
