"""The report's table of the fleet, and what its plots show of a period."""

import random
import re
from dataclasses import replace
from decimal import Decimal

import numpy as np
import pytest

from sigmote.audit import trace
from sigmote.blocks import Block
from sigmote.rows import Row
from support.proofs import minutes, truck
from support.registry import make_rows, site_on


def warm(row, value):
    return replace(row, values={**row.values, "t": Decimal(value)})


@pytest.fixture(scope="module")
def page(embedded, tmp_path_factory):
    folder, rows = tmp_path_factory.mktemp("report"), make_rows(600)
    for site in site_on(embedded):
        sent = {
            "calm": [warm(rows[0], 77), *rows[1:]][::-1],
            "silent": rows[:200] + rows[300:],
            "hot": [warm(row, 31) if 250 <= n < 270 else row for n, row in enumerate(rows)],
            "mended": [replace(rows[150], text={"rh": "<script>"}), *rows[151:], *rows[:150]],
        }
        for name, some in sent.items():
            (device := truck(site, folder, name)).send(some)
        device.send([warm(rows[400], 22)], correct="a typing error")
        truck(site, folder, "dead")
        with device.connect() as session:
            session.audit(html=folder / "a.html", limit="t=15..25", **minutes(100, 500))
        newest = site.client.eth_getBlockByNumber("latest", False)["parentHash"]
    return (folder / "a.html").read_text(), newest


def part(page, name):
    return re.search(rf"<h2>Device {name}</h2>.*?</details>", page[0], re.S)[0]


def test_the_fleet_comes_first_and_worst_first(page):
    table = re.search(r'<table id="fleet">.*?</table>', page[0], re.S)
    assert table.start() < page[0].index("<dl>")
    rows = {
        re.match(r".*?<th>(\w+)", row, re.S)[1]: re.sub(r"<.*?>|\s+", " ", row).split()
        for row in table[0].split("<tr class")[1:]
    }
    assert list(rows) == ["mended", "hot", "dead", "silent", "calm"]
    assert " ".join(rows["hot"][2:]) == (
        "2023-11-14T23:53:20Z to 2023-11-15T06:32:20Z 400 2023-11-15T06:32:20Z "
        "t 20.00 t 31 0 1 20 min"
    )
    assert " ".join(rows["silent"][-6:]) == "1 1 h 41 min 0"
    assert "never" in rows["dead"]


def test_a_plot_breaks_at_a_silence_and_at_nothing_else(page):
    for name, strokes in {"silent": 2, "calm": 1, "mended": 1}.items():
        line = re.search(r'class="line" d="(.*?)"', part(page, name))[1]
        assert line.count("M") == strokes, name
        assert re.findall(r"[ML](\S+)", line)[-1] == "99.75"


def test_a_plot_shows_limits_corrections_and_text_of_its_period_alone(page):
    def marks(name, kind):
        return re.findall(rf'<(?:rect|line) class="{kind}" (?:x="(.*?)%)?', part(page, name))

    assert len(marks("hot", "limit")) == 2
    assert [round(float(x)) for x in marks("hot", "excursion")] == [38]
    assert {round(float(x)) for x in marks("mended", "corrected")} == {75}
    assert [round(float(x)) for x in marks("mended", "text")] == [12]
    assert "<script>" not in page[0]
    assert "<b>t</b> 20.00 to 20.89" in part(page, "calm")
    assert page[1] in part(page, "mended")


@pytest.mark.parametrize("seed", range(5))
def test_a_lane_keeps_each_buckets_extremes_whatever_the_order(seed):
    draw, lane, points = random.Random(seed), trace.Lane(14), []
    for scale in range(1, 40, 3):
        some = [(draw.randint(-(2**scale), 2**scale), draw.randint(-999, 999)) for _ in range(9)]
        places = np.array([place for place, _ in some])
        lane.reach(int(places.min()), int(places.max()))
        lane.add(
            Block.of([Row(0, {"t": Decimal(v)}) for _, v in some]), places, np.ones(9, bool), "t"
        )
        points += some
    for start in lane.extents().tolist():
        inside = [value for place, value in points if 0 <= place - start < 1 << lane.shift]
        kept = lane.extremes["t"][lane.buckets(start)]
        assert kept["value"][kept["present"]].tolist() == (
            [min(inside), max(inside)] if inside else []
        )
