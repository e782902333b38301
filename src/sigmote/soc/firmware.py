"""Compiles the boot ROM and programs, against the same library as the virtual platform's."""

import tempfile
from pathlib import Path

from sigmote._core import textfile, toolchain
from sigmote.errors import InputError
from sigmote.platform import bare_metal, build, sources
from sigmote.soc import image
from sigmote.soc.chip import write_words

ROM_BYTES = 32 * 1024


def examples() -> dict[str, Path]:
    found = [*sorted(sources().glob("soc/programs/*.c")), sources() / "examples/signer.c"]
    return {file.stem: file for file in found}


def _compile(source: Path, script: str, *more: str | Path) -> bytes:
    here = sources() / "soc"
    # The platform's C library has atomic instructions, which this core lacks.
    options = "-march=rv32imc", f"-I{here}/include", f"-L{here}", here / "start.S", *more
    with tempfile.TemporaryDirectory(prefix="sigmote-soc-") as name:
        program, code = bare_metal.link(source, Path(name), here / script, *options), f"{name}/code"
        toolchain.run(["riscv64-unknown-elf-objcopy", "-O", "binary", program, code])
        return Path(code).read_bytes()


def rom() -> bytes:
    """Its curves are of the SDK's `tiny` profile, since the library's tables alone overfill it."""
    sdk = sources().parent / "sdk/src"
    options = "-DSIGMOTE_PROFILE=tiny", "-ffunction-sections", "-fdata-sections", f"-I{sdk}"

    def make(folder: Path) -> None:
        curves = sorted([*sdk.glob("crypto/ec/*.c"), *sdk.glob("crypto/ec/rv32/*.[cS]")])
        code = _compile(
            sources() / "soc/rom.c", "rom.ld", *options, sources() / "soc/admit.c", *curves
        )
        (folder / "rom.bin").write_bytes(code)

    key = toolchain.digest(build.matching("soc/*.*"), bare_metal.fingerprint(), *options[:-1])
    return (toolchain.cached(f"soc-rom-{key}", make) / "rom.bin").read_bytes()


def write_rom(folder: Path) -> Path:
    write_words(folder / "rom.hex", rom().ljust(ROM_BYTES, b"\0"))
    return folder / "rom.hex"


def program(path: Path) -> bytes:
    """The machine code of a C file, or a .bin file's own."""
    if path.suffix == ".bin":
        code = textfile.read_bytes(path, image.MAX_BODY)
        if code.startswith((b"\x7fELF", image.MAGIC)):
            raise InputError(f"{path} is not bare machine code", "make it with objcopy -O binary")
        return code
    if path.suffix != ".c":
        raise InputError(f"{path} is no program", "name a C file, or machine code in a .bin file")
    path.stat()
    return _compile(path, "image.ld", sources() / "soc/board.c")
