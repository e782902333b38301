"""`sigmote send`."""

from contextlib import ExitStack
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from sigmote import delivery, keystore, ledgers, merkle
from sigmote._core.native import lib
from sigmote.cli import attach, connection, output, privacy
from sigmote.cli.outbox import OutboxFlag, outbox_path
from sigmote.cli.readings import open_readings, with_reading_flags
from sigmote.errors import InputError, SigmoteError
from sigmote.ledgers import Settings
from sigmote.outbox import DEFAULT_SIZE, Outbox
from sigmote.readings import Options

app = typer.Typer()

_U32 = 2**32 - 1


def _flag(text: str, *names: str, **settings: Any) -> Any:
    return typer.Option(*names, help=text, rich_help_panel="Delivery", **settings)


def _count(text: str, least: int = 1, most: int = _U32) -> Any:
    return _flag(text, min=least, max=most, metavar="N")


def _seconds(text: str) -> Any:
    return _flag(text, min=0, max=_U32 // 1000, metavar="SECONDS")


@app.command()
@connection.options(relay=True)
@with_reading_flags
def send(
    settings: Settings,
    reading: Options,
    file: Annotated[
        str | None,
        typer.Argument(
            metavar="[FILE]", help="CSV or JSON Lines; - streams. Without it, what is pending."
        ),
    ] = None,
    files: attach.Attach = None,
    ipfs: attach.Ipfs = None,
    encrypt_to: privacy.EncryptTo = None,
    in_clear: privacy.InClear = False,
    outbox: OutboxFlag = None,
    rows_per_tx: Annotated[int | None, _count("At most this many rows a transaction.")] = None,
    again: Annotated[bool, _flag("Send even the rows that were sent before.", "--again")] = False,
    roots: Annotated[
        bool,
        _flag("Commit only Merkle roots. The relay has the only copy of the rows.", "--merkle"),
    ] = False,
    confirmations: Annotated[
        int | None,
        _count(
            "Await this many blocks after a batch's own, and then free its rows. "
            "By default they stay stored until their block is final.",
            0,
            _U32 - 1,
        ),
    ] = None,
    second_opinion: Annotated[
        bool, _flag("Two of the --rpc nodes must agree.", "--second-opinion")
    ] = False,
    fee_cap: Annotated[
        float, _flag("The most to offer for gas.", min=1e-9, max=1e10, metavar="GWEI")
    ] = 200,
    window: Annotated[int, _count("Transactions in flight.", 1, lib.SIGMOTE_MAX_FLIGHTS)] = 8,
    gather_rows: Annotated[int | None, _count("Streaming: send once this many wait.")] = None,
    gather_seconds: Annotated[float | None, _seconds("Streaming: or once one is this old.")] = None,
    wait: Annotated[float | None, _seconds("Give up after this long without progress.")] = None,
    patience: Annotated[
        float, _seconds("When nothing lands for this long, send again; next time, offer more.")
    ] = 30,
    timeout: Annotated[float, _seconds("For one exchange with a node.")] = 30,
    outbox_size: Annotated[int, _flag("Of a new outbox.", metavar="MIB")] = DEFAULT_SIZE >> 20,
    drop_oldest: Annotated[
        bool, _flag("Streaming: when the outbox is full, give up old rows.", "--drop-oldest")
    ] = False,
    as_json: output.Json = False,
) -> None:
    """Store rows in an outbox, sign them and deliver them, each exactly once.

    A run that was stopped resumes, and of a file that has grown only the new rows go.

    Example: sigmote send readings.csv --key device.json
    """
    if settings.key is None:
        raise InputError("no key was named; pass --key FILE, made by `sigmote key new FILE`")
    if roots and (encrypt_to or not settings.relay):
        raise InputError(
            "--merkle leaves clear rows with a relay; give --relay, and no --encrypt-to"
        )
    path = outbox_path(outbox, settings.key)
    if file is None and not files and not path.exists():
        raise InputError(f"there is no outbox {path} to deliver; name a FILE, or - to stream")
    policy = delivery.Policy(
        rows_per_tx=rows_per_tx,
        window=window,
        confirmations=confirmations,
        second_opinion=second_opinion,
        fee_cap=round(fee_cap * 10**9),
        gather_rows=gather_rows,
        gather_s=gather_seconds,
        patience_s=patience,
        timeout_s=timeout,
        wait_s=wait,
        encrypt_to=privacy.recipient(encrypt_to),
        in_clear=in_clear,
    )
    with ExitStack() as stack:
        rows = None if file is None else stack.enter_context(open_readings(file, reading))
        live = rows is not None and rows.live
        if roots:
            policy = replace(policy, wrapper=stack.enter_context(merkle.wrapper()))
        key = keystore.load(settings.key)
        ledger = stack.enter_context(ledgers.connect(settings))
        store = stack.enter_context(Outbox(path, size=outbox_size << 20))
        store.native.drop_oldest = drop_oldest and live
        if files:
            delivery.require_public(ledger, key, store, policy)
        attached = attach.store(files, ipfs, timeout, settings)
        advance = stack.enter_context(output.progress("Sending", rows.count if rows else None))
        report = delivery.send(
            ledger,
            key,
            store,
            rows,
            policy,
            live=live,
            again=again,
            progress=advance,
            notify=output.note,
        )
        send_row = partial(delivery.send, ledger, key, store, policy=policy, again=again)
        report = attach.deliver(report, attached, send_row)
    _show(report, path, None if live else file, live, as_json)
    if not as_json:
        words = ("Next: sigmote audit", not live and file, roots and "--relay URL")
        output.note(" ".join(word for word in words if word))


def _show(report: delivery.Report, path: Path, file: str | None, live: bool, as_json: bool) -> None:
    if as_json:
        output.print_json(asdict(report) | {"outbox": str(path)})
    elif not report.problem:
        before = f"; {report.sent_before:,} were in {path} already" if report.sent_before else ""
        output.say(
            f"{report.committed:,} of {report.rows:,} rows are committed, with "
            f"{report.transactions:,} transactions in this run{before}."
        )
    if report.problem:
        if report.pending:
            how = "`sigmote send` without input" if live else "The same command"
            output.note(f"{report.pending:,} rows are pending in {path}. {how} resumes.")
        raise SigmoteError(report.problem)
    if not report.ok:
        raise SigmoteError(
            f"{report.lost:,} rows were lost and {report.set_aside:,} set aside; "
            f"`sigmote outbox {path}` shows why"
        )
