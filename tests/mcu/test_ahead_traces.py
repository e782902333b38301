"""Signing ahead and blinding run the same instructions, on the same addresses, for any key."""

import random

import pytest

from emulator import CORTEX_M4, RV32, Machine, link
from sigmote import ecdsa
from suites.mcu import ahead


@pytest.mark.system
@pytest.mark.parametrize("way", ["preparing", "blinded"])
@pytest.mark.parametrize("target", [CORTEX_M4, RV32], ids=lambda target: target.name)
def test_one_trace(target, way):
    image = link(target, ["sign", "secp256k1_open"], ahead.objects(target, way))
    machine, chance, traces = Machine(image, traced=True), random.Random(1), set()
    keys, signature = machine.keep(bytes(1024)), bytearray(65)
    for _ in range(8):
        secret, digest = chance.randbytes(32), chance.randbytes(32)
        machine.call("secp256k1_open", keys, secret)
        traces.add(machine.call("sign", keys, signature, digest).trace)
        made = bytes(signature[:64])
        assert ecdsa.verify("secp256k1", ecdsa.public_key("secp256k1", secret), digest, made)
        assert made != ecdsa.sign("secp256k1", secret, digest), "it fell back to RFC 6979"
    assert len(traces) == 1
