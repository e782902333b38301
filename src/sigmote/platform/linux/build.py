"""Cross-compiles the driver and the guest's programs into the cache, each keyed by its sources."""

import hashlib
import os
import shutil
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from sigmote._core import toolchain
from sigmote.errors import InputError, SigmoteError
from sigmote.platform.firmware.build import fingerprint, sources
from sigmote.platform.linux import kernels, trezor
from sigmote.platform.linux.kernels import Kernel, Target

_SHARED_HEADERS = (
    "platform/include/sigmote_platform.h",
    "sdk/providers/linux/include/sigmote/linux_ioctl.h",
    "sdk/providers/tile/include/sigmote/tile_descriptor.h",
    "sdk/providers/tile/include/sigmote/tile_regs.h",
)
_DRIVER = ("platform/linux/drivers", *_SHARED_HEADERS)
_SDK = ("sdk/include", "sdk/src", "sdk/ports/posix")
_PROVIDER = ("sdk/providers/linux", "sdk/providers/tile/tile_status.h")
_GUEST = ("platform/guest", *_PROVIDER)
SOURCES = (*_DRIVER, *_SDK, *_GUEST)
_INCLUDES = [
    f"{part}/include"
    for part in ("sdk", "sdk/ports/posix", "sdk/providers/linux", "sdk/providers/tile")
] + ["platform/include", "platform/guest/include"]
_OTHER_PROCESSORS = {"x86_64", "rv32"}
_FLAGS = ("-O2", "-std=gnu11", "-fno-pie", "-ffunction-sections", "-fdata-sections")
# Its best on both processors. With UMAAL a larger table of points costs more than it saves.
_PROFILE = {
    "arm": ("-DSIGMOTE_PROFILE=fast", "-DSIGMOTE_CURVE_TABLE_KB=21"),
    "riscv": ("-DSIGMOTE_PROFILE=fast",),
}
# stages.c times these.
_WRAPPED = [
    f"-Wl,--wrap=sigmote_{name}{part}"
    for name in ("sha256", "sha512", "keccak256")
    for part in ("", "_init", "_final")
]
# Debian 13's libraries call these by the names of a newer C library than the compiler may have.
_C23_NAMES = ("strtol", "strtoul", "strtoll", "strtoull", "sscanf")


def _name(what: str, target: Target, parts: Iterable[str], *more: object) -> str:
    version = toolchain.run([_compiler(target), "-dumpfullversion"])
    key = repr((fingerprint(parts), version, target.cflags, _FLAGS, *more))
    return f"guest-{what}-{target.architecture}-{hashlib.sha256(key.encode()).hexdigest()[:12]}"


def _compiler(target: Target) -> str:
    name = f"{target.triple}-gcc"
    packages = f"gcc-{target.triple} libc6-dev-{target.architecture}-cross"
    remedy = f"on Debian or Ubuntu, run: sudo apt-get install {packages}"
    toolchain.require(name, remedy)
    if not Path(toolchain.run([name, "-print-file-name=libc.a"]).strip()).is_absolute():
        raise SigmoteError(f"{name} has no C library; {remedy}")
    return name


def _jobs() -> int:
    chosen = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", "")
    return int(chosen) if chosen.isdecimal() and int(chosen) else os.cpu_count() or 1


def driver(kernel: Kernel) -> Path:
    target = kernel.target

    def build(folder: Path) -> None:
        toolchain.require("make", "on Debian or Ubuntu, run: sudo apt-get install make")
        work = folder / "work"
        shutil.copytree(sources() / _DRIVER[0], work)
        # Kbuild cannot take a path with a space, as a checkout may have.
        for header in _SHARED_HEADERS:
            (work / "root" / header).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(sources() / header, work / "root" / header)
        settings = {
            "M": work,
            "SIGMOTE_ROOT": work / "root",
            "ARCH": target.arch,
            "CROSS_COMPILE": f"{target.triple}-",
            "CC": _compiler(target),
            "CONFIG_DEBUG_INFO": "",
            "CONFIG_DEBUG_INFO_BTF_MODULES": "",
        }
        words = [f"{key}={value}" for key, value in settings.items()]
        toolchain.run(["make", f"-j{_jobs()}", "-C", kernel.headers, *words], env={"MAKEFLAGS": ""})
        toolchain.run([f"{target.triple}-strip", "-g", work / "sigmote.ko", "-o", folder / "s.ko"])
        (folder / "s.ko").rename(folder / "sigmote.ko")
        shutil.rmtree(work)

    return toolchain.cached(_name("driver", target, _DRIVER, kernel.release), build) / "sigmote.ko"


def _archive(target: Target, output: Path, files: Sequence[Path], flags: Sequence[str]) -> None:
    launcher = os.environ.get("CMAKE_C_COMPILER_LAUNCHER", "").split()
    command = [*launcher, _compiler(target), *_FLAGS, *target.cflags, *flags, "-c"]
    objects = [output.with_name(f"{number}-{file.stem}.o") for number, file in enumerate(files)]
    with ThreadPoolExecutor(_jobs()) as pool:
        list(pool.map(lambda c, o: toolchain.run([*command, c, "-o", o]), files, objects))
    toolchain.run([f"{target.triple}-ar", "rcs", output, *objects])
    for each in objects:
        each.unlink()


def _includes(*more: str) -> list[str]:
    return [f"-I{sources() / folder}" for folder in (*_INCLUDES, *more)]


def _sdk(target: Target) -> Path:
    def build(folder: Path) -> None:
        found = (file for part in _SDK for file in sorted((sources() / part).rglob("*.[cS]")))
        files = [f for f in found if not _OTHER_PROCESSORS & {*f.relative_to(sources()).parts}]
        flags = [*_includes("sdk/src"), *_PROFILE[target.arch]]
        _archive(target, folder / "libsigmote.a", files, flags)

    return toolchain.cached(_name("sdk", target, _SDK, _PROFILE), build) / "libsigmote.a"


def _trezor(target: Target) -> Path:
    def build(folder: Path) -> None:
        files = [trezor.folder() / f"trezor/{name}.c" for name in trezor.SOURCES]
        flags = [f"-I{trezor.folder()}/trezor", "-fno-inline-functions"]  # For the profile
        _archive(target, folder / "libtrezor.a", files, flags)

    return toolchain.cached(_name("trezor", target, (), trezor.SOURCES), build) / "libtrezor.a"


def _library_flags(kernel: Kernel) -> list[str]:
    """libkcapi and OpenSSL. Their headers must come before the host's."""
    include = kernel.folder / "usr/include"
    return [f"-isystem{include}", f"-isystem{include / kernel.target.triple}"]


def _link(kernel: Kernel, output: Path, inputs: Sequence[str | Path], runtime: Path) -> None:
    target = kernel.target
    libraries = kernel.folder / "usr/lib" / target.triple
    archives = [libraries / f"lib{name}.a" for name in ("kcapi", "crypto", "zstd", "z")]
    command: list[str | Path] = [_compiler(target), *_FLAGS, *target.cflags, *_includes()]
    command += [*_library_flags(kernel), "-static", "-no-pie", "-Wl,--gc-sections", "-o", output]
    command += [*inputs, runtime, _sdk(target), *filter(Path.exists, archives), "-lm", "-latomic"]
    toolchain.run([*command, *(f"-Wl,--defsym=__isoc23_{name}={name}" for name in _C23_NAMES)])


def runtime(kernel: Kernel) -> Path:
    """A folder with `measure`, and the provider and the control device as `libguest.a`."""
    target = kernel.target
    guest = sources() / "platform/guest"
    parts = [*_SDK, *_SHARED_HEADERS, *_PROVIDER]
    parts += [f"platform/guest/{name}" for name in ("include", "control.c", "measure.c")]

    def build(folder: Path) -> None:
        files = [guest / "control.c", *sorted((sources() / "sdk/providers/linux").glob("*.c"))]
        flags = [*_includes("sdk/src"), *_PROFILE[target.arch]]
        _archive(target, folder / "libguest.a", files, flags)
        _link(kernel, folder / "measure", [guest / "measure.c", "-s"], folder / "libguest.a")

    return toolchain.cached(_name("runtime", target, parts), build)


def workload(kernel: Kernel) -> Path:
    def build(folder: Path) -> None:
        files = sorted((sources() / "platform/guest/workload").glob("*.c"))
        flags = [*_includes(), *_library_flags(kernel), "-Wall", "-Wextra"]
        flags += [f"-isystem{trezor.folder()}", f"-idirafter{trezor.folder()}/trezor"]
        _archive(kernel.target, folder / "own.a", files, flags)
        inputs = [*_WRAPPED, "-Wl,--whole-archive", f"{folder}/own.a", "-Wl,--no-whole-archive"]
        archive = runtime(kernel) / "libguest.a"
        _link(kernel, folder / "workload", [*inputs, _trezor(kernel.target)], archive)

    name = _name("workload", kernel.target, (*_SDK, *_GUEST, *_SHARED_HEADERS), kernel.release)
    return toolchain.cached(name, build) / "workload"


def program(kernel: Kernel, source: Path, output: Path) -> None:
    """A user's C file, with the SDK, libkcapi and OpenSSL to draw on."""
    archive = runtime(kernel) / "libguest.a"
    try:
        _link(kernel, output, [source.absolute()], archive)
    except SigmoteError as error:
        complaint = str(error).partition("` failed:\n")[2]
        raise InputError(
            f"{source} does not compile for {kernel.target.soc}:\n{complaint}"
        ) from None


def everything(soc: str) -> None:
    kernel = kernels.kernel(soc)
    driver(kernel)
    workload(kernel)
