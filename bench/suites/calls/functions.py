"""Python's functions, on a small input and a large one. Both sides must give the same result."""

import hashlib
import random
import time
import timeit
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import coincurve
import rlp as pyrlp  # type: ignore[import-untyped]
from Crypto.Hash import keccak
from cryptography.hazmat.primitives.asymmetric import ec, utils
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from eth_abi import abi as eth_abi
from eth_account import Account
from eth_account.messages import encode_defunct

from harness import Row, interleave, one_core
from sigmote import abi, aes, ecdsa, ethereum, hashes, rlp
from sigmote.errors import SigmoteError

_TURN_S = 0.004
_draw = random.Random(23)
_SIZES = {"small": 32, "large": 3_000_017}


class Pair(NamedTuple):
    name: str
    ours: Callable[[], object]
    peer_name: str
    peer: Callable[[], object]
    is_repeatable: bool = True


def _bytes(size: str, data: bytes) -> Iterator[Pair]:
    yield Pair(
        f"sha256_{size}",
        lambda: hashes.sha256(data).digest(),
        "hashlib",
        lambda: hashlib.sha256(data).digest(),
    )
    yield Pair(
        f"sha512_{size}",
        lambda: hashes.sha512(data).digest(),
        "hashlib",
        lambda: hashlib.sha512(data).digest(),
    )
    yield Pair(
        f"sha3_{size}",
        lambda: hashes.new("sha3-256", data).digest(),
        "hashlib",
        lambda: hashlib.sha3_256(data).digest(),
    )
    yield Pair(
        f"keccak256_{size}",
        lambda: hashes.keccak256(data).digest(),
        "pycryptodome",
        lambda: keccak.new(data=data, digest_bits=256).digest(),
    )
    key, nonce, counter = _draw.randbytes(16), _draw.randbytes(12), bytes(16)
    ours, theirs = aes.AES(key), AESGCM(key)
    sealed, stream = (
        theirs.encrypt(nonce, data, None),
        Cipher(algorithms.AES(key), modes.CTR(counter)),
    )
    yield Pair(
        f"gcm_seal_{size}",
        lambda: ours.gcm_seal(nonce, data),
        "cryptography",
        lambda: theirs.encrypt(nonce, data, None),
    )
    yield Pair(
        f"gcm_open_{size}",
        lambda: ours.gcm_open(nonce, sealed),
        "cryptography",
        lambda: theirs.decrypt(nonce, sealed, None),
    )
    yield Pair(
        f"ctr_{size}",
        lambda: ours.ctr(counter, data),
        "cryptography",
        lambda: stream.encryptor().update(data),
    )


def _codecs(size: str, count: int) -> Iterator[Pair]:
    item: Any = [[n, _draw.randbytes(20), _draw.getrandbits(90), b""] for n in range(count)]
    coded = rlp.encode(item)
    yield Pair(
        f"rlp_encode_{size}", partial(rlp.encode, item), "pyrlp", partial(pyrlp.encode, item)
    )
    yield Pair(
        f"rlp_decode_{size}", partial(rlp.decode, coded), "pyrlp", partial(pyrlp.decode, coded)
    )
    types = ["uint256[]", "(int16,string)[]"]
    values = [
        [_draw.getrandbits(200) for _ in range(4 * count)],
        [(-n, "door") for n in range(count)],
    ]
    data = abi.encode(types, values)
    yield Pair(
        f"abi_encode_{size}",
        partial(abi.encode, types, values),
        "eth-abi",
        partial(eth_abi.encode, types, values),
    )
    yield Pair(
        f"abi_decode_{size}",
        partial(abi.decode, types, data),
        "eth-abi",
        partial(eth_abi.decode, types, data),
    )


def _signatures() -> Iterator[Pair]:
    key, digest, k1 = _draw.randbytes(32), _draw.randbytes(32), "secp256k1"
    private, signature = coincurve.PrivateKey(key), ecdsa.sign_recoverable(k1, key, digest)
    point, pair, der = ecdsa.public_key(k1, key), signature[:64], ecdsa.to_der(signature[:64])
    yield Pair(
        "k1_sign",
        partial(ecdsa.sign_recoverable, k1, key, digest),
        "coincurve",
        partial(private.sign_recoverable, digest, hasher=None),
    )
    yield Pair(
        "k1_verify",
        partial(ecdsa.verify, k1, point, digest, pair),
        "coincurve",
        partial(private.public_key.verify, der, digest, hasher=None),
    )
    recovered = partial(
        coincurve.PublicKey.from_signature_and_message, signature, digest, hasher=None
    )
    yield Pair(
        "k1_recover",
        partial(ecdsa.recover, k1, digest, signature),
        "coincurve",
        lambda: recovered().format(compressed=False),
    )

    theirs, scheme = (
        ec.derive_private_key(int.from_bytes(key), ec.SECP256R1()),
        ec.ECDSA(utils.Prehashed(SHA256())),
    )
    p256, public, made = (
        ecdsa.public_key("p256", key),
        theirs.public_key(),
        theirs.sign(digest, scheme),
    )
    yield Pair(
        "p256_sign_call",
        partial(ecdsa.sign, "p256", key, digest),
        "cryptography",
        partial(theirs.sign, digest, scheme),
        False,
    )
    yield Pair(
        "p256_verify_call",
        partial(ecdsa.verify, "p256", p256, digest, ecdsa.from_der(made)),
        "cryptography",
        partial(public.verify, made, digest, scheme),
        False,
    )
    yield Pair(
        "p256_ecdh",
        partial(ecdsa.ecdh, "p256", key, p256),
        "cryptography",
        partial(theirs.exchange, ec.ECDH(), public),
    )

    account, message = Account.from_key(key), encode_defunct(b"21.5")
    fields: Any = {
        "chainId": 1,
        "nonce": 7,
        "gas": 90_000,
        "to": account.address,
        "data": _draw.randbytes(300),
    }
    fields |= {"maxFeePerGas": 10**10, "maxPriorityFeePerGas": 10**9}
    raw = ethereum.sign_transaction(fields, key)
    yield Pair(
        "sign_transaction_call",
        partial(ethereum.sign_transaction, fields, key),
        "eth-account",
        lambda: account.sign_transaction(fields).raw_transaction,
    )
    yield Pair(
        "recover_transaction",
        partial(ethereum.recover_transaction, raw),
        "eth-account",
        partial(Account.recover_transaction, raw),
    )
    yield Pair(
        "sign_message",
        partial(ethereum.sign_message, b"21.5", key),
        "eth-account",
        lambda: account.sign_message(message).signature,
    )


def _pairs() -> Iterator[Pair]:
    for size, count in _SIZES.items():
        yield from _bytes(size, _draw.randbytes(count))
    yield from _codecs("small", 2)
    yield from _codecs("large", 2000)
    yield from _signatures()


def _turn(call: Callable[[], object]) -> Callable[[], float]:
    timer = timeit.Timer(call, timer=time.thread_time)
    count = max(round(_TURN_S / max(timer.timeit(2) / 2, 1e-6)), 1)
    return lambda: 1e6 * timer.timeit(count) / count


def rows(wanted: Callable[[str], bool]) -> Iterator[Row]:
    for pair in (each for each in _pairs() if wanted(each.name)):
        if pair.is_repeatable and pair.ours() != pair.peer():
            raise SigmoteError(
                f"the two sides of {pair.name} differ, so their times do not compare"
            )
        with one_core():
            best = interleave({"ours": _turn(pair.ours), "peer": _turn(pair.peer)}, rounds=15)
        yield Row(pair.name, "CPU us", best["ours"], best["peer"], pair.peer_name)
