"""Transactions as dicts with eth_account's field names, and as the bytes that a node takes."""

from collections.abc import Mapping
from typing import Any

from sigmote._core.forms import checksum_address, to_address, to_bytes, to_number, wrong_type
from sigmote.errors import InputError, InputTypeError
from sigmote.ethereum import lists, native
from sigmote.ethereum.accounts import PrivateKey, address, secret_of
from sigmote.hashes import keccak256

_LEGACY, _ACCESS_LIST, _DYNAMIC_FEE, _BLOB, _SET_CODE = range(5)

_PRICED = frozenset({"nonce", "gas", "gasPrice"})
_CAPPED = frozenset({"nonce", "gas", "maxFeePerGas", "maxPriorityFeePerGas"})
_OPTIONAL = frozenset({"type", "chainId", "from", "to", "value", "data"})
_REQUIRED = {
    _LEGACY: _PRICED,
    _ACCESS_LIST: _PRICED,
    _DYNAMIC_FEE: _CAPPED,
    _SET_CODE: _CAPPED | {"authorizationList"},
}
_ALLOWED = {
    kind: required | _OPTIONAL | (set() if kind == _LEGACY else {"accessList"})
    for kind, required in _REQUIRED.items()
}


def sign_transaction(tx: Mapping[str, Any], key: PrivateKey) -> bytes:
    """The bytes for eth_sendRawTransaction.

    Without "type", the fee fields and the lists decide it. A legacy transaction without "chainId"
    is valid on every chain. Without "to", it creates a contract.
    """
    fields = _checked(tx)
    if "from" in tx and checksum_address(to_address(tx["from"], "from")) != address(key):
        raise InputTypeError(f"from must be the key's own address, {address(key)}")
    return native.sign_transaction(secret_of(key), fields)


def signing_hash(tx: Mapping[str, Any]) -> bytes:
    """The hash that the sender signs."""
    return native.transaction_digest(_checked(tx))


def transaction_hash(raw: bytes | str) -> bytes:
    """The hash by which nodes know a signed transaction."""
    return keccak256(to_bytes(raw, "the transaction")).digest()


def recover_transaction(raw: bytes | str) -> str:
    """The sender of a signed transaction. A high s is refused, as it is by nodes."""
    return checksum_address(native.sender(to_bytes(raw, "the transaction")))


def decode_transaction(raw: bytes | str) -> dict[str, Any]:
    """The fields of a signed transaction, as `sign_transaction` takes them, and v, r and s."""
    tx, (r, s, v) = native.decode_transaction(to_bytes(raw, "the transaction"))
    fields = {
        "type": tx.type,
        "chainId": tx.chain_id,
        "nonce": tx.nonce,
        "gas": tx.gas,
        "gasPrice": tx.max_fee,
        "maxFeePerGas": tx.max_fee,
        "maxPriorityFeePerGas": tx.priority_fee,
        "to": tx.to and checksum_address(tx.to),
        "value": tx.value,
        "data": tx.data,
        "accessList": lists.decode_access_list(tx.access_list),
        "authorizationList": lists.decode_authorizations(tx.authorizations),
    }
    if tx.type == _LEGACY:
        v += 27 if tx.chain_id is None else 35 + 2 * tx.chain_id
    own = {name: value for name, value in fields.items() if name in _ALLOWED[tx.type]}
    return own | {"v": v, "r": int.from_bytes(r), "s": int.from_bytes(s)}


def _type_of(tx: Mapping[str, Any]) -> int:
    if "type" in tx:
        return to_number(tx["type"], "type", 8)
    if "maxFeePerBlobGas" in tx or "blobVersionedHashes" in tx:
        return _BLOB
    if "authorizationList" in tx:
        return _SET_CODE
    if "maxFeePerGas" in tx or "maxPriorityFeePerGas" in tx:
        return _DYNAMIC_FEE
    return _ACCESS_LIST if "accessList" in tx else _LEGACY


def _check_fields(tx: Mapping[str, Any], kind: int) -> None:
    if kind not in _REQUIRED:
        raise InputTypeError(f"a transaction of type {kind} is not supported; use 0, 1, 2 or 4")
    if not _ALLOWED[kind].issuperset(tx):
        unknown = ", ".join(sorted(map(repr, tx.keys() - _ALLOWED[kind])))
        known = ", ".join(sorted(_ALLOWED[kind]))
        raise InputTypeError(f"a type {kind} transaction has no {unknown}; its fields are {known}")
    if not tx.keys() >= _REQUIRED[kind]:
        missing = ", ".join(sorted(_REQUIRED[kind] - tx.keys()))
        raise InputTypeError(f"a type {kind} transaction needs {missing}")


def _checked(tx: Mapping[str, Any]) -> native.Transaction:
    if not isinstance(tx, (dict, Mapping)):  # The first test is much the quicker.
        raise wrong_type("the transaction", "a dict", tx)
    kind = _type_of(tx)
    _check_fields(tx, kind)
    unprotected = kind == _LEGACY and tx.get("chainId") is None
    create = tx.get("to") in (None, "", b"")
    if create and kind == _SET_CODE:
        raise InputError("a type 4 transaction cannot create a contract; it needs to")
    price = "gasPrice" if kind < _DYNAMIC_FEE else "maxFeePerGas"
    return native.Transaction(
        kind,
        None if unprotected else to_number(tx.get("chainId", 0), "chainId", 64),
        to_number(tx["nonce"], "nonce", 64),
        to_number(tx["gas"], "gas", 64),
        to_number(tx[price], price, 256),
        to_number(tx.get("maxPriorityFeePerGas", 0), "maxPriorityFeePerGas", 256),
        to_number(tx.get("value", 0), "value", 256),
        None if create else to_address(tx["to"], "to"),
        to_bytes(tx.get("data", b""), "data"),
        lists.encode_access_list(tx["accessList"]) if "accessList" in tx else b"",
        lists.encode_authorizations(tx["authorizationList"]) if kind == _SET_CODE else b"",
    )
