"""Area and longest path of each core, as `sigmote hw synth` and `sigmote hw route` report them.

Arguments: the cores, and `small_ecp5` for place and route; or none for all. A row has the core's
name, its LUTs as the figure, and the command's JSON as the details. The first run takes about half
an hour; the netlists are then kept until their sources change.
"""

from harness import Result, Row
from sigmote.hw import cores, ecp5, synthesis

ROUTED = "small_ecp5"


def _row(name: str) -> Row:
    if name == ROUTED:
        found = ecp5.route(cores.find("small").load())
        del found["log"]
    else:
        core = cores.find(name)
        found = synthesis.report(name, core.load(), core.units)
        del found["path"], found["cells"]
    return Row(name, "LUT", found["lut"], basis="estimated", details=found)


def run(arguments: list[str]) -> Result:
    for name in set(arguments) - {ROUTED}:
        cores.find(name)
    return Result([_row(name) for name in arguments or [*cores.CORES, ROUTED]])
