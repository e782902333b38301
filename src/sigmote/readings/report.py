"""What the reader tells its user: how it understood a file, what it passed over, what is wrong."""

from collections.abc import Callable

from sigmote.errors import InputError


class CellError(ValueError):
    """One cell cannot be read. Whoever knows its line and column adds them."""


class NoRowsError(InputError):
    """There is no reading in the input, or none yet."""


class EmptyError(NoRowsError):
    """Nor is there anything else but headings, as in a log that was just rotated."""


def quote(text: str) -> str:
    return f'"{text}"' if len(text) <= 60 else f'"{text[:57]}..."'


class Report:
    def __init__(self, name: str, skip_bad_rows: bool, warn: Callable[[str], None]) -> None:
        self.name = name
        self.facts: dict[str, str] = {}
        self.quiet = False
        """Set during the passes over a file whose findings another pass reports."""
        self._skip_bad_rows = skip_bad_rows
        self._warn = warn

    def warn(self, message: str) -> None:
        if not self.quiet:
            self._warn(f"{self.name}: {message}")

    def error(self, message: str, line: int | None = None, column: str = "") -> InputError:
        place = [self.name, f"line {line}" if line else "", column]
        return InputError(f"{', '.join(filter(None, place))}: {message}")

    def no_rows(self, empty: bool = False) -> NoRowsError:
        return (EmptyError if empty else NoRowsError)(
            f"{self.name} has no readings; it should hold a line of numbers for each reading,"
            " as CSV or JSON Lines"
        )

    def bad_row(self, message: str, line: int, column: str = "") -> None:
        """Raise, unless the user chose to go on without such rows."""
        if not self._skip_bad_rows:
            raise self.error(f"{message} (--skip-bad-rows leaves such rows out)", line, column)
        self.warn(f"skipped line {line}{', ' if column else ''}{column}: {message}")
