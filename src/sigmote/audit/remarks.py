"""What a verdict says of time, in words."""

from collections.abc import Iterator
from heapq import nlargest

from sigmote._core.amounts import counted
from sigmote.audit import Audit
from sigmote.audit.asked import spell
from sigmote.audit.cells import quoted
from sigmote.audit.excursions import Excursion
from sigmote.audit.results import Wording
from sigmote.audit.silences import Silence
from sigmote.rows import format_time

_SHOWN = 10


def period(result: Audit) -> str:
    """Such as " from ... to ...", or nothing."""
    since, until = map(format_time, result.period)
    upto = "to" if result.wishes.period.until_ns is None else "until before"
    return f" from {since}" * bool(since) + f" {upto} {until}" * bool(until)


def faults(result: Audit, wording: Wording) -> Iterator[str]:
    """Why an audit may fail though every row is proven."""
    counts, expected = result.tally.counts, result.wishes.expect_every_ns
    if conflicts := counts["conflicts"]:
        yield f"the ledger has {counted(conflicts, 'row')} in conflict with earlier values"
    if (count := counts["corrections"]) and not result.wishes.accept_corrections:
        flag = wording("`accept_corrections=True`")
        yield f"the ledger has {counted(count, 'correction')}, which only {flag} allows"
    if expected and result.silences:
        yield f"a row was expected every {spell(expected)}, and did not come"
    if result.is_blind:
        yield "sealed rows may hide a silence or an excursion"


def remarks(result: Audit) -> Iterator[str]:
    yield from _ends(result)
    yield from _arrivals(result)
    yield from _silences(result)
    yield from _excursions(result)


def _ends(result: Audit) -> Iterator[str]:
    whose = "file" if result.comparison and not result.wishes.period else "period"
    for device in result.devices if len(result.devices) == 1 else ():
        pace, (before, after) = device.pace, device.neighbours
        if before and pace.first_ns and pace.is_straight_on(pace.first_ns - before):
            yield f"The {whose} follows straight on from a row of {format_time(before)}."
        if after and pace.last_ns and pace.is_straight_on(after - pace.last_ns):
            yield f"More rows follow straight on after the {whose}, from {format_time(after)}."


def _arrivals(result: Audit) -> Iterator[str]:
    devices, counts = result.devices, result.tally.counts
    if (count := counts["corrections"]) and result.wishes.accept_corrections:
        yield f"Accepted: {counted(count, 'correction')}. The first values stay on the ledger."
    if result.comparison and result.comparison.respelt:
        yield (
            "Some numbers were first signed with other trailing zeros. Their values are equal, "
            "and the device has since signed this file's digits."
        )
    if count := counts["completed"]:
        yield f"Signed from a line that was cut, and completed later: {counted(count, 'row')}."
    if late := sum(each.late for each in devices):
        longest = spell(max(each.latest_by_ns for each in devices) // 10**9 * 10**9)
        yield f"{counted(late, 'row')} came late, committed up to {longest} after being measured."
    if future := sum(each.future for each in devices):
        yield f"{counted(future, 'row')} lay in the future when committed; check clock and zone."
    if revoked := sum(each.revoked for each in devices):
        yield f"Signed by a key that has since been revoked: {counted(revoked, 'row')}."


def _silence(each: Silence) -> str:
    if each.never:
        return f"Silence: device {each.device} has never reported."
    since, until = format_time(each.since_ns), format_time(each.until_ns)
    length = f" for {spell(each.length_ns)}," if each.length_ns else ""
    ends = f" from {since}" * bool(since) + f" to {until}" * bool(until)
    return f"Silence: device {each.device} has no row{length}{ends}."


def _silences(result: Audit) -> Iterator[str]:
    silences, expected = result.silences, result.wishes.expect_every_ns
    shown = set(nlargest(_SHOWN, silences, lambda each: each.length_ns or 2**64))
    yield from (_silence(each) for each in silences if each in shown)
    if more := len(silences) - len(shown) + sum(each.pace.omitted for each in result.devices):
        yield f"... and {counted(more, 'shorter silence')}."
    if expected and result.devices and not (silences or result.is_blind):
        yield f"No silence: a row came every {spell(expected)}."


def _excursion(each: Excursion) -> str:
    series = "".join(f", {name} {quoted(cell)}" for name, cell in each.series.items())
    side = f"above {each.limit.high:f}" if each.above else f"below {each.limit.low:f}"
    length = f"for {counted(each.rows, 'row')}"
    if each.length_ns is not None:
        length = f"for {'' if each.ended else 'at least '}{spell(each.length_ns)}"
        length += f" ({counted(each.rows, 'row')}) from {format_time(each.since_ns)}"
    extreme = " ".join(filter(None, (f"{each.extreme:f}", each.unit)))
    corrected = "; these values were corrected later" * each.corrected
    return (
        f"Excursion: {each.channel} of device {each.device}{series} was {side} {length}, "
        f"and reached {extreme}{corrected}."
    )


def _excursions(result: Audit) -> Iterator[str]:
    found = result.excursions
    shown = {id(each) for each in nlargest(_SHOWN, found, lambda e: (e.length_ns or 0, e.rows))}
    yield from (_excursion(each) for each in found if id(each) in shown)
    if more := len(found) - len(shown) + sum(watch.omitted for watch in result.watches):
        yield f"... and {counted(more, 'shorter excursion')}."
    for limit in result.wishes.limits:
        own = [watch for watch in result.watches if watch.limit == limit]
        if (values := sum(w.values for w in own)) and not any(w.excursions for w in own):
            yield f"No excursion: {counted(values, 'value')} kept to {limit}."
