"""The batch that every ledger carries, read and written by the C SDK.

See docs/reference/formats/batch.md.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Context, Decimal

from sigmote._core.native import CData, check, collect, ffi, lib, status_name
from sigmote.blocks import Block, from_rows
from sigmote.errors import InputError
from sigmote.rows import EXPONENTS, MANTISSAS, MAX_CHANNELS, MAX_NAME_BYTES, TIMES_NS, Row

HEADER_SIZE: int = lib.SIGMOTE_BATCH_HEADER_SIZE
ROWS: int = lib.SIGMOTE_BATCH_ROWS
GAP: int = lib.SIGMOTE_BATCH_GAP
SEALED: int = lib.SIGMOTE_BATCH_SEALED
SEQUEL: int = lib.SIGMOTE_BATCH_SEQUEL
ROW_KINDS = (ROWS,)

# Independent of the caller's decimal context, and wide enough never to round.
_EXACT = Context(prec=100)
_READING = "cannot read the batch"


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
    return batch[HEADER_SIZE + 1 : HEADER_SIZE + 2] != b"\0"


def decode(batch: bytes, names: Sequence[str] | None = None) -> list[Row]:
    """The rows of a batch. `names` are the stream's latest, for a batch that sends none."""
    reader = ffi.new("sigmote_batch_reader *")
    values = ffi.new("sigmote_value[]", MAX_CHANNELS)
    data = ffi.from_buffer("uint8_t[]", batch)
    check(lib.sigmote_batch_open(reader, values, MAX_CHANNELS, data, len(batch)), _READING)
    if reader.names:
        names = unpack_names(bytes(ffi.buffer(reader.names, reader.names_size)))
    if names is None or len(names) != reader.coder.channels:
        raise InputError(f"{_READING}: its channel names are in an earlier batch; pass them")
    rows, row = [], ffi.new("sigmote_row *")
    while (status := lib.sigmote_batch_next(reader, row)) != lib.SIGMOTE_END:
        check(status, _READING)
        rows.append(row_from_native(row, names))
    return rows


def blocks(batch: bytes, names: Sequence[str] | None = None) -> Iterator[Block]:
    """The rows and notes of a batch. `names` are as for `decode`."""
    first = read_header(batch).first
    for block in from_rows(decode(batch, names)):
        yield replace(block, first=first)
        first += len(block)


def encode(stream: bytes, previous: Head, rows: Sequence[Row], with_names: bool = True) -> bytes:
    """A batch of rows that all have the same channels."""
    if not rows or any(list(row.values) != list(rows[0].values) for row in rows):
        raise InputError("a batch needs at least one row, and the same channels in each")
    names = encode_names(list(rows[0].values))

    def write(sink: CData) -> int:
        coder, last = ffi.new("sigmote_row_coder *"), ffi.new("sigmote_value[]", len(names))
        lib.sigmote_row_coder_init(coder, last, len(names))
        for row in rows:
            lib.sigmote_row_write(coder, sink, NativeRow(row).pointer)
        return int(sink.status)

    header = Header(ROWS, stream, previous, len(rows)).encode()
    packed = b"".join(bytes([len(name)]) + name for name in names) if with_names else b""
    body = collect(write, "cannot write the batch", capacity=1 << 16)
    return header + bytes([len(names), with_names]) + packed + body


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
    values = {
        name: None if value.empty else Decimal(value.mantissa).scaleb(value.exponent, _EXACT)
        for name, value in zip(names, row.values[0 : len(names)], strict=True)
    }
    attachment = bytes(ffi.buffer(row.attachment, row.attachment_size)) if row.attachment else b""
    return Row(row.time_ns if row.has_time else None, values, attachment)


def native_value(value: Decimal | None) -> tuple[int, int, bool]:
    if value is None:
        return 0, 0, True
    exponent = value.as_tuple().exponent
    if isinstance(exponent, int) and exponent in EXPONENTS:
        mantissa = int(value.scaleb(-exponent, _EXACT))
        if mantissa in MANTISSAS:
            return mantissa, exponent, False
    raise InputError(f"{value} does not fit a row; round it to at most 18 digits")


class NativeRow:
    """A `sigmote_row *` that keeps alive what it points to."""

    def __init__(self, row: Row) -> None:
        if row.time_ns is not None and row.time_ns not in TIMES_NS:
            raise InputError("the row's time is outside the years 1678 to 2261; check its unit")
        self._values = ffi.new("sigmote_value[]", [native_value(v) for v in row.values.values()])
        self._attachment = ffi.from_buffer("uint8_t[]", row.attachment)
        time = (row.time_ns is not None, row.time_ns or 0)
        self.pointer: CData = ffi.new(
            "sigmote_row *", (self._values, *time, self._attachment, len(row.attachment))
        )
