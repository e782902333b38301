"""`sigmote.ecdsa` against libsecp256k1 (through coincurve) and OpenSSL (through cryptography)."""

import hashlib

import coincurve
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sigmote import ecdsa
from sigmote.errors import InputError
from support import openssl

each_curve = pytest.mark.parametrize("curve", ecdsa.CURVES)
keys = st.integers(1, openssl.ORDER["p256"] - 1).map(lambda value: value.to_bytes(32))
digests = st.binary(min_size=32, max_size=32)
KEY, DIGEST = bytes(range(32)), hashlib.sha256(b"21.5").digest()


@given(keys, digests)
def test_signatures_equal_libsecp256k1s(key, digest):
    theirs = coincurve.PrivateKey(key)
    signature = theirs.sign_recoverable(digest, hasher=None)
    assert ecdsa.sign_recoverable("secp256k1", key, digest) == signature
    assert ecdsa.recover("secp256k1", digest, signature) == theirs.public_key.format(False)
    assert ecdsa.public_key("secp256k1", key, compressed=True) == theirs.public_key.format()


@each_curve
@given(keys, digests)
def test_signatures_equal_openssls(curve, key, digest):
    public_key, theirs = openssl.public_key(curve, key), openssl.sign(curve, key, digest)
    assert ecdsa.public_key(curve, key) == public_key
    assert ecdsa.sign(curve, key, digest) == openssl.low(curve, theirs)
    assert ecdsa.verify(curve, public_key, digest, theirs)
    assert ecdsa.recover(curve, digest, ecdsa.sign_recoverable(curve, key, digest)) == public_key


@each_curve
@given(keys, keys, st.booleans())
def test_shared_secrets_equal_openssls(curve, key, peer, compressed):
    peer_key = ecdsa.public_key(curve, peer, compressed)
    assert ecdsa.ecdh(curve, key, peer_key) == openssl.ecdh(curve, key, peer_key)


@each_curve
def test_any_changed_byte_is_refused_and_spoils_no_neighbour(curve):
    good = ecdsa.public_key(curve, KEY) + DIGEST + ecdsa.sign(curve, KEY, DIGEST)
    cases = [good[:i] + bytes([good[i] ^ 1 << i % 8]) + good[i + 1 :] for i in range(len(good))]
    items = [(case[:65], case[65:97], case[97:]) for case in (good, *cases, good[:-1], good)]
    assert ecdsa.verify_batch(curve, items) == [True, *[False] * (len(cases) + 1), True]


@each_curve
def test_generated_keys_differ_and_sign(curve):
    first, second = ecdsa.generate_key(curve), ecdsa.generate_key(curve)
    assert first != second
    signature = ecdsa.sign(curve, bytearray(first), memoryview(DIGEST))
    assert openssl.verify(curve, openssl.public_key(curve, first), DIGEST, signature)


@given(st.integers(0, 2**256 - 1), st.integers(0, 2**256 - 1), st.integers(0, 256))
def test_der_equals_openssls(r, s, shift):
    signature = (r >> shift).to_bytes(32) + s.to_bytes(32)
    assert ecdsa.to_der(signature) == openssl.to_der(signature)
    assert ecdsa.from_der(openssl.to_der(signature)) == signature


@pytest.mark.parametrize(
    "der",
    [
        "",
        "30",
        "3000",
        "30060201010201",  # Cut short
        "300602010102010100",  # A byte after it
        "300702010102010100",  # A byte within it
        "3106020101020101",  # Not a sequence
        "3006030101020101",  # Not an integer
        "308106020101020101",  # A long length where a short one serves
        "300702020001020101",  # A needless zero
        "3006020180020101",  # Negative
        "30050200020101",  # An empty integer
        "3006020501020101",  # An integer longer than the sequence
        "3026022101" + "00" * 32 + "020101",  # 2^256
    ],
)
def test_der_is_strict(der):
    with pytest.raises(InputError, match="DER"):
        ecdsa.from_der(bytes.fromhex(der))


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (ecdsa.sign, ("ed25519", KEY, DIGEST), "use secp256k1 or p256"),
        (ecdsa.sign, ("p256", KEY[1:], DIGEST), "must be 32 bytes, not 31"),
        (ecdsa.sign, ("p256", KEY.hex(), DIGEST), "must be bytes, not str"),
        (ecdsa.sign, ("p256", bytes(32), DIGEST), "above zero"),
        (ecdsa.sign, ("p256", b"\xff" * 32, DIGEST), "below the order"),
        (ecdsa.sign, ("p256", KEY, b"a message"), "a digest must be 32 bytes"),
        (ecdsa.recover, ("p256", DIGEST, bytes(65)), "not valid"),
        (ecdsa.recover, ("p256", DIGEST, bytes(64) + b"\x1b"), "take 27 off"),
        (ecdsa.ecdh, ("p256", KEY, b"\x04" + bytes(64)), "peer's key"),
        (ecdsa.convert_public_key, ("p256", b""), "public key"),
        (ecdsa.verify_batch, ("P-384", []), "unknown curve"),
    ],
)
def test_bad_input_is_named(function, arguments, message):
    with pytest.raises(InputError, match=message) as caught:
        function(*arguments)
    assert KEY.hex() not in str(caught.value)
