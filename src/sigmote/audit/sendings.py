"""Which note each row was sent under, and so how much of its file was signed with it."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace

from sigmote.audit.history import Sending, Span
from sigmote.notes import Note
from sigmote.rows import format_time

_MAX_NOTES = 100
MAX_UNCHECKED = 1000

IGNORED = "left out when it was sent"


@dataclass
class _Family:
    """A stream and its sequels, as far as they have been read."""

    sending: Sending | None = None
    left: int | None = 0
    """How many more rows its note covers; None while an input is live."""
    has_text: bool = False
    """Whether its sender is known to sign text. The first release did not."""

    def take(self, note: Note, span: Span) -> None:
        live = self.sending if self.left is None else None
        if live and _is_news(live.note, note):
            live.note = with_news(live.note, note)
        else:
            self.sending = Sending(note, span.stream.id, span.first)
            self.left, self.has_text = note.rows, note.text


def _is_news(note: Note, later: Note) -> bool:
    """A live input repeats its note, without its first lines, to add a line or a mark."""
    news = {"below": later.below, "skipped": later.skipped, "skipped_lines": later.skipped_lines}
    return any(news.values()) and later == replace(note, above=(), **news)  # type: ignore[arg-type]


def with_news(note: Note, news: Note) -> Note:
    return replace(
        note,
        below=note.below + news.below,
        skipped=note.skipped + news.skipped,
        skipped_lines=(note.skipped_lines + news.skipped_lines)[:MAX_UNCHECKED],
    )


def restore(spans: Iterable[Span], stated: Mapping[tuple[bytes, int], Note]) -> Iterator[Span]:
    """Puts those notes on the first rows after a break, unless they have their own."""
    ends: dict[bytes, int] = {}
    for span in spans:
        name, block = span.stream.id, span.block
        note = stated.get((name, span.first)) if ends.get(name, 0) != span.first else None
        if block is not None:
            ends[name] = span.first + span.count
        yield replace(span, block=replace(block, note=block.note or note)) if block else span


def follow(spans: Iterable[Span]) -> Iterator[Span]:
    """The spans of one device, each with its `sending`, `covered` and `with_text`."""
    families: dict[bytes, _Family] = {}
    for span in spans:
        name = span.stream.id
        if span.sequel:
            families[name] = families.setdefault(span.sequel.stream, _Family())
        family, block = families.setdefault(name, _Family()), span.block
        if block and block.note and span.state != "unproven":
            family.take(block.note, span)
        elif span.state == "repeat" and span.sending:
            family.has_text = span.sending.note.text  # Its note went with the repeats.
        worded = bool(block) and any(each.text or each.units for each in span.columns)
        family.has_text |= worded and not family.sending
        with_text = worded or family.has_text
        yield replace(span, sending=family.sending, covered=family.left != 0, with_text=with_text)
        if family.left and (span.counts or span.state == "outside"):
            family.left = max(family.left - span.count, 0)


def marks(note: Note) -> dict[str, str]:
    """What a note says was left out, with why."""
    found = dict.fromkeys(note.ignored, IGNORED)
    return found | bad_rows(note, "a bad row, passed over when it was sent")


def bad_rows(note: Note, why: str) -> dict[str, str]:
    found = {f"line {line}": why for line in note.skipped_lines}
    if (more := note.skipped - len(note.skipped_lines)) > 0:
        found[f"{more:,} more lines"] = why
    return found


def to_json(sending: Sending) -> dict[str, object]:
    members = asdict(sending.note)
    period = {end: format_time(members.pop(f"{end}_ns")) for end in ("since", "until")}
    return {"stream": sending.stream.hex(), "sequence": sending.sequence, **period, **members}


@dataclass
class Notes:
    """What a device's notes say. A file that grew counts once, by its latest note."""

    latest: dict[str, Sending] = field(default_factory=dict)
    """For the last files whose notes say more than their period."""
    skipped: int = 0
    _open: Sending | None = None

    def add(self, span: Span) -> None:
        if span.sending is not self._open:
            self.close()
            self._open = span.sending

    def close(self) -> None:
        """A live input's note grows until its sending ends."""
        sending, self._open = self._open, None
        if not sending:
            return
        note = sending.note
        live = note.rows is None and (sending.stream.hex(), sending.sequence)
        file = json.dumps([live, note.since_ns, note.above])
        if earlier := self.latest.pop(file, None):
            self.skipped -= earlier.note.skipped
        self.skipped += note.skipped
        if note.above or note.below or note.ignored or note.skipped or not note.text:
            self.latest[file] = sending
        if len(self.latest) > _MAX_NOTES:
            del self.latest[next(iter(self.latest))]

    def unchecked(self) -> dict[str, str]:
        notes = [sending.note for sending in self.latest.values()]
        found = {name: why for note in notes for name, why in marks(note).items()}
        if not all(note.text for note in notes):
            found["text and units"] = IGNORED
        return found
