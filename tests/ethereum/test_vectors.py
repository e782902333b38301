"""The published vectors of ethereum/tests and of ethers."""

import gzip
import json
from collections import Counter

import pytest
from eth_account.messages import defunct_hash_message
from eth_keys.constants import SECPK1_N as ORDER

from sigmote import abi, ethereum, rlp
from sigmote.errors import InputError


@pytest.fixture
def ethers(shared):
    def load(name, count):
        cases = json.loads(
            gzip.decompress((shared / f"vectors/ethers/{name}.json.gz").read_bytes())
        )
        assert len(cases) == count
        return cases

    return load


@pytest.fixture
def consensus(shared):
    def load(name, count):
        cases = json.loads((shared / "vectors/ethereum-tests" / name).read_text())
        assert len(cases) == count
        return list(cases.values()) if isinstance(cases, dict) else cases

    return load


def unhex(text):
    return bytes.fromhex(text.removeprefix("0x"))


def leaves(item, convert):
    return [leaves(member, convert) for member in item] if isinstance(item, list) else convert(item)


def test_rlp(consensus, ethers):
    for case in consensus("RLPTests/rlptest.json", 28):
        item = leaves(case["in"], lambda x: int(x[1:]) if str(x).startswith("#") else x)
        assert rlp.encode(item) == unhex(case["out"])
        assert rlp.encode(rlp.decode(unhex(case["out"]))) == unhex(case["out"])
    for case in ethers("rlp", 61):
        item = leaves(case["decoded"], unhex)
        assert rlp.encode(item) == unhex(case["encoded"])
        assert rlp.decode(unhex(case["encoded"])) == item


def test_invalid_rlp(consensus):
    for case in consensus("RLPTests/invalidRLPTest.json", 25):
        data = unhex(case["out"])
        with pytest.raises(InputError):
            rlp.decode(data)


def test_basic_abi(consensus):
    for case in consensus("ABITests/basic_abi_tests.json", 3):
        types = case["types"]
        values = [
            value.encode() if type_.startswith("bytes") else value
            for type_, value in zip(types, case["args"], strict=True)
        ]
        assert abi.encode(types, values) == unhex(case["result"])
        assert abi.encode(types, abi.decode(types, unhex(case["result"]))) == unhex(case["result"])


def ethers_value(node):
    if node["type"] in ("array", "object"):
        return tuple(map(ethers_value, node["value"]))
    convert = {"number": int, "hexstring": unhex, "address": str.lower}.get(node["type"])
    return convert(node["value"]) if convert else node["value"]


def test_abi(ethers):
    for case in ethers("abi", 512):
        values = (ethers_value(case["verbose"]),)
        assert abi.encode([case["type"]], values) == unhex(case["encoded"]), case["name"]
        assert abi.decode([case["type"]], unhex(case["encoded"])) == values, case["name"]


def test_addresses(consensus, ethers):
    # Left out: ICAP, a form that no node uses, and sig_of_emptystring, which is not a signature of
    # the empty string's Keccak hash.
    for case in consensus("BasicTests/keyaddrtest.json", 2):
        assert ethereum.address(case["key"]).lower() == "0x" + case["addr"]
    for case in ethers("accounts", 259):
        assert ethereum.address(case["privateKey"]) == case["address"]
        assert ethereum.checksum_address(case["address"].lower()) == case["address"]
    creates = [(case["sender"], item) for case in ethers("create", 16) for item in case["creates"]]
    assert len(creates) == 160
    for sender, create in creates:
        assert ethereum.created_address(sender, create["nonce"]) == create["address"]


def test_messages(ethers):
    """These vectors hold no EIP-191 hashes, so eth-account gives those for their data."""
    for case in ethers("hashes", 257):
        data = unhex(case["data"])
        assert ethereum.message_hash(data) == defunct_hash_message(data)


def test_typed_data(ethers):
    for case in ethers("typed-data", 65):
        message = {part: case[part] for part in ("types", "domain", "primaryType")}
        digest = ethereum.typed_data_hash(message | {"message": case["data"]})
        assert digest == unhex(case["digest"]), case["name"]


def ethers_forms(fields):
    """Every form but Cancun's: the SDK does not make blob transactions."""
    common = {name: fields[name] for name in ("to", "value", "data") if name in fields}
    common |= {"nonce": fields.get("nonce", 0), "gas": fields.get("gasLimit", 0)}
    price = {"gasPrice": fields.get("gasPrice", 0)}
    typed = common | {name: fields[name] for name in ("chainId", "accessList") if name in fields}
    fees = {name: fields.get(name, 0) for name in ("maxFeePerGas", "maxPriorityFeePerGas")}
    yield "Legacy", common | price
    if "chainId" in fields:
        yield "Eip155", common | price | {"chainId": fields["chainId"]}
    yield "Berlin", typed | price | {"type": 1}
    yield "London", typed | fees


def test_basic_signing(consensus):
    """The second case is older than the rule of low s, so ours is its twin."""
    for case in consensus("BasicTests/txtest.json", 2):
        tx = {name: case[name] for name in ("nonce", "to", "value", "data")}
        tx |= {"gasPrice": case["gasprice"], "gas": case["startgas"]}
        expected = ethereum.decode_transaction(case["signed"])
        if expected["s"] > ORDER // 2:
            expected |= {"s": ORDER - expected["s"], "v": 27 + 28 - expected["v"]}
        assert ethereum.decode_transaction(ethereum.sign_transaction(tx, case["key"])) == expected


def test_signing(ethers):
    counts = Counter()
    for case in ethers("transactions", 1600):
        sender = ethereum.address(case["privateKey"])
        for form, tx in ethers_forms(case["transaction"]):
            raw = ethereum.sign_transaction(tx, case["privateKey"])
            assert raw == unhex(case[f"signed{form}"]), (case["name"], form)
            assert ethereum.recover_transaction(raw) == sender
            counts[form] += 1
    assert counts == {"Legacy": 1600, "Eip155": 814, "Berlin": 1600, "London": 1600}


# Well formed and well signed, but against a rule of execution, which is the node's to apply.
NODE_RULES = {
    "INTRINSIC_GAS_TOO_LOW",
    "GASLIMIT_PRICE_PRODUCT_OVERFLOW",
    "NONCE_TOO_BIG",
    "PRIORITY_GREATER_THAN_MAX_FEE_PER_GAS_2",
}


def sender_on_mainnet(raw):
    try:
        if ethereum.decode_transaction(raw)["chainId"] in (1, None):
            return ethereum.recover_transaction(raw).lower()
    except InputError:
        pass
    return None


def test_decoding(shared):
    counts = Counter()
    for file in (shared / "vectors/ethereum-tests/TransactionTests").rglob("*.json"):
        (case,) = json.loads(file.read_text()).values()
        result = case["result"].get("Cancun") or case["result"]["London"]
        fault = result.get("exception", "").removeprefix("TransactionException.")
        sender = sender_on_mainnet(case["txbytes"])
        if not fault:
            assert sender == result["sender"], file.name
            assert ethereum.transaction_hash(case["txbytes"]) == unhex(result["hash"])
            counts["valid"] += 1
        elif fault in NODE_RULES:
            counts["left to the node"] += 1
        else:
            assert sender is None, file.name
            counts["refused"] += 1
    assert counts == {"valid": 49, "refused": 89, "left to the node": 11}
