"""The chain itself: blocks, the state after each, and indexes of transactions and logs."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from eth.constants import BLANK_ROOT_HASH, ZERO_ADDRESS, ZERO_HASH32
from eth.db.atomic import AtomicDB
from eth.db.trie import make_trie_root_and_nodes
from eth.rlp.logs import Log
from eth.rlp.receipts import Receipt
from eth.vm.execution_context import ExecutionContext
from eth.vm.forks.prague.blocks import PragueBlockHeader
from eth.vm.forks.prague.receipts import PragueTypedReceipt
from eth.vm.forks.prague.state import PragueState

from sigmote.chains import CHAIN_ID, DEVELOPMENT_BALANCE, DEVELOPMENT_KEY
from sigmote.ethereum.nodes.embedded import evm

GAS_LIMIT = 30_000_000
GENESIS_BASE_FEE = 10**9


@dataclass(slots=True)
class Block:
    header: Any
    entries: list["Entry"] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Entry:
    """A transaction in its block."""

    block: Block
    index: int
    first_log: int
    transaction: evm.Transaction
    outcome: evm.Outcome
    receipt: Any


def next_base_fee(header: Any) -> int:
    """EIP-1559."""
    target = GAS_LIMIT // 2
    change = header.base_fee_per_gas * abs(header.gas_used - target) // target // 8
    return int(header.base_fee_per_gas + (max(change, 1) if header.gas_used > target else -change))


class Blocks:
    """py-evm's own chain class checks each signature and block again and again, and moves the
    clock on by a second a block. This one only builds, and lets blocks share a second."""

    def __init__(self) -> None:
        self._database = AtomicDB()
        self.all: list[Block] = []
        self.by_hash: dict[bytes, Block] = {}
        self.entries: dict[bytes, Entry] = {}
        self.logged: dict[tuple[bytes | int, ...], list[int]] = {}
        """Rising block numbers for each (address,), and each (position, topic), of a log."""
        header = _header(0, ZERO_HASH32, 0, GENESIS_BASE_FEE, BLANK_ROOT_HASH)
        state = self.state(header)
        state.set_balance(bytes.fromhex(DEVELOPMENT_KEY.address[2:]), DEVELOPMENT_BALANCE)
        self.append(self.seal(header, state, []))

    @property
    def head(self) -> Any:
        return self.all[-1].header

    def next_header(self, timestamp: int) -> Any:
        head = self.head
        timestamp = max(timestamp, head.timestamp)
        return _header(len(self.all), head.hash, timestamp, next_base_fee(head), head.state_root)

    def state(self, header: Any, free: bool = False) -> evm.State:
        """A private copy of the state at `header`. `free` takes the base fee away, for calls."""
        ancestors = (self.all[n].header.hash for n in reversed(range(header.block_number)))
        context = ExecutionContext(
            coinbase=ZERO_ADDRESS,
            timestamp=header.timestamp,
            block_number=header.block_number,
            difficulty=0,
            mix_hash=header.mix_hash,
            gas_limit=GAS_LIMIT,
            prev_hashes=ancestors,
            chain_id=CHAIN_ID,
            base_fee_per_gas=0 if free else header.base_fee_per_gas,
            excess_blob_gas=0,
        )
        return PragueState(self._database, context, header.state_root)

    def seal(
        self, header: Any, state: evm.State, ran: Iterable[tuple[evm.Transaction, evm.Outcome]]
    ) -> Block:
        """The block that holds what was run on `state`."""
        block = Block(header)
        gas = logs = bloom = 0
        for index, (transaction, outcome) in enumerate(ran):
            gas += outcome.gas_used
            receipt = _receipt(transaction, outcome, gas)
            block.entries.append(Entry(block, index, logs, transaction, outcome, receipt))
            logs += len(outcome.logs)
            bloom |= receipt.bloom
        state.persist()
        block.header = header.copy(
            state_root=state.state_root,
            transaction_root=_root([entry.transaction.signed for entry in block.entries]),
            receipt_root=_root([entry.receipt for entry in block.entries]),
            gas_used=gas,
            bloom=bloom,
        )
        return block

    def append(self, block: Block) -> None:
        keys: set[tuple[bytes | int, ...]] = set()
        for entry in block.entries:
            self.entries[entry.transaction.hash] = entry
            for address, topics, _ in entry.outcome.logs:
                keys.update([(address,), *enumerate(topics)])
        for key in keys:
            self.logged.setdefault(key, []).append(len(self.all))
        self.by_hash[block.header.hash] = block
        self.all.append(block)


def _header(number: Any, parent: Any, timestamp: int, base_fee: int, state_root: Any) -> Any:
    return PragueBlockHeader(
        difficulty=0,
        block_number=number,
        gas_limit=GAS_LIMIT,
        timestamp=timestamp,
        parent_hash=parent,
        state_root=state_root,
        nonce=bytes(8),
        base_fee_per_gas=base_fee,
    )


def _receipt(transaction: evm.Transaction, outcome: evm.Outcome, gas_so_far: int) -> Any:
    logs = [Log(*log) for log in outcome.logs]
    plain = Receipt(b"" if outcome.error else b"\x01", gas_so_far, logs)
    kind = transaction.message.type_id
    return PragueTypedReceipt(kind, plain) if kind else plain


def _root(items: list[Any]) -> bytes:
    return make_trie_root_and_nodes(items)[0]
