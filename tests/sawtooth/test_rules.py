"""The readings family's rules beyond those of contracts/rules.txt, on a plain dict."""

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


def test_what_only_this_family_refuses():
    state = deployed()
    assert state.refusal(TWO, "deploy") == "RegistryTaken"
    assert state.refusal(ADMIN, "revoke", DEVICE, registry=b"12345678") == "NoRegistry"
    assert state.refusal(ADMIN, "add", b"d", TWO.public_key) == "BadDevice"
    assert state.refusal(ADMIN, "add", SECOND, b"\4" + bytes(64)) == "BadKey"


@given(
    st.sampled_from(["submit", "deploy", "add", "rotate", "offerAdmin", "acceptAdmin", "", 1]),
    st.lists(st.binary(max_size=19) | st.integers(0, 9) | st.none(), min_size=1, max_size=3),
)
def test_nonsense_is_refused_without_a_crash(verb, args):
    assert deployed().refusal(ADMIN, verb, *args)
