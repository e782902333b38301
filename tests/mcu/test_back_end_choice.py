"""Every build compiles every source. Each gets the back end that its target can run, or none."""

import re

import pytest

from emulator import compile_files, sdk
from emulator.build import command
from emulator.processors import PROCESSORS
from emulator.targets import ESP8266, Compiler
from harness import ROOT
from mcu.test_compiler_flags import compiler_and_flags, setting
from sigmote._core import toolchain

pytestmark = pytest.mark.system

SOURCE = ROOT / "sdk/src"
ASSEMBLY = sorted(SOURCE.rglob("*.S"))
SWITCHES = ("ARM", "ARMV6M", "THUMB1", "AARCH64", "XTENSA")


def chosen(words):
    values = setting(words, " ".join(f"SIGMOTE_{name}" for name in SWITCHES)).split()
    return [name for name, value in zip(SWITCHES, values, strict=True) if value == "1"]


@pytest.mark.parametrize(
    ("target", "switches"),
    [
        ("arm-none-eabi -mcpu=cortex-m0", "ARMV6M THUMB1"),
        ("arm-none-eabi -mcpu=cortex-m23", "ARMV6M THUMB1"),
        ("arm-none-eabi -mcpu=cortex-m3", "ARMV6M"),
        ("arm-none-eabi -mcpu=cortex-m0 -DSIGMOTE_MULTIPLY=none", ""),
        ("arm-none-eabi -mcpu=cortex-m0 -DSIGMOTE_PORTABLE", ""),
        ("armeb-none-eabi -mcpu=cortex-m0", ""),
        ("armv6-linux-gnueabihf", ""),
        ("aarch64-linux-gnu", "AARCH64"),
        ("aarch64-linux-android", "AARCH64"),
        ("arm64-apple-macos11", "AARCH64"),
        ("aarch64-w64-mingw32", ""),
        ("aarch64_be-linux-gnu", ""),
        ("aarch64-none-elf -mgeneral-regs-only", ""),
        ("aarch64-none-elf -mstrict-align", ""),
        ("arm64_32-apple-watchos", ""),
    ],
)
def test_what_a_target_gets(target, switches):
    assert chosen(["clang", "-target", *target.split()]) == switches.split()


@pytest.mark.parametrize("has_muluh", [0, 1])
def test_an_older_gcc_learns_of_muluh_from_the_vendors_header(tmp_path, has_muluh):
    header = tmp_path / "xtensa/config/core-isa.h"
    header.parent.mkdir(parents=True)
    header.write_text(f"#define XCHAL_HAVE_MUL32_HIGH {has_muluh}\n")
    assert chosen([*command(ESP8266), f"-I{tmp_path}"]) == ["XTENSA"] * has_muluh


def test_apples_assembler_takes_every_file():
    clang = Compiler("clang", ("--target=arm64-apple-macos11",))
    objects = compile_files(clang, ASSEMBLY, [f"-I{SOURCE}", "-Werror"])
    symbols = b"".join(file.read_bytes() for file in objects)
    assert b"\0_sigmote_keccak_f1600_arm\0" in symbols
    assert b"\0_sigmote_sha256_compress_arm\0" in symbols


def test_a_shared_library_for_aarch64_keeps_its_protections(tmp_path):
    """As the Python extension is linked."""
    gcc, library = Compiler("aarch64-linux-gnu-gcc", ()), tmp_path / "hashes.so"
    layers = ["base", "crypto/hash/aarch64", "crypto/hash/sha256.c", "crypto/hash/keccak_f1600.c"]
    objects = sdk(gcc, "fast", layers=layers, flags=["-fPIC", "-mbranch-protection=standard"])
    toolchain.run([*command(gcc), "-shared", "-nostdlib", "-Wl,-z,text", *objects, "-o", library])
    notes = toolchain.run(["aarch64-linux-gnu-readelf", "-Wnl", library])
    assert "AArch64 feature: BTI, PAC" in notes
    assert re.search(r"GNU_STACK.* RW  ", notes)


@pytest.mark.parametrize(
    ("build", "reserved"),
    [("cortex-m0plus gcc", "r9|r10"), ("cortex-m23 clang", "r9|r10"), ("aarch64 clang", "[wx]18")],
)
def test_the_assembly_leaves_a_platforms_registers_alone(build, reserved):
    compiler, _ = compiler_and_flags(build)
    objdump = PROCESSORS[build.split()[0]].gcc.program.replace("gcc", "objdump")
    names = ["-Mreg-names-raw"] if "cortex" in build else []
    code = toolchain.run(
        [objdump, "-d", *names, *compile_files(compiler, ASSEMBLY, [f"-I{SOURCE}"])]
    )
    assert "<sigmote_keccak_f1600_arm>:" in code
    assert not re.findall(rf"\b(?:{reserved})\b", code)
