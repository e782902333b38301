"""The CBOR that the SDK's codec takes: integers of up to 64 bits and a sign, floats, bytes, text,
lists, dicts, booleans and None. Heads are written in their shortest form, and dicts in their own
order."""

import io
from collections import defaultdict
from typing import Any, NoReturn

import cbor2

from sigmote._core.forms import utf8
from sigmote.errors import InputError, InputTypeError

MAX_DEPTH = 64


def encode(value: object) -> bytes:
    _check(value, MAX_DEPTH)
    return cbor2.dumps(value)


def decode(data: bytes) -> Any:
    file = io.BytesIO(data)
    try:
        value = cbor2.load(
            file,
            semantic_decoders=defaultdict(lambda: _refuse_tag),
            max_depth=MAX_DEPTH,
            allow_indefinite=False,
            allow_duplicate_keys=False,
        )
    except cbor2.CBORDecodeError as error:
        cause = "a text is not UTF-8" if isinstance(error.__cause__, UnicodeError) else error
        raise InputError(f"cannot read CBOR: {cause}; correct its source, or use cbor2") from None
    if file.read(1):
        raise InputError("cannot read CBOR: bytes follow the item; give exactly one")
    _check(value, MAX_DEPTH, list)
    return value


def _refuse_tag(*_: object) -> NoReturn:
    raise ValueError


def _check(value: object, room: int, arrays: Any = list | tuple) -> None:
    """cbor2 would take more than a device can. It reads an array that is a key as a tuple."""
    if isinstance(value, dict | arrays):
        if room == 0:
            raise InputError(f"CBOR is nested more than {MAX_DEPTH} deep; flatten it")
        for item in [*value, *value.values()] if isinstance(value, dict) else value:
            _check(item, room - 1, arrays)
    elif isinstance(value, str):
        utf8(value, "a text")
    elif isinstance(value, int) and not -(2**64) <= value < 2**64:
        raise InputError("an integer has more than 64 bits; write it as bytes")
    elif not isinstance(value, int | float | bytes | bytearray | None):
        raise InputTypeError(f"our CBOR has no {type(value).__name__}; convert it, or use cbor2")
