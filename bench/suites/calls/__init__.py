"""Each feature through Python and the command line, beside what a user would pick instead.

Usage: bench/run calls [WORD...]   Only the rows whose names hold one of the words.
"""

from harness import Result, rows_of_modules


def run(arguments: list[str]) -> Result:
    return Result(rows_of_modules(__name__, arguments))
