"""The tables of pandas and Arrow, column by column. Neither is imported unless a caller has."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import numpy as np

from sigmote.audit.loops import Array
from sigmote.blocks import NO_TIME, Block, Column, Words
from sigmote.errors import InputError
from sigmote.rows import join_value

_EXACT_IN_A_FLOAT = 2**53
_POWERS = np.array([float(10**n) for n in range(23)])


@dataclass
class Series:
    """A column on its way in."""

    cells: Any
    """An array of NumPy or pandas."""
    zoned: bool = False
    """Whether times of NumPy's are known to be in UTC."""

    @property
    def is_time(self) -> bool:
        return isinstance(self.cells, np.ndarray) and self.cells.dtype.kind == "M"

    def distinct(self, rows: slice) -> tuple[Sequence[object], Array]:
        """Each cell once, and each row's place among them."""
        cells = self.cells[rows]
        if isinstance(cells, np.ndarray) and cells.dtype.kind != "O":
            found, codes = np.unique(cells, return_inverse=True)
            return list(found), codes
        # 2.5 equals 2.50, and 1 equals True, so cells are told apart by how they print.
        known: dict[object, tuple[int, object]] = {}
        keys = ((cell if type(cell) is str else (type(cell), str(cell)), cell) for cell in cells)
        places = (known.setdefault(key, (len(known), cell))[0] for key, cell in keys)
        codes = np.fromiter(places, np.int64, len(cells))
        return [cell for _, cell in known.values()], codes


def _of_arrow(column: Any) -> Series:
    kind = str(column.type)
    if kind.startswith("timestamp"):  # Python's datetime has no nanoseconds.
        return Series(column.to_numpy(zero_copy_only=False), bool(column.type.tz))
    # NumPy would make floats of whole numbers that have gaps.
    whole = "int" in kind and not kind.startswith("dictionary") and not column.null_count
    if whole or kind in ("double", "float", "halffloat"):
        return Series(column.to_numpy(zero_copy_only=False))
    return Series(column.to_pylist())


def _of_pandas(column: Any) -> Series:
    if hasattr(column.dtype, "pyarrow_dtype"):
        return _of_arrow(column.array.__arrow_array__())
    if getattr(column.dtype, "tz", None):
        return Series(column.array.tz_convert(None).to_numpy(), zoned=True)
    return Series(column.to_numpy() if isinstance(column.dtype, np.dtype) else column.array)


def columns(source: Any) -> dict[str, Series] | None:
    """None if it is no table. An index is a column too, unless it only numbers the rows."""
    if hasattr(source, "iloc"):
        frame = source.to_frame() if source.ndim == 1 else source
        levels = [frame.index.get_level_values(at) for at in range(frame.index.nlevels)]
        index = [
            ("time" if each.name is None else each.name, each)
            for each in levels
            if each.name is not None or each.inferred_type not in ("integer", "empty")
        ]
        found = [(name, _of_pandas(column)) for name, column in (*index, *frame.items())]
    elif hasattr(source, "column_names"):
        found = list(zip(source.column_names, map(_of_arrow, source.columns), strict=True))
    elif hasattr(source, "to_arrow") and not isinstance(source, Sequence):
        return columns(source.to_arrow())
    elif hasattr(source, "read_next_batch"):
        return columns(source.read_all())
    else:
        return None
    names = [str(name) for name, _ in found]
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"two columns are named {twice[0]!r}", "rename one, or drop the index")
    return dict(zip(names, (series for _, series in found), strict=True))


def _joined(parts: Iterator[Any], dtype: str) -> Array:
    return np.concatenate([np.empty(0, dtype), *parts])


def _strings(blocks: Sequence[Block], words: Sequence[Words | None]) -> Array | None:
    def strings(block: Block, some: Words | None) -> Array:
        dictionary = np.array([word or None for word in some.strings()] if some else [None], "O")
        found: Array = dictionary[np.asarray(some.codes) if some else np.zeros(len(block), int)]
        return found

    return _joined(map(strings, blocks, words), "O") if any(words) else None


def _values(blocks: Sequence[Block], parts: Sequence[Column], exact: bool) -> Array:
    """Counts stay whole, and are masked where they are missing, since a float would round them."""

    def field(name: str, dtype: str) -> Array:
        found = ((getattr(part, name), len(b)) for b, part in zip(blocks, parts, strict=True))
        return _joined((np.zeros(n, dtype) if each is None else each for each, n in found), dtype)

    mantissas, exponents = field("mantissas", "i8"), field("exponents", "i1").astype(int)
    missing = field("present", "u1") == 0
    if not (exact or exponents.any()):
        return np.ma.array(mantissas, mask=missing)
    if exact:
        values, careful = np.full(len(missing), None), ~missing
    else:
        # One operation on two exact floats rounds correctly.
        powers = _POWERS[np.minimum(abs(exponents), len(_POWERS) - 1)]
        values = np.where(exponents < 0, mantissas / powers, mantissas * powers)
        careful = (abs(exponents) >= len(_POWERS)) | (abs(mantissas / _EXACT_IN_A_FLOAT) >= 1)
        values[missing] = np.nan
    values[careful] = list(
        map(join_value, mantissas[careful].tolist(), exponents[careful].tolist())
    )
    return values


def gathered(blocks: Sequence[Block], own: dict[str, list[str]], exact: bool) -> dict[str, Array]:
    """The time, the `own` columns, which have a word for each block, and then the channels.

    A channel has its values, or if it has none, its text. `NAME text` and `NAME unit` follow it.
    """
    sizes = [len(block) for block in blocks]
    table = {"time": _joined((block.times for block in blocks), "i8")}
    table |= {name: np.repeat(np.array(words, "O"), sizes) for name, words in own.items()}
    by_name = [{column.name: column for column in block.columns} for block in blocks]
    channels = dict.fromkeys(name for some in by_name for name in some)
    for channel in channels:
        parts = [some.get(channel) or Column(channel) for some in by_name]
        text = _strings(blocks, [part.text for part in parts])
        units = _strings(blocks, [part.units for part in parts])
        if text is None or any(part.present is not None and np.any(part.present) for part in parts):
            found = {"": _values(blocks, parts, exact), " text": text, " unit": units}
        else:
            found = {"": text, " unit": units}
        for suffix, cells in found.items():
            name = channel + suffix
            while name in table or (name != channel and name in channels):
                name += "_"
            table |= {} if cells is None else {name: cells}
    return table


def in_order(table: dict[str, Array], runs: Sequence[tuple[str, int]]) -> dict[str, Array]:
    """By time within each device. `runs` are the devices of the rows, each with its count."""
    ranks: dict[str, int] = {}
    numbers = np.array([ranks.setdefault(device, len(ranks)) for device, _ in runs], int)
    devices, times = np.repeat(numbers, [size for _, size in runs]), table["time"]
    steps = np.diff(devices)
    if np.all((steps > 0) | ((steps == 0) & (times[1:] >= times[:-1]))):
        return table
    order = np.lexsort((times, devices))
    return {name: cells[order] for name, cells in table.items()}


def _converted(table: dict[str, Array], masked: Callable[[Array, Any], Any]) -> dict[str, Any]:
    def convert(cells: Array) -> Any:
        if not isinstance(cells, np.ma.MaskedArray):
            return cells
        return masked(cells.data, cells.mask) if np.any(cells.mask) else cells.data

    return {name: convert(cells) for name, cells in table.items()}


def to_pandas(table: dict[str, Array]) -> Any:
    pandas = import_module("pandas")
    times = pandas.to_datetime(table["time"].view("M8[ns]"), utc=True)
    return pandas.DataFrame(_converted(table, pandas.arrays.IntegerArray) | {"time": times})


def to_arrow(table: dict[str, Array]) -> Any:
    arrow = import_module("pyarrow")
    times = arrow.array(table["time"], arrow.timestamp("ns", "UTC"), mask=table["time"] == NO_TIME)
    cells = _converted(table, lambda values, mask: arrow.array(values, mask=mask))
    arrays = {name: arrow.array(each, from_pandas=True) for name, each in cells.items()}
    return arrow.table(arrays | {"time": times})
