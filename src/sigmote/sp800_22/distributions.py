"""The tail probabilities that turn a statistic into a p-value."""

import math

import mpmath
import numpy as np
from numpy.typing import ArrayLike


def chi_square(statistic: float, freedom: int) -> float:
    """The standard's igamc(freedom / 2, statistic / 2)."""
    try:
        return float(mpmath.gammainc(freedom / 2, max(statistic, 0) / 2, regularized=True))
    except (mpmath.mp.NoConvergence, ValueError):
        return 0.0  # For any stream that we take, it gives up only below 1e-40.


def goodness_of_fit(counts: ArrayLike, probabilities: ArrayLike) -> float:
    observed = np.asarray(counts)
    expected = observed.sum() * np.asarray(probabilities)
    return chi_square(float(((observed - expected) ** 2 / expected).sum()), len(observed) - 1)


def two_sided(deviations: float) -> float:
    """The chance that a normal variable is at least this many standard deviations off."""
    return math.erfc(abs(deviations) / math.sqrt(2))


def at_least(count: int, trials: int, chance: float) -> float:
    """The upper tail of the binomial distribution."""
    if count == 0:
        return 1.0
    return float(mpmath.betainc(count, trials - count + 1, 0, chance, regularized=True))
