"""Signing runs the same instructions, on the same addresses, whatever the key and the digest."""

import random

import pytest

from emulator import CORTEX_M4, RV32, Machine, link
from suites.mcu import _ours
from support import openssl

pytestmark = pytest.mark.system


def secrets(curve, count):
    order, chance = openssl.ORDER[curve], random.Random(count)
    edges = [1, 2, order - 1, 2**255]
    keys = [*edges, *(chance.randrange(1, order) for _ in range(count - len(edges)))]
    digests = [bytes(32), b"\xff" * 32, *(chance.randbytes(32) for _ in keys[2:])]
    return [(key.to_bytes(32), digest) for key, digest in zip(keys, digests, strict=True)]


@pytest.mark.parametrize("count", [12, pytest.param(1000, marks=pytest.mark.long)])
@pytest.mark.parametrize("curve", ["secp256k1", "p256"])
@pytest.mark.parametrize("profile", ["tiny", "balanced", "fast"])
@pytest.mark.parametrize("target", [CORTEX_M4, RV32], ids=lambda target: target.name)
def test_signing_leaves_one_trace(target, profile, curve, count):
    image = link(target, ["sign", f"{curve}_open"], _ours.objects(target, profile))
    machine, traces, signature = Machine(image, traced=True), set(), bytearray(65)
    key = machine.keep(bytes(256))
    for secret, digest in secrets(curve, count):
        opening = machine.call(f"{curve}_open", key, secret)
        signing = machine.call("sign", key, signature, digest)
        assert signature[:64] == openssl.low(curve, openssl.sign(curve, secret, digest))
        traces.add((opening.trace, signing.trace))
    assert len(traces) == 1
