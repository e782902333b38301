"""Transactions as dicts with eth_account's field names, and as the bytes that a node takes."""

from collections.abc import Mapping
from typing import Any

from sigmote._core.forms import checksum_address, to_address, to_bytes, to_number, wrong_type
from sigmote._core.native import CData, check, collect, ffi, lib
from sigmote.errors import InputError, InputTypeError
from sigmote.ethereum import lists
from sigmote.ethereum.accounts import PrivateKey, address, signer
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
# Room for every field but the three of variable size.
_FIXED_SIZE = 300


def sign_transaction(tx: Mapping[str, Any], key: PrivateKey) -> bytes:
    """The bytes for eth_sendRawTransaction.

    Without "type", the fee fields and the lists decide it. A legacy transaction without "chainId"
    is valid on every chain. Without "to", it creates a contract.
    """
    native, memory = _to_native(tx)
    if "from" in tx and checksum_address(to_address(tx["from"], "from")) != address(key):
        raise InputTypeError(f"from must be the key's own address, {address(key)}")
    handle = signer(key)
    out = ffi.new("uint8_t[]", _FIXED_SIZE + sum(map(len, memory)))
    size = ffi.new("size_t *", len(out))
    status = lib.sigmote_eth_tx_sign_into(ffi.addressof(handle, "key"), out, size, native)
    check(status, "cannot sign the transaction")
    raw: bytes = ffi.buffer(out, size[0])[:]
    return raw


def signing_hash(tx: Mapping[str, Any]) -> bytes:
    """The hash that the sender signs."""
    native, _memory = _to_native(tx)
    out = ffi.new("uint8_t[32]")
    check(lib.sigmote_eth_tx_digest(out, native), "cannot hash the transaction")
    return bytes(out)


def transaction_hash(raw: bytes | str) -> bytes:
    """The hash by which nodes know a signed transaction."""
    return keccak256(to_bytes(raw, "the transaction")).digest()


def recover_transaction(raw: bytes | str) -> str:
    """The sender of a signed transaction. A high s is refused, as it is by nodes."""
    data = to_bytes(raw, "the transaction")
    out = ffi.new("uint8_t[20]")
    check(lib.sigmote_eth_tx_sender(out, *_decode(data)), "cannot recover the sender")
    return checksum_address(bytes(out))


def decode_transaction(raw: bytes | str) -> dict[str, Any]:
    """The fields of a signed transaction, as `sign_transaction` takes them, and v, r and s."""
    data = to_bytes(raw, "the transaction")
    native, signature = _decode(data)
    fields = {
        "type": native.type,
        "chainId": None if native.unprotected else native.chain_id,
        "nonce": native.nonce,
        "gas": native.gas,
        "gasPrice": int.from_bytes(native.max_fee.bytes),
        "maxFeePerGas": int.from_bytes(native.max_fee.bytes),
        "maxPriorityFeePerGas": int.from_bytes(native.priority_fee.bytes),
        "to": None if native.create else checksum_address(bytes(native.to)),
        "value": int.from_bytes(native.value.bytes),
        "data": _read(native.data),
        "accessList": lists.decode_access_list(_read(native.access_list)),
        "authorizationList": lists.decode_authorizations(_read(native.authorizations)),
    }
    v = signature.recovery_id
    if native.type == _LEGACY:
        v += 27 if native.unprotected else 35 + 2 * native.chain_id
    tx = {name: value for name, value in fields.items() if name in _ALLOWED[native.type]}
    return tx | {"v": v, "r": int.from_bytes(signature.r), "s": int.from_bytes(signature.s)}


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


def _to_native(tx: Mapping[str, Any]) -> tuple[CData, list[bytes]]:
    """A `sigmote_eth_tx *`, and the bytes that it points at, which the caller must keep."""
    if not isinstance(tx, (dict, Mapping)):  # The first test is much the quicker.
        raise wrong_type("the transaction", "a dict", tx)
    kind = _type_of(tx)
    _check_fields(tx, kind)
    unprotected = kind == _LEGACY and tx.get("chainId") is None
    create = tx.get("to") in (None, "", b"")
    if create and kind == _SET_CODE:
        raise InputError("a type 4 transaction cannot create a contract; it needs to")
    memory = [to_bytes(tx.get("data", b""), "data")]
    # In the order of the struct: setting its fields one by one takes twice as long.
    fields = (
        0 if unprotected else to_number(tx.get("chainId", 0), "chainId", 64),
        to_number(tx["nonce"], "nonce", 64),
        to_number(tx["gas"], "gas", 64),
        _amount(tx, "gasPrice" if kind < _DYNAMIC_FEE else "maxFeePerGas"),
        _amount(tx, "maxPriorityFeePerGas"),
        _amount(tx, "value"),
        b"" if create else to_address(tx["to"], "to"),
        kind,
        create,
        unprotected,
        _source(memory[0]),
    )
    native = ffi.new("sigmote_eth_tx *", fields)
    if "accessList" in tx:
        memory.append(lists.encode_access_list(tx["accessList"]))
        native.access_list = _source(memory[-1])
    if kind == _SET_CODE:
        memory.append(lists.encode_authorizations(tx["authorizationList"]))
        native.authorizations = _source(memory[-1])
    return native, memory


def _amount(tx: Mapping[str, Any], name: str) -> tuple[bytes]:
    """The fields of a `sigmote_u256`."""
    return (to_number(tx.get(name, 0), name, 256).to_bytes(32),)


def _source(data: bytes) -> CData:
    return lib.sigmote_source_buffer(data, len(data))


def _read(source: CData) -> bytes:
    return collect(
        lambda sink: lib.sigmote_sink_copy(sink, ffi.addressof(source)), "cannot read", source.size
    )


def _decode(raw: bytes) -> tuple[CData, CData]:
    """The transaction points into `raw`, which the caller must keep."""
    native, signature = ffi.new("sigmote_eth_tx *"), ffi.new("sigmote_signature *")
    status = lib.sigmote_eth_tx_decode(native, signature, raw, len(raw))
    if status == lib.SIGMOTE_ERR_UNSUPPORTED:
        raise InputError(f"a transaction of type {raw[0]} is not supported, only 0, 1, 2 and 4")
    check(status, "cannot decode the transaction")
    return native, signature
