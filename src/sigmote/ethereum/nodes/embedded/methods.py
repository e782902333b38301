"""The JSON-RPC methods. Each is a method of `Methods`, under its name on the wire."""

import time
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from dataclasses import replace
from importlib.metadata import version
from typing import Any

import rlp  # type: ignore[import-untyped]
from eth_hash.auto import keccak
from trie.hexary import HexaryTrie

from sigmote.chains import CHAIN_ID
from sigmote.ethereum.nodes.embedded import evm, views, wire
from sigmote.ethereum.nodes.embedded.blocks import GAS_LIMIT, Block, next_base_fee
from sigmote.ethereum.nodes.embedded.node import Node
from sigmote.ethereum.nodes.embedded.views import Json
from sigmote.ethereum.nodes.embedded.wire import Refusal, to_hex

NAMESPACES = ("eth_", "net_", "web3_", "txpool_")
SUGGESTED_TIP = 10**6
CALL_GAS = 50_000_000
MAX_HISTORY = 1024
_HEAD = ("latest", "pending", "safe", "finalized", None)


class Methods:
    def __init__(self, node: Node) -> None:
        self.node = node
        self._blocks = node.blocks

    def find(self, name: str) -> Callable[..., object]:
        method: Callable[..., object] | None = getattr(self, name, None)
        if not name.startswith(NAMESPACES) or method is None:
            raise Refusal(f"the method {name} does not exist/is not available", wire.NO_METHOD)
        return method

    def web3_clientVersion(self) -> str:
        return f"sigmote-embedded/{version('sigmote')}/py-evm-{version('py-evm')}"

    def web3_sha3(self, data: object) -> str:
        return to_hex(keccak(wire.data(data)))

    def net_version(self) -> str:
        return str(CHAIN_ID)

    def net_listening(self) -> bool:
        return True

    def net_peerCount(self) -> str:
        return "0x0"

    def txpool_status(self) -> Json:
        pending, queued = self.node.pool_status()
        return {"pending": hex(pending), "queued": hex(queued)}

    def eth_chainId(self) -> str:
        return hex(CHAIN_ID)

    def eth_syncing(self) -> bool:
        return False

    def eth_accounts(self) -> list[str]:
        return []

    def eth_blockNumber(self) -> str:
        return hex(self._blocks.head.block_number)

    def eth_gasPrice(self) -> str:
        return hex(self._blocks.head.base_fee_per_gas + SUGGESTED_TIP)

    def eth_maxPriorityFeePerGas(self) -> str:
        return hex(SUGGESTED_TIP)

    def eth_feeHistory(self, count: object, newest: object, percentiles: object = None) -> Json:
        wanted = count if type(count) is int else wire.quantity(count)
        shares = _list(percentiles)
        if len(shares) > 100 or not all(type(p) in (int, float) and 0 <= p <= 100 for p in shares):
            raise Refusal("invalid reward percentile")
        end = self._block(newest).header.block_number + 1
        blocks = self._blocks.all[max(0, end - min(wanted, MAX_HISTORY)) : end]
        if not blocks:
            return {"oldestBlock": "0x0", "gasUsedRatio": None}
        fees = [block.header.base_fee_per_gas for block in blocks]
        rewards = [[hex(_reward(block, share)) for share in shares] for block in blocks]
        return {
            "oldestBlock": hex(end - len(blocks)),
            **({"reward": rewards} if shares else {}),
            "baseFeePerGas": [hex(fee) for fee in (*fees, next_base_fee(blocks[-1].header))],
            "gasUsedRatio": [block.header.gas_used / GAS_LIMIT for block in blocks],
        }

    def eth_getBalance(self, address: object, at: object = None) -> str:
        return hex(self._state(at).get_balance(wire.data(address, 20)))

    def eth_getCode(self, address: object, at: object = None) -> str:
        return to_hex(self._state(at).get_code(wire.data(address, 20)))

    def eth_getStorageAt(self, address: object, slot: object, at: object = None) -> str:
        key = wire.data("0x" + str(slot).removeprefix("0x").rjust(64, "0"), 32)
        value = self._state(at).get_storage(wire.data(address, 20), int.from_bytes(key))
        return to_hex(value.to_bytes(32))

    def eth_getProof(self, address: object, slots: object, at: object = None) -> dict[str, object]:
        owner, header = wire.data(address, 20), self._block(at).header
        state = self._blocks.state(header)
        root, store = state._account_db._get_storage_root(owner), state._db

        def path(top: bytes, key: bytes) -> list[str]:
            nodes = HexaryTrie(store, top).get_proof(keccak(key))  # type: ignore[no-untyped-call]
            return [to_hex(rlp.encode(node)) for node in nodes]

        def entry(slot: object) -> dict[str, object]:
            key = wire.data("0x" + str(slot).removeprefix("0x").rjust(64, "0"), 32)
            value = state.get_storage(owner, int.from_bytes(key))
            return {"key": slot, "value": hex(value), "proof": path(root, key)}

        if not isinstance(slots, list):
            raise Refusal("the storage keys are no list")
        return {
            "address": to_hex(owner),
            "accountProof": path(header.state_root, owner),
            "balance": hex(state.get_balance(owner)),
            "nonce": hex(state.get_nonce(owner)),
            "codeHash": to_hex(state.get_code_hash(owner)),
            "storageHash": to_hex(root),
            "storageProof": [entry(slot) for slot in slots],
        }

    def eth_getTransactionCount(self, address: object, at: object = None) -> str:
        if at == "pending":
            return hex(self.node.pending_nonce(wire.data(address, 20)))
        return hex(self._state(at).get_nonce(wire.data(address, 20)))

    def eth_sendRawTransaction(self, raw: object) -> str:
        return to_hex(self.node.submit(wire.data(raw)))

    def eth_call(self, request: object, at: object = None) -> str:
        outcome = self._simulate(_message(request, CALL_GAS), self._block(at).header)
        if outcome.error:
            raise outcome.error
        return to_hex(outcome.output)

    def eth_estimateGas(self, request: object, at: object = None) -> str:
        message = _message(request, evm.MAX_GAS)
        header = self._block(at).header
        if at in _HEAD:
            header = self._blocks.next_header(int(time.time()))
        enough = min(message.gas, evm.MAX_GAS)
        if message.max_fee_per_gas:
            spare = self._state(at).get_balance(message.sender) - message.value
            enough = min(enough, max(21000, spare // message.max_fee_per_gas))
        outcome = self._simulate(replace(message, gas=enough), header)
        if outcome.error:
            short = str(outcome.error) == "out of gas"
            raise Refusal(f"gas required exceeds allowance ({enough})") if short else outcome.error
        # What it used nearly always serves. Calls hold back a 64th, and a store wants 2300 spare.
        for gas in _rising(outcome.gas_peak, enough):
            if not self._simulate(replace(message, gas=gas), header).error:
                return hex(gas)
        return hex(enough)

    def eth_getBlockByNumber(self, at: object, full: object = False) -> Json | None:
        block = self._find(at)
        return views.block(block, bool(full)) if block else None

    def eth_getBlockByHash(self, block_hash: object, full: object = False) -> Json | None:
        return self.eth_getBlockByNumber({"blockHash": block_hash}, full)

    def eth_getBlockTransactionCountByNumber(self, at: object) -> str | None:
        block = self._find(at)
        return hex(len(block.entries)) if block else None

    def eth_getBlockReceipts(self, at: object) -> list[Json] | None:
        block = self._find(at)
        return [views.receipt(entry) for entry in block.entries] if block else None

    def eth_getTransactionByHash(self, transaction_hash: object) -> Json | None:
        found = self._transaction(transaction_hash)
        return views.transaction(found, self._blocks.entries.get(found.hash)) if found else None

    def eth_getTransactionByBlockNumberAndIndex(self, at: object, index: object) -> Json | None:
        block, place = self._find(at), wire.quantity(index)
        if block is None or place >= len(block.entries):
            return None
        return views.transaction(block.entries[place].transaction, block.entries[place])

    def eth_getTransactionByBlockHashAndIndex(
        self, block_hash: object, index: object
    ) -> Json | None:
        return self.eth_getTransactionByBlockNumberAndIndex({"blockHash": block_hash}, index)

    def eth_getRawTransactionByHash(self, transaction_hash: object) -> str:
        found = self._transaction(transaction_hash)
        return to_hex(found.raw if found else b"")

    def eth_getTransactionReceipt(self, transaction_hash: object) -> Json | None:
        entry = self._blocks.entries.get(wire.data(transaction_hash, 32))
        return views.receipt(entry) if entry else None

    def eth_getLogs(self, query: object) -> list[Json]:
        query = _table(query)
        addresses = {wire.data(address, 20) for address in _list(query.get("address"))}
        topics = [_topics(choices) for choices in _list(query.get("topics"))]
        if len(topics) > 4:
            raise Refusal("exceed max topics")
        choices: list[list[tuple[bytes | int, ...]]] = [[(address,) for address in addresses]]
        choices += [[(place, topic) for topic in each] for place, each in enumerate(topics)]
        return [
            views.log(entry, index)
            for number in self._logged(*self._range(query), choices)
            for entry in self._blocks.all[number].entries
            for index, (address, found, _) in enumerate(entry.outcome.logs)
            if (not addresses or address in addresses)
            and len(found) >= len(topics)
            and all(not each or topic in each for each, topic in zip(topics, found, strict=False))
        ]

    def _range(self, query: Json) -> tuple[int, int]:
        if query.get("blockHash"):
            number = self._block({"blockHash": query["blockHash"]}).header.block_number
            return number, number
        first, last = self._number(query.get("fromBlock")), self._number(query.get("toBlock"))
        if first > last:
            raise Refusal("invalid block range params", wire.INVALID_PARAMS)
        if last >= len(self._blocks.all):
            raise Refusal("block range extends beyond current head block", wire.INVALID_PARAMS)
        return first, last

    def _logged(
        self, first: int, last: int, choices: list[list[tuple[bytes | int, ...]]]
    ) -> Iterable[int]:
        """The blocks in the range that the most selective part of a filter allows."""
        candidates = [
            [
                numbers[bisect_left(numbers, first) : bisect_right(numbers, last)]
                for numbers in (self._blocks.logged.get(key, []) for key in keys)
            ]
            for keys in choices
            if keys
        ]
        if not candidates:
            return range(first, last + 1)
        return sorted(set().union(*min(candidates, key=lambda runs: sum(map(len, runs)))))

    def _transaction(self, transaction_hash: object) -> evm.Transaction | None:
        key = wire.data(transaction_hash, 32)
        entry = self._blocks.entries.get(key)
        return entry.transaction if entry else self.node.waiting.get(key)

    def _number(self, at: object) -> int:
        if at in _HEAD:
            return len(self._blocks.all) - 1
        return 0 if at == "earliest" else wire.quantity(at)

    def _find(self, at: object) -> Block | None:
        if isinstance(at, dict):
            at = at.get("blockHash") or at.get("blockNumber")
        if isinstance(at, str) and len(at) == 66:
            return self._blocks.by_hash.get(wire.data(at, 32))
        number = self._number(at)
        return self._blocks.all[number] if number < len(self._blocks.all) else None

    def _block(self, at: object) -> Block:
        if block := self._find(at):
            return block
        raise Refusal("header not found")

    def _state(self, at: object) -> evm.State:
        return self.node.state if at in _HEAD else self._blocks.state(self._block(at).header)

    def _simulate(self, message: evm.Message, header: Any) -> evm.Outcome:
        if 0 < message.max_fee_per_gas < header.base_fee_per_gas:
            raise Refusal("max fee per gas less than block base fee")
        return evm.simulate(self._blocks.state(header, free=not message.max_fee_per_gas), message)


def _message(request: object, gas: int) -> evm.Message:
    given = {name: value for name, value in _table(request).items() if value is not None}
    price = given.get("gasPrice", "0x0")
    return evm.Message(
        sender=wire.data(given.get("from", "0x" + "00" * 20), 20),
        to=wire.data(given["to"], 20) if "to" in given else b"",
        nonce=0,
        gas=min(gas, wire.quantity(given.get("gas", "0x0")) or gas),
        value=wire.quantity(given.get("value", "0x0")),
        data=wire.data(given.get("input", given.get("data", "0x"))),
        max_fee_per_gas=wire.quantity(given.get("maxFeePerGas", price)),
        max_priority_fee_per_gas=wire.quantity(given.get("maxPriorityFeePerGas", price)),
        access_list=[
            (wire.data(item.get("address"), 20), sorted(_topics(item.get("storageKeys"))))
            for item in map(_table, _list(given.get("accessList")))
        ],
    )


def _rising(gas: int, limit: int) -> Iterable[int]:
    step = gas // 63 + 2300
    while gas < limit:
        yield gas
        gas, step = gas + step, step * 2


def _reward(block: Block, percentile: float) -> int:
    """The tip paid at that share of the block's gas, counting from the cheapest."""
    remaining, tip = block.header.gas_used * percentile / 100, 0
    for entry in sorted(block.entries, key=views.gas_price):
        tip = views.gas_price(entry) - block.header.base_fee_per_gas
        remaining -= entry.outcome.gas_used
        if remaining <= 0:
            break
    return tip


def _topics(choices: object) -> set[int]:
    """Empty for "any"."""
    listed = _list(choices)
    return set() if None in listed else {int.from_bytes(wire.data(each, 32)) for each in listed}


def _list(value: object) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _table(value: object) -> Json:
    if not isinstance(value, dict):
        raise wire.invalid("want an object")
    return value
