"""Tests of how often short patterns occur: sections 2.7 to 2.9, 2.11 and 2.12."""

import math

import numpy as np
from numpy.typing import NDArray

from sigmote.sp800_22.bits import Bits
from sigmote.sp800_22.distributions import chi_square, goodness_of_fit, two_sided

TEMPLATE_BITS = 9
TEMPLATES = tuple(
    text
    for text in (f"{number:0{TEMPLATE_BITS}b}" for number in range(2**TEMPLATE_BITS))
    if not any(text.startswith(text[shift:]) for shift in range(1, TEMPLATE_BITS))
)
"""The 148 patterns that cannot overlap themselves."""

_TEMPLATE_BLOCKS = 8
_OVERLAPPING_BLOCK = 1032
# Maurer's mean and variance, by the bits in a block, as the standard rounds them.
_UNIVERSAL = {
    6: (5.2177052, 2.954),
    7: (6.1962507, 3.125),
    8: (7.1836656, 3.238),
    9: (8.1764248, 3.311),
    10: (9.1723243, 3.356),
}


def _windows_by_block(bits: Bits, size: int, blocks: int) -> NDArray[np.uint16]:
    """Only the windows that lie wholly inside a block."""
    rows = bits.windows(TEMPLATE_BITS)[: size * blocks].reshape(blocks, size)
    return rows[:, : size - TEMPLATE_BITS + 1]


def non_overlapping_template(bits: Bits) -> list[float]:
    # As a template cannot overlap itself, skipping past each match changes no count.
    size, patterns = bits.count // _TEMPLATE_BLOCKS, 2**TEMPLATE_BITS
    blocks = _windows_by_block(bits, size, _TEMPLATE_BLOCKS)
    counts = np.array([np.bincount(block, minlength=patterns) for block in blocks])
    mean = blocks.shape[1] / patterns
    variance = size * (1 / patterns - (2 * TEMPLATE_BITS - 1) / patterns**2)
    statistics = ((counts - mean) ** 2).sum(axis=0) / variance
    return [chi_square(statistics[int(text, 2)], _TEMPLATE_BLOCKS) for text in TEMPLATES]


def overlapping_template(bits: Bits) -> list[float]:
    blocks = _windows_by_block(bits, _OVERLAPPING_BLOCK, bits.count // _OVERLAPPING_BLOCK)
    matches = (blocks == 2**TEMPLATE_BITS - 1).sum(axis=1)
    # NIST's program uses this compound Poisson formula, not the corrected table in the text.
    eta = blocks.shape[1] / 2**TEMPLATE_BITS / 2
    chances = [math.exp(-eta)] + [
        math.exp(-eta)
        / 2**count
        * sum(math.comb(count - 1, k - 1) * eta**k / math.factorial(k) for k in range(1, count + 1))
        for count in range(1, 5)
    ]
    counts = np.bincount(np.minimum(matches, 5), minlength=6)
    return [goodness_of_fit(counts, [*chances, 1 - sum(chances)])]


def universal(bits: Bits) -> list[float]:
    size = max(size for size in _UNIVERSAL if bits.count >= 1010 * 2**size * size)
    blocks = bits.windows(size)[: bits.count // size * size : size]
    # A stable sort puts each block right after the last earlier one that is equal to it.
    order = np.argsort(blocks, kind="stable")
    repeats = blocks[order[1:]] == blocks[order[:-1]]
    previous = np.full(len(blocks), -1)
    previous[order[1:][repeats]] = order[:-1][repeats]
    distances = (np.arange(len(blocks)) - previous)[10 * 2**size :]
    mean, variance = _UNIVERSAL[size]
    factor = 0.7 - 0.8 / size + (4 + 32 / size) * len(distances) ** (-3 / size) / 15
    deviation = factor * math.sqrt(variance / len(distances))
    return [two_sided((float(np.log2(distances).mean()) - mean) / deviation)]


def _pattern_counts(bits: Bits, width: int, levels: int) -> list[NDArray[np.float64]]:
    """How often each pattern of `width` bits occurs, then each of one bit fewer, and so on."""
    counts = [np.bincount(bits.windows(width), minlength=2**width).astype(np.float64)]
    while len(counts) < levels:
        counts.append(counts[-1][0::2] + counts[-1][1::2])
    return counts


def serial(bits: Bits, width: int = 16) -> list[float]:
    n = bits.count
    psi = [len(c) / n * float((c**2).sum()) - n for c in _pattern_counts(bits, width, 3)]
    return [
        chi_square(psi[0] - psi[1], 2 ** (width - 1)),
        chi_square(psi[0] - 2 * psi[1] + psi[2], 2 ** (width - 2)),
    ]


def approximate_entropy(bits: Bits, width: int = 10) -> list[float]:
    shares = (c[c > 0] / bits.count for c in _pattern_counts(bits, width + 1, 2))
    longer, shorter = (-float((share * np.log(share)).sum()) for share in shares)
    return [chi_square(2 * bits.count * (math.log(2) - (longer - shorter)), 2**width)]
