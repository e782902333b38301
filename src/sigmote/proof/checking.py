"""Runs the audit on the slice of an archive that a proof is."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from sigmote import audit
from sigmote.archive import Period
from sigmote.audit import Audit, Subject, Wishes
from sigmote.audit.history import within
from sigmote.blocks import NO_TIME
from sigmote.devices import Roster
from sigmote.ledgers.base import Readable
from sigmote.ledgers.ties import Untrue, require
from sigmote.proof.claims import Claims, Stretch
from sigmote.proof.document import Document
from sigmote.proof.evidence import Evidence
from sigmote.proof.verdict import Verdict

MAX_ROWS = 50_000_000
_NO_MATCH = "No row matches. Is it this period's file, and was it sent with a `timezone=ZONE`?"

Compare = Callable[[Readable, Sequence[Subject], Wishes], Audit]
"""Holds a file against a source of batches."""


def _measured(verdict: Verdict, period: Period, subject: Subject, source: Readable) -> None:
    """Counts the rows of each stretch, and those outside the period."""
    stretches = verdict.stretches
    order = sorted(
        range(len(stretches)), key=lambda at: (stretches[at].stream, stretches[at].first)
    )
    starts = [(stretches[at].stream, stretches[at].first) for at in order]
    for whole in subject.spans(source):
        require(whole.state in ("verified", "marker", "repeat", "outside", "gap"), whole.cause)
        verdict.outside += whole.size
        for span in within([whole], period) if whole.size else ():
            at = order[bisect_right(starts, (span.stream.id, span.first)) - 1]
            own, times = stretches[at], np.asarray(span.block.times if span.block else ())
            known = [t for t in (own.first_ns, own.last_ns) if t is not None]
            if len(times := times[times != NO_TIME]):
                known += int(times.min()), int(times.max())
            first_ns, last_ns = min(known, default=None), max(known, default=None)
            stretches[at] = replace(
                own, rows=own.rows + span.size, first_ns=first_ns, last_ns=last_ns
            )
            verdict.outside -= span.size


def _faults(result: Audit, about: str) -> list[str]:
    accepted = "corrected" if result.wishes.accept_corrections else None
    found = [f"{about}{each}" for each in result.tally.findings if each.kind != accepted]
    return [] if result.passed else found or [f"{about}it does not pass the audit"]


def check(
    proof: Document,
    pins: Sequence[str] = (),
    wishes: Wishes | None = None,
    compare: Compare | None = None,
) -> Verdict:
    # A block's time cannot place a row that has none: the maker could take the block away.
    period = Period(proof.since_ns, proof.until_ns, untimed=True)
    wishes = replace(wishes or Wishes(), period=period)
    stretches = [Stretch(each.id, *part) for each in proof.streams for part in each.parts]
    try:
        require(
            sum(each.count for each in stretches) <= MAX_ROWS, "it has more rows than a proof may"
        )
        evidence = Evidence(proof)
        verdict = Verdict([], Claims(evidence, pins), stretches=stretches)
        source = evidence.slice
        device = Roster(source).devices[proof.device]
        subject = Subject(device, source.streams(), is_excerpt=True, stated=evidence.stated)
        _measured(verdict, period, subject, source)
        require(verdict.rows, "it has no row in its period")
    except Untrue as fault:
        return Verdict([str(fault)])
    history = verdict.history = Audit.of_ledger([audit.audit_device(source, subject, wishes)])
    verdict.faults += _faults(history, "")
    if compare:
        verdict.file = compare(source, [subject], wishes)
        if not verdict.file.is_whole:
            faults = _faults(verdict.file, "In the file: ")
            verdict.faults += [each.replace(": the file: ", ": ", 1) for each in faults]
            if not verdict.file.tally.counts["verified"]:
                verdict.faults.append(_NO_MATCH)
    return verdict
