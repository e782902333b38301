"""Jobs for the `ecc` engine, shared by the tests of its model and of its RTL."""

import hashlib
import json
from dataclasses import replace
from random import Random

from cryptography.hazmat.primitives.asymmetric import ec

from sigmote.hw.ecc import cases
from sigmote.hw.ecc.cases import Case
from sigmote.hw.ecc.curves import CURVES, Curve
from sigmote.hw.ecc.isa import Job, Status
from support import cavp

TOP = 2**256 - 1
SHARES = {Job.SIGN: 50, Job.PUBLIC_KEY: 20, Job.VERIFY: 16, Job.MULTIPLY: 10, Job.MULTIPLY_ANY: 4}


def seeded(count, seed):
    chance = Random(seed)
    jobs = [*Job, *chance.choices(list(SHARES), list(SHARES.values()), k=count)][:count]
    return [cases.random_case(x, chance.randrange(2), chance, chance.random() < 0.3) for x in jobs]


def masked(case, mask):
    """As a defended engine takes it."""
    secret = case.job in (Job.SIGN, Job.PUBLIC_KEY, Job.MULTIPLY)
    return replace(case, words=case.words + (mask,) * secret)


def public(curve, key):
    return cases.public_key(curve, key).answer


def lift(curve, x):
    """The first point whose x is at least this. Both primes are 3 modulo 4."""
    while True:
        square = (x**3 + curve.a * x + curve.b) % curve.p
        y = pow(square, (curve.p + 1) // 4, curve.p)
        if y * y % curve.p == square:
            return x, y
        x += 1


def refusals(index):
    c = CURVES[index]
    x, y = public(index, 5)
    r, s = cases.sign(index, 5, 7)
    low = lift(c, 0)
    refused = {
        Status.BAD_KEY: [
            *((Job.SIGN, key, 7, 9) for key in (0, c.n, TOP)),
            *((Job.PUBLIC_KEY, key) for key in (0, c.n)),
            *((Job.MULTIPLY, key, x, y) for key in (0, c.n)),
        ],
        Status.BAD_NONCE: [
            *((Job.SIGN, 5, 7, nonce) for nonce in (0, c.n, TOP)),
            (Job.SIGN, 5, -5 * c.g[0] % c.n, 1),  # s = 0
        ],
        Status.BAD_POINT: [
            (Job.MULTIPLY, 3, x, y ^ 1),
            (Job.MULTIPLY, 3, 0, 0),
            (Job.MULTIPLY, 3, low[0] + c.p, low[1]),
            (Job.MULTIPLY_ANY, c.p, c.a, c.b, 3, x ^ 1, y),
            (Job.VERIFY, x, y ^ 1, 7, r, s),
        ],
        Status.BAD_SIGNATURE: [
            *((Job.VERIFY, x, y, 7, *pair) for pair in ((0, s), (r, 0), (c.n, s), (r, c.n))),
            (Job.VERIFY, x, y, 8, r, s),
            (Job.VERIFY, x, y, -5 * r % c.n, r, s),  # the sum is at infinity
        ],
        Status.INFINITY: [(Job.MULTIPLY_ANY, c.p, c.a, c.b, k, x, y) for k in (0, c.n)],
        Status.BAD_OP: [(job, TOP) for job in (5, 6, 7)],
    }
    return [
        Case.refused(job, index, tuple(words), status)
        for status, jobs in refused.items()
        for job, *words in jobs
    ]


def extremes(index):
    c = CURVES[index]
    excess = 4 * 0xFFFF  # the comb reads a key of this value as 0
    keys = 1, 2, excess - 1, excess, 2**255, c.n - 2, c.n - 1
    found = [cases.public_key(index, key) for key in keys]
    found += [Case(Job.MULTIPLY, index, (k, *c.g), public(index, k)) for k in (1, 2, c.n - 1)]
    for key, digest in (1, 0), (c.n - 1, TOP), (2, c.n):
        r, s = cases.sign(index, key, digest)
        found.append(cases.signature(index, key, digest, r, s))
        found.append(cases.verification(index, public(index, key), digest, r, s))

    # Both halves of a verification are the same point.
    r = public(index, 6)[0]
    valid = [(public(index, 5), 5 * r % c.n, r, 10 * r * pow(6, -1, c.n) % c.n)]
    # With a digest of 0 and s = r, the sum is the key: here, one whose x is above the order.
    high = lift(c, c.n + 1)
    valid.append((high, 0, high[0] - c.n, high[0] - c.n))
    for job in valid:
        found.append(cases.verification(index, *job))
        assert found[-1].status == Status.OK

    low = lift(c, 0)  # x is 0 on P-256
    return [*found, Case(Job.MULTIPLY, index, (TOP >> 1, *low), c.multiply(TOP >> 1, low))]


def odd_curves():
    """Even orders, tiny primes and scalars beyond the order, against the affine group law."""
    found = []
    tiny = Curve("tiny", 23, 1, 0, 24, (0, 0))
    for point, k in ((0, 0), 1), ((0, 0), 2), ((1, 5), 3), ((1, 5), 4), ((11, 10), TOP):
        words = tiny.p, tiny.a, tiny.b, k, *point
        answer = tiny.multiply(k, point)
        refused = Case.refused(Job.MULTIPLY_ANY, 0, words, Status.INFINITY)
        found.append(Case(Job.MULTIPLY_ANY, 0, words, answer) if answer else refused)
    for bad in (0, 0, 0), (3, 1, 1), (22, 1, 1), (23, 24, 1), (23, 1, 23), (23, 0, 0), (23, 20, 2):
        found.append(Case.refused(Job.MULTIPLY_ANY, 1, (*bad, 2, 0, 1), Status.BAD_CURVE))
    return found


def edges():
    return [*refusals(0), *refusals(1), *extremes(0), *extremes(1), *odd_curves()]


def _numbers(record, *names):
    return tuple(int(record[name], 16) for name in names)


def _digest(record):
    *_, section = (name for name in record if name.startswith("P-256,"))
    algorithm = section.split(",")[1].replace("-", "")
    return int.from_bytes(hashlib.new(algorithm, bytes.fromhex(record["Msg"])).digest()[:32])


def nist(shared):
    """The answers are the files'; OpenSSL adds what they leave out, a recovery id or a y."""
    folder, c = shared / "vectors/nist", CURVES[1]
    found = []
    for x in cavp.records(folder / "ecdsa/SigGen.txt"):
        d, k, r, s = _numbers(x, "d", "k", "R", "S")
        found.append(replace(cases.signature(1, d, _digest(x), r, s), words=(d, _digest(x), k)))
    for x in cavp.records(folder / "ecdsa/SigVer.rsp"):
        words = *_numbers(x, "Qx", "Qy"), _digest(x), *_numbers(x, "R", "S")
        refused = Case.refused(Job.VERIFY, 1, words, Status.BAD_SIGNATURE)
        found.append(Case(Job.VERIFY, 1, words, (1,)) if x["Result"][0] == "P" else refused)
    for x in cavp.records(folder / "ecdsa/KeyPair.rsp"):
        if "d" in x:
            found.append(Case(Job.PUBLIC_KEY, 1, _numbers(x, "d"), _numbers(x, "Qx", "Qy")))
    for x in cavp.records(folder / "ecdsa/PKV.rsp"):
        words = 1, *_numbers(x, "Qx", "Qy")
        refused = Case.refused(Job.MULTIPLY, 1, words, Status.BAD_POINT)
        if max(words) <= TOP:  # a wider number has no way into the engine
            passes = x["Result"][0] == "P"
            found.append(Case(Job.MULTIPLY, 1, words, words[1:]) if passes else refused)
    for count, x in enumerate(cavp.records(folder / "ecdh/KAS_ECC_CDH_PrimitiveTest.txt")):
        words = _numbers(x, "dIUT", "QCAVSx", "QCAVSy")
        answer = int(x["ZIUT"], 16), c.multiply(words[0], words[1:])[1]
        general = Case(Job.MULTIPLY_ANY, 0, (c.p, c.a, c.b, *words), answer)
        found.append(general if count % 5 == 0 else Case(Job.MULTIPLY, 1, words, answer))
    assert len(found) > 190
    return found


def _point(text):
    numbers = ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256K1(), bytes.fromhex(text))
    return numbers.public_numbers().x, numbers.public_numbers().y


def secp256k1(shared, every=1):
    """One in `every` of the 2,020 signatures is made, and one in ten of those is verified."""
    folder = shared / "vectors/secp256k1"
    signatures = json.loads((folder / "ecdsa.json").read_text())
    points = json.loads((folder / "points.json").read_text())["valid"]
    found = []
    for count, x in enumerate(signatures["valid"][::every]):
        d, z = _numbers(x, "d", "m")
        r, s = divmod(int(x["signature"], 16), 2**256)
        # The file's s is the low one, so its nonce is either this one or the negative.
        made = cases.signature(0, d, z, r, s if count % 2 else CURVES[0].n - s)
        found.append(replace(made, answer=(r, s), recovery=x["recoveryId"]))
        if count % 10 == 0:
            key = public(0, d)
            found.append(Case(Job.VERIFY, 0, (*key, z, r, s), (1,)))
    for x in signatures["invalid"]["verify"]:
        if x.get("exception") == "Expected Signature" and len(x["signature"]) == 128:
            words = *_point(x["Q"]), int(x["m"], 16), *divmod(int(x["signature"], 16), 2**256)
            found.append(Case.refused(Job.VERIFY, 0, words, Status.BAD_SIGNATURE))
    for x in points["pointFromScalar"]:
        found.append(Case(Job.PUBLIC_KEY, 0, _numbers(x, "d"), _point(x["expected"])))
    for x in points["pointMultiply"]:
        if x["expected"]:
            words = int(x["d"], 16), *_point(x["P"])
            found.append(Case(Job.MULTIPLY, 0, words, _point(x["expected"])))
    return found
