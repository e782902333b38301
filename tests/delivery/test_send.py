import json
from dataclasses import replace
from decimal import Decimal

import pytest

from sigmote import delivery, ledgers, readings
from sigmote.errors import InputError
from sigmote.keystore import Key
from sigmote.ledgers.base import NewKey
from sigmote.outbox import MIN_SIZE, Outbox
from sigmote.rows import Row
from support.chains import eventually
from support.desk import on_ledger, socket_that_refuses
from support.registry import Site, make_rows, write_csv


def counts(report):
    return [report[key] for key in ("rows", "committed", "verified", "lost", "duplicates")]


@pytest.fixture
def outbox(tmp_path):
    with Outbox(tmp_path / "outbox", size=MIN_SIZE) as opened:
        yield opened


def test_a_file_goes_once_and_a_grown_one_adds_its_new_rows(device, tmp_path):
    file = write_csv(tmp_path / "a.csv", make_rows(30))
    first = device.run("send", file, "--rows-per-tx", 10)
    assert (counts(first), first["transactions"]) == ([30, 30, 30, 0, 0], 3)
    write_csv(file, make_rows(35))
    assert device.run("send", file)["sent_before"] == 30
    assert counts(device.run("audit", file)) == [35, 35, 35, 0, 0]
    summary = device.run("outbox")
    assert (counts(summary), summary["pending"]) == ([35, 35, 35, 0, 0], 0)


def test_files_are_remembered_and_a_changed_one_is_refused(site, outbox):
    key, a, b = site.device("d").key, make_rows(5), make_rows(4, first=100)
    for rows, total in ((a, 5), (b, 9), (a, 9), (b, 9)):
        assert delivery.send(site.ledger, key, outbox, rows).ok
        assert on_ledger(site) == total
    with pytest.raises(InputError, match="again="):
        delivery.send(site.ledger, key, outbox, [*a[:4], replace(b[0], time_ns=a[4].time_ns)])
    assert delivery.send(site.ledger, key, outbox, a, again=True).ok
    assert on_ledger(site) == 14


def test_a_file_that_is_the_start_of_another_does_not_hide_it(site, outbox, tmp_path):
    key, rows = site.device("d").key, make_rows(9, timed=False)
    for part in (rows, rows[:4], rows):
        (tmp_path / "a.csv").write_text("t\n" + "".join(f"{row.values['t']}\n" for row in part))
        with readings.open(tmp_path / "a.csv") as file:
            assert delivery.send(site.ledger, key, outbox, file).ok
    assert on_ledger(site) == 13


def test_sending_again_resumes_a_run_that_failed(site, outbox):
    key, rows = site.device("d").key, make_rows(3)
    with pytest.raises(InputError, match="only once"):
        delivery.send(site.ledger, key, outbox, iter(rows))
    assert delivery.send(site.ledger, key, outbox, rows).ok
    with ledgers.connect(replace(site.settings, chain_id=5)) as wrong:
        assert delivery.send(wrong, key, outbox, rows, again=True).pending == 3
    assert delivery.send(site.ledger, key, outbox, rows, again=True).ok
    assert on_ledger(site) == 6


def test_rows_that_an_earlier_run_dropped_are_reported(site, outbox):
    outbox.native.drop_oldest = True
    row = Row(None, dict.fromkeys(map(str, range(255)), Decimal(10**17)))
    while not outbox.lost:
        outbox.stage(row)
    report = delivery.send(site.ledger, site.device("d").key, outbox)
    assert not report.ok
    assert (report.lost, report.committed) == (outbox.lost, outbox.next - outbox.lost)


def test_rows_wait_in_the_outbox_while_the_node_is_away(device, tmp_path):
    file = write_csv(tmp_path / "a.csv", make_rows(7))
    with socket_that_refuses() as url:
        report = device.run("send", file, "--rpc", url, "--wait", 0, status=1)
        assert (report["committed"], report["pending"]) == (0, 7)
        assert "cannot connect" in device.errors
        listed = device.cli("outbox", device.outbox, "--rows").stdout.splitlines()
        assert [json.loads(line)["values"] for line in listed] == [
            row.to_json()["values"] for row in make_rows(7)
        ]
        # The second node serves when the first does not.
        report = device.run("send", "--rpc", url, "--rpc", device.site.chain.url)
    assert counts(report) == [7, 7, 7, 0, 0]


def test_a_stream_is_sent_as_it_comes_and_holds_its_outbox(device):
    with device.spawn("send", "-") as sender:
        for n in (1, 2):
            print(
                json.dumps({"time": f"2026-01-0{n}T00:00:00Z", "t": n}),
                file=sender.stdin,
                flush=True,
            )
            eventually(lambda n=n: on_ledger(device.site) == n)
        device.run("send", status=1)
        assert "another process is using the outbox" in device.errors
        sender.stdin.close()
        assert sender.wait() == 0


def test_an_unregistered_or_unfunded_key_waits(site, outbox):
    key, admin = Key.generate(), site.chain.admin
    assert "not registered" in delivery.send(site.ledger, key, outbox, make_rows(3)).problem
    site.ledger.add(admin, [NewKey(bytes([1] * 16), key.public_key)])
    assert "cannot pay" in delivery.send(site.ledger, key, outbox).problem
    site.client.fund(key)
    assert delivery.send(site.ledger, key, outbox).verified == on_ledger(site) == 3


def test_a_rotated_key_signs_the_pending_batch_again(site, outbox):
    sender = site.device("d")
    assert delivery.send(site.ledger, sender.key, outbox, make_rows(2)).ok
    old = sender.key
    site.rotate(sender)
    assert "revoked or replaced" in delivery.send(site.ledger, old, outbox, make_rows(5)).problem
    assert delivery.send(site.ledger, sender.key, outbox).verified == 3
    assert [stream.head.next for stream in site.ledger.streams()] == [5]


def test_a_key_that_is_also_used_elsewhere(site, outbox):
    key = site.device("d").key
    for count in (1, 2, 3):
        assert delivery.send(site.ledger, key, outbox, make_rows(count)).ok
        site.client.transact(key, to=key.address, value=1)
    assert on_ledger(site) == 3


@pytest.mark.parametrize(
    ("setting", "cause"),
    [({"chain_id": 5}, "another chain"), ({"contract": "0x" + "11" * 20}, "no registry answers")],
)
def test_a_wrong_chain_or_contract_gets_nothing(site, outbox, setting, cause):
    key = site.device("d").key
    with ledgers.connect(replace(site.settings, **setting)) as wrong:
        assert cause in delivery.send(wrong, key, outbox, make_rows(2)).problem
    assert site.client.eth_getTransactionCount(key.address, "pending") == "0x0"


def test_a_new_registry_does_not_pass_for_having_the_rows(site, outbox):
    key = site.device("d").key
    assert delivery.send(site.ledger, key, outbox, make_rows(2)).ok
    other = Site(site.chain, site.ledger)
    other.ledger.add(site.chain.admin, [NewKey(bytes([1] * 16), key.public_key)])
    report = delivery.send(other.ledger, key, outbox, make_rows(2))
    assert report.verified == 0
    assert "use a new outbox" in report.problem


def test_a_row_that_cannot_fit_is_set_aside_and_blocks_nothing(device, tmp_path):
    site, key = device.site, device.sender.key
    names = [f"c{n}" for n in range(40)]
    small = Row(None, dict.fromkeys(names))
    large = Row(None, {name: Decimal(10**17 + n) for n, name in enumerate(names)})
    with Outbox(device.outbox) as outbox, site.ledger.link(key, 0) as link:
        for row in (small, large, small):
            outbox.append(row)
        client = delivery.Client(
            outbox, replace(link, max_transaction=600), delivery.Policy(), print
        )
        while not client.poll():
            pass
    summary = device.run("outbox")
    assert (summary["committed"], summary["reasons"]) == (2, {"oversized": 1})
    assert "oversized" in json.dumps(device.run("audit", status=1))
    assert device.run("outbox", "--requeue")["pending"] == 1
    assert counts(device.run("send")) == [1, 1, 1, 0, 0]
    assert device.run("outbox")["set_aside"] == 0


@pytest.mark.parametrize("channels", [1, 250], ids=["single rows", "runs"])
def test_an_outbox_smaller_than_the_file_is_drained_meanwhile(site, outbox, channels):
    values = dict.fromkeys(map(str, range(channels)), Decimal(10**17))
    rows = [Row(n, values, text={"0": "x" * 3000}) for n in range(900)]
    assert delivery.send(site.ledger, site.device("d").key, outbox, rows).verified == 900
    assert outbox.native.serial > MIN_SIZE // (512 << 10) - 2


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["send"], "name a FILE"),
        (["send", "a.csv", "--second-opinion"], "needs two nodes"),
        (["send", "a.csv", "--outbox", "a.csv"], "is no outbox"),
        (["outbox", "missing"], "there is no outbox"),
    ],
)
def test_bad_usage(device, tmp_path, arguments, cause):
    before = write_csv(tmp_path / "a.csv", make_rows(2)).read_bytes()
    device.run(*arguments, status=2)
    assert cause in device.errors
    assert (tmp_path / "a.csv").read_bytes() == before
