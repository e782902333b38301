"""Rows as short digests of their cells, by which they are known again. `bindings/scan` has the
loops."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from sigmote._core.native import CData, ffi, lib
from sigmote.blocks import Block, Buffer, Words
from sigmote.moments import ATTACHMENT, Cell

Part = tuple[str, bool]
"""A channel, and whether its words are meant rather than its values."""


def _in(kind: str, buffer: Buffer) -> CData:
    return ffi.from_buffer(f"{kind}[]", buffer)


@lru_cache(maxsize=1024)
def _label(part: Part) -> int:
    return int.from_bytes(hashlib.sha256(ascii(part).encode()).digest()[:8])


def span(times: Buffer) -> tuple[int, int, int]:
    """The earliest and the latest (reversed if there is none), and how many are unknown."""
    ends, each = ffi.new("int64_t[2]"), _in("int64_t", times)
    timeless = lib.sigmote_prints_span(ends, len(each), each)
    return ends[0], ends[1], timeless


def take(items: Buffer, marks: bytes | bytearray) -> Buffer:
    """Those of a typed `memoryview` whose mark is not 0."""
    if items is None or not (left_out := marks.count(0)):
        return items
    out = bytearray((len(marks) - left_out) * items.itemsize)
    source = _in("uint8_t", items)
    lib.sigmote_prints_take(
        _in("uint8_t", out), len(marks), source, items.itemsize, _in("uint8_t", marks)
    )
    return memoryview(out).cast(items.format)


def take_rows(block: Block, marks: bytes | bytearray) -> Block:
    def words(each: Words | None) -> Words | None:
        return each and replace(each, codes=take(each.codes, marks))

    columns = [
        replace(
            each,
            mantissas=take(each.mantissas, marks),
            exponents=take(each.exponents, marks),
            present=take(each.present, marks),
            text=words(each.text),
            units=words(each.units),
        )
        for each in block.columns
    ]
    return Block(take(block.times, marks), columns, words(block.attachments))


@dataclass(eq=False)
class Prints:
    times: Buffer
    """A `memoryview` of int64."""
    parts: dict[Part, Buffer]
    """A `memoryview` of uint32 for each part that some row has."""

    @classmethod
    def of(cls, block: Block) -> "Prints":
        rows, times = len(block), _in("int64_t", block.times)
        found: dict[Part, bytearray] = {}

        def add(part: Part, words: Words | None, filled: CData = ffi.NULL) -> None:
            if words:
                out = _in("uint32_t", found.setdefault(part, bytearray(4 * rows)))
                codes, offsets = _in("int32_t", words.codes), _in("int32_t", words.offsets)
                data = _in("uint8_t", words.data)
                lib.sigmote_prints_add_words(out, rows, times, codes, offsets, data, filled)

        for each in block.columns:
            values = _in("uint32_t", found.setdefault((each.name, False), bytearray(4 * rows)))
            if each.present is not None:
                numbers = _in("int64_t", each.mantissas), _in("int8_t", each.exponents)
                present = _in("uint8_t", each.present)
                lib.sigmote_prints_of_values(values, rows, times, *numbers, present)
            add((each.name, True), each.text)
            add((each.name, True), each.units, values)
        add((ATTACHMENT, False), block.attachments)
        empty = bytes(4 * rows)
        return cls(
            block.times, {p: memoryview(v).cast("I") for p, v in found.items() if v != empty}
        )

    def __len__(self) -> int:
        return len(self.times)

    def slice(self, start: int, stop: int) -> "Prints":
        return Prints(self.times[start:stop], {p: v[start:stop] for p, v in self.parts.items()})

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(name for name, _ in self.parts)

    def keys(self, names: Iterable[str] = (), text: bool = False) -> bytearray:
        """64 bits a row, of its time and its cells in those channels."""
        keys = bytearray(self.times)
        for part in ((name, words) for name in names for words in {False, text}):
            if part in self.parts:
                prints = _in("uint32_t", self.parts[part])
                lib.sigmote_prints_fold(_in("uint64_t", keys), len(self), prints, _label(part))
        return keys

    def cells(self, row: int) -> dict[str, Cell]:
        found: dict[str, Cell] = {}
        for (name, words), prints in self.parts.items():
            if each := prints[row]:
                value, text = found.get(name, (None, None))
                found[name] = (value, each) if words else (each, text)
        return found


def _side(times: Buffer, keys: Buffer, marks: bytearray) -> tuple[CData, Sequence[CData]]:
    """With what it points to."""
    kept = _in("int64_t", times), _in("uint64_t", keys), _in("uint8_t", marks)
    return ffi.new("sigmote_prints_side *", (len(marks), *kept)), kept


class Index:
    """Finds by their keys the rows that have a time, and whose mark is 0 as yet."""

    def __init__(self, times: Buffer, keys: Buffer, marks: bytearray) -> None:
        self._slots = 2 << len(marks).bit_length()
        self._table = ffi.new("uint32_t[]", self._slots + len(marks))
        self._side, self._kept = _side(times, keys, marks)
        lib.sigmote_prints_index(self._table, self._slots, self._side)

    def pair(self, times: Buffer, keys: Buffer, marks: bytearray) -> None:
        """Marks both rows of each pair that has one key. No row is in two pairs."""
        other, _kept = _side(times, keys, marks)
        lib.sigmote_prints_pair(self._table, self._slots, self._side, other)

    def meet(self, keys: Buffer) -> bytearray:
        """1 for each of these keys that a row has."""
        other, _kept = _side(keys, keys, marks := bytearray(len(keys)))
        lib.sigmote_prints_meet(self._table, self._slots, self._side, other)
        return marks
