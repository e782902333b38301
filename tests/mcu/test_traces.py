"""Signing runs the same instructions, on the same addresses, whatever the key and the digest."""

import random
from pathlib import Path

import pytest

from emulator import TARGETS, Machine, link, sdk
from suites.mcu import _ours
from support import openssl

pytestmark = pytest.mark.system

PROFILES = ("tiny", "balanced", "fast")
LEAVES = ["cortex-m0 balanced", "aarch64 fast", "xtensa balanced", "xtensa-windowed balanced"]
BUILDS = [*LEAVES, *(f"{name} {profile}" for name in ("cortex-m4", "rv32") for profile in PROFILES)]


def secrets(curve, count):
    order, chance = openssl.ORDER[curve], random.Random(count)
    edges = [1, 2, order - 1, 2**255]
    keys = [*edges, *(chance.randrange(1, order) for _ in range(count - len(edges)))]
    digests = [bytes(32), b"\xff" * 32, *(chance.randbytes(32) for _ in keys[2:])]
    return [(key.to_bytes(32), digest) for key, digest in zip(keys, digests, strict=True)]


def traces(build, curve, count, *more):
    """`more` are further inputs of the linker."""
    name, profile = build.split()
    objects = [*_ours.objects(TARGETS[name], profile), *more]
    machine = Machine(link(TARGETS[name], ["sign", f"{curve}_open"], objects), traced=True)
    key, found, signature = machine.keep(bytes(256)), set(), bytearray(65)
    for secret, digest in secrets(curve, count):
        opening = machine.call(f"{curve}_open", key, secret)
        signing = machine.call("sign", key, signature, digest)
        assert signature[:64] == openssl.low(curve, openssl.sign(curve, secret, digest))
        found.add((opening.trace, signing.trace))
    return found


@pytest.mark.parametrize("count", [8, pytest.param(1000, marks=pytest.mark.long)])
@pytest.mark.parametrize("curve", ["secp256k1", "p256"])
@pytest.mark.parametrize("build", BUILDS)
def test_signing_leaves_one_trace(build, curve, count):
    assert len(traces(build, curve, count)) == 1


@pytest.mark.parametrize("leak", ["ADDRESS", "BRANCH"])
@pytest.mark.parametrize("build", LEAVES)
def test_a_leak_planted_in_a_leaf_is_found(build, leak):
    name, profile = build.split()
    source = Path(__file__).with_name("leaky_scan.c")
    planted = sdk(TARGETS[name], profile, [source], layers=[], flags=[f"-DLEAK_{leak}"])
    assert len(traces(build, "secp256k1", 5, *planted, "-Wl,--wrap=sigmote_point_scan")) == 5
