"""The guest of the RV32 SoC: builds platform/rv32, and writes its jobs."""

import math
import shutil
import struct
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

from sigmote._core import toolchain
from sigmote.errors import InputError, SigmoteError
from sigmote.platform import build, checks, sources
from sigmote.platform.accelerators import BLOCK_BYTES
from sigmote.platform.design import Design
from sigmote.platform.fields import choice
from sigmote.platform.firmware.build import cmake_environment
from sigmote.platform.jobs import Guest, Job, Schedule, algorithm_of
from sigmote.platform.socs import MAX_ACCELERATORS

PAPER_FUNCTIONS: dict[str, tuple[str, ...]] = {}
"""None beside the SDK's own."""

# In the order of the enums of platform/rv32.
_WORKLOADS = ("ethereum", "sawtooth", "fabric", "hash", "aes", "sensor", "firmware", "program")
_OFFLOADS = ("auto", "always", "never", "ecpm")
_WAITS = ("adaptive", "interrupt", "poll")
PERIOD_STAGES = ("waking", "powering", "radio", "asleep")
_STAGES = ("other", "encode", "hash", "sign", "cipher", "verify", "restore", *PERIOD_STAGES)
_MODELS = {"custom": 0, "block": 1, "tile": 2, "tile-rtl": 2, "signer": 3}
_FUNCTIONS = (*BLOCK_BYTES, "aes-gcm")
_DEVICE = struct.Struct("<36sIIII")
_HEADER = struct.Struct("<II4Q")
_DESIGN_BYTES = math.ceil((_HEADER.size + MAX_ACCELERATORS * _DEVICE.size) / 8) * 8
_TICK_NS = 100  # Of the machine timer, in QEMU's time
_INPUT_BYTES = 1024
_JOB = struct.Struct(f"<7I{_INPUT_BYTES}sI")
_MAX_ARGUMENTS = 32

_COMPILER = "riscv64-unknown-elf-gcc"
_REMEDY = "on Debian or Ubuntu, run: sudo apt-get install"
_SOURCES = (
    "rv32/**/*",
    "include/*",
    "../sdk/include/**/*",
    "../sdk/src/**/*",
    "../sdk/providers/signer/**/*",
    "../sdk/providers/tile/**/*",
    "../firmware/boards/rv32/compiler.cmake",
)


@cache
def fingerprint() -> str:
    return toolchain.digest(build.matching(*_SOURCES))


def prepare(
    design: Design, jobs: Sequence[Job], folder: Path, schedule: Schedule | None = None
) -> Guest:
    """With a schedule, each job's point is a whole period."""
    programs = {job.program for job in jobs}
    if len(programs) > 1:
        raise InputError("the RV32 SoC runs one program in a boot; give its jobs the same one")
    devices = b"".join(
        _DEVICE.pack(each.name.encode(), _MODELS[each.model], each.address, each.irq, each.gated)
        for each in design.accelerators
    )
    times_ns = [0.0] * 4
    if schedule is not None:
        times_ns = [*schedule[:3], design.period_s * 1e9]
    ticks = (math.ceil(ns / _TICK_NS / design.time_scale) for ns in times_ns)
    packed = _HEADER.pack(len(design.accelerators), len(jobs), *ticks)
    packed = (packed + devices).ljust(_DESIGN_BYTES, b"\0") + b"".join(map(_pack, jobs))
    program = programs.pop()
    script = sources() / "rv32/image.ld"
    image = link(Path(program), folder, script) if program else _built() / "workloads.elf"
    check = partial(_check, any(each.model == "signer" for each in design.accelerators))
    return Guest(("-bios", "none", "-kernel", image), packed, _STAGES, [image], check)


def _pack(job: Job) -> bytes:
    choice("on the RV32 SoC, the software", job.software, ("tuned",))
    choice("on the RV32 SoC, the offload", job.offload, _OFFLOADS)
    given = b"".join(each.encode(errors="surrogateescape") + b"\0" for each in job.arguments)
    if given and not job.program:
        raise InputError(f"the workload {job.workload} takes no arguments; leave them out")
    context, algorithm = checks.context(job), algorithm_of(job)
    given += bytes.fromhex(context) if job.workload == "firmware" else context.encode()
    if len(given) >= _INPUT_BYTES or len(job.arguments) > _MAX_ARGUMENTS:
        raise InputError(f"give up to {_MAX_ARGUMENTS} arguments, of {_INPUT_BYTES} bytes in all")
    return _JOB.pack(
        _WORKLOADS.index(job.workload),
        _FUNCTIONS.index(algorithm.replace("aes256", "aes")),
        32 if algorithm.startswith("aes256") else 16,
        job.payload,
        job.repeat,
        _OFFLOADS.index(job.offload),
        _WAITS.index(job.wait),
        given,
        len(job.arguments),
    )


def _check(has_signer: bool, job: Job, output: bytes) -> dict[str, Any]:
    if job.program:
        return {}
    checks.verify(job, output, random_nonce=has_signer and job.offload != "never")
    return {"checked": True}


@cache
def _built() -> Path:
    """The folder of workloads.elf and libboard.a."""
    toolchain.require(_COMPILER, f"{_REMEDY} gcc-riscv64-unknown-elf picolibc-riscv64-unknown-elf")
    if not Path(
        toolchain.run([_COMPILER, "-print-file-name=picolibc.specs"]).strip()
    ).is_absolute():
        raise SigmoteError(f"picolibc is not installed; {_REMEDY} picolibc-riscv64-unknown-elf")
    env = cmake_environment()
    if not all(shutil.which(name, path=env["PATH"]) for name in ("cmake", "ninja")):
        raise SigmoteError(f"CMake or Ninja is not installed; {_REMEDY} cmake ninja-build")

    def compile_all(folder: Path) -> None:
        work = folder / "build"
        toolchain.run(["cmake", "-S", sources() / "rv32", "-B", work, "-G", "Ninja"], env=env)
        toolchain.run(["cmake", "--build", work], env=env)
        for name in ("workloads.elf", "libboard.a"):
            (work / name).rename(folder / name)
        shutil.rmtree(work)

    key = toolchain.digest((), fingerprint(), toolchain.run([_COMPILER, "--version"]))
    return toolchain.cached(f"platform-rv32-{key}", compile_all)


def link(source: Path, folder: Path, script: Path, *more: str | Path) -> Path:
    """A program in `folder`, from a C file and libboard.a. `more` goes to the compiler."""
    if source.suffix != ".c":
        raise InputError(f"{source}: a program for the RV32 SoC is one C file, named FILE.c")
    here, sdk = sources() / "rv32", sources().parent / "sdk"
    command: list[str | Path] = [
        *(_COMPILER, "-march=rv32imac", "-mabi=ilp32", "--specs=picolibc.specs", "-O2"),
        *(f"-I{part}/include" for part in (here, sources(), sdk)),
        *(f"-I{sdk}/providers/{name}/include" for name in ("signer", "tile")),
        *("-nostartfiles", "-Wl,--gc-sections", *more, f"-T{script}"),
        *(source.absolute(), _built() / "libboard.a", "-o", folder / "program.elf"),
    ]
    try:
        toolchain.run(command)
    except SigmoteError as error:
        raise InputError(f"{source} does not compile; {error}") from None
    return folder / "program.elf"
