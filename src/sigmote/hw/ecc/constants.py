"""The words of the engine's constant ROM: each curve's comb, constants and blinding block."""

import hashlib
from enum import IntEnum
from functools import cache

from sigmote.hw.ecc.curves import CURVES, Curve
from sigmote.hw.ecc.isa import BLOCKS, SPACING, TEETH

TABLE_WORDS = 2 * (BLOCKS << TEETH)
CONSTANT_WORDS = 16
BLOCK_WORDS = 2 << TEETH
BLINDING_ADDRESS = 0b101_000000
# A defended comb adds t times this multiple of G, for 64 random bits t, and takes as much from its
# scalar. A multiple of the order would not do: secp256k1's leaves the scalar's top bits in place.
_BLINDING = int.from_bytes(hashlib.sha256(b"sigmote ecc").digest())


class Constant(IntEnum):
    ZERO = 0
    ONE = 1
    A = 2
    B = 3
    COMB_EXCESS = 4
    # Each modulus m is followed by 1/m modulo 2^256 and by 2^512 modulo m.
    P = 5
    N = 8
    BLINDING = 11  # times 2^256
    BLINDED_EXCESS = 12


def _comb(curve: Curve, first: int = 1, blocks: int = BLOCKS) -> list[int]:
    """Every entry is one generator too large, so that none is at infinity."""
    teeth = [curve.multiply(first, curve.g)]
    while len(teeth) < blocks * TEETH:
        teeth.append(curve.multiply(2**SPACING, teeth[-1]))
    words: list[int] = []
    for block in range(blocks):
        entries = [curve.multiply(1, curve.g)]
        for tooth in teeth[block * TEETH : (block + 1) * TEETH]:
            entries += [curve.add(entry, tooth) for entry in entries]
        words += [coordinate for entry in entries for coordinate in entry or ()]
    return words


def _constants(curve: Curve) -> list[int]:
    words = [0, 1, curve.a, curve.b, BLOCKS * (2**SPACING - 1)]
    for modulus in curve.p, curve.n:
        words += [modulus, pow(modulus, -1, 2**256), 2**512 % modulus]
    words += [(_BLINDING << 256) % curve.n, (BLOCKS + 1) * (2**SPACING - 1)]
    return words + [0] * (CONSTANT_WORDS - len(words))


@cache
def words() -> list[int]:
    found = [word for curve in CURVES for word in _comb(curve)]
    found += [word for curve in CURVES for word in _constants(curve)]
    found += [0] * (BLINDING_ADDRESS - len(found))
    return found + [word for curve in CURVES for word in _comb(curve, _BLINDING, 1)]


def table_address(curve: int, block: int, digit: int, coordinate: int) -> int:
    if block == BLOCKS:
        return BLINDING_ADDRESS + curve * BLOCK_WORDS + digit * 2 + coordinate
    return curve * TABLE_WORDS + (block << TEETH | digit) * 2 + coordinate


def constant_address(curve: int, index: int) -> int:
    return len(CURVES) * TABLE_WORDS + curve * CONSTANT_WORDS + index
