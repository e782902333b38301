"""From bytes to the one form that the rest reads: UTF-8, composed, with line feeds."""

import codecs
import re
import unicodedata
from collections.abc import Iterator
from itertools import chain

from sigmote._core import textfile
from sigmote.readings.ending import Ending
from sigmote.readings.report import Report
from sigmote.readings.table import MAX_LINE

# Unwritten flash, DOS's end of file, and the mark of a file that was joined on.
_PADDING = re.compile(rb"(?m)^(?:[\0\x1a]|\xef\xbb\xbf)++|(?<![\0\x1a])[\0\x1a]++$")
_NOT_ASCII = re.compile(rb"(?m)^[\0-\t\v-\x7f]*+[\x80-\xff].*")
_CONTEXT = 1 << 16


class Decoder:
    def __init__(self, encoding: str | None, report: Report, ending: Ending) -> None:
        self._encoding, self._report, self._ending = encoding, report, ending
        self._narrow = ""

    def text(self, chunks: Iterator[bytes], whole: bool) -> Iterator[bytes]:
        """Pieces that end with a line, unless it is the last or a very long one."""
        head = next(chunks, b"")
        chunks = chain([head], chunks)
        if not self._encoding and (b"\0" in head[:256] or not head[:2].isascii()):
            found = textfile.encoding(head[: min(256, len(head) // 4 * 4)])
            self._encoding = found if found.startswith(("utf_16", "utf_32")) else None
        self._say(self._encoding or "utf-8")
        if self._encoding:
            chunks, self._narrow = self._transcoded(chunks, self._encoding, whole), "utf_8"
        rest, after_return, before = b"", False, b"\n"
        for chunk in filter(None, chunks):
            # A line is given out at its CR, so the LF of a CRLF may come with the next chunk.
            fresh = chunk.removeprefix(b"\n") if after_return else chunk
            after_return = chunk.endswith(b"\r")
            if b"\r" in fresh:
                fresh = fresh.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
            rest += fresh
            end = rest.rfind(b"\n") + 1
            if len(rest) - end > MAX_LINE:
                end = rest.rfind(b",") + 1 or len(rest)
            yield (piece := self._tidy(rest[:end]))
            rest = rest[end:]
            before = piece if len(piece) > _CONTEXT else (before + piece)[-_CONTEXT:]
        last = self._tidy(rest) if whole else b""
        if not (last.strip() and before.endswith(b"\n")) or self._ending.admits(before, last):
            yield last

    def _say(self, encoding: str) -> None:
        facts = self._report.facts
        if "Sheet" not in facts and facts.get("Encoding", "utf-8") == "utf-8":
            facts["Encoding"] = encoding.replace("_", "-")

    def _transcoded(self, chunks: Iterator[bytes], encoding: str, whole: bool) -> Iterator[bytes]:
        try:
            "".encode(encoding)  # Refuses codecs that are not for text, such as hex.
            decoder = codecs.getincrementaldecoder(encoding)()
            for chunk in chunks:
                yield decoder.decode(chunk).encode()
            yield decoder.decode(b"", whole).encode()
        except LookupError:
            raise self._report.error(
                f"`encoding={encoding}` is unknown; try utf-8, utf-16 or cp1252"
            ) from None
        except UnicodeError:
            raise self._report.error(
                f"is not {encoding} text, or is cut short; name its encoding with `encoding=`"
            ) from None

    def _tidy(self, lines: bytes) -> bytes:
        plain = lines.isascii()
        if b"\0" in lines or b"\x1a" in lines or (not plain and codecs.BOM_UTF8 in lines):
            lines = _PADDING.sub(b"", lines)
        if plain:
            return lines
        # The first line that shows an encoding names it, so that later ones change nothing.
        if not self._narrow and (first := _NOT_ASCII.search(lines)):
            self._narrow = textfile.encoding(first[0])
            self._say(self._narrow)
        try:
            text = lines.decode(self._narrow or "ascii")
        except UnicodeDecodeError:  # Two programs have written to the file.
            each = lines.split(b"\n")
            text = "\n".join(
                one.decode() if one.isascii() else textfile.decode(one) for one in each
            )
        return unicodedata.normalize("NFC", text).encode()
