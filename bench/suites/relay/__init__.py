"""The relay: a batch's bytes and gas, and how many batches a processor takes."""

from harness import Result, rows_of_modules


def run(arguments: list[str]) -> Result:
    return Result(rows_of_modules(__name__, arguments))
