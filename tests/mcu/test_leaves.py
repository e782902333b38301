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

ENTRIES = ["field", "inverses", "points", "lookup", "products", "sigmote_curve_backend"]
ENTRIES += [f"sigmote_{name}" for name in ("secp256k1", "p256", "sha256", "keccak256")]
BUILDS = {
    b"arm-umaal": [
        "cortex-m4 tiny",
        "cortex-m4 balanced",
        "cortex-m33 balanced",
        "cortex-a9 balanced",
    ],
    b"rv32im": ["rv32 tiny", "rv32 balanced"],
    b"armv6-m": ["cortex-m0 tiny", "cortex-m0 balanced"],
    b"aarch64": ["aarch64 fast", "aarch64-sha tiny"],
    b"xtensa": ["xtensa tiny", "xtensa balanced", "xtensa-windowed balanced"],
}
BACKENDS = {build: name for name, builds in BUILDS.items() for build in builds}


def build(target, profile, *flags):
    objects = sdk(target, profile, [Path(__file__).with_name("leaves.c")], flags=flags)
    return Machine(link(target, ENTRIES, objects))


@pytest.fixture(scope="module", params=BACKENDS)
def tuned(request):
    target, profile = request.param.split()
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


def test_the_back_ends_differ(request, tuned, portable):
    name = BACKENDS[request.node.callspec.params["tuned"]]
    assert (backend(tuned), backend(portable)) == (name, b"portable")


def test_plain_numbers(tuned, curve, leaf):  # noqa: F811
    """Equal, opposite and empty halves reach each sign of Karatsuba's differences."""
    halves = [0, 1, 2**127, 2**128 - 1, int("ffff0000" * 4, 16), random.Random(1).getrandbits(128)]
    values = [high << 128 | low for high, low in itertools.product(halves, repeat=2)]
    for a, b in itertools.product(values[::5], values):
        product, sums = divmod(a * b, 2**256)[::-1], [(a + b) % 2**256, (a - b) % 2**256]
        carries = (a + b >= 2**256) + 2 * (a < b)
        expected = [a, b, *product, *sums, carries, a % curve.n * (b % curve.n) % curve.n]
        assert leaf(tuned, "products", [a, b, *[0] * 6]) == expected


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
    all_ones = 2 ** (64 if backend(tuned) == b"aarch64" else 32) - 1
    for index, negate in itertools.product(range(count), (0, all_ones)):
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
