"""The tile under Linux, in virtual time: beside the papers' software, our own, and OpenSSL."""

import time

from harness import Result, Row
from sigmote.platform import design, simulator
from sigmote.platform.jobs import Job
from sigmote.platform.presets import kromes, leonardi
from sigmote.platform.sweep.analysis import break_even

LEAST_SAVED_PERCENT = {kromes.SMALL: 90, kromes.LARGE: 85}
MOST_BREAK_EVEN_BYTES = 2048
LEAST_SPEEDUP = 20
MOST_BOOT_SECONDS = 30


def _transactions() -> list[Row]:
    boot = kromes.tile_boot()
    rows = []
    for each in kromes.tile_rows({boot.label: simulator.simulate(boot.design, boot.jobs)}):
        name, saved = f"{each['ledger']}_{each['payload']}", each["reduction_percent"]
        ours = name, "ms", each["tile_ms"]
        target = {"percent_less": saved, "met": saved >= LEAST_SAVED_PERCENT[each["payload"]]}
        rows.append(Row(*ours, each["paper_software_ms"], "trezor-crypto", "simulated", target))
        tuned = each["tuned_software_ms"], "our software", "simulated"
        gain = {"percent_less": each["reduction_from_tuned_percent"]}
        rows.append(Row(f"{name}_tuned", *ours[1:], *tuned, gain))
    return rows


def _hashing(algorithms: list[str]) -> list[Row]:
    sizes = (*leonardi.SIZES[:4], leonardi.SIZES[-1])
    points = [(side, a, size) for a in algorithms for size in sizes for side in ("openssl", "tile")]
    results = simulator.simulate(design.load("rv64-tile"), [leonardi.job(*p) for p in points])
    ms = {point: each.virtual_ns / 1e6 for point, each in zip(points, results, strict=True)}
    rows = []
    for name in algorithms:
        curve = [(size, ms["openssl", name, size], ms["tile", name, size]) for size in sizes]
        even, (_, peer, ours) = break_even(curve) or float(sizes[-1]), curve[-1]
        met = {"met": even <= MOST_BREAK_EVEN_BYTES}
        rows.append(Row(f"{name}_break_even", "bytes", even, basis="simulated", details=met))
        met = {"met": peer >= LEAST_SPEEDUP * ours}
        rows.append(Row(f"{name}_5mb", "ms", ours, peer, "OpenSSL", "simulated", met))
    return rows


def _boot() -> Row:
    start = time.monotonic()
    simulator.simulate(design.load("default"), [Job("ethereum")])
    seconds = time.monotonic() - start
    return Row("boot_and_transaction", "s", seconds, details={"met": seconds < MOST_BOOT_SECONDS})


def run(arguments: list[str]) -> Result:
    """The arguments are the hashes to try on RV64."""
    rows = [*_transactions(), *_hashing(arguments or ["sha256", "sha512", "sha3-256"]), _boot()]
    missed = [row.name for row in rows if not row.details.get("met", True)]
    return Result(rows, {"missed": missed})
