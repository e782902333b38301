import hashlib

import pytest

from sigmote.hw.ecc import cases
from sigmote.platform import checks, design, sources
from sigmote.platform.jobs import Job
from sigmote.platform.simulator import simulate


@pytest.mark.system
def test_the_provider_signs_on_the_model():
    examples = sources() / "examples"
    job = Job("program", 64, program=str(examples / "signer.c"))
    [result] = simulate(design.load(examples / "signer.toml"), [job])
    x, y, r, s = (int.from_bytes(result.output[at : at + 32]) for at in range(1, 129, 32))
    digest = int.from_bytes(hashlib.sha256(checks.payload(64)).digest())
    assert cases.verification(0, (x, y), digest, r, s).answer == (1,)
    # A public key and a signature, at 25 MHz.
    assert 470_000 < result.busy_ns["signer"] / 40 < 490_000
