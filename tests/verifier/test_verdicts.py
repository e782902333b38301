"""Published and seeded cases, on every back end."""

import hashlib
from contextlib import ExitStack

import pytest

from sigmote import ecdsa
from support import cavp
from support.verifier import openssl_verdict, seeded_batches, warm_up

SYSTEM, LONG = pytest.mark.system, [pytest.mark.long, pytest.mark.timeout(3600)]


@pytest.fixture(scope="module")
def nist(shared):
    items, published = [], []
    for name in ("SigVer.rsp", "SigGen.txt"):
        for case in cavp.records(shared / "vectors/nist/ecdsa" / name):
            *_, section = (key for key in case if key.startswith("P-256,"))
            hashed = hashlib.new(section.split(",")[1].replace("-", ""), bytes.fromhex(case["Msg"]))
            point = bytes.fromhex("04" + case["Qx"] + case["Qy"])
            digest = hashed.digest()[:32].rjust(32, b"\0")
            items.append((point, digest, bytes.fromhex(case["R"] + case["S"])))
            published.append(case.get("Result", "P")[0] == "P")
    assert (len(items), sum(published)) == (150, 90)
    assert [openssl_verdict("p256", item) for item in items] == published
    return items, published


@pytest.mark.parametrize("with_tables", [False, pytest.param(True, marks=SYSTEM)])
def test_nist(backend, nist, with_tables):
    items, published = nist
    with backend.start("p256") as ask:
        if with_tables:
            warm_up(ask, items)
        answer = ask(items)
    assert answer.verdicts == published
    assert answer.exceptional == 0
    assert answer.with_table >= 150 if with_tables else answer.with_table == 0


def compare(backends, curve, total, cache_bytes=256 << 20):
    valid = 0
    with ExitStack() as stack:
        askers = [stack.enter_context(backend.start(curve, cache_bytes)) for backend in backends]
        for items in seeded_batches(curve, seed=total, total=total):
            expected = [openssl_verdict(curve, item) for item in items]
            valid += sum(expected)
            answers = [ask(items) for ask in askers]
            for backend, answer in zip(backends, answers, strict=True):
                assert answer.verdicts == expected, backend
    assert 0.55 < valid / total < 0.8
    for answer in answers:  # The lanes did the work, with tables and without.
        assert 0.3 < answer.with_table / total < 0.92
        assert answer.exceptional < total / 50


@pytest.mark.parametrize(
    ("name", "total"),
    [
        ("p256", 3000),
        ("secp256k1", 500),
        pytest.param("p256", 40_000, marks=SYSTEM),
        pytest.param("secp256k1", 3000, marks=SYSTEM),
        pytest.param("p256", 1_000_000, marks=LONG),
        pytest.param("secp256k1", 50_000, marks=LONG),
    ],
)
def test_seeded_cases(installed_backends, name, total):
    compare(installed_backends, name, total)


@pytest.mark.parametrize(
    "total", [150, pytest.param(1000, marks=SYSTEM), pytest.param(10_000, marks=LONG)]
)
def test_seeded_cases_under_sanitizers(sanitized_backends, curve, total):
    compare(sanitized_backends, curve, total)


def test_seeded_cases_while_tables_are_dropped(installed_backends):
    compare(installed_backends, "p256", 2500, cache_bytes=2 * 32768)


@pytest.mark.parametrize(
    "uses", [5, 128, pytest.param(1024, marks=SYSTEM), pytest.param(16384, marks=SYSTEM)]
)
def test_each_width_of_table_in_each_size_of_batch(backend, uses):
    key = hashlib.sha256(b"a busy key").digest()
    point, digests = ecdsa.public_key("p256", key), [bytes([i]) * 32 for i in range(1, 34)]
    items = [(point, digest, ecdsa.sign("p256", key, digest)) for digest in digests]
    items[2] = (point, digests[0], items[2][2])
    with backend.start("p256") as ask:
        warm_up(ask, items[:1], uses)
        for size in (1, 2, 3, 4, 5, 8, 9, 33):
            answer = ask(items[:size])
            assert answer.verdicts == [i != 2 for i in range(size)]
        assert answer.exceptional == 0
