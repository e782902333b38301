"""Amounts as people read and type them."""

import re

from sigmote.errors import InputError


def counted(count: int, noun: str) -> str:
    ending = "es" if noun.endswith("ch") else "s"
    return f"{count:,} {noun}{ending * (count != 1)}"


def parse_size(label: str, value: object) -> int:
    """Bytes, from a number or from text such as "32K" or "5 MB". K is 1024."""
    found = re.fullmatch(r"([0-9]{1,10}) *(?:([km])i?)?b?", str(value).strip().lower())
    if not found:
        raise InputError(f"{label} {value!r:.60} is not a size; write it as 4096, 4K or 1M")
    return int(found[1]) << {None: 0, "k": 10, "m": 20}[found[2]]
