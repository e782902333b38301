"""Run the SDK's work on secrets under qemu-user, with gcc's or clang's code, and trace it.

Unlike unicorn, this has Xtensa, and no limit on the length of a trace.
"""

import struct
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from emulator.build import FOLDER, command, compile_files, sdk, short_name
from emulator.processors import Processor
from harness import ROOT
from sigmote._core import toolchain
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


@cache
def _plugin() -> Path:
    output = FOLDER / f"plugin-{short_name((_HERE / 'plugin.c').read_bytes())}.so"
    if not output.exists():
        with tempfile.TemporaryDirectory(dir=FOLDER) as scratch:
            made = Path(scratch, output.name)
            toolchain.run(["cc", "-O2", "-shared", "-fPIC", _HERE / "plugin.c", "-o", made])
            made.replace(output)
    return output


class Program:
    def __init__(self, processor: Processor, compiler: str, profile: str, *flags: str) -> None:
        self._processor = processor
        objects = sdk(processor.compiler(compiler), profile, [_HERE / "work.c"], _LAYERS, flags)
        objects += compile_files(processor.gcc, [_HERE / "start.c"], ["-O2"])
        self.path = FOLDER / f"traced-{short_name(objects)}.elf"
        layout = [
            "-nostartfiles",
            "-T",
            str(_HERE.parent / "image.ld"),
            "-Wl,--gc-sections,-e_start",
        ]
        toolchain.run([*command(processor.gcc), *layout, *objects, "-o", self.path])

    def run(self, requests: Sequence[Request]) -> list[Answer]:
        qemu, *options = self._processor.qemu.split()
        words = [toolchain.require(qemu, "run `scripts/setup system`"), *options]
        with tempfile.TemporaryFile() as asked:  # A pipe might deliver half a request.
            for r in requests:
                fields = r.name.encode(), r.curve == "p256", r.key, r.digest, r.noise, r.peer
                asked.write(_REQUEST.pack(*fields))
            asked.seek(0)
            result = subprocess.run(
                [*words, "-plugin", str(_plugin()), str(self.path)],
                stdin=asked,
                capture_output=True,
            )
        if result.returncode != 0:
            raise SigmoteError(f"{self.path} ended with {result.returncode}: {result.stderr!r}")
        answers = list(_ANSWER.iter_unpack(result.stdout[: len(requests) * _ANSWER.size]))
        if failed := [line for line, *_ in answers if line]:
            raise SigmoteError(f"the call at line {failed[0]} of work.c failed")
        return [Answer(*answer[1:]) for answer in answers]
