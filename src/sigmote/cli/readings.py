"""`sigmote readings`, and the reading flags of every command that takes a file of readings."""

import json
from collections.abc import Iterable
from itertools import islice
from typing import Annotated, Any

import typer

from sigmote.blocks import Block
from sigmote.cli import connection, output, streams
from sigmote.cli.settings import Flag, flag, gathered
from sigmote.readings import Readings
from sigmote.readings.options import DateOrder, DecimalMark, Fold
from sigmote.readings.report import quote
from sigmote.rows import Row, format_time

app = typer.Typer()

File = Annotated[
    str,
    typer.Argument(metavar="FILE", help="A CSV, JSON or xlsx file; - reads standard input live."),
]

_PREVIEW_ROWS = 10
_FEW_ROWS = 500
_MAX_HEADING = 16


def _flag(kind: Any, text: str, *names: str, **details: Any) -> Flag:
    return flag(kind, text, *names, rich_help_panel="Reading the file", **details)


FLAGS = {
    "ignore": _flag(list[str], "Leave a column out; may be repeated.", metavar="COLUMN"),
    "missing": _flag(list[str], "A mark for no value, such as -999.", metavar="MARK"),
    "timezone": _flag(
        str, "The zone of times that state none, such as Europe/Berlin or +01:00.", metavar="ZONE"
    ),
    "date_order": _flag(DateOrder, "How to read a date such as 01/02/03."),
    "decimal": _flag(DecimalMark, "The decimal mark."),
    "time_column": _flag(
        list[str], "The time's column, or none. Repeat it for a time in parts.", metavar="COLUMN"
    ),
    "time_format": _flag(
        str,
        "How times are written: s, ms, us, ns, serial, or a pattern: '%d.%m.%Y %H:%M'.",
        metavar="FORMAT",
    ),
    "fold": _flag(Fold, "Which is meant, of an hour that the clocks showed twice."),
    "separator": _flag(
        str, "What separates cells: a character, tab, space, gaps or none.", metavar="MARK"
    ),
    "header_line": _flag(
        int, "The line of the headings, or 0 if there are none.", min=0, metavar="LINE"
    ),
    "encoding": _flag(str, "The file's encoding, such as utf-16 or cp1250.", metavar="NAME"),
    "digits": _flag(int, "Round to N significant digits.", min=1, max=18, metavar="N"),
    "skip_bad_rows": _flag(bool, "Report unreadable rows and go on.", "--skip-bad-rows"),
}


def _stop_if_unheard(rows: Readings) -> None:
    """A file has been checked already. The rest of a live input has not, and may never end."""
    if streams.unheard():
        raise typer.Exit(streams.Unheard.exit_status if rows.live else 0)


def _cell(row: Row, name: str) -> str:
    """Text is quoted, so that it is never taken for a value."""
    value, text = row.values[name], row.text.get(name)
    parts = [] if value is None else [f"{value:f}", row.units.get(name)]
    return " ".join(filter(None, [*parts, text and quote(" ".join(text.split()))])) or "-"


def _preview(rows: Readings) -> None:
    if rows.count == 0:
        output.verbatim("Rows      0")
        return
    # Long headings would squeeze the values, so the table refers to them by number.
    numbered = any(len(name) > _MAX_HEADING for name in rows.channels)
    labels = [f"[{i}]" if numbered else name for i, name in enumerate(rows.channels, 1)]
    count = "read as they arrive" if rows.count is None else f"{rows.count:,}"
    for topic, fact in {"Rows": count, **rows.facts}.items():
        output.say(f"{topic:<9} {fact}")
    for topic, lines in {"Above": rows.note.above, "Below": rows.note.below}.items():
        if lines:
            more = f" and {len(lines) - 1:,} more" if len(lines) > 1 else ""
            output.verbatim(f"{topic:<9} {quote(lines[0])}{more}")
    if rows.note.skipped:
        output.verbatim(f"Skipped   {rows.note.skipped:,}")
    if rows.text_channels:
        output.verbatim(f"Text in   {', '.join(rows.text_channels)}")
    listed = [f"{a} {b}" for a, b in zip(labels, rows.channels, strict=True)] if numbered else []
    output.verbatim("Channels  " + ("\n          ".join(listed) or ", ".join(labels)) + "\n")
    cells = (
        [str(line), format_time(row.time_ns) or "-", *(_cell(row, name) for name in row.values)]
        for line, row in rows.numbered()
    )
    headings = ["line", "time", *labels]
    if rows.count is None:
        output.verbatim("  ".join(headings))
        for each in cells:
            output.verbatim("  ".join(each))
            _stop_if_unheard(rows)
        return
    shown = [headings, *islice(cells, _PREVIEW_ROWS)]
    widths = [max(map(len, column)) for column in zip(*shown, strict=True)]
    for each in shown:
        output.verbatim(
            "  ".join(cell.rjust(width) for cell, width in zip(each, widths, strict=True))
        )
    if rows.count > _PREVIEW_ROWS:
        output.verbatim(f"... and {rows.count - _PREVIEW_ROWS:,} more; --json prints every row")


def _json_lines(block: Block) -> Iterable[str]:
    if len(block) < _FEW_ROWS:  # They are printed sooner than the quick way is loaded.
        return ["".join(json.dumps(row.to_json()) + "\n" for row in block)]
    from sigmote.audit.export import json_rows

    return json_rows(block)


@app.command()
@gathered(FLAGS)
def show(file: File, flags: dict[str, Any], as_json: output.Json = False) -> None:
    """Check a file of readings and show how it is read. --json prints a line for each row.

    Example: sigmote readings office.csv --timezone Europe/Berlin
    """
    from sigmote.session.call import open_file, reading_options

    with open_file(file, reading_options(flags), connection.listener(), keep=as_json) as rows:
        if not as_json:
            _preview(rows)
            return
        for block in rows.blocks():
            for text in _json_lines(block):
                print(text, end="", flush=True)
                _stop_if_unheard(rows)
