"""Reads a registry as of one block, from nodes that must agree. Any ledger's nodes will do."""

import logging
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Protocol, TypeVar

from sigmote import batch
from sigmote.errors import InputError, SigmoteError
from sigmote.ledgers.base import (
    Basis,
    Block,
    Committed,
    Deployment,
    DeviceKey,
    Moment,
    Settings,
    Stream,
    Transaction,
)
from sigmote.ledgers.roots import Relays, is_root
from sigmote.transport.web import Unreachable

LAG_S = 5  # A new block reaches sound nodes within this.

T = TypeVar("T")
Place = tuple[bytes, bytes]
"""A device, and a stream's id."""
Found = tuple[Place, Committed, Transaction]
Wanted = Mapping[Stream, int]
"""For each stream, the first sequence number to fetch. Its batch is not before `Stream.start`."""

_log = logging.getLogger(__name__)


class Incomplete(SigmoteError):
    """A node lacks some of the history."""


class Passing(SigmoteError):
    """A fault that may be gone at the next try."""


def undone(block: Block) -> Passing:
    return Passing(f"the chain undid {block} meanwhile", "run the command again")


def incomplete(node: str, cause: str) -> Incomplete:
    return Incomplete(
        f"the node {node} cannot show the registry's history: {cause}; use one that is in step "
        "with the chain and keeps all of it"
    )


@dataclass(frozen=True)
class Snapshot:
    keys: list[DeviceKey]
    streams: list[Stream]
    complete: bool = True
    """Whether a device or a stream that the node left out whole would have been noticed."""
    behind: str | None = None
    """What shows that the chain has gone on without the node. A second node outweighs it."""
    marks: list[tuple[int, bytes]] = field(default_factory=list)
    """Whatever else a witness needs in order to resume, each with the block that it is from."""

    def as_of(self, number: int) -> "Snapshot":
        """Without what came after that block, but for the heads."""
        keys = [
            replace(key, state="active", retired=None)
            if key.retired and key.retired.block > number
            else key
            for key in self.keys
            if not key.added or key.added.block <= number
        ]
        streams = [stream for stream in self.streams if stream.start <= number]
        marks = [mark for mark in self.marks if mark[0] <= number]
        return Snapshot(keys, streams, self.complete, None, marks)

    def differs(self, other: "Snapshot") -> str | None:
        """In what, with this one's figure first."""
        for name, ours, theirs in zip(_PARTS, self._parts(), other._parts(), strict=True):
            if len(ours) != len(theirs):
                return f"{len(ours):,} and {len(theirs):,} {name}"
            if ours != theirs:
                return f"different {name}"
        return None

    def _parts(self) -> tuple[Sequence[object], ...]:
        keys = [(key.device, key.public_key, key.state) for key in self.keys]
        streams = [(stream.device, stream.id) for stream in self.streams]
        return keys, streams, [stream.head for stream in self.streams]


_PARTS = ("keys", "streams", "heads of streams")


class Witness(Protocol):
    """One node. Each call raises `Unreachable` if the node does not serve."""

    name: str

    def newest(self) -> Block:
        """After any long reading that `snapshot` needs, so that the block's state is fresh."""

    def block(self, number: int) -> Block | None: ...

    def snapshot(self, block: Block, thorough: bool) -> Snapshot:
        """At the block that `newest` last gave, or one between that and an earlier answer.
        Unless `thorough`, checks that cost much may be left out."""

    def resume(self, known: tuple[Snapshot, Block] | None, gather: bool) -> None:
        """Go on from what is known of a block, or else from the registry's creation. `gather`
        says that `batches` will be asked for all that follow, so one pass may serve for both."""

    def batches(self, wanted: Wanted, block: Block) -> Iterator[Found]:
        """In the ledger's order, in one pass, each with the signer that its transaction proves."""

    def transactions(self, moments: Sequence[Moment]) -> list[Transaction]: ...

    def close(self) -> None: ...


class Reader(ABC):
    """The part of a `Ledger` that reads history, and all that an archive needs."""

    settings: Settings
    curve: str

    def __init__(self) -> None:
        self._absent: dict[Witness, str] = {}
        self._block: Block | None = None
        self._snapshot: Snapshot | None = None
        self._holders: set[Witness] = set()
        self.reuse_s = 0.0
        """For how long `keys` and `streams` may answer from one look at the registry."""
        self._recent: tuple[float, Snapshot] | None = None

    @abstractmethod
    def witnesses(self) -> Sequence[Witness]:
        """A new one for each node."""

    @abstractmethod
    def deployment(self) -> Deployment: ...

    @staticmethod
    @abstractmethod
    def signers(deployment: Deployment, batch: bytes, raw: bytes) -> Iterator[bytes]:
        """Each public key whose signature in the transaction `raw` covers `batch` for this
        registry. It asks no node, and checks with libraries that are not ours."""

    def final(self, tip: Block) -> Block | None:
        """The newest block that cannot be undone, up to `tip`."""
        return tip

    @cached_property
    def relays(self) -> Relays:
        return Relays(self.settings)

    @cached_property
    def _all(self) -> Sequence[Witness]:
        return self.witnesses()

    def dismiss_witnesses(self) -> None:
        """On closing, and on turning to another registry."""
        for witness in vars(self).pop("_all", ()):
            witness.close()
        if relays := vars(self).pop("relays", None):
            relays.close()

    def resume(self, known: tuple[Snapshot, Block] | None, gather: bool = False) -> None:
        """As `Witness.resume`."""
        for witness in self._all:
            witness.resume(known, gather and witness is self._all[0])

    def block(self, number: int) -> Block | None:
        """From the first node that has one of this number."""
        found = self._each({each: partial(each.block, number) for each in self._all})
        return next(filter(None, found.values()), None)

    def snapshot(self) -> Snapshot:
        return replace(self._current(thorough=True), streams=self.streams(None))

    def keys(self) -> list[DeviceKey]:
        return list(self._current(thorough=True).keys)

    def streams(self, device: bytes | None = None) -> list[Stream]:
        streams = self._current(thorough=False).streams
        return [stream for stream in streams if device in (None, stream.device)]

    @contextmanager
    def pinned(self, block: Block | None = None) -> Iterator[Basis]:
        if block:
            basis, snapshot = Basis(block), None
        else:
            basis, snapshot = self._agree(thorough=True)
        self._block, self._snapshot, self._holders = basis.block, snapshot, set()
        try:
            yield basis
            self._holders.clear()
            next(self._serving([]))  # The block may have been undone meanwhile.
        finally:
            self._block = self._snapshot = None

    def history(self, stream: Stream) -> Iterator[Committed]:
        for _, each, _ in self.batches({stream: 0}):
            yield replace(each, held=self.relays.held(each.batch)) if is_root(each.batch) else each

    def batches(self, wanted: Wanted) -> Iterator[Found]:
        """Up to each stream's head, with none left out. The rows behind roots are not fetched."""
        left = {stream: first for stream, first in wanted.items() if first < stream.head.next}

        def read(witness: Witness, block: Block) -> Iterator[Found]:
            return _unbroken(witness.name, left, witness.batches(dict(left), block))

        return self._from_any(read) if left else iter(())

    def transactions(self, moments: Sequence[Moment]) -> list[Transaction]:
        return list(self._from_any(lambda witness, _: witness.transactions(moments)))

    def _from_any(self, read: Callable[[Witness, Block], Iterable[T]]) -> Iterator[T]:
        failures = list[str]()
        for witness, block in self._serving(failures):
            try:
                yield from read(witness, block)
                return
            except Unreachable as failure:
                failures.append(str(failure))
                self._pass_over(witness, failure)

    def _serving(self, failures: list[str]) -> Iterator[tuple[Witness, Block]]:
        """Each node in turn that has the block to read at. After the last comes an error."""
        for witness in sorted(self._all, key=lambda each: each in self._absent):
            try:
                block = self._block or witness.newest()
                held = not self._block or witness in self._holders
                if held or witness.block(block.number) == block:
                    self._holders.add(witness)
                    yield witness, block
                else:
                    failures.append(
                        f"{witness.name} does not have {block}, on which this run rests: the node "
                        "is behind, or the chain was reorganised; run the command again"
                    )
            except Unreachable as failure:
                failures.append(str(failure))
        raise Unreachable("\n".join(failures))

    def _current(self, thorough: bool) -> Snapshot:
        if self._snapshot or not self.reuse_s:
            return self._snapshot or self._agree(thorough)[1]
        if not self._recent or time.monotonic() > self._recent[0]:
            snapshot = self._agree(thorough=True)[1]
            self._recent = time.monotonic() + self.reuse_s, snapshot
        return self._recent[1]

    def _agree(self, thorough: bool) -> tuple[Basis, Snapshot]:
        """The newest block of any node, and the registry as all of them show it."""
        tips = self._each({witness: witness.newest for witness in self._all})
        top, due = max(tip.number for tip in tips.values()), time.monotonic() + LAG_S
        while min(tip.number for tip in tips.values()) < top and time.monotonic() < due:
            time.sleep(0.2)
            tips = self._each({w: w.newest for w in tips})
        views = self._each(
            {w: partial(_view, w, min(top, tip.number), thorough) for w, tip in tips.items()}
        )
        leader = max(views, key=lambda witness: views[witness][0].number)
        for other in views:
            if other is not leader:
                _compare(leader, *views[leader], other, *views[other])
        block, snapshot = views[leader]
        if snapshot.behind and len(views) == 1:
            raise SigmoteError(
                f"the node {leader.name} is behind, at block {block.number:,}: {snapshot.behind}",
                "use one that is in step, or if the chain has stopped, add a second `rpc=URL`",
            )
        absent = tuple(self._absent[each] for each in self._all if each not in views)
        complete = any(view.complete for _, view in views.values())
        return Basis(block, tuple(each.name for each in views), absent, complete), snapshot

    def _each(self, questions: dict[Witness, Callable[[], T]]) -> dict[Witness, T]:
        """The answers of those that serve, of which there must be one."""
        answers, failures = {}, {}
        for witness, question in questions.items():
            try:
                answers[witness] = question()
            except Unreachable as failure:
                failures[witness] = failure
        if not answers:
            raise Unreachable("\n".join(map(str, failures.values())))
        for witness, cause in failures.items():
            self._pass_over(witness, cause)
        return answers

    def _pass_over(self, witness: Witness, failure: Unreachable) -> None:
        if witness not in self._absent:
            self._absent[witness] = failure.cause
            if len(self._all) > 1:
                _log.warning("Going on without a node: %s.", self._absent[witness])


def _view(witness: Witness, number: int, thorough: bool) -> tuple[Block, Snapshot]:
    if (block := witness.block(number)) is None:
        raise incomplete(witness.name, f"it no longer has block {number:,}")
    return block, witness.snapshot(block, thorough)


def _compare(
    leader: Witness, top: Block, shown: Snapshot, other: Witness, block: Block, view: Snapshot
) -> None:
    """A node that lags does no harm while the registry has not changed since."""
    both = f"the nodes {leader.name} and {other.name}"
    if block != (top if block.number == top.number else leader.block(block.number)):
        raise SigmoteError(
            f"{both} differ: their blocks {block.number:,} have different hashes; run the command "
            "again, and if they still do, find out which is on the right chain"
        )
    if (what := shown.differs(view)) and block != top:
        raise SigmoteError(
            f"{both} differ: they show {what}, and the second is behind, at block "
            f"{block.number:,} of {top.number:,}; wait for it, or leave it out"
        )
    if what:
        raise SigmoteError(
            f"{both} differ: they show {what} at block {top.number:,}; one of them is not to be "
            "trusted, so ask a third"
        )


def is_wanted(firsts: Mapping[Place, int], place: Place, data: bytes) -> bool:
    """Whether a batch is one that was asked for. Any device may have sent any body."""
    return place in firsts and int.from_bytes(data[18:26]) >= firsts[place]


def _unbroken(node: str, left: dict[Stream, int], found: Iterator[Found]) -> Iterator[Found]:
    """Keeps `left` up to date. A ledger takes batches only in order, so any other is the node's."""
    streams = {stream.place: stream for stream in left}

    def lacks(stream: Stream, end: int) -> SigmoteError:
        numbers = f"sequence numbers {left[stream]} to {end - 1}"
        return incomplete(node, f"it leaves out {numbers} of stream {stream.id.hex()[:8]}")

    for each in found:
        if (stream := streams[each[0]]) not in left:
            continue
        name = f"of stream {stream.id.hex()[:8]}"
        try:
            header = batch.read_header(each[1].batch)
        except InputError:
            raise incomplete(node, f"it shows a batch {name} that no registry takes") from None
        if header.first < left[stream]:
            raise incomplete(node, f"it returns sequence number {header.first} {name} twice")
        if header.first > left[stream]:
            raise lacks(stream, header.first)
        left[stream] += header.count
        if left[stream] >= stream.head.next:
            del left[stream]
        yield each
        if not left:
            return
    for stream in left:
        raise lacks(stream, stream.head.next)
