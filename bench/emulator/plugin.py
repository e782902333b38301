"""The plugin that counts and traces a program under qemu-user."""

import tempfile
from functools import cache
from pathlib import Path

from emulator.build import FOLDER, short_name
from sigmote._core import toolchain

_SOURCE = Path(__file__).with_suffix(".c")


@cache
def _plugin() -> Path:
    output = FOLDER / f"plugin-{short_name(_SOURCE.read_bytes())}.so"
    if not output.exists():
        with tempfile.TemporaryDirectory(dir=FOLDER) as scratch:
            made = Path(scratch, output.name)
            toolchain.run(["cc", "-O2", "-shared", "-fPIC", _SOURCE, "-o", made])
            made.replace(output)
    return output


def under_qemu(qemu: str, program: Path) -> list[str]:
    """The command that runs `program`. `qemu` is the emulator's name, and its options."""
    name, *options = qemu.split()
    found = toolchain.require(name, "run `scripts/setup system`")
    return [found, *options, "-plugin", str(_plugin()), str(program)]
