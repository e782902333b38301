"""`sigmote.hashes` against hashlib, pycryptodome and a plain Keccak."""

import copy
import hashlib
import hmac
import io
import itertools
import random
from functools import reduce
from operator import xor

import pytest
from Crypto.Hash import keccak
from hypothesis import given, settings
from hypothesis import strategies as st

from sigmote import hashes
from sigmote._core.native import ffi, lib
from sigmote.errors import InputError

STANDARD = [name for name in hashes.NAMES if not name.startswith(("keccak-", "photon"))]
SMALL = [name for name in hashes.NAMES if name.startswith("keccak-")]
SIZES = st.integers(0, 700)


def peer(name, data):
    if name.startswith("keccak"):
        return keccak.new(data=data, digest_bits=int(name[6:])).digest()
    if name.startswith("shake"):
        return hashlib.new(name.replace("shake", "shake_"), data).digest(int(name[5:]) // 4)
    return hashlib.new(name.replace("-", "_"), data).digest()


def plain_keccak_f(state):
    """FIPS 202's algorithms 1 to 7 on 25 lanes of whole bytes."""
    size = len(state) // 25
    width = 8 * size
    a = {(i % 5, i // 5): int.from_bytes(state[size * i :][:size], "little") for i in range(25)}

    def rotate(lane, by):
        return (lane << by % width | lane >> -by % width) % (1 << width)

    register = 1
    for _ in range(10 + 2 * width.bit_length()):
        parity = [reduce(xor, (a[x, y] for y in range(5))) for x in range(5)]
        a = {(x, y): v ^ parity[x - 1] ^ rotate(parity[(x + 1) % 5], 1) for (x, y), v in a.items()}
        b, (x, y) = {(0, 0): a[0, 0]}, (1, 0)
        for t in range(24):
            b[y, (2 * x + 3 * y) % 5] = rotate(a[x, y], (t + 1) * (t + 2) // 2)
            x, y = y, (2 * x + 3 * y) % 5
        a = {(x, y): b[x, y] ^ ~b[(x + 1) % 5, y] & b[(x + 2) % 5, y] for x, y in b}
        for j in range(7):
            a[0, 0] ^= ((register & 1) << 2**j - 1) % (1 << width)
            register = (register << 1 ^ (register >> 7) * 0x71) % 256
    return b"".join(a[i % 5, i // 5].to_bytes(size, "little") for i in range(25))


def plain_keccak(rate_bits, capacity_bits, digest_bits, data):
    rate, state = rate_bits // 8, bytes((rate_bits + capacity_bits) // 8)
    padded = bytearray(data + b"\x01" + bytes(-(len(data) + 1) % rate))
    padded[-1] |= 0x80
    for at in range(0, len(padded), rate):
        block = padded[at : at + rate].ljust(len(state), b"\0")
        state = plain_keccak_f(bytes(map(xor, state, block)))
    out = state[:rate]
    while 8 * len(out) < digest_bits:
        state = plain_keccak_f(state)
        out += state[:rate]
    return out[: digest_bits // 8]


@pytest.mark.parametrize("name", STANDARD)
@settings(max_examples=30)
@given(sizes=st.lists(SIZES, max_size=5), cpu=st.integers(0, 63))
def test_any_pieces_agree_with_a_peer(name, sizes, cpu):
    running, whole = hashes.new(name, cpu=cpu), b""
    for size in sizes:
        piece = random.Random(size).randbytes(size)
        running.update(piece)
        whole += piece
        assert running.digest() == peer(name, whole)
    assert running.hexdigest() == peer(name, whole).hex()


@pytest.mark.parametrize("name", ["sha256", "sha512", "keccak256"])
def test_one_call_at_every_size(name):
    data, out = random.Random(1).randbytes(700), ffi.new("uint8_t[64]")
    for size in range(len(data)):
        getattr(lib, f"sigmote_{name}")(out, data, size)
        assert bytes(out).startswith(peer(name, data[:size]))


def test_the_plain_keccak_is_right():
    assert plain_keccak(1088, 512, 256, bytes(200)) == peer("keccak256", bytes(200))


@pytest.mark.parametrize("name", [*SMALL, "keccak-r144c256-256", "keccak-r72c128-128"])
def test_small_keccak(name):
    rate, capacity, digest = map(int, name[8:].replace("c", "-").split("-"))
    for size in (0, rate // 8 - 1, rate // 8, 2 * rate // 8 + 1):
        data = random.Random(size).randbytes(size)
        assert hashes.new(name, data).digest() == plain_keccak(rate, capacity, digest, data)


def test_photon_check_value(cpu):
    title = b"The PHOTON Lightweight Hash Functions Family"
    assert hashes.new("photon-80", title, cpu=cpu).hexdigest() == "07d1723459751e368532"


@pytest.mark.parametrize("name", ["sha256", "keccak256", "sha3-512"])
@settings(max_examples=60)
@given(sizes=st.lists(SIZES, max_size=40), cpu=st.integers(0, 63))
def test_many(name, sizes, cpu):
    messages = [random.Random(i).randbytes(size) for i, size in enumerate(sizes)]
    assert hashes.many(name, iter(messages), cpu=cpu) == [peer(name, m) for m in messages]


def test_shake_gives_any_length(cpu):
    for bits, length in itertools.product((128, 256), (0, 1, 135, 136, 137, 168, 169, 1000)):
        expected = hashlib.new(f"shake_{bits}", b"abc").hexdigest(length)
        assert hashes.new(f"shake{bits}", b"abc", cpu=cpu).hexdigest(length) == expected


@pytest.mark.parametrize("name", ["sha224", "sha384", "sha3_256", "sha3_512"])
def test_hashlib_habits(name):
    ours, theirs = hashes.new(name), hashlib.new(name)
    assert (ours.digest_size, ours.block_size) == (theirs.digest_size, theirs.block_size)
    tag = hmac.new(b"key", b"text", lambda data=b"": hashes.new(name, data)).digest()
    assert tag == hmac.digest(b"key", b"text", name)
    assert hashlib.file_digest(io.BytesIO(b"abc"), ours.copy).digest() == peer(name, b"abc")


@pytest.mark.parametrize("duplicate", [hashes.Hash.copy, copy.copy])
def test_a_copy_goes_its_own_way(duplicate):
    first = hashes.keccak256(b"a")
    second = duplicate(first)
    first.update(bytearray(b"b"))
    second.update(memoryview(b"c"))
    assert (first.digest(), second.digest()) == (peer("keccak256", b"ab"), peer("keccak256", b"ac"))


@pytest.mark.parametrize(
    ("typed", "name"), [("SHA-256", "sha256"), ("sha3_256", "sha3-256"), ("PHOTON80", "photon-80")]
)
def test_other_spellings(typed, name):
    assert hashes.new(typed).name == name


def test_bad_arguments():
    for name in ("md5", "", "keccak-r40c160-7", "keccak-r41c159-80"):
        with pytest.raises(InputError, match="use one of sha224"):
            hashes.new(name)
    with pytest.raises(InputError, match="32 bytes only"):
        hashes.sha256().digest(16)
    with pytest.raises(InputError, match="cannot be -1 bytes"):
        hashes.new("shake128").digest(-1)
    with pytest.raises(TypeError):
        hashes.new("sha256", "text")
