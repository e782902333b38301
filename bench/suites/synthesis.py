"""Each core's area, timing and power, as `sigmote hw synth` reports them.

Arguments: the cores, or none for all. A row has the core's name, its kGE as the figure, and the
command's JSON as the details. The first run takes about an hour; the netlists are then kept until
their sources change.
"""

from harness import Result, Row
from sigmote.hw import cores, synthesis

# These are for FPGAs, and have millions of gates.
_AREA_ONLY = ("verifier", "block")


def _row(name: str) -> Row:
    core = cores.find(name)
    found = synthesis.report(name, core.load(), core.units, "area" if name in _AREA_ONLY else None)
    found.get("asic", {}).pop("log", None)
    details = {key: value for key, value in found.items() if key not in ("path", "cells")}
    return Row(name, "kGE", found["kge"], basis="estimated", details=details)


def run(arguments: list[str]) -> Result:
    for name in arguments:
        cores.find(name)
    return Result([_row(name) for name in arguments or cores.CORES])
