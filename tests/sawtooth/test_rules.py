"""The readings family's rules, on a plain dict."""

import hashlib
import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sigmote import cbor
from sigmote.keystore import Key
from sigmote.sawtooth import rules

REGISTRY, DEVICE, SECOND = bytes(8), b"d" * 16, b"e" * 16
ADMIN, ONE, TWO = (Key("secp256k1", bytes([number] * 32)) for number in (1, 2, 3))


class State(dict):
    def run(self, key, verb, *args, registry=REGISTRY):
        self.update(rules.apply(cbor.encode([verb, registry, *args]), key.public_key, self.get))

    def refusal(self, *arguments, **named):
        with pytest.raises(rules.Refused) as refused:
            self.run(*arguments, **named)
        return str(refused.value).partition("(")[0]


def deployed():
    state = State()
    state.run(ADMIN, "deploy")
    state.run(ADMIN, "add", DEVICE, ONE.public_key)
    return state


def batch(first=0, count=1, after=None, version=1):
    previous = hashlib.sha256(after).digest() if after else b""
    return struct.pack(">BB16sQI24s", version, 0, b"s" * 16, first, count, previous)


def test_only_a_batch_that_extends_the_head_is_taken():
    state, first = deployed(), batch(count=3)
    state.run(ONE, "submit", first)
    for late in (first, batch(3), batch(4, after=first)):
        assert state.refusal(ONE, "submit", late) == "OutOfOrder"
    for bad in (first[:53], batch(3, 0, first), batch(3, 1, first, version=2), batch(2**64 - 1)):
        assert state.refusal(ONE, "submit", bad) == "BadBatch"
    state.run(ONE, "submit", batch(3, after=first))


def test_a_stream_belongs_to_its_device_and_outlives_its_keys():
    state, first = deployed(), batch()
    state.run(ONE, "submit", first)
    assert state.refusal(TWO, "submit", first) == "NotRegistered"
    state.run(ADMIN, "add", SECOND, ADMIN.public_key)
    assert state.refusal(ADMIN, "submit", batch(1, after=first)) == "OutOfOrder"
    state.run(ADMIN, "revoke", DEVICE)
    assert state.refusal(ONE, "submit", batch(1, after=first)) == "Revoked"
    assert state.refusal(ADMIN, "rotate", DEVICE, ONE.public_key) == "KeyTaken"
    state.run(ADMIN, "rotate", DEVICE, TWO.public_key)
    state.run(TWO, "submit", batch(1, after=first))


def test_the_registry_is_the_admins():
    state = deployed()
    assert state.refusal(TWO, "deploy") == "RegistryTaken"
    assert state.refusal(ADMIN, "revoke", DEVICE, registry=b"12345678") == "NoRegistry"
    for call in (["add"], ["rotate"], ["revoke"], ["offerAdmin", bytes(20)], ["acceptAdmin"]):
        assert state.refusal(ONE, *call) == "NotAdmin"
    for verb, device in (("add", DEVICE), ("add", bytes(16)), ("add", b"d"), ("rotate", SECOND)):
        assert state.refusal(ADMIN, verb, device, TWO.public_key) == "BadDevice"
    assert state.refusal(ADMIN, "add", SECOND, b"\4" + bytes(64)) == "BadKey"
    state.run(ADMIN, "offerAdmin", bytes.fromhex(TWO.address[2:]))
    state.run(TWO, "acceptAdmin")
    assert state.refusal(ADMIN, "revoke", DEVICE) == "NotAdmin"
    state.run(TWO, "revoke", DEVICE)


@given(
    st.sampled_from(["submit", "deploy", "add", "rotate", "offerAdmin", "acceptAdmin", "", 1]),
    st.lists(st.binary(max_size=19) | st.integers(0, 9) | st.none(), min_size=1, max_size=3),
)
def test_nonsense_is_refused_without_a_crash(verb, args):
    assert deployed().refusal(ADMIN, verb, *args)
