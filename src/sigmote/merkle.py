"""Root batches, and the Merkle path of each row. See docs/reference/formats/relay.md.

A device's root comes from the C SDK. Trees and paths are worked out here with hashlib, so the two
check each other.
"""

import hashlib
import secrets
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from sigmote import batch, coding
from sigmote._core.native import CData, ffi, lib
from sigmote.errors import InputError
from sigmote.rows import MAX_CHANNELS, Row

KIND: int = lib.SIGMOTE_BATCH_ROOT
SIZE: int = lib.SIGMOTE_ROOT_BATCH_SIZE
MAX_ROWS: int = lib.SIGMOTE_MERKLE_MAX_ROWS

SALT_SIZE: int = lib.SIGMOTE_MERKLE_SALT_SIZE

_SALTED: int = lib.SIGMOTE_BODY_SALTED
_LEAF, _NODE, _ROOT, _SALT = b"\0", b"\1", b"\2", b"\3"
_READING = "cannot read the rows behind the root"


def _hash(*parts: bytes) -> bytes:
    return hashlib.sha256(b"".join(parts)).digest()


def _root(header: batch.Header, top: bytes, names: bytes) -> bytes:
    place = header.stream + header.first.to_bytes(8) + header.count.to_bytes(4)
    return _hash(_ROOT, place, top, names)


def is_salted(body: bytes) -> bool:
    """Of the rows behind a root, or of their `names`."""
    return len(body) > 1 and bool(body[1] & _SALTED)


def _unflagged(body: bytes) -> bytes:
    return body[:1] + bytes([body[1] ^ _SALTED]) + body[2:]


def rows_of(header: batch.Header, body: bytes) -> bytes:
    """The batch of rows that stands behind a root batch."""
    salted = is_salted(body) and len(body) >= 2 + SALT_SIZE
    return batch.of_body(header, _unflagged(body)[:-SALT_SIZE] if salted else body)


def row_of(names: bytes, sequence: int, leaf: bytes) -> bytes:
    """A batch of one leaf's row. It has no row if the leaf carries only a note."""
    alone = batch.Header(batch.ROWS, bytes(16), batch.Head(sequence), 1)
    body = _unflagged(names) + leaf[SALT_SIZE:] if is_salted(names) else names + leaf
    return batch.of_body(alone, body)


def _halves(low: int, high: int) -> tuple[tuple[int, int], tuple[int, int]]:
    middle = low + (1 << (high - low - 1).bit_length() - 1)
    return (low, middle), (middle, high)


@dataclass(frozen=True)
class Excerpt:
    """Some rows of a root batch, and what else it takes to work out the root."""

    names: bytes
    leaves: Mapping[int, bytes]
    """By sequence number."""
    hashes: tuple[bytes, ...]
    """The top of each largest subtree that has none of the leaves, from left to right."""

    def proves(self, root_batch: bytes) -> bool:
        header, shown, hashes = (
            batch.read_header(root_batch),
            sorted(self.leaves),
            iter(self.hashes),
        )
        end = header.first + header.count

        def top(low: int, high: int) -> bytes:
            if bisect_left(shown, low) == bisect_left(shown, high):
                return next(hashes, b"")
            if high - low == 1:
                return _hash(_LEAF, self.leaves[low])
            left, right = (top(*half) for half in _halves(low, high))
            return _hash(_NODE, left, right) if len(left) == len(right) == 32 else b""

        if not shown or shown[0] < header.first or shown[-1] >= end:
            return False
        found = top(header.first, end)
        fits = len(found) == 32 and next(hashes, None) is None
        return fits and _root(header, found, self.names) == root_batch[batch.HEADER_SIZE :]


@dataclass(frozen=True)
class Proof:
    """One row of a root batch, and the way from it to the root."""

    names: bytes
    """The start of the batch's body, up to its first row."""
    sequence: int
    row: bytes
    """Its salt, if it has one, and the row as if it were the only one of a batch."""
    path: tuple[bytes, ...]

    def proves(self, root_batch: bytes) -> bool:
        header = batch.read_header(root_batch)
        index, last, path = self.sequence - header.first, header.count - 1, list(self.path)
        levels = [n for n in range(last.bit_length()) if index >> n ^ 1 <= last >> n]
        if len(levels) != len(path):
            return False
        left = [other for n, other in zip(levels, path, strict=True) if index >> n & 1]
        right = [other for n, other in zip(levels, path, strict=True) if not index >> n & 1]
        hashes = *reversed(left), *right
        return Excerpt(self.names, {self.sequence: self.row}, hashes).proves(root_batch)

    def decode(self, names: Sequence[str] | None = None) -> Row:
        """`names` are as for `batch.decode`."""
        return batch.decode(self.as_batch(), names)[0]

    def as_batch(self) -> bytes:
        return row_of(self.names, self.sequence, self.row)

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
    """Over `body`, the rows that travel behind a root batch with this header; or over the
    start of that and each of its `leaves`."""

    def __init__(self, header: batch.Header, body: bytes, *leaves: bytes) -> None:
        if header.count > MAX_ROWS:
            raise InputError(f"{_READING}: there are over {MAX_ROWS:,}; send smaller batches")
        self.header = header
        self._batch = rows_of(header, body)
        self._seed = body[-SALT_SIZE:] if is_salted(body) else None
        size = len(body) if leaves else 2 + len(coding.Reader(self._batch, _READING).names or b"")
        self._names = body[:size]
        self._near: tuple[int, list[bytes]] = 0, list(leaves)
        self._levels = levels(leaves or (leaf for _, some in self._leaves() for leaf in some))
        self.root = _root(header, self._levels[-1][0], self._names)

    def proof(self, sequence: int) -> Proof:
        index = sequence - self.header.first
        places = ((level, index >> height ^ 1) for height, level in enumerate(self._levels))
        path = tuple(level[at] for level, at in places if at < len(level))
        return Proof(self._names, sequence, self._leaf(index), path)

    def excerpt(self, sequences: Iterable[int]) -> Excerpt:
        shown = sorted(sequence - self.header.first for sequence in sequences)

        def tops(low: int, high: int) -> Iterator[bytes]:
            height = (high - low - 1).bit_length()
            if bisect_left(shown, low) == bisect_left(shown, high):
                yield self._levels[height][low >> height]
            elif height:
                for half in _halves(low, high):
                    yield from tops(*half)

        leaves = {self.header.first + index: self._leaf(index) for index in shown}
        return Excerpt(self._names, leaves, tuple(tops(0, self.header.count)))

    def _leaf(self, index: int) -> bytes:
        start, some = self._near
        if not 0 <= index - start < len(some):
            start, some = next(each for each in self._leaves() if index - each[0] < len(each[1]))
        return some[index - start]

    def _leaves(self) -> Iterator[tuple[int, list[bytes]]]:
        """Only the latest are kept, since a small batch may have a gigabyte of them."""
        start = 0
        for some in coding.Reader(self._batch, _READING).leaves():
            if seed := self._seed:
                some = [
                    _hash(_SALT, seed, n.to_bytes(4))[:SALT_SIZE] + row
                    for n, row in enumerate(some, start)
                ]
            self._near = near = start, some
            yield near
            start += len(some)


@contextmanager
def wrapper(secret: bytes | None = None) -> Iterator[CData]:
    """A `sigmote_wrapper *` that makes root batches, for `delivery.Policy`.

    Their salt comes from `secret`, such as that of the device's key. Without one it is random."""
    merkle, values = ffi.new("sigmote_merkle *"), ffi.new("sigmote_value[]", MAX_CHANNELS)
    space = coding.TextSpace()
    lib.sigmote_merkle_init(merkle, values, len(values))
    lib.sigmote_merkle_set_secret(merkle, _hash(secret or secrets.token_bytes(32)))
    lib.sigmote_merkle_allow_text(merkle, space.pointer)
    yield ffi.addressof(merkle, "wrapper")
