"""Where passwords come from: a file, the environment or the terminal, and never a flag."""

import getpass
import os
import sys
from pathlib import Path

from sigmote import textfile
from sigmote.errors import InputError

MAX_BYTES = 4096


def given(file: str | Path | None = None) -> str | None:
    """The first line of `file` or of SIGMOTE_PASSWORD_FILE, else SIGMOTE_PASSWORD, even empty."""
    if name := file or os.environ.get("SIGMOTE_PASSWORD_FILE"):
        return textfile.read(Path(name), MAX_BYTES).partition("\n")[0].rstrip("\r")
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
