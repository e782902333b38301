"""Finds the objects that are rows in JSON of any length, holding one small value at a time."""

import json
import re
import unicodedata
from collections.abc import Iterator
from typing import Any

from sigmote.errors import InputError
from sigmote.readings.cells import Kind, kind, names_a_time
from sigmote.readings.cursor import Cursor
from sigmote.readings.header import COMMENT
from sigmote.readings.report import Report
from sigmote.readings.stamp import SERIAL, count_form
from sigmote.readings.table import MAX_LINE

MAX_DEPTH = 8
MAX_VALUE = 4 << 20
"""Bytes of an object that holds its readings in lists of values, and so is read at once."""

Flat = dict[str, str]
Found = Iterator[tuple[int, dict[str, Any], str]]
"""Each row's line and object, and its text if that is all of it."""

GLUE = re.compile(rb"[\s,]*+")
_MESSAGE = re.compile(rb'(?m)[A-Za-z][^{}"\n]*+$')
_COLON = re.compile(rb"\s*+:?\s*+")
_OPENING = re.compile(rb'\{\s*"\w+":\s*\[[ \t]*\n\s*\{')
_OBJECTS = re.compile(rb"\[\s*\{")
_WORDS = {None: "", True: "true", False: "false"}
_OF_THE_RADIO = re.compile(r"(?i)gateways?|rx_?(?:metadata|info)")
_MADE_KEY = re.compile(r"\d+|-[\w-]{19}|[0-9a-f-]{24,36}")
_LONG: Any = object()


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        raise ValueError("a key appears twice")
    return found


# Numbers stay text, so that no digit passes through a float.
_decode = json.JSONDecoder(
    parse_float=str, parse_int=str, parse_constant=str, object_pairs_hook=_unique
).raw_decode


def flatten(item: dict[str, Any], depth: int = 1) -> Flat:
    """Nested values get names such as `air.temperature` and `acceleration.0`."""
    if depth > MAX_DEPTH:
        raise RecursionError
    pairs: list[tuple[str, str]] = []
    for key, value in item.items():
        if isinstance(value, str):
            pairs.append((key, unicodedata.normalize("NFC", value)))
        elif isinstance(value, dict | list):
            inner = value if isinstance(value, dict) else {str(i): v for i, v in enumerate(value)}
            pairs += [(f"{key}.{name}", text) for name, text in flatten(inner, depth + 1).items()]
        else:
            pairs.append((key, _WORDS[value]))
    return _unique(pairs)


def _is_time(value: object) -> bool:
    if not isinstance(value, str):
        return False
    return kind(value) is Kind.DATE or count_form([value]) not in ("", SERIAL)


def _is_timed(item: object) -> bool:
    return isinstance(item, dict) and any(
        names_a_time(key)
        or (len(key) < 4 and _is_time(value))
        or kind(str(value)[:99]) is Kind.DATE
        for key, value in item.items()
        if not isinstance(value, dict | list)
    )


def _is_by_time(value: object) -> bool:
    return (
        isinstance(value, dict)
        and bool(value)
        and all(key[:1].isdigit() and _is_time(key) for key in value)
    )


def _is_by_id(item: dict[str, Any]) -> bool:
    """As a database exports its records: each has its time, under a key that was made for it."""
    return bool(item) and all(
        _MADE_KEY.fullmatch(key) and _is_timed(row) for key, row in item.items()
    )


def _is_keyed(item: dict[str, Any]) -> bool:
    return _is_by_time(item) or _is_by_id(item)


def _has_keyed_rows(item: dict[str, Any]) -> bool:
    """Whether an object below this one has rows under their times, and this one is no frame."""
    inner = [value for value in item.values() if isinstance(value, dict)]
    found = [each for each in inner if _is_keyed(each) or _has_keyed_rows(each)]
    return any(isinstance(row, dict) for each in found for row in each.values()) or bool(
        found and not _keyed(item)
    )


def _tabulated(item: dict[str, Any]) -> tuple[list[dict[str, Any]], list[str]]:
    """The rows of an object with a list for each row or for each column, and the keys of those."""
    if _is_keyed(item):
        return _keyed(item), list(item)
    lists = {key: value for key, value in item.items() if isinstance(value, list) and value}
    for key, rows in lists.items():
        if all(isinstance(row, list) for row in rows) and any(map(_is_time, rows[0])):
            width = max(map(len, rows))
            heads = [k for k, v in lists.items() if [type(n) for n in v] == [str] * width][:1]
            heads = [k for k in heads if len(set(lists[k])) == width]
            time = list(map(_is_time, rows[0])).index(True)
            names = [f"column_{i + 1}" if i != time else "time" for i in range(width)]
            names = lists[heads[0]] if heads else names
            return [dict(zip(names, row, strict=False)) for row in rows], [key, *heads]
        if names_a_time(key) and _is_time(rows[0]):
            keys = [other for other in lists if len(lists[other]) == len(rows)]
            return [{key: lists[key][i] for key in keys} for i in range(len(rows))], keys
    return [], []


def _keyed(item: dict[str, Any]) -> list[dict[str, Any]]:
    """The rows of an object whose keys are their times, or of a frame as pandas saves it."""
    if _is_by_time(item):
        rows = {key: row if isinstance(row, dict) else {"value": row} for key, row in item.items()}
        return [{"time": key} | row for key, row in rows.items()]
    if _is_by_id(item):
        return [row | {"outer.key" if "key" in row else "key": key} for key, row in item.items()]
    index = next(iter(item.values()), None)
    if not (index and isinstance(index, dict) and all(key[:1].isdigit() for key in index)):
        return []
    if any(not isinstance(each, dict) or each.keys() != index.keys() for each in item.values()):
        return []
    rows = {key: {name: column[key] for name, column in item.items()} for key in index}
    if _is_by_time(rows):
        return _keyed(rows)
    return list(rows.values()) if any(map(names_a_time, item)) else []


def _holds_rows(value: object, key: str = "") -> bool:
    if isinstance(value, dict):
        return any(_holds_rows(v, k) for k, v in value.items()) or bool(_tabulated(value)[0])
    if not isinstance(value, list) or not value or _OF_THE_RADIO.fullmatch(key):
        return False
    return isinstance(value[0], dict) and (_is_timed(value[0]) or any(map(_holds_rows, value)))


class Walk:
    """What stands around the only list of rows goes to the report. Where there are several lists,
    it tells them apart, and so becomes cells of their rows."""

    def __init__(self, cursor: Cursor, report: Report, released: bool) -> None:
        self._cursor, self._report, self._released = cursor, report, released
        self._asides = report.above
        self.unit = ""
        """Of the values in the list that is being read, if a key beside it states one."""
        self.lists = 0

    def rows(self, context: Flat, depth: int = 0, closing: bytes = b"") -> Found:
        """Those at the top of the file, or in a list up to its `closing`."""
        cursor = self._cursor
        if depth > 2 * MAX_DEPTH:
            raise self._report.error(f"is nested over {MAX_DEPTH} deep; flatten it", cursor.line)
        while (first := cursor.skip(GLUE)) not in (b"", closing):
            line, column = cursor.line, ""
            try:
                if first == b"[":
                    cursor.advance(1)
                    self.lists += 1
                    yield from self.rows(context, depth + 1, b"]")
                elif first == b"{":
                    yield from self._object(context, depth)
                elif _MESSAGE.match(cursor.peek(400)) or COMMENT.match(
                    cursor.peek(8).decode(errors="ignore")
                ):
                    text = next(cursor.lines())[1]
                    private = any(f'"{name}"' in text for name in self._report.ignored)
                    self._set_aside({} if private or text.startswith("```") else {"": text})
                else:
                    raise ValueError("it is not an object")
                continue
            except InputError:
                raise
            except _Unfinished:
                return
            except json.JSONDecodeError as error:
                problem, column = error.msg, f"column {error.colno}" * (error.lineno == 1)
            except ValueError as error:
                problem = str(error)
            except RecursionError:
                problem = f"it is nested over {MAX_DEPTH} deep"
            self._report.bad_row(f"is not a row of JSON: {problem}; correct it", line, column)
            next(cursor.lines(), None)
        cursor.advance(len(first))

    def _value(self) -> tuple[Any, str]:
        """The value at the cursor, which stays, and its text; _LONG if it is too long to hold."""
        size, limit = 1024, MAX_LINE
        while True:
            raw = self._cursor.peek(size)
            text = raw.decode(errors="ignore")
            try:
                value, end = _decode(text)
                if end < len(text) or len(raw) < size:
                    return value, text[:end]
            except json.JSONDecodeError as error:
                open_string = error.msg.startswith("Unterminated")
                if len(text[error.pos :].strip()) > 8 * (len(raw) == size) and not open_string:
                    raise
                if len(raw) < size and not self._cursor.more():
                    raise error if self._cursor.whole else _Unfinished from None
            if len(raw) == size:
                if size >= limit and (limit == MAX_VALUE or _OBJECTS.search(raw)):
                    return _LONG, ""
                limit = MAX_VALUE if size >= limit else limit
                size = min(limit, size * 8)

    def _object(self, context: Flat, depth: int, path: str | None = None) -> Found:
        """`path` is given for a member of another object."""
        cursor, line = self._cursor, self._cursor.line
        item, text = (_LONG, "") if _OPENING.match(cursor.peek(200)) else self._value()
        size = len(text.encode())
        if item is not _LONG and path is None and not self._is_around_rows(item, text):
            cursor.advance(size)
            self._asides = self._report.below
            keyed = [] if self._released else _keyed(item)
            for row in keyed or [item]:
                yield line, context | row, "" if context or keyed else text
            return
        known = {} if item is _LONG else item
        rows, used = _tabulated(known)
        holders = used or [key for key, value in known.items() if _holds_rows(value, key)]
        held = set(holders)
        beside = flatten({key: value for key, value in known.items() if key not in held})
        self.unit = (beside.get("unit") or beside.get("units") or self.unit).strip()
        followed = cursor.peek(size + 200)[size:].lstrip().startswith(b"{") or self.lists > 1
        attached = bool(known) and (bool(context) or (path is None and (depth > 0 or followed)))
        if attached:
            context = context | {_unlike(name, text, path): cell for name, cell in beside.items()}
        else:
            self._set_aside(beside, path)
        if rows:
            cursor.advance(size)
            self._asides = self._report.below
            yield from ((line, context | row, "") for row in rows)
        else:
            yield from self._members(context, depth + 1, path, holders if known else None)

    def _is_around_rows(self, item: dict[str, Any], text: str) -> bool:
        return ("[" in text and _holds_rows(item)) or (not self._released and _has_keyed_rows(item))

    def _members(
        self, context: Flat, depth: int, path: str | None, holders: list[str] | None
    ) -> Found:
        """Descend into an object. `holders` are its keys with rows, unless it is too long."""
        cursor, count = self._cursor, 0
        if depth > MAX_DEPTH:
            raise RecursionError
        cursor.advance(1)
        while (first := cursor.skip(GLUE)) == b'"':
            key, text = self._value()
            cursor.advance(len(text.encode()))
            first, name = cursor.skip(_COLON), f"{path}.{key}" if path else str(key)
            streamed = holders is None and not count and _OBJECTS.match(cursor.peek(200))
            value, text = (_LONG, "") if streamed and not cursor.whole else self._value()
            if value is not _LONG and not _holds_rows(value, key):
                cursor.advance(len(text.encode()))
                self._set_aside(flatten({key: value}) if holders is None else {}, path)
                continue
            count += 1
            named = len(holders) > 1 if holders else count > 1
            own = context | {"series": name} if named else context
            if first == b"{":
                yield from self._object(own, depth, name)
            elif _OBJECTS.match(cursor.peek(200)):
                self._set_aside({} if own else {"rows": name})
                cursor.advance(1)
                self.lists += 1
                yield from self.rows(own, depth, b"]")
            else:
                raise ValueError(f"a value is over {MAX_VALUE >> 20} MiB long")
        if first not in (b"}", b""):
            raise ValueError("a key is expected")
        cursor.advance(len(first))

    def _set_aside(self, pairs: Flat, path: str | None = None) -> None:
        for key, cell in sorted(pairs.items()):
            name = f"{path}.{key}" if path else key
            if key not in self._report.ignored:
                self._asides.add(" ".join(f"{name}: {cell}".removeprefix(": ").split()))


class _Unfinished(Exception):
    """The rest of a value has not arrived yet."""


def _unlike(name: str, text: str, path: str | None) -> str:
    """A key from around the rows must not hide one of their own."""
    return f"{path or 'outer'}.{name}" if text.count(json.dumps(name) + ":") > 1 else name
