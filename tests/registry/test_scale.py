"""Run with -s to see the figures."""

import json
import os
import subprocess
import sys

import pytest

from support.registry import make_rows, site_on, write_csv

# A small parent, since a child's peak starts at its parent's size.
MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:])
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_maxrss / 1024, used.ru_utime + used.ru_stime)
"""


def audit_with_one_change(chain, folder, count):
    """The audit's peak memory in MiB."""
    for site in site_on(chain):
        sender, path = site.device("a"), folder / f"{count}.csv"
        site.ledger.fund(chain.admin, [sender.key.public_key], 10**20)
        with path.open("w") as file:
            for first in range(0, count, 5000):
                sender.send(rows := make_rows(5000, first), 5000, gasPrice=10**10)
                if first == count // 2:
                    rows[0].values["t"] += 1
                lines = write_csv(folder / "part.csv", rows).read_text().splitlines(keepends=True)
                file.writelines(lines[bool(first) :])
        command = [sys.executable, "-m", "sigmote", "audit", path, "--json", "--html", "audit.html"]
        printed = subprocess.check_output(
            [sys.executable, "-c", MEASURE, *command], cwd=folder, env=os.environ | site.env
        ).splitlines()
    result, (peak, seconds) = json.loads(printed[0]), map(float, printed[1].split())
    assert (result["verified"], result["findings"][0]["row"]) == (count - 1, count // 2 + 1)
    assert (folder / "audit.html").stat().st_size < 100_000
    print(f"{count} rows: {peak:.0f} MiB, {seconds:.1f} CPU-seconds")
    return peak


@pytest.mark.long
@pytest.mark.timeout(1800)
def test_a_million_rows_in_flat_memory(anvil, tmp_path):
    small, large = (audit_with_one_change(anvil, tmp_path, count) for count in (100_000, 1_000_000))
    # The digests are mapped from disk, and count while they are cached: 32 bytes a row.
    assert large < small + 50
