"""A fleet of real C clients, each with its own key and outbox, through a relay that is killed."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from sigmote import keystore, merkle
from sigmote.keystore import Key
from support.chains import eventually
from support.registry import make_rows
from support.relay import command, send, unfunded

DEVICES, ROWS, KILLS = 1000, 6, 3


@pytest.mark.system
def test_a_thousand_devices_and_a_relay_that_is_killed(anvil, site, cli, tmp_path):
    senders = unfunded(site, *(f"device-{n}" for n in range(DEVICES)))
    keystore.save(tmp_path / "payer.json", site.client.fund(Key.generate()), "", light=True)
    flags = ("--payer-key", "payer.json", "--port")
    with command(site, tmp_path, *flags, 0) as first:
        url, port = first.url, first.url.rpartition(":")[2]
    reports = []

    def report(number):
        with merkle.wrapper() as wrapper:
            policy = {
                "rows_per_tx": 3,
                "wait_s": 120,
                "wrapper": wrapper if number % 2 else None,
            }
            rows = make_rows(ROWS, first=number)
            (folder := tmp_path / str(number)).mkdir()
            reports.append(send(senders[number], url, folder, rows, **policy))

    with ThreadPoolExecutor(100) as pool:
        jobs = [pool.submit(report, number) for number in range(DEVICES)]
        for kill in range(1, KILLS + 1):
            with command(site, tmp_path, *flags, port):
                eventually(lambda k=kill: len(reports) >= k * DEVICES // (KILLS + 1), 300)
            assert len(reports) < DEVICES
        with command(site, tmp_path, *flags, port):
            for job in jobs:
                job.result()
            result = json.loads(cli("audit", "--relay", url, "--json", env=site.env).stdout)

    assert [each.problem for each in reports if not each.ok] == []
    assert result["passed"] and result["findings"] == []
    assert result["rows"] == result["verified"] == DEVICES * ROWS
    assert [device["verified"] for device in result["devices"]] == [ROWS] * DEVICES
