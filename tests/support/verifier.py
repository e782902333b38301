"""The batch verifier on each back end, and cases whose verdicts OpenSSL gives."""

import random
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric import ec

from sigmote import ecdsa
from sigmote._core.native import ffi, lib, text
from support import openssl

PRIME = {"p256": 2**256 - 2**224 + 2**192 + 2**96 - 1, "secp256k1": 2**256 - 2**32 - 977}
LANES = {"portable": 1, "neon": 2, "avx2": 4, "avx512": 8, "avx512-ifma": 8}
_ECDSA = ec.ECDSA(openssl.PREHASHED)


@dataclass
class Answer:
    """The counts are of all batches so far."""

    verdicts: list[bool]
    with_table: int
    exceptional: int


@dataclass
class Installed:
    """The optimised library, through Python."""

    name: str
    cpu: int
    is_slow = False

    @contextmanager
    def start(self, curve, cache_bytes=256 << 20):
        verifier = ecdsa.new_verifier(curve, cache_bytes=cache_bytes, threads=1, cpu=self.cpu)
        # Another name would mean that this back end has failed its self-test.
        assert text(lib.sigmote_verifier_stats_of(verifier).backend) == self.name

        def ask(items):
            verdicts = ecdsa.verify_batch(curve, items, verifier)
            stats = lib.sigmote_verifier_stats_of(verifier)
            return Answer(verdicts, stats.with_table, stats.exceptional)

        yield ask


@dataclass
class Sanitized:
    """verify/tests/batch/driver.c"""

    name: str
    program: Path
    argument: str
    cpu = lib.sigmote_cpu_detect()
    is_slow = True

    @contextmanager
    def start(self, curve, cache_bytes=256 << 20):
        number = lib.sigmote_curve_id_of(ecdsa.CURVES[curve])
        command = [self.program, self.argument, str(number), str(cache_bytes)]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:

            def ask(items):
                process.stdin.write(b"%d\n" % len(items) + b"".join(map(ecdsa._pack, items)))
                process.stdin.flush()
                with_table, exceptional, verdicts = process.stdout.readline().decode().split()
                return Answer([v == "1" for v in verdicts], int(with_table), int(exceptional))

            yield ask
        assert process.returncode == 0


@lru_cache(maxsize=1024)
def _openssl_key(curve, point):
    return ec.EllipticCurvePublicKey.from_encoded_point(openssl.CURVES[curve], point)


def openssl_verdict(curve, item):
    point, digest, signature = item
    try:
        _openssl_key(curve, point).verify(openssl.to_der(signature), digest, _ECDSA)
    except (InvalidSignature, ValueError):
        return False
    return True


def warm_up(ask, items, times=5):
    """Earn the items' keys their tables, with signatures that take no time."""
    ask([(point, digest, bytes(64)) for point, digest, _ in items for _ in range(times)])


def _flip(rng, data, start=0):
    changed = bytearray(data)
    changed[rng.randrange(start, len(data))] ^= 1 << rng.randrange(8)
    return bytes(changed)


def _alter(rng, curve, point, digest, signature):
    n = openssl.ORDER[curve]
    r, s = signature[:32], signature[32:]
    edge = rng.choice([0, 1, n - 1, n, n + 1, PRIME[curve], 2**256 - 1]).to_bytes(32)
    match rng.randrange(10):
        case 0 | 1:
            return point, _flip(rng, digest), signature
        case 2 | 3:
            return point, digest, _flip(rng, signature)
        case 4:
            return _flip(rng, point, start=1), digest, signature
        case 5:
            return point, digest, rng.choice([edge + s, r + edge, s + r])
        case 6:  # The opposite point, or no encoding at all
            return (
                bytes([rng.choice([0, 1, 5, 2 + (point[-1] + 1) % 2])]) + point[1:33],
                digest,
                r + s,
            )
        case 7:
            return point[:1] + edge + point[33:], digest, signature
        case _:  # As valid as the low s
            return point, digest, r + (n - int.from_bytes(s)).to_bytes(32)


def seeded_batches(curve, seed, total, fresh_share=0.1):
    """Batches of all sizes, in which keys are busy, rare or new and four in ten are altered."""
    rng, out = random.Random(seed), ffi.new("sigmote_signature *")

    def new_key():
        key = ecdsa.software_key(curve, rng.randbytes(32))
        point = bytes(key.key.public_key)
        return key, point if rng.random() < 0.9 else bytes([2 + point[64] % 2]) + point[1:33]

    known = [new_key() for _ in range(max(3, total // 500))]

    def item():
        rank = int(len(known) ** rng.random()) - 1
        key, point = new_key() if rng.random() < fresh_share else known[rank]
        digest = rng.randbytes(32) if rng.random() < 0.99 else rng.choice([b"\0", b"\xff"]) * 32
        lib.sigmote_sign_digest(ffi.addressof(key, "key"), out, digest)
        signed = point, digest, ffi.buffer(out, 64)[:]
        return _alter(rng, curve, *signed) if rng.random() < 0.4 else signed

    while total > 0:
        size = min(total, int(2 ** rng.uniform(0, min(12, total.bit_length()))))
        yield [item() for _ in range(size)]
        total -= size
