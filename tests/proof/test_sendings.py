"""Times that were sent twice, where the notes of their files lie outside the proof."""

import json
import os

import pytest

import sigmote
from sigmote.proof import page
from support.browser import drop, visit
from support.proofs import opened, packed, truck, way_of

PERIOD = {"since": "2026-03-01T00:20Z", "until": "2026-03-01T00:40Z"}
CASES = ("corrected", "conflict", "sensors", "completed")
TITLE = "Logger 7, customer ACME\n\n"


def lines(cells):
    return "".join(f"2026-03-01T00:{n:02}Z,{cells.format(n)}\n" for n in range(60))


def proof_of(case, device, sending, reading):
    """The proof, and the file as it last stood."""
    file = device.folder / f"{case}.csv"
    whole = TITLE + "time,t\n" + lines("{}.5").replace("29.5", "29.57")
    steps = {
        "completed": [(whole[: whole.index("29.57") + 4], {}), (whole, {})],
        "corrected": [(whole.replace(".5", ".1"), {}), (whole, {"correct": "calibrated"})],
        "conflict": [(whole.replace(".5", ".1"), {}), (whole, {"again": True})],
        "sensors": [("time,probe,t\n" + lines("a,{}.1") + lines("b,{}.2"), {"series": "probe"})],
    }
    for text, settings in steps[case]:
        file.write_text(text)
        os.utime(file, (0, 0))
        device.send(file, rows_per_tx=15, **settings, **sending)
    return device.export(f"{case}.proof", **PERIOD, **reading), file


@pytest.mark.parametrize(
    ("case", "way"), [*((case, "direct") for case in CASES), ("completed", "rooted")]
)
def test_a_slice_is_judged_as_the_whole_history_is(site, tmp_path, case, way):
    with way_of(way, site, tmp_path) as settings:
        path, file = proof_of(case, truck(site, tmp_path), *settings)
    with sigmote.connect() as session:
        verdict = session.check_proof(path)
        lenient = session.check_proof(path, file, accept_corrections=True)
    has_title = b"ACME".hex() in json.dumps(opened(path))
    assert has_title == ("1 line around" in verdict.disclosure()) == (case == "completed")
    assert verdict.passed == (case in ("completed", "sensors")), verdict
    assert lenient.passed == (case != "conflict"), lenient
    assert ("calibrated" in verdict.words()) == (case == "corrected")
    assert ("sent more than once" in verdict.words()) == (case != "sensors")


@pytest.mark.system
def test_the_page_agrees(site, tmp_path, browser):
    (tmp_path / "empty.html").write_bytes(page.empty())
    with visit(browser, tmp_path / "empty.html") as shown:
        for case in CASES:
            path, _ = proof_of(case, truck(site, tmp_path, case), {}, {})
            said = drop(shown, path.read_bytes())
            assert said.startswith("Passed") == (case in ("completed", "sensors")), said
        for lie in ({"device": b"truck, always below 8 C".hex()}, {"chain_id": "539"}):
            assert drop(shown, packed(opened(path) | lie)).startswith("Failed")
