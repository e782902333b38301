"""The workloads' inputs, and checks of their outputs by libraries that we did not write."""

import hashlib
import hmac
import re
import zlib
from datetime import UTC, datetime
from functools import cache
from typing import Any

import coincurve
import numpy as np
import rlp  # type: ignore[import-untyped]
from Crypto.Hash import keccak
from cryptography import x509
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, utils
from cryptography.hazmat.primitives.ciphers import Cipher, aead, algorithms, modes

from sigmote._core.messages import parse
from sigmote.errors import SigmoteError
from sigmote.fabric import messages_pb2 as fabric
from sigmote.platform.jobs import Job, algorithm_of
from sigmote.sawtooth import messages_pb2 as sawtooth

# As in platform/guest/workload and platform/rv32. They are no secret.
KEY, IV = bytes(range(1, 33)), bytes(range(101, 117))
_CHAIN_ID = 1337


def payload(size: int) -> bytes:
    words = np.arange(1, size // 4 + 2, dtype="<u4") * np.uint32(2654435761)
    return words.tobytes()[:size]


def context(job: Job) -> str:
    """What the guest cannot make for itself."""
    if job.workload == "fabric":
        return _certificate()
    if job.workload == "firmware":
        signature = _p256_key().sign(payload(job.payload), ec.ECDSA(hashes.SHA256(), True))
        return "".join(f"{half:064x}" for half in utils.decode_dss_signature(signature))
    return ""


def verify(job: Job, output: bytes, random_nonce: bool = False) -> None:
    """A signature on secp256k1 must be RFC 6979's, unless its maker draws its own nonce."""
    try:
        good = _is_right(job, payload(job.payload), output, random_nonce)
    except (ValueError, LookupError, InvalidSignature, rlp.DecodingError):
        good = False
    if not good:
        raise SigmoteError(f"the workload {job.workload} gave a wrong result: a model is at fault")


def _is_right(job: Job, data: bytes, output: bytes, random_nonce: bool) -> bool:
    def signs(signature: bytes, digest: bytes) -> bool:
        """With a recovery id or without. libsecp256k1 verifies only a low `s`."""
        key = coincurve.PrivateKey(KEY)
        if not random_nonce:
            return signature in (whole := key.sign_recoverable(digest, hasher=None), whole[:64])
        der = utils.encode_dss_signature(*(int.from_bytes(signature[n : n + 32]) for n in (0, 32)))
        return key.public_key.verify(der, digest, hasher=None) and (
            len(signature) == 64
            or coincurve.PublicKey.from_signature_and_message(signature, digest, hasher=None)
            == key.public_key
        )

    match job.workload:
        case "hash":
            return output == _digest(algorithm_of(job), data)
        case "aes":
            return output == _adler(_encrypt(algorithm_of(job), data))
        case "sensor":
            sealed = _encrypt("aes-ctr", data)
            return output == _adler(sealed + hmac.digest(KEY[16:], IV + sealed, "sha256"))
        case "firmware":
            return output == _digest("sha256", data) + b"\1"
        case "ethereum":
            *fields, v, r, s = rlp.decode(output)
            digest = _digest("keccak256", rlp.encode([*fields, _CHAIN_ID, 0, 0]))
            head = _digest("keccak256", b"set(bytes)")[:4] + (32).to_bytes(32)
            call = head + len(data).to_bytes(32) + data + bytes(-len(data) % 32)
            parity = int.from_bytes(v) - 35 - 2 * _CHAIN_ID
            signature = r.rjust(32, b"\0") + s.rjust(32, b"\0") + bytes([parity])
            return bool(fields[5] == call and signs(signature, digest))
        case "sawtooth":
            (batch,) = parse(sawtooth.BatchList, output).batches
            (transaction,) = (parse(sawtooth.Transaction, each) for each in batch.transactions)
            header = parse(sawtooth.TransactionHeader, transaction.header)
            listed = parse(sawtooth.BatchHeader, batch.header).transaction_ids
            return bool(
                transaction.payload.endswith(data)
                and header.payload_sha512 == _digest("sha512", transaction.payload).hex()
                and listed == [transaction.header_signature]
                and all(
                    re.fullmatch("[0-9a-f]{128}", each.header_signature)
                    and signs(bytes.fromhex(each.header_signature), _digest("sha256", each.header))
                    for each in (batch, transaction)
                )
            )
        case _:
            message = parse(fabric.SignedProposal, output)
            proposal, signature = message.proposal_bytes, message.signature
            _p256_key().public_key().verify(signature, proposal, ec.ECDSA(hashes.SHA256()))
            return data in proposal


def _adler(data: bytes) -> bytes:
    return zlib.adler32(data).to_bytes(4, "little")


def _digest(name: str, data: bytes) -> bytes:
    if name == "keccak256":
        return keccak.new(data=data, digest_bits=256).digest()
    return hashlib.new(name.replace("-", "_"), data).digest()


def _encrypt(name: str, data: bytes) -> bytes:
    key, mode = KEY if name.startswith("aes256") else KEY[:16], name[-3:]
    if mode == "gcm":
        return aead.AESGCM(key).encrypt(IV[:12], data, None)
    chaining: dict[str, Any] = {"ecb": modes.ECB(), "cbc": modes.CBC(IV), "ctr": modes.CTR(IV)}
    return bytes(Cipher(algorithms.AES(key), chaining[mode]).encryptor().update(data))


def _p256_key() -> ec.EllipticCurvePrivateKey:
    return ec.derive_private_key(int.from_bytes(KEY), ec.SECP256R1())


@cache
def _certificate() -> str:
    """Of the usual size, and the same each time."""
    name = x509.Name.from_rfc4514_string("CN=sensor,OU=client,O=org1.example.com")
    key = _p256_key()
    builder = x509.CertificateBuilder(
        issuer_name=name,
        subject_name=name,
        public_key=key.public_key(),
        serial_number=1,
        not_valid_before=datetime(2020, 1, 1, tzinfo=UTC),
        not_valid_after=datetime(2030, 1, 1, tzinfo=UTC),
    ).add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
    signed = builder.sign(key, hashes.SHA256(), ecdsa_deterministic=True)
    return signed.public_bytes(serialization.Encoding.PEM).decode()
