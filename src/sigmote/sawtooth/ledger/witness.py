"""What one REST API shows of a registry. Heads come from the state; batches come from the
transactions, where each lies under its sender's signature."""

from base64 import b64decode
from collections.abc import Iterator, Sequence

from sigmote.batch import Head
from sigmote.ledgers.base import Block, Committed, Moment, Stream, Transaction
from sigmote.ledgers.reader import Found, Snapshot, Wanted, incomplete, is_wanted
from sigmote.sawtooth.family import HeadRecord
from sigmote.sawtooth.ledger import signatures
from sigmote.sawtooth.ledger.api import Api, Json, understood
from sigmote.sawtooth.ledger.index import Index, call_of, transactions_of

TRANSACTIONS_A_PAGE = 40  # Their ids must fit the 8,190 bytes of a request's line.
RECORDS_A_PAGE = 1000


class Witness:
    def __init__(self, api: Api, registry: bytes) -> None:
        self.name = api.nodes.all[0].name
        self._api, self._registry = api, registry
        self._index: Index | None = None

    def close(self) -> None:
        self._api.nodes.close()

    def resume(self, known: tuple[Snapshot, Block] | None, gather: bool) -> None:
        self._index = Index(self._registry, known)

    @understood()
    def newest(self) -> Block:
        return _block(self._api.get("/blocks", limit=1)["data"][0])

    @understood()
    def block(self, number: int) -> Block | None:
        if (newest := self.newest()).number <= number:
            return newest if newest.number == number else None
        return _block(self._shown(number, newest))

    def _shown(self, number: int, head: Block) -> Json:
        page = self._api.get("/blocks", head=head.hash, start=f"0x{number:016x}", limit=1)
        shown: Json = page["data"][0]
        return shown

    @understood()
    def snapshot(self, block: Block, thorough: bool) -> Snapshot:
        index, prefix, heads = self._at(block), HeadRecord.prefix(self._registry), {}
        for entry in self._api.pages("/state", RECORDS_A_PAGE, address=prefix, head=block.hash):
            record = HeadRecord.unpack(b64decode(entry["data"]))
            stream = bytes.fromhex(entry["address"][len(prefix) :])[:16]
            heads[record.device, stream] = Head(record.next, record.hash)
        if heads.keys() != index.starts.keys():
            raise incomplete(self.name, "its blocks and its state have different streams")
        streams = [Stream(*place, heads[place], start) for place, start in index.starts.items()]
        return Snapshot(list(index.keys.values()), streams)

    def batches(self, wanted: Wanted, block: Block) -> Iterator[Found]:
        if min(stream.start for stream in wanted) < self._at(block).first_block:
            self._index = None
        known, firsts = self._at(block).batches, {s.place: first for s, first in wanted.items()}
        events = [(p, e) for p in firsts for e in known.get(p, ()) if is_wanted(firsts, p, *e.args)]
        events.sort(key=lambda each: each[1].at.order)
        for at in range(0, len(events), TRANSACTIONS_A_PAGE):
            page = events[at : at + TRANSACTIONS_A_PAGE]
            with understood():
                names = ",".join(event.transaction for _, event in page)
                answer = self._api.get("/transactions", id=names, head=block.hash)
                found = {each["header_signature"]: each for each in answer["data"]}
                for place, event in page:
                    shown = found.get(event.transaction)
                    if shown and (call := call_of(shown, self._registry)) and call.verb == "submit":
                        carrier = _carrier(shown, event.at, event.block_hash)
                        signer = signatures.signer(carrier.raw)
                        yield place, Committed(call.args[0], event.at, carrier.id, signer), carrier

    @understood()
    def transactions(self, moments: Sequence[Moment]) -> list[Transaction]:
        newest, found = self.newest(), []
        for at in moments:
            block = self._shown(at.block, newest)
            found.append(_carrier(transactions_of(block)[at.index], at, _block(block).hash))
        return found

    @understood()
    def _at(self, block: Block) -> Index:
        # An index that fails half-way is not kept.
        index, self._index = self._index or Index(self._registry), None
        index.advance(self._api, block.hash)
        self._index = index
        return index


def _carrier(shown: Json, at: Moment, block_hash: str) -> Transaction:
    return Transaction(
        at.block, block_hash, at.index, shown["header_signature"], signatures.raw(shown)
    )


def _block(shown: Json) -> Block:
    return Block(int(shown["header"]["block_num"]), bytes.fromhex(shown["header_signature"]).hex())
