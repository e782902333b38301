"""The batch verifier's verdict on recovery ids, against libsecp256k1 and the SDK's recovery."""

import random
from contextlib import suppress

import coincurve
import pytest

from sigmote import ecdsa
from sigmote.errors import SigmoteError


def recovered(digest, signature):
    with suppress(SigmoteError):
        return ecdsa.recover("secp256k1", digest, signature)
    return None


@pytest.mark.parametrize("cpu", [None, 31, 3, 0], ids=["best", "no IFMA", "AVX2", "portable"])
@pytest.mark.parametrize(("keys", "count"), [(1, 1), (3, 3), (1, 40), (300, 300)])
def test_only_the_right_recovery_id_passes(cpu, keys, count):
    noise = random.Random(count)
    signers = [coincurve.PrivateKey(noise.randbytes(32)) for _ in range(keys)]
    items, wanted = [], []
    for number in range(count):
        signer, digest = signers[number % keys], noise.randbytes(32)
        signature = signer.sign_recoverable(digest, hasher=None)
        change = noise.choice((0, 0, 0, 1, 1, 2, 8))
        signature = signature[:64] + bytes([signature[64] ^ change])
        digest = noise.randbytes(32) if number % 7 == 6 else digest
        items.append((signer.public_key.format(number % 5 == 4), digest, signature))
        wanted.append(not change and number % 7 != 6)
        assert wanted[-1] == (recovered(digest, signature) == signer.public_key.format(False))
    verifier = ecdsa.new_verifier("secp256k1", cpu=cpu)
    for _ in range(2):  # The second time a frequent key has its table.
        assert ecdsa.recovers(verifier, items) == wanted
    assert ecdsa.recovers(verifier, [(*items[0][:2], b"")]) == [False]
    assert ecdsa.recovers(verifier, []) == []
