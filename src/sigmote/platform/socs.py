"""The systems on chip: which QEMU machine each is, and where its accelerators sit."""

from dataclasses import dataclass

SLOT_BYTES = 0x10000
MAX_ACCELERATORS = 7
RAM_MIB = 256


@dataclass(frozen=True)
class Soc:
    name: str
    qemu: str
    qemu_package: str
    machine: str
    base: int
    """Of slot 0, the control device."""
    ram: int
    interrupt_controller: str
    first_irq: int
    """Slot n has interrupt `first_irq + n`."""
    linux: bool
    max_cores: int
    # What a design file may leave out.
    mhz: float
    access_ns: float
    uw_per_mhz: float
    leakage_mw: float


SOCS = {
    soc.name: soc
    for soc in (
        Soc(
            "cortex-a9",
            "qemu-system-arm",
            "qemu-system-arm",
            "vexpress-a9",
            base=0x1F000000,
            ram=0x60000000,
            interrupt_controller="a9mpcore_priv",
            first_irq=24,
            linux=True,
            max_cores=2,
            mhz=600,
            access_ns=40,
            uw_per_mhz=300,
            leakage_mw=5,
        ),
        Soc(
            "rv64",
            "qemu-system-riscv64",
            "qemu-system-misc",
            "virt",
            base=0x10200000,
            ram=0x80000000,
            interrupt_controller="riscv.sifive.plic",
            first_irq=20,
            linux=True,
            max_cores=1,
            mhz=100,
            access_ns=100,
            uw_per_mhz=150,
            leakage_mw=1.5,
        ),
        Soc(
            "rv32",
            "qemu-system-riscv32",
            "qemu-system-misc",
            "virt",
            base=0x10200000,
            ram=0x80000000,
            interrupt_controller="riscv.sifive.plic",
            first_irq=20,
            linux=False,
            max_cores=1,
            mhz=100,
            access_ns=40,
            uw_per_mhz=30,
            leakage_mw=0.15,
        ),
    )
}
