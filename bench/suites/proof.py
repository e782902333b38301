"""A proof of a day's readings: its size, and how long the page and the command take to check it."""

import math
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from decimal import Decimal
from pathlib import Path

from playwright.sync_api import sync_playwright

import sigmote
from harness import Result, Row
from sigmote.rows import Row as Reading

RUNS = 5
START = 1_772_323_200  # 2026-03-01


def _reading(minute: int) -> Reading:
    cycle = math.sin(minute / 14) + 0.3 * math.sin(minute / 3.1)
    warm = 3.2 * math.exp(-abs(minute - 830) / 22)
    values = {
        "temperature": 4.1 + 0.6 * cycle + warm,
        "humidity": 71 - 2.5 * cycle + 4 * warm,
        "battery": 3.31 - minute / 40_000,
    }
    return Reading(
        (START + 60 * minute) * 10**9, {n: Decimal(f"{v:.2f}") for n, v in values.items()}
    )


def _page_ms(page: Path) -> float:
    times = []
    with sync_playwright() as driver:
        flags = ["--host-resolver-rules=MAP * ~NOTFOUND"]
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        for _ in range(RUNS):
            with browser.new_context(offline=True) as context:
                (tab := context.new_page()).goto(page.as_uri())
                tab.wait_for_selector("#verdict.passed")
                times.append(float(tab.evaluate("performance.now()")))
    return statistics.median(times)


def _check_ms(proof: Path) -> float:
    start = time.perf_counter()
    command = [sys.executable, "-m", "sigmote", "proof", "check", str(proof)]
    subprocess.run(command, check=True, capture_output=True)
    return 1000 * (time.perf_counter() - start)


def export(*paths: Path) -> None:
    with sigmote.connect(demo=True) as session:
        session.send([_reading(minute) for minute in range(1440)], rows_per_tx=60)
        for path in paths:
            session.export_proof(path)


def run(arguments: list[str]) -> Result:
    with tempfile.TemporaryDirectory() as folder:
        export(proof := Path(folder, "day.proof"), page := Path(folder, "day.html"))
        return Result(
            [
                Row("proof_bytes", "bytes", proof.stat().st_size),
                Row("page_bytes", "bytes", page.stat().st_size),
                Row("page_ms", "ms", _page_ms(page)),
                Row("check_ms", "ms", statistics.median(_check_ms(proof) for _ in range(RUNS))),
            ]
        )
