"""What `Session.read` does, and the rows that it returns."""

from dataclasses import dataclass, fields
from datetime import date, datetime, timedelta
from decimal import Decimal
from importlib import import_module
from typing import Any

from sigmote._core import extras
from sigmote.audit.history import Span
from sigmote.devices import ids
from sigmote.errors import InputError, SigmoteError
from sigmote.readings import Options
from sigmote.rows import Row
from sigmote.session import auditing, tables
from sigmote.session.call import Call

Time = date | str | float | None
"""A datetime, a date, ISO 8601, or a count since 1970."""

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
        return (
            None if self.time_ns is None else tables.EPOCH + timedelta(0, 0, self.time_ns // 1000)
        )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Row) and all(
            getattr(self, n) == getattr(other, n) for n in _OF_ROW
        )


class History(list[Reading]):
    """Each device's rows in the order in which it sent them."""

    verdict: auditing.Verdict

    def to_pandas(self, exact: bool = False) -> Any:
        """The columns are `time`, `device` and the channels, as floats, or Decimals if `exact`."""
        extras.require("pandas", "to_pandas()")
        pandas, columns = import_module("pandas"), self._columns(exact)
        times = pandas.to_datetime(pandas.array(columns["time"], "Int64"), unit="ns", utc=True)
        return pandas.DataFrame(columns | {"time": times})

    def to_arrow(self, exact: bool = False) -> Any:
        """As `to_pandas`."""
        extras.require("arrow", "to_arrow()")
        arrow, columns = import_module("pyarrow"), self._columns(exact)
        times = arrow.array(columns["time"], arrow.timestamp("ns", "UTC"))
        return arrow.table(columns | {"time": times})

    def _columns(self, exact: bool) -> dict[str, list[Any]]:
        own = {"time": "time_ns", "device": "device"}
        own |= {} if self.verdict.proven else {"proof": "proof"}
        columns = {name: [getattr(row, field) for row in self] for name, field in own.items()}
        for channel in dict.fromkeys(name for row in self for name in row.values):
            values, name = [row.values.get(channel) for row in self], channel
            while name in columns:
                name += "_"
            columns[name] = values if exact else _plain(values)
        return columns


def _plain(values: list[Decimal | None]) -> list[Any]:
    """Counts stay whole, since a float would round large ones."""
    whole = all(each is None or each.as_tuple().exponent == 0 for each in values)
    return [None if each is None else int(each) if whole else float(each) for each in values]


def read(call: Call, since: Time, until: Time, timezone: str | None, check: bool) -> History:
    zone = Options(timezone=timezone)
    start, end = (tables.time_ns(t, n, zone) for t, n in ((since, "since"), (until, "until")))
    if start is not None and end is not None and start > end:
        raise InputError("since is later than until", "swap them")
    history = History()

    def wanted(time_ns: int | None) -> bool:
        if time_ns is None:
            return start is None and end is None
        return (start is None or start <= time_ns) and (end is None or time_ns < end)

    def keep(span: Span) -> None:
        device, committed = ids.show(span.stream.device), span.ledger_time_ns
        if span.state == "verified" or (span.counts and not check):
            history.extend(
                Reading(
                    **{name: getattr(row, name) for name in _OF_ROW},
                    device=device,
                    sequence=sequence,
                    ledger_time_ns=committed,
                    proof=span.state,
                )
                for sequence, row in enumerate(span.rows, span.first)
                if wanted(committed if row.time_ns is None else row.time_ns)
            )

    verdict = history.verdict = auditing.scan(call, keep)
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
