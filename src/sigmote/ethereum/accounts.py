"""Addresses, and signatures of hashes and of EIP-191 messages: 65 bytes of r, s and v."""

from typing import TypeAlias

from sigmote import ecdsa
from sigmote._core.forms import BYTES, checksum_address, to_address, to_bytes, to_number, wrong_type
from sigmote._core.native import CData, check, ffi, lib

# 32 bytes, their hex digits, or their number.
PrivateKey: TypeAlias = bytes | bytearray | str | int


def _secret(key: PrivateKey) -> bytes:
    if type(key) is int and 0 <= key < 1 << 256:
        return key.to_bytes(32)
    return to_bytes(key, "the private key", 32)


def signer(key: PrivateKey) -> CData:
    """A `sigmote_software_key *` that can sign, but does not know its public key."""
    return ecdsa.software_key("secp256k1", _secret(key), sign_only=True)


def address(key: PrivateKey) -> str:
    """The address of a private key, with its checksum."""
    return public_key_address(ecdsa.public_key("secp256k1", _secret(key)))


def public_key_address(public_key: bytes | str) -> str:
    """The address of a SEC 1 public key, or of its 64 bytes of x and y."""
    point = to_bytes(public_key, "the public key")
    point = ecdsa.convert_public_key("secp256k1", b"\x04" + point if len(point) == 64 else point)
    out = ffi.new("uint8_t[20]")
    lib.sigmote_eth_address(out, point)
    return checksum_address(bytes(out))


def created_address(sender: str | bytes, nonce: int | str) -> str:
    """Where a contract lands when the transaction of `sender` with this nonce creates it."""
    out = ffi.new("uint8_t[20]")
    creator = to_address(sender, "the sender")
    lib.sigmote_eth_created_address(out, creator, to_number(nonce, "the nonce", 64))
    return checksum_address(bytes(out))


def sign_hash(digest: bytes | str, key: PrivateKey) -> bytes:
    handle = signer(key)
    signature, out = ffi.new("sigmote_signature *"), ffi.new("uint8_t[65]")
    digest = to_bytes(digest, "the hash", 32)
    status = lib.sigmote_eth_sign_digest(ffi.addressof(handle, "key"), signature, digest)
    check(status, "cannot sign")
    lib.sigmote_eth_signature_pack(out, signature)
    return bytes(out)


def recover_hash(digest: bytes | str, signature: bytes | str) -> str:
    """The address that signed. A high s is refused."""
    parsed, out = ffi.new("sigmote_signature *"), ffi.new("uint8_t[20]")
    status = lib.sigmote_eth_signature_unpack(parsed, to_bytes(signature, "the signature", 65))
    status = status or lib.sigmote_eth_recover(out, parsed, to_bytes(digest, "the hash", 32))
    check(status, "cannot recover the signer")
    return checksum_address(bytes(out))


def message_hash(message: bytes | str, validator: str | bytes | None = None) -> bytes:
    """What personal_sign signs or, given `validator`, EIP-191's version 0. A str is UTF-8 text."""
    if not isinstance(message, (str, *BYTES)):
        raise wrong_type("the message", "bytes or a str", message)
    data = message.encode() if isinstance(message, str) else bytes(message)
    source = ffi.new("sigmote_source *", lib.sigmote_source_buffer(data, len(data)))
    out = ffi.new("uint8_t[32]")
    if validator is None:
        status = lib.sigmote_eth_message_digest(out, source)
    else:
        status = lib.sigmote_eth_validator_digest(out, to_address(validator, "validator"), source)
    check(status, "cannot hash the message")
    return bytes(out)


def sign_message(message: bytes | str, key: PrivateKey) -> bytes:
    return sign_hash(message_hash(message), key)


def recover_message(message: bytes | str, signature: bytes | str) -> str:
    return recover_hash(message_hash(message), signature)
