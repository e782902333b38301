"""Signs that a node has stopped following its chain, though it does not say that it is syncing."""

import time
from itertools import pairwise
from typing import Any

from sigmote import hashes
from sigmote._core.forms import key_address
from sigmote.ethereum.ledger.rpc import Rpc, block_time_ns, data, number
from sigmote.ledgers.base import Block

_LOOKS, _PAUSE_S = 10, 0.2
_SAMPLE = 16
_MISSED = 50  # So many of the longest pause between blocks are no chance.
_DEVELOPMENT = (1337, 31337)


def identity(chain_id: int, contract: str, public_key: bytes) -> bytes:
    """As the C link, which needs the secret key, names a key and its registry in an outbox."""
    address = key_address(public_key)
    return hashes.keccak256(address + data(contract) + chain_id.to_bytes(8)).digest()[:8]


def evidence(rpc: Rpc, head: Block) -> str | None:
    return _pending_ahead(rpc, head) or _overdue(rpc, head)


def _pending_ahead(rpc: Rpc, head: Block) -> str | None:
    pending = rpc.optional("eth_getBlockByNumber", "pending", False)
    ahead = number(pending.get("number") or "0x0") if isinstance(pending, dict) else 0
    if ahead <= head.number + 1:
        return None
    # A chain that has merely grown meanwhile, or whose producer works ahead, soon shows it.
    for _ in range(_LOOKS):
        if number(rpc.call("eth_getBlockByNumber", "latest", False)["number"]) != head.number:
            return None
        time.sleep(_PAUSE_S)
    return f"its own pending block is {ahead:,}"


def _overdue(rpc: Rpc, head: Block) -> str | None:
    if not (age := head.long_ago()) or head.number <= _SAMPLE:
        return None
    numbers = range(head.number - _SAMPLE + 1, head.number + 1)
    headers = rpc.each("eth_getBlockByNumber", [(hex(each), False) for each in numbers])
    if not all(headers):
        return None
    times = [(block_time_ns(header["timestamp"]) or 0) / 1e9 for header in headers]
    pauses = sorted(later - earlier for earlier, later in pairwise(times))
    usual, development = pauses[len(pauses) // 2], rpc.chain_id in _DEVELOPMENT
    # Blocks that are mined by hand, in a burst, are at most a second apart.
    if usual < (2 if development else 1) or head.age_s() < _MISSED * pauses[-1]:
        return None
    if 2 * sum(_by_the_clock(header, development) for header in headers) < _SAMPLE:
        return None
    return f"by this machine's clock that is {age} old, on a chain with a block every {usual:.0f} s"


def _by_the_clock(header: dict[str, Any], development: bool) -> bool:
    """Raft and development chains make a block only for a transaction, and so may idle."""
    in_a_slot = number(header.get("parentBeaconBlockRoot") or "0x0") != 0
    return header.get("transactions") == [] or (in_a_slot and not development)
