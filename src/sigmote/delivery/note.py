"""What `send` keeps in an outbox's application note.

docs/reference/formats/outbox.md describes it.
"""

import hashlib
import json
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from sigmote.errors import InputError, SigmoteError
from sigmote.outbox import SECTOR_SIZE, Outbox

VERSION = 1
_OURS = b'{"version"'


@dataclass(frozen=True)
class Note:
    state: Literal["ours", "foreign", "damaged"] = "ours"
    """A foreign one is a firmware's. Only ours has the other fields."""
    files: list[dict[str, Any]] = field(default_factory=list)
    encrypt_to: str | None = None
    key: str | None = None
    """The `fingerprint` of the last key that used the outbox."""
    device: str | None = None
    clear: str | None = None
    """The link's identity when the ledger showed that the device has sealed nothing."""

    @property
    def recipient(self) -> bytes | None:
        """The public key that the outbox's rows are sealed to."""
        return bytes.fromhex(self.encrypt_to) if self.encrypt_to else None


_TEXTS = ("encrypt_to", "key", "device", "clear")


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
            texts = {k: bytes.fromhex(content[k]).hex() for k in _TEXTS if k in content}
            return Note("ours", list(content["files"]), **texts)
    except (ValueError, TypeError, KeyError, RecursionError):
        pass
    raise not_ours(outbox)  # A newer note may name its recipient in another way.


def write(outbox: Outbox, **changes: Any) -> bool:
    """False where a firmware has the note for itself."""
    old = read(outbox)
    if old.state == "foreign":
        return False
    if (new := replace(old, state="ours", **changes)) != old:
        texts = {name: text for name in _TEXTS if (text := getattr(new, name))}
        outbox.write_note(json.dumps({"version": VERSION, "files": new.files, **texts}).encode())
    return True


def remember(outbox: Outbox, **facts: str | None) -> None:
    """For what can be found out again. That is no reason to replace a damaged note, or to start
    one in a firmware's flash."""
    if read(outbox).state == "ours" and (
        outbox.facts.sector_size == SECTOR_SIZE or outbox.read_note()
    ):
        write(outbox, **facts)
