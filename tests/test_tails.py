import math

import pytest

from sigmote.sp800_22.distributions import at_least, chi_square
from sigmote.sp800_22.streams import MAX_BITS


@pytest.mark.parametrize("freedom", [40_001, MAX_BITS // 128 - 1])
def test_the_tail_of_the_longest_streams_falls_to_nothing(freedom):
    deviations = (-30, 0, 5, 12, 40, 200)
    tails = [chi_square(freedom + z * math.sqrt(2 * freedom), freedom) for z in deviations]
    assert tails == sorted(tails, reverse=True)
    assert tails[:2] == pytest.approx([1, 0.5], abs=0.001)
    assert 0 < tails[3] < 1e-30 and tails[-1] == 0


def test_the_binomial_tail():
    assert [at_least(k, 2, 0.1) for k in range(3)] == pytest.approx([1, 0.19, 0.01])
