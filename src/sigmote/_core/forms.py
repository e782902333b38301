"""The forms in which Ethereum's tools pass numbers, bytes and addresses.

Each function takes the value and a name for it, with which any error opens.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from sigmote._core.native import ffi, lib
from sigmote.errors import InputError, InputTypeError

BYTES = (bytes, bytearray, memoryview)

_HEX_NUMBER = re.compile(r"0[xX][0-9a-fA-F]+")
_LONGEST_SHOWN = 80


def shown(value: object) -> str:
    """A value for an error message, cut short."""
    if isinstance(value, int) and value.bit_length() > 260:
        return f"a number of {value.bit_length()} bits"
    text = repr(value)
    return text if len(text) <= _LONGEST_SHOWN else f"{text[:_LONGEST_SHOWN]}..."


def wrong_type(name: str, wanted: str, value: object) -> InputTypeError:
    return InputTypeError(f"{name} must be {wanted}, not {type(value).__name__}")


def utf8(text: str, name: str) -> bytes:
    try:
        return text.encode()
    except UnicodeEncodeError:
        raise InputError(
            f"{name} holds a lone surrogate, which the UTF-8 format cannot carry; remove it"
        ) from None


def to_number(value: object, name: str, bits: int) -> int:
    """An unsigned number, from an int or from hex digits after 0x."""
    if type(value) is int and not value >> bits:
        return value
    if isinstance(value, str):
        if not _HEX_NUMBER.fullmatch(value):
            raise InputTypeError(f"{name} must be an int or 0x and hex digits, not {shown(value)}")
        value = int(value, 16)
    elif not isinstance(value, int) or isinstance(value, bool):
        raise wrong_type(name, "an int or a hex string", value)
    if value >> bits:
        raise InputError(f"{name} must be from 0 to 2**{bits} - 1, not {shown(value)}")
    return value


def to_bytes(value: object, name: str, size: int | None = None) -> bytes:
    """Bytes, from bytes or from hex digits. Errors leave the value out: it may be a key."""
    if isinstance(value, BYTES):
        data = bytes(value)
    elif isinstance(value, str):
        digits = value[2:] if value[:2] in ("0x", "0X") else value
        try:
            data = bytes.fromhex(digits)
        except ValueError:
            data = b""
        if 2 * len(data) != len(digits):
            raise InputError(f"{name} must be bytes or an even number of hex digits")
    else:
        raise wrong_type(name, "bytes or a hex string", value)
    if size is not None and len(data) != size:
        raise InputError(f"{name} must be {size} bytes, not {len(data)}")
    return data


def to_address(value: object, name: str) -> bytes:
    """20 bytes, from bytes or from hex digits that are all of one case or carry their checksum."""
    return _parse_address(value, name) if isinstance(value, str) else to_bytes(value, name, 20)


# A checksum costs a hash, and a program names the same few contracts again and again.
@lru_cache(maxsize=256)
def _parse_address(value: str, name: str) -> bytes:
    text = value.encode(errors="replace")
    address = ffi.new("uint8_t[20]")
    status = lib.sigmote_eth_address_parse(address, text, len(text))
    if status == lib.SIGMOTE_ERR_CHECKSUM:
        raise InputTypeError(f"{name} {value} fails its EIP-55 checksum; look for a typing error")
    if status != lib.SIGMOTE_OK:
        raise InputTypeError(f"{name} must be 0x and 40 hex digits, not {shown(value)}")
    return bytes(ffi.buffer(address))


def to_list(value: object, name: str, count: int | None = None) -> Sequence[Any]:
    if not isinstance(value, Sequence) or isinstance(value, (str, *BYTES)):
        raise wrong_type(name, "a list", value)
    if count is not None and len(value) != count:
        raise InputError(f"{name} must have {count} items, not {len(value)}")
    return value


def key_address(public_key: bytes) -> bytes:
    """The 20 bytes of the address of an uncompressed public key, on any curve."""
    digest, point = ffi.new("uint8_t[32]"), public_key[1:]
    lib.sigmote_keccak256(digest, ffi.from_buffer(point), len(point))
    return bytes(ffi.buffer(digest)[12:])


def checksum_address(address: str | bytes) -> str:
    """The EIP-55 form of an address. A wrong checksum is refused, not corrected."""
    text = ffi.new("char[]", lib.SIGMOTE_ETH_ADDRESS_TEXT)
    lib.sigmote_eth_address_format(text, to_address(address, "the address"))
    return str(ffi.string(text), "ascii")
