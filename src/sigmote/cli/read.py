"""`sigmote read`: rows back from the ledger, proven as they come."""

import json
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Annotated, Any

import typer

from sigmote import audit, ledgers
from sigmote.audit import export, report
from sigmote.audit.device import Watcher
from sigmote.audit.history import Span
from sigmote.cli import connection, output, privacy, verdict
from sigmote.errors import InputError
from sigmote.ledgers import Settings

app = typer.Typer()


@app.command()
@connection.options(relay=True)
def read(
    context: typer.Context,
    settings: Settings,
    devices: verdict.Devices = None,
    decrypt_with: privacy.DecryptWith = None,
    csv: verdict.Csv = None,
    jsonl: Annotated[bool, typer.Option("--jsonl", help="Print a JSON line for each row.")] = False,
    as_json: Annotated[
        bool,
        typer.Option("--json", help="Print one object: the counts, and the rows as `readings`."),
    ] = False,
) -> None:
    """Read the rows of every device, or of some, back from the ledger.

    Example: sigmote read --device greenhouse-1 --csv back.csv
    """
    if jsonl + as_json + (str(csv) == "-") > 1:
        raise InputError("--json, --jsonl and --csv - all write to standard output; choose one")
    keys = privacy.readers(decrypt_with)
    with ledgers.connect(settings) as ledger, ExitStack() as stack:
        # Outermost, so that the file is replaced only once the block is seen to stand.
        out = csv and stack.enter_context(verdict.writing(csv, bool(keys)))
        basis = stack.enter_context(ledger.pinned())
        fleet = privacy.with_readers(verdict.subjects(context, ledger, settings, devices), keys)
        watchers: list[Watcher] = []
        if out:
            watchers += [stack.enter_context(export.table(out)).add]
            watchers += [stack.enter_context(verdict.progress(fleet))]
        if as_json or jsonl or not csv:
            show = stack.enter_context(_json_list()) if as_json else _json_line if jsonl else _line
            watchers.append(_each_row(show))
        wishes = audit.Wishes()
        result = audit.Audit.of_ledger(
            [audit.audit_device(ledger, s, wishes, *watchers) for s in fleet]
        )
        result.basis = basis
        if not as_json:  # Before a CSV file is replaced, but never in the middle of an object.
            privacy.check_opened(result, keys)
    if as_json:
        print(json.dumps(result.tally.to_json() | result.basis_json()).removeprefix("{"))
        privacy.check_opened(result, keys)
    else:
        verdict.summarize(result, output.note)
        for line in report.footing(result):
            output.note(line)
        if unread := result.tally.counts["sealed"]:
            output.note(f"{unread:,} rows are sealed and not shown; --decrypt-with opens them.")
        elif not (csv or jsonl):
            output.note(f"Next: sigmote {'audit' if result.tally.counts['rows'] else 'send'} FILE")
    # Rows given up or undone are part of the history, and reading of them is no failure.
    raise typer.Exit(any(result.tally.counts[kind] for kind in ("unproven", "missing")))


def _each_row(show: Callable[[dict[str, Any]], None]) -> Watcher:
    def watch(span: Span) -> None:
        for record in export.records(span):
            show(record)

    return watch


def _line(record: dict[str, Any]) -> None:
    values = " ".join(f"{name}={value}" for name, value in record["values"].items())
    doubt = "" if record["proof"] == "verified" else "  UNPROVEN"
    line = f"{record['device']} {record['sequence']:>5} {record['time'] or '-'} {values}{doubt}"
    print(line if line.isprintable() else ascii(line)[1:-1])


def _json_line(record: dict[str, Any]) -> None:
    print(json.dumps(record))


@contextmanager
def _json_list() -> Iterator[Callable[[dict[str, Any]], None]]:
    """The start of the JSON object. The rows go out as they come, so the counts follow them."""
    separator = "\n"

    def show(record: dict[str, Any]) -> None:
        nonlocal separator
        print(separator + json.dumps(record), end="")
        separator = ",\n"

    print('{"readings": [', end="")
    yield show
    print("\n], ", end="")
