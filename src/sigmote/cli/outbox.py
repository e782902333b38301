"""`sigmote outbox`."""

import json
from collections import Counter
from dataclasses import asdict
from itertools import chain
from pathlib import Path
from typing import Annotated, Any

import typer

from sigmote.cli import output
from sigmote.delivery import note
from sigmote.delivery.memory import Memory
from sigmote.errors import InputError
from sigmote.outbox import VERSION, Outbox
from sigmote.settings.ledger import outbox_path

app = typer.Typer()

OutboxFlag = Annotated[
    Path | None,
    typer.Option(help="The file in which rows wait. By default it is KEY.outbox.", metavar="FILE"),
]


def _summary(store: Outbox) -> dict[str, Any]:
    pending, repeated, end = 0, 0, 0
    for span, _ in store.spans():
        pending, repeated, end = pending + len(span), repeated + (span.start < end), span.stop
    reasons = Counter(reason for _, reason in store.spans(aside=True))
    confirmed, facts = store.confirmed, store.facts
    kept = note.read(store)
    lone_pending = kept.lone_within(confirmed.next, store.next)
    # Gap markers use up sequence numbers too, also those of rows that were queued again since.
    committed = max(
        0, confirmed.next - facts.lost_confirmed - facts.set_aside - kept.lone + lone_pending
    )
    return {
        "outbox": str(store.path),
        "version": VERSION,
        "stream": store.current_stream.hex(),
        "rows": store.next - kept.lone,
        "committed": committed,
        "verified": committed,
        "awaiting_finality": confirmed.next
        - store.final
        - kept.lone_within(store.final, confirmed.next),
        "lost": store.lost,
        "duplicates": repeated,
        "pending": max(0, pending - lone_pending),
        "set_aside": reasons.total(),
        "reasons": reasons,
        "hash": confirmed.hash.hex(),
        "encrypt_to": kept.encrypt_to,
        "flights": [asdict(flight) for flight in store.flights()],
        "sectors": facts.sectors,
        "sectors_used": facts.sectors_used,
        "sector_size": facts.sector_size,
    }


def _describe(summary: dict[str, Any]) -> None:
    output.say(
        "{outbox}: stream {stream}, {sectors_used} of {sectors} sectors of {sector_size:,} bytes\n"
        "{rows:,} rows: {committed:,} committed, {pending:,} pending, {set_aside:,} set aside, "
        "{lost:,} lost".format(**summary)
    )
    if waiting := summary["awaiting_finality"]:
        output.say(f"{waiting:,} of the committed rows stay stored until a `send` finds them final")
    if summary["encrypt_to"]:
        output.say(f"Encrypts to {summary['encrypt_to']}")
    if summary["flights"]:
        output.table(list(summary["flights"][0]), (f.values() for f in summary["flights"]))
    for reason, count in summary["reasons"].items():
        output.say(f"{count:,} set aside as {reason}; --rows lists them, --requeue tries again")
    if summary["pending"]:
        output.note(f"Next: sigmote send --outbox {summary['outbox']}")


@app.command()
def outbox(
    file: Annotated[
        Path | None, typer.Argument(metavar="FILE", help="An outbox, or a dump of its flash.")
    ] = None,
    outbox: OutboxFlag = None,
    key: Annotated[Path | None, typer.Option(help="The device's key file.", metavar="FILE")] = None,
    rows: Annotated[
        bool, typer.Option("--rows", help="Print the rows it holds, as JSON Lines for `send`.")
    ] = False,
    requeue: Annotated[bool, typer.Option("--requeue", help="Queue set-aside rows again.")] = False,
    discard: Annotated[bool, typer.Option("--discard", help="Forget set-aside rows.")] = False,
    as_json: output.Json = False,
) -> None:
    """Show what an outbox holds, without asking the ledger.

    Example: sigmote outbox device.outbox
    """
    path = outbox_path(file or outbox, key)
    if not path.is_file():
        raise InputError(f"there is no outbox {path}; check the path, or run `sigmote send` first")
    if requeue and discard:
        raise InputError("--requeue and --discard exclude each other; choose one")
    with Outbox(path, read_only=not (requeue or discard)) as store:
        if requeue and note.read(store).files:
            Memory(store).keep()  # Or the rows would count as the last bookmark's.
        if requeue:
            output.note(f"Queued {store.requeue():,} rows again.")
        if discard:
            store.discard_aside()
        if rows:
            for entry in chain(store.set_aside(), store.pending()):
                reason = {"set_aside": entry.reason} if entry.reason else {}
                print(json.dumps({"sequence": entry.sequence, **entry.row.to_json(), **reason}))
        else:
            (output.print_json if as_json else _describe)(_summary(store))
