"""The transactions of a block, and who signed them. OpenSSL does the checking, not our code."""

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from cryptography import x509
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.hashes import SHA256

from sigmote.errors import InputError, SigmoteError
from sigmote.fabric import identity
from sigmote.protobuf import Message
from sigmote.rows import TIMES_NS

ENDORSER_TRANSACTION = 3
VALIDATION_CODES = 2  # Their place in a block's metadata
VALID = 0


@dataclass(frozen=True)
class Transaction:
    block: int
    index: int
    id: str
    time_ns: int | None
    """By its sender's clock. A block has no time of its own."""
    chaincode: str
    args: list[bytes]
    payload: bytes
    """What the signature covers, and what all of the above but its place was read from."""
    signature: bytes

    def sender(self) -> bytes | None:
        """The public key in the certificate that it carries."""
        try:
            creator = Message(self.payload).message(1).packed(2).packed(1)
            return identity.public_key_of(x509.load_pem_x509_certificate(creator.blob(2)))
        except (ValueError, x509.InvalidVersion):
            return None

    def signer(self) -> bytes | None:
        """The sender, if the signature is that key's."""
        if (sender := self.sender()) is not None:
            key = ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), sender)
            with suppress(InvalidSignature):
                key.verify(self.signature, self.payload, ec.ECDSA(SHA256()))
                return sender
        return None


def number(block: bytes) -> int:
    return Message(block).message(1).integer(1)


def previous_digest(block: bytes) -> bytes:
    return Message(block).message(1).blob(2)


def digest(block: bytes) -> bytes:
    """The block's hash, which is that of its header's fields in DER."""
    header = Message(block).message(1)
    height = header.integer(1)
    fields = [
        (2, height.to_bytes(height.bit_length() // 8 + 1)),
        *((4, header.blob(n)) for n in (2, 3)),
    ]
    if any(len(value) > 32 for _, value in fields):
        raise SigmoteError(f"block {height} has a malformed header; ask another peer")
    body = b"".join(bytes([tag, len(value)]) + value for tag, value in fields)
    return hashlib.sha256(bytes([0x30, len(body)]) + body).digest()


def transactions(block: bytes) -> Iterator[Transaction]:
    """The chaincode calls that the peer found valid. Only those have changed the state."""
    fields = Message(block)
    header, envelopes = fields.message(1), fields.message(2).repeated(1)
    codes = b"".join(fields.message(3).repeated(1)[VALIDATION_CODES : VALIDATION_CODES + 1])
    if hashlib.sha256(b"".join(envelopes)).digest() != header.blob(3) or len(codes) < len(
        envelopes
    ):
        raise SigmoteError(f"block {header.integer(1)} does not match its header; ask another peer")
    for index, envelope in enumerate(envelopes):
        # Any member can commit a message that Go reads and we do not. That must not end an audit.
        try:
            found = _read(envelope, header.integer(1), index) if codes[index] == VALID else None
        except InputError:
            continue
        if found:
            yield found


def _read(data: bytes, block: int, index: int) -> Transaction | None:
    envelope = Message(data)
    payload = envelope.packed(1)
    header = payload.message(1).packed(1)
    if header.integer(1) != ENDORSER_TRANSACTION:
        return None
    # Transaction.actions, of which there is one; ChaincodeActionPayload; ChaincodeProposalPayload;
    # ChaincodeInvocationSpec; ChaincodeSpec; ChaincodeInput.
    call = payload.packed(2).packed(1).packed(2).packed(1).packed(1).message(1).message(3)
    time_ns = header.message(3).integer(1) * 10**9 + header.message(3).integer(2)
    return Transaction(
        block,
        index,
        header.text(5),
        time_ns if time_ns in TIMES_NS else None,
        header.packed(7).message(2).text(2),
        call.repeated(1),
        envelope.blob(1),
        envelope.blob(2),
    )
