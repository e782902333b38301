"""What one Ethereum node shows of a registry: its logs, held against the contract's state."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

from sigmote import merkle
from sigmote.batch import Head
from sigmote.errors import SigmoteError
from sigmote.ethereum.ledger import birth, contract, lag
from sigmote.ethereum.ledger.rpc import Rpc, block_time_ns, data, number, well_formed
from sigmote.ethereum.ledger.storage import Storage
from sigmote.ledgers.base import Block, Committed, DeviceKey, Moment, Stream
from sigmote.ledgers.proofs import Relays
from sigmote.ledgers.reader import Snapshot, incomplete

Log = dict[str, Any]

_EVENTS = {
    contract.topic(name): name for name in ("AdminChanged", "KeyAdded", "KeyRetired", "Opened")
}
_NO_START = "it has no log of the registry's creation, so it has dropped old logs or gives none"
_AT_ODDS = "its logs lack {} that the contract's state has, so it drops logs or is behind with them"
_NEAR = 64  # Blocks that are read in no time.


@dataclass
class _Registry:
    """What the events so far amount to."""

    start_block: int
    """As the contract states it."""
    first_block: int
    next_block: int
    reached: Block | None = None
    admin: str | None = None
    keys: dict[str, DeviceKey] = field(default_factory=dict)
    latest: dict[bytes, str] = field(default_factory=dict)
    """The address of each device's newest key."""
    opened: dict[tuple[bytes, bytes], int] = field(default_factory=dict)
    """The block of each device and stream's first batch."""


class Witness:
    def __init__(self, rpc: Rpc, address: str, relays: Relays) -> None:
        self.name = rpc.nodes.all[0].name
        self._rpc, self._address, self._relays = rpc, address, relays
        self._known: _Registry | None = None

    def close(self) -> None:
        self._rpc.nodes.close()

    @well_formed()
    def newest(self) -> Block:
        if isinstance(syncing := self._rpc.optional("eth_syncing"), dict):
            now, goal = (number(syncing.get(f"{n}Block") or "0x0") for n in ("current", "highest"))
            if now + 1 < goal:
                raise incomplete(self.name, f"it is behind, at block {now:,} of {goal:,}")
        tip = _block(self._rpc.call("eth_getBlockByNumber", "latest", False))
        reached = self._known.next_block if self._known else 0
        if tip.number - reached <= _NEAR:
            return tip
        self._read_to(self.block(tip.number - _NEAR) or tip, tip)
        return _block(self._rpc.call("eth_getBlockByNumber", "latest", False))

    @well_formed()
    def block(self, number: int) -> Block | None:
        header = self._rpc.call("eth_getBlockByNumber", hex(number), False)
        return _block(header) if header else None

    @well_formed()
    def snapshot(self, block: Block, thorough: bool) -> Snapshot:
        storage = Storage.of(self._rpc, self._address, block.hash) if thorough else None
        known = self._from_the_start(block)
        snapshot = Snapshot(list(known.keys.values()), self._streams(known, block), bool(storage))
        if storage is None:
            self._check_keys(known, block)
        elif not self._fills(storage, snapshot, block):
            raise incomplete(self.name, _AT_ODDS.format("keys, streams or roots"))
        if self.block(block.number) != block:
            raise SigmoteError(f"the chain undid {block} meanwhile; run the command again")
        return replace(snapshot, behind=lag.evidence(self._rpc, block)) if thorough else snapshot

    def history(self, stream: Stream, block: Block) -> Iterator[Committed]:
        topics = [contract.topic("Committed"), *map(contract.id_topic, (stream.device, stream.id))]
        with well_formed():
            for page in self._logs(topics, stream.start, block.number):
                transactions = self._transactions(page)
                yield from map(self._committed, page, self._moments(page), transactions)

    def logs(self, topics: Sequence[object], first: int | None) -> Iterator[list[Log]]:
        """Pages up to the newest block, from `first` or else from the registry's creation."""
        with well_formed():
            block = self.newest()
            start = self._from_the_start(block).first_block if first is None else first
            yield from self._logs(topics, start, block.number)

    def _from_the_start(self, block: Block) -> _Registry:
        known = self._read_to(block, block)
        if known.admin is None:
            raise incomplete(self.name, _NO_START)
        return known

    def _read_to(self, block: Block, tip: Block) -> _Registry:
        known, self._known = self._known, None  # One that fails half-way is not kept.
        reached = known and known.reached
        if not (known and reached and reached.number <= block.number) or (
            self.block(reached.number) != reached
        ):
            (stated,) = self._views("startBlock", [()], tip)[0]
            first = birth.first_block(self._rpc, self._address, stated, tip.number)
            known = _Registry(stated, first, first)
        for page in self._logs([list(_EVENTS)], known.next_block, block.number):
            timed = [log for log in page if _EVENTS[log["topics"][0]].startswith("Key")]
            moments = dict(zip(map(_order, timed), self._moments(timed), strict=True))
            for log in page:
                self._take(known, log, moments.get(_order(log)))
        known.next_block, known.reached = max(known.next_block, block.number + 1), block
        self._known = known
        return known

    def _take(self, known: _Registry, log: Log, moment: Moment | None) -> None:
        name = _EVENTS[log["topics"][0]]
        event = contract.fields(name, log)
        if known.admin is None and not (name == "AdminChanged" and self._creates(known, log)):
            raise incomplete(self.name, _NO_START)
        if name == "AdminChanged":
            known.admin = event["admin"]
        elif name == "KeyAdded":
            public_key = b"\4" + event["x"] + event["y"]
            known.keys[event["key"]] = DeviceKey(event["device"], public_key, "active", moment)
            known.latest[event["device"]] = event["key"]
        elif name == "Opened" and event["device"] in known.latest:
            known.opened[event["device"], event["stream"]] = number(log["blockNumber"])
        elif name == "KeyRetired" and (key := known.keys.get(event["key"])):
            known.keys[event["key"]] = replace(
                key, state="revoked" if event["revoked"] else "replaced", retired=moment
            )
        else:
            raise incomplete(self.name, "it leaves out the log that adds a key which is in use")

    def _creates(self, known: _Registry, log: Log) -> bool:
        """A hand-over emits the same event as the constructor."""
        stated = number(log["blockNumber"]) == known.start_block
        return stated or not self._transactions([log])[0].get("to")

    def _streams(self, known: _Registry, block: Block) -> list[Stream]:
        asked = [(known.latest[device], stream) for device, stream in known.opened]
        heads = [Head(*standing[2:]) for standing in self._views("standing", asked, block)]
        if Head() in heads:
            raise incomplete(self.name, "its logs have a stream that the contract's state lacks")
        return [
            Stream(*place, head, start)
            for (place, start), head in zip(known.opened.items(), heads, strict=True)
        ]

    def _check_keys(self, known: _Registry, block: Block) -> None:
        """As far as calls can, which is for the devices that the logs name."""
        standings = self._views("standing", [(key, bytes(16)) for key in known.keys], block)
        states = [(key.device, 2 if key.retired else 1) for key in known.keys.values()]
        latest = self._views("keyOf", [[device] for device in known.latest], block)
        if [each[:2] for each in standings] != states or latest != [*zip(known.latest.values())]:
            raise incomplete(self.name, _AT_ODDS.format("a change of keys"))
        if self._views("admin", [()], block) != [(known.admin,)]:
            raise incomplete(self.name, _AT_ODDS.format("a change of admin"))

    def _fills(self, storage: Storage, snapshot: Snapshot, block: Block) -> bool:
        """Whether the logs account for all of the storage. The dearer steps are seldom needed."""
        for key in snapshot.keys:
            storage.add_key(key)
        for stream in snapshot.streams:
            storage.add_stream(stream)
        if storage.is_whole():
            return True
        for device, root_batch in self._roots(snapshot.streams, block):
            storage.add_root(device, root_batch)
        if storage.is_whole():
            return True
        storage.add_blanks(self._rpc, self._address)
        return storage.is_whole()

    def _roots(self, streams: Sequence[Stream], block: Block) -> Iterator[tuple[bytes, bytes]]:
        first = min((stream.start for stream in streams), default=block.number)
        for page in self._logs([contract.topic("Committed")], first, block.number):
            events = (contract.fields("Committed", log) for log in page)
            yield from ((e["device"], e["batch"]) for e in events if _is_root(e["batch"]))

    def _views(self, function: str, asked: Sequence[Sequence[object]], block: Block) -> list[Any]:
        at = hex(block.number)
        requests = [contract.request(self._address, function, *each, at=at) for each in asked]
        replies = self._rpc.each("eth_call", requests)
        if "0x" in replies:
            raise incomplete(self.name, f"it has no registry at its block {block.number:,}")
        return [contract.result(function, reply) for reply in replies]

    def _logs(self, topics: Sequence[object], first: int, last: int) -> Iterator[list[Log]]:
        previous = -1
        for page in self._rpc.logs({"address": self._address, "topics": topics}, first, last):
            page.sort(key=_order)
            places = [previous, *map(_order, page)]
            if any(earlier >= later for earlier, later in pairwise(places)):
                raise incomplete(self.name, "it returns logs twice")
            previous = places[-1]
            yield page

    def _moments(self, logs: Sequence[Log]) -> list[Moment]:
        times = {log["blockHash"]: log.get("blockTimestamp") or "0x0" for log in logs}
        unknown = [(block, False) for block, time in times.items() if not number(time)]
        times |= {b["hash"]: b["timestamp"] for b in self._rpc.each("eth_getBlockByHash", unknown)}
        return [Moment(_order(log), block_time_ns(times[log["blockHash"]])) for log in logs]

    def _transactions(self, logs: Sequence[Log]) -> list[dict[str, Any]]:
        # By place, not by hash: geth drops old transactions from its index.
        places = [(log["blockHash"], log["transactionIndex"]) for log in logs]
        found = self._rpc.each("eth_getTransactionByBlockHashAndIndex", places)
        if None in found:
            lost = number(logs[found.index(None)]["blockNumber"])
            raise incomplete(self.name, f"it has lost block {lost:,}")
        return found

    def _committed(self, log: Log, at: Moment, transaction: dict[str, Any]) -> Committed:
        from sigmote.ethereum.ledger import proof  # pyrlp is slow to import.

        event, name = contract.fields("Committed", log), log["transactionHash"]
        batch, place = event["batch"], (self._rpc.chain_id, data(self._address))
        signer = proof.signer(batch, transaction, data(name), *place) or proof.relayed_signer(
            batch, data(event["signer"]), transaction, *place
        )
        held = self._relays.held(batch) if _is_root(batch) else None
        return Committed(batch, at, name, signer, held)


def _is_root(batch: bytes) -> bool:
    return len(batch) == merkle.SIZE and batch[1] == merkle.KIND


def _block(header: dict[str, Any]) -> Block:
    name = "0x" + data(header["hash"]).hex()
    return Block(number(header["number"]), name, block_time_ns(header["timestamp"]))


def _order(log: Log) -> int:
    block, transaction = number(log["blockNumber"]), number(log["transactionIndex"])
    return block << 64 | transaction << 32 | number(log["logIndex"])
