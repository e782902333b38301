"""The one place where a committed batch becomes rows. A new kind of batch is added here."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from sigmote import batch, merkle, sealed
from sigmote.blocks import BLOCK_CELLS, Block, block_rows
from sigmote.errors import InputError
from sigmote.keystore import Key
from sigmote.ledgers.base import Held
from sigmote.rows import Row

_COLUMN_AS_CELLS = 100


@dataclass(frozen=True)
class Body:
    blocks: Iterable[Block] | None = None
    """Its rows and notes, which can be gone through once."""
    gap: str | None = None
    """Why the device gave these rows up."""
    fault: str | None = None
    """Why the body could not be read. A ledger accepts any body."""
    sealed_to: str | None = None
    """The id of the key that the rows, or only their channels' names, are encrypted to."""
    withheld: str | None = None
    """Why there are no rows, where the ledger has only their root."""
    sequel: batch.Sequel | None = None


class BodyReader:
    """Reads the batches of one stream, in order."""

    def __init__(self, readers: Sequence[Key] = ()) -> None:
        self._names: list[str] | None = None
        self._readers = {sealed.key_id(key.public_key): key for key in readers}
        self._names_sealed_to: str | None = None
        self._names_withheld = False

    def read(self, header: batch.Header, data: bytes, held: Held | None = None) -> Body:
        try:
            if held and header.kind != merkle.KIND:
                return self._rows(held.batches[0])
            if header.kind in batch.ROW_KINDS:
                return self._rows(data)
            if header.kind == batch.SEALED:
                return self._sealed(data)
            if header.kind == merkle.KIND:
                return self._behind_root(held)
            if header.kind == batch.GAP:
                return Body(gap=batch.gap_reason(data))
            if header.kind == batch.SEQUEL:
                return Body(sequel=batch.read_sequel(data))
        except InputError as error:
            self._names = None  # It may have held new ones.
            return Body(fault=str(error))
        return Body(fault=f"a batch of kind {header.kind} needs a newer sigmote")

    def _rows(self, data: bytes) -> Body:
        if self._names_sealed_to and not batch.has_names(data):
            return Body(sealed_to=self._names_sealed_to)
        if self._names_withheld and not batch.has_names(data):
            return Body(
                withheld="their channels' names are in rows that no relay gave; see `relay=`"
            )
        names = self._names
        return self._checked(lambda: batch.blocks(data, names))

    def _checked(self, decode: Callable[[], Iterator[Block]]) -> Body:
        """No row is used before all are seen to be sound. A small batch may stand for very many
        cells, and is then decoded twice."""
        kept: list[Block] = []
        cells = 0
        for block in decode():
            self._names = block.names
            cells += (len(block) + _COLUMN_AS_CELLS) * (len(block.columns) + 1)
            kept = [*kept, block] if cells <= 2 * BLOCK_CELLS else []
        self._names_sealed_to, self._names_withheld = None, False
        return Body(kept or decode())

    def _behind_root(self, held: Held | None) -> Body:
        if held is None:
            self._names_withheld = True
            return Body(withheld="the ledger has only their root, and no `relay=` gave the rows")
        if held.fault:
            raise InputError(held.fault)
        names = self._names
        return self._checked(lambda: _joined(held.batches, names))

    def _sealed(self, data: bytes) -> Body:
        name = sealed.recipient_id(data)
        if key := self._readers.get(name):
            return replace(self._rows(sealed.unseal(key.secret, data)), sealed_to=name)
        self._names_sealed_to = name  # It may have held new ones.
        return Body(sealed_to=name)


def _joined(batches: Sequence[bytes], names: Sequence[str] | None) -> Iterator[Block]:
    """Rows that came one by one are gathered, from each note or break to the next."""
    blocks = (block for each in batches for block in batch.blocks(each, names))
    if len(batches) == 1:
        yield from blocks
        return
    rows: list[Row] = []
    first = Block(b"")
    for block in chain(blocks, [Block(b"")]):
        follows = len(block) and not block.note and block.first == (first.first or 0) + len(rows)
        if rows and (not follows or len(rows) == block_rows(len(block.columns))):
            yield replace(Block.of(rows), first=first.first, note=first.note)
            rows = []
        first = first if rows else block
        rows += block
        if block.note and not len(block):
            yield block
