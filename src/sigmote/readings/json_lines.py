"""JSON Lines: an object a row, either flat or as sigmote prints it, with `time` and `values`."""

import json
import re
from collections.abc import Iterator
from typing import Any

from sigmote.readings.cells import names_a_time
from sigmote.readings.header import COMMENT
from sigmote.readings.report import Report, quote
from sigmote.readings.source import MAX_LINE, Lines
from sigmote.readings.table import Record, Table

MAX_DEPTH = 8
MAX_KEYS = 1024

_OPENING = re.compile(r'\{\s*"\w+":\s*\[')
_WORDS = {None: "", True: "true", False: "false"}


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        raise ValueError("a key appears twice")
    return found


# Numbers stay text, so that no digit passes through a float.
_decode = json.JSONDecoder(
    parse_float=str, parse_int=str, parse_constant=str, object_pairs_hook=_unique
).decode


def _flatten(item: dict[str, Any], depth: int = 1) -> dict[str, str]:
    """Nested values get names such as `air.temperature` and `acceleration.0`."""
    if depth > MAX_DEPTH:
        raise RecursionError
    pairs: list[tuple[str, str]] = []
    for key, value in item.items():
        if isinstance(value, str):
            pairs.append((key, value.replace("\n", " ")))
        elif isinstance(value, dict | list):
            inner = value if isinstance(value, dict) else {str(i): v for i, v in enumerate(value)}
            pairs += [(f"{key}.{name}", text) for name, text in _flatten(inner, depth + 1).items()]
        else:
            pairs.append((key, _WORDS[value]))
    return _unique(pairs)


def _texts(lines: Lines) -> Lines:
    """Each line without the brackets and commas of an array; an indented object as one line."""
    start, held, closing = 0, "", ""
    for line, text in lines:
        bare = text.strip().removeprefix("[").removesuffix("]").strip().removesuffix(",")
        if held:
            held += text
            if text.startswith(closing) or len(held) > MAX_LINE:
                yield start, held.rstrip(" ],")
                held = ""
        elif bare == "{":
            start, held, closing = line, bare, text[: len(text) - len(text.lstrip())] + "}"
        elif bare and (bare[0] == "{" or not COMMENT.match(bare)):
            yield line, text.rstrip() if bare == text.strip() else bare
    if held:
        yield start, held


def _unwrap(item: dict[str, Any]) -> list[dict[str, Any]]:
    """The rows of an object such as {"site": "roof", "data": [...]}; else the object itself."""
    lists = [v for v in item.values() if isinstance(v, list) and v and isinstance(v[0], dict)]
    timed = len(lists) == 1 and all(
        isinstance(row, dict) and any(map(names_a_time, row)) for row in lists[0]
    )
    return lists[0] if timed else [item]


def _objects(lines: Lines, report: Report) -> Iterator[tuple[int, dict[str, Any]]]:
    wrapped = False
    for line, text in _texts(lines):
        if text.startswith(("]", "}")) if wrapped else _OPENING.fullmatch(text):
            # The first or last line of {"readings": [...], "rows": 2}, as `read --json` prints it.
            report.warn(f"passed over line {line}, around the readings: {quote(text)}")
            wrapped = not wrapped
            continue
        column = ""
        try:
            items = _decode(f"[{text}]")
            if all(isinstance(item, dict) for item in items):
                rows = [row for item in items for row in _unwrap(item)] if "[" in text else items
                if rows != items:
                    report.warn(f"line {line}: passed over what stands around the list of readings")
                yield from ((line, row) for row in rows)
                continue
            problem = "it is not an object"
        except json.JSONDecodeError as error:
            problem, column = error.msg, f"column {error.pos}"
        except ValueError as error:
            problem = str(error)
        except RecursionError:
            problem = f"it is nested over {MAX_DEPTH} deep"
        report.bad_row(
            f"is not a row of JSON Lines: {problem}; write one whole object on each line",
            line,
            column,
        )


class JsonLines(Table):
    def __init__(self, lines: Lines, report: Report) -> None:
        self._report = report
        self.names, self.units = [], []
        self._time_key: str | None = None
        self._other_keys: list[str] = []
        self._started = False
        for line, cells in self._rows(lines):
            self._merge_names(list(cells), line)
        if not self._started:
            raise report.no_rows()
        if self._time_key is not None:
            self.names.insert(0, self._time_key)
            self.fixed_time_column = 0
        report.facts["Format"] = "JSON Lines"

    def _merge_names(self, keys: list[str], line: int) -> None:
        """A key that earlier rows left out goes before the key that follows it here."""
        if keys == self.names:
            return
        position = len(self.names)
        for key in reversed(keys):
            if key in self.names:
                position = self.names.index(key)
            else:
                self.names.insert(position, key)
                self._check_names(line)

    def _check_names(self, line: int) -> None:
        if len(self.names) > MAX_KEYS:
            raise self._report.error(
                f"brings the file to over {MAX_KEYS} keys; use the same keys in each row", line
            )

    def _rows(self, lines: Lines) -> Iterator[tuple[int, dict[str, str]]]:
        for line, item in _objects(lines, self._report):
            if not self._started and isinstance(item.get("values"), dict):
                timed = "time" if "time" in item else next(filter(names_a_time, item), "time")
                self._time_key = timed
                self._other_keys = [key for key in item if key not in (timed, "values")]
            self._started = True
            try:
                yield line, self._cells(item)
            except ValueError as error:
                self._report.bad_row(f"{error}; correct the line", line)
            except RecursionError:
                self._report.bad_row(f"is nested over {MAX_DEPTH} deep; flatten it", line)

    def _cells(self, item: dict[str, Any]) -> dict[str, str]:
        if self._time_key is None:
            return _flatten(item)
        self._time = item.get(self._time_key) or ""
        if not isinstance(item.get("values"), dict):
            raise ValueError('has no "values" object, as the first row does')
        if not isinstance(self._time, str):
            raise ValueError(f"{quote(self._time_key)} is neither text nor a number")
        return _flatten(item["values"])

    def records(self, lines: Lines) -> Iterator[Record]:
        if self._other_keys:
            self._report.warn(f'passed over keys outside "values": {", ".join(self._other_keys)}')
        start = 0 if self._time_key is None else 1
        for line, found in self._rows(lines):
            cells = [found.pop(name, "") for name in self.names[start:]]
            if found:
                self.names += found
                cells += found.values()
                self._check_names(line)
            yield line, [self._time, *cells] if start else cells

    def place(self, column: int) -> str:
        return f"key {quote(self.names[column])}"
