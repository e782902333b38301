"""Both models of the tile against other people's cryptography, and the fast one against the RTL."""

import hashlib
import hmac
import random
import struct

import coincurve
import pytest
from Crypto.Hash import keccak
from cryptography.hazmat.primitives import cmac, hashes
from cryptography.hazmat.primitives.asymmetric import ec, utils
from cryptography.hazmat.primitives.ciphers import Cipher, aead, algorithms, modes

from support.remote import remote, rv32
from support.tile_jobs import TILE, Tile

pytestmark = pytest.mark.system

HASHES = ("sha224", "sha256", "sha384", "sha512", "sha3_224", "sha3_256", "sha3_384", "sha3_512")
CURVES = {TILE.CURVE_SECP256K1: ec.SECP256K1(), TILE.CURVE_P256: ec.SECP256R1()}
DATA = random.Random(1).randbytes(8192)
KEY, IV = DATA[100:132], DATA[200:216]


@pytest.fixture(scope="module", params=["tile", "tile-rtl"])
def tile(request):
    with remote(rv32(tile={"preset": "tile", "model": request.param})) as guest:
        yield Tile(guest)


def good(done):
    assert done.status == TILE.CODE_OK
    return done


def coordinates(key):
    numbers = key.public_key().public_numbers()
    return numbers.x.to_bytes(32) + numbers.y.to_bytes(32)


@pytest.mark.parametrize("name", HASHES)
def test_hashes_and_hmac_whole_and_in_parts(tile, name):
    algorithm, block = HASHES.index(name) + 1, hashlib.new(name).block_size
    for size in (0, block - 9, block - 1, 2 * block + 5):
        done = good(tile.run(TILE.OP_HASH, algorithm, source=DATA[:size], skew=size % 7))
        assert done.result.startswith(hashlib.new(name, DATA[:size]).digest())
    for key in (KEY, DATA[:200]):
        job = {"op": TILE.OP_HMAC, "algorithm": algorithm, "key": key}
        state = good(tile.run(**job, flags=TILE.FLAG_SAVE, source=DATA[:block])).result
        rest = {"source": DATA[block:300], "pieces": 3, "iv": state, "iv_size": 0}
        done = good(tile.run(**job, flags=TILE.FLAG_RESTORE, **rest))
        assert done.result.startswith(hmac.digest(key, DATA[:300], name))


@pytest.mark.parametrize("key", [KEY[:16], KEY])
def test_aes_modes(tile, key):
    def both_ways(mode, plain, expected, tag=b"", key=key, **job):
        done = good(tile.run(TILE.OP_AES, mode, key=key, source=plain, tag_size=len(tag), **job))
        assert (done.destination, done.result[: len(tag)]) == (expected, tag)
        job |= {"key": key, "source": expected, "flags": TILE.FLAG_DECRYPT}
        assert good(tile.run(TILE.OP_AES, mode, tag=tag, **job)).destination == plain
        if tag:
            assert tile.run(TILE.OP_AES, mode, tag=tag[::-1], **job).status == TILE.CODE_TAG

    def encrypted(mode, size, key=key):
        return DATA[:size], Cipher(algorithms.AES(key), mode).encryptor().update(DATA[:size])

    both_ways(TILE.MODE_ECB, *encrypted(modes.ECB(), 48))
    both_ways(TILE.MODE_CBC, *encrypted(modes.CBC(IV), 48), iv=IV)
    both_ways(TILE.MODE_CTR, *encrypted(modes.CTR(IV), 41), iv=IV)
    double = DATA[: 2 * len(key)]
    for size in (32, 45):
        both_ways(TILE.MODE_XTS, *encrypted(modes.XTS(IV), size, double), iv=IV, key=double)
    for mode, peer in ((TILE.MODE_GCM, aead.AESGCM), (TILE.MODE_CCM, aead.AESCCM)):
        sealed = peer(key).encrypt(IV[:12], DATA[:37], DATA[50:70])
        both_ways(mode, DATA[:37], sealed[:37], sealed[37:], iv=IV[:12], aad=DATA[50:70])
    mac = cmac.CMAC(algorithms.AES(key))
    mac.update(DATA[:37])
    done = good(tile.run(TILE.OP_AES, TILE.MODE_CMAC, key=key, source=DATA[:37], tag_size=16))
    assert done.result.startswith(mac.finalize())
    job = {"key": key, "iv": IV, "source": DATA[:32], "flags": TILE.FLAG_SAVE}
    done = good(tile.run(TILE.OP_AES, TILE.MODE_CBC, **job))
    assert done.result.startswith(done.destination[16:])


def test_a_sealed_key_signs_survives_wrapping_and_serves_nothing_else(tile):
    curve = TILE.CURVE_SECP256K1
    sealed = {"slot": 3, "flags": TILE.FLAG_SLOT, "source": DATA[:200]}
    sign = {"op": TILE.OP_SIGN, "algorithm": curve, "hash": TILE.HASH_KECCAK256, **sealed}
    digest = keccak.new(data=DATA[:200], digest_bits=256).digest()
    expected = coincurve.PrivateKey(KEY).sign_recoverable(digest, hasher=None)
    good(tile.run(TILE.OP_KEY_LOAD, curve, slot=3, key=KEY, purpose=TILE.OP_SIGN))
    assert good(tile.run(**sign)).result[:65] == expected
    assert tile.run(TILE.OP_HMAC, curve, **sealed).status == TILE.CODE_PURPOSE
    wrapped = good(tile.run(TILE.OP_KEY_WRAP, slot=3)).result[:112]
    assert tile.run(TILE.OP_KEY_UNWRAP, slot=3, source=wrapped).status == TILE.CODE_SLOT_FULL
    good(tile.run(TILE.OP_KEY_ERASE, slot=3))
    assert tile.run(**sign).status == TILE.CODE_SLOT_EMPTY
    repurposed = bytes([TILE.OP_MULTIPLY]) + wrapped[1:]
    assert tile.run(TILE.OP_KEY_UNWRAP, slot=3, source=repurposed).status == TILE.CODE_TAG
    good(tile.run(TILE.OP_KEY_UNWRAP, slot=3, source=wrapped))
    assert good(tile.run(**sign)).result[:65] == expected


def test_the_state_of_a_sealed_hmac_key_leaves_wrapped(tile):
    good(tile.run(TILE.OP_KEY_LOAD, TILE.HASH_SHA256, slot=1, key=KEY, purpose=TILE.OP_HMAC))
    job = {"op": TILE.OP_HMAC, "algorithm": TILE.HASH_SHA256, "slot": 1}
    state = good(tile.run(**job, flags=TILE.FLAG_SLOT | TILE.FLAG_SAVE, source=DATA[:64])).result
    job |= {"flags": TILE.FLAG_SLOT | TILE.FLAG_RESTORE, "source": DATA[64:99], "iv_size": 0}
    assert good(tile.run(**job, iv=state)).result[:32] == hmac.digest(KEY, DATA[:99], "sha256")
    assert tile.run(**job, iv=bytes([state[0] ^ 1]) + state[1:]).status == TILE.CODE_TAG


@pytest.mark.parametrize("curve", CURVES)
def test_public_keys_verification_and_key_agreement(tile, curve):
    ours, theirs = (ec.derive_private_key(int.from_bytes(k), CURVES[curve]) for k in (KEY, IV))
    assert good(tile.run(TILE.OP_PUBLIC_KEY, curve, key=KEY)).result[:64] == coordinates(ours)
    done = good(tile.run(TILE.OP_MULTIPLY, curve, key=KEY, source=coordinates(theirs)))
    assert done.result[:32] == ours.exchange(ec.ECDH(), theirs.public_key())
    r, s = utils.decode_dss_signature(ours.sign(DATA[:50], ec.ECDSA(hashes.SHA256())))
    job = {"key": coordinates(ours), "iv": r.to_bytes(32) + s.to_bytes(32)}
    for size, status in ((50, TILE.CODE_OK), (51, TILE.CODE_BAD_SIGNATURE)):
        done = tile.run(TILE.OP_VERIFY, curve, **job, source=DATA[:size], hash=TILE.HASH_SHA256)
        assert done.status == status


@pytest.mark.parametrize(
    ("job", "status"),
    [
        ({"op": 99}, "BAD_DESCRIPTOR"),
        ({"op": TILE.OP_HASH, "algorithm": 10}, "BAD_DESCRIPTOR"),
        (
            {"op": TILE.OP_HASH, "algorithm": 2, "flags": TILE.FLAG_SAVE, "size": 5},
            "BAD_DESCRIPTOR",
        ),
        ({"op": TILE.OP_AES, "algorithm": TILE.MODE_ECB, "key": KEY, "size": 5}, "BAD_DESCRIPTOR"),
        ({"op": TILE.OP_HASH, "algorithm": 2, "size": 9, "source_address": 0x1000}, "WINDOW"),
        ({"op": TILE.OP_PUBLIC_KEY, "algorithm": 1, "key": bytes(32)}, "BAD_KEY"),
        ({"op": TILE.OP_MULTIPLY, "algorithm": 2, "key": KEY, "source": DATA[:64]}, "BAD_POINT"),
    ],
)
def test_refusals(tile, job, status):
    assert tile.run(**job).status == getattr(TILE, f"CODE_{status}")


def test_memory_that_is_not_there_is_a_bus_error(tile):
    second = 0x10
    tile.guest.write(TILE.WINDOW_LAST + second, 0x10000)
    tile.guest.write(TILE.WINDOW_ACCESS + second, TILE.WINDOW_ACCESS_READ)
    status = tile.run(TILE.OP_HASH, 2, size=9, source_address=0x1000).status
    tile.guest.write(TILE.WINDOW_ACCESS + second, 0)
    assert status == TILE.CODE_BUS_ERROR


def test_programmed_io_on_the_second_queue(tile):
    guest, second = tile.guest, 0x40
    request = struct.pack(
        "<BBHBBBB3II24x", TILE.OP_AES, TILE.MODE_ECB, 0, 0, 32, 0, 0, 0, 0, 0, 160
    )
    words, answer = list(memoryview(request + KEY + DATA[:160]).cast("I")), b""
    guest.write(TILE.QUEUE_SETUP + second, TILE.QUEUE_SETUP_ENABLE | TILE.QUEUE_SETUP_PIO)
    guest.write(TILE.QUEUE_TAIL + second, 1)
    while (status := guest.read(TILE.QUEUE_STATUS + second)) & TILE.QUEUE_STATUS_BUSY:
        for _ in range(min(status >> TILE.QUEUE_STATUS_ROOM_SHIFT & 31, len(words))):
            guest.write(TILE.QUEUE_DATA_IN + second, words.pop(0))
        for _ in range(status >> TILE.QUEUE_STATUS_READY_SHIFT):
            answer += guest.read(TILE.QUEUE_DATA_OUT + second).to_bytes(4, "little")
    assert status & TILE.QUEUE_STATUS_CODE_MASK == TILE.CODE_OK
    assert answer == Cipher(algorithms.AES(KEY), modes.ECB()).encryptor().update(DATA[:160])
