"""The stand-in's REST API and checks, and the ledger's Python side on top of it."""

import json
import os
from contextlib import closing
from dataclasses import replace

import pytest

from sigmote import chains, ledgers, protobuf, sawtooth
from sigmote.errors import SigmoteError
from sigmote.keystore import Key
from sigmote.ledgers.base import NewKey, NoRegistry
from sigmote.protobuf import Message
from sigmote.sawtooth.family import Call, RegistryRecord
from sigmote.sawtooth.ledger import index, signatures
from sigmote.transport.web import Node

KEY = bytes([1] * 32)
ORDER = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFEBAAEDCE6AF48A03BBFD25E8CD0364141


@pytest.fixture
def client(sawtooth_chain):
    with sawtooth.Client(sawtooth_chain.url) as opened:
        yield opened


@pytest.fixture
def ask(sawtooth_chain):
    def request(path, body=None, content_type="application/octet-stream"):
        status, reply = node.request(path, body, content_type)
        answer = json.loads(reply)
        return answer if status < 300 else (status, answer["error"]["code"])

    with closing(Node(sawtooth_chain.url, ledgers.Settings().transport)) as node:
        yield request


def deployment():
    registry = os.urandom(8)
    return Call("deploy", registry, []).transaction(), RegistryRecord.address(registry)


def run(client, *transactions, wait=50):
    batch = sawtooth.batch(transactions, KEY)
    client.submit(batch)
    return client.status(batch.id, wait)


def test_a_batch_is_all_or_nothing(client):
    tx, address = deployment()
    assert run(client, tx, replace(tx, nonce="2")) == sawtooth.Status("INVALID", "RegistryTaken()")
    assert client.state(address) is None
    assert run(client, tx).verdict == run(client, tx).verdict == "COMMITTED"
    assert client.state(address)
    assert client.status("0" * 128).verdict == "UNKNOWN"


@pytest.mark.parametrize("side", ["inputs", "outputs"])
def test_only_declared_addresses_can_be_used(client, side):
    tx, address = deployment()
    assert "unauthorized" in run(client, replace(tx, **{side: [address[:-1] + "1"]})).message
    assert run(client, replace(tx, **{side: [address]})).verdict == "COMMITTED"


def test_a_batch_waits_for_its_dependency(client):
    first, second = deployment()[0], deployment()[0]
    second = replace(second, dependencies=[sawtooth.sign(first, KEY).id])
    assert run(client, second, wait=1).verdict == "PENDING"
    assert run(client, first).verdict == run(client, second).verdict == "COMMITTED"


def test_a_refused_id_stays_refused(client):
    call = Call("revoke", os.urandom(8), [])
    revoke = call.transaction()
    assert run(client, revoke).verdict == "INVALID"
    run(client, replace(call, verb="deploy").transaction())
    assert run(client, revoke).verdict == "INVALID"
    assert run(client, call.transaction()).verdict == "COMMITTED"


def test_damaged_batches_are_not_admitted(ask):
    tx = deployment()[0]
    good = sawtooth.batch([tx], KEY)
    high = good.id[:64] + f"{ORDER - int(good.id[64:], 16):064x}"
    parts = Message(good.data).message(1)
    stranger = sawtooth.sign(deployment()[0], KEY).data
    for data in (
        good.data.replace(good.id.encode(), high.encode()),
        good.data.replace(b"deploy", b"deplox"),
        good.data.replace(tx.nonce.encode(), b"0" * len(tx.nonce)),
        protobuf.encode((1, protobuf.encode((1, parts.blob(1)), (2, good.id), (3, stranger)))),
    ):
        assert ask("/batches", data) == (400, 30)
    assert ask("/batches", good.data)["link"].endswith(f"/batch_statuses?id={good.id}")


def test_errors_have_the_real_apis_codes(ask):
    assert ask("/batches", b"") == (400, 34)
    assert ask("/batches", b"\xff") == (400, 35)
    assert ask("/batches", b"x", "text/plain") == (400, 42)
    assert ask("/batch_statuses", b"[1]", "application/json") == (400, 46)
    nothing = "0" * 128
    for path, error in {
        f"/blocks?head={nothing}": (404, 50),
        "/blocks?limit=0": (400, 53),
        "/blocks?start=x": (400, 54),
        "/batch_statuses?id=x": (400, 60),
        "/state/ab": (400, 62),
        "/batch_statuses": (400, 66),
        f"/blocks/{nothing}": (404, 70),
        f"/batches/{nothing}": (404, 71),
        f"/transactions/{nothing}": (404, 72),
        f"/state/{nothing[:70]}": (404, 75),
    }.items():
        assert ask(path) == error, path


def test_the_proof_of_a_signer_fails_on_any_change(client, ask):
    signed = sawtooth.sign(deployment()[0], KEY)
    run(client, signed)
    shown = ask(f"/transactions/{signed.id}")["data"]
    assert signatures.signer(signatures.raw(shown)) == Key("secp256k1", KEY).public_key
    assert signatures.signer(signatures.raw(shown | {"payload": "AA=="})) is None
    assert (
        signatures.signer(signatures.raw(shown | {"header": shown["header"] | {"nonce": "x"}}))
        is None
    )


def test_the_registry_over_many_pages(sawtooth_chain, monkeypatch):
    monkeypatch.setattr(index, "BLOCKS_A_PAGE", 2)
    admin, device = sawtooth_chain.admin, b"d" * 16
    one, two, heir = (Key.generate() for _ in range(3))
    settings = ledgers.Settings("sawtooth", (sawtooth_chain.url,), contract="00" * 8)
    with ledgers.connect(settings) as ledger:
        with pytest.raises(NoRegistry):
            ledger.keys()
        settings = ledger.deploy(admin)
        ledger.add(admin, [NewKey(device, one.public_key)])
        (added,) = ledger.keys()
        assert added.state == "active"
        ledger.offer_admin(admin, heir.address)
        ledger.accept_admin(heir)
        assert ledger.admins() == (heir.address, None)
        with pytest.raises(SigmoteError, match="admin's key"):
            ledger.revoke(admin, [device])
        ledger.rotate(heir, [NewKey(device, two.public_key)])
        ledger.revoke(heir, [device])
        keys = ledger.keys()
    assert [(key.public_key, key.state) for key in keys] == [
        (one.public_key, "replaced"),
        (two.public_key, "revoked"),
    ]
    with ledgers.connect(settings) as fresh:
        assert fresh.keys() == keys


@pytest.mark.system
def test_a_chain_goes_on_from_its_folder_after_a_torn_write(tmp_path):
    tx, address = deployment()
    with chains.start("sawtooth", data=tmp_path) as chain, sawtooth.Client(chain.url) as client:
        assert run(client, tx).verdict == "COMMITTED"
        chain.processes[0].kill()
        with (tmp_path / "blocks.jsonl").open("a") as file:
            file.write('{"version": 1, "blo')
        chain.processes[0].start()
        assert client.state(address)
        assert run(client, deployment()[0]).verdict == "COMMITTED"
