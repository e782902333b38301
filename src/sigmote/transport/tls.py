"""TLS for the command line: a native stream over Python's `ssl`, and so the system's OpenSSL.

A device uses sigmote/tls.h instead. Both give the same statuses.
"""

import ssl
from collections.abc import Callable
from functools import partial
from pathlib import Path

from sigmote._core import textfile
from sigmote._core.native import CData, ffi, lib
from sigmote.errors import InputError
from sigmote.transport.guard import Guard
from sigmote.transport.options import Options

RECORD = 16384
MAX_FILE_BYTES = 4 << 20
# By OpenSSL's X509_V_ERR_* numbers. Every other one is a lack of trust.
CERTIFICATE_FAULTS = {
    9: lib.SIGMOTE_ERR_CERT_NOT_YET_VALID,
    10: lib.SIGMOTE_ERR_CERT_EXPIRED,
    62: lib.SIGMOTE_ERR_CERT_HOST,
    64: lib.SIGMOTE_ERR_CERT_HOST,
}


def _read(path: Path, what: str) -> bytes:
    try:
        with Path(path).open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read the {what} {path}: {error.strerror}") from None
    if len(content) > MAX_FILE_BYTES:
        raise InputError(f"{path} is over {MAX_FILE_BYTES} bytes; is it the {what}?")
    return content


def _authorities(path: Path) -> str | bytes:
    """PEM as text, however an editor saved it, or else DER."""
    raw = _read(path, "CA file")
    text = textfile.decode(raw).encode("ascii", errors="ignore").decode()
    if "-----BEGIN" not in text:
        return raw
    return "".join(line.strip() + "\n" for line in text.splitlines() if line.strip())


def _load_client(context: ssl.SSLContext, certificate: Path, key: Path | None) -> None:
    def refuse_password() -> str:
        raise InputError(f"{key or certificate} is encrypted; decrypt it with `openssl pkey`")

    _read(certificate, "client certificate")
    _read(key or certificate, "client key")
    try:
        context.load_cert_chain(certificate, key, refuse_password)
    except ssl.SSLError:
        raise InputError(
            f"cannot use the certificate {certificate} with the key in {key or certificate}; "
            "both must be PEM in ASCII, and belong together"
        ) from None


def client_context(options: Options) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.minimum_version = ssl.TLSVersion.TLSv1_2
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN  # As on a device, any given CA is a root.
    if options.ca_file is None:
        context.load_default_certs()
    else:
        authorities = _authorities(options.ca_file)
        try:
            context.load_verify_locations(cadata=authorities)
        except (ssl.SSLError, ValueError):
            raise InputError(
                f"{options.ca_file} holds no readable certificate; give the CA's as PEM or DER"
            ) from None
    if options.client_cert is not None:
        _load_client(context, options.client_cert, options.client_key)
    elif options.client_key is not None:
        raise InputError("a client key needs its certificate; give that too")
    if options.alpn:
        context.set_alpn_protocols([options.alpn])
    return context


class _Stop(Exception):
    """The wrapped stream has answered with this status, not with success."""


def _proceed(status: int) -> None:
    if status != lib.SIGMOTE_OK:
        raise _Stop(status)


class TlsStream:
    """`native` is a `sigmote_stream *` around `inner`, and lives as long as this does."""

    def __init__(self, inner: CData, host: str, options: Options) -> None:
        self.detail = ""  # OpenSSL's words for the latest failure.
        self.resumptions = 0
        self._inner = inner
        self._context = client_context(options)
        self._name = options.server_name or host.removesuffix(".")
        self._alpn = options.alpn
        self._session: ssl.SSLSession | None = None
        self._buffer = ffi.new("uint8_t[]", RECORD)
        self._moved = ffi.new("size_t *")
        try:
            self._reset()
        except ValueError:
            raise InputError(f"{self._name!r} is not a host name; correct it") from None
        self.native: CData = ffi.new("sigmote_stream *")
        self.guard = Guard()
        for name, method in (
            ("connect", self._connect),
            ("send", self._send),
            ("receive", self._receive),
        ):
            kind = ffi.typeof(getattr(self.native, name))
            setattr(self.native, name, self.guard.callback(kind, partial(self._status, method)))
        self.native.close = self.guard.callback(ffi.typeof(self.native.close), self._close)

    def _status(self, method: Callable[..., None], _: CData, *arguments: CData) -> int:
        status: int = lib.SIGMOTE_OK
        try:
            method(*arguments)
        except _Stop as stop:
            status = stop.args[0]
        except ssl.SSLCertVerificationError as error:
            self.detail = error.verify_message
            status = CERTIFICATE_FAULTS.get(error.verify_code, lib.SIGMOTE_ERR_CERT_UNTRUSTED)
        except ssl.SSLZeroReturnError:
            status = lib.SIGMOTE_ERR_CLOSED
        except ssl.SSLError as error:
            self.detail = (error.reason or "").replace("_", " ").lower()
            self._session = None
            status = lib.SIGMOTE_ERR_TLS
        return status

    def _reset(self) -> None:
        self._incoming, self._outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
        self._unsent = b""
        self._connected = self._open = False
        self._tls = self._context.wrap_bio(
            self._incoming, self._outgoing, server_hostname=self._name, session=self._session
        )

    def _flush(self) -> int:
        self._unsent += self._outgoing.read()
        while self._unsent:
            inner, data = self._inner, self._unsent
            if status := inner.send(inner.context, self._moved, data, len(data)):
                return int(status)
            self._unsent = data[self._moved[0] :]
        return int(lib.SIGMOTE_OK)

    def _fill(self) -> None:
        # Even if sending fails, the server's last words may be there to read.
        self._flush()
        _proceed(self._inner.receive(self._inner.context, self._moved, self._buffer, RECORD))
        self._incoming.write(ffi.buffer(self._buffer, self._moved[0]))

    def _connect(self) -> None:
        if not self._connected:
            self.detail = ""
            _proceed(self._inner.connect(self._inner.context))
            self._connected = True
        while not self._open:
            try:
                self._tls.do_handshake()
            except ssl.SSLWantReadError:
                self._fill()
                continue
            if self._alpn and self._tls.selected_alpn_protocol() != self._alpn:
                self.detail = f"the server does not offer {self._alpn}"
                raise _Stop(lib.SIGMOTE_ERR_TLS)
            self.resumptions += self._tls.session_reused
            self._open = True

    def _send(self, sent: CData, data: CData, size: int) -> None:
        sent[0] = 0
        _proceed(self._flush() if self._open else lib.SIGMOTE_ERR_CLOSED)
        sent[0] = self._tls.write(ffi.buffer(data, min(size, RECORD)))
        self._flush()

    def _receive(self, received: CData, out: CData, capacity: int) -> None:
        received[0] = 0
        while self._open:
            try:
                data = self._tls.read(capacity)
            except ssl.SSLWantReadError:
                self._fill()
                continue
            if not data:
                break
            ffi.memmove(out, data, len(data))
            received[0] = len(data)
            return
        raise _Stop(lib.SIGMOTE_ERR_CLOSED)

    def _close(self, _: CData) -> None:
        if self._open:
            try:
                self._tls.unwrap()
            except ssl.SSLWantReadError:  # Our notice is written, and the server's is not awaited.
                self._session = self._tls.session
            except ssl.SSLError:
                self._session = None
            else:
                self._session = self._tls.session
        if self._connected:
            self._flush()
            self._reset()
        self._inner.close(self._inner.context)
