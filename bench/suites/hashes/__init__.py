"""Hashes and their kin beside the fastest peers, on one core.

Each module here has `rows(wanted) -> Iterator[Row]`. `bench/run hashes WORD...` keeps the rows
whose names hold one of the words.
"""

from collections.abc import Sequence

from harness import Result, rows_of_modules


def run(arguments: Sequence[str]) -> Result:
    return Result(rows_of_modules(__name__, arguments))
