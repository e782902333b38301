"""The pool of waiting transactions, the mining of them, and the journal that outlives a run."""

import json
import os
import threading
import time
from collections.abc import Iterator
from pathlib import Path

from sigmote.errors import SigmoteError
from sigmote.ethereum.nodes.embedded import evm
from sigmote.ethereum.nodes.embedded.blocks import GAS_LIMIT, Blocks
from sigmote.ethereum.nodes.embedded.wire import Refusal

POOL_SIZE = 5120
MIN_TIP = 1
PRICE_BUMP_PERCENT = 10
FEE_CAP = 10**18


class Node:
    """Hold `lock` around every use."""

    def __init__(self, journal: Path, instant: bool) -> None:
        self.instant = instant
        self.lock = threading.Lock()
        self.blocks = Blocks()
        self.waiting: dict[bytes, evm.Transaction] = {}
        self.state = self.blocks.state(self.blocks.head)
        """At the head; only for reading."""
        self._by_sender: dict[bytes, dict[int, evm.Transaction]] = {}
        self._news = False
        self._journal = journal
        if journal.exists():
            self._replay()

    def submit(self, raw: bytes) -> bytes:
        new = evm.decode(raw)
        message = new.message
        if new.hash in self.waiting:
            raise Refusal("already known")
        if (fee := message.gas * message.max_fee_per_gas) > FEE_CAP:
            raise Refusal(
                f"tx fee ({fee / 1e18:.2f} ether) exceeds the configured cap (1.00 ether)"
            )
        if (tip := message.max_priority_fee_per_gas) < MIN_TIP:
            raise Refusal(
                f"transaction gas price below minimum: gas tip cap {tip}, minimum needed {MIN_TIP}"
            )
        if message.nonce < (nonce := self.state.get_nonce(message.sender)):
            raise Refusal(f"nonce too low: next nonce {nonce}, tx nonce {message.nonce}")
        message.check_funds(self.state.get_balance(message.sender))
        if old := self._by_sender.get(message.sender, {}).get(message.nonce):
            if not _outbids(message, old.message):
                raise Refusal("replacement transaction underpriced")
            self._drop(old)
        elif len(self.waiting) >= POOL_SIZE:
            raise Refusal("txpool is full")
        self.waiting[new.hash] = new
        self._by_sender.setdefault(message.sender, {})[message.nonce] = new
        self._news = True
        return new.hash

    def pending_nonce(self, sender: bytes) -> int:
        """It stops at a gap, as geth's does."""
        nonce: int = self.state.get_nonce(sender)
        while nonce in self._by_sender.get(sender, ()):
            nonce += 1
        return nonce

    def pool_status(self) -> tuple[int, int]:
        """How many transactions are pending, and how many are queued behind a gap."""
        pending = sum(self.pending_nonce(a) - self.state.get_nonce(a) for a in self._by_sender)
        return pending, len(self.waiting) - pending

    def settle(self) -> None:
        """Without a block period, mine all that can be mined. Called after each HTTP request."""
        while self.instant and self._news:
            self._news = self.mine() and bool(self.waiting)

    def mine(self, even_empty: bool = False) -> bool:
        # Else two chains that start within a second would have the same blocks.
        extra = os.urandom(8 * (len(self.blocks.all) == 1))
        header = self.blocks.next_header(int(time.time())).copy(extra_data=extra)
        state = self.blocks.state(header)
        ran = list(self._run_pool(state))
        if not ran and not even_empty:
            return False
        block = self.blocks.seal(header, state, ran)
        record = {
            "hash": block.header.hash.hex(),
            "timestamp": header.timestamp,
            "transactions": [transaction.raw.hex() for transaction, _ in ran],
        } | ({"extra": extra.hex()} if extra else {})
        with self._journal.open("a") as journal:
            journal.write(json.dumps(record) + "\n")
        self.blocks.append(block)
        self.state = self.blocks.state(block.header)
        return True

    def _run_pool(self, state: evm.State) -> Iterator[tuple[evm.Transaction, evm.Outcome]]:
        room = GAS_LIMIT
        for sender, queue in list(self._by_sender.items()):
            while transaction := queue.get(state.get_nonce(sender)):
                message = transaction.message
                if message.gas > room or message.max_fee_per_gas < state.base_fee:
                    break
                self._drop(transaction)
                if message.cost <= state.get_balance(sender):
                    outcome = evm.apply(state, message)
                    room -= outcome.gas_used
                    yield transaction, outcome

    def _drop(self, transaction: evm.Transaction) -> None:
        sender = transaction.message.sender
        del self.waiting[transaction.hash], self._by_sender[sender][transaction.message.nonce]
        if not self._by_sender[sender]:
            del self._by_sender[sender]

    def _replay(self) -> None:
        whole = 0
        with self._journal.open("rb") as journal:
            for number, line in enumerate(journal, 1):
                if not line.endswith(b"\n"):
                    break  # cut short by a kill, before any client heard of that block
                try:
                    self._replay_block(line)
                except Exception as error:
                    raise SigmoteError(
                        f"{self._journal} is damaged at line {number} ({error}); delete that line "
                        "and the rest to keep the blocks before it"
                    ) from None
                whole += len(line)
        os.truncate(self._journal, whole)
        self.state = self.blocks.state(self.blocks.head)

    def _replay_block(self, line: bytes) -> None:
        record = json.loads(line)
        extra = bytes.fromhex(record.get("extra", ""))
        header = self.blocks.next_header(record["timestamp"]).copy(extra_data=extra)
        state = self.blocks.state(header)
        transactions = [evm.decode(bytes.fromhex(raw)) for raw in record["transactions"]]
        ran = [(each, evm.apply(state, each.message)) for each in transactions]
        block = self.blocks.seal(header, state, ran)
        if block.header.hash.hex() != record["hash"]:
            raise ValueError("the block's hash differs")
        self.blocks.append(block)


def _outbids(new: evm.Message, old: evm.Message) -> bool:
    pairs = (
        (new.max_fee_per_gas, old.max_fee_per_gas),
        (new.max_priority_fee_per_gas, old.max_priority_fee_per_gas),
    )
    return all(a > b and a >= b * (100 + PRICE_BUMP_PERCENT) // 100 for a, b in pairs)
