"""Whole test programs, cross-compiled and run under qemu-user."""

import shlex
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytest

from emulator import CORTEX_M0, CORTEX_M4, RV32, sdk
from emulator.build import FOLDER, command
from emulator.targets import Compiler
from harness import ROOT
from sigmote._core import toolchain
from support.curve_driver import Driver

BARE = ("-nostartfiles",)
NEWLIB = (*BARE, "--specs=nosys.specs")
PICOLIBC = (*BARE, "-Wl,--defsym=__flash_size=0x200000,--defsym=__ram_size=0x2000000")
LINUX = ("-static",)
# qemu-user 7.2 cannot start an M-profile core. A Cortex-A15 has every instruction that they use.
THUMB = "qemu-arm -cpu cortex-a15"


@dataclass(frozen=True)
class Architecture:
    name: str
    compiler: Compiler
    profile: str
    link: tuple
    qemu: str


def linux(name, triple, profile, qemu):
    return Architecture(name, Compiler(f"{triple}-gcc", ()), profile, LINUX, qemu)


ARCHITECTURES = [
    Architecture("cortex-m4", CORTEX_M4.compiler, "tiny", NEWLIB, THUMB),
    Architecture("cortex-m0", CORTEX_M0.compiler, "tiny", NEWLIB, THUMB),
    Architecture("rv32", RV32.compiler, "balanced", PICOLIBC, "qemu-riscv32"),
    linux("arm-linux", "arm-linux-gnueabihf", "fast", "qemu-arm -cpu cortex-a9"),
    linux("aarch64", "aarch64-linux-gnu", "fast", "qemu-aarch64"),
    linux("rv64", "riscv64-linux-gnu", "balanced", "qemu-riscv64"),
]


@cache
def library(architecture):
    return sdk(architecture.compiler, architecture.profile, layers=["."])


@cache
def build(architecture, *names):
    """A script that runs the program made of those files."""
    sources = [ROOT / name for name in names]
    if architecture.link != LINUX:
        sources.append(Path(__file__).with_name("linux_calls.c"))
    flags = [f"-I{ROOT / 'sdk/tests'}"]
    objects = sdk(architecture.compiler, architecture.profile, sources, layers=[], flags=flags)
    script = FOLDER / f"{sources[0].stem}-{architecture.name}"
    program = script.with_suffix(".elf")
    options = [*architecture.link, "-Wl,--gc-sections", "-o", program]
    toolchain.run([*command(architecture.compiler), *options, *objects, *library(architecture)])
    script.write_text(f'#!/bin/sh\nexec {architecture.qemu} {shlex.quote(str(program))} "$@"\n')
    script.chmod(0o755)
    return script


@pytest.fixture(scope="session", params=ARCHITECTURES, ids=lambda entry: entry.name)
def cross_program(request):
    return lambda *names: build(request.param, *names)


@pytest.fixture(scope="session")
def backend(cross_program):
    """As in tests/curves/, whose tests run here again."""
    return Driver(cross_program("sdk/tests/curves/driver.c", "sdk/tests/curves/open_software.c"), 0)
