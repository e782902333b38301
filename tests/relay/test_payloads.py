from dataclasses import replace

import eth_abi
import pytest
from eth_account import Account
from eth_utils import keccak
from hypothesis import given, settings
from hypothesis import strategies as st

from sigmote import contracts, payloads
from sigmote.errors import InputError
from sigmote.keystore import Key
from sigmote.payloads import Payload
from support import manual
from support.chains import Client, RpcError

ORDER = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFEBAAEDCE6AF48A03BBFD25E8CD0364141
KEYS = [Key("secp256k1", bytes([n]) * 32) for n in range(1, 5)]
A, B, C, STRANGER = KEYS
U64 = st.integers(0, 2**64 - 1)


def theirs(payload, key):
    return bytes(Account.sign_typed_data(key.secret, full_message=payload.typed_data()).signature)


@settings(max_examples=25)
@given(U64, st.binary(min_size=20, max_size=20), st.binary(max_size=300), U64, U64)
def test_signatures_equal_eth_accounts(chain_id, contract, data, nonce, deadline):
    payload = Payload(chain_id, contract, data, nonce, deadline)
    assert payload.sign(A.secret) == theirs(payload, A)
    assert payload.signer(theirs(payload, B)) == B.address


class TwoOfThree:
    def __init__(self, chain):
        self.client = Client(chain)
        code = payloads.deployment([key.address for key in (A, B, C)], 2)
        address = self.client.transact(data=code)["contractAddress"]
        self.payload = Payload(chain.chain_id, address, b"21.5", 7, 2**40)

    def submit(self, payload, signatures):
        to = payload.typed_data()["domain"]["verifyingContract"]
        return self.client.transact(to=to, data=payload.call(signatures))

    def refuses(self, error, payload, signatures):
        call = {"to": self.payload.contract, "data": "0x" + payload.call(signatures).hex()}
        with pytest.raises(RpcError) as raised:
            self.client.eth_call(call, "latest")
        assert raised.value.data.startswith("0x" + keccak(text=error)[:4].hex())


@pytest.fixture
def gate(embedded):
    return TwoOfThree(embedded)


def signed(payload, *keys):
    return [payload.sign(key.secret) for key in keys]


def test_two_of_three_are_accepted_once(ethereum_chain):
    gate = TwoOfThree(ethereum_chain)
    signatures = [gate.payload.sign(C.secret), theirs(gate.payload, A)]
    (log,) = gate.submit(gate.payload, signatures)["logs"]
    assert int(log["topics"][1], 16) == 7
    assert eth_abi.decode(["uint256", "bytes"], bytes.fromhex(log["data"][2:])) == (0b101, b"21.5")
    gate.refuses("NonceUsed()", gate.payload, signatures)
    for nonce in (6, 7 + 256, 2**64 - 1):
        other = replace(gate.payload, nonce=nonce)
        assert gate.submit(other, signed(other, A, B, C))["status"] == "0x1"


def test_signers_must_be_enough_known_and_different(gate):
    payload = gate.payload
    gate.refuses("TooFewSigners()", payload, signed(payload, A))
    gate.refuses("SignedTwice(uint256)", payload, signed(payload, A, A))
    gate.refuses("NotASigner(uint256)", payload, signed(payload, A, STRANGER))
    first, good = signed(payload, A, B)
    high_s = good[:32] + (ORDER - int.from_bytes(good[32:64])).to_bytes(32) + bytes([55 - good[64]])
    for bad in (high_s, good[:64], good + b"\0", bytes(65), good[:64] + bytes([good[64] - 27])):
        gate.refuses("NotASigner(uint256)", payload, [first, bad])


def test_a_signature_counts_for_one_chain_contract_and_payload(gate):
    changes = {"chain_id": 1, "contract": b"\1" * 20, "data": b"99", "nonce": 8, "deadline": 2**41}
    for name, value in changes.items():
        other = replace(gate.payload, **{name: value})
        gate.refuses("NotASigner(uint256)", gate.payload, signed(other, A, B))


def test_a_payload_expires(gate):
    now = int(gate.client.eth_getBlockByNumber("latest", False)["timestamp"], 16)
    late = replace(gate.payload, deadline=now - 1)
    gate.refuses("Expired()", late, signed(late, A, B))


@pytest.mark.parametrize(("keys", "needed"), [([A], 0), ([A], 2), ([A, A], 2), ([], 0)])
def test_an_impossible_set_is_refused_by_both_sides(embedded, keys, needed):
    addresses = [key.address for key in keys]
    with pytest.raises(InputError):
        payloads.deployment(addresses, needed)
    arguments = eth_abi.encode(["address[]", "uint256"], [addresses, needed])
    receipt = Client(embedded).transact(data=contracts.load("Payloads").bytecode + arguments)
    assert receipt["status"] == "0x0"


def test_the_manuals_example(embedded):
    example = manual.example("device/ethereum.md", "Payloads in Python", "python")
    client, receipts = Client(embedded), []

    def transact(**fields):
        receipts.append(client.transact(**fields))
        return receipts[-1]

    exec(example, {"a": A, "b": B, "c": C, "transact": transact})
    assert [receipt["status"] for receipt in receipts] == ["0x1", "0x1"]
