"""Says what became of each row of a file, once it is paired with a device's rows on the ledger."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from sigmote.audit import cells, frame
from sigmote.audit.history import Span
from sigmote.audit.loops import Array
from sigmote.audit.pairing import Extent, Fate, Pairing
from sigmote.audit.results import Finding, Tally
from sigmote.audit.sides import BARE, History, View
from sigmote.blocks import NO_TIME, Words
from sigmote.notes import Note
from sigmote.rows import format_time

_REASONS = {
    Fate.MOVED: "the ledger has it in another place",
    Fate.INSERTED: "the ledger has the rows around, but not this",
    Fate.ABSENT: "not on the ledger",
    Fate.DUPLICATE: "the ledger has this more than once",
}
_PAIRED = range(Fate.SAME, Fate.UNPROVEN + 1)
_WORDS = ["" if fate < Fate.SAME else fate.name.lower() for fate in Fate]


class Comparison:
    def __init__(
        self, history: History, copies: list[int], device: str | None, extent: Extent
    ) -> None:
        self._history, self._file, self._device = history, history.file, device
        self._windows = history.file.scratch.windows
        self._pairing = Pairing(history, copies, extent)
        self.copies = copies
        """Where the ledger has the whole file."""
        self.tally = Tally()
        self.tally.counts["rows"] = len(self._file)
        self.others = 0
        """Rows of the device that have nothing to do with the file."""
        self.without_text = 0
        """Rows of the file that have text or units, and were sent without them."""
        self.period = self._file.period
        """The file's earliest and latest time."""
        self.first_noted: int | None = None
        """The line of the first row that was sent under a note."""
        self._touched = np.zeros(len(history.trait_of), bool)
        self._judge_file()
        self._judge_spare()
        if not (self.tally.counts["lost"] or self.tally.counts["altered"]):
            self._judge_links()
        if not self.tally.counts["sealed"]:
            self._judge_sealed(extent)
        self.frame = frame.judge(history, self._touched, copies, extent, self.without_text)
        for kind, reason, stream, sequence in self.frame.faults:
            self._report(kind, reason, stream=stream.hex(), sequence=sequence)
        self.tally.counts["skipped"] = self.frame.signed.skipped if self.frame.signed else 0

    @property
    def channels(self) -> list[str]:
        """The file's, but for those that were left out."""
        return [name for name in self._file.channels if name not in self.frame.ignored]

    @property
    def note(self) -> Note | None:
        """The file's own."""
        return self._file.note

    @property
    def has_text(self) -> bool:
        return any(name in self._file.text_channels for name in self.channels)

    def _judge_file(self) -> None:
        history, counts = self._history, self.tally.counts
        doubted = history.where(lambda trait: bool(trait.doubt))
        for window in self._windows(range(len(self._file))):
            fates, partners = self._pairing.fates[window].copy(), self._pairing.partners[window]
            paired = np.flatnonzero(fates <= Fate.CHANGED.value)
            positions = partners[paired]
            self._touched[history.spans[positions]] = True
            self._note_views(paired + window.start, positions)
            unproven = paired[doubted(positions)]
            fates[unproven[fates[unproven] == Fate.SAME]] = Fate.UNPROVEN
            wrong = np.flatnonzero(fates != Fate.SAME.value)
            counts["committed"] += len(paired)
            counts["verified"] += len(fates) - len(wrong)
            # Rows share a finding while their partners follow one another in one span.
            sources = partners[wrong]
            placed = fates[wrong] <= Fate.UNPROVEN
            spans = np.zeros_like(sources)
            spans[placed] = history.spans[sources[placed]]
            causes = sources - wrong * placed, spans, wrong * (fates[wrong] == Fate.CHANGED)
            self._report_runs(wrong + window.start, fates[wrong], causes, self._describe_row)

    def _note_views(self, rows: Array, positions: Array) -> None:
        file = self._file
        for view, some in self._history.by_view(positions) if len(rows) else ():
            ours = rows[some]
            if view.noted:
                line = int(file.lines[ours[0]])
                self.first_noted = min(self.first_noted or line, line)
            if not view.text and file.text_channels:
                full = View()
                worded = file.keys(full)[ours] - full.salt != file.keys(BARE)[ours] - BARE.salt
                self.without_text += int(worded.sum())

    def _report_runs(
        self,
        places: Array,
        fates: Array,
        causes: tuple[Array, ...],
        describe: Callable[[int, Fate, int], None],
    ) -> None:
        """A finding for each run of places with one fate and cause, while findings are kept."""
        keys = places - np.arange(len(places)), fates, *causes
        starts = np.flatnonzero(np.any([each[1:] != each[:-1] for each in keys], 0)) + 1
        for start, stop in pairwise(np.r_[0, starts, len(places)] if len(places) else ()):
            if self.tally.full:
                for fate, count in enumerate(np.bincount(fates[start:]).tolist()):
                    if count:
                        self.tally.omit(_WORDS[fate], count)
                return
            describe(int(places[start]), Fate(fates[start]), int(stop - start))

    def _describe_row(self, row: int, fate: Fate, count: int) -> None:
        history, partner = self._history, int(self._pairing.partners[row])
        place: dict[str, Any] = {"time": _time(self._file.times[row])}
        reason = _REASONS.get(fate, "")
        if fate in _PAIRED:
            place, trait = self._place(partner), history.trait(partner)
            reason = trait.doubt if fate == Fate.UNPROVEN else reason
            if fate == Fate.CHANGED:
                both = self._file.row(row), history.row(partner)
                place["differences"] = cells.differences(*both, trait.view)
        elif not reason:
            reason = history.holes[partner][1].cause
        line = int(self._file.lines[row])
        self._report(_WORDS[fate], reason, count=count, row=row + 1, line=line, **place)

    def _judge_spare(self) -> None:
        for window in self._windows(range(len(self._history))):
            fates = self._pairing.ledger_fates[window]
            self.others += int(np.count_nonzero(fates == Fate.FREE.value))
            wrong = np.flatnonzero(fates >= Fate.DUPLICATE.value)
            positions = wrong + window.start
            causes = (self._history.spans[positions],)
            self._report_runs(positions, fates[wrong], causes, self._describe_spare)

    def _describe_spare(self, position: int, fate: Fate, count: int) -> None:
        row = self._pairing.row_before(position)
        where = "before its first row" if row is None else f"after line {self._file.lines[row]}"
        reason = _REASONS.get(fate, f"on the ledger, but missing from the file {where}")
        self._report(_WORDS[fate], reason, count=count, **self._place(position))

    def _reaches(self) -> dict[bytes, range]:
        ranges = map(range, *(each.tolist() for each in self._pairing.reach()))
        return dict(zip(self._history.stream_starts, ranges, strict=True))

    def _judge_links(self) -> None:
        """The file's rows are tied to the head only if the chain holds after them too."""
        reaches = self._reaches()
        for position, span in self._history.unlinked:
            if (reach := reaches.get(span.stream.id)) and position >= reach.stop:
                reason = f"the chain from the file to the head is cut here: {span.reason}"
                self._report("unlinked", reason, **_start(span))

    def _judge_sealed(self, extent: Extent) -> None:
        """Sealed rows among the file's may be ones that it lacks."""
        reaches = self._reaches()
        for position, span in self._history.holes:
            among = position in reaches.get(span.stream.id, range(0))[1:]
            if span.state == "sealed" and (among or extent == "all"):
                self._report("uncompared", span.reason, count=span.count, **_start(span))

    def _place(self, position: int) -> dict[str, Any]:
        return {
            "stream": self._history.trait(position).stream.hex(),
            "sequence": self._history.sequence(position),
            "time": _time(self._history.times[position]),
        }

    def _report(self, kind: str, reason: str, **more: Any) -> None:
        self.tally.add(Finding(kind, reason, device=self._device, **more))

    def fates(self, rows: range) -> Words:
        """For these ledger rows: "same", a kind of finding, or "" if it is not the file's."""
        words = [word.encode() for word in _WORDS]
        codes = self._pairing.ledger_fates[rows.start : rows.stop].astype("i4")
        return Words(codes, np.cumsum([0, *map(len, words)], dtype="i4"), b"".join(words))

    def flaws(self) -> Iterator[Array]:
        """The ledger positions at which the file differs."""
        yield np.array(self._pairing.insertions, int)
        for window in self._windows(range(len(self._history))):
            fates = self._pairing.ledger_fates[window]
            flawed = np.isin(fates, (Fate.CHANGED, Fate.MOVED, Fate.REMOVED))
            yield np.flatnonzero(flawed) + window.start


def _time(time_ns: int) -> str | None:
    return None if time_ns == NO_TIME else format_time(int(time_ns))


def _start(span: Span) -> dict[str, Any]:
    return {"stream": span.stream.id.hex(), "sequence": span.first}
