"""The period for which a file must have every row, and whether it was cut short."""

from dataclasses import dataclass, field

from sigmote.audit.ledger_side import History, Parcel
from sigmote.audit.pairing import Extent
from sigmote.audit.timeline import Times
from sigmote.rows import format_time

NEVER = Times(1, 0)


@dataclass
class Owed:
    times: Times
    faults: list[str] = field(default_factory=list)
    """Why an end of the file cannot be that of a file which was sent."""
    closed: list[tuple[int, int, Parcel]] = field(default_factory=list)
    """For each other end: which of the two it is, its time, and the first parcel to end there."""


def expected(own: Times | None, asked: Times, extent: Extent) -> Times:
    """Before anything is known of the ledger. `own` is the file's period."""
    if extent == "all":
        return asked
    if not own or own.low > asked.high or own.high < asked.low:
        return NEVER if asked == Times() else asked
    ends = zip(own, asked, Times(), strict=True)
    return Times(*(end if given == no_end else given for end, given, no_end in ends))


def owed(history: History, asked: Times, extent: Extent) -> Owed:
    """An end that nobody chose, and at which nothing ended that was sent, moves out to the nearest
    that did."""
    own = history.file.period
    found = Owed(expected(own, asked, extent))
    if extent != "batches" or not own:
        return found
    ends, note = [*found.times], history.file.note
    # Rows that were read as the first release did may have other times than the file's note.
    if note and any(
        each.times == (note.since_ns, note.until_ns) != own for each in history.parcels
    ):
        return found
    for side, verb in enumerate(("begins", "ends")):
        if asked[side] != Times()[side] or ends[side] != own[side]:
            continue
        around = [
            (abs(parcel.times[side] - own[side]), parcel.order, parcel.times[side], parcel)
            for parcel in history.parcels
            if parcel.times and parcel.times.low <= own[side] <= parcel.times.high
            if history.is_akin(parcel)
        ]
        if not around:
            continue
        distance, _, ends[side], nearest = min(around)
        if distance:
            now, was = format_time(own[side]), format_time(ends[side])
            found.faults.append(f"the file {verb} at {now}, and what was sent with it at {was}")
        else:
            found.closed.append((side, own[side], nearest))
    found.times = Times(*ends)
    return found
