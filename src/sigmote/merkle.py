"""Root batches, and the proof of each row. See docs/reference/formats/relay.md.

A device's root comes from the C SDK. Trees and proofs are worked out here with hashlib, so the two
check each other.
"""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from sigmote import batch, coding
from sigmote._core.native import CData, ffi, lib
from sigmote.errors import InputError
from sigmote.rows import MAX_CHANNELS, Row

KIND: int = lib.SIGMOTE_BATCH_ROOT
SIZE: int = lib.SIGMOTE_ROOT_BATCH_SIZE
MAX_ROWS: int = lib.SIGMOTE_MERKLE_MAX_ROWS

_LEAF, _NODE, _ROOT = b"\0", b"\1", b"\2"
_READING = "cannot read the rows behind the root"


def _hash(*parts: bytes) -> bytes:
    return hashlib.sha256(b"".join(parts)).digest()


def _root(header: batch.Header, top: bytes, names: bytes) -> bytes:
    place = header.stream + header.first.to_bytes(8) + header.count.to_bytes(4)
    return _hash(_ROOT, place, top, names)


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
        return batch.decode(self.as_batch(), names)[0]

    def as_batch(self) -> bytes:
        """A batch of this row alone. It has no row if this carries only a note."""
        alone = batch.Header(batch.ROWS, bytes(16), batch.Head(self.sequence), 1)
        return batch.of_body(alone, self.names + self.row)

    def argument(self, root_batch: bytes) -> tuple[object, ...]:
        """As the registry's `verifyRow` takes it."""
        header = batch.read_header(root_batch)
        place = header.stream, header.first, header.count
        return *place, self.names, self.sequence, self.row, self.path


def levels(leaves: Iterable[bytes]) -> list[list[bytes]]:
    """The tree of RFC 6962 over `leaves`, from their hashes up to its top."""
    sha256 = hashlib.sha256
    tree = [[sha256(_LEAF + leaf).digest() for leaf in leaves]]
    while len(below := tree[-1]) > 1:
        pairs = zip(below[::2], below[1::2], strict=False)
        joined = [sha256(_NODE + left + right).digest() for left, right in pairs]
        tree.append(joined + below[2 * len(joined) :])
    return tree


class Tree:
    """Over `body`, the rows that travel behind a root batch with this header."""

    def __init__(self, header: batch.Header, body: bytes) -> None:
        if header.count > MAX_ROWS:
            raise InputError(f"{_READING}: there are over {MAX_ROWS:,}; send smaller batches")
        self.header = header
        self._batch = batch.of_body(header, body)
        self._names = body[: 2 + len(coding.Reader(self._batch, _READING).names or b"")]
        self._near: tuple[int, list[bytes]] = 0, []
        self._levels = levels(leaf for _, some in self._leaves() for leaf in some)
        self.root = _root(header, self._levels[-1][0], self._names)

    def proof(self, sequence: int) -> Proof:
        index = sequence - self.header.first
        places = ((level, index >> height ^ 1) for height, level in enumerate(self._levels))
        path = tuple(level[at] for level, at in places if at < len(level))
        start, some = self._near
        if not 0 <= index - start < len(some):
            start, some = next(each for each in self._leaves() if index - each[0] < len(each[1]))
        return Proof(self._names, sequence, some[index - start], path)

    def _leaves(self) -> Iterator[tuple[int, list[bytes]]]:
        """Only the latest are kept, since a small batch may have a gigabyte of them."""
        start = 0
        for some in coding.Reader(self._batch, _READING).leaves():
            self._near = near = start, some
            yield near
            start += len(some)


@contextmanager
def wrapper() -> Iterator[CData]:
    """A `sigmote_wrapper *` that makes root batches, for `delivery.Policy`."""
    merkle, values = ffi.new("sigmote_merkle *"), ffi.new("sigmote_value[]", MAX_CHANNELS)
    space = coding.TextSpace()
    lib.sigmote_merkle_init(merkle, values, len(values))
    lib.sigmote_merkle_allow_text(merkle, space.pointer)
    yield ffi.addressof(merkle, "wrapper")
