"""Blocks, one at a time: from a peer's block files, from files of one block, or from a peer."""

import io
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

from sigmote.errors import InputError
from sigmote.fabric import messages_pb2 as pb
from sigmote.fabric.client import MAX_BLOCK_BYTES, Client

PULL_BYTES = 8 << 20
PULL_BLOCKS = 64

_HEAD = 24  # Enough to hold a block's number, in either format
_MESSAGE_START = b"\x0a"  # A block in a peer's file starts with its length, which is over 127.


class Block(NamedTuple):
    data: bytes
    stored: bool
    """As in a peer's block file, and not as a message."""
    source: str
    offset: int = 0

    @property
    def place(self) -> str:
        return f"{self.source}, at byte {self.offset:,}" if self.stored else self.source


def _varint(file: BinaryIO, first: bytes = b"") -> int:
    """-1 if the file ends within it."""
    value = 0
    for shift in range(0, 70, 7):
        if not (byte := first if first and not shift else file.read(1)):
            return -1
        value |= (byte[0] & 0x7F) << shift
        if byte[0] < 0x80:
            break
    return value


def _first_number(head: bytes) -> int:
    rest = io.BytesIO(head.removeprefix(_MESSAGE_START))
    _varint(rest)
    return _varint(rest) if head[:1] != _MESSAGE_START or rest.read(1) == b"\x08" else 0


def _stored(file: BinaryIO, name: str, first: bytes) -> Iterator[Block]:
    offset = 0
    while first:
        size = _varint(file, first)
        if size > MAX_BLOCK_BYTES:
            raise InputError(
                f"{name}: the block at byte {offset:,} claims {size:,} bytes, over Fabric's limit "
                f"of {MAX_BLOCK_BYTES:,}; the file is damaged, or is not a peer's block file"
            )
        if size < 0 or len(data := file.read(size)) < size:
            raise InputError(
                f"{name} is truncated: it ends within the block at byte {offset:,}; copy it "
                "again, with the peer stopped, or check the blocks before it with `last=`"
            )
        yield Block(data, True, name, offset)
        offset += size + (size.bit_length() + 6) // 7
        first = file.read(1)


def _read(file: BinaryIO, name: str) -> Iterator[Block]:
    first = file.read(1)
    if first == _MESSAGE_START:
        data = bytearray(first)
        while len(data) <= MAX_BLOCK_BYTES and (piece := file.read(1 << 20)):
            data += piece
        if len(data) > MAX_BLOCK_BYTES:
            raise InputError(
                f"{name} is over Fabric's limit of {MAX_BLOCK_BYTES:,} bytes for a block; "
                "is it the right file?"
            )
        yield Block(bytes(data), False, name)
    elif first and first < b"\x80":
        raise InputError(
            f"{name} is not a Fabric block; give a peer's blockfile_NNNNNN, or what "
            "`peer channel fetch` writes (not its JSON form)"
        )
    else:
        yield from _stored(file, name, first)


def number_of(block: Block) -> int:
    head = block.data[:_HEAD]
    return _varint(io.BytesIO(head)) if block.stored else _first_number(head)


def _in_folder(folder: Path) -> list[Path]:
    found = sorted(folder.glob("blockfile_*")) or [*folder.glob("*.block"), *folder.glob("*.pb")]
    if not found:
        raise InputError(
            f"{folder} holds no blocks; a peer keeps them in ledgersData/chains/chains/CHANNEL"
        )
    return found


class Files:
    """In the order of their first blocks. A folder stands for the block files in it."""

    def __init__(self, places: Iterable[Path], start: int = 0) -> None:
        """Files that end before block `start` are left out."""
        self.paths = [p for at in places for p in (_in_folder(at) if at.is_dir() else [at])]
        self.size: int | None = None
        if all(path.is_file() for path in self.paths):
            firsts = {path: self._peek(path) for path in self.paths if path.stat().st_size}
            needed = max((first for first in firsts.values() if first <= start), default=0)
            kept = (path for path in firsts if not start or firsts[path] >= needed)
            self.paths = sorted(kept, key=firsts.__getitem__)
            self.size = sum(path.stat().st_size for path in self.paths)

    @staticmethod
    def _peek(path: Path) -> int:
        with path.open("rb") as file:
            return _first_number(file.read(_HEAD))

    def blocks(self, advance: Callable[[int], None] = lambda _: None) -> Iterator[Block]:
        """`advance` is told how many bytes have been read."""
        done = 0
        for path in self.paths:
            with sys.stdin.buffer if str(path) == "-" else path.open("rb") as file:
                for block in _read(file, str(path)):
                    advance(done := done + len(block.data))
                    yield block


def between(blocks: Iterable[Block], first: int, last: int | None) -> Iterator[Block]:
    """From the block numbered `first`, to that numbered `last`. Nothing after it is read."""
    for block in blocks:
        if first and number_of(block) < first:
            continue
        first = 0
        yield block
        if last is not None and number_of(block) >= last:
            return


def pull(client: Client, first: int, last: int, advance: Callable[[int], None]) -> Iterator[Block]:
    """`advance` is told how many blocks have come."""
    number, count = first, 1
    while number <= last:
        pulled = client.blocks(number, min(number + count - 1, last))
        if not pulled:
            raise InputError(f"the peer has no block {number}; ask another peer")
        for data in pulled:
            yield Block(data, False, f"the peer's block {number}")
            advance((number := number + 1) - first)
        count = max(1, min(2 * count, PULL_BLOCKS, PULL_BYTES // (1 + max(map(len, pulled)))))


def blocks(path: Path) -> Iterator[bytes]:
    """Each block of a file as a `common.Block`, unchecked."""
    for block in Files([path]).blocks():
        if not block.stored:
            yield block.data
            continue
        rest = io.BytesIO(block.data)
        number = _varint(rest)
        data_hash, previous = (rest.read(_varint(rest)) for _ in range(2))
        data, metadata = (
            [rest.read(_varint(rest)) for _ in range(_varint(rest))] for _ in range(2)
        )
        header = {"number": number, "previous_hash": previous, "data_hash": data_hash}
        whole = pb.Block(header=header, data={"data": data}, metadata={"metadata": metadata})
        yield whole.SerializeToString()
