"""Every provider gives what the software one does: a low s, with its recovery id."""

import hashlib
import json
import random

import coincurve
import pytest

from sigmote import ecdsa
from support import cavp, openssl

BOTH_CURVES = ["callback", "pkcs11", "psa"]
ALL = [*BOTH_CURVES, "libsecp256k1"]


def check(provider, curve, cases):
    """Each case is a key, a digest and its signature by RFC 6979."""
    answers = provider.ask(curve, "sign", [case[:2] for case in cases])
    for (key, digest, expected), answer in zip(cases, answers, strict=True):
        point, signature = openssl.public_key(curve, key), answer[:64]
        assert signature == openssl.low(curve, expected if provider.is_deterministic else signature)
        assert openssl.verify(curve, point, digest, signature)
        if curve == "p256":
            assert ecdsa.recover(curve, digest, answer) == point
        else:
            signer = coincurve.PublicKey.from_signature_and_message(answer, digest, hasher=None)
            assert signer.format(compressed=False) == point


@pytest.mark.parametrize(
    ("provider", "curve"),
    [*((name, "secp256k1") for name in ALL), *((name, "p256") for name in BOTH_CURVES)],
    indirect=["provider"],
)
def test_seeded_cases(provider, curve):
    chance, n = random.Random(1), openssl.ORDER[curve]
    keys = [k.to_bytes(32) for k in (1, n - 1, *(chance.randrange(1, n) for _ in range(20)))]
    pairs = [(key, chance.randbytes(32)) for key in keys]
    check(provider, curve, [(*pair, openssl.sign(curve, *pair)) for pair in pairs])
    points = [(key, openssl.public_key(curve, key)) for key in keys]
    provider.expect(curve, "public_key", [*points, (bytes(32), "key"), (n.to_bytes(32), "key")])


@pytest.mark.system
@pytest.mark.parametrize("provider", ALL, indirect=True)
def test_secp256k1_vectors(provider, shared):
    valid = json.loads((shared / "vectors/secp256k1/ecdsa.json").read_text())["valid"]
    cases = [[bytes.fromhex(case[name]) for name in ("d", "m", "signature")] for case in valid]
    check(provider, "secp256k1", cases)


@pytest.mark.parametrize("provider", BOTH_CURVES, indirect=True)
def test_p256_vectors(provider, shared):
    vectors = json.loads((shared / "vectors/secp256k1/rfc6979-p256.json").read_text())
    cases = [
        (
            bytes.fromhex(vectors["x"]),
            hashlib.sha256(case["message"].encode()).digest(),
            bytes.fromhex(case["r"] + case["s"]),
        )
        for case in vectors["cases"]
        if case["hash"] == "SHA-256"
    ]
    check(provider, "p256", cases)
    pairs = [
        (bytes.fromhex(case["d"]), bytes.fromhex("04" + case["Qx"] + case["Qy"]))
        for case in cavp.records(shared / "vectors/nist/ecdsa/KeyPair.rsp")
        if "d" in case
    ]
    provider.expect("p256", "public_key", pairs)
