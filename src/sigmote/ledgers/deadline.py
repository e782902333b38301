"""A deadline for a whole HTTP reply. A socket's time-out starts afresh with every byte."""

import http.client
import io
import logging
import socket
import time
from contextlib import suppress
from typing import Any

_NOTICE_S = 10
_SLOWEST = 50_000  # Bytes that earn a second more, so that a slow link can bring a large reply.

_log = logging.getLogger(__name__)


class Response(http.client.HTTPResponse):
    def __init__(self, sock: socket.socket, *, server: str, due: float, **more: Any) -> None:
        """`due` is by `time.monotonic`."""
        super().__init__(sock, **more)
        self.fp = io.BufferedReader(_Timed(sock, self.fp, server, due))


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
