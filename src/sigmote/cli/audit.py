"""`sigmote audit`: prove a file against the ledger, or the ledger against itself."""

from typing import Annotated, Any, Literal

import typer

from sigmote.cli import connection, output, readings, verdict
from sigmote.cli.settings import flag, gathered
from sigmote.cli.wording import spoken

app = typer.Typer()

_FLAGS = {
    **verdict.CHOICE,
    "extent": flag(
        Literal["excerpt", "batches", "all"],
        "What FILE must account for: its own period, whole files as sent, or all of its device.",
        default="batches",
    ),
    **connection.PERIOD,
    "expect_every": flag(
        str, "Fail if a device is silent for longer: 10m, 2h.", metavar="INTERVAL"
    ),
    "limit": flag(
        list[str],
        "List where a channel leaves a range: 'temp=2..8', 'rh=..60'. May be repeated.",
        metavar="CHANNEL=LOW..HIGH",
    ),
    "accept_corrections": flag(bool, "Pass in spite of corrected rows.", "--accept-corrections"),
    "ipfs": flag(str, "The URL of an IPFS node, for attachments.", metavar="URL"),
    **verdict.HTML,
    **verdict.CSV,
    "late": flag(
        int,
        "Call a row late if it is committed this long after its time.",
        default=3600,
        min=0,
        metavar="SECONDS",
    ),
    "workers": flag(
        int, "How many processes audit a fleet. By default its size decides.", min=1, metavar="N"
    ),
    "scheduler": flag(str, "Audit a fleet on this Dask cluster.", metavar="ADDRESS"),
}


@app.command()
@gathered(_FLAGS | connection.ARCHIVE | connection.flags("admin_key") | readings.FLAGS)
def audit(
    context: typer.Context,
    flags: dict[str, Any],
    file: Annotated[
        str | None, typer.Argument(metavar="FILE", help="A file of readings, as given to `send`.")
    ] = None,
    as_json: output.Json = False,
) -> None:
    """Prove FILE against the ledger, digit for digit. Without FILE, prove every device's history.

    Example: sigmote audit office.csv --limit 'temp=2..8' --expect-every 10m --html report.html
    """
    printed = verdict.printed(flags, json=as_json)
    with connection.session(context, flags) as session:
        result = session.audit(file, **printed)
    if as_json:
        output.print_json(result.to_json())
    else:
        output.verbatim(result.words(spoken), aside=bool(printed))
    raise typer.Exit(not result.passed)
