"""Random jobs for the `ecc` engine, with the answers that OpenSSL gives."""

from dataclasses import dataclass
from random import Random

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, utils

from sigmote.hw.ecc.curves import CURVES, Affine
from sigmote.hw.ecc.isa import Job, Status

_NAMED: tuple[ec.EllipticCurve, ...] = (ec.SECP256K1(), ec.SECP256R1())
_DIGEST = utils.Prehashed(hashes.SHA256())

# Primes for MULTIPLY_ANY. The engine knows nothing of the last two curves.
_PRIMES: dict[ec.EllipticCurve, int] = {
    _NAMED[0]: CURVES[0].p,
    _NAMED[1]: CURVES[1].p,
    ec.SECP224R1(): 2**224 - 2**96 + 1,
    ec.BrainpoolP256R1(): 0xA9FB57DBA1EEA9BC3E660A909D838D726E3BF623D52620282013481D1F6E5377,
}


@dataclass(frozen=True)
class Case:
    job: int
    curve: int
    words: tuple[int, ...]
    answer: tuple[int, ...]
    status: Status = Status.OK
    recovery: int = 0

    @classmethod
    def refused(cls, job: int, curve: int, words: tuple[int, ...], status: Status) -> "Case":
        count = 1 if job == Job.VERIFY or status == Status.BAD_OP else 2
        return cls(job, curve, words, (0,) * count, status)


def _times_g(curve: ec.EllipticCurve, scalar: int) -> Affine:
    numbers = ec.derive_private_key(scalar, curve).public_key().public_numbers()
    return numbers.x, numbers.y


def public_key(curve: int, key: int) -> Case:
    return Case(Job.PUBLIC_KEY, curve, (key,), _times_g(_NAMED[curve], key))


def signature(curve: int, key: int, digest: int, r: int, s: int) -> Case:
    """The job that must give this signature, with a low s. The nonce follows from the key."""
    n = CURVES[curve].n
    nonce = (digest + r * key) * pow(s, -1, n) % n
    x, y = _times_g(_NAMED[curve], nonce)
    recovery = (y & 1 ^ (s > n // 2)) | (x >= n) << 1
    return Case(Job.SIGN, curve, (key, digest, nonce), (r, min(s, n - s)), recovery=recovery)


def verification(curve: int, point: Affine, digest: int, r: int, s: int) -> Case:
    words = (*point, digest, r, s)
    try:
        key = ec.EllipticCurvePublicNumbers(*point, _NAMED[curve]).public_key()
        key.verify(utils.encode_dss_signature(r, s), digest.to_bytes(32), ec.ECDSA(_DIGEST))
    except ValueError:
        return Case.refused(Job.VERIFY, curve, words, Status.BAD_POINT)
    except InvalidSignature:
        return Case.refused(Job.VERIFY, curve, words, Status.BAD_SIGNATURE)
    return Case(Job.VERIFY, curve, words, (1,))


def sign(curve: int, key: int, digest: int) -> tuple[int, int]:
    algorithm = ec.ECDSA(_DIGEST, deterministic_signing=True)
    der = ec.derive_private_key(key, _NAMED[curve]).sign(digest.to_bytes(32), algorithm)
    return utils.decode_dss_signature(der)


def _any_curve(chance: Random) -> Case:
    curve, p = chance.choice(list(_PRIMES.items()))
    base, scalar = chance.randrange(2, curve.group_order - 1), chance.getrandbits(256)
    # Two points give a and b.
    (x, y), (u, v) = _times_g(curve, base), _times_g(curve, 1)
    a = (y * y - x**3 - v * v + u**3) * pow(x - u, -1, p) % p
    b = (y * y - x**3 - a * x) % p
    answer = _times_g(curve, base * scalar % curve.group_order)
    return Case(Job.MULTIPLY_ANY, chance.randrange(2), (p, a, b, scalar, x, y), answer)


def random_case(job: Job, curve: int, chance: Random, forged: bool = False) -> Case:
    """A `forged` verification has one bit of its input flipped."""
    named, n = _NAMED[curve], CURVES[curve].n
    key, scalar, digest = chance.randrange(1, n), chance.randrange(1, n), chance.getrandbits(256)
    match job:
        case Job.SIGN:
            return signature(curve, key, digest, *sign(curve, key, digest))
        case Job.VERIFY:
            words = [*_times_g(named, key), digest, *sign(curve, key, digest)]
            words[chance.randrange(5)] ^= forged << chance.randrange(256)
            return verification(curve, (words[0], words[1]), *words[2:])
        case Job.PUBLIC_KEY:
            return public_key(curve, key)
        case Job.MULTIPLY:
            product = _times_g(named, key * scalar % n)
            return Case(job, curve, (scalar, *_times_g(named, key)), product)
        case Job.MULTIPLY_ANY:
            return _any_curve(chance)
