"""A registry's history, worked out from the blocks. Sawtooth's blocks hold only valid
transactions, and no time."""

from base64 import b64decode
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from sigmote import ecdsa
from sigmote.ledgers.base import DeviceKey, Moment
from sigmote.ledgers.reader import incomplete
from sigmote.sawtooth import family
from sigmote.sawtooth.batches import CURVE
from sigmote.sawtooth.family import Call
from sigmote.sawtooth.ledger.api import Api, Json

BLOCKS_A_PAGE = 64
_STREAM = slice(2, 18)


def call_of(transaction: Json, registry: bytes) -> Call | None:
    header = transaction["header"]
    if (header["family_name"], header["family_version"]) != (family.NAME, family.VERSION):
        return None
    call = Call.parse(b64decode(transaction["payload"]))
    return call if call and call.registry == registry else None


@dataclass(frozen=True)
class Event:
    at: Moment
    transaction: str
    signer: str
    verb: str
    args: list[bytes]
    """Of a `submit`, only the stream's id."""


class Index:
    def __init__(self, registry: bytes) -> None:
        self.registry = registry
        self.head = ""
        self._clear()

    def _clear(self) -> None:
        self.keys: dict[bytes, DeviceKey] = {}
        self.batches: dict[tuple[bytes, bytes], list[Event]] = {}
        """By device and stream."""
        self._latest: dict[bytes, bytes] = {}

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
                self._clear()
                break
            if expected == self.head:
                break
        else:
            raise incomplete(node, "its blocks lack the registry's start")
        for event in reversed(newest_first):
            self._take(event)
        self.head = head

    def _events(self, block: Json) -> Iterator[Event]:
        transactions = (each for batch in block["batches"] for each in batch["transactions"])
        for place, transaction in enumerate(transactions, int(block["header"]["block_num"]) << 32):
            if call := call_of(transaction, self.registry):
                args = [call.args[0][_STREAM]] if call.verb == "submit" else call.args
                signer = transaction["header"]["signer_public_key"]
                yield Event(
                    Moment(place, None), transaction["header_signature"], signer, call.verb, args
                )

    def _take(self, event: Event) -> None:
        if event.verb == "submit":
            if key := self.keys.get(ecdsa.convert_public_key(CURVE, bytes.fromhex(event.signer))):
                self.batches.setdefault((key.device, event.args[0]), []).append(event)
        elif event.verb == "revoke":
            for device in event.args:
                self._retire(device, "revoked", event.at)
        elif event.verb in ("add", "rotate"):
            for device, point in zip(event.args[::2], event.args[1::2], strict=True):
                self._retire(device, "replaced", event.at)
                public_key = self._latest[device] = ecdsa.convert_public_key(CURVE, point)
                self.keys[public_key] = DeviceKey(device, public_key, "active", event.at)

    def _retire(self, device: bytes, state: Literal["replaced", "revoked"], at: Moment) -> None:
        key = self.keys.get(self._latest.get(device, b""))
        if key and key.state == "active":
            self.keys[key.public_key] = replace(key, state=state, retired=at)
