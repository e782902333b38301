"""Signed images, as platform/soc/admit.c checks them. See docs/reference/formats/image.md."""

import hashlib
import struct
from pathlib import Path

from sigmote import ecdsa
from sigmote._core import textfile
from sigmote.errors import InputError
from sigmote.keystore import Key

MAGIC = b"SMIM"
FORMAT = 1
MAX_VERSION = 256
MAX_BODY = 112 * 1024
FLASH_BYTES = 128 * 1024
PAGE_BYTES = 4096
HEADER = struct.Struct("<4sHHII65s3x")
_CURVES = {"secp256k1": 1, "p256": 2}


def sign(body: bytes, key: Key, version: int) -> bytes:
    """`body` is machine code, which starts at its first byte."""
    if not 0 <= version <= MAX_VERSION:
        raise InputError(f"the rollback counter cannot hold {version}", f"use 0 to {MAX_VERSION}")
    if not 0 < len(body) <= MAX_BODY:
        raise InputError(f"the program has {len(body):,} bytes", f"give 1 to {MAX_BODY:,}")
    body += bytes(-len(body) % 4)
    signed = HEADER.pack(MAGIC, FORMAT, _CURVES[key.curve], version, len(body), key.public_key)
    signed += body
    return signed + ecdsa.sign(key.curve, key.secret, hashlib.sha256(signed).digest())


def read(path: Path) -> bytes:
    """Whatever fits the flash: only the boot ROM judges it."""
    return textfile.read_bytes(path, FLASH_BYTES - PAGE_BYTES)
