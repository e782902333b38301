"""What one call of a session works with."""

import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, fields
from os import PathLike
from pathlib import Path
from typing import Any

from sigmote import readings
from sigmote.keystore import Key
from sigmote.ledgers import Settings
from sigmote.readings import Options, Readings
from sigmote.settings import Chosen

Source = Any
"""A path, rows, or a table of pandas or Arrow."""


@dataclass(frozen=True)
class Listener:
    """Hears what a session has to say. By default, notes are logged as warnings."""

    note: Callable[[str], None] = logging.getLogger("sigmote").warning
    progress: Callable[[str, int | None], AbstractContextManager[Callable[[int], None]]] = (
        lambda label, total: nullcontext(lambda done: None)
    )
    """Given a label and a total, it yields a function that takes the count so far."""
    wording: Callable[[str], str] = str
    """Rewords the text of a report."""


@dataclass(frozen=True)
class Call:
    flags: Chosen
    settings: Settings
    listener: Listener
    unlock: Callable[[Path | Key], Key]

    @contextmanager
    def rows(self, source: Source) -> Iterator[Any]:
        """`Readings` for a file. Else a list of rows, or for an iterator one of rows."""
        options = reading_options(self.flags)
        if isinstance(source, str | PathLike):
            with open_file(source, options, self.listener) as rows:
                yield rows
        elif source is None or isinstance(source, Readings):
            yield source
        else:
            from sigmote.session import tables

            yield tables.rows(source, options)


def reading_options(flags: Mapping[str, Any]) -> Options:
    given = ((f.name, flags[f.name]) for f in fields(Options) if flags.get(f.name) is not None)
    values: dict[str, Any] = {k: tuple(v) if isinstance(v, list) else v for k, v in given}
    return Options(**values)


@contextmanager
def open_file(
    path: readings.Path, options: Options, listener: Listener, **how: Any
) -> Iterator[Readings]:
    """`how` is for `readings.open`."""
    with ExitStack() as stack:
        with listener.progress("Checking the file", None) as advance:
            opened = readings.open(path, options, warn=listener.note, progress=advance, **how)
            rows = stack.enter_context(opened)
        yield rows
