"""Reads sensor files as people save them. docs/operate/readings.md says what is understood.

with readings.open("office.csv") as file:    # The whole file is checked here.
    print(file.count)
    for line, row in file.numbered():
        ...
"""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace

from sigmote.blocks import Block, Column, Spool
from sigmote.errors import InputError
from sigmote.notes import Note
from sigmote.readings import zones
from sigmote.readings.cells import judge
from sigmote.readings.layout import Layout
from sigmote.readings.options import Options
from sigmote.readings.report import EmptyError, NoRowsError, Report
from sigmote.readings.scanner import Scanner
from sigmote.readings.source import Source
from sigmote.rows import Row

__all__ = ["Options", "Readings", "check", "open", "read"]

Path = str | os.PathLike[str]

_DOUBT_SECONDS = 2.0


def _ignore(_: object) -> None:
    pass


class Readings:
    """The rows of one input. A file's can be gone through many times, a live input's once."""

    def __init__(self, source: Source, options: Options, report: Report) -> None:
        self._source, self._options, self._report = source, options, report
        self.name = report.name
        self.live = source.live
        """A pipe or a device: each row comes as its line arrives, and is checked only then."""
        self.count: int | None = None
        """The number of rows; None for a live input that has any. Headings alone are 0 rows."""
        self.note = Note()
        """What a file says besides its rows; for a live input, what it said before the first."""
        self.path = source.path
        self.held_back: int | None = None
        """The number of a last line that was left out because it may be cut."""
        self.unended: str | None = None
        """If the last row's line has no end, the channel in which it stops, or "" for none."""
        self._worded: set[str] = set()
        self._spool: Spool | None = None
        self._layout: Layout | None = None
        try:
            self._layout = self._settled_layout()
        except EmptyError:
            if not source.ended:
                raise
            self.count, report.quiet = 0, False
            if source.ending.doubt:
                list((cursor := source.cursor()).lines())
                self._hold_back(cursor.line)
            return
        report.quiet = False
        self._layout.warn()
        self.note = self._layout.note()
        if self.live:
            self._layout.check_zone(self.note)
        columns, rules = self._layout.columns, self._layout.numbers.rules
        for column, name in columns.channels.items() if self.live else ():
            if any(judge(cell, rules).text.size for cell in columns.values(column)):
                self._worded.add(name)

    def _settled_layout(self) -> Layout:
        """Whether a last line without an end is read depends on the layout of those before it."""
        ending = self._source.ending
        again = self._options.hold_back

        def found() -> Layout:
            if self.live:
                return self._await_layout()
            return Layout(self._source, self._options, self._report)

        try:
            layout = found()
        except InputError:
            if not (again and ending.line):
                raise
            ending.settle(None)
            return found()
        ending.settle(layout.table.separator)
        return found() if again and ending.line else layout

    def _hold_back(self, line: int) -> None:
        self.held_back = line
        self._report.warn(
            f"line {line} has no line end and {self._source.ending.doubt}, so it may be cut and is "
            "held back; it goes with the next `send` once it is whole, or has a line end"
        )

    def _await_layout(self) -> Layout:
        """Wait for the first row, and a moment longer if its meaning is in doubt."""
        deadline = None
        while True:
            try:
                return Layout(self._source, self._options, self._report)
            except InputError as error:
                if not isinstance(error, NoRowsError):
                    deadline = deadline or time.monotonic() + _DOUBT_SECONDS
                if not self._source.can_look_further or (deadline and time.monotonic() > deadline):
                    raise
            self._source.look_ahead(deadline and max(0.0, deadline - time.monotonic()))

    def _scan(self, scanner: Scanner) -> Iterator[Block]:
        self._report.begin()
        cursor, ending = self._source.cursor(to_the_end=True), self._source.ending
        for block in scanner.blocks(cursor, self.live):
            self._worded.update(column.name for column in block.columns if column.text)
            if self._layout and ending.line and len(block) and block.lines[-1] == cursor.cut_line:
                column = self._layout.table.last_column(ending.line)
                if column is not None:
                    self.unended = self._layout.columns.channels.get(column, "")
            yield block
        if ending.doubt:
            self._hold_back(cursor.line)

    def _check(self, stack: ExitStack | None, progress: Callable[[int], None]) -> None:
        """The one parse of a file. Its blocks are kept for as long as `stack` is open."""
        if not (layout := self._layout):
            return
        report, scanner, self.count = self._report, Scanner(layout, self._report), 0
        self._spool = stack.enter_context(closing(Spool())) if stack else None
        for block in self._scan(scanner):
            if self._spool:
                self._spool.add(block)
            self.count += len(block)
            progress(self.count)
        if not self.count:
            raise report.no_rows()
        below, scan = report.below.lines(), scanner.native
        timed = scan.since_ns <= scan.until_ns
        self.note = replace(
            layout.note(),
            since_ns=scan.since_ns if timed else None,
            until_ns=scan.until_ns if timed else None,
            below=below + self._source.beside,
            held_back=self.held_back is not None,
            skipped=report.skipped,
            skipped_lines=tuple(report.skipped_lines),
        )
        layout.check_zone(self.note)
        report.quiet = True
        unsettled = scan.clock.took_local and not (self._options.timezone or self._options.released)
        if unsettled and not layout.below and zones.stated(below) not in ([], [layout.zone]):
            self._layout = Layout(self._source, self._options, report, below)
            self._check(stack, progress)

    @property
    def channels(self) -> list[str]:
        return list(self._layout.columns.channels.values()) if self._layout else []

    def channels_named(self, name: str, flag: str) -> list[str]:
        """By a heading or a column's number, as any `flag` names columns."""
        if name in self.channels or not self._layout:
            return [name]
        columns = self._layout.columns
        return [columns.channels.get(column, name) for column in columns.find(name, flag)]

    @property
    def text_channels(self) -> list[str]:
        """Those that have text, so far."""
        return [name for name in self.channels if name in self._worded]

    @property
    def facts(self) -> dict[str, str]:
        """How the input was understood, in words: its format, time column, zone and so on."""
        return dict(self._report.facts)

    def blocks(self) -> Iterator[Block]:
        """The rows in columns. A live input's block has a note of what was no row before it."""
        if not self._layout:
            return
        report = self._report
        for block in self._spool or self._scan(Scanner(self._layout, report)):
            if not self.live and len(block.columns) < len(self.channels):  # Some began later.
                own = {column.name: column for column in block.columns}
                block.columns = [own.get(name) or Column(name) for name in self.channels]
            news = report.take_news() if self.live else None
            if news or len(block):
                yield replace(block, note=news)
        if self.live and (news := report.take_news()):
            yield Block(b"", note=news)

    def numbered(self) -> Iterator[tuple[int, Row]]:
        """Each row with the number of its line, counted from 1 as an editor does."""
        for block in self.blocks():
            yield from zip(block.lines or (), block, strict=True)

    def as_released(self) -> "Readings":
        """The same file as 0.1.0 read it, passing over what that version would have refused."""
        options = replace(self._options, released=True, skip_bad_rows=True)
        return Readings(self._source, options, Report(self.name, True, _ignore))

    def __iter__(self) -> Iterator[Row]:
        return (row for block in self.blocks() for row in block)


@contextmanager
def open(
    path: Path,
    options: Options | None = None,
    *,
    warn: Callable[[str], None] = _ignore,
    progress: Callable[[int], None] = _ignore,
    keep: bool = True,
    begun: tuple[int, bytes] | None = None,
) -> Iterator[Readings]:
    """Open a file, a pipe, or standard input as `-`. Every row of a file is checked first.

    `warn` hears of lines that are no rows; `progress` of the rows checked so far. The checked rows
    are kept, in a temporary file if they are many; without `keep`, each use parses them again.
    For a pipe that is open already, `begun` has its descriptor and the bytes read so far.
    """
    options, name = options or Options(), os.fspath(path)
    report = Report("standard input" if name == "-" else name, options.skip_bad_rows, warn)
    given, head = begun or (0, b"")
    try:
        is_open = begun or name == "-"
        descriptor = os.dup(given) if is_open else os.open(name, os.O_RDONLY | os.O_NOCTTY)
    except OSError as error:
        raise report.error(f"{error.strerror}; check the path and its permissions") from None
    with ExitStack() as stack:
        stack.callback(os.close, descriptor)
        readings = Readings(Source(descriptor, options, report, stack, head), options, report)
        if not readings.live:
            readings._check(stack if keep else None, progress)
        yield readings


def read(path: Path, options: Options | None = None) -> Iterator[Row]:
    """The rows. A fault anywhere in a file is raised before the first of them."""
    with open(path, options) as readings:
        yield from readings


def check(path: Path, options: Options | None = None) -> int:
    """The number of rows, or InputError. This uses up a pipe."""
    with open(path, options, keep=False) as readings:
        return readings.count or sum(map(len, readings.blocks()))
