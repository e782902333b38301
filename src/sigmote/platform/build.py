"""Compiles the bridge, the SystemC process and its models into the user's cache."""

import re
import shutil
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from sigmote._core import debian, toolchain
from sigmote.errors import InputError, SigmoteError
from sigmote.platform import sources
from sigmote.platform.accelerators import Accelerator
from sigmote.platform.socs import Soc

QEMU_SERIES = "7.2"
_QEMU_SUITE = "bookworm"
_CXX = ("g++", "-std=c++17", "-O1", "-Wall", "-Wextra")
_INSTALL = "on Debian or Ubuntu, run: sudo apt-get install"
_MODEL_HEADERS = ("models/*.h", "bridge/link.h", "include/*.h")
_TILE_HEADERS = "../sdk/providers/tile/include/sigmote/tile_[rd]*.h"
_SIGNER_HEADER = "../sdk/providers/signer/include/sigmote/signer_regs.h"
_SOURCES = {
    "block": "block.cpp",
    "signer": "signer.cpp",
    "tile": "tile/fast.cpp",
    "tile-rtl": "tile/rtl.cpp",
}


def matching(*patterns: str) -> list[Path]:
    """Files of the platform's sources."""
    return [file for pattern in patterns for file in sources().glob(pattern) if file.is_file()]


def _series(command: Sequence[str | Path]) -> str | None:
    found = re.search(r"version (\d+\.\d+)", toolchain.run([*command, "--version"]))
    return found[1] if found else None


@cache
def qemu(soc: Soc) -> tuple[str | Path, ...]:
    """The command for the version whose insides the bridge knows: the machine's own if it is that
    one, and else Debian 12's, unpacked into the cache."""
    if (own := shutil.which(soc.qemu)) and _series([own]) == QEMU_SERIES:
        return (own,)
    try:
        command = debian.program(_QEMU_SUITE, soc.qemu_package, soc.qemu)
    except SigmoteError as error:
        raise SigmoteError(
            f"the bridge works only with QEMU {QEMU_SERIES}, and Debian 12's could not be "
            f"unpacked; put {soc.qemu} of that version first on the PATH, or mend this: {error}"
        ) from None
    return (*command, "-L", Path(command[-1]).parents[1] / "share/qemu")


@cache
def _compiler() -> str:
    headers = ("/usr/include/systemc", "/usr/include/openssl/ec.h")
    if not shutil.which("g++") or not all(Path(each).exists() for each in headers):
        raise SigmoteError(
            f"the platform needs a C++ compiler, SystemC and OpenSSL; {_INSTALL} "
            "g++ libsystemc-dev libssl-dev"
        )
    return toolchain.run(["g++", "--version"])


def _compiled(name: str, command: Sequence[str | Path], inputs: Iterable[Path]) -> Path:
    flags = (each for each in command if isinstance(each, str))
    key = toolchain.digest(inputs, _compiler(), *flags)

    def build(folder: Path) -> None:
        toolchain.run([*command, "-o", folder / name])

    return toolchain.cached(f"platform-{Path(name).stem}-{key}", build) / name


@cache
def bridge() -> Path:
    # It may be loaded beside Debian 12's C library, which lacks the functions that C23 renames.
    command: list[str | Path] = ["gcc", "-std=gnu11", "-O2", "-Wall", "-Wextra", "-shared", "-fPIC"]
    command += matching("bridge/*.c")
    return _compiled("bridge.so", command, matching("bridge/*", "include/*.h"))


@cache
def process() -> Path:
    command = (*_CXX, "-rdynamic", sources() / "models/core/main.cpp", "-lsystemc")
    inputs = matching("models/core/*", "models/model.h", "bridge/link.h", "include/*.h")
    return _compiled("models", command, inputs)


def model(accelerator: Accelerator) -> Path:
    """A library that the SystemC process loads."""
    return _custom(accelerator.source) if accelerator.source else _built_in(accelerator.model)


@cache
def fingerprint(with_rtl: bool) -> str:
    """Changes with anything on the host's side that could change a result."""
    files = matching("bridge/*", "include/*", "models/**/*", _TILE_HEADERS, _SIGNER_HEADER)
    here = Path(__file__).parent
    files += [
        here / "simulator.py",
        here / "power.py",
        here / "supply.py",
        here / "results.py",
        here / "checks.py",
    ]
    if not with_rtl:
        return toolchain.digest(files)
    from sigmote.hw import design

    return toolchain.digest(files, design.load("tile").digest())


@cache
def _built_in(name: str) -> Path:
    source = sources() / "models" / _SOURCES[name]
    inputs = [source, *matching(*_MODEL_HEADERS)]
    command: list[str | Path] = [*_CXX, "-shared", "-fPIC", source, "-lcrypto"]
    if name == "signer":
        inputs += matching(_SIGNER_HEADER)
        command += ["-I", sources().parent / "sdk/providers/signer/include"]
    if name.startswith("tile"):
        inputs += matching("models/tile/*.h", _TILE_HEADERS)
        command += ["-I", sources().parent / "sdk/providers/tile/include"]
    if name == "tile-rtl":
        from sigmote.hw import design
        from sigmote.hw import model as verilated

        rtl = verilated.library(design.load("tile"))
        command += [f"-isystem{folder}" for folder in rtl.includes]
        command += [*map(str, rtl.archives), *verilated.LINK_FLAGS]
    return _compiled(f"{name}.so", command, inputs)


@cache
def _custom(source: str) -> Path:
    def build(folder: Path) -> None:
        (folder / "model.cpp").write_text(source, encoding="utf-8")
        command = [*_CXX, "-shared", "-fPIC", f"-I{sources()}/models", "model.cpp", "-lcrypto"]
        try:
            toolchain.run([*command, "-o", "model.so"], cwd=folder)
        except SigmoteError as error:
            raise InputError(f"a model of the design does not compile; {error}") from None

    key = toolchain.digest(matching(*_MODEL_HEADERS), _compiler(), source)
    return toolchain.cached(f"platform-custom-{key}", build) / "model.so"
