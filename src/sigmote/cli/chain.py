"""`sigmote chain`: run a local network in the foreground."""

import shlex
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from sigmote import chains
from sigmote.chains import record
from sigmote.cli import output

app = typer.Typer()

_NODES = "; ".join(f"{ledger}: {', '.join(nodes)}" for ledger, nodes in chains.NODES.items())


@app.command()
def chain(
    ledger: Annotated[
        str | None, typer.Option(help=f"{', '.join(chains.NODES)}. The first is the default.")
    ] = None,
    node: Annotated[str | None, typer.Option(help=f"{_NODES}. The first is the default.")] = None,
    nodes: Annotated[
        int | None,
        typer.Option(
            min=1, max=16, help="How many validators (4 on quorum) or peers (2 on fabric)."
        ),
    ] = None,
    consensus: Annotated[
        str | None, typer.Option(help="For quorum: qbft, or raft. For fabric: raft, or bft.")
    ] = None,
    programs: Annotated[
        Path | None,
        typer.Option(help="For fabric: run your own 2.5 or 3, whose programs are in this folder."),
    ] = None,
    port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, help="The first node's port; a free one by default."),
    ] = None,
    data: Annotated[
        Path | None, typer.Option(help="Keep the chain in this folder, and go on from it.")
    ] = None,
    block_period: Annotated[
        int | None,
        typer.Option(
            min=0,
            max=3600,
            help="The seconds between blocks. By default each transaction gets one.",
        ),
    ] = None,
    json: output.Json = False,
) -> None:
    """Run a local network until Ctrl-C. A missing node is built first.

    Example: sigmote chain --node geth --port 8545 --data chain
    """
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as nohup leaves it
        signal.signal(signal.SIGHUP, signal.default_int_handler)
    starting = chains.start(
        ledger,
        node,
        nodes=nodes,
        consensus=consensus,
        programs=programs,
        port=port,
        data=data,
        block_period=block_period,
    )
    with starting as running, record.publish(running) as published, suppress(KeyboardInterrupt):
        if json:
            output.print_json(record.describe(running))
        else:
            _explain(running, kept=data is not None)
            _advise(running, published)
        sys.stdout.flush()
        _watch(running)


def _explain(running: chains.Chain, kept: bool) -> None:
    known = running.admin == chains.DEVELOPMENT_KEY
    warning = " (the well-known development key: never give it anything of value)" if known else ""
    lines = {
        "url": " ".join(running.urls),
        "chain id": running.chain_id,
        "admin": running.admin and running.admin.address + warning,
        "data": f"{running.folder}{'' if kept else ' (removed at the end; --data keeps a chain)'}",
    }
    output.say(f"The {running.node} node is ready.", "bold")
    for name, value in lines.items():
        if value is not None:
            output.say(f"  {name:<10}{value}")


def _advise(running: chains.Chain, published: bool) -> None:
    settings = running.settings
    if running.ledger != "ipfs":
        settings = {"ledger": running.ledger, "rpc": running.url} | settings
    if published and running.chain_id:
        output.say("\nNext, in another shell in this folder:")
        output.say("  sigmote key new device.json\n  sigmote deploy --key device.json")
    output.say("\nTo reach it from any folder:")
    for name, value in settings.items():
        output.say(f"  export SIGMOTE_{name.upper()}={shlex.quote(value)}")
    output.say("\nCtrl-C stops it.")


def _watch(running: chains.Chain) -> None:
    """A network may outlive some of its nodes; it is over when the last one ends."""
    alive = list(running.processes)
    while True:
        time.sleep(0.2)
        for process in [each for each in alive if not each.running]:
            alive.remove(process)
            if not alive:
                process.check()
            output.note(f"{process.name} has stopped; its log is {process.log}")
