"""Design files, and the power model."""

import codecs
import copy
import json
import tomllib
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sigmote.errors import InputError
from sigmote.platform import accelerators, design, power
from sigmote.platform.jobs import Job
from sigmote.platform.sweep import plan

HEAD = 'version = 1\nsoc = "rv32"\n'
UNIT = '[accelerator.unit]\npreset = "kromes-sha256-1"\n'


def load(tmp_path, text):
    (tmp_path / "mine.toml").write_text(text)
    return design.load(tmp_path / "mine.toml")


@pytest.mark.parametrize("name", design.built_in())
def test_each_built_in_design_loads_and_can_be_swept(name):
    assert len(plan.make(design.load(name), {}).boots) >= 2


def test_the_presets_hold_kromess_tables_3_and_4():
    multipliers = [(221, 0.65), (156.8, 0.206), (204.2, 0.158), (95, 2.01), (181.8, 0.176)]
    multipliers += [(125, 0.25), (100, 23.06), (556, 1.01)]
    hashes = [(294.55, 112.64), (794, 24.48), (746, 32), (250, 101), (485.44, 35.2), (284, 43)]
    found = []
    for name in (each for each in accelerators.presets() if each.startswith("kromes")):
        (unit,) = design.parse(
            tomllib.loads(HEAD + UNIT.replace("kromes-sha256-1", name))
        ).accelerators
        found += [unit.mhz, 1000 * unit.cycles[unit.functions[0]] / unit.mhz]
    expected = [(mhz, ms * 1e6) for mhz, ms in multipliers] + hashes
    assert found == pytest.approx([figure for row in expected for figure in row])


def test_a_slower_clock_keeps_the_cycles_and_a_given_latency_holds_at_any_clock(tmp_path):
    def cycles(more):
        return load(tmp_path, HEAD + UNIT + more).accelerators[0].cycles["sha256"]

    assert cycles("mhz = 50") == cycles("")
    assert cycles("mhz = 50\nlatency_ns = 200") == pytest.approx(10)
    assert cycles("cycles = { sha256 = 7 }") == 7


def test_a_buffer_costs_area_and_a_disabled_unit_takes_no_slot():
    wide = {"accelerator.sha256.buffer_blocks": 10, "accelerator.ecpm.enabled": False}
    before = design.load("kromes").changed({"accelerator.sha256.buffer_blocks": 1})
    first = before.changed(wide).accelerators[0]
    assert (first.name, first.address, first.irq) == ("sha256", 0x1F010000, 25)
    assert first.area_kge - before.accelerators[1].area_kge == pytest.approx(9 * 512 * 6 / 1000)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('soc = "rv32"', "begin the file with: version = 1"),
        ('version = 2\nsoc = "rv32"', "version 2 is unknown"),
        ("version = 1", "soc is missing"),
        ('version = 1\nsoc = "cortex-a8"', "did you mean cortex-a9"),
        ("version = 1\nsoc = \u201crv32\u201d", "straight quotes"),
        (HEAD + "[cpu]\nMhz = 5", "did you mean cpu.mhz"),
        (HEAD + '[cpu]\nmhz = "100 MHz"', "without quotes or a unit"),
        (HEAD + "[cpu]\nmhz = nan", "from 1 to 4000"),
        (HEAD + "[cpu]\ncores = 2", "from 1 to 1"),
        (HEAD + "[power]\nmin_volts = 2", "min_volts <= nominal_volts"),
        (HEAD + "[accelerators.x]", "did you mean accelerator"),
        (HEAD + "[[accelerator]]", "must be a table"),
        (HEAD + "[accelerator.x]", "needs a preset"),
        (HEAD + '[accelerator."a b"]\npreset = "tile"', "needs a name"),
        (HEAD + '[accelerator.x]\npreset = "tile"\nbuffer_blocks = 2', "is unknown"),
        (HEAD + '[accelerator.x]\nmodel = "absent.cpp"', "there is no file"),
        (HEAD + UNIT + "buffer_blocks = 0", "from 1 to 200"),
        (HEAD + UNIT + "cycles = 1\nlatency_ns = 1", "give one of"),
        (HEAD + UNIT + 'functions = ["md5"]', "'md5' is unknown"),
        (HEAD + UNIT + 'enabled = "no"', "true or false"),
        (HEAD + "".join(UNIT.replace("unit", f"u{n}") for n in range(8)), "7 accelerators"),
        (HEAD + "x = " + "[" * 5000, "nests more than 8"),
        (HEAD + "x." * 5000 + "x = 1", "nests more than 8"),
        (HEAD + "#" * design.MAX_FILE_BYTES, "is over"),
    ],
    ids=lambda value: value[-24:],
)
def test_a_wrong_file_names_the_cause(tmp_path, text, words):
    with pytest.raises(InputError, match=r"mine\.toml") as caught:
        load(tmp_path, text)
    assert words in str(caught.value)


def test_a_file_from_windows_reads_the_same(tmp_path):
    expected = load(tmp_path, HEAD + UNIT)
    text = (HEAD + UNIT).replace("\n", "\r\n")
    for raw in (codecs.BOM_UTF8 + text.encode(), text.encode("utf-16")):
        (tmp_path / "mine.toml").write_bytes(raw)
        assert design.load(tmp_path / "mine.toml") == expected


def _paths(table, prefix=()):
    for key, value in table.items():
        yield (*prefix, key)
        yield from _paths(value, (*prefix, key)) if isinstance(value, dict) else ()


WHOLE = tomllib.loads(
    HEAD + UNIT + 'functions = ["sha256"]\ncycles = { sha256 = 5 }\nvolts = 1.2\ngated = true\n'
    "[cpu]\nmhz = 9\n[sleep.deep]\nuw = 1\n"
    "[radio]\nmw = 1\nkbps = 1\n[battery]\nmah = 1\nvolts = 3\n"
    '[sweep]\nobjective = "time"\ndeadline_ms = 5\nperiod_s = 1\n'
    'payload = 5\nwait = "poll"\nrepeat = 2\ntarget_payload = 7\ncpu.cpi = [1, 2]'
)
VALUES = st.recursive(
    st.booleans() | st.integers() | st.floats() | st.text(max_size=4) | st.dates(),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=2), inner, max_size=2)
    ),
    max_leaves=3,
)


@given(st.sampled_from(list(_paths(WHOLE))), VALUES)
def test_any_value_anywhere_is_taken_or_refused_plainly(path, value):
    inner = table = copy.deepcopy(WHOLE)
    for key in path[:-1]:
        inner = inner[key]
    inner[path[-1]] = value
    with suppress(InputError):
        assert all(
            boot.design.instruction_ns > 0 for boot in plan.make(design.parse(table), {}).boots
        )


@pytest.mark.parametrize(
    "job", [{"workload": "program"}, {"workload": "hash", "payload": -1}, {"workload": "hsah"}]
)
def test_a_wrong_job_is_refused(job):
    with pytest.raises(InputError):
        Job(**job)


def test_a_printed_design_is_a_file_to_start_from(cli, tmp_path):
    text = cli("platform", "designs", "kromes").stdout
    assert load(tmp_path, text).accelerators == design.load("kromes").accelerators
    assert "tile" in json.loads(cli("platform", "designs", "--json").stdout)["presets"]
    assert "did you mean cpu.mhz" in cli("platform", "run", "--set", "cpu.mz=3", status=2).stderr


def test_energy_is_the_documented_sum(tmp_path):
    chosen = load(tmp_path, HEAD + UNIT + "active_mw = 2\nleakage_mw = 0.1")
    activity = power.Activity(1e6, 6e5, 1e5, bus_bytes=1000, busy_ns={"unit": 2e5})
    assert power.energy_uj(chosen, activity) == pytest.approx(
        {"cpu": 3 * (0.6 + 0.1 * 0.5 + 0.3 * 0.05) + 0.15, "bus": 0.01, "accelerator.unit": 0.5}
    )


def test_a_slower_clock_lowers_the_voltage_down_to_its_floor(tmp_path):
    def energy(settings):
        chosen = load(tmp_path, HEAD + "[cpu]\nleakage_mw = 0").changed(settings)
        ns = 1e6 * chosen.instruction_ns
        return power.energy_uj(chosen, power.Activity(ns, ns, 0, 0, {}))["cpu"]

    assert energy({"cpu.mhz": 80}) / energy({}) == pytest.approx((0.97 / 1.1) ** 2)
    assert energy({"cpu.mhz": 10}) / energy({}) == pytest.approx((0.8 / 1.1) ** 2)
    assert energy({"cpu.mhz": 10, "cpu.volts": 1.1}) == pytest.approx(energy({}))
