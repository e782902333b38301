"""The fault simulator over every ledger: 100,000 runs, which take several minutes.

Options: --runs N, --seed N, --ledger NAME.
"""

import argparse
import json
import os
import subprocess
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import builds
from harness import Result, Row
from sigmote.cli import output
from sigmote.errors import InputError, SigmoteError

_CHUNK = 1000
_RADIO_RUNS = 200
_RUNS_PER_SWEEP = 10_000


def run(arguments: list[str]) -> Result:
    parser = argparse.ArgumentParser(prog="bench/run faults")
    parser.add_argument("--runs", type=int, default=100_000, help="shared among the ledgers")
    parser.add_argument("--seed", type=int, default=1, help="the first")
    parser.add_argument("--ledger", help="only this one")
    chosen = parser.parse_args(arguments)
    program = builds.release("sim", "sdk/tests/sim/sim")

    def simulate(*words: object) -> Any:
        # Its standard error, left alone, says how to replay each failure.
        ended = subprocess.run([program, *map(str, words)], stdout=subprocess.PIPE, text=True)
        if not ended.stdout:
            raise SigmoteError(f"the simulator crashed on {words}; run it so with --trace")
        return json.loads(ended.stdout)

    known = simulate("--runs", 0)["ledgers"]
    if chosen.runs < 1 or chosen.ledger not in (None, *known):
        raise InputError(f"--runs is at least 1, and --ledger one of {', '.join(known)}")
    ledgers = [chosen.ledger] if chosen.ledger else known
    share = -(-chosen.runs // len(ledgers))
    jobs = [
        (ledger, chosen.seed + at, min(_CHUNK, share - at), int(at % _RUNS_PER_SWEEP == 0))
        for ledger in ledgers
        for at in range(0, share, _CHUNK)
    ]

    def work(job: tuple[str, int, int, int]) -> Any:
        ledger, seed, runs, sweeps = job
        return simulate("--ledger", ledger, "--seed", seed, "--runs", runs, "--sweeps", sweeps)

    totals: Counter[str] = Counter()
    faults: Counter[str] = Counter()
    by_ledger: Counter[str] = Counter()
    with ThreadPoolExecutor(os.cpu_count()) as pool, output.progress("Runs", chosen.runs) as show:
        for job, result in zip(jobs, pool.map(work, jobs), strict=True):
            totals.update({key: value for key, value in result.items() if isinstance(value, int)})
            faults.update(result["faults"])
            by_ledger[job[0]] += result["runs"]
            show(min(totals["runs"], chosen.runs))
    rows = [
        Row("rows_per_run", "rows", totals["rows"] / totals["runs"], basis="simulated"),
        Row("faults_per_run", "faults", faults.total() / totals["runs"], basis="simulated"),
    ]
    if "frames" in ledgers:
        runs = min(share, _RADIO_RUNS)
        for name, downlinks in (("radio_ten_downlinks", 10), ("radio_one_downlink", 1)):
            found = simulate("--radio", downlinks, "--seed", chosen.seed, "--runs", runs)
            totals["failed"] += found["failed"]
            ratio = found["air_bytes"] / found["lossless_air_bytes"]
            details = found | {"worst": found["worst_air_percent"] / 100}
            rows.append(Row(name, "times the bytes", ratio, basis="simulated", details=details))
    summary = {
        **totals,
        "rows_stored": totals["rows"],
        "ledgers": dict(by_ledger),
        "faults": dict(faults),
    }
    del summary["rows"]
    return Result(rows, summary, passed=totals["failed"] == 0)
