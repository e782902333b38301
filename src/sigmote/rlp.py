"""Recursive Length Prefix encoding, with the habits of pyrlp."""

from collections.abc import Sequence
from typing import Any, TypeAlias

from sigmote._core.forms import utf8
from sigmote._core.native import CData, check, collect, ffi, lib
from sigmote.errors import InputError, InputTypeError

__all__ = ["MAX_DEPTH", "Item", "decode", "encode"]

Item: TypeAlias = "bytes | bytearray | memoryview | str | int | Sequence[Item]"

MAX_DEPTH = 256
_TOO_DEEP = f"RLP lists may be nested at most {MAX_DEPTH} deep"
_LONGEST_HEADER = 9


def encode(item: Item) -> bytes:
    """Encode bytes, text (as UTF-8), a whole number that is not negative, or a list of those."""
    return _encode(item, 0)


def decode(data: bytes | bytearray | memoryview) -> Any:
    """Bytes, or nested lists of bytes. `data` must be exactly one item, in its canonical form."""
    if not isinstance(data, bytes | bytearray | memoryview):
        raise InputTypeError(f"RLP data must be bytes, not {type(data).__name__}")
    data = bytes(data)
    item = ffi.new("sigmote_rlp_item *")
    check(lib.sigmote_rlp_open(item, data, len(data)), "cannot decode the RLP")
    return _decode(item, 0)


def _encode(item: Item, depth: int) -> bytes:
    if isinstance(item, str | bytes | bytearray | memoryview | int):
        data = _string(item)
        return collect(
            lambda sink: lib.sigmote_rlp_write_bytes(sink, data, len(data)),
            "cannot encode the RLP",
            _LONGEST_HEADER + len(data),
        )
    if not isinstance(item, Sequence):
        raise InputTypeError(f"RLP holds bytes, text, numbers and lists, not {type(item).__name__}")
    if depth == MAX_DEPTH:
        raise InputError(_TOO_DEEP)
    content = b"".join([_encode(member, depth + 1) for member in item])
    header = collect(
        lambda sink: lib.sigmote_rlp_write_list(sink, len(content)),
        "cannot encode the RLP",
        _LONGEST_HEADER,
    )
    return header + content


def _string(item: str | bytes | bytearray | memoryview | int) -> bytes:
    if isinstance(item, int):
        if item < 0:
            raise InputError("RLP has no negative numbers")
        return item.to_bytes((item.bit_length() + 7) // 8)
    return utf8(item, "a text") if isinstance(item, str) else bytes(item)


def _decode(item: CData, depth: int) -> Any:
    if not item.is_list:
        return ffi.buffer(item.data, item.size)[:]
    if depth == MAX_DEPTH:
        raise InputError(_TOO_DEEP)
    members = []
    member = ffi.new("sigmote_rlp_item *")
    while item.size > 0:
        check(lib.sigmote_rlp_next(item, member), "cannot decode the RLP")
        members.append(_decode(member, depth + 1))
    return members
