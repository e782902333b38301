"""What every suite shares: the shape of a result, and fair timing against a peer."""

import os
import pkgutil
import platform
import statistics
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any

from sigmote._core import toolchain
from sigmote.errors import InputError

ROOT = Path(__file__).resolve().parent.parent


@dataclass
class Row:
    """One figure beside its peer's. Units are costs, so less is better."""

    name: str
    unit: str
    ours: float
    peer: float | None = None
    peer_name: str | None = None
    basis: str = "measured"
    details: dict[str, Any] = field(default_factory=dict)
    unlike: str | None = None
    """How the two sides' work differs, if it does. Their ratio is then no speedup."""

    @property
    def speedup(self) -> float | None:
        return self.peer / self.ours if self.peer and self.ours and not self.unlike else None


@dataclass
class Skipped:
    """A row that this machine cannot measure. Its published figures stay as they are."""

    name: str
    why: str


@dataclass
class Result:
    rows: list[Row]
    summary: dict[str, Any] = field(default_factory=dict)
    """Goes at the top of the JSON."""
    passed: bool = True


def figure(value: float | None) -> str:
    """Whole numbers as they are, and others to at least three digits."""
    if value is None:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int) or abs(value) >= 99.95 or value == 0:
        return f"{value:,.0f}"
    return f"{value:#.3g}"


@contextmanager
def one_core() -> Iterator[None]:
    """Pin this process, and those that it starts, to one core."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(allowed)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


class Timing(float):
    """The best of some rounds, which it remembers through a change of unit."""

    rounds: Sequence[float]

    @classmethod
    def of(cls, rounds: Sequence[float]) -> "Timing":
        best = cls(min(rounds))
        best.rounds = rounds
        return best

    def __mul__(self, factor: float) -> "Timing":
        return Timing.of([each * float(factor) for each in self.rounds])

    def __truediv__(self, divisor: float) -> float:
        return float(self) / divisor if isinstance(divisor, Timing) else self * (1 / divisor)

    __rmul__ = __mul__

    def __reduce__(self) -> tuple[type[float], tuple[float]]:
        return float, (float(self),)


def scatter(side: str, value: float | None) -> dict[str, float]:
    """The median of its rounds, and the distance between their quartiles as a share of that."""
    if not isinstance(value, Timing) or len(value.rounds) < 2:
        return {}
    low, median, high = statistics.quantiles(value.rounds, method="inclusive")
    return {f"{side}_median": median, f"{side}_spread": (high - low) / (median or 1)}


def interleave(sides: Mapping[str, Callable[[], float]], rounds: int = 25) -> dict[str, float]:
    """Each side's `Timing`. Turns alternate, so a busy machine slows all sides alike."""
    turns = [[measure() for measure in sides.values()] for _ in range(rounds)]
    return dict(zip(sides, map(Timing.of, zip(*turns, strict=True)), strict=True))


def rows_of_modules(package: str, words: Sequence[str]) -> list[Any]:
    """From `rows(wanted)` of each module, those whose names hold one of the words, or all."""

    def wanted(name: str) -> bool:
        return not words or any(word in name for word in words)

    rows: list[Row] = []
    for module in pkgutil.iter_modules(import_module(package).__path__):
        if not module.name.startswith("_"):
            rows += import_module(f"{package}.{module.name}").rows(wanted)
    if not rows:
        raise InputError(f"no row matches {' '.join(words)}; leave the words out to see all")
    return rows


def machine() -> dict[str, Any]:
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    facts = {key.strip(): value.strip() for key, _, value in (x.partition(":") for x in lines)}
    wanted = {"adx", "aes", "avx2", "avx512f", "avx512ifma", "sha_ni"}
    compiler = "clang" if "clang" in toolchain.run(["cc", "--version"]) else "gcc"
    return {
        "cpu": facts.get("model name", platform.processor()),
        "family": facts.get("cpu family"),
        "model": facts.get("model"),
        "features": sorted(wanted.intersection(facts.get("flags", "").split())),
        "cores": os.cpu_count(),
        "compiler": f"{compiler} {toolchain.run([compiler, '-dumpversion']).strip()}",
        "system": f"{platform.system()} {platform.machine()}",
    }
