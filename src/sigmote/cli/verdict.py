"""What `read`, `audit` and `demo` share: choosing devices, writing files, and saying the result."""

import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import IO, Annotated

import typer

from sigmote import audit
from sigmote._core import outputs
from sigmote.audit import export, report
from sigmote.audit.device import Watcher
from sigmote.audit.history import Span
from sigmote.cli import connection, device, output
from sigmote.errors import InputError
from sigmote.ledgers import Ledger, Settings

Devices = Annotated[
    list[str] | None,
    typer.Option("--device", help="Only this device: its id or a key. May be repeated."),
]
Csv = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Write the ledger's rows as CSV; - prints them.")
]
Html = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Write a report with plots, as one page.")
]

_SHOWN_FINDINGS = 20
_EXPORTS = re.compile(export.START.pattern + b"|" + report.START.pattern)


def subjects(
    context: typer.Context, ledger: Ledger, settings: Settings, devices: Sequence[str] | None
) -> list[audit.Subject]:
    """A key from the settings is for sending: it must not quietly narrow an audit.

    The ledger must be pinned, or a rotation meanwhile would make good rows look forged.
    """
    if not devices and connection.typed(context, "key"):
        devices = [str(settings.key)]
    return audit.subjects(ledger, device.select(ledger, devices or []))


def check_outputs(file: str | None, html: Path | None, csv: Path | None, as_json: bool) -> None:
    names = [str(path) for path in (html, csv) if path]
    if names.count("-") + as_json > 1:
        raise InputError(
            "only one of --json, --html and --csv can use standard output; name a file"
        )
    paths = [os.path.realpath(name) for name in (*names, file) if name and name != "-"]
    if len(set(paths)) < len(paths):
        raise InputError("FILE, --html and --csv must be different files; choose another name")


def writing(path: Path, private: bool = False) -> AbstractContextManager[IO[str]]:
    """For an export or a report. One that shows sealed rows must be `private`."""
    if str(path) == "-":
        return nullcontext(sys.stdout)
    return outputs.replacing(path, _EXPORTS, private)


@contextmanager
def progress(fleet: Sequence[audit.Subject]) -> Iterator[Watcher]:
    with output.progress("Reading the ledger", sum(each.size for each in fleet)) as advance:
        done = 0

        def watch(span: Span) -> None:
            nonlocal done
            done += span.count
            advance(done)

        yield watch


def summarize(result: audit.Audit, say: Callable[[str], None]) -> None:
    tally = result.tally
    for finding in tally.findings[:_SHOWN_FINDINGS]:
        say(str(finding))
    if more := tally.omitted + sum(each.count for each in tally.findings[_SHOWN_FINDINGS:]):
        say(f"... and {more:,} more rows; --json and --html list more of them")
    say(", ".join(f"{name} {count:,}" for name, count in tally.totals().items()))


def conclude(result: audit.Audit, say: Callable[[str], None]) -> None:
    summarize(result, say)
    for line in report.conclusion(result):
        say(line)
