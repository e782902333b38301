"""The C SDK as Python sees it: every public header, and its statuses as exceptions."""

from collections.abc import Callable
from typing import Any, TypeAlias

from sigmote._sdk import ffi, lib
from sigmote.errors import InputError, SigmoteError

__all__ = ["CData", "check", "collect", "ffi", "lib", "status_name", "status_text", "text"]

CData: TypeAlias = Any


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
