"""Development chains finalise by themselves. The finaliser is stepped with a made-up clock."""

from contextlib import nullcontext
from urllib.parse import urlsplit

import pytest

from sigmote import chains
from sigmote.ethereum.nodes import anvil, finaliser, geth
from sigmote.ethereum.nodes.finaliser import LONGEST_S, QUIET_S, Finaliser
from sigmote.keystore import Key
from support.chains import Client, RpcError, eventually, system


def height(client, tag="latest"):
    return int(client.eth_getBlockByNumber(tag, False)["number"], 16)


def pay(client):
    return int(client.transact(to=Key.generate().address, value=1)["blockNumber"], 16)


@pytest.fixture
def stepped(request, monkeypatch):
    monkeypatch.setattr(finaliser, "running", lambda *_: nullcontext())
    node = getattr(request, "param", "anvil")
    with chains.start(node=node) as chain:
        port = urlsplit(chain.url).port
        yield Client(chain), Finaliser(port, {"anvil": anvil, "geth": geth}[node].Miner(port))


@pytest.mark.parametrize("node", ["embedded", system("anvil"), system("geth")])
def test_a_transaction_becomes_final_without_help(node, monkeypatch):
    monkeypatch.setattr(finaliser, "QUIET_S", 0)
    with chains.start(node=node) as chain:
        client = Client(chain)
        mined = pay(client)
        eventually(lambda: height(client, "finalized") >= mined)
        assert height(client, "safe") >= mined


@pytest.mark.system
@pytest.mark.parametrize("stepped", ["anvil", "geth"], indirect=True)
def test_it_waits_then_finalises_then_rests(stepped):
    client, chain = stepped
    mined = pay(client)
    for now in (0, QUIET_S - 1):
        chain.step(now)
    assert height(client) == mined > height(client, "finalized")
    eventually(lambda: chain.step(QUIET_S) or height(client, "finalized") >= mined)
    idle = height(client)
    for now in (1000, 2000):
        chain.step(now)
    assert height(client) == idle


@pytest.mark.system
def test_under_steady_traffic_old_blocks_become_final_and_new_ones_do_not(stepped):
    client, chain = stepped
    mined = {}
    for now in range(0, LONGEST_S + 1, 5):
        mined[now] = pay(client)
        chain.step(now)
    assert height(client, "finalized") == mined[LONGEST_S - QUIET_S]


@pytest.mark.system
def test_nothing_is_mined_past_a_fresh_snapshot_or_without_automine(stepped, monkeypatch):
    client, chain = stepped
    client.evm_snapshot()
    mined = pay(client)
    for now in (0, QUIET_S):
        chain.step(now)
    monkeypatch.setattr(anvil, "SNAPSHOT_S", 0)
    client.evm_setAutomine(False)
    chain.step(QUIET_S)
    assert height(client) == mined
    client.evm_setAutomine(True)
    chain.step(QUIET_S)
    assert height(client, "finalized") == mined


def test_state_is_read_by_a_blocks_hash(ethereum_chain):
    client, payee = Client(ethereum_chain), Key.generate().address
    blocks = [client.transact(to=payee, value=1) for _ in range(2)]
    for paid, block in enumerate(blocks, 1):
        for at in ({"blockHash": block["blockHash"]}, {"blockNumber": block["blockNumber"]}):
            assert client.eth_getBalance(payee, at) == hex(paid)
            assert client.eth_getTransactionCount(payee, at) == "0x0"
            assert client.eth_call({"to": payee}, at) == "0x"
    with pytest.raises(RpcError):
        client.eth_call({"to": payee}, {"blockHash": "0x" + "11" * 32})
