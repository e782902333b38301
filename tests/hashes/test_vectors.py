"""Other people's known answers, on every back end, with each message split at every offset."""

import gzip
import json
import re

import pytest

from sigmote import hashes
from sigmote._core.native import ffi, lib
from support.cavp import records

KNOWN_ANSWERS = {
    **{
        f"nist/sha2/SHA{bits}{length}Msg.rsp": f"sha{bits}"
        for bits in (224, 256, 384, 512)
        for length in ("Short", "Long")
    },
    **{f"keccak/ShortMsgKAT_SHA3-{bits}.txt": f"sha3-{bits}" for bits in (224, 256, 384, 512)},
    **{f"keccak/ShortMsgKAT_Keccak-{bits}.txt": f"keccak{bits}" for bits in (224, 256, 384, 512)},
    "keccak/LongMsgKAT_Keccak-256.txt": "keccak256",
    "keccak/ShortMsgKAT_SHAKE128.txt": "shake128",
    "keccak/ShortMsgKAT_SHAKE256.txt": "shake256",
    "keccak/ShortMsgKAT_Keccakr40c160.txt": "keccak-r40c160-160",
    "keccak/ShortMsgKAT_Keccakr144c256.txt": "keccak-r144c256-128",
    "keccak/ShortMsgKAT_Keccakr240c160.txt": "keccak-r240c160-160",
}
PHOTON_BITS = (80, 128, 160, 224, 256)
# The quick tests take every offset of a message up to this size, and every 41st of a longer one.
EXTENT = pytest.mark.parametrize("extent", [72, pytest.param(1 << 20, marks=pytest.mark.long)])


def offsets(message, extent):
    return range(0, len(message) + 1, 1 if len(message) <= extent else 41)


def start(name, cpu):
    state = ffi.new("sigmote_hash *")
    lib.sigmote_hash_init(state, lib.sigmote_hash_find(name.encode()), cpu)
    return state


def check_splits(name, cpu, message, expected, extent):
    running = hashes.new(name, message, cpu=cpu)
    assert running.digest(len(expected)) == expected
    fresh, state = start(name, cpu), ffi.new("sigmote_hash *")
    out = ffi.new("uint8_t[]", running.digest_size)
    for at in offsets(message, extent):
        state[0] = fresh[0]
        lib.sigmote_hash_update(state, message, at)
        lib.sigmote_hash_update(state, message[at:], len(message) - at)
        lib.sigmote_hash_final(state, out)
        assert expected.startswith(ffi.buffer(out)), (message.hex(), at)


def known_answers(path):
    cases = [
        (bytes.fromhex(case["Msg"])[: int(case["Len"]) // 8], case.get("MD") or case["Squeezed"])
        for case in records(path)
    ]
    assert len(cases) >= 8
    return [(message, bytes.fromhex(digest)) for message, digest in cases]


def photon_variant(shared, bits):
    variants = json.loads((shared / "vectors/photon/vectors.json").read_text())
    return next(variant for variant in variants if variant["digest_bits"] == bits)


def ethers(shared, name):
    cases = json.loads(gzip.decompress((shared / f"vectors/ethers/{name}.json.gz").read_bytes()))
    assert cases
    return [
        {key: bytes.fromhex(v[2:]) if v.startswith("0x") else v for key, v in case.items()}
        for case in cases
    ]


def hmac(name, cpu, key, *parts):
    state, algorithm = ffi.new("sigmote_hmac *"), lib.sigmote_hash_find(name.encode())
    assert lib.sigmote_hmac_init(state, algorithm, cpu, key, len(key)) == lib.SIGMOTE_OK
    for part in parts:
        lib.sigmote_hmac_update(state, part, len(part))
    out = ffi.new("uint8_t[]", algorithm.digest_size)
    lib.sigmote_hmac_final(state, out)
    return bytes(out)


def hmac_sha256(cpu, key, *parts):
    state, out = ffi.new("sigmote_hmac_sha256_context *"), ffi.new("uint8_t[32]")
    lib.sigmote_hmac_sha256_init(state, key, len(key))
    state.inner.cpu = cpu
    for part in parts:
        lib.sigmote_hmac_sha256_update(state, part, len(part))
    lib.sigmote_hmac_sha256_final(state, out)
    return bytes(out)


def check_hmac(name, cpu, key, message, tag, extent):
    for at in offsets(message, extent):
        assert hmac(name, cpu, key, message[:at], message[at:]).startswith(tag)
        if name == "sha256":
            assert hmac_sha256(cpu, key, message[:at], message[at:]).startswith(tag)


@EXTENT
@pytest.mark.parametrize("file", KNOWN_ANSWERS)
def test_known_answers(shared, cpu, file, extent):
    for message, expected in known_answers(shared / "vectors" / file):
        check_splits(KNOWN_ANSWERS[file], cpu, message, expected, extent)


@pytest.mark.parametrize("name", ["sha256", "keccak256"])
@pytest.mark.parametrize("feature", [None, "AVX2", "SHA", "AVX512"])
def test_known_answers_many_at_once(shared, name, feature):
    cpu = getattr(lib, f"SIGMOTE_CPU_{feature}") if feature else 0
    if cpu & ~lib.sigmote_cpu_detect():
        pytest.skip(f"this CPU has no {feature}")
    files = [file for file, its_hash in KNOWN_ANSWERS.items() if its_hash == name]
    cases = [case for file in files for case in known_answers(shared / "vectors" / file)]
    messages, digests = zip(*cases, strict=True)
    assert hashes.many(name, messages, cpu=cpu) == list(digests)


@pytest.mark.parametrize("bits", [224, 256, 384, 512])
@pytest.mark.parametrize("count", [10, pytest.param(100, marks=pytest.mark.long)])
def test_sha2_monte_carlo(shared, cpu, bits, count):
    first, *checkpoints = records(shared / f"vectors/nist/sha2/SHA{bits}Monte.rsp")
    assert len(checkpoints) == 100
    digest, size = bytes.fromhex(first["Seed"]), bits // 8
    state, out = start(f"sha{bits}", cpu), ffi.new("uint8_t[]", size)
    for checkpoint in checkpoints[:count]:
        last_three = digest * 3
        for _ in range(1000):
            lib.sigmote_hash_init(state, state.algorithm, cpu)
            lib.sigmote_hash_update(state, last_three, 3 * size)
            lib.sigmote_hash_final(state, out)
            last_three = last_three[size:] + ffi.buffer(out)
        digest = last_three[-size:]
        assert digest.hex() == checkpoint["MD"]


@pytest.mark.parametrize(
    ("width", "name"),
    [(200, "keccak-r72c128-64"), (400, "keccak-r144c256-128"), (1600, "sha3-256")],
)
def test_keccak_permutations(shared, cpu, width, name):
    text = (shared / f"vectors/keccak/KeccakF-{width}-IntermediateValues.txt").read_text()
    states = re.findall(r"(?:Input of|State after) permutation:\n(.*)", text)
    assert len(states) == 4
    for before, after in (states[:2], states[2:]):
        running = start(name, cpu)
        state = ffi.buffer(ffi.addressof(running, "state"), width // 8)
        state[:] = bytes.fromhex(before)
        block = bytes(running.algorithm.block_size)  # Absorbing zeros only permutes.
        lib.sigmote_hash_update(running, block, len(block))
        assert state[:] == bytes.fromhex(after)


@EXTENT
@pytest.mark.parametrize("bits", PHOTON_BITS)
def test_photon(shared, cpu, bits, extent):
    cases = photon_variant(shared, bits)["hashes"]
    assert len(cases) == 49
    for case in cases:
        message, digest = bytes.fromhex(case["msg"]), bytes.fromhex(case["digest"])
        check_splits(f"photon-{bits}", cpu, message, digest, extent)


@pytest.mark.parametrize("bits", PHOTON_BITS)
def test_photon_permutations(shared, cpu, bits):
    variant = photon_variant(shared, bits)
    side, digits = variant["d"], variant["cell_bits"] // 4

    def rows(text):
        cells = bytes(int(text[at : at + digits], 16) for at in range(0, len(text), digits))
        return [int.from_bytes(cells[side * i : side * (i + 1)], "little") for i in range(side)]

    for pair in variant["permutation"]:
        running = start(f"photon-{bits}", cpu)
        assert list(running.state.photon.rows[0:side]) == rows(variant["iv"])
        running.state.photon.rows[0:side] = rows(pair["in"])
        block = bytes(running.algorithm.block_size)
        lib.sigmote_hash_update(running, block, len(block))
        assert list(running.state.photon.rows[0:side]) == rows(pair["out"])


@EXTENT
def test_nist_hmac(shared, cpu, extent):
    cases = list(records(shared / "vectors/nist/hmac/HMAC.rsp"))
    assert {case["L"] for case in cases} == {"28", "32", "48", "64"}
    for case in cases:
        key, message, tag = (bytes.fromhex(case[field]) for field in ("Key", "Msg", "Mac"))
        check_hmac(f"sha{int(case['L']) * 8}", cpu, key, message, tag, extent)


@EXTENT
def test_ethers_hashes(shared, cpu, extent):
    for case in ethers(shared, "hashes"):
        for name in ("sha256", "sha512", "keccak256"):
            check_splits(name, cpu, case["data"], case[name], extent)


@EXTENT
def test_ethers_hmac(shared, cpu, extent):
    for case in ethers(shared, "hmac"):
        check_hmac(case["algorithm"], cpu, case["key"], case["data"], case["hmac"], extent)
