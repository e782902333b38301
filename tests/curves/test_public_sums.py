"""The sums behind verification and recovery, where an attacker chooses every number."""

import itertools
import random

from curves.test_backends import GENERATOR, VALID, carry_heavy, curve, words  # noqa: F401
from support import openssl

# ruff: noqa: F811


def point(curve, k):
    return openssl.public_key(curve.name, words(k % curve.n)) if k % curve.n else b""


def cube_roots(n):
    """On secp256k1 these are 1 and the factors by which a scalar is split."""
    return sorted({pow(g, n // 3, n) for g in range(2, 9)}) if n % 3 == 1 else [1]


def expect_sums(backend, curve, triples):
    """Each is (a, b, d), for a G + b (d G)."""
    n = curve.n
    cases = [
        (words(a % n), words(b % n), point(curve, d), point(curve, a + b * d))
        for a, b, d in triples
        if b % n
    ]
    backend.expect(curve.name, "combine", cases)


def test_equal_and_opposite_points_in_mid_sum(backend, curve):
    """The two scalars' top digits double or cancel each other, and more digits follow."""
    tails = [(0, 0), (1, 0), (0, 5), (2**40 + 1, 3)]
    triples = [
        ((digit << shift) * root + x, (digit << shift) + y, sign * root)
        for root, sign, (digit, shift), (x, y) in itertools.product(
            cube_roots(curve.n), (1, -1), [(1, 0), (3, 64), (15, 120), (1, 254)], tails
        )
    ]
    expect_sums(backend, curve, triples)


def test_scalars_at_the_edges(backend, curve):
    n = curve.n
    edges = [*carry_heavy(n, 20), *(2**bit + i for bit in (127, 128, 129) for i in (-1, 0))]
    edges += [root * k for root in cube_roots(n) for k in (1, -1, 2**128, n // 2)]
    # The split rounds to a lattice, and these leave the longest halves.
    edges += [(1 + root) * pow(2, -1, n) + i for root in cube_roots(n) for i in (-1, 0, 1)]
    expect_sums(backend, curve, [(a, b, 7) for a, b in zip(edges, reversed(edges), strict=True)])


def test_every_entry_of_the_generators_table(backend, curve):
    """Several digits go into each scalar, far enough apart to be read one by one."""
    digits = range(1, 2 ** (GENERATOR["WINDOWS"][-1] - 1), 2)
    scalars = [
        sum(digit << 13 * i for i, digit in enumerate(digits[at : at + 8]))
        for at in range(0, len(digits), 8)
    ]
    expect_sums(backend, curve, [(a, 1, 2) for a in scalars])


def test_hashes_of_zero_and_above_the_order(backend, curve):
    chance, n = random.Random(20), curve.n
    verdicts, signers = [], []
    for z, d in itertools.product((0, 1, n - 1, n, n + 1, 2**256 - 1), (1, n - 1)):
        k = chance.randrange(1, n)
        nonce_point = point(curve, k)
        r = int.from_bytes(nonce_point[1:33])
        s = (z + r * d) * pow(k, -1, n) % n
        key = point(curve, d)
        verdicts += [(key, words(z), words(r, each), VALID) for each in (s, n - s)]
        verdicts.append((key, words(z ^ 2), words(r, s), "signature"))
        signers.append((words(z), words(r, s) + bytes([nonce_point[-1] & 1]), key))
    backend.expect(curve.name, "verify", verdicts)
    backend.expect(curve.name, "recover", signers)


def test_r_plus_n_does_not_wrap_around(backend, curve):
    """A nonce point with a small x, and an r that reaches it only modulo p or 2^256."""
    n, p = curve.n, curve.p
    x = next(x for x in itertools.count(1) if pow(x**3 + curve.a * x + curve.b, p // 2, p) == 1)
    (nonce_point,) = backend.ask(curve.name, "parse", [(b"\2" + words(x),)])
    # With a hash of 0 and s = r, the nonce point is the key itself.
    cases = [(nonce_point, words(0), words(x, x), VALID)]
    cases += [
        (nonce_point, words(0), words(r, r), "signature") for r in (x + p - n, x + 2**256 - n)
    ]
    backend.expect(curve.name, "verify", cases)
