"""Write suites' results into the tables of the README and the docs.

Usage: publish.py RESULT.json...   Each file is the output of `bench/run SUITE --json`.

A marker above a table has one pattern for each column after the first:

    <!-- figures: {}.ours {}_tiny.peer.flash - -->

`{}` is the name in backticks in a line's first cell. A pattern names a row, then a field of it or
a path into its details; `-` leaves the column alone. A suite's own name stands for its summary.

Where a table's lines have plain words instead, a line above the marker gives their names in order:

    <!-- rows: secp256k1_sign p256_known -->
"""

import json
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from itertools import starmap
from pathlib import Path
from typing import Any

from harness import ROOT, figure

Results = Iterable[Mapping[str, Any]]
NOT_MEASURED = "not measured"
"""What a cell says when its row needs a machine that we have not had."""

_TABLE = re.compile(
    r"^(?P<top>(?:<!-- rows: (?P<names>.*) -->\n)?<!-- figures: (?P<patterns>.*) -->\n\|.*\n\|.*\n)"
    r"(?P<lines>(?:\|.*\n)+)",
    re.M,
)
_ABSENT = object()


def _find(tree: Any, path: list[str]) -> Any:
    for key in path:
        if not isinstance(tree, Mapping) or key not in tree:
            return _ABSENT
        tree = tree[key]
    return _ABSENT if isinstance(tree, Mapping) else tree


def describe(facts: Mapping[str, Any]) -> str:
    name = f"{facts['cpu']} (family {facts['family']}, model {facts['model']})"
    return f"{name}, {facts['cores']} cores, {facts['compiler']}"


def _sources(results: Results) -> dict[str, list[Any]]:
    """By name, the places in which to look for a pattern's path."""
    found: dict[str, list[Any]] = {}
    for result in results:
        found[result["suite"]] = [{"machine": describe(result["machine"])}, result]
        for row in result.get("skipped", ()):
            found.setdefault(row["name"], [])
        for row in result["rows"]:
            found.setdefault(row["name"], []).extend([row, row["details"]])
    return found


def _lines(table: re.Match[str]) -> Iterator[list[tuple[str, str]]]:
    """For each line, each cell's pattern and text."""
    lines, patterns = table["lines"].splitlines(), table["patterns"].split()
    names = (table["names"] or "").split()
    if names and len(names) != len(lines):
        raise ValueError(f"the table has {len(lines)} lines, but not its marker: {table['names']}")
    for index, line in enumerate(lines):
        first, *cells = (each.strip() for each in line.split("|")[1:-1])
        name = names[index] if names else (key := re.search(r"`([^`]+)`", first)) and key[1]
        if name and len(cells) != len(patterns):
            raise ValueError(f"the marker has {len(patterns)} patterns, but not this line: {line}")
        own = [each.replace("{}", name) for each in patterns] if name else ["-"] * len(cells)
        yield [("-", first), *zip(own, cells, strict=True)]


def figures(page: str) -> dict[str, str]:
    """What the page says now, by pattern."""
    lines = (line for table in _TABLE.finditer(page) for line in _lines(table))
    return {pattern: text for line in lines for pattern, text in line if pattern != "-"}


def rewrite(page: str, results: Results) -> tuple[str, list[str]]:
    """The page with its cells filled, and the patterns that no result has."""
    sources, missing = _sources(results), []

    def cell(pattern: str, old: str) -> str:
        name, *path = pattern.split(".")
        for place in sources.get(name, []):
            # None empties the cell, so that a speedup which was withdrawn does not stay in print.
            if (value := _find(place, path)) is not _ABSENT:
                return value.replace("|", "/") if isinstance(value, str) else figure(value)
        if pattern != "-" and name not in sources and old != NOT_MEASURED:
            missing.append(pattern)
        return old

    def line(cells: list[tuple[str, str]]) -> str:
        return "|" + "".join(f" {each} |" if each else " |" for each in starmap(cell, cells)) + "\n"

    return _TABLE.sub(lambda table: table["top"] + "".join(map(line, _lines(table))), page), missing


def publish(results: Results) -> list[str]:
    """Rewrites every page, and returns the cells that were left as they stood."""
    results, left = list(results), []
    for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]:
        before = path.read_text()
        after, missing = rewrite(before, results)
        left += [f"{path.relative_to(ROOT)}: {pattern}" for pattern in missing]
        if after != before:
            path.write_text(after)
    return left


if __name__ == "__main__":
    publish(json.loads(Path(name).read_text()) for name in sys.argv[1:])
