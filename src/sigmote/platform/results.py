"""What one job cost. Every figure is for one repetition, and is simulated."""

from dataclasses import asdict, dataclass, field
from typing import Any

from sigmote.platform.jobs import Job


@dataclass(frozen=True)
class Result:
    job: Job
    virtual_ns: int
    breakdown: dict[str, int]
    """Nanoseconds by stage; they add up to `virtual_ns`."""
    energy_uj: float
    energy_breakdown_uj: dict[str, float]
    bus_bytes: float
    """Register accesses and DMA together."""
    dma_bytes: float
    interrupts: float
    instructions: float
    stall_ns: int
    """The CPU waiting for the bus."""
    idle_ns: int
    """The CPU asleep."""
    busy_ns: dict[str, int]
    """By accelerator."""
    output: bytes = b""
    details: dict[str, Any] = field(default_factory=dict)
    profile: list[dict[str, Any]] = field(default_factory=list)
    console: str = field(default="", compare=False, repr=False)

    def to_json(self) -> dict[str, Any]:
        content = asdict(self)
        del content["console"]
        content["output"] = self.output.hex()
        return content

    @classmethod
    def from_json(cls, content: dict[str, Any]) -> "Result":
        job = Job(**{**content["job"], "arguments": tuple(content["job"]["arguments"])})
        return cls(**{**content, "job": job, "output": bytes.fromhex(content["output"])})


def duration(ns: float) -> str:
    for unit, scale in (("s", 1e9), ("ms", 1e6), ("µs", 1e3)):
        if abs(ns) >= scale:
            return f"{ns / scale:.4g} {unit}"
    return f"{ns:.0f} ns"


def energy(uj: float) -> str:
    for unit, scale in (("J", 1e6), ("mJ", 1e3)):
        if uj >= scale:
            return f"{uj / scale:,.4g} {unit}"
    return f"{uj:.3g} µJ" if uj < 100 else f"{uj:.0f} µJ"


def lifetime(days: float) -> str:
    for unit, scale, least in (("years", 365.25, 730), ("days", 1, 2)):
        if days >= least:
            return f"{days / scale:.3g} {unit}"
    return f"{days * 24:.3g} hours"


def consumer(key: str) -> str:
    """A key of an energy's breakdown, in words."""
    kind, _, name = key.partition(".")
    words = {"cpu": "CPU awake", "sleep": "CPU asleep", "leakage": f"{name} between jobs"}
    return words.get(kind, name or kind)


def amount(size: float) -> str:
    for unit, scale in (("MiB", 1 << 20), ("KiB", 1 << 10)):
        if size >= scale:
            return f"{size / scale:.3g} {unit}" if size < 999 * scale else f"{size:,.0f} B"
    return f"{size:.0f} B"
