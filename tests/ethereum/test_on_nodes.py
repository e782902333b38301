"""What the SDK signs and encodes, judged by running nodes and by compiled Solidity."""

import os
from pathlib import Path

import pytest

from sigmote import abi, ethereum
from sigmote.contracts import solc
from sigmote.keystore import Key
from support.chains import Client, RpcError

# Deploys the three bytes 0x60 0x00 0x00.
CREATION = bytes.fromhex("626000006000526003601df3")


def funded_key(client):
    return client.fund(Key("secp256k1", os.urandom(32)))


def commit(client, key, **fields):
    common = {"chainId": client.chain.chain_id, "gas": 1_000_000}
    raw = ethereum.sign_transaction(common | fields, key.secret)
    client.eth_sendRawTransaction("0x" + raw.hex())
    receipt = client.receipt("0x" + ethereum.transaction_hash(raw).hex())
    assert (receipt["status"], receipt["from"].lower()) == ("0x1", key.address.lower())
    return receipt


def test_a_node_commits_every_type(ethereum_chain):
    client = Client(ethereum_chain)
    key = funded_key(client)
    price = 2 * int(client.eth_gasPrice(), 16)
    fees = {"maxFeePerGas": price, "maxPriorityFeePerGas": price}
    contract = ethereum.created_address(key.address, 0)
    commit(client, key, nonce=0, gasPrice=price, data=CREATION)
    assert client.eth_getCode(contract, "latest") == "0x600000"

    access = [{"address": contract, "storageKeys": [1]}]
    commit(client, key, nonce=1, to=contract, gasPrice=price, accessList=access)
    commit(client, key, nonce=2, to=contract, value=1, **fees)
    delegation = {"chainId": ethereum_chain.chain_id, "address": contract, "nonce": 4}
    signed = ethereum.sign_authorization(delegation, key.secret)
    commit(client, key, nonce=3, to=contract, authorizationList=[signed], **fees)
    assert client.eth_getCode(key.address, "latest") == "0xef0100" + contract[2:].lower()


@pytest.mark.system
def test_events_and_reverts_are_those_of_solidity(embedded):
    probe = solc.compile_files(Path(__file__).with_name("Probe.sol"))["Probe"]
    entries = {entry["name"]: entry for entry in probe.abi}
    client = Client(embedded)
    key = funded_key(client)
    price = 2 * int(client.eth_gasPrice(), 16)
    contract = commit(client, key, nonce=0, gasPrice=price, data=probe.bytecode)["contractAddress"]

    sample = (-185, ("né", "", "x" * 33))
    call = abi.encode_call(entries["see"], [sample, b"tag"])
    (log,) = commit(client, key, nonce=1, gasPrice=price, to=contract, data=call)["logs"]
    expected = (abi.topic("(int16,string[])", sample), sample, abi.topic("bytes", b"tag"), -185)
    assert abi.decode_event(entries["Seen"], log["topics"], log["data"]) == expected

    for level, message in {1: "too warm", -5: "Cold(-5)", 0: "division by zero"}.items():
        call = abi.encode_call(entries["fail"], [level])
        with pytest.raises(RpcError) as error:
            client.eth_call({"to": contract, "data": "0x" + call.hex()}, "latest")
        assert abi.decode_revert(error.value.data, probe.abi).message.startswith(message)
