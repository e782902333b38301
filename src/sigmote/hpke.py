"""RFC 9180 in base mode, with P-256, HKDF-SHA256 and AES-128-GCM, through the C SDK.

A message is `enc` and then the ciphertext, as other libraries' single-shot calls have it.
"""

import secrets

from sigmote import ecdsa
from sigmote._core.native import check, ffi, lib
from sigmote.aes import TagError

ENC_SIZE: int = lib.SIGMOTE_HPKE_ENC_SIZE
TAG_SIZE: int = lib.SIGMOTE_HPKE_TAG_SIZE


def encrypt(public_key: bytes, data: bytes, info: bytes = b"", associated: bytes = b"") -> bytes:
    point, seed = ecdsa.convert_public_key("p256", public_key), secrets.token_bytes(32)
    context = ffi.new("sigmote_hpke *")
    out = ffi.new("uint8_t[]", ENC_SIZE + len(data) + TAG_SIZE)
    status = lib.sigmote_hpke_sender(context, out, point, seed, info, len(info))
    status = status or lib.sigmote_hpke_seal(
        context, out + ENC_SIZE, data, len(data), associated, len(associated)
    )
    lib.sigmote_wipe(context, ffi.sizeof("sigmote_hpke"))
    check(status, "cannot encrypt")
    return bytes(ffi.buffer(out))


def decrypt(key: bytes, message: bytes, info: bytes = b"", associated: bytes = b"") -> bytes:
    """`key` is the recipient's secret."""
    if (size := len(message) - ENC_SIZE - TAG_SIZE) < 0:
        raise TagError("cannot decrypt: the message is cut short")
    handle = ecdsa.software_key("p256", key)
    context, out = ffi.new("sigmote_hpke *"), ffi.new("uint8_t[]", size)
    status = lib.sigmote_hpke_recipient(context, handle, message[:ENC_SIZE], info, len(info))
    status = status or lib.sigmote_hpke_open(
        context, out, message[ENC_SIZE:], size, associated, len(associated)
    )
    lib.sigmote_wipe(context, ffi.sizeof("sigmote_hpke"))
    if status != lib.SIGMOTE_OK:
        raise TagError("cannot decrypt: the key is wrong, or the message was altered")
    return bytes(ffi.buffer(out))
