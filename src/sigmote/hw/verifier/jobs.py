"""The verifier's jobs, and the status that OpenSSL says each must get."""

from dataclasses import dataclass, replace
from enum import IntEnum
from random import Random

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, utils

_CURVE = ec.SECP256R1()
_PREHASHED = utils.Prehashed(hashes.SHA256())
ORDER = _CURVE.group_order


class Op(IntEnum):
    GENERIC = 0
    KNOWN = 1
    PRECOMPUTE = 2


class Status(IntEnum):
    OK = 0
    BAD_SIGNATURE = 1
    BAD_RANGE = 2
    BAD_KEY = 3


@dataclass(frozen=True)
class Job:
    x: int
    y: int
    r: int = 0
    s: int = 0
    digest: int = 0
    op: Op = Op.GENERIC
    low_s: bool = False

    def words(self) -> list[int]:
        return [self.x, self.y, self.r, self.s, self.digest][: 2 if self.op == Op.PRECOMPUTE else 5]

    def under(self, op: Op) -> "Job":
        return replace(self, op=op)

    def right(self) -> set[Status]:
        """The statuses that are true of the job. A bad key and a bad range can come together."""
        faults = set()
        try:
            encoded = b"\4" + self.x.to_bytes(32) + self.y.to_bytes(32)
            key = ec.EllipticCurvePublicKey.from_encoded_point(_CURVE, encoded)
        except ValueError:
            faults.add(Status.BAD_KEY)
        if self.op == Op.PRECOMPUTE:
            return faults or {Status.OK}
        if not (0 < self.r < ORDER and 0 < self.s <= (ORDER // 2 if self.low_s else ORDER - 1)):
            faults.add(Status.BAD_RANGE)
        if faults:
            return faults
        try:
            signature = utils.encode_dss_signature(self.r, self.s)
            key.verify(signature, self.digest.to_bytes(32), ec.ECDSA(_PREHASHED))
        except InvalidSignature:
            return {Status.BAD_SIGNATURE}
        return {Status.OK}


class Signer:
    """A key for simulations, from a seeded generator."""

    def __init__(self, random: Random) -> None:
        self._key = ec.derive_private_key(random.randrange(1, ORDER), _CURVE)
        self._point = self._key.public_key().public_numbers()

    def sign(self, digest: int, op: Op = Op.GENERIC) -> Job:
        scheme = ec.ECDSA(_PREHASHED, deterministic_signing=True)
        r, s = utils.decode_dss_signature(self._key.sign(digest.to_bytes(32), scheme))
        return Job(self._point.x, self._point.y, r, s, digest, op)
