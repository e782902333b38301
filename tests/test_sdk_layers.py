"""The SDK's rules, read off its object files for a Cortex-M4."""

import subprocess
from collections import defaultdict
from graphlib import TopologicalSorter

import pytest

# "link" stands for each ledger's folder of that name, which holds all that talks to its nodes.
LAYERS = ["base", "crypto", "codec", "net store", "ledger", "link client", "frames", "device"]
RANKS = {name: rank for rank, names in enumerate(LAYERS) for name in names.split()}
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


def calls(symbols):
    """Each file of the SDK, with the files that it calls."""
    home = homes(symbols)
    return {file: {home[n] for n in kinds["U"] & home.keys()} for file, kinds in symbols.items()}


def layer(file):
    return "link" if file.parts[0] == "ledger" and file.parts[2] == "link" else file.parts[0]


def test_a_layer_calls_only_those_below_it(symbols):
    upwards = [
        (str(file), str(other))
        for file, others in calls(symbols).items()
        for other in others
        if layer(other) != layer(file) and RANKS[layer(other)] >= RANKS[layer(file)]
    ]
    assert upwards == []


def test_the_client_knows_no_ledger_and_no_network(symbols):
    called = {layer(o) for f, each in calls(symbols).items() if layer(f) == "client" for o in each}
    assert "store" in called
    assert not called & {"net", "ledger", "link"}


def test_a_ledger_calls_no_other_but_the_relay_signs_for_ethereum(symbols):
    pairs = {
        (file.parts[1], other.parts[1])
        for file, others in calls(symbols).items()
        for other in others
        if file.parts[0] == other.parts[0] == "ledger" and file.parts[1] != other.parts[1]
    }
    assert pairs == {("relay", "ethereum")}


def test_no_files_above_the_network_call_each_other_in_a_circle(symbols):
    upper = {f: others for f, others in calls(symbols).items() if RANKS[layer(f)] > RANKS["net"]}
    assert list(TopologicalSorter(upper).static_order())  # Raises on a cycle, and names it.


def test_only_its_link_drives_a_ledgers_io(symbols):
    called = {
        name for file, kinds in symbols.items() if layer(file) == "ledger" for name in kinds["U"]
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
