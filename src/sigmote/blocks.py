"""Rows in columns, thousands at a time.

A buffer is anything contiguous with the buffer protocol, such as bytes, an `array`, or an array of
NumPy or Arrow. It is kept as a typed `memoryview` and never copied, so it must not change.
"""

import pickle
import tempfile
from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from itertools import accumulate, groupby, islice, repeat
from typing import Any

from sigmote.errors import InputError
from sigmote.notes import Note
from sigmote.rows import Row, check_time, check_words, join_value, split_value

NO_TIME = -(2**63)
"""In `Block.times`. NumPy reads it as NaT."""
BLOCK_CELLS = 1 << 18
_MAX_BLOCK_ROWS = 1 << 16
_SPOOL_IN_MEMORY = 16 << 20

Buffer = Any


def block_rows(channels: int) -> int:
    """How many rows a block of so many channels should have at most."""
    return min(_MAX_BLOCK_ROWS, BLOCK_CELLS // max(channels, 1))


class _Buffers:
    """Keeps the fields that `_FORMATS` names as views of that type."""

    _FORMATS: dict[str, str]

    def __post_init__(self) -> None:
        for name, code in self._FORMATS.items():
            if (buffer := getattr(self, name)) is not None:
                view = memoryview(buffer)
                octets: Any = view.cast("B") if view.nbytes else memoryview(b"")
                setattr(self, name, octets.cast(code))

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        members = (getattr(self, each.name) for each in fields(self))  # type: ignore[arg-type]
        return type(self), tuple(bytes(m) if type(m) is memoryview else m for m in members)


@dataclass(eq=False)
class Words(_Buffers):
    """A string for each row, by dictionary. Word 0 is empty and means none. A word may be unused,
    or stand in the dictionary twice."""

    codes: Buffer
    """int32 for each row."""
    offsets: Buffer
    """int32: word `n` is `data[offsets[n]:offsets[n + 1]]`, so the first two are 0."""
    data: Buffer
    """UTF-8, or binary CIDs."""
    _FORMATS = {"codes": "i", "offsets": "i", "data": "B"}  # noqa: RUF012

    @classmethod
    def of(cls, words: Iterable[bytes]) -> "Words | None":
        """From a word for each row. None if all are empty."""
        known = {b"": 0}
        codes = array("i", [known.setdefault(word, len(known)) for word in words])
        offsets = array("i", accumulate(map(len, known), initial=0))
        return cls(codes, offsets, b"".join(known)) if len(known) > 1 else None

    @classmethod
    def same(cls, word: str, count: int) -> "Words":
        """One word in every row, as a unit mostly is."""
        data = word.encode()
        return cls(array("i", [1]) * count, array("i", [0, 0, len(data)]), data)

    def dictionary(self) -> list[bytes]:
        data = bytes(self.data)
        return [data[a:b] for a, b in zip(self.offsets, self.offsets[1:], strict=False)]

    def strings(self) -> list[str]:
        """The dictionary as text."""
        return [word.decode(errors="backslashreplace") for word in self.dictionary()]

    def _slice(self, rows: slice) -> "Words":
        return Words(self.codes[rows], self.offsets, self.data)


@dataclass(eq=False)
class Column(_Buffers):
    """One channel. A column without any value may leave its first three buffers None."""

    name: str
    mantissas: Buffer = None
    """int64 for each row. Where there is no value, it and the exponent are 0."""
    exponents: Buffer = None
    """int8: the value is mantissa * 10**exponent."""
    present: Buffer = None
    """uint8: 1 where the cell has a value, else 0."""
    text: Words | None = None
    units: Words | None = None
    _FORMATS = {"mantissas": "q", "exponents": "b", "present": "B"}  # noqa: RUF012

    def _slice(self, rows: slice) -> "Column":
        numbers = (_cut(each, rows) for each in (self.mantissas, self.exponents, self.present))
        words: Any = (each and each._slice(rows) for each in (self.text, self.units))
        return Column(self.name, *numbers, *words)

    def _values(self) -> Iterator[object]:
        if self.present is None:
            return repeat(None)
        cells = zip(self.mantissas, self.exponents, self.present, strict=True)
        return (join_value(m, e) if present else None for m, e, present in cells)


@dataclass(eq=False)
class Block(_Buffers):
    """Consecutive rows with the same channels. Iterating makes a `Row` of each."""

    times: Buffer
    """int64 for each row: nanoseconds since 1970 UTC, or `NO_TIME`."""
    columns: Sequence[Column] = ()
    attachments: Words | None = None
    lines: Buffer = None
    """int64: each row's line in its file, counted from 1. None if the rows are from no file."""
    first: int | None = None
    """The sequence number of the first row, in a block that was read from a batch."""
    note: Note | None = None
    """It stands before the first row. A block may have a note and no rows."""
    _FORMATS = {"times": "q", "lines": "q"}  # noqa: RUF012

    def __len__(self) -> int:
        return len(self.times)

    def __bool__(self) -> bool:
        return True

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def slice(self, start: int, stop: int | None = None) -> "Block":
        """Some of the rows, in the same buffers. The note stays with the first row."""
        rows = slice(start, stop)
        return Block(
            self.times[rows],
            [column._slice(rows) for column in self.columns],
            self.attachments and self.attachments._slice(rows),
            _cut(self.lines, rows),
            None if self.first is None else self.first + start,
            None if start else self.note,
        )

    def without_text(self) -> "Block":
        """With neither text nor units."""
        return replace(self, columns=[replace(c, text=None, units=None) for c in self.columns])

    def __iter__(self) -> Iterator[Row]:
        values: list[Any] = [(c.name, c._values()) for c in self.columns]
        text = [(c.name, c.text.codes, c.text.strings()) for c in self.columns if c.text]
        units = [(c.name, c.units.codes, c.units.strings()) for c in self.columns if c.units]
        cids = self.attachments.dictionary() if self.attachments else []
        for at, time in enumerate(self.times):
            yield Row(
                None if time == NO_TIME else time,
                {name: next(cells) for name, cells in values},
                cids[self.attachments.codes[at]] if self.attachments else b"",
                {name: words[codes[at]] for name, codes, words in text},
                {name: words[codes[at]] for name, codes, words in units},
            )

    @classmethod
    def of(cls, rows: Sequence[Row]) -> "Block":
        """From rows that all have the same channels."""
        for row in rows:
            check_time(row.time_ns)
            check_words(row)
        times = array("q", [NO_TIME if row.time_ns is None else row.time_ns for row in rows])
        columns = [_column(name, rows) for name in (rows[0].values if rows else ())]
        return cls(times, columns, Words.of(bytes(row.attachment) for row in rows))


def _cut(buffer: Buffer, rows: slice) -> Buffer:
    return None if buffer is None else buffer[rows]


def _column(name: str, rows: Sequence[Row]) -> Column:
    values = [row.values[name] for row in rows]
    parts = [(0, 0) if value is None else split_value(value) for value in values]
    return Column(
        name,
        array("q", [mantissa for mantissa, _ in parts]),
        array("b", [exponent for _, exponent in parts]),
        bytes(value is not None for value in values),
        Words.of(row.text.get(name, "").encode(errors="backslashreplace") for row in rows),
        Words.of(row.units.get(name, "").encode(errors="backslashreplace") for row in rows),
    )


@dataclass(frozen=True)
class Table:
    """Rows that are in blocks already, for what takes any rows."""

    blocks: Sequence[Block]

    def __len__(self) -> int:
        return sum(map(len, self.blocks))

    def __iter__(self) -> Iterator[Row]:
        return (row for block in self.blocks for row in block)


def from_rows(rows: Iterable[Row]) -> Iterator[Block]:
    """Blocks of these rows; a new one starts wherever the channels change. It reads ahead."""
    if isinstance(rows, Table):
        yield from rows.blocks
        return
    for names, alike in groupby(rows, lambda row: tuple(row.values)):
        while some := list(islice(alike, block_rows(len(names)) // 16)):
            yield Block.of(some)


class Spool:
    """Keeps blocks to go through again, in a temporary file once they are many."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(_SPOOL_IN_MEMORY)  # noqa: SIM115
        self._starts: list[int] = []

    def add(self, block: Block) -> None:
        try:
            self._starts.append(self._file.seek(0, 2))
            pickle.dump(block, self._file, pickle.HIGHEST_PROTOCOL)
        except OSError as error:
            raise InputError(
                f"cannot keep the rows in {tempfile.gettempdir()}: {error.strerror}; make room "
                "there, or name another folder in TMPDIR"
            ) from None

    def __getitem__(self, index: int) -> Block:
        self._file.seek(self._starts[index])
        block: Block = pickle.load(self._file)
        return block

    def __iter__(self) -> Iterator[Block]:
        return map(self.__getitem__, range(len(self._starts)))

    def close(self) -> None:
        self._file.close()
