"""The rows of one message, by the reader of files."""

import csv
import io
import json
import re
import tempfile
from contextlib import suppress
from dataclasses import replace
from typing import Any

from sigmote import batch, readings
from sigmote.blocks import Block
from sigmote.collect.routes import Route
from sigmote.errors import InputError
from sigmote.notes import Note
from sigmote.readings.report import CellError
from sigmote.readings.single import Cells
from sigmote.rows import Row

MAX_BYTES = 1 << 20
MAX_ROWS = 10_000

_NAME = "the message"
_VALUE = "value"
_SEPARATORS = ",;\t|"
_LIST_OF_VALUES = re.compile(r'\[\s*[-\d"tfn]')
_JSON_OR_TIMED = re.compile(r"[\[{]|\d{4}-\d\d-\d\d|\d{9,}\s+[-\d]")
_LINE_PROTOCOL = re.compile(r'\S+ [^\s=]+=(-?\d[^\s]*|".*"\S*|true|false)( \d+)?')
_SENML_WITHOUT_BASES = re.compile(r'\[\s*\{(?=\s*"n"\s*:\s*"[^"]*"\s*,\s*"v[sb]?"\s*:)')


def read(route: Route, topic: str, payload: bytes) -> tuple[list[Row], Note]:
    """With what the message says around its rows. It is read whole or refused whole."""
    if len(payload) > MAX_BYTES:
        raise InputError(f"{_NAME} has over {MAX_BYTES:,} bytes", "split it")
    named = route.channel or (route.match(topic) or {}).get("channel")
    channel = named or _last_level(route, topic)
    text = ""
    with suppress(UnicodeError, LookupError):
        text = payload.decode(route.options.encoding or "utf-8-sig").rstrip("\0").strip()
    if _LIST_OF_VALUES.match(text):
        text = f"{{{json.dumps(channel)}: {text}}}"
    elif start := _SENML_WITHOUT_BASES.match(text):
        text = f'[{{"bver": 10, {text[start.end() :]}'
    if not text:
        rows, note = _table(payload, route.options)
    elif row := _bare(route, route.columns[0] if len(route.columns) == 1 else channel, text):
        rows, note = [row], Note()
    elif route.columns and text[0] not in "[{":
        rows, note = _under_headings(route, text)
    else:
        rows, note = _table(f"{text}\n".encode(), replace(route.options, encoding="utf-8"))
    if not rows:
        raise InputError(f"{_NAME} has no reading", "send a number, a word, JSON or a line of CSV")
    if named:
        rows = [_renamed(row, named) for row in rows]
    for row in rows:  # What an outbox would refuse must not wait in the journal.
        batch.encode_names(list(row.values))
        Block.of([row])
    return rows, note


def _last_level(route: Route, topic: str) -> str:
    last = topic.rpartition("/")[2]
    return last if last and "{device}" not in route.topic.rpartition("/")[2] else _VALUE


def _renamed(row: Row, channel: str) -> Row:
    if _VALUE not in row.values or channel in row.values:
        return row

    def moved(cells: dict[str, Any]) -> dict[str, Any]:
        return {channel if name == _VALUE else name: cell for name, cell in cells.items()}

    return replace(row, values=moved(row.values), text=moved(row.text), units=moved(row.units))


def _bare(route: Route, channel: str, text: str) -> Row | None:
    """A number or some words, which in a file would be a time or a heading."""
    options, quoted = route.options, False
    if text.startswith('"'):
        with suppress(ValueError):
            text, quoted = json.loads(text), True
    if (
        not quoted
        and re.fullmatch(r"[-+]?\d+,\d+", text)
        and not (options.separator or route.columns)
    ):
        if not options.decimal:
            raise InputError(
                f'"{text[:40]}" may be one number or two',
                'give the route decimal = "comma", or its `columns`',
            )
        quoted = options.decimal == "comma"
    if not (quoted or _is_one_cell(route, text)):
        return None
    if channel in options.ignore:
        raise InputError(f'its only channel, "{channel}", is ignored', "narrow the route's `topic`")
    try:
        value, spelt, unit = Cells(options).read(text)
    except CellError as error:
        raise InputError(f"{_NAME}: {error}") from None
    if value is None and not spelt:
        raise InputError(f"{_NAME} is a mark for no value", "check the sensor")
    return Row(None, {channel: value}, text={channel: spelt}, units={channel: unit})


def _is_one_cell(route: Route, text: str) -> bool:
    if not text.replace("\t", "").isprintable() or _JSON_OR_TIMED.match(text):
        return False
    given = route.options.separator
    marks = {"tab": "\t", "space": " ", "gaps": " ", "none": "\n"}.get(given or "", given)
    first, *others = re.split(f"[{re.escape(marks or _SEPARATORS)}]", text)
    numbers = any(re.match(r"\s*[-+]?\d", cell) for cell in (first, *others))
    # A sentence has commas too.
    divided = others and (numbers or len(others) + 1 == len(route.columns))
    return not (divided or _LINE_PROTOCOL.fullmatch(text[:4096]))


def _under_headings(route: Route, text: str) -> tuple[list[Row], Note]:
    given = route.options.separator
    marks = _SEPARATORS[::-1]  # Between semicolons, a comma is a decimal mark.
    separator = given or next((m for m in marks if m in text.partition("\n")[0]), ",")
    mark = {"tab": "\t", "space": " ", "gaps": "\t", "none": ","}.get(separator, separator)
    csv.writer(table := io.StringIO(), delimiter=mark[:1], lineterminator="\n").writerow(
        route.columns
    )
    options = replace(route.options, header_line=1, separator=separator, encoding="utf-8")
    rows, note = _table(f"{table.getvalue()}{text}\n".encode(), options)
    if note.below:
        raise InputError(f"{_NAME} has a line that does not fit `columns`", "check the route")
    return rows, note


def _limit(rows: int) -> None:
    if rows > MAX_ROWS:
        raise InputError(f"{_NAME} has over {MAX_ROWS:,} rows", "split it")


def _table(data: bytes, options: readings.Options) -> tuple[list[Row], Note]:
    options = replace(options, skip_bad_rows=False, sparse=True)
    with tempfile.TemporaryFile() as file:
        file.write(data)
        file.seek(0)
        path = f"/dev/fd/{file.fileno()}"
        try:
            with readings.open(path, options, progress=_limit) as table:
                return list(table), Note(above=table.note.above, below=table.note.below)
        except InputError as error:
            words = str(error).replace(path, _NAME)
            raise InputError(re.sub(r" \(`skip_bad_rows.*\)", "", words)) from None
