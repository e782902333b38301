"""The 15 tests, in the standard's order, and the lengths of stream that they need."""

from collections.abc import Callable
from dataclasses import dataclass

from sigmote.sp800_22 import balance, linear, patterns
from sigmote.sp800_22.bits import Bits


@dataclass(frozen=True)
class Test:
    run: Callable[[Bits], list[float]]
    """A p-value for each label, or none if the test does not apply to this stream."""
    min_bits: int
    """Below this the test's approximations do not hold."""
    advised_bits: int = 0
    """What the standard recommends, where that is more."""
    labels: tuple[str, ...] = ("",)

    @property
    def name(self) -> str:
        return self.run.__name__


def _states(states: tuple[int, ...]) -> tuple[str, ...]:
    return tuple(f"x={state:+d}" for state in states)


TESTS = (
    Test(balance.frequency, 100),
    Test(balance.block_frequency, 128),
    Test(balance.runs, 100),
    Test(balance.longest_run, 128),
    Test(linear.rank, 38 * 1024),
    Test(balance.dft, 1000),
    # Five matches are expected in each of the 8 blocks.
    Test(patterns.non_overlapping_template, 8 * (5 * 512 + 8), labels=patterns.TEMPLATES),
    # Five blocks are expected in the rarest class.
    Test(patterns.overlapping_template, 72 * 1032, 1_000_000),
    Test(patterns.universal, 387_840),
    Test(linear.linear_complexity, 200 * 500, 1_000_000),
    # Each pattern is expected five times.
    Test(patterns.serial, 5 * 2**16, 2**19, ("p1", "p2")),
    Test(patterns.approximate_entropy, 2**16),
    Test(balance.cusum, 100, labels=("forward", "reverse")),
    # A fair walk of fewer steps all but never has the 500 cycles that these two need.
    Test(balance.random_excursions, 10_000, 1_000_000, _states(balance.EXCURSION_STATES)),
    Test(balance.random_excursions_variant, 10_000, 1_000_000, _states(balance.VARIANT_STATES)),
)
