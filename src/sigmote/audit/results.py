"""What an audit finds, in memory that does not grow with the rows."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace

from sigmote.errors import QUOTING

Wording = Callable[[str], str]
"""Says a message of the library in the caller's terms. It is never given what was signed."""

MAX_FINDINGS = 1000
COUNTS = ("rows", "committed", "verified", "lost", "duplicates", "altered")

# Each kind of finding, and the count that its rows go to. Those of the frame are of no row.
KINDS = {
    "changed": "altered",
    "moved": "altered",
    "removed": "altered",
    "unproven": "altered",
    "unlinked": "altered",
    "inserted": "lost",
    "absent": "lost",
    "gap": "lost",
    "missing": "lost",
    "undone": "lost",
    "duplicate": "duplicates",
    "tampered": "altered",
    "unavailable": "lost",
    "uncompared": "sealed",
    "note": "frame",
    "column": "frame",
    "conflict": "conflicts",
    "corrected": "corrections",
}
_RARE = ("conflicts", "corrections", "completed", "sealed", "repeats", "skipped")


def seconds(length_ns: int | None) -> float | None:
    """For JSON, in which whole seconds have no fraction."""
    return length_ns and (length_ns / 10**9 if length_ns % 10**9 else length_ns // 10**9)


@dataclass(frozen=True)
class Difference:
    channel: str | None
    """None for the row's time."""
    file: str | None
    ledger: str | None

    def __str__(self) -> str:
        name = "the time" if self.channel is None else self.channel
        return (
            f"{name} is {self.file or 'empty'} in the file, {self.ledger or 'empty'} on the ledger"
        )


@dataclass(frozen=True)
class Finding:
    """Something wrong with `count` consecutive rows. The other fields describe the first."""

    kind: str
    reason: str = ""
    count: int = 1
    row: int | None = None
    """Of the file, from 1."""
    line: int | None = None
    device: str | None = None
    stream: str | None = None
    sequence: int | None = None
    time: str | None = None
    differences: tuple[Difference, ...] = ()

    def continues(self, earlier: Finding) -> bool:
        def after(number: int | None) -> int | None:
            return None if number is None else number + earlier.count

        expected = (earlier.kind, earlier.reason, earlier.stream, after(earlier.sequence))
        return (
            not self.differences
            and self.kind not in QUOTING
            and (self.kind, self.reason, self.stream, self.sequence) == expected
            and self.row == after(earlier.row)
        )

    def worded(self, wording: Wording) -> Finding:
        """Some reasons quote what was signed."""
        return self if self.kind in QUOTING else replace(self, reason=wording(self.reason))

    @property
    def place(self) -> str:
        def numbers(noun: str, first: int) -> str:
            last = first + self.count - 1
            return f"{noun} {first}" if last == first else f"{noun}s {first} to {last}"

        if KINDS[self.kind] == "frame":
            return "the file"
        if self.row is not None:
            return f"{numbers('row', self.row)} ({'from ' * (self.count > 1)}line {self.line})"
        stream = f"device {self.device}, stream {(self.stream or '')[:8]}"
        time = f" ({'from' if self.count > 1 else 'at'} {self.time})" if self.time else ""
        return f"{stream}, {numbers('sequence number', self.sequence or 0)}{time}"

    @property
    def detail(self) -> str:
        return "; ".join(map(str, self.differences)) or self.reason

    def __str__(self) -> str:
        return f"{self.place}: {self.kind}: {self.detail}"


@dataclass
class Tally:
    counts: Counter[str] = field(default_factory=Counter)
    """By the names in COUNTS and KINDS."""
    findings: list[Finding] = field(default_factory=list)
    omitted: int = 0
    """Rows whose findings were counted but not kept."""

    def add(self, finding: Finding) -> None:
        self.counts[finding.kind] += finding.count
        self.counts[KINDS[finding.kind]] += finding.count
        self._keep(finding)

    def omit(self, kind: str, count: int) -> None:
        """As `add`, once the tally is full."""
        self.counts.update({kind: count, KINDS[kind]: count})
        self.omitted += count

    @property
    def full(self) -> bool:
        """Whether a finding has been omitted, as all later ones will be."""
        return bool(self.omitted)

    def merge(self, other: Tally) -> None:
        self.counts += other.counts
        self.omitted += other.omitted
        for finding in other.findings:
            self._keep(finding)

    def _keep(self, finding: Finding) -> None:
        if self.findings and finding.continues(last := self.findings[-1]):
            self.findings[-1] = replace(last, count=last.count + finding.count)
        elif len(self.findings) < MAX_FINDINGS or KINDS[finding.kind] == "frame":
            self.findings.append(finding)
        else:
            self.omitted += finding.count

    @property
    def clean(self) -> bool:
        return not any(self.counts[kind] for kind in KINDS)

    def totals(self) -> dict[str, int]:
        names = (*COUNTS, *(name for name in _RARE if self.counts[name]))
        return {name: self.counts[name] for name in names}

    def to_json(self) -> dict[str, object]:
        return {
            **self.totals(),
            "kinds": {kind: self.counts[kind] for kind in KINDS if self.counts[kind]},
            "findings": [asdict(finding) for finding in self.findings],
            "omitted": self.omitted,
        }
