import json
import os

import pytest

import usage
from support.registry import make_rows, site_on, write_csv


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
        page = folder / "audit.html"
        used = usage.of_command("audit", path, "--json", "--html", page, env=os.environ | site.env)
    result = json.loads(used.printed)
    assert (result["verified"], result["findings"][0]["row"]) == (count - 1, count // 2 + 1)
    assert page.stat().st_size < 100_000
    return used.peak_mib


@pytest.mark.long
@pytest.mark.timeout(1800)
def test_a_million_rows_in_flat_memory(anvil, tmp_path):
    small, large = (audit_with_one_change(anvil, tmp_path, count) for count in (100_000, 1_000_000))
    # Arrays that are mapped from disk count until there are enough of them to let go.
    assert large < small + 70
