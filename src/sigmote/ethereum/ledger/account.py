"""The admin's transactions: price, sign, send, and wait for the receipts."""

import logging
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from sigmote import ethereum
from sigmote.errors import InputError, SigmoteError
from sigmote.ethereum.ledger import contract
from sigmote.ethereum.ledger.rpc import Refused, Rpc, number
from sigmote.keystore import Key

Offer = dict[str, int]

RECEIPT_TIMEOUT_S = 300
PATIENCE_S = 20
_MAX_REFUSALS = 24
_IN_FLIGHT = 16  # What geth's pool guarantees an account.
ALREADY_THERE = ("already known", "known transaction", "already imported")
_GWEI = 10**9
_MAX_DOUBLINGS = 64
_TOO_CHEAP = ("underpriced", "gas price below", "tip cap", "fee cap less", "feetoolow", "base fee")

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Call:
    to: str | None
    """None creates a contract."""
    data: bytes = b""
    value: int = 0


@dataclass
class _Flight:
    fields: dict[str, Any]
    """All but the offer."""
    offer: Offer = field(default_factory=dict)
    hashes: list[str] = field(default_factory=list)
    """Of each version that was sent. Any of them may land."""


def fees(rpc: Rpc, legacy: bool, waits: int = 0) -> Offer:
    """As a transaction's fields. The tip is the node's price less the base fee, but at most 1 gwei
    or the base fee, whichever is more. That bound doubles with each of `waits`: the times that the
    transaction was left waiting, or refused as too cheap."""
    # Not eth_maxPriorityFeePerGas: an idle Besu advises 0, and then refuses that.
    price = number(rpc.call("eth_gasPrice"))
    stated = rpc.call("eth_getBlockByNumber", "latest", False).get("baseFeePerGas")
    if stated is None:
        return {"gasPrice": price}
    base = number(stated)
    tip = min(max(price - base, 0), max(_GWEI, base) << min(waits, _MAX_DOUBLINGS))
    if legacy:
        return {"gasPrice": min(price, base + tip)}
    return {"maxFeePerGas": 2 * base + tip, "maxPriorityFeePerGas": tip}


def outbid(before: Offer, rate: Offer) -> Offer:
    """`rate`, or what it takes to replace a transaction that offered `before`. Nodes ask for a
    tenth more, and at a price of 0 none replaces it."""
    least = {name: fee + fee // 8 + 1 for name, fee in before.items() if fee}
    return {name: max(fee, least.get(name, 0)) for name, fee in rate.items()}


def is_too_cheap(reason: str) -> bool:
    """Whether a node's refusal of a transaction asks for a higher offer."""
    return any(words in reason.lower() for words in _TOO_CHEAP)


class Account:
    def __init__(self, rpc: Rpc, key: Key, legacy: bool) -> None:
        if key.curve != "secp256k1":
            raise InputError(f"the admin's key is {key.curve}; this ledger needs secp256k1")
        self._rpc, self._key, self._legacy = rpc, key, legacy
        self._waits = 0

    def transact(self, calls: Sequence[Call]) -> list[dict[str, Any]]:
        """The receipts of `calls`, none of which may depend on an earlier one."""
        receipts: list[dict[str, Any]] = []
        for start in range(0, len(calls), _IN_FLIGHT):
            nonce = number(self._rpc.call("eth_getTransactionCount", self._key.address, "pending"))
            rate, flights = self._rate(), []
            for index, call in enumerate(calls[start : start + _IN_FLIGHT]):
                flights.append(_Flight(self._fields(call, nonce + index)))
                rate = self._launch(flights[-1], rate)
            receipts += (self._receipt(flights[index:]) for index in range(len(flights)))
        return receipts

    def _rate(self) -> Offer:
        return fees(self._rpc, self._legacy, self._waits)

    def _fields(self, call: Call, nonce: int) -> dict[str, Any]:
        to = {"to": call.to} if call.to else {}
        trial = {
            "from": self._key.address,
            "data": "0x" + call.data.hex(),
            "value": hex(call.value),
        }
        try:
            gas = number(self._rpc.call("eth_estimateGas", trial | to))
        except Refused as refusal:
            raise self._explained(refusal) from None
        fields = {"chainId": self._rpc.chain_id, "nonce": nonce, "gas": gas + gas // 8}
        return fields | to | {"data": call.data, "value": call.value}

    def _launch(self, flight: _Flight, rate: Offer) -> Offer:
        """Returns the rate that the node took, which may ask for more than the first bound."""
        while True:
            try:
                self._send(flight, rate)
                return rate
            except Refused as refusal:
                self._waits += 1
                refused, rate = rate, self._rate()
                hopeless = rate == refused or self._waits > _MAX_REFUSALS
                if hopeless or not is_too_cheap(refusal.reason):
                    raise self._explained(refusal) from None

    def _send(self, flight: _Flight, offer: Offer) -> None:
        raw = ethereum.sign_transaction(flight.fields | offer, self._key.secret)
        try:
            self._rpc.call("eth_sendRawTransaction", "0x" + raw.hex())
        except Refused as refusal:
            if not any(words in refusal.reason.lower() for words in ALREADY_THERE):
                raise
        flight.offer = offer
        flight.hashes.append("0x" + ethereum.transaction_hash(raw).hex())

    def _offer_more(self, flights: Sequence[_Flight]) -> None:
        self._waits += 1
        rate = self._rate()
        for flight in flights:
            if any(fee > flight.offer.get(name, fee) for name, fee in rate.items()):
                with suppress(Refused):  # It has landed meanwhile, or stays as it was.
                    self._send(flight, outbid(flight.offer, rate))

    def _explained(self, refusal: Refused) -> SigmoteError:
        if meaning := contract.meaning(refusal.data):
            return SigmoteError(meaning)
        if any(word in refusal.reason.lower() for word in ("funds", "balance")):
            return SigmoteError(
                f"the admin {self._key.address} cannot pay for this ({refusal.reason}); "
                "send funds to that address"
            )
        return refusal

    def _receipt(self, flights: Sequence[_Flight]) -> dict[str, Any]:
        """That of the first. The others wait behind it."""
        start, pause, hashes = time.monotonic(), 0.01, flights[0].hashes
        impatient = start + PATIENCE_S
        while not (receipt := next(filter(None, map(self._poll, hashes)), None)):
            if time.monotonic() > start + RECEIPT_TIMEOUT_S:
                raise SigmoteError(
                    f"transaction {hashes[-1]} is in no block after {RECEIPT_TIMEOUT_S} s; "
                    "check that the chain makes blocks, then run the command again"
                )
            if time.monotonic() > impatient:
                self._offer_more(flights)
                impatient = time.monotonic() + PATIENCE_S
                _log.warning("Waiting for a block with transaction %s.", hashes[-1])
            time.sleep(pause)
            pause = min(pause * 1.5, 1)
        if number(receipt["status"]) != 1:
            name = receipt["transactionHash"]
            raise SigmoteError(f"transaction {name} was reverted; run the command again")
        return receipt

    def _poll(self, transaction: str) -> dict[str, Any]:
        try:
            return dict(self._rpc.call("eth_getTransactionReceipt", transaction) or {})
        except Refused as refusal:
            if "indexing" in refusal.reason:
                return {}
            raise
