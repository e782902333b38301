import copy

import pytest
from eth_account import Account
from eth_account.messages import encode_typed_data
from hypothesis import given
from hypothesis import strategies as st

from sigmote import ethereum
from sigmote.errors import InputError

KEY = b"\x46" * 32
ADDRESS = "0xCD2a3d9F938E13CD947Ec05AbC7FE734Df8DD826"
PLAIN = {
    "bool": st.booleans(),
    "address": st.binary(min_size=20, max_size=20).map(lambda data: "0x" + data.hex()),
    "int16": st.integers(-(2**15), 2**15 - 1),
    "int256": st.integers(-(2**255), 2**255 - 1).map(str),
    "uint256": st.integers(0, 2**256 - 1).map(hex),
    "bytes7": st.binary(max_size=7),
    "bytes": st.binary(max_size=200).map(lambda data: "0x" + data.hex()),
    "string": st.text(),
}
DOMAIN = {
    "name": PLAIN["string"],
    "version": PLAIN["string"],
    "chainId": st.integers(0, 2**64),
    "verifyingContract": PLAIN["address"],
    "salt": st.binary(min_size=32, max_size=32),
}


@st.composite
def messages(draw):
    """Each struct uses the one before it, so the last is the only one that can be primary."""
    values, types = dict(PLAIN), {}
    for name in draw(st.permutations(["A", "Ab", "A$", "B", "a"]))[: draw(st.integers(1, 4))]:
        members = {}
        bases = [*list(types)[-1:], *draw(st.lists(st.sampled_from(sorted(values)), max_size=3))]
        for index, base in enumerate(bases):
            type_, value = base, values[base]
            for count in draw(st.lists(st.integers(0, 2), max_size=1 if base in types else 2)):
                type_ += f"[{count or ''}]"
                value = st.lists(value, min_size=count, max_size=count or 2)
            members[f"m{index}"] = type_, value
        types[name] = [{"name": key, "type": type_} for key, (type_, _) in members.items()]
        values[name] = st.fixed_dictionaries({key: value for key, (_, value) in members.items()})
    domain = draw(st.fixed_dictionaries({}, optional=DOMAIN))
    return {"types": types, "domain": domain, "message": draw(values[name])}


def check_against_eth_account(message):
    expected = Account.sign_message(encode_typed_data(full_message=message), KEY)
    assert ethereum.typed_data_hash(message) == expected.message_hash
    assert ethereum.sign_typed_data(message, KEY) == expected.signature
    assert ethereum.recover_typed_data(message, expected.signature) == ethereum.address(KEY)


@given(messages())
def test_agrees_with_eth_account(message):
    check_against_eth_account(message)


def members(**types):
    return [{"name": name, "type": type_} for name, type_ in types.items()]


TREE = {
    "types": {
        "EIP712Domain": members(name="string", chainId="uint256"),
        "Node": members(owner="address", level="int8", note="string", left="Node", more="Node[]"),
    },
    "primaryType": "Node",
    "domain": {"name": "Tree", "chainId": 1},
    "message": {
        "owner": ADDRESS,
        "level": -1,
        "note": "root",
        "left": {"owner": ADDRESS, "level": 2, "left": None, "more": []},
        "more": [],
    },
}


def test_a_type_may_hold_itself_and_missing_members_are_zero():
    check_against_eth_account(TREE)


def test_a_message_that_holds_itself_is_refused():
    message = copy.deepcopy(TREE)
    message["message"]["left"] = message["message"]
    with pytest.raises(InputError, match="nested"):
        ethereum.typed_data_hash(message)


@pytest.mark.parametrize(
    ("part", "change", "text"),
    [
        ("message", {"level": 128}, r"message.level \(int8\) cannot hold"),
        ("message", {"level": None}, "missing"),
        ("message", {"level": "1.5"}, "must be an int"),
        ("message", {"more": {}}, "must be a list"),
        ("message", {"left": 5}, "must be a dict"),
        ("message", {"owner": ADDRESS[:-1] + "7"}, "checksum"),
        ("domain", {"chainID": 1}, "no member 'chainID'"),
        ("types", {"Node": members(more="Leaf[]")}, "'Leaf' is neither"),
        ("types", {"Node": members(level="int")}, "'int' is neither"),
        ("types", {"Node": members(more="Node[1]")}, "1 items"),
        ("types", {"Node": members(level="int8 a,int8")}, "plain name and a type"),
        ("types", {"Node": members(level="int8") * 2}, "two members"),
        ("types", {"EIP712Domain": members(name="string", chainId="uint8", x="bool")}, "needs x"),
        ("types", {"Node()": []}, "name of a struct"),
    ],
)
def test_faults_are_named(part, change, text):
    with pytest.raises(InputError, match=text):
        ethereum.typed_data_hash(TREE | {part: TREE[part] | change})
