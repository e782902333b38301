"""`sigmote send`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sigmote._core.amounts import counted
from sigmote.cli import connection, output, readings
from sigmote.cli.outbox import OutboxFlag
from sigmote.cli.settings import Flag, flag, gathered
from sigmote.outbox import DEFAULT_SIZE, MAX_FLIGHTS

if TYPE_CHECKING:
    from sigmote.session.sending import Sent

app = typer.Typer()

_U32 = 2**32 - 1


def _flag(kind: Any, text: str, *names: str, **details: Any) -> Flag:
    return flag(kind, text, *names, rich_help_panel="Delivery", **details)


def _count(text: str, least: int = 1, most: int = _U32, default: int | None = None) -> Flag:
    return _flag(int, text, min=least, max=most, metavar="N", default=default)


def seconds(text: str, default: int | None = None) -> Flag:
    return _flag(float, text, min=0, max=_U32 // 1000, metavar="SECONDS", default=default)


FLAGS = {
    "attach": flag(
        list[Path], "Store this file on IPFS and send its address. May be repeated.", metavar="FILE"
    ),
    "ipfs": flag(str, "The URL of an IPFS node, for attachments.", metavar="URL"),
    "encrypt_to": flag(
        str,
        "Only this P-256 key can read the rows: hex, or a key or PEM file. "
        "The outbox remembers it.",
        metavar="PUBLIC_KEY",
    ),
    "in_clear": flag(bool, "Publish the rows even if this device has sealed others.", "--in-clear"),
    "text": flag(
        bool,
        "Publish text too, on a device that has published only numbers. The outbox remembers it.",
        "--text",
    ),
    "series": flag(
        list[str],
        "The column that names each row's sensor. May be repeated.",
        metavar="COLUMN",
    ),
    "correct": flag(
        str,
        "Sign values that replace earlier ones as a correction, for this reason.",
        metavar="REASON",
    ),
    "decrypt_with": flag(
        list[Path],
        "The key that opens rows from another outbox, so that none goes twice.",
        metavar="FILE",
    ),
    "outbox": (OutboxFlag, None),
    "rows_per_tx": _count("The most rows in one transaction."),
    "again": _flag(
        bool, "Send even the rows that were sent before, or are in conflict.", "--again"
    ),
    "merkle": _flag(
        bool, "Commit only Merkle roots. The relay has the only copy of the rows.", "--merkle"
    ),
    "confirmations": _count(
        "Await this many blocks after a batch's own, and then free its rows. "
        "By default they stay stored until their block is final.",
        0,
        _U32 - 1,
    ),
    "second_opinion": _flag(
        bool, "Believe a commit only if two --rpc nodes agree.", "--second-opinion"
    ),
    "fee_cap": _flag(
        float, "The most to offer for gas.", default=200, min=1e-9, max=1e10, metavar="GWEI"
    ),
    "window": _count("The most transactions in flight at once.", 1, MAX_FLIGHTS, default=8),
    "gather_rows": _count("With live input, send once this many rows wait."),
    "gather_seconds": seconds("With live input, send once a row has waited this long."),
    "wait": seconds("Give up after this long without progress."),
    "patience": seconds(
        "Send again if nothing is committed for this long, and then raise the fee.", 30
    ),
    "timeout": seconds("The longest wait for one exchange with a node.", 30),
    "outbox_size": _flag(
        int, "The room for rows in a new outbox.", default=DEFAULT_SIZE >> 20, metavar="MIB"
    ),
    "drop_oldest": _flag(
        bool, "With live input, give up the oldest rows when the outbox is full.", "--drop-oldest"
    ),
}


@app.command()
@gathered(FLAGS | readings.FLAGS | connection.flags("admin_key"))
def send(
    context: typer.Context,
    flags: dict[str, Any],
    files: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[FILE]...",
            help="Files of readings, or - for live input. Without any, pending rows are sent.",
        ),
    ] = None,
    as_json: output.Json = False,
) -> None:
    """Store rows in an outbox, sign them and deliver them, each exactly once.

    It is safe to repeat: a row that the device has already is passed over, whatever file brings it.

    Example: sigmote send readings.csv --key device.json
    """
    from sigmote.session.sending import Undelivered

    try:
        with connection.session(context, flags) as session:
            report = session.send(files or None)
    except Undelivered as error:
        _show(error.report, as_json)
        raise
    _show(report, as_json)
    if not as_json:
        file = files[0] if files and len(files) == 1 else None
        words = ("Next: sigmote audit", not report.live and file, flags["merkle"] and "--relay URL")
        output.note(" ".join(word for word in words if word))


def _show(report: "Sent", as_json: bool) -> None:
    path = report.outbox
    if as_json:
        output.print_json({name: each for name, each in asdict(report).items() if name != "live"})
    elif not report.problem:
        before = f"; {report.sent_before:,} were sent already" if report.sent_before else ""
        before += f"; {report.corrected:,} went as corrections" if report.corrected else ""
        output.say(
            f"{report.committed:,} of {report.rows:,} rows are committed, with "
            f"{counted(report.transactions, 'transaction')} "
            f"in this run{before}."
        )
    if report.problem and report.pending:
        how = "`sigmote send` without input" if report.live else "The same command"
        output.note(f"{report.pending:,} rows are pending in {path}. {how} resumes.")
