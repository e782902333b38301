"""The page that checks a proof in a browser."""

import base64
import csv
import os
import random
import re
import runpy
import subprocess
from decimal import Decimal

import pytest

from sigmote.proof import page
from sigmote.rows import Row, format_time
from support import forgeries
from support.browser import drop, verdict, visit
from support.proofs import minutes, opened, packed, truck, way_of
from support.registry import make_rows, site_of

STALE = "stale: run python scripts/checker.py"
SCRIPT = "<script>alert(1)</script>"


def test_the_shipped_page_is_fresh(root):
    script, shipped = runpy.run_path(root / "scripts/checker.py"), page.empty().decode()
    sdk = base64.b64decode(re.search(r'application/wasm">(.*?)<', shipped)[1])
    assert script["page"](sdk) + "\n" == shipped, STALE
    version = subprocess.run(["clang", "--version"], capture_output=True, text=True).stdout
    if "Debian clang version 14." not in version:
        pytest.skip("another clang makes other code")
    assert script["compiled"]() == sdk, STALE


def test_the_command_checks_a_page_and_says_if_it_was_changed(site, tmp_path, cli):
    device = truck(site, tmp_path)
    device.send(make_rows(3))
    path = device.export("trip.HTML")
    assert "page around the proof" not in cli("proof", "check", path).stdout
    path.write_text(path.read_text().replace("<h1>", "<h1>All was cold. "))
    assert "page around the proof" in cli("proof", "check", path).stdout
    assert "no earlier output" in cli("proof", "checker", path, status=2).stderr
    cli("proof", "checker")
    assert (tmp_path / "checker.html").read_bytes() == page.empty()
    assert "is no proof" in cli("proof", "check", "checker.html", status=2).stderr


@pytest.mark.system
def test_text_stays_text_and_the_download_is_the_rows(site, tmp_path, browser, cli):
    device = truck(site, tmp_path)
    rows = [
        Row(
            row.time_ns + 500_000,
            {SCRIPT: -row.values["t"], "door": None},
            text={"door": word},
            units={SCRIPT: "°C"},
        )
        for row, word in zip(
            [*make_rows(150), *make_rows(50, 400)], [SCRIPT, '=1+"1"'] * 100, strict=True
        )
    ]
    device.send(rows)
    with visit(browser, device.export("trip.html"), width=360) as shown:
        assert verdict(shown).startswith(
            "Passed: 200 rows of truck, from 2023-11-14T22:13:20.0005Z"
        )
        assert shown.inner_text("figcaption") == f"{SCRIPT}-20.89 to -20.00 °C"
        assert shown.get_attribute(".line", "d").count("M") == 2
        assert shown.evaluate("document.documentElement.scrollWidth") == 360
        shown.click("#more")
        assert shown.locator("#rows tbody tr").count() == 200
        assert shown.locator("#rows td").nth(2).inner_text() == SCRIPT
        with shown.expect_download() as started:
            shown.click("#csv")
        saved = list(csv.reader(started.value.path().read_text().splitlines()))
        for typed, word in (
            ("0x" + device.key.public_key.hex().upper(), "Passed"),
            ("04ab", "Failed"),
        ):
            shown.fill("#trust", typed)
            assert verdict(shown).startswith(word)
    assert saved[0] == ["time", SCRIPT, "door"]
    assert [Decimal(line[1]) for line in saved[1:]] == [row.values[SCRIPT] for row in rows]
    assert [line[2] for line in saved[1:3]] == [SCRIPT, '\'=1+"1"']


@pytest.mark.system
def test_a_correction_a_conflict_and_a_break_are_not_passed_in_silence(site, tmp_path, browser):
    device, rows = truck(site, tmp_path), make_rows(30)
    for some in (rows[:5], rows[20:], rows[5:10]):
        device.send(some)
    (tmp_path / "empty.html").write_bytes(page.empty())
    with visit(browser, tmp_path / "empty.html") as shown:
        assert drop(shown, device.export(**minutes(0, 10)).read_bytes()).startswith(
            "Passed, but NOT WHOLE"
        )
        device.send(forgeries.warmer(rows[:1]), again=True)
        assert "At 1 time it signed differing" in drop(shown, device.export("a.html").read_bytes())
        device.send(forgeries.warmer(rows[25:26]), correct="door left open")
        said = drop(shown, device.export(**minutes(20, 30)).read_bytes())
        assert said.startswith("Signed, but NOT CLEAN")
        assert "door left open" in said
        marked = shown.locator("tr.disputed").all_inner_texts()
        assert sorted("door left open" in row for row in marked) == [False, True]
        assert drop(shown, b"time,t\n").startswith("Failed: this file is no proof")


@pytest.mark.system
def test_sensors_of_one_time_and_a_completed_line_pass_as_they_do_by_command(
    site, tmp_path, browser, cli
):
    device, file = truck(site, tmp_path), tmp_path / "a.csv"
    start = "time,probe,t\n2026-03-01T00:00Z,"
    for text in ("a,4.25\n", "b,5.5", "b,5.57\n"):
        file.write_text(start + text)
        os.utime(file, (0, 0))
        device.send(file, series="probe")
    cli("proof", "check", path := device.export("trip.html"))
    with visit(browser, path) as shown:
        assert verdict(shown).startswith("Passed: 2 rows")
        assert "5.57" in shown.inner_text("#rows")


@pytest.mark.system
@pytest.mark.parametrize("way", ["embedded", "sealed", "rooted", "sawtooth_chain", "fabric"])
def test_no_altered_proof_shows_untrue_rows(request, tmp_path, browser, way):
    chain = request.getfixturevalue("embedded" if way in ("sealed", "rooted") else way)
    rows, found = make_rows(12), []
    with site_of(chain) as site, way_of(way, site, tmp_path) as (sending, reading):
        for name, sent in (("truck", rows), ("other", forgeries.warmer(rows))):
            device = truck(site, tmp_path, name)
            device.send(sent, rows_per_tx=4, **sending)
            content = opened(device.export(**minutes(1, 11), **reading))
            found.append(content | {"blocks": [], "rules": []})
    true = [f"{format_time(row.time_ns)}\t{row.values['t']}\t{row.values['rh']}" for row in rows]
    check = """async (text) => {
        await show(fromBase64(text));
        const lines = [...byId("rows").rows].slice(1).map((row) => row.innerText);
        return byId("verdict").matches(".passed") ? [lines, byId("facts").innerText] : null;
    }"""
    (tmp_path / "empty.html").write_bytes(page.empty())
    with visit(browser, tmp_path / "empty.html") as shown:

        def outcome(content):
            return shown.evaluate(check, base64.b64encode(packed(content)).decode())

        lines, facts = outcome(found[0])
        assert lines == true[1:11]
        for what, forged in forgeries.each(*found, random.Random(18), 1):
            if said := outcome(forged):
                assert "\n".join(said[0]) in "\n".join(true), what
                assert said[1].splitlines()[:2] == facts.splitlines()[:2], what
        assert outcome(forgeries.without_batch(found[0], 1)) is None
