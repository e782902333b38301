"""HTTP servers, on llhttp and libuv. A slow connection costs no thread and keeps nobody out, and a
reply has no idle header."""

import asyncio
import functools
import socket
import ssl
import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http import HTTPStatus
from time import monotonic
from typing import Any, NamedTuple

import httptools
import uvloop

from sigmote._core import running
from sigmote.errors import InputError

MAX_CONNECTIONS = 16384
MAX_HELD = 128 << 20
"""Bytes of large requests and of unread replies. Past it, who has more than a share is cut off."""
_SMALL = 4096  # What a connection may hold uncounted.
_MAX_HEADERS, _HEADER_COST = 100, 128
_LINGER_S = 30
_SPARE_FILES = 128
_MAX_HEAD, _MAX_DISCARDED, _MAX_PIPELINED = 16384, 1 << 20, 32
_SLOWEST = 100  # Bytes a second. A request gets `idle_s`, and the time that its bytes take at this.
_BACKLOG = 4096


class Request(NamedTuple):
    method: str
    """GET or POST."""
    target: str
    headers: dict[str, str]
    """By names such as Content-Type."""
    body: bytes
    peer: str = ""
    """The client's address; of IPv6, its network."""
    address: str = ""
    """The client's whole address."""


class Reply(NamedTuple):
    status: int
    body: bytes = b""
    content_type: str | None = None
    close: bool = False


Respond = Callable[[Reply], None]
"""Any thread may call."""


@dataclass(frozen=True)
class Service:
    answer: Callable[[Request], Reply]
    """It may block: each call has a thread of its own."""
    max_body: int
    idle_s: float
    deadline_s: float = float("inf")
    """A request that has no answer by then gets 503."""
    defer: Callable[[Request, Respond], bool] | None = None
    """It sees each request first, and must not block. True means that it will respond."""


def origin(host: str) -> str:
    """Who is behind an address. With IPv6, one subscriber has a whole /64."""
    if ":" not in host or "." in host:
        return host.rpartition(":")[2]
    return socket.inet_pton(socket.AF_INET6, host.partition("%")[0])[:8].hex()


@functools.cache
def _opening(status: int, content_type: str | None, close: bool) -> bytes:
    kind = f"Content-Type: {content_type}\r\n" if content_type else ""
    end = "Connection: close\r\n" if close else ""
    return f"HTTP/1.1 {status:d} {HTTPStatus(status).phrase}\r\n{kind}{end}".encode()


class _Connection(asyncio.Protocol):
    """The methods named `on_` are the parser's."""

    def __init__(self, server: "_Server") -> None:
        self._server, self._service = server, server.service
        self._parser: Any = httptools.HttpRequestParser(self)
        self._due: deque[tuple[Request | HTTPStatus, int]] = deque()
        """Each with the memory that it takes."""
        self._out: Any = None
        self._target = self._hello = b""
        self._headers: dict[str, str] = {}
        self._body: bytearray | None = None
        self._head_size = self._head_held = self._in_hand = self._held = 0
        self._is_last = self._is_clogged = False
        self.is_answering = False

    def connection_made(self, transport: Any) -> None:
        self.socket = transport
        self._address = (transport.get_extra_info("peername") or ("",))[0]
        self.peer = origin(self._address)
        self._await_client()
        self._server.admit(self)
        if self._server.tls:  # Begun here, so that a handshake counts as a connection.
            loop = self._server.loop
            self._handshake = loop.create_task(self._shake_hands(self._server.tls))
            loop.call_soon(loop.call_soon, self._pass_on_hello)  # Just after TLS has taken over.
        else:
            self._out = transport

    def _pass_on_hello(self) -> None:
        """uvloop starts to read whatever we ask, so a client's first bytes can come before TLS."""
        hello, self._hello = self._hello, b""
        if hello and not self.socket.is_closing():
            tls = self.socket.get_protocol()
            tls.get_buffer(len(hello))[: len(hello)] = hello
            tls.buffer_updated(len(hello))

    async def _shake_hands(self, tls: ssl.SSLContext) -> None:
        with suppress(OSError, RuntimeError):
            self._out = await self._server.loop.start_tls(self.socket, self, tls, server_side=True)
        if self._out:
            self._advance()
        else:
            self.drop()

    def connection_lost(self, error: Exception | None) -> None:
        self._server.forget(self)
        self._parser, self._body, self._headers = None, None, {}
        self._due.clear()
        # A request that waits for its turn outlasts its connection.
        lingering = self._in_hand if self._in_hand > _SMALL and self._held else 0
        self._hold(lingering)
        if lingering:
            self._server.loop.call_later(_LINGER_S, self._hold, 0)

    def _hold(self, size: int) -> bool:
        change, self._held = size - self._held, size
        return not change or self._server.hold(self.peer, change)

    def _weigh(self) -> None:
        if self._parser is None:
            return
        size = self._in_hand + self._head_held + self._head_size + len(self._body or b"")
        if self._due:
            size += sum(each for _, each in self._due)
        size += self.socket.get_write_buffer_size()
        if not self._hold(size if size > _SMALL else 0):
            self._is_last = True
            self._due.clear()
            self.drop()

    def drop(self) -> None:
        self._server.forget(self)
        self.socket.abort()

    def _await_client(self) -> None:
        self.deadline = monotonic() + self._service.idle_s

    def expire(self) -> None:
        if self.is_answering:
            self.send(Reply(HTTPStatus.SERVICE_UNAVAILABLE, close=True))
        else:
            self.drop()

    def data_received(self, data: bytes) -> None:
        if self._is_last:
            return
        if self._out is None and self.socket.get_protocol() is self:
            self._hello = data
            self.socket.pause_reading()
            return
        if not self.is_answering:
            earned = self.deadline + len(data) / _SLOWEST
            self.deadline = min(earned, monotonic() + self._service.idle_s)
        for at in range(0, len(data), _MAX_HEAD):  # So the parser never holds much unseen.
            if not self._is_last:
                self._parse(data[at : at + _MAX_HEAD])
        self._weigh()
        self._advance()

    def _parse(self, data: bytes) -> None:
        self._head_size += len(data)
        try:
            self._parser.feed_data(data)
        except httptools.HttpParserUpgrade as offer:
            if self._is_last:
                return
            # We decline, but the parser has skipped the body. It reads all again without the offer.
            lines = [
                f"{self._parser.get_method().decode()} {self._target.decode('latin-1')} HTTP/1.1"
            ]
            lines += [
                f"{name}: {text}" for name, text in self._headers.items() if name != "Upgrade"
            ]
            self._parser, self._target, self._headers = httptools.HttpRequestParser(self), b"", {}
            self._head_held = 0
            self._parse("\r\n".join([*lines, "\r\n"]).encode("latin-1") + data[offer.args[0] :])
        except httptools.HttpParserError as error:
            no_length = "Content-Length" in str(error)
            self._refuse(HTTPStatus.LENGTH_REQUIRED if no_length else HTTPStatus.BAD_REQUEST)
        if self._head_size > _MAX_HEAD + (_MAX_DISCARDED if self._body is not None else 0):
            self._refuse(HTTPStatus.REQUEST_HEADER_FIELDS_TOO_LARGE)

    def _refuse(self, status: HTTPStatus) -> None:
        if not self._is_last:
            self._due.append((status, 0))
            self._is_last = True

    def on_url(self, part: bytes) -> None:
        self._target += part
        self._head_held += len(part)

    def on_header(self, name: bytes, value: bytes) -> None:
        self._head_held += len(name) + len(value) + _HEADER_COST
        if self._head_held > _MAX_HEAD + _MAX_HEADERS * _HEADER_COST:
            self._refuse(HTTPStatus.REQUEST_HEADER_FIELDS_TOO_LARGE)
        else:
            self._headers[name.title().decode()] = value.decode("latin-1").strip()

    def on_headers_complete(self) -> None:
        self._body, self._size, self._head_size = bytearray(), 0, 0
        self._limit(int(self._headers.get("Content-Length", 0)))
        if self._parser.get_method() not in (b"GET", b"POST"):
            self._refuse(HTTPStatus.NOT_IMPLEMENTED)
        if "Expect" in self._headers and self._out and not (self._due or self.is_answering):
            self._out.write(_opening(HTTPStatus.CONTINUE, None, False) + b"\r\n")

    def _limit(self, size: int) -> None:
        # A little too much is read first. Closing on unread bytes would hide the reply.
        if size > self._service.max_body and size > _MAX_DISCARDED:
            self._refuse(HTTPStatus.REQUEST_ENTITY_TOO_LARGE)

    def on_body(self, chunk: bytes) -> None:
        self._size, self._head_size = self._size + len(chunk), 0
        if self._body is not None and self._size <= self._service.max_body:
            self._body += chunk
        self._limit(self._size)

    def on_message_complete(self) -> None:
        parser = self._parser
        if self._is_last or parser.should_upgrade():
            return
        if self._size > self._service.max_body:
            self._refuse(HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
        elif len(self._due) >= _MAX_PIPELINED:
            self._refuse(HTTPStatus.TOO_MANY_REQUESTS)
        else:
            method, target = parser.get_method().decode(), self._target.decode("latin-1")
            body = bytes(self._body or b"")
            request = Request(method, target, self._headers, body, self.peer, self._address)
            self._due.append((request, self._head_held + len(body)))
            self._is_last = not parser.should_keep_alive()
        self._target, self._headers, self._body = b"", {}, None
        self._head_size = self._head_held = 0

    def eof_received(self) -> bool:
        """A client that has sent its request and shut its side still gets the reply."""
        self._is_last = True
        return not self._server.tls and (self.is_answering or bool(self._due))

    def pause_writing(self) -> None:
        self._is_clogged = True

    def resume_writing(self) -> None:
        self._is_clogged = False
        self._await_client()
        self._weigh()
        self._advance()

    def _advance(self) -> None:
        if self._out is None or self.is_answering or self._is_clogged:
            return
        if not self._due:
            if self._is_last:
                self._out.close()
            return
        (request, self._in_hand), service = self._due.popleft(), self._service
        self.is_answering, self.deadline = True, monotonic() + service.deadline_s
        if not isinstance(request, Request):
            self.send(Reply(request, close=True))
        elif not (service.defer and service.defer(request, self._respond)):
            # A pool's threads would hold up the process's end.
            threading.Thread(target=self._answer, args=(request,), daemon=True).start()

    def _answer(self, request: Request) -> None:
        reply = Reply(HTTPStatus.INTERNAL_SERVER_ERROR, close=True)
        try:
            reply = self._service.answer(request)
        finally:
            self._respond(reply)

    def _respond(self, reply: Reply) -> None:
        self._server.post(self, reply)

    def send(self, reply: Reply) -> None:
        if not self.is_answering or self._out.is_closing():
            return
        status, body, content_type, close = reply
        self.is_answering, self._in_hand = False, 0
        head = b"%bContent-Length: %d\r\n\r\n" % (_opening(status, content_type, close), len(body))
        self._out.write(head + body)
        self._await_client()
        if close:
            self._is_last = True
            self._due.clear()
        self._server.freshen(self)
        if self._held or len(body) > _SMALL:
            self._weigh()
        self._advance()


class _Server:
    def __init__(self, service: Service, tls: ssl.SSLContext | None) -> None:
        self.service, self.tls, self.loop = service, tls, asyncio.get_running_loop()
        self._room = min(MAX_CONNECTIONS, running.allow_files() - _SPARE_FILES)
        self._peers: dict[str, dict[_Connection, None]] = {}
        """The connections of each, the one that was last answered at the end."""
        self._count, self._hog = 0, ""
        self._held: dict[str, int] = {}
        self._all_held = 0
        self._replies: deque[tuple[_Connection, Reply]] = deque()
        self._is_called = False

    def admit(self, new: _Connection) -> None:
        """When there is no room, the peer with the most connections loses its stalest."""
        own = self._peers.setdefault(new.peer, {})
        own[new] = None
        self._count += 1
        if len(own) > len(self._peers.get(self._hog, ())):
            self._hog = new.peer
        if self._count > self._room:
            crowd = self._peers[self._hog]
            if len(crowd) == 1:
                crowd = next(iter(self._peers.values()))
            next((each for each in crowd if not each.is_answering), next(iter(crowd))).drop()

    def hold(self, peer: str, change: int) -> bool:
        """Counts memory. False if there is no room for more of this peer's."""
        self._all_held += change
        if own := self._held.pop(peer, 0) + change:
            self._held[peer] = own
        return change < 0 or self._all_held <= MAX_HELD or own * len(self._held) <= MAX_HELD

    def freshen(self, connection: _Connection) -> None:
        if connection in (own := self._peers.get(connection.peer, {})):
            own[connection] = own.pop(connection)

    def forget(self, connection: _Connection) -> None:
        if connection in (own := self._peers.get(connection.peer, {})):
            del own[connection]
            self._count -= 1
            if not own:
                del self._peers[connection.peer]

    def connections(self) -> list[_Connection]:
        return [each for own in self._peers.values() for each in own]

    def sweep(self) -> None:
        now = monotonic()
        for each in self.connections():
            if each.deadline < now:
                each.expire()
        self._hog = max(self._peers, key=lambda peer: len(self._peers[peer]), default="")
        self.loop.call_later(min(1, self.service.idle_s / 4, self.service.deadline_s), self.sweep)

    def post(self, connection: _Connection, reply: Reply) -> None:
        """From any thread. Many replies share one waking of the loop."""
        self._replies.append((connection, reply))
        if not self._is_called:
            self._is_called = True
            with suppress(RuntimeError):  # The server has stopped meanwhile.
                self.loop.call_soon_threadsafe(self.deliver)

    def deliver(self) -> None:
        self._is_called = False
        for _ in range(len(self._replies)):
            connection, reply = self._replies.popleft()
            connection.send(reply)


def _bind(host: str, port: int) -> list[socket.socket]:
    """On each address of `host`, and at one port."""
    sockets: list[socket.socket] = []
    failure: Exception | None = None
    try:
        found = socket.getaddrinfo(host or None, port, 0, socket.SOCK_STREAM, 0, socket.AI_PASSIVE)
    except (OSError, UnicodeError) as error:
        found, failure = [], error
    for family, _, _, _, address in sorted(set(found)):
        try:
            where = (address[0], port, *address[2:])
            sockets.append(socket.create_server(where, family=family, backlog=_BACKLOG))
        except OSError as error:
            if sockets and family == socket.AF_INET6:  # The machine may have none.
                continue
            failure = error
            break
        port = sockets[0].getsockname()[1]
    if failure:
        for each in sockets:
            each.close()
        raise InputError(
            f"cannot listen on {host} port {port}: {failure}; give another `host=` or `port=`"
        )
    return sockets


@contextmanager
def serve(
    service: Service, host: str, port: int, tls: ssl.SSLContext | None = None
) -> Iterator[str]:
    """Serve from another thread until the block ends. Yields the URL."""
    sockets = _bind(host, port)
    shown = f"[{host}]" if ":" in host else host
    url = f"{'https' if tls else 'http'}://{shown}:{sockets[0].getsockname()[1]}"
    stop: Future[None] = Future()

    async def run() -> None:
        server = _Server(service, tls)
        connect = functools.partial(_Connection, server)
        listeners = [
            await server.loop.create_server(connect, sock=each, backlog=_BACKLOG)
            for each in sockets
        ]
        server.sweep()
        await asyncio.wrap_future(stop)
        server.deliver()
        for listener in listeners:
            listener.close()
        for connection in server.connections():
            connection.drop()
        await asyncio.sleep(0)

    thread = threading.Thread(target=uvloop.run, args=(run(),), daemon=True)
    thread.start()
    try:
        yield url
    finally:
        stop.set_result(None)
        thread.join()
