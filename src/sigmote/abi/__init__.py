"""Solidity's contract ABI, with the habits of eth_abi: values, calls, events and reverts.

A signature is text, with or without argument names, or an entry of a compiler's JSON ABI.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from sigmote._core.forms import BYTES, to_bytes, to_list, wrong_type
from sigmote.abi import native
from sigmote.abi.grammar import parse_signature, parse_type, parse_types
from sigmote.abi.values import members, of_type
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
    return native.encode(arguments.text, members(arguments, values, "values"))


def decode(types: Sequence[str], data: bytes | bytearray | memoryview) -> tuple[Any, ...]:
    if not isinstance(data, BYTES):
        raise wrong_type("the data", "bytes", data)
    return native.decode(_tuple_of(types).text, bytes(data))


def selector(signature: Declaration) -> bytes:
    """The four bytes that open a call of this function, or this error."""
    return event_topic(signature)[:4]


def encode_call(signature: Declaration, values: Sequence[Any] = ()) -> bytes:
    parsed = parse_signature(signature)
    return native.encode_call(parsed.text, members(parsed.arguments, values, "values"))


def decode_call(signature: Declaration, data: Data) -> tuple[Any, ...]:
    """The arguments in call data, or in a custom error."""
    return native.decode_call(parse_signature(signature).text, to_bytes(data, "the call data"))


def event_topic(signature: Declaration) -> bytes:
    """The first topic of this event's logs."""
    return keccak256(parse_signature(signature).text.encode()).digest()


def topic(type_: str, value: object) -> bytes:
    """The topic of an indexed argument, by which logs can be filtered."""
    parsed = parse_type(type_)
    return native.topic(parsed.text, of_type(parsed, value, "the value"))


def decode_event(signature: Declaration, topics: Sequence[Data], data: Data) -> tuple[Any, ...]:
    """A log's arguments, in order. One that was indexed by its hash is given as that hash."""
    event = parse_signature(signature)
    words = b"".join(to_bytes(word, "a topic", 32) for word in to_list(topics, "the topics"))
    text = event.arguments.text if event.anonymous else event.text
    return native.decode_event(text, event.indexed, words, to_bytes(data, "the log's data"))


def decode_revert(data: Data, errors: Iterable[Declaration] = ()) -> Revert:
    """Explain revert data. `errors` are the contract's own; its whole JSON ABI will do."""
    raw = to_bytes(data, "the revert data")
    if known := native.decode_revert(raw):
        return Revert(*known)
    for error in errors:
        is_error = isinstance(error, str) or error.get("type", "error") == "error"
        if is_error and selector(error) == raw[:4]:
            name, arguments = parse_signature(error).name, decode_call(error, raw)
            texts = (f"0x{a.hex()}" if isinstance(a, bytes) else repr(a) for a in arguments)
            return Revert(name, arguments, f"{name}({', '.join(texts)})")
    return Revert(None, (), f"unknown error 0x{raw[:4].hex()}")


def _tuple_of(types: Sequence[str]) -> native.AbiType:
    for text in to_list(types, "the types"):
        if not isinstance(text, str):
            raise wrong_type("each type", "a str", text)
    return parse_types(tuple(types))
