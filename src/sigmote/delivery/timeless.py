"""Rows without a time. Nothing but their place in a file can show that they were sent before."""

import hashlib
import os
from dataclasses import asdict, dataclass, replace
from typing import Any, NamedTuple

from sigmote.blocks import NO_TIME
from sigmote.delivery import locks
from sigmote.delivery.inputs import Whole
from sigmote.delivery.memory import Memory, Run
from sigmote.delivery.prints import Prints


@dataclass(frozen=True)
class Mark:
    """Of an input that has such rows, or is sent with `again`. Each run of its rows carries it."""

    opening: str
    """The digest of its first row."""
    names: list[str]
    """Digests of its path, from the root and from the outbox."""
    view: str
    """A digest of what was left out. Under another, only the numbers are compared."""
    digests: list[list[Any]]
    """Its rows, their digest without words, and with them. If its last line has no end, the same
    follow for the rows before that."""
    again: bool
    """Whether all of its rows count here, and not only those without a time."""
    before: int = 0
    """How many of those had been stored before."""
    stop: int = 0
    """Where the outbox's numbers end once all are stored."""


def _short(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]


def _digests(whole: Whole, lengths: set[int]) -> dict[int, list[Any]]:
    """Of the first so many rows, for each of `lengths` that there are."""
    running, found, count = (hashlib.sha256(), hashlib.sha256()), {}, 0
    for block in whole.blocks():
        prints, start = Prints.of(block), 0
        keys = [prints.keys(prints.names, text) for text in (False, True)]
        ends = {n - count for n in lengths if 0 < n - count < len(block)} | {len(block)}
        for end in sorted(ends):
            for digest, each in zip(running, keys, strict=True):
                digest.update(each[8 * start : 8 * end])
            found[count + end], start = [count + end, *(d.hexdigest()[:32] for d in running)], end
        if (count := count + len(block)) >= max(lengths):
            break
    return found


def counted(run: Run) -> bytes:
    """1 for each of its rows that its mark counts."""
    every = bool(run.heading.file and run.heading.file["again"])
    return bytes(every or time == NO_TIME for time in run.prints.times)


class Recalled(NamedTuple):
    mark: Mark
    """For the input."""
    runs: list[Run]
    """Those that it has been sent in."""
    renamed: bool
    """Whether those were another file's."""
    cut: int | None
    """The number of a row from a line without an end, in whose place it now has another."""


def recall(memory: Memory, whole: Whole, text: bool, again: bool) -> Recalled:
    outbox, count = memory.outbox, whole.count
    if whole.file and not again and memory.has_shut_marks:
        raise locks.refusal(outbox.path, "rows without a time")
    path = whole.file.path if whole.file else None
    names = [_short(path), _short(os.path.relpath(path, outbox.path.parent))] if path else []
    opening = _digests(whole, {1})[1][1][:8]
    known: dict[str, list[Run]] = {}
    for run in memory.marked(opening):
        known.setdefault(ascii(run.heading.file), []).append(run)
    marks = [(Mark(**runs[0].heading.file or {}), runs) for runs in known.values()]
    own = [count, count - 1] if whole.unended is not None and count > 1 else [count]
    digests = _digests(whole, {*own, *(each[0] for mark, _ in marks for each in mark.digests)})
    view = _short(text, whole.ignored)
    fresh = Mark(opening, names, view, [digests[n] for n in own], again)

    def begins_as(mark: Mark) -> list[bool]:
        compared = 3 if mark.view == view else 2
        return [digests.get(each[0], [])[:compared] == each[:compared] for each in mark.digests]

    def stored(mark: Mark, runs: list[Run]) -> int:
        """How many of the input's rows, of those that count, that sending has seen stored."""
        same = begins_as(mark)
        rows, total = mark.digests[0][0], mark.before + sum(sum(counted(run)) for run in runs)
        equal = same[0] and rows == count
        if again or (not (whole.file or whole.period)):
            # Such rows are new each time. Even so, a run that was cut short is not repeated.
            latest = outbox.next <= mark.stop and outbox.confirmed.next < mark.stop
            return total if equal and latest and mark.again == again else 0
        if not any(same):
            return 0
        limit = whole.without_time(rows := rows if same[0] else rows - 1)
        # Another file may begin alike by chance, unless a time is among what is alike.
        if not (equal or limit < rows or set(names) & set(mark.names)):
            return 0
        return min(limit, whole.without_time(total) if mark.again else total)

    found = [(n, mark, runs) for mark, runs in marks if (n := stored(mark, runs))]
    before = max((n for n, _, _ in found), default=0)
    named = any(set(names) & set(mark.names) for _, mark, _ in found)
    sent_in = [run for _, _, runs in found for run in runs]
    best = [mark for n, mark, _ in found if n == before]
    cuts = (mark.stop - 1 for mark in best if not begins_as(mark)[0])
    renamed = bool(found and names and not named)
    return Recalled(replace(fresh, before=before), sent_in, renamed, max(cuts, default=None))


def heading_of(mark: Mark | None, stop: int) -> dict[str, Any] | None:
    return asdict(replace(mark, stop=stop)) if mark else None
