"""Bytes as text, in whichever encoding an editor, a logger or a shell saved them."""

import math
import sys
from pathlib import Path

from sigmote.errors import InputError

# In order of preference. Latin-1 takes the five bytes that cp1252 lacks, so something always fits.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "latin_1", "utf_16_le", "utf_16_be"]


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


def encoding(raw: bytes) -> str:
    """The codec for `raw`, which must end with a whole character."""
    if raw.isascii() and b"\0" not in raw:  # Spares most commands the library's import.
        return "utf_8"
    from charset_normalizer import CharsetMatch, from_bytes

    # The library's own ranking is for prose: it takes UTF-8 with a few units in it for cp1252.
    def rank(fit: CharsetMatch) -> tuple[bool, float, int]:
        text = str(fit)[:4096]
        plain = len(text.replace("\0", "").encode("ascii", "ignore")) / (len(text) or 1)
        return fit.bom, plain, -_ENCODINGS.index(fit.encoding)

    fits = from_bytes(raw, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    return max(fits, key=rank).encoding


def decode(raw: bytes) -> str:
    return raw.decode(encoding(raw)).removeprefix("\ufeff")
