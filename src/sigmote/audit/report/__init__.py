"""The auditor's report: one page, without scripts, that loads nothing."""

import re
import time
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from importlib.resources import files

from sigmote.audit import Audit, Wishes
from sigmote.audit.device import DeviceAudit
from sigmote.audit.report import plot
from sigmote.audit.results import KINDS
from sigmote.devices import ids, when
from sigmote.ledgers import Settings
from sigmote.rows import format_time

START = re.compile(rb"<!doctype html>\n(<(html|meta) [^\n]*\n)+<title>Audit of ")
"""How a report begins."""

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_OPEN = "--decrypt-with KEY_FILE opens them."
_OPEN_DEVICES = 5  # In a larger fleet, only the devices with findings start unfolded.


def conclusion(result: Audit) -> Iterator[str]:
    """The verdict in words, and then what helps to read it."""
    yield from _verdict(result)
    yield from footing(result)


def footing(result: Audit) -> Iterator[str]:
    """What the verdict rests on."""
    if not (basis := result.basis):
        return
    made = f", made at {format_time(basis.block.time_ns)}" if basis.block.time_ns else ""
    agreed = f", on which {len(basis.nodes)} nodes agree" if len(basis.nodes) > 1 else ""
    yield f"As of {basis.block}{made}{agreed}."
    for cause in basis.absent:
        yield f"A node was not compared: {cause}."
    if not basis.complete:
        yield "Not checked, for want of eth_getProof: that no whole device or stream is left out."


def _verdict(result: Audit) -> Iterator[str]:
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
            yield f"The contents of {counts['sealed']:,} sealed rows were not compared. {_OPEN}"
        return
    device = _name(result) if result.devices else "any device"
    if result.passed:
        yield f"Passed: the ledger has every row, digit for digit, signed by {device}."
    elif counts["sealed"]:
        yield from _unread(result, device)
        return
    else:
        yield f"Failed: the file is not what the ledger has from {device}."
    if len(comparison.copies) > 1:
        yield f"The whole file was sent {len(comparison.copies)} times."
    if comparison.others:
        yield f"The device has {comparison.others:,} other rows, which the file does not cover."
    if (counts["verified"] + counts["missing"]) * 10 < counts["rows"]:
        yield "Little matches. Was the file sent, and with the same flags, such as --timezone?"
    elif counts["removed"]:
        yield "If the file is meant to be an excerpt, --extent excerpt allows other rows around it."


def _name(result: Audit) -> str:
    return f"device {result.devices[0].subject.device.name}"


def _unread(result: Audit, device: str) -> Iterator[str]:
    counts, history = result.tally.counts, result.devices[0].tally
    if counts["lost"] or counts["altered"] or counts["duplicates"]:
        yield f"Failed: the file is not what the ledger has from {device}."
    yield f"Not proven: the contents of {counts['sealed']:,} sealed rows were not compared. {_OPEN}"
    if history.clean:
        rows = history.counts["rows"]
        yield f"The order, count and signer of all {rows:,} rows of {device} are proven."


def _table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    yield '<div class="scroll"><table><tr>'
    yield "".join(f"<th>{heading}</th>" for heading in headings) + "</tr>\n"
    for row in rows:
        cells = ("" if cell is None else escape(str(cell)) for cell in row)
        yield "<tr>" + "".join(f"<td>{cell}</td>" for cell in cells) + "</tr>\n"
    yield "</table></div>\n"


def _summary(result: Audit, settings: Settings, file: str | None) -> Iterator[str]:
    chain = f", chain {settings.chain_id}" if settings.chain_id else ""
    now = format_time(int(time.time()) * 10**9)
    place = f"{settings.ledger}{chain}, registry {settings.contract}. Made at {now}."
    yield f"<h1>Audit of {escape(file or 'the ledger')}</h1>\n"
    yield f'<p class="soft">{escape(place)}</p>\n'
    yield f'<div class="verdict {"passed" if result.passed else "failed"}">'
    yield "".join(f"<p>{escape(line)}</p>" for line in conclusion(result)) + "</div>\n<dl>"
    counts = result.tally.totals() | {"late": sum(device.late for device in result.devices)}
    for name, count in counts.items():
        yield f'<div><dt>{name}</dt><dd id="{name}">{count:,}</dd></div>'
    yield "</dl>\n"


def _findings(result: Audit) -> Iterator[str]:
    if findings := result.tally.findings:
        yield f"<details{' open' * (len(findings) <= 50)}><summary><h2>Findings</h2></summary>\n"
        rows = ((each.kind, each.place, each.time, each.detail) for each in findings)
        yield from _table(["Kind", "Where", "Measured", "What"], rows)
        if result.tally.omitted:
            yield f"<p>{result.tally.omitted:,} more rows are counted but not listed.</p>\n"
        yield "</details>\n"


def _plots(audit: DeviceAudit, wishes: Wishes) -> Iterator[str]:
    trace = audit.trace
    if not trace or not trace.rows:
        return
    axis = plot.Axis(trace)
    legend = {
        "altered": "altered",
        "gap": "gap",
        "late": f"committed over {wishes.late_ns // 10**9:,} s late",
        "revoked": "signed by a key since revoked",
    }
    yield '<p class="legend">'
    yield "".join(f'<span><i class="{kind}"></i>{text}</span>' for kind, text in legend.items())
    yield '</p>\n<p class="soft">The values on the ledger, '
    yield "by the device's time in UTC." if axis.timed else "in the ledger's order."
    if trace.width > 1:
        yield f" Of every {trace.width:,} rows, the lowest and the highest are drawn."
    yield "</p>\n"
    for channel in trace.channels:
        yield from plot.figure(trace, channel, axis)


def _device(audit: DeviceAudit, wishes: Wishes, unfolded: bool) -> Iterator[str]:
    device, counts = audit.subject.device, audit.tally.counts
    facts = f"{device.state}, {counts['verified']:,} of {counts['rows']:,} ledger rows verified"
    yield f"<details{' open' * unfolded}><summary><h2>Device {escape(device.name)}</h2> "
    yield f'<span class="soft">{facts}</span></summary>\n'
    yield from _plots(audit, wishes)
    yield from _table(
        ["Key", "State", "Added", "Retired"],
        ((ids.address(k.public_key), k.state, when(k.added), when(k.retired)) for k in device.keys),
    )
    yield from _table(
        ["Stream", "Sequence numbers", "Running hash"],
        ((s.id.hex(), f"{s.head.next:,}", s.head.hash.hex()) for s in audit.subject.streams),
    )
    yield "</details>\n"


def page(result: Audit, settings: Settings, wishes: Wishes, file: str | None) -> Iterator[str]:
    """The page, piece by piece. `wishes` must have asked for traces."""
    yield '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
    yield f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">\n'
    yield '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
    yield f"<title>Audit of {escape(file or 'the ledger')}</title>\n"
    yield f"<style>\n{files(__name__).joinpath('style.css').read_text()}</style>\n"
    yield from _summary(result, settings, file)
    yield from _findings(result)
    for audit in result.devices:
        unfolded = len(result.devices) <= _OPEN_DEVICES or not audit.tally.clean
        yield from _device(audit, wishes, unfolded)
    yield "</html>\n"
