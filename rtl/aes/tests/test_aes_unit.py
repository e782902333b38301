import json
from pathlib import Path

import pytest

from sigmote.hw import design, simulate
from support.cavp import records

BENCH = Path(__file__).with_name("tb_aes.py")


def run(tests=None, seed=1, **env):
    return simulate.cocotb(design.load("aes"), BENCH, tests, env, seed=seed)


def test_it_agrees_with_openssl():
    run()


def block_case(mode, record):
    iv = record.get("IV") or record.get("COUNTER", "")
    plain, sealed = record["PLAINTEXT"], [record["CIPHERTEXT"]]
    return {"mode": mode, "key": record["KEY"], "iv": iv, "plain": plain, "sealed": sealed}


def cmac_case(record):
    case = {"mode": "cmac", "key": record["Key"], "plain": record["Msg"][: 2 * int(record["Mlen"])]}
    return case | {"sealed": [record["Mac"]], "forged": record.get("Result", "").startswith("F")}


def gcm_case(record):
    case = {"mode": "gcm", "key": record["Key"], "iv": record["IV"], "aad": record["AAD"]}
    sealed = [record["CT"], record["Tag"]]
    return case | {"plain": record.get("PT", ""), "sealed": sealed, "forged": "FAIL" in record}


def ccm_cases(path):
    known = {}
    for record in records(path):
        known |= record
        if "CT" not in record:
            continue
        # Some files set several lengths on one line.
        lengths = ",".join(f"{k}={known[k]}" for k in ("Plen", "Alen") if k in known)
        sizes = dict(each.replace(" ", "").split("=") for each in lengths.split(","))
        size, forged = 2 * int(sizes["Plen"]), record.get("Result") == "Fail"
        yield {
            "mode": "ccm",
            "key": known["Key"],
            "iv": known["Nonce"],
            "aad": record["Adata"][: 2 * int(sizes["Alen"])],
            "plain": "0" * size if forged else record["Payload"][:size],
            "sealed": [record["CT"][:size], record["CT"][size:]],
            "forged": forged,
        }


def xts_case(record):
    iv = record.get("i") or int(record["DataUnitSeqNumber"]).to_bytes(16, "little").hex()
    plain, sealed = record["PT"], [record["CT"]]
    return {"mode": "xts", "key": record["Key"], "iv": iv, "plain": plain, "sealed": sealed}


def cases(kind, path):
    match kind:
        case "aes" | "ctr":
            return [block_case(path.name[:3].lower(), each) for each in records(path)]
        case "ccm":
            return list(ccm_cases(path))
        case "xts":
            return [xts_case(each) for each in records(path) if int(each["DataUnitLen"]) % 8 == 0]
    return list(map(cmac_case if kind == "cmac" else gcm_case, records(path)))


@pytest.mark.parametrize("stride", [60, pytest.param(1, marks=pytest.mark.long)])
def test_nist_vectors(shared, tmp_path, stride):
    chosen = []
    for kind in "aes", "ccm", "cmac", "ctr", "gcm", "xts":
        for file in sorted((shared / "vectors/nist" / kind).rglob("*.rsp")):
            if "MCT" not in file.name:  # A Monte Carlo file is 100,000 blocks, each its own job.
                chosen += cases(kind, file)[::-stride]
    assert len({case["mode"] for case in chosen}) == 7
    assert {case["mode"] for case in chosen if case.get("forged")} == {"cmac", "ccm", "gcm"}
    (tmp_path / "vectors").write_text(json.dumps(chosen))
    run("vectors", VECTORS=str(tmp_path / "vectors"))


@pytest.mark.long
def test_many_random_jobs():
    run("random_jobs|long_prefix", seed=2, CASES="3000")


@pytest.mark.long
def test_gcm_takes_eleven_cycles_a_block():
    cycles = simulate.measure("aes")["cycles"]
    assert cycles["aes128_gcm_4096"] - cycles["aes128_gcm_160"] == 11 * (256 - 10)
