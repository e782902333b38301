"""Pages of records that an outbox's file holds between the sectors of its flash.

See "The memory" in docs/reference/formats/outbox.md. Being in that file, they are copied, restored,
locked and synced with its rows.
"""

import os
import struct
import zlib
from collections.abc import Iterator
from typing import NamedTuple

SIZE = 512 << 10
_MAGIC = b"sigmote's memory of sent rows, 1"
_MARKER = b"SGMR"
_HEAD = struct.Struct("<4sIIQ")
"""The marker, the payload's size, the checksum of all that follows, and `end`."""
_CHECKED = 12
_SUMMARY_AT = SIZE - 4096
_MAX_SUMMARY = SIZE - len(_MAGIC) - _SUMMARY_AT - _HEAD.size
_CRC_POLYNOMIAL = 0xEDB88320


class Record(NamedTuple):
    offset: int
    end: int
    """It speaks only of the outbox's rows before this number, or with 0 of none of them."""
    payload: memoryview

    @property
    def stop(self) -> int:
        return self.offset + _HEAD.size + len(self.payload)


def find(file: int, sector_size: int) -> list[int]:
    """For each page of the file, how many sectors stand before it."""
    found, at, sectors, size = [], 0, 0, os.fstat(file).st_size
    while at < size:
        ends = (os.pread(file, len(_MAGIC), at + each) for each in (0, SIZE - len(_MAGIC)))
        # A page that went unseen would shift every later sector, so half of one mark will do.
        if any(
            end == _MAGIC or 2 * sum(map(int.__eq__, end, _MAGIC)) > len(_MAGIC) for end in ends
        ):
            found.append(sectors)
            at += SIZE
        else:
            at, sectors = at + sector_size, sectors + 1
    return found


def _framed(end: int, payload: bytes | memoryview) -> bytes:
    checksum = zlib.crc32(payload, zlib.crc32(end.to_bytes(8, "little")))
    return _HEAD.pack(_MARKER, len(payload), checksum, end) + payload


def _mend(data: memoryview, syndrome: int) -> bool:
    """Turns back the one flipped bit that explains a wrong checksum, if there is one."""
    if syndrome.bit_count() == 1:
        return True
    for back in range(8 * len(data)):
        top = syndrome >> 31
        syndrome = (syndrome ^ _CRC_POLYNOMIAL * top) << 1 | top
        if syndrome == 1:
            data[-1 - back // 8] ^= 0x80 >> back % 8
            return True
    return False


def _sound(data: bytearray, base: int) -> Iterator[Record]:
    at, view = 0, memoryview(data)
    while 0 <= (at := data.find(_MARKER, at)) <= len(data) - _HEAD.size:
        _, size, checksum, _ = _HEAD.unpack_from(data, at)
        stop = at + _HEAD.size + size
        checked = view[at + _CHECKED : stop]
        syndrome = zlib.crc32(checked) ^ checksum
        if stop <= len(data) and (not syndrome or _mend(checked, syndrome)):
            yield Record(base + at, _HEAD.unpack_from(data, at)[3], view[at + _HEAD.size : stop])
            at = stop
        else:
            at += 1


class Pages:
    """Only the last page takes records. A page that is full has a summary."""

    FIRST = len(_MAGIC)
    """The offset of a page's first record."""

    def __init__(self, file: int, sector_size: int, sectors: list[int]) -> None:
        self._file, self._sector_size, self.sectors = file, sector_size, sectors
        self._free: int | None = None

    def __len__(self) -> int:
        return len(self.sectors)

    def _at(self, page: int) -> int:
        return self.sectors[page] * self._sector_size + page * SIZE

    def _read(self, page: int, start: int, stop: int) -> list[Record]:
        data = bytearray(os.pread(self._file, stop - start, self._at(page) + start))
        return list(_sound(data, start))

    def _write(self, page: int, offset: int, data: bytes) -> None:
        while data:
            done = os.pwrite(self._file, data, self._at(page) + offset)
            offset, data = offset + done, data[done:]

    def records(self, page: int) -> list[Record]:
        """Those that are sound."""
        return self._read(page, self.FIRST, _SUMMARY_AT)

    def summary(self, page: int) -> Record | None:
        return next(iter(self._read(page, _SUMMARY_AT, SIZE - len(_MAGIC))), None)

    def summarise(self, page: int, end: int, payload: bytes) -> None:
        if len(payload) <= _MAX_SUMMARY:
            self._write(page, _SUMMARY_AT, _framed(end, payload))

    @property
    def room(self) -> int:
        """For the payload of one more record in the last page."""
        if self._free is None:
            if not self.sectors or self.summary(len(self) - 1):
                return 0
            self._free = max((r.stop for r in self.records(len(self) - 1)), default=self.FIRST)
        return _SUMMARY_AT - self._free - _HEAD.size

    @property
    def written(self) -> int:
        """Where the next record goes, at the earliest, counted through all pages."""
        room = self.room
        return len(self) * SIZE - (SIZE - self._free if self._free and room > 0 else 0)

    def append(self, end: int, payload: memoryview) -> Record:
        """It lasts from the outbox's next sync on."""
        assert len(payload) <= self.room and self._free
        record = Record(self._free, end, payload)
        self._write(len(self) - 1, self._free, _framed(end, payload))
        self._free = record.stop
        return record

    def add(self, sectors: int) -> None:
        """A page after that many sectors, which is where the file must end."""
        self.sectors.append(sectors)
        try:
            self._write(len(self) - 1, SIZE - len(_MAGIC), _MAGIC)
            self._write(len(self) - 1, 0, _MAGIC)
            # Before any sector lies behind it.
            os.fsync(self._file)
        except OSError:
            os.ftruncate(self._file, self._at(len(self) - 1))
            self.sectors.pop()
            raise
        self._free = self.FIRST

    def rewrite(self, page: int, records: list[Record]) -> None:
        """Each takes the place of one of its size. The page loses its summary."""
        self._write(page, _SUMMARY_AT, bytes(_HEAD.size + _MAX_SUMMARY))
        for record in records:
            self._write(page, record.offset, _framed(record.end, record.payload))
        os.fsync(self._file)

    def rewind(self, end: int) -> None:
        """A record is written before its rows. Take back what is said of rows that never came."""
        for page in reversed(range(len(self))):
            summary = self.summary(page)
            records = [summary] if summary and summary.end <= end else self.records(page)
            if late := [record._replace(end=end) for record in records if record.end > end]:
                self.rewrite(page, late)
            if any(0 < record.end < end for record in records):
                return
