"""Small text files, in whichever encoding an editor or a shell saved them."""

import codecs
import sys
from pathlib import Path

from sigmote.errors import InputError


def read(path: Path, limit: int) -> str:
    """The text of `path`, or of standard input for "-". `limit` is in bytes."""
    return decode(read_bytes(path, limit))


def read_bytes(path: Path, limit: int) -> bytes:
    if str(path) == "-":
        raw = sys.stdin.buffer.read(limit + 1)
    else:
        with path.open("rb") as file:
            raw = file.read(limit + 1)
    if len(raw) > limit:
        raise InputError(f"{path} is over {limit} bytes; is it the right file?")
    return raw


def is_utf16(raw: bytes) -> bool:
    return raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))


def decode(raw: bytes) -> str:
    """Bytes that mean nothing all become U+FFFD."""
    if is_utf16(raw):
        return raw.decode("utf-16", errors="replace")
    try:
        return raw.decode("utf-8-sig")
    except UnicodeDecodeError:
        return raw.decode("cp1252", errors="replace")
