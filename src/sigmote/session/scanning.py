"""What `Session.scan` does: rows pass by once, in constant memory."""

import time
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field

from sigmote import audit, batch
from sigmote.archive import Archive, Period
from sigmote.audit import Audit, Subject, export, history, revisions
from sigmote.audit.device import Watcher
from sigmote.audit.history import Span
from sigmote.audit.timeline import Times
from sigmote.errors import InputError
from sigmote.keystore import Key
from sigmote.ledgers.base import Readable
from sigmote.ledgers.reader import Passing
from sigmote.session import archives, auditing, privacy
from sigmote.session.auditing import Verdict
from sigmote.session.call import Call
from sigmote.transport.web import Unreachable

POLL_S = 1.0
_UNDOABLE_BATCHES = 4096


@dataclass(frozen=True)
class _Part(Subject):
    """Only the rows in a period, and of each stream only those from a sequence number on."""

    wanted: Period = field(default_factory=Period)
    firsts: Mapping[bytes, int] = field(default_factory=dict)
    revised: revisions.Revised = field(default_factory=dict)

    def spans(self, ledger: Readable) -> Iterator[Span]:
        new = (s for s in super().spans(ledger) if s.first >= self.firsts.get(s.stream.id, 0))
        return history.within(revisions.apply(new, self.revised), self.wanted)


@dataclass
class _Scan:
    held: Archive
    period: Period
    keys: Sequence[Key]
    watchers: Sequence[Watcher]

    def run(
        self, subjects: Sequence[Subject], firsts: Mapping[bytes, Mapping[bytes, int]]
    ) -> Verdict:
        """`firsts` has, by device and stream, how much was read before."""
        audits = []
        for subject in subjects:
            source, read = self.held.during(self.period, self.keys), firsts.get(subject.device.id)
            if read:
                new = {s.id: range(read.get(s.id, 0), s.head.next) for s in subject.streams}
                source = self.held.between(new, self.keys)
            revised = {} if read else self._revised(subject)
            part = _Part(**vars(subject), wanted=self.period, firsts=read or {}, revised=revised)
            wishes = audit.Wishes(by_time=False)
            audits.append(audit.audit_device(source, part, wishes, *self.watchers))
        result = Audit.of_ledger(audits)
        result.basis = self.held.basis
        return auditing.verdict_of(result, self.keys)

    def _revised(self, subject: Subject) -> revisions.Revised:
        low, high = self.held.amended(subject.device.id, self.keys)
        times = Times(max(low, self.period.first_ns), min(high, self.period.last_ns))
        if times.low > times.high:
            return {}
        return revisions.find(subject.spans(self.held.during(times.period(), self.keys)), times)


def _check(call: Call) -> None:
    flags = call.flags
    auditing.check_apart(flags["csv"], flags["parquet"], flags["archive"])
    for name in ("csv", "parquet", "offline") if flags["follow"] else ():
        if flags[name]:
            raise InputError(f"`follow=` never ends, and cannot go with `{name}=`", "leave one out")


def scan(call: Call, *watchers: Watcher) -> Verdict:
    _check(call)
    flags, period = call.flags, archives.period(call)
    keys = privacy.readers(flags["decrypt_with"], call.unlock)
    with ExitStack() as stack:
        # Outermost, so that the files are replaced only once the block is seen to stand.
        out, tables = stack.enter_context(auditing.writing(flags["csv"], bool(keys))), []
        if flags["parquet"]:
            from sigmote.session import parquet

            tables.append(stack.enter_context(parquet.table(flags["parquet"], bool(keys))).add)
        held, subjects = stack.enter_context(archives.opened(call, keys))
        if out:
            tables.append(stack.enter_context(export.table(out, period=period)).add)
        if tables:
            watchers += (stack.enter_context(auditing.progress(call, subjects, *tables)),)
        if flags["follow"]:
            _follow(call, _Scan(held, period, keys, watchers), subjects)
        return _Scan(held, period, keys, watchers).run(subjects, {})


def _follow(call: Call, scan: _Scan, subjects: Sequence[Subject]) -> None:
    """Until it is interrupted, or meets a fault that will not pass."""
    held, note = scan.held, call.listener.note
    chosen = [each.device.id for each in subjects] if archives.names(call) else None
    # Where each stream has stood. If its newest batches are undone, it goes on from an earlier one.
    heads: dict[tuple[bytes, bytes], deque[batch.Head]] = {}

    def stood(place: tuple[bytes, bytes], head: batch.Head) -> None:
        known = heads.setdefault(place, deque(maxlen=_UNDOABLE_BATCHES))
        known.extend([head] if not known or known[-1].next < head.next else [])

    def watch(span: Span) -> None:
        if span.source:
            stood(span.stream.place, batch.read_header(span.source.batch).previous)

    scan.watchers = [*scan.watchers, watch]
    while True:
        firsts: dict[bytes, dict[bytes, int]] = {}
        for (device, name), known in heads.items():
            firsts.setdefault(device, {})[name] = known[-1].next if known else 0
        changed = [
            subject
            for subject in subjects
            if any(s.head.next > firsts.get(s.device, {}).get(s.id, 0) for s in subject.streams)
        ]
        tally = scan.run(changed, firsts).tally
        for finding in tally.findings:
            note(str(finding.worded(call.listener.wording)))
        if unread := tally.counts["sealed"]:
            note(f"{unread:,} rows are sealed and not shown; `decrypt_with=` opens them.")
        for stream in (stream for subject in changed for stream in subject.streams):
            stood(stream.place, stream.head)
        _await_block(call, held)
        subjects = archives.subjects(held, chosen, scan.keys)
        streams = {stream.place: stream for subject in subjects for stream in subject.streams}
        for place, known in heads.items():
            shown = known[-1].next if known else 0
            while known and not (place in streams and held.has(streams[place], known[-1])):
                known.pop()
            if (left := known[-1].next if known else 0) < shown:
                note(
                    f"The chain undid sequence numbers {left} to {shown - 1} of stream "
                    f"{place[1].hex()[:8]}. Their rows are shown again if they are sent again."
                )


def _await_block(call: Call, held: Archive) -> None:
    before, said = held.basis.block, ""
    while held.basis.block == before:
        time.sleep(POLL_S)
        try:
            if held.is_stale():
                held.update()
        except (Unreachable, Passing) as error:
            if error.cause != said:
                call.listener.note(f"Still trying: {(said := error.cause)}.")
