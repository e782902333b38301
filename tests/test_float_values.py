"""sigmote_value_from_float and its twin, against Python's exact fractions."""

import math
import random
import struct
from fractions import Fraction

import pytest

from sigmote._core.native import lib

FORMATS = {"f": lib.sigmote_value_from_float, "d": lib.sigmote_value_from_double}


def converted(kind, number, decimals):
    value = FORMATS[kind](number, decimals)
    return None if value.empty else (value.mantissa, value.exponent)


def nearest(number, decimals):
    if not math.isfinite(number) or decimals > 128:
        return None
    mantissa = round(Fraction(number) * 10**decimals)
    return (mantissa, -decimals) if -(2**63) <= mantissa < 2**63 else None


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize(
    ("number", "decimals", "expected"),
    [
        (21.57, 2, (2157, -2)),
        (-21.57, 1, (-216, -1)),
        (21.5, 3, (21500, -3)),
        (0.125, 2, (12, -2)),
        (0.375, 2, (38, -2)),
        (-0.0, 128, (0, -128)),
        (-(2.0**63), 0, (-(2**63), 0)),
        (2.0**63, 0, None),
        (2.0**64, 0, None),
        (1e17, 2, None),
        (0.0, 129, None),
        (0.0, 2**32 - 1, None),
        (math.nan, 2, None),
        (math.inf, 2, None),
        (-math.inf, 0, None),
    ],
)
def test_known_cases(kind, number, decimals, expected):
    assert converted(kind, number, decimals) == expected


@pytest.mark.parametrize("kind", FORMATS)
def test_any_number_is_rounded_once(kind):
    seeded, size = random.Random(1), struct.calcsize(kind)
    for _ in range(3000):
        decimals = seeded.choice([seeded.randrange(7), seeded.randrange(129)])
        units = seeded.getrandbits(seeded.randrange(1, 67)) * seeded.choice([-1, 1])
        near_a_tie = struct.pack(kind, (units + 0.5) / 10**decimals)
        for raw in (near_a_tie, seeded.randbytes(size)):
            (number,) = struct.unpack(kind, raw)
            assert converted(kind, number, decimals) == nearest(number, decimals), number
