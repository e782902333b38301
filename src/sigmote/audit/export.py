"""The ledger's rows as JSON and as CSV."""

import csv
import json
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from sigmote.audit.history import Span
from sigmote.devices import ids
from sigmote.rows import format_time

START = re.compile(
    rb"device,stream,sequence,time,(?s:.*?)ledger_time,transaction,proof(,file)?\r?\n"
)
"""How the CSV begins."""

_BEFORE = ("device", "stream", "sequence", "time")
_AFTER = ("ledger_time", "transaction", "proof")
# Wherever a cell could start, whichever separator the spreadsheet is set to.
_FORMULA = re.compile(r'(?:^|(?<=[;\t\r\n]))(?=[\s"]*[-=+@])')


def records(span: Span) -> Iterator[dict[str, Any]]:
    """A JSON object for each row of `span`."""
    place = {"device": ids.show(span.stream.device), "stream": span.stream.id.hex()}
    origin = {
        "ledger_time": format_time(span.ledger_time_ns),
        "transaction": span.source and span.source.transaction,
        "proof": span.state,
    }
    for sequence, row in enumerate(span.rows, span.first):
        yield {**place, "sequence": sequence, **row.to_json(), **origin}


def inert(text: str) -> str:
    """Text that a spreadsheet will not run as a formula."""
    return _FORMULA.sub("'", text)


class Table:
    """One column for each channel. Those are known only at the end, so rows wait on disk."""

    def __init__(self, waiting: IO[str], fates: Iterator[str] | None) -> None:
        self._waiting, self._fates = waiting, fates
        self._channels: dict[str, None] = {}

    def add(self, span: Span) -> None:
        if span.rows:
            self._channels |= dict.fromkeys(span.rows[0].values)
        self._waiting.writelines(json.dumps(record) + "\n" for record in records(span))

    def write(self, out: IO[str]) -> None:
        after = [*_AFTER, *(["file"] if self._fates else [])]
        taken = {*_BEFORE, *after, *self._channels}
        names = [_apart(n, taken) if n in (*_BEFORE, *after) else n for n in self._channels]
        writer = csv.writer(out)
        writer.writerow([*_BEFORE, *map(inert, names), *after])
        self._waiting.seek(0)
        for record in map(json.loads, self._waiting):
            record["file"] = next(self._fates) if self._fates else ""
            record["device"], record["transaction"] = map(
                inert, (record["device"], record["transaction"])
            )
            values = [record["values"].get(name) for name in self._channels]
            writer.writerow([*(record[n] for n in _BEFORE), *values, *(record[n] for n in after)])


def _apart(name: str, taken: set[str]) -> str:
    while name in taken:
        name += "_"
    return name


@contextmanager
def table(out: IO[str], fates: Iterator[str] | None = None) -> Iterator[Table]:
    """Gathers spans, and writes them at the end. `fates` adds a column that compares a file."""
    with tempfile.TemporaryFile("w+") as waiting:
        gathered = Table(waiting, fates)
        yield gathered
        gathered.write(out)
