"""The bytes of a file, a pipe, a gzip archive or a workbook."""

import gzip
import os
import select
import stat
import tempfile
import time
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from itertools import chain
from pathlib import Path

from sigmote.readings.cursor import Cursor
from sigmote.readings.decoding import Decoder
from sigmote.readings.ending import Ending
from sigmote.readings.options import Options
from sigmote.readings.report import Report

MAX_LOOKAHEAD = 1 << 22
MAX_PACKING = 200
MIN_UNPACKED = 64 << 20
"""A packed file may unpack to this size, or to MAX_PACKING times its own."""

_CHUNK = 1 << 18
_QUIET_SECONDS = 0.05
_WATCH_SECONDS = 1.2
_GZIP, _ZIP = b"\x1f\x8b", b"PK\x03\x04"
_NOT_TEXT = {
    b"\xd0\xcf\x11\xe0": "is an old or a locked workbook; save it as xlsx, without a password",
    b"%PDF": "is a PDF; export the readings as CSV",
    b"PAR1": "is a Parquet file; export the readings as CSV",
    b"\xfd7zXZ": "is packed with xz; unpack it, or pack it with gzip",
    b"\x28\xb5\x2f\xfd": "is packed with zstd; unpack it, or pack it with gzip",
}


def _path_of(descriptor: int, status: os.stat_result, name: str) -> str | None:
    for path in map(os.path.realpath, (name, f"/dev/fd/{descriptor}")):
        with suppress(OSError):
            if os.path.samestat(Path(path).stat(), status):
                return path
    return None


class Source:
    """A file is read as it stood when opened, as often as needed. A pipe is read once."""

    def __init__(
        self, descriptor: int, options: Options, report: Report, stack: ExitStack, head: bytes = b""
    ) -> None:
        """`head` is what has been read of a pipe already."""
        status = os.fstat(descriptor)
        if stat.S_ISDIR(status.st_mode):
            raise report.error("is a folder; name a file in it")
        self.live = not stat.S_ISREG(status.st_mode)
        self.ended = not self.live
        """Whether all that there will be is known."""
        self.beside: tuple[str, ...] = ()
        """The lines of a workbook's other sheets."""
        self._descriptor, self._encoding, self._report = descriptor, options.encoding, report
        self._start = 0 if self.live else os.lseek(descriptor, 0, os.SEEK_CUR)
        self._size, self._stack = status.st_size, stack
        self.ending = Ending(options.hold_back, self._grows)
        self.path = None if self.live else _path_of(descriptor, status, report.name)
        """The file's own, without links."""
        self._ahead = bytearray(head)
        self._gzipped = False
        if self.live:
            self.look_ahead(None)
        self._unpack(bytes(self._ahead[:8]) if self.live else os.pread(descriptor, 8, self._start))

    def _unpack(self, head: bytes) -> None:
        for magic, problem in _NOT_TEXT.items():
            if head.startswith(magic):
                raise self._report.error(problem)
        if self.live and head.startswith((_GZIP, _ZIP)):
            self._take_over(self._chunks(to_the_end=True))
        self._gzipped = head.startswith(_GZIP)
        self._limit = max(MIN_UNPACKED, MAX_PACKING * self._size)
        if head.startswith(_ZIP):
            from sigmote.readings.workbook import Workbook  # Its library is slow to load.

            with open(self._descriptor, "rb", closefd=False) as file:
                book = Workbook(file, self._limit, self._report)
                self._take_over(book.table())
                self.beside, self._encoding = book.other_sheets(), "utf-8"

    def _take_over(self, chunks: Iterator[bytes]) -> None:
        """Go on with a temporary file of these bytes."""
        try:
            file = self._stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            file.writelines(chunks)
            file.flush()
        except OSError as error:
            raise self._report.error(
                f"cannot be unpacked: {error.strerror}; name a folder with room in TMPDIR"
            ) from None
        self._descriptor, self._start, self._size = file.fileno(), 0, file.tell()
        self.live, self.ended = False, True

    @property
    def can_look_further(self) -> bool:
        return not self.ended and len(self._ahead) < MAX_LOOKAHEAD

    def look_ahead(self, patience: float | None, burst: float = 0.25) -> None:
        """Wait up to `patience` seconds for input, then take what follows without a pause."""
        if not select.select([self._descriptor], [], [], patience)[0]:
            return
        deadline = time.monotonic() + burst
        while self.can_look_further and time.monotonic() < deadline:
            if not select.select([self._descriptor], [], [], _QUIET_SECONDS)[0]:
                return
            chunk = os.read(self._descriptor, _CHUNK)
            self._ahead += chunk
            self.ended = not chunk

    def cursor(self, to_the_end: bool = False) -> Cursor:
        """At the start of what can be had without waiting, or of all that will come."""
        chunks = self._gunzipped() if self._gzipped else self._chunks(to_the_end)
        whole = to_the_end or self.ended
        decoder = Decoder(self._encoding, self._report, self.ending)
        return Cursor(decoder.text(chunks, whole), whole, self._report)

    def _grows(self) -> bool:
        """A file that was written to a moment ago is watched for the rest of that moment."""
        deadline = time.monotonic() + _WATCH_SECONDS
        while self.path and (status := os.fstat(self._descriptor)).st_size <= self._size:
            if abs(time.time() - status.st_mtime) > _WATCH_SECONDS or time.monotonic() > deadline:
                return False
            time.sleep(_QUIET_SECONDS)
        return bool(self.path)

    def _chunks(self, to_the_end: bool) -> Iterator[bytes]:
        if self.live:
            more = iter(lambda: os.read(self._descriptor, _CHUNK), b"")
            yield from chain([bytes(self._ahead)], more if to_the_end and not self.ended else ())
            return
        for start in range(self._start, self._size, _CHUNK):
            size = min(_CHUNK, self._size - start)
            chunk = os.pread(self._descriptor, size, start)
            if len(chunk) < size:
                raise self._report.error("shrank while it was being read; try again on a copy")
            yield chunk

    def _gunzipped(self) -> Iterator[bytes]:
        os.lseek(self._descriptor, self._start, os.SEEK_SET)
        try:
            with open(self._descriptor, "rb", closefd=False) as packed, gzip.open(packed) as file:
                while chunk := file.read(_CHUNK):
                    if file.tell() > self._limit:
                        raise self._report.error(
                            f"unpacks to over {self._limit >> 20} MiB, too much for its size; if"
                            " that is right, unpack it with gunzip"
                        )
                    yield chunk
        except (OSError, EOFError, zlib.error):
            raise self._report.error(
                "is a gzip file that is damaged or cut short; copy it again"
            ) from None
