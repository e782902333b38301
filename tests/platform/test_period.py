"""A device's whole period: its energy, the advice that follows, and what that rests on."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from sigmote.errors import InputError, SigmoteError
from sigmote.hw import cores, synthesis
from sigmote.platform import accelerators, assumptions, checks, design, period, power, schema
from sigmote.platform import page as pages
from sigmote.platform.jobs import Job
from sigmote.platform.results import Result
from sigmote.platform.simulator import simulate
from sigmote.platform.sweep import plan, report, runner
from support.remote import rv32

ROUND = {
    "version": 1,
    "soc": "rv32",
    "period_s": 10,
    "cpu": {"uw_per_mhz": 20, "leakage_mw": 0.1},
    "sleep": {
        "light": {"uw": 20, "wake_us": 100},
        "deep": {"uw": 2, "wake_us": 5000, "wake_uj": 30},
    },
    "radio": {"mw": 10, "kbps": 800, "wake_us": 1000, "bytes": 80, "sleep_uw": 0.5},
    "battery": {"mah": 100, "volts": 3, "efficiency": 0.5, "loss_per_year": 0.1},
    "accelerator": {
        "unit": {"preset": "signer", "mhz": 100, "rated_mhz": 100, "area_kge": 100, "gated": True}
        | {"wake_cycles": 9000}
    },
}
GATED, UNGATED = "signer (gated=true)", "signer (gated=false)"


def invented(chosen, job):
    """Software signs in 600,000 instructions. A unit takes 2 ms, and the CPU sleeps."""
    busy = {each.name: 2_000_000 for each in chosen.accelerators}
    ns = 2_000_000 if busy else 600_000 * chosen.instruction_ns
    spent = power.energy_uj(chosen, power.Activity(ns, 0 if busy else ns, 0, 0, busy))
    return Result(job, ns, {"sign": ns}, sum(spent.values()), spent, 0, 0, 0, 0, 0, 0, busy)


def advised(name, **axes):
    sweep = plan.make(design.load(name), {key: [value] for key, value in axes.items()})
    results = {x.label: [invented(x.design, job) for job in x.jobs] for x in sweep.boots}
    (found,) = report.make(sweep, results).data["workloads"]
    return found


def estimated(settings=None, **options):
    chosen = design.parse(ROUND).changed(settings or {})
    return period.estimate(chosen, invented(chosen, Job("ethereum")), **options)


def test_a_period_is_the_documented_sum():
    """In mW and ms: 5 waking, 0.1 powering, 2 signing, 2 sending, and 9,990.9 asleep."""
    found = estimated()
    assert (found.sleep, found.latency_ns) == ("deep", pytest.approx(7.1e6))
    assert found.energy_breakdown_uj == pytest.approx(
        {
            "cpu": 0.2 * 9.1 + 30,
            "sleep": 0.002 * 9990.9,
            "bus": 0,
            "accelerator.unit": (5 + 0.2) * 2.1 + 0.001,
            "leakage.unit": 0.002 * 9997.9,
            "radio": 10 * 2 + 0.0005 * 9998,
        }
    )
    drain_w = found.energy_uj / 1e7 / 0.5 + 108 / (365.25 * 86400)
    assert found.battery_days == pytest.approx(0.8 * 1080 / drain_w / 86400)
    assert found.battery_ma == pytest.approx((10 + 0.2 + 0.002) / 0.5 / 3)


def test_the_sleep_state_is_the_cheapest_that_is_in_time():
    assert [estimated(deadline_ns=ms * 1e6).sleep for ms in (8, 3, 2.15)] == [
        "deep",
        "light",
        "idle",
    ]
    assert estimated({"period_s": 1}).sleep == "light"
    assert estimated(deadline_ns=1).sleep == "deep"


def test_a_design_says_which_of_its_own_limits_it_breaks():
    assert estimated().misses == []
    assert estimated({"period_s": 0.004}).misses == ["longer than the period"]
    assert estimated({"battery.max_ma": 5}).misses == ["over the battery's current"]


@pytest.mark.parametrize("name", ["rv32", "default", "rv64-tile", "explore", "kromes"])
def test_a_design_without_a_period_is_not_told_to_build_what_leaks(name):
    found = advised(name)
    assert not any(found["pays"].values())
    assert "every 60 s (assumed" in found["recommendation"]
    assert "Build nothing." in found["recommendation"]


def test_advice_for_speed_gives_the_energy_of_the_whole_period():
    found = advised("rv32", objective="time")
    assert found["choice"] == "tile"
    assert "times more." in found["recommendation"]


@pytest.mark.parametrize(
    ("axes", "choice"),
    [
        ({}, "software alone"),
        ({"objective": "time"}, GATED),  # The ungated one is 1% faster, at many times the energy.
        ({"objective": "time", "area_budget_kge": 10}, "software alone"),
        ({"objective": "area"}, "software alone"),
        ({"objective": "area", "deadline_ms": 10}, GATED),
        ({"deadline_ms": 10}, GATED),
        ({"deadline_ms": 2.02}, "signer (gated=false)"),
        ({"deadline_ms": 10, "area_budget_kge": 10}, None),
        ({"period_s": 0.015}, GATED),
    ],
)
def test_the_choice_follows_the_objective_and_the_limits(axes, choice):
    found = advised("sensor", **axes)
    assert found["choice"] == choice
    assert ("no candidate keeps within the limits" in found["recommendation"]) == (choice is None)


def test_each_period_is_a_question_of_its_own_and_is_simulated_once():
    sweep = plan.make(design.load("sensor"), {"period_s": [0.015, 60]})
    assert (len(sweep.boots), len(set(map(runner.key, sweep.boots)))) == (6, 3)
    results = {x.label: [invented(x.design, job) for job in x.jobs] for x in sweep.boots}
    found = report.make(sweep, results).data["workloads"]
    assert [(each["period_s"], each["pays"]["signer"]) for each in found] == [
        (0.015, True),
        (60, False),
    ]


def test_a_value_that_was_set_is_not_varied_by_the_file(cli):
    fixed = {"accelerator.signer.gated": False, "period_s": 5}
    sweep = plan.make(design.load("sensor").changed(fixed), {}, fixed)
    assert [each.gated for boot in sweep.boots for each in boot.design.accelerators] == [False]
    both = cli("platform", "sweep", "sensor", "--set", "cpu.mhz=9", "--vary", "cpu.mhz=8", status=2)
    assert "both give cpu.mhz" in both.stderr


def test_labels_that_would_cover_each_other_are_joined():
    labels = [(0, 0, "#1"), (0, 0, "#1"), (1, 0, "#2"), (500, 0, "#3")]
    assert pages._gathered(labels, lambda point: point) == {(0, 0): "#1 #2", (500, 0): "#3"}


@pytest.mark.parametrize(("words", "share"), [("with a job", 1), ("over 10% only", 0.9)])
def test_at_the_periods_that_the_advice_names_a_unit_saves_what_it_says(words, share):
    said = advised("sensor")["recommendation"]
    seconds = float(said.partition(f"{words} more often than every ")[2].partition(" s")[0])
    chosen = design.load("sensor").changed({"period_s": seconds})
    ours, theirs = (
        period.estimate(each, invented(each, Job("ethereum"))).energy_uj
        for each in (chosen, replace(chosen, accelerators=()))
    )
    assert ours == pytest.approx(share * theirs, rel=1e-4)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"cpu.mhz": 600}, r"needs 4\.35 V, and the process stands 1\.32; give up to 133\.8 MHz"),
        (
            {"cpu.volts": 0.9},
            r"cpu\.volts = 0\.9 is impossible at 100 MHz; give from 1\.10 to 1\.32",
        ),
        ({"cpu.volts": 0.4, "cpu.mhz": 1}, r"give from 0\.80"),
        ({"cpu.volts": 3.3}, "is impossible"),
        ({"accelerator.unit.volts": 0.5}, "accelerator.unit.volts"),
        ({"accelerator.unit.mhz": 500}, "accelerator.unit.rated_mhz = 500"),
        ({"power.max_volts": 1}, "nominal_volts <= max_volts"),
        ({"period_s": "1m"}, "without quotes or a unit"),
        ({"sleep.idle.uw": 1}, "name none of them idle"),
        ({"sleep.other.wake_us": 1}, "sleep.other.uw is missing"),
        ({"sleep.uw": 1}, "must be a table"),
        ({"battery.mAh": 1}, "did you mean battery.mah"),
        ({"cpu.core": "absent"}, "cpu.core"),
        ({"accelerator.unit.synth": "absent.json"}, "give one of"),
    ],
)
def test_what_is_impossible_is_refused(settings, words):
    with pytest.raises(InputError, match=words):
        design.parse(ROUND).changed(settings)


def test_the_remedies_for_a_voltage_are_taken():
    for settings in (
        {"cpu.mhz": 133.8},
        {"cpu.mhz": 600, "cpu.rated_mhz": 600},
        {"cpu.volts": 1.32},
    ):
        assert design.parse(ROUND).changed(settings).cpu.mhz >= 100


@pytest.mark.parametrize(
    ("axes", "words"),
    [
        ({"objective": ["speed"]}, '"energy", "time" or "area"'),
        ({"objective": ["time", "area"]}, "one objective"),
        ({"deadline_ms": [float("nan")]}, "give a number"),
        ({"deadline": [5]}, "did you mean deadline_ms"),
    ],
)
def test_a_wrong_goal_is_refused(axes, words):
    with pytest.raises(InputError, match=words):
        plan.make(design.load("sensor"), axes)


def test_a_named_core_gives_its_cycles_and_their_source(monkeypatch):
    monkeypatch.setattr(
        design, "cores", lambda: {"slow": {"soc": "rv32", "cpi": 5, "source": "RTL"}}
    )
    monkeypatch.setattr(assumptions, "cores", design.cores)
    chosen = design.load("sensor").changed({"cpu.core": "slow"})
    assert {"key": "cpu.cpi", "values": [5], "source": "slow: RTL"} in assumptions.listed([chosen])
    assert chosen.changed({"cpu.cpi": 2}).cpu.cpi == 2


def test_an_area_is_read_from_a_synthesis(tmp_path):
    file = tmp_path / "mine.json"
    file.write_text('{"core": "signer", "library": "ours", "kge": 51.5}', encoding="utf-16")
    (unit,) = rv32(x={"preset": "signer", "synth": str(file)}).accelerators
    assert (unit.area_kge, unit.area_source) == (51.5, "synthesized: signer in ours")
    for wrong in ('{"lut": 5}', "[" * 100_000, "[1]", '{"core": 1, "library": 1, "kge": NaN}'):
        file.write_text(wrong)
        with pytest.raises(InputError, match="area"):
            rv32(x={"preset": "signer", "synth": str(file)})


@pytest.mark.long
@pytest.mark.parametrize("name", ["signer", "tile"])
def test_our_presets_have_the_area_of_their_synthesis(name):
    core = cores.find(name)
    found = synthesis.report(name, core.load(), core.units, "asic")
    assert accelerators.presets()[name]["area_kge"] == pytest.approx(found["kge"], rel=0.03)


def test_every_key_of_a_design_is_among_the_assumptions():
    rows = {row["key"]: row for row in assumptions.listed([design.parse(ROUND)])}
    tables = {"cpu": schema.Cpu, "bus": schema.Bus, "power": schema.Power, "radio": schema.Radio}
    tables |= {
        "battery": schema.Battery,
        "sleep.deep": schema.Sleep,
        "accelerator.unit": schema.Unit,
    }
    names = {"core", "preset", "enabled", "compatible", "synth"}
    wanted = {
        f"{path}.{key}" for path, each in tables.items() for key in each.model_fields.keys() - names
    }
    assert wanted | {"period_s"} <= {key.split()[0] for key in rows}
    assert rows["battery.mah"]["source"] == "the design file"
    assert "assumed" in rows["power.gated_share"]["source"]


@pytest.mark.system
def test_the_sweeps_energy_is_that_of_a_simulated_minute(cli, tmp_path):
    page = tmp_path / "sweep.html"
    swept = json.loads(cli("platform", "sweep", "sensor", "--html", page, "--json").stdout)
    assert swept["workloads"][0]["choice"] == "software alone"
    assert all(f"<td>{row['key']}</td>" in page.read_text() for row in swept["assumptions"])
    settings = {"software alone": "enabled=false", GATED: "gated=true", UNGATED: "gated=false"}
    assert len(swept["points"]) == len(settings)
    for point in swept["points"]:
        command = ["platform", "run", "sensor", "--whole-period", "--offload", "always", "--json"]
        command += ["--set", f"accelerator.signer.{settings[point['candidate']]}"]
        lived, planned = json.loads(cli(*command).stdout)["period"], point["period"]
        assert lived["period_s"] == pytest.approx(60, abs=1e-4)
        assert lived["schedule"] != planned["schedule"]
        for key in ("energy_uj", "energy_breakdown_uj", "latency_ns", "battery_days"):
            assert lived[key] == pytest.approx(planned[key], rel=0.05)


@pytest.mark.system
def test_a_program_that_sleeps_for_a_minute_spends_what_a_period_is_said_to():
    """The second figure owes nothing to the code for periods."""
    chosen = design.load("rv32").changed({"cpu.mhz": 125})
    job = Job("program", program=str(Path(__file__).with_name("programs") / "minute.c"))
    brief, minute = simulate(chosen, [job, replace(job, arguments=("60",))])
    assert minute.virtual_ns == pytest.approx(60e9, rel=1e-4)
    assert period.estimate(chosen, brief).energy_uj == pytest.approx(minute.energy_uj, rel=0.001)


@pytest.mark.system
@pytest.mark.parametrize("preset", ["signer", "tile", "kromes-ecpm-2"])
def test_a_gated_unit_is_set_up_again_in_each_job(preset):
    jobs = [Job(name, offload="always", repeat=2) for name in ("ethereum", "sawtooth", "fabric")]
    kept, gated = (simulate(rv32(x={"preset": preset, "gated": on}), jobs) for on in (False, True))
    for always_on, restored in zip(kept, gated, strict=True):
        assert "restore" in restored.breakdown.keys() - always_on.breakdown.keys()
        assert restored.bus_bytes > always_on.bus_bytes > 0


@pytest.mark.system
def test_a_random_nonce_excuses_no_wrong_signature():
    jobs = [Job(name, offload="always") for name in ("ethereum", "sawtooth")]
    for result in simulate(design.load("sensor"), jobs):
        with pytest.raises(SigmoteError, match="wrong result"):
            checks.verify(result.job, result.output)
        at = len(result.output) - 1 if result.job.workload == "ethereum" else 20
        damaged = bytearray(result.output)
        damaged[at] ^= 1
        with pytest.raises(SigmoteError, match="wrong result"):
            checks.verify(result.job, bytes(damaged), random_nonce=True)
