"""Bytes, round trips and gas of a reading, counted between the SDK and a real node.

With the word `frames`, only the rows of the link of small frames.
"""

from harness import Result
from sigmote import chains
from suites.wire import cold_wake, frames, readings, stages, temperature


def run(arguments: list[str]) -> Result:
    with chains.start("quorum", nodes=1) as quorum:
        rows = frames.rows(quorum)
        if arguments == ["frames"]:
            return Result(rows)
        rows += temperature.rows(quorum) + stages.rows(quorum)
    with chains.start(node="geth") as geth:
        rows += readings.rows(geth) + cold_wake.rows(geth)
    return Result(rows)
