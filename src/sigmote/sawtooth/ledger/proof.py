"""Who signed a transaction. This checks the SDK, so SHA-2 is hashlib's and ECDSA is OpenSSL's."""

import hashlib
from base64 import b64decode

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric import ec, utils
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from sigmote.sawtooth.ledger.api import Json
from sigmote.sawtooth.messages_pb2 import TransactionHeader


def signer(transaction: Json) -> bytes | None:
    """The public key whose signature covers the payload, in a transaction as the API shows it."""
    header = transaction["header"]
    if header["payload_sha512"] != hashlib.sha512(b64decode(transaction["payload"])).hexdigest():
        return None
    try:
        point = bytes.fromhex(header["signer_public_key"])
        key = ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256K1(), point)
        raw = bytes.fromhex(transaction["header_signature"])
        signature = utils.encode_dss_signature(int.from_bytes(raw[:32]), int.from_bytes(raw[32:]))
        key.verify(signature, _signed_bytes(header), ec.ECDSA(SHA256()))
    except (InvalidSignature, ValueError, TypeError):
        return None
    return key.public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)


def _signed_bytes(header: Json) -> bytes:
    """The API gives only the opened header, so it is written again as protobuf libraries do."""
    fields = {name: header.get(name) for name in TransactionHeader.DESCRIPTOR.fields_by_name}
    return bytes(TransactionHeader(**fields).SerializeToString())
