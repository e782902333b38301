"""The SDK's C tests and published vectors, on each architecture of conftest.py."""

import subprocess

import pytest

from curves.test_backends import curve, test_field, test_inverses  # noqa: F401
from curves.test_public_sums import (  # noqa: F401
    test_equal_and_opposite_points_in_mid_sum,
    test_hashes_of_zero_and_above_the_order,
)
from curves.test_vectors import (  # noqa: F401
    recoverable,
    signatures,
    test_nist_keys,
    test_nist_signing,
    test_rfc6979,
    test_secp256k1_refusals,
)
from harness import ROOT
from hashes.test_vectors import KNOWN_ANSWERS, known_answers
from support.curve_driver import Driver

pytestmark = pytest.mark.system

C_TESTS = sorted(file.stem.removeprefix("test_") for file in ROOT.glob("sdk/tests/test_*.c"))
SHARE = {"abi", "eth_tx", "hash"}


@pytest.mark.parametrize(
    "name",
    [pytest.param(name, marks=() if name in SHARE else pytest.mark.long) for name in C_TESTS],
)
def test_c_program(cross_program, name):
    result = subprocess.run([cross_program(f"sdk/tests/test_{name}.c")], capture_output=True)
    assert result.returncode == 0, result.stderr


def test_a_share_of_the_secp256k1_signatures(backend, signatures):  # noqa: F811
    cases = signatures["valid"][::50]
    asked = [(bytes.fromhex(c["d"]), bytes.fromhex(c["m"]), recoverable(c)) for c in cases]
    backend.expect("secp256k1", "sign", asked)


def test_hash_vectors(cross_program, shared):
    hasher = Driver(cross_program("tests/mcu/hasher.c"), 0)
    for file, name in KNOWN_ANSWERS.items():
        cases = known_answers(shared / "vectors" / file)
        answers = hasher.ask(name, "hash", [(message,) for message, _ in cases])
        for answer, (_, expected) in zip(answers, cases, strict=True):
            assert len(answer) >= 16 and expected[: len(answer)] == answer, file
