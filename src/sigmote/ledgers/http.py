"""HTTP to a ledger's nodes: keep-alive, TLS, authorization, a limit on replies, and fail-over."""

import http.client
import ssl
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import partial
from typing import TypeVar
from urllib.parse import urlsplit

from sigmote.errors import InputError, SigmoteError
from sigmote.ledgers import deadline
from sigmote.ledgers.base import Settings
from sigmote.transport import cleartext
from sigmote.transport.connection import split_credentials
from sigmote.transport.patience import Patience
from sigmote.transport.tls import client_context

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


class TooMuch(SigmoteError):
    """The request or its reply was too large; a smaller one might do."""


class Node:
    def __init__(self, url: str, settings: Settings) -> None:
        url, login = split_credentials(url if "://" in url else f"http://{url}")
        try:
            parts = urlsplit(url)
            host, port = parts.hostname or "", parts.port
            valid = parts.scheme in ("http", "https") and bool(host.encode("idna"))
        except ValueError:
            valid = False
        if not valid or not all("!" <= character <= "~" for character in url):
            raise InputError("`rpc=` is no HTTP address; write it like http://127.0.0.1:8545")
        self.name = f"{parts.scheme}://{parts.netloc}"
        """Without user, path and query, which often hold a secret."""
        self._path, self._query = parts.path, parts.query
        authorization = settings.authorization or login
        if authorization and parts.scheme == "http":
            cleartext.check(host, settings.allow_http)
        self._headers = {"Authorization": authorization} if authorization else {}
        self._connection = (
            http.client.HTTPSConnection(
                host, port or 443, timeout=TIMEOUT_S, context=client_context(settings.transport)
            )
            if parts.scheme == "https"
            else http.client.HTTPConnection(host, port or 80, timeout=TIMEOUT_S)
        )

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
        try:
            response, reply = self._exchange(target, body, content_type, limit)
        except (OSError, http.client.HTTPException) as error:
            self.close()
            raise self._failure(error) from None
        status = response.status
        if status == 413 or len(reply) > limit:
            self.close()
            raise TooMuch(f"the exchange with {self.name} is too large; try another node")
        if status in (401, 403):
            raise Unreachable(
                f"{self.name} denies access (HTTP {status}); check SIGMOTE_AUTHORIZATION or "
                "`authorization=`, and that the node allows this host name"
            )
        wait_s = _seconds(response.getheader("Retry-After"))
        if status == 429 or (status == 503 and wait_s):
            raise Limited(self.name, f"HTTP {status}", wait_s)
        if status in (408, 502, 503, 504, 524):
            kind = Busy if status in (502, 503) else ProxyTimedOut
            raise kind(f"{self.name} is busy or down (HTTP {status}); try again later")
        return status, reply

    def _exchange(
        self, target: str, body: bytes | None, content_type: str, limit: int
    ) -> tuple[http.client.HTTPResponse, bytes]:
        timed = partial(deadline.Response, server=self.name, due=time.monotonic() + TIMEOUT_S)
        self._connection.response_class = timed  # type: ignore[assignment]

        def once() -> tuple[http.client.HTTPResponse, bytes]:
            headers = self._headers | ({} if body is None else {"Content-Type": content_type})
            self._connection.request("GET" if body is None else "POST", target, body, headers)
            response = self._connection.getresponse()
            reply = response.read(limit + 1)
            if not response.isclosed():
                response.close()
                self.close()
            return response, reply

        if self._connection.sock:  # The node may have closed it since.
            self._connection.sock.settimeout(TIMEOUT_S)
            with suppress(ConnectionError, ssl.SSLEOFError):
                return once()
            self.close()
        return once()

    def _failure(self, error: Exception) -> Unreachable:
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
                f"no whole answer from {self.name} within {TIMEOUT_S} s; check `rpc=`, and the "
                "node's load"
            )
        cause = getattr(error, "strerror", None) or str(error)[:200] or type(error).__name__
        kind = Busy if isinstance(error, ConnectionResetError) else Unreachable
        return kind(
            f"no answer from {self.name}: {cause}; check `rpc=`, or start one with `chains.start()`"
        )

    def close(self) -> None:
        self._connection.close()


def _seconds(retry_after: str | None) -> float:
    """The header holds either those or a date."""
    text = (retry_after or "").strip()
    with suppress(ValueError, TypeError, OverflowError):
        if text[:1].isdigit():
            return float(text)
        return max((parsedate_to_datetime(text) - datetime.now(UTC)).total_seconds(), 0)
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


class Nodes:
    """The nodes of `--rpc`. One serves until it fails."""

    def __init__(self, settings: Settings) -> None:
        if not settings.rpc:
            raise InputError(
                "no node is set; give `rpc=URL`, or run `chains.start()` and `Ledger.deploy()` here"
            )
        self.all = [Node(url, settings) for url in settings.rpc]

    def ask(self, question: Callable[[Node], T]) -> T:
        return ask(self.all, question)

    def close(self) -> None:
        for node in self.all:
            node.close()
