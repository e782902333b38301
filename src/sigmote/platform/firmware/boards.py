"""The emulated boards. Each has a folder of the same name in firmware/boards/."""

from dataclasses import dataclass

from sigmote.errors import InputError


@dataclass(frozen=True)
class Board:
    name: str
    compiler: str
    compiler_package: str
    specs: str
    """The compiler's file for the C library, by which we know that it is installed."""
    library_package: str
    qemu: str
    qemu_package: str
    machine: tuple[str, ...]
    """QEMU's arguments, which attach an Ethernet controller to the network `lan`."""


BOARDS = {
    "cortex-m4": Board(
        name="cortex-m4",
        compiler="arm-none-eabi-gcc",
        compiler_package="gcc-arm-none-eabi",
        specs="nano.specs",
        library_package="libnewlib-arm-none-eabi",
        qemu="qemu-system-arm",
        qemu_package="qemu-system-arm",
        machine=("-machine", "mps2-an386", "-net", "nic,model=lan9118,netdev=lan"),
    ),
    "rv32": Board(
        name="rv32",
        compiler="riscv64-unknown-elf-gcc",
        compiler_package="gcc-riscv64-unknown-elf",
        specs="picolibc.specs",
        library_package="picolibc-riscv64-unknown-elf",
        qemu="qemu-system-riscv32",
        qemu_package="qemu-system-misc",
        machine=(
            *("-machine", "virt", "-bios", "none", "-m", "16"),
            *("-global", "virtio-mmio.force-legacy=false"),
            *("-device", "virtio-net-device,netdev=lan,bus=virtio-mmio-bus.0"),
        ),
    ),
}


def find(name: str) -> Board:
    if name not in BOARDS:
        raise InputError(f"there is no target {name!r}; choose {' or '.join(BOARDS)}")
    return BOARDS[name]
