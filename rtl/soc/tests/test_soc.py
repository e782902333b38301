"""The whole SoC under Verilator. tests/soc has the boot ROM's finer cases, which need no RTL."""

import json
import re
from dataclasses import replace
from pathlib import Path

import pytest

from sigmote import keystore
from sigmote.hw import design, simulate
from sigmote.keystore import Key
from sigmote.soc import MHZ, board, firmware, image, simulation
from sigmote.soc.chip import Chip

PROBE = Path(__file__).with_name("probe.c")
KEY = Key("secp256k1", bytes(range(32)))
NO_PASSWORD = {"SIGMOTE_PASSWORD": ""}


@pytest.fixture(scope="module")
def probe():
    return firmware.program(PROBE)


def test_lint_is_clean():
    simulate.lint(design.load("soc"))


@pytest.mark.system
def test_its_firmware_signs_readings_that_pass_the_audit(cli):
    result = json.loads(cli("soc", "demo", "--json").stdout)
    assert result["passed"] and result["rows"] == result["verified"] == 3
    assert result["soc"]["asleep_cycles"] > 3 * 200_000  # The signer did the work.


@pytest.mark.system
def test_a_user_signs_and_runs_and_cannot_go_back(cli, tmp_path):
    keystore.save(tmp_path / "vendor.json", Key("p256", KEY.secret), "", light=True)
    cli("soc", "new", "chip.json", "--trust", "vendor.json", env=NO_PASSWORD)
    for version in 33, 34:
        options = "--signing-key", "vendor.json", "--image-version", version, "-o", f"{version}.img"
        cli("soc", "sign", PROBE, *options, env=NO_PASSWORD)
    made = Chip.load(tmp_path / "chip.json")

    ran = cli("soc", "run", "34.img", "chip.json", status=1)
    assert ran.stdout == "tried\n" and "ended with status 3" in ran.stderr
    # The ROM raised the counter and the program changed its page, but no fuse.
    counter, page = (2**34 - 1).to_bytes(32, "little"), b"\xff\xfe" + made.page[2:]
    assert Chip.load(tmp_path / "chip.json") == replace(made, counter=counter, page=page)

    older = cli("soc", "run", "33.img", "chip.json", "--json", status=1)
    result = json.loads(older.stdout)
    assert (result["outcome"], result["console"], result["counter"]) == ("too_old", "", 34)
    assert not result["booted"] and "later version" in older.stderr


@pytest.mark.system
@pytest.mark.parametrize("outcome", ["changed", "other_key", "no_image"])
def test_a_bad_image_does_not_boot_and_burns_nothing(probe, outcome):
    signed = {
        "changed": image.sign(probe, KEY, 9).replace(b"tried", b"trued"),
        "other_key": image.sign(probe, Key.generate(), 9),
        "no_image": probe,
    }
    chip = Chip.trusting(KEY.public_key)
    before = replace(chip)
    ran = simulation.run(signed[outcome], chip)
    assert (ran.outcome, ran.booted, ran.console, chip) == (outcome, False, "", before)


@pytest.mark.system
@pytest.mark.parametrize(
    "attempt",
    [
        pytest.param(b"s", id="read the root secret"),
        pytest.param(b"r", id="write the ROM", marks=pytest.mark.long),
        pytest.param(b"f", id="run from flash", marks=pytest.mark.long),
    ],
)
def test_a_forbidden_access_stops_the_processor(probe, attempt):
    ran = simulation.run(image.sign(probe, KEY, 0), Chip.trusting(KEY.public_key), attempt)
    assert (ran.outcome, ran.console) == ("fault", "tried\n")


@pytest.mark.system
def test_a_run_ends_at_its_limit(probe):
    ran = simulation.run(image.sign(probe, KEY, 0), Chip.trusting(KEY.public_key), max_cycles=5000)
    assert (ran.outcome, ran.booted, ran.cycles) == ("unfinished", False, 5000)


@pytest.mark.system
def test_the_platforms_core_has_the_cycles_of_the_rtl(cli):
    found = json.loads(cli("soc", "compare", "software", "--json").stdout)
    assert found["same_output"]
    assert found["platform_instructions"] == pytest.approx(found["rtl_instructions"], rel=0.002)
    assert abs(found["error_percent"]) < 3, "measure it again for platform/models/cpus.toml"


@pytest.mark.long
@pytest.mark.parametrize("program", ["hashes", "signer"])
def test_the_platform_foretells_other_programs(cli, program):
    assert abs(json.loads(cli("soc", "compare", program, "--json").stdout)["error_percent"]) < 15


@pytest.mark.long
def test_it_builds_to_a_bitstream_that_meets_the_boards_clock(cli, tmp_path):
    Chip.trusting(KEY.public_key).save(tmp_path / "chip.json")
    code = firmware.program(firmware.examples()["sensor"])
    (tmp_path / "app.img").write_bytes(image.sign(code, KEY, 1))
    built = cli("soc", "build", "app.img", "chip.json", "--output", "soc.bit", "--json")
    result, bitstream = json.loads(built.stdout), (tmp_path / "soc.bit").read_bytes()
    assert result["mhz"] >= MHZ and result["bram"] > 128 and result["dsp"] > 0
    assert re.match(board.BITSTREAM_START, bitstream) and b"\xff\xff\xbd\xb3" in bitstream[:100]
