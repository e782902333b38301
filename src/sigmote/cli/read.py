"""`sigmote read`: rows back from the ledger, proven as they come."""

import json
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sigmote.cli import connection, output, verdict
from sigmote.cli.settings import gathered

if TYPE_CHECKING:
    from sigmote.audit.history import Span
    from sigmote.session.auditing import Verdict

app = typer.Typer()


@app.command()
@gathered(verdict.CHOICE | verdict.CSV | connection.flags("admin_key"))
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

    Example: sigmote read --device greenhouse-1 --csv back.csv
    """
    from sigmote.audit import export, report
    from sigmote.session.auditing import WrongKey

    printed, whole = verdict.printed(flags, json=as_json, jsonl=jsonl), _JsonObject()
    show = whole.add if as_json else _json_line if jsonl else _line

    def watch(span: "Span") -> None:
        for record in export.records(span):
            show(record)

    watchers = [watch] if as_json or jsonl or not flags["csv"] else []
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
        output.note("\n".join([*result.summary(), *report.footing(result)]))
        if unread := result.tally.counts["sealed"]:
            output.note(f"{unread:,} rows are sealed and not shown; --decrypt-with opens them.")
        elif not (flags["csv"] or jsonl):
            output.note(f"Next: sigmote {'audit' if result.tally.counts['rows'] else 'send'} FILE")
    raise typer.Exit(not result.proven)


def _line(record: dict[str, Any]) -> None:
    values = " ".join(f"{name}={value}" for name, value in record["values"].items())
    doubt = "" if record["proof"] == "verified" else "  UNPROVEN"
    line = f"{record['device']} {record['sequence']:>5} {record['time'] or '-'} {values}{doubt}"
    print(line if line.isprintable() else ascii(line)[1:-1])


def _json_line(record: dict[str, Any]) -> None:
    print(json.dumps(record))


class _JsonObject:
    """The rows go out as they come, so the counts follow them."""

    _start, _comma = '{"readings": [', ""

    def add(self, record: dict[str, Any]) -> None:
        print(f"{self._start}{self._comma}\n{json.dumps(record)}", end="")
        self._start, self._comma = "", ","

    def end(self, result: "Verdict") -> None:
        counts = json.dumps(result.tally.to_json() | result.basis_json())
        print(f"{self._start}\n], {counts.removeprefix('{')}")
