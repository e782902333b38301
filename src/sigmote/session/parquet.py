"""The ledger's rows as Parquet, with the columns of `History.to_arrow` and `proof`."""

import re
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import IO, Any

import numpy as np

from sigmote._core import extras, outputs
from sigmote.audit.history import Span
from sigmote.blocks import BLOCK_CELLS, NO_TIME, Block, Column, Spool, Words
from sigmote.devices import ids
from sigmote.errors import InputError
from sigmote.session import frames

_MARK = {b"sigmote": b"1"}
_GROUP_CELLS = 4 * BLOCK_CELLS


class Table:
    """The columns and their types are known only at the end, so rows wait on disk."""

    def __init__(self, waiting: Spool) -> None:
        self._waiting = waiting
        self._origins: list[tuple[str, str]] = []
        self._sample: dict[str, Column] = {}
        """A row with all that any row has. It leads each group, to give them all one schema."""

    def add(self, span: Span) -> None:
        if not (span.block and span.size):
            return
        for column in span.columns:
            known = self._sample.get(column.name) or Column(column.name)
            if column.present is not None and np.any(column.present):
                scaled = np.any(column.exponents) or (known.exponents and known.exponents[0])
                numbers = bytes(8), bytes([bool(scaled)]), b"\1"
                known = Column(known.name, *numbers, known.text, known.units)
            text, units = (each and Words.same("x", 1) for each in (column.text, column.units))
            self._sample[column.name] = replace(
                known, text=known.text or text, units=known.units or units
            )
        self._origins.append((ids.show(span.stream.device), span.proof))
        self._waiting.add(span.block)

    def _groups(self) -> Iterator[list[tuple[Block, tuple[str, str]]]]:
        sample = Block(np.array([NO_TIME]), list(self._sample.values())), ("", "")
        group, cells = [sample], 0
        for block, origin in zip(self._waiting, self._origins, strict=True):
            if cells > _GROUP_CELLS:
                yield group
                group, cells = [sample], 0
            group.append((block, origin))
            cells += len(block) * (len(self._sample) + 1)
        yield group

    def write(self, out: IO[bytes]) -> None:
        writer: Any = None
        for group in self._groups():
            blocks, origins = zip(*group, strict=True)
            own = dict(zip(("device", "proof"), map(list, zip(*origins, strict=True)), strict=True))
            rows = frames.to_arrow(frames.gathered(blocks, own, exact=False)).slice(1)
            schema = rows.schema.with_metadata(_MARK)
            writer = writer or import_module("pyarrow.parquet").ParquetWriter(out, schema)
            writer.write_table(rows)
        writer.close()


def _is_ours(path: Path) -> bool:
    with suppress(OSError, ValueError):
        found = path.is_file() and import_module("pyarrow.parquet").read_schema(path).metadata
        return _MARK.items() <= (found or {}).items()
    return False


@contextmanager
def table(path: Path, private: bool) -> Iterator[Table]:
    """Gathers spans, and writes them at the end. It replaces only an earlier one of its kind."""
    extras.require("arrow", "`parquet=`")
    if str(path) == "-":
        raise InputError("Parquet cannot be printed", "give `parquet=` a file's name")
    earlier = re.compile(b"PAR1" if _is_ours(path) else b"(?!)")
    with outputs.replacing(path, earlier, private) as out, closing(Spool()) as waiting:
        gathered = Table(waiting)
        yield gathered
        gathered.write(out.buffer)  # type: ignore[attr-defined]
