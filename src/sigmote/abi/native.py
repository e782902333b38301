"""The SDK's ABI codec and its EIP-712 hashing, in plain Python types."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import MAX_EMAX, MAX_PREC, MIN_EMIN, Context, Decimal
from enum import IntEnum
from typing import Any, TypeAlias

from sigmote import _calls
from sigmote._core.forms import shown
from sigmote._core.native import CData, check, collect, ffi, lib
from sigmote.errors import InputError
from sigmote.hashes import keccak256

# None is a member that an EIP-712 message leaves out.
Value: TypeAlias = "bool | int | bytes | list[Value] | None"

EXACT = Context(prec=MAX_PREC, Emax=MAX_EMAX, Emin=MIN_EMIN, traps=[])
MAX_STRUCT_DEPTH = 64


class Kind(IntEnum):
    UINT = lib.SIGMOTE_ABI_UINT
    INT = lib.SIGMOTE_ABI_INT
    BOOL = lib.SIGMOTE_ABI_BOOL
    ADDRESS = lib.SIGMOTE_ABI_ADDRESS
    FIXED_BYTES = lib.SIGMOTE_ABI_FIXED_BYTES
    BYTES = lib.SIGMOTE_ABI_BYTES
    STRING = lib.SIGMOTE_ABI_STRING
    ARRAY = lib.SIGMOTE_ABI_ARRAY
    TUPLE = lib.SIGMOTE_ABI_TUPLE


NUMBERS = (Kind.UINT, Kind.INT)
LISTS = (Kind.ARRAY, Kind.TUPLE)


@dataclass(frozen=True, slots=True)
class AbiType:
    """A `sigmote_abi_type`, with the members of a tuple or the one element type of an array."""

    text: str
    kind: Kind
    size: int
    decimals: int
    members: tuple["AbiType", ...]


def parse(canonical: str, name: str) -> AbiType:
    source = ffi.new("char[]", canonical.replace("\0", " ").encode(errors="replace"))
    parsed = ffi.new("sigmote_abi_type *")
    status = lib.sigmote_abi_parse(parsed, source)
    if status == lib.SIGMOTE_ERR_ARGUMENT:
        raise InputError(f"{name} is not an ABI type such as uint16 or (bool,string)[]")
    check(status, f"cannot use the type {name}")
    return _tree(parsed)


def encode(types: str, values: list[Value]) -> bytes:
    return _encode(lib.sigmote_abi_encode, types, values)


def encode_call(signature: str, values: list[Value]) -> bytes:
    return _encode(lib.sigmote_abi_encode_call, signature, values)


def topic(type_: str, value: Value) -> bytes:
    out, memory = ffi.new("uint8_t[32]"), list[CData]()
    status = lib.sigmote_abi_topic(out, type_.encode(), _array([value], memory))
    check(status, "cannot make the topic")
    return bytes(out)


def hash_struct(definitions: Sequence[str], struct: str, value: Value, name: str) -> bytes:
    """`definitions` are like "Mail(address to,string text)"."""
    memory = [ffi.new("char[]", each.encode()) for each in definitions]
    types = ffi.new("char *[]", memory)
    levels = ffi.new("sigmote_eip712_level[]", MAX_STRUCT_DEPTH)
    context = ffi.new("sigmote_eip712 *", (types, len(types), levels, len(levels)))
    out = ffi.new("uint8_t[32]")
    status = lib.sigmote_eip712_hash_struct(context, out, struct.encode(), _array([value], memory))
    check(status, f"cannot hash the {name}")
    return bytes(out)


def decode(types: str, data: bytes) -> tuple[Any, ...]:
    return _decode(lib.sigmote_abi_decode, types, data)


def decode_call(signature: str, data: bytes) -> tuple[Any, ...]:
    def unnamed(item: CData, types: bytes, body: bytes, size: int) -> Any:
        return lib.sigmote_abi_decode(item, types, body[4:], size - 4)

    return _decode(lib.sigmote_abi_decode_call, signature, data, unnamed)


def decode_event(signature: str, indexed: int, topics: bytes, data: bytes) -> tuple[Any, ...]:
    """The signature of an anonymous event has no name."""

    def decoder(given: bytes) -> Callable[[CData, bytes, bytes, int], Any]:
        return lambda item, text, body, size: lib.sigmote_abi_decode_event(
            item, text, indexed, given, len(given) // 32, body, size
        )

    unnamed = decoder(topics if signature.startswith("(") else topics[32:])
    return _decode(decoder(topics), signature, data, unnamed)


def decode_revert(data: bytes) -> tuple[str | None, tuple[Any, ...], str] | None:
    """The name, the arguments and the message; None for a contract's own error."""
    revert = ffi.new("sigmote_abi_revert *")
    status = lib.sigmote_abi_decode_revert(revert, data, len(data))
    if status == lib.SIGMOTE_ERR_MALFORMED and data[:4] == keccak256(b"Error(string)").digest()[:4]:
        decode_call("Error(string)", data)  # which fails too, and says why
    check(status, "cannot decode the revert data")
    text = ffi.unpack(revert.text, revert.text_size).decode()
    if revert.kind == lib.SIGMOTE_ABI_REVERT_EMPTY:
        return None, (), "no reason was given"
    if revert.kind == lib.SIGMOTE_ABI_REVERT_ERROR:
        return "Error", (text,), text
    if revert.kind == lib.SIGMOTE_ABI_REVERT_PANIC:
        return "Panic", (revert.panic_code,), f"{text} (panic {revert.panic_code:#04x})"
    return None


def _tree(parsed: CData) -> AbiType:
    count = {Kind.TUPLE: parsed.size, Kind.ARRAY: 1}.get(parsed.kind, 0)
    member = ffi.new("sigmote_abi_type *")
    members = []
    for index in range(count):
        lib.sigmote_abi_member(member, parsed, index)
        members.append(_tree(member))
    text = ffi.unpack(parsed.text, parsed.length).decode()
    return AbiType(text, Kind(parsed.kind), parsed.size, parsed.decimals, tuple(members))


def _array(values: list[Value], memory: list[CData]) -> CData:
    """A `sigmote_abi_value[]`. `memory` keeps alive what it points at."""
    memory.append(ffi.new("sigmote_abi_value[]", [_fields(value, memory) for value in values]))
    return memory[-1]


def _fields(value: Value, memory: list[CData]) -> tuple[int, int, dict[str, Any]]:
    if value is None:
        return lib.SIGMOTE_ABI_FORM_NONE, 0, {}
    if isinstance(value, list):
        return lib.SIGMOTE_ABI_FORM_LIST, len(value), {"pointer": _array(value, memory)}
    if isinstance(value, bool):
        return lib.SIGMOTE_ABI_FORM_NATURAL, 0, {"number": value}
    form = lib.SIGMOTE_ABI_FORM_BYTES
    if isinstance(value, int):
        form, value = lib.SIGMOTE_ABI_FORM_WORD, value.to_bytes(32, signed=value < 0)
    memory.append(ffi.from_buffer(value))
    return form, len(value), {"pointer": memory[-1]}


def _encode(encoder: CData, text: str, values: list[Value]) -> bytes:
    memory: list[CData] = []
    array = _array(values, memory)
    return collect(
        lambda sink: encoder(sink, text.encode(), array, len(array)), "cannot encode the values"
    )


def _decode(decoder: CData, text: str, data: bytes, unnamed: CData = None) -> tuple[Any, ...]:
    """`unnamed` does what `decoder` does, but for checking the selector or the first topic."""
    item = ffi.new("sigmote_abi_item *")
    types = text.encode()  # The item points into it.
    status = decoder(item, types, data, len(data))
    if status == lib.SIGMOTE_ERR_NOT_FOUND:
        raise InputError(f"the selector or the topics are not those of {shown(text)}")
    doing = f"cannot decode {len(data)} bytes as {shown(text)}"
    if status == lib.SIGMOTE_ERR_MALFORMED:
        as_bytes = types[types.index(b"(") :].replace(b"string", b"bytes")
        if (unnamed or decoder)(item, as_bytes, data, len(data)) == lib.SIGMOTE_OK:
            raise InputError(f"{doing}: a string is not UTF-8; `decode` it with the type bytes")
    check(status, doing)
    values: tuple[Any, ...] = _calls.abi_value(ffi.buffer(item), _scaled)
    return values


def _scaled(number: int, decimals: int) -> Decimal:
    return EXACT.scaleb(Decimal(number), -decimals)
