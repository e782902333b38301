"""Checked reading of the tables of a design file."""

import difflib
import math
import re
from collections.abc import Collection, Mapping
from typing import Any

from sigmote.errors import InputError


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


class Table:
    """Remembers which keys were asked for, so that `finish` can refuse the others."""

    def __init__(self, path: str, content: object) -> None:
        if not isinstance(content, Mapping):
            raise InputError(f"{path} must be a table; write [{path}] and its keys below it")
        self._path = path
        self._asked: list[str] = []
        self.content: Mapping[str, Any] = content

    def label(self, key: str) -> str:
        return f"{self._path}.{key}" if self._path else key

    def get(self, key: str, default: Any = None) -> Any:
        self._asked.append(key)
        value = self.content.get(key, default)
        if value is None:
            typed = difflib.get_close_matches(key, self.content.keys() - set(self._asked), 1)
            remedy = f"is {typed[0]} a slip?" if typed else "add it"
            raise InputError(f"{self.label(key)} is missing; {remedy}")
        return value

    def has(self, key: str) -> bool:
        self._asked.append(key)
        return key in self.content

    def table(self, key: str) -> "Table":
        return Table(self.label(key), self.get(key, {}))

    def number(self, key: str, low: float, high: float, default: float | None = None) -> float:
        value = self.get(key, default)
        if type(value) not in (int, float) or not low <= value <= high or math.isnan(value):
            raise InputError(
                f"{self.label(key)} is {value!r:.60}; give a number from {low:g} to {high:g}, "
                "without quotes or a unit"
            )
        return float(value)

    def optional(self, key: str, low: float, high: float) -> float | None:
        return self.number(key, low, high) if self.has(key) else None

    def integer(self, key: str, low: int, high: int, default: int | None = None) -> int:
        value = self.get(key, default)
        if type(value) is not int or not low <= value <= high:
            raise InputError(
                f"{self.label(key)} is {value!r:.60}; give a whole number from {low} to {high}"
            )
        return value

    def flag(self, key: str, default: bool) -> bool:
        value = self.get(key, default)
        if not isinstance(value, bool):
            raise InputError(f"{self.label(key)} is {value!r:.60}; write true or false")
        return value

    def text(self, key: str, default: str | None = None) -> str:
        value = self.get(key, default)
        if not isinstance(value, str) or len(value) > 1000 or not value.isprintable():
            raise InputError(f"{self.label(key)} is {value!r:.60}; give one line of text in quotes")
        return value

    def finish(self) -> None:
        for key in self.content:
            choice("the key", self.label(key), dict.fromkeys(map(self.label, self._asked)))
