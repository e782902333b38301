"""Which of a device's batches a proof holds."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby

from sigmote import batch, merkle
from sigmote.archive import Period
from sigmote.audit.history import Span, within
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
            each.wanted += (
                n for s in within([span], period) for n in range(s.first, s.first + s.count)
            )
        elif span.state == "marker":
            each.markers.append(span.first)
        if span.block is not None:
            each.names = span.block.names
    return streams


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
