"""What one REST API shows of a registry. Heads come from the state; batches come from the
transactions, where each lies under its sender's signature."""

from base64 import b64decode
from collections.abc import Iterator

from sigmote.batch import Head
from sigmote.ledgers.base import Block, Committed, Stream
from sigmote.ledgers.reader import Snapshot, incomplete
from sigmote.sawtooth.family import HeadRecord
from sigmote.sawtooth.ledger import proof
from sigmote.sawtooth.ledger.api import Api, Json, understood
from sigmote.sawtooth.ledger.index import Index, call_of

TRANSACTIONS_A_PAGE = 40  # Their ids must fit the 8,190 bytes of a request's line.
RECORDS_A_PAGE = 1000


class Witness:
    def __init__(self, api: Api, registry: bytes) -> None:
        self.name = api.nodes.all[0].name
        self._api, self._registry = api, registry
        self._index: Index | None = None

    def close(self) -> None:
        self._api.nodes.close()

    @understood()
    def newest(self) -> Block:
        return _block(self._api.get("/blocks", limit=1)["data"][0])

    @understood()
    def block(self, number: int) -> Block | None:
        if (newest := self.newest()).number <= number:
            return newest if newest.number == number else None
        start = f"0x{number:016x}"
        return _block(self._api.get("/blocks", head=newest.hash, start=start, limit=1)["data"][0])

    @understood()
    def snapshot(self, block: Block, thorough: bool) -> Snapshot:
        index, prefix, heads = self._at(block), HeadRecord.prefix(self._registry), {}
        for entry in self._api.pages("/state", RECORDS_A_PAGE, address=prefix, head=block.hash):
            record = HeadRecord.unpack(b64decode(entry["data"]))
            stream = bytes.fromhex(entry["address"][len(prefix) :])[:16]
            heads[record.device, stream] = Head(record.next, record.hash)
        if heads.keys() != index.batches.keys():
            raise incomplete(self.name, "its blocks and its state have different streams")
        streams = [Stream(*place, heads[place]) for place in index.batches]
        return Snapshot(list(index.keys.values()), streams)

    def history(self, stream: Stream, block: Block) -> Iterator[Committed]:
        events = self._at(block).batches.get((stream.device, stream.id), [])
        for at in range(0, len(events), TRANSACTIONS_A_PAGE):
            page = {event.transaction: event for event in events[at : at + TRANSACTIONS_A_PAGE]}
            with understood():
                answer = self._api.get("/transactions", id=",".join(page), head=block.hash)
                found = {each["header_signature"]: each for each in answer["data"]}
                committed = [
                    Committed(call.args[0], event.at, name, proof.signer(found[name]))
                    for name, event in page.items()
                    if name in found and (call := call_of(found[name], self._registry))
                    if call.verb == "submit"
                ]
            yield from committed

    @understood()
    def _at(self, block: Block) -> Index:
        # An index that fails half-way is not kept.
        index, self._index = self._index or Index(self._registry), None
        index.advance(self._api, block.hash)
        self._index = index
        return index


def _block(shown: Json) -> Block:
    return Block(int(shown["header"]["block_num"]), bytes.fromhex(shown["header_signature"]).hex())
