"""One server's stream, and sleeping until streams are ready."""

import base64
import re
import weakref
from collections.abc import Sequence
from typing import TYPE_CHECKING, Self
from urllib.parse import unquote_to_bytes

from sigmote._core.native import CData, ffi, lib, status_text, text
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
        if address.secure:
            from sigmote.transport import tls  # Loading OpenSSL is slow.

            self.tls = tls.TlsStream(plain, self.host, options)
        self.endpoint.stream = (self.tls.native if self.tls else plain)[0]
        self.stream: CData = ffi.addressof(self.endpoint, "stream")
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
        if connection.tls:
            connection.tls.guard.reraise()
    streams = [connection.tcp for connection in connections]
    status = lib.sigmote_posix_wait(streams, len(streams), deadline_ms)
    if status == lib.SIGMOTE_ERR_LIMIT:
        raise InputError(f"too many servers; give {lib.SIGMOTE_POSIX_WAIT_MAX} at most")
    return bool(status == lib.SIGMOTE_OK)
