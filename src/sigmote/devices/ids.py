"""A device's 16-byte id, as people write it: a short name, or 32 hex digits."""

import hashlib
import re

from sigmote._core.forms import checksum_address, key_address
from sigmote.errors import InputError

SIZE = 16


def parse(text: str) -> bytes:
    text = text.strip()
    digits = text.lower().removeprefix("0x").replace("-", "")  # A UUID has dashes.
    if re.fullmatch(r"[0-9a-f]{32}", digits) and int(digits, 16):
        return bytes.fromhex(digits)
    if text.isprintable() and 0 < len(text.encode()) <= SIZE:
        return text.encode().ljust(SIZE, b"\0")
    raise InputError(
        f"{text[:24]!r} is no device id; use a name of 1 to {SIZE} bytes, or 32 hex digits"
    )


def show(device: bytes) -> str:
    """The spelling that `parse` reads back."""
    try:
        name = device.rstrip(b"\0").decode()
    except UnicodeDecodeError:
        return device.hex()
    return name if name and name.isprintable() and name == name.strip() else device.hex()


def of_key(public_key: bytes) -> bytes:
    """The id of a device that was given none, from its first key."""
    return hashlib.sha256(public_key).digest()[:SIZE]


def address(public_key: bytes) -> str:
    """How a key is shown. On ledgers without accounts it is only a fingerprint."""
    return checksum_address(key_address(public_key))
