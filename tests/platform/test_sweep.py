"""Planning, caching and reading a sweep; then real ones, here and on a cluster."""

import json
import os
import signal
import subprocess
import sys
from contextlib import ExitStack
from dataclasses import replace

import pytest

from sigmote.errors import InputError, SigmoteError
from sigmote.platform import design, page, simulator
from sigmote.platform.results import Result
from sigmote.platform.sweep import analysis, plan, report, runner
from support.chains import eventually

DEPTH = "accelerator.sha.buffer_blocks"


def planned(**axes):
    return plan.make(design.load("tutorial"), axes)


def invented(chosen, jobs, **_):
    """Software takes 10 ns a byte. The unit takes 1, and 2,000 more for each block of its buffer
    below 4."""

    def result(job):
        depths = [each.buffer_blocks for each in chosen.accelerators]
        ns = job.payload + 2000 * max(4 - depths[0], 0) if depths else 10 * job.payload
        return Result(job, ns, {"other": ns}, ns / 1000, {"cpu": ns / 1000}, 0, 0, 0, 0, 0, 0, {})

    return [result(job) for job in jobs]


def test_designs_that_differ_only_in_an_absent_unit_are_one():
    boots = planned(**{DEPTH: [1, 2], "accelerator.sha.enabled": [True, False]}).boots
    labels = ["software alone", "sha (buffer_blocks=1)", "sha (buffer_blocks=2)"]
    assert [boot.label for boot in boots] == labels


def test_each_clock_has_a_baseline_of_its_own():
    points = planned(**{"cpu.mhz": [50, 100], "cpu.wake_us": [1, 2]}).points
    assert len({point.baseline.label for point in points}) == 2
    assert all(point.baseline.design.cpu.mhz == point.boot.design.cpu.mhz for point in points)


@pytest.mark.parametrize(
    ("axes", "words"),
    [
        ({"paylod": [1]}, "did you mean payload"),
        ({"payload": ["1.5K"]}, "is not a size"),
        ({"wait": []}, "has no values"),
        ({"accelerator.shaa.mhz": [1]}, "did you mean sha"),
        ({DEPTH: [500]}, "in the sweep, accelerator.sha.buffer_blocks is 500"),
        ({DEPTH: list(range(200)), "cpu.mhz": list(range(200))}, "40,000 designs"),
    ],
)
def test_a_wrong_axis_names_the_cause(axes, words):
    with pytest.raises(InputError, match=words):
        planned(**axes)


@pytest.mark.parametrize(
    ("gains", "size"),
    [((-30, -10, 30), 225), ((1, 2, 3), 100), ((5, 5, 0), None), ((5, -10, 10), 250)],
)
def test_break_even_is_where_hardware_stays_ahead(gains, size):
    curve = [(100 * (n + 1), 1000, 1000 - gain) for n, gain in enumerate(gains)]
    assert analysis.break_even(reversed(curve)) == size


@pytest.mark.parametrize(
    ("depths", "target", "choice", "front"),
    [
        ([1, 4, 16], 1024, "sha (buffer_blocks=4)", 3),  # 16 is no faster, and larger.
        ([1, 2], 64, "software alone", 1),
    ],
)
def test_the_recommendation(depths, target, choice, front):
    sweep = planned(**{DEPTH: depths, "target_payload": [target]})
    results = {boot.label: invented(boot.design, boot.jobs) for boot in sweep.boots}
    (found,) = report.make(sweep, results).data["workloads"]
    assert found["choice"] == choice
    assert len(found["front"]) == front
    assert found["break_even_bytes"]["sha (buffer_blocks=1)"] == pytest.approx(6000 / 9)
    assert ("unit pays" in found["recommendation"]) == found["pays"]["sha"] == (front > 1)


def test_a_page_keeps_text_as_text(tmp_path):
    text = "<b>$\\frac$</b>"
    parts = [page.Heading(text), page.Paragraph(text), page.Table(text, [text], [[text]])]
    parts.append(page.Curves(text, text, text, {text: [(0, 1), (100, 2)]}))
    page.write(page.Report(text, parts), tmp_path / "page.html")
    assert "<b>" not in (tmp_path / "page.html").read_text()


def test_a_sweep_resumes_after_a_failure_and_past_a_damaged_entry(tmp_path, monkeypatch):
    def failing(chosen, jobs, **_):
        if [each.buffer_blocks for each in chosen.accelerators] == [2]:
            raise SigmoteError("it broke")
        return invented(chosen, jobs)

    boots = planned(**{DEPTH: [1, 2, 3]}).boots
    monkeypatch.setattr(simulator, "simulate", failing)
    with pytest.raises(SigmoteError, match=r"1 of 4 .* sha \(buffer_blocks=2\): it broke"):
        runner.run(boots, tmp_path)
    (tmp_path / f"{runner.key(boots[0])}.json").write_text('{"version": 1, "resu')
    monkeypatch.setattr(simulator, "simulate", invented)
    finished = runner.run(boots, tmp_path)
    assert (finished.simulated, finished.cached) == (2, 2)
    assert finished.results == {boot.label: invented(boot.design, boot.jobs) for boot in boots}


def test_the_cache_follows_a_programs_content_and_not_a_designs_name(tmp_path):
    program = tmp_path / "mine.c"
    program.write_text("1")
    boot = planned(program=[str(program)], workload=["program"]).boots[1]
    before = runner.key(boot)
    assert runner.key(replace(boot, design=replace(boot.design, name="other"))) == before
    program.write_text("2")
    assert runner.key(boot) != before


@pytest.mark.system
def test_a_hundred_designs_on_a_cluster_survive_the_loss_of_a_worker(cli, tmp_path):
    results, described = tmp_path / "results", tmp_path / "scheduler.json"
    arguments = ["platform", "sweep", "tutorial", "--results", results, "--json"]
    arguments += ["--vary", f"{DEPTH}={list(range(1, 21))}", "--vary", "payload=64,1K"]
    arguments += ["--vary", "cpu.wake_us=5,10,20,50,100"]
    cli("platform", "build", "tutorial")
    with ExitStack() as stack:

        def start(*words, **options):
            command = [sys.executable, "-m", *map(str, words)]
            process = subprocess.Popen(command, cwd=tmp_path, process_group=0, **options)
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        start("dask", "scheduler", *loopback, "--port", 0, "--scheduler-file", described)
        eventually(lambda: described.exists() and described.read_text().rstrip().endswith("}"), 600)
        address = json.loads(described.read_text())["address"]
        worker = ["dask", "worker", address, *loopback, "--no-nanny", "--nthreads", 1]
        logs = [stack.enter_context((tmp_path / f"{n}.log").open("w")) for n in range(2)]
        doomed, _ = (start(*worker, "--local-directory", tmp_path, stderr=log) for log in logs)
        eventually(
            lambda: all("Registered to" in (tmp_path / f"{n}.log").read_text() for n in range(2)),
            600,
        )

        sweep = start("sigmote", *arguments, "--scheduler", address, stdout=subprocess.PIPE)
        eventually(lambda: len(list(results.glob("*.json"))) >= 10 or sweep.poll() is not None, 600)
        os.kill(doomed.pid, signal.SIGKILL)
        assert len(list(results.glob("*.json"))) < 100
        on_cluster = json.loads(sweep.communicate()[0])

    assert (on_cluster["designs"], on_cluster["simulated"]) == (101, 101)
    assert len({each["candidate"] for each in on_cluster["points"]}) == 101
    assert "<img" in (tmp_path / "sweep.html").read_text()
    for entry in sorted(results.iterdir())[:5]:
        entry.unlink()
    here = json.loads(cli(*arguments).stdout)
    assert (here["simulated"], here["cached"]) == (5, 96)
    assert here["points"] == on_cluster["points"]
