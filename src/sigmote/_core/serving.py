"""HTTP servers, on Tornado. A slow connection costs no thread, and a reply has no idle header."""

import asyncio
import logging
import ssl
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any, NamedTuple

from tornado import httpserver, httputil, netutil

from sigmote.errors import InputError

MAX_CONNECTIONS = 900  # Under the usual limit of 1,024 open files.
_MAX_DISCARDED = 1 << 20
_BODY_SILENCES = 10  # A whole body may take this many times `idle_s`.

logging.getLogger("tornado.general").setLevel(logging.ERROR)  # Clients hang up all the time.


class Request(NamedTuple):
    method: str
    """GET or POST."""
    target: str
    headers: httputil.HTTPHeaders
    body: bytes


class Reply(NamedTuple):
    status: int
    body: bytes = b""
    content_type: str | None = None
    close: bool = False


@dataclass(frozen=True)
class Service:
    answer: Callable[[Request], Reply]
    """It may block: each call has a thread of its own."""
    max_body: int
    idle_s: float


class _Exchange(httputil.HTTPMessageDelegate):
    def __init__(self, service: Service, connection: Any) -> None:
        self._service, self._connection = service, connection
        self._loop = asyncio.get_running_loop()
        self._body = bytearray()
        self._timer: asyncio.TimerHandle | None = None

    def _watch(self, waiting: bool) -> None:
        """While we wait for the client, its silence ends the connection."""
        if self._timer:
            self._timer.cancel()
        if waiting:
            self._timer = self._loop.call_later(self._service.idle_s, self._connection.close)

    def _limit(self, size: float) -> None:
        # A little too much is read first. Closing on unread bytes would hide the reply.
        if size > max(self._service.max_body, _MAX_DISCARDED):
            self._send(Reply(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, close=True))

    def headers_received(self, start_line: Any, headers: httputil.HTTPHeaders) -> None:
        self._head = start_line.method, start_line.path, headers
        self._watch(True)
        if (length := headers.get("Content-Length", "0")).isdecimal():
            self._limit(float(length))
        else:
            self._send(Reply(HTTPStatus.LENGTH_REQUIRED, close=True))

    def data_received(self, chunk: bytes) -> None:
        self._body += chunk
        self._watch(True)
        self._limit(len(self._body))

    def on_connection_close(self) -> None:
        self._watch(False)

    def finish(self) -> None:
        self._watch(False)
        request = Request(*self._head, bytes(self._body))
        if len(request.body) > self._service.max_body:
            self._send(Reply(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, close=True))
        elif request.method not in ("GET", "POST"):
            self._send(Reply(HTTPStatus.NOT_IMPLEMENTED, close=True))
        else:  # A pool's threads would hold up the process's end.
            threading.Thread(target=self._answer, args=(request,), daemon=True).start()

    def _answer(self, request: Request) -> None:
        reply = Reply(HTTPStatus.INTERNAL_SERVER_ERROR, close=True)
        try:
            reply = self._service.answer(request)
        finally:
            with suppress(RuntimeError):  # The server has stopped meanwhile.
                self._loop.call_soon_threadsafe(self._send, reply)

    def _send(self, reply: Reply) -> None:
        def sent(_: object) -> None:
            self._watch(False)
            if reply.close:
                self._connection.close()

        status, headers = HTTPStatus(reply.status), httputil.HTTPHeaders()
        if reply.content_type:
            headers["Content-Type"] = reply.content_type
        if reply.close:
            headers["Connection"] = "close"
        headers["Content-Length"] = str(len(reply.body))
        line = httputil.ResponseStartLine("HTTP/1.1", status.value, status.phrase)
        self._watch(True)
        self._connection.write_headers(line, headers, reply.body).add_done_callback(sent)
        self._connection.finish()


def _allow_half_close(stream: Any) -> None:
    """Tornado hangs up at the end of the input. Put that off until it wants more of it, so that a
    client which has sent its request and shut its side still gets the reply."""
    read = stream.read_from_fd

    def read_from_fd(buffer: memoryview) -> int | None:
        count: int | None = read(buffer)
        if count == 0 and not stream.reading():
            asyncio.get_running_loop().remove_reader(stream.fileno())
            return None
        return count

    stream.read_from_fd = read_from_fd


class _Server(httpserver.HTTPServer):
    service: Service

    def start_request(self, server_conn: object, request_conn: Any) -> _Exchange:
        return _Exchange(self.service, request_conn)

    def handle_stream(self, stream: Any, address: Any) -> None:
        if len(self._connections) < MAX_CONNECTIONS:
            _allow_half_close(stream)
            super().handle_stream(stream, address)
        else:
            stream.close()


@contextmanager
def serve(
    service: Service, host: str, port: int, tls: ssl.SSLContext | None = None
) -> Iterator[str]:
    """Serve from another thread until the block ends. Yields the URL."""
    try:
        sockets = netutil.bind_sockets(port, host, backlog=1024)
    except (OSError, UnicodeError) as error:
        raise InputError(
            f"cannot listen on {host} port {port}: {error}; give another `host=` or `port=`"
        ) from None
    stop: Future[None] = Future()

    async def run() -> None:
        server = _Server(
            None,
            ssl_options=tls,
            idle_connection_timeout=service.idle_s,
            body_timeout=_BODY_SILENCES * service.idle_s,
        )
        server.service = service
        server.add_sockets(sockets)
        await asyncio.wrap_future(stop)
        server.stop()
        await server.close_all_connections()

    thread = threading.Thread(target=asyncio.run, args=(run(),), daemon=True)
    thread.start()
    try:
        shown = f"[{host}]" if ":" in host else host
        yield f"{'https' if tls else 'http'}://{shown}:{sockets[0].getsockname()[1]}"
    finally:
        stop.set_result(None)
        thread.join()
