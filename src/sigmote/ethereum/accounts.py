"""Addresses, and signatures of hashes and of EIP-191 messages: 65 bytes of r, s and v."""

from typing import TypeAlias

from sigmote import ecdsa
from sigmote._core.forms import BYTES, checksum_address, to_address, to_bytes, to_number, wrong_type
from sigmote.ethereum import native

# 32 bytes, their hex digits, or their number.
PrivateKey: TypeAlias = bytes | bytearray | str | int


def secret_of(key: PrivateKey) -> bytes:
    if type(key) is int and 0 <= key < 1 << 256:
        return key.to_bytes(32)
    return to_bytes(key, "the private key", 32)


def address(key: PrivateKey) -> str:
    """The address of a private key, with its checksum."""
    return public_key_address(ecdsa.public_key("secp256k1", secret_of(key)))


def public_key_address(public_key: bytes | str) -> str:
    """The address of a SEC 1 public key, or of its 64 bytes of x and y."""
    point = to_bytes(public_key, "the public key")
    point = ecdsa.convert_public_key("secp256k1", b"\x04" + point if len(point) == 64 else point)
    return checksum_address(native.address(point))


def created_address(sender: str | bytes, nonce: int | str) -> str:
    """Where a contract lands when the transaction of `sender` with this nonce creates it."""
    creator = to_address(sender, "the sender")
    return checksum_address(native.created_address(creator, to_number(nonce, "the nonce", 64)))


def sign_hash(digest: bytes | str, key: PrivateKey) -> bytes:
    return native.sign(secret_of(key), to_bytes(digest, "the hash", 32))


def recover_hash(digest: bytes | str, signature: bytes | str) -> str:
    """The address that signed. A high s is refused."""
    packed = to_bytes(signature, "the signature", 65)
    return checksum_address(native.recover(to_bytes(digest, "the hash", 32), packed))


def message_hash(message: bytes | str, validator: str | bytes | None = None) -> bytes:
    """What personal_sign signs or, given `validator`, EIP-191's version 0. A str is UTF-8 text."""
    if not isinstance(message, (str, *BYTES)):
        raise wrong_type("the message", "bytes or a str", message)
    data = message.encode() if isinstance(message, str) else bytes(message)
    checker = None if validator is None else to_address(validator, "validator")
    return native.message_digest(data, checker)


def sign_message(message: bytes | str, key: PrivateKey) -> bytes:
    return sign_hash(message_hash(message), key)


def recover_message(message: bytes | str, signature: bytes | str) -> str:
    return recover_hash(message_hash(message), signature)
