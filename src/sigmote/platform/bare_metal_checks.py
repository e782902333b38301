"""The inputs of the RV32 SoC's workloads, and checks of their outputs by other people's code."""

import hashlib
from typing import Any

import coincurve
import rlp  # type: ignore[import-untyped]
from Crypto.Hash import keccak
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, utils
from cryptography.hazmat.primitives.ciphers import Cipher, aead, algorithms, modes

from sigmote import protobuf
from sigmote.errors import InputError, SigmoteError
from sigmote.platform.accelerators import BLOCK_BYTES
from sigmote.platform.fields import choice
from sigmote.platform.jobs import Job

SECRET = bytes([0x51, *bytes(30), 0x6D])  # As in platform/rv32/workloads.c.
_HASHES = tuple(name for name in BLOCK_BYTES if name.startswith(("sha", "keccak")))
_CIPHERS = ("aes-cbc", "aes-ecb", "aes-ctr", "aes-gcm")
_CERTIFICATE_BYTES = 800  # A usual size; only its length matters to the time.


def payload(size: int) -> bytes:
    return (bytes(range(251)) * (size // 251 + 1))[:size]


def algorithm(job: Job) -> str:
    if job.workload == "hash":
        return choice("the hash", job.algorithm or "sha256", _HASHES)
    if job.algorithm and job.workload != "aes":
        raise InputError(f"the workload {job.workload} takes no algorithm; leave it out")
    name = choice("the cipher", job.algorithm or "aes-cbc", _CIPHERS)
    if job.workload in ("aes", "sensor"):
        multiple = 16 if name in ("aes-cbc", "aes-ecb") else 1
        if job.payload == 0 or job.payload % multiple:
            raise InputError(f"{name} needs a payload that is a positive multiple of {multiple}")
    return name


def _p256_key() -> ec.EllipticCurvePrivateKey:
    return ec.derive_private_key(int.from_bytes(SECRET), ec.SECP256R1())


def guest_input(job: Job) -> bytes:
    if job.workload == "fabric":
        return b"C" * _CERTIFICATE_BYTES
    if job.workload == "firmware":
        key = _p256_key()
        signature = key.sign(payload(job.payload), ec.ECDSA(hashes.SHA256(), True))
        form = serialization.Encoding.X962, serialization.PublicFormat.UncompressedPoint
        r, s = utils.decode_dss_signature(signature)
        return key.public_key().public_bytes(*form) + r.to_bytes(32) + s.to_bytes(32)
    return b"".join(each.encode(errors="surrogateescape") + b"\0" for each in job.arguments)


def check(job: Job, output: bytes) -> dict[str, Any]:
    if job.workload == "program":
        return {}
    try:
        good = _is_right(job, payload(job.payload), output)
    except (ValueError, LookupError, InvalidSignature, rlp.DecodingError):
        good = False
    if not good:
        raise SigmoteError(f"the workload {job.workload} gave a wrong result: a model is at fault")
    return {"checked": True}


def _is_right(job: Job, data: bytes, output: bytes) -> bool:
    match job.workload:
        case "hash":
            return output == _digest(algorithm(job), data)
        case "aes":
            return output == _digest("sha256", _encrypt(algorithm(job), data))
        case "sensor":
            sealed = _encrypt("aes-cbc", data)
            return output == _digest("sha256", sealed + _digest("sha256", sealed))
        case "firmware":
            return output == _digest("sha256", data) + b"\1"
        case "ethereum":
            *fields, parity, r, s = rlp.decode(output[1:])
            signed = _digest("keccak256", output[:1] + rlp.encode(fields))
            signature = r.rjust(32, b"\0") + s.rjust(32, b"\0") + parity.rjust(1, b"\0")
            return bool(fields[7] == data and signature == _sign(signed))
        case "sawtooth":
            batch = _fields(_fields(output)[1])
            transaction = _fields(batch[3])
            return (
                transaction[3] == data
                and _digest("sha512", data).hex().encode() in transaction[1]
                and all(
                    each[2].decode() == _sign(_digest("sha256", each[1]))[:64].hex()
                    for each in (batch, transaction)
                )
            )
        case _:
            proposal = _fields(output)
            _p256_key().public_key().verify(proposal[2], proposal[1], ec.ECDSA(hashes.SHA256()))
            return data in proposal[1]


def _fields(message: bytes) -> dict[int, bytes]:
    return {tag: value for tag, value in protobuf.decode(message) if isinstance(value, bytes)}


def _sign(digest: bytes) -> bytes:
    return coincurve.PrivateKey(SECRET).sign_recoverable(digest, hasher=None)


def _digest(name: str, data: bytes) -> bytes:
    if name == "keccak256":
        return keccak.new(data=data, digest_bits=256).digest()
    return hashlib.new(name.replace("-", "_"), data).digest()


def _encrypt(name: str, data: bytes) -> bytes:
    zeros = bytes(16)
    if name == "aes-gcm":
        return aead.AESGCM(zeros).encrypt(zeros[:12], data, None)
    mode: Any = {"aes-ecb": modes.ECB(), "aes-cbc": modes.CBC(zeros), "aes-ctr": modes.CTR(zeros)}[
        name
    ]
    return bytes(Cipher(algorithms.AES(zeros), mode).encryptor().update(data))
