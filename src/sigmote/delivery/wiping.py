"""Blanks the rows that an outbox has freed, which else stay until their sector is used again.

Only a file allows that, and not flash. See "Wiped rows" in docs/reference/formats/outbox.md.
"""

import struct
import zlib
from collections.abc import Iterator
from itertools import count

from sigmote._core.native import lib
from sigmote.outbox import SECTOR_SIZE, Outbox

_HEADER = struct.Struct("<4sxB14xI36xI")
"""A sector's magic, owner, serial and checksum."""
_ROW, _RUN, _UNIT = 0xA2, 3, 4
_ERASED = b"\xff" * _UNIT


def _varint(data: bytearray, at: int) -> tuple[int, int]:
    """With where it ends."""
    end = next(each for each in count(at) if data[each] < 0x80) + 1
    return sum((byte & 0x7F) << 7 * n for n, byte in enumerate(data[at:end])), end


def _checksum(data: bytearray, serial: int, base: int, start: int, stop: int) -> bytes:
    salt = zlib.crc32(struct.pack("<II", serial, base + start))
    return zlib.crc32(data[start:stop], salt).to_bytes(4, "little")


def _rows(data: bytearray, serial: int, base: int) -> Iterator[tuple[int, int]]:
    """Where each sound record of a row starts, and where its checksum does."""
    at = 0
    while at < len(data) and (prefix := data[at : at + _UNIT]) != _ERASED:
        stop = at + 4 + int.from_bytes(prefix[1:], "little")
        if stop < len(data) and data[stop : stop + 4] == _checksum(data, serial, base, at, stop):
            if prefix[0] == _ROW:
                yield at, stop
            at = stop + 4 + -stop % _UNIT
        else:
            at += _UNIT


class Wiper:
    def __init__(self, outbox: Outbox) -> None:
        self._outbox, self._freed = outbox, (0, 0)
        self._reached: dict[int, int] = {}
        """By a sector's serial, the offset before which it is blank."""

    def catch_up(self) -> None:
        outbox, native = self._outbox, self._outbox.native
        freed = outbox.final, min(outbox.final, native.state.aside_from)
        # Until a checkpoint has them as freed, a crash would make them pending again.
        if freed == self._freed or native.dirty or outbox.facts.sector_size != SECTOR_SIZE:
            return
        for sector in range(outbox.sectors_written):
            header = outbox.read_flash(sector, 0, _HEADER.size)
            magic, owner, serial, checksum = _HEADER.unpack(header)
            if magic != b"SGMO" or checksum != zlib.crc32(header[:-4]) or owner >= len(freed):
                continue
            if serial < native.logs[owner].kept:
                outbox.write_flash(sector, 0, b"\xff" * SECTOR_SIZE)
            elif serial == native.logs[owner].tail.serial:
                self._blank(sector, serial, freed[owner])
        outbox.sync()
        self._freed = freed

    def _blank(self, sector: int, serial: int, below: int) -> None:
        base = self._reached.get(serial, lib.SIGMOTE_SECTOR_HEADER_SIZE)
        data, changed = self._outbox.read_flash(sector, base, SECTOR_SIZE - base), []
        for start, stop in _rows(data, serial, base):
            sequence, since_at = _varint(data, start + 4)
            body = _varint(data, _varint(data, since_at)[1])[1]
            rows, body = _varint(data, body + 1) if data[body] == _RUN else (1, body)
            if sequence + rows % 65_536 > below:
                break
            self._reached[serial] = base + (end := stop + 4 + -stop % _UNIT)
            if data.count(0, body, stop) < stop - body:
                data[since_at] ^= 1  # It now has no names, so no reader takes it for a row.
                data[body:stop] = bytes(stop - body)
                data[stop : stop + 4] = _checksum(data, serial, base, start, stop)
                changed += [start, end]
        if changed:
            self._outbox.write_flash(sector, base + changed[0], data[changed[0] : changed[-1]])
