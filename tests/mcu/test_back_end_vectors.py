"""The published vectors on the back ends for Armv6-M, AArch64 and Xtensa, called directly. No C
library is needed for that, and Xtensa's windowed convention has none."""

import pytest

from curves.test_vectors import (  # noqa: F401
    fields,
    nist_signatures,
    point,
    recoverable,
    signatures,
)
from emulator import TARGETS, Machine, link
from hashes.test_vectors import KNOWN_ANSWERS, known_answers
from suites.mcu import _ours
from support import openssl

pytestmark = pytest.mark.system

BUILDS = ["cortex-m0 balanced", "aarch64 fast", "aarch64-sha fast"]
BUILDS += ["xtensa balanced", "xtensa-windowed balanced"]
ENTRIES = ["sign", "sign_with_nonce", "verify", "secp256k1_open", "p256_open"]
ENTRIES += ["sigmote_sha256", "sigmote_keccak256"]
ALL = pytest.param(1, marks=pytest.mark.long)


@pytest.fixture(scope="module", params=BUILDS)
def machine(request):
    name, profile = request.param.split()
    return Machine(link(TARGETS[name], ENTRIES, _ours.objects(TARGETS[name], profile)))


def opened(machine, curve, secret):
    key = bytearray(256)
    machine.call(f"{curve}_open", key, secret)
    return bytes(key)


@pytest.mark.parametrize("step", [500, ALL])
def test_secp256k1(machine, signatures, step):  # noqa: F811
    for case in signatures["valid"][::step]:
        (secret, digest), signature = fields(case, "d", "m"), bytearray(65)
        key, public_key = (
            opened(machine, "secp256k1", secret),
            openssl.public_key("secp256k1", secret),
        )
        machine.call("sign", key, signature, digest)
        assert signature == recoverable(case)
        assert machine.call("verify", key, public_key, digest, signature).value == 1


@pytest.mark.parametrize("step", [40, ALL])
def test_p256(machine, shared, step):
    for case, digest, expected in list(nist_signatures(shared / "vectors/nist/ecdsa/SigGen.txt"))[
        ::step
    ]:
        (secret, nonce), signature = fields(case, "d", "k"), bytearray(65)
        key = opened(machine, "p256", secret)
        machine.call("sign_with_nonce", key, signature, digest, nonce)
        assert signature[:64] == openssl.low("p256", expected)
        assert machine.call("verify", key, point(case), digest, expected).value == 1
        assert machine.call("verify", key, point(case), digest[::-1], expected).value == 0


@pytest.mark.parametrize("name", ["sha256", "keccak256"])
def test_hashes(machine, shared, name):
    files = [shared / "vectors" / file for file, each in KNOWN_ANSWERS.items() if each == name]
    assert len(files) == 2
    for message, expected in (case for file in files for case in known_answers(file)):
        digest = bytearray(32)
        machine.call(f"sigmote_{name}", digest, message, len(message))
        assert digest == expected


def test_the_sha_instructions_run_only_where_the_system_reports_them():
    def spent(name):
        image = link(TARGETS[name], ["sigmote_sha256"], _ours.objects(TARGETS[name], "fast"))
        return Machine(image).call("sigmote_sha256", bytearray(32), b"abc", 3).by_function()

    assert "sigmote_sha256_blocks_armv8" in spent("aarch64-sha")
    assert "sigmote_sha256_blocks_armv8" not in spent("aarch64")
