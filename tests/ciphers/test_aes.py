"""Every mode against OpenSSL, through `cryptography`."""

import random
import subprocess
import sys

import pytest
from cryptography.hazmat.primitives import cmac
from cryptography.hazmat.primitives.ciphers import Cipher, aead, algorithms, modes
from hypothesis import given
from hypothesis import strategies as st

from sigmote.aes import AES, XTS, TagError
from sigmote.errors import InputError


def sized(least, most):
    """Every size is as likely as another, so that wide and narrow paths both run."""
    return st.tuples(st.randoms(use_true_random=True), st.integers(least, most)).map(
        lambda pair: pair[0].randbytes(pair[1])
    )


keys = sized(16, 16) | sized(32, 32)
messages = sized(0, 600)


def openssl(key, mode, data):
    return Cipher(algorithms.AES(key), mode).encryptor().update(data)


@given(keys, sized(16, 16), messages)
def test_ecb_and_cbc(cpu, key, iv, data):
    aes, data = AES(key, cpu), data[: len(data) // 16 * 16]
    ecb, cbc = openssl(key, modes.ECB(), data), openssl(key, modes.CBC(iv), data)
    assert (aes.ecb_encrypt(data), aes.cbc_encrypt(iv, data)) == (ecb, cbc)
    assert aes.ecb_decrypt(ecb) == aes.cbc_decrypt(iv, cbc) == data


@given(keys, st.sampled_from([8, 32, 40, 64, 127, 128]), st.integers(1, 20), messages)
def test_ctr_carries_through_the_whole_counter(cpu, key, bits, before, data):
    counter = (2**bits - before).to_bytes(16)
    assert AES(key, cpu).ctr(counter, data) == openssl(key, modes.CTR(counter), data)


@given(keys, messages)
def test_cmac(cpu, key, data):
    theirs, aes = cmac.CMAC(algorithms.AES(key)), AES(key, cpu)
    theirs.update(data)
    tag = theirs.finalize()
    assert aes.cmac(data) == tag
    assert aes.cmac_verify(data, tag)
    assert aes.cmac_verify(data, tag[:8], tag_size=8)
    assert not aes.cmac_verify(data, tag[:8])
    assert not aes.cmac_verify(data + b"\0", tag)


@given(keys, sized(12, 12) | sized(8, 128), messages, messages)
def test_gcm(cpu, key, nonce, data, associated):
    aes, sealed = AES(key, cpu), aead.AESGCM(key).encrypt(nonce, data, associated)
    assert aes.gcm_seal(nonce, data, associated) == sealed
    assert aes.gcm_open(nonce, sealed, associated) == data
    with pytest.raises(TagError):
        aes.gcm_open(nonce, sealed, associated + b"\0")


@given(keys, sized(7, 13), messages, messages | sized(0xFEFE, 0xFF01), st.integers(2, 8))
def test_ccm(cpu, key, nonce, data, associated, half_tag):
    aes, tag = AES(key, cpu), 2 * half_tag
    sealed = aead.AESCCM(key, tag).encrypt(nonce, data, associated)
    assert aes.ccm_seal(nonce, data, associated, tag) == sealed
    assert aes.ccm_open(nonce, sealed, associated, tag) == data
    with pytest.raises(TagError):
        aes.ccm_open(nonce, sealed, associated + b"\0", tag)


@given(sized(32, 32) | sized(64, 64), sized(16, 16), sized(16, 600))
def test_xts(cpu, key, tweak, data):
    xts, cipher = XTS(key, cpu), openssl(key, modes.XTS(tweak), data)
    assert (xts.encrypt(tweak, data), xts.decrypt(tweak, cipher)) == (cipher, data)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda aes: AES(bytes(24)), "16 or 32 bytes"),
        (lambda aes: XTS(bytes(32)), "halves that differ"),
        (lambda aes: XTS(bytes(range(32))).encrypt(bytes(16), bytes(15)), "16 bytes to 16 MiB"),
        (lambda aes: XTS(bytes(range(32))).encrypt(bytes(16), bytes(2**24 + 1)), "16 MiB"),
        (lambda aes: aes.ecb_encrypt(bytes(17)), "whole blocks"),
        (lambda aes: aes.cbc_encrypt(bytes(15), b""), "must be 16 bytes"),
        (lambda aes: aes.gcm_seal(b"", b"x"), "not empty"),
        (lambda aes: aes.gcm_seal(bytes(12), b"x", tag_size=5), "a tag of"),
        (lambda aes: aes.ccm_seal(bytes(14), b"x"), "7 to 13"),
        (lambda aes: aes.ccm_seal(bytes(13), bytes(65536)), "size fits"),
    ],
)
def test_bad_arguments_are_named(call, words):
    with pytest.raises(InputError, match=words):
        call(AES(bytes(16)))


def test_the_generated_circuit_is_fresh(root):
    made = subprocess.check_output([sys.executable, root / "scripts/aes_sbox.py"], text=True)
    assert made == (root / "sdk/src/crypto/aes/generated/basis.inc").read_text()


@pytest.mark.parametrize("size", [511, 512, 2047, 2048, 2049, 2560 + 130, 9000])
@pytest.mark.parametrize("key_size", [16, 32])
def test_long_messages(cpu, key_size, size):
    draw = random.Random(size)
    key, nonce, data, associated = map(draw.randbytes, (key_size, 12, size, size // 2 + 1500))
    sealed = aead.AESGCM(key).encrypt(nonce, data, associated)
    assert AES(key, cpu).gcm_seal(nonce, data, associated) == sealed
    assert AES(key, cpu).gcm_open(nonce, sealed, associated) == data
    for counter in (bytes(16), nonce + b"\xff\xff\xff\xd0"):
        assert AES(key, cpu).ctr(counter, data) == openssl(key, modes.CTR(counter), data)
