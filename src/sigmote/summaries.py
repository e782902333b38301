"""What a note says of all the rows of its file, also of those that were passed over.

`send` signs these, and an audit works them out again from the file that it is given.
"""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Sequence

from sigmote.blocks import Block, Column

_SENSORS_BYTES = 200


class Digits:
    """A digest of where each number has its point. With their values, that is their spelling."""

    def __init__(self, blocks: Iterable[Block] = ()) -> None:
        self._hashes: dict[str, hashlib._Hash] = defaultdict(hashlib.sha256)
        self._rows, self._hashed = 0, Counter[str]()
        for block in blocks:
            self.add(block)

    def add(self, block: Block) -> None:
        """How the rows are divided into blocks does not count."""
        for column in block.columns:
            exponents = bytes(column.exponents or b"")
            if exponents := exponents.rstrip(b"\0"):
                zeros = bytes(self._rows - self._hashed[column.name])
                self._hashes[column.name].update(zeros + exponents)
                self._hashed[column.name] = self._rows + len(exponents)
        self._rows += len(block)

    def digest(self, but: Container[str] = ()) -> str:
        parts = {name: each.hexdigest() for name, each in self._hashes.items() if name not in but}
        return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


def _names(column: Column, size: int) -> Iterable[str | int | None]:
    """A sensor is named by text or by a whole number. Anything else is a measurement."""
    words = column.text.strings() if column.text else [""]
    text = map(words.__getitem__, column.text.codes) if column.text else [""] * size
    if column.present is None or column.units:
        return (each or None for each in text)
    cells = zip(text, column.mantissas, column.exponents, column.present, strict=True)
    return (
        word or (value if has and not exponent else None) for word, value, exponent, has in cells
    )


def _keys(blocks: Iterable[Block], series: Sequence[str]) -> set[tuple[str | int | None, ...]]:
    """Empty if there are too many, or a row has no name."""
    found = set[tuple[str | int | None, ...]]()
    for block in blocks if series else ():
        columns = {column.name: column for column in block.columns}
        cells = (_names(columns.get(name, Column(name)), len(block)) for name in sorted(series))
        found.update(zip(*cells, strict=True))
        if len(found) > _SENSORS_BYTES or any(None in each for each in found):
            return set()
    return found


def _spelt(keys: Iterable[Iterable[object]]) -> set[str]:
    return {", ".join(map(str, key)) for key in keys}


def names(block: Block, series: Sequence[str]) -> set[str]:
    """Those of the sensors that its rows are of, or none."""
    return _spelt(_keys([block], series))


def sensors(blocks: Callable[[], Iterable[Block]], series: Sequence[str]) -> tuple[str, ...]:
    """A file's. There are none unless `series` names each row, and leaves it a number to measure.
    Several numbers in one channel may well be measurements, and name nothing."""
    keys = _keys(blocks(), series)
    numbers = {(at, cell) for key in keys for at, cell in enumerate(key) if isinstance(cell, int)}
    found = sorted(_spelt(keys))
    if not keys or len(dict(numbers)) < len(numbers) or len(json.dumps(found)) > _SENSORS_BYTES:
        return ()
    others = (each for block in blocks() for each in block.columns if each.name not in series)
    return tuple(found) if any(1 in bytes(each.present or b"") for each in others) else ()
