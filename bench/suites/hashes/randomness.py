"""Kösemen's whole experiment: 32 streams of 500,000 bits through SP 800-22, raw and conditioned."""

import os
import subprocess
from collections.abc import Callable, Iterator

import peers
from harness import ROOT, Row, one_core
from sigmote import sp800_22

NAME = "sp800_22_experiment"


def _cpu_seconds() -> float:
    """Of this process and its children."""
    return sum(os.times()[:4])


def rows(wanted: Callable[[str], bool]) -> Iterator[Row]:
    if not wanted(NAME):
        return
    source = ROOT / "examples/conditioning/conditioning.c"
    program, details = peers.program("conditioning", [source], [peers.sdk()]), {}
    with one_core():
        start = _cpu_seconds()
        for mode in ("raw", "conditioned"):
            data = subprocess.check_output([program, mode])
            report = sp800_22.assess(sp800_22.split(data, bits=500_000, streams=32))
            details[mode] = {"passed": report.passed, "rank": report["rank"].proportion}
            details[mode]["rank_passes"] = round(32 * (report["rank"].proportion or 0))
        seconds = _cpu_seconds() - start
    yield Row(NAME, "s", seconds, details=details)
