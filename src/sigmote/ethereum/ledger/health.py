"""What `sigmote doctor` asks of Ethereum nodes."""

from __future__ import annotations

import time
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from sigmote import ethereum
from sigmote.errors import SigmoteError
from sigmote.ethereum.ledger import contract
from sigmote.ethereum.ledger.rpc import block_time_ns, data, number, post, well_formed
from sigmote.ledgers.base import Check, clock_check
from sigmote.transport.web import Node

if TYPE_CHECKING:
    from sigmote.ethereum.ledger.registry import Ethereum

_GAS_PER_BATCH = 100_000  # Of 100 one-channel rows, generously.
_LOW_BATCHES = 10
_STALLED_BLOCKS, _STALLED_S = 1000, 6 * 3600  # Ethereum takes 13 minutes, and a rollup an hour.


def checks(ledger: Ethereum, public_key: bytes | None) -> Iterator[Check]:
    chains: dict[str, int] = {}
    for node in ledger.rpc.nodes.all:
        yield _node(node, chains)
    if not chains:
        return
    yield _chain_id(ledger.settings.chain_id, chains)
    if ledger.settings.chain_id not in (None, *chains.values()):
        return
    with well_formed():
        newest = ledger.rpc.call("eth_getBlockByNumber", "latest", False)
        yield clock_check(time.time_ns(), block_time_ns(newest["timestamp"]))
        if public_key:
            yield _funds(ledger, public_key)
        yield from _finality(ledger, newest)
        yield _contract(ledger)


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


def _funds(ledger: Ethereum, public_key: bytes) -> Check:
    price = ledger.gas_price()
    if price == 0:
        return Check("funds", True, "gas is free")
    batches = ledger.balances([public_key])[0] // (price * _GAS_PER_BATCH)
    found = f"{ethereum.public_key_address(public_key)} can pay for about {batches:,} batches"
    if batches < _LOW_BATCHES:
        remedy = f"Ledger.add({ledger.settings.key}, funds=ETHER)"
        return Check("funds", False, found, remedy)
    return Check("funds", True, found)


def _finality(ledger: Ethereum, newest: dict[str, Any]) -> Iterator[Check]:
    """Nothing, where all is as usual."""
    final = ledger.rpc.optional("eth_getBlockByNumber", "finalized", False)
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


def _contract(ledger: Ethereum) -> Check:
    try:
        code = data(ledger.rpc.call("eth_getCode", ledger.address, "latest"))
    except SigmoteError as error:
        return Check.failed("contract", error)
    build = "the code that sigmote ships" if code == contract.ARTIFACT.runtime else "another build"
    return Check("contract", True, f"{ledger.address} is version {contract.VERSION}, {build}")
