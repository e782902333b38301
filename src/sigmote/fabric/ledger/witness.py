"""What one peer's blocks show of a registry. Each batch lies there under its sender's signature."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from sigmote._core.messages import parse
from sigmote.fabric import blocks
from sigmote.fabric import messages_pb2 as pb
from sigmote.fabric.client import Client, Refusal
from sigmote.fabric.ledger.index import Index, moment
from sigmote.ledgers.base import Block, Committed, Moment, Transaction
from sigmote.ledgers.reader import Found, Snapshot, Wanted, incomplete, is_wanted
from sigmote.transport.web import Unreachable

BLOCKS_A_PAGE = 64


@contextmanager
def _served() -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        raise Unreachable(str(refusal)) from None


class Witness:
    def __init__(
        self, client: Client, chaincode: str, registry: bytes, birth: Callable[[], int]
    ) -> None:
        """`client` knows this peer alone. `birth` finds the block that made the registry."""
        self.name = client.network.connections[0].name
        self._client, self._registry, self._birth = client, (chaincode, registry), birth
        self._index: Index | None = None
        self._last_hash: bytes | None = None

    def close(self) -> None:
        self._client.close()

    def resume(self, known: tuple[Snapshot, Block] | None, gather: bool) -> None:
        self._index = known and Index(*self._registry, known[1].number + 1, known[0])
        self._last_hash = known and bytes.fromhex(known[1].hash)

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
        return Snapshot(list(index.keys.values()), list(index.streams.values()))

    def batches(self, wanted: Wanted, block: Block) -> Iterator[Found]:
        index = self._read_to(block)
        firsts = {stream.place: first for stream, first in wanted.items()}
        numbers = {*range(min(stream.start for stream in wanted), index.first_block)}
        for stream in wanted:
            numbers.update(n for n in index.blocks.get(stream.place, ()) if n >= stream.start)
        for data in self._blocks(numbers):
            carrier = _carriers(data)
            for found in blocks.transactions(data):
                if (place := index.stream_of(found)) and is_wanted(firsts, place, found.args[2]):
                    committed = Committed(found.args[2], moment(found), found.id, found.signer())
                    yield place, committed, carrier(found)

    def transactions(self, moments: Sequence[Moment]) -> list[Transaction]:
        places, found = {(each.block, each.index) for each in moments}, list[Transaction]()
        for data in self._blocks({each.block for each in moments}):
            chosen = (t for t in blocks.transactions(data) if (t.block, t.index) in places)
            found += map(_carriers(data), chosen)
        return found

    def _blocks(self, numbers: set[int]) -> Iterator[bytes]:
        with _served():
            for page in _pages(sorted(numbers)):
                found = self._client.blocks(page[0], page[-1])
                yield from (data for data in found if blocks.number(data) in page)

    @_served()
    def _read_to(self, block: Block) -> Index:
        index = self._index = self._index or Index(*self._registry, self._birth(), Snapshot([], []))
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


def _carriers(block: bytes) -> Callable[[blocks.Transaction], Transaction]:
    name, envelopes = blocks.digest(block).hex(), parse(pb.Block, block).data.data
    return lambda each: Transaction(each.block, name, each.index, each.id, envelopes[each.index])


def _pages(numbers: list[int]) -> list[list[int]]:
    """Runs of block numbers that lie close enough together for one request."""
    pages: list[list[int]] = []
    for number in numbers:
        if pages and number - pages[-1][0] < BLOCKS_A_PAGE and number - pages[-1][-1] <= 8:
            pages[-1].append(number)
        else:
            pages.append([number])
    return pages
