"""Keys, and the files that hold them: Web3 keystore version 3, as geth and eth-account use."""

import base64
import hashlib
import hmac
import json
import os
import re
import secrets
import tempfile
import uuid
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import IO, Any, Self

from sigmote import ecdsa, hashes, passwords
from sigmote._core import nesting, textfile
from sigmote._core.forms import checksum_address, key_address
from sigmote.errors import InputError

CURVES = ("secp256k1", "p256")
MAX_BYTES = 64 * 1024
MAX_DEPTH = 16
MAX_SCRYPT_WORK = 2**23  # n * r * p: four times geth's standard, and at most 1 GiB
MAX_PBKDF2_ROUNDS = 10_000_000

# The work of the usual n = 2^18 in a quarter of its 256 MiB, which a gateway may not have.
_BULK_SCRYPT = {"n": 2**16, "r": 8, "p": 4}
_Stretch = Callable[[object, dict[str, Any], bytes], bytes]

_PEM_CURVES = {"secp256k1": "secp256k1", "secp256r1": "p256"}


@dataclass(frozen=True)
class Key:
    curve: str
    secret: bytes = field(repr=False)
    public_key: bytes = field(init=False, repr=False)
    """SEC 1, uncompressed: 65 bytes."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "public_key", ecdsa.public_key(self.curve, self.secret))

    @classmethod
    def generate(cls, curve: str = "secp256k1") -> Self:
        return cls(curve, ecdsa.generate_key(curve))

    @classmethod
    def parse(cls, text: str, curve: str = "secp256k1") -> Self:
        """From 64 hex digits on `curve`, or from unencrypted PEM, which names its own curve."""
        if pem := re.search(r"-----BEGIN (?:EC )?PRIVATE KEY-----([^-]*)-----END", text):
            return cls(*_from_pem(pem[1]))
        if digits := re.fullmatch(r"(?:0[xX])?([0-9a-fA-F]{64})", text.strip().strip("\"'")):
            return cls(curve, bytes.fromhex(digits[1]))
        if text.lstrip().startswith("{"):
            raise InputError("that looks like a keystore file, which needs no import; use it as is")
        raise InputError("the secret is not 64 hex digits or an unencrypted PEM key; check it")

    @cached_property
    def address(self) -> str:
        """The Ethereum address, in EIP-55 case. For a P-256 key it is only a fingerprint."""
        return _address(self.public_key)


def load(
    path: str | Path, password: str | None = None, *, password_file: str | Path | None = None
) -> Key:
    """Unlock a key file. Without `password`, it comes from `sigmote.passwords.ask`."""
    document = read(path)
    if password is None:
        password = passwords.ask(str(path), password_file)
    return Ring(password).unlock(document, path)


class Ring:
    """Many keys under one password. Those that it saves share their salt, so that the password is
    stretched once for them all."""

    def __init__(self, password: str) -> None:
        self._password, self._stretched = password, dict[str, bytes]()

    def _stretch(self, kdf: object, parameters: dict[str, Any], password: bytes) -> bytes:
        if (name := json.dumps([kdf, parameters, password.hex()])) not in self._stretched:
            self._stretched[name] = derive(kdf, parameters, password)
        return self._stretched[name]

    def unlock(self, document: dict[str, Any], path: str | Path) -> Key:
        try:
            return decrypt(document, self._password, self._stretch)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None

    def save(
        self, keys: Iterable[tuple[Path, Key]], *, kdf: str = "scrypt", light: bool = False
    ) -> None:
        """They join the ring that was saved in the first one's folder before, if there is one."""
        parameters = None
        for path, key in keys:
            parameters = parameters or self._parameters(path.parent, kdf, light)
            derived = self._stretch(kdf, parameters, os.fsencode(self._password))
            _write(path, _locked(key, kdf, parameters, derived))

    def _parameters(self, folder: Path, kdf: str, light: bool) -> dict[str, Any]:
        fresh = _parameters(kdf, light or not self._password, _BULK_SCRYPT)
        for path in sorted(folder.glob("*.json")):
            with suppress(InputError, OSError):
                found = _table(_table(document := read(path), "crypto"), "kdfparams")
                if found | {"salt": fresh["salt"]} == fresh:
                    self.unlock(document, path)
                    return found
        return fresh


def save(
    path: str | Path, key: Key, password: str, *, kdf: str = "scrypt", light: bool = False
) -> None:
    """Write a new file that only its owner can read. It appears whole or not at all."""
    refuse_existing(path)
    _write(Path(path), encrypt(key, password, kdf=kdf, light=light))


def _write(path: Path, document: dict[str, Any]) -> None:
    text = json.dumps(document, indent=2) + "\n"
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=path.parent, prefix=f".{path.name}.") as draft:
        _write_through(draft, text)
        try:
            path.hardlink_to(draft.name)  # unlike a rename, this never replaces a file
        except OSError:
            refuse_existing(path)
            # FAT, as on a board's SD card, has no links.
            with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
                _write_through(file, text)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)


def _write_through(file: IO[str], text: str) -> None:
    file.write(text)
    file.flush()
    os.fsync(file.fileno())


def refuse_existing(path: str | Path) -> None:
    if os.path.lexists(path):
        raise InputError(f"{path} exists, and a key is never overwritten; choose another name")


def read(path: str | Path) -> dict[str, Any]:
    """A key file's JSON, still locked."""
    if not Path(path).exists():
        # The name is not repeated where it may be the secret itself.
        if re.fullmatch(r"(0x)?[0-9a-fA-F]{64}", str(path)):
            raise InputError("give a key's file, never the key itself; see `Key.parse()`")
        raise InputError(f"{path} does not exist; make it with `keystore.save({path})`")
    text = textfile.read(Path(path), MAX_BYTES)
    try:
        document = nesting.loads(text, MAX_DEPTH)
    except ValueError:
        document = None
    if not isinstance(document, dict):
        raise InputError(
            f"{path} is not a keystore file; `Key.parse()` makes one from a hex or PEM key"
        )
    return document


def stated_address(document: dict[str, Any]) -> str | None:
    """The address that a locked file claims. Only unlocking it proves the claim."""
    if "address" not in document:
        return None
    return checksum_address(_hex(document, "address", 20))


def stated_public_key(document: dict[str, Any]) -> bytes | None:
    """Only sigmote's own files have one, and it counts only if it matches their address."""
    if "publicKey" not in document:
        return None
    public_key = _hex(document, "publicKey", 65)
    if _address(public_key) != stated_address(document):
        raise _damaged("publicKey")
    return public_key


def stated_curve(document: dict[str, Any]) -> str:
    curve = document.get("curve", "secp256k1")
    if curve not in CURVES:
        raise InputError(f"the key's curve is not {' or '.join(CURVES)}; use a newer sigmote")
    return str(curve)


def encrypt(key: Key, password: str, *, kdf: str = "scrypt", light: bool = False) -> dict[str, Any]:
    """`light` unlocks quickly, and lets a thief guess as quickly. So does an empty password."""
    parameters = _parameters(kdf, light or not password, {"n": 2**18, "r": 8, "p": 1})
    return _locked(key, kdf, parameters, derive(kdf, parameters, os.fsencode(password)))


def _parameters(kdf: str, light: bool, scrypt: dict[str, int]) -> dict[str, Any]:
    parameters: dict[str, Any] = {"dklen": 32, "salt": secrets.token_hex(32)}
    if kdf == "scrypt":
        return parameters | ({"n": 2**12, "r": 8, "p": 1} if light else scrypt)
    return parameters | {"c": 10_000 if light else 1_000_000, "prf": "hmac-sha256"}


def _locked(key: Key, kdf: str, parameters: dict[str, Any], derived: bytes) -> dict[str, Any]:
    iv = secrets.token_bytes(16)
    ciphertext = _aes_ctr(derived[:16], iv, key.secret)
    return {
        "version": 3,
        "id": str(uuid.uuid4()),
        "address": key.address[2:].lower(),
        "publicKey": key.public_key.hex(),
        **({} if key.curve == "secp256k1" else {"curve": key.curve}),
        "crypto": {
            "cipher": "aes-128-ctr",
            "cipherparams": {"iv": iv.hex()},
            "ciphertext": ciphertext.hex(),
            "kdf": kdf,
            "kdfparams": parameters,
            "mac": _keccak(derived[16:32] + ciphertext).hex(),
        },
    }


def decrypt(document: dict[str, Any], password: str, stretch: _Stretch | None = None) -> Key:
    if document.get("version") not in (3, "3"):
        raise InputError("it is not a version 3 keystore; convert it with `geth account update`")
    curve, address = stated_curve(document), stated_address(document)
    crypto = _table(document, "Crypto" if "Crypto" in document else "crypto")
    if crypto.get("cipher") != "aes-128-ctr":
        raise _damaged("cipher")
    iv = _hex(_table(crypto, "cipherparams"), "iv", 16)
    ciphertext, mac = _hex(crypto, "ciphertext"), _hex(crypto, "mac", 32)
    for spelling in passwords.spellings(password):
        recipe = crypto.get("kdf"), _table(crypto, "kdfparams")
        derived = (stretch or derive)(*recipe, os.fsencode(spelling))
        if hmac.compare_digest(_keccak(derived[16:32] + ciphertext), mac):
            break
    else:
        raise InputError("the password is wrong, or the file is damaged; check the password")
    key = Key(curve, _padded(_aes_ctr(derived[:16], iv, ciphertext)))
    # The MAC leaves out the IV and the curve, so the address is what vouches for them.
    if address not in (None, key.address):
        raise InputError("the key does not match the file's address; restore it from a backup")
    return key


def derive(kdf: object, parameters: dict[str, Any], password: bytes) -> bytes:
    """Stretch a password, unless that would take unreasonable time or memory."""
    salt, size = _hex(parameters, "salt"), _count(parameters, "dklen")
    if not 32 <= size <= 128:
        raise _damaged("dklen")
    if kdf == "pbkdf2":
        if parameters.get("prf") != "hmac-sha256":
            raise _damaged("prf")
        rounds = _count(parameters, "c")
        _limit_cost("pbkdf2's c", rounds, MAX_PBKDF2_ROUNDS)
        return hashlib.pbkdf2_hmac("sha256", password, salt, rounds, size)
    if kdf != "scrypt":
        raise _damaged("kdf")
    n, r, p = (_count(parameters, name) for name in "nrp")
    if n < 2 or n & (n - 1):
        raise _damaged("n")
    _limit_cost("scrypt's r * p", r * p, 1024)
    _limit_cost("scrypt's n * r * p", n * r * p, MAX_SCRYPT_WORK)
    # OpenSSL's scrypt refuses the n and r of the keystore specification's own example.
    from Crypto.Protocol.KDF import scrypt

    derived: Any = scrypt(password, salt, size, n, r, p)  # type: ignore[arg-type]
    return bytes(derived)


def _padded(secret: bytes) -> bytes:
    """Early versions of geth dropped a secret's leading zeros, and Java's BigInteger adds one."""
    return secret.lstrip(b"\0").rjust(32, b"\0")


def _from_pem(body: str) -> tuple[str, bytes]:
    from cryptography.exceptions import UnsupportedAlgorithm
    from cryptography.hazmat.primitives.serialization import load_der_private_key

    try:
        key: Any = load_der_private_key(base64.b64decode(body), None)
        return _PEM_CURVES[key.curve.name], key.private_numbers().private_value.to_bytes(32)
    except (ValueError, TypeError, UnsupportedAlgorithm, AttributeError, KeyError):
        raise InputError("the PEM is not a secp256k1 or P-256 private key; check it") from None


def _limit_cost(what: str, cost: int, limit: int) -> None:
    if cost > limit:
        raise InputError(f"{what} is over the limit of {limit}; save the key at a lower cost")


def _aes_ctr(key: bytes, iv: bytes, data: bytes) -> bytes:
    from Crypto.Cipher import AES

    return AES.new(key, AES.MODE_CTR, nonce=b"", initial_value=iv).encrypt(data)


def _address(public_key: bytes) -> str:
    return checksum_address(key_address(public_key))


def _keccak(data: bytes) -> bytes:
    return hashes.keccak256(data).digest()


def _damaged(name: str) -> InputError:
    return InputError(f'"{name}" is missing or not valid; restore the file from a backup')


def _table(table: dict[str, Any], name: str) -> dict[str, Any]:
    if not isinstance(value := table.get(name), dict):
        raise _damaged(name)
    return value


def _count(table: dict[str, Any], name: str) -> int:
    value = table.get(name)
    if type(value) is not int or value < 1:
        raise _damaged(name)
    return value


def _hex(table: dict[str, Any], name: str, size: int | None = None) -> bytes:
    try:
        value = bytes.fromhex(table[name].removeprefix("0x"))
    except (KeyError, AttributeError, ValueError):
        raise _damaged(name) from None
    if size not in (None, len(value)):
        raise _damaged(name)
    return value
