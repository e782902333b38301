"""The SDK's rules, read off its object files for a Cortex-M4, and the Python package's."""

import ast
import subprocess
from collections import defaultdict
from graphlib import TopologicalSorter

import pytest

RANKS = {"base": 0, "crypto": 1, "codec": 2, "net": 3, "store": 3, "ledger": 4, "client": 5}
C_LIBRARY = {"memcmp", "memcpy", "memmove", "memset", "strlen"}


@pytest.fixture(scope="module")
def symbols(root, tmp_path_factory):
    """For each source file, its symbols by kind."""
    folder, source = tmp_path_factory.mktemp("layers"), root / "sdk/src"
    flags = ["-mcpu=cortex-m4", "-std=c11", "-ffreestanding", "-Wall", "-Wextra", "-Werror"]
    found = {}
    for file in sorted(source.rglob("*.[cS]")):
        includes = [f"-I{source}", f"-I{root}/sdk/include"]
        subprocess.run(
            ["arm-none-eabi-gcc", *flags, *includes, "-c", file, "-o", folder / "o"], check=True
        )
        kinds = found[file.relative_to(source)] = defaultdict(set)
        listing = subprocess.run(
            ["arm-none-eabi-nm", "-P", folder / "o"], capture_output=True, text=True
        )
        for name, kind, *_ in map(str.split, listing.stdout.splitlines()):
            kinds[kind].add(name)
    return found


def homes(symbols):
    return {name: file for file, kinds in symbols.items() for name in kinds["T"] | kinds["R"]}


def test_a_layer_calls_only_those_below_it(symbols):
    home = homes(symbols)
    upwards = [
        (str(file), name)
        for file, kinds in symbols.items()
        for name in kinds["U"] & home.keys()
        if home[name].parts[0] != file.parts[0]
        and RANKS[home[name].parts[0]] >= RANKS[file.parts[0]]
    ]
    assert upwards == []


def test_the_ledger_layer_drives_no_io(symbols):
    called = {
        name for file, kinds in symbols.items() if file.parts[0] == "ledger" for name in kinds["U"]
    }
    assert [
        name
        for name in called
        if name.endswith(("_poll", "_start")) and homes(symbols)[name].parts[0] == "net"
    ] == []


def test_it_needs_no_heap_and_almost_no_c_library(symbols):
    needed = set().union(*(kinds["U"] for kinds in symbols.values())) - homes(symbols).keys()
    assert {name for name in needed if not name.startswith("__")} <= C_LIBRARY


def test_it_has_no_mutable_globals(symbols):
    assert [
        (str(f), name) for f, kinds in symbols.items() for kind in "bBdDC" for name in kinds[kind]
    ] == []


def test_python_imports_run_one_way_and_end_at_the_command_line(root):
    package, uses = root / "src/sigmote", defaultdict(set)
    for file in package.rglob("*.py"):
        part = file.relative_to(package).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                names = (f"{prefix}{each.name}".removeprefix("sigmote.") for each in node.names)
                own = prefix.startswith("sigmote.")
                heads = {name.partition(".")[0] for name in names}
                uses[part] |= (heads if own else heads & {"typer", "rich"}) - {part}
    TopologicalSorter(uses).prepare()  # Raises on a cycle, and names it.
    assert {part for part in uses if uses[part] & {"cli", "typer", "rich"}} == {"cli", "__main__"}
