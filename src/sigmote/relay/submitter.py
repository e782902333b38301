"""Moves the queue to the registry, one transaction at a time.

Only the registry's heads say what is committed, so a transaction that is lost, repeated, replaced
or undone costs time and nothing else. Each is stored before it is sent: after a kill the same one
goes again, and it is not paid for twice.
"""

import math
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate, takewhile
from typing import Any

from sigmote import ethereum
from sigmote.errors import SigmoteError
from sigmote.ethereum.ledger import Ethereum, account, contract
from sigmote.ethereum.ledger.rpc import Refused, number, well_formed
from sigmote.keystore import Key
from sigmote.relay import plan
from sigmote.relay.agenda import Agenda
from sigmote.relay.chain import Chain, Standing, Tip
from sigmote.relay.store import Queued, Store
from sigmote.relay.wire import Question
from sigmote.transport.web import TooMuch

MAX_GAS = 15_000_000
_CALL_DATA, _LEGACY_CALL_DATA = 120_000, 60_000  # geth takes 128 KiB, and GoQuorum 64.
_POLL_S, _RETRY_S, _WATCH_S, _CHECK_S, _IDLE_S = 0.1, 1, 1, 2, 60
_MOST, _TIP = "maxFeePerGas", "maxPriorityFeePerGas"
_FEES = ("gasPrice", _MOST, _TIP)
_CALL = ("chainId", "nonce", "gas", "to", "data")
_SUBMIT = contract.encode("submitSigned", [])[:-32]
_IN_HAND = (*account.ALREADY_THERE, "nonce too low")
_OVERSIZED = (
    *("oversized", "too large", "too big", "gas limit reached", "gas limit too high"),
    *("exceeds block gas limit", "exceeds max transaction gas limit", "exceeds allowance"),
)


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
        self._next_at = self._checked_at = 0.0
        self._agenda = Agenda()
        self._flying: tuple[Tip, bytes, dict[str, Any]] | None = None
        """A transaction that was not in that block, raw and by its fields."""
        self._rate: tuple[float, account.Offer] = 0, {}
        """A first offer, and until when it will do."""
        self._nonce: int | None = None
        """Of the stored transaction, if this run made it."""
        self._waits = self.transactions = 0
        self._watching = self._too_cheap = False
        self.stalled = False

    def wake(self) -> None:
        if not self._work.is_set():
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
            if busy:
                stop.wait(self._pause_s())
            elif not stop.is_set():
                self._work.wait(_WATCH_S if self._watching else _IDLE_S)

    def _pause_s(self) -> float:
        """The longer a block is in coming, the less often the node is asked for it."""
        waited = time.monotonic() - self._offered_at if self._flying and self._offered_at else 0
        return min(max(waited / 2, _POLL_S), _WATCH_S)

    @well_formed(passing=())
    def step(self) -> bool:
        """Whether any batch was on its way to being settled."""
        agenda = self._agenda
        agenda.add(self._store.touched())
        self._watching = bool(agenda.devices)
        if not agenda.devices:
            return False
        with self._chain.held() as tip:
            # While a transaction waits for a block, no stream has news.
            flying = self._flying if self._flying and self._flying[0] == tip else None
            streams = [] if flying else agenda.next(tip, self._chain.is_on_chain)
            held = {each: self._held(each) for each in streams}
            in_haste = {each for each in streams if not plan.may_be_final(held[each], tip)}
            standings = self._chain.standings(streams, in_haste)
        self._flying = None
        if flying:
            self._nurse(*flying)
            return True
        runs = self._review(held, standings, tip)
        if any(runs):
            self._submit(runs, tip)
        return any(runs) or agenda.has_ripe or (self._chain.has_depth and bool(agenda.devices))

    def _review(
        self, streams: dict[Question, list[Queued]], standings: list[Standing], tip: Tip
    ) -> list[list[Queued]]:
        """Records how far each stream has come. Returns the batches that each can send."""
        all_finished: list[Queued] = []
        all_committed, runs, rests = set(), [], {}
        for (stream, held), at in zip(streams.items(), standings, strict=True):
            due, committed = plan.due(held, at), plan.committed(held, at.latest)
            finished = set(plan.finished(held, at, {*due, *committed}))
            unripe = [each for each in committed if each not in finished]
            all_committed.update(committed)
            all_finished += finished
            height = plan.next_look(unripe, tip)
            if len(unripe) + len(finished) == len(held):
                rests[stream] = height
            else:
                runs.append(list(takewhile(lambda b: b.sendable, due)))
                self._agenda.wait(stream, at_the_back=not runs[-1])
        self._store.advance(all_committed, all_finished)
        for stream, height in rests.items():
            self._agenda.rest(stream, height)
        return runs

    def _held(self, stream: Question) -> list[Queued]:
        """Oldest first."""
        held = self._store.stream(self._agenda.devices[stream], stream.stream)
        return [each for each in held if each.signer == stream.key and not each.final]

    def _submit(self, runs: list[list[Queued]], tip: Tip) -> None:
        address = self._payer.address
        at = {"blockHash": tip.block.hash}
        nonce = number(self._rpc.call("eth_getTransactionCount", address, at))
        raw = self._store.flight(address) if self._nonce in (None, nonce) else None
        if raw and (flight := ethereum.decode_transaction(raw))["nonce"] == nonce:
            self._nurse(tip, raw, flight)
        elif time.monotonic() >= self._next_at:
            room = _LEGACY_CALL_DATA if self._legacy else _CALL_DATA
            batches = list(plan.load(runs, _budget(tip), room))
            if entries := self._store.entries(batches):
                self._launch(entries, nonce, tip)

    def _launch(self, entries: dict[Queued, bytes], nonce: int, tip: Tip) -> None:
        """No two nodes word their limits alike, so any refusal halves the load."""
        self._waits = 0
        if time.monotonic() >= self._rate[0]:
            self._rate = time.monotonic() + _CHECK_S, self._fees({})
        fees, batches = self._rate[1], list(entries)
        while True:
            data = call_data([entries[each] for each in batches])
            try:
                gas = self._gas(data, tip)
                if gas <= MAX_GAS or len(batches) == 1:
                    call = (self._chain.id, nonce, gas, self._chain.contract, data)
                    name = self._sign_and_send(dict(zip(_CALL, call, strict=True)) | fees, tip)
                    break
                fitting = len(batches) * MAX_GAS // gas
            except (Refused, TooMuch) as refusal:
                if len(batches) == 1:
                    self._give_way(batches[0], refusal, tip)
                    return
                fitting = len(batches) // 2
            batches = batches[: max(fitting, 1)]
        room = min(
            len(batches) * MAX_GAS * 19 // (20 * gas or 1), _budget(tip) // plan.rough_gas(0, 0)
        )
        self._agenda.fly((Question(each.signer, each.header.stream) for each in batches), room)
        self.transactions += 1
        self._next_at = time.monotonic() + self._terms.gather_s
        self._notify(f"Sent {len(batches)} batch{'es' * (len(batches) > 1)} in {name}")

    def _gas(self, data: bytes, tip: Tip) -> int:
        trial = {"from": self._payer.address, "to": self._chain.contract, "data": "0x" + data.hex()}
        gas = number(self._rpc.call("eth_estimateGas", trial))
        return min(gas + gas // 4, tip.gas_limit - tip.gas_limit // 512)

    def _give_way(self, batch: Queued, refusal: SigmoteError, tip: Tip) -> None:
        """After the node has refused a single batch."""
        reason = refusal.reason if isinstance(refusal, Refused) else "it is too large"
        if any(words in reason.lower() for words in _OVERSIZED) and not batch.committed:
            batch.oversized = True
            self._notify(f"The node refused a batch, which its device must split: {reason}")
        # In a newer block it may have landed, from another relay for one.
        elif self._rpc.call("eth_getBlockByNumber", "latest", False)["hash"] == tip.block.hash:
            raise SigmoteError(
                f"the node refused the transaction: {reason}; "
                f"check that {self._payer.address} has funds and may transact"
            )

    def _nurse(self, tip: Tip, raw: bytes, flight: dict[str, Any]) -> None:
        """After a restart or a reorganisation the node may lack it, so it goes again."""
        now, self._flying = time.monotonic(), (tip, raw, flight)
        patience_s = min(self._terms.patience_s, _CHECK_S if self._too_cheap else math.inf)
        if self._offered_at is None:
            self._offered_at = now
            self._send(raw)
        elif now - self._offered_at >= patience_s:
            self._offered_at = now
            self._waits += 1
            before = {name: flight[name] for name in _FEES if name in flight}
            if (fees := self._fees(before)) == before:
                self._send(raw)
            else:
                name = self._sign_and_send({name: flight[name] for name in _CALL} | fees, tip)
                self._notify(f"Offered more in {name}")
        elif now - self._checked_at >= _CHECK_S:
            self._checked_at = now
            if not self._rpc.call("eth_getTransactionByHash", _name(raw)):
                self._send(raw)

    def _fees(self, before: account.Offer) -> account.Offer:
        """The going rate, or what it takes to replace a transaction that offered `before`."""
        cap, legacy = self._terms.fee_cap, self._legacy or "gasPrice" in before
        rate = account.fees(self._rpc, legacy, self._waits)
        # The most that is offered is twice the base fee and the tip.
        least = rate.get("gasPrice", (rate.get(_MOST, 0) - rate.get(_TIP, 0)) // 2)
        if least > cap:
            raise SigmoteError("gas costs more than the cap; wait, or raise `fee_cap=`")
        return {name: min(fee, cap) for name, fee in account.outbid(before, rate).items()}

    def _sign_and_send(self, fields: dict[str, Any], tip: Tip) -> str:
        raw = ethereum.sign_transaction(fields, self._payer.secret)
        self._store.set_flight(self._payer.address, raw)
        self._offered_at, self._nonce, self._flying = None, fields["nonce"], None
        self._send(raw)
        self._offered_at, self._flying = time.monotonic(), (tip, raw, fields)
        return _name(raw)

    def _send(self, raw: bytes) -> None:
        self._checked_at, self._too_cheap = time.monotonic(), False
        try:
            self._rpc.call("eth_sendRawTransaction", "0x" + raw.hex())
        except (Refused, TooMuch) as refusal:
            reason = refusal.reason.lower() if isinstance(refusal, Refused) else ""
            if account.is_too_cheap(reason):
                self._too_cheap = True
                self._notify(f"The node wants a higher offer, which will follow: {reason}")
            elif not any(words in reason for words in _IN_HAND):
                self._store.set_flight(self._payer.address, None)  # The next is made afresh.
                self._flying = None
                raise


def call_data(entries: Sequence[bytes]) -> bytes:
    """Of `submitSigned`. The general codec is slow over hundreds of entries."""
    tails = [len(each).to_bytes(32) + each + bytes(-len(each) % 32) for each in entries]
    places = accumulate(map(len, tails[:-1]), initial=32 * len(tails))
    return b"".join([_SUBMIT, *[each.to_bytes(32) for each in (len(tails), *places)], *tails])


def _budget(tip: Tip) -> int:
    return min(tip.gas_limit // 2, MAX_GAS)


def _name(raw: bytes) -> str:
    return "0x" + ethereum.transaction_hash(raw).hex()
