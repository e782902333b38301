"""Frames, messages and acknowledgements as bytes. See docs/reference/formats/frames.md."""

import hmac
import struct
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from sigmote import batch
from sigmote.relay.frames.erasure import FIRST_CODED

VERSION = 1
MIN_FRAME, MAX_FRAME = 51, 1024
MAX_PIECES, MAX_MESSAGE = 64, 16384
LACKS_ALL = 15
MAX_LOSS = 7

_OPENING, _ACK, _PIECE, _ASK = VERSION << 6, 0x08, 0x10, 0x20
_TAG, _HELLO_TAG, _ACK_TAG = 3, 2, 8
_ASKING, _PLACE = struct.Struct(">IH"), struct.Struct(">HBB")
_LACKS_ROOM, _MAX_RUN = 12, 2**28 - 1
_MOVING, _END_MARK, _AT_FORM, _AT_BODY = 0x80, b"\x80", 64, 67


class Hello(NamedTuple):
    key: bytes
    """SEC 1, compressed."""
    stream: bytes


class Name(NamedTuple):
    """Pieces with the same one are of one message."""

    first: int
    """The low 16 bits."""
    variant: int
    pieces: int
    piece_size: int


class Piece(NamedTuple):
    name: Name
    number: int
    data: bytes


class Asking(NamedTuple):
    number: int
    tip: int
    """The low 16 bits of the sequence number up to which the device has sent."""


class Frame(NamedTuple):
    handle: bytes
    asking: Asking | None
    piece: Piece | None


class Message(NamedTuple):
    """A signed batch, less its stream and the head that it extends."""

    signature: bytes
    kind: int
    rows: int
    body: bytes

    def batch(self, stream: bytes, previous: batch.Head) -> bytes:
        return batch.Header(self.kind, stream, previous, self.rows).encode() + self.body


class Run(NamedTuple):
    rows: int
    lack: int
    """The pieces that are still needed of each batch that starts among them."""


class Tagger(NamedTuple):
    key: bytes
    stream: bytes

    def __repr__(self) -> str:
        return f"Tagger(stream={self.stream.hex()})"

    def tag(self, data: bytes, number: int = 0) -> bytes:
        return hmac.digest(self.key, self.stream + number.to_bytes(4) + data, "sha256")

    def handle(self) -> bytes:
        return self.tag(b"")[:2]

    def made(self, frame: bytes) -> bool:
        size = _TAG if frame[0] & (_PIECE | _ASK) else _HELLO_TAG
        return hmac.compare_digest(self.tag(frame[:-size])[:size], frame[-size:])


def tag_key(secret: bytes, domain: bytes) -> bytes:
    return hmac.digest(secret, domain, "sha256")


def parse(frame: bytes) -> Hello | Frame | None:
    """None if it is no frame from a device. The tag is not checked."""
    if not 0 < len(frame) <= MAX_FRAME or frame[0] >> 6 != VERSION:
        return None
    if not frame[0] & (_PIECE | _ASK):
        is_hello = frame[0] & 15 <= 1 and len(frame) == MIN_FRAME
        return Hello(bytes([2 | frame[0] & 1]) + frame[1:33], frame[33:49]) if is_hello else None
    handle, rest, asking = frame[1:3], frame[3:-_TAG], None
    if frame[0] & _ASK:
        if len(rest) < _ASKING.size:
            return None
        asking, rest = Asking(*_ASKING.unpack_from(rest)), rest[_ASKING.size :]
    if not frame[0] & _PIECE:
        return None if rest else Frame(handle, asking, None)
    if not (data := rest[_PLACE.size :]):
        return None
    first, count, number = _PLACE.unpack_from(rest)
    fits = 0 < count <= MAX_PIECES and count * (len(data) - 1) < MAX_MESSAGE
    if not fits or count <= number < FIRST_CODED:
        return None
    return Frame(handle, asking, Piece(Name(first, frame[0] & 15, count, len(data)), number, data))


def read_message(padded: bytes) -> Message | None:
    data = padded.rstrip(b"\0")
    if len(data) <= _AT_BODY or not data.endswith(_END_MARK):
        return None
    form, rows = data[_AT_FORM], int.from_bytes(data[_AT_FORM + 1 : _AT_BODY])
    signature = data[:_AT_FORM] + bytes([27 + (form >> 7)])
    return Message(signature, form & 0x7F, rows, data[_AT_BODY:-1]) if rows else None


def widen(low: int, near: int) -> int:
    """The number with these low 16 bits that is closest to `near`."""
    return near + (low - near + 0x8000) % 0x10000 - 0x8000


def _write_run(run: Run) -> bytes:
    value = run.rows << 4 | run.lack
    shifts = range((value.bit_length() - 1) // 7 * 7, -1, -7)
    return bytes(value >> shift & 0x7F | (0x80 if shift else 0) for shift in shifts)


def _waste(a: Run, b: Run) -> int:
    return (a.rows + b.rows) * max(a.lack, b.lack) - a.rows * a.lack - b.rows * b.lack


def write_lacks(runs: Sequence[Run]) -> bytes:
    """Where they do not fit, neighbours are joined at the least cost in needless pieces."""
    kept = [run for run in runs if run.rows > 0]
    while kept and kept[-1].lack == 0:
        kept.pop()
    if sum(run.rows for run in kept) > _MAX_RUN:
        return b""
    while len(kept) > 1:
        waste, at = min((_waste(*pair), at) for at, pair in enumerate(pairwise(kept)))
        if waste > 0 and sum(len(_write_run(run)) for run in kept) <= _LACKS_ROOM:
            break
        a, b = kept[at : at + 2]
        kept[at : at + 2] = [Run(a.rows + b.rows, max(a.lack, b.lack))]
    return b"".join(map(_write_run, kept))


class Ack(NamedTuple):
    number: int
    status: int
    loss: int
    final: batch.Head = batch.Head()
    moving: bool = False
    lacks: bytes = b""

    def encode(self, tagger: Tagger) -> bytes:
        status = self.status | _MOVING * self.moving
        opening = bytes([_OPENING | _ACK | self.loss, status, self.number & 0xFF])
        frame = opening + (self.final.next % 2**32).to_bytes(4) + self.final.hash + self.lacks
        return frame + tagger.tag(frame, self.number)[:_ACK_TAG]
