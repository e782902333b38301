"""`ecdsa.verify_batch`, the manual's examples, and the threads under ThreadSanitizer."""

import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from sigmote import ecdsa
from sigmote._core.native import lib
from sigmote.errors import InputError
from support.verifier import seeded_batches

KEY, DIGEST = bytes(range(32)), bytes(range(32, 64))
POINT, SIGNATURE = ecdsa.public_key("p256", KEY), ecdsa.sign("p256", KEY, DIGEST)
SHORT = ecdsa.convert_public_key("p256", POINT, compressed=True)


def test_odd_shapes_get_the_verdicts_of_verify():
    points = [POINT, SHORT, b"", POINT[:33], POINT[:64], POINT + b"\0", SHORT + POINT[33:]]
    points += [bytes([6 + POINT[64] % 2]) + POINT[1:], bytearray(POINT), memoryview(SHORT)]
    signatures = [SIGNATURE, b"", SIGNATURE[:63], SIGNATURE + b"\0", bytearray(SIGNATURE)]
    items = [(point, DIGEST, signature) for point in points for signature in signatures]
    expected = [ecdsa.verify("p256", *item) for item in items]
    assert sum(expected) == 8
    assert ecdsa.verify_batch("p256", iter(items)) == expected
    assert ecdsa.verify_batch("secp256k1", items) == [False] * len(items)
    assert ecdsa.verify_batch("p256", []) == []


def test_more_items_than_are_packed_at_a_time():
    places = [0, 32767, 32768, 69999]
    items = ((POINT, DIGEST, SIGNATURE if i in places else bytes(64)) for i in range(70000))
    verdicts = ecdsa.verify_batch("p256", items)
    assert (len(verdicts), [i for i, valid in enumerate(verdicts) if valid]) == (70000, places)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ecdsa.verify_batch("p384", []), "unknown curve 'p384'"),
        (lambda: ecdsa.verify_batch("p256", [(POINT, DIGEST)]), "each item must be"),
        (lambda: ecdsa.verify_batch("p256", [None]), "each item must be"),
        (lambda: ecdsa.verify_batch("p256", [(POINT, b"", SIGNATURE)]), "must be 32 bytes"),
        (lambda: ecdsa.verify_batch("p256", [(POINT.hex(), DIGEST, SIGNATURE)]), "not str"),
        (lambda: ecdsa.verify_batch("p256", [], ecdsa.verifier("secp256k1")), "another curve"),
        (lambda: ecdsa.new_verifier("p256", threads=0), "threads must be"),
        (lambda: ecdsa.new_verifier("p256", cache_bytes=-1), "cache_bytes must be"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_threads_share_a_verifier():
    batches = list(seeded_batches("p256", seed=1, total=1500))
    verifier = ecdsa.new_verifier("p256", threads=3)
    with ThreadPoolExecutor(4) as pool:
        verdicts = list(
            pool.map(lambda items: ecdsa.verify_batch("p256", items, verifier), batches)
        )
    assert verdicts == [[ecdsa.verify("p256", *item) for item in items] for items in batches]
    assert lib.sigmote_verifier_stats_of(verifier).signatures == 1500


@pytest.mark.parametrize("threads", [2, 3])
@pytest.mark.parametrize("count", [33, 1024, 1025, 1280, 1537, 4097])
def test_shares_cover_each_item_once(threads, count):
    expected = [i % 7 != 3 for i in range(count)]
    items = [(POINT, DIGEST if valid else KEY, SIGNATURE) for valid in expected]
    verifier, cores = ecdsa.new_verifier("p256", threads=threads), os.sched_getaffinity(0)
    assert ecdsa.verify_batch("p256", items, verifier) == expected
    assert lib.sigmote_verifier_stats_of(verifier).signatures == count
    assert os.sched_getaffinity(0) == cores


def test_a_forked_child_starts_afresh():
    script = f"""
import os
from sigmote import ecdsa
from sigmote._core.native import lib
items = [{POINT, DIGEST, SIGNATURE}] * 100
assert all(ecdsa.verify_batch("p256", items))
if os.fork() == 0:
    assert all(ecdsa.verify_batch("p256", items))
    print(lib.sigmote_verifier_stats_of(ecdsa.verifier("p256")).signatures)
else:
    assert os.wait()[1] == 0
"""
    assert subprocess.check_output([sys.executable, "-c", script]) == b"100\n"


def example(root, language):
    page = (root / "docs/operate/verification.md").read_text()
    return re.search(f"```{language}\n(.*?)```", page, re.S)[1]


def test_the_manual_in_python(root):
    names = {}
    exec(example(root, "python"), names)
    assert names["verdicts"].count(False) == 1


def test_the_manual_in_c(root):
    command = ["cc", "-Wall", "-Werror", "-fsyntax-only", "-Isdk/include", "-Iverify/include"]
    subprocess.run(
        [*command, "-xc", "-"], input=example(root, "c"), text=True, cwd=root, check=True
    )


@pytest.mark.system
def test_threads_do_not_race(root, tmp_path):
    sdk = root / "sdk/src"
    sources = [*(root / "verify/src/batch").glob("*.c"), root / "verify/tests/batch/test_threads.c"]
    sources += [*sdk.glob("base/*.c"), *sdk.glob("crypto/ec/*.c"), sdk / "crypto/key.c"]
    sources += [*sdk.glob("crypto/hash/*.c"), *sdk.glob("crypto/hash/many/*.c")]
    folders = ["sdk/include", "sdk/src", "sdk/tests", "verify/include", "verify/src"]
    flags = ["-O1", "-g", "-fsanitize=thread", "-DSIGMOTE_PORTABLE", "-ffunction-sections"]
    flags += [f"-I{root / folder}" for folder in folders]
    program = tmp_path / "threads"
    subprocess.run(["cc", *flags, *sources, "-Wl,--gc-sections", "-o", program], check=True)
    # ThreadSanitizer's fixed address ranges collide with the widest address randomisation.
    fixed = ["setarch", os.uname().machine, "--addr-no-randomize"]
    allowed = subprocess.run([*fixed, "true"], capture_output=True).returncode == 0
    subprocess.run([*fixed * allowed, program], check=True)
