"""The tail probabilities that turn a statistic into a p-value."""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray


@lru_cache(maxsize=32)
def _orders(freedom: int) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    orders = np.arange(freedom % 2 / 2, freedom / 2, dtype=np.float64)
    return orders, np.array([math.lgamma(order + 1) for order in orders])


def chi_square(statistic: float, freedom: int) -> float:
    """The standard's igamc(freedom / 2, statistic / 2), a finite sum for such arguments."""
    if statistic <= 0:
        return 1.0
    x = statistic / 2
    orders, log_factorials = _orders(freedom)
    terms = float(np.exp(orders * math.log(x) - x - log_factorials).sum())
    return min(1.0, terms + (math.erfc(math.sqrt(x)) if freedom % 2 else 0.0))


def goodness_of_fit(counts: ArrayLike, probabilities: ArrayLike) -> float:
    observed = np.asarray(counts)
    expected = observed.sum() * np.asarray(probabilities)
    return chi_square(float(((observed - expected) ** 2 / expected).sum()), len(observed) - 1)


def two_sided(deviations: float) -> float:
    """The chance that a normal variable is at least this many standard deviations off."""
    return math.erfc(abs(deviations) / math.sqrt(2))


def normal(x: float) -> float:
    return math.erfc(-x / math.sqrt(2)) / 2


def at_least(count: int, trials: int, chance: float) -> float:
    """The upper tail of the binomial distribution."""
    log_ways = math.lgamma(trials + 1)
    return math.fsum(
        math.exp(
            log_ways
            - math.lgamma(k + 1)
            - math.lgamma(trials - k + 1)
            + k * math.log(chance)
            + (trials - k) * math.log1p(-chance)
        )
        for k in range(count, trials + 1)
    )
