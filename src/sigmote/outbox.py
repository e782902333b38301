"""The SDK's outbox, in a file that stands for flash. See docs/outbox.md."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import TracebackType
from typing import Self

from sigmote import batch
from sigmote.errors import InputError, SigmoteError
from sigmote.native import CData, check, collect, ffi, lib, status_name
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


def _find_geometry(path: Path) -> CData | None:
    """From the first sound sector header. None for a file that is blank: empty or all erased."""
    flash, header_size = ffi.new("sigmote_flash *"), lib.SIGMOTE_SECTOR_HEADER_SIZE
    blank, base = True, 0
    with path.open("rb") as file:
        while chunk := file.read(_SCAN_SIZE + header_size):
            blank = blank and not chunk.strip(b"\xff")
            at = -1
            while 0 <= (at := chunk.find(b"SGMO", at + 1)) <= len(chunk) - header_size:
                status = lib.sigmote_outbox_geometry(flash, chunk[at : at + header_size])
                if status != lib.SIGMOTE_ERR_NOT_FOUND:
                    check(status, f"cannot open {path}")
                    if flash.sector_size and (base + at) % flash.sector_size == 0:
                        return flash
                    raise InputError(f"{path} does not start at a sector; dump the outbox alone")
            base += _SCAN_SIZE
            file.seek(base)
    if not blank:
        raise InputError(f"{path} is no outbox; name another file with --outbox")
    return None


class Outbox:
    """Opens `path`, or makes an outbox of `size` there. Only one writer can have it open."""

    def __init__(self, path: Path, *, size: int = DEFAULT_SIZE, read_only: bool = False) -> None:
        if not MIN_SIZE <= size <= MAX_SIZE:
            raise InputError(
                f"an outbox has {MIN_SIZE >> 20} to {MAX_SIZE >> 20} MiB; choose again"
            )
        self.path = path
        self.native: CData = ffi.new("sigmote_outbox *")
        self._file = ffi.new("sigmote_posix_flash *")
        self._channels: tuple[str, ...] | None = None
        self._keep: object = None
        found = _find_geometry(path) if read_only or path.exists() else None
        if read_only and not found:
            raise InputError(f"{path} is blank, so it holds no outbox; check the path")
        geometry = (SECTOR_SIZE, size // SECTOR_SIZE, _UNIT_SIZE)
        if found:
            geometry = (found.sector_size, found.sector_count, found.unit_size)
        options = ffi.new("sigmote_posix_flash_options *", (*geometry, read_only))
        try:
            self._check(
                lib.sigmote_posix_flash_open(self._file, os.fsencode(path), options), "open"
            )
            flash = ffi.addressof(self._file, "flash")
            status = lib.sigmote_outbox_open(self.native, flash)
            if status == lib.SIGMOTE_ERR_NOT_FOUND and not read_only:
                entropy = ffi.new("sigmote_entropy *", lib.sigmote_posix_entropy())
                status = lib.sigmote_outbox_create(self.native, flash, entropy)
            self._check(status, "open")
        except BaseException:
            self.close()
            raise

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
            raise OutboxFullError(f"{doing}: it is full; deliver its rows with `sigmote send`")
        if status == lib.SIGMOTE_ERR_FLASH and self._file.error:
            cause = os.strerror(self._file.error)
            raise SigmoteError(
                f"{doing}: {cause}; check the folder, its permissions and free space"
            )
        check(status, doing)

    @property
    def stream(self) -> bytes:
        return bytes(self.native.stream)

    @property
    def next(self) -> int:
        """The sequence number that the next row will get."""
        return int(lib.sigmote_outbox_next(self.native))

    @property
    def confirmed(self) -> batch.Head:
        return batch.Head.from_native(self.native.state.confirmed.head)

    @property
    def lost(self) -> int:
        """Rows that were dropped or found damaged."""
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
            gap = status_name(flight.outcome.gap) if flight.outcome.gap else None
            signed = flight.transaction.size > 0
            found.append(
                Flight(first, end - first, gap, flight.batch.size, signed, terms.nonce, terms.fee)
            )
            first = end
        return found

    def requeue(self) -> int:
        """Queue every set-aside row again. Returns how many there were."""
        count = 0
        while (status := lib.sigmote_outbox_requeue(self.native)) != lib.SIGMOTE_END:
            self._check(status, "write")
            count += 1
        return count

    def discard_aside(self) -> None:
        self._check(lib.sigmote_outbox_discard_aside(self.native), "write")

    def read_note(self) -> bytes:
        note = lib.SIGMOTE_NOTE_APPLICATION
        if not self.native.state.notes[note].size:
            return b""
        return collect(
            lambda sink: lib.sigmote_outbox_note_read(self.native, sink, note),
            f"cannot read the outbox {self.path}",
        )

    def write_note(self, data: bytes) -> None:
        note = lib.SIGMOTE_NOTE_APPLICATION
        self._check(lib.sigmote_outbox_note_write(self.native, note, data, len(data)), "write")
