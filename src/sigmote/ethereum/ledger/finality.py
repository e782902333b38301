"""Which block is final."""

from typing import Any

from sigmote.ethereum.ledger.rpc import Refused, Rpc, block_time_ns, number
from sigmote.ledgers.base import Block

SAFE_DEPTH = 256
BFT_MIX_HASH = b"ctical byzantine fault tolerance"
"""The mark of a block under QBFT or IBFT."""


def block_of(reply: dict[str, Any]) -> Block:
    return Block(number(reply["number"]), reply["hash"])


def block_at(rpc: Rpc, place: int | str) -> Block | None:
    """By its number or its tag."""
    reply = rpc.call("eth_getBlockByNumber", hex(place) if isinstance(place, int) else place, False)
    return block_of(reply) if reply else None


def _is_final_at_once(block: dict[str, Any]) -> bool:
    """QBFT and IBFT mark their blocks, and only Raft counts nanoseconds."""
    is_raft = block_time_ns(block["timestamp"]) == number(block["timestamp"]) > 0
    return is_raft or block.get("mixHash") == "0x" + BFT_MIX_HASH.hex()


class Finality:
    def __init__(self, rpc: Rpc, confirmations: int | None) -> None:
        self._rpc, self._confirmations = rpc, confirmations
        self._has_tag = False

    def final_block(self, newest: dict[str, Any]) -> Block | None:
        """None while no block is known to be final."""
        tip, depth = block_of(newest), self._confirmations
        if depth is None and not _is_final_at_once(newest):
            try:
                tagged = block_at(self._rpc, "finalized")
            except Refused:
                tagged = None
            # A chain that has a tag may keep it far deeper than SAFE_DEPTH.
            self._has_tag |= tagged is not None
            if self._has_tag:
                return tagged if tagged and tagged.number <= tip.number else None
            depth = SAFE_DEPTH
        if not depth:
            return tip
        return block_at(self._rpc, tip.number - depth) if tip.number >= depth else None
