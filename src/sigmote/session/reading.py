"""What `Session.read` does, and the rows that it returns."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields
from datetime import UTC, date, datetime, timedelta
from itertools import accumulate
from operator import eq
from typing import Any

from sigmote._core import extras
from sigmote.audit.history import Span
from sigmote.blocks import Block
from sigmote.devices import ids
from sigmote.errors import InputError, SigmoteError
from sigmote.rows import Row
from sigmote.session import auditing, frames, scanning
from sigmote.session.call import Call

Time = date | str | float | None
"""A datetime, a date, ISO 8601, or a count since 1970."""

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_SHOWN = 10
_OF_ROW = [each.name for each in fields(Row)]


class Unproven(SigmoteError):
    """Some of the history is not proven."""

    verdict: auditing.Verdict


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Reading(Row):
    """A row from the ledger. It equals the `Row` that was sent."""

    device: str
    sequence: int
    ledger_time_ns: int | None
    proof: str

    @property
    def time(self) -> datetime | None:
        return None if self.time_ns is None else _EPOCH + timedelta(0, 0, self.time_ns // 1000)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Row) and all(
            getattr(self, n) == getattr(other, n) for n in _OF_ROW
        )


@dataclass(frozen=True)
class _Part:
    block: Block
    device: str
    ledger_time_ns: int | None
    proof: str

    def readings(self, start: int = 0, stop: int | None = None) -> Iterator[Reading]:
        block = self.block.slice(start, stop)
        origin: dict[str, Any] = {k: v for k, v in vars(self).items() if k != "block"}
        for sequence, row in enumerate(block, block.first or 0):
            cells = {name: getattr(row, name) for name in _OF_ROW}
            yield Reading(**cells, **origin, sequence=sequence)


class History(Sequence[Reading]):
    """Each device's rows in the order in which it sent them. They are kept in columns."""

    verdict: auditing.Verdict

    def __init__(self, parts: Sequence[_Part], notify: Callable[[str], None]) -> None:
        self._parts, self._notify = parts, notify
        self._starts = list(accumulate((len(part.block) for part in parts), initial=0))

    def __len__(self) -> int:
        return self._starts[-1]

    def __iter__(self) -> Iterator[Reading]:
        return (reading for part in self._parts for reading in part.readings())

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        position = range(len(self))[index]
        part = bisect_right(self._starts, position) - 1
        at = position - self._starts[part]
        return next(self._parts[part].readings(at, at + 1))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and len(self) == len(other) and all(map(eq, self, other))

    def __repr__(self) -> str:
        more = [f"and {len(self) - _SHOWN:,} more"] if len(self) > _SHOWN else []
        return f"[{', '.join([*map(repr, self[:_SHOWN]), *more])}]"

    def to_pandas(self, exact: bool = False, corrected: bool = False) -> Any:
        """The columns are `time`, `device` and the channels, as floats, or Decimals if `exact`.

        A channel without values has its text. Else `NAME text` follows it, as does `NAME unit`.
        Each device's rows are in order of time. Those that a correction has replaced are left out,
        unless `corrected`.
        """
        extras.require("pandas", "to_pandas()")
        return frames.to_pandas(self._columns(exact, corrected))

    def to_arrow(self, exact: bool = False, corrected: bool = False) -> Any:
        """As `to_pandas`."""
        extras.require("arrow", "to_arrow()")
        return frames.to_arrow(self._columns(exact, corrected))

    def _columns(self, exact: bool, corrected: bool) -> dict[str, Any]:
        parts = [part for part in self._parts if corrected or part.proof != "corrected"]
        if replaced := len(self) - sum(len(part.block) for part in parts):
            self._notify(
                f"{replaced:,} of the rows were corrected, and the table has their later values; "
                "`to_pandas(corrected=True)` adds the first ones."
            )
        plain = self.verdict.proven and all(part.proof == "verified" for part in parts)
        names = ["device"] if plain else ["device", "proof"]
        own = {name: [getattr(part, name) for part in parts] for name in names}
        table = frames.gathered([part.block for part in parts], own, exact)
        return frames.in_order(table, [(part.device, len(part.block)) for part in parts])


def read(call: Call, check: bool) -> History:
    if call.flags["follow"]:
        raise InputError("`follow=` never ends", "give it to `scan()`, with a watcher")
    parts: list[_Part] = []

    def keep(span: Span) -> None:
        if span.block and span.size and span.counts and (span.state == "verified" or not check):
            device = ids.show(span.stream.device)
            parts.append(_Part(span.block, device, span.ledger_time_ns, span.proof))

    verdict = scanning.scan(call, keep)
    history = History(parts, call.listener.note)
    history.verdict = verdict
    if check and not verdict.proven:
        first = next(iter(verdict.summary()))
        error = Unproven(
            f"the history is not whole and proven ({first})",
            "see this error's verdict, or take the rows as they are with check=False",
        )
        error.verdict = verdict
        raise error
    if unread := verdict.tally.counts["sealed"]:
        call.listener.note(f"{unread:,} rows are sealed and left out; `decrypt_with=` opens them.")
    return history
