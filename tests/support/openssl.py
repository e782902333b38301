"""OpenSSL's ECDSA and ECDH, with the argument habits of `sigmote.ecdsa`."""

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, utils

CURVES = {"secp256k1": ec.SECP256K1(), "p256": ec.SECP256R1()}
ORDER = {name: curve.group_order for name, curve in CURVES.items()}
PREHASHED = utils.Prehashed(hashes.SHA256())


def _private(curve, key):
    return ec.derive_private_key(int.from_bytes(key), CURVES[curve])


def _public(curve, point):
    return ec.EllipticCurvePublicKey.from_encoded_point(CURVES[curve], point)


def public_key(curve, key):
    form = serialization.Encoding.X962, serialization.PublicFormat.UncompressedPoint
    return _private(curve, key).public_key().public_bytes(*form)


def to_der(signature):
    return utils.encode_dss_signature(
        int.from_bytes(signature[:32]), int.from_bytes(signature[32:])
    )


def low(curve, signature):
    s = int.from_bytes(signature[32:])
    return signature[:32] + min(s, ORDER[curve] - s).to_bytes(32)


def sign(curve, key, digest):
    """By RFC 6979, with s as it comes."""
    der = _private(curve, key).sign(digest, ec.ECDSA(PREHASHED, deterministic_signing=True))
    return b"".join(value.to_bytes(32) for value in utils.decode_dss_signature(der))


def verify(curve, point, digest, signature):
    try:
        _public(curve, point).verify(to_der(signature), digest, ec.ECDSA(PREHASHED))
    except InvalidSignature:
        return False
    return True


def ecdh(curve, key, peer_key):
    return _private(curve, key).exchange(ec.ECDH(), _public(curve, peer_key))
