"""EIP-712 messages, in the JSON form that eth_signTypedData_v4 takes."""

import re
from collections.abc import Mapping
from typing import Any, TypeAlias

from sigmote._core.forms import shown, to_bytes, to_list, utf8, wrong_type
from sigmote.abi.grammar import parse_type
from sigmote.abi.native import MAX_STRUCT_DEPTH, NUMBERS, AbiType, Kind, Value, hash_struct
from sigmote.abi.values import of_type
from sigmote.errors import InputError
from sigmote.ethereum import native
from sigmote.ethereum.accounts import PrivateKey, recover_hash, sign_hash

# For each struct, the type of each member, in order.
Structs: TypeAlias = dict[str, dict[str, str]]

_DOMAIN = "EIP712Domain"
_DOMAIN_MEMBERS = {
    "name": "string",
    "version": "string",
    "chainId": "uint256",
    "verifyingContract": "address",
    "salt": "bytes32",
}
_TYPE = re.compile(r"([^\s(),\[\]\0]+)(\[([1-9][0-9]{0,6})?\])*")
_MEMBER_NAME = re.compile(r"[^(),\0]+")
_NUMBER = re.compile(r"-?(0[xX][0-9a-fA-F]+|[0-9]{1,100})")
_TRUTH = {0: False, 1: True, "0": False, "1": True, "false": False, "true": True}


def typed_data_hash(message: Mapping[str, Any]) -> bytes:
    """The hash to sign, of a dict with "types", "domain", "message" and "primaryType".

    The primary type and the type of the domain may be left out where they follow from the rest.
    """
    for part in ("types", "domain", "message"):
        if part not in _mapping(message, "the typed data"):
            raise InputError(f"the typed data needs {part!r}")
    structs = _structs(message["types"])
    domain = _mapping(message["domain"], "domain")
    primary = message.get("primaryType") or _primary_type(structs)
    if not isinstance(primary, str) or primary not in structs.keys() - {_DOMAIN}:
        raise InputError(f"the primary type {shown(primary)} is not among the message's types")
    structs.setdefault(_DOMAIN, {k: v for k, v in _DOMAIN_MEMBERS.items() if k in domain})
    if unknown := domain.keys() - structs[_DOMAIN].keys():
        raise InputError(f"{_DOMAIN} has no member {', '.join(sorted(map(repr, unknown)))}")
    if missing := structs[_DOMAIN].keys() - domain.keys():
        raise InputError(f"the domain needs {', '.join(sorted(missing))}")
    return native.typed_digest(
        _hash_struct(structs, _DOMAIN, domain, "domain"),
        _hash_struct(structs, primary, _mapping(message["message"], "message"), "message"),
    )


def sign_typed_data(message: Mapping[str, Any], key: PrivateKey) -> bytes:
    return sign_hash(typed_data_hash(message), key)


def recover_typed_data(message: Mapping[str, Any], signature: bytes | str) -> str:
    return recover_hash(typed_data_hash(message), signature)


def _mapping(value: object, name: str) -> Mapping[str, Any]:
    if not isinstance(value, Mapping):
        raise wrong_type(name, "a dict", value)
    return value


def _structs(types: object) -> Structs:
    structs: Structs = {}
    for struct, members in _mapping(types, "types").items():
        if not _matches(_TYPE, struct) or "[" in struct:
            raise InputError(f"{shown(struct)} cannot be the name of a struct")
        structs[struct] = {}
        for member in to_list(members, f"types.{struct}"):
            name, type_ = map(_mapping(member, f"a member of {struct}").get, ("name", "type"))
            if not _matches(_MEMBER_NAME, name) or not _matches(_TYPE, type_):
                raise InputError(f"{shown(member)} in {struct} needs a plain name and a type")
            if name in structs[struct]:
                raise InputError(f"{struct} has two members named {name}")
            structs[struct][str(name)] = str(type_)
    return structs


def _matches(pattern: re.Pattern[str], text: object) -> bool:
    return isinstance(text, str) and pattern.fullmatch(text) is not None


def _base(type_: str) -> str:
    return type_.partition("[")[0]


def _primary_type(structs: Structs) -> str:
    used = {_base(t) for name in structs for t in structs[name].values() if _base(t) != name}
    roots = structs.keys() - used - {_DOMAIN}
    if len(roots) != 1:
        raise InputError("the types do not show which is the message's; give primaryType")
    return roots.pop()


def _hash_struct(structs: Structs, struct: str, fields: Mapping[str, Any], name: str) -> bytes:
    value = _value(structs, struct, fields, name, 0)
    definitions = [
        f"{key}({','.join(f'{t} {n}' for n, t in members.items())})"
        for key, members in structs.items()
    ]
    try:
        return hash_struct(definitions, struct, value, name)
    except InputError:  # If a type is unknown, name it.
        for members in structs.values():
            for base in set(map(_base, members.values())) - structs.keys():
                _plain_type(base)
        raise


def _plain_type(text: str) -> AbiType:
    try:
        if (parsed := parse_type(text)).text == text:
            return parsed
    except InputError:
        pass
    raise InputError(f"{shown(text)} is neither among the types nor a full type such as uint256")


def _value(structs: Structs, type_: str, value: object, name: str, depth: int) -> Value:
    if value is None:
        if type_ not in structs and type_ not in ("bytes", "string"):
            raise InputError(f"{name} ({type_}) is missing")
        return None
    if type_ in structs:
        fields = _mapping(value, name)
        members = [(t, fields.get(n), f"{name}.{n}") for n, t in structs[type_].items()]
    elif type_.endswith("]"):
        element, _, count = type_[:-1].rpartition("[")
        items = to_list(value, name, int(count) if count else None)
        members = [(element, item, f"{name}[{index}]") for index, item in enumerate(items)]
    else:
        plain = _plain_type(type_)
        return of_type(plain, _from_json(plain, value, name), name)
    if depth == MAX_STRUCT_DEPTH:
        raise InputError(f"structs and arrays may be nested at most {MAX_STRUCT_DEPTH} deep")
    return [_value(structs, *member, depth + 1) for member in members]


def _from_json(type_: AbiType, value: object, name: str) -> object:
    """JSON has no bytes and no large numbers, so those come as text."""
    if type_.kind == Kind.BOOL and isinstance(value, int | str):
        return _TRUTH.get(value.lower() if isinstance(value, str) else value, value)
    if not isinstance(value, str):
        return value
    if type_.kind in (Kind.BYTES, Kind.FIXED_BYTES):
        return to_bytes(value, name) if value[:2] in ("0x", "0X") else utf8(value, name)
    if type_.kind in NUMBERS and _NUMBER.fullmatch(value):
        return int(value, 16 if "x" in value.lower() else 10)
    return value
