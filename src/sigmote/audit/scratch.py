"""Arrays with an item for each row. They are mapped from disk, so that memory stays flat."""

import mmap
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO
from weakref import WeakSet

import numpy as np

from sigmote.audit.loops import Array
from sigmote.errors import SigmoteError

WINDOW = 1 << 18
"""How many rows are worked on at once."""
_NEAR = 8 * WINDOW
_RESIDENT = 48 << 20


def no_room(error: Exception) -> SigmoteError:
    cause = getattr(error, "strerror", None) or error
    return SigmoteError(
        f"cannot put the rows aside: {cause}", "set TMPDIR to a folder with free space"
    )


@contextmanager
def _room() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise no_room(error) from None


class Scratch:
    def __init__(self) -> None:
        self._maps: WeakSet[mmap.mmap] = WeakSet()

    def tape(self, dtype: str) -> "Tape":
        return Tape(dtype, self._maps)

    def zeros(self, size: int, dtype: str) -> Array:
        tape = self.tape(dtype)  # Written out, since a full disk would kill a write to a hole.
        for rows in self.windows(range(size)):
            tape.add(np.zeros(rows.stop - rows.start, dtype))
        return tape.done()

    def windows(self, rows: range) -> Iterator[slice]:
        for start in rows[::WINDOW]:
            yield slice(start, min(start + WINDOW, rows.stop))
            self._release(min(WINDOW, rows.stop - start))

    def steps(self, rows: range) -> Iterator[Array]:
        """Positions, ever more at a time, for a search that may end soon. It may run backwards."""
        size = 32
        while some := rows[:size]:
            yield np.arange(some.start, some.stop, some.step)
            self._release(len(some))
            rows, size = rows[size:], min(size * 4, WINDOW)

    def _near(self, places: Array) -> Iterator[Array | slice]:
        """Selects a neighbourhood at a time, since scattered places would touch every page."""
        if len(places) < _NEAR // WINDOW or np.ptp(places) < _NEAR:
            yield slice(None)
            return
        parts = places // _NEAR
        for part in np.flatnonzero(np.bincount(parts)):
            yield np.flatnonzero(parts == part)
            self.release()

    def take(self, items: Array, places: Array) -> Array:
        found = np.empty(len(places), items.dtype)
        for some in self._near(places):
            found[some] = items[places[some]]
        return found

    def put(self, items: Array, places: Array, values: Array) -> None:
        for some in self._near(places):
            items[places[some]] = values[some]

    def _release(self, rows: int) -> None:
        if rows > WINDOW // 16:
            self.release()

    def release(self) -> None:
        """Pages count as this process's until it lets go of them. What they hold is kept."""
        if sum(map(len, self._maps)) > _RESIDENT:
            for mapped in self._maps:
                mapped.madvise(mmap.MADV_DONTNEED)


class Tape:
    """An array that is written once from start to end, and only then used."""

    def __init__(self, dtype: str, maps: WeakSet[mmap.mmap]) -> None:
        self._dtype, self._maps = dtype, maps
        self._waiting = bytearray()
        self._file: IO[bytes] | None = None

    def add(self, items: Array) -> None:
        self._waiting += np.ascontiguousarray(items, self._dtype).data
        if len(self._waiting) >= WINDOW:
            self._flush()

    def _flush(self) -> None:
        with _room():
            self._file = self._file or tempfile.TemporaryFile()  # noqa: SIM115
            self._file.write(self._waiting)
            self._file.flush()
        self._waiting.clear()

    def done(self) -> Array:
        if not self._file:
            return np.frombuffer(self._waiting, self._dtype)
        self._flush()
        with self._file, _room():
            self._maps.add(mapped := mmap.mmap(self._file.fileno(), 0))
        return np.frombuffer(mapped, self._dtype)
