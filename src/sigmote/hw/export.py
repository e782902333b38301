"""A core as one file of plain Verilog, with timing constraints, for tools that cannot read ours."""

import re
import tempfile
from pathlib import Path
from typing import Any

from sigmote.errors import InputError
from sigmote.hw.design import Design
from sigmote.hw.netlist import read_command, run_yosys, stage

# ROMs become logic, because an ASIC's tools ignore initial values.
_SCRIPT = """{read} --keep-hierarchy
hierarchy -top {top}
proc
memory_collect
memory_map -rom-only
opt -nodffe -nosdff
bwmuxmap
opt_clean -purge
write_verilog -noattr core.v
"""

_CONSTRAINTS = """# Timing constraints for {top} at {mhz:g} MHz. Times are in ns.
set period {period:.3f}
create_clock -name clk -period $period [get_ports clk_i]
set_clock_uncertainty -setup [expr {{0.05 * $period}}] [get_clocks clk]

# The neighbours get a fifth of a cycle on each side. rst_ni is timed too, since it must be
# released in step with the clock. The core has no other clock and no path of several cycles.
set_input_delay [expr {{0.2 * $period}}] -clock clk [get_ports {{{inputs}}}]
set_output_delay [expr {{0.2 * $period}}] -clock clk [all_outputs]
"""
_STEADY = {
    "root_secret_i": "# The root secret is steady. Keep it off scan chains.\n"
    "set_false_path -from [get_ports {root_secret_i*}]\n",
    "test_mode_i": "# Time the scan test apart, with 1 here.\n"
    "set_case_analysis 0 [get_ports test_mode_i]\n",
}


def _verilog(design: Design) -> str:
    with tempfile.TemporaryDirectory(prefix="sigmote-hw-") as name:
        folder = Path(name)
        read = read_command(stage(design, folder))
        run_yosys(folder, _SCRIPT.format(read=read, top=design.top))
        text = (folder / "core.v").read_text()
    # Yosys names each instance's module `module$path.to.it`.
    names = re.findall(r"^module (\\\S+) ", text, re.MULTILINE)
    plain = {name: re.sub(r"\W+", "_", name[1:].replace("$", "__")) for name in names}
    return re.sub(r"\\\S+", lambda found: plain.get(found[0], found[0]), text)


def _memories(modules: dict[str, str]) -> list[dict[str, Any]]:
    array = re.compile(r"^  reg \[(\d+):0\] \S+ +\[(\d+):(\d+)\];", re.MULTILINE)
    return [
        {"module": name, "words": abs(int(last) - int(first)) + 1, "bits": int(top) + 1}
        for name, body in modules.items()
        for top, first, last in array.findall(body)
    ]


def write(design: Design, folder: Path, mhz: float) -> dict[str, Any]:
    """TOP.v and TOP.sdc. Each memory is a module of its own, which a macro can replace."""
    if not 0.001 <= mhz <= 10_000:
        raise InputError(f"{mhz:g} MHz is no clock; give one from 0.001 to 10,000")
    folder = folder.absolute()
    files = {"verilog": folder / f"{design.top}.v", "constraints": folder / f"{design.top}.sdc"}
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make {folder}: {error.strerror}; name another folder") from None
    text = _verilog(design)
    modules = dict(re.findall(r"^module (\w+)(.*?)^endmodule", text, re.MULTILINE | re.DOTALL))
    ports = re.findall(r"^  input (\[\S+\] )?(\w+);", modules[design.top], re.MULTILINE)
    inputs = " ".join(name + "*" * bool(bus) for bus, name in ports if name != "clk_i")
    constraints = _CONSTRAINTS.format(top=design.top, mhz=mhz, period=1000 / mhz, inputs=inputs)
    constraints += "".join(f"\n{_STEADY[name]}" for _, name in ports if name in _STEADY)
    files["verilog"].write_text(text)
    files["constraints"].write_text(constraints)
    return {key: str(file) for key, file in files.items()} | {"memories": _memories(modules)}
