"""A place in the text of a file, which Python and the native scanner move on by turns."""

import re
from collections.abc import Iterator

from sigmote._core.native import ffi
from sigmote.readings.report import Report
from sigmote.readings.table import MAX_COLUMNS, MAX_LINE, TOO_WIDE

Lines = Iterator[tuple[int, str]]

_BLANK_LINES = re.compile(rb"(?:[ \t]*+\n)*+")


class Cursor:
    def __init__(self, pieces: Iterator[bytes], whole: bool, report: Report) -> None:
        self._pieces, self._report = filter(None, pieces), report
        self.whole = whole
        """False if the text ends only because no more has arrived yet."""
        self.cut_line: int | None = None
        """The number of the last line, once it is seen to have no line end."""
        self.input = ffi.new("sigmote_scan_input *", {"line": 1})
        self._hold(b"")

    def _hold(self, data: bytes) -> None:
        self._data, self._view = data, ffi.from_buffer(data)
        self.input.text, self.input.size, self.input.at = self._view, len(data), 0

    @property
    def line(self) -> int:
        return int(self.input.line)

    def more(self) -> bool:
        """Take in another piece, waiting for it if the input is live."""
        piece = next(self._pieces, None)
        if piece:
            self._hold(self._data[self.input.at :] + piece)
        return piece is not None

    def peek(self, size: int) -> bytes:
        """At most `size` of the bytes that have been taken in."""
        return self._data[self.input.at : self.input.at + size]

    def advance(self, size: int) -> None:
        self.input.line += self._data.count(b"\n", self.input.at, self.input.at + size)
        self.input.at += size

    def skip(self, filling: re.Pattern[bytes]) -> bytes:
        """Move past what `filling` matches. The byte that follows it; none at the end."""
        while True:
            found = filling.match(self._data, self.input.at)
            self.advance(len(found[0]) if found else 0)
            if self.input.at < len(self._data) or not self.more():
                return self.peek(1)

    def skip_to_last(self, text: str) -> bool:
        """Move to the last line in reach that holds `text`, and say whether any was passed."""
        found = self._data.rfind(text.encode(), self.input.at)
        start = self._data.rfind(b"\n", self.input.at, max(found, 0)) + 1
        self.advance(start - self.input.at if start else 0)
        return start > 0

    def ahead(self) -> Iterator[bytes]:
        """The coming lines, each with its end, without moving."""
        seen = 0
        while True:
            start = self.input.at + seen
            end = self._data.find(b"\n", start) + 1
            line = self._data[start : end or None]
            if len(line) > MAX_LINE + 1:
                raise self._report.error(_too_long(line), self.line)
            if not end and self.more():
                continue
            if not line:
                return
            seen += len(line)
            yield line

    def lines(self) -> Lines:
        """Every line that is not blank, with its number."""
        place = self.input
        while True:
            end = self._data.find(b"\n", place.at) + 1
            raw = self._data[place.at : end]
            if not 1 < len(raw) <= MAX_LINE or raw.isspace():
                if not self.skip(_BLANK_LINES):
                    return
                raw = next(self.ahead())
            number = place.line
            place.at, place.line = place.at + len(raw), number + raw.endswith(b"\n")
            if not raw.endswith(b"\n"):
                self.cut_line = number
            if (text := raw.decode().removesuffix("\n")).strip():
                yield number, text


def _too_long(line: bytes) -> str:
    if max(map(line.count, b",;\t| ")) > MAX_COLUMNS:
        return TOO_WIDE
    return f"is over {MAX_LINE} characters long; save each reading on a line of its own"
