"""Cross-compile C for a microcontroller, call it under emulation, and count what it costs.

image = link(CORTEX_M4, ["sigmote_sha256"], sdk(CORTEX_M4, "tiny"))
digest = bytearray(32)
run = Machine(image).call("sigmote_sha256", digest, b"abc", 3)
print(run.cycles, run.stack, image.flash)
"""

from emulator.build import PROFILES, Image, compile_files, link, sdk
from emulator.machine import Machine
from emulator.run import Run
from emulator.targets import AARCH64, CORTEX_M0, CORTEX_M4, RV32, TARGETS, XTENSA, Target

__all__ = [
    "AARCH64",
    "CORTEX_M0",
    "CORTEX_M4",
    "PROFILES",
    "RV32",
    "TARGETS",
    "XTENSA",
    "Image",
    "Machine",
    "Run",
    "Target",
    "compile_files",
    "link",
    "sdk",
]
