"""Tests of how ones and zeros balance: sections 2.1 to 2.4, 2.6 and 2.13 to 2.15."""

import math
from statistics import NormalDist

import numpy as np

from sigmote.sp800_22.bits import Bits
from sigmote.sp800_22.distributions import chi_square, goodness_of_fit, two_sided

EXCURSION_STATES = (-4, -3, -2, -1, 1, 2, 3, 4)
VARIANT_STATES = tuple(state for state in range(-9, 10) if state)
MIN_CYCLES = 500

# From this many bits: the block size, the longest run of the first class, and the classes' chances.
_LONGEST_RUNS = (
    (750_000, 10_000, 10, (0.0882, 0.2092, 0.2483, 0.1933, 0.1208, 0.0675, 0.0727)),
    (6272, 128, 4, (0.1174035788, 0.242955959, 0.249363483, 0.17517706, 0.102701071, 0.112398847)),
    (0, 8, 1, (55 / 256, 94 / 256, 59 / 256, 48 / 256)),
)


def frequency(bits: Bits) -> list[float]:
    return [two_sided(int(bits.walk[-1]) / math.sqrt(bits.count))]


def block_frequency(bits: Bits, size: int = 128) -> list[float]:
    shares = bits.blocks(size).sum(axis=1) / size
    return [chi_square(4 * size * float(((shares - 0.5) ** 2).sum()), len(shares))]


def runs(bits: Bits) -> list[float]:
    n = bits.count
    ones = int(np.count_nonzero(bits.values)) / n
    if abs(ones - 0.5) > 2 / math.sqrt(n):
        return [0.0]
    count = 1 + int(np.count_nonzero(bits.values[1:] != bits.values[:-1]))
    change = 2 * ones * (1 - ones)
    return [two_sided((count - n * change) / (math.sqrt(n) * change))]


def longest_run(bits: Bits) -> list[float]:
    _, size, shortest, chances = next(row for row in _LONGEST_RUNS if bits.count >= row[0])
    starts = bits.blocks(size).view(np.bool_)
    classes = np.zeros(len(starts), np.intp)
    for length in range(2, shortest + len(chances)):
        starts = starts[:, :-1] & starts[:, 1:]  # Where a run of `length` ones starts.
        if length > shortest:
            classes += starts.any(axis=1)
    return [goodness_of_fit(np.bincount(classes, minlength=len(chances)), chances)]


def dft(bits: Bits) -> list[float]:
    n = bits.count
    peaks = np.abs(np.fft.rfft(2.0 * bits.values - 1)[: n // 2])
    low = int(np.count_nonzero(peaks < math.sqrt(n * math.log(20))))
    return [two_sided((low - 0.95 * n / 2) / math.sqrt(n * 0.95 * 0.05 / 4))]


def _farthest_chance(distance: int, n: int) -> float:
    """The chance that a walk of `n` steps gets `distance` from its start."""
    z = distance / math.sqrt(n)
    # Terms beyond ten standard deviations vanish, which bounds the work for a stuck walk.
    last = min((n // distance - 1) // 4, math.ceil(2.5 / z))
    normal = NormalDist().cdf
    inside = sum(normal((4 * k + 1) * z) - normal((4 * k - 1) * z) for k in range(-last, last + 1))
    again = sum(
        normal((4 * k + 3) * z) - normal((4 * k + 1) * z) for k in range(-last - 1, last + 1)
    )
    return min(1.0, max(0.0, 1 - inside + again))


def cusum(bits: Bits) -> list[float]:
    high, low, end = max(0, int(bits.walk.max())), min(0, int(bits.walk.min())), int(bits.walk[-1])
    return [_farthest_chance(z, bits.count) for z in (max(high, -low), max(high - end, end - low))]


def _cycles(bits: Bits) -> int:
    return int(np.count_nonzero(bits.walk[:-1] == 0)) + 1


def random_excursions(bits: Bits) -> list[float]:
    """Empty if the walk returns to zero too seldom for the test to apply."""
    if (cycles := _cycles(bits)) < MIN_CYCLES:
        return []
    near = bits.walk[np.abs(bits.walk) <= max(EXCURSION_STATES)]
    cycle = np.cumsum(near == 0)
    p_values = []
    for state in EXCURSION_STATES:
        visits = np.bincount(cycle[near == state], minlength=cycles)
        leave = 1 / (2 * abs(state))
        chances = [1 - leave, *(leave**2 * (1 - leave) ** k for k in range(4))]
        counts = np.bincount(np.minimum(visits, 5), minlength=6)
        p_values.append(goodness_of_fit(counts, [*chances, 1 - sum(chances)]))
    return p_values


def random_excursions_variant(bits: Bits) -> list[float]:
    """Empty if the walk returns to zero too seldom for the test to apply."""
    if (cycles := _cycles(bits)) < MIN_CYCLES:
        return []
    near = bits.walk[np.abs(bits.walk) <= max(VARIANT_STATES)]
    return [
        two_sided((int((near == state).sum()) - cycles) / math.sqrt(cycles * (4 * abs(state) - 2)))
        for state in VARIANT_STATES
    ]
