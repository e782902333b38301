"""Whatever handles a secret runs the same instructions, on the same addresses, on each processor,
with gcc and with clang, and gives the right answer."""

import hmac
import itertools
import random
import re

import pytest
from cryptography.hazmat.primitives import cmac
from cryptography.hazmat.primitives.ciphers import Cipher, aead, algorithms, modes

from emulator.processors import PROCESSORS
from emulator.traced import Program, Request
from sigmote._core import toolchain
from support import openssl

pytestmark = pytest.mark.system

COMPILERS = ("gcc", "clang", "clang-22")
LEVELS = ("tiny -Os", "balanced -O2", "fast -O3", "balanced -O1", "tiny -O0")
USUAL = {
    "cortex-m0plus gcc tiny -Os",
    "cortex-m0plus gcc balanced -O2",
    "cortex-m0plus clang tiny -Os",
    "cortex-m0plus clang-22 balanced -O2",
    "cortex-m3 gcc balanced -O2",
    "cortex-m3 clang tiny -Os",
    "cortex-m3 clang-22 balanced -O2",
    "cortex-m33 clang balanced -O2",
    "rv32i gcc tiny -Os",
    "rv32imc clang balanced -O2",
    "esp8266 gcc tiny -Os",
    "esp8266 clang-22 fast -O3",
    "esp32 gcc balanced -O2",
    "aarch64-sha clang balanced -O2",
}
# clang 14 has neither Xtensa nor RV32E. The last would use MULUH, on Keccak's indices.
IMPOSSIBLE = ("esp8266 clang ", "esp32 clang ", "rv32emc clang ", "esp8266 clang-22 tiny -O0")
BUILDS = [
    pytest.param(build, marks=() if build in USUAL else pytest.mark.long)
    for build in map(" ".join, itertools.product(PROCESSORS, COMPILERS, LEVELS))
    if not build.startswith(IMPOSSIBLE)
]
BUILDS += ["cortex-m0plus gcc balanced -DSIGMOTE_PORTABLE -O2"]


@pytest.fixture(scope="module", params=BUILDS)
def build(request):
    name, *options = request.param.split()
    return name, Program(PROCESSORS[name], *options), options[-1]


def requests(name, curve):
    """Small, sparse, dense and random secrets."""
    chance, peer = random.Random(name), openssl.public_key(curve, b"\x07" * 32)
    edges = [1, 2**255, openssl.ORDER[curve] - 1]
    keys = [*(key.to_bytes(32) for key in edges), chance.randbytes(32), chance.randbytes(32)]
    digests = [bytes(32), b"\xff" * 32, *(chance.randbytes(32) for _ in keys[2:])]
    return [
        Request(name, curve, key, digest, chance.randbytes(32), peer)
        for key, digest in zip(keys, digests, strict=True)
    ]


def answers(build, name, curve="p256"):
    """Each request with its answer, once they are known to have left one trace."""
    asked = requests(name, curve)
    given = build[1].run(asked)
    assert len({(answer.trace, answer.instructions) for answer in given}) == 1
    return zip(asked, (answer.data for answer in given), strict=True)


@pytest.mark.parametrize("curve", openssl.CURVES)
def test_signing(build, curve):
    for r, data in answers(build, "sign", curve):
        assert data[:64] == openssl.low(curve, openssl.sign(curve, r.key, r.digest))
    for r, data in answers(build, "blinded", curve):
        assert openssl.verify(curve, openssl.public_key(curve, r.key), r.digest, data[:64])


@pytest.mark.parametrize("curve", openssl.CURVES)
def test_keys(build, curve):
    for _, data in answers(build, "generate", curve):
        assert data[32:97] == openssl.public_key(curve, data[:32])
    for r, data in answers(build, "ecdh", curve):
        assert data[:32] == openssl.ecdh(curve, r.key, r.peer)


def test_hashes_and_hex(build):
    for r, data in answers(build, "hashes"):
        tags = (hmac.digest(r.key, r.digest[:31], h)[:16] for h in ("sha256", "sha512", "sha3_256"))
        assert data[:48] == b"".join(tags)
    for r, data in answers(build, "hex"):
        assert data[:96] == r.key.hex().encode() + r.key


def test_ciphers(build):
    for r, data in answers(build, "ciphers"):
        message = r.noise[:13], r.digest[:16], r.noise[:21]
        mac = cmac.CMAC(algorithms.AES(r.key))
        mac.update(r.digest[:15])
        xts = Cipher(algorithms.AES(r.noise), modes.XTS(r.key[:16])).encryptor().update(r.digest)
        sealed = aead.AESGCM(r.key).encrypt(*message) + aead.AESCCM(r.key).encrypt(*message)
        assert data[:112] == sealed + mac.finalize() + xts


def test_hpke(build):
    assert len({data for _, data in answers(build, "hpke")}) == len(requests("hpke", "p256"))


@pytest.mark.parametrize("leak", ["leak_branch", "leak_address"])
def test_a_planted_leak_is_found(build, leak):
    assert len({answer.trace for answer in build[1].run(requests(leak, "p256"))}) > 1


def test_long_multiplies_are_only_where_their_time_is_constant(build):
    """A trace does not show one that ends early. The program holds all that was run, and no more
    than it can call."""
    name, program, level = build
    objdump = PROCESSORS[name].gcc.program.replace("gcc", "objdump")
    code = toolchain.run([objdump, "-d", program.path])
    if level == "-O0":  # Keccak's indices modulo 5 are then worked out, by multiplying.
        code = re.sub(r"<permute_portable>:\n(.+\n)+", "", code)
    found = re.findall(r"\t([us]m(?:ull|ulh|lal|aal)|mul[us]?h)\w*\t", code)
    trusted = ("cortex-m4", "cortex-m33", "rv32imc", "rv32emc", "aarch64")
    assert bool(found) == name.startswith(trusted)  # objdump does not know the ESP32's.
