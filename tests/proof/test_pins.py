"""`trust=` refuses forgeries that change several parts of a proof together."""

from types import SimpleNamespace

import pytest
import rlp

from sigmote import batch
from sigmote.ethereum import headers
from sigmote.keystore import Key
from support import forgeries, relay
from support.chains import system
from support.proofs import checked, opened, truck
from support.registry import make_rows, site_of


def test_a_true_batch_signed_anew_does_not_lend_its_block_to_another_key(site, tmp_path):
    device = truck(site, tmp_path)
    device.send(make_rows(5))
    content = opened(device.export())
    pin = checked(content)[0].to_json()["blocks"][-1]["hash"][2:]
    (stream,) = content["streams"]
    (true,) = entries = stream["runs"][0]["batches"]
    data = bytes.fromhex(true["signed"])[true["start"] :][: true["size"]]
    added = batch.encode(bytes.fromhex(stream["id"]), batch.head_after(data), make_rows(5, 5))
    forger = SimpleNamespace(key=Key.generate("secp256k1"), site=site)
    entries[:] = [
        {
            "block": true["block"] + later,
            "index": true["index"],
            "signed": (b"\xff" + each + relay.signature(forger, each)).hex(),
            "start": 1,
            "size": len(each),
        }
        for later, each in enumerate((data, added))
    ]
    content["keys"].append({"public_key": forger.key.public_key.hex()})
    stream["parts"] = [[0, 10]]
    assert "accepted from another key" in checked(content, [pin])[0].words()


@pytest.mark.parametrize("chain", ["embedded", "sawtooth_chain", system("fabric")])
def test_a_block_does_not_vouch_for_another_devices_name(request, tmp_path, chain):
    with site_of(request.getfixturevalue(chain)) as site:
        own, other = truck(site, tmp_path), truck(site, tmp_path, "other")
        other.send(forgeries.warmer(make_rows(5)))
        content = opened(other.export())
    said = checked(content)[0].to_json()
    pin = said["blocks"][-1]["hash"].removeprefix("0x")
    assert checked(content, [pin])[0].passed
    registration = content["keys"][0].pop("added")["block"]
    content["blocks"] = [each for each in content["blocks"] if each["number"] != registration]
    content["device"] = own.id.hex()
    assert not checked(content, [pin])[0].passed
    verdict = checked(content)[0]
    assert not verdict.passed or "to this device is the maker's word" in verdict.words()


def test_a_header_with_an_impossible_time_fails(site, tmp_path):
    device = truck(site, tmp_path)
    device.send(make_rows(3))
    content = opened(device.export())
    fields = rlp.decode(bytes.fromhex((last := content["blocks"][-1])["header"]))
    fields[headers.TIME] = b"\xff" * 8
    last["header"] = rlp.encode(fields).hex()
    assert "impossible time" in checked(content)[0].words()


@pytest.mark.parametrize("text", ["rpc = [", "no_such_setting = 1"])
def test_faulty_settings_do_not_stop_a_check(site, tmp_path, cli, text):
    device = truck(site, tmp_path)
    device.send(make_rows(3))
    path = device.export()
    (tmp_path / "sigmote.toml").write_text(text)
    done = cli("proof", "check", path)
    assert done.stdout.startswith("Passed")
    assert "without any settings" in done.stderr
    assert "sigmote.toml" in cli("proof", "export", "--output", "a.proof", status=2).stderr
