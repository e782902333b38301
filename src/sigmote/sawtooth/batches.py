"""Building and signing. A private key is 32 bytes on secp256k1."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field

from sigmote import ecdsa
from sigmote._core.forms import to_bytes, to_number, utf8
from sigmote._core.native import CData, check, collect, ffi, lib, text
from sigmote.errors import InputError, InputTypeError

CURVE = "secp256k1"


@dataclass(frozen=True)
class Transaction:
    family: str
    version: str
    payload: bytes
    inputs: Sequence[str] = ()
    """Addresses that it may read, or their beginnings."""
    outputs: Sequence[str] = ()
    dependencies: Sequence[str] = ()
    """Ids of transactions that must be committed first; `sign` gives one."""
    nonce: str = field(default_factory=lambda: secrets.token_hex(8))


@dataclass(frozen=True)
class Signed:
    id: str
    data: bytes
    """A Transaction from `sign`; from `batch`, a BatchList as the REST API takes it."""


def address(family: str, name: str | bytes) -> str:
    """The usual address: 6 digits of the family's SHA-512, then the last 64 of the name's."""
    data = utf8(name, "the name") if isinstance(name, str) else name
    out = ffi.new("char[]", lib.SIGMOTE_SAWTOOTH_ADDRESS_SIZE)
    lib.sigmote_sawtooth_address(out, c_text(family, "the family"), data, len(data))
    return text(out)


def intkey(verb: str, name: str, value: int) -> Transaction:
    held, tx = ffi.new("sigmote_intkey *"), ffi.new("sigmote_sawtooth_tx *")
    texts = c_text(verb, "the verb"), c_text(name, "the name")
    if lib.sigmote_intkey_prepare(held, tx, *texts, to_number(value, "the value", 32)):
        raise InputError("IntKey takes set, inc or dec, and a name of up to 20 bytes")
    payload, places = bytes(held.payload)[: tx.payload.size], [text(held.address)]
    return Transaction(text(tx.family), text(tx.version), payload, places, places)


def sign(transaction: Transaction, key: bytes, batcher: bytes | None = None) -> Signed:
    """`batcher` is the public key that will sign its batch, if that is another than `key`'s."""
    signer = ecdsa.software_key(CURVE, key)
    public = ecdsa.convert_public_key(CURVE, batcher or bytes(signer.key.public_key), True)
    tx, held = ffi.new("sigmote_sawtooth_tx *"), list[CData]()
    _fill(tx, transaction, signer, held)
    _check(lib.sigmote_sawtooth_tx_sign(tx, public))
    data = collect(lambda sink: lib.sigmote_sawtooth_tx_write(sink, tx), "cannot write it")
    return Signed(text(tx.id), data)


def batch(transactions: Sequence[Transaction | Signed], key: bytes) -> Signed:
    """`key` signs the batch, and any of its transactions that is not signed yet."""
    signer, held = ecdsa.software_key(CURVE, key), list[CData]()
    txs = ffi.new("sigmote_sawtooth_tx[]", len(transactions))
    for number, each in enumerate(transactions):
        if isinstance(each, Signed):
            held.append(ffi.from_buffer("uint8_t[]", each.data))
            status = lib.sigmote_sawtooth_tx_adopt(txs + number, held[-1], len(each.data))
            check(status, "cannot read a signed transaction")
        else:
            _fill(txs + number, each, signer, held)
    native = ffi.new("sigmote_sawtooth_batch *", (ffi.addressof(signer, "key"), txs, len(txs)))
    _check(lib.sigmote_sawtooth_batch_sign(native))
    data = collect(lambda sink: lib.sigmote_sawtooth_batch_write(sink, native), "cannot write it")
    return Signed(text(native.id), data)


def c_text(value: str, name: str) -> CData:
    if not isinstance(value, str) or "\0" in value:
        raise InputError(f"{name} must be text without a NUL")
    return ffi.new("char[]", utf8(value, name))


def _check(status: int) -> None:
    if status == lib.SIGMOTE_ERR_ARGUMENT:
        raise InputError(
            "a validator would refuse this; a batch has one or more transactions, each once and "
            "signed for its batcher; in lower-case hex, an address is up to 70 digits, in pairs, "
            "and a dependency is 128"
        )
    check(status, "cannot sign for Sawtooth")


def _fill(tx: CData, transaction: Transaction, signer: CData, held: list[CData]) -> None:
    """`held` keeps alive what `tx` points to."""

    def hold(value: CData) -> CData:
        held.append(value)
        return value

    tx.signer = ffi.addressof(signer, "key")
    for name in ("family", "version", "nonce"):
        setattr(tx, name, hold(c_text(getattr(transaction, name), f"the {name}")))
    for name in ("inputs", "outputs", "dependencies"):
        if isinstance(items := getattr(transaction, name), str):
            raise InputTypeError(f"the {name} must be a list of texts, not one text")
        texts = [hold(c_text(item, f"each of the {name}")) for item in items]
        setattr(tx, name, (hold(ffi.new("char *[]", texts)), len(texts)))
    payload = hold(ffi.from_buffer("uint8_t[]", to_bytes(transaction.payload, "the payload")))
    tx.payload = lib.sigmote_source_buffer(payload, len(payload))
