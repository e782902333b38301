"""Checked reading of the names and sizes in designs and flags."""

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


def size(label: str, value: object) -> int:
    """Bytes, from a number or from text such as "32K" or "5 MB". K is 1024."""
    found = re.fullmatch(r"([0-9]{1,10}) *(?:([km])i?)?b?", str(value).strip().lower())
    if not found:
        raise InputError(f"{label} {value!r:.60} is not a size; write it as 512, 32K or 5M")
    return int(found[1]) << {None: 0, "k": 10, "m": 20}[found[2]]
