"""Blocking requests through the SDK's HTTP client."""

from dataclasses import dataclass

from sigmote._core.native import CData, ffi, lib
from sigmote.errors import InputError
from sigmote.transport.connection import CLOCK, Connection, wait
from sigmote.transport.guard import Guard

REQUEST = dict(ffi.typeof("sigmote_http_request").fields)


@dataclass(frozen=True)
class Reply:
    code: int
    body: bytes


class Http:
    """One request at a time, over a connection that is kept open between them."""

    def __init__(self, connection: Connection, timeout: float = 30, buffer: int = 16384) -> None:
        self.connection = connection
        self.native: CData = ffi.new("sigmote_http *")
        self._buffer = ffi.new("uint8_t[]", buffer)
        lib.sigmote_http_init(self.native, self._buffer, buffer, connection.endpoint)
        lib.sigmote_http_set_timeout(self.native, CLOCK, int(timeout * 1000))

    def get(self, path: str | None = None) -> Reply:
        return self._exchange(path, None, None)

    def post(
        self, body: bytes, path: str | None = None, content_type: str = "application/json"
    ) -> Reply:
        return self._exchange(path, body, content_type)

    def _exchange(self, path: str | None, body: bytes | None, content_type: str | None) -> Reply:
        received = bytearray()
        data = ffi.from_buffer("uint8_t[]", body or b"")

        def write_body(_: CData, window: CData) -> None:
            lib.sigmote_sink_write(ffi.addressof(window, "sink"), data, len(data))

        def read_body(_: CData, piece: CData, size: int) -> int:
            received.extend(ffi.buffer(piece, size))
            return int(lib.SIGMOTE_OK)

        guard = Guard()
        fields = {"read_body": guard.callback(REQUEST["read_body"].type, read_body)}
        if body is not None:
            fields["write_body"] = guard.callback(REQUEST["write_body"].type, write_body)
        for name, value in (("path", path), ("content_type", content_type)):
            if value is not None:
                fields[name] = ffi.new("char[]", value.encode().replace(b"\0", b"\n"))
        if lib.sigmote_http_start(self.native, ffi.new("sigmote_http_request *", fields)):
            raise InputError("a path starts with '/'; it and the content type are one ASCII line")
        while (status := lib.sigmote_http_poll(self.native)) == lib.SIGMOTE_PENDING:
            guard.reraise()
            wait([self.connection], self.native.deadline_ms)
        guard.reraise()
        self.connection.check(status)
        return Reply(self.native.reply.code, bytes(received))
