"""A proof checks after its chain is gone, on every ledger, and a stranger's checker agrees."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from sigmote import chains
from sigmote.keystore import Key
from sigmote.ledgers.base import NewKey
from support import stranger
from support.browser import verdict as page_verdict
from support.browser import visit
from support.chains import system
from support.fabric import start as start_fabric
from support.proofs import checked, minutes, opened, truck, way_of
from support.registry import make_rows, site_of

DAY = {"since": "2015-02-03", "until": "2015-02-04"}
WAYS = ["direct", "sealed", "relayed", "rooted"]


def numbers(rows):
    return [(row.time_ns, dict(row.values)) for row in rows]


@pytest.mark.parametrize("way", WAYS)
def test_a_proof_has_the_rows_of_its_period(site, tmp_path, way):
    device, rows = truck(site, tmp_path), make_rows(100)
    with way_of(way, site, tmp_path) as (sending, reading):
        for at in range(0, 100, 20):
            device.send(rows[at : at + 20], **sending)
        path = device.export(**minutes(25, 70), **reading)
    verdict, shown = checked(path)
    assert (verdict.passed, verdict.whole, shown) == (True, True, rows[25:70])
    assert verdict.outside == (0 if way == "rooted" else 15)
    said = verdict.to_json()
    assert (said["batches"], said["batches_accepted"], said["names_proven"]) == (3, 3, True)
    theirs, hashes = stranger.check(path.read_bytes())
    assert theirs == numbers(rows[25:70])
    true = [
        site.client.eth_getBlockByNumber(hex(b["number"]), False)["hash"] for b in said["blocks"]
    ]
    assert hashes == true == [block["hash"] for block in said["blocks"]]
    if way == "sealed":
        assert reading["decrypt_with"].secret.hex() not in json.dumps(opened(path))
        assert path.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("chain", [system("anvil"), "sawtooth_chain", system("fabric")])
def test_a_rotated_key_and_a_revocation_are_in_the_proof(request, tmp_path, chain):
    with site_of(chain := request.getfixturevalue(chain)) as site:
        device, rows = truck(site, tmp_path), make_rows(20)
        device.send(rows[:10])
        old, device.key = device.key, Key.generate(site.ledger.curve)
        site.ledger.rotate(chain.admin, [NewKey(device.id, device.key.public_key)], 10**18)
        device.send(rows[10:])
        site.ledger.revoke(chain.admin, [device.id])
        path = device.export()
    verdict, shown = checked(path)
    assert (verdict.passed, shown) == (True, rows)
    assert "the device got another key" in verdict.words()
    assert "the device was revoked" in verdict.words()
    assert verdict.to_json()["keys"] == ["0x" + k.public_key.hex() for k in (old, device.key)]
    assert stranger.check(path.read_bytes())[0] == numbers(rows)


@pytest.mark.system
@pytest.mark.parametrize(
    ("node", "way"),
    [
        *(("geth", way) for way in WAYS),
        ("qbft", "direct"),
        ("sawtooth", "sealed"),
        ("fabric", "direct"),
    ],
)
def test_a_day_of_a_real_file_checks_after_its_chain_is_deleted(
    shared, tmp_path, cli, browser, node, way
):
    source, data = shared / "readings/datatest.txt", tmp_path / "chain"
    started = {
        "geth": lambda: chains.start(node="geth", data=data),
        "qbft": lambda: chains.start(node="goquorum", data=data),
        "sawtooth": lambda: chains.start("sawtooth", data=data),
        "fabric": lambda: start_fabric(data=data),
    }[node]
    with (
        started() as chain,
        site_of(chain) as site,
        way_of(way, site, tmp_path) as (sending, reading),
    ):
        device = truck(site, tmp_path)
        device.send(source, rows_per_tx=500, **sending)
        path = device.export(**DAY, **reading, include_shared=True)
        page = device.export("trip.html", **DAY, **reading)
    shutil.rmtree(data)
    assert page.stat().st_size < 10**6
    with visit(browser, page) as shown:
        assert page_verdict(shown).startswith("Passed: 1,440 rows of truck")
    said = json.loads(cli("proof", "check", path, source, "--json").stdout)
    assert (said["rows"], said["whole"], said["batches_accepted"]) == (1440, True, said["batches"])
    assert said["file"]["verified"] == 1440
    assert len(stranger.check(path.read_bytes())[0]) == 1440
    words = cli("proof", "check", path, "--trust", said["blocks"][-1]["hash"]).stdout
    assert ("are signed by validators" in words) == (node in ("qbft", "sawtooth"))
    assert (
        ("are signed by orderers" in words)
        == ("does not sign the flags" in words)
        == (node == "fabric")
    )
    if node == "qbft":
        assert len(said["blocks"][0]["signers"]) >= 3


@pytest.mark.system
def test_a_fabric_block_with_another_devices_rows_stays_out(fabric, tmp_path):
    with site_of(fabric) as site:
        device, other = truck(site, tmp_path), truck(site, tmp_path, "other")
        with ThreadPoolExecutor() as pool:
            rows = {device.name: make_rows(1440), other.name: make_rows(1440, 5000)}
            list(pool.map(lambda d: d.send(rows[d.name], rows_per_tx=60), (device, other)))
        path, shared = device.export(), device.export("shared.proof", include_shared=True)
    assert path.stat().st_size < 200_000
    assert checked(path)[1] == checked(shared)[1] == make_rows(1440)
    assert not any(given for block in opened(path)["blocks"] for _, given in block["paths"])
    assert any(given for block in opened(shared)["blocks"] for _, given in block["paths"])
    assert all(each["tied"] for each in checked(shared)[0].to_json()["transactions"])
