"""The ledger's rows as lines, as JSON and as CSV."""

import csv
import json
import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import IO, Any

import numpy as np

from sigmote.archive.period import Period
from sigmote.audit.history import Span
from sigmote.audit.loops import Part, fixed, lay_out
from sigmote.blocks import Block, Column, Spool, Words
from sigmote.devices import ids
from sigmote.rows import format_time

START = re.compile(
    rb"device,stream,sequence,time,(?s:.*?)ledger_time,transaction,proof(,period)?(,file)?\r?\n"
)
"""How the CSV begins."""

_BEFORE = ("device", "stream", "sequence", "time")
_AFTER = ("ledger_time", "transaction", "proof")
# Wherever a cell could start, whichever separator the spreadsheet is set to.
_FORMULA = re.compile(r'(?:^|(?<=[;\t\r\n]))(?=[\s"]*[-=+@])')
_NOT_PLAIN = re.compile(rb'[^ -~]|["\\,;=+@]')
_QUOTED = re.compile(r'[",\r\n]')

Fates = Callable[[range], Words]


def inert(text: str) -> str:
    """Text that a spreadsheet will not run as a formula."""
    return _FORMULA.sub("'", text)


def _in_csv(text: str) -> str:
    text = inert(text)
    return '"' + text.replace('"', '""') + '"' if _QUOTED.search(text) else text


def _in_json(text: str) -> str:
    return json.dumps(text)[1:-1]


def _in_line(text: str) -> str:
    return text if text.isprintable() else ascii(text)[1:-1]


def _quoted_in_line(text: str) -> str:
    return _in_line(text).replace('"', '\\"')


def _escaped(words: Words, escape: Callable[[str], str]) -> Words:
    """Words of ASCII that no format treats specially stay as they are, in their buffer."""
    data, offsets = np.asarray(words.data), np.asarray(words.offsets)
    openings = data[offsets[:-1][offsets[:-1] < len(data)]].tobytes()
    if not (_NOT_PLAIN.search(words.data) or b"-" in openings or b" " in openings):
        return words
    escaped = [escape(word).encode() for word in words.strings()]
    return Words(words.codes, np.cumsum([0, *map(len, escaped)], dtype="i4"), b"".join(escaped))


def spell_period(period: Period) -> str:
    """As an interval of ISO 8601."""
    return "/".join(format_time(end) or ".." for end in (period.since_ns, period.until_ns))


def _origin(span: Span) -> dict[str, Any]:
    transaction = span.source and span.source.transaction
    return dict(
        zip(_AFTER, (format_time(span.ledger_time_ns), transaction, span.proof), strict=True)
    )


def lines(span: Span) -> Iterator[str]:
    """A line for each row of `span`, to be read by a person."""
    if not (block := span.block):
        return
    # The sequence number is padded, so each width has parts of its own.
    for digits in range(min(len(str(span.first)), 5), 6):
        stop = len(block) if digits == 5 else min(10**digits - span.first, len(block))
        start = max(10 ** (digits - 1) - span.first, 0) if digits > 1 else 0
        if start < stop:
            some = block if stop - start == len(block) else block.slice(start, stop)
            lead = f"{_in_line(ids.show(span.stream.device))} {' ' * (5 - digits)}"
            parts = [Part(span.first + start, lead, lead, " "), fixed(""), Part(some)]
            parts += [Part(None, "-"), *(p for each in some.columns for p in _line_cell(each))]
            parts.append(fixed("\n" if span.proof == "verified" else f"  {span.proof.upper()}\n"))
            yield from lay_out(parts, len(some))


def _line_cell(column: Column) -> Iterator[Part]:
    lead = f" {_in_line(column.name)}="
    if column.present is not None:
        yield Part(column, lead)
    if column.text:
        yield Part(_escaped(column.text, _quoted_in_line), f'{lead}"', ' "', '"')
    if column.units:
        yield Part(_escaped(column.units, _in_line), None, " ")
    yield fixed("")


def json_objects(span: Span, lead: str = "", end: str = "\n") -> Iterator[str]:
    """An object for each row of `span`, between `lead` and `end`."""
    if not (block := span.block):
        return
    place = json.dumps({"device": ids.show(span.stream.device), "stream": span.stream.id.hex()})
    parts = [
        Part(span.first, f'{lead}{place[:-1]}, "sequence": '),
        *_json_row(block, ", "),
        fixed(f", {json.dumps(_origin(span))[1:]}{end}"),
    ]
    yield from lay_out(parts, len(block))


def json_rows(block: Block) -> Iterator[str]:
    """What `Row.to_json` gives, as a line for each row."""
    return lay_out([*_json_row(block, "{"), fixed("}\n")], len(block))


def _json_row(block: Block, lead: str) -> list[Part]:
    parts = [
        fixed(f'{lead}"time": '),
        Part(block, '"', closing='"'),
        Part(None, 'null, "values": {', ', "values": {'),
        *(Part(c, *_members(c.name, ""), '"') for c in block.columns if c.present is not None),
        fixed("}"),
    ]
    for key in ("text", "units"):
        for column in block.columns:
            if words := getattr(column, key):
                leads = _members(column.name, f', "{key}": {{')
                parts.append(Part(_escaped(words, _in_json), *leads, '"'))
        parts.append(Part(None, "", "}"))
    return parts


@lru_cache(1024)
def _members(name: str, opening: str) -> tuple[str, str]:
    member = f'{json.dumps(name)}: "'
    return opening + member, f", {member}"


@dataclass
class _Channel:
    """Whether it needs more columns than one for its cells as they were written."""

    value: bool = False
    """Some cell has both a value and text."""
    unit: bool = False


class Table:
    """A column for each channel. Those are known only at the end, so rows wait on disk."""

    def __init__(
        self, waiting: Spool, edges: IO[str], fates: Fates | None, period: Period | None
    ) -> None:
        """`edges` takes a line for each block, with the cells before and after its channels."""
        self._waiting, self._edges, self._fates = waiting, edges, fates
        self._channels: dict[str, _Channel] = {}
        self._period = [spell_period(period)] if period else []

    def add(self, span: Span) -> None:
        if not (span.block and span.size):
            return
        for column in span.columns:
            channel = self._channels.setdefault(column.name, _Channel())
            channel.unit |= bool(column.units)
            if column.text and column.present is not None and not channel.value:
                channel.value = bool(np.logical_and(column.text.codes, column.present).any())
        place = f"{_in_csv(ids.show(span.stream.device))},{span.stream.id.hex()},"
        origin = "".join(
            f",{_in_csv(cell or '')}" for cell in (*_origin(span).values(), *self._period)
        )
        self._edges.write(json.dumps([place, origin]) + "\n")
        self._waiting.add(replace(span.block, first=span.first))

    def write(self, out: IO[str]) -> None:
        after = [*_AFTER, *["period"] * len(self._period), *(["file"] if self._fates else [])]
        taken, names = {*_BEFORE, *after, *self._channels}, []
        for name, channel in self._channels.items():
            names.append(_apart(name, taken) if name in (*_BEFORE, *after) else name)
            names += [_apart(f"{name} {more}", taken) for more, has in vars(channel).items() if has]
        csv.writer(out).writerow([*_BEFORE, *map(inert, names), *after])
        position = 0
        self._edges.seek(0)
        for block, (place, origin) in zip(self._waiting, map(json.loads, self._edges), strict=True):
            parts = [Part(block.first, place), fixed(","), Part(block)]
            parts += [*self._cells(block), fixed(origin)]
            if self._fates:
                parts += [fixed(","), Part(self._fates(range(position, position + len(block))))]
            out.writelines(lay_out([*parts, fixed("\r\n")], len(block)))
            position += len(block)

    def _cells(self, block: Block) -> Iterator[Part]:
        columns, comma = {column.name: column for column in block.columns}, fixed(",")
        for name, channel in self._channels.items():
            column = columns.get(name) or Column(name)
            values = [] if column.present is None else [Part(column, "", None)]
            text, units = (
                [Part(_escaped(words, _in_csv))] if words else []
                for words in (column.text, column.units)
            )
            yield from (comma, *text, *values)
            yield from (comma, *values) if channel.value else ()
            yield from (comma, *units) if channel.unit else ()


def _apart(name: str, taken: set[str]) -> str:
    while name in taken:
        name += "_"
    taken.add(name)
    return name


@contextmanager
def table(
    out: IO[str], fates: Fates | None = None, period: Period | None = None
) -> Iterator[Table]:
    """Gathers spans, and writes them at the end. `fates` adds a column that compares a file, and
    `period` one that says for which times the rows were asked."""
    with closing(Spool()) as waiting, tempfile.TemporaryFile("w+") as edges:
        gathered = Table(waiting, edges, fates, period)
        yield gathered
        gathered.write(out)
