"""The loops over cells, which are in C: see bindings/audit/include/sigmote/audit.h."""

import hashlib
import os
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from sigmote._core.native import CData, ffi, lib
from sigmote.blocks import Block, Column, Words

Array: TypeAlias = np.ndarray[Any, Any]

POINT = np.dtype(
    [
        ("value", "f8"),
        *((name, "i8") for name in ("mantissa", "exponent", "place")),
        ("present", "?"),
    ],
    align=True,
)

# Drawn afresh in each process, so that nobody can prepare two rows with one digest.
_SECRET = os.urandom(32)
_WORD_KEYS = ffi.from_buffer("uint64_t[]", os.urandom(8 * lib.SIGMOTE_AUDIT_WORD_KEYS))
_NONE = (ffi.NULL,) * 3
_allocate = ffi.new_allocator(should_clear_after_alloc=False)


def _numbers(column: Column) -> tuple[CData, ...]:
    return (
        ffi.from_buffer("int64_t[]", column.mantissas),
        ffi.from_buffer("int8_t[]", column.exponents),
        ffi.from_buffer("uint8_t[]", column.present),
    )


def _words(words: Words) -> tuple[CData, ...]:
    return (
        ffi.from_buffer("int32_t[]", words.codes),
        ffi.from_buffer("int32_t[]", words.offsets),
        ffi.from_buffer("uint8_t[]", words.data),
        len(words.offsets) - 1,
    )


@lru_cache(4096)
def _keys(*label: object) -> CData:
    size = 8 * lib.SIGMOTE_AUDIT_CELL_KEYS
    drawn = hashlib.blake2b(ascii(label).encode(), key=_SECRET, digest_size=size).digest()
    return ffi.from_buffer("uint64_t[]", drawn)


def salt(*label: object) -> np.uint64:
    """A secret number for each label."""
    return np.uint64(_keys("salt", *label)[0])


class Digester:
    """Gives each row of a block 64 bits that are equal exactly when the cells added so far are.

    The order of channels and empty cells do not count.
    """

    def __init__(self, block: Block) -> None:
        self._block = block
        self._sums = np.zeros((len(block), 2), np.uint64)
        self._rows = ffi.from_buffer("uint64_t[]", self._sums), len(block)

    def add_values(self, but: Container[str] = ()) -> "Digester":
        for column in self._block.columns:
            if column.present is not None and column.name not in but:
                keys = _keys("value", column.name)
                lib.sigmote_audit_add_numbers(*self._rows, keys, [_numbers(column)])
        return self

    def add_text(self, but: Container[str] = ()) -> "Digester":
        """With the units."""
        for column in self._block.columns:
            if column.name not in but:
                self._add(column.text, "text", column.name)
                self._add(column.units, "unit", column.name)
        return self

    def add_attachments(self) -> "Digester":
        self._add(self._block.attachments, "attachment")
        return self

    def _add(self, words: Words | None, *label: str) -> None:
        if words:
            scratch = _allocate("uint64_t[]", len(words.offsets))
            keys = _keys(*label)
            lib.sigmote_audit_add_words(*self._rows, keys, [_words(words)], _WORD_KEYS, scratch)

    def keys(self) -> Array:
        """The digests, with the rows' times."""
        cells: Array = self._sums[:, 0] >> 32 << 32 | self._sums[:, 1] >> 32
        cells += weighted(np.asarray(self._block.times))
        return cells


def weighted(times: Array) -> Array:
    """What a row's time adds to its key. No two times add the same."""
    return times.view(np.uint64) * (salt("time") | np.uint64(1))


def widen(points: Array, buckets: Array, places: Array, column: Column) -> None:
    """`points` has the lowest and the highest of each bucket. A row in bucket -1 is passed over."""
    if buckets.max() >= len(points) or len(places) != len(buckets):
        raise IndexError("a row has no bucket")
    out = ffi.from_buffer("sigmote_audit_point[]", points)
    where = (ffi.from_buffer("int64_t[]", each) for each in (buckets, places))
    lib.sigmote_audit_widen(out, len(places), *where, [_numbers(column)])


class Part(NamedTuple):
    """A piece of each row's output.

    It is led by `opening` if no cell was written since the last fixed part, and else by `joining`.
    A cell that is empty, or whose lead is None, is left out.
    """

    cells: Column | Words | Block | int | None
    """Values, words, times, or sequence numbers from this one on. None makes a fixed part."""
    opening: str | None = ""
    joining: str | None = ""
    closing: str = ""


def fixed(text: str) -> Part:
    return Part(None, text, text)


@lru_cache(4096)
def _text(text: str | None) -> tuple[CData, int]:
    data = (text or "").encode(errors="backslashreplace")
    return ffi.NULL if text is None else ffi.from_buffer("char[]", data), len(data)


def _part(part: Part) -> tuple[Any, ...]:
    cells, leads = part.cells, (_text(part.opening), _text(part.joining), _text(part.closing))
    if cells is None:
        return lib.SIGMOTE_AUDIT_FIXED, *leads
    if isinstance(cells, Column):
        return lib.SIGMOTE_AUDIT_NUMBER, *leads, _numbers(cells)
    if isinstance(cells, Words):
        return lib.SIGMOTE_AUDIT_WORD, *leads, _NONE, _words(cells)
    if isinstance(cells, Block):
        times = ffi.from_buffer("int64_t[]", cells.times)
        return lib.SIGMOTE_AUDIT_TIME, *leads, _NONE, _NONE, times
    return lib.SIGMOTE_AUDIT_SEQUENCE, *leads, _NONE, _NONE, ffi.NULL, cells


def lay_out(parts: Iterable[Part], rows: int) -> Iterator[str]:
    """The text of so many rows, some whole rows at a time."""
    kept: Sequence[Any] = [_part(part) for part in parts]
    native, row = ffi.new("sigmote_audit_part[]", kept), ffi.new("size_t *")
    out = _allocate("char[]", 1 << 16)
    while row[0] < rows:
        if size := lib.sigmote_audit_lay_out(out, len(out), row, rows, native, len(kept)):
            yield str(ffi.buffer(out, size), "utf-8")
        else:
            out = _allocate("char[]", 4 * len(out))
