"""All that a page's figures rest on: each value of its designs, and where that comes from."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import product
from typing import Any

from sigmote.platform import accelerators, power, supply
from sigmote.platform.accelerators import Accelerator
from sigmote.platform.design import Design, cores
from sigmote.platform.jobs import Job
from sigmote.platform.page import Heading, Paragraph, Part, Table

_MAX_VALUES = 8
_GIVEN, _ASSUMED, _DERIVED = "the design file", "a default, assumed", "follows from other rows"
_UNIT_KEYS = ("model", "mhz", "rated_mhz", "read_ns", "write_ns", "gated")
_METHOD = (
    "A job is simulated by counting instructions, which leaves out caches, pipelines and the wait "
    "for flash. Software alone is the same job on the same CPU, in the SDK's fastest build unless "
    "the title names other software. As run here it neither blinds nor checks a signature, "
    "and its key lies in RAM.",
    "A period is one job and the time around it: the CPU wakes, gated units are powered, the job "
    "runs, the radio sends, and the CPU sleeps in the cheapest state that meets the deadline. A "
    "design without sleep states only stops its clock, and a unit that is not gated leaks all the "
    "time. On RV32 the built-in workloads set a gated unit up again in each job; on Linux they do "
    "not.",
    "Every energy is estimated, and none was measured. Switching goes with the clock and the "
    "square of the supply, leakage with the supply, and a busy unit switches all its area. Left "
    "out are the sensor itself, memory beyond what the CPU's figures include, the software that "
    "drives the radio, retries, temperature, the area of the power switches, and a radio or a "
    "battery that the table does not list.",
)

_Row = tuple[str, object, str]


def listed(designs: Iterable[Design], jobs: Iterable[Job] = ()) -> list[dict[str, Any]]:
    """A key that differs between the designs has several values."""
    found: dict[tuple[str, str], dict[object, None]] = defaultdict(dict)
    for design in designs:
        for key, value, source in _rows(design):
            found[key, source][value] = None
    for job, key in product(jobs, ("software", "offload", "wait")):
        found[key, "the sweep's jobs"][getattr(job, key)] = None
    return [
        {"key": key, "values": list(values), "source": source}
        for (key, source), values in found.items()
    ]


def parts(rows: Iterable[dict[str, Any]]) -> list[Part]:
    cells = [(row["key"], _shown(row["values"]), row["source"]) for row in rows]
    return [
        Heading("Assumptions", page_only=True),
        *(Paragraph(text, page_only=True) for text in _METHOD),
        Table("Every value that was used", ("key", "value", "from"), cells, page_only=True),
    ]


def _shown(values: list[Any]) -> str:
    def one(value: object) -> str:
        if isinstance(value, bool) or value is None:
            return str(value).lower()
        return f"{value:.6g}" if isinstance(value, float) else str(value)

    if len(values) > _MAX_VALUES and None not in values:
        return f"{len(values)} values, from {one(min(values))} to {one(max(values))}"
    return ", ".join(map(one, values))


def _rows(design: Design) -> Iterator[_Row]:
    yield "soc", design.soc.name, _GIVEN
    yield "period_s", design.period_s, _GIVEN if "period_s" in design.table else _ASSUMED
    tables: dict[str, Any] = {"cpu": design.cpu, "bus": design.bus, "power": design.power}
    tables |= {f"sleep.{name}": each for name, each in design.sleep.items()}
    tables |= {"radio": design.radio, "battery": design.battery}
    unstated = {
        "cpu.volts": (supply.volts(design.power, design.cpu), _DERIVED),
        "power.max_volts": (supply.most(design.power), _ASSUMED),
        "radio.bytes": ("the job's own", _ASSUMED),
    }
    if core := design.cpu.core:
        unstated["cpu.cpi"] = design.cpu.cpi, f"{core}: {cores()[core]['source']}"
    for path, table in tables.items():
        given = design.table
        for part in path.split("."):
            given = given.get(part, {})
        for key, value in table or ():
            if key in given:
                yield f"{path}.{key}", value, _GIVEN
            elif value != "":
                shown, source = unstated.get(f"{path}.{key}", (value, _ASSUMED))
                yield f"{path}.{key}", shown, source
    yield "sleep.idle.uw", 1000 * power.idle_mw(design), _DERIVED
    for unit in design.accelerators:
        for key, value, source in _unit_rows(design, unit):
            yield f"accelerator.{unit.name}.{key}", value, source


def _unit_rows(design: Design, unit: Accelerator) -> Iterator[_Row]:
    given = design.table["accelerator"][unit.name]
    preset = accelerators.presets().get(given.get("preset"), {})

    def source(*keys: str, otherwise: str = _ASSUMED) -> str:
        if given.keys() & keys:
            return _GIVEN
        return f"the preset {given['preset']}" if preset.keys() & keys else otherwise

    buffer = ", and its buffer, estimated" * (unit.buffer_blocks > 1)
    yield "area_kge", unit.area_kge, unit.area_source + buffer
    for key in (*_UNIT_KEYS, *("wake_us", "wake_cycles") * unit.gated):
        yield key, getattr(unit, key), source(key)
    if unit.gated:
        yield "wake_uj", power.wake_uj(design, unit), source("wake_uj", otherwise=_DERIVED)
    if unit.cycles:
        yield "buffer_blocks", unit.buffer_blocks, source("buffer_blocks")
    for function, cycles in unit.cycles.items():
        yield f"cycles.{function}", cycles, source("cycles", "latency_ns")
    for key, value in unit.parameters.items():
        yield f"parameters.{key}", value, _GIVEN
    yield "volts", supply.volts(design.power, unit), source("volts", otherwise=_DERIVED)
    draw = power.of_unit(design, unit)
    for key in ("active_mw", "leakage_mw"):
        if key in given:
            yield key, getattr(unit, key), _GIVEN
        yield f"{key} at that clock and supply", getattr(draw, key), _DERIVED
