"""The admin's transactions: price, sign, send, and wait for the receipts."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sigmote import ethereum
from sigmote.errors import InputError, SigmoteError
from sigmote.keystore import Key
from sigmote.ledgers.ethereum import contract
from sigmote.ledgers.ethereum.rpc import Refused, Rpc, number

RECEIPT_TIMEOUT_S = 300
_IN_FLIGHT = 16  # What geth's pool guarantees an account.
ALREADY_THERE = ("already known", "known transaction", "already imported")


@dataclass(frozen=True)
class Call:
    to: str | None
    """None creates a contract."""
    data: bytes = b""
    value: int = 0


def fees(rpc: Rpc, legacy: bool) -> dict[str, int]:
    """The going rate, as a transaction's fields."""
    price = number(rpc.call("eth_gasPrice"))
    base = rpc.call("eth_getBlockByNumber", "latest", False).get("baseFeePerGas")
    if legacy or base is None:
        return {"gasPrice": price}
    tip = max(price - number(base), 0)
    return {"maxFeePerGas": 2 * number(base) + tip, "maxPriorityFeePerGas": tip}


class Account:
    def __init__(self, rpc: Rpc, key: Key, legacy: bool) -> None:
        if key.curve != "secp256k1":
            raise InputError(f"the admin's key is {key.curve}; this ledger needs secp256k1")
        self._rpc, self._key, self._legacy = rpc, key, legacy

    def transact(self, calls: Sequence[Call]) -> list[dict[str, Any]]:
        """The receipts of `calls`, none of which may depend on an earlier one."""
        receipts: list[dict[str, Any]] = []
        for start in range(0, len(calls), _IN_FLIGHT):
            offer = fees(self._rpc, self._legacy)
            nonce = number(self._rpc.call("eth_getTransactionCount", self._key.address, "pending"))
            some = calls[start : start + _IN_FLIGHT]
            hashes = [self._send(call, nonce + index, offer) for index, call in enumerate(some)]
            receipts += map(self._receipt, hashes)
        return receipts

    def _send(self, call: Call, nonce: int, offer: dict[str, int]) -> str:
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
        fields = {"chainId": self._rpc.chain_id, "nonce": nonce, "gas": gas + gas // 8, **offer}
        raw = ethereum.sign_transaction(
            {**fields, **to, "data": call.data, "value": call.value}, self._key.secret
        )
        try:
            self._rpc.call("eth_sendRawTransaction", "0x" + raw.hex())
        except Refused as refusal:
            if not any(words in refusal.reason.lower() for words in ALREADY_THERE):
                raise self._explained(refusal) from None
        return "0x" + ethereum.transaction_hash(raw).hex()

    def _explained(self, refusal: Refused) -> SigmoteError:
        if meaning := contract.meaning(refusal.data):
            return SigmoteError(meaning)
        if any(word in refusal.reason.lower() for word in ("funds", "balance")):
            return SigmoteError(
                f"the admin {self._key.address} cannot pay for this ({refusal.reason}); "
                "send funds to that address"
            )
        return refusal

    def _receipt(self, transaction: str) -> dict[str, Any]:
        deadline, pause = time.monotonic() + RECEIPT_TIMEOUT_S, 0.01
        while not (receipt := self._poll(transaction)):
            if time.monotonic() > deadline:
                raise SigmoteError(
                    f"transaction {transaction} is in no block after {RECEIPT_TIMEOUT_S} s; "
                    "check that the chain makes blocks, then run the command again"
                )
            time.sleep(pause)
            pause = min(pause * 1.5, 1)
        if number(receipt["status"]) != 1:
            raise SigmoteError(f"transaction {transaction} was reverted; run the command again")
        return receipt

    def _poll(self, transaction: str) -> dict[str, Any]:
        try:
            return dict(self._rpc.call("eth_getTransactionReceipt", transaction) or {})
        except Refused as refusal:
            if "indexing" in refusal.reason:
                return {}
            raise
