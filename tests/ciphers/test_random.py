import hashlib
import random
from itertools import accumulate
from math import ceil, comb

import pytest

from sigmote import ecdsa
from sigmote._core.native import ffi, lib
from sigmote.errors import SigmoteError


def drbg_cases(path):
    """The SHA-256 cases, as lists: a case names some of its steps twice."""
    section = ""
    for block in path.read_text().split("\n\n"):
        lines = [line for line in block.splitlines() if line and not line.startswith("#")]
        section = next((line for line in lines if line.startswith("[SHA")), section)
        steps = [line.partition(" =") for line in lines if not line.startswith("[")]
        if steps and section == "[SHA-256]":
            yield [(name, bytes.fromhex(value)) for name, _, value in steps[1:]]


@pytest.mark.parametrize("folder", ["no_reseed", "pr_false", "pr_true"])
def test_hmac_drbg_vectors(shared, folder):
    cases = list(drbg_cases(shared / "vectors/nist/drbg" / folder / "HMAC_DRBG.rsp"))
    assert len(cases) == 48
    drbg, out = ffi.new("sigmote_drbg *"), ffi.new("uint8_t[128]")
    for (_, entropy), (_, nonce), (_, personal), *steps, (_, expected) in cases:
        assert not lib.sigmote_drbg_init(drbg, entropy + nonce, 48, personal, len(personal))
        values = [value for _, value in steps]
        if folder == "pr_false":
            seed, extra, *values = values
            assert not lib.sigmote_drbg_reseed(drbg, seed, len(seed), extra, len(extra))
        while values:
            extra = values.pop(0)
            if folder == "pr_true":
                assert not lib.sigmote_drbg_reseed(drbg, values.pop(0), 32, extra, len(extra))
                extra = b""
            assert not lib.sigmote_drbg_generate(drbg, out, 128, extra, len(extra))
        assert bytes(out) == expected


def proportion_cutoff(bits, alarm_bits):
    """1 + CRITBINOM(512, 2^-bits, 1 - 2^-alarm_bits), exactly."""
    tails = accumulate(comb(512, k) * (2**bits - 1) ** k for k in range(513))
    return 513 - sum(tail << alarm_bits <= 2 ** (512 * bits) for tail in tails)


def test_cutoffs_follow_the_standard():
    # SP 800-90B, table 2, which is for 2^-20.
    assert [proportion_cutoff(bits, 20) for bits in (1, 2, 4, 8)] == [311, 177, 62, 13]
    health = ffi.new("sigmote_health *")
    for bits in range(1, 9):
        assert not lib.sigmote_health_init(health, bits)
        assert health.proportion_cutoff == proportion_cutoff(bits, 40)
        assert health.repetition_cutoff == 1 + ceil(40 / bits)


class Source:
    def __init__(self, draw):
        def read(context, out, size):
            ffi.memmove(out, data := draw(size), size)
            self.given += data
            return lib.SIGMOTE_OK

        self.given = b""
        self._read = ffi.callback("sigmote_status(void *, uint8_t *, size_t)", read)
        self.native = ffi.new("sigmote_entropy *", (ffi.NULL, self._read))


@pytest.mark.parametrize(("bits", "size"), [(1, 320), (2, 192), (4, 128), (5, 64), (8, 64)])
def test_conditioning_hashes_enough_samples_and_none_from_start_up(bits, size):
    source, out = Source(random.Random(bits).randbytes), ffi.new("uint8_t[32]")
    conditioner = ffi.new("sigmote_conditioner *")
    assert not lib.sigmote_conditioner_init(conditioner, source.native, bits)
    for start in (1024, 1024 + size):
        assert not lib.sigmote_conditioner_read(conditioner, out)
        assert len(source.given) == start + size
        assert bytes(out) == hashlib.sha256(source.given[start:]).digest()


def test_a_key_is_the_drbg_output_of_conditioned_samples():
    source = Source(random.Random(1).randbytes)
    key = ecdsa.generate_key("p256", source.native)
    seed = b"".join(hashlib.sha256(source.given[at : at + 128]).digest() for at in (1024, 1152))
    drbg, out = ffi.new("sigmote_drbg *"), ffi.new("uint8_t[32]")
    lib.sigmote_drbg_init(drbg, seed, len(seed), ffi.NULL, 0)
    lib.sigmote_drbg_generate(drbg, out, 32, ffi.NULL, 0)
    assert key == bytes(out)


@pytest.mark.parametrize("values", [b"\0", b"\1\2\3\4"], ids=["stuck", "biased"])
def test_no_key_comes_from_a_bad_source(values):
    generator = random.Random(1)
    source = Source(lambda size: bytes(generator.choices(values, k=size)))
    with pytest.raises(SigmoteError, match="cannot make a key: the entropy source failed"):
        ecdsa.generate_key("secp256k1", source.native)
