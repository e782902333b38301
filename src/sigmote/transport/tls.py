"""TLS for the command line: a stream over Python's `ssl`, and so the system's OpenSSL.

A device uses sigmote/tls.h instead. Both give the same statuses.
"""

import ssl
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from sigmote._core import textfile
from sigmote._core.native import Status, Stop
from sigmote.errors import InputError
from sigmote.transport.options import Options

RECORD = 16384
MAX_FILE_BYTES = 4 << 20
# By OpenSSL's X509_V_ERR_* numbers. Every other one is a lack of trust.
CERTIFICATE_FAULTS = {
    9: Status.CERT_NOT_YET_VALID,
    10: Status.CERT_EXPIRED,
    62: Status.CERT_HOST,
    64: Status.CERT_HOST,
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


class Inner(Protocol):
    """Each raises `Stop` if it fails or has to wait."""

    def connect(self) -> None: ...
    def send(self, data: bytes) -> int: ...
    def receive(self, capacity: int) -> bytes: ...
    def close(self) -> None: ...


class TlsStream:
    """A stream around `inner`. `status_of` says how a step went."""

    def __init__(self, inner: Inner, host: str, options: Options) -> None:
        self.detail = ""  # OpenSSL's words for the latest failure.
        self.resumptions = 0
        self._inner = inner
        self._context = client_context(options)
        self._name = options.server_name or host.removesuffix(".")
        self._alpn = options.alpn
        self._session: ssl.SSLSession | None = None
        try:
            self._reset()
        except ValueError:
            raise InputError(f"{self._name!r} is not a host name; correct it") from None

    def status_of(self, step: Callable[..., None], *arguments: object) -> int:
        status: int = Status.OK
        try:
            step(*arguments)
        except Stop as stop:
            status = stop.args[0]
        except ssl.SSLCertVerificationError as error:
            self.detail = error.verify_message
            status = CERTIFICATE_FAULTS.get(error.verify_code, Status.CERT_UNTRUSTED)
        except ssl.SSLZeroReturnError:
            status = Status.CLOSED
        except ssl.SSLError as error:
            self.detail = (error.reason or "").replace("_", " ").lower()
            self._session = None
            status = Status.TLS
        return status

    def _reset(self) -> None:
        self._incoming, self._outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
        self._unsent = b""
        self._connected = self._open = False
        self._tls = self._context.wrap_bio(
            self._incoming, self._outgoing, server_hostname=self._name, session=self._session
        )

    def _flush(self) -> None:
        self._unsent += self._outgoing.read()
        while self._unsent:
            self._unsent = self._unsent[self._inner.send(self._unsent) :]

    def _fill(self) -> None:
        with suppress(Stop):  # The server's last words may still be there to read.
            self._flush()
        self._incoming.write(self._inner.receive(RECORD))

    def connect(self) -> None:
        if not self._connected:
            self.detail = ""
            self._inner.connect()
            self._connected = True
        while not self._open:
            try:
                self._tls.do_handshake()
            except ssl.SSLWantReadError:
                self._fill()
                continue
            if self._alpn and self._tls.selected_alpn_protocol() != self._alpn:
                self.detail = f"the server does not offer {self._alpn}"
                raise Stop(Status.TLS)
            self.resumptions += self._tls.session_reused
            self._open = True

    def send(self, data: memoryview) -> int:
        if not self._open:
            raise Stop(Status.CLOSED)
        self._flush()
        sent = self._tls.write(data[:RECORD])
        with suppress(Stop):  # The rest goes with the next call.
            self._flush()
        return sent

    def receive(self, capacity: int) -> bytes:
        while self._open:
            try:
                data = self._tls.read(capacity)
            except ssl.SSLWantReadError:
                self._fill()
                continue
            if not data:
                break
            return data
        raise Stop(Status.CLOSED)

    def close(self) -> None:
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
            with suppress(Stop):
                self._flush()
            self._reset()
        self._inner.close()
