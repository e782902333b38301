"""Verilator's C++ models, compiled into the user's cache and keyed by their sources."""

import hashlib
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from sigmote._core import toolchain
from sigmote.hw import tools
from sigmote.hw.design import Design

_RUNTIME = ("verilated", "verilated_threads", "verilated_vpi", "verilated_dpi", "verilated_vcd_c")
_CXXFLAGS = ("-std=gnu++17", "-fPIC", "-faligned-new", "-fcf-protection=none")
_VERILATE = ("--cc", "--no-timing", "--timescale", "1ns/1ps", "-Wno-fatal", "-Wno-lint")
LINK_FLAGS = ("-pthread", "-latomic", "-ldl")


@dataclass(frozen=True)
class Library:
    """What a C++ program needs to hold a model. Link with LINK_FLAGS too."""

    includes: tuple[Path, ...]
    archives: tuple[Path, ...]


def design_arguments(design: Design) -> list[str]:
    return [
        *("--top-module", design.top),
        *(f"-G{name}={_literal(value)}" for name, value in design.parameters.items()),
        *(f"-I{folder}" for folder in design.includes),
        *map(str, sorted(design.files, key=lambda file: file.suffix != ".vlt")),
    ]


def _literal(value: int) -> str:
    """Unsized, so that it suits a `bit` as well as an `int`."""
    return f"'h{value:x}" if value > 0 else "'0" if value == 0 else str(value)


def compile_command(trace: bool) -> list[str]:
    headers = tools.verilator_headers()
    defines = [f"-DVM_TRACE={trace:d}", f"-DVM_TRACE_VCD={trace:d}"]
    includes = ["-isystem", str(headers), "-isystem", str(headers / "vltstd")]
    return [*tools.compiler(), *_CXXFLAGS, *defines, *includes]


@cache
def _environment() -> str:
    return f"{tools.VERILATOR} {toolchain.run([tools.compiler()[-1], '--version'])} {_CXXFLAGS}"


def _archive(folder: Path, name: str) -> None:
    objects = sorted(folder.glob("*.o"))
    toolchain.run(["ar", "rcs", name, *objects], cwd=folder)
    for each in objects:
        each.unlink()


def _runtime() -> Path:
    """Verilator's own library takes longer to compile than most cores, so all share one."""

    def build(folder: Path) -> None:
        for name in _RUNTIME:
            source = tools.verilator_headers() / f"{name}.cpp"
            toolchain.run([*compile_command(False), "-w", "-O1", "-c", source], cwd=folder)
        _archive(folder, "libverilated.a")

    key = hashlib.sha256(_environment().encode()).hexdigest()[:16]
    return toolchain.cached(f"hw-runtime-{key}", build) / "libverilated.a"


def library(
    design: Design, cflags: Sequence[str] = (), *, trace: bool = False, vpi: bool = False
) -> Library:
    """The class V<top>; or with `vpi` the class Vtop, whose top-level signals cocotb can reach."""
    options = [*_VERILATE, *(["--trace-vcd", "--trace-structs"] if trace else [])]
    if vpi:
        options += ["--vpi", "--prefix", "Vtop", "--x-initial", "unique", "public.vlt"]
    else:
        options += ["--x-initial", "fast", "--x-assign", "fast"]

    def build(folder: Path) -> None:
        (folder / "public.vlt").write_text(
            f'`verilator_config\npublic_flat_rw -module "{design.top}" -var "*"\n'
            'public_flat_rd -module "register_file" -var "words"\n'
        )
        arguments = [*options, "--output-split-cfuncs", "1500", *design_arguments(design)]
        strict = ["-Werror-USERERROR", "-Werror-USERFATAL"]  # a core's checks of its parameters
        toolchain.run([tools.verilator(), "--Mdir", "model", *arguments, *strict], cwd=folder)
        # Two large units cost less than many small ones, each of which would parse the headers.
        made = sorted(file.name for file in (folder / "model").glob("*.cpp"))
        for unit, level in ("fast", "-O1"), ("slow", "-O0"):
            parts = [name for name in made if name.endswith("__Slow.cpp") == (unit == "slow")]
            (folder / f"{unit}.cpp").write_text("".join(f'#include "{x}"\n' for x in parts))
            flags = ["-w", "-Imodel", level, *(cflags if unit == "fast" else ())]
            toolchain.run([*compile_command(trace), *flags, "-c", f"{unit}.cpp"], cwd=folder)
        _archive(folder, "libmodel.a")
        for header in (folder / "model").glob("*.h"):
            header.rename(folder / header.name)
        shutil.rmtree(folder / "model")

    key = design.digest(options, list(cflags), _environment())
    folder = toolchain.cached(f"hw-model-{design.top}-{key}", build)
    headers = tools.verilator_headers()
    return Library((folder, headers, headers / "vltstd"), (folder / "libmodel.a", _runtime()))


def program(model: Library, sources: Sequence[Path], trace: bool, *link: str) -> Path:
    """Link C++ sources with a model. Headers beside the sources count among its inputs."""
    headers = sorted({header for source in sources for header in source.parent.glob("*.h")})
    inputs = [model.includes[0].name, link, *(file.read_bytes() for file in [*sources, *headers])]

    def build(folder: Path) -> None:
        flags = ["-O1", "-isystem", str(model.includes[0]), "-c"]
        objects = [f"{index}.o" for index in range(len(sources))]
        for source, target in zip(sources, objects, strict=True):
            command = [*compile_command(trace), *flags, str(source.absolute()), "-o", target]
            toolchain.run(command, cwd=folder)
        linker = [tools.compiler()[-1], "-o", "simulator", *objects]
        toolchain.run([*linker, *model.archives, *link, *LINK_FLAGS], cwd=folder)

    key = hashlib.sha256(repr(inputs).encode()).hexdigest()[:16]
    return toolchain.cached(f"hw-program-{sources[0].stem}-{key}", build) / "simulator"
