"""Whether text is signed, and telling the user first. See docs/operate/send.md.

Version 0.1.0 left text out. Whoever relied on that must not have it published by an upgrade.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace

from sigmote.blocks import Block
from sigmote.delivery import note
from sigmote.delivery.client import Policy
from sigmote.notes import Note
from sigmote.outbox import Outbox

_NAMED = 12
_LINES = "the lines around the table"


def state_of(outbox: Outbox, kept: note.Note) -> note.Text:
    return kept.text or ("off" if outbox.next else "unasked")


class Publisher:
    def __init__(self, outbox: Outbox, policy: Policy, notify: Callable[[str], None]) -> None:
        self._outbox, self._notify, self._sealed = outbox, notify, bool(policy.encrypt_to)
        given = policy.text or self._sealed
        self.state: note.Text = "on" if given else state_of(outbox, note.read(outbox))
        self._told: set[tuple[str, str]] = set()
        self._numeric: set[str] = set()

    @property
    def signs_text(self) -> bool:
        return self.state != "off"

    @property
    def undecided(self) -> bool:
        """The outbox is new, and nobody has said yet what its device sent before."""
        return self.state in ("unasked", "stored")

    def remember(self, state: note.Text | None = None) -> None:
        """Call it before the outbox gets its first row."""
        self.state = state or self.state
        note.remember(self._outbox, text=self.state)

    def announce(self, blocks: Iterable[Block], lines: Note | None) -> None:
        """Name whatever text has not been named yet. Call it before storing any."""
        found: dict[tuple[str, str], None] = {}
        for block in blocks:
            for column in block.columns:
                for kind, words in (("text", column.text), ("units", column.units)):
                    if words and len(words.data):
                        found[kind, column.name] = None
        if lines and (lines.above or lines.below):
            found[_LINES, ""] = None
        if not (new := [each for each in found if each not in self._told]):
            return
        self._told.update(new)
        if self.state == "unasked":
            self.remember("stored")
        kinds = [kind for kind in ("text", "units", _LINES) if kind in dict(new)]
        what = "; ".join(_phrase(kind, [n for k, n in new if k == kind]) for kind in kinds)
        if not self.signs_text:
            self._notify(
                f"Leaving out {what}. This device has published only numbers so far; `text=True` "
                "publishes text too, from then on."
            )
        elif self._sealed:
            self._notify(f"Sealing {what}.")
        else:
            self._notify(f"Signing in clear {what}. `ignore=NAME` leaves a column out.")

    def note(self, whole: Note | None) -> Note | None:
        """As it may be signed."""
        if whole is None or self.signs_text:
            return whole
        return replace(whole, above=(), below=(), text=False)

    def block(self, whole: Block) -> Block:
        """As it may be signed. A column of nothing but text is then not even named."""
        if self.signs_text:
            return whole
        self._numeric |= {c.name for c in whole.columns if c.present and 1 in bytes(c.present)}
        kept = [c for c in whole.columns if c.name in self._numeric or not c.text]
        return replace(whole, columns=kept, note=self.note(whole.note)).without_text()


def _phrase(kind: str, names: list[str]) -> str:
    if kind == _LINES:
        return kind
    # Every column of text is named, however many there are.
    more = len(names) - _NAMED if kind == "units" else 0
    shown = ", ".join(f'"{name}"' for name in (names[:_NAMED] if more > 0 else names))
    return f"the {kind} of {shown}" + (f" and {more} more" if more > 0 else "")
