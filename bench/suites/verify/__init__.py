"""Batches of signatures and Fabric blocks, beside the fastest peers.

Each module here has `rows(wanted) -> Iterator[Row | Skipped]`. `bench/run verify WORD...` keeps
the rows whose names hold one of the words.
"""

from collections.abc import Sequence
from dataclasses import asdict

from harness import Result, Row, Skipped, rows_of_modules


def run(arguments: Sequence[str]) -> Result:
    rows = rows_of_modules(__name__, arguments)
    skipped = [asdict(each) for each in rows if isinstance(each, Skipped)]
    return Result(
        [each for each in rows if isinstance(each, Row)], {"skipped": skipped} if skipped else {}
    )
