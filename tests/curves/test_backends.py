"""Every back end against Python's integers and OpenSSL, at the edges and on seeded cases."""

import hashlib
import hmac
import itertools
import random
import runpy
from pathlib import Path

import pytest

from support import openssl

GENERATOR = runpy.run_path(str(Path(__file__).parents[2] / "scripts/curve_tables.py"))
CURVES = {curve.name: curve for curve in GENERATOR["CURVES"]}
VALID = b""


@pytest.fixture(params=CURVES.values(), ids=list(CURVES))
def curve(request):
    return request.param


def words(*values):
    return b"".join(value.to_bytes(32) for value in values)


def carry_heavy(modulus, count):
    chance = random.Random(modulus)
    yield from (0, 1, 2, modulus - 1, modulus - 2, modulus // 2, 2**255, 2**256 - modulus)
    for _ in range(count):
        limbs = chance.choices([0, 0, 1, 2**32 - 1, 2**32 - 1, chance.getrandbits(32)], k=8)
        yield chance.choice([1, -1]) * sum(limb << 32 * i for i, limb in enumerate(limbs)) % modulus


def test_tables_are_not_stale():
    GENERATOR["main"](["--check"])


def test_field(backend, curve):
    p, over_r = curve.p, pow(curve.r, -1, curve.p)
    pairs = list(itertools.product(carry_heavy(p, 40), repeat=2))
    # Products that come out at an edge, where the last subtraction decides.
    pairs += [(a, b * curve.r * pow(a, -1, p) % p) for a, b in pairs if a]
    cases = [
        (words(a), words(b), words((a + b) % p, (a - b) % p, a * b * over_r % p)) for a, b in pairs
    ]
    backend.expect(curve.name, "field", cases)


def test_inverses(backend, curve):
    values = [*carry_heavy(curve.n, 300), *(2**i for i in range(256))]
    cases = [
        (
            words(a),
            words(b),
            words(a and pow(a, -1, curve.p), b and pow(b, -1, curve.n), a * b % curve.n),
        )
        for a, b in zip(values, reversed(values), strict=True)
    ]
    backend.expect(curve.name, "inverses", cases)


def doubling_scalars(n):
    """The last addition meets equal points only if k is twice its addend; see comb.h."""
    for teeth, spacing in [*GENERATOR["COMBS"].values(), (4, 1)]:
        for signs in itertools.product((1, -1), repeat=teeth):
            yield 2 * sum(sign << spacing * i for i, sign in enumerate(signs)) % n


def test_extreme_scalars(backend, curve):
    n = curve.n
    near_ends = [
        *range(1, 9),
        *(n // 2 + i for i in range(-2, 3)),
        *(2**i for i in range(7, 256, 31)),
    ]
    keys = [words(k) for k in {*doubling_scalars(n), *near_ends, *(n - k for k in near_ends)}]
    points = [openssl.public_key(curve.name, key) for key in keys]
    backend.expect(curve.name, "public_key", zip(keys, points, strict=True))
    generator = b"\4" + words(*curve.g)
    shared = [(key, generator, point[1:33]) for key, point in zip(keys, points, strict=True)]
    backend.expect(curve.name, "ecdh", shared)


@pytest.mark.parametrize("count", [40, pytest.param(2000, marks=pytest.mark.long)])
def test_seeded_cases_agree_with_openssl(backend, curve, count):
    chance, name = random.Random(count), curve.name
    digests = [*map(words, (0, curve.n, 2**256 - 1)), *(chance.randbytes(32) for _ in range(count))]
    cases = [(words(chance.randrange(1, curve.n)), digest) for digest in digests]
    recoveries, verdicts, secrets = [], [], []
    for (key, digest), ours in zip(cases, backend.ask(name, "sign", cases), strict=True):
        point, theirs = openssl.public_key(name, key), openssl.sign(name, key, digest)
        assert ours[:64] == openssl.low(name, theirs)
        recoveries.append((digest, ours, point))
        spoiled = (int.from_bytes(theirs) ^ 1 << chance.randrange(512)).to_bytes(64)
        verdicts += [(point, digest, theirs, VALID), (point, digest, spoiled, "signature")]
        secrets.append((cases[0][0], point, openssl.ecdh(name, cases[0][0], point)))
    backend.expect(name, "recover", recoveries)
    backend.expect(name, "verify", verdicts)
    backend.expect(name, "ecdh", secrets)


def test_verification_meets_equal_and_opposite_points(backend, curve):
    """With z = r d the two products are equal, and with z = -r d they cancel."""
    n, d, k = curve.n, 12345, 67890
    point = openssl.public_key(curve.name, words(d))
    r = int.from_bytes(openssl.public_key(curve.name, words(k))[1:33])
    signature = words(r, 2 * r * d * pow(k, -1, n) % n)
    equal, opposite = words(r * d % n), words(-r * d % n)
    assert openssl.verify(curve.name, point, equal, signature)
    cases = [(point, equal, signature, VALID), (point, opposite, signature, "signature")]
    backend.expect(curve.name, "verify", cases)
    backend.expect(curve.name, "with_nonce", [(words(d), opposite, words(k), "range")])
    # With z = s k, the recovered key would be infinity.
    answers = backend.ask(
        curve.name, "recover", [(words(k), words(r, 1) + bytes([i])) for i in (0, 1)]
    )
    assert answers.count("signature") == 1


def test_nonce_point_above_the_order(backend, curve):
    def is_x(x):
        return pow(x**3 + curve.a * x + curve.b, curve.p // 2, curve.p) == 1

    r = next(r for r in itertools.count(1) if is_x(curve.n + r))
    digest, signature = words(5), words(r, 7)
    asked = [(digest, signature + bytes([recovery_id])) for recovery_id in (2, 3, 6)]
    *signers, refused = backend.ask(curve.name, "recover", asked)
    assert refused == "signature"
    assert all(openssl.verify(curve.name, signer, digest, signature) for signer in signers)
    backend.expect(curve.name, "verify", [(signer, digest, signature, VALID) for signer in signers])
    backend.expect(curve.name, "verify", [(signers[0], digest, words(curve.n + r, 7), "signature")])


def test_a_first_nonce_above_the_order(backend):
    """Happens once in 2^32. Go's crypto/ecdsa tests give this message for RFC 6979's key."""
    key = bytes.fromhex("c9afa9d845ba75166b5c215767b1d6934e50c3db36e89b127b8a622b120f6721")
    digest = hashlib.sha256(b"wv[vnX").digest()
    k, v = bytes(32), b"\1" * 32
    for separator in b"\0", b"\1":
        k = hmac.digest(k, v + separator + key + digest, "sha256")
        v = hmac.digest(k, v, "sha256")
    assert int.from_bytes(hmac.digest(k, v, "sha256")) >= openssl.ORDER["p256"]
    (ours,) = backend.ask("p256", "sign", [(key, digest)])
    assert ours[:64] == openssl.low("p256", openssl.sign("p256", key, digest))
