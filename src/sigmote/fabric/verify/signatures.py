"""The signatures that the batch verifier does not take, through OpenSSL."""

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, utils

from sigmote.fabric.verify.native import Signature


def ed25519_holds(key: bytes, message: bytes, signature: bytes) -> Signature:
    try:
        ed25519.Ed25519PublicKey.from_public_bytes(key).verify(signature, message)
    except InvalidSignature:
        return Signature.WRONG
    return Signature.GOOD


def ecdsa_holds(key: object, is_sha2: bool, message: bytes, signature: bytes) -> Signature:
    """On every curve, Fabric takes a hash of 256 bits and wants a low s."""
    assert isinstance(key, ec.EllipticCurvePublicKey)
    try:
        _, s = utils.decode_dss_signature(signature)
    except ValueError:
        # Go overlooks bytes after the two numbers, and OpenSSL does not.
        return Signature.UNCHECKED if signature[:1] == b"\x30" else Signature.WRONG
    if s > key.curve.group_order // 2:
        return Signature.HIGH_S
    try:
        key.verify(signature, message, ec.ECDSA(hashes.SHA256() if is_sha2 else hashes.SHA3_256()))
    except InvalidSignature:
        return Signature.WRONG
    return Signature.GOOD
