"""Cross-compile into build/mcu, again only what has changed, and link images."""

import hashlib
import os
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection

from emulator.targets import Compiler, Target
from harness import ROOT
from sigmote._core import toolchain

PROFILES = {"tiny": "-Os", "balanced": "-O2", "fast": "-O2"}
"""Each value of SIGMOTE_PROFILE, and the optimisation that goes with it."""

FOLDER = ROOT / "build/mcu"


@dataclass(frozen=True)
class Image:
    target: Target
    path: Path
    sections: dict[int, bytes]
    symbols: dict[str, int]
    flash: int
    """Bytes of code, constants and initial values, the C library's included."""
    static_ram: int


def command(compiler: Compiler) -> list[str]:
    remedy = "run `scripts/setup system`"
    return [toolchain.require(compiler.program, remedy), *compiler.flags]


def short_name(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]


def _is_current(output: Path) -> bool:
    try:
        inputs = output.with_suffix(".d").read_text().replace("\\\n", " ").split()[1:]
        return all(Path(name).stat().st_mtime_ns < output.stat().st_mtime_ns for name in inputs)
    except FileNotFoundError:  # Plain assembly has no such list, and is quick.
        return False


def compile_files(compiler: Compiler, sources: Iterable[Path], flags: Sequence[str]) -> list[Path]:
    """An object for each C or assembly file."""
    words = [*command(compiler), "-ffunction-sections", "-fdata-sections", *flags]
    FOLDER.mkdir(parents=True, exist_ok=True)

    def compile_one(source: Path) -> Path:
        output = FOLDER / f"{source.stem}-{short_name(source, words)}.o"
        if not _is_current(output):
            toolchain.run([*words, "-MMD", "-c", source, "-o", output])
        return output

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(compile_one, sources))


def sdk(
    target: Target | Compiler,
    profile: str = "balanced",
    programs: Sequence[Path] = (),
    layers: Sequence[str] = ("base", "crypto"),
    flags: Sequence[str] = (),
) -> list[Path]:
    """Objects of those folders or files of sdk/src, and of `programs`, which may include the SDK's
    private headers. `flags` come last, as in ["-DSIGMOTE_PORTABLE", "-O3"]."""
    source = ROOT / "sdk/src"
    paths = [source / layer for layer in layers]
    files = [file for path in paths for file in sorted(path.rglob("*.[cS]")) or [path]]
    files = [file for file in files if "x86_64" not in file.relative_to(source).parts]
    options = [PROFILES[profile], f"-DSIGMOTE_PROFILE={profile}", "-Wall", "-Wextra", "-Werror"]
    options += [f"-I{source}", f"-I{ROOT / 'sdk/include'}", *flags]
    compiler = target.compiler if isinstance(target, Target) else target
    return compile_files(compiler, [*files, *programs], options)


def runtime(compiler: Compiler) -> list[Path]:
    """Objects of what the compiler's libraries lack."""
    return compile_files(compiler, compiler.runtime, ["-O2", "-ffreestanding"])


def link_bare(compiler: Compiler, path: Path, entry: str, inputs: Sequence[str | Path]) -> None:
    layout = ["-nostartfiles", "-T", str(Path(__file__).with_name("image.ld"))]
    options = [*layout, f"-Wl,--gc-sections,-e,{entry}", *compiler.link_flags]
    toolchain.run([*command(compiler.linker or compiler), *options, *inputs, "-o", path])


def link(target: Target, entries: Sequence[str], objects: Sequence[Path | str]) -> Image:
    """An image of the functions in `entries`, and only what they need."""
    path = FOLDER / f"{entries[0]}-{short_name(target.name, entries, objects)}.elf"
    keep = [f"-Wl,--require-defined={name}" for name in entries]
    link_bare(target.compiler, path, entries[0], [*keep, *objects, *runtime(target.compiler)])
    return _load(target, path)


def _load(target: Target, path: Path) -> Image:
    with path.open("rb") as file:
        elf = ELFFile(file)
        loaded = [s for s in elf.iter_sections() if s["sh_flags"] & SH_FLAGS.SHF_ALLOC]
        stored = {s["sh_addr"]: s.data() for s in loaded if s["sh_type"] != "SHT_NOBITS"}
        table = elf.get_section_by_name(".symtab")
        assert isinstance(table, SymbolTableSection)
        return Image(
            target,
            path,
            sections=stored,
            symbols={symbol.name: symbol["st_value"] for symbol in table.iter_symbols()},
            flash=sum(map(len, stored.values())),
            static_ram=sum(s["sh_size"] for s in loaded if s["sh_flags"] & SH_FLAGS.SHF_WRITE),
        )
