"""`sigmote demo`: the whole path, on a chain that is thrown away."""

import shutil
import signal
import sys
import tempfile
import time
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sigmote import chains, keystore
from sigmote._core.amounts import counted
from sigmote.cli import connection, device, output, readings, verdict
from sigmote.cli.settings import gathered, source
from sigmote.cli.wording import spoken
from sigmote.errors import InputError
from sigmote.ledgers import Settings, local
from sigmote.platform.firmware import boards, files
from sigmote.platform.firmware.machine import Machine
from sigmote.platform.linux import logger
from sigmote.readings import Readings, sample
from sigmote.settings import Stored, ledger

if TYPE_CHECKING:
    from sigmote.audit.history import Span
    from sigmote.session.demo import Demo

app = typer.Typer()

_NODES = ", ".join(node for nodes in chains.NODES.values() for node in nodes)
_FIRMWARE_LEDGERS = ("ethereum", "quorum")
_LEDGER = connection.flags("contract", "relay")


@app.command()
@gathered(verdict.HTML | _LEDGER | readings.FLAGS)
def demo(
    context: typer.Context,
    flags: dict[str, Any],
    file: Annotated[
        str | None,
        typer.Argument(
            metavar="FILE", help="A CSV, JSON or xlsx file. Without one, a sample is sent."
        ),
    ] = None,
    node: Annotated[str | None, typer.Option(help=f"The node to start: {_NODES}.")] = None,
    rows_per_tx: Annotated[
        int | None,
        typer.Option(min=1, max=2**32 - 1, metavar="N", help="The most rows in one transaction."),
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
        typer.Option(
            min=0, max=1000, metavar="N", help="Cut the target's power N times; once by default."
        ),
    ] = None,
    fund: device.Fund = None,
    yes: Annotated[
        bool, typer.Option("--yes", help="Publish on the ledger of --rpc without being asked.")
    ] = False,
    as_json: output.Json = False,
) -> None:
    """Start a chain, deploy, sign and send FILE, read it back and audit it.

    The chain is thrown away afterwards. With --rpc or SIGMOTE_RPC it uses that ledger instead,
    which keeps the rows for good, so it asks first unless the node is on this machine. It takes no
    ledger from sigmote.toml.

    Example: sigmote demo office.csv --node geth --rows-per-tx 100
    """
    from sigmote.session import auditing, call, privacy
    from sigmote.session.demo import Demo

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the chain is stopped.
    printed, listener = verdict.printed(flags, json=as_json), connection.listener()
    auditing.check_apart(file, flags["html"])
    say = output.note if as_json or printed else output.say
    # A demo must not land on the real ledger merely because it ran beside its sigmote.toml.
    own = {name: flags[name] for name in _LEDGER if connection.given(context, name)}
    own |= {"authorization_file": flags["authorization_file"]}
    settings, admin_key = ledger.settings(own, False), own.pop("admin_key", None)
    sealed = bool(encrypt_to) and connection.given(context, "encrypt_to")
    if encrypt_to and sealed:
        (reader,) = privacy.readers([encrypt_to], keystore.load)
        own |= {"encrypt_to": reader.public_key, "decrypt_with": reader}
    if not (yes and source(context, "yes") == "COMMANDLINE"):
        _ask_before_publishing(settings, file, sealed)
    sizes: dict[str, int] = {}

    def measure(span: "Span") -> None:
        if (found := span.source) and span.starts_batch:
            sizes[found.transaction] = sizes.get(found.transaction, 0) + len(found.batch)

    with ExitStack() as stack:
        page = stack.enter_context(auditing.writing(printed.get("html", flags["html"]), sealed))
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="sigmote-demo-")))
        options = call.reading_options(flags)
        rows = stack.enter_context(call.open_file(_input(file, folder), options, listener))
        rows.name = file or "a synthetic sample"
        if not rows.count:
            raise InputError(f"{rows.name} has no readings yet; name a file that has some, or none")
        say(f"Read {rows.count:,} rows of {', '.join(rows.channels)} from {rows.name}.")
        if target and sealed:
            raise InputError("the firmware does not seal rows; leave out --encrypt-to or --target")
        machine = _machine(target, resets, settings, node, rows)
        signer = machine.key if isinstance(machine, logger.Logger) else None
        session = stack.enter_context(Demo(own, Stored(), listener))
        session.start(node, admin_key, None if fund is None else device.wei(fund), signer, say)
        seconds = _send(session, machine, rows, folder, rows_per_tx)
        say(f"Stored, signed and delivered them with the C client in {seconds:.2f} s.")
        if sealed:
            say(f"They are sealed, and only {encrypt_to} opens them.")
        if machine:
            say(machine.summary())
        result = session.audit(rows, measure, extent="all", html=page)
        gas, count = session.gas_used(list(sizes)), max(result.tally.counts["committed"], 1)
    size, gas_a_row = round(sum(sizes.values()) / count, 1), gas and round(gas / count, 1)
    if as_json:
        cost = {"transactions": len(sizes), "bytes_per_row": size, "gas_per_row": gas_a_row}
        cost |= {"send_seconds": round(seconds, 3)}
        output.print_json(result.to_json() | cost | (machine.to_json() if machine else {}))
    else:
        paid = f" and {gas_a_row:,.0f} gas" if gas else ""
        say(f"Read back {counted(len(sizes), 'transaction')}: {size} bytes{paid} a row.")
        output.verbatim(result.words(spoken), aside=bool(printed))
    if not (file or as_json):
        say("Next: sigmote demo YOUR_FILE.csv, or `sigmote chain` for a chain that stays.")
    raise typer.Exit(not result.passed)


def _send(
    session: "Demo",
    machine: Machine | logger.Logger | None,
    rows: Readings,
    folder: Path,
    rows_per_tx: int | None,
) -> float:
    """Returns the seconds that it took."""
    if machine is None:
        start = time.monotonic()
        session.send(rows, rows_per_tx=rows_per_tx)
        return time.monotonic() - start
    with output.progress("Sending", rows.count) as advance:
        job = rows, folder, rows_per_tx, advance
        if isinstance(machine, logger.Logger):
            return machine.send(session.settings, *job)
        return machine.send(session.settings, session.key, *job)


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
