"""Area, timing and power, from Yosys's netlists. docs/hardware/cores.md explains the method."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from sigmote._core import toolchain
from sigmote.errors import SigmoteError
from sigmote.hw import asic
from sigmote.hw.design import Design
from sigmote.hw.netlist import Netlist, Recipe, run_yosys, synthesize

_XILINX = """synth_xilinx -family {family} -flatten -noiopad -noclkbuf -top {{top}}
rename -wire {{top}}/t:FD*
opt_clean -purge
"""
_ULTRASCALE, _SERIES_7 = (Recipe(x, _XILINX.format(family=x)) for x in ("xcup", "xc7"))

# The LUTs that a memory or shift-register cell occupies (Xilinx UG574).
_MEMORY_LUTS = {
    "SRL16E": 1, "SRLC32E": 1, "RAM32X1S": 1, "RAM64X1S": 1, "RAM128X1S": 2, "RAM256X1S": 4,
    "RAM512X1S": 8, "RAM32X1D": 2, "RAM64X1D": 2, "RAM128X1D": 4, "RAM256X1D": 8, "RAM32M": 4,
    "RAM64M": 4, "RAM32M16": 8, "RAM64M8": 8, "RAM32X16DR8": 8, "RAM64X8SW": 8,
}  # fmt: skip
_LOGIC_LUTS = ("INV", "LUT1", "LUT2", "LUT3", "LUT4", "LUT5", "LUT6", "LUT6_2")
_FLIP_FLOPS = ("FDRE", "FDSE", "FDCE", "FDPE")

# Cells that both families share, and that Yosys has delays for.
_TIMED = {*_LOGIC_LUTS[:-1], *_FLIP_FLOPS, "MUXF7", "MUXF8", "CARRY4", "SRL16E", "SRLC32E"}

# Asserting a reset is no one-cycle path, though Yosys would time it from there through Q.
_ASYNCHRONOUS_RESET = re.compile(r"^(    connect \\(?:CLR|PRE)) .*", re.MULTILINE)

_TIME = """read_verilog -lib -specify +/xilinx/cells_sim.v
read_rtlil linked.il
hierarchy -top {top}
flatten -noscopeinfo
clkbufmap -buf BUFG O:I
sta
"""


def area(cells: Counter[str]) -> dict[str, Any]:
    memory = sum(cells[name] * luts for name, luts in _MEMORY_LUTS.items())
    return {
        "lut": sum(cells[name] for name in _LOGIC_LUTS) + memory,
        "lut_as_memory": memory,
        "ff": sum(cells[name] for name in _FLIP_FLOPS),
        "dsp": cells["DSP48E1"] + cells["DSP48E2"],
        "bram": sum(cells[f"RAMB36{x}"] + cells[f"RAMB18{x}"] / 2 for x in ("E1", "E2")),
    }


def _source_name(cell: str) -> str:
    """Only registers and memories keep a name that can be found in the source."""
    return "" if "$" in cell else cell.partition("\\")[0]


def longest_path(netlist: Netlist) -> dict[str, Any]:
    """Timed in a Yosys of its own: after `synth_xilinx`, `sta` skips some flip-flops and RAMs."""
    modules = {each.key: each.text for each in netlist.walk()}
    script = _TIME.format(top=netlist.key)

    def build(folder: Path) -> None:
        linked = _ASYNCHRONOUS_RESET.sub(r"\1 1'0", "".join(modules.values()))
        (folder / "linked.il").write_text(linked)
        run_yosys(folder, script)
        (folder / "linked.il").unlink()

    key = hashlib.sha256(repr([script, _ASYNCHRONOUS_RESET, *modules]).encode()).hexdigest()[:16]
    folder = toolchain.cached(f"hw-timing-{netlist.name}-{key}", build)
    log = (folder / "yosys.log").read_text().partition("Executing STA pass")[2]
    if untimed := re.findall(r"(?:Module|Cell type) '(.+)' (?:has no timing|not recog)", log):
        raise SigmoteError(f"Yosys has no delays for {', '.join(untimed)}; the path is unknown")
    latest = re.search(r"Latest arrival time in .* is (\d+):", log)
    steps = re.findall(r"^ +(\d+) (\S+) \((\w+\.\S+)\)$", log, re.MULTILINE)
    return {
        "path_ns": int(latest[1]) / 1000 if latest else 0.0,
        "path": [
            {"ns": int(time) / 1000, "cell": cell, "name": _source_name(name)}
            for time, name, cell in reversed(steps)
        ],
    }


def for_fpga(name: str, design: Design, units: Sequence[str], only: str | None) -> dict[str, Any]:
    result: dict[str, Any] = {"units": {}}
    mapped = None
    if only != "timing":
        mapped = synthesize(name, design, _ULTRASCALE, units)
        result |= area(mapped.cells()) | {"cells": dict(sorted(mapped.cells().items()))}
        _list_units(result, mapped, lambda each: area(each.cells()), area(mapped.own_cells()))
    if only != "area":
        if mapped is None or not set(mapped.cells()) <= _TIMED:
            mapped = synthesize(name, design, _SERIES_7, units)
        result |= longest_path(mapped)
        _list_units(result, mapped, lambda each: {"path_ns": longest_path(each)["path_ns"]}, {})
    return result


def _list_units(
    result: dict[str, Any],
    mapped: Netlist,
    figures: Callable[[Netlist], dict[str, Any]],
    rest: dict[str, Any],
) -> None:
    counts = Counter(unit.name for unit in mapped.units)
    for name, unit in {unit.name: unit for unit in mapped.units}.items():
        result["units"].setdefault(name, {"instances": counts[name]}).update(figures(unit))
    if counts and rest:
        result["units"].setdefault("rest", {"instances": 1}).update(rest)


def report(
    name: str,
    design: Design,
    units: Sequence[str] = (),
    only: str | None = None,
    liberty: Path | None = None,
) -> dict[str, Any]:
    """Area and timing in standard cells and on an FPGA, or `only` one of those four."""
    result: dict[str, Any] = {"core": name, "parameters": dict(design.parameters), "units": {}}
    cells = None if only == "fpga" else asic.library(liberty)
    if only != "asic":
        result |= for_fpga(name, design, units, only)
    if cells:
        mapped = synthesize(name, design, cells.recipe, units)
        result |= asic.area(cells, *mapped.walk()) | {"library": cells.name}
        _list_units(result, mapped, lambda x: asic.area(cells, *x.walk()), asic.area(cells, mapped))
        if only != "area":
            result["asic"] = asic.timing(cells, mapped)
    return result
