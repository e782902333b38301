"""The relay's HTTP server."""

import functools
import re
import socket
import socketserver
import ssl
import sys
import threading
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import Any

from sigmote import batch, merkle
from sigmote.errors import InputError, SigmoteError
from sigmote.ethereum.ledger.relay_link import MAX_REQUEST
from sigmote.ledgers import proofs
from sigmote.relay.desk import Desk
from sigmote.relay.store import Store
from sigmote.relay.wire import TooLarge

MAX_CONNECTIONS = 900  # Under the usual limit of 1,024 open files.
IDLE_S = 30
_MAX_DISCARDED = 1 << 20
_ROWS = re.compile(r"/rows/([0-9a-f]{48})(?:\?from=([0-9]{1,20})(?:&count=([1-9][0-9]{0,8}))?)?")


@functools.lru_cache(maxsize=4)
def _tree(root_batch: bytes, rows: bytes) -> merkle.Tree:
    return merkle.Tree(batch.read_header(root_batch), rows)


class _Handler(BaseHTTPRequestHandler):
    server: "Server"
    protocol_version = "HTTP/1.1"
    timeout = IDLE_S
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        length = self.headers.get("Content-Length", "")
        if "Transfer-Encoding" in self.headers or not re.fullmatch("[0-9]{1,18}", length):
            self._refuse(HTTPStatus.LENGTH_REQUIRED)
        elif int(length) > MAX_REQUEST:
            # Closing on unread bytes would reset the connection, and the device would miss why.
            self.rfile.read(int(length) if int(length) <= _MAX_DISCARDED else 0)
            self._refuse(HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
        elif len(request := self.rfile.read(int(length))) < int(length):
            self._refuse(HTTPStatus.BAD_REQUEST)
        elif self.path != "/device":
            self._refuse(HTTPStatus.NOT_FOUND)
        else:
            try:
                self._send(HTTPStatus.OK, self.server.desk.answer(request))
            except TooLarge:
                self._refuse(HTTPStatus.REQUEST_ENTITY_TOO_LARGE)

    def do_GET(self) -> None:
        try:
            page = self._page()
        except InputError:
            self._refuse(HTTPStatus.INTERNAL_SERVER_ERROR)  # The stored rows are damaged.
        except SigmoteError:
            self._refuse(HTTPStatus.SERVICE_UNAVAILABLE)
        else:
            status = HTTPStatus.OK if page else HTTPStatus.NOT_FOUND
            self._send(status, page or b"", "Content-Type: application/json\r\n")

    def _page(self) -> bytes | None:
        asked = _ROWS.fullmatch(self.path)
        if not asked or not (kept := self.server.store.kept(bytes.fromhex(asked[1]))):
            return None
        tree = _tree(*kept)
        start = int(asked[2] or tree.header.first)
        if not 0 <= start - tree.header.first < tree.header.count:
            return None
        return proofs.write_page(tree, start, int(asked[3] or proofs.PAGE_ROWS))

    def _refuse(self, status: HTTPStatus) -> None:
        self.close_connection = True
        self._send(status, b"", "Connection: close\r\n")

    def _send(self, status: HTTPStatus, body: bytes, headers: str = "") -> None:
        """No header that a thin link can do without."""
        head = f"HTTP/1.1 {status.value} {status.phrase}\r\n{headers}Content-Length: {len(body)}"
        self.wfile.write(f"{head}\r\n\r\n".encode() + body)

    def log_message(self, format: str, *args: Any) -> None:
        pass


def tls_context(certificate: Path, key: Path | None) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    try:
        context.load_cert_chain(certificate, key, password="")
    except OSError as error:
        raise InputError(
            f"cannot serve with {certificate}: {error}; give `serve_cert=` and `serve_key=` as PEM "
            "files, the key without a password"
        ) from None
    return context


class Server(socketserver.ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 1024

    def __init__(
        self, host: str, port: int, tls: ssl.SSLContext | None, desk: Desk, store: Store
    ) -> None:
        self.desk, self.store, self._tls = desk, store, tls
        self._places = threading.Semaphore(MAX_CONNECTIONS)
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            super().__init__((host, port), _Handler)
        except (OSError, TypeError) as error:
            raise InputError(
                f"cannot listen on {host} port {port}: {error}; give another `host=` or `port=`"
            ) from None
        shown = f"[{host}]" if ":" in host else host
        self.url = f"{'https' if tls else 'http'}://{shown}:{self.server_address[1]}"

    def get_request(self) -> tuple[socket.socket, Any]:
        connection, address = self.socket.accept()
        if self._tls:  # The handshake comes with the first read, in the connection's own thread.
            connection = self._tls.wrap_socket(connection, True, do_handshake_on_connect=False)
        return connection, address

    def verify_request(self, request: Any, client_address: Any) -> bool:
        return self._places.acquire(blocking=False)

    def process_request_thread(self, request: Any, client_address: Any) -> None:
        try:
            super().process_request_thread(request, client_address)
        finally:
            self._places.release()

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), OSError):  # Devices hang up all the time.
            super().handle_error(request, client_address)
