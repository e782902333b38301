"""Finds the device that sent a file, and compares the file with that device's rows."""

from array import array
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, replace
from itertools import chain, count, islice, tee

import numpy as np

from sigmote.audit import align, sendings
from sigmote.audit.compare import Comparison
from sigmote.audit.device import DeviceAudit, Subject, Watcher
from sigmote.audit.pairing import Extent
from sigmote.audit.scratch import Scratch
from sigmote.audit.sides import BARE, File, History
from sigmote.blocks import NO_TIME, Block, Spool, Table, from_rows
from sigmote.errors import InputError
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
    """What it returns works until `stack` is closed."""

    stack: ExitStack
    candidates: Sequence[Subject]
    fetch: Callable[[Subject, Watcher], DeviceAudit]
    extent: Extent
    skip_bad_rows: bool
    _has_old_rows: bool = False

    def prove(self, rows: Rows) -> Proof:
        file = self._file(rows)
        proof = self._prove(file)
        if proof.score[1] and self._has_old_rows and isinstance(rows, Readings):
            with suppress(InputError):  # The first release refused some files.
                proof = self._as_released(rows, file, proof) if not rows.live else proof
        return proof

    def _file(self, rows: Rows) -> File:
        if isinstance(rows, Readings) and not rows.live:
            return File(Scratch(), rows.blocks, rows.note)
        kept = self.stack.enter_context(closing(Spool()))
        note = rows.note if isinstance(rows, Readings) else None
        for block in rows.blocks() if isinstance(rows, Readings) else _numbered(rows):
            note = sendings.with_news(note, block.note) if note and block.note else note
            if len(block):
                kept.add(block)
        return File(Scratch(), kept.__iter__, note)

    def _as_released(self, rows: Readings, file: File, proof: Proof) -> Proof:
        """The first release missed some zones and times. The rows that it may have sent, which
        come before any with a note, are tried as it read them."""
        line = proof.comparison.first_noted or _LAST_LINE
        kept = self.stack.enter_context(closing(Spool()))
        before = (b.slice(0, bisect_left(b.lines, line)) for b in rows.as_released().blocks())
        after = (b.slice(bisect_left(b.lines, line)) for b in rows.blocks())
        for block in filter(len, chain(before, after)):
            kept.add(block)
        mixed = File(Scratch(), kept.__iter__, rows.note, line)
        skipped, lines = _passed_over(file, mixed)
        if not len(mixed) or (skipped and not self.skip_bad_rows) or _reads_alike(file, mixed):
            return proof
        second = self._prove(mixed)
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

    def _prove(self, file: File) -> Proof:
        """Against the first device that has a whole copy, or else the likeliest."""
        best, sender, top, copies = History(file), None, list[int](), list[int]()
        best.finish()
        self.stack.callback(lambda: best.close())
        for subject in self.candidates:
            with ExitStack() as loser:
                history = loser.enter_context(closing(History(file)))
                audit = self.fetch(subject, history.add)
                history.finish()
                self._has_old_rows |= any(view.old for view in history.views)
                copies = align.whole_copies(history)
                sure = bool(copies) or len(self.candidates) == 1
                if sure or (score := _likelihood(history, audit.tally.counts["sealed"])) > top:
                    loser.pop_all()
                    best.close()
                    best, sender = history, audit
                    if sure:
                        break
                    top = score
        name = sender.subject.device.name if sender else None
        return Proof(sender, Comparison(best, copies, name, self.extent))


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


def _likelihood(history: History, unread: int) -> list[int]:
    """That a device sent the file: by rows that they share, then by times, then by sealed rows."""
    file, rows_shared, times_shared = history.file, 0, 0
    for rows, positions in history.meetings():
        theirs = np.arange(positions.start, positions.stop)
        for view, some in history.by_view(theirs):
            rows_shared += int(file.has(rows, view, np.unique(history.keys[theirs[some]])).sum())
        times = np.unique(history.times[positions])
        times_shared += int(file.has(rows, None, times[times != NO_TIME]).sum())
    return [rows_shared, times_shared, unread > 0, -abs(unread - len(file))]
