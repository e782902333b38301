"""Encrypts the memory of an outbox whose rows are sealed, since a digest confirms a guess."""

import hmac
import secrets
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from sigmote import keystore
from sigmote.aes import AES
from sigmote.delivery import note
from sigmote.errors import InputError
from sigmote.keystore import Key

UNLOCKED = "00000000"
Finder = Callable[[str], Key | None]
"""Gives the key that has this `name_of`, if it is at hand."""


class Shut(InputError):
    """An input needs a part of the memory that is under another key's lock."""


def name_of(public_key: bytes) -> str:
    return note.fingerprint(public_key)[: len(UNLOCKED)]


class Lock:
    """AES-256 in CTR mode, so that a record keeps its size and can change locks in its place."""

    def __init__(self, key: Key) -> None:
        self.name = name_of(key.public_key)
        self._aes = AES(hmac.digest(key.secret, b"sigmote's memory of sent rows", "sha256"))

    def close(self, clear: bytes) -> tuple[bytes, bytes]:
        """A fresh nonce, and the ciphertext."""
        return (nonce := secrets.token_bytes(12)), self.open(nonce, clear)

    def open(self, nonce: bytes, data: bytes) -> bytes:
        return self._aes.ctr(nonce + bytes(4), data)


def finder(folders: Iterable[Path], unlock: Callable[[Path], Key]) -> Finder:
    """Looks among the key files of those folders, also under such names as hall.json.old."""

    def find(name: str) -> Key | None:
        for path in sorted({path for folder in folders for path in folder.glob("*.json*")}):
            with suppress(InputError, OSError):
                if path.is_file() and _may_be(name, keystore.read(path)):
                    return unlock(path)
        return None

    return find


def _may_be(name: str, document: dict[str, object]) -> bool:
    public_key = keystore.stated_public_key(document)
    return public_key is not None and name_of(public_key) == name


def refusal(outbox: Path, rows: str) -> Shut:
    return Shut(
        f"{outbox} remembers {rows} under an earlier key of this device, so these cannot be "
        "compared",
        "put that key's file beside the new one, with the same password, or give the reader's key "
        "once with `decrypt_with=` if the rows have times, or give `again=True`, which sends "
        "regardless, and without a file only forgets them",
    )
