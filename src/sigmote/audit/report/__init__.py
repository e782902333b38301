"""The auditor's report: one page, without scripts, that loads nothing."""

import re
import time
from collections.abc import Callable, Iterator

from sigmote._core import pages
from sigmote._core.amounts import counted
from sigmote.audit import Audit, Wishes, remarks
from sigmote.audit.asked import spell
from sigmote.audit.cells import quoted
from sigmote.audit.compare import Comparison
from sigmote.audit.report import fleet, plot
from sigmote.audit.results import KINDS, Wording
from sigmote.devices import ids, when
from sigmote.ledgers import Settings
from sigmote.ledgers.base import Moment, Transaction
from sigmote.rows import format_time

START = re.compile(rb"<!doctype html>\n(<(html|meta) [^\n]*\n)+<title>Audit of ")
"""How a report begins."""

_SHOWN, _LISTED = 10, 50
_LEGEND = {
    "limit": "limit",
    "excursion": "beyond the limit",
    "silence": "silent",
    "gap": "rows lost",
    "altered": "altered",
    "conflict": "conflict",
    "corrected": "corrected; both values are drawn",
    "text": "text",
    "revoked": "signed by a key since revoked",
}


def conclusion(result: Audit, wording: Wording = str) -> Iterator[str]:
    """The verdict in words, and then what helps to read it."""
    yield from _verdict(result, wording)
    yield from remarks.remarks(result)
    yield from footing(result, wording)


def _scope(result: Audit, comparison: Comparison) -> str:
    rows, lines = result.tally.counts["rows"], comparison.frame.lines
    cells = "values, text and units" if comparison.has_text else "values"
    cells = "values" if comparison.without_text == rows else cells
    covered = f"the {cells} of {counted(len(comparison.channels), 'channel')}"
    covered += f" in {counted(rows, 'row')}"
    if period := remarks.period(result):
        covered += f",{period}"
    around = f", and {counted(lines, 'line')} around the table" if lines else ""
    return f"That covers {covered}{around}."


def _unchecked(result: Audit) -> Iterator[str]:
    by_cause: dict[str, list[str]] = {}
    for name, why in result.unchecked.items():
        by_cause.setdefault(why, []).append(quoted(name))
    for why, names in by_cause.items():
        more = f" and {len(names) - _SHOWN:,} more" if len(names) > _SHOWN else ""
        yield f"Not checked: {', '.join(names[:_SHOWN])}{more} ({why})."


def footing(result: Audit, wording: Wording = str) -> Iterator[str]:
    """What the verdict leaves out, and what it rests on."""
    yield from _unchecked(result)
    if not (basis := result.basis):
        return
    made = f", made at {format_time(basis.block.time_ns)}" if basis.block.time_ns else ""
    agreed = f", on which {len(basis.nodes)} nodes agree" if len(basis.nodes) > 1 else ""
    yield f"As of {basis.block}{made}{agreed}."
    if basis.offline:
        yield "No node was asked, so nothing after that block is known."
    if not basis.vouched:
        yield (
            "The archive was made elsewhere. Its signatures and hashes were checked again, but "
            "that its keys, its block and its ends are the ledger's is only its own word."
        )
    if len(basis.nodes) == 1 and not basis.offline and (age := basis.block.long_ago()):
        yield wording(
            f"That block is {age} old, and nothing after it is covered. Either the chain is idle "
            "or this node is behind; a second `rpc=URL` would tell."
        )
    for cause in basis.absent:
        yield f"A node was not compared: {wording(cause)}."
    if not basis.complete:
        yield "Not checked, for want of eth_getProof: that no whole device or stream is left out."


def _verdict(result: Audit, wording: Wording) -> Iterator[str]:
    counts, comparison = result.tally.counts, result.comparison
    attachments = counts["tampered"] + counts["unavailable"]
    if attachments and attachments == sum(counts[kind] for kind in KINDS):
        yield f"Failed: the rows are proven, but {attachments:,} of their attachments are not."
        return
    if comparison:
        yield from _of_file(result, comparison, wording)
    else:
        yield from _of_ledger(result, wording)
    yield from (f"Failed: {fault}." for fault in remarks.faults(result, wording))
    if not (comparison and result.passed and counts["rows"]) and (period := remarks.period(result)):
        yield f"That is for {_name(result)},{period}."
    if comparison and not counts["sealed"]:
        yield from _hints(result, comparison, wording)


def _of_ledger(result: Audit, wording: Wording) -> Iterator[str]:
    counts = result.tally.counts
    if not result.is_whole:
        yield "Failed: the ledger's history is not whole and proven."
    elif result.passed and counts["sealed"]:
        yield "Passed: the order, count and signer of every row are proven."
    elif result.passed and counts["rows"]:
        yield f"Passed: every row of {_name(result)} is signed, and hashed into the ledger's head."
    elif result.passed:
        yield f"Nothing to prove: the ledger has no rows{_in_period(result)}."
    if counts["sealed"]:
        yield f"The {_sealed(result, wording)}"


def _of_file(result: Audit, comparison: Comparison, wording: Wording) -> Iterator[str]:
    counts, device = result.tally.counts, _name(result)
    if result.passed and not counts["rows"]:
        yield f"Nothing to prove: the file has no rows{_in_period(result)}."
    elif result.passed:
        yield f"Passed: the ledger has every row, digit for digit, signed by {device}."
        yield _scope(result, comparison)
    elif counts["sealed"]:
        yield from _unread(result, device, wording)
    elif not result.is_whole:
        yield f"Failed: the file is not what the ledger has from {device}."


def _in_period(result: Audit) -> str:
    return " in that period" * bool(result.wishes.period)


def _hints(result: Audit, comparison: Comparison, wording: Wording) -> Iterator[str]:
    counts, frame = comparison.tally.counts, comparison.frame
    if comparison.copies > 1:
        yield f"The whole file was sent {comparison.copies} times."
    if comparison.others and len(result.devices) == 1:
        yield f"The device has {comparison.others:,} other rows, which the file does not cover."
    if frame.first_lines:
        lines = ", ".join(map(quoted, frame.first_lines[:_SHOWN]))
        yield f"Some of its rows were first signed in another file, which said {lines}."
    if frame.left_out and counts["column"]:
        names = ", ".join(map(quoted, frame.left_out))
        yield f"The device signed {names}, so {wording('`ignore=`')} cannot leave that out."
    elif comparison.shifted or (counts["verified"] + counts["missing"]) * 10 < counts["rows"]:
        yield wording(_mismatch(comparison))
        sent, now = (note.times if note else "" for note in (frame.signed, comparison.note))
        if sent and now and sent != now:
            yield f"Its times were sent as {quoted(sent)}, and are now read as {quoted(now)}."
    elif counts["absent"] == 1 and frame.signed and frame.signed.held_back:
        yield "The file's last line was held back when it was sent, as it might have been cut."
    elif counts["removed"] and comparison.owed.faults:
        yield wording(
            "The file is cut short. If it is meant to be a part, give its period as `since=` and "
            "`until=`, or pass `extent=excerpt`."
        )
    elif counts["removed"] and not comparison.period:
        yield wording(
            "If the file is meant to be an excerpt, `extent=excerpt` allows other rows around it."
        )


def _mismatch(comparison: Comparison) -> str:
    rows, by = comparison.tally.counts["rows"], comparison.shift_ns
    if not comparison.shifted:
        return "Little matches. Was the file sent, and with the same flags, such as `timezone=`?"
    some = (
        "All times" if comparison.shifted == rows else f"{comparison.shifted:,} of {rows:,} times"
    )
    return (
        f"{some} are off by the same amount: the file's are {spell(abs(by))} "
        f"{'later' if by > 0 else 'earlier'} than the ledger's. "
        "Was it sent with another `timezone=`?"
    )


def _name(result: Audit) -> str:
    if len(result.devices) == 1:
        return f"device {result.devices[0].subject.device.name}"
    names = [each.subject.device.name for each in result.devices]
    listed = f" ({', '.join(names)})" * (len(names) <= _SHOWN)
    return f"{len(names):,} devices{listed}" if names else "any device"


def _sealed(result: Audit, wording: Wording) -> str:
    return wording(
        f"contents of {result.tally.counts['sealed']:,} sealed rows were not compared. "
        "`decrypt_with=KEY_FILE` opens them."
    )


def _unread(result: Audit, device: str, wording: Wording) -> Iterator[str]:
    counts, history = result.tally.counts, result.devices[0].tally
    if counts["lost"] or counts["altered"]:
        yield f"Failed: the file is not what the ledger has from {device}."
    yield f"Not proven: the {_sealed(result, wording)}"
    if history.clean:
        rows = history.counts["rows"]
        yield f"The order, count and signer of all {rows:,} rows of {device} are proven."


def page(
    result: Audit,
    settings: Settings,
    wishes: Wishes,
    file: str | None,
    wording: Wording = str,
    carrier: Callable[[Moment], Transaction] | None = None,
) -> Iterator[str]:
    """The page, piece by piece. `wishes` must have asked for traces. `wording` is for the
    messages, and leaves what was signed as it is. `carrier` is an archive's `transaction`."""
    return pages.render(
        "audit/report/page.html",
        result=result,
        settings=settings,
        subject=file or "the ledger",
        now=format_time(int(time.time()) * 10**9),
        conclusion=conclusion(result, wording),
        wording=wording,
        totals=result.tally.totals() | {"late": sum(device.late for device in result.devices)},
        legend=_LEGEND | {"late": f"committed over {spell(wishes.late_ns)} late"},
        fleet=fleet.entries(result),
        carrier=carrier,
        listed=_LISTED,
        format_time=format_time,
        spell=spell,
        plot=plot,
        address=ids.address,
        when=when,
    )
