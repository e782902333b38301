"""Made-up transactions for simulations."""

import hashlib
from random import Random

from sigmote.hw.block.packets import Signed
from sigmote.hw.verifier.jobs import ORDER, Signer


def signed(signer: Signer, message: bytes, high_s: bool = False) -> Signed:
    job = signer.sign(int.from_bytes(hashlib.sha256(message).digest()))
    s = (max if high_s else min)(job.s, ORDER - job.s)
    key = b"\4" + job.x.to_bytes(32) + job.y.to_bytes(32)
    return Signed(message, key, job.r.to_bytes(32) + s.to_bytes(32))


def endorsed(random: Random, creator: Signer, endorsers: list[Signer]) -> list[Signed]:
    """Messages of about the sizes that Fabric signs."""
    payload = signed(creator, random.randbytes(random.randrange(3000, 4000)))
    return [payload, *(signed(x, random.randbytes(random.randrange(900, 1200))) for x in endorsers)]
