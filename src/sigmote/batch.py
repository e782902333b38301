"""The batch that every ledger carries, read and written by the C SDK.

See docs/reference/formats/batch.md.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from sigmote import coding
from sigmote._core.native import CData, check, ffi, lib, status_name
from sigmote.blocks import Block
from sigmote.errors import InputError
from sigmote.notes import Note
from sigmote.rows import MAX_CHANNELS, MAX_NAME_BYTES, Row, check_time, join_value, split_value

HEADER_SIZE: int = lib.SIGMOTE_BATCH_HEADER_SIZE
ROWS: int = lib.SIGMOTE_BATCH_ROWS
GAP: int = lib.SIGMOTE_BATCH_GAP
SEALED: int = lib.SIGMOTE_BATCH_SEALED
SEQUEL: int = lib.SIGMOTE_BATCH_SEQUEL
TEXT: int = lib.SIGMOTE_BATCH_TEXT
ROW_KINDS = (ROWS, TEXT)

_READING = coding.READING


@dataclass(frozen=True)
class Head:
    """Where a stream stands: its next sequence number and its running hash."""

    next: int = 0
    hash: bytes = bytes(lib.SIGMOTE_HEAD_HASH_SIZE)

    @classmethod
    def from_native(cls, head: CData) -> "Head":
        return cls(head.next, bytes(head.hash))


@dataclass(frozen=True)
class Header:
    kind: int
    stream: bytes
    previous: Head
    count: int

    @property
    def first(self) -> int:
        return self.previous.next

    def encode(self) -> bytes:
        previous = (self.previous.next, self.previous.hash)
        header = ffi.new("sigmote_batch_header *", (self.kind, self.stream, previous, self.count))
        out = ffi.new("uint8_t[]", HEADER_SIZE)
        lib.sigmote_batch_header_write(out, header)
        return bytes(out)


@dataclass(frozen=True)
class Sequel:
    """What a stream that continues another says of itself, in its first batch."""

    stream: bytes
    """The first stream of the family."""
    origin: int
    """The number of the sequel's first row."""


def read_header(batch: bytes) -> Header:
    header = ffi.new("sigmote_batch_header *")
    check(lib.sigmote_batch_header_read(header, batch, len(batch)), _READING)
    previous = Head.from_native(header.previous)
    return Header(header.kind, bytes(header.stream), previous, header.count)


def head_after(batch: bytes) -> Head:
    head = ffi.new("sigmote_head *")
    check(lib.sigmote_batch_head(head, batch, len(batch)), _READING)
    return Head.from_native(head)


def gap_reason(batch: bytes) -> str:
    """Why the rows of a gap batch were given up, such as "full"."""
    if read_header(batch).kind != GAP or len(batch) != HEADER_SIZE + 1:
        raise InputError(f"{_READING}: it is no gap marker")
    return status_name(batch[HEADER_SIZE])


def read_sequel(batch: bytes) -> Sequel:
    header, body = read_header(batch), batch[HEADER_SIZE:]
    shape = header.kind, header.first, header.count, len(batch)
    if shape != (SEQUEL, 0, 1, lib.SIGMOTE_SEQUEL_BATCH_SIZE) or body[:16] == header.stream:
        raise InputError(f"{_READING}: it is no sequel marker")
    return Sequel(body[:16], int.from_bytes(body[16:]))


def has_names(batch: bytes) -> bool:
    """Whether a batch of rows names its channels, or leaves that to an earlier one."""
    return batch[HEADER_SIZE + 1 : HEADER_SIZE + 2] not in (b"\0", bytes([lib.SIGMOTE_BODY_TEXT]))


def with_names(batch: bytes, names: Sequence[str]) -> bytes:
    """A batch of rows that names no channels, as it would be if it did."""
    at = HEADER_SIZE + 2
    if len(batch) < at or batch[at - 2] != len(names):
        raise InputError(f"{_READING}: it has another number of channels than there are names")
    packed = b"".join(bytes([len(name)]) + name for name in encode_names(names))
    return batch[: at - 1] + bytes([batch[at - 1] | 1]) + packed + batch[at:]


def of_body(header: Header, body: bytes) -> bytes:
    """The batch of rows that has this body, which may have been sealed or behind a root."""
    return replace(header, kind=lib.sigmote_body_kind(body, len(body))).encode() + body


def blocks(batch: bytes, names: Sequence[str] | None = None) -> Iterator[Block]:
    """The rows and notes of a batch, a few megabytes at a time. `names` are as for `decode`."""
    reader = coding.Reader(batch)
    if reader.names is not None:
        names = unpack_names(reader.names)
    if names is None or len(names) != reader.channels:
        raise InputError(f"{_READING}: its channel names are in an earlier batch; pass them")
    return reader.blocks(names)


def decode(batch: bytes, names: Sequence[str] | None = None) -> list[Row]:
    """The rows of a batch. `names` are the stream's latest, for a batch that sends none."""
    return [row for block in blocks(batch, names) for row in block]


def leading(body: bytes, count: int) -> Iterator[Block]:
    """The first `count` rows of a body that names its channels. They are numbered from 0."""
    reader = coding.Reader(of_body(Header(ROWS, bytes(16), Head(), count), body))
    return reader.blocks(unpack_names(reader.names or b""), whole=False)


def encode(
    stream: bytes,
    previous: Head,
    rows: Sequence[Row],
    with_names: bool = True,
    note: Note | None = None,
) -> bytes:
    """A batch of rows that all have the same channels, or of a note alone."""
    if not (rows or note) or any(list(row.values) != list(rows[0].values) for row in rows):
        raise InputError("a batch needs at least one row, and the same channels in each")
    block = replace(Block.of(rows), note=note)
    names = encode_names(block.names)
    packed = b"".join(bytes([len(name)]) + name for name in names) if with_names else b""
    coded, has_text = coding.write(block)
    flags = with_names * lib.SIGMOTE_BODY_NAMES | has_text * lib.SIGMOTE_BODY_TEXT
    header = Header(ROWS, stream, previous, len(rows) or 1)
    return of_body(header, bytes([len(names), flags]) + packed + coded)


def encode_gap(stream: bytes, previous: Head, count: int, reason: int) -> bytes:
    return Header(GAP, stream, previous, count).encode() + bytes([reason])


def encode_sequel(stream: bytes, sequel: Sequel) -> bytes:
    return Header(SEQUEL, stream, Head(), 1).encode() + sequel.stream + sequel.origin.to_bytes(8)


def encode_names(names: Sequence[str]) -> list[bytes]:
    if len(names) > MAX_CHANNELS:
        raise InputError(f"{len(names)} channels are more than {MAX_CHANNELS}; leave some out")
    encoded = [name.encode() for name in names]
    for name in encoded:
        if not 0 < len(name) <= MAX_NAME_BYTES or b"\0" in name:
            raise InputError(
                f"the channel name {name.decode()!r} is not 1 to {MAX_NAME_BYTES} bytes without "
                "a NUL; rename it"
            )
    return encoded


def unpack_names(packed: bytes) -> list[str]:
    names, offset = [], 0
    while offset < len(packed):
        end = offset + 1 + packed[offset]
        names.append(packed[offset + 1 : end].decode(errors="backslashreplace"))
        offset = end
    if len(set(names)) < len(names):
        raise InputError(f"{_READING}: two of its channels have one name")
    return names


def row_from_native(row: CData, names: Sequence[str]) -> Row:
    """The numbers of a `sigmote_row`."""
    values = {
        name: None if value.empty else join_value(value.mantissa, value.exponent)
        for name, value in zip(names, row.values[0 : len(names)], strict=True)
    }
    attachment = ffi.buffer(row.attachment, row.attachment_size)[:] if row.attachment else b""
    return Row(row.time_ns if row.has_time else None, values, attachment)


def native_value(value: Decimal | None) -> tuple[int, int, bool]:
    return (0, 0, True) if value is None else (*split_value(value), False)


class NativeRow:
    """A `sigmote_row *` that keeps alive what it points to."""

    def __init__(self, row: Row) -> None:
        check_time(row.time_ns)
        self._values = ffi.new("sigmote_value[]", [native_value(v) for v in row.values.values()])
        self._attachment = ffi.from_buffer("uint8_t[]", row.attachment)
        time = (row.time_ns is not None, row.time_ns or 0)
        self.pointer: CData = ffi.new(
            "sigmote_row *", (self._values, *time, self._attachment, len(row.attachment))
        )
