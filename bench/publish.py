"""Write suites' results into the tables of the README and the docs.

Usage: publish.py RESULT.json...   Each file is the output of `bench/run SUITE --json`.

A marker above a table has one pattern for each column after the first:

    <!-- figures: {}.ours {}_tiny.peer.flash - -->

`{}` is the name in backticks in a line's first cell. A pattern names a row, then a field of it or
a path into its details; `-` leaves the column alone. A suite's own name stands for its summary.
"""

import json
import re
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from harness import ROOT, figure

Results = Iterable[Mapping[str, Any]]
NOT_MEASURED = "not measured"
"""What a cell says when its row needs a machine that we have not had."""

_TABLE = re.compile(r"^(<!-- figures: (.*) -->\n\|.*\n\|.*\n)((?:\|.*\n)+)", re.M)


def _find(tree: Any, path: list[str]) -> Any:
    for key in path:
        if not isinstance(tree, Mapping) or key not in tree:
            return None
        tree = tree[key]
    return None if isinstance(tree, Mapping) else tree


def _machine(facts: Mapping[str, Any]) -> str:
    name = f"{facts['cpu']} (family {facts['family']}, model {facts['model']})"
    return f"{name}, {facts['cores']} cores, {facts['compiler']}"


def _sources(results: Results) -> dict[str, list[Any]]:
    """By name, the places in which to look for a pattern's path."""
    found: dict[str, list[Any]] = {}
    for result in results:
        found[result["suite"]] = [{"machine": _machine(result["machine"])}, result]
        for row in result["rows"]:
            found.setdefault(row["name"], []).extend([row, row["details"]])
    return found


def rewrite(page: str, results: Results) -> tuple[str, list[str]]:
    """The page with its cells filled, and the patterns that no result has."""
    sources, missing = _sources(results), []

    def cell(pattern: str, old: str) -> str:
        name, *path = pattern.split(".")
        for place in sources.get(name, []):
            if (value := _find(place, path)) is not None:
                return value.replace("|", "/") if isinstance(value, str) else figure(value)
        if pattern != "-" and name not in sources and old != NOT_MEASURED:
            missing.append(pattern)
        return old

    def line(text: str, patterns: list[str]) -> str:
        first, *cells = (each.strip() for each in text.split("|")[1:-1])
        if not (key := re.search(r"`([^`]+)`", first)):
            return text
        if len(cells) != len(patterns):
            raise ValueError(f"the marker has {len(patterns)} patterns, but not this line: {text}")
        filled = map(cell, (each.replace("{}", key[1]) for each in patterns), cells)
        return "|" + "".join(f" {each} |" if each else " |" for each in (first, *filled))

    def table(match: re.Match[str]) -> str:
        return match[1] + "".join(line(x, match[2].split()) + "\n" for x in match[3].splitlines())

    return _TABLE.sub(table, page), missing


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
