"""Python values into the SDK's `sigmote_abi_value`, and back from its `sigmote_abi_item`."""

from collections.abc import Sequence
from decimal import MAX_EMAX, MAX_PREC, MIN_EMIN, Context, Decimal
from typing import Any, TypeAlias

from sigmote._core.forms import BYTES, shown, to_address, to_list, utf8, wrong_type
from sigmote._core.native import CData, check, ffi, lib
from sigmote.abi.grammar import AbiType
from sigmote.errors import InputError

# The fields of a `sigmote_abi_value`, as cffi takes them.
Value: TypeAlias = tuple[int, int, dict[str, Any]]

_EXACT = Context(prec=MAX_PREC, Emax=MAX_EMAX, Emin=MIN_EMIN, traps=[])
_NUMBERS = (lib.SIGMOTE_ABI_UINT, lib.SIGMOTE_ABI_INT)
_LISTS = (lib.SIGMOTE_ABI_ARRAY, lib.SIGMOTE_ABI_TUPLE)


class Builder:
    """Makes values, and keeps alive the memory that they point at."""

    def __init__(self) -> None:
        self._memory: list[CData] = []

    def array(self, values: Sequence[Value]) -> CData:
        self._memory.append(ffi.new("sigmote_abi_value[]", values))
        return self._memory[-1]

    def of_list(self, values: Sequence[Value]) -> Value:
        return lib.SIGMOTE_ABI_FORM_LIST, len(values), {"pointer": self.array(values)}

    def of_type(self, type_: AbiType, value: object, name: str) -> Value:
        if type_.kind in _LISTS:
            return self.of_list(self.members(type_, value, name))
        name = f"{name} ({type_.text})"
        if type_.kind == lib.SIGMOTE_ABI_BOOL:
            if not isinstance(value, bool):
                raise wrong_type(name, "True or False", value)
            return lib.SIGMOTE_ABI_FORM_NATURAL, 0, {"number": value}
        if type_.kind in _NUMBERS:
            form, data = lib.SIGMOTE_ABI_FORM_WORD, _word(type_, value, name)
        else:
            form, data = lib.SIGMOTE_ABI_FORM_BYTES, _bytes(type_, value, name)
        self._memory.append(ffi.from_buffer(data))
        return form, len(data), {"pointer": self._memory[-1]}

    def members(self, type_: AbiType, value: object, name: str) -> list[Value]:
        is_tuple = type_.kind == lib.SIGMOTE_ABI_TUPLE
        items = to_list(value, name, type_.size if is_tuple else type_.size or None)
        return [
            self.of_type(type_.members[index if is_tuple else 0], item, f"{name}[{index}]")
            for index, item in enumerate(items)
        ]


def _word(type_: AbiType, value: object, name: str) -> bytes:
    signed = type_.kind == lib.SIGMOTE_ABI_INT
    bound = 1 << (8 * type_.size - signed)
    if isinstance(value, bool) or not isinstance(value, (int, Decimal) if type_.decimals else int):
        raise wrong_type(name, "a Decimal or an int" if type_.decimals else "an int", value)
    number: Any = value
    if type_.decimals:
        number = _EXACT.scaleb(Decimal(number), type_.decimals)
        if not number.is_finite() or number != number.to_integral_value():
            raise InputError(f"{name} holds {type_.decimals} decimal places, not {shown(value)}")
    if not -bound * signed <= number < bound:
        raise InputError(f"{name} cannot hold {shown(value)}")
    return int(number).to_bytes(32, signed=signed)


def _bytes(type_: AbiType, value: object, name: str) -> bytes:
    if type_.kind == lib.SIGMOTE_ABI_ADDRESS:
        return to_address(value, name)
    if type_.kind == lib.SIGMOTE_ABI_STRING:
        if not isinstance(value, str):
            raise wrong_type(name, "a str", value)
        return utf8(value, name)
    if not isinstance(value, BYTES):
        raise wrong_type(name, "bytes", value)
    data = bytes(value)
    if 0 < type_.size < len(data):
        raise InputError(f"{name} cannot hold {len(data)} bytes")
    return data


def to_python(item: CData) -> Any:
    """The value of a decoded item, in the form that eth_abi gives."""
    type_ = item.type
    kind = type_.kind
    if kind in _LISTS:
        member = ffi.new("sigmote_abi_item *")
        values = []
        for index in range(item.size):
            check(lib.sigmote_abi_at(member, item, index), "cannot decode the ABI data")
            values.append(to_python(member))
        return tuple(values)
    data = ffi.buffer(item.data, item.size)[:]
    if kind in _NUMBERS:
        number = int.from_bytes(data, signed=kind == lib.SIGMOTE_ABI_INT)
        return _EXACT.scaleb(Decimal(number), -type_.decimals) if type_.decimals else number
    if kind == lib.SIGMOTE_ABI_BOOL:
        return data[-1] == 1
    if kind == lib.SIGMOTE_ABI_ADDRESS:
        return "0x" + data.hex()
    return data.decode() if kind == lib.SIGMOTE_ABI_STRING else data
