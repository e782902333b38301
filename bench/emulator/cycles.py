"""Cores without wait states, after the instruction timings of Arm's reference manuals."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

_SINGLE_LOAD = re.compile(r"v?ldr(?!d)")
_FIXED = (
    (re.compile(r"ldrd|strd"), 3),
    (re.compile(r"ml[as]"), 2),
    (re.compile(r"[su]div"), 7),
)
_MULTIPLE = re.compile(r"v?(ldm|stm|push|pop)")


def _registers(operands: str) -> int:
    names = operands.partition("{")[2].split(",")
    return sum(2 if name.strip().startswith("d") else 1 for name in names)


def _on_m4(mnemonic: str, operands: str, follows_load: bool) -> int:
    if _SINGLE_LOAD.match(mnemonic):
        return 1 if follows_load else 2
    if _MULTIPLE.match(mnemonic):
        return 1 + _registers(operands)
    return next((cycles for pattern, cycles in _FIXED if pattern.match(mnemonic)), 1)


def _on_m0_plus(mnemonic: str, operands: str, follows_load: bool) -> int:
    """With the multiplier of one cycle, which an RP2040 has."""
    if _MULTIPLE.match(mnemonic):
        return 1 + _registers(operands) + ("pc" in operands)
    return 2 if mnemonic == "bl" or mnemonic.startswith(("ldr", "str")) else 1


@dataclass(frozen=True)
class Timing:
    cost: Callable[[str, str, bool], int]
    taken_branch: int

    def straight_line(self, instructions: Iterable[tuple[str, str]]) -> int:
        """The cycles of mnemonics and operands that run in a row, without a branch's penalty."""
        total, follows_load = 0, False
        for mnemonic, operands in instructions:
            total += self.cost(mnemonic, operands, follows_load)
            follows_load = bool(_SINGLE_LOAD.match(mnemonic))
        return total


M4, M0_PLUS = Timing(_on_m4, 2), Timing(_on_m0_plus, 1)
