"""A registry's history, worked out from the blocks. Sawtooth's blocks hold only valid
transactions, and no time."""

from base64 import b64decode
from collections.abc import Iterator
from dataclasses import dataclass, replace

from sigmote import ecdsa
from sigmote.ledgers.base import Block, Moment
from sigmote.ledgers.reader import Snapshot, incomplete
from sigmote.ledgers.replay import Keys
from sigmote.ledgers.ties import Deed, deeds_of
from sigmote.sawtooth import family
from sigmote.sawtooth.batches import CURVE
from sigmote.sawtooth.family import Call
from sigmote.sawtooth.ledger.api import Api, Json

BLOCKS_A_PAGE = 64
_HEADER, _STREAM = slice(54), slice(2, 18)


def call_of(transaction: Json, registry: bytes) -> Call | None:
    header = transaction["header"]
    if (header["family_name"], header["family_version"]) != (family.NAME, family.VERSION):
        return None
    call = Call.parse(b64decode(transaction["payload"]))
    return call if call and call.registry == registry else None


def deeds(verb: str, args: list[bytes]) -> Iterator[Deed]:
    for deed in deeds_of(verb, args):
        is_key = deed.kind == "added"
        yield replace(deed, data=ecdsa.convert_public_key(CURVE, deed.data)) if is_key else deed


def transactions_of(block: Json) -> list[Json]:
    return [each for batch in block["batches"] for each in batch["transactions"]]


@dataclass(frozen=True)
class Event:
    at: Moment
    block_hash: str
    transaction: str
    signer: str
    verb: str
    args: list[bytes]
    """Of a `submit`, only the batch's header."""


class Index:
    def __init__(self, registry: bytes, known: tuple[Snapshot, Block] | None = None) -> None:
        self.registry = registry
        self.head = known[1].hash if known else ""
        self._begin(*((known[0], known[1].number + 1) if known else (Snapshot([], []), 0)))

    def _begin(self, known: Snapshot, first_block: int) -> None:
        self.first_block = first_block
        self.keys = Keys(known.keys)
        self.starts = {stream.place: stream.start for stream in known.streams}
        self.batches: dict[tuple[bytes, bytes], list[Event]] = {}
        """By device and stream, since `first_block`."""

    def advance(self, api: Api, head: str) -> None:
        """Walk back from `head` to what is known, or to the registry's start after a fork."""
        if head == self.head:
            return
        newest_first: list[Event] = []
        node, expected = api.nodes.all[0].name, head
        for block in api.pages("/blocks", BLOCKS_A_PAGE, head=head):
            if block["header_signature"] != expected:
                raise incomplete(node, "it leaves out a block, or returns one twice")
            expected = block["header"]["previous_block_id"]
            events = list(self._events(block))
            newest_first += reversed(events)
            if any(event.verb == "deploy" for event in events):
                self._begin(Snapshot([], []), 0)
                break
            if expected == self.head:
                break
        else:
            raise incomplete(node, "its blocks lack the registry's start")
        for event in reversed(newest_first):
            self._take(event)
        self.head = head

    def _events(self, block: Json) -> Iterator[Event]:
        number, name = int(block["header"]["block_num"]), block["header_signature"]
        for index, transaction in enumerate(transactions_of(block)):
            if call := call_of(transaction, self.registry):
                args = [call.args[0][_HEADER]] if call.verb == "submit" else call.args
                at = Moment(number << 32 | index, None, number, index)
                signer = transaction["header"]["signer_public_key"]
                yield Event(at, name, transaction["header_signature"], signer, call.verb, args)

    def _take(self, event: Event) -> None:
        for deed in deeds(event.verb, event.args):
            if deed.kind != "committed":
                self.keys.take(deed, event.at)
            elif key := self.keys.get(ecdsa.convert_public_key(CURVE, bytes.fromhex(event.signer))):
                place = key.device, deed.data[_STREAM]
                self.starts.setdefault(place, event.at.block)
                self.batches.setdefault(place, []).append(event)
