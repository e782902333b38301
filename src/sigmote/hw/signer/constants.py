"""The signer's ROMs of numbers. Coordinates are in Montgomery's form, times 2^256."""

import hashlib
from enum import IntEnum
from functools import cache

from sigmote.hw.ecc.curves import CURVES, Curve
from sigmote.hw.signer.isa import SPACING, TEETH

R = 2**256
_CONSTANTS = 16
# The comb starts from this multiple of G. It bears no relation to the table's, so a sum meets
# two equal points only by a negligible chance.
_START = int.from_bytes(hashlib.sha256(b"sigmote signer").digest())


class Constant(IntEnum):
    ZERO = 0
    ONE = 1
    A = 2
    B = 3
    OFFSET = 4  # from the shares e and f, the comb makes 2 (e + f + OFFSET) G
    P_SQUARE = 5  # 2^512 modulo p
    N_SQUARE = 6
    START_X = 7
    N = 8
    START_Y = 9


def _point(curve: Curve, scalar: int) -> list[int]:
    return [each * R % curve.p for each in curve.multiply(scalar, curve.g) or ()]


@cache
def table(curve: Curve) -> list[int]:
    """A set tooth adds and a clear one subtracts. The last is set: the rest are these negated."""
    words = []
    for index in range(1 << TEETH - 1):
        teeth = f"{index:0{TEETH - 1}b}1"
        scalar = sum((2 * int(bit) - 1) << SPACING * tooth for tooth, bit in enumerate(teeth))
        words += _point(curve, scalar)
    return words


@cache
def named(curve: Curve) -> list[int]:
    p, n = curve.p, curve.n
    offset = ((_START << SPACING - 1) - (2 ** (TEETH * SPACING) - 1)) % n
    x, y = _point(curve, _START)
    return [0, 1, curve.a * R % p, curve.b * R % p, offset, R * R % p, R * R % n, x, n, y]


def limbs(number: int) -> list[int]:
    return [number >> shift & 0xFFFFFFFF for shift in range(0, 256, 32)]


def words() -> list[int]:
    """Each curve's table, then each curve's constants, the least significant word first."""
    numbers = [number for curve in CURVES for number in table(curve)]
    for curve in CURVES:
        numbers += named(curve) + [0] * (_CONSTANTS - len(named(curve)))
    return [limb for number in numbers for limb in limbs(number)]


def moduli() -> list[int]:
    """For p and n of each curve: its words, then eight times -1/m modulo 2^32."""
    each = (m for curve in CURVES for m in (curve.p, curve.n))
    return [limb for m in each for limb in limbs(m) + [-pow(m, -1, 2**32) % 2**32] * 8]
