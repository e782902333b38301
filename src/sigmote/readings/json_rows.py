"""JSON: an object a row. It is flat, SenML, or as sigmote prints it, with `time` and `values`."""

import re
from collections.abc import Iterator
from typing import Any

from sigmote.readings import senml
from sigmote.readings.cells import names_a_time
from sigmote.readings.cursor import Cursor
from sigmote.readings.json_walk import MAX_DEPTH, Flat, Walk, flatten
from sigmote.readings.keyed import Item, Key, Keyed
from sigmote.readings.report import Report

_COMMENTS = re.compile(
    rb"(?:\s|(?:#|//|```).*|[A-Za-z][^\n{,;\t]*+\n)*+"
)  # And a board's greeting.
_START = re.compile(rb'\{\s*(?:["}]|$)|\[\s*(?:[{\]]|$)')
_TOKEN = re.compile(r'("(?:[^"\\]|\\.)*+")(\s*:)?|[-+.\w]+')
_PARTS = {"values": "value", "text": "text", "units": "unit"}


def _slot(token: re.Match[str]) -> str:
    return token[0] if token[2] else '"\1"' if token[1] else "\2"


class JsonRows(Keyed):
    @staticmethod
    def fits(cursor: Cursor) -> bool:
        cursor.skip(_COMMENTS)
        return _START.match(cursor.peek(400)) is not None

    def __init__(self, cursor: Cursor, released: bool, report: Report) -> None:
        self._released = released
        self._format = ""
        self._time_key = self._others = ""
        """For rows with `values`: the key of their time, and the part of any other key."""
        super().__init__(cursor, report, whole=released)
        report.facts["Format"] = self._format

    def _choose_format(self, first: dict[str, Any], flat: Flat, listed: bool) -> None:
        self._format = "SenML" if listed and not self._released and senml.fits(flat) else "JSON"
        if isinstance(first.get("values"), dict):
            self._time_key = (
                "time" if "time" in first else next(filter(names_a_time, first), "time")
            )
            self._others = "left out" if self._released or "sequence" in first else "beside"

    def _key(self, name: str) -> Key:
        if not self._time_key:
            return "value", name
        outer, dot, inner = name.partition(".")
        if dot and outer in _PARTS and (outer == "values" or not self._released):
            return _PARTS[outer], inner
        return "time" if name == self._time_key else self._others, name

    def _items(self, cursor: Cursor) -> Iterator[Item]:
        walk, packs = Walk(cursor, self._report, self._released), {0: senml.Pack()}
        for line, item, written in walk.rows({}):
            try:
                flat = flatten(item)
                if not self._format:
                    self._choose_format(item, flat, walk.lists > 0)
                if self._format == "SenML":
                    packs = {walk.lists: packs.get(walk.lists) or senml.Pack()}
                    if cells := packs[walk.lists].cells(flat):
                        yield Item(line, cells)
                    continue
                cells = {self._key(name): cell for name, cell in flat.items()}
                if self._time_key and self._time_key not in flat:
                    cells, written = {("time", self._time_key): "", **cells}, ""
                if walk.unit and ("value", "value") in cells:
                    cells["unit", "value"], written = walk.unit, ""
                yield Item(line, cells, written)
            except ValueError as error:
                self._report.bad_row(f"{error}; correct the line", line)
            except RecursionError:
                self._report.bad_row(f"is nested over {MAX_DEPTH} deep; flatten it", line)

    def _template(self, written: str) -> str:
        return _TOKEN.sub(_slot, written)
