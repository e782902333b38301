"""The C queries, refusals and wallet against running nodes."""

import json

import pytest

from sigmote._core.native import ffi, lib, status_name, text
from sigmote.keystore import Key
from sigmote.transport import Connection, Http, wait
from support.chains import Client, system
from support.servers import Echo, serve
from support.wallet import PAYEE, Wallet, buffer

# Creation code for a contract that logs its call data and returns it, or reverts with it if it is
# 33 bytes long.
ECHO = bytes.fromhex("601680600b6000396000f3366000600037366000366021146014578181a0f35bfd")
TRANSFER = {"to": PAYEE, "gas": 21000}


@pytest.fixture(params=["embedded", system("anvil"), system("geth"), system("quorum")])
def client(request):
    client = Client(request.getfixturevalue(request.param))
    client.node = request.param
    return client


@pytest.fixture
def key(client):
    return client.fund(Key.generate())


def ask(url, *questions):
    """Each question is a method's name and its fields. Answers are (status, number, bytes)."""
    http = Http(Connection(url), buffer=256)
    rpc, queries = ffi.new("sigmote_eth_rpc *"), ffi.new("sigmote_eth_query[]", len(questions))
    kept = []
    for query, (method, fields) in zip(queries, questions, strict=True):
        query.method = getattr(lib, f"SIGMOTE_RPC_{method}")
        for name, value in ({"out": bytes(5000), "capacity": 5000} | fields).items():
            if not isinstance(value, int):
                kept.append(value := buffer(value))
            if name == "data":
                value = lib.sigmote_source_buffer(value, len(value) - 1)
            setattr(query, name, value)
    assert lib.sigmote_eth_rpc_start(rpc, http.native, queries, len(queries)) == lib.SIGMOTE_OK
    while lib.sigmote_eth_rpc_poll(rpc) == lib.SIGMOTE_PENDING:
        wait([http.connection], http.native.deadline_ms)
    assert http.native.counters.round_trips == 1
    print(text(rpc.jsonrpc.message))  # Shown when a test fails.
    return [(status_name(q.status), q.number, ffi.buffer(q.out, q.size)[:]) for q in queries]


def send(client, *transactions):
    answers = ask(client.url, *(("SEND", {"data": raw}) for raw in transactions))
    return [status for status, _, _ in answers]


def test_every_query_in_one_round_trip(client, key):
    made = client.transact(key, data=ECHO)
    contract, payload = bytes.fromhex(made["contractAddress"][2:]), b"ab" * 2000
    logged = client.transact(key, to=contract, data=payload)
    failed = client.transact(key, to=contract, data=bytes(33))
    call = {"address": contract, "from": key.address, "gas": 500_000}
    balance = int(client.eth_getBalance(key.address, "latest"), 16)
    first, second, third = (int(each["blockNumber"], 16) for each in (made, logged, failed))
    account, numbered = {"address": key.address}, {"at": lib.SIGMOTE_AT_BLOCK}
    cases = [
        ("CHAIN_ID", {}, "ok", client.chain.chain_id, b""),
        ("NONCE", account, "ok", 3, b""),
        ("NONCE", account | numbered | {"block": first}, "ok", 1, b""),
        ("BALANCE", account, "ok", balance, balance.to_bytes(32)),
        ("CODE", {"address": contract}, "ok", len(ECHO[11:]), ECHO[11:]),
        ("CALL", call | {"data": payload}, "ok", 4000, payload),
        ("CALL", call | {"data": b"x" * 33}, "reverted", 33, b"x" * 33),
        ("CALL", call | numbered | {"block": 10**9}, "busy", 0, b""),
        ("RECEIPT", {"data": made["transactionHash"]}, "ok", first, contract),
        ("RECEIPT", {"data": logged["transactionHash"]}, "ok", second, b""),
        ("RECEIPT", {"data": failed["transactionHash"]}, "reverted", third, b""),
        ("RECEIPT", {"data": bytes(32)}, "not_found", 0, b""),
    ]
    assert ask(client.url, *(case[:2] for case in cases)) == [case[2:] for case in cases]


def test_fees(client):
    price, base = ask(client.url, ("GAS_PRICE", {}), ("BASE_FEE", {}))
    assert price[:2] == ("ok", int(client.eth_gasPrice(), 16))
    if client.node == "quorum":
        assert base[0] == "unsupported"
    else:
        expected = client.eth_feeHistory("0x1", "latest", [])["baseFeePerGas"][1]
        assert base[:2] == ("ok", int(expected, 16))


def test_the_refusals_of_a_real_node(client, key):
    client.transact(key, **TRANSFER)
    queued = client.sign(key, nonce=5, **TRANSFER)
    assert send(client, queued) == ["ok"]
    least = 0 if client.node == "quorum" else 1
    cases = [
        (queued, "ok"),
        (client.sign(key, nonce=5, value=1, **TRANSFER), "underpriced"),
        (client.sign(key, nonce=0, value=1, **TRANSFER), "nonce_used"),
        (client.sign(Key.generate(), value=1, **TRANSFER), "funds"),
        (client.sign(key, **TRANSFER | {"gas": 20999}), "gas"),
        (client.sign(key, **TRANSFER | {"gas": 2**40, "gasPrice": least}), "oversized"),
        # anvil takes a legacy transaction whatever chain it names.
        (client.sign(key, chainId=5, accessList=[], **TRANSFER), "chain_id"),
    ]
    if client.node == "quorum":
        cases.append((client.sign(key, gasPrice=1, **TRANSFER), "gas_price"))
    if client.node != "anvil":
        cases.append((client.sign(key, data=bytes(140_000), to=key.address), "oversized"))
    if client.node in ("embedded", "geth"):
        cases.append((client.sign(key, chainId=None, **TRANSFER), "chain_id"))
        cases.append((client.sign(key, gasPrice=10**14, **TRANSFER), "fee_cap"))
    assert [send(client, raw)[0] for raw, _ in cases] == [status for _, status in cases]


def test_a_reply_far_larger_than_the_client():
    class Verbose(Echo):
        def answer(self):
            logs = [{"data": "0x" + "ab" * 5000, "blockNumber": "0x1"}] * 1000
            receipt = {"status": "0x1", "blockNumber": "0x2a", "logs": logs}
            self.reply(json.dumps({"result": receipt, "id": 1}, indent=1).encode())

    with serve(Verbose) as server:
        assert ask(server.url, ("RECEIPT", {"data": bytes(32)})) == [("ok", 42, b"")]


def test_a_steady_send_is_one_round_trip(client, key):
    wallet = Wallet(client.url, key, client.chain.chain_id)
    assert [wallet.send() for _ in range(3)] == [("ok", 2), ("ok", 1), ("ok", 1)]
    assert wallet.committed() == "ok"
    found = client.eth_getTransactionByHash("0x" + bytes(wallet.native.hash).hex())
    assert (found["from"], found["nonce"]) == (key.address.lower(), "0x2")
    assert found["type"] == ("0x0" if client.node == "quorum" else "0x2")


def test_sending_again_acts_once(client, key):
    wallet = Wallet(client.url, key, client.chain.chain_id)
    assert wallet.do("resend")[0] == "argument"
    wallet.send()
    assert (wallet.committed(), wallet.do("resend")[0]) == ("ok", "ok")
    assert client.eth_getTransactionCount(key.address, "latest") == "0x1"


def test_a_key_that_is_also_used_elsewhere(embedded):
    client = Client(embedded)
    key = client.fund(Key.generate())
    wallet = Wallet(client.url, key, embedded.chain_id)
    wallet.send()
    client.transact(key, value=1, **TRANSFER)
    assert [wallet.send()[0], wallet.send()[0], wallet.committed()] == ["nonce_used", "ok", "ok"]


def test_reverts_caps_and_the_wrong_chain(client, key):
    assert Wallet(client.url, key, 5).send() == ("chain_id", 1)
    wallet = Wallet(client.url, key, client.chain.chain_id)
    assert (wallet.send(None, ECHO, gas=0)[0], wallet.committed()) == ("ok", "ok")
    contract = bytes(wallet.native.created)
    assert (wallet.send(contract, bytes(33))[0], wallet.committed()) == ("ok", "reverted")
    assert wallet.send(contract, bytes(33), gas=0) == ("reverted", 1)
    wallet.native.fixed_price, wallet.native.gas_price, wallet.native.fee_cap = True, 8, 7
    assert wallet.send()[0] == "fee_cap"
    assert client.eth_getTransactionCount(key.address, "latest") == "0x2"


def test_a_transaction_that_is_accepted_and_dropped(embedded):
    class Forgetful(Echo):
        def answer(self):
            call = json.loads(self.body)
            if isinstance(call, dict) and call["method"] == "eth_sendRawTransaction" and dropping:
                answer = {"id": 1, "result": "0x" + "00" * 32}
            else:
                answer = client.post(call)
            self.reply(json.dumps(answer).encode())

    client, dropping = Client(embedded), True
    with serve(Forgetful) as server:
        wallet = Wallet(server.url, client.fund(Key.generate()), embedded.chain_id)
        assert (wallet.send()[0], wallet.do("await", 30)[0]) == ("ok", "timeout")
        dropping = False
        assert (wallet.do("resend")[0], wallet.committed()) == ("ok", "ok")


@pytest.mark.system
def test_a_temperature_takes_fewer_bytes_than_the_paper_reports(quorum):
    wallet = Wallet(quorum.url, Key.generate(), quorum.chain_id)
    wallet.send(data=bytes(36))
    sent = wallet.http.counters.sent
    assert wallet.send(data=bytes(36)) == ("ok", 1)
    assert wallet.http.counters.sent - sent < 457
