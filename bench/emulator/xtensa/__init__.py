"""Run an image for Xtensa, which unicorn lacks, through monitor.S under qemu-user."""

import mmap
import os
import struct
import subprocess
import tempfile
import weakref
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from emulator.build import FOLDER, Image, compile_files, link_bare, short_name
from emulator.plugin import under_qemu
from emulator.run import FLASH, RAM, REGION, STACK_TOP, Log
from emulator.targets import ESP32
from sigmote.errors import SigmoteError

TRAP = Path(__file__).with_name("trap.S")

_ARGUMENTS = 6
_REQUEST = struct.Struct(f"<{1 + _ARGUMENTS}I")
# The plugin has a record for each system call: four at the start, and then one for the read, the
# function's value, and one for the write.
_START, _ANSWER = 4 * 16, struct.Struct("<16xIQQ")


@cache
def _monitor(is_windowed: bool) -> Path:
    layout = {"FLASH": FLASH, "RAM": RAM, "REGION": REGION, "STACK_TOP": STACK_TOP}
    flags = [f"-D{name}={value}" for name, value in layout.items()]
    flags += ["-mtext-section-literals", *["-D__XTENSA_WINDOWED_ABI__"] * is_windowed]
    objects = compile_files(ESP32, [TRAP.with_name("monitor.S"), TRAP], flags)
    path = FOLDER / f"monitor-{short_name(objects)}.elf"
    made = path.with_suffix(f".{os.getpid()}")  # Another process may be running the last one.
    link_bare(ESP32, made, "_start", objects)
    return made.replace(path)


class Monitor:
    def __init__(self, image: Image, qemu: str) -> None:
        self._image = image
        with tempfile.TemporaryFile() as file:
            file.truncate(2 * REGION)
            self._memory = mmap.mmap(file.fileno(), 0)
            command = under_qemu(qemu, _monitor("call0" not in qemu))
            pipe = subprocess.PIPE
            self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=file)
        weakref.finalize(self, self._process.communicate)
        self._exchange(b"", _START, "the monitor")

    def _exchange(self, request: bytes, size: int, function: str) -> bytes:
        assert self._process.stdin and self._process.stdout
        os.write(self._process.stdin.fileno(), request)
        answer = self._process.stdout.read(size)
        if len(answer) < size:
            raise SigmoteError(f"{function} stopped, with status {self._process.wait()}")
        return answer

    def _place(self, address: int, size: int) -> slice:
        start = address - FLASH if address < RAM else address - RAM + REGION
        return slice(start, start + size)

    def read(self, address: int, size: int) -> bytes:
        return self._memory[self._place(address, size)]

    def write(self, address: int, data: bytes) -> None:
        self._memory[self._place(address, len(data))] = data

    def execute(self, function: str, words: Sequence[int]) -> Log:
        address = self._image.symbols[function]
        request = _REQUEST.pack(address, *words, *[0] * (_ARGUMENTS - len(words)))
        value, digest, count = _ANSWER.unpack(self._exchange(request, _ANSWER.size, function))
        return Log(value, lambda: [(address, count, 0)], lambda: f"{digest:x} {count}")
