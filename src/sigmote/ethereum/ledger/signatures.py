"""Who signed a batch, worked out from the transaction that carried it.

This checks the SDK, so nothing here is ours: RLP is pyrlp's, Keccak is eth-hash's and recovery is
libsecp256k1's.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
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
_MALFORMED = (LookupError, TypeError, ValueError, AttributeError, RecursionError)
_UNKNOWN = b"\xff"  # No type of transaction begins so.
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


def raw(transaction: dict[str, Any], expected_hash: bytes) -> bytes:
    """The signed bytes of a transaction as JSON-RPC shows it. Of a type that we cannot write, only
    its call's data, which is enough for a relayed batch."""
    with suppress(KeyError, TypeError):
        kind = number(transaction.get("type") or "0x0")
        fields = [_READERS.get(name, number)(transaction[name]) for name in _FIELDS[kind]]
        v = (kind and transaction.get("yParity")) or transaction["v"]
        signature = map(number, (v, transaction["r"], transaction["s"]))
        signed: bytes = bytes([kind] if kind else []) + rlp.encode([*fields, *signature])
        if keccak(signed) == expected_hash:
            return signed
    return _UNKNOWN + data(transaction["input"])


def signers(batch: bytes, signed: bytes, chain_id: int, contract: bytes) -> Iterator[bytes]:
    """The sender, if it submits `batch`, and whoever signed it for a relay."""
    with suppress(rlp.RLPException, *_MALFORMED):
        if sender := _submitter(batch, signed, chain_id, contract):
            yield sender
    yield from _relayed(batch, signed, chain_id, contract)


def _submitter(batch: bytes, signed: bytes, chain_id: int, contract: bytes) -> bytes | None:
    kind = 0 if 0xC0 <= signed[0] < _UNKNOWN[0] else signed[0]
    names, prefix = _FIELDS[kind], signed[: bool(kind)]
    if _SUBMIT not in signed:  # Spares a relay's transaction a decoding for each batch.
        return None
    *fields, v, r, s = rlp.decode(signed[len(prefix) :])
    named, parity = dict(zip(names, fields, strict=True)), int.from_bytes(v)
    if named["to"] != contract or _submitted(named["input"]) != batch:
        return None
    if kind and int.from_bytes(named["chainId"]) != chain_id:
        return None
    if not kind:
        protected = parity not in (27, 28)
        fields += [chain_id, 0, 0] if protected else []
        parity -= 35 + 2 * chain_id if protected else 27
    if parity not in (0, 1):
        return None
    signature = r.rjust(32, b"\0") + s.rjust(32, b"\0") + bytes([parity])
    return recover(signature, keccak(prefix + rlp.encode(fields)))


def recover(signature: bytes, digest: bytes) -> bytes | None:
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


def _relayed(batch: bytes, signed: bytes, chain_id: int, contract: bytes) -> Iterator[bytes]:
    """An EIP-712 signature follows `batch` somewhere in the transaction. Who sent that, and to
    what, does not matter."""
    names = b"".join(map(keccak, (_DOMAIN, b"sigmote Registry", b"1")))
    domain = keccak(names + chain_id.to_bytes(32) + contract.rjust(32, b"\0"))
    digest = keccak(b"\x19\x01" + domain + keccak(keccak(b"Batch(bytes batch)") + keccak(batch)))
    at = -1
    while (at := signed.find(batch, at + 1)) >= 0:
        found = signed[at + len(batch) : at + len(batch) + 65]
        if len(found) == 65 and found[64] in (27, 28):
            yield from filter(None, [recover(found[:64] + bytes([found[64] - 27]), digest)])


def signer(
    batch: bytes, signed: bytes, claimed: bytes, chain_id: int, contract: bytes
) -> bytes | None:
    """The one of `signers` that has the address `claimed`."""
    found = signers(batch, signed, chain_id, contract)
    return next((key for key in found if keccak(key[1:])[12:] == claimed), None)
