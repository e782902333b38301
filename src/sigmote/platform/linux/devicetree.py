"""A design's device tree: its SoC's file from platform/linux/dts, and its accelerators."""

from pathlib import Path

from sigmote._core import toolchain
from sigmote.platform import sources
from sigmote.platform.design import Design
from sigmote.platform.socs import SLOT_BYTES

_TIMER_HZ = {"cortex-a9": 100_000_000, "rv64": 10_000_000}
_LEVEL_HIGH = 4


def source(design: Design) -> str:
    soc = design.soc.name
    # QEMU's timers count its own nanoseconds, so this gives the guest the design's.
    timer_hz = round(_TIMER_HZ[soc] / design.time_scale)
    lines = ["/dts-v1/;", f'/include/ "{soc}.dtsi"']
    if soc == "rv64":
        lines.append(f"&cpus {{ timebase-frequency = <{timer_hz}>; }};")
    else:
        lines.append(f"&timer_clock {{ clock-frequency = <{timer_hz}>; }};")
        lines += ["/delete-node/ &cpu1;"] * (design.cpu.cores == 1)
    for each in design.accelerators:
        interrupt = each.irq if soc == "rv64" else f"0 {each.irq} {_LEVEL_HIGH}"
        compatible = "".join(
            c if c.isalnum() else f"\\x{ord(c) & 255:02x}" for c in each.compatible
        )
        lines += [
            f"&soc {{ crypto@{each.address:x} {{",
            f'\tcompatible = "{compatible}";',
            f"\treg = <{each.address:#x} {SLOT_BYTES:#x}>;",
            f"\tinterrupts = <{interrupt}>;",
            "\tdma-coherent;" * each.model.startswith("tile"),
            "}; };",
        ]
    return "\n".join(lines) + "\n"


def compile_to(path: Path, design: Design) -> Path:
    dtc = toolchain.require("dtc", "run: sudo apt-get install device-tree-compiler")
    path.with_suffix(".dts").write_text(source(design))
    toolchain.run([dtc, "-q", "-i", sources() / "linux/dts", "-o", path, path.with_suffix(".dts")])
    return path
