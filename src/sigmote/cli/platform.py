"""`sigmote platform`: run a workload on the virtual platform, and explore designs."""

import math
import re
import shlex
import tempfile
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from sigmote._core import extras, outputs, toolchain
from sigmote._core.amounts import parse_size
from sigmote.cli import output, platform_words
from sigmote.errors import InputError
from sigmote.platform import (
    accelerators,
    assumptions,
    fields,
    jobs,
    page,
    period,
    profiles,
    simulator,
)
from sigmote.platform import build as host
from sigmote.platform import design as designs
from sigmote.platform.results import duration

PRESETS = ("kromes", "leonardi")
_MAX_TIMEOUT_S = 1e6

app = typer.Typer(no_args_is_help=True)

_DESIGN_HELP = "A design file, or a built-in design: see `sigmote platform designs`."
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change the design, as in cpu.mhz=300."),
]
Rtl = Annotated[bool, typer.Option("--rtl", help="Simulate the tile's RTL, not its fast model.")]
Timeout = Annotated[
    float, typer.Option(metavar="SECONDS", help="Of the host's time, for one boot.")
]


def _among(names: tuple[str, ...]) -> Any:
    return typer.Option(metavar="NAME", help=f"One of {', '.join(names)}.")


@app.callback()
def platform() -> None:
    """Run real software on a simulated SoC, and learn which accelerator pays.

    Example: sigmote platform run --workload sawtooth --payload 1K
    """


def _value(text: str) -> object:
    """As TOML would read it, but text needs no quotes."""
    try:
        return designs.read_toml(f"value = {text}")["value"]
    except InputError:
        return text.strip()


def _assignments(flag: str, given: list[str] | None) -> dict[str, str]:
    for each in given or ():
        if not each.partition("=")[0].strip() or "=" not in each:
            raise InputError(f"{flag} {each!r} lacks KEY=VALUE; write it as {flag} cpu.mhz=300")
    return {key.strip(): value for key, value in (each.split("=", 1) for each in given or ())}


def _changes(settings: list[str] | None) -> dict[str, object]:
    return {key: _value(text) for key, text in _assignments("--set", settings).items()}


def _design(name: str, settings: list[str] | None, rtl: bool) -> designs.Design:
    design = designs.load(name).changed(_changes(settings))
    tiles = [each.name for each in design.accelerators if each.model.startswith("tile")]
    if rtl and not tiles:
        raise InputError(f"--rtl is for the tile, and {name} has none; leave it out")
    return design.changed({f"accelerator.{each}.model": "tile-rtl" for each in tiles if rtl})


def _seconds(timeout: float) -> float:
    if math.isnan(timeout) or not 0 < timeout <= _MAX_TIMEOUT_S:
        raise InputError(f"--timeout is {timeout:g}; give seconds, up to {_MAX_TIMEOUT_S:,.0f}")
    return timeout


@app.command()
def run(
    name: Annotated[str, typer.Argument(metavar="DESIGN", help=_DESIGN_HELP)] = "default",
    workload: Annotated[str, _among(jobs.WORKLOADS)] = "ethereum",
    payload: Annotated[str, typer.Option(metavar="BYTES", help="Such as 32, 1K or 5M.")] = "32",
    algorithm: Annotated[
        str, typer.Option(metavar="NAME", help="For hash and aes, such as sha512 or aes-cbc.")
    ] = "",
    software: Annotated[str, _among(jobs.SOFTWARE)] = "tuned",
    offload: Annotated[str, _among(jobs.OFFLOADS)] = "auto",
    wait: Annotated[str, _among(jobs.WAITS)] = "adaptive",
    repeat: Annotated[int, typer.Option(metavar="N", help="Report the mean of so many.")] = 1,
    program: Annotated[
        str, typer.Option(metavar="FILE", help="Your own program, in place of a workload.")
    ] = "",
    arguments: Annotated[
        list[str] | None, typer.Option("--arg", metavar="TEXT", help="One for that program.")
    ] = None,
    settings: Settings = None,
    rtl: Rtl = False,
    whole_period: Annotated[
        bool, typer.Option("--whole-period", help="Simulate the sleep around the job too (RV32).")
    ] = False,
    profile: Annotated[
        bool, typer.Option("--profile", help="Show the share of time by function.")
    ] = False,
    console: Annotated[
        bool, typer.Option("--console", help="Show what the guest printed.")
    ] = False,
    timeout: Timeout = simulator.TIMEOUT_S,
    as_json: output.Json = False,
) -> None:
    """Boot a design, run one workload, and report its virtual time, traffic and energy.

    Example: sigmote platform run kromes --workload sawtooth --offload always --profile
    """
    design = _design(name, settings, rtl)
    job = jobs.Job(
        "program" if program else workload,
        parse_size("--payload", payload),
        algorithm,
        software,
        offload,
        wait,
        repeat,
        program,
        tuple(arguments or ()),
    )
    if whole_period and (design.soc.linux or repeat > 1):
        raise InputError("--whole-period is for one job on the RV32 SoC; leave it out")
    with output.progress(f"Simulating {design.soc.name}", 1) as advance:
        (result,) = simulator.simulate(
            design, [job], profile=profile, timeout=_seconds(timeout), progress=advance
        )
        whole = (
            period.simulate(design, result, timeout)
            if whole_period
            else period.estimate(design, result)
        )
    if console and result.console:
        output.note(result.console.rstrip())
    functions = simulator.guest_module(design).PAPER_FUNCTIONS
    paper = profiles.beside_paper(job.workload, result.profile, functions) if profile else []
    if as_json:
        about: dict[str, Any] = {
            "design": design.name,
            "soc": design.soc.name,
            "area_kge": design.area_kge,
        }
        about["period"] = whole.to_json() | {"simulated": whole_period}
        output.print_json({**result.to_json(), **about, "paper_profile": paper})
    else:
        platform_words.show_result(design, result)
        platform_words.show_period(whole, whole_period)
        platform_words.show_profile(result, paper)


@app.command()
def sweep(
    name: Annotated[str | None, typer.Argument(metavar="DESIGN", help=_DESIGN_HELP)] = None,
    vary: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY=A,B", help="An axis, as in payload=64,1K or cpu.mhz=50,100."),
    ] = None,
    objective: Annotated[
        Literal["energy", "time", "area"] | None,
        typer.Option(help="What to have least of. By default, the energy of a whole period."),
    ] = None,
    deadline_ms: Annotated[
        float | None, typer.Option(metavar="MS", help="From the alarm to the end of the job.")
    ] = None,
    area_budget_kge: Annotated[
        float | None, typer.Option(metavar="KGE", help="For the accelerators together.")
    ] = None,
    preset: Annotated[
        str | None, typer.Option(metavar="NAME", help=f"Repeat a paper: {' or '.join(PRESETS)}.")
    ] = None,
    settings: Settings = None,
    rtl: Rtl = False,
    html: Annotated[Path, typer.Option(metavar="FILE", help="The page.")] = Path("sweep.html"),
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Of a Dask cluster: tcp://HOST:8786.")
    ] = None,
    workers: Annotated[
        int | None, typer.Option(min=1, max=256, metavar="N", help="Boots at once, here.")
    ] = None,
    results: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="Cache them here, not in the user's cache."),
    ] = None,
    timeout: Timeout = simulator.TIMEOUT_S,
    as_json: output.Json = False,
) -> None:
    """Simulate every combination in a design's sweep table, and recommend one. It resumes.

    Example: sigmote platform sweep sensor --deadline-ms 10 --vary cpu.mhz=24,48
    """
    from sigmote.platform.sweep import plan, report, runner

    if html.is_dir() or not html.parent.is_dir():
        raise InputError("--html takes a file in a folder that exists")
    outputs.check(html, re.compile(rb"<!doctype html>"))
    goal = {"objective": objective, "deadline_ms": deadline_ms, "area_budget_kge": area_budget_kge}
    limits = {key: [value] for key, value in goal.items() if value is not None}
    if preset is None:
        axes = {key: _values(text) for key, text in _assignments("--vary", vary).items()}
        fixed = _changes(settings)
        if both := sorted(axes.keys() & fixed.keys()):
            raise InputError(f"--set and --vary both give {both[0]}; leave one out")
        planned = plan.make(_design(name or "explore", settings, rtl), axes | limits, fixed)
        boots = planned.boots
    elif name or vary or settings or rtl or limits:
        raise InputError(
            "--preset fixes its designs and jobs; give no DESIGN, --vary, --set, --rtl, "
            "objective or limit"
        )
    else:
        paper = import_module(
            f"sigmote.platform.presets.{fields.choice('--preset', preset, PRESETS)}"
        )
        boots = paper.boots()
    extras.require("plots", "a sweep's page")
    with output.progress("Simulating designs", len(boots)) as advance:
        finished = runner.run(
            boots,
            results or runner.default_cache(),
            scheduler=scheduler,
            workers=workers,
            timeout=_seconds(timeout),
            progress=advance,
        )
    found = (
        report.make(planned, finished.results) if preset is None else paper.report(finished.results)
    )
    assumed = assumptions.listed(
        (boot.design for boot in boots), (job for boot in boots for job in boot.jobs)
    )
    page.write(replace(found, parts=[*found.parts, *assumptions.parts(assumed)]), html)
    counts = {"designs": len(boots), "simulated": finished.simulated, "cached": finished.cached}
    if as_json:
        output.print_json({**found.data, **counts, "assumptions": assumed, "page": str(html)})
    else:
        platform_words.show_report(found)
    output.note("{designs} designs: {simulated} simulated, {cached} cached".format(**counts))
    output.note(f"The page is {html}")


def _values(text: str) -> list[Any]:
    whole = _value(text)
    return whole if isinstance(whole, list) else [_value(each) for each in text.split(",")]


@app.command("designs")
def list_designs(
    name: Annotated[
        str | None, typer.Argument(metavar="NAME", help="Print this one's file.")
    ] = None,
    as_json: output.Json = False,
) -> None:
    """List the built-in designs and accelerator presets, or print a design to start from.

    Example: sigmote platform designs kromes > mine.toml
    """
    texts = {each: path.read_text() for each, path in designs.built_in().items()}
    if name is not None:
        texts = {name: texts[fields.choice("the design", name, texts)]}
    presets = accelerators.presets()
    if as_json:
        output.print_json({"designs": texts, "presets": presets, "cores": designs.cores()})
    elif name is not None:
        print(texts[name], end="")
    else:
        rows = ((each, text.partition("\n")[0].lstrip("# ")) for each, text in texts.items())
        output.table(("design", ""), rows)
        output.say("")
        output.table(
            ("preset", "MHz", "a block takes", "kGE", "functions"),
            (
                (
                    each,
                    f"{preset['mhz']:g}",
                    duration(preset["latency_ns"]) if "latency_ns" in preset else "",
                    f"{preset['area_kge']:,g}",
                    " ".join(preset.get("functions", ())),
                )
                for each, preset in presets.items()
            ),
        )
        if cores := designs.cores():
            output.say("")
            output.table(
                ("cpu.core", "SoC", "CPI", "from"),
                ((core, each["soc"], each["cpi"], each["source"]) for core, each in cores.items()),
            )


@app.command()
def build(
    name: Annotated[str, typer.Argument(metavar="DESIGN", help=_DESIGN_HELP)] = "default",
    rtl: Rtl = False,
    as_json: output.Json = False,
) -> None:
    """Build all that a design needs, its guest included. A run does this too, the first time.

    Example: sigmote platform build leonardi
    """
    design = _design(name, None, rtl)
    made = {
        "qemu": shlex.join(map(str, host.qemu(design.soc))),
        "bridge": host.bridge(),
        "systemc": host.process(),
    }
    made |= {f"accelerator.{each.name}": host.model(each) for each in design.accelerators}
    with tempfile.TemporaryDirectory(prefix="sigmote-") as folder:
        simulator.guest_module(design).prepare(design, [jobs.Job("ethereum")], Path(folder))
    if as_json:
        output.print_json({key: str(path) for key, path in made.items()})
    else:
        output.say(f"{design.name} is built, in {toolchain.cache_folder()}")
