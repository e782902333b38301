"""Ethereum transactions, messages and addresses, with eth_account's field names and input forms."""

from sigmote._core.forms import checksum_address
from sigmote.ethereum.accounts import (
    address,
    created_address,
    message_hash,
    public_key_address,
    recover_hash,
    recover_message,
    sign_hash,
    sign_message,
)
from sigmote.ethereum.lists import recover_authorization, sign_authorization
from sigmote.ethereum.transactions import (
    decode_transaction,
    recover_transaction,
    sign_transaction,
    signing_hash,
    transaction_hash,
)
from sigmote.ethereum.typed_data import recover_typed_data, sign_typed_data, typed_data_hash

__all__ = [
    "address",
    "checksum_address",
    "created_address",
    "decode_transaction",
    "message_hash",
    "public_key_address",
    "recover_authorization",
    "recover_hash",
    "recover_message",
    "recover_transaction",
    "recover_typed_data",
    "sign_authorization",
    "sign_hash",
    "sign_message",
    "sign_transaction",
    "sign_typed_data",
    "signing_hash",
    "transaction_hash",
    "typed_data_hash",
]
