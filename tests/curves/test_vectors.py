"""The published vectors, on every back end. test_providers.py gives them to the providers."""

import hashlib
import json

import pytest

from support import cavp, openssl

hexes = bytes.fromhex
K1, VALID = "secp256k1", b""


@pytest.fixture(scope="module")
def signatures(shared):
    return json.loads((shared / "vectors/secp256k1/ecdsa.json").read_text())


@pytest.fixture(scope="module")
def points(shared):
    return json.loads((shared / "vectors/secp256k1/points.json").read_text())


def fields(case, *names):
    return tuple(hexes(case[name]) for name in names)


def recoverable(case, signature="signature", recovery_id="recoveryId"):
    return hexes(case[signature]) + bytes([case.get(recovery_id, 0)])


def digest(name, message):
    """Cut or padded to 32 bytes, as FIPS 186 does for a 256-bit order."""
    return hashlib.new(name.replace("-", ""), message).digest()[:32].rjust(32, b"\0")


def point(case, x="Qx", y="Qy"):
    values = int(case[x], 16), int(case[y], 16)
    return b"\4" + b"".join(v.to_bytes(max(32, (v.bit_length() + 7) // 8)) for v in values)


def compressed(backend, answers):
    """The answers' points as points.json writes them."""
    finite = iter(backend.ask(K1, "compress", [(answer,) for answer in answers if answer]))
    return [next(finite).hex() if answer else None for answer in answers]


def test_secp256k1_signatures(backend, signatures):
    cases = [(*fields(case, "d", "m"), recoverable(case)) for case in signatures["valid"]]
    assert len(cases) == 2020
    backend.expect(K1, "sign", cases)


@pytest.mark.parametrize("step", [10, pytest.param(1, marks=pytest.mark.system)])
def test_secp256k1_verification_and_recovery(backend, signatures, step):
    cases = [
        (openssl.public_key(K1, hexes(case["d"])), hexes(case["m"]), recoverable(case))
        for case in signatures["valid"][::step]
    ]
    backend.expect(K1, "verify", [(*case, VALID) for case in cases])
    backend.expect(K1, "recover", [(m, signature, key) for key, m, signature in cases])


def test_secp256k1_extra_entropy(backend, signatures):
    n = openssl.ORDER[K1]
    extras = {"0": 0, "1": 1, "N": n, "Max": 2**256 - 1}
    cases = [
        (
            *fields(case, "d", "m"),
            extra.to_bytes(32),
            recoverable(case, f"extraEntropy{name}", f"recoveryId{name}"),
        )
        for case in signatures["extraEntropy"]
        for name, extra in extras.items()
    ]
    backend.expect(K1, "hedged", cases)


def test_secp256k1_refusals(backend, signatures):
    invalid = signatures["invalid"]
    backend.expect(K1, "sign", [(*fields(case, "d", "m"), "key") for case in invalid["sign"]])

    def verdict(case):
        if case.get("strict"):  # A high s, which we accept
            return VALID
        return "key" if case.get("exception") == "Expected Point" else "signature"

    cases = [(*fields(case, "Q", "m", "signature"), verdict(case)) for case in invalid["verify"]]
    backend.expect(K1, "verify", cases)
    sized = [case for case in invalid["recover"] if len(case["m"]) == 64]
    backend.expect(K1, "recover", [(hexes(c["m"]), recoverable(c), "signature") for c in sized])


def test_secp256k1_encodings(backend, points):
    cases = points["valid"]["isPoint"]
    answers = backend.ask(K1, "parse", [fields(case, "P") for case in cases])
    assert [answer != "key" for answer in answers] == [case["expected"] for case in cases]
    for operation, size in (("compress", 66), ("parse", 130)):
        cases = [c for c in points["valid"]["pointCompress"] if len(c["expected"]) == size]
        backend.expect(K1, operation, [fields(case, "P", "expected") for case in cases])
    cases = points["invalid"]["pointCompress"]
    backend.expect(K1, "parse", [(hexes(case["P"]), "key") for case in cases])


def test_secp256k1_arithmetic(backend, points):
    valid, invalid = points["valid"], points["invalid"]
    for operation, group, names in (
        ("add_points", "pointAdd", "PQ"),
        ("public_key", "pointFromScalar", "d"),
    ):
        answers = backend.ask(K1, operation, [fields(case, *names) for case in valid[group]])
        assert compressed(backend, answers) == [case["expected"] for case in valid[group]]
        backend.expect(K1, operation, [(*fields(case, *names), "key") for case in invalid[group]])

    cases = [case for case in valid["pointAddScalar"] if int(case["d"], 16)]
    addends = backend.ask(K1, "public_key", [fields(case, "d") for case in cases])
    pairs = [(hexes(case["P"]), addend) for case, addend in zip(cases, addends, strict=True)]
    assert compressed(backend, backend.ask(K1, "add_points", pairs)) == [
        c["expected"] for c in cases
    ]

    products = [
        (*fields(case, "d", "P"), hexes(case["expected"])[1:] if case.get("expected") else "key")
        for case in valid["pointMultiply"] + invalid["pointMultiply"]
    ]
    backend.expect(K1, "ecdh", products)


def test_rfc6979(backend, shared):
    vectors = json.loads((shared / "vectors/secp256k1/rfc6979-p256.json").read_text())
    key, public_key = hexes(vectors["x"]), point(vectors, "Ux", "Uy")
    assert len(vectors["cases"]) == 10
    for case in vectors["cases"]:
        hashed, signature = (
            digest(case["hash"], case["message"].encode()),
            hexes(case["r"] + case["s"]),
        )
        answers = backend.ask("p256", "with_nonce", [(key, hashed, hexes(case["k"]))])
        if case["hash"] == "SHA-256":
            answers += backend.ask("p256", "sign", [(key, hashed)])
        assert {answer[:64] for answer in answers} == {openssl.low("p256", signature)}
        backend.expect("p256", "verify", [(public_key, hashed, signature, VALID)])


def nist_signatures(file):
    cases = list(cavp.records(file))
    assert len(cases) == 75
    for case in cases:
        *_, section = (name for name in case if name.startswith("P-256,"))
        yield case, digest(section.split(",")[1], hexes(case["Msg"])), hexes(case["R"] + case["S"])


def test_nist_signing(backend, shared):
    cases = list(nist_signatures(shared / "vectors/nist/ecdsa/SigGen.txt"))
    asked = [(hexes(case["d"]), hashed, hexes(case["k"])) for case, hashed, _ in cases]
    answers = backend.ask("p256", "with_nonce", asked)
    assert [answer[:64] for answer in answers] == [openssl.low("p256", rs) for *_, rs in cases]
    signers = [
        (hashed, ours, point(case)) for (case, hashed, _), ours in zip(cases, answers, strict=True)
    ]
    backend.expect("p256", "recover", signers)


def test_nist_verification(backend, shared):
    cases = [
        (point(case), hashed, signature, VALID if case["Result"][0] == "P" else "signature")
        for case, hashed, signature in nist_signatures(shared / "vectors/nist/ecdsa/SigVer.rsp")
    ]
    backend.expect("p256", "verify", cases)


def test_nist_keys(backend, shared):
    folder = shared / "vectors/nist/ecdsa"
    pairs = [(hexes(c["d"]), point(c)) for c in cavp.records(folder / "KeyPair.rsp") if "d" in c]
    backend.expect("p256", "public_key", pairs)
    keys = [
        (point(c), point(c) if c["Result"][0] == "P" else "key")
        for c in cavp.records(folder / "PKV.rsp")
    ]
    backend.expect("p256", "parse", keys)
    assert (len(pairs), len(keys)) == (10, 12)


def test_nist_ecdh(backend, shared):
    cases = list(cavp.records(shared / "vectors/nist/ecdh/KAS_ECC_CDH_PrimitiveTest.txt"))
    assert len(cases) == 25
    backend.expect(
        "p256", "public_key", [(hexes(c["dIUT"]), point(c, "QIUTx", "QIUTy")) for c in cases]
    )
    backend.expect(
        "p256",
        "ecdh",
        [(hexes(c["dIUT"]), point(c, "QCAVSx", "QCAVSy"), hexes(c["ZIUT"])) for c in cases],
    )
