"""Solidity's contract ABI, with the habits of eth_abi: values, calls, events and reverts.

A signature is text, with or without argument names, or an entry of a compiler's JSON ABI.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from sigmote._core.forms import BYTES, shown, to_bytes, to_list, wrong_type
from sigmote._core.native import CData, check, collect, ffi, lib
from sigmote.abi.grammar import AbiType, parse_signature, parse_type, parse_types
from sigmote.abi.values import Builder, to_python
from sigmote.errors import InputError
from sigmote.hashes import keccak256

__all__ = [
    "Revert",
    "decode",
    "decode_call",
    "decode_event",
    "decode_revert",
    "encode",
    "encode_call",
    "event_topic",
    "selector",
    "topic",
]

Declaration: TypeAlias = str | Mapping[str, Any]
Data: TypeAlias = bytes | bytearray | memoryview | str


@dataclass(frozen=True)
class Revert:
    """Why a call failed. `name` is "Error", "Panic", a custom error's, or None when unknown."""

    name: str | None
    arguments: tuple[Any, ...]
    message: str


def encode(types: Sequence[str], values: Sequence[Any]) -> bytes:
    arguments = _tuple_of(types)
    return _encode(lib.sigmote_abi_encode, arguments.text, arguments, values)


def decode(types: Sequence[str], data: bytes | bytearray | memoryview) -> tuple[Any, ...]:
    if not isinstance(data, BYTES):
        raise wrong_type("the data", "bytes", data)
    return _decode(lib.sigmote_abi_decode, _tuple_of(types).text, bytes(data))


def selector(signature: Declaration) -> bytes:
    """The four bytes that open a call of this function, or this error."""
    return event_topic(signature)[:4]


def encode_call(signature: Declaration, values: Sequence[Any] = ()) -> bytes:
    parsed = parse_signature(signature)
    return _encode(lib.sigmote_abi_encode_call, parsed.text, parsed.arguments, values)


def decode_call(signature: Declaration, data: Data) -> tuple[Any, ...]:
    """The arguments in call data, or in a custom error."""

    def unnamed(item: CData, types: bytes, body: bytes, size: int) -> Any:
        return lib.sigmote_abi_decode(item, types, body[4:], size - 4)

    text = parse_signature(signature).text
    return _decode(lib.sigmote_abi_decode_call, text, to_bytes(data, "the call data"), unnamed)


def event_topic(signature: Declaration) -> bytes:
    """The first topic of this event's logs."""
    return keccak256(parse_signature(signature).text.encode()).digest()


def topic(type_: str, value: object) -> bytes:
    """The topic of an indexed argument, by which logs can be filtered."""
    parsed = parse_type(type_)
    builder = Builder()
    values = builder.array([builder.of_type(parsed, value, "the value")])
    out = ffi.new("uint8_t[32]")
    check(lib.sigmote_abi_topic(out, parsed.text.encode(), values), "cannot make the topic")
    return bytes(ffi.buffer(out))


def decode_event(signature: Declaration, topics: Sequence[Data], data: Data) -> tuple[Any, ...]:
    """A log's arguments, in order. One that was indexed by its hash is given as that hash."""
    event = parse_signature(signature)
    words = b"".join(to_bytes(word, "a topic", 32) for word in to_list(topics, "the topics"))

    def decoder(given: bytes) -> Callable[[CData, bytes, bytes, int], Any]:
        return lambda item, text, body, size: lib.sigmote_abi_decode_event(
            item, text, event.indexed, given, len(given) // 32, body, size
        )

    text = event.arguments.text if event.anonymous else event.text
    unnamed = decoder(words if event.anonymous else words[32:])
    return _decode(decoder(words), text, to_bytes(data, "the log's data"), unnamed)


def decode_revert(data: Data, errors: Iterable[Declaration] = ()) -> Revert:
    """Explain revert data. `errors` are the contract's own; its whole JSON ABI will do."""
    raw = to_bytes(data, "the revert data")
    revert = ffi.new("sigmote_abi_revert *")
    status = lib.sigmote_abi_decode_revert(revert, raw, len(raw))
    if status == lib.SIGMOTE_ERR_MALFORMED and raw[:4] == selector("Error(string)"):
        decode_call("Error(string)", raw)  # which fails too, and says why
    check(status, "cannot decode the revert data")
    text = ffi.unpack(revert.text, revert.text_size).decode()
    if revert.kind == lib.SIGMOTE_ABI_REVERT_EMPTY:
        return Revert(None, (), "no reason was given")
    if revert.kind == lib.SIGMOTE_ABI_REVERT_ERROR:
        return Revert("Error", (text,), text)
    if revert.kind == lib.SIGMOTE_ABI_REVERT_PANIC:
        return Revert("Panic", (revert.panic_code,), f"{text} (panic {revert.panic_code:#04x})")
    for error in errors:
        is_error = isinstance(error, str) or error.get("type", "error") == "error"
        if is_error and selector(error) == raw[:4]:
            name, arguments = parse_signature(error).name, decode_call(error, raw)
            texts = (f"0x{a.hex()}" if isinstance(a, bytes) else repr(a) for a in arguments)
            return Revert(name, arguments, f"{name}({', '.join(texts)})")
    return Revert(None, (), f"unknown error 0x{raw[:4].hex()}")


def _tuple_of(types: Sequence[str]) -> AbiType:
    for text in to_list(types, "the types"):
        if not isinstance(text, str):
            raise wrong_type("each type", "a str", text)
    return parse_types(tuple(types))


def _encode(encoder: CData, text: str, arguments: AbiType, values: Sequence[Any]) -> bytes:
    builder = Builder()
    array = builder.array(builder.members(arguments, values, "values"))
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
    values: tuple[Any, ...] = to_python(item)
    return values
