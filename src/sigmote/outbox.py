"""The SDK's outbox, in a file that stands for flash. See docs/device/delivery.md."""

import errno
import os
from array import array
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from types import TracebackType
from typing import Self

from sigmote import batch, coding, pages
from sigmote._core.native import ENTROPY, CData, check, collect, ffi, lib, status_name
from sigmote.blocks import NO_TIME, Block
from sigmote.errors import InputError, SigmoteError
from sigmote.rows import Row

SECTOR_SIZE = 512 << 10
DEFAULT_SIZE = 128 << 20
MIN_SIZE: int = lib.SIGMOTE_MIN_SECTORS * SECTOR_SIZE
MAX_SIZE = (4 << 30) - SECTOR_SIZE
_UNIT_SIZE = 4
VERSION: int = lib.SIGMOTE_OUTBOX_VERSION
MAX_FLIGHTS: int = lib.SIGMOTE_MAX_FLIGHTS
_SCAN_SIZE = 1 << 20


@dataclass(frozen=True)
class Entry:
    sequence: int
    row: Row
    reason: str | None
    """Why it was set aside."""


@dataclass(frozen=True)
class Flight:
    """A batch that is formed but not confirmed."""

    first: int
    count: int
    gap: str | None
    size: int
    signed: bool
    nonce: int
    fee: int


@dataclass(frozen=True)
class Facts:
    """Where an outbox stands; `sigmote_outbox_facts` describes each field."""

    identity: bytes
    lost_confirmed: int
    set_aside: int
    sector_size: int
    sectors: int
    sectors_used: int
    sealed: bool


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
            return flash.sector_size, flash.sector_count, flash.unit_size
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


def _rename(draft: Path, path: Path) -> None:
    draft.replace(path)
    folder = os.open(path.parent, os.O_RDONLY)
    with suppress(OSError):  # Some file systems cannot sync a folder.
        os.fsync(folder)
    os.close(folder)


class Outbox:
    """Opens `path`, or makes an outbox of `size` there. Only one writer can have it open."""

    def __init__(
        self,
        path: str | os.PathLike[str],
        *,
        size: int = DEFAULT_SIZE,
        read_only: bool = False,
        space: coding.TextSpace | None = None,
    ) -> None:
        """A `space` holds nothing between calls, so the outboxes of one thread may share one."""
        if not MIN_SIZE <= size <= MAX_SIZE:
            raise InputError(
                f"an outbox has {MIN_SIZE >> 20} to {MAX_SIZE >> 20} MiB; choose again"
            )
        self.path = Path(path)
        self.native: CData = ffi.new("sigmote_outbox *")
        self._file = ffi.new("sigmote_posix_flash *", {"fd": -1})
        self._channels: tuple[str, ...] | None = None
        self._keep: object = None
        self._cache, self._space = ffi.new("sigmote_posix_cache *"), space or coding.TextSpace()
        self._inserts = ffi.new("sigmote_posix_inserts *", {"size": pages.SIZE})
        self._facts = ffi.new("sigmote_outbox_facts *")
        try:
            found = _find_geometry(self.path) if read_only or self.path.exists() else None
            if found:
                self._open(found, read_only)
            elif read_only:
                raise InputError(f"{path} is blank, so it holds no outbox; check the path")
            else:
                self._create((SECTOR_SIZE, size // SECTOR_SIZE, _UNIT_SIZE))
            self._check(lib.sigmote_outbox_allow_text(self.native, self._space.pointer), "open")
        except BaseException:
            self.close()
            raise

    def _open_file(self, path: Path, geometry: tuple[int, int, int], read_only: bool) -> CData:
        options = ffi.new(
            "sigmote_posix_flash_options *", (*geometry, read_only, self._cache, self._inserts)
        )
        self._check(lib.sigmote_posix_flash_open(self._file, os.fsencode(path), options), "open")
        return ffi.addressof(self._file, "flash")

    def _open(self, geometry: tuple[int, int, int], read_only: bool) -> None:
        sector_size, sectors, unit = geometry
        with self.path.open("rb") as file:
            size, places = self.path.stat().st_size, pages.find(file.fileno(), sector_size)
        self._place_pages(places)
        # The flash may have grown since its headers were written.
        sectors = max(sectors, -(-(size - len(places) * pages.SIZE) // sector_size), *places)
        flash = self._open_file(self.path, (sector_size, sectors, unit), read_only)
        if not read_only and os.fstat(self._file.fd).st_size != size:
            self._check(lib.SIGMOTE_ERR_LOCKED, "open")
        self.pages = pages.Pages(self._file.fd, sector_size, places)
        """Where `send` remembers the rows."""
        if (status := lib.sigmote_outbox_open(self.native, flash)) == lib.SIGMOTE_ERR_NOT_FOUND:
            raise _damaged(self.path)
        self._check(status, "open")
        if not read_only:
            with self.writing():
                self.pages.rewind(self.next)

    def _place_pages(self, places: list[int]) -> None:
        self._places = self._inserts.sectors = ffi.new("uint32_t[]", places)
        self._inserts.count = len(places)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """For work on `pages`."""
        try:
            yield
        except OSError as error:
            self._file.error = error.errno or errno.EIO
            self._check(lib.SIGMOTE_ERR_FLASH, "write")

    def add_page(self) -> None:
        facts, file = self.facts, self._file
        # A firmware's flash stays in one piece, and so do the first journal and log of ours.
        least = 2 if facts.sector_size == SECTOR_SIZE else facts.sectors
        sectors = max(least, -(-file.file_size // facts.sector_size))
        with self.writing():
            erased = b"\xff" * (sectors * facts.sector_size - file.file_size)
            os.pwrite(file.fd, erased, file.file_size + len(self.pages) * pages.SIZE)
            file.file_size = sectors * facts.sector_size
            self.pages.add(sectors)
        self._place_pages(self.pages.sectors)

    @property
    def sectors_written(self) -> int:
        return -(-int(self._file.file_size) // int(self._file.flash.sector_size))

    def read_flash(self, sector: int, offset: int, size: int) -> bytearray:
        flash, out = self._file.flash, bytearray(size)
        address = sector * flash.sector_size + offset
        self._check(flash.read(flash.context, ffi.from_buffer(out), address, size), "read")
        return out

    def write_flash(self, sector: int, offset: int, data: bytes | bytearray) -> None:
        """In whole units, over whatever is there."""
        flash = self._file.flash
        address = sector * flash.sector_size + offset
        self._check(flash.program(flash.context, address, bytes(data), len(data)), "write")

    def _create(self, geometry: tuple[int, int, int]) -> None:
        """It gets its name once it is whole, so a file that is cut short is never a new one."""
        path = self.path.resolve()
        draft, was_blank = path.with_name(f"{path.name}.new"), path.exists()
        flash = self._open_file(draft, geometry, False)
        try:
            if path.exists() and not (was_blank and _find_geometry(path) is None):
                self._check(lib.SIGMOTE_ERR_LOCKED, "open")
            self._check(lib.sigmote_outbox_create(self.native, flash, ENTROPY), "open")
        except BaseException:
            draft.unlink()
            raise
        self.pages = pages.Pages(self._file.fd, geometry[0], [])
        _rename(draft, path)

    def become(self, other: "Outbox") -> None:
        """Goes on as the other, which is closed, and whose file takes the place of this one's."""
        other.sync()
        _rename(other.path, self.path.resolve())
        self.close()
        vars(self).update(vars(other), path=self.path)
        other._file = ffi.new("sigmote_posix_flash *", {"fd": -1})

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
        coding.check_written(status, doing)

    def _progress(self) -> CData:
        self._check(lib.sigmote_outbox_progress(self.native, self._facts), "read")
        return self._facts

    @property
    def facts(self) -> Facts:
        now = self._progress()
        sectors = now.sector_size, now.sectors, now.sectors_used
        return Facts(bytes(now.identity), now.lost_confirmed, now.set_aside, *sectors, now.sealed)

    @property
    def drop_oldest(self) -> bool:
        """Whether it gives up its oldest rows when it is full."""
        return bool(self.native.drop_oldest)

    @drop_oldest.setter
    def drop_oldest(self, drop: bool) -> None:
        self.native.drop_oldest = drop

    @property
    def in_flight(self) -> int:
        """The number of batches that are made but not confirmed."""
        return int(self._progress().flights)

    @property
    def stream(self) -> bytes:
        """The id of its first stream, which its sequels name."""
        return bytes(self._progress().first_stream)

    @property
    def current_stream(self) -> bytes:
        return bytes(self._progress().stream)

    @property
    def offset(self) -> int:
        """A row's number, less its sequence number in the current stream."""
        return 0 if self.current_stream == self.stream else int(self.native.state.origin) - 1

    @property
    def next(self) -> int:
        """The sequence number that the next row will get."""
        return int(lib.sigmote_outbox_next(self.native))

    @property
    def confirmed(self) -> batch.Head:
        return batch.Head.from_native(self._progress().confirmed)

    @property
    def final(self) -> int:
        """The rows before this one are final. Committed rows from here on stay stored."""
        return int(self._progress().final)

    @property
    def lost(self) -> int:
        """Rows that were dropped, found damaged, or undone by the ledger after they were freed."""
        return int(lib.sigmote_outbox_lost(self.native))

    def _name_channels(self, names: tuple[str, ...]) -> None:
        if names == self._channels:
            return
        texts = [ffi.new("char[]", name) for name in batch.encode_names(names)]
        array = ffi.new("const char *[]", [*texts, ffi.NULL])
        self._check(lib.sigmote_outbox_channels(self.native, array, len(texts)), "write")
        self._channels, self._keep = names, (texts, array)

    def stage(self, row: Row) -> None:
        """Add a row, which counts as stored after the next `sync`."""
        if row.text or row.units:
            self.stage_block(Block.of([row]))
            return
        self._name_channels(tuple(row.values))
        native = batch.NativeRow(row)
        self._check(lib.sigmote_outbox_stage(self.native, native.pointer), "write")

    def stage_block(self, block: Block, pack: bool = False) -> None:
        """Add its rows and its note. After an error, `next` tells how many rows went in.

        With `pack`, a record holds a run of rows. That is far quicker and smaller, but damage to
        the file then costs the whole run.
        """
        self._name_channels(tuple(block.names))
        pack = pack and self._progress().sector_size == SECTOR_SIZE  # Not in a firmware's flash.
        native, done = coding.NativeBlock(block), ffi.new("size_t *")
        self._check(
            lib.sigmote_outbox_stage_columns(self.native, done, native.pointer, pack), "write"
        )

    def sync(self) -> None:
        self._check(lib.sigmote_outbox_sync(self.native), "write")

    def append(self, row: Row) -> None:
        self.stage(row)
        self.sync()

    def pending(self) -> Iterator[Entry]:
        return self._entries(aside=False)

    def set_aside(self) -> Iterator[Entry]:
        return self._entries(aside=True)

    def spans(self, aside: bool = False) -> Iterator[tuple[range, str | None]]:
        """The sequence numbers that are pending, or set aside and why, without their rows."""
        for entry, reason in self._records(aside):
            yield range(entry.sequence, entry.sequence + (entry.run or 1)), reason

    def _records(self, aside: bool) -> Iterator[tuple[CData, str | None]]:
        queue = lib.SIGMOTE_QUEUE_ASIDE if aside else lib.SIGMOTE_QUEUE_PENDING
        cursor, entry = ffi.new("sigmote_cursor *"), ffi.new("sigmote_entry *")
        while (
            status := lib.sigmote_outbox_read(self.native, cursor, entry, queue)
        ) != lib.SIGMOTE_END:
            self._check(status, "read")
            yield entry, status_name(entry.mark & 0xFF) if aside else None

    def _bytes(self, entry: CData, field: str) -> bytes:
        source = ffi.addressof(entry, field)
        out = ffi.new("uint8_t[]", source.size)
        self._check(lib.sigmote_source_read(source, out, 0, source.size), "read")
        return bytes(ffi.buffer(out))

    def pending_blocks(self) -> Iterator[Block]:
        """With their notes. `Block.first` is a sequence number."""
        return (block for block, _ in self._blocks(aside=False))

    def _blocks(self, aside: bool) -> Iterator[tuple[Block, str | None]]:
        flags = lib.SIGMOTE_BODY_NAMES | lib.SIGMOTE_BODY_TEXT
        for entry, reason in self._records(aside):
            body = bytes([entry.channels, flags]) + self._bytes(entry, "names")
            body += self._bytes(entry, "values")
            for block in batch.leading(body, entry.skip + (entry.run or 1)):
                if len(block) and not entry.run:
                    time = entry.time_ns if entry.has_time else NO_TIME
                    block = replace(block, times=array("q", [time]))
                if (skip := max(0, entry.skip - (block.first or 0))) < max(len(block), 1):
                    first = entry.sequence + (block.first or 0) + skip - entry.skip
                    yield replace(block.slice(skip), first=first), reason

    def _entries(self, aside: bool) -> Iterator[Entry]:
        for block, reason in self._blocks(aside):
            for sequence, row in enumerate(block, block.first or 0):
                yield Entry(sequence, row, reason)

    def _flights(self) -> Iterator[CData]:
        for index in range(self.in_flight):
            facts = ffi.new("sigmote_flight_facts *")
            self._check(lib.sigmote_outbox_flight(self.native, facts, index), "read")
            yield facts

    def flights(self) -> list[Flight]:
        found = []
        for each in self._flights():
            gap, terms = status_name(each.gap) if each.gap else None, each.terms
            found.append(
                Flight(
                    each.first, each.count, gap, each.size, each.is_signed, terms.nonce, terms.fee
                )
            )
        return found

    def rows_in_flight(self, *kinds: int) -> int:
        """Rows in batches of those kinds that are made but not confirmed."""
        return sum(each.count for each in self._flights() if each.kind in kinds)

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
        if not self._progress().note_size:
            if self._progress().rebuilt:
                self._check(lib.SIGMOTE_ERR_CORRUPT, "read the note of")
            return b""
        return collect(
            lambda sink: lib.sigmote_outbox_note_read(self.native, sink, note),
            f"cannot read the outbox {self.path}",
        )

    def write_note(self, data: bytes) -> None:
        note = lib.SIGMOTE_NOTE_APPLICATION
        self._check(lib.sigmote_outbox_note_write(self.native, note, data, len(data)), "write")
