"""The audit of one device's history."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from time import time_ns

import numpy as np

from sigmote.archive import Period
from sigmote.audit import conflicts, excursions, family, sendings, silences
from sigmote.audit.asked import Limit
from sigmote.audit.history import Span, spans, within
from sigmote.audit.ledger_side import History
from sigmote.audit.loops import Array
from sigmote.audit.results import Finding, Tally
from sigmote.audit.silences import Pace, Silence
from sigmote.audit.timeline import Timeline, Times
from sigmote.audit.trace import Trace
from sigmote.blocks import NO_TIME
from sigmote.devices import Device
from sigmote.keystore import Key
from sigmote.ledgers.base import MAX_CLOCK_SKEW_S, Readable, Stream
from sigmote.notes import Note
from sigmote.rows import format_time

Watcher = Callable[[Span], None]

_MAX_RECIPIENTS = 16
_SKEW_NS = MAX_CLOCK_SKEW_S * 10**9


@dataclass(frozen=True)
class Subject:
    """A device and its streams, with their heads as they stood when the audit began."""

    device: Device
    streams: list[Stream]
    readers: tuple[Key, ...] = ()
    """Keys that open sealed batches."""
    is_excerpt: bool = False
    """Whether the device has streams that are not here, or that go on after these heads."""
    stated: Mapping[tuple[bytes, int], Note] = field(default_factory=dict, hash=False)
    """By stream and sequence number: what stands in for the notes that an excerpt leaves out."""

    @property
    def size(self) -> int:
        return sum(stream.head.next for stream in self.streams)

    def spans(self, ledger: Readable) -> Iterator[Span]:
        keys = self.device.keys
        found = family.spans(self.streams, lambda each: spans(ledger, each, keys, self.readers))
        found = sendings.restore(found, self.stated) if self.stated else found
        return sendings.follow(s for s in found if not (self.is_excerpt and s.state == "undone"))


@dataclass(frozen=True)
class Wishes:
    late_ns: int = 3600 * 10**9
    """A row is late when it is committed this long after it was measured."""
    trace: bool = False
    """Keep what the report's plots need."""
    skip_bad_rows: bool = False
    """As for the file. It then holds too for rows that only the first release could not read."""
    period: Period = field(default_factory=Period)
    accept_corrections: bool = False
    expect_every_ns: int | None = None
    limits: tuple[Limit, ...] = ()
    by_time: bool = True
    """False proves the rows and no more: it looks for no conflict, silence or excursion."""


@dataclass
class DeviceAudit:
    subject: Subject
    trace: Trace | None
    wishes: Wishes = field(default_factory=Wishes)
    """Its `period` is the one whose rows the counts and the trace have."""
    tally: Tally = field(default_factory=Tally)
    batches: int = 0
    late: int = 0
    latest_by_ns: int = 0
    """The longest that a late row took to be committed."""
    future: int = 0
    """Rows that were committed well before their own time."""
    revoked: int = 0
    """Rows signed by a key that has since been revoked."""
    passed_over: int = 0
    """Rows that were read, and lie outside the period."""
    pace: Pace = field(default_factory=Pace)
    watches: list[excursions.Watch] = field(default_factory=list)
    channels: list[str] = field(default_factory=list)
    neighbours: tuple[int | None, int | None] = (None, None)
    """The times of the nearest rows before and after the period."""
    attachments: int = 0
    attachments_verified: int = 0
    sealed_to: set[str] = field(default_factory=set)
    """The ids of the keys that its batches are encrypted to, up to a few."""
    notes: sendings.Notes = field(default_factory=sendings.Notes)

    def silences(self, period: Period) -> list[Silence]:
        """Nothing is expected of a device once it is revoked. Sealed rows may fill any silence."""
        device, since, until = self.subject.device, period.since_ns, period.until_ns
        if self.tally.counts["sealed"] or not self.wishes.by_time:
            return []
        if device.state == "revoked":
            retired = device.keys[-1].retired
            until = min(until, retired.time_ns) if until and retired and retired.time_ns else None
        if self.pace.first_ns is not None:
            return self.pace.within(device.name, Period(since, until))
        whole = Silence(device.name, since or self.neighbours[0], until, not self.subject.size)
        if whole.length_ns is None:
            is_over = device.state == "revoked"
        else:
            is_over = whole.length_ns < (self.pace.least_silence_ns or 1)
        has_rows = self.tally.counts["committed"] and not self.wishes.expect_every_ns
        return (
            []
            if has_rows or (is_over and (device.state == "revoked" or not whole.never))
            else [whole]
        )

    def to_json(self) -> dict[str, object]:
        streams = [
            {"stream": stream.id.hex(), "next": stream.head.next, "hash": stream.head.hash.hex()}
            for stream in self.subject.streams
        ]
        counts = {**self.tally.totals(), "batches": self.batches, "late": self.late}
        counts |= {
            "future": self.future,
            "revoked": self.revoked,
            "attachments": self.attachments,
            "attachments_verified": self.attachments_verified,
        }
        lists = {"streams": streams, "notes": self.notes_json()}
        ends = {"first": format_time(self.pace.first_ns), "last": format_time(self.pace.last_ns)}
        return {**self.subject.device.to_json(), **counts, **ends, **lists}

    def notes_json(self) -> list[dict[str, object]]:
        device = {"device": self.subject.device.name}
        return [device | sendings.to_json(each) for each in self.notes.latest.values()]


def subjects(ledger: Readable, devices: Sequence[Device]) -> list[Subject]:
    streams: dict[bytes, list[Stream]] = {device.id: [] for device in devices}
    for stream in ledger.streams(devices[0].id if len(devices) == 1 else None):
        streams.get(stream.device, []).append(stream)
    return [Subject(device, streams[device.id]) for device in devices]


def during(source: Readable, period: Period, readers: Sequence[Key]) -> Readable:
    """An archive has a quicker way to a period's rows than all of them."""
    view = getattr(source, "during", None)
    return view(period, readers) if view and period else source


def audit_device(
    ledger: Readable, subject: Subject, wishes: Wishes, *watchers: Watcher
) -> DeviceAudit:
    """Prove every stream. Each of `watchers` sees the period's spans as they pass."""
    if not wishes.by_time:
        return walk(ledger, subject, wishes, None, *watchers)
    with closing(History()) as history:
        audit = walk(ledger, subject, wishes, history, *watchers)
        times = Times.of(wishes.period)
        conflicts.judge(history, subject.device.name, times).count_in(audit.tally)
        survey(audit, history, wishes, times, lambda at: wishes.period.mask(history.when(at)))
    return audit


def walk(
    source: Readable, subject: Subject, wishes: Wishes, history: History | None, *watchers: Watcher
) -> DeviceAudit:
    """Counts the rows of the period. `history` also gets those around it."""
    audit = DeviceAudit(subject, Trace(subject.size) if wishes.trace else None, wishes)
    lost: list[tuple[int, Span]] = []
    for whole in subject.spans(source):
        if history is not None:
            history.add(whole)
        audit.notes.add(whole)
        if history is not None and wishes.period and whole.state in ("gap", "undone"):
            lost.append((len(history), whole))
        elif whole.state == "unproven":  # Its times are in doubt too.
            _count(audit.tally, whole, subject.device)
        audit.passed_over += whole.size
        for span in within([whole], wishes.period):
            audit.passed_over -= span.size
            if span.state != "unproven" and not (lost and lost[-1][1] is whole):
                _count(audit.tally, span, subject.device)
            _take(audit, span)
            for watcher in watchers:
                watcher(span)
    audit.notes.close()
    audit.tally.counts["skipped"] = audit.notes.skipped
    if history is not None:
        history.finish()
        for position, span in lost:
            if _may_lie_in(Times.of(wishes.period), *history.around(position)):
                _count(audit.tally, span, subject.device)
    return audit


def _may_lie_in(times: Times, before: int | None, after: int | None) -> bool:
    """Of rows that were lost between two that have these times."""
    low, high = sorted((before or Times().low, after or Times().high))
    return low <= times.high and times.low <= high


def _take(audit: DeviceAudit, span: Span) -> None:
    committed, times = span.ledger_time_ns, np.asarray(span.block.times if span.block else (), int)
    due = NO_TIME if committed is None else committed - audit.wishes.late_ns
    late = (times < due) & (times != NO_TIME)
    if committed and late.any():
        audit.late += int(np.count_nonzero(late))
        audit.latest_by_ns = max(audit.latest_by_ns, committed - int(times[late].min()))
    audit.future += int(np.count_nonzero(times > (committed or time_ns()) + _SKEW_NS))
    audit.revoked += span.count if span.counts and span.key and span.key.state == "revoked" else 0
    if span.block and span.block.attachments:
        audit.attachments += int(np.count_nonzero(span.block.attachments.codes))
    audit.batches += span.source is not None and span.starts_batch
    if span.sealed_to and (span.block or len(audit.sealed_to) < _MAX_RECIPIENTS):
        audit.sealed_to.add(span.sealed_to)
    if audit.trace:
        audit.trace.add(span, late)


def survey(
    audit: DeviceAudit,
    history: History,
    wishes: Wishes,
    times: Times,
    is_meant: Callable[[Array], Array] | None,
) -> None:
    """Finds the silences and excursions of these times. `is_meant` picks the untimed rows."""
    name, expected = audit.subject.device.name, wishes.expect_every_ns

    def untimed() -> Iterator[Array]:
        for positions in history.windows() if is_meant and history.untimed else ():
            positions = positions[history.times[positions] == NO_TIME]
            yield positions[is_meant(positions)] if is_meant else positions

    def reports() -> Iterator[Array]:
        for positions in history.timeline.rows(times):
            is_reading = history.is_kin(positions) & ~history.is_attachment(positions)
            yield history.scratch.take(history.times, positions[is_reading])

    if expected and not history.timeline.ends:
        tape = history.scratch.tape("i8")
        for positions in untimed():
            tape.add(history.when(positions))
        commits = Timeline(history.scratch, when := tape.done())
        audit.pace = silences.find(
            name, lambda: (when[at] for at in commits.rows(Times())), expected
        )
    else:
        audit.pace = silences.find(name, reports, expected)
    audit.neighbours, audit.channels = _neighbours(history, times), [*history.channels]
    for limit in wishes.limits:
        for channel in limit.channels(audit.channels):
            watch, rows = (
                excursions.Watch(limit, channel),
                (untimed(), history.timeline.rows(times)),
            )
            audit.watches.append(excursions.find(history, name, watch, rows))


def _neighbours(history: History, times: Times) -> tuple[int | None, int | None]:
    before, after, ends = list[int](), list[int](), history.timeline.ends
    for at in (
        history.windows() if ends and (ends.low < times.low or times.high < ends.high) else ()
    ):
        own = history.times[at[history.is_kin(at) & ~history.is_attachment(at)]]
        earlier, later = own[(own != NO_TIME) & (own < times.low)], own[own > times.high]
        before += [int(earlier.max())] if len(earlier) else []
        after += [int(later.min())] if len(later) else []
    return max(before, default=None), min(after, default=None)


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
