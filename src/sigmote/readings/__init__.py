"""Reads sensor files as people save them. docs/operate/readings.md says what is understood.

with readings.open("office.csv") as file:    # The whole file is checked here.
    print(file.count)
    for line, row in file.numbered():
        ...
"""

import os
import time
from array import array
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import groupby, islice

from sigmote.blocks import Block
from sigmote.errors import InputError
from sigmote.notes import Note
from sigmote.readings.layout import Layout
from sigmote.readings.options import Options
from sigmote.readings.report import EmptyError, NoRowsError, Report
from sigmote.readings.source import Source
from sigmote.rows import Row

__all__ = ["Options", "Readings", "check", "open", "read"]

Path = str | os.PathLike[str]

_DOUBT_SECONDS = 2.0
_PROGRESS_ROWS = 10_000


def _ignore(_: object) -> None:
    pass


class Readings:
    """The rows of one input. A file's can be gone through many times, a live input's once."""

    def __init__(self, source: Source, options: Options, report: Report) -> None:
        self._source, self._report = source, report
        self.name = report.name
        self.live = source.live
        """A pipe or a device: each row comes as its line arrives, and is checked only then."""
        self.count: int | None = None
        """The number of rows; None for a live input that has any. Headings alone are 0 rows."""
        report.quiet = True
        self._layout: Layout | None = None
        try:
            self._layout = (
                self._await_layout(options) if self.live else Layout(source, options, report)
            )
        except EmptyError:
            if not source.ended:
                raise
            self.count = 0
        report.quiet = False

    def _await_layout(self, options: Options) -> Layout:
        """Wait for the first row, and a moment longer if its meaning is in doubt."""
        deadline = None
        while True:
            self._source.look_ahead(deadline and max(0.0, deadline - time.monotonic()))
            try:
                return Layout(self._source, options, self._report)
            except InputError as error:
                if not isinstance(error, NoRowsError):
                    deadline = deadline or time.monotonic() + _DOUBT_SECONDS
                if not self._source.can_look_further or (deadline and time.monotonic() > deadline):
                    raise

    def _check(self, progress: Callable[[int], None]) -> None:
        if not self._layout:
            return
        count = 0
        for count, _ in enumerate(self._layout.checked(self._source.all_lines()), 1):
            if count % _PROGRESS_ROWS == 0:
                progress(count)
        if not count:
            raise self._report.no_rows()
        self.count, self._report.quiet = count, True

    @property
    def channels(self) -> list[str]:
        return list(self._layout.columns.channels.values()) if self._layout else []

    @property
    def facts(self) -> dict[str, str]:
        """How the input was understood, in words: its format, time column, zone and so on."""
        return dict(self._report.facts)

    def numbered(self) -> Iterator[tuple[int, Row]]:
        """Each row with the number of its line, counted from 1 as an editor does."""
        return self._layout.rows(self._source.all_lines()) if self._layout else iter(())

    def blocks(self) -> Iterator[Block]:
        """The rows in columns."""
        for _, alike in groupby(self.numbered(), lambda each: tuple(each[1].values)):
            while some := list(islice(alike, 1 if self.live else 1000)):
                lines, rows = zip(*some, strict=True)
                yield replace(Block.of(rows), lines=array("q", lines))

    @property
    def note(self) -> Note:
        times = [] if self.live else [row.time_ns for row in self if row.time_ns is not None]
        return Note(min(times, default=None), max(times, default=None))

    @property
    def text_channels(self) -> list[str]:
        return []

    def __iter__(self) -> Iterator[Row]:
        return (row for _, row in self.numbered())


@contextmanager
def open(
    path: Path,
    options: Options | None = None,
    *,
    warn: Callable[[str], None] = _ignore,
    progress: Callable[[int], None] = _ignore,
) -> Iterator[Readings]:
    """Open a file, a pipe, or standard input as `-`. Every row of a file is checked first.

    `warn` hears of lines that were passed over; `progress` of the rows checked so far.
    """
    options, name = options or Options(), os.fspath(path)
    report = Report("standard input" if name == "-" else name, options.skip_bad_rows, warn)
    try:
        descriptor = os.dup(0) if name == "-" else os.open(name, os.O_RDONLY | os.O_NOCTTY)
    except OSError as error:
        raise report.error(f"{error.strerror}; check the path and its permissions") from None
    try:
        readings = Readings(Source(descriptor, options.encoding, report), options, report)
        if not readings.live:
            readings._check(progress)
        yield readings
    finally:
        os.close(descriptor)


def read(path: Path, options: Options | None = None) -> Iterator[Row]:
    """The rows. A fault anywhere in a file is raised before the first of them."""
    with open(path, options) as readings:
        yield from readings


def check(path: Path, options: Options | None = None) -> int:
    """The number of rows, or InputError. This uses up a pipe."""
    with open(path, options) as readings:
        return readings.count or sum(1 for _ in readings)
