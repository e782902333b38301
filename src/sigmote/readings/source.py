"""From a file or a pipe to numbered lines of text."""

import codecs
import os
import re
import select
import stat
import time
from collections.abc import Iterable, Iterator
from itertools import chain

from sigmote.readings.report import Report

MAX_LINE = 1 << 17
MAX_LOOKAHEAD = 1 << 22

Lines = Iterator[tuple[int, str]]

_CHUNK = 1 << 16
_QUIET_SECONDS = 0.05
_UNDECODED = re.compile("[\udc80-\udcff]")
_PADDING = "\ufeff\x00\x1a"  # The mark of a joined file, unwritten flash, DOS's end of file.
_ASCII_PADDING = re.compile("[\x00\x1a]")
_BYTE_ORDER_MARKS = (
    ((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE), "utf-32"),
    ((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE), "utf-16"),
)
_NOT_TEXT = {
    b"PK\x03\x04": "is a workbook or a zip archive; save the sheet as CSV",
    b"\xd0\xcf\x11\xe0": "is a workbook; save the sheet as CSV",
    b"\x1f\x8b": "is compressed; unpack it with gunzip",
    b"%PDF": "is a PDF; export the readings as CSV",
}


class Source:
    """A file is read as it stood when opened, as often as needed. A pipe is read once."""

    def __init__(self, descriptor: int, encoding: str | None, report: Report) -> None:
        status = os.fstat(descriptor)
        if stat.S_ISDIR(status.st_mode):
            raise report.error("is a folder; name a file in it")
        self.live = not stat.S_ISREG(status.st_mode)
        self.ended = not self.live
        """Whether `known_lines` is all there will be."""
        self.cut_line: int | None = None
        """The number of the last line, once it is seen to have no line end."""
        self._descriptor, self._encoding, self._report = descriptor, encoding, report
        self._start = 0 if self.live else os.lseek(descriptor, 0, os.SEEK_CUR)
        self._size = status.st_size
        self._ahead = bytearray()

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

    def known_lines(self) -> Lines:
        """The lines that can be had without waiting."""
        return self._lines(self._known_chunks(), self.ended)

    def all_lines(self) -> Lines:
        rest = () if self.ended else iter(lambda: os.read(self._descriptor, _CHUNK), b"")
        return self._lines(chain(self._known_chunks(), rest), True)

    def _known_chunks(self) -> Iterator[bytes]:
        if self.live:
            for start in range(0, len(self._ahead), _CHUNK):
                yield bytes(self._ahead[start : start + _CHUNK])
            return
        for start in range(self._start, self._size, _CHUNK):
            size = min(_CHUNK, self._size - start)
            chunk = os.pread(self._descriptor, size, start)
            if len(chunk) < size:
                raise self._report.error("shrank while it was being read; try again on a copy")
            yield chunk

    def _lines(self, chunks: Iterable[bytes], to_the_end: bool) -> Lines:
        number, rest, after_return = 0, "", False
        for text in self._decode(iter(chunks), to_the_end):
            if not text:
                continue
            # A line is given out at its CR, so the LF of a CRLF may come with the next chunk.
            fresh = text.removeprefix("\n") if after_return else text
            after_return = text.endswith("\r")
            *lines, rest = (rest + fresh).replace("\r\n", "\n").replace("\r", "\n").split("\n")
            if text.isascii() and not _ASCII_PADDING.search(text) and lines:
                lines[0] = self._tidy(lines[0], number + 1)  # It began in an earlier chunk.
                yield from enumerate(lines, number + 1)
            else:
                yield from ((n, self._tidy(line, n)) for n, line in enumerate(lines, number + 1))
            number += len(lines)
            self._check_length(rest, number + 1)
        if rest and to_the_end:
            self.cut_line = number + 1
            yield number + 1, self._tidy(rest, number + 1)

    def _decode(self, chunks: Iterator[bytes], to_the_end: bool) -> Iterator[str]:
        head = next(chunks, b"")
        encoding = self._encoding or self._detect_encoding(head)
        self._report.facts.setdefault("Encoding", encoding)
        try:
            "".encode(encoding)  # Refuses codecs that are not for text, such as hex.
            errors = "surrogateescape" if encoding == "utf-8" else "strict"
            decoder = codecs.getincrementaldecoder(encoding)(errors)
            for chunk in chain([head], chunks):
                yield decoder.decode(chunk)
            yield decoder.decode(b"", to_the_end)
        except LookupError:
            raise self._report.error(
                f"--encoding {encoding} is unknown; try utf-8, utf-16 or cp1252"
            ) from None
        except UnicodeError:
            raise self._report.error(
                f"is not {encoding} text, or is cut short; name its encoding with --encoding"
            ) from None

    def _detect_encoding(self, head: bytes) -> str:
        for marks, encoding in _BYTE_ORDER_MARKS:
            if head.startswith(marks):
                return encoding
        for magic, problem in _NOT_TEXT.items():
            if head.startswith(magic):
                raise self._report.error(problem)
        even, odd = head[0:200:2], head[1:200:2]
        for high, low, encoding in ((odd, even, "utf-16-le"), (even, odd, "utf-16-be")):
            if high.count(0) > len(high) / 2 > low.count(0):
                return encoding
        return "utf-8"

    def _tidy(self, line: str, number: int) -> str:
        self._check_length(line, number)
        if not line.isascii() and _UNDECODED.search(line):
            self._report.facts["Encoding"] = "cp1252, as it is not UTF-8 (--encoding names another)"
            line = line.encode(errors="surrogateescape").decode("cp1252", "replace")
        return line.strip(_PADDING)

    def _check_length(self, line: str, number: int) -> None:
        if len(line) > MAX_LINE:
            raise self._report.error(
                f"is over {MAX_LINE} characters long; save each reading on a line of its own",
                number,
            )
