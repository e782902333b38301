"""The auditor's report: one page, without scripts, that loads nothing."""

import re
import time
from collections.abc import Iterator

from sigmote._core import pages
from sigmote.audit import Audit, Wishes
from sigmote.audit.compare import Comparison
from sigmote.audit.frame import quoted
from sigmote.audit.report import plot
from sigmote.audit.results import KINDS, Wording
from sigmote.devices import ids, when
from sigmote.ledgers import Settings
from sigmote.rows import format_time

START = re.compile(rb"<!doctype html>\n(<(html|meta) [^\n]*\n)+<title>Audit of ")
"""How a report begins."""

_SHOWN = 10


def conclusion(result: Audit, wording: Wording = str) -> Iterator[str]:
    """The verdict in words, and then what helps to read it."""
    yield from _verdict(result, wording)
    yield from footing(result, wording)


def _scope(comparison: Comparison) -> str:
    rows, frame, period = comparison.tally.counts["rows"], comparison.frame, comparison.period
    cells = "values, text and units" if comparison.has_text else "values"
    cells = "values" if comparison.without_text == rows else cells
    covered = f"the {cells} of {_counted(len(comparison.channels), 'channel')}"
    covered += f" in {_counted(rows, 'row')}"
    if period:
        covered += f", from {format_time(period[0])} to {format_time(period[1])}"
    lines = f", and {_counted(frame.lines, 'line')} around the table" if frame.lines else ""
    return f"That covers {covered}{lines}."


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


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
    if len(basis.nodes) == 1 and (age := basis.block.long_ago()):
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
    if not comparison:
        if not result.passed:
            yield "Failed: the ledger's history is not whole and proven."
        elif counts["sealed"]:
            yield "Passed: the order, count and signer of every row are proven."
        elif counts["rows"]:
            count = len(result.devices)
            whose = f"{count:,} devices" if count > 1 else _name(result)
            yield f"Passed: every row of {whose} is signed, and hashed into the ledger's head."
        else:
            yield "Nothing to prove: the ledger has no rows."
        if counts["sealed"]:
            yield f"The {_sealed(result, wording)}"
        return
    device = _name(result) if result.devices else "any device"
    if result.passed and not counts["rows"]:
        yield "Nothing to prove: the file has no rows."
    elif result.passed:
        yield f"Passed: the ledger has every row, digit for digit, signed by {device}."
        yield _scope(comparison)
    elif counts["sealed"]:
        yield from _unread(result, device, wording)
        return
    else:
        yield f"Failed: the file is not what the ledger has from {device}."
    if len(comparison.copies) > 1:
        yield f"The whole file was sent {len(comparison.copies)} times."
    if comparison.others:
        yield f"The device has {comparison.others:,} other rows, which the file does not cover."
    yield from _hints(comparison, wording)


def _hints(comparison: Comparison, wording: Wording) -> Iterator[str]:
    counts, frame = comparison.tally.counts, comparison.frame
    if frame.left_out and counts["changed"]:
        names = ", ".join(map(quoted, frame.left_out))
        yield f"The device signed {names}, so {wording('`ignore=`')} cannot leave that out."
    elif (counts["verified"] + counts["missing"]) * 10 < counts["rows"]:
        yield wording(
            "Little matches. Was the file sent, and with the same flags, such as `timezone=`?"
        )
        sent, now = (note.times if note else "" for note in (frame.signed, comparison.note))
        if sent and now and sent != now:
            yield f"Its times were sent as {quoted(sent)}, and are now read as {quoted(now)}."
    elif counts["removed"]:
        yield wording(
            "If the file is meant to be an excerpt, `extent=excerpt` allows other rows around it."
        )


def _name(result: Audit) -> str:
    return f"device {result.devices[0].subject.device.name}"


def _sealed(result: Audit, wording: Wording) -> str:
    return wording(
        f"contents of {result.tally.counts['sealed']:,} sealed rows were not compared. "
        "`decrypt_with=KEY_FILE` opens them."
    )


def _unread(result: Audit, device: str, wording: Wording) -> Iterator[str]:
    counts, history = result.tally.counts, result.devices[0].tally
    if counts["lost"] or counts["altered"] or counts["duplicates"]:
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
) -> Iterator[str]:
    """The page, piece by piece. `wishes` must have asked for traces. `wording` is for the
    messages, and leaves what was signed as it is."""
    return pages.render(
        "audit/report/page.html",
        result=result,
        settings=settings,
        subject=file or "the ledger",
        now=format_time(int(time.time()) * 10**9),
        conclusion=conclusion(result, wording),
        wording=wording,
        totals=result.tally.totals() | {"late": sum(device.late for device in result.devices)},
        late_s=wishes.late_ns // 10**9,
        plot=plot,
        address=ids.address,
        when=when,
    )
