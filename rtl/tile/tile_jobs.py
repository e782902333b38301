"""The tile's usual jobs, and what other libraries say that they should give."""

import hashlib
import hmac
from typing import Any

from Crypto.Hash import keccak
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, utils
from tile_host import Job
from tile_names import Curve, Flag, Hash, Mode, Op

CURVES = {Curve.SECP256K1: ec.SECP256K1(), Curve.P256: ec.SECP256R1()}
STATE_SIZES = {Hash.SHA224: 48, Hash.SHA256: 48, Hash.SHA384: 80, Hash.SHA512: 80}
WRAPPED_KEY = 112


def digest(algorithm: Hash, message: bytes) -> bytes:
    if algorithm == Hash.KECCAK256:
        return keccak.new(digest_bits=256, data=message).digest()
    return hashlib.new(algorithm.name.lower(), message).digest()


def block_size(algorithm: Hash) -> int:
    return 136 if algorithm == Hash.KECCAK256 else hashlib.new(algorithm.name.lower()).block_size


def mac(algorithm: Hash, key: bytes, message: bytes) -> bytes:
    return hmac.digest(key, message, algorithm.name.lower())


def _private(curve: Curve, secret: bytes) -> ec.EllipticCurvePrivateKey:
    return ec.derive_private_key(int.from_bytes(secret), CURVES[curve])


def public_key(curve: Curve, secret: bytes) -> bytes:
    point = _private(curve, secret).public_key().public_numbers()
    return point.x.to_bytes(32) + point.y.to_bytes(32)


def signature(curve: Curve, secret: bytes, hashed: bytes) -> bytes:
    """`r` and low `s`, by OpenSSL's RFC 6979."""
    method = ec.ECDSA(utils.Prehashed(hashes.SHA256()), deterministic_signing=True)
    r, s = utils.decode_dss_signature(_private(curve, secret).sign(hashed, method))
    return r.to_bytes(32) + min(s, CURVES[curve].group_order - s).to_bytes(32)


def _keyed(key: bytes | int) -> dict[str, Any]:
    return {"slot": key} if isinstance(key, int) else {"key": key}


def hashing(
    algorithm: Hash,
    message: bytes,
    key: bytes | int | None = None,
    state: bytes = b"",
    save: bool = False,
) -> Job:
    """A key, as bytes or as a slot's number, makes it HMAC."""
    job = Job(Op.HASH, algorithm) if key is None else Job(Op.HMAC, algorithm, **_keyed(key))
    job.source, job.iv = message, state
    job.flags = Flag.RESTORE * bool(state) | Flag.SAVE * save
    wrapping = 32 * isinstance(key, int)
    if wrapping and state:
        job.seams = ("iv", 16), ("iv", len(state) - 16)
    job.answers = (
        STATE_SIZES.get(algorithm, 200) + wrapping if save else len(digest(algorithm, b""))
    )
    return job


def cipher(mode: Mode, key: bytes | int, data: bytes, **more: Any) -> Job:
    """A `tag` makes it decrypt."""
    job = Job(
        Op.AES, mode, source=data, gives=len(data) * (mode != Mode.CMAC), **_keyed(key), **more
    )
    job.flags |= Flag.DECRYPT * bool(job.tag)
    return job


def signing(
    curve: Curve, key: bytes | int, source: bytes, hash: int = 0, nonce: bytes = b""
) -> Job:
    more = {"iv": nonce, "source": source, "fields": {"hash": hash}} | _keyed(key)
    return Job(Op.SIGN, curve, Flag.NONCE * bool(nonce), answers=65, **more)


def verifying(curve: Curve, public: bytes, signed: bytes, source: bytes, hash: int = 0) -> Job:
    return Job(Op.VERIFY, curve, key=public, iv=signed[:64], source=source, fields={"hash": hash})


def deriving(curve: Curve, key: bytes | int) -> Job:
    return Job(Op.PUBLIC_KEY, curve, answers=64, **_keyed(key))


def multiplying(curve: Curve, key: bytes | int, source: bytes) -> Job:
    seams = (("source", 96),) * (curve == Curve.CUSTOM)
    return Job(Op.MULTIPLY, curve, source=source, answers=64, seams=seams, **_keyed(key))


def loading(slot: int, purpose: Op, algorithm: int, key: bytes, flags: int = 0) -> Job:
    return Job(Op.KEY_LOAD, algorithm, flags, slot, key, fields={"purpose": purpose})


def generating(slot: int, purpose: Op, algorithm: int, size: int = 32, flags: int = 0) -> Job:
    fields = {"purpose": purpose, "key_size": size}
    return Job(Op.KEY_GENERATE, algorithm, flags, slot, fields=fields)


def erasing(slot: int) -> Job:
    return Job(Op.KEY_ERASE, slot=slot)


def wrapping(slot: int) -> Job:
    return Job(Op.KEY_WRAP, slot=slot, answers=WRAPPED_KEY)


def unwrapping(slot: int, wrapped: bytes) -> Job:
    seams = tuple(("source", offset) for offset in (16, 32, 96))
    return Job(Op.KEY_UNWRAP, slot=slot, source=wrapped, seams=seams)
