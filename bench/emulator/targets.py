"""The processors that can be built for and emulated. A new one is an entry in TARGETS."""

from dataclasses import dataclass

import capstone
import unicorn
from unicorn import arm_const as arm
from unicorn import riscv_const as riscv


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


@dataclass(frozen=True)
class Target:
    name: str
    compiler: Compiler
    core: Core
    has_cycles: bool = False
    """Whether the timing model of cycles.py applies."""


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


CORTEX_M4 = Target("cortex-m4", _arm("cortex-m4"), _thumb(arm.UC_CPU_ARM_CORTEX_M4), True)
CORTEX_M33 = Target("cortex-m33", _arm("cortex-m33"), _thumb(arm.UC_CPU_ARM_CORTEX_M33))
CORTEX_M0 = Target("cortex-m0", _arm("cortex-m0"), _thumb(arm.UC_CPU_ARM_CORTEX_M0))
# Its C library is partly in Arm mode, which runs here but cannot be counted or traced.
CORTEX_A9 = Target("cortex-a9", _arm("cortex-a9"), _thumb(arm.UC_CPU_ARM_CORTEX_A9))
RV32 = Target(
    "rv32",
    Compiler(
        "riscv64-unknown-elf-gcc", ("-march=rv32imc", "-mabi=ilp32", "--specs=picolibc.specs")
    ),
    _RISCV32,
)

TARGETS = {target.name: target for target in (CORTEX_M4, CORTEX_M33, CORTEX_M0, CORTEX_A9, RV32)}
