"""The audit of one device's history."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from sigmote.audit import family, sendings
from sigmote.audit.history import Span, spans
from sigmote.audit.loops import Array
from sigmote.audit.results import Finding, Tally
from sigmote.audit.trace import Trace
from sigmote.blocks import NO_TIME
from sigmote.devices import Device
from sigmote.keystore import Key
from sigmote.ledgers.base import Readable, Stream
from sigmote.rows import format_time

Watcher = Callable[[Span], None]

_MAX_RECIPIENTS = 16


@dataclass(frozen=True)
class Subject:
    """A device and its streams, with their heads as they stood when the audit began."""

    device: Device
    streams: list[Stream]
    readers: tuple[Key, ...] = ()
    """Keys that open sealed batches."""

    @property
    def size(self) -> int:
        return sum(stream.head.next for stream in self.streams)

    def spans(self, ledger: Readable) -> Iterator[Span]:
        keys = self.device.keys
        found = family.spans(self.streams, lambda each: spans(ledger, each, keys, self.readers))
        return sendings.follow(found)


@dataclass(frozen=True)
class Wishes:
    late_ns: int = 3600 * 10**9
    """A row is late when it is committed this long after it was measured."""
    trace: bool = False
    """Keep what the report's plots need."""
    skip_bad_rows: bool = False
    """As for the file. It then holds too for rows that only the first release could not read."""


@dataclass
class DeviceAudit:
    subject: Subject
    trace: Trace | None
    tally: Tally = field(default_factory=Tally)
    batches: int = 0
    late: int = 0
    attachments: int = 0
    attachments_verified: int = 0
    sealed_to: set[str] = field(default_factory=set)
    """The ids of the keys that its batches are encrypted to, up to a few."""
    notes: sendings.Notes = field(default_factory=sendings.Notes)

    def to_json(self) -> dict[str, object]:
        streams = [
            {"stream": stream.id.hex(), "next": stream.head.next, "hash": stream.head.hash.hex()}
            for stream in self.subject.streams
        ]
        counts = {**self.tally.totals(), "batches": self.batches, "late": self.late}
        counts |= {
            "attachments": self.attachments,
            "attachments_verified": self.attachments_verified,
        }
        lists = {"streams": streams, "notes": self.notes_json()}
        return {**self.subject.device.to_json(), **counts, **lists}

    def notes_json(self) -> list[dict[str, object]]:
        device = {"device": self.subject.device.name}
        return [device | sendings.to_json(each) for each in self.notes.latest.values()]


def subjects(ledger: Readable, devices: Sequence[Device]) -> list[Subject]:
    streams: dict[bytes, list[Stream]] = {device.id: [] for device in devices}
    for stream in ledger.streams(devices[0].id if len(devices) == 1 else None):
        streams.get(stream.device, []).append(stream)
    return [Subject(device, streams[device.id]) for device in devices]


def _late(span: Span, wishes: Wishes) -> Array:
    committed = span.ledger_time_ns
    times = np.asarray(span.block.times if span.block else (), np.int64)
    due = NO_TIME if committed is None else committed - wishes.late_ns
    late: Array = (times < due) & (times != NO_TIME)
    return late


def audit_device(
    ledger: Readable, subject: Subject, wishes: Wishes, *watchers: Watcher
) -> DeviceAudit:
    """Prove every stream. Each of `watchers` sees every span as it passes."""
    audit = DeviceAudit(subject, Trace(subject.size) if wishes.trace else None)
    for span in subject.spans(ledger):
        late = _late(span, wishes)
        audit.late += int(np.count_nonzero(late))
        if span.block and span.block.attachments:
            audit.attachments += int(np.count_nonzero(span.block.attachments.codes))
        audit.notes.add(span)
        audit.batches += span.source is not None and span.starts_batch
        if span.sealed_to and (span.block or len(audit.sealed_to) < _MAX_RECIPIENTS):
            audit.sealed_to.add(span.sealed_to)
        _count(audit.tally, span, subject.device)
        if audit.trace:
            audit.trace.add(span, late)
        for watcher in watchers:
            watcher(span)
    audit.notes.close()
    audit.tally.counts["skipped"] = audit.notes.skipped
    return audit


def _count(tally: Tally, span: Span, device: Device) -> None:
    if span.state == "repeat":
        tally.counts["repeats"] += span.count
    if not span.counts:
        return
    if span.state != "duplicate":
        tally.counts["rows"] += span.count
    if span.state in ("verified", "unproven", "sealed"):
        tally.counts["committed"] += span.count
    if span.state in ("verified", "sealed"):
        tally.counts[span.state] += span.count
    else:
        tally.add(finding(span, device))


def finding(span: Span, device: Device) -> Finding:
    """What is wrong with a span that is not verified."""
    return Finding(
        span.state,
        span.cause,
        span.count,
        device=device.name,
        stream=span.stream.id.hex(),
        sequence=span.first,
        time=next((format_time(row.time_ns) for row in span.block or ()), None),
    )
