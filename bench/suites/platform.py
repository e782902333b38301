"""The virtual platform: both papers' experiments, our tile beside them, and the time of a boot.

The presets' first run takes about five minutes of CPU. After that they come from the sweep's
cache, which follows the sources. Name `kromes`, `leonardi` or `boot` to run only that part.
"""

import time
from collections.abc import Callable
from types import ModuleType
from typing import Any

from harness import Result, Row
from sigmote.platform import design, fields, simulator
from sigmote.platform.jobs import Job
from sigmote.platform.presets import kromes, leonardi
from sigmote.platform.sweep import runner

LEAST_SAVED_PERCENT = {kromes.SMALL: 90, kromes.LARGE: 85}
MOST_BREAK_EVEN_BYTES = 2048
LEAST_SPEEDUP = 20
MOST_BOOT_SECONDS = 30


def _data(preset: ModuleType) -> dict[str, Any]:
    results = runner.run(preset.boots(), runner.default_cache()).results
    return dict(preset.report(results).data)


def kromes_rows(data: dict[str, Any]) -> list[Row]:
    rows = []
    for each in data["tile"]:
        met = each["reduction_percent"] >= LEAST_SAVED_PERCENT[each["payload"]]
        name = f"linux_{each['ledger']}_{each['payload']}"
        times = each["tile_ms"], each["tuned_software_ms"]
        rows.append(Row(name, "ms", *times, "our software", "simulated", each | {"met": met}))
    for cell, each in zip(kromes.CELLS, data["cells"], strict=True):
        name = f"kromes_{cell.ledger}_{cell.payload}_{cell.offload}"
        name += "_wide" * (cell.depth == kromes.WIDE)
        rows.append(Row(name, "ms", each["our_ms"], basis="simulated", details=each))
    return rows


def leonardi_rows(data: dict[str, Any]) -> list[Row]:
    rows = []
    for name, sides in data["against_openssl"].items():
        tile, curves = sides["tile_sockets"], data["curves_ns"][name]
        details = dict(sides)
        if name.startswith("sha"):
            size = tile["break_even_bytes"]
            even = size is not None and size <= MOST_BREAK_EVEN_BYTES
            details["met"] = even and tile["speedup_at_5_mb"] >= LEAST_SPEEDUP
        times = curves["tile_sockets"][-1] / 1e6, curves["openssl"][-1] / 1e6
        rows.append(Row(f"linux_{name}", "ms for 5 MiB", *times, "OpenSSL", "simulated", details))
    for name, times_ns in data["applications_ns"].items():
        ms = {side: ns / 1e6 for side, ns in times_ns.items()}
        ours = f"linux_{name}", "ms", ms["tile_device"]
        rows.append(Row(*ours, ms["openssl"], "OpenSSL", "simulated", ms))
    return rows


def boot_rows() -> list[Row]:
    rows = []
    for name in ("default", "rv64-tile"):
        chosen = design.load(name)
        for _ in range(2):  # The first may have to build.
            start = time.monotonic()
            simulator.simulate(chosen, [Job("ethereum")])
            seconds = time.monotonic() - start
        met = {"met": seconds < MOST_BOOT_SECONDS}
        rows.append(Row(f"boot_{chosen.soc.name}", "s", seconds, details=met))
    return rows


_PARTS: dict[str, Callable[[], list[Row]]] = {
    "kromes": lambda: kromes_rows(_data(kromes)),
    "leonardi": lambda: leonardi_rows(_data(leonardi)),
    "boot": boot_rows,
}


def run(arguments: list[str]) -> Result:
    parts = [_PARTS[fields.choice("the part", name, _PARTS)] for name in arguments or _PARTS]
    rows = [row for part in parts for row in part()]
    return Result(rows, {"missed": [row.name for row in rows if not row.details.get("met", True)]})
