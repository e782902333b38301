"""Cross-compiles the firmware into the user's cache."""

import hashlib
import os
import shutil
import sysconfig
from collections.abc import Iterable
from pathlib import Path

from sigmote._core import toolchain
from sigmote.errors import InputError, SigmoteError
from sigmote.platform.firmware.boards import Board

_PARTS = ("firmware", "sdk/CMakeLists.txt", "sdk/include", "sdk/src", "sdk/ports/lwip")
_LWIP_REMEDY = "set SIGMOTE_LWIP_SOURCE to a folder with lwIP 2.1 or later"


def sources() -> Path:
    """The checkout, or the copy of its C sources that the wheel carries."""
    packaged = Path(__file__).with_name("source")
    return packaged if packaged.is_dir() else Path(__file__).parents[4]


def fingerprint(parts: Iterable[str], more: str = "") -> str:
    """Of these files and folders of the sources, and of `more`."""
    digest = hashlib.sha256(more.encode())
    for part in (sources() / each for each in parts):
        for file in filter(Path.is_file, [part, *sorted(part.rglob("*"))]):
            if file.suffix != ".pyc":
                digest.update(file.name.encode() + file.read_bytes())
    return digest.hexdigest()[:12]


def image(board: Board, target: str = "logger") -> Path:
    """A logger's ELF file, built unless the cache has it for these very sources."""
    _require_tools(board)
    lwip = lwip_source()
    key = fingerprint(_PARTS, f"{lwip} {toolchain.run([board.compiler, '--version'])}")

    def build(folder: Path) -> None:
        for each in ("logger", "logger_frames"):
            built = compile_target(board, folder / "build", each, f"-DLWIP_SOURCE={lwip}")
            built.rename(folder / f"{each}.elf")
        shutil.rmtree(folder / "build")

    return toolchain.cached(f"firmware-{board.name}-{key}", build) / f"{target}.elf"


def compile_target(board: Board, folder: Path, target: str, *options: str) -> Path:
    """Build one target of firmware/CMakeLists.txt in `folder`."""
    env = cmake_environment()
    configure = ["-S", f"{sources()}/firmware", "-G", "Ninja", f"-DBOARD={board.name}", *options]
    toolchain.run(["cmake", *configure, "-B", folder], env=env)
    toolchain.run(["cmake", "--build", folder, "--target", target], env=env)
    return folder / target


def cmake_environment() -> dict[str, str]:
    """CMake and Ninja may have come from PyPI, into an environment that is not activated."""
    path = os.pathsep.join([*os.get_exec_path(), sysconfig.get_path("scripts")])
    return {"PATH": path, "CFLAGS": "", "ASMFLAGS": "", "LDFLAGS": ""}


def _require_tools(board: Board) -> None:
    programs = {
        board.compiler: board.compiler_package,
        board.qemu: board.qemu_package,
        "cmake": "cmake",
        "ninja": "ninja-build",
    }
    path = cmake_environment()["PATH"]
    missing = [package for name, package in programs.items() if not shutil.which(name, path=path)]
    if board.compiler_package in missing or not _has_library(board):
        missing.append(board.library_package)
    if missing:
        raise SigmoteError(
            f"the target {board.name} needs tools that are missing; on Debian or Ubuntu, run: "
            f"sudo apt-get install {' '.join(missing)}"
        )


def _has_library(board: Board) -> bool:
    found = toolchain.run([board.compiler, f"-print-file-name={board.specs}"])
    return Path(found.strip()).is_absolute()


def lwip_source() -> Path:
    if chosen := os.environ.get("SIGMOTE_LWIP_SOURCE"):
        if not Path(chosen, "src/core/tcp.c").is_file():
            raise InputError(f"{chosen} has no src/core/tcp.c; {_LWIP_REMEDY}")
        return Path(chosen).absolute()
    return toolchain.cached("lwip-2", _download_lwip) / "source"


def _download_lwip(folder: Path) -> None:
    """Take the distribution's source package, with apt lists of our own: it needs no root."""
    toolchain.require("apt-get", _LWIP_REMEDY)
    state = folder / "apt"
    for name in ("lists/partial", "parts", "cache"):
        (state / name).mkdir(parents=True)
    (state / "sources.list").write_text(_source_lines())
    apt = [
        "apt-get",
        f"-oDir::Etc::SourceList={state}/sources.list",
        f"-oDir::Etc::SourceParts={state}/parts",
        f"-oDir::State::Lists={state}/lists",
        f"-oDir::Cache={state}/cache",
    ]
    try:
        toolchain.run([*apt, "update", "-qq"])
        toolchain.run([*apt, "source", "-qq", "--download-only", "lwip"], cwd=state)
    except SigmoteError as error:
        raise SigmoteError(f"{error}\nCheck the network, or {_LWIP_REMEDY}") from None
    (folder / "source").mkdir()
    archive = next(state.glob("lwip_*.orig.tar.*z*"))
    toolchain.run(["tar", "-xf", archive, "-C", folder / "source", "--strip-components=1"])
    shutil.rmtree(state)


def _source_lines() -> str:
    """The distribution's own repositories, as sources of source packages."""
    form = "$(ORIGIN)|$(COMPONENT)|deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)"
    listed = toolchain.run(["apt-get", "indextargets", "--format", form, "Identifier: Packages"])
    wanted = ("Debian|main|", "Ubuntu|universe|")
    lines = {line.split("|")[2] for line in listed.splitlines() if line.startswith(wanted)}
    if not lines:
        raise SigmoteError(f"apt has no lists; run `sudo apt-get update`, or {_LWIP_REMEDY}")
    return "\n".join(sorted(lines)) + "\n"
