"""The C SDK as Python sees it: every public header, and its statuses as exceptions."""

from collections.abc import Callable
from enum import IntEnum
from typing import Any, TypeAlias

from sigmote._sdk import ffi, lib
from sigmote.errors import InputError, SigmoteError

__all__ = [
    "CData",
    "Status",
    "check",
    "collect",
    "ffi",
    "lib",
    "status_name",
    "status_text",
    "text",
]

CData: TypeAlias = Any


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
    STALE = lib.SIGMOTE_ERR_STALE
    NOT_REGISTERED = lib.SIGMOTE_ERR_NOT_REGISTERED
    REVOKED = lib.SIGMOTE_ERR_REVOKED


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
