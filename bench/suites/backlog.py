"""Draining a backlog: time and memory for a quarter of a million rows, and for a million."""

import multiprocessing
import re
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from decimal import Decimal
from pathlib import Path

from deployment import Deployment, deploy
from harness import Result, Row
from sigmote import chains, delivery, ledgers
from sigmote.errors import SigmoteError
from sigmote.outbox import Outbox
from sigmote.rows import Row as Reading

SIZES = (250_000, 1_000_000)


def _fill(path: Path, count: int) -> None:
    values = [Decimal(2000 + n * 7 % 90).scaleb(-2) for n in range(90)]
    with Outbox(path) as outbox:
        for n in range(count):
            outbox.stage(Reading((1_700_000_000 + 60 * n) * 10**9, {"t": values[n % 90]}))
        outbox.sync()


def _drain(site: Deployment, path: Path) -> tuple[int, float, float]:
    """In a process of its own: the rows verified, its CPU seconds, and its peak memory in MiB."""
    with ledgers.connect(site.settings) as ledger, Outbox(path) as outbox:
        start = time.process_time()
        report = delivery.send(ledger, site.key, outbox)
        seconds = time.process_time() - start
    peak_kib = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]
    return report.verified, seconds, int(peak_kib) / 1024


def run(arguments: list[str]) -> Result:
    rows = []
    with chains.start() as chain, tempfile.TemporaryDirectory() as folder:
        for count in SIZES:
            site = deploy(chain)
            path = Path(folder, f"{count}.outbox")
            _fill(path, count)
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
                verified, seconds, peak = fresh.submit(_drain, site, path).result()
            if verified != count:
                raise SigmoteError(f"only {verified:,} of {count:,} rows were delivered")
            rows.append(Row(f"drain_{count}", "CPU us a row", seconds * 1e6 / count))
            rows.append(Row(f"memory_{count}", "MiB", peak))
    return Result(rows)
