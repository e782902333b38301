"""The SDK's transport: one server's stream, sleeping until streams are ready, and HTTP."""

import base64
import re
import weakref
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self
from urllib.parse import unquote_to_bytes

from sigmote._core.native import CData, Guard, Stop, ffi, lib, status_text, text
from sigmote.errors import InputError, SigmoteError
from sigmote.transport import cleartext
from sigmote.transport.options import Options

if TYPE_CHECKING:
    from sigmote.transport.tls import TlsStream

NEVER = 2**64 - 1
CLOCK = ffi.new("sigmote_clock *", lib.sigmote_posix_clock())


def ticks_ms() -> int:
    return int(CLOCK.ticks_ms(CLOCK.context))


def split_credentials(url: str) -> tuple[str, str | None]:
    """The URL without its "user:password@", and the authorization that those stand for."""
    found = re.match(r"(\w+://)([^/?#]*)@", url)
    if not found:
        return url, None
    pair = unquote_to_bytes(found[2] if ":" in found[2] else found[2] + ":")
    return found[1] + url[found.end() :], "Basic " + base64.b64encode(pair).decode()


class Stream:
    """A `sigmote_stream *`. Any status but success raises `Stop`."""

    def __init__(self, native: CData) -> None:
        self._native, self._moved = native, ffi.new("size_t *")

    def _call(self, function: CData, *arguments: object) -> None:
        if status := function(self._native.context, *arguments):
            raise Stop(status)

    def connect(self) -> None:
        self._call(self._native.connect)

    def send(self, data: bytes) -> int:
        self._call(self._native.send, self._moved, data, len(data))
        return int(self._moved[0])

    def receive(self, capacity: int) -> bytes:
        out = ffi.new("uint8_t[]", capacity)
        self._call(self._native.receive, self._moved, out, capacity)
        return bytes(ffi.buffer(out, self._moved[0]))

    def close(self) -> None:
        self._native.close(self._native.context)


def _serve(native: CData, tls: "TlsStream", guard: Guard) -> None:
    """Points a `sigmote_stream *` at Python's TLS."""

    def send(sent: CData, data: CData, size: int) -> None:
        sent[0] = 0
        sent[0] = tls.send(memoryview(ffi.buffer(data, size)))

    def receive(received: CData, out: CData, capacity: int) -> None:
        received[0] = 0
        data = tls.receive(capacity)
        ffi.memmove(out, data, len(data))
        received[0] = len(data)

    def status(step: Callable[..., None]) -> Callable[..., int]:
        return lambda _, *arguments: tls.status_of(step, *arguments)

    guard.fill(native, connect=status(tls.connect), send=status(send), receive=status(receive))
    guard.fill(native, close=lambda _: tls.close())


class Connection:
    """Opens nothing until a client uses `endpoint` or `stream`, which live as long as this does."""

    def __init__(self, url: str, options: Options | None = None) -> None:
        options = options or Options()
        url = url.strip()
        url, basic = split_credentials(url if "://" in url else f"http://{url}")
        self.endpoint: CData = ffi.new("sigmote_endpoint *")
        self.tcp: CData = ffi.new("sigmote_posix_tcp *")
        self._parse(url)
        address = ffi.addressof(self.endpoint, "url")
        self.host: str = ffi.unpack(address.host, address.host_size).decode()
        if (options.authorization or basic) and not address.secure:
            cleartext.check(self.host, options.allow_http)
        self._authorize(options.authorization or basic)
        plain = ffi.new("sigmote_stream *", lib.sigmote_posix_tcp_stream(self.tcp, address))
        weakref.finalize(self, plain.close, self.tcp)
        self.tls: TlsStream | None = None
        self.guard = Guard()
        self.endpoint.stream = plain[0]
        self.stream: CData = ffi.addressof(self.endpoint, "stream")
        if address.secure:
            from sigmote.transport import tls  # Loading OpenSSL is slow.

            self.tls = tls.TlsStream(Stream(plain), self.host, options)
            _serve(self.stream, self.tls, self.guard)
        # For messages: the path and query often hold an API key.
        self.name = url.removesuffix(text(address.target))

    def _parse(self, url: str) -> None:
        self._url = ffi.new("char[]", url.encode(errors="replace").replace(b"\0", b" "))
        if lib.sigmote_url_parse(ffi.addressof(self.endpoint, "url"), self._url):
            shown = re.sub(r"(?<=[^/:])[/?#].*", "/...", url.rpartition("@")[2], flags=re.DOTALL)
            raise InputError(
                f"{shown[:80]!r} is not a usable URL; write http://HOST:PORT/PATH or "
                "https://HOST:PORT/PATH, in ASCII, without spaces or '#'"
            )

    def _authorize(self, value: str | None) -> None:
        if not value:
            return
        if not (value.isascii() and value.isprintable()):
            raise InputError("the authorization must be one line of ASCII, such as 'Bearer abc'")
        self._authorization = ffi.new("char[]", value.encode())
        self.endpoint.authorization = self._authorization

    def explain(self, status: int) -> str:
        """The cause and the remedy of a failure on this connection."""
        detail = ""
        if status in (lib.SIGMOTE_ERR_CONNECT, lib.SIGMOTE_ERR_CLOSED):
            detail = text(lib.sigmote_posix_tcp_error(self.tcp))
        elif self.tls and lib.SIGMOTE_ERR_TLS <= status <= lib.SIGMOTE_ERR_CERT_HOST:
            detail = self.tls.detail
        return f"{self.name}: {status_text(status)}" + (f" ({detail})" if detail else "")

    def check(self, status: int) -> None:
        if status != lib.SIGMOTE_OK:
            raise SigmoteError(self.explain(status))

    def close(self) -> None:
        self.stream.close(self.stream.context)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def wait(connections: Sequence[Connection], deadline_ms: int = NEVER) -> bool:
    """Sleep until a pending call can go on (True) or until that `ticks_ms` (False)."""
    for connection in connections:
        connection.guard.reraise()
    streams = [connection.tcp for connection in connections]
    status = lib.sigmote_posix_wait(streams, len(streams), deadline_ms)
    if status == lib.SIGMOTE_ERR_LIMIT:
        raise InputError(f"too many servers; give {lib.SIGMOTE_POSIX_WAIT_MAX} at most")
    return bool(status == lib.SIGMOTE_OK)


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

        guard, request, texts = Guard(), ffi.new("sigmote_http_request *"), []
        guard.fill(request, read_body=read_body)
        if body is not None:
            guard.fill(request, write_body=write_body)
        for name, value in (("path", path), ("content_type", content_type)):
            if value is not None:
                texts.append(ffi.new("char[]", value.encode().replace(b"\0", b"\n")))
                setattr(request, name, texts[-1])
        if lib.sigmote_http_start(self.native, request):
            raise InputError("a path starts with '/'; it and the content type are one ASCII line")
        while (status := lib.sigmote_http_poll(self.native)) == lib.SIGMOTE_PENDING:
            guard.reraise()
            wait([self.connection], self.native.deadline_ms)
        guard.reraise()
        self.connection.check(status)
        return Reply(self.native.reply.code, bytes(received))
