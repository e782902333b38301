"""Blocks to the C SDK and back, a whole block in each call."""

import zlib
from array import array
from collections.abc import Iterator, Sequence
from itertools import accumulate

from sigmote._core.native import CData, check, collect, ffi, lib
from sigmote.blocks import Block, Buffer, Column, Words, block_rows
from sigmote.errors import InputError
from sigmote.notes import Note
from sigmote.rows import MAX_CHANNELS, MAX_TEXT_BYTES

READING = "cannot read the batch"
_LEAVES_SIZE = 1 << 20


def words_for(channels: int, size: int) -> CData:
    """Room for a coder to remember every word of rows that take `size` bytes."""
    return ffi.new("sigmote_word[]", 4 * channels + size // 2 + 8)


class TextSpace:
    """A `sigmote_text_space *` with room for any row."""

    def __init__(self) -> None:
        self._buffer = buffer = ffi.new("uint8_t[]", lib.SIGMOTE_MERKLE_MAX_LEAF)
        self._words = words = ffi.new("sigmote_word[]", 2 * len(buffer))
        self.pointer = ffi.new("sigmote_text_space *", (buffer, len(buffer), words, len(words)))


def check_written(status: int, doing: str) -> None:
    if status == lib.SIGMOTE_ERR_LIMIT:
        raise InputError(
            f"{doing}: a row is over a limit, such as {MAX_TEXT_BYTES:,} bytes of text; shorten it"
        )
    check(status, doing)


class NativeBlock:
    """A `sigmote_columns *` that keeps alive what it points to."""

    def __init__(self, block: Block) -> None:
        self._kept: list[CData] = []
        self.lone = not len(block) and block.note is not None
        """A note without rows goes on a row that readers pass over."""
        self._rows = 1 if self.lone else len(block)
        columns = [
            () if self.lone else (*self._numbers(c), self._words(c.text), self._words(c.units))
            for c in block.columns
        ]
        self._columns = ffi.new("sigmote_column[]", columns)
        times = self._each("int64_t[]", array("q", [-(2**63)]) if self.lone else block.times)
        note = block.note.encode() if block.note else b""
        attachments = self._words(None if self.lone else block.attachments)
        start = (self._rows, times, len(columns), self._columns, attachments)
        self.pointer: CData = ffi.new(
            "sigmote_columns *", (*start, (self._view("char[]", note), len(note)), self.lone)
        )

    def _view(self, kind: str, buffer: Buffer) -> CData:
        self._kept.append(ffi.from_buffer(kind, buffer))
        return self._kept[-1]

    def _each(self, kind: str, buffer: Buffer) -> CData:
        if buffer is None or len(buffer) != self._rows:
            raise InputError("the columns of a block differ in length; give each a cell a row")
        return self._view(kind, buffer)

    def _numbers(self, column: Column) -> tuple[CData, ...]:
        if column.present is None:
            return (ffi.NULL,) * 3
        return (
            self._each("int64_t[]", column.mantissas),
            self._each("int8_t[]", column.exponents),
            self._each("uint8_t[]", column.present),
        )

    def _words(self, words: Words | None) -> tuple[object, ...]:
        if words is None:
            return ()
        offsets, data = self._view("int32_t[]", words.offsets), self._view("uint8_t[]", words.data)
        codes = self._each("int32_t[]", words.codes)
        return codes, offsets, max(len(offsets) - 1, 0), data, len(data)


def write(block: Block) -> tuple[bytes, bool]:
    """The rows as a batch has them, and whether any has words."""
    native, channels = NativeBlock(block), len(block.columns)
    rows, coder = ffi.new("sigmote_row_coder *"), ffi.new("sigmote_text_coder *")
    last = ffi.new("sigmote_value[]", channels)

    def into(sink: CData) -> int:
        words = words_for(channels, sink.capacity)
        lib.sigmote_row_coder_init(rows, last, channels)
        lib.sigmote_text_coder_init(coder, rows, words, len(words), sink.capacity)
        lib.sigmote_columns_write(coder, sink, native.pointer)
        if sink.status == lib.SIGMOTE_ERR_LIMIT:
            check_written(sink.status, "cannot write the batch")
        return int(sink.status)

    return collect(into, "cannot write the batch"), lib.sigmote_text_coder_used(coder)


class Digest:
    """Of what rows say, however they are cut into blocks."""

    def __init__(self) -> None:
        self._hash = ffi.new("sigmote_sha256_context *")
        lib.sigmote_sha256_init(self._hash)

    def update(self, block: Block) -> None:
        if len(block):
            native = NativeBlock(block)
            labels = [zlib.crc32(name.encode(errors="replace")) for name in block.names]
            check_written(
                lib.sigmote_columns_digest(self._hash, native.pointer, labels), "cannot send"
            )

    def hex(self) -> str:
        out = ffi.new("uint8_t[32]")
        lib.sigmote_sha256_final(ffi.new("sigmote_sha256_context *", self._hash[0]), out)
        return bytes(out).hex()


class Reader:
    """Goes once through a batch of rows."""

    def __init__(self, batch: bytes, doing: str = READING) -> None:
        self._doing, self._data = doing, ffi.from_buffer("uint8_t[]", batch)
        self._values = ffi.new("sigmote_value[]", MAX_CHANNELS)
        self._reader = reader = ffi.new("sigmote_batch_reader *")
        opened = lib.sigmote_batch_open(reader, self._values, MAX_CHANNELS, self._data, len(batch))
        check(opened, doing)
        self.channels: int = batch[lib.SIGMOTE_BATCH_HEADER_SIZE]
        self.names = bytes(ffi.buffer(reader.names, reader.names_size)) if reader.names else None
        """Each after its length; None if the batch leaves them to an earlier one."""
        self._has_text = reader.header.kind == lib.SIGMOTE_BATCH_TEXT
        self._words = words = words_for(self.channels, len(batch) * self._has_text)
        self._coder = ffi.new("sigmote_text_coder *")
        rows = ffi.addressof(reader, "coder")
        lib.sigmote_text_coder_init(self._coder, rows, words, len(words), len(batch))
        self._dictionaries: dict[int, tuple[bytes, bytes]] = {}

    def blocks(self, names: Sequence[str], whole: bool = True) -> Iterator[Block]:
        """Unless `whole`, anything may follow the last row."""
        header = self._reader.header
        room = min(header.count, len(self._data), block_rows(self.channels))
        cells = room * self.channels
        times, attached = ffi.new("int64_t[]", room), ffi.new("uint8_t[]", room)
        numbers = [ffi.new(kind, cells) for kind in ("int64_t[]", "int8_t[]", "uint8_t[]")]
        codes = ffi.new("int32_t[]", 2 * cells) if self._has_text else ffi.NULL
        cids = ffi.new("uint8_t[]", min(len(self._data), room * lib.SIGMOTE_MAX_ATTACHMENT))
        sink = lib.sigmote_sink_buffer(cids, len(cids))
        table = ffi.new(
            "sigmote_table *", (room, times, *numbers, codes, attached, sink, not whole)
        )
        first = header.previous.next
        while (
            status := lib.sigmote_table_read(table, self._reader, self._coder)
        ) != lib.SIGMOTE_END:
            check(status, self._doing)
            rows, note, columns = table.rows, table.note, []
            for at, name in enumerate(names if rows else ()):
                mantissas, exponents, present = (_copy(each, at * room, rows) for each in numbers)
                column = Column(name, mantissas, exponents, present)
                if self._has_text:
                    column.text = self._column_words(codes, at, room, rows)
                    column.units = self._column_words(codes, self.channels + at, room, rows)
                columns.append(column)
            yield Block(
                _copy(times, 0, rows),
                columns,
                _attachments(_copy(attached, 0, rows), _copy(cids, 0, table.attachments.size)),
                first=first,
                note=Note.decode(_copy(note.data, 0, note.size)) if note.size else None,
            )
            first += rows or 1

    def _column_words(self, codes: CData, column: int, room: int, rows: int) -> Words | None:
        if not (count := lib.sigmote_text_dictionary(self._coder, ffi.NULL, ffi.NULL, column)):
            return None
        known = self._dictionaries.get(column)
        if known is None or len(known[0]) != 4 * (count + 2):
            ends = ffi.new("int32_t[]", count + 2)

            def into(sink: CData) -> int:
                lib.sigmote_text_dictionary(self._coder, sink, ends + 2, column)
                return int(sink.status)

            data = collect(into, self._doing, 16 * count)
            known = self._dictionaries[column] = _copy(ends, 0, count + 2), data
        return Words(_copy(codes, column * room, rows), *known)

    def leaves(self) -> Iterator[list[bytes]]:
        """Each row coded alone, a megabyte at a time: text that repeats is then spelled out."""
        out, status = ffi.new("uint8_t[]", _LEAVES_SIZE), lib.SIGMOTE_OK
        ends = ffi.new("uint32_t[]", min(self._reader.header.count, len(self._data)) + 1)
        while status != lib.SIGMOTE_END:
            sink = ffi.new("sigmote_sink *", lib.sigmote_sink_buffer(out, len(out)))
            count = ffi.new("size_t *", len(ends))
            status = lib.sigmote_merkle_leaves(self._reader, self._coder, sink, ends, count)
            check(lib.SIGMOTE_OK if status == lib.SIGMOTE_END else status, self._doing)
            data, stops = _copy(out, 0, sink.size), ffi.unpack(ends, count[0])
            yield [data[a:b] for a, b in zip([0, *stops], stops, strict=False)]


def _copy(items: CData, start: int, count: int) -> bytes:
    copied: bytes = ffi.buffer(items[start : start + count])[:]
    return copied


def _attachments(sizes: bytes, cids: bytes) -> Words | None:
    if not cids:
        return None
    codes = array("i", [at if size else 0 for at, size in enumerate(sizes, 1)])
    return Words(codes, array("i", accumulate(b"\0" + sizes, initial=0)), cids)
