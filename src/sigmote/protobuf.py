"""Protocol Buffers by field number, through the SDK's codec."""

from collections.abc import Iterator

from sigmote._core.forms import utf8
from sigmote._core.native import CData, check, collect, ffi, lib

Value = int | bytes | str


def encode(*pairs: tuple[int, Value]) -> bytes:
    """Fields as (number, value), written as given, zero or not. A nested message is its bytes."""

    def write(sink: CData) -> int:
        for number, value in pairs:
            if isinstance(value, int):
                lib.sigmote_pb_write_uint(sink, number, value % 2**64)
            else:
                data = utf8(value, "a text") if isinstance(value, str) else value
                lib.sigmote_pb_write_bytes(sink, number, data, len(data))
        return 0

    return collect(write, "cannot encode a protobuf message")


def decode(data: bytes) -> Iterator[tuple[int, int | bytes]]:
    """Each field's number and value, in order."""
    held = ffi.from_buffer("uint8_t[]", data)
    rest = ffi.new("sigmote_pb_input *", (held, len(data)))
    field = ffi.new("sigmote_pb_field *")
    while (status := lib.sigmote_pb_next(rest, field)) != lib.SIGMOTE_END:
        check(status, "cannot read a protobuf message")
        is_bytes = field.type == lib.SIGMOTE_PB_BYTES
        yield field.number, bytes(ffi.buffer(field.data, field.size)) if is_bytes else field.value


class Message:
    """One decoded level. As in proto3, a field that is absent reads as zero or empty."""

    def __init__(self, data: bytes) -> None:
        self._fields = list(decode(data))

    def repeated(self, number: int) -> list[bytes]:
        return [v for n, v in self._fields if n == number and isinstance(v, bytes)]

    def blob(self, number: int) -> bytes:
        return (self.repeated(number) or [b""])[-1]

    def text(self, number: int) -> str:
        return self.blob(number).decode(errors="replace")

    def integer(self, number: int) -> int:
        found = [v for n, v in self._fields if n == number and isinstance(v, int)]
        return found[-1] if found else 0

    def message(self, number: int) -> "Message":
        """A field declared as a message: the parts of one that stands twice are merged."""
        return Message(b"".join(self.repeated(number)))

    def packed(self, number: int) -> "Message":
        """A field declared as bytes that holds a message: only the last one counts."""
        return Message(self.blob(number))
