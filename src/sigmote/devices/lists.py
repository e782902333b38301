"""Reads the keys and ids that an operator names: on the command line, or many in a file."""

import base64
import csv
import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sigmote import ecdsa, keystore
from sigmote._core import textfile
from sigmote._core.nesting import json_depth
from sigmote.devices import Device, Roster, enrolment, ids
from sigmote.errors import InputError
from sigmote.ledgers.base import Readable

MAX_BYTES = 32 << 20
MAX_DEPTH = 16

_RECORD = re.compile(rf"{enrolment.PREFIX}[\w:]*", re.IGNORECASE)
_LONG_HEX = re.compile(r"(?:0[xX])?([0-9a-fA-F]{40,})")
_KEY_START = re.compile(r"(?:0[xX])?0[234][0-9a-fA-F]+|[0-9.,]+E\+[0-9]+")
_PEM = re.compile(r"-----BEGIN PUBLIC KEY-----([^-]*)-----END PUBLIC KEY-----")
_LOG_MARK = re.compile(
    r"\[.*\]|\(\d+\)|<\w+>|.*:|\d+[.,]\d+|.*\d:\d\d:\d\d.*|\d\d:\d\d|\d{4}-\d\d-\d\d"
    r"|(?i:debug|info|inf|notice|warn|warning|error|ok|pass)"
)
_UNCLEAR = "it is unclear which column is the id; give it the heading `id`"
_ID_HEADINGS = ("deviceid", "id", "device", "devicename", "name")  # The best first.
_KEY_FILES = (".json", ".pem", ".pub")


@dataclass(frozen=True)
class Entry:
    device: bytes | None
    public_key: bytes | None
    where: str
    """For messages: a file and line."""

    def named(self, device: bytes | None) -> "Entry":
        if None not in (device, self.device) and device != self.device:
            raise InputError(
                f"{self.where} is for device {ids.show(self.device or b'')}; give it no other id"
            )
        return Entry(device or self.device, self.public_key, self.where)


@dataclass(frozen=True)
class _Line:
    number: int
    cells: list[str]


@contextmanager
def _at(where: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{where}: {error}") from None


def read(source: str, curve: str, need_keys: bool = True) -> list[Entry]:
    """`source` is a key, a record, or a file of them. Without `need_keys`, ids alone will do."""
    if source == "-" or os.path.exists(source):  # noqa: PTH110 (a record is too long for Path)
        return _file(Path(source), curve, need_keys)
    if entry := _literal(source, curve, "the argument"):
        cells = re.split(r"[,;|\t]", source)
        return [entry.named(_id_beside_record(cells, entry)) if _RECORD.search(source) else entry]
    if need_keys or source.endswith((*_KEY_FILES, ".csv", ".txt")):
        raise InputError(
            f"{source[:40]} is no file, public key or enrolment record; `keystore.save(FILE)` "
            "makes a key"
        )
    return [Entry(ids.parse(source), None, source)]


def select(ledger: Readable, sources: Sequence[str]) -> list[Device]:
    """The devices that `sources` name, or all of them."""
    roster = Roster(ledger)
    entries = (entry for each in sources for entry in read(each, ledger.curve, need_keys=False))
    named = (roster.find(entry.device, entry.public_key) for entry in entries)
    return list(({each.id: each for each in named} if sources else roster.devices).values())


def _literal(text: str, curve: str, where: str) -> Entry | None:
    if found := _RECORD.search(text):
        record = enrolment.verify(found[0])
        _same_curve(record.curve, curve)
        return Entry(record.device, record.public_key, where)
    if not (found := _LONG_HEX.fullmatch(text)):
        return None
    digits = found[1]
    if len(digits) == 40:
        raise InputError("that is an address; give the public key, which `keystore.load()` prints")
    if len(digits) == 64:
        raise InputError("64 hex digits may be a secret; give the public key, of 66 or 130")
    if len(digits) not in (66, 128, 130):
        raise InputError(f"a public key has 66, 128 or 130 hex digits, not {len(digits)}; check it")
    point = bytes.fromhex("04" + digits if len(digits) == 128 else digits)
    return Entry(None, ecdsa.convert_public_key(curve, point), where)


def _same_curve(found: str, wanted: str) -> None:
    if found != wanted:
        raise InputError(
            f"the key is on {found}, and this ledger needs {wanted}; make one with "
            f"`Key.generate(curve={wanted})`"
        )


def key_file(path: Path, curve: str) -> bytes:
    """The public key of a keystore. Only a file that does not state it needs its password."""
    document = keystore.read(path)
    with _at(str(path)):
        _same_curve(keystore.stated_curve(document), curve)
        stated = keystore.stated_public_key(document)
    return stated or keystore.load(path).public_key


def _single(path: Path, text: str, curve: str) -> list[Entry]:
    """The keys of a keystore or of PEM; none if `text` is something else."""
    if re.search(r'"ciphertext"\s*:', text):
        return [Entry(None, key_file(path, curve), str(path))]
    with _at(str(path)):
        if "PRIVATE KEY-----" in text:
            raise InputError("this is a secret; `Key.parse()` makes a key file of it")
        return [Entry(None, _from_pem(body, curve), str(path)) for body in _PEM.findall(text)]


def _from_pem(body: str, curve: str) -> bytes:
    from cryptography.exceptions import UnsupportedAlgorithm
    from cryptography.hazmat.primitives.serialization import (
        Encoding,
        PublicFormat,
        load_der_public_key,
    )

    try:
        key = load_der_public_key(base64.b64decode(body))
        point = key.public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
    except (ValueError, UnsupportedAlgorithm):
        raise InputError(f"the PEM is damaged, or no {curve} key; export it again") from None
    return ecdsa.convert_public_key(curve, point)


def _file(path: Path, curve: str, need_keys: bool) -> list[Entry]:
    text = textfile.read(path, MAX_BYTES)
    if entries := _single(path, text, curve):
        return entries
    with _at(str(path)):
        listed = _json_lines(text)
        lines, separator = (listed, ",") if listed else _text_lines(text)
    entries = _Table(path, curve, need_keys, separator == " ").entries(lines)
    if not entries:
        raise InputError(f"{path} holds no key; list public keys or enrolment records, one a line")
    return entries


def _json_lines(text: str) -> list[_Line] | None:
    """A JSON list or JSON Lines, as a table with headings."""
    if not re.match(r'\s*(\{|\[\s*["{\]])', text):
        return None
    if json_depth(text) > MAX_DEPTH:
        raise InputError(f"its JSON is nested more than {MAX_DEPTH} deep; is it the right file?")
    try:
        try:
            items: Any = json.loads(text)
        except ValueError:
            items = [json.loads(line) for line in text.splitlines() if line.strip()]
    except ValueError:
        raise InputError("its JSON is not valid; check for a missing bracket or comma") from None
    if isinstance(items, dict):
        items = items["devices"] if isinstance(items.get("devices"), list) else [items]
    rows = [item if isinstance(item, dict) else {"key": item} for item in items]
    flat = (name for row in rows for name, v in row.items() if isinstance(v, str | int))
    names = list(dict.fromkeys(flat))[:64]
    cells = ([str(row.get(n) if row.get(n) is not None else "") for n in names] for row in rows)
    return [_Line(number, each) for number, each in enumerate([names, *cells])]


def _separator(lines: Sequence[str], text: str) -> str:
    separator = max("\t;,|", key=lambda mark: sum(mark in line for line in lines))
    if 2 * sum(separator in line for line in lines) >= len(lines):
        return separator
    # An id may hold spaces, so they separate only where there is a key beside it.
    return " " if _LONG_HEX.search(text) or any(end in text for end in _KEY_FILES) else "\t"


def _text_lines(text: str) -> tuple[list[_Line], str]:
    lines = ["" if x.startswith(("#", "```")) else x.strip(" ") for x in text.splitlines()]
    separator = _separator([line for line in lines if line.strip()], text)
    is_log = separator == " " and _RECORD.search(text)  # A stray quote there must hide nothing.
    source = (f"{line.replace(chr(34), ' ') if is_log else line}\n" for line in lines)
    reader = csv.reader(source, delimiter=separator, skipinitialspace=True)
    found, number = [], 1
    try:
        for row in reader:
            if any(_LONG_HEX.search(cell) and "\n" in cell.strip() for cell in row):
                raise csv.Error
            if any(cells := [cell.strip().strip("'") for cell in row]):
                found.append(_Line(number, cells))
            number = reader.line_num + 1
    except csv.Error:
        raise InputError(f"line {number} cannot be read; look for an unclosed quote") from None
    return found, separator


class _Table:
    def __init__(self, path: Path, curve: str, need_keys: bool, spaced: bool) -> None:
        self._path, self._curve, self._need_keys, self._spaced = path, curve, need_keys, spaced
        self._id_column: int | None = None
        self._headed = False

    def entries(self, lines: Sequence[_Line]) -> list[Entry]:
        keyed = [line for line in lines if any(map(self._is_key, line.cells))]
        if not keyed and self._need_keys:
            return []
        # Titles, headings and a device's boot messages come before the first key.
        before = lines[: lines.index(keyed[0])] if keyed else lines
        headings = (line for line in before if _id_column(line.cells) is not None)
        heading = next((line for line in headings if not keyed or _names_keys(line.cells)), None)
        if heading:
            self._id_column = _id_column(heading.cells)
        elif keyed and all(_RECORD.search(" ".join(line.cells)) for line in keyed):
            return [self._entry(line) for line in keyed]
        self._headed = any(_names_keys(line.cells) for line in before)
        start = lines.index(heading) + 1 if heading else _first_row(before, keyed)
        rows = (line for line in lines[start:] if not heading or line.cells != heading.cells)
        return [self._entry(line) for line in rows]

    def _is_key(self, cell: str) -> bool:
        return bool(_RECORD.search(cell) or _LONG_HEX.search(cell) or cell.endswith(_KEY_FILES))

    def _entry(self, line: _Line) -> Entry:
        where = f"{self._path}, line {line.number}"
        with _at(where):
            entry = self._key(line.cells, where)
            if entry is None and self._need_keys:
                raise InputError("there is no key here; add it, or start the line with #")
            device = self._id(line.cells, entry)
            if entry is None and device is None:
                raise InputError("there is no id here; add it, or start the line with #")
        return (entry or Entry(None, None, where)).named(device)

    def _key(self, cells: Sequence[str], where: str) -> Entry | None:
        # The longest, since an export has the address beside the key.
        cell = max(filter(self._is_key, cells), key=len, default="")
        if cell.endswith(_KEY_FILES):
            path = self._path.parent / cell.replace("\\", "/")
            if not os.path.isfile(path):  # noqa: PTH113 (Path raises on a long name)
                raise InputError(f"there is no file {cell[:80]!r} beside the list; check its name")
            found = _single(path, textfile.read(path, MAX_BYTES), self._curve)
            if len(found) != 1:
                raise InputError(f"{cell} is no keystore or PEM public key; name one that is")
            return Entry(None, found[0].public_key, where)
        entry = _literal(cell, self._curve, where)
        if cell and not entry:
            raise InputError("the key is not plain hex; look for a stray character")
        return entry

    def _id(self, cells: Sequence[str], entry: Entry | None) -> bytes | None:
        if self._id_column is not None:
            cell = "".join(cells[self._id_column : self._id_column + 1])
            return ids.parse(cell) if cell and not self._is_key(cell) else None
        if entry and any(map(_RECORD.search, cells)):
            others = [cell for cell in cells if _RECORD.search(cell) or not self._is_key(cell)]
            return _id_beside_record(others, entry, spaced=self._spaced)
        others = [cell for cell in cells if cell and not self._is_key(cell)]
        if len(others) > 1 or (others and self._headed):
            raise InputError(_UNCLEAR)
        return ids.parse(others[0]) if others else None


def _id_beside_record(cells: Sequence[str], entry: Entry, spaced: bool = False) -> bytes | None:
    """A device keeps its id for good, so only what is plainly a log's own words is passed over."""
    cells = [cell.strip().strip("\"'") for cell in cells if cell.strip()]
    if len(cells) == 1:
        cells, spaced = cells[0].split(), True
    if not any(map(_RECORD.fullmatch, cells)):
        return None
    others = [c for c in cells if not (_RECORD.search(c) or _LOG_MARK.fullmatch(c))]
    if len(cells) > 2:  # A log's level may be one letter, and so may an id that stands alone.
        others = [cell for cell in others if cell not in tuple("DIWEV")]
    if spaced:  # Among a log's words, a serial number stands alone and has a digit.
        if entry.device or len(cells) != 2 or not re.search(r"\d", "".join(others)):
            return None
    elif len(others) > 1:
        if entry.device:
            return None
        raise InputError(_UNCLEAR)
    return ids.parse(others[0]) if others else None


def _first_row(before: Sequence[_Line], keyed: Sequence[_Line]) -> int:
    """A line with the shape of a row is a row, even if its key is too broken to be seen as one."""
    if not keyed:
        return 0
    for index, line in enumerate(before):
        if len(line.cells) == len(keyed[0].cells) and any(map(_KEY_START.fullmatch, line.cells)):
            return index
    return len(before)


def _names_keys(cells: Sequence[str]) -> bool:
    """Unlike a title or a log message that has the word "device" in it."""
    return len(cells) > 1 and any(re.search("key|record|enrol|file", c.lower()) for c in cells)


def _id_column(cells: Sequence[str]) -> int | None:
    names = [re.sub(r"[^a-z]", "", cell.lower()) for cell in cells]
    return next((names.index(name) for name in _ID_HEADINGS if name in names), None)
