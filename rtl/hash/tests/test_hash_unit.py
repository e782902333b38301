import json
from pathlib import Path

import pytest

from sigmote.hw import design, simulate
from support.cavp import records

BENCH = Path(__file__).with_name("tb_hash.py")


def run(tests=None, seed=1, env=None, **parameters):
    simulate.cocotb(design.load("hash", **parameters), BENCH, tests, env, seed=seed)


def test_it_agrees_with_hashlib():
    run()


def test_the_smallest_configuration():
    run(BufferDepth=1, Sha512=0, Sha3=0)


def test_it_is_fast_enough_for_the_tile():
    result = simulate.measure("hash")
    assert result["cycles"]["hmac_sha256_97"] <= 370
    for name, most in ("sha256", 1.04), ("sha512", 0.66), ("keccak256", 0.2):
        assert result["cycles_per_byte"][name] <= most


def digests(name, path):
    return [(name, None, x["Msg"][: int(x["Len"]) // 4], x["MD"]) for x in records(path)]


@pytest.mark.parametrize("stride", [40, pytest.param(1, marks=pytest.mark.long)])
def test_published_vectors(shared, tmp_path, stride):
    nist, keccak = shared / "vectors/nist", shared / "vectors/keccak"
    groups = [digests("keccak256", file) for file in sorted(keccak.glob("*_Keccak-256.txt"))]
    for bits in 224, 256, 384, 512:
        groups += [digests(f"sha{bits}", x) for x in sorted(nist.glob(f"sha2/SHA{bits}*Msg.rsp"))]
        groups.append(digests(f"sha3_{bits}", keccak / f"ShortMsgKAT_SHA3-{bits}.txt"))
    macs = records(nist / "hmac/HMAC.rsp")
    groups.append([(f"sha{8 * int(x['L'])}", x["Key"], x["Msg"], x["Mac"]) for x in macs])
    assert len(groups) == 15 and all(groups)
    (tmp_path / "vectors").write_text(json.dumps([x for each in groups for x in each[::stride]]))
    run("vectors", env={"VECTORS": str(tmp_path / "vectors")})


@pytest.mark.long
def test_many_random_jobs():
    run("random_jobs", seed=2, env={"CASES": "1500"})
