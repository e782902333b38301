"""ECDSA and ECDH on "secp256k1" and "p256", through the C SDK.

A key is 32 bytes, a public key is SEC 1 (33 or 65 bytes), and a signature is r || s.
"""

import itertools
import os
from collections.abc import Iterable, Sequence

from sigmote._core.forms import BYTES
from sigmote._core.native import ENTROPY, CData, check, ffi, lib
from sigmote.errors import InputError

CURVES: dict[str, CData] = {"secp256k1": lib.sigmote_secp256k1(), "p256": lib.sigmote_p256()}

_SLICE = 32768  # Items that are packed for C at a time
_NO_ITEM = bytes(ffi.sizeof("sigmote_verify_item"))  # Never valid
_SIGNATURES = ffi.typeof("sigmote_signature[]")
_verifiers: dict[str, CData] = {}


def _abandon_verifiers() -> None:
    """In a forked child, where a thread of the parent may have left one locked."""
    while _verifiers:
        ffi.gc(_verifiers.popitem()[1], None)


os.register_at_fork(after_in_child=_abandon_verifiers)


def _curve(name: str) -> CData:
    if name not in CURVES:
        raise InputError(f"unknown curve {name!r}; use {' or '.join(CURVES)}")
    return CURVES[name]


def _bytes(value: object, what: str, size: int | None = None) -> bytes:
    if not isinstance(value, BYTES):
        raise InputError(f"{what} must be bytes, not {type(value).__name__}")
    data = bytes(value)
    if size is not None and len(data) != size:
        raise InputError(f"{what} must be {size} bytes, not {len(data)}")
    return data


def _wipe(key: CData) -> None:
    lib.sigmote_wipe(key, ffi.sizeof("sigmote_software_key"))


def software_key(curve: str, key: bytes, sign_only: bool = False) -> CData:
    """A `sigmote_software_key *`, wiped when it is collected.

    C functions take `ffi.addressof(result, "key")`, which does not keep the result alive.
    `sign_only` leaves out the public key, which costs most of a signature.
    """
    handle = ffi.gc(ffi.new("sigmote_software_key *"), _wipe)
    init = lib.sigmote_software_key_init_sign_only if sign_only else lib.sigmote_software_key_init
    if init(handle, _curve(curve), _bytes(key, "a private key", 32)) != lib.SIGMOTE_OK:
        raise InputError(f"a private key must be above zero and below the order of {curve}")
    return handle


def _signature(signature: bytes, recovery_id: int = 0) -> CData:
    return ffi.new("sigmote_signature *", (signature[:32], signature[32:], recovery_id))


def generate_key(curve: str, entropy: CData | None = None) -> bytes:
    """A new private key from a `sigmote_entropy *`, or from the operating system's generator."""
    handle = ffi.gc(ffi.new("sigmote_software_key *"), _wipe)
    source = entropy or ENTROPY
    check(lib.sigmote_software_key_generate(handle, _curve(curve), source), "cannot make a key")
    return bytes(handle.secret)


def public_key(curve: str, key: bytes, compressed: bool = False) -> bytes:
    handle = software_key(curve, key)
    point = bytes(handle.key.public_key)
    return convert_public_key(curve, point, compressed=True) if compressed else point


def convert_public_key(curve: str, public_key: bytes, compressed: bool = False) -> bytes:
    """Check that the key is a point of the curve, and give it in the form asked for."""
    point, out = _bytes(public_key, "a public key"), ffi.new("uint8_t[65]")
    status = lib.sigmote_public_key_parse(_curve(curve), out, point, len(point))
    check(status, f"cannot read the {curve} public key")
    if compressed:
        lib.sigmote_public_key_compress(out, out)
    return bytes(ffi.buffer(out, 33 if compressed else 65))


def sign_recoverable(curve: str, key: bytes, digest: bytes) -> bytes:
    """r || s || recovery id, by RFC 6979 and with a low s."""
    handle, out = software_key(curve, key, sign_only=True), ffi.new("sigmote_signature *")
    digest = _bytes(digest, "a digest", 32)
    check(lib.sigmote_sign_digest(ffi.addressof(handle, "key"), out, digest), "cannot sign")
    return bytes(ffi.buffer(out))


def sign(curve: str, key: bytes, digest: bytes) -> bytes:
    """r || s, by RFC 6979 and with a low s."""
    return sign_recoverable(curve, key, digest)[:64]


def verify(curve: str, public_key: bytes, digest: bytes, signature: bytes) -> bool:
    """Accepts a high s. A malformed public key or signature is not valid, and is no error."""
    chosen, digest = _curve(curve), _bytes(digest, "a digest", 32)
    point, signature = _bytes(public_key, "a public key"), _bytes(signature, "a signature")
    if len(signature) != 64:
        return False
    parsed = ffi.from_buffer(_SIGNATURES, signature + b"\0")
    status: int = lib.sigmote_verify(chosen, point, len(point), digest, parsed)
    return bool(status == lib.SIGMOTE_OK)


def new_verifier(
    curve: str, threads: int | None = None, cache_bytes: int | None = None, cpu: int | None = None
) -> CData:
    """A `sigmote_verifier *` of its own, with the defaults of sigmote/verifier.h."""
    options = ffi.new("sigmote_verifier_options *", lib.sigmote_verifier_defaults())
    limits = (("threads", threads, 1, 32), ("cache_bytes", cache_bytes, 0, 63), ("cpu", cpu, 0, 32))
    for name, value, least, bits in limits:
        if value is not None:
            if not isinstance(value, int) or not least <= value < 2**bits:
                raise InputError(f"{name} must be a whole number from {least} to 2^{bits} - 1")
            setattr(options, name, value)
    out = ffi.new("sigmote_verifier **")
    status = lib.sigmote_verifier_new(out, lib.sigmote_curve_id_of(_curve(curve)), options)
    check(status, "cannot start the batch verifier")
    return ffi.gc(out[0], lib.sigmote_verifier_free)


def verifier(curve: str) -> CData:
    """This process's `sigmote_verifier *`, which remembers keys from one call to the next."""
    if curve not in _verifiers:
        _verifiers.setdefault(curve, new_verifier(curve))
    return _verifiers[curve]


def _pack(item: tuple[bytes, bytes, bytes]) -> bytes:
    """A `sigmote_verify_item`."""
    try:
        point, digest, signature = item
    except (TypeError, ValueError):
        raise InputError("each item must be (public_key, digest, signature)") from None
    if not (type(point) is type(digest) is type(signature) is bytes and len(digest) == 32):
        point, digest = _bytes(point, "a public key"), _bytes(digest, "a digest", 32)
        signature = _bytes(signature, "a signature")
    if len(signature) == 64:
        if len(point) == 65 and point[0] == 4:
            return point + digest + signature
        if len(point) == 33 and point[0] != 4:
            return point + bytes(32) + digest + signature
    return _NO_ITEM


def verify_batch(
    curve: str, items: Iterable[tuple[bytes, bytes, bytes]], using: CData | None = None
) -> list[bool]:
    """What `verify` gives for each (public_key, digest, signature), but faster and on all cores.

    `using` is a `new_verifier` for the same curve, in place of the shared one.
    """
    handle = using or verifier(curve)
    if lib.sigmote_verifier_curve(handle) != lib.sigmote_curve_id_of(_curve(curve)):
        raise InputError(f"that verifier is for another curve; use new_verifier({curve!r})")
    remaining, verdicts = iter(items), bytearray()
    while packed := b"".join(map(_pack, itertools.islice(remaining, _SLICE))):
        array = ffi.from_buffer("sigmote_verify_item[]", packed)
        out = ffi.new("uint8_t[]", len(array))
        lib.sigmote_verify_batch(handle, out, array, len(array))
        verdicts += ffi.buffer(out)
    return list(map(bool, verdicts))


def recovers(using: CData, items: Sequence[tuple[bytes, bytes, bytes]]) -> list[bool]:
    """For each (public_key, digest, signature): whether `recover` would give that key.

    `using` is a `new_verifier`.
    """
    packed = b"".join([_pack((key, digest, each[:-1])) for key, digest, each in items])
    ids = b"".join([each[-1:] or b"\0" for _, _, each in items])
    array, out = ffi.from_buffer("sigmote_verify_item[]", packed), ffi.new("uint8_t[]", len(items))
    lib.sigmote_verify_recoverable(using, out, array, ids, len(items))
    return list(map(bool, bytes(out)))


def recover(curve: str, digest: bytes, signature: bytes) -> bytes:
    """The uncompressed public key that made r || s || recovery id."""
    signature = _bytes(signature, "a signature with its recovery id", 65)
    if signature[64] > 3:
        raise InputError(f"a recovery id is 0 to 3, not {signature[64]}; take 27 off Ethereum's v")
    out, parsed = ffi.new("uint8_t[65]"), _signature(signature[:64], signature[64])
    status = lib.sigmote_recover(_curve(curve), out, _bytes(digest, "a digest", 32), parsed)
    check(status, "cannot recover the signer")
    return bytes(out)


def ecdh(curve: str, key: bytes, peer_key: bytes) -> bytes:
    """The shared point's x coordinate. Pass it through a KDF before use."""
    handle, point = software_key(curve, key, sign_only=True), _bytes(peer_key, "a public key")
    out = ffi.new("uint8_t[32]")
    check(lib.sigmote_ecdh(handle, out, point, len(point)), "cannot use the peer's key")
    return bytes(out)


def to_der(signature: bytes) -> bytes:
    out = ffi.new("uint8_t[]", lib.SIGMOTE_DER_SIGNATURE_MAX)
    size = lib.sigmote_der_encode_signature(out, _signature(_bytes(signature, "a signature", 64)))
    return bytes(ffi.buffer(out, size))


def from_der(der: bytes) -> bytes:
    """r || s from strict DER."""
    der, out = _bytes(der, "a DER signature"), ffi.new("sigmote_signature *")
    check(lib.sigmote_der_decode_signature(out, der, len(der)), "cannot read the DER signature")
    return bytes(ffi.buffer(out, 64))
