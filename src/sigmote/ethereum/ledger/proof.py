"""Who signed a batch, worked out from the transaction that carried it.

This checks the SDK, so nothing here is ours: RLP is pyrlp's, Keccak is eth-hash's and recovery is
libsecp256k1's.
"""

from collections.abc import Callable
from typing import Any

import coincurve
import rlp  # type: ignore[import-untyped]
from eth_hash.auto import keccak

from sigmote.ethereum.ledger.rpc import data, number

_FEES = ("maxPriorityFeePerGas", "maxFeePerGas")
_CALL = ("gas", "to", "value", "input")
_FIELDS = {
    0: ("nonce", "gasPrice", *_CALL),
    1: ("chainId", "nonce", "gasPrice", *_CALL, "accessList"),
    2: ("chainId", "nonce", *_FEES, *_CALL, "accessList"),
    4: ("chainId", "nonce", *_FEES, *_CALL, "accessList", "authorizationList"),
}
_SUBMIT = keccak(b"submit(bytes)")[:4]
_DOMAIN = b"EIP712Domain(string name,string version,uint256 chainId,address verifyingContract)"


def _authorization(entry: dict[str, str]) -> list[object]:
    signature = [number(entry[name]) for name in ("yParity", "r", "s")]
    return [number(entry["chainId"]), data(entry["address"]), number(entry["nonce"]), *signature]


_READERS: dict[str, Callable[[Any], object]] = {
    "to": lambda to: data(to or ""),
    "input": data,
    "accessList": lambda entries: [
        [data(entry["address"]), [data(key) for key in entry["storageKeys"]]] for entry in entries
    ],
    "authorizationList": lambda entries: [_authorization(entry) for entry in entries],
}


def sender(transaction: dict[str, Any], expected_hash: bytes, chain_id: int) -> bytes | None:
    """The public key that signed this transaction, as JSON-RPC shows it, for this chain."""
    kind = number(transaction.get("type") or "0x0")
    if kind not in _FIELDS:
        return None
    fields = [_READERS.get(name, number)(transaction[name]) for name in _FIELDS[kind]]
    r, s = number(transaction["r"]), number(transaction["s"])
    if kind == 0:
        v = number(transaction["v"])
        protected = v not in (27, 28)
        prefix, signed = b"", [*fields, chain_id, 0, 0] if protected else fields
        parity = v - (35 + 2 * chain_id if protected else 27)
    else:
        v = parity = number(transaction.get("yParity") or transaction["v"])
        prefix, signed = bytes([kind]), fields
        if fields[0] != chain_id:
            return None
    if parity not in (0, 1) or keccak(prefix + rlp.encode([*fields, v, r, s])) != expected_hash:
        return None
    signature = r.to_bytes(32) + s.to_bytes(32) + bytes([parity])
    return _recover(signature, keccak(prefix + rlp.encode(signed)))


def _recover(signature: bytes, digest: bytes) -> bytes | None:
    try:
        key = coincurve.PublicKey.from_signature_and_message(signature, digest, hasher=None)
    except ValueError:
        return None
    return key.format(compressed=False)


def _submitted(call: bytes) -> bytes | None:
    """The argument of a call to `submit`."""
    if not call.startswith(_SUBMIT):
        return None
    start = 4 + int.from_bytes(call[4:36]) + 32
    return call[start : start + int.from_bytes(call[start - 32 : start])]


def signer(
    batch: bytes, transaction: dict[str, Any], expected_hash: bytes, chain_id: int, contract: bytes
) -> bytes | None:
    """The public key that signed `batch` for this registry, if the transaction shows one."""
    if data(transaction["to"] or "") != contract or _submitted(data(transaction["input"])) != batch:
        return None
    return sender(transaction, expected_hash, chain_id)


def relayed_signer(
    batch: bytes, claimed: bytes, transaction: dict[str, Any], chain_id: int, contract: bytes
) -> bytes | None:
    """The public key of the address `claimed`, if its EIP-712 signature follows `batch` somewhere
    in the transaction's data. Who sent the transaction, and to what, does not matter."""
    names = b"".join(map(keccak, (_DOMAIN, b"sigmote Registry", b"1")))
    domain = keccak(names + chain_id.to_bytes(32) + contract.rjust(32, b"\0"))
    digest = keccak(b"\x19\x01" + domain + keccak(keccak(b"Batch(bytes batch)") + keccak(batch)))
    call, at = data(transaction["input"]), -1
    while (at := call.find(batch, at + 1)) >= 0:
        found = call[at + len(batch) :][:65]
        if len(found) == 65 and found[64] in (27, 28):
            key = _recover(found[:64] + bytes([found[64] - 27]), digest)
            if key and keccak(key[1:])[12:] == claimed:
                return key
    return None
