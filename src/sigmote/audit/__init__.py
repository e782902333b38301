"""Proves what a ledger holds, and a file against it. docs/operate/audit.md says what that means."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from sigmote.audit.compare import Comparison, Extent, whole_copies
from sigmote.audit.device import DeviceAudit, Subject, Watcher, Wishes, audit_device, subjects
from sigmote.audit.results import Tally
from sigmote.audit.spool import Spool, spool
from sigmote.ledgers import Ledger
from sigmote.ledgers.base import Basis
from sigmote.rows import Row, format_time

__all__ = ["Audit", "Extent", "Subject", "Wishes", "audit_device", "of_file", "subjects"]


@dataclass
class Audit:
    tally: Tally
    devices: list[DeviceAudit]
    """With a file, only the device that sent it."""
    comparison: Comparison | None = None
    basis: Basis | None = None
    """From `Ledger.pinned`."""

    @classmethod
    def of_ledger(cls, devices: list[DeviceAudit]) -> "Audit":
        tally = Tally()
        for device in devices:
            tally.merge(device.tally)
        return cls(tally, devices)

    @property
    def passed(self) -> bool:
        """A file that was sent again, whole, is still proven. Any other duplicate is a fault."""
        counts = self.tally.counts
        repeats = max(len(self.comparison.copies) - 1, 0) if self.comparison else 0
        resent = repeats * counts["rows"]
        if self.comparison and counts["sealed"]:
            return False  # Rows that could not be read prove no file.
        return not (counts["lost"] or counts["altered"] or counts["duplicates"] > resent)

    def basis_json(self) -> dict[str, object]:
        if not self.basis:
            return {}
        block = self.basis.block
        return {
            "block": {
                "number": block.number,
                "hash": block.hash,
                "time": format_time(block.time_ns),
            },
            "nodes": list(self.basis.nodes),
            "nodes_not_compared": list(self.basis.absent),
            "complete": self.basis.complete,
        }

    def to_json(self) -> dict[str, object]:
        result = {"passed": self.passed, **self.tally.to_json(), **self.basis_json()}
        if self.comparison:
            result |= {"copies": len(self.comparison.copies), "other_rows": self.comparison.others}
        return result | {"devices": [device.to_json() for device in self.devices]}


@contextmanager
def of_file(
    ledger: Ledger,
    rows: Iterable[tuple[int, Row]],
    candidates: Sequence[Subject],
    wishes: Wishes,
    extent: Extent = "batches",
    watcher: Watcher = lambda span: None,
) -> Iterator[Audit]:
    """Prove `rows`, each with its line, against whichever of `candidates` fits them best.

    One device must account for the whole file. `Audit.comparison` works until the block ends.
    """
    with spool() as kept:
        kept.add_file(rows)

        def fetch(subject: Subject) -> DeviceAudit:
            kept.clear_ledger()
            return audit_device(ledger, subject, wishes, kept.add_span, watcher)

        sender = _sender(kept, [each for each in candidates if each.streams], fetch)
        comparison = Comparison(kept, sender.subject.device.name if sender else None, extent)
        if sender and sender.trace:
            for position in comparison.flaws():
                sender.trace.mark(position, "altered")
        yield Audit(comparison.tally, [sender] if sender else [], comparison)


def _sender(
    kept: Spool, candidates: Sequence[Subject], fetch: Callable[[Subject], DeviceAudit]
) -> DeviceAudit | None:
    """The audit of the likeliest sender, whose rows are then the ones in `kept`."""
    if len(candidates) < 2:
        return fetch(candidates[0]) if candidates else None
    kept.sql.execute("CREATE INDEX file_time ON file (time)")
    scores = []
    with kept.digests("file") as file:
        for subject in candidates:
            audit = fetch(subject)
            with kept.digests("ledger") as ledger:
                if whole_copies(kept, file, ledger):
                    return audit
            shared = [_shared(kept, column) for column in ("digest", "time")]
            unread = audit.tally.counts["sealed"]
            scores.append([*shared, unread > 0, -abs(unread - len(file))])
    best = candidates[scores.index(max(scores))]
    return audit if best is audit.subject else fetch(best)


def _shared(kept: Spool, column: str) -> int:
    query = (
        f"SELECT count(DISTINCT {column}) FROM ledger WHERE {column} IN (SELECT {column} FROM file)"
    )
    return kept.scalar(query)
