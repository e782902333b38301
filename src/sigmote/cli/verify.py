"""`sigmote verify block`: check a Fabric ledger."""

import base64
import re
import time
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from sigmote.cli import output
from sigmote.errors import InputError
from sigmote.transport import Options

# The checker loads protobuf, which `sigmote --help` should not wait for.
if TYPE_CHECKING:
    from sigmote.fabric.verify import Checker, Finding, Report
    from sigmote.fabric.verify.sources import Block

SAVE_SECONDS = 5
MAX_SHOWN = 50

app = typer.Typer(no_args_is_help=True)


@app.callback()
def verify() -> None:
    """Check the blocks of a Fabric ledger.

    Example: sigmote verify block blockfile_000000
    """


def _hash(text: str) -> bytes:
    text = text.strip()
    if digits := re.fullmatch(r"(?:0[xX])?([0-9a-fA-F]{64})", text):
        return bytes.fromhex(digits[1])
    if re.fullmatch(r"[A-Za-z0-9+/]{43}=", text):
        return base64.b64decode(text)
    raise InputError("--trust is not a block's hash; give 64 hex digits, or 44 of base64")


def _from_files(
    stack: ExitStack, files: list[Path], first: int, last: int | None
) -> Iterator["Block"]:
    from sigmote.fabric.verify import sources

    found = sources.Files(files, first)
    advance = stack.enter_context(output.progress("Checking bytes", found.size))
    return sources.between(found.blocks(advance), first, last)


def _from_peer(
    stack: ExitStack, peer: str, key: Path | None, options: Options, first: int, last: int | None
) -> Iterator["Block"]:
    from sigmote.fabric import identity, profile
    from sigmote.fabric.client import Client
    from sigmote.fabric.verify import sources

    network = profile.load(peer)
    if (key := network.reader_key or key) is None:
        raise InputError("only members may read Fabric; give --key, or set `reader_key`")
    client = stack.enter_context(Client(network, identity.load_key(key), options))
    last = client.newest() if last is None else min(last, client.newest())
    advance = stack.enter_context(output.progress("Checking blocks", max(last + 1 - first, 0)))
    return sources.pull(client, first, last, advance)


def _check(checker: "Checker", blocks: Iterator["Block"]) -> "Report":
    due = 0.0

    def save() -> None:
        nonlocal due
        if (now := time.monotonic()) >= due:
            checker.save()
            due = now + max(SAVE_SECONDS, 20 * (time.monotonic() - now))

    report = checker.check(blocks, save)
    checker.save()
    return report


def _list(kind: str, findings: list["Finding"], style: str) -> None:
    for each in findings[:MAX_SHOWN]:
        place = f"block {each.block}"
        if each.transaction is not None:
            place += f", transaction {each.transaction}" + (f" ({each.id})" if each.id else "")
        flag = f" [the peer's flag: {each.peer}]" if each.peer else ""
        output.say(f"{kind}: {place}: {each.reason}{flag}", style)
    if len(findings) > MAX_SHOWN:
        output.say(f"More are {kind}; --json lists them.", style)


def _show(report: "Report") -> None:
    # What the peer itself refused comes last, since a sound ledger holds such transactions too.
    _list("invalid", sorted(report.invalid, key=lambda each: each.code == each.peer), "red")
    _list("unchecked", report.unchecked, "yellow")
    channel = f" of channel {report.channel}" if report.channel else ""
    output.say(
        f"Blocks {report.first_block} to {report.last_block}{channel}: "
        f"{report.invalid_blocks:,} invalid, {report.unchecked_blocks:,} unchecked",
        "bold",
    )
    output.say(
        f"{report.transactions:,} transactions: {report.valid:,} valid, "
        f"{report.invalid_transactions:,} invalid, {report.unchecked_transactions:,} unchecked; "
        f"{report.signatures:,} signatures",
        "bold",
    )
    if report.wrong_flags:
        output.say(f"The peer's flag is wrong for {report.wrong_flags:,} of them.", "red")
    elif any(each.peer for each in report.invalid):
        output.say("None of the peer's flags was found wrong.")
    anchor = "pinned" if report.pinned else "not pinned: see --trust"
    output.say(f"First hash {report.first_hash} ({anchor})")
    output.say(f"Last hash  {report.last_hash}")
    if report.never_checked:
        output.say(f"Never checked: {'; '.join(report.never_checked)}.", "yellow")


def _show_engine(figures: dict[str, Any]) -> None:
    output.say(
        f"Simulated block machine: {figures['cycles']:,} cycles, which at {figures['clock_mhz']} "
        f"MHz is {figures['transactions_per_second']:,} transactions a second; its policies "
        f"accepted {figures['policy_accepted']:,} and refused {figures['policy_refused']:,}."
    )


def _peer_flag(text: str, metavar: str = "FILE") -> typer.models.OptionInfo:
    flag: typer.models.OptionInfo = typer.Option(help=text, metavar=metavar, rich_help_panel="Peer")
    return flag


@app.command()
def block(
    files: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="FILE...",
            help="A peer's block files or their folder, or blocks from `peer channel fetch`; "
            "- for a pipe. The first block must hold a configuration.",
            show_default=False,
        ),
    ] = None,
    trust: Annotated[
        str | None, typer.Option(metavar="HASH", help="The hash that the first block must have.")
    ] = None,
    first: Annotated[
        int, typer.Option("--from", min=0, metavar="N", help="Start at this configuration block.")
    ] = 0,
    last: Annotated[
        int | None, typer.Option("--to", min=0, metavar="N", help="Stop after this block.")
    ] = None,
    state_file: Annotated[
        Path | None,
        typer.Option("--state", metavar="FILE", help="Save progress here, and resume from it."),
    ] = None,
    strict: Annotated[
        bool, typer.Option("--strict", help="Also fail if a transaction is unchecked.")
    ] = False,
    threads: Annotated[
        int | None,
        typer.Option(
            min=1, max=256, metavar="N", help="How many threads work; one for each core by default."
        ),
    ] = None,
    engine: Annotated[
        Literal["software", "rtl"],
        typer.Option(help="rtl simulates the block machine, at about 20 transactions a second."),
    ] = "software",
    engines: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="With rtl, the number of verifiers; 4 by default."),
    ] = None,
    generic: Annotated[
        bool, typer.Option("--generic", help="With rtl, give no key a table.")
    ] = False,
    peer: Annotated[
        str | None, _peer_flag("Pull the blocks from the peers of this profile.", "PROFILE")
    ] = None,
    key: Annotated[Path | None, _peer_flag("A member's key, if the profile has none.")] = None,
    tls_cert: Annotated[Path | None, _peer_flag("A client certificate.")] = None,
    tls_key: Annotated[Path | None, _peer_flag("The client certificate's key.")] = None,
    as_json: output.Json = False,
) -> None:
    """Repeat a peer's checks, from hashes to read conflicts. Exits with 1 if any fail.

    Example: sigmote verify block ledgersData/chains/chains/mychannel --state check.db
    """
    from sigmote.fabric.verify import Checker

    if engine != "rtl" and (engines or generic):
        raise InputError("--engines and --generic set up the block machine; add --engine rtl")
    pinned = None if trust is None else _hash(trust)
    if not (files or peer):
        raise InputError("there is nothing to check; give block files, or --peer PROFILE")
    with ExitStack() as stack:
        rtl = None
        if engine == "rtl":
            # Imported here, so that the software's start does not pay for the simulator's tools.
            from sigmote.hw import design
            from sigmote.hw.block.engine import RtlEngine
            from sigmote.hw.block.machine import Machine

            machine = Machine(design.load("block", **({"Engines": engines} if engines else {})))
            rtl = RtlEngine(stack.enter_context(machine), known_keys=not generic)
        checker = stack.enter_context(
            Checker(trust=pinned, state=state_file, engine=rtl, threads=threads)
        )
        if checker.needs_from is not None:
            first = checker.needs_from
            output.note(f"Resuming at block {first}.")
        if last is not None and last < first:
            raise InputError(
                f"--to {last} lies before block {first}, where this check starts; raise it"
            )
        if peer and not files:
            options = Options(client_cert=tls_cert, client_key=tls_key)
            blocks = _from_peer(stack, peer, key, options, first, last)
        else:
            blocks = _from_files(stack, files or [], first, last)
        report = _check(checker, blocks)
    passed = report.passed and not (strict and report.unchecked_transactions)
    if as_json:
        simulated = {"engine": rtl.figures()} if rtl else {}
        output.print_json(report.to_json() | {"passed": passed} | simulated)
    else:
        _show(report)
        if rtl:
            _show_engine(rtl.figures())
    raise typer.Exit(0 if passed else 1)
