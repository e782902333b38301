"""Says what became of each row of a file, once it is paired with a device's rows on the ledger."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from sigmote._core.amounts import counted
from sigmote.archive import Period
from sigmote.audit import cells, exported, frame
from sigmote.audit.by_order import ByOrder
from sigmote.audit.by_time import ByTime
from sigmote.audit.conflicts import Rulings
from sigmote.audit.ends import Owed
from sigmote.audit.file_side import BARE, View
from sigmote.audit.history import Span
from sigmote.audit.ledger_side import SUPERSEDED, History
from sigmote.audit.loops import Array
from sigmote.audit.pairing import Extent, Fate, Pairing, is_paired
from sigmote.audit.results import Finding, Tally, seconds
from sigmote.audit.timeline import Times
from sigmote.blocks import NO_TIME, Words
from sigmote.notes import Note
from sigmote.rows import format_time
from sigmote.summaries import Digits

_REASONS = {
    Fate.MOVED: "the ledger has it in another place",
    Fate.INSERTED: "the ledger has the rows around, but not this",
    Fate.ABSENT: "not on the ledger",
    Fate.DUPLICATE: "the ledger has this more than once",
}
_UNREAD = {
    "uncompared": "sealed, so their times are not known",
    "missing": "behind a root, so their times are not known",
}
_TWICE = "equal rows that came without a note, which may be one row that was sent twice"
_SUPERSEDED, _NEAR_INSERTION = 64, 128
_PAIRED = range(Fate.SAME, Fate.UNPROVEN + 1)
_WORDS = ["" if fate < Fate.SAME else fate.name.lower() for fate in Fate]


class Comparison:
    """It needs the history only while it is made."""

    def __init__(
        self,
        history: History,
        device: str,
        extent: Extent,
        asked: Times,
        owed: Owed,
        rulings: Rulings,
        shown: Period,
    ) -> None:
        """`shown` is the period whose rows `fates` and `flaws` number."""
        self._history, self._file, self._device = history, history.file, device or None
        self._windows, self._shown = history.scratch.windows, shown
        self._pairing: Pairing
        if self._file.untimed == len(self._file) > 0:
            self._pairing = ByOrder(history, asked, extent)
        else:
            self._pairing = ByTime(history, asked, owed, extent, rulings.respelt)
        self.owed, self.period = owed, self._file.period
        self.shift_ns, self.shifted = self._pairing.shift_ns, self._pairing.shifted
        """By how much how many of the file's times are later than the ledger's."""
        self.tally = Tally()
        self.tally.merge(rulings.tally)
        self.others = history.outside
        """Rows of the device that have nothing to do with the file."""
        self.without_text = 0
        """Rows of the file that have text or units, and were sent without them."""
        self.first_noted: int | None = None
        """The line of the first row that was sent under a note."""
        self._touched = np.zeros(len(history.trait_of), bool)
        self._judge_file()
        self._judge_spare()
        counts = self.tally.counts
        if not (counts["lost"] or counts["altered"]):
            self._judge_links()
        unread = self._judge_holes(extent)
        whole = self._pairing.copies if isinstance(self._pairing, ByOrder) else []
        loose: Extent = "excerpt" if asked != Times() else extent
        self.frame = frame.judge(history, self._touched, whole, loose, self.without_text)
        self.frame.unchecked |= unread
        for kind, reason, stream, sequence in self.frame.faults:
            self._report(kind, reason, stream=stream.hex(), sequence=sequence)
        for reason in owed.faults if self.is_clean and not self._file.as_exported else ():
            self._report("note", reason)
        if outside := len(self._file) - counts["rows"]:
            self.frame.unchecked[f"{outside:,} of the file's rows"] = "outside the period"
        if (twice := self._pairing.twice) > 0:
            self.frame.unchecked[f"how often {counted(twice, 'row')} occurred"] = _TWICE
        self.respelt = self._file.respelt
        self.has_own_digits = not self.is_clean and _has_own_digits(history)
        """Whether the file was sent with its numbers spelt as they are, and rows passed over."""
        counts["skipped"] = self.frame.signed.skipped if self.frame.signed else 0

    @property
    def is_clean(self) -> bool:
        """But for rows that were sent twice, and for corrections."""
        faults = ("lost", "altered", "frame", "sealed", "conflicts")
        return not any(self.tally.counts[name] for name in faults)

    @property
    def copies(self) -> int:
        """How often the ledger has the whole file."""
        counts = self.tally.counts
        whole = counts["verified"] == counts["rows"] > 0
        return 1 + counts["duplicates"] // counts["rows"] if whole else 0

    @property
    def channels(self) -> list[str]:
        """The file's, but for those that were left out."""
        others = exported.ORIGIN if self._file.as_exported else self.frame.ignored
        return [name for name in self._file.channels if name not in others]

    @property
    def note(self) -> Note | None:
        """The file's own."""
        return self._file.note

    @property
    def has_text(self) -> bool:
        return any(name in self._file.text_channels for name in self.channels)

    def to_json(self) -> dict[str, object]:
        shift = {"seconds": seconds(self.shift_ns), "rows": self.shifted} if self.shifted else None
        return {"copies": self.copies, "other_rows": self.others, "times_off_by": shift}

    def _judge_file(self) -> None:
        history, counts = self._history, self.tally.counts
        for window in self._windows(range(len(self._file))):
            fates, partners = self._pairing.fates[window].copy(), self._pairing.partners[window]
            paired = np.flatnonzero(is_paired(fates))
            positions = partners[paired]
            self._note_views(paired + window.start, positions)
            unproven = paired[history.is_doubted(positions)]
            fates[unproven[fates[unproven] == Fate.SAME]] = Fate.UNPROVEN
            wrong = np.flatnonzero(fates > Fate.SAME.value)
            counts["rows"] += int(np.count_nonzero(fates != Fate.ASIDE.value))
            counts["committed"] += len(paired)
            counts["verified"] += int(np.count_nonzero(fates == Fate.SAME.value))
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
                line = int(file.lines[ours.min()])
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
                both = self._file.row(row), history.partner(partner)
                place["differences"] = cells.differences(*both, trait.view)
        elif not reason:
            reason = history.holes[partner][1].cause
        line = int(self._file.lines[row])
        self._report(_WORDS[fate], reason, count=count, row=row + 1, line=line, **place)

    def _judge_spare(self) -> None:
        for window in self._windows(range(len(self._history))):
            fates = self._pairing.ledger_fates[window]
            self._touched[self._history.spans[window][is_paired(fates)]] = True
            self.others += int(np.count_nonzero(fates == Fate.FREE.value))
            wrong = np.flatnonzero(fates >= Fate.DUPLICATE.value)
            positions = wrong + window.start
            causes = (self._history.spans[positions],)
            self._report_runs(positions, fates[wrong], causes, self._describe_spare)

    def _describe_spare(self, position: int, fate: Fate, count: int) -> None:
        where = self._pairing.where_missing(position)
        reason = _REASONS.get(fate, f"on the ledger, but missing from the file{where}")
        self._report(_WORDS[fate], reason, count=count, **self._place(position))

    def _reaches(self) -> dict[bytes, range]:
        """In each stream, from the first batch that has a row of the file to the last."""
        history, found = self._history, dict[bytes, range]()
        for span in np.flatnonzero(self._touched).tolist():
            stream = history.traits[history.trait_of[span]].stream
            start = found[stream].start if stream in found else history.start(span)
            found[stream] = range(start, history.start(span + 1))
        return found

    def _judge_links(self) -> None:
        """The file's rows are tied to the head only if the chain holds after them too."""
        reaches = self._reaches() if self._history.unlinked else {}
        for position, span in self._history.unlinked:
            if (reach := reaches.get(span.stream.id)) and position >= reach.stop:
                reason = f"the chain from the file to the head is cut here: {span.reason}"
                self._report("unlinked", reason, **_start(span))

    def _judge_holes(self, extent: Extent) -> dict[str, str]:
        """Unread rows among the file's may be ones that it lacks. Others are only named."""
        reaches = self._reaches() if self._history.holes else {}
        told, unread = self.tally.counts.copy(), Counter[str]()
        for position, span in self._history.holes:
            among = extent == "all" or position in reaches.get(span.stream.id, range(0))[1:]
            kind = "uncompared" if span.state == "sealed" else span.state
            if told[kind] or not (among or kind in _UNREAD):
                continue
            if among and kind in _UNREAD:
                self._report(kind, span.reason, count=span.count, **_start(span))
            else:
                unread[_UNREAD.get(kind, "given up or undone, amid the file's")] += span.count
        return {f"{count:,} of the device's rows": why for why, count in unread.items()}

    def _place(self, position: int) -> dict[str, Any]:
        return {
            "stream": self._history.trait(position).stream.hex(),
            "sequence": self._history.sequence(position),
            "time": _time(self._history.times[position]),
        }

    def _report(self, kind: str, reason: str, **more: Any) -> None:
        self.tally.add(Finding(kind, reason, device=self._device, **more))

    def is_the_files(self, positions: Array) -> Array:
        """Whether the file has or should have these rows of the ledger."""
        fates = self._pairing.ledger_fates[positions]
        found: Array = is_paired(fates) | (fates == Fate.REMOVED)
        return found

    @cached_property
    def _shown_fates(self) -> Array:
        history, fates = self._history, self._pairing.ledger_fates
        tape, insertions = history.scratch.tape("u1"), np.array(self._pairing.insertions, int)
        for positions in history.windows():
            near = np.isin(positions, insertions.clip(0, len(history) - 1))
            marked = fates[positions] | near.astype("u1") * _NEAR_INSERTION
            marked |= np.isin(history.standing[positions], SUPERSEDED).astype("u1") * _SUPERSEDED
            tape.add(marked[self._shown.mask(history.when(positions))])
        return tape.done()

    @cached_property
    def _exported_fates(self) -> Array:
        """An export lacks the rows that later ones hold in full."""
        tape = self._history.scratch.tape("u1")
        for window in self._windows(range(len(self._shown_fates))):
            fates = self._shown_fates[window]
            tape.add(fates[fates & _SUPERSEDED == 0] % _SUPERSEDED)
        return tape.done()

    @property
    def shown_rows(self) -> int:
        return len(self._exported_fates)

    def fates(self, rows: range) -> Words:
        """For these ledger rows: "same", a kind of finding, or "" if it is not the file's."""
        words = [word.encode() for word in _WORDS]
        codes = self._exported_fates[rows.start : rows.stop].astype("i4")
        return Words(codes, np.cumsum([0, *map(len, words)], dtype="i4"), b"".join(words))

    def flaws(self) -> Iterator[tuple[Array, Array]]:
        """The numbers and the times of the shown ledger rows at which the file differs."""
        history, done = self._history, 0
        for positions in history.windows():
            positions = positions[self._shown.mask(history.when(positions))]
            fates = self._shown_fates[done : done + len(positions)]
            flawed = np.isin(fates % _SUPERSEDED, (Fate.CHANGED, Fate.MOVED, Fate.REMOVED))
            found = np.flatnonzero(flawed | (fates >= _NEAR_INSERTION))
            yield found + done, history.times[positions[found]]
            done += len(positions)


def _has_own_digits(history: History) -> bool:
    file = history.file
    notes = (each.note for _, each in history.sendings if each.note.rows != len(file))
    alike = [
        note for note in notes if note.digits and (note.since_ns, note.until_ns) == file.period
    ]
    digits = Digits(file.blocks() if alike else ())
    return any(note.digits == digits.digest(but=note.ignored) for note in alike)


def _time(time_ns: int) -> str | None:
    return None if time_ns == NO_TIME else format_time(int(time_ns))


def _start(span: Span) -> dict[str, Any]:
    return {"stream": span.stream.id.hex(), "sequence": span.first}
