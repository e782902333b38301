"""From p-values to verdicts: the proportion and uniformity of section 4.2, and what they add up to.

A run has 188 statistics, each of which a perfect source misses now and then. So a miss makes a test
weak, and only a miss that chance does not explain, among so many, makes it and the source fail.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

import numpy as np

from sigmote.sp800_22.balance import MIN_CYCLES
from sigmote.sp800_22.battery import TESTS, Test
from sigmote.sp800_22.distributions import at_least, goodness_of_fit
from sigmote.sp800_22.streams import Streams

ALPHA = 0.01
MIN_UNIFORMITY = 0.0001
MIN_STREAMS_FOR_UNIFORMITY = 10

_IMPOSSIBLE = 1e-10  # One stream this bad is not excused by the others.


class Verdict(StrEnum):
    PASS = "pass"
    WEAK = "weak"
    FAIL = "fail"
    NOT_APPLICABLE = "not applicable"


def min_passes(streams: int) -> int:
    """Three standard deviations below the expected number, rounded down as NIST's program does."""
    return max(1, int(streams * (1 - ALPHA) - 3 * math.sqrt(streams * ALPHA * (1 - ALPHA))))


@dataclass(frozen=True)
class Statistic:
    """One line of NIST's final report: one of a test's p-values, over the streams."""

    label: str
    p_values: tuple[float, ...]

    @property
    def passes(self) -> int:
        return sum(p >= ALPHA for p in self.p_values)

    @cached_property
    def uniformity(self) -> float | None:
        if len(self.p_values) < MIN_STREAMS_FOR_UNIFORMITY:
            return None
        return goodness_of_fit(np.histogram(self.p_values, 10, (0, 1))[0], [0.1] * 10)

    @cached_property
    def chance(self) -> float:
        """How likely a perfect source is to miss the standard this badly; 1 if it is met."""
        streams, lowest = len(self.p_values), min(self.p_values)
        if streams == 1:
            return lowest if lowest < ALPHA else 1.0
        chances = [lowest * streams if lowest < _IMPOSSIBLE else 1.0]
        if self.passes < min_passes(streams):
            chances.append(at_least(streams - self.passes, streams, ALPHA))
        if self.uniformity is not None and self.uniformity < MIN_UNIFORMITY:
            chances.append(self.uniformity)
        return min(chances)


@dataclass(frozen=True)
class Result:
    name: str
    streams: tuple[int, ...]
    """The streams to which the test applied, counted from 0."""
    statistics: tuple[Statistic, ...]
    note: str

    @property
    def p_values(self) -> list[float]:
        """Stream after stream, and within a stream in the order of `statistics`."""
        by_stream = zip(*(statistic.p_values for statistic in self.statistics), strict=True)
        return [p for stream in by_stream for p in stream]

    @property
    def proportion(self) -> float | None:
        p_values = self.p_values
        return sum(p >= ALPHA for p in p_values) / len(p_values) if p_values else None

    @property
    def uniformity(self) -> float | None:
        """The lowest of its statistics'."""
        values = [each.uniformity for each in self.statistics if each.uniformity is not None]
        return min(values, default=None)

    @property
    def verdict(self) -> Verdict:
        if not self.statistics:
            return Verdict.NOT_APPLICABLE
        worst = min(statistic.chance for statistic in self.statistics)
        among_its_own = worst * len(self.statistics)
        if among_its_own * len(TESTS) < ALPHA:
            return Verdict.FAIL
        excused = len(self.statistics) > 2 and among_its_own >= ALPHA
        return Verdict.PASS if worst == 1 or excused else Verdict.WEAK

    @property
    def passed(self) -> bool | None:
        return self.verdict is Verdict.PASS if self.statistics else None

    def to_json(self) -> dict[str, object]:
        return {
            "name": self.name,
            "passed": self.passed,
            "verdict": self.verdict,
            "note": self.note,
            "p_values": self.p_values,
            "streams": self.streams,
            "proportion": self.proportion,
            "uniformity": self.uniformity,
            "statistics": [
                {"label": each.label, "passes": each.passes, "uniformity": each.uniformity}
                for each in self.statistics
            ],
        }


@dataclass(frozen=True)
class Report:
    bits: int
    streams: int
    tests: tuple[Result, ...]

    def __getitem__(self, name: str) -> Result:
        return {test.name: test for test in self.tests}[name]

    def named(self, verdict: Verdict) -> list[str]:
        return [test.name for test in self.tests if test.verdict is verdict]

    @property
    def passed(self) -> bool | None:
        """Whether no test failed; None if none applied."""
        applied = any(test.statistics for test in self.tests)
        return not self.named(Verdict.FAIL) if applied else None

    def to_json(self) -> dict[str, object]:
        tests = [test.to_json() for test in self.tests]
        return {"passed": self.passed, "bits": self.bits, "streams": self.streams, "tests": tests}


def _note(test: Test, bits: int, applied: int, streams: int) -> str:
    if bits < test.min_bits:
        return f"needs {test.min_bits:,} bits"
    if applied < streams:
        where = f" in {streams - applied} of {streams} streams" if streams > 1 else ""
        return f"under {MIN_CYCLES} cycles{where}"
    return f"{test.advised_bits:,} bits are advised" if bits < test.advised_bits else ""


def assess(streams: Streams, progress: Callable[[int], None] = lambda done: None) -> Report:
    """Run every test on every stream. `progress` hears how many streams are done."""
    found: dict[Test, dict[int, list[float]]] = {test: {} for test in TESTS}
    for index, bits in enumerate(streams):
        for test in TESTS:
            if bits.count >= test.min_bits and (p_values := test.run(bits)):
                found[test][index] = p_values
        progress(index + 1)
    results = (
        Result(
            test.name,
            tuple(by_stream),
            tuple(map(Statistic, test.labels, zip(*by_stream.values(), strict=True))),
            _note(test, streams.bits, len(by_stream), streams.count),
        )
        for test, by_stream in found.items()
    )
    return Report(streams.bits, streams.count, tuple(results))
