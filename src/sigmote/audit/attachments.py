"""Proves that the content which rows name can be fetched, and is what they name."""

from collections.abc import Callable, Iterator
from functools import lru_cache

from sigmote import ipfs
from sigmote.archive import Period
from sigmote.audit import Audit
from sigmote.audit.device import Subject, during
from sigmote.audit.history import within
from sigmote.audit.results import Finding
from sigmote.errors import InputError
from sigmote.ledgers.base import Readable
from sigmote.rows import Row, format_time


def check(
    ledger: Readable,
    result: Audit,
    node: ipfs.Node,
    progress: Callable[[int], None] = lambda n: None,
) -> None:
    """Add a finding to `result` for each attachment that fails.

    It reads the history again, in the period that was asked for. A file's own period is no limit,
    since an attachment has the time at which it was last changed.
    """
    fault_of = lru_cache(4096)(lambda attachment: _fault(node, attachment))
    done = 0
    for audit in result.devices:
        audit.attachments = 0
        for stream, sequence, row in _attached(ledger, audit.subject, result.wishes.period):
            audit.attachments += 1
            if fault := fault_of(row.attachment):
                finding = Finding(
                    *fault,
                    device=audit.subject.device.name,
                    stream=stream.hex(),
                    sequence=sequence,
                    time=format_time(row.time_ns),
                )
                audit.tally.add(finding)
                result.tally.add(finding)
            else:
                audit.attachments_verified += 1
            progress(done := done + 1)


def _attached(
    ledger: Readable, subject: Subject, period: Period
) -> Iterator[tuple[bytes, int, Row]]:
    for span in within(subject.spans(during(ledger, period, subject.readers)), period):
        rows = span.block if span.block and span.block.attachments else ()
        for sequence, row in enumerate(rows, span.first):
            if row.attachment:
                yield span.stream.id, sequence, row


def _fault(node: ipfs.Node, attachment: bytes) -> tuple[str, str] | None:
    """A kind of finding, and its reason."""
    try:
        node.check(ipfs.Cid(attachment))
    except ipfs.Mismatch as error:
        return "tampered", str(error)
    except (ipfs.Unavailable, InputError) as error:
        return "unavailable", str(error)
    return None
