"""What a validator checks before it queues a batch, with the official SDK's messages and crypto."""

import hashlib
import re
from typing import Any

from google.protobuf.message import DecodeError
from sawtooth_sdk.protobuf.batch_pb2 import BatchHeader
from sawtooth_sdk.protobuf.transaction_pb2 import TransactionHeader
from sawtooth_signing import ParseError, create_context
from sawtooth_signing.secp256k1 import Secp256k1PublicKey

_CONTEXT = create_context("secp256k1")


def is_id(text: str) -> bool:
    return re.fullmatch("[0-9a-f]{128}", text) is not None


def admissible(batch: Any) -> bool:
    try:
        header = BatchHeader.FromString(batch.header)
        ids = [transaction.header_signature for transaction in batch.transactions]
        return (
            0 < len(ids) == len(set(ids))
            and ids == list(header.transaction_ids)
            and _signed(batch, header)
            and all(_sound(each, header.signer_public_key) for each in batch.transactions)
        )
    except (DecodeError, ParseError, UnicodeDecodeError):
        return False


def _signed(message: Any, header: Any) -> bool:
    key = Secp256k1PublicKey.from_hex(header.signer_public_key)
    signature = message.header_signature
    return is_id(signature) and bool(_CONTEXT.verify(signature, message.header, key))


def _sound(transaction: Any, batcher: str) -> bool:
    header = TransactionHeader.FromString(transaction.header)
    return (
        header.batcher_public_key == batcher
        and header.payload_sha512 == hashlib.sha512(transaction.payload).hexdigest()
        and _signed(transaction, header)
    )
