"""What `sigmote doctor` asks of Ethereum nodes."""

import time
from collections.abc import Callable, Iterator
from typing import Any

from sigmote import ethereum, hashes
from sigmote.errors import SigmoteError
from sigmote.ethereum.ledger import contract
from sigmote.ethereum.ledger.rpc import Rpc, block_time_ns, data, number, post, well_formed
from sigmote.ledgers.base import Check, Settings, clock_check
from sigmote.transport.web import Node

_GAS_PER_BATCH = 100_000  # Of 100 one-channel rows, generously.
_LOW_BATCHES = 10
_STALLED_BLOCKS, _STALLED_S = 1000, 6 * 3600  # Ethereum takes 13 minutes, and a rollup an hour.


def checks(
    rpc: Rpc, settings: Settings, registry: Callable[[], str], public_key: bytes | None
) -> Iterator[Check]:
    """`registry` gives the contract's address, or raises why there is none."""
    chains: dict[str, int] = {}
    for node in rpc.nodes.all:
        yield _node(node, chains)
    if not chains:
        return
    yield _chain_id(settings.chain_id, chains)
    if settings.chain_id not in (None, *chains.values()):
        return
    with well_formed():
        newest = rpc.call("eth_getBlockByNumber", "latest", False)
        yield clock_check(time.time_ns(), block_time_ns(newest["timestamp"]))
        if public_key:
            yield _funds(rpc, settings, public_key)
        yield from _finality(rpc, newest)
        yield _contract(rpc, registry)


def _node(node: Node, chains: dict[str, int]) -> Check:
    try:
        with well_formed():
            chain_id, height = (
                number(post(node, [(method, [])])[0])
                for method in ("eth_chainId", "eth_blockNumber")
            )
    except SigmoteError as error:
        return Check.failed("node", error)
    chains[node.name] = chain_id
    return Check("node", True, f"{node.name} is at block {height}")


def _chain_id(configured: int | None, chains: dict[str, int]) -> Check:
    said = ", ".join(f"{name} is on chain {found}" for name, found in chains.items())
    if configured is None:
        remedy = "set `chain_id=` to the id that the network's operator publishes"
        return Check("chain id", False, f"none is set, and {said}", remedy)
    if set(chains.values()) != {configured}:
        remedy = "correct `rpc=` or `chain_id=`; a network id is not a chain id"
        return Check("chain id", False, f"{configured} is set, but {said}", remedy)
    return Check("chain id", True, str(configured))


def _funds(rpc: Rpc, settings: Settings, public_key: bytes) -> Check:
    price = number(rpc.call("eth_gasPrice"))
    if price == 0:
        return Check("funds", True, "gas is free")
    address = ethereum.public_key_address(public_key)
    batches = number(rpc.call("eth_getBalance", address, "latest")) // (price * _GAS_PER_BATCH)
    found = f"{address} can pay for about {batches:,} batches"
    if batches < _LOW_BATCHES:
        remedy = f"Ledger.add({settings.key}, funds=ETHER)"
        return Check("funds", False, found, remedy)
    return Check("funds", True, found)


def _finality(rpc: Rpc, newest: dict[str, Any]) -> Iterator[Check]:
    """Nothing, where all is as usual."""
    final = rpc.optional("eth_getBlockByNumber", "finalized", False)
    if not final:
        found = "the node names no final block, so the kind of ledger decides when rows are freed"
        yield Check("finality", True, found)
        return
    blocks = number(newest["number"]) - number(final["number"])
    lag_ns = block_time_ns(newest["timestamp"]) - block_time_ns(final["timestamp"])
    if blocks > _STALLED_BLOCKS and lag_ns > _STALLED_S * 10**9:
        found = (
            f"no block of the last {lag_ns // (3600 * 10**9):,} hours is final, so outboxes fill"
        )
        yield Check("finality", False, found, "use another node, or give `confirmations=` a depth")


def _contract(rpc: Rpc, registry: Callable[[], str]) -> Check:
    try:
        code = data(rpc.call("eth_getCode", address := registry(), "latest"))
    except SigmoteError as error:
        return Check.failed("contract", error)
    build = "the code that sigmote ships" if code == contract.ARTIFACT.runtime else "another build"
    if hashes.keccak256(code).digest().hex() == contract.HASH_WITHOUT_CENSUS:
        build = "the code that sigmote shipped before registries kept a census"
    return Check("contract", True, f"{address} is version {contract.VERSION}, {build}")
