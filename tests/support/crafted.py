"""Signatures that steer one of the batch verifier's additions onto equal or opposite points.

A point is written here as (a, b), for a G + b Q. Knowing the verifier's order of additions, one can
solve for the key under which any of them goes wrong.
"""

import random
from functools import cache

from sigmote import ecdsa
from support import openssl
from support.verifier import openssl_verdict

SLOTS, WORTH_A_ROUND, WIDTH = 264, 11, 4  # As in verify/src/batch/


def signed(curve, secret, u1, u2):
    """The item that is checked as u1 G + u2 Q. It is valid unless that is infinity."""
    n = openssl.ORDER[curve]
    nonce = (u1 + u2 * secret) % n or 1
    r = int.from_bytes(ecdsa.public_key(curve, nonce.to_bytes(32))[1:33]) % n
    s = r * pow(u2, -1, n) % n
    point = ecdsa.public_key(curve, secret.to_bytes(32))
    return point, (u1 * s % n).to_bytes(32), r.to_bytes(32) + s.to_bytes(32)


def terms(n, scalar):
    sign, odd = (1, scalar) if scalar % 2 else (-1, n - scalar)
    bits, top = odd // 2 + 2**255, 2**WIDTH - 1
    return [sign * (2 * (bits >> at & top) - top) << at for at in range(0, 256, WIDTH)]


class Schedule:
    """The additions for one signature in a batch, as pairs of points."""

    def __init__(self, n, u1, u2, lanes, size, with_table, is_alone):
        self.additions = []
        of_key = [(0, term) for term in terms(n, u2)] if with_table else []
        points, product = of_key + [(term, 0) for term in terms(n, u1)], [] if of_key else [(0, u2)]
        if is_alone:
            sums = [self.chain(points[lane::lanes]) for lane in range(lanes)]
            while len(sums) > 1:
                sums = list(map(self.add, sums[::2], sums[1::2]))
            self.chain(sums + product)
        else:
            self.chain(product + self.rounds(points, groups=-(-size // lanes)))

    def add(self, p, q):
        self.additions.append((p, q))
        return p[0] + q[0], p[1] + q[1]

    def chain(self, points):
        total, *others = points
        for point in others:
            total = self.add(total, point)
        return total

    def rounds(self, points, groups):
        width = min(len(points) // 2, SLOTS // groups)
        sums, points = points[:width], points[width:]
        while (step := min(width, len(points))) * groups >= WORTH_A_ROUND:
            sums[:step], points = map(self.add, sums, points[:step]), points[step:]
        while (step := len(sums) // 2) * groups >= WORTH_A_ROUND:
            sums = [*map(self.add, sums, sums[-step:]), *sums[step:-step]]
        return sums + points


@cache
def crafted(curve, *shape):
    """For each addition that involves both G and Q, an item for equal and one for opposite."""
    n, rng = openssl.ORDER[curve], random.Random(1)
    u1, u2 = rng.randrange(1, n), rng.randrange(1, n)
    secrets = [
        (sign * q[0] - p[0]) * pow(p[1] - sign * q[1], -1, n) % n
        for p, q in Schedule(n, u1, u2, *shape).additions
        for sign in (1, -1)
        if (p[0] or q[0]) and (p[1] or q[1])
    ]
    items = [signed(curve, secret, u1, u2) for secret in dict.fromkeys(secrets)]
    return [(item, openssl_verdict(curve, item)) for item in items]


@cache
def bystanders(curve, count):
    """Valid and invalid by turns, and each under a key of its own."""
    rng, n = random.Random(2), openssl.ORDER[curve]
    items = [signed(curve, *(rng.randrange(1, n) for _ in range(3))) for _ in range(count)]
    items[1::2] = [(point, digest[::-1], signature) for point, digest, signature in items[1::2]]
    return [(item, openssl_verdict(curve, item)) for item in items]
