"""A tiny design through each flow. The cores themselves are among the long tests."""

import gzip
import json
from pathlib import Path

import pytest

from sigmote.errors import InputError, SigmoteError
from sigmote.hw import asic, design, synthesis
from sigmote.hw.fpga import flow, parts

SLICE = "hash", "--top", "stream_slice", "--json"


def probe(name):
    return design.load("common").wrapped(name, Path(__file__).with_name(f"{name}.sv"))


def memory(only, **shape):
    return synthesis.report("ram", design.load("common").wrapped("ram", **shape), only=only)


@pytest.fixture
def xilinx():
    try:
        flow.nextpnr_for_xilinx()
    except SigmoteError as error:
        pytest.skip(f"Debian's unstable suite has no nextpnr to be had today: {error}")


def test_a_memory_counts_as_flip_flops_and_logic_whether_or_not_it_is_mapped():
    mapped, counted = memory("asic", Width=8, Depth=16), memory("area", Width=128, Depth=256)
    assert (mapped["unmapped_ram_bits"], counted["unmapped_ram_bits"]) == (0, 128 * 256)
    for result, bits in (mapped, 8 * 16), (counted, 128 * 256):
        assert 6 < result["gate_equivalents"] / bits < 11  # A bare flip-flop is 4.
    assert mapped["cell_area"] == pytest.approx(24 * mapped["gate_equivalents"], abs=12)
    timed = mapped["asic"]
    assert 0.3 < timed["path_ns"] < 3 and timed["pj_per_cycle"] > 0 and timed["leakage_uw"] > 0


def test_a_users_library_is_measured_in_its_own_gates_and_units(cli, tmp_path):
    text = asic.library().recipe.files[0].read_text()
    text = text.replace("osu018_stdcells", "mine").replace('unit : "1nW"', 'unit : "1uW"')
    (tmp_path / "my cells.lib.gz").write_bytes(gzip.compress(text.encode()))
    usual, mine = (
        json.loads(cli("hw", "synth", *SLICE, "--only", "asic", *more).stdout)
        for more in ([], ["--liberty", "my cells.lib.gz"])
    )
    assert (mine["library"], mine["kge"]) == ("mine", usual["kge"])
    assert mine["asic"]["leakage_uw"] > 500 * usual["asic"]["leakage_uw"] > 0


@pytest.mark.parametrize(
    ("text", "cause"),
    [(None, "cannot read"), ("MACRO AND2", "holds no library"), ("library(x) {}", "cannot map")],
)
def test_a_file_that_is_no_library_is_refused(tmp_path, text, cause):
    if text:
        (tmp_path / "cells.lib").write_text(text)
    with pytest.raises(InputError, match=cause):
        asic.library(tmp_path / "cells.lib")


@pytest.mark.usefixtures("xilinx")
def test_a_path_through_a_dsp_sets_the_clock():
    result = flow.route(probe("multiply_probe"), parts.find("XC7Z010"))
    assert (result["dsp"], result["ff"]) == (1, 0)
    assert any(step["pin"].endswith("/product") for step in result["path"])
    assert 100 < result["mhz"] < 300  # The multiplier alone takes 2.8 ns.


@pytest.mark.usefixtures("xilinx")
def test_every_kind_of_memory_is_placed_and_a_block_rams_path_is_timed():
    result = flow.route(probe("mixed_probe"), parts.find("XC7Z010"))
    assert result["bram"] == 1 and "large_words" in result["path"][1]["pin"]
    assert 100 < result["mhz"] < 300  # The block RAM alone takes 2.5 ns.


@pytest.mark.usefixtures("xilinx")
def test_a_routing_that_does_not_end_is_given_up(monkeypatch, tmp_path):
    monkeypatch.setattr(flow, "_MOST_MINUTES", 0)
    with pytest.raises(SigmoteError, match="no room for all the wires"):
        flow.route(probe("multiply_probe"), parts.find("XC7Z010"), keep=tmp_path)


@pytest.mark.long
@pytest.mark.usefixtures("xilinx")
def test_without_a_dsp_our_timing_is_nextpnrs(cli):
    result = json.loads(cli("hw", "route", "sha256", "--part", "xc7z020clg400-1", "--json").stdout)
    assert 0.95 * result["nextpnr_mhz"] < result["mhz"] <= result["nextpnr_mhz"]


def test_an_ecp5_takes_more_ports_than_it_has_pins(cli):
    result = json.loads(cli("hw", "route", *SLICE, "-p", "Width=128").stdout)
    assert result["part"] == "LFE5U-25F" and result["ff"] > 256 and 50 < result["mhz"] < 1000


def test_a_design_that_does_not_fit_is_refused():
    large = design.load("common").wrapped("ram", Width=36, Depth=2**15)
    with pytest.raises(InputError, match="needs 64 BRAM and the LFE5U-25F has 56"):
        flow.route(large, parts.find("lfe5u-25f"))
