"""The processors that can be built for and emulated. A new one is an entry in TARGETS."""

from dataclasses import dataclass, replace
from pathlib import Path

import capstone
import unicorn
from unicorn import arm64_const as arm64
from unicorn import arm_const as arm
from unicorn import riscv_const as riscv

from emulator import cycles

_HERE = Path(__file__).parent


@dataclass(frozen=True)
class Core:
    """An instruction set, as unicorn and capstone name it, and its calling convention."""

    unicorn: tuple[int, int]
    model: int
    capstone: tuple[int, int]
    arguments: tuple[int, ...]
    stack_pointer: int
    return_address: int
    code_bit: int = 0
    """Set in the address of every function."""
    epsr: int = 0
    """See recorder.c."""


@dataclass(frozen=True)
class Compiler:
    program: str
    flags: tuple[str, ...]
    runtime: tuple[Path, ...] = ()
    """Sources that a program without start-up code needs beside the compiler's libraries."""
    link_flags: tuple[str, ...] = ()
    linker: "Compiler | None" = None
    """For a clang, the gcc that links its objects."""


@dataclass(frozen=True)
class Target:
    name: str
    compiler: Compiler
    core: Core | str
    """Unicorn's core, or the qemu-user that runs the target in its place."""
    timing: cycles.Timing | None = None


def _thumb(model: int) -> Core:
    return Core(
        unicorn=(unicorn.UC_ARCH_ARM, unicorn.UC_MODE_THUMB),
        model=model,
        capstone=(capstone.CS_ARCH_ARM, capstone.CS_MODE_THUMB),
        arguments=tuple(range(arm.UC_ARM_REG_R0, arm.UC_ARM_REG_R3 + 1)),
        stack_pointer=arm.UC_ARM_REG_SP,
        return_address=arm.UC_ARM_REG_LR,
        code_bit=1,
        epsr=0 if model == arm.UC_CPU_ARM_CORTEX_A9 else arm.UC_ARM_REG_EPSR,
    )


_RISCV32 = Core(
    unicorn=(unicorn.UC_ARCH_RISCV, unicorn.UC_MODE_RISCV32),
    model=riscv.UC_CPU_RISCV32_SIFIVE_E31,
    capstone=(capstone.CS_ARCH_RISCV, capstone.CS_MODE_RISCV32 | capstone.CS_MODE_RISCVC),
    arguments=tuple(range(riscv.UC_RISCV_REG_A0, riscv.UC_RISCV_REG_A7 + 1)),
    stack_pointer=riscv.UC_RISCV_REG_SP,
    return_address=riscv.UC_RISCV_REG_RA,
)


def _arm(cpu: str) -> Compiler:
    return Compiler("arm-none-eabi-gcc", (f"-mcpu={cpu}", "-mthumb"))


CORTEX_M4 = Target("cortex-m4", _arm("cortex-m4"), _thumb(arm.UC_CPU_ARM_CORTEX_M4), cycles.M4)
CORTEX_M33 = Target("cortex-m33", _arm("cortex-m33"), _thumb(arm.UC_CPU_ARM_CORTEX_M33))
CORTEX_M0 = Target(
    "cortex-m0", _arm("cortex-m0plus"), _thumb(arm.UC_CPU_ARM_CORTEX_M0), cycles.M0_PLUS
)
# Its C library is partly in Arm mode, which runs here but cannot be counted or traced.
CORTEX_A9 = Target("cortex-a9", _arm("cortex-a9"), _thumb(arm.UC_CPU_ARM_CORTEX_A9))
RV32 = Target(
    "rv32",
    Compiler(
        "riscv64-unknown-elf-gcc", ("-march=rv32imc", "-mabi=ilp32", "--specs=picolibc.specs")
    ),
    _RISCV32,
)

_ARM64 = Core(
    unicorn=(unicorn.UC_ARCH_ARM64, unicorn.UC_MODE_ARM),
    model=arm64.UC_CPU_ARM64_A72,
    capstone=(capstone.CS_ARCH_ARM64, capstone.CS_MODE_ARM),
    arguments=tuple(range(arm64.UC_ARM64_REG_X0, arm64.UC_ARM64_REG_X7 + 1)),
    stack_pointer=arm64.UC_ARM64_REG_SP,
    return_address=arm64.UC_ARM64_REG_LR,
)


def _aarch64(name: str, capabilities: int) -> Target:
    flags = ("-mcpu=cortex-a72", "-fno-pie")
    linking = ("-static", f"-Wl,--build-id=none,--defsym=capabilities={capabilities}")
    return Target(
        name, Compiler("aarch64-linux-gnu-gcc", flags, (_HERE / "aarch64.c",), linking), _ARM64
    )


# The Raspberry Pi 4, and its core with the SHA-2 instructions, which are found at run time.
_PI_4, _HWCAP_SHA2 = 0x887, 0x40
AARCH64, AARCH64_SHA = _aarch64("aarch64", _PI_4), _aarch64("aarch64-sha", _PI_4 | _HWCAP_SHA2)

# Debian's gcc is for the ESP8266. The ESP32 has the high half of a product too, which gcc 12 uses
# only through runtime.c, and register windows, which only clang can be asked for. clang's own
# assembler misaligns literals.
_PICOLIBC = "/usr/lib/xtensa-lx106-elf"
_WITH_MULUH = ("-D__XCHAL_HAVE_MUL32_HIGH=1", f"-Wa,{_HERE / 'xtensa/missing.s'}")
XTENSA_QEMU = "qemu-xtensa -cpu dc233c"
ESP8266 = Compiler(
    "xtensa-lx106-elf-gcc",
    (f"--specs={_PICOLIBC}/picolibc.specs",),
    (_HERE / "xtensa/runtime.c",),
    ("-Wl,--no-relax",),  # Relaxing crashes the linker when it has dropped every literal.
)
ESP32 = replace(ESP8266, flags=(*ESP8266.flags, *_WITH_MULUH))


def xtensa_clang(*features: str) -> tuple[str, ...]:
    names = ("density", "mul16", "mul32", "mul32high", "nsa", *features)
    return (
        *("--target=xtensa-lx106-elf", f"-isystem{_PICOLIBC}/include", "-fno-integrated-as"),
        *(word for name in names for word in ("-Xclang", "-target-feature", "-Xclang", f"+{name}")),
    )


def esp32_clang(abi: str, *features: str) -> Compiler:
    flags = (*xtensa_clang(*features), *_WITH_MULUH, f"-D__XTENSA_{abi}_ABI__")
    return Compiler("clang-22", flags, ESP32.runtime, ESP32.link_flags, ESP32)


XTENSA = Target("xtensa", ESP32, f"{XTENSA_QEMU} -xtensa-abi-call0")
XTENSA_WINDOWED = Target("xtensa-windowed", esp32_clang("WINDOWED", "windowed"), XTENSA_QEMU)

TARGETS = {
    target.name: target
    for target in (
        *(CORTEX_M4, CORTEX_M33, CORTEX_M0, CORTEX_A9, RV32, AARCH64, AARCH64_SHA),
        *(XTENSA, XTENSA_WINDOWED),
    )
}
