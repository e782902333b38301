"""Flash and RAM of the whole client on a Cortex-M4: `python bench/budget.py [PROFILE]`.

With `frames` in place of the profile, those of a device that only sends frames, on a Cortex-M0+.
"""

import sys
from dataclasses import dataclass

import stack_bound
from harness import ROOT
from sigmote._core import toolchain
from sigmote.platform.firmware import boards, build

SMALLEST = [
    "-DCPU=cortex-m0plus",
    "-DLTO=ON",
    "-DSIGMOTE_CURVE_TABLE_KB=1",
    "-DSIGMOTE_MAX_FLIGHTS=1",
]


@dataclass(frozen=True)
class Budget:
    flash: int
    static_ram: int
    deepest: list[stack_bound.Function]
    symbols: list[str]

    @property
    def stack(self) -> int:
        return stack_bound.depth(self.deepest)


def measure(profile: str = "tiny") -> Budget:
    return _measure("budget", f"budget-{profile}", f"-DSIGMOTE_PROFILE={profile}")


def measure_frames() -> Budget:
    return _measure("budget_frames", "budget-frames", *SMALLEST)


def _measure(target: str, name: str, *options: str) -> Budget:
    folder, board = ROOT / "build" / name, boards.find("cortex-m4")
    elf = build.compile_target(board, folder, target, "-DDUMP_TYPES=ON", *options)
    lines = toolchain.run(["arm-none-eabi-size", "-A", elf]).splitlines()
    size = {line.split()[0]: int(line.split()[1]) for line in lines if line.startswith(".")}
    return Budget(
        flash=sum(size.get(name, 0) for name in (".text", ".rodata", ".ARM.exidx", ".data")),
        static_ram=size.get(".data", 0) + size[".bss"],
        deepest=stack_bound.deepest(elf, folder.rglob("*.optimized"), "start"),
        symbols=toolchain.run(["arm-none-eabi-nm", "--just-symbols", elf]).split(),
    )


if __name__ == "__main__":
    budget = measure_frames() if sys.argv[1:] == ["frames"] else measure(*sys.argv[1:])
    print(f"flash {budget.flash}, static RAM {budget.static_ram}, stack at most {budget.stack}:")
    for function in budget.deepest:
        print(f"{function.frame:6} {function.name}")
