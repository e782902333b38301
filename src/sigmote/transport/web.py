"""Python's own requests, through urllib3: TLS, authorization, limits on replies, and fail-over.

No redirect is followed, and no proxy is taken from the environment.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import urlsplit

from sigmote.errors import InputError, SigmoteError
from sigmote.transport import cleartext
from sigmote.transport.native import split_credentials
from sigmote.transport.options import Options
from sigmote.transport.patience import Patience

if TYPE_CHECKING:
    import urllib3  # It is slow to load, so that waits for the first request.

TIMEOUT_S = 30
MAX_REPLY = 256 << 20
_PAUSES_S = (0.5, 2, 8)  # Between rounds over all nodes, while some node says "later".

T = TypeVar("T")


class Unreachable(SigmoteError):
    """This node cannot serve; another might."""


class Busy(Unreachable):
    """The same node might serve later."""


class Limited(Busy):
    """The node limits the rate of requests."""

    def __init__(self, node: str, words: str, wait_s: float = 0) -> None:
        self.node, self.wait_s = node, wait_s
        asked = f", and asks for a wait of {wait_s:,.0f} s" if wait_s else ""
        super().__init__(
            f"{node} is busy: it limits the rate of requests ({words}){asked}; try again later, "
            "or use another node"
        )


class TimedOut(Unreachable):
    """The node took too long, perhaps because it was asked too much."""


class ProxyTimedOut(TimedOut, Busy):
    pass


class Forbidden(Unreachable):
    """HTTP 403, which some nodes also answer to a batch of calls that is too large."""


class TooMuch(SigmoteError):
    """The request or its reply was too large; a smaller one might do."""


class Node:
    def __init__(
        self, url: str, options: Options, setting: str = "rpc", timeout_s: float | None = None
    ) -> None:
        """`setting` is where the URL came from, for messages."""
        self._setting, self._timeout_s = f"`{setting}=`", timeout_s or TIMEOUT_S
        url, login = split_credentials(url if "://" in url else f"http://{url}")
        try:
            parts = urlsplit(url)
            host, port = parts.hostname or "", parts.port
            valid = parts.scheme in ("http", "https") and bool(host.encode("idna"))
        except ValueError:
            valid = False
        if not valid or not all("!" <= character <= "~" for character in url):
            raise InputError(
                f"{self._setting} is no HTTP address; write it like http://127.0.0.1:8545"
            )
        self.name = f"{parts.scheme}://{parts.netloc}"
        """Without user, path and query, which often hold a secret."""
        self._address = host, port
        self._path, self._query = parts.path, parts.query
        authorization = options.authorization or login
        if authorization and parts.scheme == "http":
            cleartext.check(host, options.allow_http)
        self._headers = {"Authorization": authorization} if authorization else {}
        self._tls: dict[str, Any] = {}
        if parts.scheme == "https":
            from sigmote.transport.tls import client_context

            self._tls["ssl_context"] = client_context(options)
            self._tls["server_hostname"] = options.server_name
        self._pool: urllib3.HTTPConnectionPool | None = None

    def request(
        self,
        path: str = "",
        body: bytes | None = None,
        content_type: str = "application/json",
        limit: int = MAX_REPLY,
    ) -> tuple[int, bytes]:
        """GET, or POST if there is a body. It may be sent twice. `path` follows the URL's own."""
        target = (self._path.rstrip("/") + path) if path else (self._path or "/")
        if self._query:
            target += ("&" if "?" in target else "?") + self._query
        response, reply = self._exchange(target, body, content_type, limit)
        status = response.status
        if status == 413 or len(reply) > limit:
            raise TooMuch(f"the exchange with {self.name} is too large; try another node")
        if status in (401, 403):
            raise (Forbidden if status == 403 else Unreachable)(
                f"{self.name} denies access (HTTP {status}); check SIGMOTE_AUTHORIZATION or "
                "`authorization=`, and that the node allows this host name"
            )
        wait_s = _seconds(response) if status in (429, 503) else 0
        if status == 429 or wait_s:
            raise Limited(self.name, f"HTTP {status}", wait_s)
        if status in (408, 502, 503, 504, 524):
            kind = Busy if status in (502, 503) else ProxyTimedOut
            raise kind(f"{self.name} is busy or down (HTTP {status}); try again later")
        return status, reply

    def _exchange(
        self, target: str, body: bytes | None, content_type: str, limit: int
    ) -> tuple["urllib3.BaseHTTPResponse", bytes]:
        import ssl

        from urllib3.exceptions import HTTPError

        from sigmote.transport import deadline

        reused = self._pool is not None
        method = "GET" if body is None else "POST"
        headers = self._headers | ({} if body is None else {"Content-Type": content_type})
        try:
            if self._pool is None:
                self._pool = deadline.pool(self.name, *self._address, self._timeout_s, self._tls)
            response = self._pool.urlopen(
                method, target, body, headers, retries=False, redirect=False, preload_content=False
            )
            reply = response.read(limit + 1, decode_content=False)
        except HTTPError as wrapped:
            self.close()
            error: BaseException = wrapped
            while isinstance(error, HTTPError) and (inner := error.__cause__ or error.__context__):
                error = inner
            if reused and isinstance(error, ConnectionError | ssl.SSLEOFError):
                return self._exchange(target, body, content_type, limit)  # The node closed it.
            raise self._failure(error) from None
        if len(reply) > limit:
            response.close()
        return response, reply

    def _failure(self, error: BaseException) -> Unreachable:
        import ssl

        if isinstance(error, ssl.SSLCertVerificationError):
            return Unreachable(
                f"the certificate of {self.name} is refused: {error.verify_message}; check the "
                "clock and the host name, or trust its issuer with `tls_ca=`"
            )
        if isinstance(error, ssl.SSLError):
            return Unreachable(
                f"TLS with {self.name} failed: {error.reason}; check that it speaks https, and "
                "whether it wants `tls_cert=`"
            )
        if isinstance(error, TimeoutError):
            return TimedOut(
                f"no whole answer from {self.name} within {self._timeout_s:g} s; check "
                f"{self._setting}, and the node's load"
            )
        cause = getattr(error, "strerror", None) or str(error)[:200] or type(error).__name__
        kind = Busy if isinstance(error, ConnectionResetError) else Unreachable
        return kind(
            f"no answer from {self.name}: {cause}; check {self._setting}, or start one with "
            "`chains.start()`"
        )

    def close(self) -> None:
        if self._pool:
            self._pool.close()
        self._pool = None


def _seconds(response: "urllib3.BaseHTTPResponse") -> float:
    """What its Retry-After asks for."""
    from urllib3 import Retry, exceptions

    with suppress(exceptions.InvalidHeader, ValueError, OverflowError):
        return Retry(retry_after_max=10**9).get_retry_after(response) or 0
    return 0


def ask(nodes: list[Node], question: Callable[[Node], T]) -> T:
    """The first answer. A node that fails goes to the end of `nodes`."""
    pauses, patience = iter(_PAUSES_S), Patience()
    while True:
        failures = []
        for _ in range(len(nodes)):
            try:
                return question(nodes[0])
            except Unreachable as failure:
                failures.append(failure)
                nodes.append(nodes.pop(0))
        if limits := [each for each in failures if isinstance(each, Limited)]:
            soonest = min(limits, key=lambda each: each.wait_s)
            if patience.wait(soonest.node, soonest.wait_s):
                continue
        elif any(isinstance(each, Busy) for each in failures) and (pause := next(pauses, None)):
            time.sleep(pause)
            continue
        raise Unreachable("\n".join(map(str, failures)))
