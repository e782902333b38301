import socket
import ssl
from dataclasses import replace

import pytest
from eth_account import Account

from sigmote import batch, ledgers
from sigmote.errors import InputError, SigmoteError
from sigmote.ethereum.ledger import rpc
from sigmote.keystore import Key
from sigmote.ledgers.base import NewKey, NoRegistry
from support.chains import system
from support.node_proxy import proxy, rewriting
from support.registry import make_rows, site_on
from support.servers import Certificate


def history(settings, *urls):
    with ledgers.connect(replace(settings, rpc=urls or settings.rpc)) as ledger:
        return [each for stream in ledger.streams() for each in ledger.history(stream)]


@pytest.fixture(scope="module")
def filled(embedded):
    for site in site_on(embedded):
        site.sender = site.device("a")
        site.sender.send(make_rows(12), per_batch=2)
        site.history = history(site.settings)
        yield site


@pytest.fixture(params=["embedded", *map(system, ["anvil", "geth", "quorum"])])
def any_site(request):
    yield from site_on(request.getfixturevalue(request.param))


def test_keys_streams_and_signers(any_site):
    ledger, sender = any_site.ledger, any_site.device("a")
    first = sender.key
    sender.send(make_rows(2))
    any_site.rotate(sender)
    sender.send(make_rows(3, 2))
    ledger.revoke(any_site.chain.admin, [sender.id])
    assert not sender.submit(batch.encode(sender.stream, sender.head, make_rows(1)))

    old, new = ledger.keys()
    assert (old.public_key, old.state, new.state) == (first.public_key, "replaced", "revoked")
    (stream,) = ledger.streams(sender.id)
    assert (stream.device, stream.id, stream.head) == (sender.id, sender.stream, sender.head)
    assert ledger.streams(b"b" * 16) == []
    one, two = ledger.history(stream)
    assert (one.signer, two.signer) == (first.public_key, sender.key.public_key)
    moments = [old.added, one.at, old.retired, new.added, two.at, new.retired]
    assert [m.order for m in moments] == sorted({m.order for m in moments})
    assert 1.7e18 < one.at.time_ns < 4e18
    assert ledger.gas_used([one.transaction]) > 50_000


def test_the_signer_of_every_type_of_transaction(ethereum_chain):
    for site in site_on(ethereum_chain):
        sender = site.device("a")
        fees = {"maxFeePerGas": 10**10, "maxPriorityFeePerGas": 10**9}
        access = [{"address": site.settings.contract, "storageKeys": ["0x" + "00" * 32]}]
        grant = {"chainId": site.chain.chain_id, "address": site.settings.contract, "nonce": 0}
        grants = [Account.sign_authorization(grant, Key.generate().secret)]
        for fields in {}, {"accessList": access}, fees, fees | {"authorizationList": grants}:
            sender.send(make_rows(1), **fields)
        assert [each.signer for each in history(site.settings)] == [sender.key.public_key] * 4


def test_many_keys_take_several_transactions(site, monkeypatch):
    monkeypatch.setattr("sigmote.ethereum.ledger.registry._KEYS_PER_TRANSACTION", 2)
    keys = [NewKey(bytes([n]) * 16, Key.generate().public_key) for n in range(1, 6)]
    public = [key.public_key for key in keys]
    site.ledger.add(site.chain.admin, keys, funds=7)
    registered = site.ledger.keys()
    assert [key.public_key for key in registered] == public
    assert site.ledger.fund(site.chain.admin, public[:2], 10) == 6
    assert site.ledger.balances(public) == [10, 10, 7, 7, 7]


def test_it_pages_within_a_nodes_limits(filled):
    def strict(request, forward):
        if isinstance(request, list):
            too_long = {"id": None, "error": {"code": -32005, "message": "batch too large"}}
            return too_long if len(request) > 1 else forward(request)
        if request["method"] == "eth_getLogs":
            (query,) = request["params"]
            if int(query["toBlock"], 16) - int(query["fromBlock"], 16) > 2:
                return {"id": 0, "error": {"code": -32005, "message": "range exceeds the limit"}}
            reply = forward(request)
            for log in reply["result"]:
                log.pop("blockTimestamp", None)
            return reply
        return forward(request)

    with proxy(filled.chain, strict) as node:
        assert history(filled.settings, node.url) == filled.history
    assert len(filled.history) == 6


def test_a_page_that_is_too_large_is_asked_for_in_parts(filled, monkeypatch):
    monkeypatch.setattr(rpc, "_PAGE_BYTES", 500)
    assert history(filled.settings) == filled.history


def test_it_fails_over_and_believes_no_node_of_another_chain(filled):
    with (
        socket.socket() as closed,
        proxy(filled.chain, lambda *_: (200, b"<html>Sign in</html>")) as portal,
        proxy(filled.chain, lambda *_: {"id": 0, "result": "0x5"}) as other,
    ):
        closed.bind(("127.0.0.1", 0))
        bad = [f"http://u:secret@127.0.0.1:{closed.getsockname()[1]}/secret", portal.url, other.url]
        assert history(filled.settings, *bad, filled.chain.url) == filled.history
        with pytest.raises(SigmoteError, match=r"(?s)refused.*JSON-RPC.*chain 5,") as caught:
            history(filled.settings, *bad)
    assert "secret" not in str(caught.value)


def test_authorization(filled):
    with proxy(filled.chain, lambda request, forward: forward(request)) as node:
        history(replace(filled.settings, authorization="Bearer x"), node.url)
        assert node.authorization == "Bearer x"
    with (
        proxy(filled.chain, lambda *_: (401, b"")) as node,
        pytest.raises(SigmoteError, match="SIGMOTE_AUTHORIZATION"),
    ):
        history(filled.settings, node.url)


def test_tls_with_a_client_certificate(filled, tmp_path):
    authority = Certificate(tmp_path, "authority")
    own = Certificate(tmp_path, "node", authority, hosts=["127.0.0.1"])
    client = Certificate(tmp_path, "auditor", authority, hosts=["auditor"])
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=authority.path)
    context.load_cert_chain(own.path, own.key_path)
    context.verify_mode = ssl.CERT_REQUIRED
    trusting = replace(filled.settings, tls_ca=authority.path)
    with proxy(filled.chain, lambda request, forward: forward(request), context) as node:
        known = replace(trusting, tls_cert=client.path, tls_key=client.key_path)
        assert history(known, node.url) == filled.history
        for settings, remedy in (filled.settings, "tls_ca="), (trusting, "tls_cert="):
            with pytest.raises(SigmoteError, match=remedy):
                history(settings, node.url)


@pytest.mark.parametrize("field", ["nonce", "input", "r", "v", "to"])
def test_a_transaction_that_was_changed_proves_no_signer(filled, field):
    def change(transaction):
        old = transaction[field]
        return transaction | {field: old[:-1] + ("1" if old[-1] == "0" else "0")}

    with proxy(filled.chain, rewriting("eth_getTransactionByBlockHashAndIndex", change)) as node:
        assert [each.signer for each in history(filled.settings, node.url)] == [None] * 6


@pytest.mark.parametrize("junk", [None, 7, "0x", [{}], [7], {"to": 1}], ids=repr)
@pytest.mark.parametrize("method", ["eth_getLogs", "eth_getTransactionByBlockHashAndIndex"])
def test_a_malformed_reply_is_an_error_of_the_node(filled, method, junk):
    with (
        proxy(filled.chain, rewriting(method, lambda _: junk)) as node,
        pytest.raises(SigmoteError, match="node"),
    ):
        history(filled.settings, node.url)


def test_wrong_settings(filled):
    with pytest.raises(NoRegistry, match=r"Ledger\.deploy"):
        history(replace(filled.settings, contract=filled.sender.key.address))
    for wrong, words in [
        ({"contract": "0x12"}, "40 hex digits"),
        ({"contract": None}, "Ledger.deploy"),
        ({"rpc": ()}, "rpc="),
        ({"rpc": ("ws://127.0.0.1:1",)}, "no HTTP address"),
        ({"ledger": "tangle"}, "choose ethereum"),
    ]:
        with pytest.raises(InputError, match=words):
            history(replace(filled.settings, **wrong))
