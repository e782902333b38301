import shlex
from functools import cache

import pytest

from emulator import sdk
from emulator.build import FOLDER, command
from emulator.targets import Compiler
from harness import ROOT
from sigmote import ecdsa
from sigmote._core import toolchain
from sigmote._core.native import lib, text
from support.verifier import Installed, Sanitized

AVX2 = lib.SIGMOTE_CPU_AVX2 | lib.SIGMOTE_CPU_ADX
INSTALLED = {
    "portable": Installed("portable", 0),
    "avx2-without-adx": Installed("avx2", lib.SIGMOTE_CPU_AVX2),
    "avx2": Installed("avx2", AVX2),
    "avx512": Installed("avx512", AVX2 | lib.SIGMOTE_CPU_AVX512),
    "avx512-ifma": Installed("avx512-ifma", AVX2 | lib.SIGMOTE_CPU_AVX512 | lib.SIGMOTE_CPU_IFMA),
}
SANITIZED = ["sanitized", "stand-in-avx2", "stand-in-avx512", "stand-in-avx512-ifma"]


def runs_here(backend):
    return not backend.cpu & ~lib.sigmote_cpu_detect()


def sanitized(program, name):
    driver = program("verify/tests/batch/verify_driver")
    if name == "sanitized":
        best = text(lib.sigmote_verifier_stats_of(ecdsa.verifier("p256")).backend)
        return Sanitized(best, driver, "best")
    return Sanitized(name.removeprefix("stand-in-"), driver, name.removeprefix("stand-in-"))


@cache
def emulated_neon():
    """The driver for AArch64 Linux, under qemu-user."""
    gcc, verify = Compiler("aarch64-linux-gnu-gcc", ()), ROOT / "verify"
    sources = [*sorted(verify.glob("src/batch/*.c")), verify / "tests/batch/driver.c"]
    flags = [f"-I{verify / 'src'}", f"-I{verify / 'include'}", f"-I{ROOT / 'sdk/tests'}"]
    objects = sdk(gcc, "fast") + sdk(gcc, "fast", sources, [], [*flags, "-DONLY_THE_BEST"])
    script = FOLDER / "verify-driver-aarch64"
    program = script.with_suffix(".elf")
    toolchain.run(
        [*command(gcc), "-static", "-pthread", "-Wl,--gc-sections", *objects, "-o", program]
    )
    script.write_text(
        f'#!/bin/sh\nexec qemu-aarch64 -cpu cortex-a72 {shlex.quote(str(program))} "$@"\n'
    )
    script.chmod(0o755)
    return Sanitized("neon", script, "neon")


@pytest.fixture(params=[*INSTALLED, *SANITIZED, pytest.param("neon", marks=pytest.mark.system)])
def backend(request, program):
    if request.param == "neon":
        return emulated_neon()
    if request.param in SANITIZED:
        return sanitized(program, request.param)
    if not runs_here(INSTALLED[request.param]):
        pytest.skip(f"this CPU cannot run {request.param}")
    return INSTALLED[request.param]


@pytest.fixture
def installed_backends():
    return list(filter(runs_here, INSTALLED.values()))


@pytest.fixture
def sanitized_backends(program):
    return [sanitized(program, name) for name in SANITIZED]


@pytest.fixture(params=ecdsa.CURVES)
def curve(request):
    return request.param
