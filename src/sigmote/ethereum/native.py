"""The SDK's Ethereum transactions, signatures and digests, in plain Python types.

The callers have checked sizes and ranges. A `secret` is 32 bytes, and an address 20.
"""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from sigmote import ecdsa
from sigmote._core.native import CData, check, collect, ffi, lib
from sigmote.errors import InputError

Signature: TypeAlias = tuple[bytes, bytes, int]  # r, s and the parity

# Room for every field of a transaction but the three of variable size.
_FIXED_SIZE = 300


class Transaction(NamedTuple):
    type: int
    chain_id: int | None
    """None for one that is valid on every chain."""
    nonce: int
    gas: int
    max_fee: int
    priority_fee: int
    value: int
    to: bytes | None
    data: bytes
    access_list: bytes
    """Its entries in RLP, one after another; so too the authorizations."""
    authorizations: bytes


class Authorization(NamedTuple):
    chain_id: int
    address: bytes
    nonce: int
    signature: Signature = (b"", b"", 0)


class Payload(NamedTuple):
    chain_id: int
    contract: bytes
    data: bytes
    nonce: int
    deadline: int


def address(public_key: bytes) -> bytes:
    return _filled(20, lib.sigmote_eth_address, public_key)


def created_address(sender: bytes, nonce: int) -> bytes:
    return _filled(20, lib.sigmote_eth_created_address, sender, nonce)


def sign(secret: bytes, digest: bytes) -> bytes:
    signature = ffi.new("sigmote_signature *")
    _sign(lib.sigmote_eth_sign_digest, secret, signature, digest)
    return _filled(65, lib.sigmote_eth_signature_pack, signature)


def recover(digest: bytes, signature: bytes) -> bytes:
    parsed = ffi.new("sigmote_signature *")
    check(lib.sigmote_eth_signature_unpack(parsed, signature), "cannot recover the signer")
    return _filled(20, lib.sigmote_eth_recover, parsed, digest, doing="cannot recover the signer")


def message_digest(message: bytes, validator: bytes | None) -> bytes:
    source, doing = ffi.new("sigmote_source *", _source(message)), "cannot hash the message"
    if validator is None:
        return _filled(32, lib.sigmote_eth_message_digest, source, doing=doing)
    return _filled(32, lib.sigmote_eth_validator_digest, validator, source, doing=doing)


def typed_digest(domain_hash: bytes, struct_hash: bytes) -> bytes:
    return _filled(32, lib.sigmote_eip712_digest, domain_hash, struct_hash)


def domain_hash(name: bytes, version: bytes, chain_id: int, contract: bytes) -> bytes:
    return _filled(32, lib.sigmote_eip712_domain, name, version, chain_id, contract)


def payload_digest(payload: Payload) -> bytes:
    return _filled(
        32, lib.sigmote_payload_digest, _payload(payload), doing="cannot hash the payload"
    )


def sign_payload(secret: bytes, payload: Payload) -> bytes:
    out = ffi.new("uint8_t[65]")
    _sign(lib.sigmote_payload_sign, secret, out, _payload(payload), doing="cannot sign the payload")
    return bytes(out)


def write_access(account: bytes, keys: bytes) -> bytes:
    return collect(
        lambda sink: lib.sigmote_eth_access_write(sink, account, keys, len(keys) // 32),
        "cannot encode the access list",
    )


def write_authorization(authorization: Authorization, secret: bytes | None = None) -> bytes:
    """Given a `secret`, it is signed first."""
    entry = _authorization(authorization)
    if secret is not None:
        _sign(lib.sigmote_eth_authorization_sign, secret, entry)
    return collect(
        lambda sink: lib.sigmote_eth_authorization_write(sink, entry),
        "cannot encode the authorization",
    )


def authority(authorization: Authorization) -> bytes:
    entry = _authorization(authorization)
    digest = _filled(32, lib.sigmote_eth_authorization_digest, entry)
    signature = ffi.addressof(entry, "signature")
    return _filled(
        20, lib.sigmote_eth_recover, signature, digest, doing="cannot recover the signer"
    )


def as_list(entries: bytes) -> bytes:
    header = collect(lambda sink: lib.sigmote_rlp_write_list(sink, len(entries)), "cannot decode")
    return header + entries


def sign_transaction(secret: bytes, tx: Transaction) -> bytes:
    room = _FIXED_SIZE + len(tx.data) + len(tx.access_list) + len(tx.authorizations)
    out, size = ffi.new("uint8_t[]", room), ffi.new("size_t *", room)
    doing = "cannot sign the transaction"
    _sign(lib.sigmote_eth_tx_sign_into, secret, out, size, _transaction(tx), doing=doing)
    raw: bytes = ffi.buffer(out, size[0])[:]
    return raw


def transaction_digest(tx: Transaction) -> bytes:
    doing = "cannot hash the transaction"
    return _filled(32, lib.sigmote_eth_tx_digest, _transaction(tx), doing=doing)


def sender(raw: bytes) -> bytes:
    return _filled(20, lib.sigmote_eth_tx_sender, *_decode(raw), doing="cannot recover the sender")


def decode_transaction(raw: bytes) -> tuple[Transaction, Signature]:
    tx, signature = _decode(raw)
    fields = Transaction(
        tx.type,
        None if tx.unprotected else tx.chain_id,
        tx.nonce,
        tx.gas,
        int.from_bytes(tx.max_fee.bytes),
        int.from_bytes(tx.priority_fee.bytes),
        int.from_bytes(tx.value.bytes),
        None if tx.create else bytes(tx.to),
        _read(tx.data),
        _read(tx.access_list),
        _read(tx.authorizations),
    )
    return fields, (bytes(signature.r), bytes(signature.s), signature.recovery_id)


def _filled(
    size: int, function: Callable[..., int | None], *given: object, doing: str = ""
) -> bytes:
    """What `function` writes to its first argument. One that cannot fail needs no `doing`."""
    out = ffi.new("uint8_t[]", size)
    if status := function(out, *given):
        check(status, doing)
    return bytes(out)


def _sign(
    function: Callable[..., int], secret: bytes, *given: object, doing: str = "cannot sign"
) -> None:
    handle = ecdsa.software_key("secp256k1", secret, sign_only=True)
    check(function(ffi.addressof(handle, "key"), *given), doing)


def _source(data: bytes) -> CData:
    """It points into `data`, as do the structs that are made with it."""
    return lib.sigmote_source_buffer(data, len(data))


def _payload(payload: Payload) -> CData:
    chain_id, contract, data, nonce, deadline = payload
    return ffi.new("sigmote_payload *", (chain_id, contract, _source(data), nonce, deadline))


def _authorization(authorization: Authorization) -> CData:
    return ffi.new("sigmote_eth_authorization *", authorization._asdict())


def _transaction(tx: Transaction) -> CData:
    # In the order of the struct: setting its fields one by one takes twice as long.
    fields = (
        tx.chain_id or 0,
        tx.nonce,
        tx.gas,
        (tx.max_fee.to_bytes(32),),
        (tx.priority_fee.to_bytes(32),),
        (tx.value.to_bytes(32),),
        tx.to or b"",
        tx.type,
        tx.to is None,
        tx.chain_id is None,
        _source(tx.data),
    )
    native = ffi.new("sigmote_eth_tx *", fields)
    if tx.access_list:
        native.access_list = _source(tx.access_list)
    if tx.authorizations:
        native.authorizations = _source(tx.authorizations)
    return native


def _read(source: CData) -> bytes:
    return collect(
        lambda sink: lib.sigmote_sink_copy(sink, ffi.addressof(source)), "cannot read", source.size
    )


def _decode(raw: bytes) -> tuple[CData, CData]:
    """The transaction points into `raw`, which the caller must keep."""
    native, signature = ffi.new("sigmote_eth_tx *"), ffi.new("sigmote_signature *")
    status = lib.sigmote_eth_tx_decode(native, signature, raw, len(raw))
    if status == lib.SIGMOTE_ERR_UNSUPPORTED:
        raise InputError(f"a transaction of type {raw[0]} is not supported, only 0, 1, 2 and 4")
    check(status, "cannot decode the transaction")
    return native, signature
