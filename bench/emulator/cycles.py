"""A Cortex-M4 without wait states, after the instruction timings of Arm's reference manual."""

import re
from collections.abc import Iterable

TAKEN_BRANCH = 2

_SINGLE_LOAD = re.compile(r"v?ldr(?!d)")
_FIXED = (
    (re.compile(r"ldrd|strd"), 3),
    (re.compile(r"ml[as]"), 2),
    (re.compile(r"[su]div"), 7),
)
_MULTIPLE = re.compile(r"v?(ldm|stm|push|pop)")


def _cost(mnemonic: str, operands: str, follows_load: bool) -> int:
    if _SINGLE_LOAD.match(mnemonic):
        return 1 if follows_load else 2
    if _MULTIPLE.match(mnemonic):
        registers = operands.partition("{")[2].split(",")
        return 1 + sum(2 if name.strip().startswith("d") else 1 for name in registers)
    return next((cycles for pattern, cycles in _FIXED if pattern.match(mnemonic)), 1)


def straight_line(instructions: Iterable[tuple[str, str]]) -> int:
    """The cycles of mnemonics and operands that run in a row, without a branch's penalty."""
    total, follows_load = 0, False
    for mnemonic, operands in instructions:
        total += _cost(mnemonic, operands, follows_load)
        follows_load = bool(_SINGLE_LOAD.match(mnemonic))
    return total
