"""AES-128 and AES-256 through the C SDK. See docs/device/primitives.md.

sealed = AES(key).gcm_seal(nonce, b"21.50", associated=b"room 1")
"""

from collections.abc import Callable

from sigmote import _calls
from sigmote._core.native import CData, allowed_cpu, ffi, lib
from sigmote.errors import InputError, SigmoteError

BLOCK: int = lib.SIGMOTE_AES_BLOCK

_LIMITS = {
    "gcm": "GCM takes a nonce that is not empty, and a tag of 4, 8 or 12 to 16 bytes",
    "ccm": "CCM takes a nonce of 7 to 13 bytes, an even tag size from 4 to 16, and a message "
    "whose size fits in 15 bytes less the nonce's",
}


class TagError(SigmoteError):
    """The key is wrong, or the message was altered."""


def _block(value: bytes, what: str) -> CData:
    if len(value) != BLOCK:
        raise InputError(f"{what} must be {BLOCK} bytes, not {len(value)}")
    return ffi.new("uint8_t[16]", bytes(value))


def _secret(struct: str) -> CData:
    """A new one, wiped when it is collected."""
    size = ffi.sizeof(struct)
    return ffi.gc(ffi.new(f"{struct} *"), lambda pointer: lib.sigmote_wipe(pointer, size))


class AES:
    """A key of 16 or 32 bytes. `cpu=0` forces the portable back end."""

    def __init__(self, key: bytes, cpu: int | None = None) -> None:
        self.native = _secret("sigmote_aes")
        self._key = ffi.buffer(self.native)
        if lib.sigmote_aes_init_on(self.native, allowed_cpu(cpu), bytes(key), len(key)):
            raise InputError(f"an AES key must be 16 or 32 bytes, not {len(key)}")

    def _blocks(self, run: Callable[..., None], data: bytes, *iv: CData) -> bytes:
        if len(data) % BLOCK:
            raise InputError(f"{len(data)} bytes are not whole blocks of {BLOCK}; pad them")
        out = ffi.new("uint8_t[]", len(data))
        run(self.native, *iv, out, bytes(data), len(data) // BLOCK)
        return bytes(ffi.buffer(out))

    def ecb_encrypt(self, data: bytes) -> bytes:
        return self._blocks(lib.sigmote_aes_ecb_encrypt, data)

    def ecb_decrypt(self, data: bytes) -> bytes:
        return self._blocks(lib.sigmote_aes_ecb_decrypt, data)

    def cbc_encrypt(self, iv: bytes, data: bytes) -> bytes:
        return self._blocks(lib.sigmote_aes_cbc_encrypt, data, _block(iv, "an IV"))

    def cbc_decrypt(self, iv: bytes, data: bytes) -> bytes:
        return self._blocks(lib.sigmote_aes_cbc_decrypt, data, _block(iv, "an IV"))

    def ctr(self, counter: bytes, data: bytes) -> bytes:
        """Encrypts or decrypts."""
        return _calls.ctr(self._key, counter, data)

    def _cmac(self, data: bytes) -> CData:
        context = ffi.new("sigmote_aes_cmac *")
        lib.sigmote_aes_cmac_init(context, self.native)
        lib.sigmote_aes_cmac_update(context, bytes(data), len(data))
        return context

    def cmac(self, data: bytes) -> bytes:
        tag = ffi.new("uint8_t[16]")
        lib.sigmote_aes_cmac_final(self._cmac(data), tag)
        return bytes(tag)

    def cmac_verify(self, data: bytes, tag: bytes, tag_size: int = 16) -> bool:
        status = lib.sigmote_aes_cmac_verify(self._cmac(data), bytes(tag), len(tag))
        return len(tag) == tag_size and bool(status == lib.SIGMOTE_OK)

    def _aead(
        self, mode: str, seals: bool, nonce: bytes, data: bytes, associated: bytes, tag_size: int
    ) -> bytes:
        if not 0 < tag_size <= BLOCK:
            raise InputError(_LIMITS[mode])
        result = _calls.aead(self._key, mode == "gcm", seals, nonce, data, associated, tag_size)
        if isinstance(result, bytes):
            return result
        if result == lib.SIGMOTE_ERR_TRUNCATED:
            raise TagError("cannot decrypt: the message is shorter than its tag")
        if result == lib.SIGMOTE_ERR_TAG:
            raise TagError("cannot decrypt: the key is wrong, or the message was altered")
        raise InputError(_LIMITS[mode])

    def gcm_seal(
        self, nonce: bytes, data: bytes, associated: bytes = b"", tag_size: int = 16
    ) -> bytes:
        """The ciphertext and then the tag. Never use a nonce twice with one key."""
        return self._aead("gcm", True, nonce, data, associated, tag_size)

    def gcm_open(
        self, nonce: bytes, data: bytes, associated: bytes = b"", tag_size: int = 16
    ) -> bytes:
        return self._aead("gcm", False, nonce, data, associated, tag_size)

    def ccm_seal(
        self, nonce: bytes, data: bytes, associated: bytes = b"", tag_size: int = 16
    ) -> bytes:
        return self._aead("ccm", True, nonce, data, associated, tag_size)

    def ccm_open(
        self, nonce: bytes, data: bytes, associated: bytes = b"", tag_size: int = 16
    ) -> bytes:
        return self._aead("ccm", False, nonce, data, associated, tag_size)


class XTS:
    """A key of 32 or 64 bytes, whose halves differ."""

    def __init__(self, key: bytes, cpu: int | None = None) -> None:
        self.native = _secret("sigmote_aes_xts")
        if lib.sigmote_aes_xts_init_on(self.native, allowed_cpu(cpu), bytes(key), len(key)):
            raise InputError("an XTS key must be 32 or 64 bytes, with halves that differ")

    def _unit(self, run: Callable[..., int], tweak: bytes, data: bytes) -> bytes:
        out = ffi.new("uint8_t[]", len(data))
        if run(self.native, out, bytes(data), len(data), _block(tweak, "a tweak")):
            raise InputError(f"a data unit must be 16 bytes to 16 MiB, not {len(data)} bytes")
        return bytes(ffi.buffer(out))

    def encrypt(self, tweak: bytes, data: bytes) -> bytes:
        return self._unit(lib.sigmote_aes_xts_encrypt, tweak, data)

    def decrypt(self, tweak: bytes, data: bytes) -> bytes:
        return self._unit(lib.sigmote_aes_xts_decrypt, tweak, data)
