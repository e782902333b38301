"""What one peer's blocks show of a registry. Each batch lies there under its sender's signature."""

from collections.abc import Iterator
from contextlib import contextmanager

from sigmote.fabric import blocks
from sigmote.fabric.client import Client, Refusal
from sigmote.fabric.ledger.index import Index, moment
from sigmote.ledgers.base import Block, Committed, Stream
from sigmote.ledgers.reader import Snapshot, incomplete
from sigmote.transport.web import Unreachable

BLOCKS_A_PAGE = 64


@contextmanager
def _served() -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        raise Unreachable(str(refusal)) from None


class Witness:
    def __init__(self, client: Client, index: Index) -> None:
        """`client` knows this peer alone."""
        self.name = client.network.connections[0].name
        self._client, self._index = client, index
        self._last_hash: bytes | None = None

    def close(self) -> None:
        self._client.close()

    @_served()
    def newest(self) -> Block:
        return self._required(self._client.newest())

    @_served()
    def block(self, number: int) -> Block | None:
        found = self._client.blocks(number, number)
        return Block(blocks.number(found[0]), blocks.digest(found[0]).hex()) if found else None

    def _required(self, number: int) -> Block:
        if (block := self.block(number)) is None:
            raise incomplete(self.name, f"it no longer has block {number:,}")
        return block

    def snapshot(self, block: Block, thorough: bool) -> Snapshot:
        index = self._read_to(block)
        streams = [Stream(*place, head) for place, head in index.heads.items()]
        return Snapshot(list(index.keys.values()), streams)

    def history(self, stream: Stream, block: Block) -> Iterator[Committed]:
        index, place = self._read_to(block), (stream.device, stream.id)
        with _served():
            for page in _pages(index.blocks.get(place, [])):
                for data in self._client.blocks(page[0], page[-1]):
                    if blocks.number(data) in page:
                        yield from (
                            Committed(found.args[2], moment(found), found.id, found.signer())
                            for found in blocks.transactions(data)
                            if index.stream_of(found) == place
                        )

    @_served()
    def _read_to(self, block: Block) -> Index:
        index = self._index
        while index.next_block <= block.number:
            last = min(index.next_block + BLOCKS_A_PAGE - 1, block.number)
            page = self._client.blocks(index.next_block, last)
            if not page:
                raise incomplete(self.name, f"it no longer has block {index.next_block:,}")
            for data in page:
                follows = self._last_hash in (None, blocks.previous_digest(data))
                if blocks.number(data) != index.next_block or not follows:
                    raise incomplete(self.name, f"its chain breaks at block {index.next_block:,}")
                for transaction in list(blocks.transactions(data)):
                    index.take(transaction)
                index.next_block, self._last_hash = index.next_block + 1, blocks.digest(data)
        return index


def _pages(numbers: list[int]) -> list[list[int]]:
    """Runs of block numbers that lie close enough together for one request."""
    pages: list[list[int]] = []
    for number in numbers:
        if pages and number - pages[-1][0] < BLOCKS_A_PAGE and number - pages[-1][-1] <= 8:
            pages[-1].append(number)
        else:
            pages.append([number])
    return pages
