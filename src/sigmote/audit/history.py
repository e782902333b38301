"""Proves a stream: every batch signed by its device, and hashed into the head that the ledger has.

The hashes are hashlib's and the signers come from the ledger's module, so the SDK that made a
batch does not vouch for it.
"""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from sigmote import batch
from sigmote.archive.period import Period
from sigmote.audit.bodies import BodyReader
from sigmote.blocks import NO_TIME, Block, Column
from sigmote.errors import InputError
from sigmote.keystore import Key
from sigmote.ledgers.base import Committed, DeviceKey, Readable, Skipped, Stream
from sigmote.notes import Note
from sigmote.rows import Row

State = Literal[
    "verified",
    "unproven",
    "gap",
    "missing",
    "duplicate",
    "sealed",
    "marker",
    "repeat",
    "undone",
    "outside",
]


@dataclass(eq=False)
class Sending:
    """The rows that were sent from a file at one time, or from a live input."""

    note: Note
    """A live input's takes in the lines and marks that follow it."""
    stream: bytes
    sequence: int


@dataclass(frozen=True)
class Span:
    """Consecutive sequence numbers that share one fate: a batch, a part or the lack of one."""

    stream: Stream
    first: int
    count: int
    state: State
    reason: str = ""
    block: Block | None = None
    """Its rows, if they could be read, and the note before them."""
    source: Committed | None = None
    key: DeviceKey | None = None
    linked: bool = True
    """False where the chain of hashes is cut: nothing before it is tied to the head."""
    sealed_to: str | None = None
    """The id of the key that opens it. The state is "sealed" if that was not given."""
    sequel: batch.Sequel | None = None
    """What a span in the state "marker" says, unless it carries a note."""
    starts_batch: bool = True
    """False for the later parts of a batch that is large, or has notes or repeats."""
    sending: Sending | None = None
    """The latest in its stream."""
    covered: bool = False
    """Whether its rows are of that sending."""
    with_text: bool = False
    """False where the sender may have left text and units out."""
    corrected: bool = False
    """Whether a later correction replaces its rows. Only a reading of the rows finds that out."""

    @property
    def proof(self) -> str:
        return "corrected" if self.corrected else self.state

    @property
    def rows(self) -> list[Row]:
        return list(self.block or ())

    @property
    def size(self) -> int:
        """How many rows `block` has."""
        return len(self.block or ())

    @property
    def columns(self) -> Sequence[Column]:
        return self.block.columns if self.block else ()

    @property
    def cause(self) -> str:
        """What a finding says of it."""
        return f"given up by the device: {self.reason}" if self.state == "gap" else self.reason

    @property
    def counts(self) -> bool:
        """A marker is no row, and a repeat has been counted in another stream. What is
        outside was not asked for."""
        return self.state not in ("marker", "repeat", "outside")

    @property
    def ledger_time_ns(self) -> int | None:
        return self.source.at.time_ns if self.source else None


def spans(
    ledger: Readable, stream: Stream, keys: Sequence[DeviceKey], readers: Sequence[Key] = ()
) -> Iterator[Span]:
    """The whole stream up to its head. `keys` are those of its device; `readers` open batches."""
    walk = _Walk(stream, keys, readers)
    for committed in ledger.history(stream):
        if isinstance(committed, Skipped):
            yield from walk.pass_over(committed.head)
        else:
            yield from walk.take(committed)
        if walk.next >= stream.head.next:
            return
    yield from walk.skip_to(stream.head.next)


def within(found: Iterable[Span], period: Period) -> Iterator[Span]:
    """Without the rows outside `period`. One without a time counts at the time of its commit."""
    for span in found:
        if not (period and span.block and span.size):
            yield span
            continue
        times, committed = np.asarray(span.block.times), span.ledger_time_ns
        if committed is not None and not period.untimed:
            times = np.where(times == NO_TIME, committed, times)
        edges = np.flatnonzero(np.diff(period.mask(times), prepend=False, append=False))
        for at, (start, stop) in enumerate(edges.reshape(-1, 2).tolist()):
            yield part_of(span, start, stop, opens=not at)


def part_of(span: Span, start: int, stop: int, opens: bool) -> Span:
    """Some rows of a span that has rows. `opens` says that none of its earlier ones are kept."""
    block, opens = span.block and span.block.slice(start, stop), opens and span.starts_batch
    first = span.first + start
    return replace(span, first=first, count=stop - start, block=block, starts_batch=opens)


class _Walk:
    def __init__(self, stream: Stream, keys: Sequence[DeviceKey], readers: Sequence[Key]) -> None:
        self.next = 0
        self._hash: bytes | None = batch.Head().hash
        self._stream = stream
        self._keys = {key.public_key: key for key in keys}
        self._bodies = BodyReader(readers)

    def skip_to(self, sequence: int) -> Iterator[Span]:
        if sequence > self.next:
            reason = "the ledger's head covers them, but the node did not return them"
            count = sequence - self.next
            yield Span(self._stream, self.next, count, "missing", reason, linked=False)
            self.next, self._hash = sequence, None

    def pass_over(self, head: batch.Head) -> Iterator[Span]:
        if head.next >= self._stream.head.next and head != self._stream.head:
            yield from self.skip_to(self._stream.head.next)
        elif head.next > self.next:
            yield Span(self._stream, self.next, head.next - self.next, "outside")
            self.next, self._hash = head.next, head.hash

    def take(self, committed: Committed) -> Iterator[Span]:
        try:
            header = batch.read_header(committed.batch)
        except InputError:
            return  # No ledger accepts this. The rows that belong here will count as missing.
        if header.first < self.next:
            reason = "the node returned these rows twice"
            yield Span(
                self._stream, header.first, header.count, "duplicate", reason, None, committed
            )
            return
        yield from self.skip_to(min(header.first, self._stream.head.next))
        if self.next < self._stream.head.next:
            yield from self._spans(header, committed)

    def _spans(self, header: batch.Header, committed: Committed) -> Iterator[Span]:
        key = self._keys.get(committed.signer or b"")
        broken_link = self._advance(header, committed.batch)
        body = self._bodies.read(header, committed.batch, committed.held)
        doubt = _doubt_signer(committed, key) or broken_link or body.fault
        state: State = "unproven" if doubt else "gap" if body.gap else "verified"
        reason = doubt or body.gap or ""
        if state == "verified" and body.sequel:
            state = "marker"
        elif state == "verified" and body.withheld:
            state, reason = "missing", body.withheld
        elif state == "verified" and body.blocks is None:
            state, reason = "sealed", f"encrypted to key {body.sealed_to}, and so not compared"
        place = self._stream, header.first, header.count
        sequel = body.sequel if state == "marker" else None
        whole = Span(
            *place, state, reason, None, committed, key, not broken_link, body.sealed_to, sequel
        )
        if body.blocks is None:
            yield whole
        for at, block in enumerate(body.blocks or ()):
            # A note that has no row to ride on takes a sequence number of its own.
            part = replace(whole, first=block.first or 0, count=len(block) or 1, block=block)
            if state == "verified" and not len(block):
                part = replace(part, state="marker")
            yield replace(part, starts_batch=False, linked=True) if at else part

    def _advance(self, header: batch.Header, data: bytes) -> str | None:
        """Move past a batch. Says so if it breaks the chain of hashes."""
        expected, head = self._hash, self._stream.head
        self.next = header.first + header.count
        self._hash = hashlib.sha256(data).digest()[: len(head.hash)]
        if header.stream != self._stream.id:
            return "the batch belongs to another stream"
        if expected not in (None, header.previous.hash):
            return "the batch does not continue the running hash"
        if self.next >= head.next and batch.Head(self.next, self._hash) != head:
            return "the running hash does not end in the ledger's head"
        return None


def _doubt_signer(committed: Committed, key: DeviceKey | None) -> str | None:
    if committed.signer is None:
        return "no signature in the transaction covers the batch"
    if key is None:
        return "the batch is signed by a key that is not this device's"
    if not key.in_force(committed.at):
        return "the batch is signed by a key that was not in force then"
    return None
