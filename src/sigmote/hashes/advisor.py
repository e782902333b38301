"""Rank the hashes for a job, and say what the ranking cannot: what a ledger leaves no choice in."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any, Literal

from sigmote.errors import InputError
from sigmote.hashes import facts, survey
from sigmote.hashes.facts import LEDGER_FLOOR, PAPER_CYCLES, PAPER_SIZES, Strength

MAX_SIZE = 1 << 20

Attack = Literal["collision", "preimage", "second-preimage"]
Order = Literal["time", "code", "ram"]

_SUPERLATIVES = {"time": "fastest", "code": "smallest", "ram": "lightest in RAM"}


@dataclass(frozen=True)
class Needs:
    target: str = "host"
    size: int = 64
    security: int = 128
    attack: Attack = "collision"
    flash: int | None = None
    ledger: str | None = None
    order: Order = "time"

    def __post_init__(self) -> None:
        if not 0 <= self.size <= MAX_SIZE:
            raise InputError(f"give a message size of 0 to {MAX_SIZE} bytes; longer ranks the same")
        if self.ledger is not None and self.ledger not in facts.LEDGERS:
            known = ", ".join(facts.LEDGERS)
            raise InputError(f"there is no ledger named {self.ledger!r}; use one of {known}")


@dataclass(frozen=True)
class Candidate:
    name: str
    nanoseconds: float
    cycles: int
    code_bytes: int | None
    ram_bytes: int
    strength: Strength
    bits: int
    """Its strength against the attack that matters here."""
    too_weak: bool
    too_large: bool
    dictated: bool

    @property
    def fits(self) -> bool:
        return not self.too_weak and not self.too_large


@dataclass(frozen=True)
class Advice:
    needs: Needs
    measured: survey.Survey
    ranking: list[Candidate]
    """Those that fit, best first; then the others."""

    @property
    def best(self) -> Candidate | None:
        return self.ranking[0] if self.ranking[0].fits else None

    @property
    def choice(self) -> Candidate | None:
        """The best, or a ledger's main hash; None unless all that the ledger dictates fits."""
        if self.needs.ledger is None:
            return self.best
        forced = [self._named(name) for name in facts.LEDGERS[self.needs.ledger].uses]
        return forced[0] if all(each.fits for each in forced) else None

    def _named(self, name: str) -> Candidate:
        return next(each for each in self.ranking if each.name == name)

    def _on_ledger(self, ledger: facts.Ledger) -> Iterator[str]:
        for name, use in ledger.uses.items():
            yield f"{ledger.title} dictates {name} for {use}: there you have no choice."
            forced = self._named(name)
            if forced.too_weak:
                yield f"{name} gives only {forced.bits} of the {self.needs.security} bits you need."
            if forced.too_large:
                yield f"{name} needs {forced.code_bytes:,} bytes of code; raise the flash budget."
        if self.best and not self.best.dictated:
            best = _SUPERLATIVES[self.needs.order]
            yield f"For data that only you check, {self.best.name} is the {best} that fits."

    def _on_free_choice(self) -> Iterator[str]:
        if self.best:
            yield f"Choose {self.best.name}: it is the {_SUPERLATIVES[self.needs.order]} that fits."
        rules = (f"{each.title} {' and '.join(each.uses)}" for each in facts.LEDGERS.values())
        yield f"A ledger dictates its own hash (see `ledger=`): {', '.join(rules)}."

    def _on_no_fit(self) -> str:
        if strong := [each for each in self.ranking if not each.too_weak]:
            smallest = min(strong, key=lambda each: each.code_bytes or 0)
            return (
                f"No hash fits: the smallest that is strong enough, {smallest.name}, needs "
                f"{smallest.code_bytes:,} bytes of code. Raise the flash budget."
            )
        most = max(each.bits for each in self.ranking)
        return f"No hash fits: the strongest gives {most} bits. Lower the security level."

    def remarks(self) -> list[str]:
        """The advice in plain words, the main point first."""
        ledger = facts.LEDGERS.get(self.needs.ledger or "")
        said = [] if self.best else [self._on_no_fit()]
        said += self._on_ledger(ledger) if ledger else self._on_free_choice()
        weak = sorted(each.name for each in self.ranking if each.strength.collision < LEDGER_FLOOR)
        said.append(
            f"Too weak for any ledger, with collisions under {LEDGER_FLOOR} bits of work, since "
            f"two records could then share one signature: {', '.join(weak)}."
        )
        if self.needs.flash is not None and any(each.code_bytes is None for each in self.ranking):
            said.append("This build could not measure code sizes, so the budget was not applied.")
        return said

    def beside_paper(self) -> list[dict[str, Any]]:
        return [
            {"name": name, "bytes": size, "ours": self.measured.cycles(name, size), "paper": theirs}
            for name, cycles in PAPER_CYCLES.items()
            for size, theirs in zip(PAPER_SIZES, cycles, strict=True)
        ]

    def to_json(self) -> dict[str, Any]:
        return {
            "needs": asdict(self.needs),
            "machine": self.measured.machine,
            "hertz": round(self.measured.hertz),
            "basis": self.measured.basis,
            "choice": self.choice.name if self.choice else None,
            "remarks": self.remarks(),
            "ranking": [asdict(each) | {"fits": each.fits} for each in self.ranking],
            "paper": {
                "source": facts.PAPER,
                "machine": facts.PAPER_MACHINE,
                "cycles": self.beside_paper(),
            },
        }


def _candidate(name: str, needs: Needs, measured: survey.Survey) -> Candidate:
    cost, strength = measured.costs[name], facts.strength(name, needs.size)
    bits = getattr(strength, needs.attack.replace("-", "_"))
    return Candidate(
        name=name,
        nanoseconds=round(cost.nanoseconds[needs.size], 1),
        cycles=measured.cycles(name, needs.size),
        code_bytes=cost.code_bytes,
        ram_bytes=cost.ram_bytes,
        strength=strength,
        bits=bits,
        too_weak=bits < needs.security,
        too_large=needs.flash is not None and (cost.code_bytes or 0) > needs.flash,
        dictated=needs.ledger is not None and name in facts.LEDGERS[needs.ledger].uses,
    )


def rank(needs: Needs, measured: survey.Survey) -> Advice:
    def place(each: Candidate) -> tuple[bool, float, float]:
        figures = {"time": each.nanoseconds, "code": each.code_bytes or 0, "ram": each.ram_bytes}
        return not each.fits, figures[needs.order], each.nanoseconds

    candidates = (_candidate(name, needs, measured) for name in measured.costs)
    return Advice(needs, measured, sorted(candidates, key=place))


def advise(needs: Needs, advance: survey.Advance = lambda _: None) -> Advice:
    """Measure every hash on the target, and rank them."""
    return rank(needs, survey.take(needs.target, [needs.size, *PAPER_SIZES], advance))
