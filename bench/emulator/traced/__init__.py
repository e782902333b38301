"""Run the SDK's work on secrets under qemu-user, with gcc's or clang's code, and trace it.

Unlike unicorn, this has no limit on the length of a trace.
"""

import struct
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from emulator.build import FOLDER, compile_files, link_bare, runtime, sdk, short_name
from emulator.plugin import under_qemu
from emulator.processors import Processor
from harness import ROOT
from sigmote.errors import SigmoteError

_HERE = Path(__file__).parent
_SOURCE = ROOT / "sdk/src"
# Hashing many messages at once is for servers.
_LAYERS = [
    str(file.relative_to(_SOURCE))
    for pattern in ("base/*.c", "crypto/**/*.[cS]", "codec/hex.c")
    for file in sorted(_SOURCE.glob(pattern))
    if file.parent.name != "many"
]
_RECORD = 16
_REQUEST = struct.Struct("<16sI32s32s32s68s")
# The plugin's record of the read, the program's answer, and the plugin's record of the work.
_ANSWER = struct.Struct("<16xI128sQQ")


@dataclass(frozen=True)
class Request:
    """See work.c."""

    name: str
    curve: str
    key: bytes
    digest: bytes
    noise: bytes
    peer: bytes = b""


@dataclass(frozen=True)
class Answer:
    data: bytes
    trace: int
    """A digest of the address of every instruction, load and store, in order."""
    instructions: int


class Program:
    def __init__(self, processor: Processor, compiler: str, profile: str, *flags: str) -> None:
        self._processor = processor
        objects = sdk(processor.compiler(compiler), profile, [_HERE / "work.c"], _LAYERS, flags)
        objects += compile_files(processor.gcc, [_HERE / "start.c"], ["-O2"])
        objects += runtime(processor.gcc)
        self.path = FOLDER / f"traced-{short_name(processor.name, objects)}.elf"
        link_bare(processor.gcc, self.path, "_start", objects)

    def run(self, requests: Sequence[Request]) -> list[Answer]:
        with tempfile.TemporaryFile() as asked:  # A pipe might deliver half a request.
            for r in requests:
                fields = r.name.encode(), r.curve == "p256", r.key, r.digest, r.noise, r.peer
                asked.write(_REQUEST.pack(*fields))
            asked.seek(0)
            result = subprocess.run(
                under_qemu(self._processor.qemu, self.path),
                stdin=asked,
                capture_output=True,
            )
        if result.returncode != 0:
            raise SigmoteError(f"{self.path} ended with {result.returncode}: {result.stderr!r}")
        # A trap's set-up makes records before the answers, and the last read makes one after.
        given = result.stdout[-_RECORD - len(requests) * _ANSWER.size : -_RECORD]
        answers = list(_ANSWER.iter_unpack(given))
        if failed := [line for line, *_ in answers if line]:
            raise SigmoteError(f"the call at line {failed[0]} of work.c failed")
        return [Answer(*answer[1:]) for answer in answers]
