"""`sigmote audit`: prove a file against the ledger, or the ledger against itself."""

from collections.abc import Sequence
from contextlib import ExitStack
from typing import IO, Annotated

import typer

from sigmote import audit, ledgers
from sigmote.audit import export, fleet, report
from sigmote.cli import attach, connection, output, privacy, verdict
from sigmote.cli.readings import open_readings, with_reading_flags
from sigmote.cli.wording import spoken
from sigmote.errors import InputError
from sigmote.ledgers import Ledger, Settings
from sigmote.ledgers.base import Block
from sigmote.readings import Options

app = typer.Typer()

_EXTENT = "What FILE must account for: itself, the batches it touches, or all of its device."


@app.command("audit")
@with_reading_flags
@connection.options(relay=True)
def audit_(
    context: typer.Context,
    settings: Settings,
    reading: Options,
    file: Annotated[
        str | None, typer.Argument(metavar="[FILE]", help="Readings, as given to `send`.")
    ] = None,
    devices: verdict.Devices = None,
    extent: Annotated[audit.Extent, typer.Option(help=_EXTENT)] = "batches",
    decrypt_with: privacy.DecryptWith = None,
    ipfs: attach.Ipfs = None,
    html: verdict.Html = None,
    csv: verdict.Csv = None,
    late: Annotated[
        int, typer.Option(min=0, metavar="SECONDS", help="A row committed later than this is late.")
    ] = 3600,
    workers: Annotated[
        int | None, typer.Option(min=1, help="Processes for a fleet; else chosen by its size.")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Audit a fleet on this Dask cluster.")
    ] = None,
    as_json: output.Json = False,
) -> None:
    """Prove FILE against the ledger, digit for digit. Without FILE, prove every device's history.

    Example: sigmote audit office.csv --html report.html
    """
    verdict.check_outputs(file, html, csv, as_json)
    if file and connection.given(context, "scheduler"):
        raise InputError("--scheduler is for a fleet's history; leave it or FILE out")
    if decrypt_with and scheduler and not file:
        raise InputError("--scheduler would send the key of --decrypt-with away; leave one out")
    keys = privacy.readers(decrypt_with)
    wishes = audit.Wishes(late * 10**9, trace=html is not None)
    with ExitStack() as stack:
        page, sheet = (
            path and stack.enter_context(verdict.writing(path, bool(keys))) for path in (html, csv)
        )
        rows = stack.enter_context(open_readings(file, reading)) if file else None
        ledger = stack.enter_context(ledgers.connect(settings))
        basis = stack.enter_context(ledger.pinned())
        subjects = privacy.with_readers(verdict.subjects(context, ledger, settings, devices), keys)
        if rows is None:
            result = _of_ledger(ledger, settings, basis.block, subjects, wishes, scheduler, workers)
        else:
            with verdict.progress(subjects) as watcher:
                proving = audit.of_file(ledger, rows.numbered(), subjects, wishes, extent, watcher)
                result = stack.enter_context(proving)
        result.basis = basis
        privacy.check_opened(result, keys)
        attach.check(ledger, result, ipfs)
        if page:
            pieces = report.page(result, settings, wishes, rows.name if rows else None)
            page.writelines(map(spoken, pieces))
        if sheet:
            _export(ledger, result, sheet)
    if as_json:
        output.print_json(result.to_json())
    else:
        verdict.conclude(result, output.note if "-" in (str(html), str(csv)) else output.say)
    raise typer.Exit(0 if result.passed else 1)


def _of_ledger(
    ledger: Ledger,
    settings: Settings,
    block: Block,
    subjects: Sequence[audit.Subject],
    wishes: audit.Wishes,
    scheduler: str | None,
    workers: int | None,
) -> audit.Audit:
    if len(subjects) > 1 or scheduler:
        with output.progress("Auditing the fleet", sum(s.size for s in subjects)) as advance:
            audits = fleet.audit_fleet(
                settings, subjects, wishes, scheduler, workers, advance, block
            )
    else:
        with verdict.progress(subjects) as watcher:
            audits = [audit.audit_device(ledger, each, wishes, watcher) for each in subjects]
    return audit.Audit.of_ledger(audits)


def _export(ledger: Ledger, result: audit.Audit, out: IO[str]) -> None:
    """Reads the history again, up to the same heads, rather than keep it from the audit."""
    subjects = [device.subject for device in result.devices]
    fates = result.comparison.fates() if result.comparison else None
    with export.table(out, fates) as table, verdict.progress(subjects) as watcher:
        for subject in subjects:
            audit.audit_device(ledger, subject, audit.Wishes(), table.add, watcher)
