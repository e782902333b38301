"""What one chip keeps without power: its one-time memory, and the last page of its flash."""

import hashlib
import json
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout

from sigmote._core import outputs, textfile
from sigmote.errors import InputError
from sigmote.soc.image import FLASH_BYTES, PAGE_BYTES

_FORMAT = "sigmote chip 1"
_SIZES = {"key_hash": 32, "counter": 32, "root_secret": 32, "page": PAGE_BYTES}
_MAX_FILE_BYTES = 1 << 16
_ERASED = b"\xff"


def write_words(file: Path, content: bytes) -> None:
    """For Verilog's $readmemh."""
    words = (content[at : at + 4][::-1].hex() for at in range(0, len(content), 4))
    file.write_text("\n".join(words) + "\n")


def _read_words(file: Path) -> bytes:
    return b"".join(bytes.fromhex(word)[::-1] for word in file.read_text().split())


@dataclass
class Chip:
    key_hash: bytes
    counter: bytes = bytes(32)
    root_secret: bytes = field(default_factory=lambda: secrets.token_bytes(32), repr=False)
    page: bytes = field(default=_ERASED * PAGE_BYTES, repr=False)

    @classmethod
    def trusting(cls, public_key: bytes) -> Self:
        return cls(hashlib.sha256(public_key).digest())

    @classmethod
    def load(cls, path: Path) -> Self:
        raw = textfile.read_bytes(path, _MAX_FILE_BYTES)
        try:
            content = json.loads(raw)
            parts = {name: bytes.fromhex(content[name]) for name in _SIZES}
            if content["format"] == _FORMAT and {k: len(v) for k, v in parts.items()} == _SIZES:
                return cls(**parts)
        except (ValueError, KeyError, TypeError, RecursionError):
            pass
        raise InputError(f"{path} is no chip of this version", "name the file of a new chip")

    @property
    def oldest(self) -> int:
        """The lowest version that still boots."""
        return int.from_bytes(self.counter, "little").bit_length()

    def save(self, path: Path) -> None:
        content = {"format": _FORMAT} | {name: getattr(self, name).hex() for name in _SIZES}
        with outputs.drafted(path.resolve(), 0o600) as file:
            file.write(json.dumps(content, indent=1) + "\n")

    def write_memories(self, folder: Path, image: bytes) -> list[Path]:
        """The files from which rtl/soc takes its flash and its fuses."""
        flash, fuses = folder / "flash.hex", folder / "fuses.hex"
        write_words(flash, image.ljust(FLASH_BYTES - PAGE_BYTES, _ERASED) + self.page)
        write_words(fuses, self.key_hash + self.counter + self.root_secret)
        return [flash, fuses]

    def read_memories(self, folder: Path) -> None:
        """Takes what a simulation left in those files."""
        self.page = _read_words(folder / "flash.hex")[-PAGE_BYTES:]
        fuses = _read_words(folder / "fuses.hex")
        self.key_hash, self.counter, self.root_secret = fuses[:32], fuses[32:64], fuses[64:]


@contextmanager
def powered(path: Path) -> Iterator[Chip]:
    """The chip of a file, which is saved however the block ends. One run at a time may have it."""
    Chip.load(path)
    real = path.resolve()
    try:
        held = FileLock(real.with_name(f".{real.name}.lock"), timeout=0).acquire()
    except Timeout:
        raise InputError(f"{path} is running already", "wait for that run to end") from None
    with held:
        chip = Chip.load(path)
        try:
            yield chip
        finally:
            chip.save(path)
