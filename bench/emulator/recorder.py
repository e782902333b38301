"""Log an engine's blocks or memory accesses through the hooks of recorder.c."""

import ctypes
from functools import cache
from pathlib import Path

import numpy as np
import unicorn
from numpy.typing import NDArray
from unicorn.unicorn_py3.unicorn import uclib

from emulator.build import short_name
from sigmote._core import toolchain
from sigmote.errors import SigmoteError

Events = NDArray[np.uint64]
"""Each has an address in its high half, and a size in its low half."""

_ROOM = 1 << 25


class _Log(ctypes.Structure):
    _fields_ = (
        ("events", ctypes.c_void_p),
        ("room", ctypes.c_size_t),
        ("count", ctypes.c_size_t),
        ("write_register", ctypes.c_void_p),
        ("epsr", ctypes.c_int),
    )


@cache
def _hooks() -> ctypes.CDLL:
    source = Path(__file__).with_suffix(".c")

    def build(folder: Path) -> None:
        toolchain.run(["cc", "-O2", "-shared", "-fPIC", source, "-o", folder / "recorder.so"])

    folder = toolchain.cached(f"recorder-{short_name(source.read_bytes())}", build)
    return ctypes.CDLL(str(folder / "recorder.so"))


class Recorder:
    def __init__(self, engine: unicorn.Uc, kind: int, hook: str, epsr: int = 0) -> None:
        self._events = np.empty(_ROOM, np.uint64)
        write_register = ctypes.cast(uclib.uc_reg_write, ctypes.c_void_p)
        self._log = _Log(self._events.ctypes.data, _ROOM, 0, write_register, epsr)
        callback = ctypes.cast(_hooks()[hook], ctypes.c_void_p)
        handle, everywhere = ctypes.c_size_t(), (ctypes.c_uint64(1), ctypes.c_uint64(0))
        # The Python binding takes only Python callbacks.
        status = uclib.uc_hook_add(
            engine._uch, ctypes.byref(handle), kind, callback, ctypes.byref(self._log), *everywhere
        )
        if status != unicorn.UC_ERR_OK:
            raise SigmoteError(f"unicorn refused the hook {hook}: error {status}")

    def take(self) -> Events:
        """What has happened since the last call."""
        count, self._log.count = self._log.count, 0
        if count > _ROOM:
            raise SigmoteError(f"a call made more than {_ROOM} events; measure a shorter one")
        return self._events[:count].copy()
