"""Batches that only the holder of one P-256 key can read. See docs/operate/privacy.md."""

from sigmote import ecdsa
from sigmote._core.native import ENTROPY, CData, check, ffi, lib
from sigmote.errors import InputError

CURVE = "p256"
OVERHEAD: int = lib.SIGMOTE_SEALED_OVERHEAD

_CLAIMED_BITS = 4
_OPENING = "cannot open the sealed batch"


def key_id(public_key: bytes) -> str:
    """How a sealed batch names its recipient."""
    out = ffi.new("uint8_t[4]")
    lib.sigmote_recipient_id(out, ecdsa.convert_public_key(CURVE, public_key))
    return bytes(out).hex()


def recipient_id(batch: bytes) -> str:
    out = ffi.new("uint8_t[4]")
    check(lib.sigmote_batch_recipient(out, batch, len(batch)), _OPENING)
    return bytes(out).hex()


class Sealer:
    """Keep it alive while its `wrapper` is in use, and in one process."""

    def __init__(self, public_key: bytes) -> None:
        self._random, self._native = ffi.new("sigmote_random *"), ffi.new("sigmote_sealer *")
        check(lib.sigmote_random_init(self._random, ENTROPY, _CLAIMED_BITS), "cannot seal")
        entropy = ffi.new("sigmote_entropy *", lib.sigmote_random_entropy(self._random))
        point = ecdsa.convert_public_key(CURVE, public_key)
        check(lib.sigmote_sealer_init(self._native, point, entropy), "cannot seal")
        self.wrapper: CData = ffi.addressof(self._native, "wrapper")

    def seal(self, batch: bytes) -> bytes:
        buffer = ffi.new("uint8_t[]", batch + bytes(OVERHEAD))
        size = ffi.new("size_t *", len(batch))
        check(lib.sigmote_batch_seal(self._native, buffer, size), "cannot seal the batch")
        return bytes(ffi.buffer(buffer, size[0]))


def batch_secret(secret: bytes, batch: bytes) -> bytes:
    """What opens this batch and no other. `secret` is the reader's."""
    out = ffi.new("uint8_t[32]")
    status = lib.sigmote_batch_secret(out, ecdsa.software_key(CURVE, secret), batch, len(batch))
    if status == lib.SIGMOTE_ERR_KEY:
        raise InputError(f"{_OPENING}: it is for the key with id {recipient_id(batch)}; use that")
    _check_opened(status)
    return bytes(out)


def unseal_with(batch_secret: bytes, batch: bytes) -> bytes:
    if len(batch_secret) != 32:
        raise InputError(f"{_OPENING}: its secret is not 32 bytes")
    buffer, size = ffi.new("uint8_t[]", batch), ffi.new("size_t *", len(batch))
    _check_opened(lib.sigmote_batch_unseal_with(batch_secret, buffer, size))
    return bytes(ffi.buffer(buffer, size[0]))


def unseal(secret: bytes, batch: bytes) -> bytes:
    """The batch of rows that was sealed."""
    return unseal_with(batch_secret(secret, batch), batch)


def _check_opened(status: int) -> None:
    if status == lib.SIGMOTE_ERR_TAG:
        raise InputError(f"{_OPENING}: it names this key, but does not decrypt with it")
    check(status, _OPENING)
