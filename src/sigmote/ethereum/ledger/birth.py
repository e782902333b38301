"""Where a registry's events begin.

Its `startBlock` says so, except on a chain whose `block.number` is another chain's, as Arbitrum's.
"""

from bisect import bisect_left
from contextlib import suppress
from typing import Any

from sigmote import hashes
from sigmote.ethereum.ledger import contract
from sigmote.ethereum.ledger.rpc import Refused, Rpc, data, number


def first_block(rpc: Rpc, address: str, stated: int, height: int) -> int:
    """No event is older. `stated` is the contract's `startBlock`."""
    if stated <= height and _is_born_in(rpc, address, stated):
        return stated
    return _by_code(rpc, address, height) or _by_parent_chain(rpc, stated, height)


def origin(rpc: Rpc, address: str, stated: int) -> str:
    """The hash of the block that made the registry, or else of block 0. It needs no log, so a node
    that has dropped them gives the same. Empty if the node has dropped the block as well."""
    header = rpc.optional("eth_getBlockByNumber", hex(stated), False)
    if not header and stated <= rpc.height():
        return ""
    if not (header and _may_create(header, address)):
        header = rpc.optional("eth_getBlockByNumber", "0x0", False)
    return "0x" + data(header["hash"]).hex() if header else ""


def _is_born_in(rpc: Rpc, address: str, block: int) -> bool:
    topic = contract.topic("AdminChanged")
    with suppress(Refused):
        if any(rpc.logs({"address": address, "topics": [topic]}, block, block)):
            return True
    return _may_create(rpc.optional("eth_getBlockByNumber", hex(block), False) or {}, address)


def _may_create(header: dict[str, Any], address: str) -> bool:
    """The header's filter still tells once a node has dropped the logs."""
    bloom, topic = number(header.get("logsBloom") or "0x0"), contract.topic("AdminChanged")
    digests = (hashes.keccak256(data(each)).digest() for each in (address, topic))
    bits = (int.from_bytes(digest[at : at + 2]) % 2048 for digest in digests for at in (0, 2, 4))
    return all(bloom >> bit & 1 for bit in bits)


def _by_code(rpc: Rpc, address: str, height: int) -> int:
    """After the last block that is seen to lack the contract. It takes old state to get close."""
    low = 0
    while low < height:
        middle = (low + height) // 2
        code = rpc.optional("eth_getCode", address, hex(middle))
        if code is None:
            break
        low, height = (low, middle) if data(code) else (middle + 1, height)
    return low


def _by_parent_chain(rpc: Rpc, stated: int, height: int) -> int:
    """Arbitrum's headers say what `block.number` was in them."""

    def seen(block: int) -> int:
        header = rpc.optional("eth_getBlockByNumber", hex(block), False) or {}
        return number(header.get("l1BlockNumber") or "0x0")

    return bisect_left(range(height), stated, key=seen) if seen(height) >= stated else 0
