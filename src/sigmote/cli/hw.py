"""`sigmote hw`: simulate, synthesize, route and lint the cores in rtl/."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from sigmote.cli import hw_export, output
from sigmote.errors import InputError
from sigmote.hw import cores, design, simulate, synthesis
from sigmote.hw.fpga import flow, parts

app = typer.Typer(no_args_is_help=True)

Name = Annotated[str, typer.Argument(metavar="CORE", help=", ".join(cores.CORES))]
Parameters = Annotated[
    list[str] | None,
    typer.Option("--parameter", "-p", metavar="NAME=N", help="Set a parameter of the core."),
]
Top = Annotated[str | None, typer.Option(metavar="MODULE", help="Only this module of the core.")]
_COLUMNS = {
    "kge": "kGE",
    "lut": "LUT",
    "ff": "FF",
    "dsp": "DSP",
    "bram": "BRAM",
    "path_ns": "path, ns",
}


@app.callback()
def hw() -> None:
    """Simulate, synthesize or route a hardware core.

    Example: sigmote hw run sha256
    """


def _parameters(name: str, settings: list[str] | None, any_name: bool = False) -> dict[str, int]:
    known = design.defaults(cores.find(name).source)
    chosen = {}
    for setting in settings or ():
        found = re.fullmatch(r"([A-Za-z]\w{0,63})=([0-9]{1,9})", setting.strip(), re.ASCII)
        if not found:
            raise InputError(f"{setting!r} is not a parameter; write it as NAME=NUMBER")
        if found[1] not in known and not any_name:
            have = ", ".join(known) or "none"
            raise InputError(f"{name} has no parameter {found[1]}; it has {have}")
        chosen[found[1]] = int(found[2])
    return chosen


def _target(name: str, settings: list[str] | None, top: str | None) -> design.Design:
    chosen = _parameters(name, settings, any_name=top is not None)
    whole = cores.find(name).load(**chosen)
    if top is None:
        return whole
    modules = [file.stem for file in whole.sources if not file.stem.endswith("_pkg")]
    if top not in modules:
        raise InputError(f"{name} has no module {top!r}; it has {', '.join(modules)}")
    return whole.wrapped(top, **chosen)


def _number(value: object) -> object:
    if isinstance(value, float):
        return f"{value:,.3f}".rstrip("0").rstrip(".")
    return f"{value:,}" if isinstance(value, int) else value


@app.command("list")
def list_(as_json: output.Json = False) -> None:
    """List the cores and their parameters.

    Example: sigmote hw list
    """
    listed: dict[str, Any] = {
        name: {
            "summary": core.summary,
            "parameters": design.defaults(core.source) | dict(core.parameters),
        }
        for name, core in cores.CORES.items()
    }
    if as_json:
        output.print_json({"cores": listed, "folder": str(design.root())})
        return
    rows = [
        (name, each["summary"], " ".join(f"{k}={v}" for k, v in each["parameters"].items()))
        for name, each in listed.items()
    ]
    output.table(("core", "job", "parameters"), rows)
    output.say("For FuseSoC:" + "".join(f" --cores-root {x}" for x in design.roots()), "dim")


@app.command()
def run(
    name: Name,
    trace: Annotated[bool, typer.Option("--trace", help="Write waveforms to CORE.vcd.")] = False,
    seed: Annotated[
        int | None, typer.Option(min=0, max=2**31 - 1, help="Repeat an earlier run's inputs.")
    ] = None,
    parameters: Parameters = None,
    as_json: output.Json = False,
) -> None:
    """Simulate a core on fresh random inputs, check its results and count its cycles.

    Example: sigmote hw run sha256 --trace
    """
    chosen = _parameters(name, parameters)
    waves = Path(f"{name}.vcd").absolute() if trace else None
    if waves:
        waves.write_bytes(b"")  # A folder that cannot be written is refused before the build.
    with output.progress(f"Simulating {name}"):
        result = simulate.measure(name, waves, seed, **chosen)
    if waves:
        result["trace"] = str(waves)
        output.note(f"The waveforms are in {waves}")
    if as_json:
        output.print_json(result)
        return
    for section, figures in result.items():
        if isinstance(figures, dict):
            output.table(("operation", section), ((k, _number(v)) for k, v in figures.items()))
            output.say("")
    output.say(f"Simulated, and every result checked. Repeat with --seed {result['seed']}.", "dim")


def _show_synthesis(result: dict[str, Any], path: bool) -> None:
    columns = [key for key in _COLUMNS if key in result]
    rows = []
    for name, figures in [*result["units"].items(), (result["core"], result)]:
        count = figures.get("instances", 1)
        label = f"each {name} of {count}" if count > 1 else name
        rows.append([label, *(_number(figures.get(x)) for x in columns), figures.get("quoted")])
    quoted = ["Leonardi 2022, quoted"] if any(row[-1] for row in rows) else []
    headings = ["part", *(_COLUMNS[key] for key in columns), *quoted]
    output.table(headings, (row[: len(headings)] for row in rows))
    if path and "path" in result:
        output.say("")
        output.table(("ns", "cell", "name"), (step.values() for step in result["path"]))
    if cells := result.get("asic"):
        output.say(
            f"In {result['library']}, before layout: up to {cells['mhz']} MHz, "
            f"{_number(cells['pj_per_cycle'])} pJ a cycle at an activity of {cells['activity']}, "
            f"and {_number(cells['leakage_uw'])} µW of leakage."
        )
    if "kge" in result:
        output.say(f"kGE are of {result['library']}, with memories as flip-flops and logic.", "dim")
    if bits := result.get("unmapped_ram_bits"):
        output.say(f"{bits:,} bits of large RAMs are in the area, but not timing or power.", "dim")
    if "lut" in result or "path_ns" in result:
        output.say(
            "LUTs are Yosys's count for UltraScale+, and the path is for the 7 series without "
            "wires. For an FPGA's clock, run: sigmote hw route",
            "dim",
        )


@app.command()
def synth(
    name: Name,
    parameters: Parameters = None,
    top: Top = None,
    only: Annotated[
        Literal["area", "timing", "asic", "fpga"] | None,
        typer.Option(help="Leave out the rest, to save time."),
    ] = None,
    liberty: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Your library of standard cells, in place of Debian's."),
    ] = None,
    path: Annotated[bool, typer.Option("--path", help="List the longest path's cells.")] = False,
    as_json: output.Json = False,
) -> None:
    """Report a core's area, timing and power. The first run of a large core takes minutes.

    Example: sigmote hw synth sha256 --path
    """
    if liberty and only == "fpga":
        raise InputError("an FPGA has no use for --liberty; leave out one of the two options")
    target, units = _target(name, parameters, top), cores.find(name).units
    units = tuple(unit for unit in units if cores.find(unit).load().top != top)
    name = top or name
    with output.progress(f"Synthesizing {name}"):
        result = synthesis.report(name, target, units, only, liberty)
    for part, figures in [*result["units"].items(), (name, result)]:
        if part in cores.CORES and cores.CORES[part].quoted:
            figures["quoted"] = cores.CORES[part].quoted
    if as_json:
        output.print_json(result)
    else:
        _show_synthesis(result, path)


@app.command()
def route(
    name: Name,
    part: Annotated[
        str, typer.Option("--part", metavar="PART", help=", ".join(parts.NAMES))
    ] = "LFE5U-25F",
    parameters: Parameters = None,
    top: Top = None,
    seed: Annotated[int, typer.Option(min=1, max=2**31 - 1, help="Try another placement.")] = 1,
    as_json: output.Json = False,
) -> None:
    """Place and route a core for an FPGA, and report its clock. The first run takes minutes.

    Example: sigmote hw route sha256 --part XC7Z020
    """
    target, chip = _target(name, parameters, top), parts.find(part)
    with output.progress(f"Placing and routing {top or name}"):
        result = flow.route(target, chip, seed)
    if as_json:
        output.print_json({"core": top or name, "parameters": dict(target.parameters), **result})
        return
    rows = ((_COLUMNS[x], _number(result[x]), _number(most)) for x, most in chip.available.items())
    output.table((chip.name, "used", "of"), rows)
    output.say(f"Up to {result['mhz']} MHz with wires, estimated from one placement.")
    output.say(f"nextpnr's log is {result['log']}", "dim")


@app.command()
def export(
    name: Name,
    folder: hw_export.Folder = Path("kit"),
    mhz: hw_export.Clock = 25,
    parameters: Parameters = None,
    as_json: output.Json = False,
) -> None:
    """Write a core as plain Verilog, with timing constraints.

    Example: sigmote hw export signer --output kit --mhz 25
    """
    target = cores.find(name).load(**_parameters(name, parameters))
    hw_export.write(name, target, folder, mhz, as_json)


@app.command()
def lint(name: Name, parameters: Parameters = None, as_json: output.Json = False) -> None:
    """Check a core with all of Verilator's warnings on. Exits with 1 on any.

    Example: sigmote hw lint sha256
    """
    simulate.lint(cores.find(name).load(**_parameters(name, parameters)))
    if as_json:
        output.print_json({"core": name, "clean": True})
    else:
        output.say(f"{name} is clean")
