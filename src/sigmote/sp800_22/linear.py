"""Tests for linear dependence over GF(2), on all blocks at once: sections 2.5 and 2.10."""

import math

import numpy as np
from numpy.typing import NDArray

from sigmote.sp800_22.bits import Bits
from sigmote.sp800_22.distributions import goodness_of_fit

_SIDE = 32
# The first is NIST's program's; the standard's text has 0.010417.
_COMPLEXITY_CHANCES = (0.01047, 0.03125, 0.125, 0.5, 0.25, 0.0625, 0.020833)


def ranks(matrices: NDArray[np.uint32]) -> NDArray[np.intp]:
    """The rank of each matrix, given as a row of words."""
    rows = matrices.T.copy()
    for index, row in enumerate(rows):
        pivot = row & (~row + np.uint32(1))  # Its lowest one, or nothing in a row of zeros.
        below = rows[index + 1 :]
        below ^= row * ((below & pivot) != 0)
    counts: NDArray[np.intp] = np.count_nonzero(rows, axis=0)
    return counts


def _rank_chance(rank: int) -> float:
    product = math.prod(
        (1 - 2.0 ** (i - _SIDE)) ** 2 / (1 - 2.0 ** (i - rank)) for i in range(rank)
    )
    return product / 2.0 ** ((_SIDE - rank) ** 2)


def rank(bits: Bits) -> list[float]:
    matrices = np.packbits(bits.blocks(_SIDE * _SIDE), axis=1).view(np.uint32)
    counts = np.bincount(np.minimum(_SIDE - ranks(matrices), 2), minlength=3)
    full, one_short = _rank_chance(_SIDE), _rank_chance(_SIDE - 1)
    return [goodness_of_fit(counts, [full, one_short, 1 - full - one_short])]


def complexities(blocks: NDArray[np.uint8]) -> NDArray[np.intp]:
    """The length of each block's shortest LFSR, by Berlekamp and Massey's algorithm.

    It is bit-sliced: a row holds one position or coefficient of every block, 64 blocks a word.
    """
    count, size = blocks.shape
    padded = np.zeros((size, count + -count % 64), np.uint8)
    padded[:, :count] = blocks.T[::-1]
    backwards = np.packbits(padded, axis=1).view(np.uint64)
    lengths = np.zeros(padded.shape[1], np.intp)
    current = np.zeros((size + 2, backwards.shape[1]), np.uint64)
    # The earlier polynomial is multiplied by x at each step, by starting its view a row sooner.
    earlier = np.zeros_like(current)
    current[0] = earlier[size] = ~np.uint64(0)
    for step in range(size):
        wrong = np.bitwise_xor.reduce(current[: step + 1] & backwards[size - 1 - step :])
        grows = np.unpackbits(wrong.view(np.uint8)).view(np.bool_) & (2 * lengths <= step)
        lengths = np.where(grows, step + 1 - lengths, lengths)
        active, shifted = current[: step + 2], earlier[size - 1 - step : size + 1]
        active ^= shifted & wrong
        shifted ^= active & np.packbits(grows).view(np.uint64)  # Leaves `active` as it was before.
    return lengths[:count]


def linear_complexity(bits: Bits, size: int = 500) -> list[float]:
    """For an even `size`, the standard's seven classes are the lengths size/2 - 3 to size/2 + 3."""
    classes = np.clip(complexities(bits.blocks(size)) - size // 2, -3, 3) + 3
    return [goodness_of_fit(np.bincount(classes, minlength=7), _COMPLEXITY_CHANCES)]
