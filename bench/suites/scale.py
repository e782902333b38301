"""The commands on large files: CPU time and peak memory, each in a process of its own."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from deployment import deploy
from harness import Result, Row
from sigmote import chains, delivery, ledgers, readings
from sigmote.errors import SigmoteError
from sigmote.outbox import Outbox
from sigmote.readings import sample

SIZES = (100_000, 1_000_000)

# A small parent, since a child's peak starts at its parent's size.
_MEASURE = """
import resource, subprocess, sys
status = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print([status, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024])
"""


def _command(name: str, *words: object) -> Row:
    command = [sys.executable, "-c", _MEASURE, sys.executable, "-m", "sigmote", *map(str, words)]
    status, seconds, peak = json.loads(subprocess.check_output(command))
    if status != 0:
        raise SigmoteError(f"sigmote {words[0]} ended with status {status}")
    return Row(name, "CPU s", seconds, details={"peak_mib": peak})


def run(arguments: list[str]) -> Result:
    rows = []
    with chains.start(node="anvil") as chain, tempfile.TemporaryDirectory() as folder:
        for count in SIZES:
            site, file = deploy(chain), sample.write(Path(folder, f"{count}.csv"), count)
            with (
                Outbox(file.with_suffix(".box")) as outbox,
                ledgers.connect(site.settings) as ledger,
                readings.open(file) as rows_of_file,
            ):
                delivery.send(ledger, site.key, outbox, rows_of_file)
            node = ("--rpc", chain.url, "--contract", site.settings.contract)
            rows.append(_command(f"check_{count}", "readings", file))
            report = ("--html", file.with_suffix(".html"))
            rows.append(_command(f"audit_{count}", "audit", file, *node, *report))
    return Result(rows)
