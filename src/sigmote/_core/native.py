"""The C SDK as Python sees it: every public header, and its statuses as exceptions."""

from collections.abc import Callable
from enum import IntEnum
from typing import Any, TypeAlias

from sigmote._sdk import ffi, lib
from sigmote.errors import InputError, SigmoteError

__all__ = [
    "ENTROPY",
    "NETWORK_FAULTS",
    "CData",
    "Guard",
    "Status",
    "Stop",
    "allowed_cpu",
    "check",
    "collect",
    "ffi",
    "lib",
    "status_name",
    "status_text",
    "text",
]

CData: TypeAlias = Any

ENTROPY = ffi.new("sigmote_entropy *", lib.sigmote_posix_entropy())
"""The operating system's generator."""
NETWORK_FAULTS = range(lib.SIGMOTE_ERR_CONNECT, lib.SIGMOTE_ERR_CLOCK)
"""The statuses that a connection can explain."""


class Status(IntEnum):
    """The statuses that are named by modules which do not call the SDK themselves."""

    OK = lib.SIGMOTE_OK
    CLOSED = lib.SIGMOTE_ERR_CLOSED
    TLS = lib.SIGMOTE_ERR_TLS
    CERT_UNTRUSTED = lib.SIGMOTE_ERR_CERT_UNTRUSTED
    CERT_EXPIRED = lib.SIGMOTE_ERR_CERT_EXPIRED
    CERT_NOT_YET_VALID = lib.SIGMOTE_ERR_CERT_NOT_YET_VALID
    CERT_HOST = lib.SIGMOTE_ERR_CERT_HOST
    REFUSED = lib.SIGMOTE_ERR_REFUSED
    BUSY = lib.SIGMOTE_ERR_BUSY
    POOL_FULL = lib.SIGMOTE_ERR_POOL_FULL
    OVERSIZED = lib.SIGMOTE_ERR_OVERSIZED
    STALE = lib.SIGMOTE_ERR_STALE
    NOT_REGISTERED = lib.SIGMOTE_ERR_NOT_REGISTERED
    REVOKED = lib.SIGMOTE_ERR_REVOKED


def allowed_cpu(wanted: int | None) -> int:
    """Those of the wanted features that this processor has. None wants all."""
    present: int = lib.sigmote_cpu_detect()
    return present if wanted is None else wanted & present


def text(pointer: CData) -> str:
    """A C string, which may hold whatever a node sent."""
    raw: bytes = ffi.string(pointer)
    return raw.decode(errors="replace")


def status_name(status: int) -> str:
    return text(lib.sigmote_status_name(status))


def status_text(status: int) -> str:
    return text(lib.sigmote_status_text(status))


def check(status: int, doing: str) -> None:
    """Raise unless `status` is good. `doing` opens the message: "cannot decode the batch"."""
    if status != lib.SIGMOTE_OK:
        bad_input = lib.SIGMOTE_ERR_ARGUMENT <= status <= lib.SIGMOTE_ERR_SIGNATURE
        raise (InputError if bad_input else SigmoteError)(f"{doing}: {status_text(status)}")


def collect(write: Callable[[CData], int], doing: str, capacity: int = 1024) -> bytes:
    """What `write` puts into the `sigmote_sink *` it is given. It runs again if room was short."""
    while True:
        buffer = ffi.new("uint8_t[]", capacity)
        sink = ffi.new("sigmote_sink *", lib.sigmote_sink_buffer(buffer, capacity))
        status = write(sink)
        if sink.status != lib.SIGMOTE_ERR_SPACE:
            check(status or sink.status, doing)
            return bytes(ffi.buffer(buffer, sink.size))
        capacity *= 8


class Stop(Exception):
    """Carries a status other than success through Python code that C has called."""


class Guard:
    """An exception, such as that of Ctrl-C, cannot pass through C. C sees SIGMOTE_PENDING instead,
    and the exception waits for `reraise`. The callbacks live as long as their guard."""

    def __init__(self) -> None:
        self._raised: BaseException | None = None
        self._callbacks: list[CData] = []

    def callback(self, kind: CData, function: Callable[..., int | None]) -> CData:
        error = None if kind.result.kind == "void" else lib.SIGMOTE_PENDING
        self._callbacks.append(ffi.callback(kind, function, error=error, onerror=self._remember))
        return self._callbacks[-1]

    def fill(self, struct: CData, **functions: Callable[..., int | None]) -> None:
        """Sets these function pointers of `struct`."""
        for name, function in functions.items():
            setattr(struct, name, self.callback(ffi.typeof(getattr(struct, name)), function))

    def _remember(self, _type: object, error: BaseException, _traceback: object) -> None:
        self._raised = error

    def reraise(self) -> None:
        raised, self._raised = self._raised, None
        if raised is not None:
            raise raised
