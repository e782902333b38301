"""Bits from a file, packed or as text, cut into streams."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import BinaryIO, Literal

import numpy as np

from sigmote._core import textfile
from sigmote.errors import InputError
from sigmote.sp800_22.bits import Bits

Format = Literal["packed", "ascii", "hex"]

USUAL_BITS = 1_000_000
MAX_BITS = 20_000_000
MAX_STREAMS = 10_000
MAX_BYTES = 1 << 28

_HEAD = 4096
_MOST_BYTES_A_BIT = 8  # A digit and a CRLF in UTF-16 take six.
_GAPS = b" \t\r\n,;:\"'[]{}"
_DIGITS = {"ascii": b"01", "hex": b"0123456789abcdefABCDEF"}
_COMMENT = re.compile(rb"(?:#|//)[^\r\n]*")
_TOKEN = re.compile(rb"[^" + re.escape(_GAPS) + rb"]+")


@dataclass(frozen=True)
class Streams:
    data: bytes
    """Packed, the first bit being the highest of the first byte."""
    bits: int
    count: int
    unused: int = 0
    """Bits of `data` after the last stream."""
    format: Format = "packed"

    def __iter__(self) -> Iterator[Bits]:
        packed = np.frombuffer(self.data, np.uint8)
        for start in range(0, self.bits * self.count, self.bits):
            values = np.unpackbits(packed[start // 8 : (start + self.bits + 7) // 8])
            yield Bits(values[start % 8 :][: self.bits])


def _shape(total: int, bits: int | None, streams: int | None) -> tuple[int, int]:
    if not total:
        raise InputError("there are no bits to test; give a file of the generator's output")
    if bits is None and streams is None:
        bits = total if total < 2 * USUAL_BITS else USUAL_BITS
    if bits is None:
        bits = max(1, total // max(1, streams or 1))
    if streams is None:
        streams = max(1, total // max(1, bits))
    if not 0 < bits <= MAX_BITS:
        raise InputError(f"a stream holds 1 to {MAX_BITS:,} bits, not {bits:,}; set `bits=`")
    if not 0 < streams <= MAX_STREAMS:
        raise InputError(
            f"a run takes 1 to {MAX_STREAMS:,} streams, not {streams:,}; set `streams=`"
        )
    if bits * streams > total:
        raise InputError(
            f"{streams:,} x {bits:,} bits are asked for, but there are only {total:,};"
            " lower `bits=` or `streams=`, or collect more"
        )
    return bits, streams


def split(data: bytes, bits: int | None = None, streams: int | None = None) -> Streams:
    """Cut packed bits into streams. With neither number, long data gives streams of a million."""
    bits, streams = _shape(8 * len(data), bits, streams)
    return Streams(data, bits, streams, 8 * len(data) - bits * streams)


def _unmarked(data: bytes) -> bytes:
    """In UTF-8, without a byte order mark."""
    return data.decode(textfile.encoding(data[:_HEAD]), "replace").removeprefix("\ufeff").encode()


def _as_text(data: bytes) -> bytes:
    """Without comments, and without the end that DOS gave a file."""
    return _COMMENT.sub(b"", _unmarked(data)).removesuffix(b"\x1a")


def _detect(head: bytes) -> Format:
    text = _as_text(head)
    # Random bytes that look like a comment's start must not hide the rest from this check.
    if re.search(rb"[^\t\r\n -~]", text) or re.search(rb"[\x01-\x08\x0e-\x19]", _unmarked(head)):
        return "packed"
    digits = text.translate(None, _GAPS)
    if not digits.strip(b"01"):
        return "ascii" if digits or len(set(head)) > 1 or len(head) < 16 else "packed"
    # A generator that is stuck on a byte or two may well look like text.
    stuck = len(set(text)) <= 2 and digits.strip(_DIGITS["hex"])
    return "packed" if stuck else "hex"


def _refuse_stray(text: bytes, form: Format, name: str) -> None:
    stray = re.search(b"[^" + _DIGITS[form] + re.escape(_GAPS) + b"]", text)
    if stray:
        lines = text[: stray.end()].splitlines()
        what = "0 or 1" if form == "ascii" else "a hex digit"
        raise InputError(
            f"{name}, line {len(lines)}, column {len(lines[-1])}: {repr(stray[0])[1:]} is not"
            f" {what}; remove it or put # before it, or pass `form=packed` for raw bytes"
        )


def _refuse_numbers(text: bytes, name: str, detected: bool) -> None:
    """Decimal numbers, or hex without leading zeros, would fail whatever the generator."""
    tokens = _TOKEN.findall(text[:_HEAD])
    digits = b"".join(tokens)
    if detected and len(digits) >= 64 and digits.isdigit() and len(set(digits)) > 4:
        raise InputError(
            f"{name} seems to hold decimal numbers; print them as hex of a fixed width,"
            " or pass `form=hex` if they are hex"
        )
    widths = {len(token) for token in tokens[:-1]}
    if len(widths) > 1 and max(widths) <= 16 and any(width % 2 for width in widths):
        raise InputError(
            f"{name} holds hex numbers of several widths, so leading zeros are lost;"
            " print them at a fixed width, as %08x does"
        )


def _unpack_text(data: bytes, form: Format, name: str, detected: bool) -> tuple[bytes, int]:
    text = _as_text(data)
    if form == "hex":
        text = re.sub(rb"\b0[xX]|\\x", b"  ", text)
    _refuse_stray(text, form, name)
    digits = text.translate(None, _GAPS)
    if form == "ascii":
        return np.packbits(np.frombuffer(digits, np.uint8) & 1).tobytes(), len(digits)
    _refuse_numbers(text, name, detected)
    return bytes.fromhex(digits.decode() + "0" * (len(digits) % 2)), 4 * len(digits)


def load(
    file: BinaryIO,
    name: str,
    bits: int | None = None,
    streams: int | None = None,
    form: Format | None = None,
) -> Streams:
    """With both `bits` and `streams` only what they need is read, so `file` may be endless."""
    data = file.read(_HEAD)
    chosen = form or _detect(data)
    wanted = MAX_BYTES + 1
    if bits and streams:
        size = (
            (bits * streams + 7) // 8 if chosen == "packed" else bits * streams * _MOST_BYTES_A_BIT
        )
        wanted = min(wanted, size)
    data += file.read(max(0, wanted - len(data)))
    if len(data) > MAX_BYTES:
        raise InputError(
            f"{name} is over {MAX_BYTES >> 20} MiB; take a part of it with `bits=` and `streams=`"
        )
    total = 8 * len(data)
    if chosen != "packed":
        data, total = _unpack_text(data, chosen, name, detected=not form)
    counted = not (bits and streams)
    bits, streams = _shape(total, bits, streams)
    return Streams(data, bits, streams, total - bits * streams if counted else 0, chosen)
