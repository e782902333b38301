"""`sigmote hash` and its advisor."""

import hashlib
import json
import platform
from dataclasses import astuple

import pytest

from sigmote import hashes
from sigmote.errors import InputError
from sigmote.hashes import advisor, facts, plot
from sigmote.hashes.survey import Cost, Survey, take


def test_digest_of_a_file_and_of_a_pipe(cli, tmp_path):
    data = bytes(range(256)) * 3000 + b"\r\n"
    (tmp_path / "a [red] file").write_bytes(data)
    printed = cli("hash", "sha256", "a [red] file").stdout
    assert printed == f"{hashlib.sha256(data).hexdigest()}  a [red] file\n"
    piped = cli("hash", "--json", "shake128", "-", "--length", 5, stdin="abc").stdout
    assert json.loads(piped)["digest"] == hashlib.shake_128(b"abc").hexdigest(5)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["md5", "-"], "use one of sha224"),
        (["sha256", "absent"], "absent: No such file"),
        (["choose", "--flash", "4.5 GB"], "write it as 4096"),
        (["choose", "--plot", "plot.doc"], ".png, .svg or .pdf"),
    ],
)
def test_bad_usage(cli, arguments, words):
    assert words in cli("hash", *arguments, status=2).stderr


@pytest.mark.parametrize("needs", [{"size": 1 << 21}, {"ledger": "gold"}, {"target": "abacus"}])
def test_bad_needs(needs):
    with pytest.raises(InputError):
        advisor.advise(advisor.Needs(**needs))


def test_choose_measures_every_hash(cli, tmp_path):
    result = json.loads(cli("hash", "choose", "--size", "1K", "--ledger", "besu", "--json").stdout)
    assert result["choice"] == "keccak256"
    by_name = {each["name"]: each for each in result["ranking"]}
    assert by_name.keys() == hashes.algorithms_available
    for name, each in by_name.items():
        assert each["nanoseconds"] > 0
        assert 500 < each["code_bytes"] < 16_000, f"{name} links more than itself"
        assert 50 < each["ram_bytes"] < 8_000
    assert len(result["paper"]["cycles"]) == 30
    assert (tmp_path / "hashes.png").read_bytes().startswith(b"\x89PNG")


def test_the_portable_target_leaves_the_tuned_code_out():
    tuned, plain = (take(target, [8], lambda _: None) for target in ("host", "host-portable"))
    for name in ("sha256", "keccak256", "photon-256"):
        smaller = plain.costs[name].code_bytes < tuned.costs[name].code_bytes
        assert smaller == (platform.machine() == "x86_64")


def test_choose_fails_when_nothing_fits(cli, tmp_path):
    printed = cli("hash", "choose", "--flash", 100, "--no-plot", status=1).stdout
    assert "No hash fits" in printed
    assert "46,248" in printed
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("name", "size", "bits"),
    [
        # Table 2 of the paper
        ("sha256", 16, (128, 256, 256)),
        ("keccak384", 16, (192, 384, 384)),
        ("keccak-r144c256-128", 16, (64, 128, 128)),
        ("keccak-r72c128-64", 16, (32, 64, 64)),
        ("keccak-r40c160-80", 16, (40, 80, 80)),
        ("keccak-r40c160-160", 16, (80, 80, 80)),
        ("photon-160", 16, (80, 124, 80)),
        # Table 4 of FIPS 202
        ("shake128", 16, (128, 128, 128)),
        ("sha256", 1 << 20, (128, 256, 242)),
        ("sha384", 1 << 20, (192, 384, 384)),
    ],
)
def test_strength(name, size, bits):
    assert astuple(facts.strength(name, size)) == bits


def advice(**needs):
    figures = {
        "photon-80": (10, 100, 10),
        "sha256": (20, 3000, 300),
        "keccak256": (30, 2000, 500),
        "sha512": (40, 6000, 900),
        "photon-256": (50, 4000, 100),
    }
    others = dict.fromkeys(hashes.NAMES, (99, 9999, 999))
    costs = {
        name: Cost(dict.fromkeys((8, 16, 64), time), code, ram)
        for name, (time, code, ram) in (others | figures).items()
    }
    return advisor.rank(advisor.Needs(**needs), Survey("a model", 2e9, "Made up.", costs))


@pytest.mark.parametrize(
    ("needs", "choice", "words"),
    [
        ({}, "sha256", "Choose sha256: it is the fastest"),
        ({"order": "code"}, "keccak256", "the smallest"),
        ({"order": "ram"}, "photon-256", "lightest"),
        ({"flash": 2999}, "keccak256", "Choose keccak256"),
        ({"flash": 3000}, "sha256", "Choose sha256"),
        ({"security": 129}, "sha512", "Choose sha512"),
        ({"security": 64, "attack": "preimage"}, "photon-80", "one signature: keccak-r144c256-128"),
        ({"flash": 1999}, None, "strong enough, keccak256, needs 2,000 bytes"),
        ({"security": 257}, None, "the strongest gives 256 bits"),
        ({"ledger": "ethereum"}, "keccak256", "only you check, sha256 is the fastest"),
        ({"ledger": "ethereum", "security": 192}, None, "keccak256 gives only 128 of the 192"),
        ({"ledger": "fabric", "flash": 2500}, None, "sha256 needs 3,000 bytes"),
        ({"ledger": "sawtooth"}, "sha256", "Sawtooth dictates sha512 for payloads"),
        ({"ledger": "sawtooth", "flash": 5000}, None, "sha512 needs 6,000 bytes"),
    ],
)
def test_advice(needs, choice, words):
    result = advice(**needs).to_json()
    assert result["choice"] == choice
    assert words in " ".join(result["remarks"])


def test_the_plot_names_every_hash(tmp_path):
    plot.draw(advice(flash=3000, ledger="ethereum"), tmp_path / "plot.svg")
    drawn = (tmp_path / "plot.svg").read_text()
    assert all(name in drawn for name in (*hashes.NAMES, "keccak256 (dictated)"))
