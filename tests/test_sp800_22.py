"""Expected values are NIST's: the standard's worked examples, and its Appendix B."""

import csv
import hashlib
import io
import json
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sigmote import sp800_22
from sigmote.errors import InputError
from sigmote.sp800_22 import Verdict, balance, linear, patterns
from sigmote.sp800_22.assessment import Result, Statistic, min_passes
from sigmote.sp800_22.battery import TESTS
from sigmote.sp800_22.bits import Bits

PI_100 = f"{0xC90FDAA22168C234C4C6628B8:b}"
LONGEST_RUN_EXAMPLE = f"{0xCC156C4CE0024D5113D680D7CCE6D8B2:b}"


def bits_of(text):
    return Bits(np.array(list(text), np.uint8))


def good(size, seed=b""):
    return hashlib.shake_128(seed).digest(size)


def near(*values):
    return pytest.approx(list(values), abs=1e-6)


@pytest.fixture(scope="module")
def e():
    """The first million bits of e, from its series by binary splitting."""

    def series(low, high):
        if high - low == 1:
            return 1, high
        (p, q), (r, s) = series(low, (low + high) // 2), series((low + high) // 2, high)
        return p * s + r, q * s

    p, q = series(0, 68_500)
    return (((p + q) << 999_998) // q).to_bytes(125_000)


def test_short_worked_examples():
    pi = bits_of(PI_100)
    assert balance.frequency(pi) == near(0.109599)
    assert balance.block_frequency(pi, 10) == near(0.706438)
    assert balance.runs(pi) == near(0.500798)
    assert balance.cusum(pi) == near(0.219194, 0.114866)
    assert patterns.approximate_entropy(pi, 2) == near(0.235301)
    assert balance.longest_run(bits_of(LONGEST_RUN_EXAMPLE)) == near(0.180609)


def test_worked_examples_on_e(e):
    (bits,) = sp800_22.split(e)
    assert linear.rank(Bits(bits.values[:100_000])) == near(0.532069)
    assert linear.linear_complexity(bits, 1000) == near(0.845406)
    assert patterns.serial(bits, 2) == near(0.843764, 0.561915)


def test_every_test_on_e(e):
    report = sp800_22.assess(sp800_22.split(e))
    assert [test.p_values[0] for test in report.tests] == near(
        *(0.953749, 0.211072, 0.561917, 0.718945, 0.306156, 0.847187, 0.078790, 0.110434),
        *(0.282568, 0.826335, 0.766182, 0.700073, 0.669887, 0.573306, 0.858946),
    )
    assert sum(len(test.p_values) for test in report.tests) == 188
    assert report.passed and all(test.passed for test in report.tests)


@pytest.mark.parametrize("sequence", ["pi", "e", "sha1", "sqrt2"])
def test_appendix_b(shared, sequence):
    folder = shared / "vectors" / "sp800-22"
    report = sp800_22.assess(sp800_22.split((folder / f"{sequence}.bin").read_bytes()))
    table = csv.DictReader((folder / "expected.csv").read_text().splitlines())
    rows = [row for row in table if row["sequence"] == sequence]
    assert len(rows) == 16
    for row in rows:
        name, wanted = row["test"], row["parameters"].split(";")[-1].removeprefix("B=")
        name, wanted = name.split("_") if name.startswith("cusum") else (name, wanted)
        if not float(row["p_value"]):
            assert (report[name].verdict, report[name].passed) == (Verdict.NOT_APPLICABLE, None)
            continue
        (found,) = (each for each in report[name].statistics if each.label in ("", wanted))
        assert list(found.p_values) == near(float(row["p_value"])), row
    assert report.passed


def test_complexity_of_known_registers():
    blocks = np.zeros((70, 100), np.uint8)
    blocks[1] = 1
    blocks[2, -1] = 1
    blocks[69, 0] = 1
    for i in range(31, 100):
        blocks[69, i] = blocks[69, i - 31] ^ blocks[69, i - 28]  # A primitive trinomial.
    assert linear.complexities(blocks)[[0, 1, 2, 69]].tolist() == [0, 1, 100, 31]


def test_dependent_words_fail_the_rank_test():
    words = np.frombuffer(good(32 * 5000), np.uint32).reshape(-1, 32).copy()
    words[:, 31] = words[:, 3] ^ words[:, 17]
    report = sp800_22.assess(sp800_22.split(words.tobytes(), streams=32))
    assert (report.named(Verdict.FAIL), report.passed) == (["rank"], False)


@pytest.mark.parametrize("byte", [b"\0", b"\xff", b"U"])
def test_a_stuck_source_fails_with_real_p_values(byte):
    report = sp800_22.assess(sp800_22.load(io.BytesIO(byte * 50_000), "stuck"))
    assert report.passed is False
    assert all(0 <= p <= 1 for test in report.tests for p in test.p_values)


@pytest.mark.parametrize("test", TESTS, ids=lambda test: test.name)
def test_one_bit_too_few_is_not_applicable(test):
    result = sp800_22.assess(sp800_22.split(good(50_000), test.min_bits - 1, 1))[test.name]
    assert (result.verdict, result.passed, result.p_values) == (Verdict.NOT_APPLICABLE, None, [])


EVEN = [(i + 0.5) / 32 for i in range(32)]


@pytest.mark.parametrize(
    ("statistics", "verdict"),
    [
        ([[0.01]], Verdict.PASS),
        ([[0.009]], Verdict.WEAK),
        ([[0.0005]], Verdict.FAIL),
        ([[0.009], [0.5]], Verdict.WEAK),
        ([[0.001]] + [[0.5]] * 147, Verdict.PASS),
        ([[1e-7]] + [[0.5]] * 147, Verdict.FAIL),
        ([[0.0, 0.5]], Verdict.FAIL),
        ([[0.005] * 3 + EVEN[3:]], Verdict.PASS),
        ([[0.005] * 4 + EVEN[4:]], Verdict.FAIL),
        ([[0.5] * 32], Verdict.FAIL),
    ],
)
def test_verdicts(statistics, verdict):
    assert Result("", (), tuple(Statistic("", p) for p in statistics), "").verdict is verdict


def test_proportion_and_uniformity_are_nists():
    assert [min_passes(streams) for streams in (10, 100, 1000)] == [8, 96, 980]
    assert Statistic(
        "", (0.05, 0.05, 0.15, 0.15, 0.25, 0.25, 0.35, 0.35, 0.45, 0.45)
    ).uniformity == (pytest.approx(0.350485, abs=1e-6))


@given(st.integers(1, 99), st.integers(1, 8))
def test_streams_need_not_start_on_a_byte(bits, count):
    streams = [each.values for each in sp800_22.split(good(100), bits, count)]
    whole = np.unpackbits(np.frombuffer(good(100), np.uint8))
    assert np.array_equal(np.concatenate(streams), whole[: bits * count])


DATA = good(300)
BINARY = "".join(f"{byte:08b}" for byte in DATA)
FORMS = {
    "packed": DATA,
    "ascii": BINARY.encode(),
    "a bit a line": "\r\n".join(BINARY).encode("utf-16"),
    "nist": "".join(f"   {BINARY[i : i + 25]}\n" for i in range(0, 2400, 25)).encode(),
    "commented": f"# board 7, 25 °C\n{','.join(BINARY)}\n".encode("utf-8-sig"),
    "hex": DATA.hex().encode(),
    "hex bytes": DATA.hex(" ").upper().encode("utf-16-le"),
    "c array": ("{" + ", ".join(f"0x{byte:02x}" for byte in DATA) + "};").encode(),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_bits(form):
    streams = sp800_22.load(io.BytesIO(FORMS[form]), "f")
    assert (streams.data, streams.bits, streams.count) == (DATA, 2400, 1)


@pytest.mark.parametrize("start", [b"#", b"//", b"\xff\xfe", b"0\0", b"1\n#"])
def test_packed_bits_may_start_like_text(start):
    data = start + DATA.replace(b"\n", b"").replace(b"\r", b"")
    assert sp800_22.load(io.BytesIO(data), "f").data == data


@pytest.mark.parametrize(
    ("content", "arguments", "message"),
    [
        (b"", (), "no bits"),
        (DATA, (2000, 2), "only 2,400"),
        (DATA, (10**9, 1), "bits="),
        (b"0101\n01x1\n", (), "line 2, column 3"),
        (b"0" * 5000 + b"\n012", (), "line 2, column 3: '2' is not 0 or 1"),
        (b"bits\n0101\n", (), "line 1"),
        (" ".join(map(str, DATA)).encode(), (), "decimal"),
        (" ".join(map(hex, DATA)).encode(), (), "leading zeros"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_bad_input(content, arguments, message):
    with pytest.raises(InputError, match=message):
        sp800_22.load(io.BytesIO(content), "f", *arguments)


@given(
    st.binary(max_size=40) | st.text("01fx# \n,\0", max_size=40).map(str.encode),
    st.sampled_from([None, "packed", "ascii", "hex"]),
)
def test_any_input_gives_bits_or_a_clear_error(content, form):
    with suppress(InputError):
        streams = sp800_22.load(io.BytesIO(content), "f", form=form)
        assert [each.count for each in streams] == [streams.bits]


def test_command(cli, tmp_path):
    (tmp_path / "$good^$.bin").write_bytes(good(12_500))
    result = cli("rng", "test", "$good^$.bin", "--streams", 10, "--json", "--plot", "p.svg")
    report = json.loads(result.stdout)
    by_name = {test["name"]: test for test in report["tests"]}
    assert (report["passed"], report["bits"], len(by_name)) == (True, 10_000, 15)
    assert (len(by_name["cusum"]["p_values"]), by_name["rank"]["passed"]) == (20, None)
    assert "rank: not applicable" in (tmp_path / "p.svg").read_text()
    stuck = cli("rng", "test", "/dev/zero", "--bits", 1000, "--streams", 2, status=1)
    assert "The source fails: frequency" in stuck.stdout
    assert "at least 100" in cli("rng", "test", "-", stdin="0110", status=2).stderr


@pytest.mark.long
@pytest.mark.parametrize(("bits", "streams", "runs"), [(1_000_000, 1, 300), (500_000, 32, 30)])
def test_a_good_source_seldom_fails(bits, streams, runs):
    samples = (good(bits * streams // 8, b"%d" % seed) for seed in range(runs))
    reports = [sp800_22.assess(sp800_22.split(data, bits, streams)) for data in samples]
    assert sum(not report.passed for report in reports) <= 2 + runs // 50
