"""The processors that are built for with both gcc and clang, and run under qemu-user."""

from dataclasses import dataclass

from emulator.targets import Compiler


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


# gcc builds for the ESP8266. clang is also offered the ESP32's MULUH, the high half of a product,
# and the assembler would refuse its use. That is gcc's, since clang's own misaligns literals.
_PICOLIBC = "/usr/lib/xtensa-lx106-elf"
_ESP32 = ("density", "mul16", "mul32", "mul32high", "nsa")
_XTENSA = Processor(
    "xtensa",
    Compiler("xtensa-lx106-elf-gcc", (f"--specs={_PICOLIBC}/picolibc.specs",)),
    (
        *("--target=xtensa-lx106-elf", f"-isystem{_PICOLIBC}/include"),
        "-fno-integrated-as",
        *(
            word
            for name in _ESP32
            for word in ("-Xclang", "-target-feature", "-Xclang", f"+{name}")
        ),
    ),
    "qemu-xtensa -cpu dc233c -xtensa-abi-call0",
)

PROCESSORS = {
    processor.name: processor
    for processor in (
        *map(_arm, ("cortex-m0plus", "cortex-m23", "cortex-m3", "cortex-m4", "cortex-m33")),
        *map(_riscv, ("rv32i", "rv32imc")),
        _riscv("rv32emc", "ilp32e"),
        _XTENSA,
    )
}
