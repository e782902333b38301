"""Equal points, opposite points, infinity, and x at or above the order.

The verifier counts the signatures that meet one of these, which shows that each case arrived.
"""

import random
from functools import cache

import pytest

from sigmote import ecdsa
from support import openssl
from support.crafted import bystanders, crafted, signed
from support.verifier import LANES, PRIME, openssl_verdict, warm_up

NARROW_TABLES_ONLY = 1 << 20
MOST_KEYS = 24  # Whose tables fit that


def check_among_bystanders(backend, curve, cases, size, with_table):
    """Each case must be exceptional, and no other signature of its batch."""
    rng, at_once = random.Random(3), min(MOST_KEYS, max(1, size // 2))
    others = (bystanders(curve, 4) * size) if with_table else bystanders(curve, size)
    with backend.start(curve, NARROW_TABLES_ONLY if with_table else 0) as ask:
        for first in range(0, len(cases), at_once):
            batch = (cases[first : first + at_once] + others)[:size]
            rng.shuffle(batch)
            items, expected = map(list, zip(*batch, strict=True))
            if with_table:
                ask([(point, digest, bytes(64)) for point, digest, _ in items])
                warm_up(ask, set(items))
            answer = ask(items)
            assert answer.verdicts == expected
            assert answer.exceptional == min(first + at_once, len(cases))


def check_additions(backend, curve, size, with_table, most):
    lanes = LANES[backend.name]
    has_assembly = backend.cpu & 3 == 3
    few = lanes // 2 if with_table else has_assembly * (1 if "ifma" in backend.name else lanes // 4)
    cases = crafted(curve, lanes, size, with_table, size <= few)
    assert {verdict for _, verdict in cases} == {True, False}  # The sum is infinity in one.
    if len(cases) > most:
        cases = random.Random(4).sample(cases[:-2], most - 2) + cases[-2:]
    check_among_bystanders(backend, curve, cases, size, with_table)


@pytest.mark.parametrize(("size", "with_table"), [(1, True), (8, True), (1, False), (8, False)])
def test_equal_and_opposite_points(backend, size, with_table):
    check_additions(backend, "p256", size, with_table, most=4 if backend.is_slow else 200)


@pytest.mark.long
@pytest.mark.parametrize("with_table", [True, False])
@pytest.mark.parametrize("size", [1, 5, 48, 256])
def test_equal_and_opposite_points_at_every_addition(backend, curve, size, with_table):
    if size == 256 and backend.name == "portable" and not with_table:
        size = 66  # It takes no more at a time.
    check_additions(backend, curve, size, with_table, most=24 if backend.is_slow else 1000)


@cache
def beyond_the_order(curve):
    """The nonce point is chosen first, and the key is recovered from it."""
    n, rng, cases = openssl.ORDER[curve], random.Random(5), []
    for start, step in ((n, 1), (PRIME[curve] - 1, -1), (1, 1)):
        x = start
        while not is_an_x(curve, x) or x == n:
            x += step
        digest, s = rng.randbytes(32), rng.randrange(1, n).to_bytes(32)
        point = ecdsa.recover(curve, digest, (x % n).to_bytes(32) + s + bytes([x // n * 2]))
        cases += [(point, digest, (x % n).to_bytes(32) + s)]
        cases += [(point, digest[::-1], (x % n).to_bytes(32) + s)]
    return [(item, openssl_verdict(curve, item)) for item in cases]


def is_an_x(curve, x):
    try:
        openssl._public(curve, b"\2" + x.to_bytes(32))
    except ValueError:
        return False
    return True


@pytest.mark.parametrize("with_table", [True, False])
def test_x_at_or_above_the_order(backend, curve, with_table):
    cases = beyond_the_order(curve)
    assert [verdict for _, verdict in cases] == [True, False] * 3
    check_among_bystanders(backend, curve, cases, 12, with_table)


@cache
def extremes(curve, reach):
    n = openssl.ORDER[curve]
    scalars = [*range(1, reach), *range(n - reach, n), 2**255, 2**255 - 1, n // 2]
    other = random.Random(6).randrange(n)
    items = [signed(curve, other, other, u2) for u2 in scalars]
    items += [signed(curve, other, u1, other) for u1 in (0, 1, n - 1)]
    items += [signed(curve, d, u, v) for d in (1, n - 1) for u, v in ((1, 1), (other, n - other))]
    # A digest of n is 0, but an r or s that is n too large is refused.
    point, _, signature = signed(curve, other, 0, other)
    items += [(point, n.to_bytes(32), signature)]
    for (point, digest, signature), _ in beyond_the_order(curve)[::2]:
        items += [
            (point, digest, (int.from_bytes(signature[:32]) + n).to_bytes(32) + signature[32:])
        ]
    return items, [openssl_verdict(curve, item) for item in items]


@pytest.mark.system
@pytest.mark.parametrize("cache_bytes", [0, NARROW_TABLES_ONLY])
def test_extreme_scalars_and_the_generator_as_a_key(backend, curve, cache_bytes):
    items, expected = extremes(curve, reach=3 if backend.is_slow else 65)
    with backend.start(curve, cache_bytes) as ask:
        warm_up(ask, items)
        assert ask(items).verdicts == expected
        assert [ask([item]).verdicts[0] for item in items] == expected
