"""The HTTP server in front of the routes."""

import json
import re
import sys
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl

from sigmote.chains.process import HOST
from sigmote.sawtooth.nodes.routes import ApiError, Request
from sigmote.sawtooth.nodes.validator import Validator
from sigmote.sawtooth.nodes.views import Json

MAX_BODY = 10 << 20


class Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, port: int, validator: Validator) -> None:
        super().__init__((HOST, port), _Handler)
        self.validator = validator

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    timeout = 300
    server: Server

    def do_GET(self) -> None:
        self._answer(Request.get)

    def do_POST(self) -> None:
        length = self.headers.get("Content-Length", "")
        if not re.fullmatch("[0-9]{1,18}", length):
            self.send_error(411)
        elif int(length) > MAX_BODY:
            self.send_error(413)
        else:
            body = self.rfile.read(int(length))
            self._answer(lambda request: request.post(self.headers.get("Content-Type", ""), body))

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def _answer(self, route: Callable[[Request], tuple[int, Json] | None]) -> None:
        path, _, query = self.path.partition("?")
        origin = f"http://{HOST}:{self.server.server_port}"
        fields = dict(parse_qsl(query, keep_blank_values=True))
        try:
            answer = route(Request(self.server.validator, origin, path, fields))
        except ApiError as error:
            answer = error.status, error.body
        if answer is None:
            self.send_error(404)
            return
        body = json.dumps(answer[1], indent=2, sort_keys=True).encode()
        self.send_response(answer[0])
        self.send_header("Content-Type", "application/json; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)
