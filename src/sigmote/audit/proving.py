"""Finds the device that sent a file, and compares the file with that device's rows."""

from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, replace
from itertools import islice, tee

import numpy as np

from sigmote.audit import align, sendings
from sigmote.audit.compare import Comparison
from sigmote.audit.device import DeviceAudit, Subject, Watcher
from sigmote.audit.pairing import Extent
from sigmote.audit.scratch import Scratch
from sigmote.audit.sides import BARE, File, History
from sigmote.blocks import NO_TIME, Block, Spool, from_rows
from sigmote.errors import InputError
from sigmote.readings import Readings
from sigmote.rows import Row

Rows = Readings | Iterable[tuple[int, Row]]

_LAST_LINE = 2**63 - 1


@dataclass
class Proof:
    sender: DeviceAudit | None
    comparison: Comparison

    @property
    def verified(self) -> int:
        return self.comparison.tally.counts["verified"]


@dataclass
class Prover:
    """What it returns works until `stack` is closed."""

    stack: ExitStack
    candidates: Sequence[Subject]
    fetch: Callable[[Subject, Watcher], DeviceAudit]
    extent: Extent
    _has_old_rows: bool = False

    def prove(self, rows: Rows) -> Proof:
        file = self._file(rows)
        proof = self._prove(file)
        if proof.verified < len(file) and self._has_old_rows and isinstance(rows, Readings):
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
        released = self.stack.enter_context(rows.as_released())

        def blocks() -> Iterator[Block]:
            for block in released.blocks():
                yield block.slice(0, int(np.searchsorted(block.lines, line)))
            for block in rows.blocks():
                yield block.slice(int(np.searchsorted(block.lines, line)))

        old, note = released.note, rows.note
        if old.skipped > note.skipped and line == _LAST_LINE:
            note = replace(note, skipped=old.skipped, skipped_lines=old.skipped_lines)
        mixed = File(Scratch(), lambda: filter(len, blocks()), note, line)
        if len(mixed) == len(file) and _reads_alike(file, mixed):
            return proof
        second = self._prove(mixed)
        if second.verified <= proof.verified:
            return proof
        lost = {*file.text_channels, *(file.channels.keys() - mixed.channels.keys())}
        why = "read as the version that sent it did, without text or units"
        second.comparison.frame.unchecked |= {name: why for name in file.channels if name in lost}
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


def _numbered(rows: Iterable[tuple[int, Row]]) -> Iterator[Block]:
    pairs, others = tee(rows)
    blocks, lines = from_rows(row for _, row in pairs), (line for line, _ in others)
    for block in blocks:
        yield replace(block, lines=array("q", islice(lines, len(block))))


def _reads_alike(one: File, other: File) -> bool:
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
