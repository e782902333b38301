"""Each tuned leaf, emulated, against the portable one and against Python's integers."""

import hashlib
import itertools
import random
from pathlib import Path

import pytest
from Crypto.Hash import keccak

from curves.test_backends import carry_heavy, curve  # noqa: F401
from emulator import CORTEX_M4, TARGETS, Machine, link, sdk

pytestmark = pytest.mark.system

ENTRIES = ["field", "inverses", "points", "lookup", "sigmote_curve_backend"]
ENTRIES += [f"sigmote_{name}" for name in ("secp256k1", "p256", "sha256", "keccak256")]
BUILDS = [("cortex-m4", "tiny"), ("cortex-m4", "balanced"), ("cortex-m33", "balanced")]
BUILDS += [("cortex-a9", "balanced"), ("rv32", "tiny"), ("rv32", "balanced")]
BUILDS += [("cortex-m0", "tiny"), ("cortex-m0", "balanced")]


def build(target, profile, *flags):
    objects = sdk(target, profile, [Path(__file__).with_name("leaves.c")], flags=flags)
    return Machine(link(target, ENTRIES, objects))


@pytest.fixture(scope="module", params=BUILDS, ids="-".join)
def tuned(request):
    target, profile = request.param
    return build(TARGETS[target], profile)


@pytest.fixture(scope="module")
def portable():
    return build(CORTEX_M4, "tiny", "-DSIGMOTE_PORTABLE")


@pytest.fixture
def leaf(curve):  # noqa: F811
    """Call a leaf on a list of numbers, and give what becomes of them."""

    def call(machine, name, numbers, *more):
        data = bytearray(limbs(numbers))
        machine.call(name, machine.call(f"sigmote_{curve.name}").value, data, *more)
        return [int.from_bytes(data[at : at + 32], "little") for at in range(0, len(data), 32)]

    return call


def limbs(numbers):
    return b"".join(number.to_bytes(32, "little") for number in numbers)


def backend(machine):
    name = machine.call("sigmote_curve_backend", machine.call("sigmote_p256").value).value
    return machine.read(name, 32).split(b"\0")[0]


def test_the_back_ends_differ(tuned, portable):
    name = {"rv32": b"rv32im", "cortex-m0": b"armv6-m"}.get(tuned.image.target.name, b"arm-umaal")
    assert (backend(tuned), backend(portable)) == (name, b"portable")


def test_field(tuned, curve, leaf):  # noqa: F811
    p, over_r = curve.p, pow(curve.r, -1, curve.p)
    pairs = list(itertools.product(carry_heavy(p, 12), repeat=2))
    # Products that come out at an edge, where the last subtraction decides.
    pairs += [(a, b * curve.r * pow(a, -1, p) % p) for a, b in pairs if a]
    for a, b in pairs:
        expected = [value % p for value in (a, b, a + b, a - b, a * b * over_r, a * a * over_r)]
        assert leaf(tuned, "field", [a, b, 0, 0, 0, 0]) == expected


def test_inverses(tuned, curve, leaf):  # noqa: F811
    for a in [*carry_heavy(curve.n, 40), *(2**i for i in range(0, 256, 15))]:
        expected = [a and pow(a, -1, modulus) for modulus in (curve.p, curve.n)]
        assert leaf(tuned, "inverses", [a, a]) == expected


def test_point_formulas(tuned, portable, curve, leaf):  # noqa: F811
    """The formulas are polynomials, so they must agree off the curve too."""
    chance, values = random.Random(1), list(carry_heavy(curve.p, 200))
    for _ in range(100):
        case = chance.choices(values, k=6), limbs(chance.choices(values, k=2))
        assert leaf(tuned, "points", *case) == leaf(portable, "points", *case)


@pytest.mark.parametrize("count", [4, 8, 32])
def test_lookup(tuned, curve, leaf, count):  # noqa: F811
    values = [value for value in carry_heavy(curve.p, 80) if value][: 2 * count]
    for index, negate in itertools.product(range(count), (0, 2**32 - 1)):
        x, y = values[2 * index : 2 * index + 2]
        found = leaf(tuned, "lookup", [0, 0], limbs(values), count, index, negate)
        assert found == [x, curve.p - y if negate else y]


@pytest.mark.parametrize("size", [0, 55, 56, 64, 135, 136, 137, 1000])
def test_hashes_of_unaligned_data(tuned, size):
    data, digest = random.Random(size).randbytes(size), bytearray(32)
    address = tuned.keep(b"\0" + data) + 1
    tuned.call("sigmote_sha256", digest, address, size)
    assert digest == hashlib.sha256(data).digest()
    tuned.call("sigmote_keccak256", digest, address, size)
    assert digest == keccak.new(data=data, digest_bits=256).digest()
