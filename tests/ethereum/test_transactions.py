import pytest
import rlp as pyrlp
from eth_account import Account
from eth_account.messages import encode_defunct, encode_intended_validator
from eth_keys.constants import SECPK1_N as ORDER
from eth_utils import keccak, to_checksum_address
from hypothesis import given, settings
from hypothesis import strategies as st

from sigmote import ethereum
from sigmote.errors import InputError

KEY = b"\x46" * 32
TO = "0x5aAeb6053F3E94C9b9A09f33669435E7Ef1BeAed"
LEGACY = {"nonce": 1, "gas": 21000, "gasPrice": 5, "to": TO, "chainId": 1337}
CAPPED = {"nonce": 1, "gas": 21000, "maxFeePerGas": 5, "maxPriorityFeePerGas": 1, "to": TO}
CAPPED |= {"chainId": 1337}


def numbers(bits):
    values = st.integers(0, bits).flatmap(lambda width: st.integers(0, (1 << width) - 1))
    return values | values.map(hex)


KEYS = st.integers(1, ORDER - 1).map(lambda number: number.to_bytes(32))
ADDRESSES = st.binary(min_size=20, max_size=20).map(to_checksum_address)
DATA = st.binary(max_size=300)
ACCESS = st.fixed_dictionaries(
    {"address": ADDRESSES, "storageKeys": st.lists(numbers(256), max_size=3)}
)
DELEGATIONS = st.fixed_dictionaries(
    {"chainId": st.integers(0, 2**64 - 1), "address": ADDRESSES, "nonce": st.integers(0, 2**64 - 1)}
)
COMMON = {"nonce": numbers(64), "gas": numbers(64)}
FEES = COMMON | {"maxFeePerGas": numbers(256), "maxPriorityFeePerGas": numbers(256)}
OPTIONAL = {"value": numbers(256), "data": DATA | DATA.map(bytes.hex), "chainId": numbers(64)}
OPTIONAL_TYPED = OPTIONAL | {"accessList": st.lists(ACCESS, max_size=3)}
TARGET = {"to": ADDRESSES | st.sampled_from([None, "", b"", b"\0" * 20])}
AUTHORIZATIONS = st.lists(
    st.builds(ethereum.sign_authorization, DELEGATIONS, KEYS), min_size=1, max_size=3
)
TRANSACTIONS = st.one_of(
    st.fixed_dictionaries(COMMON | {"gasPrice": numbers(256)}, optional=OPTIONAL_TYPED | TARGET),
    st.fixed_dictionaries(FEES, optional=OPTIONAL_TYPED | TARGET | {"type": st.just("0x2")}),
    st.fixed_dictionaries(
        FEES | {"to": ADDRESSES, "authorizationList": AUTHORIZATIONS}, optional=OPTIONAL_TYPED
    ),
)


def check_against_eth_account(tx, key=KEY):
    expected = Account.sign_transaction(tx, key)
    raw = ethereum.sign_transaction(tx, key)
    assert raw == expected.raw_transaction
    assert ethereum.transaction_hash(raw) == expected.hash
    assert ethereum.recover_transaction(raw) == Account.from_key(key).address
    decoded = ethereum.decode_transaction(raw)
    assert [decoded.pop(part) for part in "vrs"] == [expected.v, expected.r, expected.s]
    assert ethereum.sign_transaction(decoded, key) == raw
    return expected


@settings(max_examples=300)
@given(TRANSACTIONS, KEYS)
def test_agrees_with_eth_account(tx, key):
    check_against_eth_account(tx, key)


@pytest.mark.parametrize(
    "chain_id", [0, 1, 46, 47, 110, 111, 1337, 2147483631, 2**32, 2**63 - 18, 2**63 - 17, 2**64 - 1]
)
def test_neither_v_nor_the_chain_id_is_cut_short(chain_id):
    for nonce in range(4):
        check_against_eth_account(LEGACY | {"chainId": chain_id, "nonce": nonce})
    check_against_eth_account(CAPPED | {"chainId": chain_id})


@pytest.mark.parametrize("tx", [LEGACY, CAPPED])
@pytest.mark.parametrize("part", "rs")
def test_a_leading_zero_byte_of_r_or_s_is_stripped(tx, part):
    def is_short(nonce):
        raw = ethereum.sign_transaction(tx | {"nonce": nonce}, KEY)
        return ethereum.decode_transaction(raw)[part] < 1 << 248

    nonce = next(filter(is_short, range(5000)))
    assert getattr(check_against_eth_account(tx | {"nonce": nonce}), part) < 1 << 248


def test_data_and_list_lengths_at_each_boundary():
    for size in (*range(60), *range(150, 160), *range(215, 260, 3), 255, 256, 65535, 65536):
        tx = CAPPED | {"data": b"\x80" * size}
        raw = ethereum.sign_transaction(tx, KEY)
        assert raw == Account.sign_transaction(tx, KEY).raw_transaction


def test_the_largest_fields_fit():
    top = dict.fromkeys(("nonce", "gas", "chainId"), 2**64 - 1)
    top |= dict.fromkeys(("value", "maxFeePerGas", "maxPriorityFeePerGas"), 2**256 - 1)
    check_against_eth_account(CAPPED | top)


def test_a_high_s_is_refused():
    *fields, v, r, s = pyrlp.decode(ethereum.sign_transaction(LEGACY, KEY))
    twin = [*fields, (int.from_bytes(v) - 35 ^ 1) + 35, r, ORDER - int.from_bytes(s)]
    with pytest.raises(InputError, match="signature"):
        ethereum.recover_transaction(pyrlp.encode(twin))
    with pytest.raises(InputError, match="signature"):
        ethereum.recover_transaction(pyrlp.encode([*fields, v, 0, 0]))


def test_the_signing_hash_is_that_of_eip_155():
    fields = [1, 5, 21000, bytes.fromhex(TO[2:]), 0, b"", 1337, 0, 0]
    assert ethereum.signing_hash(LEGACY) == keccak(pyrlp.encode(fields))


@given(DELEGATIONS, KEYS)
@settings(max_examples=30)
def test_authorizations_agree_with_eth_account(delegation, key):
    theirs = Account.sign_authorization(delegation, key)
    ours = ethereum.sign_authorization(delegation, key)
    assert ours == delegation | {"yParity": theirs.y_parity, "r": theirs.r, "s": theirs.s}
    assert ethereum.recover_authorization(ours) == Account.from_key(key).address
    check_against_eth_account(CAPPED | {"authorizationList": [theirs]})


@given(st.binary(max_size=1200), KEYS)
@settings(max_examples=30)
def test_messages_agree_with_eth_account(message, key):
    signature = ethereum.sign_message(message, key)
    assert signature == Account.sign_message(encode_defunct(message), key).signature
    assert ethereum.recover_message(message, signature) == Account.from_key(key).address
    intended = Account.sign_message(encode_intended_validator(TO, message), key)
    assert ethereum.message_hash(message, validator=TO) == intended.message_hash


def test_other_forms_of_the_same_input():
    raw = ethereum.sign_transaction(LEGACY, KEY)
    for key in (KEY.hex(), "0x" + KEY.hex(), bytearray(KEY), int.from_bytes(KEY)):
        assert ethereum.sign_transaction(LEGACY, key) == raw
    for fields in (
        {"to": TO.lower()},
        {"type": 0},
        {"from": ethereum.address(KEY)},
        {"data": "0x"},
    ):
        assert ethereum.sign_transaction(LEGACY | fields, KEY) == raw
    assert ethereum.message_hash("né") == ethereum.message_hash("né".encode())


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"nonce": -1}, "nonce must be from 0"),
        ({"nonce": 2**64}, "nonce must be from 0"),
        ({"chainId": 2**64}, "chainId must be from 0"),
        ({"value": 2**256}, "value must be from 0"),
        ({"value": 1e18}, "value must be an int"),
        ({"value": True}, "value must be an int"),
        ({"value": "100"}, "0x and hex digits"),
        ({"gas": None}, "gas must be an int"),
        ({"to": TO[:-1] + "D"}, "checksum"),
        ({"to": TO[:-2]}, "40 hex digits"),
        ({"to": b"short"}, "20 bytes"),
        ({"to": 0}, "to must be bytes"),
        ({"data": "0xabc"}, "even number"),
        ({"data": "ab cd"}, "even number"),
        ({"gasLimit": 1}, "has no 'gasLimit'"),
        ({"gasPrice": 1}, "has no 'gasPrice'"),
        ({"type": 1}, "has no 'maxFeePerGas'"),
        ({"type": 4}, "needs authorizationList"),
        ({"maxFeePerBlobGas": 1}, "type 3 is not supported"),
        ({"from": TO}, "own address"),
        ({"accessList": [{"address": TO}]}, "exactly the fields"),
        ({"accessList": [(TO, [b"short"])]}, r"accessList\[0\].storageKeys\[0\]"),
        ({"authorizationList": []}, "at least one"),
        ({"authorizationList": [(1, TO, 0, 2, 1, 1)]}, "yParity"),
        ({"authorizationList": [(1, TO, 0, 1, 1, 1)], "to": None}, "cannot create"),
    ],
)
def test_bad_fields_are_named(fields, message):
    with pytest.raises(InputError, match=message):
        ethereum.sign_transaction(CAPPED | fields, KEY)


@pytest.mark.parametrize("key", [bytes(32), ORDER.to_bytes(32), KEY[1:], KEY.hex()[1:] + "g", None])
def test_a_bad_key_is_refused_and_not_shown(key):
    with pytest.raises(InputError, match="private key") as error:
        ethereum.sign_transaction(LEGACY, key)
    assert "4646" not in str(error.value)
    assert "FFFF" not in str(error.value)
