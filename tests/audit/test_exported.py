"""What `read --csv` writes, `audit` reads."""

import csv
import json
from dataclasses import replace

import pytest

from sigmote import audit
from sigmote.archive import Period
from sigmote.audit import export
from sigmote.errors import InputError
from sigmote.rows import Row
from support.memory_ledger import ROWS, B, Memory, changed
from support.registry import START_NS, make_rows

WORDS = ["=1+1", "NA", "12", 'a "b", c', " x ", "é\r\n", "0091", "Total", "'=1"]
ODD = [
    Row(
        START_NS + n if n else None,
        {"t": ["1e3", "-0.50", None][n % 3], "time": n, "t unit": n, "=x": 1},
        text={"s": word, "t": word * (n > 4)},
        units={"t": "°C"},
    )
    for n, word in enumerate(WORDS)
]


def written(ledger, path, period=Period()):  # noqa: B008
    with path.open("w", newline="") as out, export.table(out, period=period) as table:
        for subject in ledger.subjects():
            audit.audit_device(ledger, subject, audit.Wishes(period=period), table.add)
    with path.open(newline="") as text:
        return list(csv.reader(text))


def passes(ledger, path, table, **wishes):
    with path.open("w", newline="", encoding="utf-8-sig") as out:
        csv.writer(out).writerows(table)
    return audit.of_export(ledger, path, ledger.subjects(), audit.Wishes(**wishes)).passed


def test_any_edit_of_an_export_fails(tmp_path):
    ledger, path = Memory().send(ODD).send(make_rows(3, timed=False), device=B), tmp_path / "a.csv"
    table = written(ledger, path)
    assert passes(ledger, path, table)
    for at in 1, 6, len(ODD), len(table) - 1:
        assert not passes(ledger, path, [*table[:at], *table[at + 1 :]])
        assert not passes(ledger, path, [*table, table[at]])
    for at in 6, len(table) - 1:
        for column in {*range(table[0].index("proof"))} - {3}:
            edited = [[*row] for row in table]
            edited[at][column] += "0"
            assert not passes(ledger, path, edited), table[0][column]
    for column in range(4, table[0].index("ledger_time")):
        assert not passes(ledger, path, [row[:column] + row[column + 1 :] for row in table])
    with pytest.raises(InputError, match="line 3"):
        passes(ledger, path, [*table[:2], table[2][:-1]])


def test_an_export_must_keep_the_first_values(tmp_path):
    mended, path = changed(ROWS, 40, t="5"), tmp_path / "a.csv"
    ledger = Memory().send_noted(ROWS).send_noted(mended[40:41], mended, "amend", correction="why")
    table = written(ledger, path)
    assert not passes(ledger, path, table)
    assert passes(ledger, path, table, accept_corrections=True)
    assert not passes(ledger, path, [*table[:41], *table[42:]], accept_corrections=True)


def test_by_command_for_a_period_and_two_devices(site, cli, tmp_path):
    site.device("a").send([replace(row, text={"s": "OK"}) for row in ROWS[:30]], 10)
    site.device("b").send(ROWS[:30], 10)
    period = "--since", "2023-11-14t22:18", "--until", "2023-11-14 22:30Z"
    cli("read", "--csv", "part.csv", *period, env=site.env)
    asks = "--limit", "T=..20.5", "--expect-every", "1 min", "--csv", "out.csv", "--html", "a.html"
    result = json.loads(cli("audit", "part.csv", *period, *asks, "--json", env=site.env).stdout)
    assert (result["verified"], len(result["devices"]), result["silences"]) == (24, 2, [])
    assert [each["extreme"] for each in result["excursions"]] == ["20.84"] * 2
    with (tmp_path / "out.csv").open() as out:
        assert [row["file"] for row in csv.DictReader(out)] == ["same"] * 24
    stated = json.loads(cli("audit", "part.csv", "--json", env=site.env).stdout)
    assert stated["period"] == result["period"]


def test_an_export_is_held_to_the_period_that_it_states(tmp_path):
    ledger, path = Memory().send_noted(ROWS), tmp_path / "a.csv"
    table = written(ledger, path, Period(ROWS[10].time_ns, ROWS[30].time_ns))
    assert (len(table), passes(ledger, path, table)) == (21, True)
    assert not passes(ledger, path, table[:-1])
    assert not passes(ledger, path, [row[:-1] for row in table])
    beyond = [*table[-1][:3], "2030-01-01T00:00:00Z", *table[-1][4:]]
    assert not passes(ledger, path, [*table, beyond])
    for odd in "", "../..", "2023-13-01T00:00:00Z/..", "x/y/z":
        assert not passes(ledger, path, [table[0], *([*row[:-1], odd] for row in table[1:])])
