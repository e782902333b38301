"""Jobs for the verifier: seeded, crafted and NIST's. OpenSSL says what each must give."""

import hashlib
from dataclasses import replace
from random import Random

from sigmote.hw.ecc.curves import P256
from sigmote.hw.verifier.jobs import Job, Op, Signer
from support import cavp, openssl

P, N = P256.p, P256.n


def seeded(seed, number):
    """Valid and broken, in both modes. A few keys are busy, and more come and go than fit."""
    random = Random(seed)
    busy = [Signer(random) for _ in range(4)]
    rare = [Signer(random) for _ in range(40)]
    for _ in range(number):
        signer = random.choice(random.choices([busy, rare, [Signer(random)]], [13, 2, 5])[0])
        op = random.choices(list(Op), [30, 69, 1])[0]
        job = replace(signer.sign(random.getrandbits(256), op), low_s=random.random() < 0.1)
        if random.random() < 0.3:
            field = random.choice(["x", "y", "r", "r", "s", "s", "digest", "digest"])
            job = replace(job, **{field: getattr(job, field) ^ 1 << random.randrange(256)})
        yield job


def digits(scalar):
    """Odd digits of base 32, least significant first, by the textbook's rule."""
    rest, found = scalar if scalar % 2 else scalar + N, []
    for _ in range(51):
        found.append(rest % 64 - 32)
        rest = (rest - found[-1]) // 32
    return [*found, rest]


def _times_generator(scalar):
    key = openssl.public_key("p256", (scalar % N).to_bytes(32))
    return int.from_bytes(key[1:33]), int.from_bytes(key[33:])


def _forced(key, u1, u2, r, op):
    s = r * pow(u2, -1, N) % N
    return Job(*key, r, s, u1 * s % N, op)


def with_scalars(secret, u1, u2, op):
    """A signature whose check computes u1 G + u2 Q. It is valid unless that is infinity."""
    total = (u1 + u2 * secret) % N
    return _forced(_times_generator(secret), u1, u2, _times_generator(total or 1)[0] % N, op)


def _additions(u1, u2, op):
    """Some of the engine's additions by name. A point (a, b) stands for a G + b Q."""
    g, q = digits(u1), digits(u2)

    def part(places, unit=0):
        return tuple(sum(d[i] * 32 ** (i - unit) for i in places) for d in (g, q))

    if op == Op.GENERIC:
        for i in 51, 20, 0:
            yield f"entries of digit {i}", (g[i], 0), (0, q[i])
        for i in 50, 20, 0:
            yield f"total and digit {i}", part(range(i + 1, 52), i), (g[i], q[i])
        return
    for j in 3, 0:
        column = part(range(j, 52, 4), j)
        yield f"sums of column {j}", (column[0], 0), (0, column[1])
    for j in 2, 0:
        higher = [i for i in range(52) if i % 4 > j]
        yield f"total and column {j}", part(higher, j), part(range(j, 52, 4), j)


def exceptional(op):
    """For each of those additions, a key that makes its points equal, and one for opposite."""
    random = Random(8)
    u1, u2 = random.randrange(1, N), random.randrange(1, N)
    for name, (a1, b1), (a2, b2) in _additions(u1, u2, op):
        for relation, sign in ("equal", 1), ("opposite", -1):
            secret = (sign * a2 - a1) * pow(b1 - sign * b2, -1, N) % N
            yield f"{name}, {relation}", with_scalars(secret, u1, u2, op)


def _point_from(x):
    square = (x**3 - 3 * x + P256.b) % P
    y = pow(square, (P + 1) // 4, P)
    return (x, y) if y * y % P == square else _point_from(x + 1)


def _reaching(point, r, op):
    """A signature with this r whose check arrives at `point`."""
    u1, u2 = 0x1234567 << 200, N // 7
    key = P256.multiply(pow(u2, -1, N), P256.add(point, _times_generator(-u1)))
    return _forced(key, u1, u2, r, op)


def edges(op):
    """Named jobs, and whether each is valid."""
    random = Random(9)
    secret, some = random.randrange(1, N), random.randrange(1, N)
    for u in 1, 2, 31, 32, 2**255, N - 2, N - 1:
        yield f"u1 = {u:x}", with_scalars(secret, u, some, op), True
        yield f"u2 = {u:x}", with_scalars(secret, some, u, op), True
    signer = Signer(random)
    for digest in 0, N - 1, N, N + 1, 2**256 - 1:
        yield f"digest {digest:x}", signer.sign(digest, op), True

    above, highest, small = _point_from(N + 1), _point_from(P - 20), _point_from(1)
    yield "x above the order", _reaching(above, above[0] - N, op), True
    yield "x near the prime", _reaching(highest, highest[0] - N, op), True
    yield "r = x, above the order", _reaching(above, above[0], op), False
    yield "r + n = x only modulo p", _reaching(small, small[0] + P - N, op), False
    yield "a small x", _reaching(small, small[0], op), True

    good = signer.sign(some, op)
    for value in 0, N, N + 1, 2**256 - 1:
        yield f"r = {value:x}", replace(good, r=value), False
        yield f"s = {value:x}", replace(good, s=value), False
    r = _times_generator(some)[0] % N
    for s in 1, N // 2, N // 2 + 1, N - 1:
        job = Job(*_times_generator(secret), r, s, (s * some - r * secret) % N, op)
        yield f"s = {s:x}", job, True
        yield f"s = {s:x}, low only", replace(job, low_s=True), s <= N // 2

    for key in _point_from(0), small:
        total = P256.add(_times_generator(some), P256.multiply(3, key))
        job = _forced(key, some, 3, total[0] % N, op)
        yield f"the key's x = {key[0]}", job, True
        yield f"the key's x = p + {key[0]}", replace(job, x=job.x + P), False
    yield "the key (0, 0)", replace(good, x=0, y=0), False
    yield "the key's y = p", replace(good, y=P), False
    yield "the opposite key", replace(good, y=P - good.y), False
    yield "a key off the curve", replace(good, y=good.y ^ 1), False


def nist(folder):
    """Jobs of SigVer, SigGen and PKV, with NIST's own verdicts."""
    for name in "SigVer.rsp", "SigGen.txt":
        for record in cavp.records(folder / name):
            # A section's title has no "=", so each one adds a key; the newest is the current.
            algorithm = [key for key in record if key.startswith("P-256,")][-1].split(",")[1]
            hashed = hashlib.new(algorithm.replace("-", ""), bytes.fromhex(record["Msg"])).digest()
            numbers = (int(record[key], 16) for key in ("Qx", "Qy", "R", "S"))
            yield Job(*numbers, int.from_bytes(hashed[:32])), record.get("Result", "P")[0] == "P"
    for record in cavp.records(folder / "PKV.rsp"):
        x, y = int(record["Qx"], 16), int(record["Qy"], 16)
        if max(x, y) < 2**256:
            yield Job(x, y, op=Op.PRECOMPUTE), record["Result"][0] == "P"
