"""The outboxes beside a key and its outbox. They know of rows that no ledger has yet."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from sigmote.delivery import note, privacy, publishing
from sigmote.errors import SigmoteError
from sigmote.outbox import Outbox


@dataclass(frozen=True)
class Neighbour:
    path: Path
    stream: bytes
    identity: bytes
    private: bool
    text: note.Text
    note: note.Note

    def ask_again(self) -> None:
        """Has it ask the ledger before its next clear batch."""
        with Outbox(self.path) as outbox:
            note.write(outbox, clear=None)


def of(outbox: Outbox, key_file: Path | None) -> Iterator[Neighbour]:
    folders = {Path(path).absolute().parent for path in (outbox.path, key_file) if path}
    for path in sorted(path for folder in folders for path in folder.glob("*.outbox")):
        with suppress(SigmoteError, OSError):
            if not path.is_file() or path.samefile(outbox.path):
                continue
            with Outbox(path, read_only=True) as other:
                identity = other.facts.identity
                kept, private = note.read(other), privacy.is_private(other)
                facts = other.stream, identity, private, publishing.state_of(other, kept), kept
            yield Neighbour(path, *facts)
