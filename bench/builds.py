"""Programs of the C tests and examples, built optimised and without sanitizers."""

import sys
from pathlib import Path

from harness import ROOT
from sigmote import toolchain

_FOLDER = ROOT / "build/release"


def release(target: str, path: str) -> Path:
    """Build a CMake target, whose program is at `path` in the build folder."""
    cmake = Path(sys.executable).with_name("cmake")
    ninja = f"-DCMAKE_MAKE_PROGRAM={cmake.with_name('ninja')}"
    toolchain.run([cmake, "-S", ROOT, "-B", _FOLDER, "-G", "Ninja", ninja, "-DSIGMOTE_TESTS=ON"])
    toolchain.run([cmake, "--build", _FOLDER, "--target", target])
    return _FOLDER / path
