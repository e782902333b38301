"""Where passwords come from: a file, the environment or the terminal, and never a flag."""

import codecs
import getpass
import os
import sys
import unicodedata
from pathlib import Path

from sigmote._core import textfile
from sigmote.errors import InputError

MAX_BYTES = 4096


class _FromFile(str):
    """A password, with the other ways in which its file may have been read when a key was made."""

    others: tuple[str, ...]


def _first_line(text: str) -> str:
    return text.partition("\n")[0].rstrip("\r")


def _from_file(raw: bytes) -> str:
    """Its bytes, as geth takes them. No guess at an encoding may decide whether a key opens."""
    if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = _first_line(raw.decode("utf-16", "replace"))
        password = _FromFile(raw.hex() if "\ufffd" in text else text)
        password.others = (text,)
    else:
        password = _FromFile(_first_line(os.fsdecode(raw.removeprefix(codecs.BOM_UTF8))))
        password.others = (
            _first_line(os.fsdecode(raw)),
            _first_line(raw.decode("cp1252", "replace")),
        )
    return password


def spellings(password: str) -> list[str]:
    """What to try on a key file. ethers normalises a password, and geth does not."""
    each = (password, *(password.others if isinstance(password, _FromFile) else ()))
    return list(dict.fromkeys(s for p in each for s in (p, unicodedata.normalize("NFKC", p))))


def given(file: str | Path | None = None) -> str | None:
    """The first line of `file` or of SIGMOTE_PASSWORD_FILE, else SIGMOTE_PASSWORD, even empty."""
    if name := file or os.environ.get("SIGMOTE_PASSWORD_FILE"):
        return _from_file(textfile.read_bytes(Path(name), MAX_BYTES))
    return os.environ.get("SIGMOTE_PASSWORD")


def ask(name: str, file: str | Path | None = None, *, new: bool = False) -> str:
    """The given password for key file `name`, or else one typed at the terminal (twice if new)."""
    if (password := given(file)) is not None:
        return password
    if not _has_terminal():
        raise InputError(
            f"{name} needs a password, and there is no terminal to ask on; set SIGMOTE_PASSWORD "
            "(it may be empty, for development) or name a file in SIGMOTE_PASSWORD_FILE"
        )
    password = getpass.getpass(f"{'New password' if new else 'Password'} for {name}: ")
    if new and getpass.getpass("Again: ") != password:
        raise InputError("the two passwords differ; try again")
    return password


def _has_terminal() -> bool:
    """Standard input may be carrying rows, so a prompt must not fall back on it."""
    try:
        os.close(os.open("/dev/tty", os.O_RDWR | os.O_NOCTTY))
    except OSError:
        return False
    return sys.stdin.isatty() or sys.stderr.isatty()
