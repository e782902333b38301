"""`sigmote readings`, and the reading flags of every command that takes a file of readings.

@app.command()
@with_reading_flags
def send(file: File, reading: Options) -> None:
    with open_readings(file, reading) as rows:
        ...
"""

import functools
import inspect
import json
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import islice
from typing import Annotated, Any

import typer

from sigmote import readings
from sigmote.cli import output, streams
from sigmote.readings import Options, Readings
from sigmote.readings.options import DateOrder, DecimalMark, Fold
from sigmote.rows import format_time

app = typer.Typer()

File = Annotated[
    str, typer.Argument(metavar="FILE", help="CSV or JSON Lines; - reads standard input live.")
]

_PREVIEW_ROWS = 10
_ROWS_A_WRITE = 100
_MAX_HEADING = 16


def _flag(kind: Any, text: str, *names: str, **settings: Any) -> Any:
    option = typer.Option(*names, help=text, rich_help_panel="Reading the file", **settings)
    return Annotated[kind, option]


_FLAGS = {
    "ignore": _flag(list[str] | None, "Leave a column out; may be repeated.", metavar="COLUMN"),
    "missing": _flag(list[str] | None, "A mark for no value, such as -999.", metavar="MARK"),
    "timezone": _flag(
        str | None, "Zone of times that state none: Europe/Berlin, +01:00.", metavar="ZONE"
    ),
    "date_order": _flag(DateOrder | None, "How to read a date such as 01/02/03."),
    "decimal": _flag(DecimalMark | None, "The decimal mark."),
    "time_column": _flag(
        list[str] | None, "The time's column, or none; twice for date and time.", metavar="COLUMN"
    ),
    "time_format": _flag(
        str | None, "s, ms, us, ns, serial, or a pattern: '%d.%m.%Y %H:%M'.", metavar="FORMAT"
    ),
    "fold": _flag(Fold | None, "Which of an hour that the clocks showed twice."),
    "separator": _flag(str | None, "A character, tab, space, gaps or none.", metavar="MARK"),
    "header_line": _flag(int | None, "Line of the headings; 0 if none.", min=0, metavar="LINE"),
    "encoding": _flag(str | None, "Such as utf-16 or cp1250.", metavar="NAME"),
    "digits": _flag(int | None, "Round to N significant digits.", min=1, max=18, metavar="N"),
    "skip_bad_rows": _flag(bool, "Report unreadable rows and go on.", "--skip-bad-rows"),
}


def with_reading_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Replace the parameter `reading: Options` of a command with the flags that fill it."""

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        given = {name: arguments.pop(name) for name in _FLAGS}
        fields: dict[str, Any] = {
            name: tuple(value) if isinstance(value, list) else value
            for name, value in given.items()
            if value is not None
        }
        command(**arguments, reading=Options(**fields))

    own = inspect.signature(command, eval_str=True).parameters
    parameters = [parameter for name, parameter in own.items() if name != "reading"] + [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=getattr(Options(), name) if name == "skip_bad_rows" else None,
            annotation=flag,
        )
        for name, flag in _FLAGS.items()
    ]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


@contextmanager
def open_readings(file: readings.Path, options: Options) -> Iterator[Readings]:
    """`readings.open`, with its progress and notes on standard error."""
    with ExitStack() as stack:
        with output.progress("Checking the file") as advance:
            opened = readings.open(file, options, warn=output.note, progress=advance)
            rows = stack.enter_context(opened)
        yield rows


def _stop_if_unheard(rows: Readings) -> None:
    """A file has been checked already. The rest of a live input has not, and may never end."""
    if streams.unheard():
        raise typer.Exit(streams.Unheard.exit_status if rows.live else 0)


def _preview(rows: Readings) -> None:
    if rows.count == 0:
        output.say("Rows      0")
        return
    # Long headings would squeeze the values, so the table refers to them by number.
    numbered = any(len(name) > _MAX_HEADING for name in rows.channels)
    labels = [f"[{i}]" if numbered else name for i, name in enumerate(rows.channels, 1)]
    count = "read as they arrive" if rows.count is None else f"{rows.count:,}"
    for topic, fact in {"Rows": count, **rows.facts}.items():
        output.say(f"{topic:<9} {fact}")
    listed = [f"{a} {b}" for a, b in zip(labels, rows.channels, strict=True)] if numbered else []
    output.say("Channels  " + ("\n          ".join(listed) or ", ".join(labels)) + "\n")
    cells = (
        [str(line), format_time(row.time_ns) or "-"]
        + ["-" if value is None else f"{value:f}" for value in row.values.values()]
        for line, row in rows.numbered()
    )
    headings = ["line", "time", *labels]
    if rows.count is None:
        output.say("  ".join(headings))
        for each in cells:
            output.say("  ".join(each))
            _stop_if_unheard(rows)
        return
    shown = [headings, *islice(cells, _PREVIEW_ROWS)]
    widths = [max(map(len, column)) for column in zip(*shown, strict=True)]
    for each in shown:
        output.say("  ".join(cell.rjust(width) for cell, width in zip(each, widths, strict=True)))
    if rows.count > _PREVIEW_ROWS:
        output.say(f"... and {rows.count - _PREVIEW_ROWS:,} more; --json prints every row")


@app.command()
@with_reading_flags
def show(file: File, reading: Options, as_json: output.Json = False) -> None:
    """Check a file of readings and show how it is read. --json prints a line for each row.

    Example: sigmote readings office.csv --timezone Europe/Berlin
    """
    with open_readings(file, reading) as rows:
        if not as_json:
            _preview(rows)
            return
        # A block at a time through each step is quicker than each row through them all.
        remaining = iter(rows)
        while block := list(islice(remaining, 1 if rows.live else _ROWS_A_WRITE)):
            objects = [row.to_json() for row in block]
            print("\n".join(map(json.dumps, objects)), flush=True)
            _stop_if_unheard(rows)
