"""CBOR through the SDK's codec, so that the tests can hold that codec against cbor2."""

import struct
from typing import Any

from sigmote._core.forms import utf8
from sigmote._core.native import CData, check, collect, ffi, lib
from sigmote.errors import InputError, InputTypeError

MAX_DEPTH = 64

_SIMPLE = {lib.SIGMOTE_CBOR_FALSE: False, lib.SIGMOTE_CBOR_TRUE: True, lib.SIGMOTE_CBOR_NULL: None}
_FLOATS = {2: ">e", 4: ">f", 8: ">d"}
_TEXT_HEADS = range(0x60, 0x7C)


def encode(value: object) -> bytes:
    def write(sink: CData) -> int:
        _write(sink, value, MAX_DEPTH)
        return 0

    return collect(write, "cannot encode CBOR")


def decode(data: bytes) -> Any:
    held = ffi.from_buffer("uint8_t[]", data)
    rest = ffi.new("sigmote_cbor_input *", (held, len(held)))
    value = _read(rest, ffi.new("sigmote_cbor_item *"), MAX_DEPTH)
    if rest.size:
        raise InputError("cannot read CBOR: bytes follow the item; give exactly one")
    return value


def _deeper(room: int) -> int:
    if room == 0:
        raise InputError(f"CBOR is nested more than {MAX_DEPTH} deep; flatten it")
    return room - 1


def _write(sink: CData, value: object, room: int) -> None:
    head = lib.sigmote_cbor_write_head
    if value is None or isinstance(value, bool):
        head(sink, lib.SIGMOTE_CBOR_SIMPLE, next(n for n, v in _SIMPLE.items() if v is value))
    elif isinstance(value, int):
        if not -(2**64) <= value < 2**64:
            raise InputError("an integer has more than 64 bits; write it as bytes")
        kind = lib.SIGMOTE_CBOR_NEGATIVE if value < 0 else lib.SIGMOTE_CBOR_UINT
        head(sink, kind, max(value, ~value))
    elif isinstance(value, float):
        lib.sigmote_cbor_write_double(sink, value)
    elif isinstance(value, bytes | bytearray):
        lib.sigmote_cbor_write_bytes(sink, bytes(value), len(value))
    elif isinstance(value, str):
        data = utf8(value, "a text")
        head(sink, lib.SIGMOTE_CBOR_TEXT, len(data))
        lib.sigmote_sink_write(sink, data, len(data))
    elif isinstance(value, list | tuple | dict):
        room, mapped = _deeper(room), isinstance(value, dict)
        head(sink, lib.SIGMOTE_CBOR_MAP if mapped else lib.SIGMOTE_CBOR_ARRAY, len(value))
        for item in value:
            _write(sink, item, room)
            if isinstance(value, dict):
                _write(sink, value[item], room)
    else:
        raise InputTypeError(f"CBOR has no {type(value).__name__}; convert it first")


def _read(rest: CData, item: CData, room: int) -> Any:
    start = rest.data
    status = lib.sigmote_cbor_next(rest, item)
    if status == lib.SIGMOTE_ERR_MALFORMED and start[0] in _TEXT_HEADS:
        raise InputError("cannot read CBOR: a text is not UTF-8; its writer must send it as bytes")
    check(lib.SIGMOTE_ERR_TRUNCATED if status == lib.SIGMOTE_END else status, "cannot read CBOR")
    kind, value = item.type, item.value
    match kind:
        case lib.SIGMOTE_CBOR_UINT:
            return value
        case lib.SIGMOTE_CBOR_NEGATIVE:
            return ~value
        case lib.SIGMOTE_CBOR_BYTES | lib.SIGMOTE_CBOR_TEXT:
            data = bytes(ffi.buffer(item.data, item.size))
            return data.decode() if kind == lib.SIGMOTE_CBOR_TEXT else data
        case lib.SIGMOTE_CBOR_ARRAY:
            room = _deeper(room)
            return [_read(rest, item, room) for _ in range(value)]
        case lib.SIGMOTE_CBOR_MAP:
            room = _deeper(room)
            return _mapping([_read(rest, item, room) for _ in range(2 * value)])
        case lib.SIGMOTE_CBOR_FLOAT:
            return struct.unpack(_FLOATS[item.size], value.to_bytes(item.size))[0]
        case lib.SIGMOTE_CBOR_SIMPLE if value in _SIMPLE:
            return _SIMPLE[value]
    raise InputError("cannot read CBOR: it holds a tag or an unusual simple value; use cbor2")


def _mapping(items: list[Any]) -> dict[Any, Any]:
    if any(isinstance(key, list | dict) for key in items[::2]):
        raise InputError("cannot read CBOR: a key is an array or a map; use cbor2")
    found = dict(zip(items[::2], items[1::2], strict=True))
    if 2 * len(found) < len(items):
        raise InputError("cannot read CBOR: a map has a key twice; correct its source")
    return found
