"""Which of a device's batches a proof holds."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby

import numpy as np

from sigmote import batch, merkle
from sigmote.archive import Period
from sigmote.audit.history import Sending, Span, within
from sigmote.audit.loops import Array
from sigmote.blocks import NO_TIME
from sigmote.ledgers.base import Committed


@dataclass(eq=False)
class Candidate:
    """A batch near the period."""

    source: Committed
    header: batch.Header
    names: list[str] | None = None
    wanted: list[int] = field(default_factory=list)
    """The sequence numbers of its rows in the period."""
    markers: list[int] = field(default_factory=list)
    """Those that are no row."""
    rows: int = 0
    unread: Span | None = None
    sendings: list[tuple[range, Sending | None]] = field(default_factory=list)
    """Its rows' sequence numbers, and what they were sent under."""
    times: list[tuple[Sending | None, Array]] = field(default_factory=list)
    """Those of its rows in the period."""

    @property
    def is_bare(self) -> bool:
        """Whether it discloses no row."""
        return not (self.rows or self.unread)


def candidates(spans: Iterable[Span], period: Period) -> dict[bytes, list[Candidate]]:
    """By stream, in order."""
    streams: dict[bytes, list[Candidate]] = {}
    for span in spans:
        if not span.source:
            continue
        found = streams.setdefault(span.stream.id, [])
        if not found or found[-1].source is not span.source:
            found.append(Candidate(span.source, batch.read_header(span.source.batch)))
        each = found[-1]
        if span.state in ("sealed", "missing", "unproven", "duplicate"):
            each.unread = span
        elif span.block and span.size:
            each.rows += span.size
            sending = span.sending if span.covered else None
            each.sendings.append((range(span.first, span.first + span.count), sending))
            for part in within([span], period):
                each.wanted += range(part.first, part.first + part.count)
                each.times.append((sending, np.array(part.block.times if part.block else ())))
        elif span.state == "marker":
            each.markers.append(span.first)
        if span.block is not None:
            each.names = span.block.names
    return streams


def is_contested(found: Iterable[Candidate]) -> bool:
    """Whether two sendings have rows at one time of the period."""
    times: dict[Sending | None, list[Array]] = {}
    for sending, some in (pair for each in found for pair in each.times):
        times.setdefault(sending, []).append(some[some != NO_TIME])
    distinct = [np.unique(np.concatenate(each)) for each in times.values()]
    return len(distinct) > 1 and len(np.unique(np.concatenate(distinct))) < sum(map(len, distinct))


def unshown(stream: list[Candidate], parts: list[tuple[int, int]]) -> Iterator[tuple[int, Sending]]:
    """Each part's first row that is of another sending than the row shown before it, and whose
    note lies before the part."""
    spans, latest = [pair for each in stream for pair in each.sendings], None
    for first, count in parts:
        low = bisect_right(spans, first, key=lambda pair: pair[0].stop)
        high = bisect_left(spans, first + count, key=lambda pair: pair[0].start)
        if low < high:
            numbers, sending = spans[low]
            if sending and sending is not latest and sending.sequence < first:
                yield max(first, numbers.start), sending
            latest = spans[high - 1][1]


def _adjacent(found: Iterable[Candidate]) -> Iterator[list[Candidate]]:
    run: list[Candidate] = []
    for each in found:
        if run and run[-1].header.first + run[-1].header.count != each.header.first:
            yield run
            run = []
        run.append(each)
    yield from filter(None, [run])


def lacks_names(run: list[Candidate]) -> Candidate | None:
    """Its first batch of rows, if that relies on an earlier one's names."""
    first = next((each for each in run if each.names is not None), None)
    is_plain = first and first.header.kind in batch.ROW_KINDS
    return first if first and is_plain and not batch.has_names(first.source.batch) else None


def naming(stream: list[Candidate], run: list[Candidate]) -> Candidate | None:
    """The batch that gives a run its names, if it is another and can be shown."""
    if not (first := lacks_names(run)):
        return None
    earlier = reversed(stream[: stream.index(first)])
    named = (e for e in earlier if e.names is not None and not lacks_names([e]))
    found = next(named, None)
    return found if found and found.header.kind != merkle.KIND else None


def runs(stream: list[Candidate], period: Period, with_names: bool) -> list[list[Candidate]]:
    """Batches without rows join those on their two sides, so that no break is left to explain."""
    chosen: set[Candidate] = set()
    for run in _adjacent(each for each in stream if each.wanted or each.is_bare):
        groups = [(bare, [*some]) for bare, some in groupby(run, lambda each: each.is_bare)]
        for at, (bare, some) in enumerate(groups):
            if not (bare and period and at in (0, len(groups) - 1)):
                chosen.update(some)
    if not any(each.wanted for each in chosen):
        return []
    chosen.update(each for each in stream if each.header.kind == batch.SEQUEL)
    for run in list(_adjacent(each for each in stream if each in chosen)) if with_names else ():
        chosen.update(filter(None, [naming(stream, run)]))
    return list(_adjacent(each for each in stream if each in chosen))
