"""Checks Python values against their ABI types, and gives them the forms that the SDK takes."""

from decimal import Decimal
from typing import Any

from sigmote._core.forms import BYTES, shown, to_address, to_list, utf8, wrong_type
from sigmote.abi.native import EXACT, LISTS, NUMBERS, AbiType, Kind, Value
from sigmote.errors import InputError


def of_type(type_: AbiType, value: object, name: str) -> Value:
    if type_.kind in LISTS:
        return members(type_, value, name)
    name = f"{name} ({type_.text})"
    if type_.kind == Kind.BOOL:
        if not isinstance(value, bool):
            raise wrong_type(name, "True or False", value)
        return value
    return _number(type_, value, name) if type_.kind in NUMBERS else _bytes(type_, value, name)


def members(type_: AbiType, value: object, name: str) -> list[Value]:
    is_tuple = type_.kind == Kind.TUPLE
    items = to_list(value, name, type_.size if is_tuple else type_.size or None)
    return [
        of_type(type_.members[index if is_tuple else 0], item, f"{name}[{index}]")
        for index, item in enumerate(items)
    ]


def _number(type_: AbiType, value: object, name: str) -> int:
    signed = type_.kind == Kind.INT
    bound = 1 << (8 * type_.size - signed)
    if isinstance(value, bool) or not isinstance(value, (int, Decimal) if type_.decimals else int):
        raise wrong_type(name, "a Decimal or an int" if type_.decimals else "an int", value)
    number: Any = value
    if type_.decimals:
        number = EXACT.scaleb(Decimal(number), type_.decimals)
        if not number.is_finite() or number != number.to_integral_value():
            raise InputError(f"{name} holds {type_.decimals} decimal places, not {shown(value)}")
    if not -bound * signed <= number < bound:
        raise InputError(f"{name} cannot hold {shown(value)}")
    return int(number)


def _bytes(type_: AbiType, value: object, name: str) -> bytes:
    if type_.kind == Kind.ADDRESS:
        return to_address(value, name)
    if type_.kind == Kind.STRING:
        if not isinstance(value, str):
            raise wrong_type(name, "a str", value)
        return utf8(value, name)
    if not isinstance(value, BYTES):
        raise wrong_type(name, "bytes", value)
    data = bytes(value)
    if 0 < type_.size < len(data):
        raise InputError(f"{name} cannot hold {len(data)} bytes")
    return data
