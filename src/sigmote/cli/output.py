"""How commands speak: results on standard output; progress, notes and errors on standard error."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated

import typer
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from rich.table import Table
from rich.text import Text

from sigmote.cli.wording import spoken

Json = Annotated[bool, typer.Option("--json", help="Print the result alone, as JSON.")]

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")

_out = Console(highlight=False)
_err = Console(stderr=True, highlight=False)


def _plain(value: object, style: str = "") -> Text:
    """Users' and nodes' text stays text: no markup, no terminal escapes."""
    return Text(_CONTROL.sub(lambda found: f"\\x{ord(found[0]):02x}", spoken(str(value))), style)


def say(message: str, style: str = "") -> None:
    _out.print(_plain(message, style), soft_wrap=True)


def note(message: str) -> None:
    _err.print(_plain(message), soft_wrap=True)


def error(message: str) -> None:
    _err.print(_plain("error: ", "bold red") + _plain(message), soft_wrap=True)


def print_json(result: object) -> None:
    """For a command's result, which may hold messages. Rows are printed as they are."""
    print(spoken(json.dumps(result)))


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    grid = Table(box=None, pad_edge=False)
    for heading in headings:
        grid.add_column(_plain(heading), overflow="fold")
    for row in rows:
        grid.add_row(*(_plain("" if cell is None else cell) for cell in row))
    # A pipe has no width to fold to.
    console = _out if _out.is_terminal else Console(highlight=False, width=1000)
    console.print(grid)


@contextmanager
def progress(label: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
    """A bar on a terminal, nothing elsewhere. Yields a function that takes the count so far."""
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(
        *columns, console=_err, transient=True, disable=not _err.is_terminal, redirect_stdout=False
    ) as bar:
        task = bar.add_task(label, total=total)
        yield lambda done: bar.update(task, completed=done)
