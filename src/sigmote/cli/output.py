"""How commands speak: results on standard output; progress, notes and errors on standard error."""

import json
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated

import typer

from sigmote.cli.wording import spoken, spoken_within

Json = Annotated[bool, typer.Option("--json", help="Print the result alone, as JSON.")]

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def _plain(value: object) -> str:
    """Users' and nodes' text stays text: no terminal escapes."""
    return _CONTROL.sub(lambda found: f"\\x{ord(found[0]):02x}", str(value))


def _styled(text: str, style: str) -> str:
    """`style` has any of "bold", "dim" and a colour. Typer drops it again for a pipe or a file."""
    words = set(style.split())
    colour = None if os.environ.get("NO_COLOR") else min(words - {"bold", "dim"}, default=None)
    bold, dim = ("bold" in words or None), ("dim" in words or None)
    return typer.style(text, fg=colour, bold=bold, dim=dim) if style else text


def say(message: str, style: str = "") -> None:
    typer.echo(_styled(_plain(spoken(message)), style), sys.stdout)


def verbatim(text: str, aside: bool = False) -> None:
    """For what holds a user's text, which must not be reworded. `aside` is as `note`."""
    typer.echo(_plain(text), sys.stderr if aside else sys.stdout)


def note(message: str) -> None:
    typer.echo(_plain(spoken(message)), sys.stderr)


def error(message: str) -> None:
    typer.echo(_styled("error: ", "bold red") + _plain(spoken(message)), sys.stderr)


def print_json(result: object) -> None:
    """For a command's result, which may hold messages. Rows are printed as they are."""
    print(json.dumps(spoken_within(result)))


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    grid = Table(box=None, pad_edge=False)
    for heading in headings:
        grid.add_column(Text(_plain(heading)), overflow="fold")
    for row in rows:
        grid.add_row(*(Text(_plain("" if cell is None else cell)) for cell in row))
    # A pipe has no width to fold to.
    Console(highlight=False, width=None if Console().is_terminal else 1000).print(grid)


@contextmanager
def progress(label: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
    """A bar on a terminal, nothing elsewhere. Yields a function that takes the count so far."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield lambda done: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    console = Console(stderr=True, highlight=False)
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(label, total=total)
        yield lambda done: bar.update(task, completed=done)
