"""Programs of the C tests and examples, built optimised and without sanitizers."""

import fcntl
import sys
from pathlib import Path

from harness import ROOT
from sigmote._core import toolchain

_FOLDER = ROOT / "build/release"


def release(target: str, path: str) -> Path:
    """Build a CMake target, whose program is at `path` in the build folder."""
    cmake = Path(sys.executable).with_name("cmake")
    ninja = f"-DCMAKE_MAKE_PROGRAM={cmake.with_name('ninja')}"
    # Mbed TLS is named, since a folder that was first made without the tests remembers it as off.
    options = [ninja, "-DSIGMOTE_TESTS=ON", "-DSIGMOTE_MBEDTLS=ON"]
    _FOLDER.mkdir(parents=True, exist_ok=True)
    with (_FOLDER / "lock").open("w") as lock:  # Tests come here from several processes.
        fcntl.flock(lock, fcntl.LOCK_EX)
        toolchain.run([cmake, "-S", ROOT, "-B", _FOLDER, "-G", "Ninja", *options])
        toolchain.run([cmake, "--build", _FOLDER, "--target", target])
    return _FOLDER / path
