"""The processors that are built for with both gcc and clang, and run under qemu-user."""

from dataclasses import dataclass, replace

from emulator.targets import (
    AARCH64,
    AARCH64_SHA,
    ESP32,
    ESP8266,
    XTENSA_QEMU,
    Compiler,
    Target,
    esp32_clang,
    xtensa_clang,
)
from emulator.xtensa import TRAP


@dataclass(frozen=True)
class Processor:
    name: str
    gcc: Compiler
    """It also links clang's objects, and brings the C library."""
    clang_flags: tuple[str, ...]
    qemu: str

    def compiler(self, name: str) -> Compiler:
        """`name` is "gcc", or the program of a clang."""
        return self.gcc if name == "gcc" else Compiler(name, self.clang_flags)


def _arm(cpu: str) -> Processor:
    flags = (f"-mcpu={cpu}", "-mthumb", "-mfloat-abi=soft", "-fshort-enums")
    clang = ("--target=arm-none-eabi", "-isystem/usr/include/newlib", *flags)
    # qemu-user 7.2 cannot start an M-profile core. A Cortex-A15 has all their instructions.
    return Processor(cpu, Compiler("arm-none-eabi-gcc", flags), clang, "qemu-arm -cpu cortex-a15")


def _riscv(extensions: str, abi: str = "ilp32") -> Processor:
    flags = (f"-march={extensions}", f"-mabi={abi}")
    gcc = Compiler("riscv64-unknown-elf-gcc", (*flags, "--specs=picolibc.specs"))
    headers = "-isystem/usr/lib/picolibc/riscv64-unknown-elf/include"
    return Processor(extensions, gcc, ("--target=riscv32", headers, *flags), "qemu-riscv32")


_CALL0 = f"{XTENSA_QEMU} -xtensa-abi-call0"
# clang is offered MULUH on the ESP8266 too, where the assembler would refuse its use.
_XTENSA = (
    Processor("esp8266", ESP8266, xtensa_clang(), _CALL0),
    Processor(
        "esp32", replace(ESP32, runtime=(*ESP32.runtime, TRAP)), esp32_clang("CALL0").flags, _CALL0
    ),
)


def _aarch64(target: Target) -> Processor:
    clang = ("--target=aarch64-linux-gnu", *target.compiler.flags)
    return Processor(target.name, target.compiler, clang, "qemu-aarch64 -cpu cortex-a72")


PROCESSORS = {
    processor.name: processor
    for processor in (
        *map(_arm, ("cortex-m0plus", "cortex-m23", "cortex-m3", "cortex-m4", "cortex-m33")),
        *map(_riscv, ("rv32i", "rv32imc")),
        _riscv("rv32emc", "ilp32e"),
        *_XTENSA,
        *map(_aarch64, (AARCH64, AARCH64_SHA)),
    )
}
