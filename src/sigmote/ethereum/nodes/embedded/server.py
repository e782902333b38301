"""JSON-RPC 2.0 over HTTP/1.1 on loopback, with geth's limits and checks."""

import inspect
import ipaddress
import json
import socketserver
import traceback
from functools import cache
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from typing import Any
from urllib.parse import urlsplit

from sigmote._core.nesting import json_depth
from sigmote.chains.process import HOST
from sigmote.ethereum.nodes.embedded import wire
from sigmote.ethereum.nodes.embedded.methods import Methods
from sigmote.ethereum.nodes.embedded.wire import Refusal

MAX_BODY = 5 * 1024 * 1024
MAX_BATCH = 1000
MAX_DEPTH = 32
IDLE_SECONDS = 120

_signature = cache(inspect.signature)


def answer(methods: Methods, body: bytes) -> object:
    """The reply to one HTTP request's body; None if it held only notifications."""
    try:
        text = body.decode()
        if json_depth(text) > MAX_DEPTH:
            raise ValueError
        request = json.loads(text)
    except ValueError:
        return _failure(None, Refusal("parse error", wire.NOT_JSON))
    if request == []:
        return _failure(None, Refusal("empty batch", wire.INVALID_REQUEST))
    if isinstance(request, list) and len(request) > MAX_BATCH:
        return [_failure(None, Refusal("batch too large", wire.INVALID_REQUEST))]
    with methods.node.lock:
        if isinstance(request, list):
            reply: object = [each for call in request if (each := _call(methods, call))] or None
        else:
            reply = _call(methods, request)
        methods.node.settle()
    return reply


def _call(methods: Methods, call: Any) -> dict[str, object] | None:
    if not isinstance(call, dict) or not isinstance(call.get("method"), str):
        return _failure(None, Refusal("invalid request", wire.INVALID_REQUEST))
    identifier = call.get("id")
    try:
        if call.get("jsonrpc") != "2.0":
            raise Refusal("invalid request", wire.INVALID_REQUEST)
        result = _invoke(methods, call["method"], call.get("params"))
        reply = {"jsonrpc": "2.0", "id": identifier, "result": result}
    except Refusal as refusal:
        reply = _failure(identifier, refusal)
    except Exception:
        traceback.print_exc()
        reply = _failure(identifier, Refusal("method handler crashed", wire.INTERNAL))
    return reply if "id" in call else None


def _invoke(methods: Methods, name: str, params: object) -> object:
    method = methods.find(name)
    if not isinstance(params, list | None):
        raise Refusal("non-array args", wire.INVALID_PARAMS)
    try:
        _signature(method).bind(*(params or ()))
    except TypeError as error:
        raise Refusal(str(error), wire.INVALID_PARAMS) from None
    return method(*(params or ()))


def _failure(identifier: object, refusal: Refusal) -> dict[str, object]:
    return {"jsonrpc": "2.0", "id": identifier, "error": refusal.to_json()}


def _host_allowed(header: str) -> bool:
    """A web page can point a name of its own at loopback, so the only name is localhost."""
    try:
        name = urlsplit(f"//{header}").hostname or ""
        return name == "localhost" or bool(ipaddress.ip_address(name))
    except ValueError:
        return False


class _Handler(BaseHTTPRequestHandler):
    server: "Server"
    protocol_version = "HTTP/1.1"
    timeout = IDLE_SECONDS
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        self._send(HTTPStatus.OK, b"")  # a health check

    def do_POST(self) -> None:
        try:
            body = self._read_body()
        except ValueError:
            self._refuse(HTTPStatus.BAD_REQUEST, "invalid body length")
            return
        if body is None:
            self._refuse(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "content length too large")
        elif not _host_allowed(self.headers.get("Host", "localhost")):
            self._refuse(HTTPStatus.FORBIDDEN, "invalid host specified")
        elif self.headers.get_content_type() != "application/json":
            self._refuse(
                HTTPStatus.UNSUPPORTED_MEDIA_TYPE,
                "invalid content type, only application/json is supported",
            )
        else:
            reply = answer(self.server.methods, body)
            text = "" if reply is None else json.dumps(reply, separators=(",", ":"))
            self._send(HTTPStatus.OK, text.encode())

    def _read_body(self) -> bytes | None:
        """None if it is too large."""
        if self.headers.get("Transfer-Encoding", "").lower() != "chunked":
            size = _size(self.headers.get("Content-Length", "0"), 10)
            return self.rfile.read(size) if size <= MAX_BODY else None
        body = bytearray()
        while size := _size(self.rfile.readline(256).partition(b";")[0], 16):
            if len(body) + size > MAX_BODY:
                return None
            body += self.rfile.read(size + 2)[:size]
        if self.rfile.readline(256).strip():
            self.close_connection = True  # trailers are not read
        return bytes(body)

    def _refuse(self, status: HTTPStatus, why: str) -> None:
        self.close_connection = True
        self._send(status, f"{why}\n".encode(), "text/plain")

    def _send(self, status: HTTPStatus, body: bytes, kind: str = "application/json") -> None:
        head = f"HTTP/1.1 {status.value} {status.phrase}\r\nContent-Type: {kind}\r\n"
        head += "Connection: close\r\n" if self.close_connection else ""
        self.wfile.write(f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body)

    def log_message(self, format: str, *args: Any) -> None:
        pass


def _size(text: str | bytes, base: int) -> int:
    if (size := int(text, base)) < 0:
        raise ValueError
    return size


class Server(socketserver.ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 1024

    def __init__(self, port: int, methods: Methods) -> None:
        super().__init__((HOST, port), _Handler)
        self.methods = methods
