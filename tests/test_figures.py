"""The published figures agree with each other, and the suites would write the same kind again."""

import re

import pytest

import main
import publish
from harness import Result, Row
from suites import hardware, platform, verify
from suites.verify import p256


def number(text):
    return float(text.replace(",", ""))


@pytest.fixture(scope="module")
def pages(root):
    paths = [root / "README.md", *root.glob("docs/results/*.md")]
    return {path.name: publish.figures(path.read_text()) for path in paths}


def published(rows):
    return [main._as_json("suite", Result(list(rows)))]


def test_each_figure_of_the_readme_is_that_of_its_page(pages):
    manual = {pair for name, page in pages.items() if name != "README.md" for pair in page.items()}
    assert pages["README.md"]
    assert not set(pages["README.md"].items()) - manual


def test_each_speedup_is_the_ratio_of_the_figures_beside_it(pages):
    for page in pages.values():
        for pattern, text in page.items():
            name, _, field = pattern.partition(".")
            if field == "speedup" and text not in ("", publish.NOT_MEASURED):
                ratio = number(page[f"{name}.peer"]) / number(page[f"{name}.ours"])
                assert number(text) == pytest.approx(ratio, rel=0.015), pattern


def test_the_readme_has_plain_names_and_states_the_verifiers_memory(root, pages):
    readme = (root / "README.md").read_text()
    names = re.findall(r"^\| \[(.*?)\]", readme, re.M)
    assert names
    assert not [name for name in names if re.search("[`_]", name)]
    stated = set(re.findall(r"ours has (\d+) block RAMs", readme))
    assert stated == {pages["hardware.md"]["verifier.bram"]}


def test_unlike_work_has_no_speedup_and_loses_a_printed_one(capsys):
    page = (
        "<!-- rows: a b -->\n<!-- figures: {}.peer {}.speedup -->\n| Work | | |\n|---|---|---|\n"
        "| The same | 1 | 1 |\n| Less | 1 | 114 |\n"
    )
    rows = [Row("a", "s", 2, 6), Row("b", "s", 2, 8, unlike="ours does half")]
    after, missing = publish.rewrite(page, published(rows))
    assert after.splitlines()[4:] == ["| The same | 6 | 3.00 |", "| Less | 8 | |"]
    assert not missing
    main._show(Result(rows))
    assert "No speedup for b: ours does half." in capsys.readouterr().out
    with pytest.raises(ValueError, match="3 lines"):
        publish.rewrite(page + "| Another | 1 | 1 |\n", [])


def test_a_quoted_latency_stands_only_beside_a_latency(root, pages, monkeypatch):
    cycles = {
        pattern.removeprefix("verifier_").removesuffix(".ours"): int(number(text))
        for pattern, text in pages["hardware.md"].items()
        if pattern.startswith("verifier_") and pattern.endswith(".ours")
    }
    monkeypatch.setattr(hardware.simulate, "measure", lambda *_: {"cycles": cycles})
    rows = hardware.run(["verifier"]).rows
    assert [row.speedup for row in rows if "stream" in row.name] == [None, None]
    for page in ("README.md", "docs/results/hardware.md"):
        text = (root / page).read_text()
        assert publish.rewrite(text, published(rows))[0] == text


def test_the_tile_stands_beside_our_own_software():
    times = {"tile_ms": 1.0, "tuned_software_ms": 6.0, "paper_software_ms": 50.0}
    tile = {"ledger": "ethereum", "payload": 32, "reduction_percent": 98.0, **times}
    cells = [{"our_ms": 1.0} for _ in platform.kromes.CELLS]
    first, *_ = platform.kromes_rows({"tile": [tile], "cells": cells})
    assert (first.name, first.speedup) == ("linux_ethereum_32", 6.0)


def test_a_machine_without_ifma_keeps_those_figures(root, monkeypatch):
    monkeypatch.setattr(p256, "_obstacle", lambda case: "this CPU has no AVX-512 IFMA")
    page = (root / "docs/results/computers.md").read_text()
    after, missing = publish.rewrite(page, [main._as_json("verify", verify.run(["_ifma"]))])
    assert after == page
    assert not [pattern for pattern in missing if "_ifma" in pattern]
    assert publish.figures(page)["p256_known_ifma.ours"] != publish.NOT_MEASURED
