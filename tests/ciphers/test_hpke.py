"""HPKE and sealed batches, in both directions with pyhpke and with `cryptography`."""

import hashlib

import pytest
from cryptography.hazmat.primitives import hpke as pyca
from cryptography.hazmat.primitives.asymmetric import ec
from hypothesis import given, settings
from hypothesis import strategies as st
from pyhpke import AEADId, CipherSuite, KDFId, KEMId

from sigmote import batch, hpke, sealed
from sigmote._core.native import ffi, lib
from sigmote.aes import TagError
from sigmote.errors import InputError
from sigmote.keystore import Key
from support.registry import make_rows

SUITE = CipherSuite.new(KEMId.DHKEM_P256_HKDF_SHA256, KDFId.HKDF_SHA256, AEADId.AES128_GCM)
KEY = Key("p256", bytes(range(32)))
PUBLIC = SUITE.kem.deserialize_public_key(KEY.public_key)
PRIVATE = SUITE.kem.deserialize_private_key(KEY.secret)
INFO = b"sigmote sealed batch 1"
ROWS = batch.encode(bytes(16), batch.Head(), make_rows(5))

texts = st.binary(max_size=200)


@settings(max_examples=30)
@given(texts, texts)
def test_with_cryptography(data, info):
    suite = pyca.Suite(pyca.KEM.P256, pyca.KDF.HKDF_SHA256, pyca.AEAD.AES_128_GCM)
    private = ec.derive_private_key(int.from_bytes(KEY.secret), ec.SECP256R1())
    assert suite.decrypt(hpke.encrypt(KEY.public_key, data, info), private, info) == data
    message = suite.encrypt(data, private.public_key(), info)
    assert hpke.decrypt(KEY.secret, message, info) == data
    with pytest.raises(TagError):
        hpke.decrypt(KEY.secret, message, info, associated=b"x")


@settings(max_examples=30)
@given(st.binary(min_size=32, max_size=32), texts, st.lists(st.tuples(texts, texts), max_size=4))
def test_the_same_seed_gives_pyhpke_the_same_bytes(seed, info, messages):
    context, enc = ffi.new("sigmote_hpke *"), ffi.new("uint8_t[65]")
    assert not lib.sigmote_hpke_sender(context, enc, KEY.public_key, seed, info, len(info))
    ephemeral = SUITE.kem.derive_key_pair(seed)
    their_enc, theirs = SUITE.create_sender_context(PUBLIC, info, eks=ephemeral)
    assert bytes(enc) == their_enc
    for data, associated in messages:
        out = ffi.new("uint8_t[]", len(data) + 16)
        assert not lib.sigmote_hpke_seal(context, out, data, len(data), associated, len(associated))
        assert bytes(out) == theirs.seal(data, associated)


def test_pyhpke_opens_a_batch_as_the_format_describes_it():
    data = sealed.Sealer(KEY.public_key).seal(ROWS)
    assert data[:54] == b"\1\2" + ROWS[2:54]
    assert data[54:59] == b"\1" + hashlib.sha256(KEY.public_key).digest()[:4]
    context = SUITE.create_recipient_context(data[59:124], PRIVATE, INFO)
    assert context.open(data[124:], data[:54]) == ROWS[54:]


def test_a_batch_that_pyhpke_sealed_opens():
    header = b"\1\2" + ROWS[2:54]
    enc, context = SUITE.create_sender_context(PUBLIC, INFO)
    prefix = b"\1" + bytes.fromhex(sealed.key_id(KEY.public_key))
    assert (
        sealed.unseal(KEY.secret, header + prefix + enc + context.seal(ROWS[54:], header)) == ROWS
    )


def test_each_sealing_differs_and_only_its_key_opens_it():
    sealer = sealed.Sealer(KEY.public_key)
    assert sealer.seal(ROWS) != sealer.seal(ROWS)
    with pytest.raises(InputError, match=f"key with id {sealed.key_id(KEY.public_key)}"):
        sealed.unseal(Key.generate("p256").secret, sealer.seal(ROWS))
