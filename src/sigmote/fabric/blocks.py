"""The transactions of a block, and who signed them. OpenSSL does the checking, not our code."""

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from cryptography import x509
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.hashes import SHA256

from sigmote._core.messages import parse
from sigmote.errors import InputError, SigmoteError
from sigmote.fabric import der, identity
from sigmote.fabric import messages_pb2 as pb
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
            header = parse(pb.Payload, self.payload).header.signature_header
            creator = parse(pb.SerializedIdentity, parse(pb.SignatureHeader, header).creator)
            return identity.public_key_of(der.load(der.der_of(creator.id_bytes)))
        except (ValueError, IndexError, x509.InvalidVersion):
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
    return int(parse(pb.Block, block).header.number)


def previous_digest(block: bytes) -> bytes:
    return bytes(parse(pb.Block, block).header.previous_hash)


def digest(block: bytes) -> bytes:
    """The block's hash, which is that of its header's fields in DER."""
    header = parse(pb.Block, block).header
    height = header.number
    fields = [
        (2, height.to_bytes(height.bit_length() // 8 + 1)),
        (4, header.previous_hash),
        (4, header.data_hash),
    ]
    if any(len(value) > 32 for _, value in fields):
        raise SigmoteError(f"block {height} has a malformed header; ask another peer")
    body = b"".join(der.tagged(tag, value) for tag, value in fields)
    return hashlib.sha256(der.tagged(0x30, body)).digest()


def transactions(block: bytes) -> Iterator[Transaction]:
    """The chaincode calls that the peer found valid. Only those have changed the state."""
    whole = parse(pb.Block, block)
    header, envelopes = whole.header, list(whole.data.data)
    codes = b"".join(whole.metadata.metadata[VALIDATION_CODES : VALIDATION_CODES + 1])
    data_hash = hashlib.sha256(b"".join(envelopes)).digest()
    if data_hash != header.data_hash or len(codes) < len(envelopes):
        raise SigmoteError(f"block {header.number} does not match its header; ask another peer")
    for index, envelope in enumerate(envelopes):
        # Any member can commit a message that Go reads and we do not. That must not end an audit.
        try:
            found = read(envelope, header.number, index) if codes[index] == VALID else None
        except InputError:
            continue
        if found:
            yield found


def read(data: bytes, block: int, index: int) -> Transaction | None:
    envelope = parse(pb.Envelope, data)
    payload = parse(pb.Payload, envelope.payload)
    header = parse(pb.ChannelHeader, payload.header.channel_header)
    if header.type != ENDORSER_TRANSACTION:
        return None
    if not (actions := parse(pb.Transaction, payload.data).actions):
        return None
    action = actions[0]  # A valid transaction has only one.
    proposal = parse(pb.ChaincodeActionPayload, action.payload).chaincode_proposal_payload
    call = parse(pb.ChaincodeInvocationSpec, parse(pb.ChaincodeProposalPayload, proposal).input)
    time_ns = header.timestamp.seconds * 10**9 + header.timestamp.nanos
    return Transaction(
        block,
        index,
        header.tx_id,
        time_ns if time_ns >= 0 and time_ns in TIMES_NS else None,
        parse(pb.ChaincodeHeaderExtension, header.extension).chaincode_id.name,
        list(call.chaincode_spec.input.args),
        envelope.payload,
        envelope.signature,
    )
