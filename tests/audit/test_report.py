import math
import re
from decimal import Decimal
from html.parser import HTMLParser

import pytest

from sigmote import audit
from sigmote._core.native import lib
from sigmote.audit import report
from sigmote.devices import Roster
from sigmote.rows import Row
from support.browser import visit
from support.registry import START_NS, site_on

NAMES = ["<script>", "=1+1", '"><img src=x onerror=alert(1)>']
TAGS = "html head meta title style body h1 h2 p div dl dt dd details summary table tbody tr th td"
TAGS += " span i b figure figcaption svg path text rect line thead time br strong"


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.elements, self.captions = [], []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, data):
        if self.elements and self.elements[-1][0] == "b" and self.lasttag == "b":
            self.captions.append(data)
            self.lasttag = ""

    def of_class(self, name):
        return [attributes for _, attributes in self.elements if attributes.get("class") == name]

    def check(self):
        assert {tag for tag, _ in self.elements} <= set(TAGS.split())
        assert not any({"src", "href", "onerror"} & set(each) for _, each in self.elements)
        assert self.captions == NAMES


def page_of(site, rows, late_s=3600):
    wishes = audit.Wishes(late_s * 10**9, trace=True)
    subjects = audit.subjects(site.ledger, list(Roster(site.ledger).devices.values()))
    with audit.of_file(site.ledger, enumerate(rows, 2), subjects, wishes) as result:
        return "".join(report.page(result, site.settings, wishes, "</title><script>.csv"))


@pytest.fixture(scope="module")
def troubled(embedded):
    """The report on 2,000 rows with a gap, a revoked key, a changed row, and late early rows."""
    rows = []
    for n in range(2000):
        values = (2000 + round(300 * math.sin(n / 90)), n % 400, 5)
        cells = {name: Decimal(v).scaleb(-2) for name, v in zip(NAMES, values, strict=True)}
        rows.append(Row(START_NS + n * 60 * 10**9, cells))
    for site in site_on(embedded):
        sender = site.device("<script>")
        sender.send(rows[:500])
        site.ledger.revoke(embedded.admin, [sender.id])
        site.rotate(sender)
        sender.send(rows[500:900])
        sender.give_up(200, lib.SIGMOTE_ERR_FULL)
        sender.send(rows[1100:])
        rows[1500].values["<script>"] = Decimal(1)
        now_ns = Roster(site.ledger).find(sender.id).keys[0].added.time_ns
        yield page_of(site, rows, late_s=(now_ns - rows[700].time_ns) // 10**9)


def test_names_stay_text_and_each_mark_is_in_its_place(troubled):
    page = Page(troubled)
    page.check()
    for kind, rows in {
        "revoked": (0, 500),
        "late": (0, 700),
        "gap": (900, 1100),
        "altered": (1500, 1500),
    }.items():
        marks = [each for each in page.of_class(kind) if "x" in each]
        assert len(marks) == len(NAMES)
        x, width = (float(marks[0][name].rstrip("%")) for name in ("x", "width"))
        spanned = [20 * x, 20 * (x + width)]
        assert spanned == pytest.approx(rows, abs=15), kind
    line = page.of_class("line")[0]["d"]
    assert (line.count("M"), line.count("L") < 2048) == (2, True)


@pytest.mark.parametrize(
    "cells",
    [
        [(START_NS, "0")],
        [(None, "1"), (None, None), (None, "-1")],
        [(START_NS, None)],
        [(START_NS, "9e127"), (START_NS + 1, "-1e-128")],
        [(2**63 - 1, "999999999999999998"), (-(2**63) + 1, "999999999999999999")],
        [(-(2**63) + 1, "1e-128"), (2**63 - 1, "2e-128")],
    ],
    ids=["one row", "no time", "no value", "extreme", "backwards", "centuries"],
)
def test_any_history_stays_within_its_plot(site, cells):
    rows = [Row(time, {"x": value and Decimal(value)}) for time, value in cells]
    site.device("a").send(rows)
    text = page_of(site, rows)
    points = re.findall(
        r"[ML](\S+) ([^hLM\"]+)", "".join(e["d"] for e in Page(text).of_class("line"))
    )
    assert len(points) == sum(value is not None for _, value in cells)
    assert all(0 <= float(x) <= 100 and 0 < float(y) < report.plot.HEIGHT for x, y in points)


@pytest.mark.system
def test_in_chromium(troubled, tmp_path, browser):
    from PIL import Image

    (path := tmp_path / "report.html").write_text(troubled)
    with visit(browser, path, width=360) as shown:
        assert shown.evaluate("document.documentElement.scrollWidth") == 360
    with visit(browser, path) as shown:
        Page(shown.content()).check()
        shown.screenshot(path=tmp_path / "report.png", full_page=True)
    with Image.open(tmp_path / "report.png") as picture:
        colours = picture.convert("RGB").getcolors(1 << 24)
    # Each mark's colour as it is painted on white, and more pixels than the legend accounts for.
    for kind, wanted in {
        "line": (31, 95, 174),
        "late": (217, 142, 4),
        "altered": (220, 85, 85),
        "gap": (180, 185, 192),
        "revoked": (234, 223, 245),
    }.items():
        assert sum(n for n, colour in colours if math.dist(colour, wanted) < 4) > 400, kind
