"""Places a design that nextpnr has packed for the 7 series, with anneal.c.

nextpnr's own placers do not time a path through a DSP block, and pile a large core against the
chip's holes, where it cannot be routed. It still checks the result, and places what is left.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any, NamedTuple

from sigmote._core import toolchain
from sigmote.errors import InputError
from sigmote.hw.fpga.units import Cells, Kind, Packed, Unit

_SOURCE = Path(__file__).with_name("anneal.c")
_SWEEPS = 16_000

# These two run inside nextpnr: before it packs, and before it places.
LIST_SITES = """
with open("sites.txt", "w") as file:
    for bel in ctx.getBels():
        if str(bel).endswith((".A6LUT", ".DSP48E1", ".RAMB18E1")):
            print(bel, bool(ctx.getBelPinWire(bel, "WE")), file=file)
"""
TAKE_PLACES = """
import json
with open("places.json") as file:
    places = json.load(file)
for name, cell in ctx.cells:
    if name in places:
        cell.setAttr("BEL", places[name])
"""

_SITE = re.compile(r"^(X(\d+)Y(\d+)/([A-Z]+)\d*_X(\d)Y(\d))\S+ (\w+)$", re.MULTILINE)
_WIRE_PS = 380  # for any wire that leaves its site, however short


class Site(NamedTuple):
    name: str
    x: int
    y: int
    side: int
    kinds: Kind
    room: int


def _sites(listing: str) -> list[Site]:
    """Column by column, in the direction of their carries and cascades."""
    columns = defaultdict(list)
    for name, x, y, family, right, upper, writes in _SITE.findall(listing):
        kinds = {
            "SLICE": Kind.SLICE | (Kind.MEMORY_SLICE if writes == "True" else 0),
            "DSP": Kind.DSP,
            "RAMB": Kind.HALF_RAM | (Kind.WHOLE_RAM if upper == "0" else 0),
        }[family]
        site = Site(name, int(x), int(y), int(right) + int(upper), kinds, 1)
        columns[family, site.x, right].append(site)
    found: list[Site] = []
    for (family, _, _), column in columns.items():
        column.sort(key=lambda site: (-site.y, site.side))
        for at in reversed(range(len(column) - 1)):
            # A clock's row may lie between two, but no hole.
            if column[at].y - column[at + 1].y <= (2 if family == "SLICE" else 6):
                column[at] = column[at]._replace(room=column[at + 1].room + 1)
        found += column
    return found


def _registered(cell: Mapping[str, Any], stage: str) -> bool:
    return "1" in cell["parameters"].get(f"{stage}REG", "1")


def _launch(cell: Mapping[str, Any]) -> int:
    """These delays are rough, in ps. They only steer the placement: timing.py times the result."""
    if cell["type"].startswith("DSP"):
        stages = ("P", 350), ("M", 1700), ("A", 2950), ("B", 2800)
        return next((delay for stage, delay in stages if _registered(cell, stage)), 0)
    clocked = 1400 * bool(cell["connections"].get("CLK"))
    return {"SLICE_FFX": 450, "SLICE_LUTX": clocked, "CARRY4": 0}.get(cell["type"], 2450)


def _entry(cell: Mapping[str, Any], pin: str) -> tuple[int, bool]:
    """The delay from the source's site to this cell's outputs, or to a register: then True."""
    port = pin.rstrip("0123456789")
    if cell["type"] == "CARRY4":
        return (115 if port == "CIN" else 600), False
    if cell["type"] == "SLICE_LUTX":
        return _WIRE_PS + 125, port != "A"
    if not cell["type"].startswith("DSP") or port.startswith(("CE", "RST")):
        return _WIRE_PS + (100 if cell["type"] == "SLICE_FFX" else 500), True
    if port[0] in "AB" and (_registered(cell, port[0]) or _registered(cell, "M")):
        return _WIRE_PS + (320 if _registered(cell, port[0]) else 1400), True
    return (1250 if port == "PCIN" else _WIRE_PS + 2800), _registered(cell, "P")


def _wires(packed: Packed, numbers: Mapping[str, int]) -> Iterator[tuple[int, ...]]:
    into: dict[str, list[tuple[str, int, bool, int]]] = {name: [] for name in numbers}
    for bit, users in packed.users.items():
        if (source := packed.drivers.get(bit, "")) in numbers:
            for name, pin in users:
                if name in numbers:
                    into[name].append((source, *_entry(packed.cells[name], pin), len(users)))
    passing = {name: [each[0] for each in wires if not each[2]] for name, wires in into.items()}
    try:
        order = list(TopologicalSorter(passing).static_order())
    except CycleError:  # One carry's output may feed its own next bit.
        order = list(passing)
    for ending in False, True:
        for name in order:
            for source, delay, ends, fanout in into[name]:
                if ends == ending:
                    yield numbers[source], numbers[name], delay, ends, fanout


def _problem(packed: Packed, units: list[Unit], sites: list[Site], seed: int) -> str:
    """As anneal.c reads it."""
    cells = [
        (name, at, row) for at, unit in enumerate(units) for name, (row, _) in unit.cells.items()
    ]
    wires = list(_wires(packed, {name: at for at, (name, _, _) in enumerate(cells)}))
    rows: list[Sequence[int]] = [(seed, _SWEEPS, len(sites), len(units), len(cells), len(wires))]
    rows += [site[1:] for site in sites]
    controls: dict[object, int] = {}
    for unit in units:
        loose = [] if unit.height else [place for _, place in unit.cells.values()]
        control = controls.setdefault(unit.control, len(controls))
        rows.append((unit.kind, unit.height, "6LUT" in loose, "FF" in loose, control))
    rows += [(at, row, _launch(packed.cells[name])) for name, at, row in cells]
    lines = ("".join(f"{each:d}," for each in row) for row in [*rows, *wires])
    return "\n".join(["const int problem[] = {", *lines, "};"])


def _named(units: list[Unit], sites: list[Site], found: list[int]) -> Iterator[tuple[str, str]]:
    used = Counter[tuple[int, str]]()
    # A LUT and the flip-flop that it feeds take one letter, so pairs choose first.
    for unit, at in sorted(zip(units, found, strict=True), key=lambda each: -len(each[0].cells)):
        for name, (row, place) in unit.cells.items():
            site, letter = sites[at + row].name, ""
            if not unit.height:
                letter = "ABCD"[used[at, place]]
                used[at, place] += 1
            if unit.kind == Kind.WHOLE_RAM:
                site = site.replace("RAMB18", "RAMB36")
            yield name, f"{site}.{letter}{place}"


def place(cells: Cells, seed: int, folder: Path) -> dict[str, str]:
    """Each cell's place, by nextpnr's names. LIST_SITES must have run in `folder`."""
    packed, sites = Packed(cells), _sites((folder / "sites.txt").read_text())
    units = packed.units()
    (folder / "problem.c").write_text(_problem(packed, units, sites, seed))
    compiler = toolchain.require("cc", "install a C compiler")
    flags = "-O2", "-ffast-math", "-lm", "-o", "anneal"
    toolchain.run([compiler, _SOURCE, "problem.c", *flags], folder)
    found = [*map(int, toolchain.run([folder / "anneal"]).split())]
    if len(found) != len(units):
        raise InputError(
            "the part is too full to place this design",
            "choose a larger `part=`, or smaller parameters",
        )
    return dict(_named(units, sites, found))
