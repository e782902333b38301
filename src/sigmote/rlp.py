"""Recursive Length Prefix encoding, with the habits of pyrlp."""

from collections.abc import Sequence
from typing import Any, TypeAlias

from sigmote import _calls
from sigmote.errors import InputTypeError

__all__ = ["MAX_DEPTH", "Item", "decode", "encode"]

Item: TypeAlias = "bytes | bytearray | memoryview | str | int | Sequence[Item]"

MAX_DEPTH = 256


def encode(item: Item) -> bytes:
    """Encode bytes, text (as UTF-8), a whole number that is not negative, or a list of those."""
    return _calls.rlp_encode(item)


def decode(data: bytes | bytearray | memoryview) -> Any:
    """Bytes, or nested lists of bytes. `data` must be exactly one item, in its canonical form."""
    if not isinstance(data, bytes | bytearray | memoryview):
        raise InputTypeError(f"RLP data must be bytes, not {type(data).__name__}")
    return _calls.rlp_decode(bytes(data))
