"""`sigmote read`: rows back from the ledger, proven as they come."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sigmote.cli import connection, output, verdict
from sigmote.cli.settings import flag, gathered
from sigmote.cli.wording import spoken
from sigmote.errors import InputError

if TYPE_CHECKING:
    from sigmote.audit.history import Span
    from sigmote.session.auditing import Verdict

app = typer.Typer()

_FLAGS = {
    **verdict.CHOICE,
    **connection.PERIOD,
    "timezone": flag(
        str, "The zone of --since and --until if they state none; UTC by default.", metavar="ZONE"
    ),
    "follow": flag(bool, "Go on printing rows as they are committed, until Ctrl-C.", "--follow"),
    **verdict.CSV,
    "parquet": flag(Path, "Write the rows as Parquet.", metavar="FILE"),
    **connection.ARCHIVE,
}


@app.command()
@gathered(_FLAGS | connection.flags("admin_key"))
def read(
    context: typer.Context,
    flags: dict[str, Any],
    jsonl: Annotated[bool, typer.Option("--jsonl", help="Print a JSON line for each row.")] = False,
    as_json: Annotated[
        bool,
        typer.Option("--json", help="Print one object: the counts, and the rows as `readings`."),
    ] = False,
) -> None:
    """Read the rows of every device, or of some, back from the ledger.

    Example: sigmote read --device greenhouse-1 --since 2026-03-01 --csv back.csv
    """
    from sigmote.audit import export, report
    from sigmote.session.auditing import WrongKey

    printed, whole = verdict.printed(flags, json=as_json, jsonl=jsonl), _JsonObject()
    if as_json and flags["follow"]:
        raise InputError("--follow never ends, so --json would never be whole", "use --jsonl")
    exported = flags["csv"] or flags["parquet"]
    text_of = whole.rows if as_json else export.json_objects if jsonl else export.lines

    def watch(span: "Span") -> None:
        sys.stdout.writelines(text_of(span))
        if flags["follow"]:
            sys.stdout.flush()

    watchers = [watch] if as_json or jsonl or not exported else []
    try:
        with connection.session(context, flags) as session:
            result = session.scan(*watchers, **printed)
    except WrongKey as error:
        if as_json:
            whole.end(error.verdict)
        raise
    if as_json:
        whole.end(result)
    else:
        lines = [*result.summary(spoken), *report.footing(result, spoken)]
        output.verbatim("\n".join(lines), aside=True)
        if unread := result.tally.counts["sealed"]:
            output.note(f"{unread:,} rows are sealed and not shown; --decrypt-with opens them.")
        elif not (exported or jsonl):
            output.note(f"Next: sigmote {'audit' if result.tally.counts['rows'] else 'send'} FILE")
    raise typer.Exit(not result.proven)


class _JsonObject:
    """The rows go out as they come, so the counts follow them."""

    _start = '{"readings": ['

    def rows(self, span: "Span") -> Iterator[str]:
        from sigmote.audit import export

        for text in export.json_objects(span, ",\n", ""):
            yield self._start + text[1:] if self._start else text
            self._start = ""

    def end(self, result: "Verdict") -> None:
        rest = result.tally.to_json() | result.basis_json() | result.unchecked_json()
        rest["notes"] = [note for device in result.devices for note in device.notes_json()]
        print(f"{self._start}\n], {json.dumps(rest).removeprefix('{')}")
