"""The flags for attachments, and what `send` and `audit` do with them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sigmote import ipfs, transport
from sigmote.cli import output
from sigmote.delivery import attachments
from sigmote.errors import InputError
from sigmote.rows import Row

if TYPE_CHECKING:
    from sigmote.audit import Audit
    from sigmote.delivery import Report
    from sigmote.ledgers import Ledger, Settings

Attach = Annotated[
    list[Path] | None,
    typer.Option(
        "--attach", metavar="FILE", help="Store it on IPFS and send its address; repeatable."
    ),
]
Ipfs = Annotated[
    str | None, typer.Option("--ipfs", metavar="URL", help="kubo's API, for attachments.")
]


def _options(settings: Settings) -> transport.Options:
    """The ledger's authorization and certificates are not for this node."""
    return transport.Options(allow_http=settings.allow_http)


def store(
    files: Sequence[Path] | None, url: str | None, timeout: float, settings: Settings
) -> list[Row]:
    if not files:
        return []
    if url is None:
        raise InputError("--attach needs --ipfs URL; `sigmote chain --node kubo` starts a node")
    with output.progress("Storing on IPFS", sum(file.stat().st_size for file in files)) as advance:
        rows = attachments.store(url, files, timeout, advance, _options(settings))
    for file, row in zip(files, rows, strict=True):
        output.note(f"{file} is stored as {ipfs.Cid(row.attachment)}")
    return rows


def deliver(report: Report, rows: Sequence[Row], send: Callable[[list[Row]], Report]) -> Report:
    """Send each row as an input of its own, so that each is remembered by itself, and add up."""
    for row in rows:
        if report.problem:
            break
        more = send([row])
        sums = {k: v + getattr(more, k) for k, v in asdict(report).items() if isinstance(v, int)}
        report = replace(more, **sums)
    return report


def check(ledger: Ledger, result: Audit, url: str | None) -> None:
    from sigmote.audit.attachments import check as check_attachments

    total = sum(device.attachments for device in result.devices)
    if total and url is None:
        output.note(f"Attachments not checked: {total:,}. --ipfs URL fetches and checks them.")
    elif total and url:
        with (
            ipfs.Node(url, _options(ledger.settings)) as node,
            output.progress("Fetching attachments", total) as advance,
        ):
            check_attachments(ledger, result, node, advance)
        good = sum(device.attachments_verified for device in result.devices)
        output.note(f"Attachments fetched and proven: {good:,} of {total:,}.")
