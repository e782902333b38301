"""Proves what a ledger holds, and a file against it. docs/operate/audit.md says what that means."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import islice

from sigmote.audit.compare import Comparison
from sigmote.audit.device import DeviceAudit, Subject, Watcher, Wishes, audit_device, subjects
from sigmote.audit.pairing import Extent
from sigmote.audit.proving import Prover, Rows
from sigmote.audit.results import Tally
from sigmote.audit.sendings import MAX_UNCHECKED
from sigmote.ledgers.base import Basis, Readable
from sigmote.rows import format_time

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
        faults = counts["lost"] or counts["altered"] or counts["frame"]
        return not (faults or counts["duplicates"] > resent)

    @property
    def unchecked(self) -> dict[str, str]:
        """The columns and lines that the verdict does not cover, each with why."""
        if self.comparison:
            found = self.comparison.frame.unchecked
        else:
            found = {k: v for each in self.devices for k, v in each.notes.unchecked().items()}
        return dict(islice(found.items(), MAX_UNCHECKED))

    def unchecked_json(self) -> dict[str, object]:
        return {"unchecked": list(self.unchecked), "unchecked_why": self.unchecked}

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
        result |= self.unchecked_json()
        if self.comparison:
            result |= {"copies": len(self.comparison.copies), "other_rows": self.comparison.others}
        return result | {"devices": [device.to_json() for device in self.devices]}


@contextmanager
def of_file(
    ledger: Readable,
    rows: Rows,
    candidates: Sequence[Subject],
    wishes: Wishes,
    extent: Extent = "batches",
    watcher: Watcher = lambda span: None,
) -> Iterator[Audit]:
    """Prove a file against whichever of `candidates` fits it best.

    Give its `Readings`, so that the lines around its table are compared too, or else rows, each
    with its line. One device must account for the whole file. `Audit.comparison` works until the
    block ends.
    """

    def fetch(subject: Subject, keep: Watcher) -> DeviceAudit:
        return audit_device(ledger, subject, wishes, keep, watcher)

    with ExitStack() as stack:
        senders = [each for each in candidates if each.streams]
        proof = Prover(stack, senders, fetch, extent, wishes.skip_bad_rows).prove(rows)
        sender, comparison = proof.sender, proof.comparison
        if sender:
            comparison.tally.counts["repeats"] = sender.tally.counts["repeats"]
        if sender and sender.trace:
            for positions in comparison.flaws():
                sender.trace.mark(positions, "altered")
        yield Audit(comparison.tally, [sender] if sender else [], comparison)
