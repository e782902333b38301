"""Simulated attacks on the signer: a fixed-against-random test of its toggles, and flipped bits.

Arguments: the traces in each group, and the flips in each register; 100 of each without them.
"""

import tempfile
from pathlib import Path

from harness import Result, Row
from sigmote.hw import design
from sigmote.hw.signer import attacks
from sigmote.hw.signer.host import Host


def run(arguments: list[str]) -> Result:
    traces, flips = map(int, arguments or (100, 100))
    rows = []
    for name, defended in ("leak_undefended", 0), ("leak_defended", 1):
        core = design.load("signer", Defended=defended)
        with Host(core) as host, tempfile.TemporaryDirectory() as folder:
            found = attacks.leak(host, traces, Path(folder))
        rows.append(Row(name, "t", round(found, 1), None, None, "simulated", {"runs": 2 * traces}))
    with Host(design.load("signer")) as host:
        outcomes = attacks.faults(host, flips)
    for name in "wrong", "refused", "right":
        details = {"runs": outcomes.total()}
        rows.append(Row(f"flips_{name}", "runs", outcomes[name], None, None, "simulated", details))
    return Result(rows)
