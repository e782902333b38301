"""What one Ethereum node shows of a registry: its logs, held against the contract's state."""

import pickle
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby, pairwise
from typing import IO, Any

from sigmote._core.forms import key_address
from sigmote.batch import Head
from sigmote.ethereum.ledger import birth, census, contract, lag
from sigmote.ethereum.ledger.rpc import Rpc, block_time_ns, data, number, well_formed
from sigmote.ledgers.base import Block, Committed, DeviceKey, Moment, Stream, Transaction
from sigmote.ledgers.reader import (
    Found,
    Incomplete,
    Snapshot,
    Wanted,
    incomplete,
    is_wanted,
    undone,
)
from sigmote.ledgers.roots import is_root

Log = dict[str, Any]

_EVENTS = {
    contract.topic(name): name for name in ("AdminChanged", "KeyAdded", "KeyRetired", "Opened")
}
_NO_START = "it has no log of the registry's creation, so it has dropped old logs or gives none"
_AT_ODDS = "its logs lack {} that the contract's state has, so it drops logs or is behind with them"
_NEAR = 64  # Blocks that are read in no time.
_MAX_TOPICS = 100  # Nodes take up to 1,000 in a filter, and providers fewer.
_PROBED_BLOCKS = 1000
_COMMITTED = contract.topic("Committed")
_UNKNOWN_ADMIN = ""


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
    roots: dict[bytes, int] = field(default_factory=dict)
    """The place in storage and the block of each root batch, where they were needed."""
    resumed: int | None = None
    """The first block that was read, if what came before it is from an archive."""
    gathered: IO[bytes] | None = None
    """The pages of `Committed` logs that came with the other events."""


class Witness:
    def __init__(self, rpc: Rpc, address: str) -> None:
        self.name = rpc.nodes.all[0].name
        self._rpc, self._address = rpc, address
        self._known: _Registry | None = None
        self._spool: IO[bytes] | None = None

    def close(self) -> None:
        self.resume(None, False)
        self._rpc.nodes.close()

    def resume(self, known: tuple[Snapshot, Block] | None, gather: bool) -> None:
        if self._spool:
            self._spool.close()
        self._spool = tempfile.TemporaryFile() if gather else None  # noqa: SIM115
        self._known = None
        if known:
            snapshot, block = known
            keys = {"0x" + key_address(key.public_key).hex(): key for key in snapshot.keys}
            self._known = _Registry(
                *(0, 0, block.number + 1, block, _UNKNOWN_ADMIN, keys),
                {key.device: address for address, key in keys.items()},
                {stream.place: stream.start for stream in snapshot.streams},
                {place: at for at, place in snapshot.marks},
                block.number + 1,
                self._spool,
            )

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
        # While anvil makes a block, it answers for the one before from the new block's state.
        if self._is_anvil:
            with suppress(Incomplete):
                snapshot = self._snapshot(block, thorough)
                if not self.block(block.number + 1):
                    return snapshot
        return self._snapshot(block, thorough)

    @cached_property
    def _is_anvil(self) -> bool:
        return str(self._rpc.optional("web3_clientVersion")).startswith("anvil")

    def _snapshot(self, block: Block, thorough: bool) -> Snapshot:
        known = self._from_the_start(block)
        snapshot = Snapshot(list(known.keys.values()), self._streams(known, block))
        complete = self._is_counted(snapshot, block) or (
            thorough and self._fills_storage(known, snapshot, block)
        )
        if not complete:
            self._check_keys(known, block)
            self._check_kept(known, block)
        marks = [(at, place) for place, at in known.roots.items()]
        snapshot = replace(snapshot, complete=complete, marks=marks)
        if self.block(block.number) != block:
            raise undone(block)
        return replace(snapshot, behind=lag.evidence(self._rpc, block)) if thorough else snapshot

    def batches(self, wanted: Wanted, block: Block) -> Iterator[Found]:
        from sigmote.ethereum.ledger import signatures  # pyrlp is slow to import.

        firsts = {stream.place: first for stream, first in wanted.items()}
        registry = self._rpc.chain_id, data(self._address)
        with well_formed():
            for page in self._batch_logs(list(wanted), block):
                events = ((log, contract.fields("Committed", log)) for log in page)
                chosen = [
                    (log, event, place)
                    for log, event in events
                    if is_wanted(
                        firsts, place := (event["device"], event["stream"]), event["batch"]
                    )
                ]
                logs = [log for log, _, _ in chosen]
                carriers = self._carriers(logs)
                for (_, event, place), at in zip(chosen, self._moments(logs), strict=True):
                    batch, carrier = event["batch"], carriers[at.block, at.index]
                    signer = signatures.signer(batch, carrier.raw, data(event["signer"]), *registry)
                    yield place, Committed(batch, at, carrier.id, signer), carrier

    @well_formed()
    def transactions(self, moments: Sequence[Moment]) -> list[Transaction]:
        numbers = sorted({each.block for each in moments})
        asked = [(hex(each), False) for each in numbers]
        headers = dict(zip(numbers, self._rpc.each("eth_getBlockByNumber", asked), strict=True))
        logs = [
            {
                "blockNumber": hex(each.block),
                "blockHash": headers[each.block]["hash"],
                "transactionIndex": hex(each.index),
            }
            for each in moments
        ]
        return list(self._carriers(logs).values())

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
            known = _Registry(stated, first, first, gathered=self._spool)
            if self._spool:
                self._spool.truncate(0)
        topics = [*_EVENTS, _COMMITTED] if known.gathered else list(_EVENTS)
        for mixed in self._logs([topics], known.next_block, block.number):
            page = [log for log in mixed if log["topics"][0] != _COMMITTED]
            if known.gathered:
                known.gathered.seek(0, 2)
                pickle.dump(
                    [log for log in mixed if log["topics"][0] == _COMMITTED], known.gathered
                )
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
        return stated or not self._shown([log])[0].get("to")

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
        if known.admin and self._views("admin", [()], block) != [(known.admin,)]:
            raise incomplete(self.name, _AT_ODDS.format("a change of admin"))

    def _check_kept(self, known: _Registry, block: Block) -> None:
        """The log of the registry's creation shows that a node has all that follow. For one that
        goes on from an archive, the first block after it that has any log must show that."""
        numbers = range(known.resumed or block.number + 1, block.number + 1)[:_PROBED_BLOCKS]
        for _, some in groupby(numbers, lambda each: (each - numbers.start).bit_length()):
            asked = [(hex(each), False) for each in some]
            for header in self._rpc.each("eth_getBlockByNumber", asked):
                if number(header.get("logsBloom") or "0x0"):
                    at = number(header["number"])
                    if not any(self._rpc.logs({}, at, at)):
                        raise incomplete(self.name, f"it has dropped the logs of block {at:,}")
                    return

    def _is_counted(self, snapshot: Snapshot, block: Block) -> bool:
        """False for a registry that keeps no census."""
        request = contract.request(self._address, "census", at=hex(block.number))
        if (reply := self._rpc.optional("eth_call", *request)) in (None, "0x"):
            return False
        stated, found = contract.result("census", reply), census.of(snapshot.keys, snapshot.streams)
        for what, theirs, ours in zip(("a change of keys", "a stream"), stated, found, strict=True):
            if theirs != ours:
                raise incomplete(self.name, _AT_ODDS.format(what))
        return True

    def _fills_storage(self, known: _Registry, snapshot: Snapshot, block: Block) -> bool:
        """False if the node gives no storage root. The dearer steps are seldom needed."""
        from sigmote.ethereum.ledger.storage import Storage

        if not (storage := Storage.of(self._rpc, self._address, block.hash)):
            return False
        for key in snapshot.keys:
            storage.add_key(key)
        for stream in snapshot.streams:
            storage.add_stream(stream)
        recent = [replace(each, start=known.resumed or 0) for each in snapshot.streams]
        for streams in ([], recent if known.resumed else [], snapshot.streams):
            known.roots |= self._roots(streams, block)
            for place in known.roots:
                storage.add_root(place)
            if streams is recent:
                storage.add_blanks(self._rpc, self._address)
            if storage.is_whole():
                return True
        storage.add_blanks(self._rpc, self._address)
        if not storage.is_whole():
            raise incomplete(self.name, _AT_ODDS.format("keys, streams or roots"))
        return True

    def _roots(self, streams: Sequence[Stream], block: Block) -> Iterator[tuple[bytes, int]]:
        from sigmote.ethereum.ledger.storage import root_place

        for page in self._batch_logs(streams, block) if streams else ():
            for log in page:
                if is_root((event := contract.fields("Committed", log))["batch"]):
                    yield root_place(event["device"], event["batch"]), number(log["blockNumber"])

    def _batch_logs(self, streams: Sequence[Stream], block: Block) -> Iterator[list[Log]]:
        """Those of `streams`, and maybe others. What was gathered is not asked for again."""
        topics: list[object] = [_COMMITTED]
        for names in ({each.device for each in streams}, {each.id for each in streams}):
            few = [contract.id_topic(name) for name in sorted(names)]
            topics.append(None if len(few) > _MAX_TOPICS else few if few[1:] else few[0])
        first, known = min(each.start for each in streams), self._known
        if not (known and known.gathered and known.reached == block):
            yield from self._logs(topics, first, block.number)
            return
        yield from self._logs(topics, first, (known.resumed or 0) - 1)
        end = known.gathered.seek(0, 2)
        known.gathered.seek(0)
        while known.gathered.tell() < end:
            yield pickle.load(known.gathered)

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
        return [
            Moment(_order(log), block_time_ns(times[log["blockHash"]]), *_place(log))
            for log in logs
        ]

    def _shown(self, logs: Sequence[Log]) -> list[dict[str, Any]]:
        # By place, not by hash: geth drops old transactions from its index.
        places = [(log["blockHash"], log["transactionIndex"]) for log in logs]
        found = self._rpc.each("eth_getTransactionByBlockHashAndIndex", places)
        if None in found:
            lost = number(logs[found.index(None)]["blockNumber"])
            raise incomplete(self.name, f"it has lost block {lost:,}")
        return found

    def _carriers(self, logs: Sequence[Log]) -> dict[tuple[int, int], Transaction]:
        """A transaction that many of `logs` share is fetched once."""
        from sigmote.ethereum.ledger import signatures

        distinct, found = {_place(log): log for log in logs}, {}
        shown = self._shown(list(distinct.values()))
        for ((block, index), log), each in zip(distinct.items(), shown, strict=True):
            block_hash, name = (
                data(log["blockHash"]),
                data(log.get("transactionHash") or each["hash"]),
            )
            raw = signatures.raw(each, name)
            found[block, index] = Transaction(
                block, "0x" + block_hash.hex(), index, "0x" + name.hex(), raw
            )
        return found


def _block(header: dict[str, Any]) -> Block:
    name = "0x" + data(header["hash"]).hex()
    return Block(number(header["number"]), name, block_time_ns(header["timestamp"]))


def _place(log: Log) -> tuple[int, int]:
    return number(log["blockNumber"]), number(log["transactionIndex"])


def _order(log: Log) -> int:
    block, transaction = _place(log)
    return block << 64 | transaction << 32 | number(log["logIndex"])
