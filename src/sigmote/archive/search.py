"""Which batches of a stream a question needs. Pages that cannot hold any are not read."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from sigmote.archive import outline
from sigmote.archive.outline import NAMES, NOTE, WORDED, Outline, Range, meet
from sigmote.archive.period import Period

Test = Callable[[Outline], bool]
"""What holds of a batch must hold of its page."""

_CONTEXT = NAMES | NOTE | WORDED


@dataclass
class Index:
    """Of one stream."""

    pages: Sequence[Outline]
    batches: Callable[[int], Sequence[Outline]]
    """Those of a page, by its number."""
    sound: int
    related: bool
    """Whether its device has a sequel, whose rows may repeat those of another stream."""

    def where(self, test: Test) -> Iterator[Outline]:
        for number, page in enumerate(self.pages):
            yield from filter(test, self.batches(number)) if test(page) else ()

    def select(self, test: Test) -> set[int]:
        """The first sequence numbers of the batches that pass, and of the earlier ones that give
        them their names and their note. What is not yet proven is never left out."""
        noted = any(page.flags & NOTE for page in self.pages)
        chosen, needs = set(), (NOTE | WORDED) * self.related  # A sequel goes on under its note.

        def passes(each: Outline) -> bool:
            return test(each) or each.end > self.sound or bool(each.flags & outline.SEQUEL)

        def serves(each: Outline) -> bool:
            # A note counts the rows under it, and only reading them shows which are repeats.
            return bool(each.flags & needs or (self.related and noted and needs & NOTE))

        for number, page in reversed(list(enumerate(self.pages))):
            for each in reversed(self.batches(number) if passes(page) or serves(page) else ()):
                if (wanted := passes(each)) or serves(each):
                    chosen.add(each.first)
                    needs &= ~(each.flags | WORDED * bool(each.flags & NOTE))
                    # Rows may stand before the note in a batch, but never before its names.
                    needs |= (_CONTEXT if wanted else NAMES) & ~(each.flags & NAMES)
        return chosen


def during(index: Index, period: Period) -> Test:
    ends = first, last = period.first_ns, period.last_ns
    # A page that lies to one side says itself what its nearest row is.
    near = [page.times for page in index.pages]
    near += [
        each.times
        for number, page in enumerate(index.pages)
        if page.times[0] < first <= page.times[1] or page.times[0] <= last < page.times[1]
        for each in index.batches(number)
    ]
    known = [time for times in near if times != outline.NEVER for time in times]
    widened: Range = (
        max((time for time in known if time < first), default=first),
        min((time for time in known if time > last), default=last),
    )
    gaps = index.where(lambda each: bool(each.flags & outline.GAP))
    edges = sorted(edge for gap in gaps for edge in (gap.first - 1, gap.end))
    always = outline.TIMELESS | outline.UNTIMED * index.related

    def test(each: Outline) -> bool:
        return (
            bool(each.flags & always)
            or meet(each.times, widened)
            or any(meet(times, ends) for times in (each.commits, each.sinces, each.untils))
            or bisect_left(edges, each.first) < bisect_left(edges, each.end)
        )

    return test


def overlapping(numbers: range) -> Test:
    return lambda each: max(each.first, numbers.start) < min(each.end, numbers.stop)


def alike(wanted: Sequence[Outline]) -> Test:
    """Whether rows could be repeats of those, or those of them."""
    times = outline.hull(each.times for each in wanted)
    untimed = outline.UNTIMED * any(each.flags & outline.UNTIMED for each in wanted)
    return lambda each: meet(each.times, times) or bool(each.flags & untimed)
