"""Access lists (EIP-2930) and authorizations (EIP-7702), in the forms that JSON-RPC gives them."""

from collections.abc import Mapping, Sequence
from typing import Any

from sigmote import rlp
from sigmote._core.forms import BYTES, checksum_address, to_address, to_bytes, to_list, to_number
from sigmote.errors import InputError, InputTypeError
from sigmote.ethereum import native
from sigmote.ethereum.accounts import PrivateKey, secret_of

_ACCESS = ("address", "storageKeys")
_UNSIGNED = ("chainId", "address", "nonce")
_SIGNED = (*_UNSIGNED, "yParity", "r", "s")
# As eth_account's own object has them.
_ATTRIBUTES = ("chain_id", "address", "nonce", "y_parity", "r", "s")


def sign_authorization(authorization: Mapping[str, Any], key: PrivateKey) -> dict[str, Any]:
    """Sign chainId, address and nonce, and give the entry for an authorizationList."""
    entry = _authorization(authorization, "the authorization", _UNSIGNED)
    return _read_authorization(rlp.decode(native.write_authorization(entry, secret_of(key))))


def recover_authorization(authorization: Mapping[str, Any]) -> str:
    """The account that an entry of an authorizationList delegates."""
    entry = _authorization(authorization, "the authorization", _SIGNED)
    return checksum_address(native.authority(entry))


def encode_access_list(entries: object) -> bytes:
    return b"".join(
        _write_access(entry, f"accessList[{index}]")
        for index, entry in enumerate(to_list(entries, "accessList"))
    )


def encode_authorizations(entries: object) -> bytes:
    if not to_list(entries, "authorizationList"):
        raise InputError("authorizationList must have at least one entry")
    return b"".join(
        native.write_authorization(_authorization(entry, f"authorizationList[{index}]", _SIGNED))
        for index, entry in enumerate(to_list(entries, "authorizationList"))
    )


def decode_access_list(entries: bytes) -> list[dict[str, Any]]:
    return [
        {"address": checksum_address(address), "storageKeys": [f"0x{key.hex()}" for key in keys]}
        for address, keys in _items(entries)
    ]


def decode_authorizations(entries: bytes) -> list[dict[str, Any]]:
    return [_read_authorization(entry) for entry in _items(entries)]


def _items(entries: bytes) -> Any:
    return rlp.decode(native.as_list(entries))


def _fields(entry: object, name: str, fields: tuple[str, ...]) -> Sequence[Any]:
    """The values of a dict with exactly these keys, or of a list in their order."""
    if not isinstance(entry, Mapping):
        return to_list(entry, name, len(fields))
    if entry.keys() != set(fields):
        raise InputTypeError(f"{name} must have exactly the fields {', '.join(fields)}")
    return [entry[field] for field in fields]


def _word(value: object, name: str) -> bytes:
    if isinstance(value, BYTES):
        return to_bytes(value, name, 32)
    return to_number(value, name, 256).to_bytes(32)


def _write_access(entry: object, name: str) -> bytes:
    address, keys = _fields(entry, name, _ACCESS)
    account = to_address(address, f"{name}.address")
    name = f"{name}.storageKeys"
    words = b"".join(_word(key, f"{name}[{i}]") for i, key in enumerate(to_list(keys, name)))
    return native.write_access(account, words)


def _authorization(entry: object, name: str, fields: tuple[str, ...]) -> native.Authorization:
    if all(hasattr(entry, attribute) for attribute in _ATTRIBUTES):
        entry = [getattr(entry, attribute) for attribute in _ATTRIBUTES]
    chain_id, address, nonce, *signature = _fields(entry, name, fields)
    result = native.Authorization(
        to_number(chain_id, f"{name}.chainId", 64),
        to_address(address, f"{name}.address"),
        to_number(nonce, f"{name}.nonce", 64),
    )
    if not signature:
        return result
    parity, r, s = signature
    parity = to_number(parity, f"{name}.yParity", 1)
    return result._replace(signature=(_word(r, f"{name}.r"), _word(s, f"{name}.s"), parity))


def _read_authorization(values: list[bytes]) -> dict[str, Any]:
    return {
        field: checksum_address(value) if field == "address" else int.from_bytes(value)
        for field, value in zip(_SIGNED, values, strict=True)
    }
