"""A deadline for a whole HTTP exchange. urllib3's time-out starts afresh with every byte."""

import http.client
import io
import logging
import socket
import time
from contextlib import suppress
from typing import Any

import urllib3

_NOTICE_S = 10
_SLOWEST = 50_000  # Bytes that earn a second more, so that a slow link can bring a large reply.

_log = logging.getLogger(__name__)


def pool(
    server: str, host: str, port: int | None, timeout_s: float, tls: dict[str, Any]
) -> urllib3.HTTPConnectionPool:
    """Each of its exchanges ends within `timeout_s`. `tls` is empty for plain HTTP."""
    kind = urllib3.HTTPSConnectionPool if tls else urllib3.HTTPConnectionPool
    made = kind(host, port or (443 if tls else 80), timeout=timeout_s, **tls)

    class Connection(made.ConnectionCls):  # type: ignore[misc,name-defined]
        def request(self, *arguments: Any, **more: Any) -> None:
            self._due = time.monotonic() + timeout_s
            super().request(*arguments, **more)

        def response_class(self, sock: socket.socket, **more: Any) -> http.client.HTTPResponse:
            response = http.client.HTTPResponse(sock, **more)
            response.fp = io.BufferedReader(_Timed(sock, response.fp, server, self._due))
            return response

    made.ConnectionCls = Connection
    return made


class _Timed(io.RawIOBase):
    def __init__(self, sock: socket.socket, hold: io.IOBase, server: str, due: float) -> None:
        """While `hold` is open, so is the socket."""
        self._socket, self._hold, self._server, self._due = sock, hold, server, due
        self._notice = time.monotonic() + _NOTICE_S

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while (left := self._due - time.monotonic()) > 0:
            if time.monotonic() > self._notice:
                _log.warning("Waiting up to %.0f s more for a reply from %s.", left, self._server)
                self._notice = float("inf")
            self._socket.settimeout(min(left, 1))
            with suppress(TimeoutError):
                size = self._socket.recv_into(buffer)
                self._due += size / _SLOWEST
                return size
        raise TimeoutError

    def close(self) -> None:
        self._hold.close()
        super().close()
