"""Area, timing and power in a library of standard cells, from Yosys and OpenSTA."""

import gzip
import hashlib
import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sigmote._core import debian, toolchain
from sigmote.errors import InputError, SigmoteError
from sigmote.hw import tools
from sigmote.hw.netlist import Netlist, Recipe, run_yosys

ACTIVITY = 0.1  # changes of every signal in a cycle
_PERIOD_NS = 10
_FILES = "cells.lib", "ports.txt"

# For area, and then buffers: a gate that drives hundreds of others would take a microsecond.
_ABC = "+strash;&get,-n;&dch;&nf,-R,10000;&put;topo;buffer,-p,-N,24;upsize;dnsize"

# A RAM of at least 256 words of 128 bits would take hours as flip-flops, so its bits are counted.
_MAP = f"""synth -flatten -top {{top}} -run :fine
opt -fast -full
memory_map t:$mem_v2 r:SIZE>=256 %i r:WIDTH>=128 %i r:WR_PORTS>0 %i %n
opt -full
techmap
opt -fast
setattr -unset init
rename -wire {{top}}/t:$_*DFF*
dfflibmap -liberty cells.lib
abc -liberty cells.lib -constr ports.txt -script {_ABC}
opt_clean -purge
tee -q -o stat.json stat -json -liberty cells.lib {{top}}
"""

_YARDSTICKS = {
    "inverter": "module inverter(input a, output y); assign y = ~a; endmodule",
    "gate": "module gate(input a, b, output y); assign y = ~(a & b); endmodule",
    "ram": """module ram(input clk, w, r, input [4:0] i, o, input [15:0] d, output reg [15:0] q);
        reg [15:0] m[0:31];
        always @(posedge clk) begin if (w) m[i] <= d; if (r) q <= m[o]; end
    endmodule""",
}
_YARDSTICK_BITS = 32 * 16

_LINK = """read_liberty -lib -ignore_miss_func cells.lib
read_rtlil linked.il
hierarchy -top {top}
flatten -noscopeinfo
delete t:$mem_v2
rename -top core
splitnets
opt_clean -purge
write_verilog -noattr -noexpr -nohex -nodec -simple-lhs netlist.v
"""

_TIME = f"""read_liberty cells.lib
read_verilog netlist.v
link_design core
set_cmd_units -time ns
create_clock -name clock -period {_PERIOD_NS} [get_ports -quiet clk_i]
foreach port [all_inputs] {{
  if {{[get_full_name $port] ni {{clk_i rst_ni}}}} {{set_input_delay 0 -clock clock $port}}
}}
set_output_delay 0 -clock clock [all_outputs]
report_checks -digits 3
set_power_activity -global -activity {ACTIVITY}
report_power -digits 6
"""


@dataclass(frozen=True)
class Library:
    name: str
    recipe: Recipe
    gate: float  # the area of a two-input NAND gate
    bit: float  # of a bit of RAM, as a flip-flop and its share of the multiplexers


def _debians() -> Path:
    def fetch(folder: Path) -> None:
        archive = debian.Archive(folder / "apt", "bookworm", debian.host_architecture())
        archive.unpack(folder, "qflow-tech-osu018")

    return toolchain.cached("osu018-bookworm", fetch) / "usr/share/qflow/tech/osu018"


def _statistics(folder: Path) -> dict[str, Any]:
    [module] = json.loads((folder / "stat.json").read_text())["modules"].values()
    return dict(module)


def _area(folder: Path) -> float:
    return float(_statistics(folder).get("area", 0))


def library(file: Path | None = None) -> Library:
    """The user's Liberty file, which may be compressed with gzip, or else Debian's."""
    file = file or _debians() / "osu018_stdcells.lib"
    try:
        text = file.read_bytes()
        text = gzip.decompress(text) if text.startswith(b"\x1f\x8b") else text
    except (OSError, EOFError) as error:
        raise InputError(f"cannot read {file}: {error}; name a Liberty file") from None
    named = re.search(rb'^\s*library\s*\(\s*"?([^")\s]+)', text.removeprefix(b"\xef\xbb\xbf"), re.M)
    if not named:
        raise InputError(f"{file} holds no library; name a Liberty file, which ends in .lib")

    def measure(folder: Path) -> None:
        (folder / "cells.lib").write_bytes(named.string)
        (folder / "ports.txt").touch()
        for top, source in _YARDSTICKS.items():
            (folder / top).mkdir()
            for name in _FILES:
                (folder / top / name).symlink_to(folder / name)
            (folder / top / "top.v").write_text(source)
            run_yosys(folder / top, f"read_verilog top.v\n{_MAP.format(top=top)}")
            if top == "inverter":  # ABC buffers a flip-flop's output only if it knows its strength.
                cell = next(iter(_statistics(folder / top)["num_cells_by_type"]))
                (folder / "ports.txt").write_text(f"set_driving_cell {cell}\n")

    tools.yosys()  # A failure to fetch it is not the library's.
    key = hashlib.sha256(repr((tools.YOSYS, _MAP, _YARDSTICKS)).encode() + text).hexdigest()[:16]
    remedy = "name a library with areas, gates, a buffer and flip-flops"
    try:
        folder = toolchain.cached(f"hw-library-{key}", measure)
    except SigmoteError as error:
        why = str(error).strip().splitlines()[-1]
        raise InputError(f"Yosys cannot map to {file} ({why}); {remedy}") from None
    if not _area(folder / "gate"):
        raise InputError(f"the cells of {file} have no area; {remedy}")
    recipe = Recipe(f"cells{key}", _MAP, tuple(folder / name for name in _FILES))
    bit = _area(folder / "ram") / _YARDSTICK_BITS
    return Library(named[1].decode(errors="replace"), recipe, _area(folder / "gate"), bit)


def _counted_bits(netlist: Netlist) -> int:
    memories = re.findall(r"^  cell \$mem_v2 (.*?)^  end", netlist.text, re.MULTILINE | re.DOTALL)
    shapes = (re.findall(r"parameter (?:signed )?\\(?:SIZE|WIDTH) (\d+)", x) for x in memories)
    return sum(int(words) * int(width) for words, width in shapes)


def area(cells: Library, *netlists: Netlist) -> dict[str, Any]:
    """Of the netlists' own cells, without the units inside them."""
    counted = sum(map(_counted_bits, netlists))
    total = sum(_area(each.folder) for each in netlists) + counted * cells.bit
    gates = round(total / cells.gate)
    return {
        "kge": round(gates / 1000, 1),
        "gate_equivalents": gates,
        "cell_area": round(total),
        "unmapped_ram_bits": counted,
    }


def timing(cells: Library, netlist: Netlist) -> dict[str, Any]:
    """Before layout: an ideal clock, and no wires but those that the library models."""
    modules = {each.key: each.text for each in netlist.walk()}

    def build(folder: Path) -> None:
        (folder / "cells.lib").symlink_to(cells.recipe.files[0])
        (folder / "linked.il").write_text("".join(modules.values()))
        run_yosys(folder, _LINK.format(top=netlist.key))
        (folder / "linked.il").unlink()
        (folder / "sta.tcl").write_text(_TIME)
        sta = debian.program("bookworm", "opensta", "sta")
        log = toolchain.run([*sta, "-no_init", "-no_splash", "-exit", "sta.tcl"], folder)
        (folder / "sta.log").write_text(log)
        _figures(folder / "sta.log")

    key = hashlib.sha256(repr([_LINK, _TIME, *modules]).encode()).hexdigest()[:16]
    return _figures(toolchain.cached(f"hw-sta-{netlist.name}-{key}", build) / "sta.log")


def _figures(file: Path) -> dict[str, Any]:
    log = file.read_text()
    slacks = [float(each) for each in re.findall(r"(\S+) +slack \(", log)]
    watts = re.search(r"^Total +(\S+) +(\S+) +(\S+)", log, re.MULTILINE)
    if not slacks or not watts or re.search(r"^Error|black box", log, re.MULTILINE):
        raise SigmoteError(f"OpenSTA could not time the netlist; read {file}")
    path = _PERIOD_NS - min(slacks)
    internal, switching, leakage = map(float, watts.groups())
    return {
        "path_ns": round(path, 3),
        "mhz": round(1000 / path, 1),
        "activity": ACTIVITY,
        "pj_per_cycle": round((internal + switching) * _PERIOD_NS * 1000, 2),
        "leakage_uw": round(leakage * 1e6, 4),
        "log": str(file),
    }
