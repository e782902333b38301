"""Records in an outbox's memory what the ledger has from elsewhere."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING

from sigmote.delivery.intake import note_fact, record
from sigmote.delivery.memory import Heading, Memory
from sigmote.delivery.prints import take_rows
from sigmote.delivery.sieve import AMENDS, CORRECTS, NEW, Sieve, Sifted, only
from sigmote.devices import Roster
from sigmote.notes import Note
from sigmote.outbox import Outbox

if TYPE_CHECKING:
    from sigmote.audit.history import Span
    from sigmote.keystore import Key
    from sigmote.ledgers import Ledger

Ranges = dict[bytes, list[range]]
"""Sequence numbers, by stream."""


def read_heads(ledger: Ledger, device: bytes) -> dict[bytes, int]:
    """How far each of its streams has come. The archive asks only for what is new."""
    from sigmote import archive
    from sigmote.ledgers.reader import Reader

    if isinstance(ledger, Reader) and ledger.reuse_s:  # One look serves a gateway's devices.
        return {each.id: each.head.next for each in ledger.streams(device)}
    with archive.opened(ledger, choose=lambda registry: ()) as copy:
        return {each.id: each.head.next for each in copy.streams(device)}


def write_off(memory: Memory, ranges: Ranges) -> None:
    for name, each in ((name, each) for name, some in ranges.items() for each in some):
        memory.add_fact(Heading(covers=(name.hex(), each.start, each.stop)))


def borrow(memory: Memory, path: Path, head_of: Callable[[bytes], int]) -> None:
    """Records what another of the device's outboxes remembers of its committed rows, for when the
    ledger's cannot be read. It takes nothing from one that has given up a row."""
    with Outbox(path, read_only=True) as other:
        stream, offset = other.current_stream, other.offset
        if other.lost or other.facts.set_aside or stream == memory.outbox.current_stream:
            return
        head = min(head_of(stream), other.confirmed.next - offset)
        theirs = Memory(other, memory.lock)
        for hole in () if theirs.other_locks else memory.unaccounted(stream, head):
            numbers = range(hole.start + offset, hole.stop + offset)
            for run in theirs.own_runs(stream, numbers):
                start, stop = max(numbers.start, run.start), min(numbers.stop, run.stop)
                rows = run.prints.slice(start - run.start, stop - run.start)
                memory.add_prints(rows, Heading(run.heading.text, run.heading.ignored))
                write_off(memory, {stream: [range(start - offset, stop - offset)]})


class Learner:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._sieve: Sieve | None = None
        self._sending: object = None
        self.sealed: set[bytes] = set()
        """The streams in which it met rows that it has no key for."""
        self.doubled: set[int] = set()
        """The outbox's pending rows that have reached the ledger through another."""

    def read(self, ledger: Ledger, device: bytes, wanted: Ranges, readers: Sequence[Key]) -> None:
        """Those rows, as far as they can be read."""
        # The audit loads NumPy, which most runs of `send` never need.
        from sigmote import archive, audit

        hulls = {name: range(some[0].start, some[-1].stop) for name, some in wanted.items() if some}
        with archive.opened(ledger, choose=lambda registry: [device]) as copy:
            (subject,) = audit.subjects(copy, [Roster(copy).find(device)])
            view = copy.between(hulls, readers)
            self._take(replace(subject, readers=tuple(readers)).spans(view), wanted)

    def _take(self, spans: Iterable[Span], wanted: Ranges) -> None:
        for span in spans:
            for each in wanted.get(span.stream.id, ()):
                part = range(max(each.start, span.first), min(each.stop, span.first + span.count))
                if part and span.state == "sealed":
                    self.sealed.add(span.stream.id)
                if part and span.state in ("verified", "marker", "repeat", "gap"):
                    self._learn(span, part)
                    write_off(self._memory, {span.stream.id: [part]})
        self._turn_to(None, Note())

    def _turn_to(self, sending: object, signed: Note) -> Sieve:
        if sending != self._sending or not self._sieve:
            confirmed = self._memory.outbox.confirmed.next
            for start, _, marks in self._sieve.own_rows() if self._sieve else ():
                numbers = range(start, start + len(marks))
                pending = max(0, confirmed - start)
                self.doubled.update(compress(numbers[pending:], marks[pending:]))
            self._sending = sending
            self._sieve = Sieve(self._memory, signed.text, signed.series, correcting=True)
        return self._sieve

    def _learn(self, span: Span, part: range) -> None:
        sending = span.sending if span.covered else None
        signed = sending.note if sending else Note()
        if span.block is not None and span.block.note and span.state != "gap":
            self._memory.add_fact(*note_fact(span.block.note))
        if span.state != "verified" or not span.block or not len(span.block):
            return
        block = span.block.slice(part.start - span.first, part.stop - span.first)
        sieve = self._turn_to(sending or span.stream.id, replace(signed, text=span.with_text))
        sifted = sieve.pair(block)
        if signed.how in ("beside", "again"):
            sifted = Sifted(bytearray(len(block)))
        elif signed.how == "amend":
            sieve.judge(block, sifted)
        heading = Heading(span.with_text, signed.ignored, bare=not (sending or span.with_text))
        ends = sending and signed.rows and sending.sequence + signed.rows == part.stop
        for fate in (NEW, AMENDS, CORRECTS):
            if fate in sifted.fates:
                replaces = (
                    sifted.replaced_by(fate) if fate != CORRECTS or signed.correction else None
                )
                unended = signed.unended if ends and sifted.fates[-1] == fate else None
                rows = take_rows(block, only(fate, sifted.fates))
                record(self._memory, rows, heading, replaces, unended)
