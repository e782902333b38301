"""Moves the queue to the registry, one transaction at a time.

Only the registry's heads say what is committed, so a transaction that is lost, repeated, replaced
or undone costs time and nothing else. Each is stored before it is sent: after a kill the same one
goes again, and it is not paid for twice.
"""

import threading
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from sigmote import ethereum
from sigmote.errors import SigmoteError
from sigmote.keystore import Key
from sigmote.ledgers.ethereum import Ethereum, account, contract
from sigmote.ledgers.ethereum.rpc import Refused, number, well_formed
from sigmote.relay import plan
from sigmote.relay.chain import Chain, Tip
from sigmote.relay.store import Queued, Store
from sigmote.relay.wire import Question

MAX_GAS = 8_000_000
_POLL_S, _RETRY_S, _IDLE_S = 0.1, 1, 60
_FEES = ("gasPrice", "maxFeePerGas", "maxPriorityFeePerGas")
_CALL = ("chainId", "nonce", "gas", "to", "data")
_IN_HAND = (*account.ALREADY_THERE, "nonce too low", "underpriced")


@dataclass(frozen=True)
class Terms:
    fee_cap: int = 200 * 10**9
    patience_s: float = 30
    """Then a transaction that is in no block offers more."""
    gather_s: float = 0
    """The least time between transactions."""


class Submitter:
    def __init__(
        self,
        ledger: Ethereum,
        chain: Chain,
        store: Store,
        payer: Key,
        terms: Terms,
        notify: Callable[[str], None],
    ) -> None:
        """`ledger` is for this alone, so that estimates and sends do not hold devices up."""
        self._rpc, self._legacy = ledger.rpc, ledger.settings.ledger != "ethereum"
        self._chain, self._store, self._payer, self._terms = chain, store, payer, terms
        self._notify = notify
        self._work = threading.Event()
        self._offered_at: float | None = None
        self._next_at = 0.0
        self.stalled = False

    def wake(self) -> None:
        self._work.set()

    def run(self, stop: threading.Event) -> None:
        """Until `stop` is set and `wake` is called."""
        while not stop.is_set():
            self._work.clear()
            try:
                busy = self.step()
            except SigmoteError as error:
                self.stalled = True
                self._notify(f"Trying again: {error}")
                stop.wait(_RETRY_S)
                continue
            self.stalled = False
            if not stop.is_set():
                (stop if busy else self._work).wait(_POLL_S if busy else _IDLE_S)

    @well_formed(passing=())
    def step(self) -> bool:
        """Whether anything was queued."""
        streams: dict[Question, list[Queued]] = defaultdict(list)
        for batch in self._store.queued():
            streams[Question(batch.signer, batch.header.stream)].append(batch)
        if not streams:
            return False
        with self._chain.held() as tip:
            states = list(zip(streams.values(), self._chain.standings([*streams]), strict=True))
        self._store.remove([batch for state in states for batch in plan.finished(*state)])
        if runs := [run for state in states if (run := plan.due(*state))]:
            self._submit(runs, tip)
        return True

    def _submit(self, runs: list[list[Queued]], tip: Tip) -> None:
        address = self._payer.address
        nonce = number(self._rpc.call("eth_getTransactionCount", address, hex(tip.height)))
        raw = self._store.flight(address)
        if raw and (flight := ethereum.decode_transaction(raw))["nonce"] == nonce:
            self._nurse(raw, flight)
        elif time.monotonic() >= self._next_at:
            batches = list(plan.load(runs, min(tip.gas_limit // 2, MAX_GAS)))
            if entries := self._store.entries(batches):
                self._launch(entries, nonce, tip)

    def _launch(self, entries: list[bytes], nonce: int, tip: Tip) -> None:
        fees = self._fees({})
        try:
            count, data, gas = self._fit(entries)
        except Refused:
            if self._rpc.height() > tip.height:
                return  # They may have landed meanwhile, from another relay for one.
            raise
        gas = min(gas + gas // 4, tip.gas_limit - tip.gas_limit // 512)
        call = (self._chain.id, nonce, gas, self._chain.contract, data)
        name = self._sign_and_send(dict(zip(_CALL, call, strict=True)) | fees)
        self._next_at = time.monotonic() + self._terms.gather_s
        self._notify(f"Sent {count} batch{'es' * (count > 1)} in {name}")

    def _fit(self, entries: list[bytes]) -> tuple[int, bytes, int]:
        """As many as the node will run within `MAX_GAS`: their count, the call and its gas."""
        while True:
            data = contract.encode("submitSigned", entries)
            trial = {"from": self._payer.address, "to": self._chain.contract}
            try:
                gas = number(self._rpc.call("eth_estimateGas", trial | {"data": "0x" + data.hex()}))
                if gas <= MAX_GAS or len(entries) == 1:
                    return len(entries), data, gas
            except Refused:
                if len(entries) == 1:
                    raise
            entries = entries[: len(entries) // 2]

    def _nurse(self, raw: bytes, flight: dict[str, Any]) -> None:
        """After a restart the node may lack it, so it goes again before it is outbid."""
        if self._offered_at is None:
            self._send(raw)
        elif time.monotonic() - self._offered_at >= self._terms.patience_s:
            before = {name: flight[name] for name in _FEES if name in flight}
            if (fees := self._fees(before)) == before:
                self._send(raw)
            else:
                name = self._sign_and_send({name: flight[name] for name in _CALL} | fees)
                self._notify(f"Offered more in {name}")

    def _fees(self, before: dict[str, int]) -> dict[str, int]:
        """The going rate, or what it takes to replace a transaction that offered `before`."""
        cap, legacy = self._terms.fee_cap, self._legacy or "gasPrice" in before
        if number(self._rpc.call("eth_gasPrice")) > cap:
            raise SigmoteError("gas costs more than the cap; wait, or raise --fee-cap")
        fees = account.fees(self._rpc, legacy)
        return {
            name: min(max(fee, _raised(before.get(name, 0))), cap) for name, fee in fees.items()
        }

    def _sign_and_send(self, fields: dict[str, Any]) -> str:
        raw = ethereum.sign_transaction(fields, self._payer.secret)
        self._store.set_flight(self._payer.address, raw)
        self._offered_at = None
        self._send(raw)
        return "0x" + ethereum.transaction_hash(raw).hex()

    def _send(self, raw: bytes) -> None:
        try:
            self._rpc.call("eth_sendRawTransaction", "0x" + raw.hex())
        except Refused as refusal:
            if not any(words in refusal.reason.lower() for words in _IN_HAND):
                self._store.set_flight(self._payer.address, None)  # The next is made afresh.
                raise SigmoteError(
                    f"the node refused the transaction: {refusal.reason}; "
                    f"check that {self._payer.address} has funds and may transact"
                ) from None
        self._offered_at = time.monotonic()


def _raised(fee: int) -> int:
    """Nodes replace a transaction for a tenth more. At a price of 0 none does."""
    return fee + fee // 8 + 1 if fee else 0
