"""The commands on large files: CPU time and peak memory, each in a process of its own."""

import tempfile
from pathlib import Path

import usage
from deployment import deploy
from harness import Result, Row
from sigmote import chains, delivery, ledgers, readings
from sigmote.errors import SigmoteError
from sigmote.outbox import Outbox
from sigmote.readings import sample

SIZES = (100_000, 1_000_000)


def _command(name: str, *words: object) -> Row:
    used = usage.of_command(*words)
    if used.status != 0:
        raise SigmoteError(f"sigmote {words[0]} ended with status {used.status}")
    return Row(name, "CPU s", used.cpu_seconds, details={"peak_mib": used.peak_mib})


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
