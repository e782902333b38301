"""Files that commands write. A slip in a name must never cost a key, an outbox or readings."""

import os
import secrets
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from re import Pattern
from typing import IO

from sigmote.errors import InputError

_START_BYTES = 1 << 20


def check(path: Path, earlier: Pattern[bytes]) -> None:
    """Refuse `path` if it holds anything but an output whose start `earlier` matches."""
    if not path.exists() or path.is_fifo() or path.is_char_device():
        return
    with path.open("rb") as file:
        start = file.read(_START_BYTES)
    if start and not earlier.match(start):
        raise InputError(
            f"{path} exists and is no earlier output of this kind; choose another name, or "
            "remove it first"
        )


@contextmanager
def replacing(path: Path, earlier: Pattern[bytes], private: bool = False) -> Iterator[IO[str]]:
    """A text file that takes the place of `path` once it is whole, if `check` allows that.

    Only its owner can read a `private` one. Any other is no more open than the one it replaces.
    """
    check(path, earlier)
    if path.exists() and not path.is_file():  # A pipe or a device cannot be replaced.
        with path.open("w", encoding="utf-8", newline="") as file:
            yield file
        return
    path = path.resolve()
    path.parent.stat()
    mode = 0o600 if private else stat.S_IMODE(path.stat().st_mode) if path.exists() else 0o666
    with drafted(path, mode) as file:
        yield file
        check(path, earlier)


@contextmanager
def drafted(path: Path, mode: int = 0o666) -> Iterator[IO[str]]:
    """A text file that takes the place of `path` once it is whole, whatever was there."""
    draft = path.with_name(f".{path.name[:100]}.{secrets.token_hex(4)}")
    descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode)
    try:
        with os.fdopen(descriptor, "w", encoding="utf-8", newline="") as file:
            yield file
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
