"""Batches and CBOR, byte for byte against the official SDK and cbor2."""

import hashlib
import pickle
import subprocess
import sys
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sigmote import cbor, ecdsa, sawtooth
from sigmote.errors import InputError
from sigmote.sawtooth import Transaction
from support import sdk_cbor

KEY, OTHER = bytes([1] * 32), bytes([2] * 32)

keys = st.integers(1, 2**255).map(lambda number: number.to_bytes(32))
texts = st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=40)
addresses = st.lists(st.binary(max_size=35).map(bytes.hex), max_size=3)
transactions = st.builds(
    Transaction,
    family=texts,
    version=texts,
    payload=st.binary(max_size=40) | st.sampled_from([127, 128, 16383, 16384]).map(bytes),
    inputs=addresses,
    outputs=addresses,
    dependencies=st.lists(st.binary(min_size=64, max_size=64).map(bytes.hex), max_size=2),
    nonce=texts,
)
edges = [sign * 2**bits + step for bits in (8, 16, 32) for sign in (1, -1) for step in (-1, 0)]
integers = st.integers(-(2**64), 2**64 - 1) | st.sampled_from([23, 24, -24, -25, *edges])
scalars = st.none() | st.booleans() | integers | st.binary() | st.text()
values = st.recursive(
    scalars | st.floats(allow_nan=False, allow_infinity=False),
    lambda inner: st.lists(inner) | st.dictionaries(scalars, inner),
    max_leaves=10,
)


@pytest.fixture(scope="module")
def official():
    command, pipe = [sys.executable, Path(__file__).with_name("oracle.py")], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe) as child:

        def call(name, *arguments):
            pickle.dump((name, arguments), child.stdin)
            child.stdin.flush()
            return pickle.load(child.stdout)

        yield call


@settings(max_examples=60)
@given(
    st.lists(
        st.tuples(transactions, st.none() | keys),
        min_size=1,
        max_size=4,
        unique_by=lambda t: t[0].nonce,
    ),
    keys,
)
def test_batches_equal_the_official_sdks(official, items, batcher):
    public = ecdsa.public_key("secp256k1", batcher)
    ours = [sawtooth.sign(tx, key, public) if key else tx for tx, key in items]
    theirs = [(asdict(tx), key or batcher) for tx, key in items]
    assert sawtooth.batch(ours, batcher).data == official("batch", theirs, batcher)


@pytest.mark.parametrize("at", [0, 64], ids=["r", "s"])
@pytest.mark.parametrize("part", ["transaction", "batch"])
def test_a_leading_zero_byte_is_kept(official, part, at):
    make = sawtooth.sign if part == "transaction" else lambda tx, key: sawtooth.batch([tx], key)
    tries = (Transaction("f", "1", b"x", nonce=str(number)) for number in range(5000))
    tx = next(tx for tx in tries if make(tx, KEY).id[at : at + 2] == "00")
    assert sawtooth.batch([tx], KEY).data == official("batch", [(asdict(tx), KEY)], KEY)


@pytest.mark.parametrize(("name", "value"), [("a", 0), ("tür", 24), ("x" * 20, 2**32 - 1)])
def test_intkey_is_as_its_specification_says(official, name, value):
    tx = sawtooth.intkey("inc", name, value)
    namespace, digest = (hashlib.sha512(text.encode()).hexdigest() for text in ("intkey", name))
    assert tx.payload == official("cbor", {"Verb": "inc", "Name": name, "Value": value})
    assert tx.inputs == tx.outputs == [namespace[:6] + digest[-64:]]
    assert tx.inputs == [sawtooth.address("intkey", name)]


def test_what_a_validator_would_refuse_is_not_signed():
    tx = sawtooth.intkey("set", "a", 1)
    wrong = [{"inputs": [text]} for text in ("1CF126", "1cf", "00" * 36)]
    wrong += [{"outputs": "1cf126"}, {"dependencies": ["ab"]}, {"nonce": "a\0"}]
    batches = [[], [tx, tx], [sawtooth.sign(tx, OTHER)], [sawtooth.Signed("", b"\n\0")]]
    for each in batches + [[replace(tx, **change)] for change in wrong]:
        with pytest.raises(InputError):
            sawtooth.batch(each, KEY)
    for arguments in [("add", "a", 1), ("set", "x" * 21, 1), ("set", "a", 2**32), ("set", "a", -1)]:
        with pytest.raises(InputError):
            sawtooth.intkey(*arguments)


either_codec = pytest.mark.parametrize("codec", [cbor, sdk_cbor])


@either_codec
@given(value=values)
def test_cbor_equals_cbor2(official, codec, value):
    data = official("cbor", value)
    assert codec.encode(value) == data
    assert codec.decode(data) == codec.decode(official("short_cbor", value)) == value
    with pytest.raises(InputError):
        codec.decode(data[:-1])


@pytest.mark.parametrize(
    "digits",
    ["", "0000", "1c", "ff", "9f01ff", "61ff", "f810", "f7", "c101", "a201010102", "a18001",
     "5bffffffffffffffff", "81" * 65 + "00", "81" * 64 + "80",
     "d9d9f701", "c24101", "f0", "a1a001"],
)  # fmt: skip
@either_codec
def test_bad_cbor_is_refused(codec, digits):
    with pytest.raises(InputError):
        codec.decode(bytes.fromhex(digits))


@given(st.binary(max_size=12))
def test_python_reads_just_the_cbor_that_the_sdk_reads(data):
    def read(codec):
        with suppress(InputError):
            return repr(codec.decode(data))

    assert read(cbor) == read(sdk_cbor)


@given(st.binary(max_size=12))
def test_cbor_that_is_read_can_be_written(data):
    with suppress(InputError):
        again = cbor.encode(cbor.decode(data))
        assert cbor.encode(cbor.decode(again)) == again
