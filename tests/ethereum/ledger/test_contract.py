"""The contract on py-evm, through eth-abi alone: none of our encoders takes part.

What it shares with the other registries is in contracts/rules.txt.
"""

import hashlib
import struct

import eth_abi
import pytest
from eth_keys import keys
from eth_tester import EthereumTester
from eth_tester.exceptions import TransactionFailed
from eth_utils import event_abi_to_log_topic, get_abi_input_types, get_abi_output_types, keccak

from sigmote import contracts

ARTIFACT = contracts.load("Registry")
ENTRIES = {entry["name"]: entry for entry in ARTIFACT.abi if "name" in entry}
ONE, TWO, STREAM, NO_HASH = b"1" * 16, b"2" * 16, b"s" * 16, bytes(24)
UNKNOWN, ACTIVE, RETIRED = range(3)


def encode(name, *values):
    types = get_abi_input_types(ENTRIES[name])
    return keccak(text=f"{name}({','.join(types)})")[:4] + eth_abi.encode(types, values)


def batch(first=0, count=1, previous=NO_HASH, body=b"", version=1, stream=STREAM):
    return struct.pack(">BB16sQI24s", version, 0, stream, first, count, previous) + body


def digest(data):
    return hashlib.sha256(data).digest()[:24]


class Registry:
    def __init__(self):
        self.chain = EthereumTester()
        self.admin, self.a, self.b, self.c = self.chain.get_accounts()[:4]
        self.public = {
            key.public_key.to_checksum_address(): key.public_key.to_bytes()
            for key in self.chain.backend.account_keys
        }
        creation = {"from": self.admin, "gas": 3_000_000, "data": "0x" + ARTIFACT.bytecode.hex()}
        self.address = self.mine(creation)["contract_address"]
        self.send(self.admin, "add", [self.new_key(ONE, self.a)])

    def new_key(self, device, account):
        return device, self.public[account][:32], self.public[account][32:]

    def request(self, sender, name, *values, value=0):
        data = "0x" + encode(name, *values).hex()
        return {"from": sender, "to": self.address, "gas": 1_000_000, "data": data, "value": value}

    def mine(self, transaction):
        receipt = self.chain.get_transaction_receipt(self.chain.send_transaction(transaction))
        assert receipt["status"] == 1
        return receipt

    def send(self, *arguments, value=0):
        return self.mine(self.request(*arguments, value=value))

    def view(self, name, *values):
        reply = self.chain.call(self.request(self.admin, name, *values))
        return eth_abi.decode(get_abi_output_types(ENTRIES[name]), bytes.fromhex(reply[2:]))

    def refusal(self, *arguments, value=0):
        with pytest.raises(TransactionFailed) as caught:
            self.chain.call(self.request(*arguments, value=value))
        return str(caught.value)


def error(name, *values):
    return str(encode(name, *values))


@pytest.fixture(scope="module")
def deployed():
    return Registry()


@pytest.fixture
def registry(deployed):
    snapshot = deployed.chain.take_snapshot()
    yield deployed
    deployed.chain.revert_to_snapshot(snapshot)


def test_what_it_says_of_itself(registry):
    assert registry.view("VERSION") == registry.view("startBlock") == (1,)
    assert registry.chain.get_code(registry.address) == "0x" + ARTIFACT.runtime.hex()


def test_batches_extend_the_head_and_events_carry_them(registry):
    first = batch(count=3, body=b"rows")
    second = batch(3, 2, digest(first))
    opened, committed = registry.send(registry.a, "submit", first)["logs"]
    assert opened["topics"][0] == "0x" + event_abi_to_log_topic(ENTRIES["Opened"]).hex()
    assert committed["topics"][1:] == [f"0x{x.hex():0<64}" for x in (ONE, STREAM)]
    carried = eth_abi.decode(["address", "bytes"], bytes.fromhex(committed["data"][2:]))
    assert carried == (registry.a.lower(), first)
    assert len(registry.send(registry.a, "submit", second)["logs"]) == 1
    assert registry.view("standing", registry.a, STREAM) == (ONE, ACTIVE, 5, digest(second))


def test_a_batch_that_does_not_extend_the_head_is_told_the_head(registry):
    first = batch(count=3)
    registry.send(registry.a, "submit", first)
    for wrong in first, batch(4, 1, digest(first)), batch(2, 1, digest(first)), batch(3):
        told = registry.refusal(registry.a, "submit", wrong)
        assert told == error("OutOfOrder", 3, digest(first))


def test_standing_is_the_devices_whichever_of_its_keys_asks(registry):
    registry.send(registry.a, "submit", batch(count=7))
    assert registry.view("standing", registry.b, STREAM) == (bytes(16), UNKNOWN, 0, NO_HASH)
    registry.send(registry.admin, "rotate", [registry.new_key(ONE, registry.b)])
    assert registry.view("standing", registry.a, STREAM)[:3] == (ONE, RETIRED, 7)
    assert registry.view("standing", registry.b, STREAM)[:3] == (ONE, ACTIVE, 7)


def test_a_refusal_names_the_key_or_the_device(registry):
    taken = [registry.new_key(TWO, registry.a)]
    assert registry.refusal(registry.admin, "add", taken) == error("KeyTaken", registry.a)
    assert registry.refusal(registry.admin, "revoke", [TWO]) == error("BadDevice", TWO)


def test_funding_is_shared_and_none_stays_behind(registry):
    fresh = [keys.PrivateKey(bytes([n]) * 32).public_key for n in (7, 8)]
    added = [(bytes([n]) * 16, key[:32], key[32:]) for n, key in enumerate(fresh, 1)]
    assert registry.refusal(registry.admin, "add", added, value=11) == error("BadFunding")
    assert registry.refusal(registry.admin, "add", [], value=10) == error("BadFunding")
    registry.send(registry.admin, "add", added, value=10)
    assert [registry.chain.get_balance(key.to_address()) for key in fresh] == [5, 5]


def test_a_row_in_a_batch_of_100_costs_under_1000_gas(registry):
    # The dearest case: a stream's first batch, with ten non-zero bytes a row.
    receipt = registry.send(registry.a, "submit", batch(count=100, body=b"\xff" * 1000))
    assert receipt["gas_used"] / 100 < 1000
