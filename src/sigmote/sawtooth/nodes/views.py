"""Blocks, batches and transactions as the REST API shows them: with their headers opened."""

from base64 import b64encode
from typing import Any

from google.protobuf.json_format import MessageToDict
from sawtooth_sdk.protobuf.batch_pb2 import BatchHeader
from sawtooth_sdk.protobuf.block_pb2 import BlockHeader
from sawtooth_sdk.protobuf.transaction_pb2 import TransactionHeader

Json = dict[str, Any]


def base64(data: bytes) -> str:
    return b64encode(data).decode()


def _signed(message: Any, header_type: Any) -> Json:
    header = MessageToDict(
        header_type.FromString(message.header),
        always_print_fields_with_no_presence=True,
        preserving_proto_field_name=True,
    )
    return {"header": header, "header_signature": message.header_signature}


def transaction(message: Any) -> Json:
    return _signed(message, TransactionHeader) | {"payload": base64(message.payload)}


def batch(message: Any) -> Json:
    transactions = [transaction(each) for each in message.transactions]
    return _signed(message, BatchHeader) | {"trace": message.trace, "transactions": transactions}


def block(message: Any) -> Json:
    return _signed(message, BlockHeader) | {"batches": [batch(each) for each in message.batches]}
