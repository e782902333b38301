"""The words of the engine's constant ROM: each curve's comb, constants and blinding block."""

import hashlib
from enum import IntEnum
from functools import cache

from sigmote.hw.ecc.curves import CURVES, SECP256K1, Curve
from sigmote.hw.ecc.isa import BLOCKS, SPACING, TEETH

TABLE_WORDS = 2 * (BLOCKS << TEETH)
CONSTANT_WORDS = 16
BLOCK_WORDS = 2 << TEETH
SPLIT_DIGITS = 33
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
    # The rest are secp256k1's alone, for split.py. They follow both curves' others in the ROM.
    HALF = 16
    SPLIT_OFFSET = 17
    RATIO_1 = 18
    RATIO_2 = 19
    ALIGN = 20
    A_1 = 21
    A_2 = 22
    B_1 = 23
    SIXTEEN = 24
    BETA = 25
    U = 26
    U_CUBED = 27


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


def _split() -> list[int]:
    """(a1, -b1) and (a2, a1) are short vectors for which a + b lambda is 0 modulo n."""
    p, n = SECP256K1.p, SECP256K1.n
    a1, b1 = 0x3086D221A7D46BCDE86C90E49284EB15, 0xE4437ED6010E88286F547FA90ABFE4C3
    a2, lambda_ = a1 + b1, a1 * pow(b1, -1, n) % n
    moved = SECP256K1.multiply(lambda_, SECP256K1.g)
    assert moved
    beta = moved[0] * pow(SECP256K1.g[0], -1, p) % p
    u = pow(3 * SECP256K1.b, -((p + 1) // 4) * ((p + 2) // 9), p)  # 7 u^6 = 1/3
    return [
        *(2**255, (1 + lambda_) * pow(2, -1, n) % n, (a1 << 256) // n, (b1 << 256) // n),
        *(each << 256 - 4 * SPLIT_DIGITS for each in (1, a1, a2, b1)),
        *(16, beta, u, pow(u, 3, p)),
    ]


@cache
def words() -> list[int]:
    found = [word for curve in CURVES for word in _comb(curve)]
    found += [word for curve in CURVES for word in _constants(curve)]
    found += _split()
    found += [0] * (BLINDING_ADDRESS - len(found))
    return found + [word for curve in CURVES for word in _comb(curve, _BLINDING, 1)]


def table_address(curve: int, block: int, digit: int, coordinate: int) -> int:
    if block == BLOCKS:
        return BLINDING_ADDRESS + curve * BLOCK_WORDS + digit * 2 + coordinate
    return curve * TABLE_WORDS + (block << TEETH | digit) * 2 + coordinate


def constant_address(curve: int, index: int) -> int:
    page, word = divmod(index, CONSTANT_WORDS)
    return len(CURVES) * (TABLE_WORDS + page * CONSTANT_WORDS) + curve * CONSTANT_WORDS + word
