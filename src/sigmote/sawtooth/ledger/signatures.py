"""Who signed a transaction. This checks the SDK, so SHA-2 is hashlib's and ECDSA is OpenSSL's."""

import hashlib
from base64 import b64decode
from collections.abc import Iterator
from contextlib import suppress

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric import ec, utils
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from sigmote._core.messages import parse
from sigmote.sawtooth import family
from sigmote.sawtooth.ledger.api import Json
from sigmote.sawtooth.messages_pb2 import Transaction, TransactionHeader


def raw(shown: Json) -> bytes:
    """The API gives only the opened header, so it is written again as protobuf libraries do."""
    fields = {
        name: shown["header"].get(name) for name in TransactionHeader.DESCRIPTOR.fields_by_name
    }
    transaction = Transaction(
        header=TransactionHeader(**fields).SerializeToString(),
        header_signature=shown["header_signature"],
        payload=b64decode(shown["payload"]),
    )
    return bytes(transaction.SerializeToString())


def key_of(point: str, signature: bytes, header: bytes) -> bytes | None:
    """The public key that is written as `point`, if `signature` is its signature on `header`."""
    try:
        key = ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256K1(), bytes.fromhex(point))
        pair = int.from_bytes(signature[:32]), int.from_bytes(signature[32:])
        key.verify(utils.encode_dss_signature(*pair), header, ec.ECDSA(SHA256()))
    except (InvalidSignature, ValueError, TypeError):
        return None
    return key.public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)


def signer(signed: bytes) -> bytes | None:
    """The public key whose signature covers the transaction's payload."""
    with suppress(ValueError):
        transaction = parse(Transaction, signed)
        header = parse(TransactionHeader, transaction.header)
        if header.payload_sha512 == hashlib.sha512(transaction.payload).hexdigest():
            signature = bytes.fromhex(transaction.header_signature)
            return key_of(header.signer_public_key, signature, transaction.header)
    return None


def signers(batch: bytes, signed: bytes, registry: bytes) -> Iterator[bytes]:
    with suppress(ValueError):
        call = family.Call.parse(parse(Transaction, signed).payload)
        if call and (call.verb, call.registry, call.args[:1]) == ("submit", registry, [batch]):
            yield from filter(None, [signer(signed)])
