"""The SDK's outbox, in a file that stands for flash. See docs/device/delivery.md."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from types import TracebackType
from typing import Self

from sigmote import batch
from sigmote._core.native import CData, check, collect, ffi, lib, status_name
from sigmote.errors import InputError, SigmoteError
from sigmote.rows import MAX_CHANNELS, Row

SECTOR_SIZE = 512 << 10
DEFAULT_SIZE = 128 << 20
MIN_SIZE: int = lib.SIGMOTE_MIN_SECTORS * SECTOR_SIZE
MAX_SIZE = (4 << 30) - SECTOR_SIZE
_UNIT_SIZE = 4
_SCAN_SIZE = 1 << 20


@dataclass(frozen=True)
class Entry:
    sequence: int
    row: Row
    reason: str | None
    """Why it was set aside."""


@dataclass(frozen=True)
class Flight:
    """A batch that is sealed but not confirmed."""

    first: int
    count: int
    gap: str | None
    size: int
    signed: bool
    nonce: int
    fee: int


class OutboxFullError(SigmoteError):
    pass


def _headers(path: Path) -> Iterator[tuple[int, bytes]]:
    """Whatever may be a sector's header, with its offset."""
    size = lib.SIGMOTE_SECTOR_HEADER_SIZE
    with path.open("rb") as file:
        for base in count(0, _SCAN_SIZE):
            file.seek(base)
            chunk, at = file.read(_SCAN_SIZE + size), 0
            if len(chunk) < size:
                return
            while 0 <= at <= len(chunk) - size:
                yield base + at, chunk[at : at + size]
                at = chunk.find(b"SGMO", at + 1)


def _find_geometry(path: Path) -> tuple[int, int, int] | None:
    """Sector size, sector count and unit. None for flash that is all erased."""
    flash = ffi.new("sigmote_flash *")
    for offset, header in _headers(path):
        status = lib.sigmote_outbox_geometry(flash, header)
        if status != lib.SIGMOTE_ERR_NOT_FOUND:
            check(status, f"cannot open {path}")
            if not flash.sector_size or offset % flash.sector_size:
                raise InputError(f"{path} does not start at a sector; dump the outbox alone")
            # The flash may have grown since that header was written.
            sectors = max(flash.sector_count, -(-path.stat().st_size // flash.sector_size))
            return flash.sector_size, sectors, flash.unit_size
    with path.open("rb") as file:
        if (start := file.read(_SCAN_SIZE)).startswith(b"SGMO"[: len(start)]):
            raise _damaged(path)
        if start.strip(b"\xff") or any(c.strip(b"\xff") for c in iter(file.read1, b"")):
            raise InputError(f"{path} is no outbox; name another file with `outbox=`")
    return None


def _damaged(path: Path) -> InputError:
    return InputError(
        f"{path} is empty or cut short, so nothing says which rows it has sent; restore it from a "
        "copy, or remove it and send only the rows that `audit.of_file(FILE)` finds absent"
    )


class Outbox:
    """Opens `path`, or makes an outbox of `size` there. Only one writer can have it open."""

    def __init__(
        self, path: str | os.PathLike[str], *, size: int = DEFAULT_SIZE, read_only: bool = False
    ) -> None:
        if not MIN_SIZE <= size <= MAX_SIZE:
            raise InputError(
                f"an outbox has {MIN_SIZE >> 20} to {MAX_SIZE >> 20} MiB; choose again"
            )
        self.path = Path(path)
        self.native: CData = ffi.new("sigmote_outbox *")
        self._file = ffi.new("sigmote_posix_flash *", {"fd": -1})
        self._channels: tuple[str, ...] | None = None
        self._keep: object = None
        try:
            found = _find_geometry(self.path) if read_only or self.path.exists() else None
            if found:
                self._open(found, read_only)
            elif read_only:
                raise InputError(f"{path} is blank, so it holds no outbox; check the path")
            else:
                self._create((SECTOR_SIZE, size // SECTOR_SIZE, _UNIT_SIZE))
        except BaseException:
            self.close()
            raise

    def _open_file(self, path: Path, geometry: tuple[int, int, int], read_only: bool) -> CData:
        options = ffi.new("sigmote_posix_flash_options *", (*geometry, read_only))
        self._check(lib.sigmote_posix_flash_open(self._file, os.fsencode(path), options), "open")
        return ffi.addressof(self._file, "flash")

    def _open(self, geometry: tuple[int, int, int], read_only: bool) -> None:
        flash = self._open_file(self.path, geometry, read_only)
        if (status := lib.sigmote_outbox_open(self.native, flash)) == lib.SIGMOTE_ERR_NOT_FOUND:
            raise _damaged(self.path)
        self._check(status, "open")

    def _create(self, geometry: tuple[int, int, int]) -> None:
        """It gets its name once it is whole, so a file that is cut short is never a new one."""
        path = self.path.resolve()
        draft, was_blank = path.with_name(f"{path.name}.new"), path.exists()
        flash = self._open_file(draft, geometry, False)
        try:
            if path.exists() and not (was_blank and _find_geometry(path) is None):
                self._check(lib.SIGMOTE_ERR_LOCKED, "open")
            entropy = ffi.new("sigmote_entropy *", lib.sigmote_posix_entropy())
            self._check(lib.sigmote_outbox_create(self.native, flash, entropy), "open")
        except BaseException:
            draft.unlink()
            raise
        draft.replace(path)
        folder = os.open(path.parent, os.O_RDONLY)
        with suppress(OSError):  # Some file systems cannot sync a folder.
            os.fsync(folder)
        os.close(folder)

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.close()

    def close(self) -> None:
        lib.sigmote_posix_flash_close(self._file)

    def _check(self, status: int, verb: str) -> None:
        if status == lib.SIGMOTE_OK:
            return
        doing = f"cannot {verb} the outbox {self.path}"
        if status == lib.SIGMOTE_ERR_FULL:
            raise OutboxFullError(f"{doing}: it is full; deliver its rows with `delivery.send()`")
        if status == lib.SIGMOTE_ERR_FLASH and self._file.error:
            cause = os.strerror(self._file.error)
            raise SigmoteError(
                f"{doing}: {cause}; check the folder, its permissions and free space"
            )
        check(status, doing)

    @property
    def stream(self) -> bytes:
        """The id of its first stream, which its sequels name."""
        return bytes(self.native.stream)

    @property
    def current_stream(self) -> bytes:
        return bytes(ffi.buffer(lib.sigmote_outbox_stream(self.native), len(self.stream)))

    @property
    def next(self) -> int:
        """The sequence number that the next row will get."""
        return int(lib.sigmote_outbox_next(self.native))

    @property
    def confirmed(self) -> batch.Head:
        return batch.Head.from_native(self.native.state.confirmed.head)

    @property
    def final(self) -> int:
        """The rows before this one are final. Committed rows from here on stay stored."""
        return int(self.native.state.finalized.next)

    @property
    def lost(self) -> int:
        """Rows that were dropped, found damaged, or undone by the ledger after they were freed."""
        return int(lib.sigmote_outbox_lost(self.native))

    def _name_channels(self, names: Sequence[str]) -> None:
        texts = [ffi.new("char[]", name) for name in batch.encode_names(names)]
        array = ffi.new("const char *[]", [*texts, ffi.NULL])
        self._check(lib.sigmote_outbox_channels(self.native, array, len(texts)), "write")
        self._channels, self._keep = tuple(names), (texts, array)

    def stage(self, row: Row) -> None:
        """Add a row, which counts as stored after the next `sync`."""
        if (names := tuple(row.values)) != self._channels:
            self._name_channels(names)
        native = batch.NativeRow(row)
        self._check(lib.sigmote_outbox_stage(self.native, native.pointer), "write")

    def sync(self) -> None:
        self._check(lib.sigmote_outbox_sync(self.native), "write")

    def append(self, row: Row) -> None:
        self.stage(row)
        self.sync()

    def pending(self) -> Iterator[Entry]:
        return self._entries(lib.SIGMOTE_QUEUE_PENDING)

    def set_aside(self) -> Iterator[Entry]:
        return self._entries(lib.SIGMOTE_QUEUE_ASIDE)

    def _entries(self, queue: int) -> Iterator[Entry]:
        cursor, entry = ffi.new("sigmote_cursor *"), ffi.new("sigmote_entry *")
        row, values = ffi.new("sigmote_row *"), ffi.new("sigmote_value[]", MAX_CHANNELS)
        attachment = ffi.new("uint8_t[]", lib.SIGMOTE_MAX_ATTACHMENT)
        names: list[str] = []
        since = None
        while (
            status := lib.sigmote_outbox_read(self.native, cursor, entry, queue)
        ) != lib.SIGMOTE_END:
            self._check(status, "read")
            if entry.since != since:
                source = ffi.addressof(entry, "names")
                packed = ffi.new("uint8_t[]", source.size)
                self._check(lib.sigmote_source_read(source, packed, 0, source.size), "read")
                names, since = batch.unpack_names(bytes(packed)), entry.since
            self._check(lib.sigmote_entry_decode(row, values, attachment, entry), "read")
            reason = status_name(entry.mark & 0xFF) if queue == lib.SIGMOTE_QUEUE_ASIDE else None
            yield Entry(entry.sequence, batch.row_from_native(row, names[: entry.channels]), reason)

    def flights(self) -> list[Flight]:
        state = self.native.state
        found, first = [], state.confirmed.head.next
        for flight in state.flights[0 : state.flight_count]:
            end, terms = flight.outcome.head.next, flight.terms
            gap = status_name(flight.outcome.gap) if flight.outcome.gap and end > first else None
            signed = flight.transaction.size > 0
            found.append(
                Flight(first, end - first, gap, flight.batch.size, signed, terms.nonce, terms.fee)
            )
            first = end
        return found

    def requeue(self) -> int:
        """Queue every set-aside row again. Returns how many there were."""
        queued = 0
        while (status := lib.sigmote_outbox_requeue(self.native)) != lib.SIGMOTE_END:
            self._check(status, "write")
            queued += 1
        return queued

    def discard_aside(self) -> None:
        self._check(lib.sigmote_outbox_discard_aside(self.native), "write")

    def read_note(self) -> bytes:
        note = lib.SIGMOTE_NOTE_APPLICATION
        if not self.native.state.notes[note].size:
            if self.native.state.rebuilt:
                self._check(lib.SIGMOTE_ERR_CORRUPT, "read the note of")
            return b""
        return collect(
            lambda sink: lib.sigmote_outbox_note_read(self.native, sink, note),
            f"cannot read the outbox {self.path}",
        )

    def write_note(self, data: bytes) -> None:
        note = lib.SIGMOTE_NOTE_APPLICATION
        self._check(lib.sigmote_outbox_note_write(self.native, note, data, len(data)), "write")
