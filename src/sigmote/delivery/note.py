"""What `send` keeps in an outbox's application note.

docs/reference/formats/outbox.md describes it.
"""

import hashlib
import json
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal, get_args

from sigmote.errors import InputError, SigmoteError
from sigmote.outbox import SECTOR_SIZE, Outbox

VERSION = 1
_OURS = b'{"version"'
_MAX_LONE = 64

Text = Literal["on", "off", "unasked", "stored"]


@dataclass(frozen=True)
class Memory:
    first: int
    """The rows before this one were stored by an earlier version, or by a firmware."""
    page: int = 0
    """The pages before this one have been given up for what the ledger has."""
    lost: int = 0
    """The outbox's count of lost rows at that time."""
    blind: bool = False
    """Whether rows were stored while the ledger could not be asked what the device has."""


@dataclass(frozen=True)
class Note:
    state: Literal["ours", "foreign", "damaged"] = "ours"
    """A foreign one is a firmware's. Only ours has the other fields."""
    files: list[dict[str, Any]] = field(default_factory=list)
    """The bookmarks of earlier versions."""
    memory: Memory | None = None
    encrypt_to: str | None = None
    key: str | None = None
    """The `fingerprint` of the last key that used the outbox."""
    device: str | None = None
    clear: str | None = None
    """The link's identity when the ledger showed that the device has sealed nothing."""
    text: Text | None = None
    """Whether text is signed. Until the ledger has said what the device sent before, it is
    "unasked", or "stored" once the outbox has some."""
    lone: int = 0
    latest_lone: list[int] = field(default_factory=list)
    """How many notes went without a row, and the sequence numbers of the latest."""

    def lone_within(self, start: int, stop: int) -> int:
        return sum(start <= sequence < stop for sequence in self.latest_lone)

    @property
    def recipient(self) -> bytes | None:
        """The public key that the outbox's rows are sealed to."""
        return bytes.fromhex(self.encrypt_to) if self.encrypt_to else None


_TEXTS = ("encrypt_to", "key", "device", "clear")
_OPTIONAL = (*_TEXTS, "text", "lone", "latest_lone")


def fingerprint(public_key: bytes) -> str:
    return hashlib.sha256(public_key).hexdigest()[:32]


def not_ours(outbox: Outbox) -> InputError:
    return InputError(
        f"{outbox.path} belongs to a firmware or a newer sigmote; send files through another outbox"
    )


def read(outbox: Outbox) -> Note:
    try:
        raw = outbox.read_note()
    except SigmoteError:
        return Note("damaged")
    if not raw.startswith(_OURS):
        return Note("foreign" if raw else "ours")
    try:
        content = json.loads(raw)
        if content["version"] == VERSION:
            texts: dict[str, Any] = {
                k: bytes.fromhex(content[k]).hex() for k in _TEXTS if k in content
            }
            memory = Memory(**content["memory"]) if "memory" in content else None
            found = Note("ours", list(content["files"]), memory, **texts)
            if (text := content.get("text")) in (None, *get_args(Text)):
                lone, latest = int(content.get("lone", 0)), content.get("latest_lone", ())
                return replace(found, text=text, lone=lone, latest_lone=list(map(int, latest)))
    except (ValueError, TypeError, KeyError, RecursionError):
        pass
    raise not_ours(outbox)  # A newer note may name its recipient in another way.


def write(outbox: Outbox, **changes: Any) -> bool:
    """False where a firmware has the note for itself."""
    old = read(outbox)
    if old.state == "foreign":
        return False
    if (new := replace(old, state="ours", **changes)) != old:
        texts = {name: text for name in _OPTIONAL if (text := getattr(new, name))}
        texts |= {"memory": asdict(new.memory)} if new.memory else {}
        outbox.write_note(json.dumps({"version": VERSION, "files": new.files, **texts}).encode())
    return True


def count_lone(outbox: Outbox) -> None:
    """The outbox's last sequence number is a note's, and no row's."""
    kept = read(outbox)
    latest = [*kept.latest_lone, outbox.next - 1][-_MAX_LONE:]
    remember(outbox, lone=kept.lone + 1, latest_lone=latest)


def remember(outbox: Outbox, **facts: object) -> None:
    """For what can be found out again. That is no reason to replace a damaged note, or to start
    one in a firmware's flash."""
    if read(outbox).state == "ours" and (
        outbox.facts.sector_size == SECTOR_SIZE or outbox.read_note()
    ):
        write(outbox, **facts)
