"""The words of the engine's constant ROM: each curve's comb, then each curve's constants."""

from enum import IntEnum
from functools import cache

from sigmote.hw.ecc.curves import CURVES, Curve
from sigmote.hw.ecc.isa import BLOCKS, SPACING, TEETH

TABLE_WORDS = 2 * (BLOCKS << TEETH)
CONSTANT_WORDS = 16


class Constant(IntEnum):
    ZERO = 0
    ONE = 1
    A = 2
    B = 3
    COMB_EXCESS = 4
    # Each modulus m is followed by 1/m modulo 2^256 and by 2^512 modulo m.
    P = 5
    N = 8


def _comb(curve: Curve) -> list[int]:
    """Every entry is one generator too large, so that none is at infinity."""
    teeth = [curve.multiply(1, curve.g)]
    while len(teeth) < BLOCKS * TEETH:
        teeth.append(curve.multiply(2**SPACING, teeth[-1]))
    words: list[int] = []
    for block in range(BLOCKS):
        entries = teeth[:1]
        for tooth in teeth[block * TEETH : (block + 1) * TEETH]:
            entries += [curve.add(entry, tooth) for entry in entries]
        words += [coordinate for entry in entries for coordinate in entry or ()]
    return words


def _constants(curve: Curve) -> list[int]:
    words = [0, 1, curve.a, curve.b, BLOCKS * (2**SPACING - 1)]
    for modulus in curve.p, curve.n:
        words += [modulus, pow(modulus, -1, 2**256), 2**512 % modulus]
    return words + [0] * (CONSTANT_WORDS - len(words))


@cache
def words() -> list[int]:
    return [word for part in (_comb, _constants) for curve in CURVES for word in part(curve)]


def table_address(curve: int, block: int, digit: int, coordinate: int) -> int:
    return curve * TABLE_WORDS + (block << TEETH | digit) * 2 + coordinate


def constant_address(curve: int, index: int) -> int:
    return len(CURVES) * TABLE_WORDS + curve * CONSTANT_WORDS + index
