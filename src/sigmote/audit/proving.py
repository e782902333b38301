"""Finds the device that sent a file, and compares the file with that device's rows."""

from array import array
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, replace
from itertools import chain, count, islice, tee

import numpy as np

from sigmote.audit import conflicts, device, ends, sendings, shift
from sigmote.audit.compare import Comparison
from sigmote.audit.device import DeviceAudit, Subject, Watcher, Wishes
from sigmote.audit.file_side import BARE, File
from sigmote.audit.ledger_side import History
from sigmote.audit.pairing import Extent
from sigmote.audit.scratch import Scratch
from sigmote.audit.timeline import Times
from sigmote.blocks import NO_TIME, Block, Spool, Table, from_rows
from sigmote.errors import InputError
from sigmote.ledgers.base import Readable
from sigmote.notes import MAX_SKIPPED_LINES, Note
from sigmote.readings import Readings
from sigmote.rows import Row

Rows = Readings | Table | Iterable[tuple[int, Row]]

_REFUSED = "a bad row to the version that sent the file"
_LAST_LINE = 2**63 - 1


@dataclass
class Proof:
    sender: DeviceAudit | None
    comparison: Comparison

    @property
    def score(self) -> tuple[int, int]:
        """How many rows are verified, and how many are not, below zero."""
        counts = self.comparison.tally.counts
        return counts["verified"], counts["verified"] - counts["rows"]


@dataclass
class Prover:
    source: Readable
    wishes: Wishes
    extent: Extent
    watcher: Watcher
    _has_old_rows: bool = False

    def prove(self, rows: Rows, candidates: Sequence[Subject]) -> Proof:
        with closing(Spool()) as kept:
            file = _file(rows, kept)
            proof = self.prove_file(file, candidates)
            if proof.score[1] and proof.comparison.has_own_digits:
                file = File(Scratch(), file.blocks, file.note, respelt=True)
                senders = [proof.sender.subject] if proof.sender else []
                proof = max(proof, self.prove_file(file, senders), key=lambda each: each.score)
            if proof.score[1] and self._has_old_rows and isinstance(rows, Readings):
                with suppress(InputError):  # The first release refused some files.
                    proof = proof if rows.live else self._as_released(rows, file, proof, candidates)
        return proof

    def _as_released(
        self, rows: Readings, file: File, proof: Proof, candidates: Sequence[Subject]
    ) -> Proof:
        """The first release missed some zones and times. The rows that it may have sent, which
        come before any with a note, are tried as it read them."""
        line = proof.comparison.first_noted or _LAST_LINE
        before = (b.slice(0, bisect_left(b.lines, line)) for b in rows.as_released().blocks())
        after = (b.slice(bisect_left(b.lines, line)) for b in rows.blocks())
        with closing(Spool()) as kept:
            for block in filter(len, chain(before, after)):
                kept.add(block)
            mixed = File(Scratch(), kept.__iter__, rows.note, line)
            skipped, lines = _passed_over(file, mixed)
            refused = skipped and not self.wishes.skip_bad_rows
            if not len(mixed) or refused or _reads_alike(file, mixed):
                return proof
            second = self.prove_file(mixed, candidates)
        if second.score <= proof.score:
            return proof
        lost = {*file.text_channels, *(file.channels.keys() - mixed.channels.keys())}
        why = "read as the version that sent it did, without text or units"
        unchecked = second.comparison.frame.unchecked
        unchecked |= {name: why for name in file.channels if name in lost}
        if mixed.period != file.period:
            unchecked["the times' zone and form"] = "read as the version that sent them did"
        unchecked |= sendings.bad_rows(Note(skipped=skipped, skipped_lines=lines), _REFUSED)
        return second

    def prove_file(self, file: File, candidates: Sequence[Subject]) -> Proof:
        """Only the file's period is read, unless what is wrong with the file lies beyond it."""
        asked = Times.of(self.wishes.period)
        times = asked if file.untimed else ends.expected(file.period, asked, self.extent)
        proof, partial = self._best(file, candidates, asked if times == ends.NEVER else times)
        owed, (verified, failed) = proof.comparison.owed, proof.score
        shifted = proof.comparison.shifted
        if partial and (shifted or -failed > verified) and shifted < -failed:
            return self._best(file, candidates, Times())[0]
        if partial and proof.sender and owed.faults and not shifted:
            return self._best(file, [proof.sender.subject], owed.times)[0]
        return proof

    def _best(self, file: File, candidates: Sequence[Subject], times: Times) -> tuple[Proof, bool]:
        """Against the first device that passes, or else the likeliest. Also whether any of the
        devices has rows at other times."""
        wishes, partial = replace(self.wishes, period=times.period()), False
        best, sender, top, proof = History(file), None, list[int](), None
        best.finish()
        both = [*times, *(file.period or ())]  # The file's own note is found by its whole period.
        read = Times(min(both), max(both)).period()
        with ExitStack() as stack:
            stack.callback(lambda: best.close())
            for subject in candidates:
                with ExitStack() as loser:
                    history = loser.enter_context(closing(History(file)))
                    view = device.during(self.source, read, subject.readers)
                    audit = device.walk(view, subject, wishes, history, self.watcher)
                    partial |= bool(history.outside) or audit.passed_over > 0
                    self._has_old_rows |= any(view.old for view in history.views)
                    score = _likelihood(history, audit) if len(candidates) > 1 else [1]
                    tried = self._compare(history, audit) if score[0] else None
                    if tried and tried.comparison.is_clean and tried.score[0]:
                        return tried, False
                    if score > top:
                        loser.pop_all()
                        best.close()
                        best, sender, top, proof = history, audit, score, tried
            return proof or self._compare(best, sender), partial

    def _compare(self, history: History, audit: DeviceAudit | None) -> Proof:
        asked, file = Times.of(self.wishes.period), history.file
        name = audit.subject.device.name if audit else ""
        owed = ends.owed(history, asked, self.extent)
        rulings = conflicts.judge(history, name, owed.times)
        shown = audit.wishes.period if audit else self.wishes.period
        comparison = Comparison(history, name, self.extent, asked, owed, rulings, shown)
        if audit:
            rulings.count_in(audit.tally)
            comparison.tally.counts["repeats"] = audit.tally.counts["repeats"]
            untimed = comparison.is_the_files if file.untimed else None
            device.survey(audit, history, self.wishes, owed.times, untimed)
            if audit.trace:
                for numbers, times in comparison.flaws():
                    audit.trace.mark_altered(numbers, times)
        return Proof(audit, comparison)


def _file(rows: Rows, kept: Spool) -> File:
    if isinstance(rows, Readings) and not rows.live:
        return File(Scratch(), rows.blocks, rows.note)
    note = rows.note if isinstance(rows, Readings) else None
    for block in rows.blocks() if isinstance(rows, Readings) else _numbered(rows):
        note = sendings.with_news(note, block.note) if note and block.note else note
        if len(block):
            kept.add(block)
    return File(Scratch(), kept.__iter__, note)


def _numbered(rows: Table | Iterable[tuple[int, Row]]) -> Iterator[Block]:
    """Blocks with their lines. A table's rows are numbered from 1."""
    lines: Iterator[int]
    if isinstance(rows, Table):
        blocks, lines = from_rows(rows), count(1)
    else:
        pairs, others = tee(rows)
        blocks, lines = from_rows(row for _, row in pairs), (line for line, _ in others)
    for block in blocks:
        yield replace(block, lines=array("q", islice(lines, len(block))))


def _passed_over(file: File, other: File) -> tuple[int, tuple[int, ...]]:
    """How many rows of `file` the other reading lacks, and the lines of the first."""
    total, first = 0, list[int]()
    for rows in file.scratch.windows(range(len(file))):
        lines = file.lines[rows]
        lacking = lines[other.lines.searchsorted(lines) == other.lines.searchsorted(lines, "right")]
        total += len(lacking)
        first += lacking[: MAX_SKIPPED_LINES - len(first)].tolist()
    return total, tuple(first)


def _reads_alike(one: File, other: File) -> bool:
    if len(one) != len(other):
        return False
    view = BARE._replace(noted=False)
    ours, theirs = one.keys(view), other.keys(view)
    windows = zip(*(file.scratch.windows(range(len(one))) for file in (one, other)), strict=True)
    return all(np.array_equal(ours[rows], theirs[rows]) for rows, _ in windows)


def _likelihood(history: History, audit: DeviceAudit) -> list[int]:
    """That a device sent the file, by a sample: first whether it has every row, then how many,
    then whether it has all at other times, then by times alone, and then by sealed rows."""
    file, unread = history.file, audit.tally.counts["sealed"]
    rows = shift.sample(file)
    rows = rows[audit.wishes.period.mask(file.times[rows]) | (file.times[rows] == NO_TIME)]
    same, alike = (shift.present(history, rows, by)[0] for by in (np.zeros(1, int), None))
    own = (Times(time, time) for time in file.times[rows].tolist() if time != NO_TIME)
    timely = sum(bool(history.is_kin(history.timeline.between(each)).any()) for each in own)
    kin = sum(history.shares_a_channel(trait.names) for trait in history.traits) > 0
    whole = len(rows) > 0 and bool(same.all())
    due = kin and audit.tally.counts["rows"] > 0
    return [whole, same.sum(), alike.all(), timely, unread > 0, due, -abs(unread - len(file))]
