"""Checked reading of the names in designs and flags."""

import difflib
import re
from collections.abc import Collection

from sigmote.errors import InputError

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,31}")


def check_name(what: str, name: str) -> None:
    if not _NAME.fullmatch(name):
        raise InputError(f"{what} {name!r:.60} needs a name of up to 32 letters, digits, - and _")


def suggest(word: object, known: Collection[str]) -> str:
    close = difflib.get_close_matches(str(word).lower(), known, 1)
    return f"did you mean {close[0]}?" if close else f"use one of {', '.join(known)}"


def choice(label: str, value: object, known: Collection[str]) -> str:
    if not isinstance(value, str) or value not in known:
        raise InputError(f"{label} {value!r:.60} is unknown; {suggest(value, known)}")
    return value
