"""Proves what a ledger holds, and a file against it. docs/operate/audit.md says what that means."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from time import time_ns

from sigmote.archive import Period
from sigmote.audit import export, exported
from sigmote.audit.compare import Comparison
from sigmote.audit.device import DeviceAudit, Subject, Watcher, Wishes, audit_device, subjects
from sigmote.audit.excursions import Excursion, Watch
from sigmote.audit.pairing import Extent
from sigmote.audit.proving import Proof, Prover, Rows
from sigmote.audit.results import Tally
from sigmote.audit.sendings import MAX_UNCHECKED
from sigmote.audit.silences import Silence
from sigmote.blocks import Spool, Words
from sigmote.devices import ids
from sigmote.errors import InputError
from sigmote.ledgers.base import Basis, Readable
from sigmote.rows import format_time

__all__ = [
    "Audit",
    "Extent",
    "Subject",
    "Wishes",
    "audit_device",
    "of_export",
    "of_file",
    "subjects",
]


@dataclass
class Audit:
    tally: Tally
    devices: list[DeviceAudit]
    """With a file, only the devices that sent it."""
    comparison: Comparison | None = None
    basis: Basis | None = None
    wishes: Wishes = field(default_factory=Wishes)
    comparisons: list[Comparison] = field(default_factory=list)
    """An export has one for each of its devices. `comparison` is the first, or one that failed."""

    @classmethod
    def of_ledger(cls, devices: list[DeviceAudit]) -> "Audit":
        tally = Tally()
        for device in devices:
            tally.merge(device.tally)
        return cls(tally, devices, wishes=devices[0].wishes if devices else Wishes())

    @property
    def is_whole(self) -> bool:
        """Whether the rows are proven, and a file is what they say. To have sent a row twice is no
        fault of a file."""
        counts = self.tally.counts
        faults = "lost", "altered", "frame", "sealed" if self.comparison else "duplicates"
        return not any(counts[name] for name in faults)

    @property
    def passed(self) -> bool:
        counts, wishes = self.tally.counts, self.wishes
        corrected = counts["corrections"] and not wishes.accept_corrections
        silent = wishes.expect_every_ns and self.silences
        return self.is_whole and not (counts["conflicts"] or corrected or silent or self.is_blind)

    @property
    def is_blind(self) -> bool:
        """Whether sealed rows may hide what was asked about."""
        asked = self.wishes.expect_every_ns or self.wishes.limits
        return bool(asked) and any(each.tally.counts["sealed"] for each in self.devices)

    @property
    def period(self) -> tuple[int | None, int | None]:
        """As it was asked for, and else the times of the first and the last row."""
        ends = [end for each in self.comparisons for end in each.period or ()]
        paces = (each.pace for each in self.devices if not self.comparison)
        ends += [end for pace in paces for end in (pace.first_ns, pace.last_ns) if end is not None]
        since, until = self.wishes.period.since_ns, self.wishes.period.until_ns
        return (
            min(ends, default=None) if since is None else since,
            max(ends, default=None) if until is None else until,
        )

    @property
    def silences(self) -> list[Silence]:
        """Without a file or an end, a device is expected up to the verdict's block, and is
        otherwise held to the latest row of any."""
        now = (self.basis and self.basis.block.time_ns) or time_ns()
        since, until = self.wishes.period.since_ns, self.wishes.period.until_ns
        if until is None and not self.comparison:
            until = now if self.wishes.expect_every_ns else self.period[1]
        period = Period(since, until and min(until, now))
        return [each for device in self.devices for each in device.silences(period)]

    @property
    def watches(self) -> list[Watch]:
        return [each for device in self.devices for each in device.watches]

    @property
    def excursions(self) -> list[Excursion]:
        return [each for watch in self.watches for each in watch.excursions]

    def check_limits(self) -> None:
        """A limit that no value can break would only look like a check."""
        for limit in self.wishes.limits if self.devices or not self.comparison else ():
            own = [watch for watch in self.watches if watch.limit == limit]
            if own and (any(w.values for w in own) or not any(w.worded for w in own)):
                continue
            names = [*dict.fromkeys(name for each in self.devices for name in each.channels)]
            remedy = f"name one of {', '.join(map(repr, names[:20]))}"
            if not names or any(each.tally.counts["sealed"] for each in self.devices):
                remedy = "check `device=`, and give `decrypt_with=` if the rows are sealed"
            raise InputError(
                f"`limit=` names {limit.channel!r}, in which no audited device has numbers"
                + " around that period" * bool(self.wishes.period),
                remedy,
            )

    @property
    def unchecked(self) -> dict[str, str]:
        """The columns, lines and rows that the verdict does not cover, each with why."""
        found = {k: v for each in self.comparisons for k, v in each.frame.unchecked.items()}
        for device in () if self.comparison else self.devices:
            found |= device.notes.unchecked()
        for limit in self.wishes.limits:
            own = [watch for watch in self.watches if watch.limit == limit]
            if worded := sum(watch.worded for watch in own):
                found[str(limit)] = f"for {worded:,} cells that have text and no number"
            elif not any(watch.values for watch in own):
                found[str(limit)] = "the period has no value of that channel"
        return dict(islice(found.items(), MAX_UNCHECKED))

    def fates(self, rows: range) -> Words:
        """How some rows of one device compare with the file, numbered through all the devices."""
        for each in self.comparisons:
            if rows.start < each.shown_rows:
                break
            rows = range(rows.start - each.shown_rows, rows.stop - each.shown_rows)
        return each.fates(rows)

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
            "offline": self.basis.offline,
            "vouched": self.basis.vouched,
        }

    def to_json(self) -> dict[str, object]:
        period = dict(zip(("since", "until"), map(format_time, self.period), strict=True))
        result = {"passed": self.passed, **self.tally.to_json(), "period": period}
        result |= self.basis_json() | self.unchecked_json()
        result |= {
            "silences": [each.to_json() for each in self.silences],
            "silences_omitted": sum(device.pace.omitted for device in self.devices),
            "excursions": [each.to_json() for each in self.excursions],
            "excursions_omitted": sum(watch.omitted for watch in self.watches),
        }
        if self.comparison:
            result |= self.comparison.to_json()
        return result | {"devices": [device.to_json() for device in self.devices]}


def _of_proofs(proofs: Sequence[Proof], wishes: Wishes) -> Audit:
    tally, comparisons = Tally(), [proof.comparison for proof in proofs]
    for each in comparisons:
        tally.merge(each.tally)
    telling = min(comparisons, key=lambda each: each.is_clean)
    senders = [proof.sender for proof in proofs if proof.sender]
    return Audit(tally, senders, telling, None, wishes, comparisons)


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
    with its line. One device must account for the whole file.
    """
    senders = [each for each in candidates if each.streams]
    yield _of_proofs([Prover(ledger, wishes, extent, watcher).prove(rows, senders)], wishes)


def of_export(
    ledger: Readable,
    path: Path,
    candidates: Sequence[Subject],
    wishes: Wishes,
    extent: Extent = "batches",
    watcher: Watcher = lambda span: None,
) -> Audit:
    """Prove what `read` wrote as CSV: each device's rows against that device. Unless a period is
    wished, it is held to the one that it states."""
    chosen = {export.inert(each.device.name): each for each in candidates}
    known = {export.inert(ids.show(key.device)) for key in ledger.keys()}  # noqa: SIM118
    with closing(Spool()) as kept:
        sheet = exported.read(path, kept)
        wishes = replace(wishes, period=wishes.period or sheet.period)
        prover = Prover(ledger, wishes, extent, watcher)
        proofs = [
            prover.prove_file(file, [chosen[name]] if name in chosen else [])
            for name, file in sheet.files.items()
            if name in chosen or name not in known
        ]
    result = _of_proofs(proofs or [prover.prove([], candidates)], wishes)
    senders = {name for name, each in chosen.items() if each.streams}
    result.comparisons[0].frame.unchecked |= (
        {name: "what an earlier audit found" for name in sheet.remarks if name != "period"}
        | dict.fromkeys(sorted(sheet.files.keys() & known - chosen.keys()), "a device not chosen")
        | dict.fromkeys(sorted(senders - sheet.files.keys()), "a device without a row in the file")
    )
    return result
