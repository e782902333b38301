"""`sigmote demo`: the whole path, on a chain that is thrown away."""

import shutil
import signal
import sys
import tempfile
from contextlib import ExitStack
from dataclasses import fields, replace
from pathlib import Path
from typing import Annotated, Any

import typer

from sigmote import audit, chains, keystore, ledgers
from sigmote.audit import report
from sigmote.chains import record
from sigmote.cli import connection, device, output, privacy, verdict
from sigmote.cli.demo_steps import Demo, Result
from sigmote.cli.readings import open_readings, with_reading_flags
from sigmote.errors import InputError
from sigmote.keystore import Key
from sigmote.ledgers import Settings, local
from sigmote.platform.firmware import boards, files
from sigmote.platform.firmware.machine import Machine
from sigmote.platform.linux import logger
from sigmote.readings import Options, Readings, sample

app = typer.Typer()

_NODES = ", ".join(node for nodes in chains.NODES.values() for node in nodes)
_FIRMWARE_LEDGERS = ("ethereum", "quorum")


@app.command()
@with_reading_flags
@connection.options(without=("contract",))
def demo(
    context: typer.Context,
    settings: Settings,
    reading: Options,
    file: Annotated[
        str | None, typer.Argument(metavar="[FILE]", help="CSV or JSON Lines; else a sample.")
    ] = None,
    node: Annotated[str | None, typer.Option(help=f"The node to start: {_NODES}.")] = None,
    rows_per_tx: Annotated[
        int | None,
        typer.Option(min=1, max=2**32 - 1, metavar="N", help="At most this many a transaction."),
    ] = None,
    encrypt_to: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Seal the rows to this P-256 key file, then open them."),
    ] = None,
    target: Annotated[
        str | None,
        typer.Option(
            help=f"Send from firmware under QEMU: {', '.join(boards.BOARDS)}; or {logger.TARGET}, "
            "which signs with a key locked in the tile's RTL."
        ),
    ] = None,
    resets: Annotated[
        int | None,
        typer.Option(min=0, max=1000, metavar="N", help="Cut the target's power N times; else 1."),
    ] = None,
    fund: device.Fund = None,
    yes: Annotated[
        bool, typer.Option("--yes", help="Publish on the ledger of --rpc without being asked.")
    ] = False,
    html: verdict.Html = None,
    as_json: output.Json = False,
) -> None:
    """Start a chain, deploy, sign and send FILE, read it back and audit it.

    The chain is thrown away afterwards. With --rpc or SIGMOTE_RPC it uses that ledger instead,
    which keeps the rows for good, so it asks first unless the node is on this machine. It takes no
    ledger from sigmote.toml.

    Example: sigmote demo office.csv --node geth --rows-per-tx 100
    """
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the chain is stopped.
    verdict.check_outputs(file, html, None, as_json)
    say = output.note if as_json or str(html) == "-" else output.say
    settings, wishes = _as_typed(context, settings), audit.Wishes(trace=html is not None)
    encrypt_to = encrypt_to if connection.given(context, "encrypt_to") else None
    reader = privacy.readers([encrypt_to])[0] if encrypt_to else None
    if not (yes and connection.typed(context, "yes")):
        _ask_before_publishing(settings, file, sealed=reader is not None)
    with ExitStack() as stack:
        page = html and stack.enter_context(verdict.writing(html, private=reader is not None))
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="sigmote-demo-")))
        rows = stack.enter_context(open_readings(_input(file, folder), reading))
        name = file or "a synthetic sample"
        if not rows.count:
            raise InputError(f"{name} has no readings yet; name a file that has some, or none")
        say(f"Read {rows.count:,} rows of {', '.join(rows.channels)} from {name}.")
        if target and reader:
            raise InputError("the firmware does not seal rows; leave out --encrypt-to or --target")
        machine = _machine(target, resets, settings, node, rows)
        if settings.rpc:
            if node:
                raise InputError("--node starts a chain and --rpc names one; choose one of them")
            admin = None
        else:
            wanted = settings.ledger if connection.given(context, "ledger") else None
            chain = stack.enter_context(chains.start(wanted, node))
            settings = local.settings_for(record.describe(chain), settings)
            admin = chain.admin
            say(f"Started the {chain.node} node at {chain.url}.")
        ledger = stack.enter_context(ledgers.connect(settings))
        admin = admin or local.admin_key(settings, ledger.curve)
        key = keystore.load(settings.key) if settings.key else Key.generate(ledger.curve)
        run = Demo(ledger, say, reader)
        signer = machine.key if isinstance(machine, logger.Logger) else key
        settings = run.set_up(admin, signer, device.funds(ledger, admin, fund))
        with output.progress("Sending", rows.count) as advance:
            if isinstance(machine, logger.Logger):
                seconds = machine.send(settings, rows, folder, rows_per_tx, advance)
            elif machine:
                seconds = machine.send(settings, key, rows, folder, rows_per_tx, advance)
            else:
                seconds = run.send(key, rows, folder, rows_per_tx, advance)
        say(f"Stored, signed and delivered them with the C client in {seconds:.2f} s.")
        if reader:
            say(f"They are sealed, and only {encrypt_to} opens them.")
        if machine:
            say(machine.summary())
        with output.progress("Auditing"):
            result = run.prove(rows, seconds, wishes)
        if page:
            page.writelines(report.page(result.audit, settings, wishes, name))
    if as_json:
        output.print_json(result.to_json() | (machine.to_json() if machine else {}))
    else:
        say(_cost(result))
        verdict.conclude(result.audit, say)
    if not (file or as_json):
        say("Next: sigmote demo YOUR_FILE.csv, or `sigmote chain` for a chain that stays.")
    raise typer.Exit(0 if result.audit.passed else 1)


def _as_typed(context: typer.Context, settings: Settings) -> Settings:
    """A demo must not land on the real ledger merely because it ran beside its sigmote.toml."""
    flags = {"options": "option"}
    blank: dict[str, Any] = {
        each.name: getattr(Settings(), each.name)
        for each in fields(Settings)
        if each.name != "authorization"
        and not connection.given(context, flags.get(each.name, each.name))
    }
    return replace(settings, **blank)


def _ask_before_publishing(settings: Settings, file: str | None, sealed: bool) -> None:
    urls = settings.rpc
    if urls and settings.ledger == "fabric":
        from sigmote.fabric.ledger.settings import profile_of

        network = profile_of(settings)
        urls = tuple(node.url for node in (*network.peers, *network.orderers))
    if local.is_local(replace(settings, rpc=urls)):
        return
    what = (
        f"deploy a registry on a ledger beyond this machine, and publish {file or 'a sample'} "
        f"there for good, {'sealed' if sealed else 'in clear'}"
    )
    if file == "-" or not (sys.stdin and sys.stdin.isatty()):
        raise InputError(
            f"this would {what}, and there is no terminal to ask on; pass --yes, or leave out "
            "--rpc and SIGMOTE_RPC"
        )
    typer.confirm(f"This will {what}. Go on?", abort=True, err=True)


def _machine(
    target: str | None, resets: int | None, settings: Settings, node: str | None, rows: Readings
) -> Machine | logger.Logger | None:
    if target is None:
        if resets is not None:
            raise InputError("--resets cuts the power of firmware; give --target too")
        return None
    board = None if target == logger.TARGET else boards.find(target)
    nodes = [name for ledger in _FIRMWARE_LEDGERS for name in chains.NODES[ledger]]
    if settings.rpc or settings.ledger not in _FIRMWARE_LEDGERS or node not in (None, *nodes):
        raise InputError(
            "the firmware reaches only an Ethereum node that the demo starts; leave out --rpc and "
            f"--ledger, and choose --node from {', '.join(nodes)}"
        )
    files.channel_names(rows.channels)
    if board:
        return Machine(board, 1 if resets is None else resets)
    if resets is not None or settings.key:
        raise InputError(
            "the Linux target makes its own key and is not reset; leave out --key and --resets"
        )
    return logger.Logger()


def _input(file: str | None, folder: Path) -> Path:
    """A file that can be read twice: once to send, and once to audit."""
    if file is None:
        return sample.write(folder / "sample.csv")
    if file != "-" and not Path(file).is_fifo():
        return Path(file)
    with (folder / "input").open("wb") as copy, ExitStack() as stack:
        source = sys.stdin.buffer if file == "-" else stack.enter_context(Path(file).open("rb"))
        shutil.copyfileobj(source, copy)
    return folder / "input"


def _cost(result: Result) -> str:
    gas = f" and {result.per_row(result.gas):,.0f} gas" if result.gas else ""
    count = f"{result.transactions:,} transaction{'s' * (result.transactions != 1)}"
    return f"Read back {count}: {result.per_row(result.batch_bytes)} bytes{gas} a row."
