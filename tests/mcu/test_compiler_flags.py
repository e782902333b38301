"""A build's flags give the right back end and the right arithmetic, or are refused."""

import re
import subprocess

import pytest

from emulator import sdk
from emulator.build import command
from emulator.processors import PROCESSORS
from harness import ROOT
from sigmote._core import toolchain
from sigmote.errors import SigmoteError

pytestmark = pytest.mark.system


def compiler_and_flags(build):
    name, compiler, *flags = build.split()
    return PROCESSORS[name].compiler(compiler), flags


def setting(words, name):
    """What sdk/src/base/config.h makes of that macro."""
    words = [*words, "-E", "-P", f"-include{ROOT / 'sdk/src/base/config.h'}", "-xc", "-"]
    return subprocess.check_output(words, input=name, text=True).strip()


@pytest.mark.parametrize(
    "build",
    [
        "cortex-m4 gcc -ffixed-r9",
        "cortex-m4 gcc -ffixed-r9 -O0",
        "cortex-m4 gcc -ffixed-r4",
        "cortex-m4 gcc -ffixed-r11",
        "cortex-m33 gcc -fpic -msingle-pic-base",
        "cortex-m4 clang -ffixed-r9",
        "cortex-m33 clang-22 -ffixed-r9",
        "rv32imc gcc -ffixed-s11",
        "rv32imc clang-22 -ffixed-x18",
    ],
)
def test_a_reserved_register_is_refused_with_a_remedy_that_works(build):
    compiler, flags = compiler_and_flags(build)
    with pytest.raises(SigmoteError, match="A register is reserved; define SIGMOTE_PORTABLE"):
        sdk(compiler, layers=["base/cpu.c"], flags=flags)
    assert sdk(compiler, layers=["base/cpu.c"], flags=[*flags, "-DSIGMOTE_PORTABLE"])


@pytest.mark.parametrize(
    "build", ["cortex-m4 gcc -ffixed-r9 -DSIGMOTE_PORTABLE", "cortex-m33 clang -frwpi"]
)
def test_r9_is_left_alone(build):
    compiler, flags = compiler_and_flags(build)
    objects = sdk(compiler, "tiny", flags=flags)
    code = toolchain.run(["arm-none-eabi-objdump", "-d", "-Mreg-names-raw", *objects])
    assert re.search(r"\br8\b", code)
    assert not re.findall(r"\t\w[\w.]*\t(?:r9,|.*\{[^}]*\br9\b).*", code)


@pytest.mark.parametrize(
    "build",
    [
        "cortex-m33 clang",
        "cortex-m4 clang -O0",
        "cortex-m4 clang-22 -fno-omit-frame-pointer",
        "cortex-m4 gcc -O0 -fno-omit-frame-pointer",
        "cortex-m4 gcc -mno-unaligned-access",
        "cortex-m4 gcc -fpic -fstack-protector-all",
        "rv32imc gcc -O0 -fno-omit-frame-pointer",
        "rv32imc clang -O0",
    ],
)
def test_the_assembly_is_taken(build):
    compiler, flags = compiler_and_flags(build)
    assert sdk(compiler, layers=["base/cpu.c"], flags=flags)
    assert "1" in setting([*command(compiler), *flags], "SIGMOTE_ARM SIGMOTE_RV32").split()


@pytest.mark.parametrize(
    ("target", "multiply"),
    [
        ("x86_64-linux-gnu", "long"),
        ("aarch64-linux-gnu", "long"),
        ("armv7a-linux-gnueabihf", "long"),
        ("arm-none-eabi -mcpu=cortex-m7", "long"),
        ("arm-none-eabi -mcpu=cortex-m3", "short"),
        ("arm-none-eabi -mcpu=cortex-m23", "short"),
        ("arm-none-eabi -mcpu=cortex-m4 -DSIGMOTE_MULTIPLY=short", "short"),
        ("arm-none-eabi -mcpu=arm7tdmi", "none"),
        ("riscv32 -march=rv32ic", "none"),
        ("mips-linux-gnu", "none"),
        ("powerpc64le-linux-gnu", "none"),
    ],
)
def test_only_a_known_processor_is_trusted_to_multiply(target, multiply):
    assert setting(["clang", "-target", *target.split()], "SIGMOTE_MULTIPLY") == multiply


def test_a_misspelt_multiply_is_refused():
    with pytest.raises(SigmoteError, match="SIGMOTE_MULTIPLY must be long, short or none"):
        sdk(PROCESSORS["cortex-m3"].gcc, layers=["base/cpu.c"], flags=["-DSIGMOTE_MULTIPLY=lng"])
