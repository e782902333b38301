"""The outboxes beside a key and its outbox. They know of rows that no ledger has yet."""

import hashlib
import json
import os
import stat
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from sigmote._core import outputs, toolchain
from sigmote.delivery import note, privacy, publishing
from sigmote.errors import SigmoteError
from sigmote.outbox import Outbox

# A file's times are coarse, so one that has just changed may change again under the same ones.
SETTLED_NS = 3 * 10**9
_WORTH_CACHING = 8


class Marks(NamedTuple):
    """What shows whose an outbox is, in hex."""

    stream: str
    identity: str
    key: str | None
    device: str | None


@dataclass(frozen=True)
class Neighbour:
    path: Path
    stream: bytes
    marks: Marks
    private: bool
    text: note.Text
    note: note.Note

    def ask_again(self) -> None:
        """Has it ask the ledger before its next clear batch."""
        with Outbox(self.path) as outbox:
            note.write(outbox, clear=None)


def of(outbox: Outbox, key_file: Path | None, is_kin: Callable[[Marks], bool]) -> list[Neighbour]:
    """Those of one device, as they are now."""
    folders = {Path(path).absolute().parent for path in (outbox.path, key_file) if path}
    own = outbox.path.stat()
    return [each for folder in sorted(folders) for each in _within(folder, own, is_kin)]


def _within(
    folder: Path, own: os.stat_result, is_kin: Callable[[Marks], bool]
) -> Iterator[Neighbour]:
    """Opening an outbox is slow. Their marks are cached, so that another device's is opened again
    only when its file has changed."""
    name = hashlib.sha256(os.fsencode(folder.resolve())).hexdigest()[:32]
    index, settled = toolchain.cache_folder() / "outboxes" / name, time.time_ns() - SETTLED_NS
    known, kept = _recall(index), {}
    for path in sorted(folder.glob("*.outbox"), key=str):
        with suppress(SigmoteError, OSError):
            if os.path.samestat(file := path.stat(), own) or not stat.S_ISREG(file.st_mode):
                continue
            version = f"{file.st_ino} {file.st_size} {file.st_mtime_ns} {file.st_ctime_ns}"
            if not (marks := known.get(stamp := f"{path.name} {version}")) or is_kin(marks):
                other = _open(path)
                if is_kin(marks := other.marks):
                    yield other
            if max(file.st_mtime_ns, file.st_ctime_ns) < settled:
                kept[stamp] = marks
    if kept != known and len(kept) >= _WORTH_CACHING:
        with suppress(OSError):
            index.parent.mkdir(parents=True, exist_ok=True)
            with outputs.drafted(index, 0o600) as out:
                out.write(json.dumps(kept))


def _recall(index: Path) -> dict[str, Marks]:
    try:
        return {stamp: Marks(*each) for stamp, each in json.loads(index.read_bytes()).items()}
    except (OSError, ValueError, TypeError, AttributeError):
        return {}


def _open(path: Path) -> Neighbour:
    with Outbox(path, read_only=True) as other:
        kept, private = note.read(other), privacy.is_private(other)
        marks = Marks(other.stream.hex(), other.facts.identity.hex(), kept.key, kept.device)
        return Neighbour(path, other.stream, marks, private, publishing.state_of(other, kept), kept)
