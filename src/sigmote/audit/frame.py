"""Holds what a file has besides its cells against what was signed: lines, columns and marks."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from sigmote.audit import sendings
from sigmote.audit.cells import quoted
from sigmote.audit.file_side import File
from sigmote.audit.history import Sending
from sigmote.audit.ledger_side import History, Trait
from sigmote.audit.loops import Array
from sigmote.audit.pairing import Extent
from sigmote.notes import Note
from sigmote.readings import cells, zones
from sigmote.readings.report import Aligned
from sigmote.rows import ATTACHMENT_CHANNEL

_OTHER_CHANNEL = "a channel that the device has in this period, and the file has not"
_OTHER_SENSOR = "a series that the device has in this period, from another file"
_MAX_MOVED = 50
"""How far among the signed lines that it lacks a file's line is looked for."""
_TIMES = re.compile(r"(no zone stated|read as|zone stated as|zone stated in) ?(.*?), under (.*)")
_ANY_TIME = re.compile(r"(?:date|time|stamp|column|\d|\W)*")


class Fault(NamedTuple):
    kind: str
    reason: str
    stream: bytes
    sequence: int | None


@dataclass
class Frame:
    faults: list[Fault] = field(default_factory=list)
    unchecked: dict[str, str] = field(default_factory=dict)
    """Each column or line that the verdict does not cover, with why."""
    signed: Note | None = None
    """The note that the file was held against."""
    lines: int = 0
    """How many of its lines the file has."""
    ignored: set[str] = field(default_factory=set)
    """The file's channels that were left out when it was sent."""
    left_out: list[str] = field(default_factory=list)
    """Channels that were signed, and ignored only now."""
    first_lines: list[str] = field(default_factory=list)
    """Lines that the file lacks, and with which an earlier file brought some of its rows."""


def judge(
    history: History, touched: Array, copies: Sequence[int], extent: Extent, without_text: int
) -> Frame:
    """`touched` says of each span whether it has a row of the file."""
    file = history.file
    carriers = [history.parcels[index].sending for index in np.unique(history.parcel_of[touched])]
    own = _own(history, carriers) if touched.any() else []
    versions = own or _closing(history, touched, copies)
    if extent == "excerpt" and not own:
        versions += _around(history)
    orders = {parcel.sending: parcel.order for parcel in reversed(history.parcels)}
    versions.sort(key=orders.__getitem__)
    versions = versions[-1:] if extent == "all" else versions
    traits = [history.traits[index] for index in np.unique(history.trait_of[touched])]
    order = traits[-1].names if traits else ()
    notes: Sequence[Sending | None] = versions
    tried = [(_against(file, each, extent, order), each) for each in notes or [None]]
    frame, version = min(tried, key=lambda each: _misfit(each[0]))
    _judge_columns(frame, history, traits, extent)
    if file.note:
        others = sorted({*filter(None, carriers)}, key=orders.__getitem__)
        if version and (own or extent == "excerpt"):
            # Rows that came before the file itself was sent may have come in any other file.
            earlier = [each for each in others if orders[each] < orders[version]]
            others = [each for each in others if orders[each] > orders[version]]
            lines = (line for _, line in _lacking(version.note, earlier))
            frame.first_lines = [*dict.fromkeys(lines)]
        for sending, line in _lacking(file.note, others if extent != "excerpt" else ()):
            if sending.note.of_file() != (version and version.note.of_file()):
                reason = (
                    f"some rows were signed with the line {quoted(line)}, and the file lacks it"
                )
                frame.faults.append(Fault("note", reason, sending.stream, sending.sequence))
    if not traits:
        frame.unchecked.clear()  # Nothing was compared.
    if without_text:
        why = f"text or units, which {without_text:,} rows were sent without"
        frame.unchecked |= {name: why for name in file.text_channels if name not in frame.unchecked}
    return frame


def _misfit(frame: Frame) -> tuple[bool, int, int]:
    """A version that was signed with its lines outranks one that went without them."""
    return not (frame.signed and frame.signed.text), len(frame.faults), -frame.lines


def _own(history: History, carriers: Sequence[Sending | None]) -> list[Sending]:
    """The sendings of a file with this one's period and channels, whichever brought its rows."""
    file, carried = history.file, {*carriers}
    periods = {file.period, file.note and _period(file.note)} - {None, (None, None)}
    alike = [each for _, each in history.sendings if _period(each.note) in periods]
    if named := [each for each in alike if _has_channels(each.note, file)]:
        return named
    return [e for e in alike if e in carried or not (e.note.rows or e.note.channels)]


def _around(history: History) -> Iterator[Sending]:
    """Those of the files from which this one may be an excerpt."""
    file = history.file
    for parcel in filter(history.is_akin, history.parcels) if file.period else ():
        if parcel.sending and parcel.times and _has_channels(parcel.sending.note, file):
            yield from [parcel.sending] * int(parcel.times.mask(np.array(file.period)).all())


def _has_channels(note: Note, file: File) -> bool:
    names = tuple(sorted(file.channels.keys() - {*note.ignored}))
    return note.channels == Note(channels=names).fitted().channels


def _closing(history: History, touched: Array, copies: Sequence[int]) -> list[Sending]:
    """The sending that has the file's last row, and the later ones that brought only a new note
    for the same period. Without times, these must follow at once."""
    file, last = history.file, np.flatnonzero(touched)[-1:]
    spans = {*last.tolist(), *(int(history.spans[at + len(file) - 1]) for at in copies)}
    found = []
    for span in sorted(spans):
        sending, end = history.parcels[history.parcel_of[span]].sending, history.start(span + 1)
        note = sending.note if sending else file.note
        found += [sending] if sending else []
        for position, later in history.sendings:
            follows = position == end or (position > end and later.note.since_ns is not None)
            if follows and note and later.note.rows == 0 and _period(later.note) == _period(note):
                found.append(later)
    return found


def _period(note: Note) -> tuple[int | None, int | None]:
    return note.since_ns, note.until_ns


def _against(file: File, sending: Sending | None, extent: Extent, order: Sequence[str]) -> Frame:
    """`order` is that of the channels when they were sent."""
    frame, signed = Frame(), sending.note if sending else Note(text=False)
    if (note := file.note) is None:
        frame.unchecked = dict.fromkeys(signed.above + signed.below, "only rows were given")
        frame.unchecked |= sendings.marks(signed)
        return frame
    reasons = [*_lines(frame, file, signed, extent, order), *_marks(frame, note, sending)]
    reasons += _times(frame, note, signed, file.period)
    if sending:
        frame.faults = [Fault("note", each, sending.stream, sending.sequence) for each in reasons]
        frame.signed = signed
    return frame


def _lines(
    frame: Frame, file: File, signed: Note, extent: Extent, order: Sequence[str]
) -> Iterator[str]:
    units = {*file.row(0).units.values()} if len(file) else set()
    for side in ("above", "below"):
        meaning = partial(_meaning, units if side == "above" else set())
        ours, theirs = getattr(file.note, side), getattr(signed, side)
        lacking, added = _difference(side, ours, theirs, meaning)
        if list(order) != list(file.channels):
            _drop_moved(lacking, added, order, signed.ignored)
        ours, lacking, added = ([*filter(meaning, each)] for each in (ours, lacking, added))
        frame.lines += len(ours) - len(added)
        frame.unchecked |= dict.fromkeys(added, f"a line {side} the table, not signed")
        if extent == "excerpt" and not ours:
            continue
        hidden = len({*signed.ignored} - {*(file.note.ignored if file.note else ())})
        for line in lacking:
            loose = (other for other in added if not isinstance(other, Aligned))
            if hidden and any(_is_within(line, other, hidden) for other in loose):
                continue
            instead = f"has {quoted(added.pop(0))} instead" if added else "lacks it"
            yield f"the line {quoted(line)} was signed {side} the table, and the file {instead}"


def _drop_moved(
    lacking: list[str], added: list[str], order: Sequence[str], ignored: Sequence[str]
) -> None:
    """Take out of the lists the lines whose cells have only followed their columns."""
    for line in [each for each in added if isinstance(each, Aligned)]:
        sent = [part for name in order for column, part in line.cells if column == name]
        others = [(column, part) for column, part in line.cells if column not in order]
        most = Counter(sent + [part for _, part in others])
        least = Counter(sent + [part for column, part in others if column not in ignored])
        for signed in lacking[:_MAX_MOVED]:
            parts = [part for part in signed.split(", ") if part]
            if least <= Counter(parts) <= most and _is_in_order(sent, parts):
                lacking.remove(signed)
                if Counter(parts) == most:  # Else it has cells that were not signed.
                    added.remove(line)
                break


def _is_in_order(some: Sequence[str], whole: Sequence[str]) -> bool:
    rest = iter(whole)
    return all(part in rest for part in some)


def _is_within(signed: str, line: str, hidden: int) -> bool:
    """Whether `line` is the signed one with the cells of so many ignored columns."""
    kept, whole = ([*filter(None, each.split(", "))] for each in (signed, line))
    return len(whole) - len(kept) <= hidden and _is_in_order(kept, whole)


def _times(frame: Frame, note: Note, signed: Note, period: tuple[int, int] | None) -> Iterator[str]:
    """Equal times prove the file's only if its heading and its zone mean what they did."""
    now, was = _TIMES.fullmatch(note.times), _TIMES.fullmatch(signed.times)
    if not (now and was and period):
        return
    heading = cells.words(now[3])
    if sorted(heading.split(", ")) != sorted(cells.words(was[3]).split(", ")):
        if _ANY_TIME.fullmatch(heading):  # As a conversion names it.
            frame.unchecked[now[3]] = f"the times' heading, which was {quoted(was[3])}"
        else:
            yield f"the times were signed under {quoted(was[3])}, and are under {quoted(now[3])}"
    if now[1].startswith("zone stated"):
        return
    if was[1] == "zone stated in":
        frame.unchecked["the times' zone"] = "stated in the rows when they were sent, and now not"
    elif _offsets(now[2], period) != _offsets(was[2], period):
        yield f"the times were sent as {quoted(signed.times)}, and are now {quoted(note.times)}"


def _offsets(name: str, period: tuple[int, int]) -> object:
    if name and not zones.is_known(name):
        return name
    zone = zones.named(name) if name else UTC
    return [datetime.fromtimestamp(end // 10**9, zone).utcoffset() for end in period]


def _lacking(note: Note, sendings: Sequence[Sending]) -> Iterator[tuple[Sending, str]]:
    """Rows of another file must not pass under this one's title. A period within a later one is
    that of the same file, before it grew."""
    fitted = note.fitted()
    lines = {*note.above, *note.below, *fitted.above, *fitted.below}
    later = (2**63, -(2**63))
    for sending in reversed(sendings):
        since, until = _period(sending.note)
        if since is None or until is None or (later[0] <= since and until <= later[1]):
            continue
        later, signed = (since, until), sending.note.above + sending.note.below
        yield from ((sending, line) for line in signed if line not in lines)


def _meaning(units: set[str], line: str) -> tuple[str, ...]:
    """Units are compared with their cells, so a row of them may follow its columns or go."""
    parts = [part for part in line.split(", ") if part]
    others = [part for part in parts if part not in units and part[1:-1] not in units]
    if 2 * len(others) > len(parts):
        return (line,)
    return (*others, "", *sorted(parts)) if others else ()


def _difference(
    side: str, ours: Sequence[str], signed: Sequence[str], meaning: Callable[[str], object]
) -> tuple[list[str], list[str]]:
    """The signed lines that the file lacks, and the file's that were not signed."""
    meanings, lacking, added, at = list(map(meaning, ours)), list[str](), list[str](), 0
    for index, line in enumerate(signed):
        try:
            found = meanings.index(meaning(line), at)
        except ValueError:
            # A digest stands for the last lines of a note that had no room for them.
            whole: dict[str, Any] = {side: (*signed[:index], *ours[at:])}
            if index == len(signed) - 1 and getattr(Note(**whole).fitted(), side) == tuple(signed):
                return lacking, added
            lacking.append(line)
        else:
            added += ours[at:found]
            at = found + 1
    return lacking, [*added, *ours[at:]]


def _marks(frame: Frame, note: Note, sending: Sending | None) -> Iterator[str]:
    frame.unchecked |= dict.fromkeys(note.ignored, "left out of this audit")
    frame.unchecked |= sendings.bad_rows(note, "a bad row, passed over by this audit")
    if not sending:
        return
    signed = sending.note
    frame.unchecked |= sendings.marks(signed)
    if note.skipped > signed.skipped:
        yield f"{note.skipped:,} of the file's rows are bad, and {signed.skipped:,} were when sent"


def _judge_columns(frame: Frame, history: History, traits: Sequence[Trait], extent: Extent) -> None:
    file = history.file
    signed = {name for trait in traits for name in trait.names}
    ignored = frame.ignored = {name for trait in traits for name in trait.view.ignored}
    frame.unchecked |= dict.fromkeys(sorted(ignored), sendings.IGNORED)
    frame.left_out = [name for name in (file.note.ignored if file.note else ()) if name in signed]
    as_sent = frame.signed and _has_channels(frame.signed, file)
    gone = {name: trait for trait in traits for name in trait.foreign}
    # Even a column whose cells are all empty says something by its heading.
    complete = [trait for trait in traits if trait.view.noted and trait.view.text]
    for name in file.channels if complete and not (as_sent or file.as_exported) else ():
        if name not in signed and name not in ignored:
            reason = f"the file has a column {quoted(name)}, which was not signed"
            frame.faults.append(Fault("column", reason, complete[0].stream, None))
    if complete and file.note and extent != "excerpt":
        empty = {*complete[-1].names} - {*file.channels, *frame.left_out}
        gone |= dict.fromkeys(empty, complete[-1])
    for name, trait in sorted(gone.items()):
        if extent == "all" or not (as_sent or _went_without(history, name)):
            reason = f"the column {quoted(name)} was signed, and the file lacks it"
            frame.faults.append(Fault("column", reason, trait.stream, None))
    _note_others(frame, history)


def _note_others(frame: Frame, history: History) -> None:
    """The channels and sensors that the ledger has in the file's period, and the file has not."""
    file = history.file
    if period := file.period:
        for parcel in history.parcels:
            if parcel.times and parcel.times.low <= period.high and period.low <= parcel.times.high:
                others = parcel.cells - file.channels.keys() - {ATTACHMENT_CHANNEL, *frame.left_out}
                frame.unchecked |= dict.fromkeys(sorted(others), _OTHER_CHANNEL)
                for name in parcel.note.sensors if parcel.note and parcel.apart else ():
                    frame.unchecked[name] = _OTHER_SENSOR


def _went_without(history: History, name: str) -> bool:
    """Whether the rows at both ends of the file were once sent without this channel."""
    file = history.file
    narrow = [
        parcel.times
        for parcel in history.parcels
        if parcel.times and parcel.names and name not in parcel.names
        if history.is_akin(parcel)
    ]
    if file.as_exported or not file.period:
        return False
    return all(any(low <= end <= high for low, high in narrow) for end in file.period)
