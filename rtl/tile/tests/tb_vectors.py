"""Published vectors through the bus, on both queues at once, with random stalls and layouts.

SAMPLE cases are drawn from each file, or all if it is 0. docs/results/tests.md says which cases
no job can express.
"""

import hashlib
import json
import os
import random
from dataclasses import dataclass
from pathlib import Path

import cocotb
import coincurve
import tile_jobs as jobs
from tile_host import Host, Job
from tile_names import Code, Curve, Flag, Hash, Mode

from sigmote.hw import bench
from support.cavp import records

VECTORS = Path(os.environ["VECTORS"])
SAMPLE = int(os.environ["SAMPLE"])
P256, K1 = Curve.P256, Curve.SECP256K1
unhex = bytes.fromhex


@dataclass
class Case:
    job: Job
    starts: bytes = b""  # Of `destination` and `result` together
    code: Code = Code.OK


def hashes(path):
    name = path.stem.removesuffix("ShortMsg").removesuffix("LongMsg").rpartition("KAT_")[2]
    algorithm = Hash[name.upper().replace("K-", "K").replace("-", "_")]
    for case in records(path):
        message = unhex(case["Msg"])[: int(case["Len"]) // 8]
        yield Case(jobs.hashing(algorithm, message), unhex(case["MD"]))


def hmac(path):
    for case in records(path):
        job = jobs.hashing(Hash[f"SHA{8 * int(case['L'])}"], unhex(case["Msg"]), unhex(case["Key"]))
        yield Case(job, unhex(case["Mac"]))


def both_ways(mode, key, iv, plain, cipher):
    yield Case(jobs.cipher(mode, key, plain, iv=iv), cipher)
    yield Case(jobs.cipher(mode, key, cipher, iv=iv, flags=Flag.DECRYPT), plain)


def blocks(path):
    for case in records(path):
        iv = unhex(case.get("IV", case.get("COUNTER", "")))
        texts = unhex(case["PLAINTEXT"]), unhex(case["CIPHERTEXT"])
        ways = list(both_ways(Mode[path.name[:3]], unhex(case["KEY"]), iv, *texts))
        yield ways["DECRYPT" in case]


def xts(path):
    for case in records(path):
        number = int(case.get("DataUnitSeqNumber", 0))
        tweak = unhex(case["i"]) if "i" in case else number.to_bytes(16, "little")
        if int(case["DataUnitLen"]) % 8 == 0:
            texts = unhex(case["PT"]), unhex(case["CT"])
            yield from both_ways(Mode.XTS, unhex(case["Key"]), tweak, *texts)


def cmac(path):
    for case in records(path):
        key, tag = unhex(case["Key"]), unhex(case["Mac"])
        message = unhex(case["Msg"])[: int(case["Mlen"])]
        if "Result" in case:
            code = Code.OK if case["Result"] == "P" else Code.TAG
            yield Case(jobs.cipher(Mode.CMAC, key, message, tag=tag), code=code)
        else:
            yield Case(jobs.cipher(Mode.CMAC, key, message, answers=len(tag)), tag)


def aead(mode, opens, key, plain, cipher, tag, **more):
    if not opens:
        return Case(jobs.cipher(mode, key, plain, answers=len(tag), **more), cipher + tag)
    job = jobs.cipher(mode, key, cipher, tag=tag, **more)
    return Case(job, code=Code.TAG) if plain is None else Case(job, plain)


def gcm(path):
    for case in records(path):
        plain = None if "FAIL" in case else unhex(case["PT"])
        key, cipher, tag, iv, aad = (unhex(case[x]) for x in ("Key", "CT", "Tag", "IV", "AAD"))
        yield aead(Mode.GCM, "Decrypt" in path.name, key, plain, cipher, tag, iv=iv, aad=aad)


def ccm(path):
    """These files give a parameter once, for all the cases that follow."""
    case, opens = {}, path.name.startswith("DVPT")
    for record in records(path):
        case |= record
        if opens:
            case |= dict(size.split(" = ") for size in f"Alen = {record['Alen']}".split(", "))
        if "Count" in record:
            size, sealed = int(case["Plen"]), unhex(case["CT"])
            plain = unhex(case["Payload"])[:size] if "Payload" in record else None
            more = {"iv": unhex(case["Nonce"]), "aad": unhex(case["Adata"])[: int(case["Alen"])]}
            yield aead(
                Mode.CCM, opens, unhex(case["Key"]), plain, sealed[:size], sealed[size:], **more
            )


def numbers(case, *fields):
    return b"".join(int(case[field], 16).to_bytes(32) for field in fields)


def low(case, r, s):
    value = int(case[s], 16)
    return numbers(case, r) + min(value, jobs.CURVES[P256].group_order - value).to_bytes(32)


def signed(name, message):
    """The source and hash of a job. The tile hashes SHA-256 itself, and is given other digests."""
    if name == "SHA-256":
        return message, Hash.SHA256
    return hashlib.new(name.replace("-", ""), message).digest()[:32].rjust(32, b"\0"), 0


def nist_ecdsa(path):
    for case in records(path):
        *_, section = (name for name in case if name.startswith("P-256,"))
        source = signed(section.split(",")[1], unhex(case["Msg"]))
        if "k" in case:
            job = jobs.signing(P256, numbers(case, "d"), *source, numbers(case, "k"))
            yield Case(job, low(case, "R", "S"))
        else:
            job = jobs.verifying(P256, numbers(case, "Qx", "Qy"), numbers(case, "R", "S"), *source)
            yield Case(job, code=Code.OK if case["Result"][0] == "P" else Code.BAD_SIGNATURE)


def key_pairs(path):
    for case in records(path):
        if "d" in case:
            yield Case(jobs.deriving(P256, numbers(case, "d")), numbers(case, "Qx", "Qy"))


def validating(curve, point, valid):
    """One times a point is that point, if it is on the curve."""
    job = jobs.multiplying(curve, (1).to_bytes(32), point)
    return Case(job, point) if valid else Case(job, code=Code.BAD_POINT)


def public_keys(path):
    for case in records(path):
        if len(case["Qx"]) == len(case["Qy"]) == 64:
            yield validating(P256, numbers(case, "Qx", "Qy"), case["Result"][0] == "P")


def ecdh(path):
    for case in records(path):
        job = jobs.multiplying(P256, numbers(case, "dIUT"), numbers(case, "QCAVSx", "QCAVSy"))
        yield Case(job, numbers(case, "ZIUT"))


def rfc6979(path):
    vectors = json.loads(path.read_text())
    for case in vectors["cases"]:
        if case["hash"] == "SHA-256":
            job = jobs.signing(P256, unhex(vectors["x"]), case["message"].encode(), Hash.SHA256)
            yield Case(job, low(case, "r", "s"))


def coordinates(text):
    return coincurve.PublicKey(unhex(text)).format(compressed=False)[1:]


def secp256k1_points(path):
    vectors = json.loads(path.read_text())
    valid, invalid = vectors["valid"], vectors["invalid"]
    for case in valid["isPoint"]:
        if case["P"].startswith("04") and len(case["P"]) == 130:
            yield validating(K1, unhex(case["P"])[1:], case["expected"])
    for case in valid["pointFromScalar"] + invalid["pointFromScalar"]:
        yield scaled(jobs.deriving(K1, unhex(case["d"])), case)
    for case in valid["pointMultiply"] + invalid["pointMultiply"]:
        if case.get("exception") != "Expected Point":
            yield scaled(jobs.multiplying(K1, unhex(case["d"]), coordinates(case["P"])), case)


def scaled(job, case):
    expected = case.get("expected")
    return Case(job, coordinates(expected)) if expected else Case(job, code=Code.BAD_KEY)


def secp256k1(path):
    vectors = json.loads(path.read_text())
    for case in vectors["invalid"]["sign"]:
        yield Case(jobs.signing(K1, unhex(case["d"]), unhex(case["m"])), code=Code.BAD_KEY)
    for case in vectors["invalid"]["verify"]:
        signed = unhex(case["signature"]), unhex(case["m"])
        if case["Q"].startswith("04") and len(case["Q"]) == 130:
            yield Case(jobs.verifying(K1, unhex(case["Q"])[1:], *signed), code=Code.BAD_POINT)
        elif case.get("exception") != "Expected Point":
            code = Code.OK if case.get("strict") else Code.BAD_SIGNATURE  # A high s holds.
            yield Case(jobs.verifying(K1, coordinates(case["Q"]), *signed), code=code)
    for case in vectors["valid"]:
        expected = unhex(case["signature"]) + bytes([case.get("recoveryId", 0)])
        yield Case(jobs.signing(K1, unhex(case["d"]), unhex(case["m"])), expected)


FILES = {
    "nist/sha2/*Msg.rsp": hashes,
    "keccak/*KAT_SHA3-*.txt": hashes,
    "keccak/*KAT_Keccak-256.txt": hashes,
    "nist/hmac/HMAC.rsp": hmac,
    "nist/aes/*[xyt]???.rsp": blocks,
    "nist/aes/*MMT*.rsp": blocks,
    "nist/ctr/CTR.rsp": blocks,
    "nist/xts/*/*.rsp": xts,
    "nist/cmac/*.rsp": cmac,
    "nist/gcm/*.rsp": gcm,
    "nist/ccm/*.rsp": ccm,
    "nist/ecdsa/Sig*": nist_ecdsa,
    "nist/ecdsa/KeyPair.rsp": key_pairs,
    "nist/ecdsa/PKV.rsp": public_keys,
    "nist/ecdh/*.txt": ecdh,
    "secp256k1/rfc6979-p256.json": rfc6979,
    "secp256k1/points.json": secp256k1_points,
    "secp256k1/ecdsa.json": secp256k1,
}


async def work(queue, cases):
    while cases:
        case = cases.pop()
        outcome = await queue.run(case.job)
        assert outcome.code == case.code, f"{outcome.code.name} for {case.job}"
        assert (outcome.data + outcome.result).startswith(case.starts), case.job


@cocotb.test()
async def vectors(dut):
    host = await Host(dut).start()
    cases = []
    for pattern, read in FILES.items():
        paths = sorted(VECTORS.glob(pattern))
        assert paths, pattern
        for path in paths:
            found = list(read(path))
            assert found, path
            cases += random.sample(found, min(SAMPLE or len(found), len(found)))
    bench.record("cases", len(cases), section="vectors")
    random.shuffle(cases)
    by_registers = [cases.pop() for _ in range(len(cases) // 30)]
    for task in [cocotb.start_soon(work(await host.queue(index), cases)) for index in range(2)]:
        await task
    await work(await host.queue(pio=True), by_registers)
