"""A file is sent. Any edit of its meaning fails the audit; saving it in another way does not."""

import copy
import csv
import gzip
import io
import json
import random
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import pytest

from sigmote import delivery, readings
from sigmote.outbox import Outbox
from support.memory_ledger import Memory

# For each kind of column: its unit, a cell, and a cell with another meaning.
KINDS = {
    "temp": ("degC", lambda r: f"{r.uniform(-9, 30):.2f}", lambda cell: cell + "0"),
    "count": ("", lambda r: str(r.randrange(900)), lambda cell: str(int(cell) + 1)),
    "state": ("", lambda r: r.choice(["OK", "ALARM", "door, open", "Störung"]), str.swapcase),
    "lot": (
        "",
        lambda r: r.choice(["0091", "12E3", "A77"]),
        {"0091": "91", "12E3": "12000", "A77": "A78"}.get,
    ),
    "level": ("m", lambda r: r.choice(["1.5", "ERR", ""]), {"1.5": "", "ERR": "", "": "0.0"}.get),
    "wind": ("", lambda r: f"{r.randrange(20)} m/s", lambda cell: cell.replace("m/s", "km/h")),
}


@dataclass
class Sheet:
    above: list[str]
    names: list[str]
    units: list[str]
    rows: list[list[str]]
    below: list[str]

    def text(self, comma=False, backwards=False, **dialect):
        out, step = io.StringIO(), -1 if backwards else 1
        cells = [[c.replace(".", ",") if comma else c for c in row] for row in self.rows]
        table = [self.names, *([self.units] if any(self.units[1:]) else []), *cells]
        lines = [
            *([x] for x in self.above),
            *(x[::step] for x in table),
            *([x] for x in self.below),
        ]
        csv.writer(out, **{"lineterminator": "\n", **dialect}).writerows(lines)
        return out.getvalue()


def invented(seed):
    chance = random.Random(seed)
    names = ["temp", *chance.sample(sorted(KINDS.keys() - {"temp"}), 4)]
    start = datetime(2026, 1, 13, tzinfo=UTC) + timedelta(hours=chance.randrange(5000))
    rows = [
        [
            f"{start + timedelta(minutes=n):%Y-%m-%dT%H:%M:%SZ}",
            *(KINDS[c][1](chance) for c in names),
        ]
        for n in range(chance.randrange(6, 10))
    ]
    above = ["Cold room B", "Serial 77-A"][: seed % 3]
    units = ["", *(KINDS[name][0] if seed % 4 else "" for name in names)]
    return Sheet(above, ["time", *names], units, rows, ["End of log"][: seed % 2])


def edits(sheet):
    def edited(change):
        change(other := copy.deepcopy(sheet))
        return other

    def put(lines, at, text):
        return edited(lambda other: lines(other).__setitem__(at, text))

    for at, row in enumerate(sheet.rows):
        yield put(lambda s, at=at: s.rows[at], 0, row[0].replace(":00Z", ":01Z"))
        for column, name in enumerate(sheet.names[1:], 1):
            yield put(lambda s, at=at: s.rows[at], column, KINDS[name][2](row[column]))
        yield edited(lambda s, at=at: s.rows.pop(at))
    for column, name in enumerate(sheet.names[1:], 1):
        yield put(lambda s: s.names, column, f"{name}2")
        if name != "wind" and any(sheet.units):  # A cell's own unit outranks its column's.
            yield put(lambda s: s.units, column, "ft")
    for side in "above", "below":
        for at, line in enumerate(getattr(sheet, side)):
            yield put(lambda s, side=side: getattr(s, side), at, line + " (copy)")
            yield edited(lambda s, side=side, at=at: getattr(s, side).pop(at))
    for cell in "approved", "1", "":
        more = [[*row, cell] for row in sheet.rows]
        yield Sheet(sheet.above, [*sheet.names, "qa"], [*sheet.units, ""], more, sheet.below)


def other_ways(sheet, path):
    yield sheet.text(lineterminator="\r\n").encode("utf-8-sig")
    yield sheet.text(quoting=csv.QUOTE_ALL).encode("cp1252")
    yield sheet.text(delimiter="\t").encode("utf-16")
    yield sheet.text(comma=True, delimiter=";").encode()
    yield sheet.text(backwards=True).encode()
    yield sheet.text().replace("Z,", "+00:00,").rstrip().encode()
    yield gzip.compress(sheet.text().encode())
    # A spreadsheet pads every line to the table's width.
    padded = sheet.text()
    for line in *sheet.above, *sheet.below:
        padded = padded.replace(line, line + "," * (len(sheet.names) - 1))
    yield padded.encode()
    if not (sheet.above or sheet.below):
        yield "\n".join(json.dumps(row.to_json()) for row in readings.read(path)).encode()


@pytest.mark.parametrize("seed", range(6))
def test_edits_fail_and_other_ways_of_saving_pass(site, tmp_path, seed):
    sheet, sender = invented(seed), site.device("a")
    (path := tmp_path / "sent.csv").write_text(sheet.text())
    with Outbox(tmp_path / "outbox") as outbox, readings.open(path) as file:
        assert delivery.send(site.ledger, sender.key, outbox, file, delivery.Policy(3)).ok
    ledger = Memory()
    for committed in site.ledger.history(stream := site.ledger.streams()[0]):
        ledger.commit(lambda *_, data=committed.batch: data, stream=stream.id)

    def audit(data):
        (other := tmp_path / "other.csv").write_bytes(data)
        return ledger.audit_file(other)

    for data in path.read_bytes(), *other_ways(sheet, path):
        result = audit(data)
        assert (result.passed, result.unchecked, result.tally.findings) == (True, {}, []), data
    for other in edits(sheet):
        assert not audit(other.text().encode()).passed, other.text()
