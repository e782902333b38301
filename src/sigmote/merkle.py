"""Root batches, and the proof of each row. See docs/reference/formats/relay.md.

A device's root comes from the C SDK. Trees and proofs are worked out here with hashlib, so the two
check each other.
"""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from sigmote import batch
from sigmote._core.native import CData, check, ffi, lib
from sigmote.errors import InputError
from sigmote.rows import MAX_CHANNELS, Row

KIND: int = lib.SIGMOTE_BATCH_ROOT
SIZE: int = lib.SIGMOTE_ROOT_BATCH_SIZE
MAX_ROWS: int = lib.SIGMOTE_MERKLE_MAX_ROWS

_LEAF, _NODE, _ROOT = b"\0", b"\1", b"\2"
_MAX_ROW_SIZE = 4096  # Of 255 channels, it is under 3,000 bytes.
_READING = "cannot read the rows behind the root"


def _hash(*parts: bytes) -> bytes:
    return hashlib.sha256(b"".join(parts)).digest()


def _root(header: batch.Header, top: bytes, names: bytes) -> bytes:
    place = header.stream + header.first.to_bytes(8) + header.count.to_bytes(4)
    return _hash(_ROOT, place, top, names)


def _as_rows(header: batch.Header, body: bytes) -> bytes:
    return replace(header, kind=batch.ROWS).encode() + body


@dataclass(frozen=True)
class Proof:
    """One row of a root batch, and the way from it to the root."""

    names: bytes
    """The start of the batch's body, up to its first row."""
    sequence: int
    row: bytes
    """Coded as if it were the only one of a batch."""
    path: tuple[bytes, ...]

    def proves(self, root_batch: bytes) -> bool:
        header = batch.read_header(root_batch)
        index, last = self.sequence - header.first, header.count - 1
        if not 0 <= index <= last or any(len(other) != 32 for other in self.path):
            return False
        node, path = _hash(_LEAF, self.row), iter(self.path)
        while last:
            if index ^ 1 <= last:
                if (other := next(path, None)) is None:
                    return False
                node = _hash(_NODE, other, node) if index & 1 else _hash(_NODE, node, other)
            index, last = index >> 1, last >> 1
        root = root_batch[batch.HEADER_SIZE :]
        return next(path, None) is None and _root(header, node, self.names) == root

    def decode(self, names: Sequence[str] | None = None) -> Row:
        """`names` are as for `batch.decode`."""
        alone = batch.Header(batch.ROWS, bytes(16), batch.Head(), 1)
        return batch.decode(alone.encode() + self.names + self.row, names)[0]

    def argument(self, root_batch: bytes) -> tuple[object, ...]:
        """As the registry's `verifyRow` takes it."""
        header = batch.read_header(root_batch)
        place = header.stream, header.first, header.count
        return *place, self.names, self.sequence, self.row, self.path


def levels(leaves: Sequence[bytes]) -> list[list[bytes]]:
    """The tree of RFC 6962 over `leaves`, from their hashes up to its top."""
    tree = [[_hash(_LEAF, leaf) for leaf in leaves]]
    while len(below := tree[-1]) > 1:
        pairs = (below[at : at + 2] for at in range(0, len(below), 2))
        tree.append([_hash(_NODE, *pair) if len(pair) == 2 else pair[0] for pair in pairs])
    return tree


class Tree:
    """Over `body`, the rows that travel behind a root batch with this header."""

    def __init__(self, header: batch.Header, body: bytes) -> None:
        if header.count > MAX_ROWS:
            raise InputError(f"{_READING}: there are over {MAX_ROWS:,}; send smaller batches")
        self.header = header
        self._names, self._rows = _split(_as_rows(header, body))
        self._levels = levels(self._rows)
        self.root = _root(header, self._levels[-1][0], self._names)

    def proof(self, sequence: int) -> Proof:
        index = sequence - self.header.first
        places = ((level, index >> height ^ 1) for height, level in enumerate(self._levels))
        path = tuple(level[at] for level, at in places if at < len(level))
        return Proof(self._names, sequence, self._rows[index], path)


def _split(data: bytes) -> tuple[bytes, list[bytes]]:
    """The names of a batch of rows, and each row coded alone."""
    reader, values = ffi.new("sigmote_batch_reader *"), ffi.new("sigmote_value[]", MAX_CHANNELS)
    kept = ffi.from_buffer("uint8_t[]", data)
    check(lib.sigmote_batch_open(reader, values, MAX_CHANNELS, kept, len(data)), _READING)
    names, rows = data[batch.HEADER_SIZE : reader.offset], []
    row, coder = ffi.new("sigmote_row *"), ffi.new("sigmote_row_coder *")
    out = ffi.new("uint8_t[]", _MAX_ROW_SIZE)
    while (status := lib.sigmote_batch_next(reader, row)) != lib.SIGMOTE_END:
        check(status, _READING)
        sink = ffi.new("sigmote_sink *", lib.sigmote_sink_buffer(out, len(out)))
        lib.sigmote_row_coder_init(coder, ffi.NULL, reader.coder.channels)
        lib.sigmote_row_write(coder, sink, row)
        check(sink.status, _READING)
        rows.append(bytes(ffi.buffer(out, sink.size)))
    return names, rows


@contextmanager
def wrapper() -> Iterator[CData]:
    """A `sigmote_wrapper *` that makes root batches, for `delivery.Policy`."""
    merkle, values = ffi.new("sigmote_merkle *"), ffi.new("sigmote_value[]", MAX_CHANNELS)
    lib.sigmote_merkle_init(merkle, values, len(values))
    yield ffi.addressof(merkle, "wrapper")
