"""A Merkle Patricia trie, made once from all its entries. No key may be the start of another."""

from collections.abc import Mapping, Sequence
from itertools import groupby

from eth_hash.auto import keccak

from sigmote import rlp  # A fault in our RLP could only miss the root.


class Trie:
    def __init__(self, entries: Mapping[bytes, bytes]) -> None:
        """There is at least one."""
        self._nodes: dict[str, bytes] = {}
        """Those that are linked by their hash, by the digits that lead to them."""
        leaves = sorted((key.hex(), value) for key, value in entries.items())
        top = self._nodes[""] = rlp.encode(self._node(leaves, 0))
        self.root = keccak(top)

    def path(self, key: bytes) -> list[bytes]:
        """The nodes from the root to this entry."""
        starts = (key.hex()[:depth] for depth in range(2 * len(key) + 1))
        return [self._nodes[digits] for digits in starts if digits in self._nodes]

    def _node(self, leaves: Sequence[tuple[str, bytes]], depth: int) -> list[rlp.Item]:
        """Over sorted keys in hex that agree up to `depth`."""
        (low, value), (high, _) = leaves[0], leaves[-1]
        if len(leaves) == 1:
            return [_packed(low[depth:], is_leaf=True), value]
        fork = next(at for at in range(depth, len(low)) if low[at] != high[at])
        if fork > depth:
            return [_packed(low[depth:fork], is_leaf=False), self._link(leaves, fork)]
        branch: list[rlp.Item] = [b""] * 17
        for digit, some in groupby(leaves, lambda leaf: leaf[0][depth]):
            branch[int(digit, 16)] = self._link(list(some), depth + 1)
        return branch

    def _link(self, leaves: Sequence[tuple[str, bytes]], depth: int) -> rlp.Item:
        encoded = rlp.encode(node := self._node(leaves, depth))
        if len(encoded) < 32:
            return node
        self._nodes[leaves[0][0][:depth]] = encoded
        return keccak(encoded)


def _packed(digits: str, is_leaf: bool) -> bytes:
    odd = len(digits) % 2
    return bytes.fromhex(f"{2 * is_leaf + odd}{'' if odd else '0'}{digits}")
